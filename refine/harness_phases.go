package refine

import "github.com/g1refine/g1refine/refine/internal/num"

// progress is how far a run's totals have come.
type progress struct {
	cards, mutatorCards, pauses uint64
	rated                       effort
	pauseMs                     float64
}

func (r *run) progress() progress {
	pauses := r.pauses.all()
	p := progress{mutatorCards: r.stats.mutator.cards, pauses: pauses.count, pauseMs: pauses.totalMs}
	if r.workers.seen == 0 {
		p.cards, p.rated = max(r.stats.concurrent.cards, r.sweeps.refined), r.stats.intervals.rated
	}
	for id, w := range r.workers.byID {
		if w != nil && r.opts.includesWorker(uint64(id)) {
			p.cards = num.SaturatingAdd(p.cards, w.cards)
			p.rated.add(w.rated)
		}
	}
	return p
}

// attachTest shares the test with the harness, whose summary may still add to it.
func (r *run) attachTest(out *Run) {
	if out.Test = r.test; r.test == nil {
		return
	}
	if out.Build == nil {
		out.Build = textOrNil(*r.testBuild)
	}
	end := r.progress()
	warmup := r.warmup
	if r.test.Measurement == nil {
		warmup = end
	}
	fillPhase(r.test.Warmup, out, progress{}, warmup)
	fillPhase(r.test.Measurement, out, warmup, end)
}

func fillPhase(p *Phase, out *Run, from, to progress) {
	if p == nil {
		return
	}
	if out.Total.RefinedCards != nil {
		p.RefinedCards = new(to.cards - min(to.cards, from.cards))
	}
	if cards := to.rated.cards - from.rated.cards; cards > 0 {
		p.Rate = num.Rate(cards, to.rated.ms-from.rated.ms)
	}
	if out.Stats != nil && out.Stats.Mutator != nil {
		p.MutatorCards = new(to.mutatorCards - from.mutatorCards)
	}
	if out.Pauses != nil {
		p.Pauses, p.PauseMs = new(to.pauses-from.pauses), new(num.RoundMs(to.pauseMs-from.pauseMs))
	}
}
