package view

import (
	"fmt"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// where gives a finding's time range and its line in the log, as far as they are known.
func where(f *result.Finding) string {
	if f.FromS == nil || f.ToS == nil || *f.FromS > *f.ToS {
		return place(f.Path, f.Line)
	}
	return join("; see ", units.Seconds(*f.FromS)+" to "+units.Seconds(*f.ToS), place(f.Path, f.Line))
}

func place(path string, line int64) string {
	if line <= 0 {
		return path
	}
	return path + ":" + strconv.FormatInt(line, 10)
}

// WarningText is a warning with its place.
func WarningText(w *result.Warning) string {
	text := w.Message
	if w.Count > 1 {
		text += " (and " + units.Count(w.Count-1) + " more like it)"
	}
	if w.Path == "" {
		return text
	}
	return place(w.Path, w.Line) + ": " + text
}

// Totals counts a result's files, and its runs by verdict.
func Totals(res *result.Result) string {
	verdicts := map[result.Verdict]uint64{}
	for _, run := range res.Runs {
		verdicts[run.Verdict]++
	}
	var silent, unreadable uint64
	for _, in := range res.Inputs {
		if in.Error != nil {
			unreadable++
		} else if in.Reason != nil {
			silent++
		}
	}
	text := fmt.Sprintf("%s in %s: %s attention, %s healthy, %s unknown.",
		units.Plural(len(res.Runs), "run"), units.Plural(len(res.Inputs), "file"), units.Count(verdicts[result.VerdictAttention]),
		units.Count(verdicts[result.VerdictHealthy]), units.Count(verdicts[result.VerdictUnknown]))
	if silent > 0 {
		text += " " + units.Plural(silent, "file") + " without refinement lines."
	}
	if unreadable > 0 {
		text += " " + units.Plural(unreadable, "file") + " could not be read."
	}
	return text
}
