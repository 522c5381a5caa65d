package report

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/g1refine/g1refine/logparse"
)

// appendUint writes a number under 10^8 without a loop: its digits are split within one word.
func appendUint(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return strconv.AppendUint(dst, n, 10)
	}
	word := eightDigits(n)
	skipped := min(bits.TrailingZeros64(word)/8, 7)
	dst = binary.LittleEndian.AppendUint64(dst, (word|zeroDigits)>>(8*skipped&63))
	return dst[:len(dst)-skipped]
}

const zeroDigits = 0x3030303030303030

// eightDigits gives each of n's digits a byte, the first lowest. It splits n into two groups of four
// digits, each of those into two pairs, and each pair into two digits. One multiplication and shift
// divides all groups at once: 10486 / 2^20 stands for 1 / 100, and 103 / 2^10 for 1 / 10.
func eightDigits(n uint64) uint64 {
	halves := n/1e4 | n%1e4<<32
	hundreds := halves * 10486 >> 20 & 0x0000007f0000007f
	pairs := hundreds | (halves-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f000f000f000f
	return tens | (pairs-10*tens)<<8
}

// appendThousandths writes n / 1000, without trailing zeros.
func appendThousandths(dst []byte, n int64) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	return appendFraction(appendUint(dst, uint64(n)/1000), uint64(n)%1000*1e5)
}

// appendFraction writes a point and up to eight digits, or nothing for 0.
func appendFraction(dst []byte, hundredMillionths uint64) []byte {
	if hundredMillionths == 0 {
		return dst
	}
	word := eightDigits(hundredMillionths)
	dst = binary.LittleEndian.AppendUint64(append(dst, '.'), word|zeroDigits)
	return dst[:len(dst)-bits.LeadingZeros64(word)/8]
}

func appendSeconds(dst []byte, d time.Duration) []byte {
	if d < 0 || d%10 != 0 {
		return strconv.AppendFloat(dst, float64(d)/1e9, 'f', -1, 64)
	}
	return appendFraction(appendUint(dst, uint64(d)/1e9), uint64(d)%1e9/10)
}

// appendValue appends a field's value, or what stands for an absent one.
func appendValue(dst []byte, e *logparse.Event, f logparse.Field, absent string) []byte {
	if n, ok := e.Count(f); ok {
		return appendUint(dst, n)
	}
	v, ok := e.Decimal(f)
	if !ok {
		return append(dst, absent...)
	}
	if thousandths := math.Round(v * 1000); math.Abs(v) < 1e12 && thousandths/1000 == v {
		return appendThousandths(dst, int64(thousandths))
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// appendJSONString escapes as encoding/json does, without allocating.
func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, r := range string(text) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r < ' ' || r >= 0x7f && r <= 0x9f:
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// dateWriter formats a date anew only when its second changes.
type dateWriter struct {
	second int64
	text   []byte
}

func (d *dateWriter) append(dst []byte, at time.Time) []byte {
	if second := at.Unix(); second != d.second || d.text == nil {
		d.second, d.text = second, at.AppendFormat(d.text[:0], "2006-01-02T15:04:05.")
	}
	ms := at.Nanosecond() / int(time.Millisecond)
	return append(append(dst, d.text...), byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// eventFields are the fields that the events command prints.
var eventFields = slices.DeleteFunc(logparse.Fields(), logparse.Field.IsDetail)

var jsonKeys = func() (keys [256]string) {
	for _, f := range eventFields {
		keys[f] = `,"` + f.String() + `":`
	}
	return keys
}()

// appendJSONMembers appends the event's text and all its fields but the worker, each behind a comma.
func appendJSONMembers(dst []byte, e *logparse.Event) []byte {
	for _, f := range e.Fields() {
		if f != logparse.FieldWorker && !f.IsDetail() {
			dst = appendValue(append(dst, jsonKeys[f]...), e, f, "null")
		}
	}
	if text := e.Text(); len(text) > 0 {
		dst = appendJSONString(append(dst, `,"text":`...), text)
	}
	return dst
}
