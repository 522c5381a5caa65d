package view

import (
	"fmt"
	"strconv"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/units"
)

// Where gives a finding's time range and its line in the log.
func Where(f *refine.Finding) string {
	where := f.Path + ":" + strconv.FormatInt(f.Line, 10)
	if f.FromS == nil || f.ToS == nil {
		return where
	}
	return units.Seconds(*f.FromS) + " to " + units.Seconds(*f.ToS) + "; see " + where
}

// WarningText is a warning with its place.
func WarningText(w *refine.Warning) string {
	text := w.Message
	if w.Count > 1 {
		text += " (and " + units.Count(w.Count-1) + " more like it)"
	}
	switch {
	case w.Line > 0:
		return w.Path + ":" + strconv.FormatInt(w.Line, 10) + ": " + text
	case w.Path != "":
		return w.Path + ": " + text
	default:
		return text
	}
}

// Totals counts a result's files, and its runs by verdict.
func Totals(result *refine.Result) string {
	verdicts := map[refine.Verdict]uint64{}
	for _, run := range result.Runs {
		verdicts[run.Verdict]++
	}
	var silent, unreadable uint64
	for _, in := range result.Inputs {
		if in.Error != nil {
			unreadable++
		} else if in.Reason != nil {
			silent++
		}
	}
	text := fmt.Sprintf("%s in %s: %s attention, %s healthy, %s unknown.",
		units.Plural(len(result.Runs), "run"), units.Plural(len(result.Inputs), "file"), units.Count(verdicts[refine.VerdictAttention]),
		units.Count(verdicts[refine.VerdictHealthy]), units.Count(verdicts[refine.VerdictUnknown]))
	if silent > 0 {
		text += " " + units.Plural(silent, "file") + " without refinement lines."
	}
	if unreadable > 0 {
		text += " " + units.Plural(unreadable, "file") + " could not be read."
	}
	return text
}
