package accum

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// statsTotals sums the JVM's own statistics.
type statsTotals struct {
	concurrent, mutator reportedWork
	// intervals has the workers' rate between pauses, or in each sweep. Only lines add to it.
	intervals workTotals
	dirtied   calc.Optional[uint64]
	dirtying  record.Effort // cards dirtied, over the time that is known for
	gcMade    calc.Optional[uint64]
}

type reportedWork struct {
	lines, cards uint64
	ms           float64
}

func (w *reportedWork) add(e *logparse.Event) record.Effort {
	cards, ms := calc.CountOf(e, logparse.FieldRefined).Value, calc.AmountOf(e, logparse.FieldDurationMs).Value
	w.lines++
	w.cards = calc.SaturatingAdd(w.cards, cards)
	w.ms += ms
	return record.Effort{Cards: float64(cards), Ms: ms}
}

func (w *reportedWork) result() *result.Effort {
	if w.lines == 0 {
		return nil
	}
	return record.EffortResult(w.cards, w.ms)
}

// add takes the lines that JDK 15 to 25 print once in each collection.
func (s *statsTotals) add(e *logparse.Event, c *openCollection) {
	c.HasStats = true
	if e.Kind == logparse.KindConcurrentStats {
		c.Workers = s.concurrent.add(e)
		s.intervals.rated.Add(c.Workers)
		return
	}
	dirtied := calc.CountOf(e, logparse.FieldDirtied)
	c.Mutators, c.HasMutators, c.Dirtied = s.mutator.add(e), dirtied.IsKnown, float64(dirtied.Value)
	calc.AddCount(&s.dirtied, dirtied)
}

// addSweep takes the line that follows a sweep from JDK 26.
func (s *statsTotals) addSweep(e *logparse.Event, c *openCollection) {
	work := s.concurrent.add(e)
	s.intervals.rated.Add(work)
	c.Workers.Add(work)
	if work.Rate() > 0 {
		s.intervals.rates.AddWeighted(work.Rate(), work.Cards)
	}
}

// addDirtying takes the line from JDK 26 on. Before, it repeats the stats line's count.
func (s *statsTotals) addDirtying(e *logparse.Event, c *openCollection) {
	dirtied, byGC := calc.CountOf(e, logparse.FieldDirtied), calc.CountOf(e, logparse.FieldFromGC)
	if !dirtied.IsKnown {
		return
	}
	calc.AddCount(&s.dirtied, dirtied)
	calc.AddCount(&s.gcMade, byGC)
	s.dirtying.Add(record.Effort{Cards: float64(dirtied.Value), Ms: calc.AmountOf(e, logparse.FieldDurationMs).Value})
	c.Dirtied += float64(dirtied.Value)
	c.sweptGCMade += float64(byGC.Value)
	if c.isOpen {
		c.DirtyingRate = calc.AmountOf(e, logparse.FieldRate)
	}
}

// addCollection adds what follows from the lines of JDK 15 to 25 once the pause is known.
func (s *statsTotals) addCollection(c *record.Collection) {
	if c.HasMutators && c.IsTimed && !c.IsPartial {
		s.dirtying.Add(record.Effort{Cards: c.Dirtied, Ms: c.BetweenMs()})
	}
	calc.AddCount(&s.gcMade, c.ToYoungCards)
	if c.HasMutators && c.GCMade.IsKnown {
		calc.AddCount(&s.gcMade, calc.Known(uint64(min(c.GCMade.Value, 1<<62))))
	}
}

func (s *statsTotals) hasLines() bool {
	return s.concurrent.lines > 0 || s.mutator.lines > 0 || s.dirtied.IsKnown
}

func (s *statsTotals) fill(out *result.Run) {
	if !s.hasLines() {
		return
	}
	out.Stats = &result.Stats{
		Concurrent: s.concurrent.result(), Mutator: s.mutator.result(),
		DirtiedCards: s.dirtied.Pointer(), DirtyingRate: calc.Rate(s.dirtying.Cards, s.dirtying.Ms),
		GCMadeCards: s.gcMade.Pointer(), GCMadeEstimated: s.gcMade.IsKnown && out.Design != result.DesignSweeps,
	}
	if s.concurrent.lines > 0 && s.mutator.lines > 0 {
		out.Stats.MutatorShare = calc.Share(float64(s.mutator.cards), float64(s.mutator.cards)+float64(s.concurrent.cards))
	}
}
