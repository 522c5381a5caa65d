package main

// This file has what commands say on stderr about their inputs, and the exit status that follows from it.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report"
)

// maxMessages is how many messages with the same code are printed without --verbose.
const maxMessages = 5

// tell prints messages about files. Past the first few with one code, it only counts the rest.
func (a *app) tell(level zerolog.Level, messages []result.Warning) {
	counts := map[string]int{}
	for _, m := range messages {
		counts[m.Code]++
		if counts[m.Code] > maxMessages && !a.Verbose {
			continue
		}
		event := a.log.WithLevel(level).Str("code", m.Code).Str("path", m.Path)
		if m.Line > 0 {
			event = event.Int64("line", m.Line)
		}
		event.Msg(report.Plain(m.Message))
	}
	if a.Verbose {
		return
	}
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		if more := counts[code] - maxMessages; more > 0 {
			a.log.WithLevel(level).Str("code", code).
				Msgf("the same goes for %s [%s]; --verbose lists them", units.Plural(more, "more file"), code)
		}
	}
}

// tellFaults prints what was wrong with the inputs, and which JVMs in them were left out.
func (a *app) tellFaults(res *result.Result) {
	var unreadable []result.Warning
	for _, in := range res.Inputs {
		if in.Error != nil {
			unreadable = append(unreadable, messageAbout(in.Path, result.ReasonUnreadable, *in.Error))
		} else if a.Verbose {
			a.log.Debug().Str("path", in.Path).
				Msgf("%s has %d lines, %d of them on refinement", report.Plain(in.Path), in.Lines, in.RefinementLines)
		}
	}
	warnings := slices.Clone(res.Warnings)
	for i, w := range warnings {
		warnings[i].Message = report.Warning(&w) + " [" + w.Code + "]"
	}
	a.tell(zerolog.ErrorLevel, unreadable)
	a.tell(zerolog.WarnLevel, warnings)
	a.tellHelpers(res)
}

// helperNames has what one helper of each role is called in a message.
var helperNames = map[result.HelperRole]string{
	result.HelperLauncher:  "launcher",
	result.HelperBuildTool: "compiler or build tool",
	result.HelperProbe:     "check of the JDK's version",
	result.HelperAgent:     "idle jtreg agent",
}

// tellHelpers says, in one message for all inputs, how many helper JVMs were left out.
func (a *app) tellHelpers(res *result.Result) {
	total := 0
	counts := map[result.HelperRole]int{}
	for _, in := range res.Inputs {
		for _, helper := range in.Helpers {
			total++
			counts[helper.Role]++
		}
	}
	if total == 0 {
		return
	}
	var kinds []string
	for _, role := range slices.Sorted(maps.Keys(counts)) {
		if name, isKnown := helperNames[role]; isKnown {
			kinds = append(kinds, name+": "+units.Count(counts[role]))
		}
	}
	message := "left out " + units.Plural(total, "helper JVM") + " that ran no test or application"
	if len(kinds) > 0 {
		message += " (" + strings.Join(kinds, ", ") + ")"
	}
	a.log.Info().Str("code", "helpers").Msg(message + "; --helpers includes them")
}

// tellOtherRecordedLogs points from the file that was named to "g1refine record" to those of the same
// command's other JVMs, such as JMH's later forks. It says nothing for any other path.
func (a *app) tellOtherRecordedLogs(path string) {
	const shown = 5
	others := recording.OtherLogs(path)
	if len(others) == 0 {
		return
	}
	if more := len(others) - shown; more > 0 {
		others = append(others[:shown], units.Plural(more, "more file"))
	}
	message := "other JVMs were recorded beside " + path + ", in " + units.List(others) +
		"; name those files to read them"
	a.log.Info().Str("code", "other-logs").Msg(report.Plain(message))
}

// tellMissingLogging says what more the first run that lacks something should log. It is for outputs that
// have no place to say so themselves.
func (a *app) tellMissingLogging(res *result.Result) {
	lacksLines := func(run *result.Run) bool { return run.SuggestedLogging != nil }
	// Without any refinement lines, conclude gives the option instead.
	if i := slices.IndexFunc(res.Runs, lacksLines); i >= 0 && hasRefinementLines(res) {
		a.log.Info().Msg(report.LoggingAdvice(res.Runs[i]))
	}
}

// messageAbout makes a message about a whole file, for [app.tell].
func messageAbout(path string, code result.ReasonCode, text string) result.Warning {
	name := path
	if path == "-" {
		name = "stdin"
	}
	return result.Warning{Code: string(code), Path: path, Message: name + ": " + text}
}

// tellInputsWithoutRun names each input that gave no run because of what is in it. lacking is what the
// command looked for. The messages are errors if no input gave a run, and otherwise warnings.
func (a *app) tellInputsWithoutRun(res *result.Result, lacking string) {
	level := zerolog.ErrorLevel
	switch res.WhyNoRuns() {
	case "":
		level = zerolog.WarnLevel
	case result.ReasonOutOfRange, result.ReasonNotChosen:
		return // There are runs, and the options are what is wrong.
	default:
	}
	var messages []result.Warning
	for _, in := range res.Inputs {
		if in.NoRun == nil {
			continue
		}
		switch in.NoRun.Code {
		case result.ReasonUnreadable, result.ReasonOutOfRange, result.ReasonHelpersOnly:
			// tellFaults has said so.
		case result.ReasonNotChosen, result.ReasonNoNewLines:
			// Nothing is wrong with the file.
		default:
			messages = append(messages, messageAbout(in.Path, in.NoRun.Code, "no "+lacking+": "+in.NoRun.Message))
		}
	}
	a.tell(level, messages)
}

func hasRefinementLines(res *result.Result) bool {
	return slices.ContainsFunc(res.Inputs, func(in result.Input) bool { return in.RefinementLines > 0 })
}

// conclude is [app.concludeOnPauses] for a command that is asked about refinement. If only pauses were
// logged, the command has shown those, so its status comes with a hint rather than an error.
func (a *app) conclude(res *result.Result, opts refine.Options) error {
	if err := a.concludeOnPauses(res, opts); err != nil || hasRefinementLines(res) {
		return err
	}
	a.log.Info().Msg("there are no refinement lines, because the log level is too low; to log them, run the JVM with " +
		logOptionFor(res))
	return exitError{status: exitNoRefinement}
}

// concludeOnPauses explains the inputs that gave no run, and returns the exit status of a command that any
// run can answer, even one with nothing but pauses.
func (a *app) concludeOnPauses(res *result.Result, opts refine.Options) error {
	const lacking = "refinement lines"
	a.tellInputsWithoutRun(res, lacking)
	return noRunStatus(res, opts, lacking)
}

// noRunStatus returns the error with which a command ends if it has no run, or if an input could not be
// read. lacking is what the command looked for.
func noRunStatus(res *result.Result, opts refine.Options, lacking string) error {
	if err := unreadableStatus(res); err != nil {
		return err
	}
	var message string
	switch res.WhyNoRuns() {
	case "":
		return nil
	case result.ReasonNotChosen:
		return usageError(fmt.Sprintf("there is no run %d; without --run, the output has each run's number", opts.Run))
	case result.ReasonOutOfRange:
		message = "no " + lacking + " lie between --from and --to"
	case result.ReasonNoInput:
		message = "no log files were found; to make one, run the JVM with " + refine.LogOption
	case result.ReasonForksFailed:
		message = "there is nothing to analyse until JMH can start its forks; its output says why it could not"
	case result.ReasonHelpersOnly:
		message = "only helper JVMs logged anything; to analyse those, add --helpers"
	default:
		message = "to get " + lacking + ", run the JVM with " + logOptionFor(res) + `, or use "g1refine record"`
	}
	return exitError{exitNoRefinement, message}
}

// logOptionFor returns the logging option to suggest. A harness needs its JVMs to log to standard output.
func logOptionFor(res *result.Result) string {
	if slices.ContainsFunc(res.Inputs, func(in result.Input) bool { return in.IsHarnessOutput }) {
		return refine.ConsoleLogOption
	}
	return refine.LogOption
}

// unreadableStatus returns the exit status for an input that could not be read, if there is one.
// [app.tellFaults] has named that input.
func unreadableStatus(res *result.Result) error {
	if slices.ContainsFunc(res.Inputs, func(in result.Input) bool { return in.Error != nil }) {
		return exitError{status: exitInputOutput}
	}
	return nil
}

// concludeWithoutPauses is for the pauses command. It explains the inputs that gave no pause, and returns
// the exit status if there is no pause at all or an input could not be read.
func (a *app) concludeWithoutPauses(res *result.Result, opts refine.Options) error {
	const lacking = "G1 pauses"
	isRangeSet := opts.From.IsSet() || opts.To.IsSet()
	hasPausesIn := map[string]bool{}
	for _, run := range res.Runs {
		if run.Pauses == nil {
			continue
		}
		for _, path := range run.Sources {
			hasPausesIn[path] = true
		}
	}

	// A log level that is too low for refinement is not why pauses are missing, so such a file gets the
	// same message as one whose runs have no pause.
	explained := *res
	explained.Inputs = slices.Clone(res.Inputs)
	noPause := &result.Reason{
		Code: "no-pauses", Message: "none happened, the collector is not G1, or the log lacks the tag gc",
	}
	for i, in := range explained.Inputs {
		hasRunsWithoutPauses := in.NoRun == nil && !hasPausesIn[in.Path] && !isRangeSet
		if hasRunsWithoutPauses || in.NoRun != nil && in.NoRun.Code == result.ReasonLevelTooLow {
			explained.Inputs[i].NoRun = noPause
		}
	}
	a.tellInputsWithoutRun(&explained, lacking)
	if err := noRunStatus(&explained, opts, lacking); err != nil || len(hasPausesIn) > 0 {
		return err
	}
	return exitError{exitNoRefinement, "no " + lacking + " lie between --from and --to"}
}
