// Package compare sets the runs of several configurations against those of the first, and concludes for each whether
// it is better or worse. A configuration with its runs is called a side, and the first side is the base.
//
// A comparison is made in four steps:
//
//  1. Runs that would mislead are left out: JMH's warm-up forks, and runs that mix the lines of several JVMs. Sides
//     that hold several tests are split, and compared test by test (compare.go).
//  2. Every figure is read from every run (figures.go), and becomes a row with each side's median and change (rows.go).
//  3. A few of the figures, those that an application's users feel, decide. Each is tested for a clear change
//     (assess.go), with one of the two statistical tests in statistics.go.
//  4. A side is better if it has only clear gains, worse if it has only clear costs, and a trade-off if it has both.
//
// For example, a side whose four runs pause for 5% of the time, against the base's 10%, has a clear gain. If its p99
// pause has also risen from 90 to 200 ms, it has a clear cost too, and the conclusion is a trade-off.
//
// The sentences are all in sentences.go. Choosing which side to keep is the job of package advice.
package compare

import (
	"slices"

	"github.com/g1refine/g1refine/refine/internal/measure"
	"github.com/g1refine/g1refine/refine/result"
)

// Side is the runs of one configuration.
type Side struct {
	Label string
	// Paths are the files, directories or globs that the user gave for this side, if any.
	Paths []string
	Runs  []*result.Run

	// The other fields are for a caller that started the JVMs itself, and so knows more than their logs say.
	// Each of the lists is nil, or has an element for each run.

	// Flags are the JVM arguments that were tried.
	Flags []string
	// Score replaces any JMH scores in Runs.
	Score *Score
	// RunSeconds is how long each run took, for a command that ends when its work is done.
	RunSeconds []float64
	// Rounds has the round of each run. A run is then compared only with the base's run of the same round,
	// so that a change in the machine's speed over time cancels out.
	Rounds []int
	// Rivals is how many other sides were tested on these same rounds, for the best of all to be picked.
	// Each is one more chance of a gain by luck, so the test of a gain is made stricter.
	Rivals int
	// Dropped, if not "", says why the side is out of the running.
	Dropped string
	// Failure, if not "", says why the configuration could not be measured.
	Failure string
}

// Score is the user's own measure of speed, with a value for each run of a side.
type Score struct {
	Values        []float64
	Unit          string
	LowerIsBetter bool
}

// Comparison sets sides against the first of them, the base.
type Comparison struct {
	// Test is the test or benchmark that these runs share, if the sides hold several.
	Test *string `json:"test"`
	// Command is the command that was run, if the comparison is the outcome of an experiment.
	Command []string       `json:"command,omitempty"`
	Sides   []ComparedSide `json:"sides"`
	Metrics []ComparedRow  `json:"metrics"`
	// Config has the settings in which the sides differ.
	Config []ConfigDifference `json:"config"`
	// Caveats are sentences on what cannot be concluded.
	Caveats []string `json:"caveats"`
	// LacksFlags means that some run is no recording, so that the sides may differ in flags that are not shown.
	LacksFlags bool `json:"-"`

	// Package advice fills in the other fields.

	// Advice says what to keep, and why. Keep is that side's label, or "" for the base.
	Advice string `json:"advice,omitempty"`
	Keep   string `json:"keep,omitempty"`
	// BriefAdvice is the advice without the gains and costs, for showing right beside a side's Summary.
	BriefAdvice string `json:"-"`
	// Offers has the best side for each goal that the kept side does not serve best.
	Offers []Offer `json:"offers,omitempty"`
}

// IsExperiment reports whether the sides were run in rounds, as tune runs them.
func (c *Comparison) IsExperiment() bool { return len(c.Sides) > 0 && c.Sides[0].Rounds != nil }

// Offer is the best side for a goal, with the reasons in a sentence or two.
type Offer struct {
	Goal  string `json:"goal"`
	Label string `json:"label"`
	Text  string `json:"text"`
}

// ComparedSide is what a comparison says of one side.
type ComparedSide struct {
	Label    string           `json:"label"`
	Runs     int              `json:"runs"`
	Verdicts []result.Verdict `json:"verdicts"`
	// Findings has the ids of the findings that at least half of the runs have.
	Findings []string `json:"findings"`
	// Gained has the findings that the base lacks, and Lost those that only the base has. They decide nothing.
	Gained []string `json:"findings_gained"`
	Lost   []string `json:"findings_lost"`
	// Conclusion is nil for the base. Summary gives the reasons for it.
	Conclusion *Conclusion `json:"conclusion"`
	Summary    string      `json:"summary,omitempty"`

	// Paths, Flags, Rounds, Dropped and Failure are as in the [Side].
	Paths   []string `json:"paths,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	Rounds  []int    `json:"rounds,omitempty"`
	Dropped string   `json:"dropped,omitempty"`
	Failure *string  `json:"failure,omitempty"`

	// Assessment has the changes that the conclusion rests on. It is the zero value for the base.
	Assessment Assessment `json:"-"`
	// PauseGoal says how the side's pauses stand against the JVM's own goal.
	PauseGoal PauseGoal `json:"-"`
}

// Compare sets sides against the first. It returns one comparison, or one for each test if any side holds several.
func Compare(sides []Side) []Comparison {
	measured := make([]Side, len(sides))
	lists := make([][]*result.Run, len(sides))
	for i, side := range sides {
		measured[i] = side.without((*result.Run).IsWarmupFork)
		lists[i] = measured[i].Runs
	}

	// indexes has, for each test and each side, the indexes of that side's runs of that test.
	indexes := map[string][][]int{}
	var tests []string
	holdsSeveral := false
	names := measure.NewTestNames(lists...)
	for i, side := range measured {
		for j, run := range side.Runs {
			test := names.Of(run)
			if indexes[test] == nil {
				indexes[test] = make([][]int, len(sides))
				tests = append(tests, test)
			}
			indexes[test][i] = append(indexes[test][i], j)
			holdsSeveral = holdsSeveral || len(indexes[test][i]) <= j
		}
	}
	if !holdsSeveral {
		return []Comparison{Workload(measured)}
	}

	comparisons := make([]Comparison, len(tests))
	for t, test := range tests {
		ofTest := make([]Side, len(sides))
		for i, side := range measured {
			ofTest[i] = side.pick(indexes[test][i])
		}
		comparisons[t] = Workload(ofTest)
		if test != "" {
			comparisons[t].Test = &test
		}
	}
	return comparisons
}

// Workload compares sides whose runs are all of one workload.
func Workload(sides []Side) Comparison {
	c := Comparison{Metrics: []ComparedRow{}, Caveats: []string{}}
	if len(sides) == 0 {
		return c
	}
	sides = c.leaveOutInterleaved(sides)
	c.Config = Differences(sides)
	read := make([]*sideFigures, len(sides))
	for i, side := range sides {
		read[i] = readFigures(side)
	}
	c.addCaveats(read)

	base := read[0]
	c.Sides = append(c.Sides, describeSide(base.Side, base.Side))
	for _, side := range read[1:] {
		compared := describeSide(base.Side, side.Side)
		compared.Assessment = assess(base, side)
		compared.Conclusion = new(compared.Assessment.Conclusion())
		compared.Summary = summarize(side.Side, compared.Assessment)
		c.Sides = append(c.Sides, compared)
	}
	for _, f := range rowFigures {
		c.addRow(f, read)
	}
	return c
}

// leaveOutInterleaved removes the runs that mix several JVMs, unless a side would have no runs left to show.
func (c *Comparison) leaveOutInterleaved(sides []Side) []Side {
	sides = slices.Clone(sides)
	for i, side := range sides {
		clean := side.without(isInterleaved)
		switch len(clean.Runs) {
		case len(side.Runs):
		case 0:
			c.Caveats = append(c.Caveats, allInterleavedCaveat(side.Label))
		default:
			sides[i] = clean
			c.Caveats = append(c.Caveats, someInterleavedCaveat(side.Label, len(side.Runs)-len(clean.Runs)))
		}
	}
	return sides
}

func isInterleaved(run *result.Run) bool { return run.Interleaved }

// addCaveats notes what limits the comparison as a whole.
func (c *Comparison) addCaveats(sides []*sideFigures) {
	base := sides[0]
	var hasTooFewRuns, hasOtherLength, poolsModes bool
	for _, side := range sides[1:] {
		isInTheRunning := side.Failure == "" && side.Dropped == ""
		if isInTheRunning && !canBeSignificant(len(base.Runs), len(side.Runs)) {
			hasTooFewRuns = true
		}
		if side.Rounds == nil && differInLength(base, side) {
			hasOtherLength = true
		}
	}
	lacksFlags := func(run *result.Run) bool { return len(run.Config.Flags) == 0 }
	for _, side := range sides {
		if len(side.modes) > 1 {
			poolsModes = true
		}
		if side.Rounds == nil && slices.ContainsFunc(side.Runs, lacksFlags) {
			c.LacksFlags = true
		}
	}

	if hasTooFewRuns {
		c.Caveats = append(c.Caveats, tooFewRunsCaveat)
	}
	if hasOtherLength {
		c.Caveats = append(c.Caveats, otherLengthCaveat)
	}
	if poolsModes {
		c.Caveats = append(c.Caveats, pooledModesCaveat)
	}
	if c.LacksFlags {
		c.Caveats = append(c.Caveats, lacksFlagsCaveat)
	}
}

// without returns the side without the runs for which leaveOut is true.
func (s Side) without(leaveOut func(*result.Run) bool) Side {
	if !slices.ContainsFunc(s.Runs, leaveOut) {
		return s
	}
	var kept []int
	for i, run := range s.Runs {
		if !leaveOut(run) {
			kept = append(kept, i)
		}
	}
	return s.pick(kept)
}

// pick returns the side with only the runs at the given indexes, and all else that it has for those runs.
func (s Side) pick(indexes []int) Side {
	s.Runs = pickElements(s.Runs, indexes)
	s.RunSeconds = pickElements(s.RunSeconds, indexes)
	s.Rounds = pickElements(s.Rounds, indexes)
	if s.Score != nil {
		score := *s.Score
		score.Values = pickElements(score.Values, indexes)
		s.Score = &score
	}
	return s
}

// pickElements returns the elements at the given indexes. A nil list stays nil.
func pickElements[T any](list []T, indexes []int) []T {
	if list == nil {
		return nil
	}
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = list[index]
	}
	return picked
}

// Brief returns a copy of a run with only what a comparison reads, which takes a small part of the memory.
func Brief(run *result.Run) *result.Run {
	brief := run.Brief()
	brief.Workers = nil
	brief.Sweeps = nil
	brief.Controller = result.Controller{}
	brief.Config.Flags = run.Config.Flags
	for i := range brief.Findings {
		brief.Findings[i].Title = ""
	}
	brief.NotAssessed = make([]result.Unassessed, len(run.NotAssessed))
	for i, rule := range run.NotAssessed {
		brief.NotAssessed[i].ID = rule.ID
	}
	if run.Pauses != nil {
		brief.Pauses.ByKind = run.Pauses.ByKind
	}
	return brief
}
