package panel

import (
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

func ratePanel(s *scene) *Panel {
	p := s.timePanel("Refinement rate", "cards/ms")
	if p.Note != "" {
		return p
	}
	if s.isEstimated() {
		p.Title, p.Unit = "Estimated refinement rate", "cards/ms, estimated"
	}
	t := s.rateTime()
	p.X.Step = t.StepS
	addRate := func(name string, colour Colour, series result.Series, exact []Segment) {
		p.add(Series{Name: name, Shape: Steps, Pen: Pen{Colour: colour, Width: 1.7}, IsBridged: true, Segments: meansAndExtremes(t, series), Exact: exact})
	}
	switch {
	case len(s.Workers) > 0:
		p.Remark = "of one thread; pale bars are the extremes, and dashes cross time without work"
		s.addWorkerRates(p, t)
	case s.Total.RefinedCards == nil:
	case s.Design == result.DesignSweeps:
		p.Remark = "of the sweeps, since JDK 26 logs no workers; dashes cross time without work"
		addRate("pool, all threads", orange, t.PoolRate, s.exactSpans(result.WorkerTimeline{ID: pool, LastID: pool}, rateOf))
		addRate("pool, per thread", blue, t.ThreadRate, nil)
	default:
		p.Remark = "of one thread, between pauses; the log has no per-worker lines"
		addRate("all workers", blue, t.ThreadRate, nil)
	}
	if len(p.Series) == 0 {
		return s.noWork(p)
	}
	if s.isEstimated() {
		p.dropFarExtremes()
	}
	p.add(s.paused)
	return p
}

// dropFarExtremes keeps the lines from being flattened: a span of microseconds can be estimated at any rate.
func (p *Panel) dropFarExtremes() {
	var highestMean float64
	for _, series := range p.Series {
		for _, s := range series.Segments {
			highestMean = max(highestMean, s.Value)
		}
	}
	highest := p.peak()
	if highest <= 4*highestMean {
		return
	}
	p.Remark = "of one thread; single spans, estimated at up to " + units.Whole(highest) + ", are left out"
	for _, series := range p.Series {
		for i := range series.Segments {
			series.Segments[i].Low, series.Segments[i].High = 0, 0
		}
	}
}

func rateOf(span result.SpanDetail) float64 { return span.Rate }

// addWorkerRates keeps many workers legible as thin lines under their mean.
func (s *scene) addWorkerRates(p *Panel, t *result.Timeline) {
	areMany := len(t.Workers) > len(palette)
	for i, w := range t.Workers {
		series := Series{Name: nameOf(w), Shape: Steps, Pen: Pen{Colour: workerColour(t.Workers, i), Width: 1.7}}
		if areMany {
			series.Segments, series.Pen.Width = means(t, w.Rate), 0.8
		} else {
			series.Segments, series.IsBridged = meansAndExtremes(t, w.Rate), true
		}
		if !s.hasCoarseClock() {
			series.Exact = s.exactSpans(w, rateOf)
		}
		p.add(series)
	}
	if areMany {
		p.add(Series{Name: "mean of all", Shape: Steps, Pen: Pen{Colour: navy, Width: 2}, IsBridged: true, Segments: meansAndExtremes(t, t.Rate())})
	}
}

// hasCoarseClock reports whether single spans are too short for the clock to give their rates.
func (s *scene) hasCoarseClock() bool { return s.isEstimated() && s.Total.Rate.P50 == nil }

// rateTime widens the buckets until work that comes in bursts makes a line, not
// fragments, and until a coarse clock has enough work in each to give a rate.
func (s *scene) rateTime() *result.Timeline {
	const (
		maxGaps, minBuckets           = 10, 48
		minCoarseMs, minCoarseBuckets = 12, 16
	)
	t := s.workerTime()
	for {
		isFragmented := t.Len > minBuckets && gapsIn(means(t, threadRate(t))) > maxGaps
		isImprecise := t.Len > minCoarseBuckets && s.hasCoarseClock() && meanWorkMs(t) < minCoarseMs
		if !isFragmented && !isImprecise {
			return t
		}
		t = t.Coarser()
	}
}

// threadRate is one thread's rate, from the workers' lines if there are any.
func threadRate(t *result.Timeline) result.Series {
	if len(t.Workers) > 0 {
		return t.Rate()
	}
	return t.ThreadRate
}

// meanWorkMs is the time that a worker's bucket holds, among those that hold any.
func meanWorkMs(t *result.Timeline) float64 {
	var ms, buckets float64
	for _, w := range t.Workers {
		for _, b := range w.Rate {
			if b.Weight > 0 {
				ms, buckets = ms+b.Weight, buckets+1
			}
		}
	}
	return ms / max(buckets, 1)
}
