package panel

import (
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// This file has the panels of what the JVM spent: the three parts of the cost of card processing, CPU time, and heap.

// The names of the parts of a pause, in every legend.
const (
	allCardsName     = "scanning all cards"
	pendingCardsName = "scanning cards not yet refined"
)

// percentPerCPU converts [result.Timeline.ApplicationRefining], a percentage of one thread's time, to CPUs.
const percentPerCPU = 100

// addBars draws a series as bars that are wider than the timeline's buckets, so that each holds a few pauses.
func (s *scene) addBars(p *Panel, name string, pen Pen, series result.Series) {
	const mostBars = 160
	p.add(Series{Name: name, Shape: Bars, Pen: pen, Segments: s.buckets(series).atMost(mostBars).means()})
}

func (s *scene) timeInPauses(p *Panel) {
	t := s.Timeline
	p.Caption = "Except for a Full GC, a pause is averaged over the time before it."
	s.addBars(p, "all GC pauses", Pen{Colour: grey, Fade: 0.65}, t.Stopped)
	s.addBars(p, allCardsName, Pen{Colour: allCardsColour}, t.StoppedForCards)
	s.addBars(p, pendingCardsName, Pen{Colour: pendingCardsColour}, t.StoppedForPending)
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{what: "any GC pause", selector: "gc,gc+phases=debug"})
	}
}

func (s *scene) applicationCPUs(p *Panel) {
	p.Caption = "G1 makes them help when its own threads fall behind."
	s.addBars(p, "", Pen{Colour: applicationColour}, scaled(s.Timeline.ApplicationRefining, 1.0/percentPerCPU))
	switch {
	case s.Design == result.DesignSweeps:
		p.Missing = &Missing{Reason: "From JDK 26 on, application threads never refine cards."}
	case len(p.Series) == 0:
		p.Missing = s.missing(evidence{
			what: "the time that application threads spend refining", selector: "gc+refine+stats=debug", firstJDK: 15,
		})
	case p.peak() == 0:
		p.Missing = &Missing{Reason: "Application threads refined no cards in this run."}
	}
}

func (s *scene) workerCPUs(p *Panel) {
	p.Caption = "These are G1's own threads for refinement."
	cpus := s.Timeline.RefinementCPU
	if len(cpus) == 0 {
		cpus = s.threadsAtWork(s.allWork)
		p.addToCaption("Their time includes any wait for a CPU.")
	}
	if available := s.Cost.CPUs; available != nil {
		p.addToCaption("The JVM had " + units.Amount(*available, "CPU") + ".")
	}
	s.addBars(p, "", Pen{Colour: workersColour}, cpus)
	if p.peak() == 0 {
		p.Missing = s.missingWork()
	}
}

// measuredCPU shows what a recording sampled from the operating system.
func (s *scene) measuredCPU(p *Panel) {
	t := s.Timeline
	p.Caption = "A thread that is waiting is ready to run, but has been given no CPU."
	p.addSteps("whole process", Pen{Colour: tan, Width: 1.2}, s.buckets(t.ProcessCPU).means())
	p.addSteps("GC threads in pauses", Pen{Colour: grey, Width: 1.2}, s.buckets(t.PauseCPU).means())
	waiting := Pen{Colour: workersColour, Width: 1.2, IsDashed: true}
	p.addSteps("refinement workers waiting", waiting, s.buckets(t.RefinementWait).means())
	p.addSteps("refinement workers running", Pen{Colour: workersColour, Width: 1.7}, s.buckets(t.RefinementCPU).means())
	if len(p.Series) == 0 {
		p.Missing = &Missing{
			Reason: "The JVM does not log its threads' CPU time as it goes. A recording on Linux has it.",
			Need:   result.NeedRecording,
		}
	} else if s.CPU != nil && s.CPU.CPUs != nil {
		p.addLimit("CPUs available", *s.CPU.CPUs)
	}
}

func (s *scene) heapInUse(p *Panel) {
	t := s.Timeline
	p.Caption = "A pause frees the difference between its two dots."
	if t.EveryPause == nil {
		p.Caption = "There are too many pauses to draw, so each dot is the highest of those near it."
	}
	width := 3.0
	if s.Pauses != nil {
		width = min(max(600/float64(s.Pauses.Count), 3), 5)
	}
	p.add(Series{Shape: Line, Pen: Pen{Colour: grey, Fade: 0.5, Width: 0.7}, Segments: s.heapSawtooth()})
	before := Series{Name: "before a pause", Shape: Dots, Pen: Pen{Colour: tan, Width: width}}
	s.addPerPause(p, before, t.HeapBeforeMB, func(d *result.PauseDetail) (float64, bool) {
		return float64(d.HeapBeforeMB.Value), d.HeapBeforeMB.IsKnown
	})
	after := Series{Name: "after a pause", Shape: Dots, Pen: Pen{Colour: ink, Width: width}}
	s.addPerPause(p, after, t.HeapAfterMB, func(d *result.PauseDetail) (float64, bool) {
		return float64(d.HeapAfterMB.Value), d.HeapAfterMB.IsKnown
	})
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{what: "any GC pause", selector: "gc"})
		return
	}
	p.addSteps("size of the heap", limitPen, held(s.buckets(t.HeapCommittedMB).maxima(), p.X.To))
}

// heapSawtooth returns the corners of a line that joins the heap in use before and after each pause. It returns none
// if the pauses are too many for the line to be followed, or if some may be missing from the log.
func (s *scene) heapSawtooth() []Segment {
	const mostPauses = 200
	pauses := s.Timeline.EveryPause
	if len(pauses) > mostPauses || s.Gaps > 0 {
		return nil
	}
	var corners []Segment
	for _, pause := range pauses {
		if pause.HeapBeforeMB.IsKnown && pause.HeapAfterMB.IsKnown {
			middleS := pause.ToS - pause.Ms/2000
			corners = append(corners,
				Segment{From: middleS, To: middleS, Value: float64(pause.HeapBeforeMB.Value)},
				Segment{From: middleS, To: middleS, Value: float64(pause.HeapAfterMB.Value)})
		}
	}
	return corners
}

func (s *scene) allocationRate(p *Panel) {
	p.Caption = "This is how fast the heap filled from one pause to the next."
	s.addBars(p, "", Pen{Colour: tan}, s.Timeline.AllocationRate)
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{what: "two GC pauses in a row", selector: "gc"})
	} else if p.peak() == 0 {
		p.Missing = &Missing{Reason: "The heap did not grow between the pauses of this log."}
	}
}
