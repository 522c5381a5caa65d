package rules

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// pass is one pass of the rules over a run, as in go/analysis: all that a rule may consult. It only reads.
type pass struct {
	*record.Facts
	run *result.Run
	// stretches are everything after start-up, and steady is their sum.
	stretches []*periods.Tally
	steady    *periods.Tally
}

func (p *pass) anywhere(holds func(*pass, *periods.Tally) bool) bool {
	return slices.ContainsFunc(p.stretches, func(t *periods.Tally) bool { return holds(p, t) })
}

// areWorkersBusy reports whether they refine for long enough, anywhere, for how they do it to matter.
func (p *pass) areWorkersBusy() bool {
	return p.anywhere(func(_ *pass, t *periods.Tally) bool { return t.BusyThreads() >= periods.MaterialThreads })
}

func (p *pass) isTimed() bool { return p.run.StartS != nil }

func (p *pass) isBefore(release int) bool {
	return p.run.Releases.Last != nil && *p.run.Releases.Last < release
}

// cpus is 0 if it is not known.
func (p *pass) cpus() float64 {
	if p.run.CPU != nil && p.run.CPU.CPUs != nil {
		return *p.run.CPU.CPUs
	}
	return float64(num.OptionalOf(p.run.Config.CPUs).Value)
}

func (p *pass) maxWorkers() num.Optional[uint64] {
	return num.OptionalOf(p.run.Config.RefinementWorkers)
}

func (p *pass) stats() *result.Stats { return cmp.Or(p.run.Stats, &result.Stats{}) }

func (p *pass) pauses() uint64 { return cmp.Or(p.run.Pauses, &result.Pauses{}).Count }

func (p *pass) hasSweepLines() bool {
	return p.run.Controller.WantedThreads != nil || p.run.Sweeps != nil && p.run.Sweeps.WallMs != nil
}
