package report

// This file appends the values of events as JSON and CSV write them, without allocating.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/g1refine/g1refine/logparse"
)

// appendUint appends n in decimal. Most of an event is numbers, and writing those of
// up to eight digits this way makes the events command a sixth faster than strconv does.
func appendUint(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return strconv.AppendUint(dst, n, 10)
	}
	digits := eightDigits(n)
	leadingZeros := min(bits.TrailingZeros64(digits)/8, 7)
	dst = binary.LittleEndian.AppendUint64(dst, (digits|asciiZeros)>>(8*leadingZeros))
	return dst[:len(dst)-leadingZeros]
}

// asciiZeros has the character '0' in each of its bytes. Adding it turns eight digits into characters.
const asciiZeros = 0x3030303030303030

// eightDigits returns the digits of n, which is under 10^8, one in each byte. The first digit is in the lowest byte.
//
// It halves all groups of digits at once, three times over. For 12345678, from the lowest bits up:
//
//  1. Two groups of 32 bits: 1234 and 5678.
//  2. Four groups of 16 bits: 12, 34, 56 and 78.
//  3. Eight bytes: 1, 2, 3, 4, 5, 6, 7 and 8.
//
// A multiplication and a shift divide every group: 10486 / 2^20 stands for 1/100, and 103 / 2^10 for 1/10.
// The masks clear the bits that the shift brings in from the next group.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | (n%1e4)<<32
	hundreds := (fours * 10486 >> 20) & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := (twos * 103 >> 10) & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

// appendFraction appends a point and up to eight decimals without trailing zeros, or nothing for 0.
func appendFraction(dst []byte, hundredMillionths uint64) []byte {
	if hundredMillionths == 0 {
		return dst
	}
	digits := eightDigits(hundredMillionths)
	trailingZeros := bits.LeadingZeros64(digits) / 8
	dst = append(dst, '.')
	dst = binary.LittleEndian.AppendUint64(dst, digits|asciiZeros)
	return dst[:len(dst)-trailingZeros]
}

// appendThousandths appends n / 1000 without trailing zeros.
func appendThousandths(dst []byte, n int64) []byte {
	if n < 0 {
		dst = append(dst, '-')
		n = -n
	}
	dst = appendUint(dst, uint64(n)/1000)
	return appendFraction(dst, uint64(n)%1000*1e5)
}

// appendSeconds appends d in seconds without trailing zeros.
func appendSeconds(dst []byte, d time.Duration) []byte {
	if d < 0 {
		dst = append(dst, '-')
		d = -d
	}
	dst = appendUint(dst, uint64(d)/1e9)
	ns := uint64(d) % 1e9
	if ns%10 == 0 {
		return appendFraction(dst, ns/10)
	}
	// All nine decimals are needed.
	dst = append(dst, '.')
	dst = binary.LittleEndian.AppendUint64(dst, eightDigits(ns/10)|asciiZeros)
	return append(dst, '0'+byte(ns%10))
}

func appendMicroseconds(dst []byte, d time.Duration) []byte { return appendThousandths(dst, int64(d)) }

// appendValue appends the value of an event's field or, if the event lacks the field, the text absent.
func appendValue(dst []byte, e *logparse.Event, f logparse.Field, absent string) []byte {
	if f.IsDecimal() {
		if v, ok := e.Decimal(f); ok {
			return appendDecimal(dst, v)
		}
	} else if n, ok := e.Count(f); ok {
		return appendUint(dst, n)
	}
	return append(dst, absent...)
}

// appendDecimal appends v with all its digits. It is fastest for up to three decimals, which is all that HotSpot logs.
func appendDecimal(dst []byte, v float64) []byte {
	thousandths := math.Round(v * 1000)
	if math.Abs(v) < 1e12 && thousandths/1000 == v {
		return appendThousandths(dst, int64(thousandths))
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// appendJSONString appends text as a JSON string. It escapes control characters, and replaces invalid UTF-8.
func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, r := range string(text) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case unicode.IsControl(r):
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// dateWriter appends UTC times to the millisecond. It formats the date anew only when the second changes.
type dateWriter struct {
	second int64
	// text is that second, up to the decimal point.
	text []byte
}

func (d *dateWriter) append(dst []byte, at time.Time) []byte {
	if d.text == nil || at.Unix() != d.second {
		d.second = at.Unix()
		d.text = at.AppendFormat(d.text[:0], "2006-01-02T15:04:05.")
	}
	dst = append(dst, d.text...)
	ms := at.Nanosecond() / int(time.Millisecond)
	return append(dst, byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// eventFields are the fields that events are written with. Those of details, such as phase rows, are left out.
var eventFields = slices.DeleteFunc(logparse.Fields(), logparse.Field.IsDetail)

// jsonKeys has what precedes each field's value in a JSON object, such as `,"pending":`.
var jsonKeys = makeJSONKeys()

func makeJSONKeys() (keys [256]string) {
	for _, f := range eventFields {
		keys[f] = `,"` + f.String() + `":`
	}
	return keys
}

// appendJSONMembers appends the event's text and all its fields but the worker, each behind a comma.
func appendJSONMembers(dst []byte, e *logparse.Event) []byte {
	for _, f := range e.Fields() {
		if f != logparse.FieldWorker && !f.IsDetail() {
			dst = append(dst, jsonKeys[f]...)
			dst = appendValue(dst, e, f, "null")
		}
	}
	if text := e.Text(); len(text) > 0 {
		dst = append(dst, `,"text":`...)
		dst = appendJSONString(dst, text)
	}
	return dst
}
