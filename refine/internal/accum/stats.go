package accum

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// statsTotals sums up the JVM's own totals, the lines tagged gc+refine+stats. JDK 15 to 25 print them once in each
// young or mixed pause, for the time since the last one. Later releases print them after each sweep too.
type statsTotals struct {
	concurrent, mutator reportedWork
	// rates has the workers' rate by these lines, which stands in where the log has no lines for each worker.
	rates workTotals
	// dirtied counts the cards that the application dirtied, and gcMade those that pauses did.
	dirtied, gcMade calc.Optional[uint64]
	// dirtying has the part of dirtied whose time is known, and that time.
	dirtying record.Effort
}

// reportedWork sums up one kind of line.
type reportedWork struct {
	lines, cards uint64
	ms           float64
}

// add counts a line, and returns its work.
func (w *reportedWork) add(e *logparse.Event) record.Effort {
	cards := calc.CountOf(e, logparse.FieldRefined).Value
	ms := calc.AmountOf(e, logparse.FieldDurationMs).Value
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

// addConcurrent takes the workers' line of JDK 15 to 25.
func (s *statsTotals) addConcurrent(e *logparse.Event, c *openCollection) {
	c.HasStats = true
	c.Workers = s.concurrent.add(e)
	s.rates.rated.Add(c.Workers)
}

// addMutator takes the application threads' line of JDK 15 to 25.
func (s *statsTotals) addMutator(e *logparse.Event, c *openCollection) {
	dirtied := calc.CountOf(e, logparse.FieldDirtied)
	calc.AddCount(&s.dirtied, dirtied)
	c.HasStats = true
	c.HasMutators = dirtied.IsKnown
	c.Mutators = s.mutator.add(e)
	c.Dirtied = float64(dirtied.Value)
}

// addSweep takes the line that follows a sweep, from JDK 26.
func (s *statsTotals) addSweep(e *logparse.Event, c *openCollection) {
	work := s.concurrent.add(e)
	c.Workers.Add(work)
	s.rates.rated.Add(work)
	if work.Rate() > 0 {
		s.rates.rates.AddWeighted(work.Rate(), work.Cards)
	}
}

// addDirtying takes the line on the rate of dirtying. Only from JDK 26 does it have counts that no other line has.
func (s *statsTotals) addDirtying(e *logparse.Event, c *openCollection) {
	dirtied := calc.CountOf(e, logparse.FieldDirtied)
	if !dirtied.IsKnown {
		return
	}
	byGC := calc.CountOf(e, logparse.FieldFromGC)
	ms := calc.AmountOf(e, logparse.FieldDurationMs).Value
	calc.AddCount(&s.dirtied, dirtied)
	calc.AddCount(&s.gcMade, byGC)
	s.dirtying.Add(record.Effort{Cards: float64(dirtied.Value), Ms: ms})
	c.Dirtied += float64(dirtied.Value)
	c.sweptGCMade += float64(byGC.Value)
	if c.isOpen {
		c.DirtyingRate = calc.AmountOf(e, logparse.FieldRate)
	}
}

// addCollection adds the figures that are known only once a collection is complete.
func (s *statsTotals) addCollection(c *record.Collection) {
	calc.AddCount(&s.gcMade, c.ToYoungCards)
	if !c.HasMutators { // The rest is for JDK 15 to 25. Later releases have it in the line that addDirtying takes.
		return
	}
	if c.IsTimed && !c.IsPartial {
		s.dirtying.Add(record.Effort{Cards: c.Dirtied, Ms: c.BetweenMs()})
	}
	if c.GCMade.IsKnown {
		calc.AddCount(&s.gcMade, calc.Known(calc.WholeCount(c.GCMade.Value)))
	}
}

func (s *statsTotals) hasLines() bool {
	return s.concurrent.lines > 0 || s.mutator.lines > 0 || s.dirtied.IsKnown
}

// result returns nil if the log has none of these lines.
func (s *statsTotals) result(design result.Design) *result.Stats {
	if !s.hasLines() {
		return nil
	}
	out := &result.Stats{
		Concurrent:      s.concurrent.result(),
		Mutator:         s.mutator.result(),
		DirtiedCards:    s.dirtied.Pointer(),
		DirtyingRate:    calc.Rate(s.dirtying.Cards, s.dirtying.Ms),
		GCMadeCards:     s.gcMade.Pointer(),
		GCMadeEstimated: s.gcMade.IsKnown && design != result.DesignSweeps,
	}
	if s.concurrent.lines > 0 && s.mutator.lines > 0 {
		out.MutatorShare = calc.Share(float64(s.mutator.cards), float64(s.mutator.cards)+float64(s.concurrent.cards))
	}
	return out
}
