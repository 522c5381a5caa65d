package rules

import (
	"cmp"
	"strconv"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// pass is all that a rule may consult. It only reads.
type pass struct {
	record.Facts
	run *result.Run
	// steady is everything after start-up.
	steady *tally
	trend  *trend
	// holds reports whether another rule holds anywhere in the run.
	holds func(*Rule) bool
}

func optional(v *uint64) num.Optional[uint64] {
	if v == nil {
		return num.Optional[uint64]{}
	}
	return num.Known(*v)
}

func (p *pass) cpus() uint64 { return optional(p.run.Config.CPUs).Value }

func (p *pass) maxWorkers() num.Optional[uint64] { return optional(p.run.Config.RefinementWorkers) }

func (p *pass) stats() *result.Stats { return cmp.Or(p.run.Stats, &result.Stats{}) }

func (p *pass) pauses() uint64 { return cmp.Or(p.run.Pauses, &result.Pauses{}).Count }

func (p *pass) backlogUnit() string {
	if p.run.Backlog == nil || p.run.Backlog.Unit == nil {
		return ""
	}
	return *p.run.Backlog.Unit
}

func (p *pass) flag(name string) num.Optional[float64] {
	value, err := strconv.ParseUint(p.run.Config.Flags[name], 10, 32)
	return num.Optional[float64]{Value: float64(value), IsKnown: err == nil}
}

func (p *pass) locate(f *result.Finding, m mark) {
	f.Path, f.Line = m.place.Path, m.place.Line
	if p.run.StartS != nil {
		f.FromS, f.ToS = new(max(num.RoundSeconds(m.from.Seconds()), *p.run.StartS)), new(num.RoundSeconds(m.to.Seconds()))
	}
}

// lacksLength asks for enough of a run after start-up. Long intervals make up for few.
func (p *pass) lacksLength(collections float64) string {
	enough := collections >= 3 || collections >= 1 && p.pauses() >= 10
	if enough && (p.steady.seconds >= 1 || p.run.StartS == nil) {
		return ""
	}
	return "too little after start-up (" + units.Plural(collections, "collection") + "); log at least a second and three collections"
}

const needsClock = "the log has no clock; add the uptimenanos decorator"

func lacksTimedSpans(p *pass) string {
	switch {
	case p.WorkersSeen == 0:
		return "no worker lines; if workers ran, log gc+refine=trace"
	case p.run.StartS == nil:
		return needsClock
	case p.steady.seconds < 1:
		return "under a second after start-up; log a longer run"
	}
	return ""
}
