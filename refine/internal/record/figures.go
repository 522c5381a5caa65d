package record

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// minStepShare is the share of a pause that a step within a phase must take, on its slowest thread, to be listed.
const minStepShare = 0.01

// PauseFigures returns all that was measured of the pause that ends the interval. It leaves out the causes and the
// reasons, which are a matter of judgement.
func (iv *Interval) PauseFigures() result.Pause {
	p := &iv.Pause
	out := result.Pause{
		GCID:            p.ID.Pointer(),
		Kind:            p.Kind.String(),
		Title:           p.Title,
		Ms:              p.Ms,
		Path:            p.Place.Path,
		Line:            p.Place.Line,
		CPUMs:           p.CPUMs.Pointer(),
		SysMs:           p.SysMs.Pointer(),
		Threads:         p.Threads.Pointer(),
		HeapBeforeMB:    p.HeapBeforeMB.Pointer(),
		HeapAfterMB:     p.HeapAfterMB.Pointer(),
		HeapCommittedMB: p.HeapCommittedMB.Pointer(),
		LogDelayMs:      calc.RoundedMs(p.LogDelayMs),
		Phases:          p.phaseFigures(),
	}
	if p.IsTimed {
		out.TimeS = new(calc.RoundSeconds(p.End.Seconds()))
	}
	if iv.HasCollection {
		iv.Collection.addFigures(&out)
	}
	return out
}

func (p *Pause) phaseFigures() []result.PausePhase {
	phases := []result.PausePhase{}
	for _, t := range p.Phases.All() {
		isStep := !t.Phase.IsTopLevel()
		if isStep && max(t.Ms(), t.MaxMs().Value) < minStepShare*p.Ms {
			continue
		}
		phases = append(phases, result.PausePhase{
			Name: t.Phase.String(), Ms: t.Ms(), MaxMs: t.MaxMs().Pointer(), IsPart: isStep,
		})
	}
	return phases
}

// addFigures fills in what only a young or mixed pause has.
func (c *Collection) addFigures(out *result.Pause) {
	out.FoundCards = c.inCards(c.Found).Pointer()
	out.TargetCards = c.inCards(c.Target).Pointer()
	out.CardsEstimated = c.CountsBuffers && (c.Found.IsKnown || c.Target.IsKnown)
	out.AllCardsMs = calc.RoundedMs(c.AllCardsMs)
	out.PendingCardsMs = calc.RoundedMs(c.PendingCardsMs)
	if c.PendingCardsMs.IsKnown {
		out.CardBasis = new(c.PendingBasis)
	}
	out.BudgetMs = c.BudgetMs.Pointer()
	out.HotCardsMs = calc.RoundedMs(c.HotCardsMs)
	if before := c.intervalFigures(); before != (result.Interval{}) {
		out.Before = &before
	}
}

// intervalFigures describes the time from the collection before to this one.
func (c *Collection) intervalFigures() result.Interval {
	var out result.Interval
	if c.IsTimed {
		out.Ms = new(calc.RoundMs(c.BetweenMs()))
	}
	if c.HasStats {
		out.DirtiedCards = new(calc.WholeCount(c.Dirtied))
		out.DirtiedAtLeast = c.Sweeps.Unfinished > 0
		out.Workers = EffortResult(calc.WholeCount(c.Workers.Cards), c.Workers.Ms)
		out.BusyThreads = calc.Quotient(c.Workers.Ms, c.BetweenMs(), 3)
	}
	if c.HasMutators {
		out.Mutators = EffortResult(calc.WholeCount(c.Mutators.Cards), c.Mutators.Ms)
	}
	if c.GCMade.IsKnown {
		out.LeftCards = new(calc.WholeCount(c.GCMade.Value))
	}
	if d := &c.Decisions; d.Count > 0 {
		shown := cmp.Or(d.Decisive, d.Last)
		out.WantedThreads = new(d.PeakWanted)
		out.Prediction = &result.Prediction{NextGCMs: shown.PredictedMs, Cards: shown.PredictedCards}
		if shown.ActualMs > 0 {
			out.Prediction.ActualMs = new(calc.RoundMs(shown.ActualMs))
		}
		if d.NextGCRatio.IsKnown {
			out.NextGCRatio = new(calc.Round(d.NextGCRatio.Value, 3))
		}
	}
	return out
}
