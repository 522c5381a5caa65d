package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// curvePoints is how many even steps of an axis a curve has a value for.
const curvePoints = 160

// smooth returns a series' mean near each step of an axis: its sums over its weights, both under a
// bell curve, which is wider where values are sparse. It is NaN outside the values, and across a long gap,
// and where they weigh too little.
func smooth(t *result.Timeline, series result.Series, x Axis, leastWeight float64) []float64 {
	step, longGap := (x.To-x.From)/curvePoints, (x.To-x.From)/6
	var times []float64
	var buckets []result.Bucket
	var gaps, squares, weights, weightSquares float64
	for i, b := range series {
		if b.Weight > 0 && b.Sum <= math.MaxFloat64 {
			at := t.StartS + (float64(i)+0.5)*t.StepS
			if n := len(times); n > 0 && at-times[n-1] <= longGap {
				gaps, squares = gaps+at-times[n-1], squares+(at-times[n-1])*(at-times[n-1])
			}
			weights, weightSquares = weights+b.Weight, weightSquares+b.Weight*b.Weight
			times, buckets = append(times, at), append(buckets, b)
		}
	}
	// It reaches across the gap that a moment is usually in, and over a few of the buckets that have most of the weight.
	spread := max(2.5*step, 0.7*squares/max(gaps, step), 1.5*gaps*weightSquares/(weights*weights))
	values := slices.Repeat([]float64{math.NaN()}, curvePoints)
	for i := range values {
		at := x.From + (float64(i)+0.5)*step
		next, _ := slices.BinarySearch(times, at-step/2)
		isInGap := next == len(times) || times[next] > at+step/2 && (next == 0 || times[next]-times[next-1] > longGap)
		if isInGap {
			continue
		}
		var sum, weight float64
		for j, b := range buckets {
			if z := (times[j] - at) / spread; math.Abs(z) < 8 {
				bell := math.Exp(-z * z / 2)
				sum, weight = sum+bell*b.Sum, weight+bell*b.Weight
			}
		}
		if weight > leastWeight {
			values[i] = sum / weight
		}
	}
	return values
}

// addCurve draws the median of some results of [smooth] where at least half have a value, within their range.
// Each unbroken piece is a series.
func (p *Panel) addCurve(series Series, curves ...[]float64) {
	series.Shape, series.Unit = Line, p.Unit+", smoothed"
	step := (p.X.To - p.X.From) / curvePoints
	var piece []Segment
	for i := range curvePoints + 1 {
		var values []float64
		for _, curve := range curves {
			if i < curvePoints && !math.IsNaN(curve[i]) {
				values = append(values, curve[i])
			}
		}
		if from := p.X.From + float64(i)*step; len(values) > 0 && 2*len(values) >= len(curves) {
			piece = append(piece, Segment{From: from, To: from + step, Value: median(values), Low: slices.Min(values), High: slices.Max(values)})
		} else {
			series.Segments, piece = evened(piece, 4*min(len(curves)-1, 1)), nil
			p.add(series)
		}
	}
}

// evened averages each segment with some on either side, since a median has a kink wherever two runs cross, or one ends.
func evened(segments []Segment, reach int) (even []Segment) {
	for i, s := range segments {
		near := segments[max(i-reach, 0):min(i+reach+1, len(segments))]
		mean, n := Segment{From: s.From, To: s.To}, float64(len(near))
		for _, other := range near {
			mean.Value, mean.Low, mean.High = mean.Value+other.Value/n, mean.Low+other.Low/n, mean.High+other.High/n
		}
		even = append(even, mean)
	}
	return even
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
