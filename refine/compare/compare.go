// Package compare sets results against each other and against limits: comparisons, rankings and gates.
package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

// Side is the runs of one configuration.
type Side struct {
	Label string
	Runs  []*result.Run
}

// Comparison sets sides against the first of them, the base.
type Comparison struct {
	// Test is the test or benchmark that these runs share, if the sides hold several.
	Test    *string        `json:"test"`
	Sides   []ComparedSide `json:"sides"`
	Metrics []ComparedRow  `json:"metrics"`
	// Config has the logged settings that differ.
	Config []ConfigDifference `json:"config"`
	// Caveats say what cannot be concluded.
	Caveats []string `json:"caveats"`
}

// ComparedSide is a side's verdicts and findings. A finding counts if at least half of its runs have it.
type ComparedSide struct {
	Label    string           `json:"label"`
	Runs     int              `json:"runs"`
	Verdicts []result.Verdict `json:"verdicts"`
	Findings []string         `json:"findings"`
	// Gained and Lost are against the base, among the rules that both could assess.
	Gained []string `json:"findings_gained"`
	Lost   []string `json:"findings_lost"`
}

// ComparedRow is one figure, with a value for each side: nil where its logs do not give it.
type ComparedRow struct {
	ID     string           `json:"id"`
	Name   string           `json:"name"`
	Unit   string           `json:"unit"`
	Values []*ComparedValue `json:"values"`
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
}

// ConfigDifference is a setting, with its value on each side.
type ConfigDifference struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Compare sets sides against the first. Sides that hold several tests are compared test by test.
func Compare(sides []Side) []Comparison {
	var labels []string
	for _, side := range sides {
		for _, r := range side.Runs {
			if label := testLabel(r); !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	holdsSeveral := func(side Side) bool {
		return slices.ContainsFunc(side.Runs, func(r *result.Run) bool { return testLabel(r) != testLabel(side.Runs[0]) })
	}
	if !slices.ContainsFunc(sides, holdsSeveral) {
		return []Comparison{compareSides(sides)}
	}
	comparisons := make([]Comparison, len(labels))
	for i, label := range labels {
		subset := make([]Side, len(sides))
		for j, side := range sides {
			subset[j] = Side{side.Label, slices.DeleteFunc(slices.Clone(side.Runs), func(r *result.Run) bool { return testLabel(r) != label })}
		}
		comparisons[i] = compareSides(subset)
		if label != "" {
			comparisons[i].Test = &label
		}
	}
	return comparisons
}

func testLabel(r *result.Run) string {
	if r.Test == nil {
		return ""
	}
	return r.Test.Label()
}

func compareSides(sides []Side) Comparison {
	c := Comparison{Metrics: []ComparedRow{}, Config: configDifferences(sides), Caveats: []string{}}
	for _, side := range sides {
		c.Sides = append(c.Sides, compareFindings(sides[0], side))
	}
	for i := range compared {
		c.addRow(&compared[i], sides)
	}
	if slices.ContainsFunc(sides[min(1, len(sides)):], func(s Side) bool { return !canBeSignificant(len(sides[0].Runs), len(s.Runs)) }) {
		c.Caveats = slices.Insert(c.Caveats, 0, "With so few runs, change cannot be told from noise: identical runs of one "+
			"application can differ by 12% in rate and 25% in pause time. Give at least 4 runs a side.")
	}
	return c
}

const significanceLevel = 0.05

// canBeSignificant reports whether even two samples that do not overlap would be.
func canBeSignificant(n, m int) bool {
	orderings := 1.0
	for i := 1; i <= min(n, m); i++ {
		orderings *= float64(max(n, m)+i) / float64(i)
	}
	return min(n, m) > 1 && 2/orderings <= significanceLevel
}

func (c *Comparison) addRow(m *measure, sides []Side) {
	row := ComparedRow{ID: m.id, Name: m.name, Unit: m.unit, Values: make([]*ComparedValue, len(sides))}
	var base []float64
	var baseKinds, described []string
	isUnlike := false
	for i, side := range sides {
		values, kinds := m.sample(side.Runs)
		if len(values) == 0 {
			continue
		}
		described = append(described, side.Label+" is "+strings.Join(kinds, " or "))
		v := &ComparedValue{Median: num.Round(median(values), 6), Min: values[0], Max: values[len(values)-1], Runs: len(values)}
		row.Values[i] = v
		switch {
		case i == 0:
			base, baseKinds = values, kinds
		case base == nil:
		case len(kinds) > 1 || !slices.Equal(kinds, baseKinds):
			v.Significance, isUnlike = new(SignificanceUnlike), true
		default:
			v.test(base, values)
		}
		if m.id == "score" && len(kinds) == 1 {
			row.Unit = strings.TrimPrefix(kinds[0], "in ")
		}
	}
	if isUnlike {
		c.Caveats = append(c.Caveats, fmt.Sprintf("Not like for like, so no change is given for %q: %s.", m.name, strings.Join(described, "; ")))
	}
	if described != nil {
		c.Metrics = append(c.Metrics, row)
	}
}

func (v *ComparedValue) test(base, values []float64) {
	v.Change = num.Share(median(values)-median(base), median(base))
	if !canBeSignificant(len(base), len(values)) {
		v.Significance = new(SignificanceTooFewRuns)
		return
	}
	thresholds := &benchmath.DefaultThresholds
	p := benchmath.AssumeNothing.Compare(benchmath.NewSample(base, thresholds), benchmath.NewSample(values, thresholds)).P
	v.P, v.Significance = new(num.Round(p, 4)), new(SignificanceNoise)
	if p < significanceLevel {
		v.Significance = new(SignificanceChanged)
	}
}

// inHalf returns the ids that at least half of the runs have.
func inHalf(runs []*result.Run, ids func(*result.Run) []string) []string {
	counts := map[string]int{}
	for _, r := range runs {
		for _, id := range ids(r) {
			counts[id]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return 2*n < len(runs) })
	return append([]string{}, slices.Sorted(maps.Keys(counts))...)
}

func findingIDs(r *result.Run) (ids []string) {
	for _, f := range r.Findings {
		ids = append(ids, f.ID)
	}
	return ids
}

func unassessedIDs(r *result.Run) (ids []string) {
	for _, u := range r.NotAssessed {
		ids = append(ids, u.ID)
	}
	return ids
}

// onlyIn returns the findings of a that b could have had, and has not.
func onlyIn(a, b []*result.Run) []string {
	excused := append(inHalf(b, findingIDs), inHalf(b, unassessedIDs)...)
	return slices.DeleteFunc(inHalf(a, findingIDs), func(id string) bool { return len(b) == 0 || slices.Contains(excused, id) })
}

func compareFindings(base, side Side) ComparedSide {
	s := ComparedSide{
		Label: side.Label, Runs: len(side.Runs), Verdicts: []result.Verdict{}, Findings: inHalf(side.Runs, findingIDs),
		Gained: onlyIn(side.Runs, base.Runs), Lost: onlyIn(base.Runs, side.Runs),
	}
	for _, r := range side.Runs {
		s.Verdicts = append(s.Verdicts, r.Verdict)
	}
	return s
}
