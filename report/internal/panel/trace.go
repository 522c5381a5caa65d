package panel

import (
	"cmp"
	"math"
	"slices"
)

// Point is a place in a panel's data area: 0 is its left or bottom, and 1 its right or top.
type Point struct{ X, Y float64 }

// Frame places a panel's values in its data area. The pages' script does the same for a zoomed view.
type Frame struct {
	panel *Panel
	// Bottom and Top are the values at the edges.
	Bottom, Top float64
}

// Frame makes room for the panel's values.
func (p *Panel) Frame() Frame {
	const headroom, logHeadroom, mostRatio = 1.08, 1.25, 1e6
	least, peak := p.extremes()
	switch {
	case peak == 0:
		return Frame{p, 0, 1}
	case p.Scale == ScaleLog:
		return Frame{p, max(least, peak/mostRatio) / logHeadroom, peak * logHeadroom}
	default:
		return Frame{p, 0, headroom * min(peak, cmp.Or(p.ceiling, peak))}
	}
}

// extremes returns the least value above 0, and the greatest.
func (p *Panel) extremes() (least, peak float64) {
	least = math.MaxFloat64
	for _, series := range p.Series {
		for _, s := range series.Segments {
			for _, value := range [...]float64{s.Value, s.Low, s.High} {
				if series.Strip == nil && value > 0 {
					least, peak = min(least, value), max(peak, value)
				}
			}
		}
	}
	return least, peak
}

func clamp(part float64) float64 { return min(max(part, 0), 1) }

func (f Frame) y(strip *Strip, value float64) float64 {
	switch {
	case strip != nil:
		return strip.Bottom + (strip.Top-strip.Bottom)*clamp(value/strip.Full)
	case f.Bottom > 0:
		return clamp(math.Log(max(value/f.Bottom, 1)) / math.Log(f.Top/f.Bottom))
	default:
		return clamp(value / f.Top)
	}
}

// Trace returns a layer's figures: each is the points of a line or an outline, or a dot. No box is smaller than least.
func (f Frame) Trace(layer Layer, least Point) (figures [][]Point) {
	series := &f.panel.Series[layer.Series]
	at := func(x, value float64) Point { return Point{clamp(f.panel.X.part(x)), f.y(series.Strip, value)} }
	extend := func(isNew bool, points ...Point) {
		if isNew {
			figures = append(figures, nil)
		}
		figures[len(figures)-1] = append(figures[len(figures)-1], points...)
	}
	for i, s := range series.Segments {
		switch layer.Shape {
		case Steps:
			extend(i == 0 || s.From != series.Segments[i-1].To, at(s.From, s.Value), at(s.To, s.Value))
		case Band:
			extend(i == 0, at((s.From+s.To)/2, s.High))
		case Line, Dots:
			extend(i == 0 || layer.Shape == Dots, at((s.From+s.To)/2, s.Value))
		case Bars, Shade:
			extend(true, box(at(s.From, 0), at(s.To, s.Value), least)...)
		case Ranges:
			if s.High > s.Low {
				extend(true, box(at(s.From, s.Low), at(s.To, s.High), least)...)
			}
		}
	}
	if layer.Shape == Band {
		for _, s := range slices.Backward(series.Segments) {
			extend(false, at((s.From+s.To)/2, s.Low))
		}
	}
	return figures
}

func box(lowerLeft, upperRight, least Point) []Point {
	margin := max(least.X-(upperRight.X-lowerLeft.X), 0) / 2
	left, right, top := lowerLeft.X-margin, upperRight.X+margin, max(upperRight.Y, lowerLeft.Y+least.Y)
	return []Point{{left, lowerLeft.Y}, {right, lowerLeft.Y}, {right, top}, {left, top}}
}

// Ticks labels the y axis.
func (f Frame) Ticks() []Tick {
	p := f.panel
	room := max(4, 9*p.Height)
	var ticks []Tick
	switch {
	case p.Scale == ScaleLanes:
		ticks = namedTicks(p.Lanes, 16)
		for i := range ticks {
			ticks[i].At = 1 - ticks[i].At
		}
	case f.Bottom > 0:
		// Of these ever sparser sets of round numbers, the first that fits.
		for _, digits := range [][]float64{{1, 1.5, 2, 3, 4, 5, 6, 8}, {1, 2, 3, 5}, {1, 2, 5}, {1, 3}, {1}} {
			ticks = nil
			for power := math.Floor(math.Log10(f.Bottom)); power <= math.Log10(f.Top); power++ {
				for _, digit := range digits {
					if value := digit * math.Pow(10, power); f.Bottom <= value && value <= f.Top {
						ticks = append(ticks, Tick{f.y(nil, value), numberLabel(value)})
					}
				}
			}
			if float64(len(ticks)) <= room {
				break
			}
		}
	default:
		ticks = Axis{To: f.Top}.every(roundStep(f.Top/room), 0, numberLabel)
	}
	return ticks
}
