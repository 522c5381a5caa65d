package harness

import (
	"maps"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

func (j *jmhReader) beginTable(columns []string) {
	j.inTable, j.tableParams, j.table = true, nil, nil
	for _, column := range columns {
		if strings.HasPrefix(column, "(") {
			j.tableParams = append(j.tableParams, strings.Trim(column, "()"))
		}
	}
}

// readTableRow takes "name params... mode [count] score [± error] unit".
func (j *jmhReader) readTableRow(cells []string) {
	mode := len(cells) - 1
	for mode >= 0 && !isMode(cells[mode]) { // from the end, since a parameter may be "ss" too
		mode--
	}
	if mode < 1 {
		j.inTable, j.forks = false, nil
		return
	}
	numbers := cells[mode+1:]
	if len(numbers) > 2 && !strings.ContainsAny(numbers[0], ".,≈?") {
		numbers = numbers[1:] // the count, which one iteration leaves out
	}
	metric, ok := parseJMHScore(strings.Join(numbers, " "))
	if !ok {
		return
	}
	name, secondary, isSecondary := strings.Cut(cells[0], ":")
	if !isSecondary {
		j.table = append(j.table, JMHScore{Benchmark: name, Mode: cells[mode], Score: metric.Score, Unit: metric.Unit})
	}
	forks := j.forksOf(name, strings.Join(cells[1:mode], " "), cells[mode])
	profile := jmhProfile.FindStringSubmatch(secondary)
	for _, fork := range forks {
		switch {
		case !isSecondary && (fork.Unit == nil || *fork.Unit == metric.Unit):
			fork.BenchmarkScore, fork.Unit, fork.Mode = &metric.Score, &metric.Unit, new(cells[mode])
			if fork.Score == nil && len(forks) == 1 {
				fork.Score = &metric.Score
			}
		case profile != nil && len(forks) == 1: // with more forks, the table's figure is not this one's
			if _, has := fork.Profile[profile[1]]; !has {
				setProfile(fork, profile[1], metric)
			}
		}
	}
}

func isMode(cell string) bool { return slices.Contains(slices.Collect(maps.Values(jmhModes)), cell) }

// forksOf matches a row's name, which JMH shortens, its parameters and its mode.
func (j *jmhReader) forksOf(shortName, values, mode string) []*result.Test {
	var forks []*result.Test
	for _, fork := range j.forks {
		if fork.IsWarmupFork || fork.Mode != nil && *fork.Mode != mode || !isShortNameOf(shortName, fork.Name) {
			continue
		}
		cells := make([]string, len(j.tableParams))
		for i, name := range j.tableParams {
			value, has := fork.Params[name]
			if !has {
				value = "N/A"
			}
			cells[i] = value
		}
		if strings.Join(strings.Fields(strings.Join(cells, " ")), " ") == values {
			forks = append(forks, fork)
		}
	}
	return forks
}

// isShortNameOf allows for dropped packages, and for packages cut to their initials.
func isShortNameOf(short, full string) bool {
	for short != "" {
		shortDot, fullDot := strings.LastIndexByte(short, '.'), strings.LastIndexByte(full, '.')
		shortPart, fullPart := short[shortDot+1:], full[fullDot+1:]
		if shortPart != fullPart && (len(shortPart) != 1 || !strings.HasPrefix(fullPart, shortPart)) {
			return false
		}
		short, full = short[:max(0, shortDot)], full[:max(0, fullDot)]
	}
	return true
}
