package scan

import "math"

// Absent stands for a number that has no value: all bits set, as HotSpot logs "no target yet".
const Absent = math.MaxUint64

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// Count reads digits from b[at]. It returns their value and end, or an end
// of -1 if there are none or they overflow.
func Count(b []byte, at int) (value uint64, end int) {
	for end = at; end < len(b) && IsDigit(b[end]); end++ {
		digit := uint64(b[end] - '0')
		if value >= math.MaxUint64/10 && (value > math.MaxUint64/10 || digit > math.MaxUint64%10) {
			return 0, -1
		}
		value = value*10 + digit
	}
	if end == at {
		return 0, -1
	}
	return value, end
}

// maxDecimal is far over any real time or rate, and keeps sums of them finite.
const maxDecimal, maxFractionDigits = 1e15, 9

// Decimal reads a number with a decimal point or comma from b[at]. It
// returns the float's bits, or [Absent] for nan, inf and nonsense of their size.
func Decimal(b []byte, at int) (floatBits uint64, end int) {
	var sign uint64
	if at < len(b) && b[at] == '-' {
		sign = 1 << 63
		at++
	}
	whole, end := Count(b, at)
	if end < 0 || whole >= maxDecimal {
		return Absent, skipNonNumber(b, at)
	}
	if !HasFractionAt(b, end) {
		return sign | math.Float64bits(float64(int64(whole))), end
	}
	fraction, fractionEnd := Count(b, end+1)
	digits := fractionEnd - end - 1
	if uint(digits) > maxFractionDigits {
		return Absent, -1
	}
	// One division of two exact numbers rounds as strconv would.
	scale := math.Pow10(digits)
	return sign | math.Float64bits((float64(int64(whole))*scale+float64(int64(fraction)))/scale), fractionEnd
}

// HasFractionAt tells a decimal comma from a separating one, which a space follows.
func HasFractionAt(b []byte, at int) bool {
	return at+1 < len(b) && (b[at] == '.' || b[at] == ',') && IsDigit(b[at+1])
}

// skipNonNumber passes what printf makes of a double that is no usable number.
func skipNonNumber(b []byte, at int) int {
	for _, word := range [...]string{"nan(ind)", "nan", "NaN", "inf"} {
		if HasAt(b, at, word) {
			return at + len(word)
		}
	}
	end := SkipDigits(b, at)
	if end == at {
		return -1
	}
	if HasFractionAt(b, end) {
		end = SkipDigits(b, end+1)
	}
	return end
}

// SkipDigits returns the end of any digits at b[at].
func SkipDigits(b []byte, at int) int {
	for at < len(b) && IsDigit(b[at]) {
		at++
	}
	return at
}
