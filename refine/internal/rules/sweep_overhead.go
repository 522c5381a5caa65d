package rules

import (
	"cmp"
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	overheadShare                        = 0.5
	overheadThreads, overheadHighThreads = 0.02, 0.10
)

var sweepOverhead = &Rule{
	ID: "sweep-overhead",
	Threshold: fmt.Sprintf("at least %s of the sweeps' thread time goes on clean cards, and that is at least %s of one thread's time; a warning from %s",
		units.Percent(overheadShare), units.Percent(overheadThreads), units.Percent(overheadHighThreads)),
	Why:     "Most scanned cards are always clean, so it goes by time.",
	designs: withSweeps,
	needs:   func(p *pass) string { return cmp.Or(needsSweeps(p), p.needsCollections(p.steady.Stats.Count)) },
	holds: func(_ *pass, t *periods.Tally) bool {
		return cleanMs(t) >= overheadShare*t.Sweeps.ThreadMs && num.Divide(cleanMs(t), t.Stats.ElapsedMs) >= overheadThreads
	},
	chart:   "rate",
	explain: explainSweepOverhead,
}

func cleanMs(t *periods.Tally) float64 { return t.Sweeps.ThreadMs - t.Sweeps.DirtyMs }

func explainSweepOverhead(_ *pass, t *periods.Tally) *finding {
	threads := cleanMs(t) / t.Stats.ElapsedMs
	f := &finding{harm: "sweeps spend " + threadTime(threads) + " on clean cards", levers: []*plan.Lever{plan.MeasureCPU}}
	f.Severity = severity(threads >= overheadHighThreads)
	f.Title = "Sweeps spend " + units.Percent(cleanMs(t)/t.Sweeps.ThreadMs) + " of their time on clean cards"
	f.Explanation = "Each sweep walks the whole old generation's card table, however few cards are dirty. Fewer sweeps would each find more."
	f.note("%s took %s of thread time in %s, of which %s went on dirty cards", units.Plural(t.Sweeps.Count, "sweep"),
		units.Millis(t.Sweeps.ThreadMs), units.Duration(t.Stats.ElapsedMs/1000), units.Millis(t.Sweeps.DirtyMs))
	return f
}
