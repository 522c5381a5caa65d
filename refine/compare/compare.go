// Package compare sets runs against each other and against limits: it compares
// configurations and concludes, ranks many runs, and gates them.
package compare

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Side is the runs of one configuration.
type Side struct {
	Label string
	Runs  []*result.Run

	// The rest is for a caller that started the JVMs, and so knows more than their logs.

	// Flags are those that were tried.
	Flags []string
	// Score takes the place of any scores in Runs.
	Score *Score
	// RunTimes are in seconds, one for each run of a command that ends when its work is done.
	RunTimes []float64
	// Rounds has the round of each run. A run is then compared only with the base's of the same round, so that drift cancels.
	Rounds []int
	// Dropped says why a screening left the side out. It cannot be kept, since runs that chose among many prove nothing.
	Dropped string
	// Failure says why the configuration could not be measured.
	Failure string
}

// Score is the user's own figure, with a value for each run of a side.
type Score struct {
	Values        []float64
	Unit          string
	LowerIsBetter bool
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
	// Advice says what to keep, and Keep is that side's label, or "" for the base.
	Advice string `json:"advice,omitempty"`
	Keep   string `json:"keep,omitempty"`
	// Offers has the best side for each goal that the advice does not serve best.
	Offers []Offer `json:"offers,omitempty"`
}

// ComparedSide is a side's conclusion, verdicts and findings. A finding counts if at least half of its runs have it.
type ComparedSide struct {
	Label    string           `json:"label"`
	Runs     int              `json:"runs"`
	Verdicts []result.Verdict `json:"verdicts"`
	Findings []string         `json:"findings"`
	// Gained and Lost are against the base, among the rules that both could assess. They decide nothing.
	Gained []string `json:"findings_gained"`
	Lost   []string `json:"findings_lost"`
	// Conclusion is nil for the base. Summary gives its grounds in a sentence.
	Conclusion *Conclusion `json:"conclusion"`
	Summary    string      `json:"summary,omitempty"`
	// The rest is as in the [Side].
	Flags   []string `json:"flags,omitempty"`
	Rounds  []int    `json:"rounds,omitempty"`
	Dropped string   `json:"dropped,omitempty"`
	Failure *string  `json:"failure,omitempty"`
}

// ConfigDifference is a setting, with its value on each side.
type ConfigDifference struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Compare sets sides against the first. Sides that hold several tests are compared test by test.
func Compare(sides []Side) []Comparison {
	sides = keepRuns(sides, func(r *result.Run) bool { return !isWarmupFork(r) })
	all := runsOf(sides)
	testOf := testNamer(all)
	holdsSeveral := func(side Side) bool { return len(distinct(side.Runs, testOf)) > 1 }
	if !slices.ContainsFunc(sides, holdsSeveral) {
		return []Comparison{Advise(sides, "")}
	}
	var comparisons []Comparison
	for _, test := range distinct(all, testOf) {
		c := Advise(keepRuns(sides, func(r *result.Run) bool { return testOf(r) == test }), "")
		if test != "" {
			c.Test = &test
		}
		comparisons = append(comparisons, c)
	}
	return comparisons
}

func runsOf(sides []Side) (all []*result.Run) {
	for _, side := range sides {
		all = append(all, side.Runs...)
	}
	return all
}

// keepRuns leaves out runs, with all that a side has for each.
func keepRuns(sides []Side, keep func(*result.Run) bool) []Side {
	kept := slices.Clone(sides)
	for i := range kept {
		s := &kept[i]
		if s.Score != nil {
			s.Score = &Score{keepOf(s.Runs, s.Score.Values, keep), s.Score.Unit, s.Score.LowerIsBetter}
		}
		s.Runs, s.RunTimes, s.Rounds = filter(s.Runs, keep), keepOf(s.Runs, s.RunTimes, keep), keepOf(s.Runs, s.Rounds, keep)
	}
	return kept
}

func keepOf[T any](runs []*result.Run, values []T, keep func(*result.Run) bool) (kept []T) {
	for i, v := range values {
		if keep(runs[i]) {
			kept = append(kept, v)
		}
	}
	return kept
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Advise compares configurations of one workload, and says which to keep for a goal, or for none.
func Advise(sides []Side, goal Goal) Comparison {
	c := Comparison{Metrics: []ComparedRow{}, Caveats: []string{}}
	if len(sides) == 0 {
		return c
	}
	sides = c.setBlendsAside(sides)
	c.Config = configDifferences(sides)
	hasTooFew := func(s Side) bool {
		return s.Failure+s.Dropped == "" && !canBeSignificant(len(sides[0].Runs), len(s.Runs))
	}
	if slices.ContainsFunc(sides[1:], hasTooFew) {
		c.Caveats = append(c.Caveats, "With so few runs, change cannot be told from noise: identical runs of one "+
			"application can differ by 12% in rate and 25% in pause time. Give at least 4 runs a side.")
	}
	if slices.ContainsFunc(sides[1:], func(s Side) bool { return s.Rounds == nil && differInLength(sides[0], s) }) {
		c.Caveats = append(c.Caveats, "The runs differ in length, so they are compared by shares and rates, and not by totals.")
	}
	if slices.ContainsFunc(sides, func(s Side) bool { return len(modesOf(s.Runs)) > 1 }) {
		c.Caveats = append(c.Caveats, "The benchmark's modes are pooled, since a saved result does not name them. Save it again from its log.")
	}
	hasFlags := func(r *result.Run) bool { return len(r.Config.Flags) > 0 }
	if slices.ContainsFunc(sides, func(s Side) bool { return s.Rounds == nil && len(filter(s.Runs, hasFlags)) < len(s.Runs) }) {
		c.Caveats = append(c.Caveats, "A JVM's own log does not record its flags, so the sides may differ in more than is shown. "+
			"This adds them: g1refine record -o gc.log -- java ...")
	}
	for _, m := range compared {
		c.addRow(m, sides)
	}
	c.Sides = []ComparedSide{compareFindings(sides[0], sides[0])}
	var weighed []effects
	for _, side := range sides[1:] {
		weighed = append(weighed, weigh(sides[0], side))
		c.conclude(weighed[len(weighed)-1])
	}
	c.advise(sides[0], weighed, goal)
	return c
}

func isBlend(r *result.Run) bool { return r.Interleaved }

// setBlendsAside leaves a side its blends of JVMs only if it has nothing else to show.
func (c *Comparison) setBlendsAside(sides []Side) []Side {
	sides = slices.Clone(sides)
	for i, side := range sides {
		switch single := slices.DeleteFunc(slices.Clone(side.Runs), isBlend); len(single) {
		case len(side.Runs):
		case 0:
			c.Caveats = append(c.Caveats, fmt.Sprintf("The figures of %s blend several JVMs whose lines cannot be told apart, "+
				"so no change is given. Log with the pid decorator, or to a file for each JVM.", side.Label))
		default:
			sides[i] = keepRuns(sides[i:i+1], func(r *result.Run) bool { return !isBlend(r) })[0]
			c.Caveats = append(c.Caveats, fmt.Sprintf("Left out of %s: %s in which several JVMs blend, since their lines cannot be told apart.",
				side.Label, units.Plural(len(side.Runs)-len(single), "run")))
		}
	}
	return sides
}
