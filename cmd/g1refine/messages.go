package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

// maxMessages is how many messages of one sort are printed without --verbose.
const maxMessages = 5

// tell prints messages about files, and sums up those of a code past the first few.
func (a *app) tell(level zerolog.Level, messages []result.Warning) {
	counts := map[string]int{}
	for _, m := range messages {
		if counts[m.Code]++; counts[m.Code] > maxMessages && !a.Verbose {
			continue
		}
		event := a.log.WithLevel(level).Str("code", m.Code).Str("path", m.Path)
		if m.Line > 0 {
			event = event.Int64("line", m.Line)
		}
		event.Msg(report.Plain(m.Message))
	}
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		if more := counts[code] - maxMessages; more > 0 && !a.Verbose {
			a.log.WithLevel(level).Str("code", code).Msgf("and %d more files like these (%s); --verbose lists them", more, code)
		}
	}
}

// tellFaults prints what was wrong with the inputs.
func (a *app) tellFaults(res *result.Result) {
	var errs []result.Warning
	for _, in := range res.Inputs {
		if in.Error != nil {
			errs = append(errs, result.Warning{Code: "unreadable", Path: in.Path, Message: in.Path + ": " + *in.Error})
		} else if a.Verbose {
			a.log.Debug().Str("path", in.Path).Msgf("%s: %d lines, %d on refinement", report.Plain(in.Path), in.Lines, in.RefinementLines)
		}
	}
	warnings := slices.Clone(res.Warnings)
	for i, w := range warnings {
		warnings[i].Message = report.Warning(&w) + " [" + w.Code + "]"
	}
	a.tell(zerolog.ErrorLevel, errs)
	a.tell(zerolog.WarnLevel, warnings)
}

// tellMissingLogging is for outputs that have no place to say it.
func (a *app) tellMissingLogging(res *result.Result) {
	if i := slices.IndexFunc(res.Runs, func(r *result.Run) bool { return r.SuggestedLogging != nil }); i >= 0 && hasRefinementLines(res) {
		run := res.Runs[i]
		a.log.Info().Msg(report.LoggingAdvice(run))
	}
}

// inputsBeside returns the inputs that are no source of some runs.
func inputsBeside(res *result.Result, runs []*result.Run) []result.Input {
	isSource := map[string]bool{}
	for _, run := range runs {
		for _, path := range run.Sources {
			isSource[path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(res.Inputs), func(in result.Input) bool { return isSource[in.Path] })
}

func messageOn(in result.Input, code, text string) result.Warning {
	name := in.Path
	if name == "-" {
		name = "stdin"
	}
	return result.Warning{Code: code, Path: in.Path, Message: name + ": " + text}
}

func whyNoRuns(res *result.Result) (reasons []result.Warning) {
	for _, in := range inputsBeside(res, res.Runs) {
		if in.Reason != nil {
			reasons = append(reasons, messageOn(in, in.Reason.Code, "no refinement lines: "+in.Reason.Message))
		}
	}
	return reasons
}

func hasRefinementLines(res *result.Result) bool {
	return slices.ContainsFunc(res.Inputs, func(in result.Input) bool { return in.RefinementLines > 0 })
}

// conclude is [app.concludeOnPauses] for a command that is asked about refinement.
// Where only pauses were logged, their answer has been given, so the status comes with a hint and no error.
func (a *app) conclude(res *result.Result, opts refine.Options) error {
	if err := a.concludeOnPauses(res, opts); err != nil || hasRefinementLines(res) {
		return err
	}
	a.log.Info().Msg("no refinement lines, as the log level is too low; for them, run the JVM with " + refine.LogOption)
	return exitError{status: exitNoRefinement}
}

// concludeOnPauses explains inputs that gave no run, and returns the exit status of a command that any run can answer.
func (a *app) concludeOnPauses(res *result.Result, opts refine.Options) error {
	if len(res.Runs) > 0 {
		a.tell(zerolog.WarnLevel, whyNoRuns(res))
		return unreadableStatus(res)
	}
	isOutOfRange := slices.ContainsFunc(res.Warnings, func(w result.Warning) bool { return w.Code == "out-of-range" })
	mayHaveRuns := hasRefinementLines(res) || opts.Run > 1 && slices.ContainsFunc(res.Inputs, func(in result.Input) bool {
		return in.Reason != nil && in.Reason.Code == "level-too-low"
	})
	if !isOutOfRange && !mayHaveRuns {
		a.tell(zerolog.ErrorLevel, whyNoRuns(res))
	}
	switch err := unreadableStatus(res); {
	case err != nil:
		return err
	case isOutOfRange:
		return exitError{exitNoRefinement, "no refinement lines lie between --from and --to"}
	case mayHaveRuns:
		return usageError(fmt.Sprintf("there is no run %d; without --run, the summary shows each run's number", opts.Run))
	case len(res.Inputs) == 0:
		return exitError{exitNoRefinement, "no log files were found; to make one, run the JVM with " + refine.LogOption}
	default:
		return exitError{exitNoRefinement, "to log refinement, run the JVM with " + refine.LogOption + `, or use "g1refine record"`}
	}
}

func unreadableStatus(res *result.Result) error {
	if slices.ContainsFunc(res.Inputs, func(in result.Input) bool { return in.Error != nil }) {
		return exitError{status: exitInputOutput}
	}
	return nil
}
