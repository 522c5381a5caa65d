package compare

import (
	"slices"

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
	// ofSide takes the place of both, for a figure that need not come from the logs.
	ofSide func(Side) sample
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

func (m *measure) text(v float64) string {
	switch m.unit {
	case unitShare:
		return units.Percent(v)
	case unitRatio:
		return units.Number(v) + " times"
	case unitCPUs:
		return units.Percent(v) + " of a core"
	case unitThreads:
		return units.Percent(v) + " of a thread"
	case "":
		return units.Number(v)
	default:
		return units.Number(v) + " " + m.unit
	}
}

// sample is a measure's values in some runs, sorted.
type sample struct {
	values []float64
	kinds  []string
	worse  int
}

func (m *measure) sample(runs []*result.Run) sample {
	s := sample{worse: m.worse}
	for _, r := range runs {
		if v := m.of(r); v != nil {
			s.values = append(s.values, *v)
			if m.kind != nil && !slices.Contains(s.kinds, m.kind(r)) {
				s.kinds = append(s.kinds, m.kind(r))
			}
		}
	}
	slices.Sort(s.values)
	return s
}

func (m *measure) sampleSide(side Side) sample {
	if m.ofSide != nil {
		return m.ofSide(side)
	}
	return m.sample(side.Runs)
}

func (s sample) median() float64 {
	return (s.values[(len(s.values)-1)/2] + s.values[len(s.values)/2]) / 2
}

// isLike reports whether all values of both are measured one way.
func (s sample) isLike(other sample) bool {
	return len(s.kinds) < 2 && slices.Equal(s.kinds, other.kinds)
}

func (s sample) plus(amount float64) []float64 {
	values := make([]float64, len(s.values))
	for i, v := range s.values {
		values[i] = v + amount
	}
	return values
}
