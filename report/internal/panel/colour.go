package panel

import "gonum.org/v1/plot/palette"

// Colour is 0xRRGGBB on a light background, and on a dark one.
type Colour struct{ Light, Dark uint32 }

// A thing has one colour in every chart of a run. Blues and greens are kept for single workers.
var (
	cardsColour       = Colour{0xE69F00, 0xF0BC45}
	pendingColour     = Colour{0xA23014, 0xE0604C}
	applicationColour = Colour{0xCC79A7, 0xE596C2}
	workersColour     = Colour{0x7A3DB8, 0xB78CF5}
	// Pauses are grey, and what G1 aims at or is limited by is in ink.
	grey, ink = Colour{0x777777, 0x9A9A9A}, Colour{0x222222, 0xE8E8E8}
	tan       = Colour{0xB08D57, 0xC9A873}

	blue, vermillion = Colour{0x0072B2, 0x4AA8E8}, Colour{0xD55E00, 0xF5803A}

	// Neighbours differ in lightness too, for the colour-blind.
	workerColours = []Colour{
		blue, {0x7FA800, 0xB5D334}, {0x06305C, 0xB8DCFF}, {0x00B3A4, 0x2CD7C0},
		{0x1F6B1F, 0x3C9A3C}, {0x56B4E9, 0x2F6FD0}, {0x5FD068, 0xA8F0B0}, {0x00666B, 0x128C92},
	}
	// An overlay has nothing on it but sides, so they have the whole wheel.
	sideColours = []Colour{blue, vermillion, {0x009E73, 0x2CC79C}, applicationColour, cardsColour, {0x56B4E9, 0xA9DCF8}, workersColour, grey}
)

// colourOf gives each of n lines a colour of its own: one of some, if they suffice, and else a hue from blue to green.
func colourOf(some []Colour, i, n int) Colour {
	if n <= len(some) {
		return some[i]
	}
	shade := func(value float64) uint32 {
		r, g, b, _ := palette.HSVA{H: 0.62 - 0.4*float64(i)/float64(n), S: 0.85, V: value, A: 1}.RGBA()
		return r>>8<<16 | g>>8<<8 | b>>8
	}
	return Colour{shade(0.7), shade(0.95)}
}
