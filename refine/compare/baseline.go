package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/result"
)

const baselineLimit = "baseline"

var gated = []*measure{&measureRate, &measureMutatorShare, &measureBacklog, &measureCardCost}

// runGroups holds a result's runs by what they are matched on.
type runGroups struct {
	keys []string
	runs map[string][]*result.Run
}

// groupRuns keys the runs of one result for matching with another's: by test, or else by the relative path of
// their rotated set. If the other has no such set, the pids and dates in the name are left out.
func groupRuns(of, other *result.Result) runGroups {
	isMeasured := func(r *result.Run) bool { return !isWarmupFork(r) }
	testOf := testNamer(filter(slices.Concat(of.Runs, other.Runs), isMeasured))
	otherSets := namesWithLines(other, input.SetName)
	names := map[string]string{}
	for _, in := range of.Inputs {
		names[in.Path] = input.LogName(in.Name)
		if set := input.SetName(in.Name); otherSets[set] {
			names[in.Path] = set
		}
	}
	groups := runGroups{runs: map[string][]*result.Run{}}
	for _, r := range filter(of.Runs, isMeasured) {
		key := testOf(r)
		if r.Test == nil && len(r.Sources) > 0 {
			key = names[r.Sources[0]]
		}
		if groups.runs[key] == nil {
			groups.keys = append(groups.keys, key)
		}
		groups.runs[key] = append(groups.runs[key], r)
	}
	return groups
}

func checkBaseline(current, baseline *result.Result, tolerance float64) []Outcome {
	now, before := groupRuns(current, baseline), groupRuns(baseline, current)
	var outcomes []Outcome
	for _, key := range now.keys {
		runs, base := now.runs[key], before.runs[key]
		areForks := runs[0].Test != nil && runs[0].Test.Harness == "jmh"
		switch {
		case base == nil:
			outcomes = append(outcomes, outcomeFor(runs[0], baselineLimit, false,
				fmt.Sprintf("the baseline has no run of %q to compare with", key)))
		case len(base) == len(runs) && !areForks:
			for i := range runs {
				outcomes = append(outcomes, checkAgainst(runs[i:i+1], base[i:i+1], tolerance)...)
			}
		default:
			outcomes = append(outcomes, checkAgainst(runs, base, tolerance)...)
		}
	}
	for _, key := range before.keys {
		if now.runs[key] == nil {
			outcomes = append(outcomes, Outcome{
				Subject: key, Place: "baseline", Limit: baselineLimit, Passed: true, Skipped: true, Message: "it has no run now",
			})
		}
	}
	return append(outcomes, checkVanished(current, baseline)...)
}

// checkVanished fails a log that is still there, but has lost its refinement lines from all its files.
func checkVanished(current, baseline *result.Result) []Outcome {
	hadSet, hasSet := namesWithLines(baseline, input.SetName), namesWithLines(current, input.SetName)
	hadLog, hasLog := namesWithLines(baseline, input.LogName), namesWithLines(current, input.LogName)
	var outcomes []Outcome
	for _, in := range current.Inputs {
		set, log := input.SetName(in.Name), input.LogName(in.Name)
		if in.Reason != nil && (hadSet[set] && !hasSet[set] || hadLog[log] && !hasLog[log]) {
			outcomes = append(outcomes, Outcome{
				Subject: in.Name, Place: in.Path, Limit: baselineLimit,
				Message: "it has refinement lines in the baseline, and none now: " + in.Reason.Message,
			})
		}
	}
	return outcomes
}

func namesWithLines(of *result.Result, nameOf func(string) string) map[string]bool {
	names := map[string]bool{}
	for _, in := range of.Inputs {
		if in.RefinementLines > 0 {
			names[nameOf(in.Name)] = true
		}
	}
	return names
}

// checkAgainst compares medians, on each measure that the baseline has.
func checkAgainst(runs, base []*result.Run, tolerance float64) []Outcome {
	var outcomes []Outcome
	for _, m := range gated {
		if before := m.sample(base); len(before.values) > 0 {
			passed, message := m.holdTo(before, m.sample(runs), tolerance)
			outcomes = append(outcomes, outcomeFor(runs[0], baselineLimit+" "+m.id, passed, message))
		}
	}
	if outcomes == nil {
		outcomes = []Outcome{checkWithoutFigures(runs, base)}
	}
	for i := range outcomes {
		if o := &outcomes[i]; slices.ContainsFunc(runs, isBlend) {
			o.Passed, o.Message = false, blendMessage
		} else if slices.ContainsFunc(base, isBlend) {
			o.Passed, o.Message = false, "the baseline's figures blend several JVMs, so they are no baseline"
		}
	}
	return outcomes
}

func (m *measure) holdTo(before, now sample, tolerance float64) (passed bool, message string) {
	was := before.median()
	limit := was + float64(m.worse)*max(tolerance*was, m.slack)
	switch {
	case len(now.values) == 0:
		return false, fmt.Sprintf("%s is unknown, and was %s: the log cannot answer this", m.name, m.text(was))
	case !slices.Equal(now.kinds, before.kinds):
		return false, fmt.Sprintf("%s cannot be compared: it is %s, and was %s", m.name,
			strings.Join(now.kinds, " or "), strings.Join(before.kinds, " or "))
	default:
		return (now.median()-limit)*float64(m.worse) <= 0,
			fmt.Sprintf("%s is %s, limit %s (baseline %s)", m.name, m.text(now.median()), m.text(max(0, limit)), m.text(was))
	}
}

// checkWithoutFigures passes only where both logs show that the workers had nothing to do.
func checkWithoutFigures(runs, base []*result.Run) Outcome {
	mayHaveWorked := func(r *result.Run) bool { return r.Total.RefinedCards == nil || *r.Total.RefinedCards > 0 }
	if slices.ContainsFunc(runs, mayHaveWorked) || slices.ContainsFunc(base, mayHaveWorked) {
		return outcomeFor(runs[0], baselineLimit, false, "the baseline has no figure to compare with")
	}
	return outcomeFor(runs[0], baselineLimit, true, "no cards were refined, as in the baseline")
}
