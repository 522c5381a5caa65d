package chart

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

var (
	ink      = rgb(0x222222)
	muted    = rgb(0x666666)
	noteGrey = rgb(0xF2F2F2)
	axisLine = draw.LineStyle{Color: muted, Width: 0.5}
	gridLine = draw.LineStyle{Color: rgb(0xE6E6E6), Width: 0.5}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func colourOf(pen panel.Pen) color.NRGBA {
	colour := rgb(pen.Colour.Light)
	colour.A = uint8(0xff * (1 - pen.Fade))
	return colour
}

func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{
		Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler,
	}
}

func axisStyle(x text.XAlignment, y text.YAlignment) text.Style {
	style := textStyle(9, muted)
	style.XAlign, style.YAlign = x, y
	return style
}

var subtitleStyle = textStyle(9.5, muted)

// wrap breaks a subtitle between words.
func wrap(subtitle string) (lines []string) {
	for word := range strings.FieldsSeq(subtitle) {
		if last := len(lines) - 1; last >= 0 && subtitleStyle.Width(lines[last]+" "+word) <= pictureWidth-2*edge {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// legible replaces what the font cannot show, and shortens text to a width from its middle.
func (f *picture) legible(label string, style text.Style, width vg.Length) string {
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size).Face
	runes := []rune(strings.Map(func(r rune) rune {
		if r < 0x7f {
			return r
		}
		glyph, err := face.GlyphIndex(nil, r)
		if err != nil || glyph == 0 || f.isASCIIOnly {
			return '?'
		}
		return r
	}, view.Safe(label)))
	label = string(runes)
	for keep := min(len(runes), 400); keep > 4 && style.Width(label) > width; keep = keep * 19 / 20 {
		label = string(runes[:keep/3]) + "..." + string(runes[len(runes)-keep*2/3:])
	}
	return label
}
