package report

// This file appends the values of events as JSON and CSV write them, without allocating.

import (
	"math"
	"slices"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/g1refine/g1refine/logparse"
)

func appendUint(dst []byte, n uint64) []byte { return strconv.AppendUint(dst, n, 10) }

// appendScaled appends n / scale without trailing zeros, where scale is a power of ten.
// It gives what [strconv.AppendFloat] would, in a fraction of the time.
func appendScaled(dst []byte, n int64, scale uint64) []byte {
	if n < 0 {
		dst = append(dst, '-')
		n = -n
	}
	dst = appendUint(dst, uint64(n)/scale)
	fraction := uint64(n) % scale
	if fraction == 0 {
		return dst
	}
	// Adding the scale keeps the fraction's leading zeros, behind a 1 that then becomes the point: 1025 gives ".025".
	point := len(dst)
	dst = appendUint(dst, scale+fraction)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func appendSeconds(dst []byte, d time.Duration) []byte { return appendScaled(dst, int64(d), 1e9) }

func appendMicroseconds(dst []byte, d time.Duration) []byte { return appendScaled(dst, int64(d), 1e3) }

// appendValue appends the value of an event's field or, if the event lacks the field, the text absent.
func appendValue(dst []byte, e *logparse.Event, f logparse.Field, absent string) []byte {
	if n, ok := e.Count(f); ok {
		return appendUint(dst, n)
	}
	v, ok := e.Decimal(f)
	if !ok {
		return append(dst, absent...)
	}
	return appendDecimal(dst, v)
}

// appendDecimal appends v with all its digits. It is fastest for up to three decimals, which is all that HotSpot logs.
func appendDecimal(dst []byte, v float64) []byte {
	thousandths := math.Round(v * 1000)
	if math.Abs(v) < 1e12 && thousandths/1000 == v {
		return appendScaled(dst, int64(thousandths), 1000)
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
