package refine

import (
	"fmt"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

const pauseKinds = logparse.PauseCleanup + 1

// pauseTotals sums pauses, and what cards cost in them.
type pauseTotals struct {
	byKind [pauseKinds]pauseSum
	count  uint64
	heapMB optional[uint64]

	costs               uint64
	costMs, maxCostMs   float64
	budgets, overTwice  uint64
	budgetMs, againstMs float64 // the budgets, and the costs that had one
}

type pauseSum struct {
	count          uint64
	totalMs, maxMs float64
	cardMs         optional[float64]
}

func (r *run) addPause(e *logparse.Event) {
	kind, ms := logparse.PauseKindOf(e.Text()), amountOf(e, logparse.FieldDurationMs).value
	p := &r.pauses
	sum := &p.byKind[kind]
	p.count++
	sum.count++
	sum.totalMs += ms
	sum.maxMs = max(sum.maxMs, ms)
	p.heapMB = countOf(e, logparse.FieldHeapMB).or(p.heapMB)

	now := r.clock.now
	if r.clock.isCurrent {
		r.workers.subtractPause(now-num.Duration(ms), now)
		if r.timeline != nil {
			r.timeline.addPause(kind, now, ms)
		}
	}
	if kind.Evacuates() {
		before, after := countOf(e, logparse.FieldHeapBeforeMB), countOf(e, logparse.FieldHeapAfterMB)
		r.collectionOf(e).reclaimedMB = max(0, float64(before.value)-float64(after.value))
	}
	if id, ok := e.GCID(); ok && kind <= logparse.PauseFull {
		r.checkSequence(uint64(id))
	}
	switch {
	case kind.Evacuates():
		r.endCollection(kind, ms)
	case kind == logparse.PauseFull: // it resets the JVM's counters without printing them
		r.endCollection(logparse.PauseUnknown, 0)
		r.collection = collection{since: now, hasSince: true, ended: r.collection.ended}
	}
}

// checkSequence finds the holes that nothing announces, by the ids they skip.
func (r *run) checkSequence(id uint64) {
	missing := r.continuity.noteCollection(id, r.place, true)
	if missing == 0 {
		return
	}
	r.warnings.addOnce(warnGap, r.place, func() string {
		return fmt.Sprintf("the %d collections before GC(%d) are missing", missing, id)
	})
	r.gaps++
	r.workers.forgetOpenSpans()
	r.collection.hasSince = false
	r.diagnosis.slice = slice{}
}

// minOvershootMs is the least excess over the budget that anyone could notice.
const minOvershootMs = 1

func isFarOverBudget(costMs, budgetMs float64) bool {
	return costMs > overBudgetFactor*budgetMs && costMs-budgetMs >= minOvershootMs
}

func (p *pauseTotals) addCost(kind logparse.PauseKind, cost, budget optional[float64]) {
	if !cost.known {
		return
	}
	p.costs++
	p.costMs += cost.value
	p.maxCostMs = max(p.maxCostMs, cost.value)
	p.byKind[kind].cardMs = known(p.byKind[kind].cardMs.value + cost.value)
	if budget.known {
		p.budgets++
		p.budgetMs += budget.value
		p.againstMs += cost.value
		if cost.value > overBudgetFactor*budget.value {
			p.overTwice++
		}
	}
}

func (p *pauseTotals) cardCost() *CardCost {
	if p.costs == 0 {
		return nil
	}
	cost := &CardCost{Count: p.costs, MeanMs: num.RoundMs(p.costMs / float64(p.costs)), MaxMs: num.RoundMs(p.maxCostMs)}
	if p.budgets > 0 {
		cost.BudgetMs, cost.OverTwice = new(num.RoundMs(p.budgetMs/float64(p.budgets))), new(p.overTwice)
		cost.Ratio = num.Quotient(p.againstMs, p.budgetMs, 3)
	}
	return cost
}

// all leaves out the costs of collections whose pause is not logged.
func (p *pauseTotals) all() pauseSum {
	var all pauseSum
	for _, sum := range p.byKind[logparse.PauseYoung:] {
		all.count += sum.count
		all.totalMs += sum.totalMs
		all.maxMs = max(all.maxMs, sum.maxMs)
		if sum.cardMs.known {
			all.cardMs = known(all.cardMs.value + sum.cardMs.value)
		}
	}
	return all
}

func (p *pauseTotals) result() *Pauses {
	if p.count == 0 {
		return nil
	}
	pauses := &Pauses{PauseTotals: p.all().result()}
	for kind, sum := range p.byKind {
		if sum.count > 0 {
			pauses.ByKind = append(pauses.ByKind, PausesOfKind{Kind: logparse.PauseKind(kind).String(), PauseTotals: sum.result()})
		}
	}
	return pauses
}

func (s pauseSum) result() PauseTotals {
	totals := PauseTotals{
		Count: s.count, TotalMs: num.RoundMs(s.totalMs), MeanMs: num.RoundMs(s.totalMs / float64(s.count)), MaxMs: s.maxMs,
	}
	if s.cardMs.known {
		totals.CardMs, totals.CardShare = new(num.RoundMs(s.cardMs.value)), num.Share(s.cardMs.value, s.totalMs)
	}
	return totals
}
