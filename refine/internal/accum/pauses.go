package accum

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const pauseKinds = logparse.PauseCleanup + 1

// pauseTotals sums pauses, and what cards cost in them.
type pauseTotals struct {
	byKind [pauseKinds]pauseSum
	count  uint64
	heapMB num.Optional[uint64]

	costs               uint64
	costMs, maxCostMs   float64
	budgets, overTwice  uint64
	budgetMs, againstMs float64 // the budgets, and the costs that had one
}

type pauseSum struct {
	count          uint64
	totalMs, maxMs float64
	cardMs         num.Optional[float64]
}

func (p *pauseTotals) add(e *logparse.Event) (kind logparse.PauseKind, ms float64) {
	kind, ms = logparse.PauseKindOf(e.Text()), num.AmountOf(e, logparse.FieldDurationMs).Value
	sum := &p.byKind[kind]
	p.count++
	sum.count++
	sum.totalMs += ms
	sum.maxMs = max(sum.maxMs, ms)
	p.heapMB = num.CountOf(e, logparse.FieldHeapMB).Or(p.heapMB)
	return kind, ms
}

func (p *pauseTotals) addCost(c *record.Collection) {
	if !c.CostMs.IsKnown {
		return
	}
	cost, budget := c.CostMs.Value, c.BudgetMs.Value
	p.costs++
	p.costMs += cost
	p.maxCostMs = max(p.maxCostMs, cost)
	num.AddAmount(&p.byKind[c.Kind].cardMs, c.CostMs)
	if c.BudgetMs.IsKnown {
		p.budgets++
		p.budgetMs += budget
		p.againstMs += cost
		if cost > 2*budget {
			p.overTwice++
		}
	}
}

func (p *pauseTotals) fill(out *result.Run) {
	out.Pauses, out.CardCost, out.Config.HeapMB = p.result(), p.cardCost(), p.heapMB.Pointer()
}

func (p *pauseTotals) cardCost() *result.CardCost {
	if p.costs == 0 {
		return nil
	}
	cost := &result.CardCost{Count: p.costs, MeanMs: num.RoundMs(p.costMs / float64(p.costs)), MaxMs: num.RoundMs(p.maxCostMs)}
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
		num.AddAmount(&all.cardMs, sum.cardMs)
	}
	return all
}

func (p *pauseTotals) result() *result.Pauses {
	if p.count == 0 {
		return nil
	}
	pauses := &result.Pauses{PauseTotals: p.all().result()}
	for kind, sum := range p.byKind {
		if sum.count > 0 {
			pauses.ByKind = append(pauses.ByKind, result.PausesOfKind{Kind: logparse.PauseKind(kind).String(), PauseTotals: sum.result()})
		}
	}
	return pauses
}

func (s pauseSum) result() result.PauseTotals {
	totals := result.PauseTotals{
		Count: s.count, TotalMs: num.RoundMs(s.totalMs), MeanMs: num.RoundMs(s.totalMs / float64(s.count)), MaxMs: s.maxMs,
	}
	if s.cardMs.IsKnown {
		totals.CardMs, totals.CardShare = new(num.RoundMs(s.cardMs.Value)), num.Share(s.cardMs.Value, s.totalMs)
	}
	return totals
}
