package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// segmentsOf makes a segment of each bucket that has a value, and joins equal neighbours.
func segmentsOf(t *result.Timeline, series result.Series, of func(result.Bucket) (Segment, bool)) []Segment {
	var segments []Segment
	for i, bucket := range series[:min(len(series), t.Len)] {
		// A damaged log can make a figure that is no number, which is a gap too.
		if s, ok := of(bucket); ok && s.Value+s.Low+s.High <= math.MaxFloat64 {
			s.From, s.To = t.StartS+float64(i)*t.StepS, t.StartS+float64(i+1)*t.StepS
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
			last.To = s.To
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

// occupancy is the seconds that a series sums, over the bucket's width, times a factor.
func (s *scene) occupancy(t *result.Timeline, series result.Series, factor float64) []Segment {
	// The run ends inside the last bucket.
	last := t.Len - 1
	if width := s.axis.To - (t.StartS + float64(last)*t.StepS); last < len(series) && width > rounding {
		series = slices.Clone(series)
		series[last].Sum *= t.StepS / width
	}
	return segmentsOf(t, series, func(b result.Bucket) (Segment, bool) {
		return Segment{Value: factor * b.Sum / t.StepS}, b.Weight > 0
	})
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

func withZeroGaps(segments []Segment) []Segment {
	var filled []Segment
	for i, s := range segments {
		if i > 0 && s.From != segments[i-1].To {
			filled = append(filled, Segment{From: segments[i-1].To, To: s.From})
		}
		filled = append(filled, s)
	}
	return filled
}

func gapsIn(segments []Segment) int {
	gaps := 0
	for i := 1; i < len(segments); i++ {
		if segments[i].From != segments[i-1].To {
			gaps++
		}
	}
	return gaps
}
