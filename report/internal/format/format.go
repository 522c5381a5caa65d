// Package format writes numbers and untrusted text for people to read.
package format

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Absent stands for what the log does not say.
const Absent = "-"

// Count groups a whole number's digits.
func Count(n uint64) string {
	if n > math.MaxInt64 {
		return humanize.Commaf(float64(n))
	}
	return humanize.Comma(int64(n))
}

// Number keeps about three digits, and all before the point.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 99.95 || v == 0:
		return humanize.Commaf(math.Round(v))
	case size >= 1:
		return strconv.FormatFloat(v, 'f', 1, 64)
	default:
		return strconv.FormatFloat(v, 'g', 2, 64)
	}
}

// Whole rounds to a whole number, unless that would make a zero of something.
func Whole(v float64) string {
	if math.Abs(v) < 1 {
		return Number(v)
	}
	return humanize.Commaf(math.Round(v))
}

// Tenths keeps one decimal, so that a column's points line up.
func Tenths(v float64) string {
	if v > 0 && v < 0.05 {
		return "<0.1"
	}
	tenths := math.Round(v * 10)
	return humanize.Commaf(math.Floor(tenths/10)) + "." + strconv.Itoa(int(math.Mod(tenths, 10)))
}

// Percent writes a share, and never rounds a part to none or to all.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share > 0 && share < 0.0995 || share > 0.995 && share < 1:
		return strconv.FormatFloat(min(share*100, 99.9), 'f', 1, 64) + "%"
	default:
		return humanize.Commaf(math.Round(share*100)) + "%"
	}
}

// Seconds writes a time on the log's clock, to the millisecond.
func Seconds(s float64) string { return humanize.Commaf(math.Round(s*1000)/1000) + " s" }

// Plural writes a count with its noun.
func Plural[T int | int64 | uint64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(uint64(n)) + " " + noun + "s"
}

// Maybe writes a value that may be absent.
func Maybe[T uint64 | float64](v *T, write func(T) string) string {
	if v == nil {
		return Absent
	}
	return write(*v)
}

// Safe spells out what a terminal, an XML parser or a text renderer would act
// on: control characters, direction overrides and invalid UTF-8.
func Safe(text string) string {
	if strings.IndexFunc(text, isUnsafe) < 0 {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if isUnsafe(r) {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError || r == 0xfffe || r == 0xffff ||
		unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
