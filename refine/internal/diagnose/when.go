package diagnose

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/units"
)

const afterStartup = "after start-up"

// locate says when something happened that holds in some stretches: the longest row of them or,
// if most of it came in a far shorter time, that time.
func (s *subject) locate(in []*tally, measure func(*tally) float64) (fromS, toS *float64, words string) {
	var from, to, began, total time.Duration
	episodes := 0
	for i, t := range in {
		if i == 0 || slices.Index(s.Stretches, in[i-1])+1 != slices.Index(s.Stretches, t) {
			began = t.From
			episodes++
		}
		if total += t.To - t.From; t.To-began >= to-from {
			from, to = began, t.To
		}
	}
	// A burst has most of it in a third of the time. Failing that, quiet ends are left off.
	denseFrom, denseTo := s.densest(in, measure, 0.8)
	if denseTo-denseFrom >= total/3 {
		denseFrom, denseTo = s.densest(in, measure, 0.98)
	}
	switch {
	case denseTo > denseFrom && denseTo-denseFrom < total*4/5:
		from, to = denseFrom, denseTo
		words = "mostly " + s.span(from.Seconds(), to.Seconds())
	case len(in) == len(s.Stretches) && s.Startup.Seconds > 0:
		words = afterStartup
	case len(in) == len(s.Stretches):
		words = "throughout"
	case episodes > 1:
		words = "in " + units.Count(episodes) + " episodes, the longest " + s.span(from.Seconds(), to.Seconds())
	default:
		words = s.span(from.Seconds(), to.Seconds())
	}
	return new(max(num.RoundSeconds(from.Seconds()), *s.run.StartS)), new(num.RoundSeconds(to.Seconds())), words
}

// densest returns the shortest time that has a share of a measure's sum over some stretches.
func (s *subject) densest(in []*tally, measure func(*tally) float64, share float64) (from, to time.Duration) {
	before := make([]float64, len(s.Pieces)+1)
	for i, p := range s.Pieces {
		before[i+1] = before[i]
		if slices.ContainsFunc(in, func(t *tally) bool { return contains(t, p) }) {
			before[i+1] += measure(p)
		}
	}
	needed, first := share*before[len(s.Pieces)], 0
	for last, p := range s.Pieces {
		for ; needed > 0 && first <= last && before[last+1]-before[first] >= needed; first++ {
			if to == 0 || p.To-s.Pieces[first].From < to-from {
				from, to = s.Pieces[first].From, p.To
			}
		}
	}
	return from, to
}

func contains(whole, part *tally) bool { return whole.From <= part.From && part.To <= whole.To }

// span says a stretch of the run in words.
func (s *subject) span(fromS, toS float64) string {
	const moment = 0.0005
	from, to := units.Duration(fromS), units.Duration(toS)
	switch isFirst, isLast := fromS-*s.run.StartS < moment, *s.run.EndS-toS < moment; {
	case isFirst && isLast:
		return "throughout"
	case isFirst && fromS < 1:
		return "to " + to
	case isLast:
		return "from " + from + " on"
	case toS-fromS < toS/10: // its ends would read alike
		return "at " + from + " for " + units.Duration(toS-fromS)
	default:
		return "from " + from + " to " + to
	}
}
