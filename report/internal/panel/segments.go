package panel

import (
	"cmp"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// buckets is one of a timeline's series, with its place in time. Its methods turn it into segments.
type buckets struct {
	series result.Series
	// startS is where the first bucket begins, and stepS is the width of each.
	startS, stepS float64
	// count is how many buckets the run covers. The series may be shorter.
	count int
}

func (s *scene) buckets(series result.Series) buckets {
	t := s.Timeline
	return buckets{series: series[:min(len(series), t.Len)], startS: t.StartS, stepS: t.StepS, count: t.Len}
}

// atMost merges neighbouring buckets until the run covers no more than limit of them.
func (b buckets) atMost(limit int) buckets {
	merged := (b.count + limit - 1) / limit
	if merged <= 1 {
		return b
	}
	return buckets{
		series: b.series.Merged(merged), startS: b.startS, stepS: b.stepS * float64(merged),
		count: (b.count + merged - 1) / merged,
	}
}

// means returns the mean of each bucket.
func (b buckets) means() []Segment {
	return b.segments(func(bucket result.Bucket) (Segment, bool) {
		mean, ok := bucket.Mean()
		return Segment{Value: mean}, ok
	})
}

// meansAndExtremes returns the mean of each bucket with its extremes, so that a spike survives the averaging.
func (b buckets) meansAndExtremes() []Segment {
	return b.segments(func(bucket result.Bucket) (Segment, bool) {
		mean, ok := bucket.Mean()
		return Segment{Value: mean, Low: bucket.Min, High: bucket.Max}, ok
	})
}

// rates is like meansAndExtremes for a series of refinement rates, and also gives each segment its cards.
func (b buckets) rates() []Segment {
	return b.segments(func(bucket result.Bucket) (Segment, bool) {
		mean, ok := bucket.Mean()
		return Segment{Value: mean, Low: bucket.Min, High: bucket.Max, Cards: bucket.Sum}, ok
	})
}

// maxima returns the largest value of each bucket.
func (b buckets) maxima() []Segment {
	return b.segments(func(bucket result.Bucket) (Segment, bool) {
		return Segment{Value: bucket.Max}, bucket.Count > 0
	})
}

// largestEvents is like maxima for separate events, such as pauses. It joins no neighbours, and says how many events
// each segment stands for.
func (b buckets) largestEvents() []Segment {
	return b.segments(func(bucket result.Bucket) (Segment, bool) {
		return Segment{Value: bucket.Max, LargestOf: bucket.Count}, bucket.Count > 0
	})
}

// segments makes a segment of each bucket that has a value, and joins equal neighbours.
func (b buckets) segments(segmentOf func(result.Bucket) (Segment, bool)) []Segment {
	filled := 0
	for i := range b.series {
		if b.series[i].Weight > 0 {
			filled++
		}
	}
	segments := slices.Grow([]Segment(nil), filled)
	for i, bucket := range b.series {
		s, hasValue := segmentOf(bucket)
		// A damaged log can give a figure that is not a number. That is a gap too.
		if !hasValue || !isFinite(s.Value+s.Low+s.High+s.Cards) {
			continue
		}
		s.From = b.startS + float64(i)*b.stepS
		s.To = b.startS + float64(i+1)*b.stepS
		segments = appendJoined(segments, s)
	}
	return segments
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// appendJoined appends a segment, or lengthens the last one if the new one continues it.
func appendJoined(segments []Segment, s Segment) []Segment {
	if len(segments) == 0 || !continues(&segments[len(segments)-1], &s) {
		return append(segments, s)
	}
	last := &segments[len(segments)-1]
	last.To = s.To
	last.Cards += s.Cards
	return segments
}

// continues reports whether next begins where last ends, with the same values, and neither is a separate event.
func continues(last, next *Segment) bool {
	if last.To != next.From || last.LargestOf > 0 || next.LargestOf > 0 {
		return false
	}
	// Sharing one burst of work out over several buckets leaves rounding errors in the mean.
	return math.Abs(next.Value-last.Value) <= 1e-9*next.Value && next.Low == last.Low && next.High == last.High
}

// held carries each value on until the next one, or until end, because a setting holds until it is changed.
func held(segments []Segment, end float64) []Segment {
	var joined []Segment
	for i, s := range segments {
		s.To = end
		if i+1 < len(segments) {
			s.To = segments[i+1].From
		}
		joined = appendJoined(joined, s)
	}
	return joined
}

func byTime(a, b Segment) int { return cmp.Compare(a.From, b.From) }

// sumOf merges several series, bucket by bucket.
func sumOf(all ...result.Series) result.Series {
	length := 0
	for _, series := range all {
		length = max(length, len(series))
	}
	total := make(result.Series, length)
	for _, series := range all {
		for i, bucket := range series {
			total.Add(i, bucket)
		}
	}
	return total
}

// scaled returns a series with every value multiplied by a positive factor.
func scaled(series result.Series, factor float64) result.Series {
	out := slices.Clone(series)
	for i := range out {
		out[i].Sum *= factor
		out[i].Min *= factor
		out[i].Max *= factor
	}
	return out
}

// threadsAtWork turns a series whose weights are milliseconds of work into the mean number of threads at work.
// A bucket without work has 0 threads, unless the log has lost lines, in which case it is a gap.
func (s *scene) threadsAtWork(work result.Series) result.Series {
	if len(work) == 0 {
		return nil
	}
	t := s.Timeline
	threads := make(result.Series, t.Len)
	for i := range threads {
		var workMs float64
		if i < len(work) {
			workMs = work[i].Weight
		}
		if workMs > 0 || s.Gaps == 0 {
			untilEndS := s.axis.To - t.StartS - float64(i)*t.StepS
			threads[i] = result.Bucket{Sum: workMs, Weight: 1000 * min(t.StepS, untilEndS)}
		}
	}
	return threads
}
