package view

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe spells out what a terminal, an XML parser or a text renderer would act
// on: control characters, direction overrides and invalid UTF-8.
func Safe(text string) string {
	if strings.IndexFunc(text, isUnsafe) < 0 {
		return text
	}
	var b strings.Builder
	for char := range strings.SplitSeq(text, "") {
		if strings.ContainsFunc(char, isUnsafe) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		b.WriteString(char)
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
