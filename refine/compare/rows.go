package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/num"
)

// ComparedRow is one figure, with a value for each side: nil where its logs do not give it.
type ComparedRow struct {
	ID     string           `json:"id"`
	Name   string           `json:"name"`
	Unit   string           `json:"unit"`
	Values []*ComparedValue `json:"values"`
	// Decides says that a side's conclusion rests on this figure.
	Decides bool `json:"decides"`
}

// Significance says whether a change can be told from noise.
type Significance string

// Significances.
const (
	SignificanceChanged Significance = "changed"
	SignificanceNoise   Significance = "noise"
	// SignificanceTooFewRuns means that no outcome could be significant with so few runs.
	SignificanceTooFewRuns Significance = "too-few-runs"
	// SignificanceUnlike means that the figures are not measured alike, so no change is given.
	SignificanceUnlike Significance = "not-comparable"
)

// ComparedValue is a figure over a side's runs.
type ComparedValue struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Runs   int     `json:"runs"`
	// Base is the base's figure over this side's rounds alone, where the base has run in others too.
	Base *ComparedValue `json:"base,omitempty"`
	// Change is relative to the base: 0.1 is 10% more. Runs in rounds are compared round by round, and others by their medians.
	Change *float64 `json:"change"`
	// P is from a two-sided test against the base: a paired t-test for runs in rounds, else a Mann-Whitney U test.
	P            *float64      `json:"p"`
	Significance *Significance `json:"significance"`
	// Effect is set where a deciding figure has moved by enough to count.
	Effect *Effect `json:"effect"`
}

func summarize(s sample) *ComparedValue {
	return &ComparedValue{Median: num.Round(s.median(), 6), Min: s.values[0], Max: s.values[len(s.values)-1], Runs: len(s.values)}
}

func (c *Comparison) addRow(m *measure, sides []Side) {
	row := ComparedRow{ID: m.id, Name: m.name, Values: make([]*ComparedValue, len(sides))}
	base := m.sampleSide(sides[0])
	var unlike []string
	for i, side := range sides {
		s := m.sampleSide(side)
		if len(s.values) == 0 {
			continue
		}
		v := summarize(s)
		row.Values[i], row.Unit = v, cmp.Or(row.Unit, s.unit)
		if i == 0 {
			continue
		}
		switch p, isAlike := m.pair(sides[0], side); {
		case isAlike:
			v.test(p)
			if len(p.base.values) < len(base.values) {
				v.Base = summarize(p.base)
			}
		case len(p.base.values) > 0:
			v.Significance = new(SignificanceUnlike)
			if !s.isLike(base) && side.Rounds == nil {
				unlike = append(unlike, side.Label+" is "+strings.Join(s.kinds, " or "))
			}
		}
	}
	if unlike != nil {
		c.Caveats = append(c.Caveats, fmt.Sprintf("Not like for like, so no change is given for %q: %s is %s; %s.",
			m.name, sides[0].Label, strings.Join(base.kinds, " or "), strings.Join(unlike, "; ")))
	}
	if slices.ContainsFunc(row.Values, func(v *ComparedValue) bool { return v != nil }) {
		c.Metrics = append(c.Metrics, row)
	}
}

// pair reports whether both sides have the figure, and measure it alike.
func (m *measure) pair(base, side Side) (p pair, isAlike bool) {
	p = newPair(m.sampleSide(base), m.sampleSide(side))
	return p, len(p.base.values) > 0 && len(p.other.values) > 0 && p.other.isLike(p.base) &&
		!slices.ContainsFunc(slices.Concat(side.Runs, base.Runs), isBlend) &&
		(m.ofSide == nil || !differInMode(base, side)) && (!m.isTotal || !differInLength(base, side))
}

// differInMode is needed beside the scores' units, since JMH gives times of several meanings in one unit.
func differInMode(a, b Side) bool {
	return len(slices.DeleteFunc(modesOf(slices.Concat(a.Runs, b.Runs)), func(mode string) bool { return mode == "" })) > 1
}

// differInLength reports whether totals would say more of the runs' lengths than of the JVMs.
func differInLength(a, b Side) bool {
	const tolerance = 0.1
	x, y := measureRunLength.sample(a.Runs), measureRunLength.sample(b.Runs)
	return len(x.values) > 0 && len(y.values) > 0 && math.Abs(x.median()-y.median()) > tolerance*x.median()
}

func (v *ComparedValue) test(p pair) {
	from, to := p.ends()
	v.Change = num.Share(to-from, from)
	if !p.canBeTested() {
		v.Significance = new(SignificanceTooFewRuns)
		return
	}
	chance := p.chance(0)
	v.P, v.Significance = new(num.Round(chance, 4)), new(SignificanceNoise)
	if chance < significanceLevel {
		v.Significance = new(SignificanceChanged)
	}
}
