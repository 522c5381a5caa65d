package panel

import (
	"math"

	"github.com/g1refine/g1refine/refine/result"
)

// segmentsOf makes a segment of each bucket that has a value, and joins equal neighbours.
func segmentsOf(t *result.Timeline, series result.Series, of func(result.Bucket) (Segment, bool)) []Segment {
	var segments []Segment
	for i, bucket := range series[:min(len(series), t.Len)] {
		// A damaged log can make a figure that is no number, which is a gap too.
		if s, ok := of(bucket); ok && s.Value+s.Low+s.High <= math.MaxFloat64 {
			s.From, s.To = t.StartS+float64(i)*t.StepS, t.StartS+float64(i+1)*t.StepS
			s.sum, s.weight = bucket.Sum, bucket.Weight
			segments = appendJoined(segments, s)
		}
	}
	return segments
}

func appendJoined(segments []Segment, s Segment) []Segment {
	if len(segments) > 0 {
		// Sharing a span out over buckets leaves rounding errors.
		last := &segments[len(segments)-1]
		isEqual := math.Abs(s.Value-last.Value) <= 1e-9*s.Value && s.Low == last.Low && s.High == last.High
		if isEqual && last.To == s.From && s.Note == "" && last.Note == "" {
			last.To, last.sum, last.weight = s.To, last.sum+s.sum, last.weight+s.weight
			return segments
		}
	}
	return append(segments, s)
}

func means(t *result.Timeline, series result.Series) []Segment {
	return segmentsOf(t, series, func(b result.Bucket) (Segment, bool) {
		mean, ok := b.Mean()
		return Segment{Value: mean}, ok
	})
}

// meansAndExtremes lets a spike survive the averaging.
func meansAndExtremes(t *result.Timeline, series result.Series) []Segment {
	return segmentsOf(t, series, func(b result.Bucket) (Segment, bool) {
		mean, ok := b.Mean()
		return Segment{Value: mean, Low: b.Min, High: b.Max}, ok
	})
}

func maxima(t *result.Timeline, series result.Series) []Segment {
	return segmentsOf(t, series, func(b result.Bucket) (Segment, bool) { return Segment{Value: b.Max}, b.Count > 0 })
}

// largest is maxima for separate events, such as pauses: it joins none, and says how many each stands for.
func largest(t *result.Timeline, series result.Series) []Segment {
	return segmentsOf(t, series, func(b result.Bucket) (Segment, bool) {
		s := Segment{Value: b.Max, Note: "once"}
		if b.Count > 1 {
			s.Note = "largest of " + numberLabel(float64(b.Count))
		}
		return s, b.Count > 0
	})
}

// busy turns a series whose weights are milliseconds of work into one of the threads at work, times a factor.
// Where no line is missing, the time without work has none.
func (s *scene) busy(work result.Series, factor float64) (threads result.Series) {
	if t := s.Timeline; len(work) > 0 {
		for i, b := range sum(make(result.Series, t.Len), work) {
			if ms := 1000 * min(t.StepS, s.axis.To-t.StartS-float64(i)*t.StepS); b.Weight > 0 || s.Gaps == 0 {
				threads.Add(i, result.Bucket{Sum: factor * b.Weight, Weight: ms})
			}
		}
	}
	return threads
}

// held carries each value on until the next, or the end: a setting holds until it is changed.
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

// atMost widens a series' buckets until the run takes no more than so many.
func atMost(buckets int, t *result.Timeline, series result.Series) (*result.Timeline, result.Series) {
	n := (t.Len + buckets - 1) / buckets
	return &result.Timeline{StartS: t.StartS, StepS: t.StepS * float64(n), Len: (t.Len + n - 1) / n}, series.Merged(n)
}
