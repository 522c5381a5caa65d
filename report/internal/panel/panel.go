// Package panel says what each chart shows, as plain data that both the pictures
// and the pages draw.
//
// A panel never invents a value: a stretch without data is a gap, and a panel
// without data says what is not logged.
package panel

import "slices"

// Panel is one pair of axes, or a note in their place.
type Panel struct {
	// ID names a panel within its run, in links.
	ID            string
	Title, Remark string
	// Note, if not empty, says why there is nothing to draw.
	Note string
	// Height is a part of the usual height.
	Height float64

	X     Axis
	Unit  string
	Scale Scale
	// Lanes name the rows of a panel whose Scale is ScaleLanes, from the top.
	Lanes []string
	// Series are drawn in order. Those of one name share an entry in the legend.
	Series []Series
	// ceiling, if set, is the greatest value that the scale makes room for.
	ceiling float64
}

// Scale is how values become heights.
type Scale string

// Scales.
const (
	ScaleLinear Scale = ""
	ScaleLog    Scale = "log"
	// ScaleLanes has no quantity: each series has a Strip.
	ScaleLanes Scale = "lanes"
)

// Series is one quantity along the x axis.
type Series struct {
	Name, Unit string
	// Summary follows the name in the legend.
	Summary string
	Shape   Shape
	Pen     Pen
	// Strip, if set, is the series' own scale, in place of the panel's.
	Strip *Strip
	// Segments are in order.
	Segments []Segment
	// Exact has the single spans or pauses inside the timeline's details. It is nil for a series that has no such form.
	Exact []Segment
}

// Strip is a part of a panel's height, from 0 to 1, which a value of Full fills.
type Strip struct {
	Bottom float64 `json:"bottom"`
	Top    float64 `json:"top"`
	Full   float64 `json:"full"`
}

// Segment is a value that holds between two places on the x axis.
type Segment struct {
	From, To, Value float64
	// Low and High are the extremes behind Value. They are equal if there are none to show.
	Low, High float64
	Note      string
	// sum and weight are those of the buckets behind Value: for a rate, its cards and milliseconds.
	sum, weight float64
}

// Shape is how segments are drawn.
type Shape string

// Shapes.
const (
	// Steps are level lines, joined to their neighbours but not across gaps.
	Steps Shape = "steps"
	// Line runs through the segments' middles.
	Line Shape = "line"
	// Band lies around a Line, from Low to High.
	Band Shape = "band"
	Dots Shape = "dots"
	// Bars rise to the value, and are widened until they can be seen.
	Bars Shape = "bars"
	// Shade is bars of their true width, so that their area is in proportion.
	Shade Shape = "shade"
	// Ranges reach from Low to High.
	Ranges Shape = "ranges"
)

// IsLine reports whether a shape is stroked, not filled.
func (s Shape) IsLine() bool { return s == Steps || s == Line }

// Pen is a series' look.
type Pen struct {
	Colour Colour
	// Fade is how far the colour is mixed with the background, from 0 to 1.
	Fade float64
	// Width is that of a line or a dot, or the least of a bar, in points.
	Width    float64
	IsDashed bool
}

// Layer is one pass over a series.
type Layer struct {
	// Series is an index into the panel's.
	Series int
	Shape  Shape
	Pen    Pen
}

var extremesOf = map[Shape]Shape{Steps: Ranges, Dots: Ranges, Line: Band}

// Layers lists what to draw, from the back: shade, then extremes, then the values.
func (p *Panel) Layers() []Layer {
	var shades, faint, values []Layer
	hasRange := func(s Segment) bool { return s.High > s.Low }
	for i, s := range p.Series {
		if s.Shape == Shade {
			shades = append(shades, Layer{i, s.Shape, s.Pen})
			continue
		}
		values = append(values, Layer{i, s.Shape, s.Pen})
		if shape, ok := extremesOf[s.Shape]; ok && slices.ContainsFunc(s.Segments, hasRange) {
			faint = append(faint, Layer{i, shape, Pen{Colour: s.Pen.Colour, Fade: 0.85}})
		}
	}
	return slices.Concat(shades, faint, values)
}

// Legend returns the series that is drawn last of each name.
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

// add keeps a series that has values.
func (p *Panel) add(s Series) {
	if len(s.Segments)+len(s.Exact) == 0 {
		return
	}
	if s.Unit == "" && s.Strip == nil {
		s.Unit = p.Unit
	}
	if n := len(s.Segments); n > 0 { // a bucket may reach past the run's end
		last := &s.Segments[n-1]
		last.From, last.To = min(last.From, p.X.To), min(last.To, p.X.To)
	}
	p.Series = append(p.Series, s)
}

func (p *Panel) addSteps(name string, pen Pen, segments []Segment) {
	p.add(Series{Name: name, Shape: Steps, Pen: pen, Segments: segments})
}
