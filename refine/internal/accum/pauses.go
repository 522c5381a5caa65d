package accum

import (
	"strings"
	"time"
	"unique"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const pauseKinds = logparse.PauseCleanup + 1

// pauseTotals sums pauses, and what cards cost in them.
type pauseTotals struct {
	byKind                       [pauseKinds]pauseSum
	count                        uint64
	heapMB                       calc.Optional[uint64]
	liveMB, youngMB, collections float64
	lengths                      calc.Histogram
	// last is the pause before, if hasLast: it was timed, and no lines are missing since.
	hasLast                  bool
	lastEnd                  time.Duration
	allocatedMB, allocatingS float64
	firstBegan               time.Duration

	hasRows, hasCPU, hasBudget, hasLoggedCost, includesHotCards bool
}

type pauseSum struct {
	count          uint64
	totalMs, maxMs float64
	cardMs         calc.Optional[float64]
}

// add counts a pause's own line, and completes its record.
func (p *pauseTotals) add(e *logparse.Event, pause *record.Pause, at *record.Cursor) {
	// A run has few titles, so with these shared a pause allocates nothing.
	const maxLength = 200
	title := unique.Make(string(e.Text()[:min(len(e.Text()), maxLength)])).Value()
	ms := calc.AmountOf(e, logparse.FieldDurationMs).Value
	pause.Kind, pause.Title, pause.Ms = logparse.PauseKindOf(e.Text()), title, ms
	pause.Place, pause.End, pause.IsTimed = at.Place, at.Now, at.IsCurrent
	pause.FailedEvacuation = pause.FailedEvacuation || strings.Contains(title, "(Evacuation Failure")
	pause.HeapBeforeMB = calc.CountOf(e, logparse.FieldHeapBeforeMB)
	pause.HeapAfterMB = calc.CountOf(e, logparse.FieldHeapAfterMB)
	pause.HeapCommittedMB, pause.PreviousCommittedMB = calc.CountOf(e, logparse.FieldHeapMB), p.heapMB
	if p.hasLast && pause.IsTimed && pause.End >= p.lastEnd {
		pause.PreviousEnd = p.lastEnd
		pause.AllocatedMB = calc.Known(calc.WholeCount(max(0, float64(pause.HeapBeforeMB.Value)-p.liveMB)))
		p.allocatedMB += float64(pause.AllocatedMB.Value)
		p.allocatingS += (pause.End - p.lastEnd).Seconds()
	}
	p.hasLast, p.lastEnd = pause.IsTimed, pause.End
	if p.count == 0 {
		p.firstBegan = at.Now - calc.Duration(ms)
	}
	sum := &p.byKind[pause.Kind]
	p.count++
	sum.count++
	sum.totalMs += ms
	sum.maxMs = max(sum.maxMs, ms)
	p.lengths.Add(ms)
	p.heapMB = calc.CountOf(e, logparse.FieldHeapMB).Or(p.heapMB)
	p.liveMB = float64(calc.CountOf(e, logparse.FieldHeapAfterMB).Value)
}

func (p *pauseTotals) addCost(c *record.Collection) {
	p.hasRows = p.hasRows || c.AllCardsMs.IsKnown
	if c.PendingCardsMs.IsKnown {
		p.hasBudget = p.hasBudget || c.BudgetMs.IsKnown
		p.hasLoggedCost = p.hasLoggedCost || c.CostBasis == result.CardBasisLogged
		p.includesHotCards = p.includesHotCards || c.IncludesHotCards
		calc.AddAmount(&p.byKind[c.Kind].cardMs, c.PendingCardsMs)
	}
}

// all leaves out the costs of collections whose pause is not logged.
func (p *pauseTotals) all() pauseSum {
	var all pauseSum
	for _, sum := range p.byKind[logparse.PauseYoung:] {
		all.count += sum.count
		all.totalMs += sum.totalMs
		all.maxMs = max(all.maxMs, sum.maxMs)
		calc.AddAmount(&all.cardMs, sum.cardMs)
	}
	return all
}

func (p *pauseTotals) result() *result.Pauses {
	if p.count == 0 {
		return nil
	}
	pauses := &result.Pauses{PauseTotals: p.all().result(), P50Ms: new(p.lengths.Percentile(50)), P99Ms: new(p.lengths.Percentile(99))}
	if pauses.PendingCardsMs != nil {
		pauses.CardBasis = new(result.CardBasisPhases)
		if p.hasLoggedCost {
			*pauses.CardBasis = result.CardBasisLogged
		}
	}
	pauses.YoungMB, pauses.LiveMB = calc.Quotient(p.youngMB, p.collections, 1), new(p.liveMB)
	pauses.AllocationRate = calc.Quotient(p.allocatedMB, p.allocatingS, 1)
	pauses.Notes = p.notes()
	for kind, sum := range p.byKind {
		if sum.count > 0 {
			pauses.ByKind = append(pauses.ByKind, result.PausesOfKind{Kind: logparse.PauseKind(kind).String(), PauseTotals: sum.result()})
		}
	}
	return pauses
}

// notes say what the log cannot show of the pauses.
func (p *pauseTotals) notes() []string {
	notes := clauses{}
	notes.add(p.collections > 0 && !p.hasRows, "What cards cost in all, and what else took the time, is unknown without gc+phases=debug.")
	notes.add(p.collections > 0 && p.hasRows && !p.hasBudget, "The budget for pending cards, and why they were left for a pause, are not logged.")
	notes.add(p.includesHotCards, "On JDK 9 and 10 the pending cards' cost includes the hot card cache's, so it can be about a tenth too high.")
	notes.add(!p.hasCPU, "Whether a pause was short of CPU is unknown without gc+cpu.")
	return notes
}

// share is the pauses' part of the time from start to end. One pause alone says nothing of that.
func (p *pauseTotals) share(observed time.Duration, hasStart bool) *float64 {
	if p.count < 2 && !hasStart {
		return nil
	}
	totalMs := p.all().totalMs
	return calc.Share(totalMs, max(totalMs, calc.Milliseconds(observed)))
}

func (s pauseSum) result() result.PauseTotals {
	totals := result.PauseTotals{
		Count: s.count, TotalMs: calc.RoundMs(s.totalMs), MeanMs: calc.RoundMs(s.totalMs / float64(s.count)), MaxMs: s.maxMs,
	}
	if s.cardMs.IsKnown {
		totals.PendingCardsMs, totals.CardShare = new(calc.RoundMs(s.cardMs.Value)), calc.Share(s.cardMs.Value, s.totalMs)
	}
	return totals
}
