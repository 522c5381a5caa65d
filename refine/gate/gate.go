// Package gate holds runs to limits and to a baseline, for use in continuous integration.
//
// [Check] returns an [Outcome] for each run and limit. A limit that a log cannot answer fails, since a gate that passes
// for lack of data would hide the day on which the logging broke. The rules for baselines are in baseline.go.
package gate

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/internal/measure"
	"github.com/g1refine/g1refine/refine/result"
)

// Limits are what [Check] holds runs to. A limit that is nil or empty is not checked.
type Limits struct {
	// FailOn fails a run that has a finding of this severity or worse.
	FailOn result.Severity
	// MaxStoppedShare limits the share of a run's time that GC pauses spend on cards, from 0 to 1.
	MaxStoppedShare *float64
	// MaxApplicationShare limits the time that application threads spend refining, in CPUs.
	MaxApplicationShare *float64
	// MinRate limits the mean refinement rate, in cards per millisecond.
	MinRate *float64
	// MaxMutatorShare limits the application threads' share of all refined cards, from 0 to 1.
	MaxMutatorShare *float64
	// MaxBacklog limits the most unrefined cards that any pause found.
	MaxBacklog *float64
	// MaxOverBudget limits the time that all pauses spent on unrefined cards, as a multiple of G1's budget for that.
	MaxOverBudget *float64
	// MaxCPUShare limits the refinement threads' share of all CPUs' time, from 0 to 1.
	MaxCPUShare *float64

	// Required has the paths or globs whose files must each have a run. A file that was merely found need not.
	Required []string

	// Baseline is an earlier result. Tolerance is how much worse than it a run may be: 0.25 is 25%.
	Baseline  *result.Result
	Tolerance float64
}

// numericLimit is a bound on one figure. It is a minimum or a maximum, whichever way the figure gets worse.
type numericLimit struct {
	// name is the limit's flag on the command line.
	name    string
	measure *measure.Measure
	bound   *float64
}

// numeric returns the numeric limits that are set.
func (l *Limits) numeric() []numericLimit {
	all := []numericLimit{
		{"max-stopped-share", measure.CostInPauses, l.MaxStoppedShare},
		{"max-application-share", measure.CostInApplication, l.MaxApplicationShare},
		{"min-rate", measure.Rate, l.MinRate},
		{"max-mutator-share", measure.MutatorShare, l.MaxMutatorShare},
		{"max-backlog", measure.PeakBacklog, l.MaxBacklog},
		{"max-over-budget", measure.OverBudget, l.MaxOverBudget},
		{"max-cpu-share", measure.RefinementCPUShare, l.MaxCPUShare},
	}
	return slices.DeleteFunc(all, func(limit numericLimit) bool { return limit.bound == nil })
}

// HasOwnLimit reports whether there is anything to check besides the baseline.
func (l *Limits) HasOwnLimit() bool { return l.FailOn != "" || len(l.numeric()) > 0 }

// Outcome is one limit, held against one run or input.
type Outcome struct {
	// Subject names the run. Place is its file, with a line where there is one.
	Subject, Place string
	// File is the run's file, or the name of its set of rotated files. It stays the same as a log rotates.
	File string
	// Limit is the limit's name, as on the command line.
	Limit  string
	Passed bool
	// Skipped marks a run of the baseline that is not among the inputs. It counts as passed.
	Skipped bool
	// Message is a clause with the value and the limit.
	Message string
}

// These are the names of the checks that are no numeric limit.
const (
	failOnLimit   = "fail-on"
	inputLimit    = "input"
	baselineLimit = "baseline"
)

const interleavedMessage = "the log mixes several JVMs or is out of order, so it cannot be held to a limit"

// Check holds every run to the limits. An input that could not be read fails too.
func Check(current *result.Result, limits Limits) []Outcome {
	var outcomes []Outcome
	numeric := limits.numeric()
	for _, run := range current.Runs {
		if limits.FailOn != "" {
			outcomes = append(outcomes, checkFindings(run, limits.FailOn)...)
		}
		for _, limit := range numeric {
			passed, message := limit.check(run)
			outcomes = append(outcomes, newOutcome(run, limit.name, passed, message))
		}
	}
	outcomes = append(outcomes, checkInputs(current, &limits)...)
	if outcomes == nil && len(current.Runs) == 0 {
		outcomes = append(outcomes, Outcome{
			Subject: "no run", Place: "all inputs", Limit: inputLimit,
			Message: "there are no refinement lines to check",
		})
	}
	if limits.Baseline != nil {
		outcomes = checkBaseline(outcomes, current, limits.Baseline, limits.Tolerance)
	}
	return outcomes
}

// Brief returns a copy of a run with only what [Check] reads, and its advice on logging.
// That takes a small part of the memory.
func (l *Limits) Brief(run *result.Run) *result.Run {
	brief := BaselineBrief(run)
	if l.MaxStoppedShare != nil || l.MaxApplicationShare != nil {
		brief.Cost = run.Cost
	}
	brief.SuggestedLogging = run.SuggestedLogging
	brief.NotLogged = run.NotLogged
	if l.MaxCPUShare != nil {
		brief.CPU = run.CPU
	}
	if l.FailOn == "" {
		return brief
	}
	if run.Verdict == result.VerdictUnknown {
		brief.VerdictText = run.VerdictText
	}
	for _, f := range run.Findings {
		brief.Findings = append(brief.Findings,
			result.Finding{ID: f.ID, Severity: f.Severity, Title: f.Title, Path: f.Path, Line: f.Line})
	}
	return brief
}

func newOutcome(run *result.Run, limit string, passed bool, message string) Outcome {
	o := Outcome{Subject: "run " + strconv.Itoa(run.Number), Limit: limit, Passed: passed, Message: message}
	if run.Test != nil {
		o.Subject += ", " + run.Title()
	}
	if len(run.Sources) > 0 {
		o.Place = run.Sources[0]
		o.File = run.Sources[0]
	}
	if len(run.Sources) > 1 {
		o.File = input.SetName(o.File)
	}
	return o
}

// checkFindings returns a failure for each finding that is severe enough, or else one outcome for the verdict.
func checkFindings(run *result.Run, failOn result.Severity) []Outcome {
	if run.Interleaved {
		return []Outcome{newOutcome(run, failOnLimit, false, interleavedMessage)}
	}
	var failures []Outcome
	for _, f := range run.Findings {
		if f.Severity.Compare(failOn) < 0 {
			continue
		}
		failure := newOutcome(run, failOnLimit, false, fmt.Sprintf("%s (%s): %s", f.ID, f.Severity, f.Title))
		if f.Path != "" {
			failure.Place = f.Path + ":" + strconv.FormatInt(f.Line, 10)
		}
		failures = append(failures, failure)
	}
	if failures != nil {
		return failures
	}
	if run.Verdict == result.VerdictUnknown {
		return []Outcome{newOutcome(run, failOnLimit, false, "the verdict is unknown: "+run.VerdictText)}
	}
	message := fmt.Sprintf("the verdict is %s, and no finding has the severity %s or worse", run.Verdict, failOn)
	return []Outcome{newOutcome(run, failOnLimit, true, message)}
}

// check holds one run to the limit. Its message gives the value in the unit of the limit, so a share is from 0 to 1.
func (l numericLimit) check(run *result.Run) (passed bool, message string) {
	if run.Interleaved {
		return false, interleavedMessage
	}
	if l.measure == measure.CostInPauses && run.Cost.StoppedShareAtMost != nil {
		return l.checkRange(run.Cost.StoppedShare, *run.Cost.StoppedShareAtMost)
	}
	value := l.measure.Of(run)
	if value == nil {
		message = l.message("unknown") + ", so the log cannot answer this"
		if l.measure == measure.RefinementCPUShare {
			message += `; "g1refine record" measures CPU time`
		}
		return false, message
	}
	text := strings.TrimSpace(fourDecimals(*value) + " " + measure.UnitName(l.measure.Unit))
	if isEstimated(l.measure, run) {
		text += " (estimated)"
	}
	return isWithin(l.measure, *value, *l.bound), l.message(text)
}

// checkRange is for a log without the pauses' phases, which gives only a range for their time on cards.
// The least may be unknown.
func (l numericLimit) checkRange(least *float64, most float64) (passed bool, message string) {
	switch {
	case most <= *l.bound:
		return true, l.message("at most " + fourDecimals(most))
	case least != nil && *least > *l.bound:
		return false, l.message("at least " + fourDecimals(*least))
	default:
		const why = ", so the log cannot answer this without gc+phases=debug"
		return false, l.message("at most "+fourDecimals(most)) + why
	}
}

func (l numericLimit) message(value string) string {
	bound := strconv.FormatFloat(*l.bound, 'f', -1, 64)
	return fmt.Sprintf("the %s is %s, and the limit is %s", l.measure.Name, value, bound)
}

// isWithin reports whether a value is no worse than a bound.
func isWithin(m *measure.Measure, value, bound float64) bool {
	return (value-bound)*m.Worse.Sign() <= 0
}

// isEstimated reports whether a figure that the run has is worked out from others, and not logged.
func isEstimated(m *measure.Measure, run *result.Run) bool {
	switch m {
	case measure.Rate:
		return run.Total.Rate.Basis == result.BasisEstimated
	case measure.PeakBacklog:
		return run.CardsPerUnit() > 1
	case measure.CostInApplication:
		return run.Cost.ApplicationEstimated
	default:
		return false
	}
}

func fourDecimals(v float64) string { return strconv.FormatFloat(math.Round(v*1e4)/1e4, 'f', -1, 64) }

// checkInputs fails each input that could not be read, and each required one that gave no run.
func checkInputs(current *result.Result, limits *Limits) []Outcome {
	setsWithRuns := map[string]bool{}
	for _, in := range current.Inputs {
		if in.NoRun == nil {
			setsWithRuns[setOf(in.Path)] = true
		}
	}
	isRequired := namedBy(limits.Required)
	// The baseline alone asks only that a file is no worse than it was, and [checkLostLines] sees to that.
	inBaseline := map[string]bool{}
	if limits.Baseline != nil && !limits.HasOwnLimit() {
		for _, in := range limits.Baseline.Inputs {
			inBaseline[input.LogName(in.Name)] = true
		}
	}

	var outcomes []Outcome
	for _, in := range current.Inputs {
		failure := Outcome{Subject: in.Name, Place: in.Path, Limit: inputLimit}
		switch {
		case in.Error != nil:
			failure.Message = "it could not be read: " + *in.Error
		case setsWithRuns[setOf(in.Path)] || !isRequired(in.Path):
			continue
		case in.Reason != nil && !inBaseline[input.LogName(in.Name)]:
			failure.Message = "it has no refinement lines, so it cannot be held to a limit"
		case in.NoRun.Code == result.ReasonOutOfRange:
			failure.Message = "it has no refinement lines in the time range, so it cannot be held to a limit"
		default:
			continue
		}
		outcomes = append(outcomes, failure)
	}
	return outcomes
}

// setOf returns the name of the set of rotated files that a path belongs to.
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
		if named[setOf(path)] {
			return true
		}
		isInArchive := strings.Contains(path, "!/")
		return !isInArchive && slices.ContainsFunc(globs, func(glob string) bool {
			return doublestar.PathMatchUnvalidated(glob, filepath.Clean(path))
		})
	}
}
