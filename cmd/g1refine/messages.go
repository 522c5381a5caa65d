package main

import (
	"fmt"
	"slices"

	"github.com/rs/zerolog"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

// maxMessages is how many messages of one sort are printed without --verbose.
const maxMessages = 5

// limiter sums up the messages of a sort past the first few.
type limiter struct {
	app    *app
	level  zerolog.Level
	codes  []string
	counts map[string]int
}

func (a *app) limited(level zerolog.Level) *limiter {
	return &limiter{app: a, level: level, counts: map[string]int{}}
}

func (l *limiter) add(code, path string, line int64, message string) {
	l.counts[code]++
	if l.counts[code] == 1 {
		l.codes = append(l.codes, code)
	}
	if l.counts[code] > maxMessages && !l.app.Verbose {
		return
	}
	event := l.app.log.WithLevel(l.level).Str("code", code).Str("path", path)
	if line > 0 {
		event = event.Int64("line", line)
	}
	event.Msg(report.Plain(message))
}

func (l *limiter) finish() {
	for _, code := range l.codes {
		if more := l.counts[code] - maxMessages; more > 0 && !l.app.Verbose {
			l.app.log.WithLevel(l.level).Str("code", code).Msgf("and %d more files like these (%s); --verbose lists them", more, code)
		}
	}
}

// tellFaults prints what was wrong with the inputs.
func (a *app) tellFaults(res *result.Result) {
	errs, warnings := a.limited(zerolog.ErrorLevel), a.limited(zerolog.WarnLevel)
	for _, in := range res.Inputs {
		if in.Error != nil {
			errs.add("unreadable", in.Path, 0, in.Path+": "+*in.Error)
		} else if a.Verbose {
			a.log.Debug().Str("path", in.Path).Msgf("%s: %d lines, %d on refinement", report.Plain(in.Path), in.Lines, in.RefinementLines)
		}
	}
	for i, w := range res.Warnings {
		warnings.add(w.Code, w.Path, w.Line, report.Warning(&res.Warnings[i])+" ["+w.Code+"]")
	}
	errs.finish()
	warnings.finish()
}

// tellMissingLogging is for outputs that have no place to say it.
func (a *app) tellMissingLogging(res *result.Result) {
	if i := slices.IndexFunc(res.Runs, func(r *result.Run) bool { return r.SuggestedLogging != nil }); i >= 0 && hasRefinementLines(res) {
		run := res.Runs[i]
		a.log.Info().Msg(report.Plain(fmt.Sprintf("%s: %s For the rest, run the JVM with %s",
			run.Title(), run.Notes[len(run.Notes)-1], *run.SuggestedLogging)))
	}
}

func sourcesOf(runs []*result.Run) map[string]bool {
	paths := map[string]bool{}
	for _, run := range runs {
		for _, path := range run.Sources {
			paths[path] = true
		}
	}
	return paths
}

func inputName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

func (a *app) tellReasons(res *result.Result, level zerolog.Level) {
	inRuns := sourcesOf(res.Runs)
	reasons := a.limited(level)
	for _, in := range res.Inputs {
		if in.Reason != nil && !inRuns[in.Path] {
			reasons.add(in.Reason.Code, in.Path, 0, inputName(in.Path)+": no refinement lines: "+in.Reason.Message)
		}
	}
	reasons.finish()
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
		a.tellReasons(res, zerolog.WarnLevel)
		return unreadableStatus(res)
	}
	isOutOfRange := slices.ContainsFunc(res.Warnings, func(w result.Warning) bool { return w.Code == "out-of-range" })
	mayHaveRuns := hasRefinementLines(res) || opts.Run > 1 && slices.ContainsFunc(res.Inputs, func(in result.Input) bool {
		return in.Reason != nil && in.Reason.Code == "level-too-low"
	})
	if !isOutOfRange && !mayHaveRuns {
		a.tellReasons(res, zerolog.ErrorLevel)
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
