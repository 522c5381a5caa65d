package compare

import (
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// measure is one figure by which runs are compared, ranked and gated.
type measure struct {
	id, name, unit string
	// worse is +1 if more is worse, -1 if less is, and 0 if that depends.
	worse int
	// slack is a change too small to matter, whatever its proportion.
	slack float64
	of    func(*result.Run) *float64
	// kind, if set, names what the figure is; figures of different kinds are not like for like.
	kind func(*result.Run) string
}

// Units of measures.
const (
	unitMs    = "ms"
	unitShare = "share"
	unitRatio = "ratio"
	unitRate  = "cards/ms"
	unitFlow  = "cards/s"
)

var (
	measureRate = measure{id: "rate", name: "mean rate", unit: unitRate, worse: -1, kind: (*result.Run).RateKind, of: func(r *result.Run) *float64 {
		if r.Total.Rate == nil {
			return nil
		}
		return &r.Total.Rate.Mean
	}}
	measureMutatorShare = measure{id: "mutator_share", name: "mutator share", unit: unitShare, worse: 1, slack: 0.05, of: (*result.Run).MutatorShare}
	measureBacklog      = measure{id: "backlog_at_pause", name: "mean backlog at a pause", unit: "cards", worse: 1, slack: 1024,
		kind: backlogKind, of: func(r *result.Run) *float64 {
			if r.Backlog == nil || r.Backlog.AtPause == nil {
				return nil
			}
			return new(r.Backlog.AtPause.Mean * r.Backlog.CardsPerUnit())
		}}
	measureCardCost = measure{id: "card_cost", name: "mean card cost", unit: unitMs, worse: 1, slack: 1,
		of: ofCardCost(func(c *result.CardCost) *float64 { return &c.MeanMs })}
	measureOverBudget = measure{id: "cost_over_budget", name: "card cost over budget", unit: unitRatio, worse: 1, slack: 0.1,
		of: ofCardCost(func(c *result.CardCost) *float64 { return c.Ratio })}
)

// compared lists the measures in the order shown: first what users feel.
var compared = []measure{
	{id: "pause_total", name: "pause time", unit: unitMs, worse: 1, of: ofPauses(func(p *result.Pauses) *float64 { return &p.TotalMs })},
	{id: "pause_mean", name: "mean pause", unit: unitMs, worse: 1, of: ofPauses(func(p *result.Pauses) *float64 { return &p.MeanMs })},
	{id: "pause_max", name: "longest pause", unit: unitMs, worse: 1, of: ofPauses(func(p *result.Pauses) *float64 { return &p.MaxMs })},
	{id: "pause_count", name: "pauses", of: ofPauses(func(p *result.Pauses) *float64 { return new(float64(p.Count)) })},
	{id: "run_length", name: "run length", unit: "s", of: (*result.Run).Seconds},
	{id: "score", name: "benchmark score", kind: scoreKind, of: func(r *result.Run) *float64 {
		if r.Test == nil {
			return nil
		}
		return r.Test.Score
	}},
	measureRate,
	{id: "refined_per_second", name: "refined by workers", unit: unitFlow, kind: backlogKind, of: func(r *result.Run) *float64 {
		return perSecond(r, r.Total.RefinedCards)
	}},
	{id: "dirtied_per_second", name: "dirtied by the application", unit: unitFlow, of: func(r *result.Run) *float64 {
		if r.Stats == nil {
			return nil
		}
		return perSecond(r, r.Stats.DirtiedCards)
	}},
	measureMutatorShare,
	measureBacklog,
	measureCardCost,
	measureOverBudget,
	{id: "card_share", name: "cards' share of pause time", unit: unitShare, of: ofPauses(func(p *result.Pauses) *float64 { return p.CardShare })},
}

func ofPauses(pick func(*result.Pauses) *float64) func(*result.Run) *float64 {
	return func(r *result.Run) *float64 {
		if r.Pauses == nil {
			return nil
		}
		return pick(r.Pauses)
	}
}

func ofCardCost(pick func(*result.CardCost) *float64) func(*result.Run) *float64 {
	return func(r *result.Run) *float64 {
		if r.CardCost == nil {
			return nil
		}
		return pick(r.CardCost)
	}
}

func perSecond(r *result.Run, cards *uint64) *float64 {
	length := r.Seconds()
	if cards == nil || length == nil {
		return nil
	}
	return num.Quotient(float64(*cards), *length, 3)
}

func backlogKind(r *result.Run) string {
	if r.Total.CardsEstimated || r.Backlog != nil && r.Backlog.CardsPerUnit() > 1 {
		return "estimated from buffers"
	}
	return "logged"
}

func scoreKind(r *result.Run) string {
	if r.Test.Unit == nil {
		return "in no unit"
	}
	return "in " + *r.Test.Unit
}

// sample returns the measure's values in some runs, sorted, and their kinds.
func (m *measure) sample(runs []*result.Run) (values []float64, kinds []string) {
	for _, r := range runs {
		if v := m.of(r); v != nil {
			values = append(values, *v)
			if m.kind != nil && !slices.Contains(kinds, m.kind(r)) {
				kinds = append(kinds, m.kind(r))
			}
		}
	}
	slices.Sort(values)
	return values, kinds
}

func (m *measure) text(v float64) string {
	switch m.unit {
	case unitShare:
		return units.Percent(v)
	case unitRatio:
		return units.Number(v) + " times"
	default:
		return units.Number(v) + " " + m.unit
	}
}

// median takes sorted values.
func median(values []float64) float64 { return (values[(len(values)-1)/2] + values[len(values)/2]) / 2 }
