package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// cloud is the dots of one worker or one run on a chart of rates. Each dot has a rate and the cards refined at it.
type cloud struct {
	name   string
	colour Colour
	// dots and exactDots become [Series.Segments] and [Series.Exact].
	dots, exactDots []Segment
}

// cloudOf returns a dot for each of a worker's bursts of work, if the timeline holds them all. Otherwise it returns
// at most mostDots dots, each of which sums up a short time.
func (s *scene) cloudOf(w result.WorkerTimeline, name string, colour Colour, mostDots int) cloud {
	c := cloud{name: name, colour: colour}
	if s.hasCoarseClock() {
		mostDots = min(mostDots, 160) // Each dot must cover a few ticks of the clock.
	} else if len(s.Timeline.Workers) > 0 {
		c.exactDots = []Segment{}
		for _, span := range s.spansInDetails(w) {
			if span.Rate > 0 {
				dot := Segment{From: span.FromS, To: span.ToS, Value: span.Rate, Cards: span.Cards}
				c.exactDots = append(c.exactDots, dot)
			}
		}
	}
	if s.hasDotForEachSpan() {
		c.dots, c.exactDots = c.exactDots, nil
		return c
	}
	c.dots = slices.DeleteFunc(s.buckets(w.Rate).atMost(mostDots).rates(), func(dot Segment) bool {
		return dot.Cards < dot.Value*s.leastTimedWorkMs()
	})
	return c
}

// hasDotForEachSpan reports whether the timeline holds every burst of work of the run, each with its rate.
func (s *scene) hasDotForEachSpan() bool {
	t := s.Timeline
	if len(t.Workers) == 0 || len(t.Details) != 1 || s.hasCoarseClock() {
		return false
	}
	return t.Details[0].FromS <= s.axis.From && s.axis.To <= t.Details[0].ToS+roundingS
}

// dotsCaption explains the dots that a panel has of this run.
func (s *scene) dotsCaption(p *Panel) string {
	const rest = "; larger dots refined more cards. A line is a moving average."
	if s.hasDotForEachSpan() {
		return "Each dot is one burst of work" + rest
	}
	caption := "Each dot sums up a short time" + rest
	if slices.ContainsFunc(p.Layers(), func(layer Layer) bool { return layer.Shape == Ranges }) {
		caption += " A faint bar reaches from the slowest burst of work to the fastest."
	}
	return caption
}

// hasCoarseClock reports whether single bursts of work are too short for the log's clock to give their rates.
func (s *scene) hasCoarseClock() bool { return view.IsRateEstimated(s.Run) && s.Total.Rate.P50 == nil }

// leastTimedWorkMs returns how long work must take for the log's clock to give its rate.
func (s *scene) leastTimedWorkMs() float64 {
	if s.hasCoarseClock() {
		return 5
	}
	return 0
}

// percentile95 returns the value that 95% of some values do not exceed, or 0 if there are none. It sorts the values.
func percentile95(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)*19/20]
}

// dotSizes is the number of sizes that dots come in. Each has half the area of the one before.
const dotSizes = 5

// addClouds draws dots whose area follows their cards. A series has one pen, so each size is a series of its own.
func (p *Panel) addClouds(clouds ...cloud) {
	var cards, exactCards []float64
	for _, c := range clouds {
		for _, dot := range c.dots {
			cards = append(cards, dot.Cards)
		}
		for _, dot := range c.exactDots {
			exactCards = append(exactCards, dot.Cards)
		}
	}
	// The largest size is not kept for the few largest dots, and the more dots there are, the smaller it is.
	manyCards, manyExactCards := percentile95(cards), percentile95(exactCards)
	largestWidth := min(max(240/math.Sqrt(float64(len(cards))), 6), 12)
	for _, c := range clouds {
		dots, exactDots := splitBySize(c.dots, manyCards), splitBySize(c.exactDots, manyExactCards)
		for size := range dotSizes {
			width := max(largestWidth/math.Pow(math.Sqrt2, float64(size)), 2.6)
			pen := Pen{Colour: c.colour, Fade: 0.6, Width: width}
			p.add(Series{Name: c.name, Shape: Dots, Pen: pen, Segments: dots[size], Exact: exactDots[size]})
		}
	}
}

// splitBySize sorts dots into sizes. Size 0 is for manyCards or more, size 1 for about half as many, and so on.
// The lists are nil only if dots is, since [Series.Exact] gives nil a meaning of its own.
func splitBySize(dots []Segment, manyCards float64) [dotSizes][]Segment {
	var bySize [dotSizes][]Segment
	if dots == nil {
		return bySize
	}
	for size := range bySize {
		bySize[size] = []Segment{}
	}
	for _, dot := range dots {
		halvings := math.Round(math.Log2((manyCards + 1) / (dot.Cards + 1)))
		size := int(min(max(halvings, 0), dotSizes-1))
		bySize[size] = append(bySize[size], dot)
	}
	return bySize
}

// setSpikesAside keeps a few very high values from flattening the rest of a linear scale. It gives the panel a
// ceiling, and turns each value above that into a tick on the top edge.
func (p *Panel) setSpikesAside() {
	var values []float64
	var highestLine float64
	for _, series := range p.Series {
		for _, s := range series.Segments {
			values = append(values, max(s.Value, s.High))
			if series.Shape == Line {
				highestLine = max(highestLine, s.Value)
			}
		}
	}
	ceiling := max(highestLine, 1.6*percentile95(values))
	peak := p.peak()
	if p.Scale == ScaleLog || peak <= 1.15*ceiling {
		return
	}
	p.ceiling = ceiling

	spikesByName := map[string][]Segment{}
	for i := range p.Series {
		series := &p.Series[i]
		for _, s := range series.Segments {
			if top := max(s.Value, s.High); top > ceiling {
				spike := Segment{From: s.middle(), To: s.middle(), Value: top}
				spikesByName[series.Name] = append(spikesByName[series.Name], spike)
			}
		}
		series.Segments = slices.DeleteFunc(series.Segments, func(s Segment) bool { return s.Value > ceiling })
	}
	for _, owner := range p.Legend() {
		spikes := spikesByName[owner.Name]
		slices.SortFunc(spikes, byTime)
		p.add(Series{
			Name: "above the scale", Summary: "up to " + units.Whole(peak), Unit: p.Unit, Owner: owner.Name,
			Shape: Bars, Pen: Pen{Colour: ink, Fade: 0.2, Width: 1}, Strip: &Strip{Bottom: 0.97, Top: 1, Full: ceiling},
			Segments: spikes,
		})
	}
}
