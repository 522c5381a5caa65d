package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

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
	// Change is relative to the base's median: 0.1 is 10% more.
	Change *float64 `json:"change"`
	// P is from a two-sided Mann-Whitney U test against the base.
	P            *float64      `json:"p"`
	Significance *Significance `json:"significance"`
	// Effect is set where a deciding figure has moved by enough to count.
	Effect *Effect `json:"effect"`
}

func (c *Comparison) addRow(m *measure, sides []Side) {
	row := ComparedRow{ID: m.id, Name: m.name, Unit: m.unit, Values: make([]*ComparedValue, len(sides))}
	base := m.sampleSide(sides[0])
	var described []string
	hasUnlikeKinds := false
	for i, side := range sides {
		s := m.sampleSide(side)
		if len(s.values) == 0 {
			continue
		}
		described = append(described, side.Label+" is "+strings.Join(s.kinds, " or "))
		v := &ComparedValue{Median: num.Round(s.median(), 6), Min: s.values[0], Max: s.values[len(s.values)-1], Runs: len(s.values)}
		row.Values[i] = v
		switch {
		case i == 0 || len(base.values) == 0:
		case !s.isLike(base):
			v.Significance, hasUnlikeKinds = new(SignificanceUnlike), true
		case m == &measureScore && differInMode(sides[0], side):
			v.Significance = new(SignificanceUnlike)
		case slices.ContainsFunc(slices.Concat(side.Runs, sides[0].Runs), isBlend), m.isTotal && differInLength(sides[0], side):
			v.Significance = new(SignificanceUnlike)
		default:
			v.test(base, s)
		}
		if m == &measureScore && len(s.kinds) == 1 {
			row.Unit = strings.TrimPrefix(s.kinds[0], "in ")
		}
	}
	if hasUnlikeKinds {
		c.Caveats = append(c.Caveats, fmt.Sprintf("Not like for like, so no change is given for %q: %s.", m.name, strings.Join(described, "; ")))
	}
	if described != nil {
		c.Metrics = append(c.Metrics, row)
	}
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

func (v *ComparedValue) test(base, other sample) {
	v.Change = num.Share(other.median()-base.median(), base.median())
	if !canBeSignificant(len(base.values), len(other.values)) {
		v.Significance = new(SignificanceTooFewRuns)
		return
	}
	p := mannWhitney(base.values, other.values)
	v.P, v.Significance = new(num.Round(p, 4)), new(SignificanceNoise)
	if p < significanceLevel {
		v.Significance = new(SignificanceChanged)
	}
}

const significanceLevel = 0.05

func mannWhitney(a, b []float64) (p float64) {
	thresholds := &benchmath.DefaultThresholds
	return benchmath.AssumeNothing.Compare(benchmath.NewSample(a, thresholds), benchmath.NewSample(b, thresholds)).P
}

// canBeSignificant reports whether even two samples that do not overlap would be:
// they are 2 of the (n+m choose n) ways to order the runs.
func canBeSignificant(n, m int) bool {
	orderings := 1.0
	for i := 1; i <= min(n, m); i++ {
		orderings *= float64(max(n, m)+i) / float64(i)
	}
	return min(n, m) > 1 && 2/orderings <= significanceLevel
}
