package result

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Case is a jtreg test, or a JMH benchmark with one choice of parameters and mode, together with its runs.
// A run that belongs to no test is a case by itself. Tables of many runs have a row for each case.
//
// The figures are over [Case.MeasuredRuns]. Each is nil if none of those runs has it.
type Case struct {
	// Name is unique among the cases that one call of [Cases] returns.
	Name string
	// Test is that of the first run, or nil for a plain log.
	Test *Test
	// Runs are in the order given, and include JMH's warm-up forks.
	Runs []*Run

	// Status is jtreg's status. If the runs differ, it is the first that is not "passed".
	Status *string
	// Score is JMH's own score for all forks or, without one, the mean of the forks' scores. It is in Unit.
	Score *float64
	Unit  string

	// Rate is all refined cards over all the time spent refining them, in cards per millisecond.
	Rate            *float64
	IsRateEstimated bool

	// PauseShareOfTime is the share of the runs' time that GC pauses spent on cards, from 0 to 1.
	// It is a lower bound if some run logged only the cost of its pending cards.
	PauseShareOfTime  *float64
	IsPauseLowerBound bool
	// ApplicationCPUs is how many CPUs application threads kept busy refining cards, on average.
	ApplicationCPUs        *float64
	IsApplicationEstimated bool
	// WorkersCPUs is how many CPUs the refinement workers kept busy, on average. It is an upper bound if
	// some run has only their elapsed time, which includes waiting for a CPU.
	WorkersCPUs         *float64
	IsWorkersUpperBound bool

	// Verdict is attention if any run needs it, healthy if all runs are, and otherwise unknown.
	Verdict Verdict
	// AttentionRuns counts the runs that need attention.
	AttentionRuns int
}

// CaseKey is what the runs of one test or benchmark case have in common, also across results.
type CaseKey struct {
	// Label is [Test.Label]: the name and the parameters.
	Label string
	// Mode is JMH's mode, or "" if there is none or the result was saved without it.
	Mode string
	// Helper keeps a test's helper JVMs, where they are included, apart from the test's own.
	Helper HelperRole
}

// CaseKey returns the key of the run's case. It reports false for a run that belongs to no test.
func (r *Run) CaseKey() (CaseKey, bool) {
	if r.Test == nil {
		return CaseKey{}, false
	}
	return CaseKey{Label: r.Test.Label(), Mode: valueOrZero(r.Test.Mode), Helper: valueOrZero(r.Helper)}, true
}

// IsWarmupFork reports whether the run is a fork whose results JMH discards.
func (r *Run) IsWarmupFork() bool { return r.Test != nil && r.Test.IsWarmupFork }

// Cases groups runs by their [CaseKey], in the order of each case's first run. A test that ran on several
// JDKs is a case for each, because their figures are not comparable.
func Cases(runs []*Run) []*Case {
	type identity struct {
		key CaseKey
		jdk string
	}
	onSeveralJDKs := keysOnSeveralJDKs(runs)
	var cases []*Case
	byIdentity := map[identity]*Case{}
	for _, run := range runs {
		key, hasTest := run.CaseKey()
		id := identity{key: key}
		if onSeveralJDKs[key] {
			id.jdk = jdkAndBuild(run)
		}
		c := byIdentity[id]
		if c == nil || !hasTest {
			c = &Case{Test: run.Test}
			byIdentity[id] = c
			cases = append(cases, c)
		}
		c.Runs = append(c.Runs, run)
	}
	for _, c := range cases {
		c.addUp()
	}
	nameCases(slices.Clone(cases))
	return cases
}

func keysOnSeveralJDKs(runs []*Run) map[CaseKey]bool {
	firstJDK := map[CaseKey]string{}
	onSeveral := map[CaseKey]bool{}
	for _, run := range runs {
		key, hasTest := run.CaseKey()
		if !hasTest || run.JDK == nil {
			continue
		}
		jdk := jdkAndBuild(run)
		firstJDK[key] = cmp.Or(firstJDK[key], jdk)
		if firstJDK[key] != jdk {
			onSeveral[key] = true
		}
	}
	return onSeveral
}

// jdkAndBuild returns text such as "JDK 21.0.10" or "JDK 27 fastdebug", or "" if the log does not say.
func jdkAndBuild(run *Run) string {
	if run.JDK == nil {
		return ""
	}
	if run.Build == nil || *run.Build == "release" {
		return "JDK " + *run.JDK
	}
	return "JDK " + *run.JDK + " " + *run.Build
}

// nameCases gives each case the shortest name that no other has. It starts from the test's label or the
// log's path. Where names are the same, it adds what differs: the mode, the JDK, and last the run's number.
// It reorders cases.
func nameCases(cases []*Case) {
	for _, c := range cases {
		first := c.Runs[0]
		c.Name = first.Title()
		if c.Test != nil {
			c.Name = c.Test.Label() + first.helperSuffix()
		}
	}
	qualifyNames(cases, func(first *Run) string { return valueOrZero(valueOrZero(first.Test).Mode) })
	qualifyNames(cases, func(first *Run) string {
		if first.Test == nil {
			return ""
		}
		return jdkAndBuild(first)
	})
	qualifyNames(cases, func(first *Run) string { return "run " + strconv.Itoa(first.Number) })
}

// qualifyNames adds a qualifier to the names of cases that share a name but differ in that qualifier.
// It sorts cases by name, to bring those together.
func qualifyNames(cases []*Case, qualifierOf func(first *Run) string) {
	slices.SortFunc(cases, func(a, b *Case) int { return strings.Compare(a.Name, b.Name) })
	for len(cases) > 0 {
		count := 1
		for count < len(cases) && cases[count].Name == cases[0].Name {
			count++
		}
		namesakes := cases[:count]
		cases = cases[count:]

		first := qualifierOf(namesakes[0].Runs[0])
		if !slices.ContainsFunc(namesakes[1:], func(c *Case) bool { return qualifierOf(c.Runs[0]) != first }) {
			continue
		}
		for _, c := range namesakes {
			if qualifier := qualifierOf(c.Runs[0]); qualifier != "" {
				c.Name += " (" + qualifier + ")"
			}
		}
	}
}

// RunName returns a name for the case's i'th run that no other run of the case has, such as "fork 2".
func (c *Case) RunName(i int) string {
	run := c.Runs[i]
	if run.Test == nil || run.Test.Fork == nil {
		return "run " + strconv.Itoa(run.Number)
	}
	kind := "fork"
	if run.IsWarmupFork() {
		kind = "warm-up fork"
	}
	return fmt.Sprintf("%s %d (run %d)", kind, *run.Test.Fork, run.Number)
}

// MeasuredRuns returns the runs without JMH's warm-up forks, or all runs if there are no others.
func (c *Case) MeasuredRuns() []*Run {
	if !slices.ContainsFunc(c.Runs, (*Run).IsWarmupFork) {
		return c.Runs
	}
	measured := slices.DeleteFunc(slices.Clone(c.Runs), (*Run).IsWarmupFork)
	if len(measured) == 0 {
		return c.Runs
	}
	return measured
}

func (c *Case) addUp() {
	runs := c.MeasuredRuns()
	c.setScore(runs)
	c.setRate(runs)
	c.setCosts(runs)
	c.setVerdict(runs)
	for _, run := range runs {
		if run.Test != nil && (c.Status == nil || *c.Status == StatusPassed) {
			c.Status = cmp.Or(run.Test.Status, c.Status)
		}
	}
}

// setScore leaves the score nil if the forks' units differ, as they can between invocations of JMH.
func (c *Case) setScore(runs []*Run) {
	var mean weightedMean
	var unit string
	var tableScore *float64
	isOneTable := true
	for _, run := range runs {
		test := run.Test
		if test == nil || test.Unit == nil {
			continue
		}
		if unit == "" {
			unit = *test.Unit
			tableScore = test.BenchmarkScore
		}
		if *test.Unit != unit {
			return
		}
		if tableScore == nil || test.BenchmarkScore == nil || *test.BenchmarkScore != *tableScore {
			isOneTable = false
		}
		mean.add(cmp.Or(test.Score, test.BenchmarkScore), 1)
	}
	c.Score, c.Unit = mean.value(), unit
	if isOneTable {
		c.Score = tableScore
	}
}

// setRate weights each run's rate by its time spent refining, which gives all cards over all that time.
func (c *Case) setRate(runs []*Run) {
	var mean weightedMean
	for _, run := range runs {
		rate, cards := run.Total.Rate, run.Total.RefinedCards
		if rate == nil || rate.Mean <= 0 || cards == nil {
			continue
		}
		mean.add(&rate.Mean, float64(*cards)/rate.Mean)
		if rate.Basis == BasisEstimated {
			c.IsRateEstimated = true
		}
	}
	c.Rate = mean.value()
}

// setCosts weights each run by its length, so that each cost is a share of all the runs' time.
func (c *Case) setCosts(runs []*Run) {
	var pauses, application, workers weightedMean
	for _, run := range runs {
		cost := &run.Cost
		seconds := valueOrZero(run.Seconds())
		pauses.add(cost.StoppedShare, seconds)
		application.add(cost.ApplicationShare, seconds)
		workers.add(cost.WorkersThreads, seconds)
		if valueOrZero(cost.Basis) == CostPendingOnly {
			c.IsPauseLowerBound = true
		}
		if cost.ApplicationEstimated {
			c.IsApplicationEstimated = true
		}
		if valueOrZero(cost.WorkersThreads) > 0 && !cost.WorkersMeasured {
			c.IsWorkersUpperBound = true
		}
	}
	c.PauseShareOfTime = pauses.value()
	c.ApplicationCPUs = application.value()
	c.WorkersCPUs = workers.value()
}

func (c *Case) setVerdict(runs []*Run) {
	c.Verdict = VerdictHealthy
	for _, run := range runs {
		switch run.Verdict {
		case VerdictAttention:
			c.AttentionRuns++
		case VerdictUnknown:
			c.Verdict = VerdictUnknown
		case VerdictHealthy:
		}
	}
	if c.AttentionRuns > 0 {
		c.Verdict = VerdictAttention
	}
}

// weightedMean is the weighted mean of the figures that are known.
type weightedMean struct{ sum, weight float64 }

func (m *weightedMean) add(figure *float64, weight float64) {
	if figure != nil {
		m.sum += *figure * weight
		m.weight += weight
	}
}

func (m *weightedMean) value() *float64 {
	if m.weight == 0 {
		return nil
	}
	return new(m.sum / m.weight)
}

func valueOrZero[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}
