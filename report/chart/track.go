package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/units"
)

// track is one value for each stretch of time; NaN is a gap, and is never drawn.
type track struct {
	start, step float64
	values      []float64
}

var gap = math.NaN()

func isGap(v float64) bool { return math.IsNaN(v) }

func trackOf(t *refine.Timeline, s refine.Series, pick func(refine.Bucket) (float64, bool)) track {
	values := make([]float64, t.Len)
	for i := range values {
		if v, ok := pick(s.At(i)); ok {
			values[i] = v
		} else {
			values[i] = gap
		}
	}
	return track{t.StartS, t.StepS, values}
}

func means(t *refine.Timeline, s refine.Series) track { return trackOf(t, s, refine.Bucket.Mean) }

func maxima(t *refine.Timeline, s refine.Series) track {
	return trackOf(t, s, func(b refine.Bucket) (float64, bool) { return b.Max, b.Count > 0 })
}

func minima(t *refine.Timeline, s refine.Series) track {
	return trackOf(t, s, func(b refine.Bucket) (float64, bool) { return b.Min, b.Count > 0 })
}

// occupancy is the seconds that a series sums, over the bucket's width.
func occupancy(t *refine.Timeline, s refine.Series) track {
	return trackOf(t, s, func(b refine.Bucket) (float64, bool) { return b.Sum / t.StepS, b.Weight > 0 })
}

func (t track) at(i int) float64 { return t.start + float64(i)*t.step }

// peak returns the largest value, and false if there is none.
func (t track) peak() (float64, bool) {
	peak, found := 0.0, false
	for _, v := range t.values {
		if !isGap(v) {
			peak, found = max(peak, v), true
		}
	}
	return peak, found
}

func (t track) isEmpty() bool {
	_, found := t.peak()
	return !found
}

func (t track) mapped(f func(float64) float64) track {
	values := make([]float64, len(t.values))
	for i, v := range t.values {
		values[i] = f(v)
	}
	return track{t.start, t.step, values}
}

// held carries each value on until the next: a setting holds until it is changed.
func (t track) held() track {
	last := gap
	return t.mapped(func(v float64) float64 {
		if !isGap(v) {
			last = v
		}
		return last
	})
}

// eachRun calls visit for each stretch of equal values.
func (t track) eachRun(visit func(from, to int, value float64)) {
	for from := 0; from < len(t.values); {
		to := from + 1
		if !isGap(t.values[from]) {
			// Sharing a span out over buckets leaves rounding errors.
			for to < len(t.values) && math.Abs(t.values[to]-t.values[from]) <= 1e-9*t.values[from] {
				to++
			}
			visit(from, to, t.values[from])
		}
		from = to
	}
}

// steps draws a level line for each value, joined to its neighbours but not across gaps.
func (s *surface) steps(t track, p pen) {
	var lines [][]vg.Point
	end := -1
	t.eachRun(func(from, to int, value float64) {
		left, right := s.point(t.at(from), value), s.point(t.at(to), value)
		if from != end {
			lines = append(lines, nil)
		}
		lines[len(lines)-1], end = append(lines[len(lines)-1], left, right), to
	})
	for _, line := range lines {
		if missing := 2*p.width - (line[len(line)-1].X - line[0].X); missing > 0 {
			line[0].X -= missing / 2
			line[len(line)-1].X += missing / 2
		}
	}
	s.stroke(p, lines)
}

func (s *surface) centres(t track) []vg.Point {
	var points []vg.Point
	for i, v := range t.values {
		if !isGap(v) {
			points = append(points, s.point(t.at(i)+t.step/2, v))
		}
	}
	return points
}

// band shows each bucket's extremes, so that a spike survives the averaging.
func (s *surface) band(low, high track, colour color.NRGBA) {
	var boxes []vg.Rectangle
	for i, v := range high.values {
		if v > low.values[i] {
			boxes = append(boxes, s.box(high.at(i), high.at(i+1), low.values[i], v, 0.6))
		}
	}
	s.fill(colour, boxes)
}

func (s *surface) bars(t track, colour color.NRGBA, least vg.Length) {
	var boxes []vg.Rectangle
	for i, v := range t.values {
		if !isGap(v) {
			boxes = append(boxes, s.box(t.at(i), t.at(i+1), 0, v, least))
		}
	}
	s.fill(colour, boxes)
}

// shade fills a stripe between two heights, darker where more of the time is taken.
func (s *surface) shade(t track, y0, y1 float64, colour color.NRGBA, strengths [3]float64) {
	var boxes [len(strengths)][]vg.Rectangle
	levels := t.mapped(func(v float64) float64 { return math.Min(math.Floor(v*3), 2) })
	levels.eachRun(func(from, to int, level float64) {
		boxes[int(level)] = append(boxes[int(level)], s.box(t.at(from), t.at(to), y0, y1, 0.6))
	})
	for level, strength := range strengths {
		s.fill(tint(colour, strength), boxes[level])
	}
}

// readout is a track that a web page can read out.
type readout struct {
	name, unit string
	track      track
}

func (r readout) series() ReadoutSeries {
	values := make([]string, len(r.track.values))
	for i, v := range r.track.values {
		switch {
		case isGap(v):
		case v == math.Trunc(v):
			values[i] = units.Whole(v)
		default:
			values[i] = units.Number(v)
		}
	}
	return ReadoutSeries{r.name, r.unit, values}
}
