// Package scan reads words and numbers at a given position in a line. Unlike strconv and bytes, it
// finds where a number ends as it reads it, and it takes a decimal comma.
package scan

import (
	"bytes"
	"math"
	"unicode/utf8"
)

// HasAt reports whether text stands at line[at].
func HasAt(line []byte, at int, text string) bool {
	return at+len(text) <= len(line) && string(line[at:at+len(text)]) == text
}

// IndexFrom returns the first position of c from line[from] on, or -1.
func IndexFrom(line []byte, from int, c byte) int {
	if i := bytes.IndexByte(line[from:], c); i >= 0 {
		return from + i
	}
	return -1
}

// SkipSpaces returns the end of any spaces at line[at].
func SkipSpaces(line []byte, at int) int {
	for at < len(line) && line[at] == ' ' {
		at++
	}
	return at
}

// SkipDigits returns the end of any digits at line[at].
func SkipDigits(line []byte, at int) int {
	for at < len(line) && IsDigit(line[at]) {
		at++
	}
	return at
}

// SkipWord returns the end of any letters, digits and underscores at line[at].
func SkipWord(line []byte, at int) int {
	for at < len(line) && isWordByte(line[at]) {
		at++
	}
	return at
}

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return c >= '0' && c <= '9' }

// IsCapital reports whether c is one of A to Z.
func IsCapital(c byte) bool { return c >= 'A' && c <= 'Z' }

func isWordByte(c byte) bool { return c >= 'a' && c <= 'z' || IsDigit(c) || IsCapital(c) || c == '_' }

// TrimEnd cuts spaces and control characters off the end of line.
func TrimEnd(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}

// IsName reports whether word could name a host, a pod or a service.
func IsName(word []byte) bool {
	for _, c := range word {
		if !isWordByte(c) && c < utf8.RuneSelf && c != '-' && c != '.' {
			return false
		}
	}
	return len(word) > 0
}

// IsMarkedUTF16 reports whether text starts with a byte order mark of UTF-16.
func IsMarkedUTF16(text []byte) bool { return HasAt(text, 0, "\xff\xfe") || HasAt(text, 0, "\xfe\xff") }

// Absent stands for a number that has no value. It has all bits set, which is also how HotSpot
// logs a target that it does not have yet.
const Absent = math.MaxUint64

// Count reads the digits at line[at], and returns their value and their end. The end is -1 if
// there are no digits, or their value overflows.
func Count(line []byte, at int) (value uint64, end int) {
	const maxValue, maxLastDigit = math.MaxUint64 / 10, math.MaxUint64 % 10
	for end = at; end < len(line) && IsDigit(line[end]); end++ {
		digit := uint64(line[end] - '0')
		if value > maxValue || value == maxValue && digit > maxLastDigit {
			return 0, -1
		}
		value = value*10 + digit
	}
	if end == at {
		return 0, -1
	}
	return value, end
}

const (
	// maxDecimal is far over any real time or rate, and keeps sums of them finite.
	maxDecimal        = 1e15
	maxFractionDigits = 9
)

// Decimal reads a number with a decimal point or comma at line[at]. It returns the bits of its
// float64 and its end, which is -1 if there is no number. The bits are [Absent] for nan, inf and
// numbers too large to be real.
func Decimal(line []byte, at int) (floatBits uint64, end int) {
	var signBit uint64
	if HasAt(line, at, "-") {
		signBit = 1 << 63
		at++
	}
	whole, end := Count(line, at)
	if end < 0 || whole >= maxDecimal {
		return Absent, skipUnusableNumber(line, at)
	}
	if !HasFractionAt(line, end) {
		return signBit | math.Float64bits(float64(int64(whole))), end
	}
	fraction, fractionEnd := Count(line, end+1)
	fractionDigits := fractionEnd - end - 1
	if fractionEnd < 0 || fractionDigits > maxFractionDigits {
		return Absent, -1
	}
	return signBit | math.Float64bits(JoinDecimal(whole, fraction, math.Pow10(fractionDigits))), fractionEnd
}

// JoinDecimal returns whole + fraction/scale. It divides once, and both operands are exact, so the
// result is rounded as strconv would round it.
func JoinDecimal(whole, fraction uint64, scale float64) float64 {
	// A signed number is converted in one instruction, and an unsigned one is not.
	return (float64(int64(whole))*scale + float64(int64(fraction))) / scale
}

// HasFractionAt reports whether a decimal point or comma and a digit stand at line[at]. A comma
// that separates two numbers is followed by a space.
func HasFractionAt(line []byte, at int) bool {
	return at+1 < len(line) && (line[at] == '.' || line[at] == ',') && IsDigit(line[at+1])
}

// skipUnusableNumber returns the end of what printf makes of a double that is no usable number, or -1.
func skipUnusableNumber(line []byte, at int) int {
	for _, word := range [...]string{"nan(ind)", "nan", "NaN", "inf"} {
		if HasAt(line, at, word) {
			return at + len(word)
		}
	}
	end := SkipDigits(line, at)
	if end == at {
		return -1
	}
	if HasFractionAt(line, end) {
		return SkipDigits(line, end+1)
	}
	return end
}
