package compare

import (
	"cmp"
	"slices"
	"strings"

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
	// isTotal marks a figure that grows with the length of a run.
	isTotal bool
	of      func(*result.Run) *float64
	// kind, if set, names what the figure is; figures of different kinds are not like for like.
	kind func(*result.Run) string
	// ofSide takes the place of both, and of unit, for a figure that need not come from the logs alone.
	ofSide func(side Side, run int) (value *float64, unit string)
	// perSecond is set on a figure per operation. It is the same figure per second, whose slack holds.
	perSecond *measure
}

// Units of measures.
const (
	unitMs    = "ms"
	unitShare = "share"
	unitRatio = "ratio"
	unitRate  = "cards/ms"
	unitFlow  = "cards/s"
	// These are CPU time, and threads' time, over elapsed time.
	unitCPUs    = "CPUs"
	unitThreads = "threads"
)

func (m *measure) text(v float64) string { return amount(v, m.unit) }

func amount(v float64, unit string) string {
	switch unit {
	case unitShare:
		return units.Percent(v)
	case unitRatio:
		return units.Number(v) + " times"
	case unitCPUs:
		return units.Percent(v) + " of a core"
	case unitThreads:
		return units.Percent(v) + " of a thread"
	default:
		return strings.TrimSpace(units.Number(v) + " " + unit)
	}
}

func (m *measure) sample(runs []*result.Run) sample { return m.sampleSide(Side{Runs: runs}) }

func (m *measure) sampleSide(side Side) sample {
	s := sample{worse: m.worse, unit: m.unit, byRound: map[int]float64{}}
	if m == &measureScore && side.isLowerBetter() {
		s.worse = 1
	}
	for i, r := range side.Runs {
		var v *float64
		var kind, unit string
		if m.ofSide != nil {
			v, unit = m.ofSide(side, i)
			kind = "in " + cmp.Or(unit, "no unit")
		} else if v = m.of(r); v != nil && m.kind != nil {
			kind = m.kind(r)
		}
		if v == nil {
			continue
		}
		s.values, s.unit = append(s.values, *v), cmp.Or(unit, m.unit)
		if kind != "" && !slices.Contains(s.kinds, kind) {
			s.kinds = append(s.kinds, kind)
		}
		if side.Rounds != nil {
			s.byRound[side.Rounds[i]] = *v
		}
	}
	slices.Sort(s.values)
	return s
}
