package panel

import (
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
	s.lacks(p, "pauses and what cards cost in them", "gc,gc+phases=debug", 0)
}

func (s *scene) application(p *Panel) {
	s.addSoleShare(p, applicationColour, s.Timeline.ApplicationRefining)
}

func (s *scene) workers(p *Panel) {
	percent := 100.0
	if cpus := s.Cost.CPUs; cpus != nil {
		p.Unit, percent = "% of "+units.Amount(*cpus, "CPU"), percent / *cpus
	}
	var shares result.Series
	for i, b := range s.Timeline.RefinementCPU {
		shares.Add(i, result.Bucket{Sum: percent * b.Sum, Weight: b.Weight})
	}
	if shares == nil {
		p.Remark, shares = "elapsed time, not CPU time", s.busy(s.allWorkers().Rate, percent)
	}
	s.addSoleShare(p, workersColour, shares)
}

func (s *scene) addSoleShare(p *Panel, colour Colour, shares result.Series) {
	s.addShare(p, "", Pen{Colour: colour}, shares)
	if _, peak := p.extremes(); peak == 0 {
		p.Note = "None is logged."
	}
}

// cpu shows what a recording sampled.
func (s *scene) cpu(p *Panel) {
	t := s.Timeline
	p.Remark = "a thread that waits is ready to run, but has no CPU"
	p.addSteps("whole process", Pen{Colour: tan, Width: 1.2}, means(t, t.ProcessCPU))
	p.addSteps("pause threads running", Pen{Colour: grey, Width: 1.2}, means(t, t.PauseCPU))
	p.addSteps("refinement waiting", Pen{Colour: workersColour, Width: 1.2, IsDashed: true}, means(t, t.RefinementWait))
	p.addSteps("refinement running", Pen{Colour: workersColour, Width: 1.7}, means(t, t.RefinementCPU))
	if len(p.Series) == 0 {
		p.Note = "Not sampled: on Linux, g1refine record -o gc.log --pid PID --for 60s samples the threads' CPU time and wait."
	} else if s.CPU != nil && s.CPU.CPUs != nil {
		p.addSteps("available", aimPen, []Segment{{From: p.X.From, To: p.X.To, Value: *s.CPU.CPUs}})
	}
}
