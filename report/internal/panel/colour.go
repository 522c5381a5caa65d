package panel

import "math"

// Colour is 0xRRGGBB on a light background, and on a dark one.
type Colour struct{ Light, Dark uint32 }

// After Okabe and Ito, whose colours stay apart for the colour-blind.
var (
	blue       = Colour{0x0072B2, 0x4AA8E8}
	vermillion = Colour{0xD55E00, 0xF5803A}
	teal       = Colour{0x009E73, 0x2CC79C}
	pink       = Colour{0xCC79A7, 0xE596C2}
	orange     = Colour{0xE69F00, 0xF0BC45}
	sky        = Colour{0x56B4E9, 0xA9DCF8}
	violet     = Colour{0x332288, 0x9C8CF5} // for their yellow, which is too pale on white
	lime       = Colour{0x8FB000, 0xB5D334}
	navy       = Colour{0x06305C, 0xD5E8FF}
	ink        = Colour{0x222222, 0xE8E8E8}
	grey       = Colour{0x777777, 0x9A9A9A}

	// A thing has one colour in every chart.
	cardsColour, pendingColour, applicationColour, workersColour = orange, Colour{0xA23014, 0xE0604C}, pink, blue

	palette = []Colour{blue, vermillion, teal, pink, orange, sky, violet, grey}
	// ramp is for more lines than the palette has colours.
	ramp = []Colour{violet, blue, teal, lime, orange, vermillion, {0xB0247C, 0xE869B5}}
)

// colourOf gives each of n lines a colour of its own.
func colourOf(i, n int) Colour {
	if n <= len(palette) {
		return palette[i]
	}
	whole, part := math.Modf(float64(i*(len(ramp)-1)) / float64(n-1))
	a, b := ramp[int(whole)], ramp[min(int(whole)+1, len(ramp)-1)]
	return Colour{mix(a.Light, b.Light, part), mix(a.Dark, b.Dark, part)}
}

// mix returns the colour that lies a part of the way from a to b.
func mix(a, b uint32, part float64) uint32 {
	var mixed uint32
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(a>>shift&0xff), float64(b>>shift&0xff)
		mixed |= uint32(math.Round(from+part*(to-from))) << shift
	}
	return mixed
}
