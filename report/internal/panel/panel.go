// Package panel describes what each chart shows, as plain data. Package chart draws that data as a picture, and
// package html draws it on a page, so both always show the same thing in the same words.
//
// A chart is made in three steps:
//
//  1. [Of], [Overlay] or [Across] turns results into panels. A [Panel] is one pair of axes with its [Series], and a
//     series is a list of segments: values that hold from one time to another.
//  2. [Panel.Frame] chooses the range of the y axis, and [Panel.Layers] the order of drawing.
//  3. [Frame.Outlines] turns a layer's segments into points between 0 and 1, which a renderer scales and paints.
//
// A panel never invents a value. A time without data is a gap, and a panel without any data has no series, only the
// reason why it is [Missing].
package panel

import (
	"slices"

	"gonum.org/v1/plot/palette"

	"github.com/g1refine/g1refine/refine/result"
)

// Panel is one pair of axes, with its words.
type Panel struct {
	// ID names the panel among those of its run. Links to a page use it, so it must not change.
	ID    string
	Title string
	// Caption says how to read the panel, in whole sentences. It may be empty.
	Caption string
	// Missing is nil unless there is nothing to draw.
	Missing *Missing
	// Height is relative to that of an ordinary panel, which is 1.
	Height float64

	X Axis
	// Unit is the unit of the y axis.
	Unit  string
	Scale Scale
	// Lanes name the rows of a panel whose Scale is [ScaleLanes], from the top.
	Lanes []string
	// Series are drawn in order. Those with the same name share an entry in the legend.
	Series []Series
	// AreCardsUpperBounds reports whether [Segment.Cards] counts every buffer as full, as it must before JDK 14.
	AreCardsUpperBounds bool

	// ceiling, if it is not 0, is the greatest value that the y axis makes room for.
	ceiling float64
}

// Missing says why a panel has nothing to draw.
type Missing struct {
	// Reason is one or two whole sentences.
	Reason string
	// Need is what would give the panel data. It is empty if nothing would, on this JDK or for this load.
	Need result.Need
}

// Scale is how values become heights.
type Scale string

// The scales.
const (
	ScaleLinear Scale = "linear"
	ScaleLog    Scale = "log"
	// ScaleLanes has no y axis of values. Each series has a [Strip] of its own.
	ScaleLanes Scale = "lanes"
)

// Series is one quantity along the x axis.
type Series struct {
	// Name is the series' entry in the legend. A series that is alone in its panel may have none.
	Name string
	// Summary follows the name in the legend, as in "worker 0: mean 555".
	Summary string
	// Unit is that of the values, which is the panel's unless the series has a Strip.
	Unit string
	// Owner, if set, names another series that this one belongs to. A page hides the two together.
	Owner string
	Shape Shape
	Pen   Pen
	// Strip, if set, is the series' own scale, in place of the panel's.
	Strip *Strip
	// Segments are in order of time.
	Segments []Segment
	// Exact replaces Segments on a page that is zoomed in on one of the timeline's details. It has a segment for
	// each single burst of work or pause. If it is nil, Segments are shown at every zoom.
	Exact []Segment
}

// Strip is a horizontal band of a panel. Bottom and Top are fractions of the panel's height, and a value of Full
// fills the band.
type Strip struct {
	Bottom float64 `json:"bottom"`
	Top    float64 `json:"top"`
	Full   float64 `json:"full"`
}

// Segment is a value that holds between two places on the x axis.
type Segment struct {
	From, To, Value float64
	// Low and High are the extremes of what Value sums up. They are equal if there are none to show.
	Low, High float64
	// Cards is how many cards were refined in the segment, or 0 if it is not about refining.
	Cards float64
	// LargestOf, if it is over 1, says that Value is the largest of so many events.
	LargestOf int
	// GCID is the id of the pause that the segment stands for, if it stands for a single one.
	GCID result.Optional[uint64]
}

func (s *Segment) middle() float64 { return (s.From + s.To) / 2 }

// HasRange reports whether the segment has extremes to show.
func (s *Segment) HasRange() bool { return s.High > s.Low }

// Shape is how segments are drawn.
type Shape string

// The shapes.
const (
	// Steps are level lines, which are joined to their neighbours but not across gaps.
	Steps Shape = "steps"
	// Line runs through the middles of the segments.
	Line Shape = "line"
	// Band lies around a Line, from Low to High.
	Band Shape = "band"
	// Dots are at the middles of the segments.
	Dots Shape = "dots"
	// Bars rise from 0 to the value, and are widened until they can be seen.
	Bars Shape = "bars"
	// Shade is like Bars, but keeps their true width and lies behind everything else.
	Shade Shape = "shade"
	// Ranges are boxes from Low to High.
	Ranges Shape = "ranges"
)

// IsLine reports whether a shape is stroked rather than filled.
func (s Shape) IsLine() bool { return s == Steps || s == Line }

// Layer is one pass of drawing over a series.
type Layer struct {
	// Series is an index into [Panel.Series].
	Series int
	Shape  Shape
	Pen    Pen
}

// extremesShape gives the shape in which the extremes of a series are drawn behind its values.
var extremesShape = map[Shape]Shape{Steps: Ranges, Dots: Ranges, Line: Band}

// Layers lists what to draw, from the back: first shades, then the extremes in a faint colour, then the values.
func (p *Panel) Layers() []Layer {
	var shades, extremes, values []Layer
	for i, s := range p.Series {
		layer := Layer{Series: i, Shape: s.Shape, Pen: s.Pen}
		if s.Shape == Shade {
			shades = append(shades, layer)
			continue
		}
		values = append(values, layer)
		shape, canShowExtremes := extremesShape[s.Shape]
		if canShowExtremes && slices.ContainsFunc(s.Segments, func(s Segment) bool { return s.HasRange() }) {
			extremes = append(extremes, Layer{Series: i, Shape: shape, Pen: Pen{Colour: s.Pen.Colour, Fade: 0.85}})
		}
	}
	return slices.Concat(shades, extremes, values)
}

// Legend returns one series of each name: the last to be drawn, in the place of the first.
func (p *Panel) Legend() []Series {
	var entries []Series
	for _, s := range p.Series {
		if i := slices.IndexFunc(entries, func(entry Series) bool { return entry.Name == s.Name }); i >= 0 {
			entries[i] = s
		} else if s.Name != "" {
			entries = append(entries, s)
		}
	}
	return entries
}

// add appends a series, unless it has no values.
func (p *Panel) add(s Series) {
	if len(s.Segments) == 0 && len(s.Exact) == 0 {
		return
	}
	if s.Unit == "" && s.Strip == nil {
		s.Unit = p.Unit
	}
	if len(s.Segments) > 0 {
		// The last bucket may reach past the end of the run.
		last := &s.Segments[len(s.Segments)-1]
		last.From = min(last.From, p.X.To)
		last.To = min(last.To, p.X.To)
	}
	p.Series = append(p.Series, s)
}

func (p *Panel) addSteps(name string, pen Pen, segments []Segment) {
	p.add(Series{Name: name, Shape: Steps, Pen: pen, Segments: segments})
}

// addLimit draws a dashed line at one value across the whole panel.
func (p *Panel) addLimit(name string, value float64) {
	p.addSteps(name, limitPen, []Segment{{From: p.X.From, To: p.X.To, Value: value}})
}

// addToCaption appends a sentence to the caption.
func (p *Panel) addToCaption(sentence string) {
	if p.Caption != "" {
		p.Caption += " "
	}
	p.Caption += sentence
}

// Pen is how a series looks.
type Pen struct {
	Colour Colour
	// Fade is how far the colour is mixed with the background, from 0 to 1.
	Fade float64
	// Width is the width of a line or a dot, or the least width of a bar, in points.
	Width    float64
	IsDashed bool
}

// limitPen draws what G1 aims at or is limited by.
var limitPen = Pen{Colour: ink, Width: 1, IsDashed: true}

// Colour is one colour as 0xRRGGBB, for a light background and for a dark one.
type Colour struct{ Light, Dark uint32 }

// A quantity has the same colour in every chart of a run. Blues and greens are kept for single workers.
var (
	allCardsColour     = Colour{0xE69F00, 0xF0BC45}
	pendingCardsColour = Colour{0xA23014, 0xE0604C}
	applicationColour  = Colour{0xCC79A7, 0xE596C2}
	workersColour      = Colour{0x7A3DB8, 0xB78CF5}

	grey       = Colour{0x777777, 0x9A9A9A}
	ink        = Colour{0x222222, 0xE8E8E8}
	tan        = Colour{0xB08D57, 0xC9A873}
	blue       = Colour{0x0072B2, 0x4AA8E8}
	vermillion = Colour{0xD55E00, 0xF5803A}

	// workerColours differ from their neighbours in lightness too, for colour-blind readers.
	workerColours = []Colour{
		blue, {0x7FA800, 0xB5D334}, {0x06305C, 0xB8DCFF}, {0x00B3A4, 0x2CD7C0},
		{0x1F6B1F, 0x3C9A3C}, {0x56B4E9, 0x2F6FD0}, {0x5FD068, 0xA8F0B0}, {0x00666B, 0x128C92},
	}
	// sideColours can use every hue, because an overlay shows nothing but its sides.
	sideColours = []Colour{
		blue, vermillion, {0x009E73, 0x2CC79C}, applicationColour,
		allCardsColour, {0x56B4E9, 0xA9DCF8}, workersColour, grey,
	}
)

// distinctColour returns the colour of the i'th of n lines. It takes the preferred colours if there are enough of
// them, and otherwise spreads the lines over the hues from blue to green.
func distinctColour(preferred []Colour, i, n int) Colour {
	if n <= len(preferred) {
		return preferred[i]
	}
	withBrightness := func(brightness float64) uint32 {
		hue := 0.62 - 0.4*float64(i)/float64(n)
		r, g, b, _ := palette.HSVA{H: hue, S: 0.85, V: brightness, A: 1}.RGBA()
		return (r>>8)<<16 | (g>>8)<<8 | b>>8
	}
	return Colour{Light: withBrightness(0.7), Dark: withBrightness(0.95)}
}
