package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// setting is something that a log may say of a run's set-up. Its value is "" if the log does not.
type setting struct {
	name string
	of   func(*result.Run) string
}

var loggedSettings = []setting{
	{"JDK", func(r *result.Run) string { return *num.OrZero(r.JDK) }},
	{"build", func(r *result.Run) string { return *num.OrZero(r.Build) }},
	{"design", func(r *result.Run) string { return string(r.Design) }},
	{"CPUs", func(r *result.Run) string { return counted(r.Config.CPUs, "") }},
	{"parallel workers", func(r *result.Run) string { return counted(r.Config.ParallelWorkers, "") }},
	{"refinement workers", func(r *result.Run) string { return counted(r.Config.RefinementWorkers, "") }},
	{"card size", func(r *result.Run) string { return counted(r.Config.CardBytes, "") }},
	{"heap", func(r *result.Run) string { return counted(r.Config.HeapMB, " MB") }},
	{"card budget", cardBudget},
	{"JMH mode", modeOf},
}

func counted(n *uint64, suffix string) string {
	if n == nil {
		return ""
	}
	return units.Count(*n) + suffix
}

// cardBudget is rounded, since up to JDK 20 the logged budget is less the hot card cache's cost, which varies a little.
func cardBudget(r *result.Run) string {
	if r.CardCost == nil || r.CardCost.BudgetMs == nil {
		return ""
	}
	return units.Millis(num.Round(*r.CardCost.BudgetMs, 1))
}

func flagSetting(name string) setting {
	return setting{name, func(r *result.Run) string {
		if bytes := r.Config.NumericFlag(name); strings.HasSuffix(name, "Size") && bytes >= 1<<20 {
			return units.Number(bytes/(1<<20)) + " MB"
		}
		return r.Config.Flags[name]
	}}
}

func configDifferences(sides []Side) []ConfigDifference {
	settings := slices.Clone(loggedSettings)
	isListed := map[string]bool{"SetByUser": true} // no setting, but a list of them
	for _, r := range runsOf(sides) {
		for _, name := range slices.Sorted(maps.Keys(r.Config.Flags)) {
			if !isListed[name] {
				isListed[name], settings = true, append(settings, flagSetting(name))
			}
		}
	}
	differences := []ConfigDifference{}
	for _, s := range settings {
		var values []string
		for _, side := range sides {
			logged := filter(distinct(side.Runs, s.of), func(value string) bool { return value != "" })
			slices.Sort(logged)
			values = append(values, cmp.Or(strings.Join(logged, " / "), "not logged"))
		}
		if len(slices.Compact(slices.Clone(values))) > 1 {
			differences = append(differences, ConfigDifference{s.name, values})
		}
	}
	return differences
}
