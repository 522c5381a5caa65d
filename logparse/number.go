package logparse

import (
	"math"
	"math/bits"
)

func isDigit(c byte) bool { return c-'0' <= 9 }

// parseCount reads digits from b[at]. It returns their value and end, or an end
// of -1 if there are none or they overflow.
func parseCount(b []byte, at int) (value uint64, end int) {
	// Up to seven digits are found and converted without a loop or a branch on each.
	word := wordAt(b, at) ^ zeros
	n := countDigits(word)
	if uint(n-1) >= 7 || at+n > len(b) {
		return parseLongCount(b, at)
	}
	return digitsValue(word, n), at + n
}

// countDigits counts a word's leading digits, after ^zeros has made them 0 to 9.
func countDigits(word uint64) int {
	return bits.TrailingZeros64((word+0x7676767676767676|word)&0x8080808080808080) / 8
}

// digitsValue converts a word's first n bytes, which hold digits from 0 to 9.
func digitsValue(word uint64, n int) uint64 {
	return joinPairs(word << (uint(64-8*n) & 63) * (10<<8 + 1))
}

// joinPairs converts a word that has a number from 0 to 99 in every second byte.
func joinPairs(word uint64) uint64 {
	word = word >> 8 & 0x00FF00FF00FF00FF * (100<<16 + 1)
	return word >> 16 & 0x0000FFFF0000FFFF * (10000<<32 + 1) >> 32
}

func parseLongCount(b []byte, at int) (value uint64, end int) {
	for end = at; end < len(b) && isDigit(b[end]); end++ {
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

var powersOfTen = [...]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// maxDecimal is far over any real time or rate, and keeps sums of them finite.
const maxDecimal = 1e15

// parseDecimal reads a number with a decimal point or comma from b[at]. It
// returns the float's bits, or absent for nan, inf and nonsense of their size.
func parseDecimal(b []byte, at int) (floatBits uint64, end int) {
	var sign uint64
	if at < len(b) && b[at] == '-' {
		sign = 1 << 63
		at++
	}
	whole, end := parseCount(b, at)
	if end < 0 || whole >= maxDecimal {
		return absent, skipNonNumber(b, at)
	}
	if !hasFractionAt(b, end) {
		return sign | math.Float64bits(float64(int64(whole))), end
	}
	fraction, fractionEnd := parseCount(b, end+1)
	digits := fractionEnd - end - 1
	if uint(digits) >= uint(len(powersOfTen)) {
		return absent, -1
	}
	// One division of two exact numbers rounds as strconv would.
	scale := float64(int64(powersOfTen[digits]))
	return sign | math.Float64bits((float64(int64(whole))*scale+float64(int64(fraction)))/scale), fractionEnd
}

// hasFractionAt tells a decimal comma from a separating one, which a space follows.
func hasFractionAt(b []byte, at int) bool {
	return at+1 < len(b) && (b[at] == '.' || b[at] == ',') && isDigit(b[at+1])
}

// skipNonNumber passes what printf makes of a double that is no usable number.
func skipNonNumber(b []byte, at int) int {
	for _, word := range [...]string{"nan(ind)", "nan", "NaN", "inf"} {
		if hasAt(b, at, word) {
			return at + len(word)
		}
	}
	end := skipDigits(b, at)
	if end == at {
		return -1
	}
	if hasFractionAt(b, end) {
		end = skipDigits(b, end+1)
	}
	return end
}

func skipDigits(b []byte, at int) int {
	for at < len(b) && isDigit(b[at]) {
		at++
	}
	return at
}
