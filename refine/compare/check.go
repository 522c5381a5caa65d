package compare

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/result"
)

// Limits are what [Check] holds runs to. A nil or empty one is not checked.
type Limits struct {
	// FailOn fails a run with a finding of this severity or worse.
	FailOn result.Severity
	// MaxStoppedShare is for the part of the time that cards stop the application for, and
	// MaxApplicationShare for the part of a thread's time that its threads refine for.
	MaxStoppedShare, MaxApplicationShare *float64
	// MinRate is for the mean rate, in cards/ms.
	MinRate *float64
	// MaxMutatorShare is from 0 to 1.
	MaxMutatorShare *float64
	// MaxBacklog is for the most cards that a pause found.
	MaxBacklog *float64
	// MaxOverBudget is for all card cost over all budget.
	MaxOverBudget *float64
	// MaxCPUShare is for the refinement threads' part of all CPUs' time, from 0 to 1.
	MaxCPUShare *float64
	// Required are paths or globs whose files must have a run. Files that were merely found need not.
	Required []string
	// Baseline is an earlier result, and Tolerance how much worse a run may be: 0.25 is 25%.
	Baseline  *result.Result
	Tolerance float64
}

// Outcome is one limit, held against one run.
type Outcome struct {
	// Subject names the run, and Place is its file, with a line where there is one.
	Subject, Place string
	// File is the run's file, or the name of its rotated set.
	File string
	// Limit is the limit's name, as on the command line.
	Limit  string
	Passed bool
	// Skipped marks a baseline's run that is not among the inputs. It counts as passed.
	Skipped bool
	// Message has the value and the limit.
	Message string
}

const blendMessage = "its figures blend several JVMs, so they can answer no limit"

// Check holds every run to the limits. A limit that a log cannot answer fails,
// and so does an unreadable input.
func Check(current *result.Result, limits Limits) []Outcome {
	var outcomes []Outcome
	for _, r := range current.Runs {
		if limits.FailOn != "" {
			outcomes = append(outcomes, checkFindings(r, limits.FailOn)...)
		}
		for _, l := range []struct {
			name    string
			measure *measure
			limit   *float64
		}{
			{"max-stopped-share", &measureCostStopped, limits.MaxStoppedShare},
			{"max-application-share", &measureCostApplication, limits.MaxApplicationShare},
			{"min-rate", &measureRate, limits.MinRate},
			{"max-mutator-share", &measureMutatorShare, limits.MaxMutatorShare},
			{"max-backlog", &measurePeakBacklog, limits.MaxBacklog},
			{"max-over-budget", &measureOverBudget, limits.MaxOverBudget},
			{"max-cpu-share", &measureCPUShare, limits.MaxCPUShare},
		} {
			if l.limit != nil {
				outcomes = append(outcomes, checkLimit(r, l.name, l.measure, *l.limit))
			}
		}
	}
	outcomes = append(outcomes, checkInputs(current, limits.Required)...)
	if outcomes == nil && len(current.Runs) == 0 {
		outcomes = append(outcomes, Outcome{Subject: "no run", Place: "all inputs", Limit: "input", Message: "there are no refinement lines to check"})
	}
	if limits.Baseline != nil {
		outcomes = append(outcomes, checkBaseline(current, limits.Baseline, limits.Tolerance)...)
	}
	return outcomes
}

func checkInputs(current *result.Result, required []string) []Outcome {
	hasRun := map[string]bool{}
	for _, r := range current.Runs {
		for _, source := range r.Sources {
			hasRun[setOf(source)] = true
		}
	}
	isOutOfRange := map[string]bool{}
	for _, w := range current.Warnings {
		isOutOfRange[w.Path] = isOutOfRange[w.Path] || w.Code == result.WarningOutOfRange
	}
	isRequired := namedBy(required)
	var outcomes []Outcome
	for _, in := range current.Inputs {
		o := Outcome{Subject: in.Name, Place: in.Path, Limit: "input"}
		switch {
		case in.Error != nil:
			o.Message = "it could not be read: " + *in.Error
		case hasRun[setOf(in.Path)] || !isRequired(in.Path):
			continue
		case in.Reason != nil:
			o.Message = "it has no refinement lines, so it can answer no limit"
		case isOutOfRange[in.Path]:
			o.Message = "it has no refinement lines in the time range, so it can answer no limit"
		default:
			continue
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func setOf(path string) string { return input.SetName(filepath.Clean(path)) }

// namedBy returns a test for the files that some arguments name, whether or not a shell has expanded their globs.
func namedBy(arguments []string) func(path string) bool {
	named := map[string]bool{}
	var globs []string
	for _, argument := range arguments {
		named[setOf(argument)] = true
		if strings.ContainsAny(argument, "*?[{") {
			globs = append(globs, filepath.Clean(argument))
		}
	}
	return func(path string) bool {
		isInArchive := strings.Contains(path, "!/")
		return named[setOf(path)] || !isInArchive && slices.ContainsFunc(globs, func(glob string) bool {
			return doublestar.PathMatchUnvalidated(glob, filepath.Clean(path))
		})
	}
}

func outcomeFor(r *result.Run, limit string, passed bool, message string) Outcome {
	o := Outcome{Subject: fmt.Sprintf("run %d", r.Number), Limit: limit, Passed: passed, Message: message}
	if r.Test != nil {
		o.Subject += ", " + r.Title()
	}
	if len(r.Sources) > 0 {
		o.Place, o.File = r.Sources[0], r.Sources[0]
	}
	if len(r.Sources) > 1 { // which of them is the oldest changes as the log rotates
		o.File = input.SetName(o.File)
	}
	return o
}

func checkFindings(r *result.Run, failOn result.Severity) []Outcome {
	const limit = "fail-on"
	if isBlend(r) {
		return []Outcome{outcomeFor(r, limit, false, blendMessage)}
	}
	var outcomes []Outcome
	for _, f := range r.Findings {
		if f.Severity.Compare(failOn) >= 0 {
			o := outcomeFor(r, limit, false, fmt.Sprintf("%s is %s, limit %s: %s", f.ID, f.Severity, failOn, f.Title))
			if f.Path != "" {
				o.Place = f.Path + ":" + strconv.FormatInt(f.Line, 10)
			}
			outcomes = append(outcomes, o)
		}
	}
	switch {
	case outcomes != nil:
		return outcomes
	case r.Verdict == result.VerdictUnknown:
		return []Outcome{outcomeFor(r, limit, false, fmt.Sprintf("the verdict is unknown, limit %s: %s", failOn, r.VerdictText))}
	default:
		return []Outcome{outcomeFor(r, limit, true, fmt.Sprintf("the verdict is %s, with no finding of %s or worse", r.Verdict, failOn))}
	}
}

func checkLimit(r *result.Run, name string, m *measure, limit float64) Outcome {
	limitText := strconv.FormatFloat(limit, 'f', -1, 64)
	value := m.of(r)
	switch {
	case isBlend(r):
		return outcomeFor(r, name, false, blendMessage)
	case m == &measureCostStopped && r.Cost.StoppedShareAtMost != nil:
		return checkBounds(r, name, limit)
	case value == nil:
		hint := either(m == &measureCPUShare, `; "g1refine record" samples CPU time`, "")
		return outcomeFor(r, name, false, fmt.Sprintf("%s is unknown, limit %s: the log cannot answer this%s", m.name, limitText, hint))
	}
	text := decimal(*value)
	if m.unit != unitShare && m.unit != unitRatio {
		text += " " + m.unit
	}
	if m == &measureRate && r.Total.Rate.Basis == result.BasisEstimated || m.unit == "cards" && r.CardsPerUnit() > 1 ||
		m == &measureCostApplication && r.Cost.ApplicationEstimated {
		text += " (estimated)"
	}
	passed := (*value-limit)*float64(m.worse) <= 0
	return outcomeFor(r, name, passed, fmt.Sprintf("%s is %s, limit %s", m.name, text, limitText))
}

// checkBounds is for a log without phase rows, which only bounds the time stopped for cards.
func checkBounds(r *result.Run, name string, limit float64) Outcome {
	least, most := r.Cost.StoppedShare, *r.Cost.StoppedShareAtMost
	text, why := "at most "+decimal(most), ""
	if least != nil && *least > limit {
		text = "at least " + decimal(*least)
	} else if most > limit {
		why = ": the log cannot answer this without gc+phases=debug"
	}
	return outcomeFor(r, name, most <= limit, fmt.Sprintf("%s is %s, limit %g%s", measureCostStopped.name, text, limit, why))
}

func decimal(v float64) string { return strconv.FormatFloat(math.Round(v*1e4)/1e4, 'f', -1, 64) }
