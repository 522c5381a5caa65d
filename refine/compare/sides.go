package compare

// This file has what a comparison says about its sides besides their figures: settings, findings and the pause goal.

import (
	"maps"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// ConfigDifference is a setting in which sides differ, with its value on each side.
type ConfigDifference struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`

	Kind SettingKind `json:"-"`
	// IsCertain means that the sides are known to differ. Otherwise some of them merely do not log the setting.
	IsCertain bool `json:"-"`
}

// SettingKind says where a setting comes from.
type SettingKind int

// These are the kinds of setting.
const (
	// SettingLogged is one that a JVM logs, such as the number of CPUs.
	SettingLogged SettingKind = iota
	// SettingRelease is the JDK's version, or what follows from it.
	SettingRelease
	// SettingFlag is a JVM flag, which only a recording has.
	SettingFlag
)

// These stand for a value that a side lacks.
const (
	notLogged = "not logged"
	notSet    = "not set"
)

// setting is something that a log may say about a run's set-up.
type setting struct {
	name string
	kind SettingKind
	// of returns the value as text, or "" if the log does not say.
	of func(*result.Run) string
}

var loggedSettings = []setting{
	{"JDK", SettingRelease, func(r *result.Run) string { return *calc.OrZero(r.JDK) }},
	{"build", SettingLogged, func(r *result.Run) string { return *calc.OrZero(r.Build) }},
	{"design", SettingRelease, func(r *result.Run) string { return string(r.Design) }},
	{"CPUs", SettingLogged, func(r *result.Run) string { return countText(r.Config.CPUs, "") }},
	{"parallel workers", SettingLogged, func(r *result.Run) string { return countText(r.Config.ParallelWorkers, "") }},
	{"refinement workers", SettingLogged, func(r *result.Run) string {
		return countText(r.Config.RefinementWorkers, "")
	}},
	{"card size", SettingLogged, func(r *result.Run) string { return countText(r.Config.CardBytes, " bytes") }},
	{"heap", SettingLogged, func(r *result.Run) string { return countText(r.Config.HeapMB, " MB") }},
	{"card budget", SettingLogged, cardBudgetText},
	{"JMH mode", SettingLogged, modeOf},
}

func countText(n *uint64, suffix string) string {
	if n == nil {
		return ""
	}
	return units.Count(*n) + suffix
}

// cardBudgetText rounds the budget, because up to JDK 20 the JVM subtracts the hot card cache's cost, which varies.
func cardBudgetText(run *result.Run) string {
	if run.CardCost == nil || run.CardCost.BudgetMs == nil {
		return ""
	}
	return units.Millis(calc.Round(*run.CardCost.BudgetMs, 1))
}

func flagSetting(name jvmflags.Name) setting {
	return setting{name: string(name), kind: SettingFlag, of: func(run *result.Run) string {
		flags := jvmflags.Of(run)
		text, isRecorded := flags.Text(name)
		switch {
		case !isRecorded && flags.AreRecorded():
			return notSet
		case name.IsSize() && flags.Megabytes(name) >= 1:
			return units.Number(flags.Megabytes(name)) + " MB"
		default:
			return text
		}
	}}
}

// Differences returns the logged settings and the recorded flags in which the sides differ.
func Differences(sides []Side) []ConfigDifference {
	flagNames := map[string]bool{}
	for _, side := range sides {
		for _, run := range side.Runs {
			for name := range run.Config.Flags {
				flagNames[name] = true
			}
		}
	}
	settings := slices.Clone(loggedSettings)
	for _, name := range slices.Sorted(maps.Keys(flagNames)) {
		settings = append(settings, flagSetting(jvmflags.Name(name)))
	}

	differences := []ConfigDifference{}
	for _, s := range settings {
		var values, known []string
		for _, side := range sides {
			value := s.valueOn(side)
			if value == "" {
				value = notLogged
			} else {
				known = append(known, value)
			}
			values = append(values, value)
		}
		if !areAllEqual(values) {
			differences = append(differences,
				ConfigDifference{Name: s.name, Values: values, Kind: s.kind, IsCertain: !areAllEqual(known)})
		}
	}
	return differences
}

// valueOn returns every value that the setting has in a side's runs, or "" if none of them has it.
func (s setting) valueOn(side Side) string {
	values := map[string]bool{}
	for _, run := range side.Runs {
		values[s.of(run)] = true
	}
	delete(values, "")
	return strings.Join(slices.Sorted(maps.Keys(values)), " / ")
}

func areAllEqual(values []string) bool {
	return !slices.ContainsFunc(values, func(value string) bool { return value != values[0] })
}

// describeSide fills in all of a [ComparedSide] that does not depend on the figures.
func describeSide(base, side Side) ComparedSide {
	s := ComparedSide{
		Label:     side.Label,
		Runs:      len(side.Runs),
		Verdicts:  make([]result.Verdict, len(side.Runs)),
		Findings:  idsInHalf(side.Runs, findingIDs),
		Gained:    findingsOnlyIn(side.Runs, base.Runs),
		Lost:      findingsOnlyIn(base.Runs, side.Runs),
		Paths:     side.Paths,
		Flags:     side.Flags,
		Rounds:    side.Rounds,
		Dropped:   side.Dropped,
		PauseGoal: pauseGoalOf(side.Runs),
	}
	for i, run := range side.Runs {
		s.Verdicts[i] = run.Verdict
	}
	if side.Failure != "" {
		s.Failure = &side.Failure
	}
	return s
}

// findingsOnlyIn returns the findings of some runs that the other runs were checked for, and do not have.
func findingsOnlyIn(runs, others []*result.Run) []string {
	if len(others) == 0 {
		return []string{}
	}
	foundOrUnchecked := append(idsInHalf(others, findingIDs), idsInHalf(others, unassessedIDs)...)
	return slices.DeleteFunc(idsInHalf(runs, findingIDs), func(id string) bool {
		return slices.Contains(foundOrUnchecked, id)
	})
}

// idsInHalf returns the ids that at least half of the runs have, sorted.
func idsInHalf(runs []*result.Run, idsOf func(*result.Run) []string) []string {
	counts := map[string]int{}
	for _, run := range runs {
		for _, id := range idsOf(run) {
			counts[id]++
		}
	}
	ids := []string{}
	for id, count := range counts {
		if 2*count >= len(runs) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func findingIDs(run *result.Run) []string {
	ids := make([]string, len(run.Findings))
	for i, finding := range run.Findings {
		ids[i] = finding.ID
	}
	return ids
}

func unassessedIDs(run *result.Run) []string {
	ids := make([]string, len(run.NotAssessed))
	for i, rule := range run.NotAssessed {
		ids[i] = rule.ID
	}
	return ids
}

// PauseGoal says how a side's pauses stand against the JVM's own goal, MaxGCPauseMillis.
type PauseGoal struct {
	// MissedRuns counts the runs whose p99 pause is longer than the goal.
	MissedRuns int
	// Ms is the goal in the last of those runs. Unless IsRecorded, it is only assumed to be G1's default.
	Ms         float64
	IsRecorded bool
}

func pauseGoalOf(runs []*result.Run) PauseGoal {
	var goal PauseGoal
	for _, run := range runs {
		if run.Pauses == nil {
			continue
		}
		longMs := run.Pauses.MaxMs
		if run.Pauses.P99Ms != nil {
			longMs = *run.Pauses.P99Ms
		}
		flags := jvmflags.Of(run)
		if goalMs := flags.NumberOrDefault(jvmflags.MaxGCPauseMillis); longMs > goalMs {
			goal.MissedRuns++
			goal.Ms = goalMs
			_, goal.IsRecorded = flags.Number(jvmflags.MaxGCPauseMillis)
		}
	}
	return goal
}
