package accum

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// fill adds the rows asked for, and their total.
func (s *workerSet) fill(out *result.Run, cfg *Config) {
	var allCards float64
	for _, w := range s.byID {
		if w != nil {
			allCards += float64(w.cards)
		}
	}
	rows := make([]result.Worker, 0, s.seen)
	var total workTotals
	for id, w := range s.byID {
		if w != nil && cfg.includesWorker(id) {
			rows = append(rows, result.Worker{ID: id, Work: s.work(&w.workTotals, allCards)})
			total.merge(&w.workTotals)
		}
	}
	out.Workers = rows
	if len(rows) > 0 {
		out.Total = s.work(&total, allCards)
	}
}

func (s *workerSet) work(t *workTotals, allCards float64) result.Work {
	work := result.Work{Activations: new(t.activations), Spans: new(t.spans), IdleSpans: new(t.idleSpans)}
	if t.spans == 0 {
		return work
	}
	work.RefinedCards, work.Share = new(t.cards), calc.Share(float64(t.cards), allCards)
	if s.countsBuffers {
		work.RefinedBuffers, work.CardsEstimated = new(t.buffers), true
	}
	if t.timedSpans > 0 {
		work.ActiveMs = new(calc.RoundMs(t.activeMs))
	}
	if !s.hasLoggedRate {
		work.Rate = t.rate(result.BasisEstimated)
		return work
	}
	work.Rate = t.rate(result.BasisLogged)
	if t.rated.Ms > 0 || t.cards == 0 {
		work.BusyMs = new(calc.RoundMs(t.rated.Ms))
	}
	return work
}

func (t *workTotals) rate(basis result.Basis) *result.Rate {
	mean := calc.Rate(t.rated.Cards, t.rated.Ms)
	if mean == nil || t.rated.Cards == 0 {
		return nil
	}
	rate := &result.Rate{Basis: basis, Mean: *mean}
	// Leaving out more than a few short spans would bias every percentile.
	if t.rates.Count() > 0 && t.coarseSpans*100 <= t.rates.Count() {
		lowest, highest := t.rates.Range()
		rate.Min, rate.Max = new(calc.RoundMs(lowest)), new(calc.RoundMs(highest))
		rate.P50 = new(calc.RoundMs(t.rates.Percentile(50)))
		rate.P90 = new(calc.RoundMs(t.rates.Percentile(90)))
		rate.P99 = new(calc.RoundMs(t.rates.Percentile(99)))
		rate.ByCards = &result.RateSpread{
			P10: calc.RoundMs(t.rates.WeightedPercentile(10)),
			P50: calc.RoundMs(t.rates.WeightedPercentile(50)),
			P90: calc.RoundMs(t.rates.WeightedPercentile(90)),
		}
	}
	return rate
}
