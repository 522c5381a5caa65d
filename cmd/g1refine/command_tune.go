package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/tune"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/html"
)

type tuneCommand struct {
	Output string `short:"o" required:"" placeholder:"DIR" help:"The directory for the logs and the result. Runs that it already holds are not repeated."`

	Goal *advice.Goal `enum:"throughput,pauses,cpu" placeholder:"GOAL" help:"Improve throughput, pauses or cpu, even at a cost in another. Without it, tune keeps what is faster, or better in another way and worse in none."`
	Try  []string     `placeholder:"FLAGS" sep:"none" help:"Test just this, written as --try='FLAGS': JVM options, the path of another JDK, or both. Repeat it for more. Without any, tune searches."`

	MaxTime time.Duration `placeholder:"DURATION" help:"End within this time. A search's default is 15m, or 30 runs if those take longer."`
	Runs    *uint8        `placeholder:"N" help:"Do exactly N rounds, each with one run of each candidate. Fewer than 4 cannot tell a change from noise. By default, rounds go on until the answer is clear."`
	For     time.Duration `placeholder:"DURATION" xor:"limit" help:"End each run after this long, with SIGTERM."`
	Timeout time.Duration `placeholder:"DURATION" xor:"limit" help:"Count a longer run as hung. The default is 3 times the unchanged command's longest run, plus 30s."`

	From refine.Bound `placeholder:"TIME" help:"Judge each run from this uptime on, such as 30s, to leave out its warm-up."`
	To   refine.Bound `placeholder:"TIME" help:"Judge each run up to this uptime."`

	Score         *regexp.Regexp `placeholder:"REGEX" help:"Find the command's own measure of speed: the first group of the last match in its output. JMH's score is found without this."`
	LowerIsBetter bool           `help:"The score is a time or a cost, so a lower one is better."`

	JVM     uint16   `name:"jvm" placeholder:"N" help:"If the command starts several JVMs, judge the Nth. The default is the one that pauses most, apart from launchers and build tools."`
	Format  string   `enum:"text,json,markdown" default:"text" help:"Write text, json or markdown."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --."`
}

func (*tuneCommand) Help() string {
	return "This runs your command many times, unchanged and with candidate flags, and says which to keep.\n\n" +
		examples(
			"g1refine tune -o results -- java -jar bench.jar",
			"g1refine tune -o results --goal pauses --max-time 1h --for 60s --from 20s -- ./serve-and-load.sh",
			"g1refine tune -o results --try=-Xmn400m --try=/opt/jdk-25 --score 'ops/s=([0-9]+)' -- ./load-test.sh",
		)
}

func (c *tuneCommand) validate() error {
	switch {
	case len(afterDashes(c.Command)) == 0:
		return usageError("give the command to run, after --")
	case isStdout(c.Output):
		return usageError("-o takes a directory")
	case c.Runs != nil && *c.Runs == 0:
		return usageError("--runs takes 1 or more; 4 can tell a large change from noise")
	case c.For < 0 || c.Timeout < 0 || c.MaxTime < 0:
		return usageError("--for, --timeout and --max-time take a duration over 0, such as 60s")
	case c.From.After(c.To):
		return usageError("--from is later than --to")
	case c.LowerIsBetter && c.Score == nil:
		return usageError("--lower-is-better describes --score; JMH's scores say themselves which way is better")
	default:
		return nil
	}
}

// experiment returns the experiment that the flags describe.
func (c *tuneCommand) experiment(ctx context.Context, a *app) (*tune.Experiment, error) {
	e := &tune.Experiment{
		Dir:           c.Output,
		Command:       afterDashes(c.Command),
		MaxTime:       c.MaxTime,
		For:           c.For,
		Timeout:       c.Timeout,
		From:          c.From,
		To:            c.To,
		Score:         c.Score,
		LowerIsBetter: c.LowerIsBetter,
		JVM:           int(c.JVM),
		Files:         &a.files,
	}
	if c.Goal != nil {
		e.Goal = *c.Goal
	}
	if c.Runs != nil {
		e.Rounds = int(*c.Runs)
	}
	for _, text := range c.Try {
		candidate, err := tune.ParseCandidate(ctx, text)
		if err != nil {
			return nil, usageError(fmt.Sprintf("--try=%q: %v", text, err))
		}
		e.Candidates = append(e.Candidates, candidate)
	}

	e.Tell = func(message string) {
		a.progress.stop()
		a.log.Info().Msg(report.Plain(message))
	}
	began := time.Now()
	e.Progress = func(step string, whole time.Duration) {
		if a.Quiet || a.LogFormat != "text" || !isTerminal(a.stderr) {
			e.Tell(fmt.Sprintf("%s: %s", time.Since(began).Round(time.Second), step))
		} else {
			a.progress.startTimed(a.stderr, report.Plain(step), began, whole)
		}
	}
	return e, nil
}

func (c *tuneCommand) Run(ctx context.Context, a *app) error {
	if err := c.validate(); err != nil {
		return err
	}
	e, err := c.experiment(ctx, a)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath(e.Command[0]); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return cannotRun(e.Command[0], err)
	}
	release, err := e.Claim()
	if err != nil {
		return err
	}
	defer release()

	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	outcome, err := e.Run(ctx)
	a.progress.stop()
	if err == nil {
		return c.publish(a, outcome)
	}
	if signal, wasSignalled := errors.AsType[exitError](context.Cause(ctx)); wasSignalled {
		message := "stopped; the finished runs are in " + c.Output + ", and the same command goes on from there"
		return exitError{signal.status, message}
	}
	return err
}

// publish writes the result file, the page and the answer. It tries all three, so that one failure does not lose all.
func (c *tuneCommand) publish(a *app, o *tune.Outcome) error {
	jsonErr := a.write(filepath.Join(c.Output, tune.ResultFile), func(w io.Writer) error {
		return report.Experiment(w, &o.Comparison, report.Style{Format: report.JSON})
	})
	page := filepath.Join(c.Output, tune.PageFile)
	pageErr := a.write(page, func(w io.Writer) error {
		return html.Comparisons(w, []compare.Comparison{o.Comparison}, o.Finalists)
	})
	if pageErr == nil {
		a.log.Info().Msg(report.Plain("all figures, with charts, are in " + page))
	}
	answerErr := report.Experiment(a.stdout, &o.Comparison, a.style("", c.Format))
	return cmp.Or(jsonErr, pageErr, answerErr)
}
