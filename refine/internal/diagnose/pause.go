package diagnose

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// minPartShare is the part of a pause under which a step within a phase is not listed.
const minPartShare = 0.01

// DescribePause gives all that is known of the pause that ends an interval.
func DescribePause(iv *record.Interval) result.Pause {
	p := &iv.Pause
	out := result.Pause{
		GCID: p.ID.Pointer(), Kind: p.Kind.String(), Title: p.Title, Ms: p.Ms, Path: p.Place.Path, Line: p.Place.Line,
		CPUMs: p.CPUMs.Pointer(), Threads: p.Threads.Pointer(), Phases: []result.PausePhase{},
	}
	if p.IsTimed {
		out.TimeS = new(num.RoundSeconds(p.End.Seconds()))
	}
	for _, t := range p.Phases.All() {
		if t.Phase.IsTopLevel() || t.Ms() >= minPartShare*p.Ms {
			out.Phases = append(out.Phases, result.PausePhase{Name: t.Phase.String(), Ms: t.Ms(), IsPart: !t.Phase.IsTopLevel()})
		}
	}
	if iv.HasCollection {
		describeCards(&out, &iv.Collection)
	}
	out.Causes, out.Reasons = explainPause(iv)
	return out
}

func describeCards(out *result.Pause, c *record.Collection) {
	inCards := func(n num.Optional[uint64]) *uint64 {
		if c.CountsBuffers {
			n.Value = min(n.Value, record.MaxBuffers) * c.CardsPerBuffer
		}
		return n.Pointer()
	}
	out.FoundCards, out.TargetCards = inCards(c.Found), inCards(c.Target)
	out.CardsEstimated = c.CountsBuffers && (c.Found.IsKnown || c.Target.IsKnown)
	if c.AllCardsMs.IsKnown {
		out.CostMs = new(num.RoundMs(c.AllCardsMs.Value))
	}
	out.BudgetMs = c.BudgetMs.Pointer()
	if c.CostMs.IsKnown {
		out.CardMs, out.CardBasis = new(num.RoundMs(c.CostMs.Value)), new(c.CostBasis)
	}
	if before := describeInterval(c); before != (result.Interval{}) {
		out.Before = &before
	}
}

func describeInterval(c *record.Collection) (before result.Interval) {
	if c.IsTimed {
		before.Ms = new(num.RoundMs(c.BetweenMs()))
	}
	if c.HasStats {
		before.DirtiedCards, before.Workers = whole(c.Dirtied), effortOf(c.Workers)
		before.DirtiedAtLeast = c.Sweeps.Unfinished > 0
		before.BusyThreads = num.Quotient(c.Workers.Ms, c.BetweenMs(), 3)
	}
	if c.HasMutators {
		before.Mutators = effortOf(c.Mutators)
	}
	if c.GCMade.IsKnown {
		before.LeftCards = whole(c.GCMade.Value)
	}
	if d := &c.Decisions; d.Count > 0 {
		before.WantedThreads = new(d.PeakWanted)
		shown := cmp.Or(d.Decisive, d.Last)
		before.Prediction = &result.Prediction{NextGCMs: shown.PredictedMs, Cards: shown.PredictedCards}
		if shown.ActualMs > 0 {
			before.Prediction.ActualMs = new(num.RoundMs(shown.ActualMs))
		}
		if d.NextGCRatio.IsKnown {
			before.NextGCRatio = new(num.Round(d.NextGCRatio.Value, 3))
		}
	}
	return before
}

func whole(cards float64) *uint64 { return new(uint64(min(cards, 1<<62))) }

func effortOf(e record.Effort) *result.Effort { return record.EffortResult(*whole(e.Cards), e.Ms) }
