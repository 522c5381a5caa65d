package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

const baselineLimit = "baseline"

var gated = []*measure{&measureRate, &measureMutatorShare, &measureBacklog, &measureCardCost}

// runGroups holds a result's runs by what they are matched on.
type runGroups struct {
	keys []string
	runs map[string][]*result.Run
}

var rotationSuffix = regexp.MustCompile(`(\.\d{1,6})?(\.(gz|zst|xz|bz2))?$`)

// groupRuns keys runs by test, or else by relative path: that of the whole rotated set.
func groupRuns(current *result.Result) runGroups {
	names := map[string]string{}
	for _, in := range current.Inputs {
		names[in.Path] = in.Name
	}
	groups := runGroups{runs: map[string][]*result.Run{}}
	for _, r := range current.Runs {
		key := testLabel(r)
		if r.Test == nil && len(r.Sources) > 0 {
			key = rotationSuffix.ReplaceAllString(names[r.Sources[0]], "")
		}
		if groups.runs[key] == nil {
			groups.keys = append(groups.keys, key)
		}
		groups.runs[key] = append(groups.runs[key], r)
	}
	return groups
}

func checkBaseline(current, baseline *result.Result, tolerance float64) []Outcome {
	now, before := groupRuns(current), groupRuns(baseline)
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

// checkVanished fails a file that is still there, but has lost its refinement lines.
func checkVanished(current, baseline *result.Result) []Outcome {
	hadLines := map[string]bool{}
	for _, in := range baseline.Inputs {
		hadLines[in.Name] = in.RefinementLines > 0
	}
	var outcomes []Outcome
	for _, in := range current.Inputs {
		if in.Reason != nil && hadLines[in.Name] && rotationSuffix.FindString(in.Name) == "" {
			outcomes = append(outcomes, Outcome{
				Subject: in.Name, Place: in.Path, Limit: baselineLimit,
				Message: "it has refinement lines in the baseline, and none now: " + in.Reason.Message,
			})
		}
	}
	return outcomes
}

// checkAgainst compares medians, on each measure that the baseline has.
func checkAgainst(runs, base []*result.Run, tolerance float64) []Outcome {
	var outcomes []Outcome
	for _, m := range gated {
		before, beforeKinds := m.sample(base)
		if len(before) == 0 {
			continue
		}
		now, kinds := m.sample(runs)
		was := median(before)
		limit := was + float64(m.worse)*math.Max(tolerance*was, m.slack)
		var passed bool
		var message string
		switch {
		case len(now) == 0:
			message = fmt.Sprintf("%s is unknown, and was %s: the log cannot answer this", m.name, m.text(was))
		case !slices.Equal(kinds, beforeKinds):
			message = fmt.Sprintf("%s cannot be compared: it is %s, and was %s", m.name,
				strings.Join(kinds, " or "), strings.Join(beforeKinds, " or "))
		default:
			passed = (median(now)-limit)*float64(m.worse) <= 0
			message = fmt.Sprintf("%s is %s, limit %s (baseline %s)", m.name, m.text(median(now)), m.text(max(0, limit)), m.text(was))
		}
		outcomes = append(outcomes, outcomeFor(runs[0], baselineLimit+" "+m.id, passed, message))
	}
	if outcomes == nil {
		return checkWithoutFigures(runs, base)
	}
	return outcomes
}

// checkWithoutFigures passes only where both logs show that the workers had nothing to do.
func checkWithoutFigures(runs, base []*result.Run) []Outcome {
	mayHaveWorked := func(r *result.Run) bool { return r.Total.RefinedCards == nil || *r.Total.RefinedCards > 0 }
	if slices.ContainsFunc(runs, mayHaveWorked) || slices.ContainsFunc(base, mayHaveWorked) {
		return []Outcome{outcomeFor(runs[0], baselineLimit, false, "the baseline has no figure to compare with")}
	}
	return []Outcome{outcomeFor(runs[0], baselineLimit, true, "no cards were refined, as in the baseline")}
}
