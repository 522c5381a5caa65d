package panel

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// The account of what cards cost has a panel for each of its lines, since each is a share of another whole.

func (s *scene) addShare(p *Panel, name string, pen Pen, shares result.Series) {
	const buckets = 160 // fewer than the timeline's, so that each holds a few pauses
	p.add(Series{Name: name, Shape: Bars, Pen: pen, Segments: means(atMost(buckets, s.Timeline, shares))})
}

func (s *scene) stopped(p *Panel) {
	t := s.Timeline
	s.addShare(p, "young and mixed pauses", Pen{Colour: grey, Fade: 0.65}, t.Stopped)
	s.addShare(p, "all cards", Pen{Colour: cardsColour}, t.StoppedForCards)
	s.addShare(p, "pending cards", Pen{Colour: pendingColour}, t.StoppedForPending)
	if len(p.Series) == 0 {
		p.missing("pauses and what cards cost in them", "gc,gc+phases=debug")
	}
}

func (s *scene) application(p *Panel) {
	s.addShare(p, "", Pen{Colour: applicationColour}, s.Timeline.ApplicationRefining)
	p.noteIfAllZero()
}

func (s *scene) workers(p *Panel) {
	if cpus := s.Cost.CPUs; cpus != nil {
		p.Unit = "% of " + units.Amount(*cpus, "CPU")
	}
	if len(s.Timeline.RefinementCPU) == 0 {
		p.Remark = "elapsed time, not CPU time"
	}
	s.addShare(p, "", Pen{Colour: workersColour}, s.workersShare(*cmp.Or(s.Cost.CPUs, new(1.0))))
	p.noteIfAllZero()
}

func (p *Panel) noteIfAllZero() {
	if _, peak := p.extremes(); peak == 0 {
		p.Note = "None is logged."
	}
}

// workersShare is the workers' time in percent of some CPUs': as sampled, or else as they logged it.
func (s *scene) workersShare(cpus float64) (shares result.Series) {
	for i, b := range s.Timeline.RefinementCPU {
		shares.Add(i, result.Bucket{Sum: 100 * b.Sum / cpus, Weight: b.Weight})
	}
	if shares == nil {
		return s.busy(s.allWorkers().Rate, 100/cpus)
	}
	return shares
}
