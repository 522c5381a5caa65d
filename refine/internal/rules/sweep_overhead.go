package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	overheadShare    = 0.5
	overheadTime     = 0.02
	overheadHighTime = 0.10
)

var sweepOverhead = &Rule{
	ID:        "sweep-overhead",
	Threshold: "at least half of the sweeps' thread time goes on clean cards, and that is at least " + units.Percent(overheadTime) + " of the elapsed time; a warning from " + units.Percent(overheadHighTime),
	Why:       "Most scanned cards are always clean, so it goes by time.",
	designs:   withSweeps, lacks: lacksSweepTimes, weigh: func(t *tally) float64 { return max(0, t.sweeps.ThreadMs-t.sweeps.DirtyMs) },
	holds: hasSweepOverhead, explain: explainSweepOverhead,
}

func lacksSweepTimes(p *pass) string {
	switch {
	case p.stats().Concurrent == nil || (p.run.Sweeps == nil || p.run.Sweeps.WallMs == nil) && p.run.Controller.WantedThreads == nil:
		return "no sweep lines with their stats; log gc+refine*=debug"
	case p.run.StartS == nil:
		return needsClock
	}
	return p.lacksLength(p.steady.withStats)
}

func hasSweepOverhead(t *tally, _ uint64) bool {
	cleanMs := t.sweeps.ThreadMs - t.sweeps.DirtyMs
	return t.statsMs > 0 && cleanMs >= overheadShare*t.sweeps.ThreadMs && cleanMs >= overheadTime*t.statsMs
}

func explainSweepOverhead(p *pass, t *tally) *result.Finding {
	cleanMs := t.sweeps.ThreadMs - t.sweeps.DirtyMs
	f := &result.Finding{
		Severity: result.SeverityInfo,
		Title:    "Sweeps spend " + units.Percent(cleanMs/t.sweeps.ThreadMs) + " of their time on clean cards",
		Explanation: "Each sweep walks the whole old generation's card table, however few cards are dirty. " +
			"Fewer sweeps would each find more.",
		Evidence: []string{fmt.Sprintf("%s took %s of thread time in %s, of which %s went on dirty cards",
			units.Plural(t.sweeps.Count, "sweep"), units.Millis(t.sweeps.ThreadMs), units.Duration(t.statsMs/1000), units.Millis(t.sweeps.DirtyMs))},
		Remedies: remedies(onlyIfCPUsAreShort(p.raiseBudget(t))),
	}
	if cleanMs >= overheadHighTime*t.statsMs {
		f.Severity = result.SeverityWarning
	}
	return f
}
