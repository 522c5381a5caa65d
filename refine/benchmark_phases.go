package refine

import (
	"github.com/g1refine/g1refine/refine/internal/accum"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

// attachTest shares the test with the harness, whose summary may still add to it.
func (r *run) attachTest(out *result.Run) {
	if r.test == nil {
		return
	}
	out.Test = r.test
	if out.Build == nil {
		out.Build = num.TextOrNil(*r.testBuild)
	}
	end := r.figures.Progress()
	warmup := r.warmup
	if r.test.Measurement == nil {
		warmup = end
	}
	fillPhase(r.test.Warmup, out, accum.Progress{}, warmup)
	fillPhase(r.test.Measurement, out, warmup, end)
}

func fillPhase(p *result.Phase, out *result.Run, from, to accum.Progress) {
	if p == nil {
		return
	}
	if out.Total.RefinedCards != nil {
		p.RefinedCards = new(to.Cards - min(to.Cards, from.Cards))
	}
	if cards := to.Rated.Cards - from.Rated.Cards; cards > 0 {
		p.Rate = num.Rate(cards, to.Rated.Ms-from.Rated.Ms)
	}
	if out.Stats != nil && out.Stats.Mutator != nil {
		p.MutatorCards = new(to.MutatorCards - from.MutatorCards)
	}
	if out.Pauses != nil {
		p.Pauses, p.PauseMs = new(to.Pauses-from.Pauses), new(num.RoundMs(to.PauseMs-from.PauseMs))
	}
}
