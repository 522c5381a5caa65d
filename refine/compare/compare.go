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
	// RunTimes are in seconds, for a command that ends when its work is done.
	RunTimes []float64
	// Failure says why the configuration could not be measured.
	Failure string
}

// Score is the user's own figure, from each run of a side.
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
	// Advice is the sentence of [Advise], and Keep the label of the side that it says to keep.
	Advice string `json:"advice,omitempty"`
	Keep   string `json:"keep,omitempty"`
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
	// Flags and Failure are those of the [Side].
	Flags   []string `json:"flags,omitempty"`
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
	var all []*result.Run
	for _, side := range sides {
		all = append(all, side.Runs...)
	}
	testOf := testNamer(all)
	holdsSeveral := func(side Side) bool { return len(distinct(side.Runs, testOf)) > 1 }
	if !slices.ContainsFunc(sides, holdsSeveral) {
		return []Comparison{compareSides(sides)}
	}
	var comparisons []Comparison
	for _, test := range distinct(all, testOf) {
		c := compareSides(keepRuns(sides, func(r *result.Run) bool { return testOf(r) == test }))
		if test != "" {
			c.Test = &test
		}
		comparisons = append(comparisons, c)
	}
	return comparisons
}

func keepRuns(sides []Side, keep func(*result.Run) bool) []Side {
	kept := slices.Clone(sides)
	for i := range kept {
		kept[i].Runs = filter(kept[i].Runs, keep)
	}
	return kept
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func compareSides(sides []Side) Comparison {
	c := Comparison{Metrics: []ComparedRow{}, Caveats: []string{}}
	if len(sides) == 0 {
		return c
	}
	sides = c.setBlendsAside(sides)
	c.Config = configDifferences(sides)
	hasTooFew := func(s Side) bool { return s.Failure == "" && !canBeSignificant(len(sides[0].Runs), len(s.Runs)) }
	if slices.ContainsFunc(sides[1:], hasTooFew) {
		c.Caveats = append(c.Caveats, "With so few runs, change cannot be told from noise: identical runs of one "+
			"application can differ by 12% in rate and 25% in pause time. Give at least 4 runs a side.")
	}
	if slices.ContainsFunc(sides[1:], func(s Side) bool { return differInLength(sides[0], s) }) {
		c.Caveats = append(c.Caveats, "The runs differ in length, so they are compared by shares and rates, and not by totals.")
	}
	if slices.ContainsFunc(sides, func(s Side) bool { return len(modesOf(s.Runs)) > 1 }) {
		c.Caveats = append(c.Caveats, "The benchmark's modes are pooled, since a saved result does not name them. Save it again from its log.")
	}
	for _, m := range compared {
		c.addRow(m, sides)
	}
	for i, side := range sides {
		c.Sides = append(c.Sides, compareFindings(sides[0], side))
		if i > 0 {
			c.conclude(i, sides)
		}
	}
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
			sides[i].Runs = single
			c.Caveats = append(c.Caveats, fmt.Sprintf("Left out of %s: %s in which several JVMs blend, since their lines cannot be told apart.",
				side.Label, units.Plural(len(side.Runs)-len(single), "run")))
		}
	}
	return sides
}
