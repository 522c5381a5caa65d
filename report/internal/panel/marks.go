package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// cloud is the marks of one worker or run: rates, each with the cards that it held for.
// Exact, if set, takes their place in a zoomed view.
type cloud struct {
	name         string
	colour       Colour
	marks, exact []Segment
}

// cloudOf has a mark for each span of some workers if the timeline holds them all, and else for each of at most so many buckets.
func (s *scene) cloudOf(w result.WorkerTimeline, name string, colour Colour, buckets int) cloud {
	c := cloud{name: name, colour: colour}
	if s.hasCoarseClock() {
		buckets = min(buckets, 160) // so that each holds a few ticks
	} else if len(s.Timeline.Workers) > 0 {
		c.exact = []Segment{}
		for _, span := range s.heldSpans(w) {
			if span.Rate > 0 {
				c.exact = append(c.exact, Segment{From: span.FromS, To: span.ToS, Value: span.Rate, Note: s.cardsNote(span.Cards), sum: span.Cards})
			}
		}
	}
	if s.marksSpans() {
		c.marks, c.exact = c.exact, nil
		return c
	}
	for _, m := range meansAndExtremes(atMost(buckets, s.Timeline, w.Rate)) { // which joins the buckets that one span fills
		if m.weight >= s.leastWorkMs() {
			m.Note = s.cardsNote(m.sum)
			c.marks = append(c.marks, m)
		}
	}
	return c
}

func (s *scene) marksSpans() bool {
	t := s.Timeline
	return len(t.Workers) > 0 && !s.hasCoarseClock() && len(t.Details) == 1 && t.Details[0].FromS <= s.axis.From && s.axis.To <= t.Details[0].ToS+rounding
}

// hasCoarseClock reports whether single spans are too short for the clock to give their rates.
func (s *scene) hasCoarseClock() bool { return view.IsRateEstimated(s.Run) && s.Total.Rate.P50 == nil }

// leastWorkMs is the time that work must take for the clock to give its rate.
func (s *scene) leastWorkMs() float64 {
	if s.hasCoarseClock() {
		return 5
	}
	return 0
}

// nearlyGreatest passes over the greatest twentieth of some values, and sorts them.
func nearlyGreatest(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)*19/20]
}

// addClouds draws marks as dots whose area follows their cards. Each size is a series, of half the area of the one before.
func (p *Panel) addClouds(clouds ...cloud) {
	const sizes = 5
	var cards, exactCards []float64
	for _, c := range clouds {
		for _, m := range c.marks {
			cards = append(cards, m.sum)
		}
		for _, m := range c.exact {
			exactCards = append(exactCards, m.sum)
		}
	}
	ofSize := func(size int, marks []Segment, most float64) []Segment {
		return slices.DeleteFunc(slices.Clone(marks), func(m Segment) bool {
			return size != int(min(max(math.Log2((most+1)/(m.sum+1))+0.5, 0), sizes-1))
		})
	}
	most, mostExact, widest := nearlyGreatest(cards), nearlyGreatest(exactCards), min(max(240/math.Sqrt(float64(len(cards))), 6), 12)
	for _, c := range clouds {
		for size := range sizes {
			pen := Pen{Colour: c.colour, Fade: 0.6, Width: max(widest/math.Pow(2, float64(size)/2), 2.6)}
			p.add(Series{Name: c.name, Shape: Dots, Pen: pen, Segments: ofSize(size, c.marks, most), Exact: ofSize(size, c.exact, mostExact)})
		}
	}
}

// setSpikesAside turns the few dots, or tops of a band, that would flatten the rest into ticks on the top edge.
func (p *Panel) setSpikesAside() {
	var values []float64
	var ceiling float64
	for _, series := range p.Series {
		for _, s := range series.Segments {
			values = append(values, max(s.Value, s.High))
			if series.Shape == Line {
				ceiling = max(ceiling, s.Value)
			}
		}
	}
	ceiling = max(ceiling, 1.6*nearlyGreatest(values))
	if _, peak := p.extremes(); p.Scale == ScaleLog || peak <= 1.15*ceiling {
		return
	}
	var spikes []Segment
	for i, series := range p.Series {
		for _, s := range series.Segments {
			if middle, top := (s.From+s.To)/2, max(s.Value, s.High); top > ceiling {
				spikes = append(spikes, Segment{From: middle, To: middle, Value: top, Note: series.Name})
			}
		}
		p.Series[i].Segments = slices.DeleteFunc(series.Segments, func(s Segment) bool { return s.Value > ceiling })
	}
	p.ceiling = ceiling
	p.add(Series{
		Name: "above the scale", Summary: "up to " + units.Whole(slices.Max(values)), Unit: p.Unit,
		Shape: Bars, Pen: Pen{Colour: ink, Fade: 0.2, Width: 1}, Strip: &Strip{0.97, 1, ceiling}, Segments: spikes,
	})
}
