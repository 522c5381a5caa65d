package chart

import (
	"image/color"
	"strings"
	"sync"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/report/internal/view"
)

// textStyle is a size and a colour of the one typeface that pictures use.
//
// Text is measured here and drawn straight on the canvas, because gonum/plot's text package looks up the kerning of
// every pair of letters several times for each label.
type textStyle struct {
	size   vg.Length
	colour color.Color
}

func typeface(size vg.Length) font.Face {
	return plot.DefaultTextHandler.Cache().Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, size)
}

// asciiWidths has the width of each ASCII character at a size of 1.
var asciiWidths = sync.OnceValue(func() []vg.Length {
	widths := make([]vg.Length, utf8.RuneSelf)
	face := typeface(1)
	for char := range widths {
		widths[char] = face.Width(string(rune(char)))
	}
	return widths
})

// width returns the width of a line of text, without kerning.
func (t textStyle) width(text string) vg.Length {
	var width vg.Length
	widths := asciiWidths()
	for _, char := range text {
		if char < utf8.RuneSelf {
			width += widths[char] * t.size
		} else {
			face := typeface(t.size)
			width += face.Width(string(char))
		}
	}
	return width
}

// draw writes a line of text whose baseline starts at a point.
func (t textStyle) draw(c vg.Canvas, start vg.Point, text string) {
	if text != "" {
		c.SetColor(t.colour)
		c.FillString(typeface(t.size), start, text)
	}
}

// drawCentred writes a line of text whose baseline has its middle at a point.
func (t textStyle) drawCentred(c vg.Canvas, middle vg.Point, text string) {
	t.draw(c, vg.Point{X: middle.X - t.width(text)/2, Y: middle.Y}, text)
}

// wrap breaks text between words into lines of at most some width. A longer word is a line by itself.
func (t textStyle) wrap(text string, width vg.Length) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && t.width(lines[last])+t.width(" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// shorten replaces the middle of a text with "..." until it fits a width. It keeps more of the end, which is where
// paths and class names differ.
func (t textStyle) shorten(text string, width vg.Length) string {
	const mostThatFit, fewest = 400, 4
	chars := []rune(text)
	for keep := min(len(chars), mostThatFit); keep > fewest && t.width(text) > width; keep = keep * 19 / 20 {
		text = string(chars[:keep/3]) + "..." + string(chars[len(chars)-keep*2/3:])
	}
	return text
}

// printable spells out control characters, and puts a question mark for each character that cannot be drawn.
func printable(text string, isASCIIOnly bool) string {
	return strings.Map(func(char rune) rune {
		if char < utf8.RuneSelf {
			return char
		}
		glyph, err := typeface(1).Face.GlyphIndex(nil, char)
		if err != nil || glyph == 0 || isASCIIOnly {
			return '?'
		}
		return char
	}, view.Safe(text))
}
