package refine

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

// statsTotals sums the JVM's own statistics.
type statsTotals struct {
	concurrent, mutator reportedWork
	// intervals has the workers' rate between pauses, or in each sweep. Only lines add to it.
	intervals workTotals
	dirtied   optional[uint64]
	dirtying  effort // cards dirtied, over the time that is known for
	gcMade    optional[uint64]
}

type reportedWork struct {
	lines, cards uint64
	ms           float64
}

func (w *reportedWork) add(e *logparse.Event) effort {
	cards, ms := countOf(e, logparse.FieldRefined).value, amountOf(e, logparse.FieldDurationMs).value
	w.lines++
	w.cards = num.SaturatingAdd(w.cards, cards)
	w.ms += ms
	return effort{float64(cards), ms}
}

func (w *reportedWork) result() *Effort {
	if w.lines == 0 {
		return nil
	}
	result := &Effort{RefinedCards: w.cards, Ms: num.RoundMs(w.ms)}
	if w.cards > 0 {
		result.Rate = num.Rate(float64(w.cards), w.ms)
	}
	return result
}

func addTo(total *optional[uint64], more optional[uint64]) {
	if more.known {
		*total = known(num.SaturatingAdd(total.value, more.value))
	}
}

// addStats takes the lines that JDK 15 to 25 print once in each collection.
func (r *run) addStats(e *logparse.Event) {
	c := r.collectionOf(e)
	c.hasStats = true
	if e.Kind == logparse.KindConcurrentStats {
		c.concurrent = r.stats.concurrent.add(e)
		r.stats.intervals.rated.add(c.concurrent)
		return
	}
	c.mutator = r.stats.mutator.add(e)
	c.dirtied = countOf(e, logparse.FieldDirtied)
	addTo(&r.stats.dirtied, c.dirtied)
}

// addDirtying takes the line from JDK 26 on. Before, it repeats the stats line's count.
func (r *run) addDirtying(e *logparse.Event) {
	dirtied, byGC := countOf(e, logparse.FieldDirtied), countOf(e, logparse.FieldFromGC)
	if !dirtied.known {
		return
	}
	ms := amountOf(e, logparse.FieldDurationMs).value
	addTo(&r.stats.dirtied, dirtied)
	addTo(&r.stats.gcMade, byGC)
	r.stats.dirtying.add(effort{float64(dirtied.value), ms})
	made := &r.collection.swept
	made.dirtied += float64(dirtied.value)
	made.gcMade += float64(byGC.value)
}

func (s *statsTotals) result(design Design) *Stats {
	if s.concurrent.lines == 0 && s.mutator.lines == 0 && !s.dirtied.known {
		return nil
	}
	stats := &Stats{
		Concurrent: s.concurrent.result(), Mutator: s.mutator.result(),
		DirtiedCards: s.dirtied.pointer(), DirtyingRate: num.Rate(s.dirtying.cards, s.dirtying.ms),
		GCMadeCards: s.gcMade.pointer(), GCMadeEstimated: s.gcMade.known && design != DesignSweeps,
	}
	if stats.Mutator != nil && stats.Concurrent != nil {
		stats.MutatorShare = num.Share(float64(s.mutator.cards), float64(s.mutator.cards)+float64(s.concurrent.cards))
	}
	return stats
}

// totalWithoutWorkers is what the stats and sweep lines give.
func (r *run) totalWithoutWorkers() Work {
	var total Work
	if c := &r.stats.concurrent; c.lines > 0 {
		total.RefinedCards, total.BusyMs = new(c.cards), new(num.RoundMs(c.ms))
		total.Rate = r.stats.intervals.rate(BasisLogged)
	}
	if r.sweeps.count > 0 {
		total.RefinedCards = new(r.sweeps.refined)
	}
	return total
}
