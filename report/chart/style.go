package chart

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/report/internal/view"
)

// Okabe and Ito's colours, which stay apart for the colour-blind.
var (
	blue       = rgb(0x0072B2)
	vermillion = rgb(0xD55E00)
	teal       = rgb(0x009E73)
	pink       = rgb(0xCC79A7)
	orange     = rgb(0xE69F00)
	sky        = rgb(0x56B4E9)
	violet     = rgb(0x332288) // for their yellow, which is too pale on white
	ink        = rgb(0x222222)
	muted      = rgb(0x666666)
	gridGrey   = rgb(0xE6E6E6)
	pauseGrey  = rgb(0x999999)

	palette = []color.NRGBA{blue, vermillion, teal, pink, orange, sky, violet, muted}
	// ramp follows viridis, for groups of workers that have an order.
	ramp = []color.NRGBA{
		rgb(0x440154), rgb(0x46327E), rgb(0x365C8D), rgb(0x277F8E), rgb(0x1FA187), rgb(0x4AC16D), rgb(0x9FDA3A), rgb(0xDCC51F),
	}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// tint mixes a colour with white. Unlike transparency, it looks the same in every format.
func tint(c color.NRGBA, strength float64) color.NRGBA {
	mix := func(v uint8) uint8 { return uint8(255 - strength*float64(255-v)) }
	return color.NRGBA{R: mix(c.R), G: mix(c.G), B: mix(c.B), A: 0xff}
}

func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{
		Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler,
	}
}

// legible replaces what the font cannot show, and shortens text to a width from its middle.
func (f *figure) legible(label string, style text.Style, width vg.Length) string {
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size).Face
	runes := []rune(strings.Map(func(r rune) rune {
		if r < 0x7f {
			return r
		}
		if glyph, err := face.GlyphIndex(nil, r); err != nil || glyph == 0 || f.asciiOnly {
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
