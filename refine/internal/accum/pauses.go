package accum

import (
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/histogram"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const pauseKinds = logparse.PauseCleanup + 1

// pauseTotals sums pauses, and what cards cost in them.
type pauseTotals struct {
	byKind                       [pauseKinds]pauseSum
	count                        uint64
	heapMB                       num.Optional[uint64]
	liveMB, youngMB, collections float64
	lengths                      histogram.Histogram
	titles                       []string
	firstBegan                   time.Duration
	hasRows, hasCPU              bool

	costs                           uint64
	hasLoggedCost, includesHotCards bool
	costMs, maxCostMs               float64
	budgets, overTwice              uint64
	budgetMs, againstMs             float64 // the budgets, and the costs that had one
}

type pauseSum struct {
	count          uint64
	totalMs, maxMs float64
	cardMs         num.Optional[float64]
}

// add counts a pause's own line, and completes its record.
func (p *pauseTotals) add(e *logparse.Event, pause *record.Pause, at *position.Cursor) {
	title, ms := p.titleOf(e.Text()), num.AmountOf(e, logparse.FieldDurationMs).Value
	pause.Kind, pause.Title, pause.Ms = logparse.PauseKindOf(e.Text()), title, ms
	pause.Place, pause.End, pause.IsTimed = at.Place, at.Now, at.IsCurrent
	pause.FailedEvacuation = pause.FailedEvacuation || strings.Contains(title, "(Evacuation Failure")
	if p.count == 0 {
		p.firstBegan = at.Now - num.Duration(ms)
	}
	sum := &p.byKind[pause.Kind]
	p.count++
	sum.count++
	sum.totalMs += ms
	sum.maxMs = max(sum.maxMs, ms)
	p.lengths.Add(ms)
	p.heapMB = num.CountOf(e, logparse.FieldHeapMB).Or(p.heapMB)
	p.liveMB = float64(num.CountOf(e, logparse.FieldHeapAfterMB).Value)
}

// titleOf keeps a run's few titles, so that a pause allocates nothing.
func (p *pauseTotals) titleOf(text []byte) string {
	const maxTitles, maxLength = 32, 200
	text = text[:min(len(text), maxLength)]
	for _, title := range p.titles {
		if title == string(text) {
			return title
		}
	}
	title := string(text)
	if len(p.titles) < maxTitles {
		p.titles = append(p.titles, title)
	}
	return title
}

func (p *pauseTotals) addCost(c *record.Collection) {
	p.hasRows = p.hasRows || c.AllCardsMs.IsKnown
	if !c.CostMs.IsKnown {
		return
	}
	cost, budget := c.CostMs.Value, c.BudgetMs.Value
	p.costs++
	p.hasLoggedCost = p.hasLoggedCost || c.CostBasis == result.CardBasisLogged
	p.includesHotCards = p.includesHotCards || c.IncludesHotCards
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
	pauses := &result.Pauses{PauseTotals: p.all().result(), P50Ms: new(p.lengths.Percentile(50)), P99Ms: new(p.lengths.Percentile(99))}
	if pauses.CardMs != nil {
		pauses.CardBasis = new(result.CardBasisPhases)
		if p.hasLoggedCost {
			*pauses.CardBasis = result.CardBasisLogged
		}
	}
	pauses.YoungMB, pauses.LiveMB = num.Quotient(p.youngMB, p.collections, 1), new(p.liveMB)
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
	notes := []string{}
	switch {
	case p.collections == 0:
	case !p.hasRows:
		notes = append(notes, "What cards cost in all, and what else took the time, is unknown without gc+phases=debug.")
	case p.budgets == 0:
		notes = append(notes, "The budget for pending cards, and why they were left for a pause, are not logged.")
	}
	if p.includesHotCards {
		notes = append(notes, "On JDK 9 and 10 the pending cards' cost includes the hot card cache's, so it can be about a tenth too high.")
	}
	if !p.hasCPU {
		notes = append(notes, "Whether a pause was short of CPU is unknown without gc+cpu.")
	}
	return notes
}

// share is the pauses' part of the time from start to end. One pause alone says nothing of that.
func (p *pauseTotals) share(start, end time.Duration, hasStart bool) *float64 {
	if p.count < 2 && !hasStart {
		return nil
	}
	totalMs := p.all().totalMs
	return num.Share(totalMs, max(totalMs, num.Milliseconds(end-min(start, p.firstBegan))))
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
