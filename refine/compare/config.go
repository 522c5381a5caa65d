package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

var settingNames = []string{
	"JDK", "build", "design", "CPUs", "parallel workers", "refinement workers", "card size", "heap", "card budget", "JMH mode",
}

// settingsOf returns what the log says of a run's set-up, by name.
func settingsOf(r *result.Run) map[string]string {
	settings := map[string]string{"design": string(r.Design)}
	for name, value := range r.Config.Flags {
		if bytes := r.Config.NumericFlag(name); strings.HasSuffix(name, "Size") && bytes >= 1<<20 {
			value = units.Number(bytes/(1<<20)) + " MB"
		}
		settings[name] = value
	}
	delete(settings, "SetByUser") // no setting, but a list of them
	for name, text := range map[string]*string{"JDK": r.JDK, "build": r.Build} {
		if text != nil {
			settings[name] = *text
		}
	}
	for name, number := range map[string]*uint64{
		"CPUs": r.Config.CPUs, "parallel workers": r.Config.ParallelWorkers,
		"refinement workers": r.Config.RefinementWorkers, "card size": r.Config.CardBytes,
	} {
		if number != nil {
			settings[name] = units.Count(*number)
		}
	}
	if mode := modeOf(r); mode != "" {
		settings["JMH mode"] = mode
	}
	if r.Config.HeapMB != nil {
		settings["heap"] = units.Count(*r.Config.HeapMB) + " MB"
	}
	if r.CardCost != nil && r.CardCost.BudgetMs != nil {
		// Up to JDK 20 the logged budget is less the hot card cache's cost, which varies a little.
		settings["card budget"] = units.Millis(num.Round(*r.CardCost.BudgetMs, 1))
	}
	return settings
}

func configDifferences(sides []Side) []ConfigDifference {
	settings := make([][]map[string]string, len(sides))
	names := slices.Clone(settingNames)
	for i, side := range sides {
		for _, r := range side.Runs {
			settings[i] = append(settings[i], settingsOf(r))
			for _, flag := range slices.Sorted(maps.Keys(r.Config.Flags)) {
				if !slices.Contains(names, flag) {
					names = append(names, flag)
				}
			}
		}
	}
	differences := []ConfigDifference{}
	for _, name := range names {
		difference := ConfigDifference{Name: name}
		for _, runs := range settings {
			difference.Values = append(difference.Values, valuesOf(name, runs))
		}
		if len(slices.Compact(slices.Clone(difference.Values))) > 1 {
			differences = append(differences, difference)
		}
	}
	return differences
}

func valuesOf(name string, runs []map[string]string) string {
	var values []string
	for _, settings := range runs {
		if value, ok := settings[name]; ok {
			values = append(values, value)
		}
	}
	if values == nil {
		return "not logged"
	}
	slices.Sort(values)
	return strings.Join(slices.Compact(values), " / ")
}
