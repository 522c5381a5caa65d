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
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/html"
)

type tuneCommand struct {
	Output        string         `short:"o" required:"" placeholder:"DIR" help:"Where the logs and the result go. Rounds that it holds already are not done again."`
	Goal          *compare.Goal  `enum:"throughput,pauses,cpu" placeholder:"GOAL" help:"What you want: one of ${enum}. Without it, whatever is faster, or cheaper at no cost."`
	MaxTime       time.Duration  `placeholder:"DURATION" help:"End within this time (default for a search: 15m, or 30 runs if they take longer)."`
	Try           []string       `placeholder:"FLAGS" sep:"none" help:"Try just this, as --try='FLAGS': JVM options, the path of another JDK, or both. Repeat it for more. Without any, tune searches."`
	Runs          *uint8         `placeholder:"N" help:"Runs that decide on a side (default: 4, and up to 30 while in doubt). Fewer than 4 cannot tell a change from noise."`
	For           time.Duration  `placeholder:"DURATION" xor:"limit" help:"End each run after this long, by SIGTERM."`
	Timeout       time.Duration  `placeholder:"DURATION" xor:"limit" help:"Take a longer run for hung (default: 3 times the command's own, and 30s)."`
	From          refine.Bound   `placeholder:"TIME" help:"Leave out warm-up: judge each run from this uptime (30s)."`
	To            refine.Bound   `placeholder:"TIME" help:"Judge each run up to this uptime."`
	Score         *regexp.Regexp `placeholder:"REGEX" help:"Your own figure: the first group of the last match in the output. JMH's is found without this."`
	LowerIsBetter bool           `help:"The score is a time or a cost."`
	JVM           uint16         `name:"jvm" placeholder:"N" help:"Of several JVMs, judge the Nth to start (default: the one that pauses most, and is no build tool)."`
	Format        string         `enum:"text,json,markdown" default:"text" help:"One of ${enum}."`
	Command       []string       `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --."`
}

func (*tuneCommand) Help() string {
	return examples(
		"g1refine tune -o results -- java -jar bench.jar",
		"g1refine tune -o results --goal pauses --max-time 1h --for 60s --from 20s -- ./serve-and-load.sh",
		"g1refine tune -o results --try=-Xmn400m --try=/opt/jdk-25 --score 'ops/s=([0-9]+)' -- ./load-test.sh",
	)
}

func (c *tuneCommand) experiment(ctx context.Context, a *app) (*tune.Experiment, error) {
	e := &tune.Experiment{
		Dir: c.Output, Command: afterDashes(c.Command), Goal: *cmp.Or(c.Goal, new(compare.Goal)), Runs: int(*cmp.Or(c.Runs, new(uint8))), MaxTime: c.MaxTime,
		For: c.For, Timeout: c.Timeout, From: c.From, To: c.To, Score: c.Score, LowerIsBetter: c.LowerIsBetter, JVM: int(c.JVM), Files: &a.files,
	}
	e.Tell = func(line string) {
		a.progress.stop()
		a.log.Info().Msg(report.Plain(line))
	}
	began := time.Now()
	e.Progress = func(step string, whole time.Duration) {
		if a.Quiet || a.LogFormat != "text" || !isTerminal(a.stderr) {
			e.Tell(fmt.Sprintf("%s: %s", time.Since(began).Round(time.Second), step))
		} else {
			a.progress.startTimed(a.stderr, report.Plain(step), began, whole)
		}
	}
	switch {
	case len(e.Command) == 0:
		return nil, usageError("give the command to run, after --")
	case isStdout(c.Output):
		return nil, usageError("-o takes a directory")
	case c.Runs != nil && *c.Runs == 0:
		return nil, usageError("--runs takes 1 or more; 4 can tell a large change from noise")
	case c.For < 0 || c.Timeout < 0 || c.MaxTime < 0:
		return nil, usageError("--for, --timeout and --max-time take a duration over 0, such as 60s")
	case c.From.After(c.To):
		return nil, usageError("--from is later than --to")
	case c.LowerIsBetter && c.Score == nil:
		return nil, usageError("--lower-is-better describes --score; JMH's scores say themselves which way is better")
	}
	for _, text := range c.Try {
		candidate, err := tune.ParseCandidate(ctx, text)
		if err != nil {
			return nil, usageError(fmt.Sprintf("--try=%q: %v", text, err))
		}
		e.Candidates = append(e.Candidates, candidate)
	}
	return e, nil
}

func (c *tuneCommand) Run(ctx context.Context, a *app) error {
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
	if exit, isSignalled := errors.AsType[exitError](context.Cause(ctx)); isSignalled && err != nil {
		return exitError{exit.status, "stopped; the finished runs are in " + c.Output + ", and the same command goes on from there"}
	} else if err != nil {
		return err
	}
	return c.publish(a, outcome)
}

// publish tries every output, so that one that fails does not cost the answer.
func (c *tuneCommand) publish(a *app, o *tune.Outcome) error {
	page := filepath.Join(c.Output, tune.PageFile)
	jsonErr := a.write(filepath.Join(c.Output, tune.ResultFile), func(w io.Writer) error {
		return report.Advice(w, &o.Comparison, report.Style{Format: report.JSON})
	})
	pageErr := a.write(page, func(w io.Writer) error { return html.Comparisons(w, []compare.Comparison{o.Comparison}, o.Finalists) })
	if pageErr == nil {
		a.log.Info().Msg(report.Plain("all figures, with charts: " + page))
	}
	return cmp.Or(jsonErr, pageErr, report.Advice(a.stdout, &o.Comparison, a.style("", c.Format)))
}
