package accum

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// pauseTotals sums up a run's pauses.
type pauseTotals struct {
	count   uint64
	byKind  [logparse.PauseCleanup + 1]pauseSum
	lengths calc.Histogram

	// usedMB and committedMB are the heap after the last pause.
	usedMB, committedMB calc.Optional[uint64]
	// lastEnd is when the last pause ended. hasLastEnd is false if it had no time, or if lines are missing since.
	lastEnd    time.Duration
	hasLastEnd bool
	// allocatedMB were allocated in allocatingSeconds.
	allocatedMB, allocatingSeconds float64
	// youngMB sums the estimated size of the young generation over the young and mixed pauses.
	youngMB, youngOrMixed float64

	// These report whether some pause has each piece of evidence.
	hasPhaseRows, hasCPU, hasBudget, hasLoggedCost, includesHotCards bool
}

// pauseSum sums up the pauses of one kind, or of all.
type pauseSum struct {
	count          uint64
	totalMs, maxMs float64
	pendingCardsMs calc.Optional[float64]
}

// add counts a pause, and fills in the parts of its record that need the pause before.
func (t *pauseTotals) add(p *record.Pause) {
	t.count++
	t.lengths.Add(p.Ms)
	sum := &t.byKind[p.Kind]
	sum.count++
	sum.totalMs += p.Ms
	sum.maxMs = max(sum.maxMs, p.Ms)

	p.PreviousCommittedMB = t.committedMB
	if t.hasLastEnd && p.IsTimed && p.End >= t.lastEnd {
		grownMB := p.HeapBeforeMB.Value - min(p.HeapBeforeMB.Value, t.usedMB.Value)
		p.AllocatedMB = calc.Known(grownMB)
		p.PreviousEnd = t.lastEnd
		t.allocatedMB += float64(grownMB)
		t.allocatingSeconds += (p.End - t.lastEnd).Seconds()
	}
	t.usedMB = p.HeapAfterMB
	t.committedMB = p.HeapCommittedMB.Or(t.committedMB)
	t.lastEnd = p.End
	t.hasLastEnd = p.IsTimed
}

// forgetLast notes that the next pause to be added may not be the next that happened.
func (t *pauseTotals) forgetLast() { t.hasLastEnd = false }

// estimateYoungMB estimates the size of the young generation at a pause that has not been added yet: what was
// allocated since the last pause, or what this one freed if that is more. If isPartial, the last pause was skipped.
func (t *pauseTotals) estimateYoungMB(p *record.Pause, isPartial bool) float64 {
	baseMB := p.HeapAfterMB.Value
	if t.count > 0 && !isPartial {
		baseMB = min(baseMB, t.usedMB.Value)
	}
	return max(0, float64(p.HeapBeforeMB.Value)-float64(baseMB))
}

func (t *pauseTotals) addYoungSize(youngMB float64) {
	t.youngMB += youngMB
	t.youngOrMixed++
}

// addCollection adds what pending cards cost in a young or mixed pause.
func (t *pauseTotals) addCollection(c *record.Collection) {
	t.hasPhaseRows = t.hasPhaseRows || c.AllCardsMs.IsKnown
	if !c.PendingCardsMs.IsKnown {
		return
	}
	t.hasBudget = t.hasBudget || c.BudgetMs.IsKnown
	t.hasLoggedCost = t.hasLoggedCost || c.PendingBasis == result.CardBasisLogged
	t.includesHotCards = t.includesHotCards || c.IncludesHotCards
	calc.AddAmount(&t.byKind[c.Kind].pendingCardsMs, c.PendingCardsMs)
}

// all sums up every kind. It leaves out the collections whose pause is not logged, which are of unknown kind.
func (t *pauseTotals) all() pauseSum {
	var all pauseSum
	for _, sum := range t.byKind[logparse.PauseYoung:] {
		all.count += sum.count
		all.totalMs += sum.totalMs
		all.maxMs = max(all.maxMs, sum.maxMs)
		calc.AddAmount(&all.pendingCardsMs, sum.pendingCardsMs)
	}
	return all
}

// pausesResult returns the figures of the run's pauses, or nil if it has none.
func (r *Run) pausesResult() *result.Pauses {
	t := &r.pauses
	if t.count == 0 {
		return nil
	}
	all := t.all()
	out := &result.Pauses{
		PauseTotals:    all.result(),
		P50Ms:          new(t.lengths.Percentile(50)),
		P99Ms:          new(t.lengths.Percentile(99)),
		YoungMB:        calc.Quotient(t.youngMB, t.youngOrMixed, 1),
		LiveMB:         new(float64(t.usedMB.Value)),
		HeapPreTouched: r.header.isPreTouched.Pointer(),
		Notes:          t.notes(),
		NotLogged:      r.notLoggedOfPauses(),
	}
	if t.youngOrMixed > 0 { // The moment between a Remark and its Cleanup says nothing about the rate.
		out.AllocationRate = calc.Quotient(t.allocatedMB, t.allocatingSeconds, 1)
	}
	if bytes := r.header.regionBytes.Value; bytes > 0 {
		out.RegionMB = new(float64(bytes) / megabyte)
	}
	switch {
	case all.pendingCardsMs.IsKnown && t.hasLoggedCost:
		out.CardBasis = new(result.CardBasisLogged)
	case all.pendingCardsMs.IsKnown:
		out.CardBasis = new(result.CardBasisPhases)
	}
	// One pause from the middle of a run says nothing about how often pauses come.
	if r.extent.isTimed && (t.count > 1 || r.isFromStart()) {
		out.PausedShare = calc.Share(all.totalMs, max(all.totalMs, calc.Milliseconds(r.intervals.observed)))
	}
	for kind, sum := range t.byKind {
		if sum.count > 0 {
			name := logparse.PauseKind(kind).String()
			out.ByKind = append(out.ByKind, result.PausesOfKind{Kind: name, PauseTotals: sum.result()})
		}
	}
	return out
}

func (s pauseSum) result() result.PauseTotals {
	out := result.PauseTotals{
		Count:          s.count,
		TotalMs:        calc.RoundMs(s.totalMs),
		MeanMs:         calc.RoundMs(s.totalMs / float64(s.count)),
		MaxMs:          s.maxMs,
		PendingCardsMs: calc.RoundedMs(s.pendingCardsMs),
	}
	if s.pendingCardsMs.IsKnown {
		out.CardShare = calc.Share(s.pendingCardsMs.Value, s.totalMs)
	}
	return out
}
