package tune

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// trial is one finished run of the command.
type trial struct {
	receipt
	// run is that of the JVM which is judged.
	run     *result.Run
	score   *score
	crashes []string
}

// failure is a fault of the command, and not of the experiment. It reads as a clause about the command.
type failure string

func (f failure) Error() string { return string(f) }

func (e *Experiment) trialDir(c Candidate, round int) string {
	return filepath.Join(e.Dir, c.dirName(), strconv.Itoa(round+1))
}

// runTrial runs the command once, in place of any unfinished run in dir.
func (e *Experiment) runTrial(ctx context.Context, c Candidate, dir string) (trial, error) {
	if err := os.RemoveAll(dir); err != nil {
		return trial{}, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return trial{}, err
	}
	r, err := e.launch(ctx, c, dir)
	if err != nil {
		return trial{}, err
	}
	// A run that cannot be read is not finished: the next start tries it again.
	t, err := e.readTrial(ctx, dir, r)
	if err != nil {
		return trial{}, err
	}
	return t, e.writeJSON(filepath.Join(dir, receiptFile), r)
}

func (e *Experiment) launch(ctx context.Context, c Candidate, dir string) (receipt, error) {
	log, err := filepath.Abs(filepath.Join(dir, logFile))
	if err != nil {
		return receipt{}, err
	}
	printed, err := os.Create(filepath.Join(dir, outputFile))
	if err != nil {
		return receipt{}, err
	}
	defer func() { _ = printed.Close() }() // only the command writes to it
	command, env := c.jdk.adapt(e.Command)
	launch := jvm.Launch{
		Command: command, Env: env, Flags: c.flags, ExtraFlags: flagNames(append([]Candidate{c}, e.Candidates...)...),
		Log: log, Limit: e.limit(), Isolate: true, Stdout: printed, Stderr: printed,
	}
	began := time.Now()
	status, logs, err := launch.Run(ctx)
	elapsed := time.Since(began)
	r := receipt{Seconds: elapsed.Seconds(), WasStopped: launch.Limit > 0 && elapsed >= launch.Limit}
	for _, path := range logs {
		r.Logs = append(r.Logs, filepath.Base(path))
	}
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case err != nil:
		return r, err
	case r.WasStopped && launch.Limit != e.For:
		return r, failed(dir, "had not ended after %s, and was stopped", units.Duration(launch.Limit.Seconds()))
	case !r.WasStopped && status != 0:
		return r, failed(dir, "ended with status %d", status)
	case len(logs) == 0:
		return r, failed(dir, "started no JVM that logged: it must use the java launcher of JDK 9 or later, and keep JDK_JAVA_OPTIONS for it")
	}
	return r, nil
}

// failed adds the end of what the command printed.
func failed(dir, format string, args ...any) failure { // fmt's signature
	text, path := fmt.Sprintf(format, args...), filepath.Join(dir, outputFile)
	if printed, err := readOutput(path, nil); err == nil && printed.tail != nil {
		text += fmt.Sprintf(`; %s ends with "%s"`, path, strings.Join(printed.tail, " / "))
	}
	return failure(text)
}

func (e *Experiment) readTrial(ctx context.Context, dir string, r receipt) (t trial, err error) {
	printed, err := readOutput(filepath.Join(dir, outputFile), e.Score)
	if err != nil {
		return t, err
	}
	t.receipt, t.crashes = r, printed.crashes
	if r.WasStopped { // threads often throw as their JVM shuts down
		t.crashes = slices.DeleteFunc(t.crashes, func(crash string) bool { return strings.HasSuffix(crash, "Exception") })
	}
	t.score, err = e.scoreOf(&printed, dir)
	if err != nil {
		return t, err
	}
	if e.JVM > len(r.Logs) {
		return t, failed(dir, "started %s, so there is no JVM %d to judge", units.Plural(len(r.Logs), "JVM"), e.JVM)
	}
	if e.JVM == 0 {
		e.JVM = 1 + e.mostPaused(ctx, dir, r.Logs)
	}
	t.run, err = e.readLog(ctx, filepath.Join(dir, r.Logs[e.JVM-1]))
	return t, err
}

// mostPaused tells a script's workload from its build tool or its client.
func (e *Experiment) mostPaused(ctx context.Context, dir string, logs []string) int {
	if len(logs) == 1 {
		return 0
	}
	pausedMs := make([]float64, len(logs))
	for i, name := range logs {
		if run, err := e.readLog(ctx, filepath.Join(dir, name)); err == nil && run.Pauses != nil {
			pausedMs[i] = run.Pauses.TotalMs
		}
	}
	return slices.Index(pausedMs, slices.Max(pausedMs))
}

func (e *Experiment) readLog(ctx context.Context, path string) (*result.Run, error) {
	listing, err := input.List(ctx, []string{path}, input.Options{})
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	all, err := refine.AnalyzeListing(ctx, listing, refine.Options{From: e.From, To: e.To, Timelines: 1})
	if err != nil {
		return nil, err
	}
	if len(all.Runs) > 0 {
		return all.Runs[0], nil
	}
	switch in := all.Inputs[0]; {
	case in.Error != nil:
		return nil, fmt.Errorf("%s: %s", path, *in.Error)
	case in.Reason != nil && in.Reason.Code == "other-collector":
		return nil, failure("ran a JVM that does not use G1; -XX:+UseG1GC selects it")
	case in.Reason != nil && in.Reason.Code == "empty":
		return nil, failed(filepath.Dir(path), "ran a JVM that logged nothing: it failed to start, or -Xlog:disable undid the logging")
	case e.From.IsSet() || e.To.IsSet():
		return nil, failure("left nothing to measure between --from and --to in " + path)
	default:
		return nil, failed(filepath.Dir(path), "left nothing to measure in %s: the JVM neither collected nor refined", path)
	}
}

func (e *Experiment) scoreOf(printed *output, dir string) (*score, error) {
	switch {
	case e.Score == nil:
		return printed.jmhScore(), nil
	case printed.match == nil:
		return nil, failed(dir, "printed nothing that --score matches")
	}
	value, isNumber := parseNumber(*printed.match)
	if !isNumber {
		return nil, failure(fmt.Sprintf("printed %q where --score looks, which is no number; put the pattern's first group around the number", *printed.match))
	}
	return &score{value: value, lowerIsBetter: e.LowerIsBetter}, nil
}
