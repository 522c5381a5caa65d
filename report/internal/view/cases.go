package view

// This file has the words about many runs at once.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Totals counts a result's runs by their verdict, and its files.
func Totals(res *result.Result) string {
	var withoutLines, unreadable int
	for _, in := range res.Inputs {
		if in.Error != nil {
			unreadable++
		} else if in.Reason != nil && in.Reason.Code != result.ReasonHelpersOnly {
			withoutLines++
		}
	}
	text := "Found " + units.Plural(len(res.Runs), "run") + " in " + units.Plural(len(res.Inputs), "file") + "."
	if len(res.Runs) > 0 {
		text += " " + VerdictCounts(res.Runs)
	}
	if withoutLines > 0 {
		text += " " + units.Plural(withoutLines, "file") + " had no refinement lines."
	}
	if unreadable > 0 {
		text += " " + units.Plural(unreadable, "file") + " could not be read."
	}
	return text
}

// VerdictCounts returns a sentence on how many of some runs have each verdict.
func VerdictCounts(runs []*result.Run) string {
	counts := map[result.Verdict]int{}
	for _, run := range runs {
		counts[run.Verdict]++
	}
	var parts []string
	for _, words := range []struct {
		verdict          result.Verdict
		singular, plural string
	}{
		{result.VerdictAttention, "needs attention", "need attention"},
		{result.VerdictHealthy, "is healthy", "are healthy"},
		{result.VerdictUnknown, "logged too little for a verdict", "logged too little for a verdict"},
	} {
		if count := counts[words.verdict]; count == 1 {
			parts = append(parts, "1 "+words.singular)
		} else if count > 1 {
			parts = append(parts, units.Count(count)+" "+words.plural)
		}
	}
	return "Of the runs, " + units.List(parts) + "."
}

// Cases returns a row for each test, benchmark case or plain log, with its figures over all its runs.
func Cases(cases []*result.Case) *Table {
	subject := "log"
	if slices.ContainsFunc(cases, func(c *result.Case) bool { return c.Test != nil }) {
		subject = "test"
	}
	prefix, unit := commonPrefix(cases), commonUnit(cases)
	t := &Table{Columns: slices.Concat(
		[]Column{
			{Name: subject, IsText: true},
			{Name: "runs", IsText: true},
			{Name: "result", IsText: true},
			{Name: "score"},
			{Name: "cards/ms"},
		},
		costColumns,
		[]Column{{Name: "verdict", IsText: true}},
	)}
	if unit != "" {
		t.Columns[3] = Column{Name: unit, Group: "score"}
	}
	var hasLowerBound, hasEstimate, hasElapsedTime bool
	for _, c := range cases {
		score := units.Maybe(c.Score, units.Number)
		if c.Score != nil && unit == "" {
			score += " " + c.Unit
		}
		status := units.Absent
		if c.Status != nil {
			status = *c.Status
		}
		t.Rows = append(t.Rows, []string{
			strings.TrimPrefix(c.Name, prefix),
			runNumbers(c.Runs),
			status,
			score,
			marked(c.Rate, units.Whole, estimateMark, c.IsRateEstimated),
			marked(c.PauseShareOfTime, units.Percent, atLeastMark, c.IsPauseLowerBound),
			marked(c.ApplicationCPUs, units.CPUCount, estimateMark, c.IsApplicationEstimated),
			units.Maybe(c.WorkersCPUs, units.CPUCount),
			caseVerdict(c),
		})
		hasLowerBound = hasLowerBound || c.IsPauseLowerBound
		hasEstimate = hasEstimate || c.IsRateEstimated || c.IsApplicationEstimated
		hasElapsedTime = hasElapsedTime || c.IsWorkersUpperBound
	}
	t.explain(prefix != "", "Every name starts with "+strconv.Quote(prefix)+".")
	t.explain(true, "Cards/ms is the rate at which one refinement worker scans dirty cards. "+costLegend)
	t.explain(hasElapsedTime,
		"Unless CPU time was measured, the workers' figure includes time spent waiting for a CPU.")
	t.explain(hasLowerBound, atLeastMark+" marks a log that shows only a part of the cost in pauses.")
	t.explain(hasEstimate, estimateLegend)
	return t.trimmed()
}

// commonPrefix returns the directory or Java package that all the cases' names start with, or "".
func commonPrefix(cases []*result.Case) string {
	if len(cases) < 2 {
		return ""
	}
	prefix := directoryOrPackage(cases[0])
	for _, c := range cases[1:] {
		own := directoryOrPackage(c)
		for !strings.HasPrefix(own, prefix) {
			// Take off the last element. A prefix ends in its own separator, "/" or ".".
			last := len(prefix) - 1
			prefix = prefix[:strings.LastIndexByte(prefix[:last], prefix[last])+1]
		}
	}
	if prefix == "/" {
		return ""
	}
	return prefix
}

// directoryOrPackage returns a case's name up to its file or its benchmark's method, with the separator.
func directoryOrPackage(c *result.Case) string {
	if c.Test != nil && c.Test.Harness == "jmh" {
		return c.Test.Name[:strings.LastIndexByte(c.Test.Name, '.')+1]
	}
	name, _, _ := strings.Cut(c.Name, " ")
	return name[:strings.LastIndexByte(name, '/')+1]
}

// commonUnit returns the unit of the cases' scores, or "" if they have several or none.
func commonUnit(cases []*result.Case) string {
	var unit string
	for _, c := range cases {
		switch {
		case c.Score == nil:
		case unit == "":
			unit = c.Unit
		case unit != c.Unit:
			return ""
		}
	}
	return unit
}

// runNumbers lists the numbers that --run takes, as in "3", "3-5" or "3, 8, ...".
func runNumbers(runs []*result.Run) string {
	first, last := runs[0].Number, runs[len(runs)-1].Number
	switch {
	case len(runs) == 1:
		return strconv.Itoa(first)
	case last-first == len(runs)-1:
		return fmt.Sprintf("%d-%d", first, last)
	case len(runs) == 2:
		return fmt.Sprintf("%d, %d", first, last)
	default:
		return fmt.Sprintf("%d, %d, ...", first, runs[1].Number)
	}
}

// caseVerdict also says how many of a case's runs need attention, if only some do.
func caseVerdict(c *result.Case) string {
	if measured := len(c.MeasuredRuns()); c.AttentionRuns > 0 && c.AttentionRuns < measured {
		return fmt.Sprintf("%s (%d of %d)", c.Verdict, c.AttentionRuns, measured)
	}
	return string(c.Verdict)
}
