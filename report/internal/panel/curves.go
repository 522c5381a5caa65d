package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// curvePoints is the number of even steps along an axis that a curve has a value for.
const curvePoints = 160

// curve is a smoothed series. It is NaN where it has no value.
type curve [curvePoints]float64

// smoothed returns the moving average of a series along an axis.
//
// At each step of the axis, it weighs the buckets nearby with a bell curve, and divides their sums by their weights.
// For rates that is cards over time, never an average of rates: equal numbers of cards refined at 100 and at 900
// cards/ms give 180, not 500. The curve has no value before the first bucket, after the last, inside a gap longer than
// a sixth of the axis, or where the weights come to no more than leastWeight.
func (b buckets) smoothed(x Axis, leastWeight float64) *curve {
	step := (x.To - x.From) / curvePoints
	longGap := (x.To - x.From) / 6
	times := make([]float64, 0, len(b.series))
	filled := make([]result.Bucket, 0, len(b.series))
	for i, bucket := range b.series {
		if bucket.Weight > 0 && isFinite(bucket.Sum) {
			times = append(times, b.startS+(float64(i)+0.5)*b.stepS)
			filled = append(filled, bucket)
		}
	}
	width := bellWidth(times, filled, step, longGap)

	var c curve
	for i := range c {
		c[i] = math.NaN()
		at := x.From + (float64(i)+0.5)*step
		if isInGap(times, at-step/2, at+step/2, longGap) {
			continue
		}
		// Four widths further out than the nearest bucket, the bell is under a thousandth of what it is there.
		reach := distanceToNearest(times, at) + 4*width
		var sum, weight float64
		first, _ := slices.BinarySearch(times, at-reach)
		for j := first; j < len(times) && times[j] < at+reach; j++ {
			z := (times[j] - at) / width
			bell := math.Exp(-z * z / 2)
			sum += bell * filled[j].Sum
			weight += bell * filled[j].Weight
		}
		if weight > leastWeight {
			c[i] = sum / weight
		}
	}
	return &c
}

// bellWidth returns the standard deviation of the bell curve for buckets at some times. It is the largest of:
//
//   - a few steps of the curve;
//   - most of the gap between buckets that a random moment falls into, so that the line crosses such gaps smoothly;
//   - a little more than the distance between the buckets that hold most of the weight, so that the line does not
//     jump to each of them.
func bellWidth(times []float64, filled []result.Bucket, step, longGap float64) float64 {
	var gaps, squaredGaps, weights, squaredWeights float64
	for i, bucket := range filled {
		weights += bucket.Weight
		squaredWeights += bucket.Weight * bucket.Weight
		if i == 0 {
			continue
		}
		if gap := times[i] - times[i-1]; gap <= longGap {
			gaps += gap
			squaredGaps += gap * gap
		}
	}
	typicalGap := squaredGaps / max(gaps, step)
	heavyBuckets := weights * weights / squaredWeights
	return max(2.5*step, 0.7*typicalGap, 1.5*gaps/heavyBuckets)
}

// distanceToNearest returns how far a time is from the nearest of at least one sorted time.
func distanceToNearest(times []float64, at float64) float64 {
	next, _ := slices.BinarySearch(times, at)
	before, after := times[max(next-1, 0)], times[min(next, len(times)-1)]
	return min(math.Abs(at-before), math.Abs(after-at))
}

// isInGap reports whether the range from..to lies outside some sorted times, or between two that are far apart.
func isInGap(times []float64, from, to, longGap float64) bool {
	next, _ := slices.BinarySearch(times, from)
	switch {
	case next == len(times):
		return true
	case times[next] <= to:
		return false
	default:
		return next == 0 || times[next]-times[next-1] > longGap
	}
}

// addCurves draws one line for the median of some curves, with a band for their range. The line is broken where fewer
// than half of the curves have a value, and each unbroken piece becomes a series.
func (p *Panel) addCurves(series Series, curves ...*curve) {
	series.Shape = Line
	series.Unit = p.Unit + ", smoothed"
	var piece []Segment
	endPiece := func() {
		series.Segments = piece
		if len(curves) > 1 {
			series.Segments = evenedOut(piece)
		}
		p.add(series)
		piece = nil
	}
	step := (p.X.To - p.X.From) / curvePoints
	var values []float64
	for i := range curvePoints {
		values = values[:0]
		for _, c := range curves {
			if !math.IsNaN(c[i]) {
				values = append(values, c[i])
			}
		}
		if len(values) == 0 || 2*len(values) < len(curves) {
			endPiece()
			continue
		}
		from := p.X.From + float64(i)*step
		piece = append(piece, Segment{
			From: from, To: from + step, Value: median(values), Low: slices.Min(values), High: slices.Max(values),
		})
	}
	endPiece()
}

// evenedOut averages each segment with its neighbours. A median of curves needs that, because it has a kink wherever
// two curves cross or one ends.
func evenedOut(segments []Segment) []Segment {
	const neighbours = 4
	even := make([]Segment, len(segments))
	for i, s := range segments {
		near := segments[max(i-neighbours, 0):min(i+neighbours+1, len(segments))]
		mean := Segment{From: s.From, To: s.To}
		for _, other := range near {
			mean.Value += other.Value / float64(len(near))
			mean.Low += other.Low / float64(len(near))
			mean.High += other.High / float64(len(near))
		}
		even[i] = mean
	}
	return even
}

// median returns the median of at least one value. It sorts the values.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
