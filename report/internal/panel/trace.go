package panel

import "math"

// Point is a place in a panel's data area: 0 is its left or bottom, and 1 its right or top.
type Point struct{ X, Y float64 }

// Frame places a panel's values in its data area. The pages' script does the same for a zoomed view.
type Frame struct {
	panel *Panel
	top   float64
}

// Frame makes room for the panel's highest value.
func (p *Panel) Frame() Frame {
	const headroom = 1.05
	peak := p.peak()
	if peak == 0 || p.Scale != ScaleLinear {
		peak = max(peak, 1)
	}
	return Frame{p, headroom * peak}
}

func (p *Panel) peak() float64 {
	var peak float64
	for _, s := range p.Series {
		if s.Strip == nil {
			for _, segment := range s.Segments {
				peak = max(peak, segment.Value, segment.High)
			}
		}
	}
	return peak
}

func clamp(part float64) float64 { return min(max(part, 0), 1) }

func (f Frame) y(strip *Strip, value float64) float64 {
	switch {
	case strip != nil:
		return strip.Bottom + (strip.Top-strip.Bottom)*clamp(value/strip.Full)
	case f.panel.Scale == ScaleLog:
		return clamp(math.Log1p(max(value, 0)) / math.Log1p(f.top))
	default:
		return clamp(value / f.top)
	}
}

// Trace returns a layer's figures: each is a line's points, a dot, or a box's lower left and upper right corners.
func (f Frame) Trace(layer Layer) [][]Point {
	series := &f.panel.Series[layer.Series]
	at := func(x, value float64) Point { return Point{clamp(f.panel.X.part(x)), f.y(series.Strip, value)} }
	var figures [][]Point
	extend := func(isNew bool, points ...Point) {
		if isNew {
			figures = append(figures, nil)
		}
		figures[len(figures)-1] = append(figures[len(figures)-1], points...)
	}
	var last Segment
	for i, s := range series.Segments {
		isAfterGap := i > 0 && s.From != last.To
		switch layer.Shape {
		case Steps:
			extend(i == 0 || isAfterGap, at(s.From, s.Value), at(s.To, s.Value))
		case Bridges:
			if isAfterGap {
				extend(true, at(last.To, last.Value), at(s.From, s.Value))
			}
		case Line, Dots:
			extend(i == 0 || layer.Shape == Dots, at((s.From+s.To)/2, s.Value))
		case Bars, Shade:
			extend(true, at(s.From, 0), at(s.To, s.Value))
		case Ranges:
			if s.High > s.Low {
				extend(true, at(s.From, s.Low), at(s.To, s.High))
			}
		}
		last = s
	}
	return figures
}

// Ticks labels the y axis.
func (f Frame) Ticks() []Tick {
	var ticks []Tick
	switch p := f.panel; p.Scale {
	case ScaleLanes:
		ticks = namedTicks(p.Lanes, 16)
		for i := range ticks {
			ticks[i].At = 1 - ticks[i].At
		}
	case ScaleLog:
		factor := math.Pow(10, math.Ceil(math.Log10(f.top)/6))
		for value := 1.0; value <= f.top; value *= factor {
			ticks = append(ticks, Tick{f.y(nil, value), numberLabel(value)})
		}
	case ScaleLinear, ScaleWhole:
		step := roundStep(f.top / 5)
		if p.Scale == ScaleWhole {
			step = max(step, 1)
		}
		ticks = Axis{To: f.top}.every(step, 0, numberLabel)
	}
	return ticks
}
