package gate

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/measure"
	"github.com/g1refine/g1refine/refine/result"
)

// baselineFigures are the figures in which a run may not be worse than its baseline.
var baselineFigures = []*measure.Measure{
	measure.Rate, measure.MutatorShare, measure.MeanBacklog, measure.PendingCardsTime,
}

// BaselineBrief returns a copy of a run with only what is needed to match it and to read its [baselineFigures].
func BaselineBrief(run *result.Run) *result.Run {
	brief := &result.Run{
		Number:      run.Number,
		Sources:     run.Sources,
		Helper:      run.Helper,
		Build:       run.Build,
		Design:      run.Design,
		Config:      result.Config{CardBytes: run.Config.CardBytes},
		Total:       result.Work{CardsEstimated: run.Total.CardsEstimated},
		Stats:       run.Stats,
		CardCost:    run.CardCost,
		Backlog:     run.Backlog,
		Interleaved: run.Interleaved,
		Verdict:     run.Verdict,
	}
	if rate := run.Total.Rate; rate != nil {
		brief.Total.Rate = &result.Rate{Basis: rate.Basis, Mean: rate.Mean}
	}
	if run.Config.CardsPerBuffer() != result.DefaultCardsPerBuffer {
		brief.Config.Flags = run.Config.Flags
	}
	if t := run.Test; t != nil {
		brief.Test = &result.Test{
			Harness: t.Harness, Name: t.Name, Params: t.Params,
			Fork: t.Fork, Mode: t.Mode, IsWarmupFork: t.IsWarmupFork,
		}
	}
	return brief
}

// checkBaseline appends the outcomes of holding a result to an earlier one. Every result passes against itself.
//
//  1. The runs of both are grouped by their test or, for a plain log, by the file's name.
//  2. A group that the baseline lacks fails. A group that only the baseline has is skipped, so that a part of a test
//     suite can be checked.
//  3. Two groups with as many runs are compared run by run, since a jtreg test may start JVMs with different flags.
//     JMH's forks, and groups that differ in size, are compared by their medians.
//  4. A file that has lost its refinement lines fails.
func checkBaseline(outcomes []Outcome, current, saved *result.Result, tolerance float64) []Outcome {
	baseline := *saved
	baseline.Runs = slices.Clone(saved.Runs)
	harness.DropUnmarkedHelpers(&baseline, current)

	tests := measure.NewTestNames(current.Runs, baseline.Runs)
	now := groupRuns(current, &baseline, tests)
	before := groupRuns(&baseline, current, tests)
	outcomes = slices.Grow(outcomes, len(baselineFigures)*len(now.names))
	for _, name := range now.names {
		runs, baseRuns := now.runs[name], before.runs[name]
		areForks := runs[0].Test != nil && runs[0].Test.Harness == result.HarnessJMH
		switch {
		case baseRuns == nil:
			message := fmt.Sprintf("the baseline has no run of %q to compare with", name)
			outcomes = append(outcomes, newOutcome(runs[0], baselineLimit, false, message))
		case len(baseRuns) == len(runs) && !areForks:
			for i := range runs {
				outcomes = append(outcomes, checkGroup(runs[i:i+1], baseRuns[i:i+1], tolerance)...)
			}
		default:
			outcomes = append(outcomes, checkGroup(runs, baseRuns, tolerance)...)
		}
	}
	for _, name := range before.names {
		if now.runs[name] == nil {
			outcomes = append(outcomes, Outcome{
				Subject: name, Place: "baseline", Limit: baselineLimit, Passed: true, Skipped: true,
				Message: "it is in the baseline, but has no run now",
			})
		}
	}
	return append(outcomes, checkLostLines(current, &baseline)...)
}

// runGroups holds a result's runs by the name on which they are matched.
type runGroups struct {
	// names are in the order of their first runs.
	names []string
	runs  map[string][]*result.Run
}

// groupRuns groups the runs of one result for matching with another's, and leaves out JMH's warm-up forks.
//
// A plain log goes by the relative path of its set of rotated files. If the other result has no set of that name,
// pids and dates are left out of the name, so that gc-17331.log matches gc-20100.log.
func groupRuns(res, other *result.Result, tests measure.TestNames) runGroups {
	otherSets := namesWithLines(other, input.SetName)
	nameOfPath := make(map[string]string, len(res.Inputs))
	for _, in := range res.Inputs {
		name := input.SetName(in.Name)
		if !otherSets[name] {
			name = input.LogName(in.Name)
		}
		nameOfPath[in.Path] = name
	}

	groups := runGroups{runs: map[string][]*result.Run{}}
	for _, run := range res.Runs {
		if run.IsWarmupFork() {
			continue
		}
		name := tests.Of(run)
		if run.Test == nil && len(run.Sources) > 0 {
			name = nameOfPath[run.Sources[0]]
		}
		if groups.runs[name] == nil {
			groups.names = append(groups.names, name)
		}
		groups.runs[name] = append(groups.runs[name], run)
	}
	return groups
}

// namesWithLines returns the names, as nameOf shortens them, of a result's inputs that have refinement lines.
func namesWithLines(res *result.Result, nameOf func(string) string) map[string]bool {
	names := map[string]bool{}
	for _, in := range res.Inputs {
		if in.RefinementLines > 0 {
			names[nameOf(in.Name)] = true
		}
	}
	return names
}

// checkLostLines fails a log that is still there, but no longer has refinement lines in any of its files.
func checkLostLines(current, baseline *result.Result) []Outcome {
	isWithoutLines := func(in result.Input) bool { return in.Reason != nil }
	if !slices.ContainsFunc(current.Inputs, isWithoutLines) {
		return nil
	}
	hadSet, hasSet := namesWithLines(baseline, input.SetName), namesWithLines(current, input.SetName)
	hadLog, hasLog := namesWithLines(baseline, input.LogName), namesWithLines(current, input.LogName)
	// A release that did not know of helper JVMs counted their lines too, so those may be all that such a file had.
	countsHelpers := !slices.ContainsFunc(baseline.Inputs, func(in result.Input) bool { return in.Helpers != nil })

	var failures []Outcome
	for _, in := range current.Inputs {
		if !isWithoutLines(in) || countsHelpers && len(in.Helpers) > 0 {
			continue
		}
		set, log := input.SetName(in.Name), input.LogName(in.Name)
		if hadSet[set] && !hasSet[set] || hadLog[log] && !hasLog[log] {
			failures = append(failures, Outcome{
				Subject: in.Name, Place: in.Path, Limit: baselineLimit,
				Message: "it has refinement lines in the baseline, and none now: " + in.Reason.Message,
			})
		}
	}
	return failures
}

// checkGroup compares the medians of two groups of runs, in each figure that the baseline has.
func checkGroup(runs, baseRuns []*result.Run, tolerance float64) []Outcome {
	var outcomes []Outcome
	isUnchanged := true
	for _, m := range baselineFigures {
		before, now := m.Sample(baseRuns), m.Sample(runs)
		if !slices.Equal(before.Values, now.Values) {
			isUnchanged = false
		}
		if !before.IsEmpty() {
			passed, message := checkFigure(m, before, now, tolerance)
			outcomes = append(outcomes, newOutcome(runs[0], baselineLimit+" "+m.ID, passed, message))
		}
	}
	if outcomes == nil {
		message := "the run has figures now, but the baseline has none to compare them with"
		if isUnchanged {
			message = "the run has no figures to compare, as in the baseline"
		}
		outcomes = []Outcome{newOutcome(runs[0], baselineLimit, isUnchanged, message)}
	}

	// A change in a mix of several JVMs means nothing, so only the very same figures pass.
	isInterleaved := func(run *result.Run) bool { return run.Interleaved }
	isMixed, wasMixed := slices.ContainsFunc(runs, isInterleaved), slices.ContainsFunc(baseRuns, isInterleaved)
	switch {
	case isMixed && wasMixed && isUnchanged:
	case isMixed:
		failAll(outcomes, interleavedMessage)
	case wasMixed:
		failAll(outcomes, "the baseline's log mixes several JVMs or is out of order, so it cannot serve as a baseline")
	}
	return outcomes
}

func failAll(outcomes []Outcome, message string) {
	for i := range outcomes {
		outcomes[i].Passed = false
		outcomes[i].Message = message
	}
}

// checkFigure allows a figure to be worse than the baseline's by the tolerance, or by its slack if that is more.
func checkFigure(m *measure.Measure, before, now measure.Sample, tolerance float64) (passed bool, message string) {
	was := before.Median()
	if now.IsEmpty() {
		return false, fmt.Sprintf("the %s was %s and is now unknown, so the log cannot answer this",
			m.Name, m.Text(was))
	}
	if !slices.Equal(now.Methods, before.Methods) {
		return false, fmt.Sprintf("the %s cannot be compared: it is now %s, and was %s",
			m.Name, now.MethodsText(), before.MethodsText())
	}
	limit := was + m.Worse.Sign()*max(tolerance*was, m.Slack)
	message = fmt.Sprintf("the %s is %s, and the limit is %s (the baseline has %s)",
		m.Name, m.Text(now.Median()), m.Text(max(0, limit)), m.Text(was))
	return isWithin(m, now.Median(), limit), message
}
