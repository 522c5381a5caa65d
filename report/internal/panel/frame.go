package panel

import (
	"cmp"
	"math"
	"slices"
)

// Point is a place in a panel's data area, where 0 is the left or bottom edge and 1 is the right or top edge.
type Point struct{ X, Y float64 }

// Frame places a panel's values in its data area. The pages' script does the same for a zoomed view.
type Frame struct {
	panel *Panel
	// Bottom and Top are the values at the edges. Bottom is over 0 only on a logarithmic scale.
	Bottom, Top float64
}

// Frame returns a frame with room for the panel's values.
func (p *Panel) Frame() Frame {
	const headroom, logHeadroom, widestRatio = 1.08, 1.25, 1e6
	least, peak := p.extremes()
	switch {
	case peak == 0:
		return Frame{panel: p, Top: 1}
	case p.Scale == ScaleLog:
		return Frame{panel: p, Bottom: max(least, peak/widestRatio) / logHeadroom, Top: peak * logHeadroom}
	default:
		return Frame{panel: p, Top: headroom * min(peak, cmp.Or(p.ceiling, peak))}
	}
}

// extremes returns the least value above 0 and the greatest value on the panel's own scale.
func (p *Panel) extremes() (least, peak float64) {
	least = math.MaxFloat64
	for _, series := range p.Series {
		if series.Strip != nil {
			continue
		}
		for i := range series.Segments {
			s := &series.Segments[i]
			for _, value := range [...]float64{s.Value, s.Low, s.High} {
				if value > 0 && value < least {
					least = value
				}
				if value > peak {
					peak = value
				}
			}
		}
	}
	return least, peak
}

// peak returns the greatest value on the panel's own scale, or 0 if there is none.
func (p *Panel) peak() float64 {
	_, peak := p.extremes()
	return peak
}

func clamp(fraction float64) float64 { return min(max(fraction, 0), 1) }

// y returns the height of a value, in a strip if one is given.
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

// Outlines returns what to paint for a layer. Each outline is the points of a line, the corners of an area, or the
// centre of a dot, depending on the layer's shape. No box is narrower than least.X or lower than least.Y.
func (f Frame) Outlines(layer Layer, least Point) [][]Point {
	series := &f.panel.Series[layer.Series]
	at := func(x, value float64) Point {
		return Point{X: clamp(f.panel.X.fraction(x)), Y: f.y(series.Strip, value)}
	}
	// All the outlines share one slice of points, which saves an allocation for each.
	points := make([]Point, 0, 2*len(series.Segments))
	var starts []int
	begin := func() { starts = append(starts, len(points)) }

	for i := range series.Segments {
		s := &series.Segments[i]
		touchesLast := i > 0 && s.From == series.Segments[i-1].To
		switch layer.Shape {
		case Steps:
			if !touchesLast {
				begin()
			}
			points = append(points, at(s.From, s.Value), at(s.To, s.Value))
		case Line:
			points = append(points, at(s.middle(), s.Value))
		case Band:
			points = append(points, at(s.middle(), s.High))
		case Dots:
			begin()
			points = append(points, at(s.middle(), s.Value))
		case Bars, Shade:
			bar := box(at(s.From, 0), at(s.To, s.Value), least)
			if i > 0 && points[len(points)-1].X >= bar[0].X && touchesLast {
				// Bars that touch make one area, so that no seam shows between them.
				bar[1].X = points[len(points)-1].X
				points = append(points[:len(points)-1], bar[1:]...)
			} else {
				begin()
				points = append(points, bar[:]...)
			}
		case Ranges:
			if s.HasRange() {
				begin()
				corners := box(at(s.From, s.Low), at(s.To, s.High), least)
				points = append(points, corners[:]...)
			}
		}
	}
	if layer.Shape == Band {
		for _, s := range slices.Backward(series.Segments) {
			points = append(points, at(s.middle(), s.Low))
		}
	}
	if len(starts) == 0 && len(points) > 0 {
		return [][]Point{points} // A line or a band is one outline.
	}
	outlines := make([][]Point, len(starts))
	end := len(points)
	for i, start := range slices.Backward(starts) {
		outlines[i] = points[start:end]
		end = start
	}
	return outlines
}

// box returns the corners of a box that is at least of some size, clockwise from the lower left.
func box(lowerLeft, upperRight, least Point) [4]Point {
	margin := max(least.X-(upperRight.X-lowerLeft.X), 0) / 2
	left, right := lowerLeft.X-margin, upperRight.X+margin
	bottom, top := lowerLeft.Y, max(upperRight.Y, lowerLeft.Y+least.Y)
	return [4]Point{{left, bottom}, {left, top}, {right, top}, {right, bottom}}
}

// Ticks returns the labels of the y axis.
func (f Frame) Ticks() []Tick {
	p := f.panel
	room := max(4, 9*p.Height)
	switch {
	case p.Scale == ScaleLanes:
		ticks := namedTicks(p.Lanes, 16)
		for i := range ticks {
			ticks[i].At = 1 - ticks[i].At // Lanes are counted from the top.
		}
		return ticks
	case f.Bottom > 0:
		return f.logTicks(room)
	default:
		return Axis{To: f.Top}.every(roundStep(f.Top/room), 0, numberLabel)
	}
}

// logTicks returns the densest set of round numbers that there is room for on a logarithmic scale.
func (f Frame) logTicks(room float64) []Tick {
	var ticks []Tick
	for _, digits := range [][]float64{{1, 1.5, 2, 3, 4, 5, 6, 8}, {1, 2, 3, 5}, {1, 2, 5}, {1, 3}, {1}} {
		ticks = nil
		for power := math.Floor(math.Log10(f.Bottom)); power <= math.Log10(f.Top); power++ {
			for _, digit := range digits {
				if value := digit * math.Pow(10, power); f.Bottom <= value && value <= f.Top {
					ticks = append(ticks, Tick{At: f.y(nil, value), Label: numberLabel(value)})
				}
			}
		}
		if float64(len(ticks)) <= room {
			break
		}
	}
	return ticks
}
