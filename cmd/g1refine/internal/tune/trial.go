package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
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
	round int
	// run is that of the JVM which is judged.
	run     *result.Run
	score   *score
	crashes []string
}

// failure is a fault of the command, and not of the experiment. It reads as a clause about the command.
type failure string

func (f failure) Error() string { return string(f) }

func (e *Experiment) storedOrNew(ctx context.Context, c Candidate, round int, step string) (*trial, error) {
	dir, t := e.trialDir(c, round), &trial{round: round}
	if err := readJSON(filepath.Join(dir, receiptFile), &t.receipt); err == nil {
		e.recalled++
		return t, e.readTrial(ctx, dir, t)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	e.Progress(step+": "+c.label(), e.forecast)
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		t.receipt, err = e.launch(ctx, c, dir)
	}
	if err == nil { // a run that cannot be read is not finished
		err = e.readTrial(ctx, dir, t)
	}
	if err != nil {
		return nil, err
	}
	return t, e.writeJSON(filepath.Join(dir, receiptFile), t.receipt)
}

// yields reports whether an option is to give way to a JVM's own, which keeps sizes off the build tools: they set theirs,
// and do not start with -Xms over -Xmx. A young generation that the judged JVM sets itself has to be overruled.
func (e *Experiment) yields(option string) bool {
	if len(e.base) == 0 || e.judged.isBuildTool() || !slices.ContainsFunc(e.base[0].Programs, program.isBuildTool) {
		return false
	}
	own := setUp{e.base[0].run}
	return slices.ContainsFunc(settingsOf(option), func(s setting) bool {
		return strings.HasSuffix(s.name, "HeapSize") || strings.HasSuffix(s.name, "NewSize") && !own.isSet("NewSize") && !own.isSet("MaxNewSize")
	})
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
		Command: command, Env: env, Flags: slices.DeleteFunc(c.options(), e.yields), ExtraFlags: flagNames(append([]Candidate{c}, e.Candidates...)...),
		Defaults: slices.DeleteFunc(c.options(), func(option string) bool { return !e.yields(option) }),
		Log:      log, Limit: e.limit(), Isolate: true, Stdout: printed, Stderr: printed,
	}
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeLeft(), errOutOfTime)
	defer cancel()
	began := time.Now()
	outcome, err := launch.Run(ctx)
	elapsed := time.Since(began)
	r := receipt{Seconds: elapsed.Seconds(), WasStopped: outcome.WasStopped}
	for _, log := range outcome.Logs {
		r.Logs, r.Programs = append(r.Logs, filepath.Base(log.Path)), append(r.Programs, parseProgram(log.JavaCommand))
	}
	switch {
	case ctx.Err() != nil:
		return r, context.Cause(ctx)
	case err != nil:
		return r, err
	case r.WasStopped && launch.Limit != e.For:
		return r, failed(dir, "had not ended after %s, and was stopped", units.Duration(launch.Limit.Seconds()))
	case !r.WasStopped && outcome.Status != 0:
		return r, failed(dir, "ended with status %d", outcome.Status)
	case len(outcome.Logs) == 0:
		return r, failed(dir, "started no JVM that logged: it failed to start, or does not use the java launcher of JDK 9 or later with our JDK_JAVA_OPTIONS")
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

func (e *Experiment) readTrial(ctx context.Context, dir string, t *trial) error {
	printed, err := readOutput(filepath.Join(dir, outputFile), e.Score)
	if err != nil {
		return err
	}
	t.crashes = printed.crashes
	if t.WasStopped { // threads often throw as their JVM shuts down
		t.crashes = slices.DeleteFunc(t.crashes, func(crash string) bool { return strings.HasSuffix(crash, "Exception") })
	}
	if t.score, err = e.scoreOf(&printed, dir); err != nil {
		return err
	}
	if len(t.Programs) != len(t.Logs) {
		t.Programs = make([]program, len(t.Logs))
	}
	if e.judged == nil {
		if e.JVM > len(t.Logs) || len(t.Logs) == 0 {
			return failed(dir, "started %s, so there is no JVM %d to judge", units.Plural(len(t.Logs), "JVM"), max(1, e.JVM))
		}
		e.judged = judgedAt(t.Programs, e.choose(ctx, dir, t))
	}
	if e.JVM == 0 && hasUnseenDaemon([]program{e.judged.program}) {
		return failure("started only " + e.judged.Name + ", which is a client: " + unseenDaemon)
	}
	place := e.judged.placeIn(t.Programs)
	if place < 0 {
		return failed(dir, "did not start the JVM that is judged (%s)", cmp.Or(e.judged.Name, "it has no name"))
	}
	t.run, err = e.readLog(ctx, filepath.Join(dir, t.Logs[place]))
	return err
}

// choose tells a script's workload from its build tools and its clients, by name and then by who pauses most.
func (e *Experiment) choose(ctx context.Context, dir string, t *trial) int {
	if e.JVM > 0 || len(t.Logs) == 1 {
		return max(0, e.JVM-1)
	}
	weights := make([]float64, len(t.Logs))
	for i, name := range t.Logs {
		run, err := e.readLog(ctx, filepath.Join(dir, name))
		if err != nil || daemonClient.MatchString(t.Programs[i].Name) {
			weights[i] = math.Inf(-1)
			continue
		}
		if run.Pauses != nil {
			weights[i] = run.Pauses.TotalMs
		}
		if t.Programs[i].isBuildTool() {
			weights[i] = -1 / (1 + weights[i])
		}
	}
	return slices.Index(weights, slices.Max(weights))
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
	s := &score{text: strings.TrimSpace(*printed.match), lowerIsBetter: e.LowerIsBetter}
	if math.IsNaN(s.read(s.provesDecimalComma())) {
		return nil, failure(fmt.Sprintf("printed %q where --score looks, which is no number; put the pattern's first group around the number", *printed.match))
	}
	return s, nil
}
