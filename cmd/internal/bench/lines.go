//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// lineWriter appends a line, with its uptime.
type lineWriter func(dst []byte, ms int, tagsAndMessage []byte) []byte

func plain(dst []byte, ms int, rest []byte) []byte {
	dst = strconv.AppendInt(append(dst, '['), int64(ms/1000), 10)
	dst = append(dst, '.', byte('0'+ms/100%10), byte('0'+ms/10%10), byte('0'+ms%10), 's', ']')
	return append(dst, rest...)
}

// spreadOver gives each second of a log with four workers its own four of many.
func spreadOver(workers int) lineWriter {
	return func(dst []byte, ms int, rest []byte) []byte {
		at := strings.Index(string(rest[:min(len(rest), 64)]), " worker ") + len(" worker ")
		if at < len(" worker ") {
			return plain(dst, ms, rest)
		}
		id := (ms/1000*4 + int(rest[at]-'0')) % workers
		return append(strconv.AppendInt(plain(dst, ms, rest[:at]), int64(id), 10), rest[at+1:]...)
	}
}

// amidApplication puts 20 lines of a web service's output before each of the JVM's.
// They differ in more than their digits, as real ones do.
func amidApplication() lineWriter {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	lines := make([]string, 1<<16)
	for i := range lines {
		noun, id := pick("Order", "Customer", "Payment", "Inventory", "Session", "Shipment"), random.Uint64()
		switch random.IntN(10) {
		case 0:
			lines[i] = fmt.Sprintf("\tat com.example.shop.%sService.%s%[1]s(%[1]sService.java:%[3]d)", noun, pick("load", "update", "validate"), id%900)
		case 1:
			lines[i] = fmt.Sprintf(`{"level":"INFO","logger":"com.example.shop.Audit","message":"%s %x was changed","user":%d}`, noun, id, id%99_999)
		case 2, 3:
			lines[i] = fmt.Sprintf(`10.0.%d.%d - - [05/Mar/2026:09:00:00 +0000] "%s /api/%s/%x?page=2&size=50 HTTP/1.1" 200 %d "Mozilla/5.0"`,
				id%256, id%251, pick("GET", "POST"), strings.ToLower(noun), id, id%9000)
		default:
			lines[i] = fmt.Sprintf("2026-03-05 09:%02d:%02d.%03d %-5s [http-nio-8080-exec-%d] c.e.shop.%sController - %s %[6]s %[8]x in %d ms, status OK",
				id%60, id%59, id%1000, pick("INFO", "INFO", "DEBUG", "WARN"), id%200, noun, pick("Processed", "Completed", "Loaded", "Could not find"), id, id%700)
		}
	}
	return func(dst []byte, ms int, rest []byte) []byte {
		for range 20 {
			dst = append(append(dst, pick(lines...)...), '\n')
		}
		return plain(dst, ms, rest)
	}
}
