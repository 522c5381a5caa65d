package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// trial is one finished run of the command.
type trial struct {
	receipt
	round int
	// run is the analysis of the JVM that is judged.
	run *result.Run
	// score is nil if the command printed none.
	score   *score
	crashes []string
}

func (t *trial) length() time.Duration { return time.Duration(t.Seconds * float64(time.Second)) }

// failure is a fault of the command, as opposed to one of tune or of the machine.
// Its text completes a sentence that starts with "The command".
type failure string

func (f failure) Error() string { return string(f) }

// failureIn returns a failure that also quotes the end of what the command printed in a trial's directory.
func failureIn(dir, text string) failure {
	path := filepath.Join(dir, outputFile)
	if printed, err := readOutput(path, nil); err == nil && printed.tail != nil {
		text += fmt.Sprintf(`; %s ends with "%s"`, path, strings.Join(printed.tail, " / "))
	}
	return failure(text)
}

// loadOrRun returns a trial from the directory, and first runs it if it is not there.
func (e *Experiment) loadOrRun(ctx context.Context, c Candidate, round int, step string) (*trial, error) {
	dir := e.trialDir(c, round)
	stored, err := readJSON[receipt](filepath.Join(dir, receiptFile))
	if err == nil {
		e.storedTrials++
		return e.readTrial(ctx, dir, round, stored)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	e.Progress(step+": "+c.label(), e.forecast)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	finished, err := e.launch(ctx, c, dir)
	if err != nil {
		return nil, err
	}
	// A trial that cannot be read gets no receipt, so that it is not taken for a finished one later.
	t, err := e.readTrial(ctx, dir, round, finished)
	if err != nil {
		return nil, err
	}
	return t, writeJSON(e, filepath.Join(dir, receiptFile), t.receipt)
}

// launch runs the command with a candidate's changes, and records its JVMs and its output in a directory.
func (e *Experiment) launch(ctx context.Context, c Candidate, dir string) (receipt, error) {
	log, err := filepath.Abs(filepath.Join(dir, logFile))
	if err != nil {
		return receipt{}, err
	}
	printed, err := os.Create(filepath.Join(dir, outputFile))
	if err != nil {
		return receipt{}, err
	}
	defer func() { _ = printed.Close() }() // Only the command writes to it.
	launch := e.launchOf(c, log, printed)
	stopAiming, err := e.aimHeapFlags(launch)
	if err != nil {
		return receipt{}, err
	}
	defer stopAiming()

	ctx, cancel := context.WithTimeoutCause(ctx, e.timeLeft(), errOutOfTime)
	defer cancel()
	began := time.Now()
	ended, err := launch.Run(ctx)
	r := receipt{Seconds: time.Since(began).Seconds(), WasStopped: ended.WasStopped}
	for _, log := range ended.Logs {
		r.Logs = append(r.Logs, filepath.Base(log.Path))
		r.Programs = append(r.Programs, parseProgram(log.JavaCommand))
	}
	switch {
	case ctx.Err() != nil:
		return r, context.Cause(ctx)
	case err != nil:
		return r, err
	case r.WasStopped && e.For == 0:
		return r, failureIn(dir, "had not ended after "+durationText(launch.Limit)+", and was stopped")
	case !r.WasStopped && ended.Status != 0:
		return r, failureIn(dir, fmt.Sprintf("ended with status %d", ended.Status))
	case len(ended.Logs) == 0:
		return r, failureIn(dir, "started no JVM that logged; either the JVM failed to start, or it is not run "+
			"by the java command of JDK 9 or later with JDK_JAVA_OPTIONS passed on")
	default:
		return r, nil
	}
}

// launchOf describes how to run the command with a candidate's changes, given where its log and its output go.
func (e *Experiment) launchOf(c Candidate, log string, printed io.Writer) *jvm.Launch {
	command, env := c.jdk.adapt(e.Command)
	return &jvm.Launch{
		Command: command,
		Env:     env,
		Flags:   c.args(),
		// The base records the given candidates' flags too, to show what their values are without the change.
		ExtraFlags: flagsToRecord(append([]Candidate{c}, e.Candidates...)...),
		Log:        log,
		Limit:      e.trialLimit(),
		Isolate:    true,
		Stdout:     printed,
		Stderr:     printed,
		Tell:       e.Tell,
	}
}

// aimHeapFlags changes a launch so that the flags which size the heap reach only the JVM that is judged. Otherwise an
// -Xms that suits the application would keep a launcher with a small -Xmx from starting. The caller must call stop
// when the command has ended.
func (e *Experiment) aimHeapFlags(launch *jvm.Launch) (stop func(), err error) {
	startsSeveralJVMs := len(e.baseTrials) > 0 && len(e.baseTrials[0].Logs) > 1
	if !startsSeveralJVMs || !slices.ContainsFunc(launch.Flags, sizesHeap) {
		return func() {}, nil
	}
	// An experimental flag must follow its unlocking, wherever it is put.
	heapArgs := filter(launch.Flags, func(arg string) bool { return sizesHeap(arg) || jvmflags.IsUnlock(arg) })
	otherArgs := slices.DeleteFunc(slices.Clone(launch.Flags), sizesHeap)
	mustOverride := e.judgedSetsAnyOf(heapArgs)

	if !canFilterArgs() || e.judged.Name == "" {
		// The next best thing is to let each JVM's own sizes win over ours. Build tools set theirs.
		if !mustOverride {
			launch.Flags = otherArgs
			launch.Defaults = heapArgs
		}
		return func() {}, nil
	}
	basePrograms := e.baseTrials[0].Programs
	f, err := startArgFilter(heapArgs, func(p program) bool { return e.judged.mayBe(p, basePrograms) })
	if err != nil {
		return nil, fmt.Errorf("cannot pass heap flags to one JVM alone: %w", err)
	}
	launch.Flags = otherArgs
	launch.Defaults = f.launcherArgs()
	if mustOverride {
		launch.Env = append(launch.Env, f.overridingVariable())
	}
	return f.close, nil
}

func sizesHeap(arg string) bool {
	return slices.ContainsFunc(jvmflags.ParseArg(arg), func(s jvmflags.Setting) bool { return s.Name.SizesHeap() })
}

// judgedSetsAnyOf reports whether the command itself gives the judged JVM a value for any flag of some arguments.
func (e *Experiment) judgedSetsAnyOf(args []string) bool {
	own := jvmflags.Of(e.baseTrials[0].run)
	for _, arg := range filter(args, sizesHeap) {
		for _, setting := range jvmflags.ParseArg(arg) {
			// A flag that the base's recording lacks may have been set.
			_, isRecorded := own.Text(setting.Name)
			isSet := own.Origin(setting.Name) != "" || own.IsSetByUser(setting.Name)
			if isSet || !isRecorded {
				return true
			}
		}
	}
	return false
}

// readTrial reads the output and the judged JVM's log of a trial that has ended.
func (e *Experiment) readTrial(ctx context.Context, dir string, round int, r receipt) (*trial, error) {
	t := &trial{receipt: r, round: round}
	printed, err := readOutput(filepath.Join(dir, outputFile), e.Score)
	if err != nil {
		return nil, err
	}
	t.crashes = printed.crashes
	if t.WasStopped {
		// Threads often throw an exception as their JVM shuts down. An error is still a crash.
		t.crashes = filter(t.crashes, func(crash string) bool { return !strings.HasSuffix(crash, "Exception") })
	}
	t.score, err = e.scoreOf(printed, dir)
	if err != nil {
		return nil, err
	}
	if len(t.Programs) != len(t.Logs) {
		t.Programs = make([]program, len(t.Logs))
	}
	if e.judged == nil {
		if err := e.chooseJVM(ctx, dir, t); err != nil {
			return nil, err
		}
	}
	index := e.judged.indexIn(t.Programs)
	if index < 0 {
		return nil, failureIn(dir, "did not start the JVM that is judged ("+cmp.Or(e.judged.Name, "it has no name")+")")
	}
	t.run, err = e.readLog(ctx, filepath.Join(dir, t.Logs[index]))
	if err != nil {
		return nil, err
	}
	return t, nil
}

// chooseJVM settles which JVM is judged, from the base's first trial. Unless the user has chosen, it is the one that
// pauses most among those that are no helpers.
func (e *Experiment) chooseJVM(ctx context.Context, dir string, t *trial) error {
	if e.JVM > len(t.Logs) || len(t.Logs) == 0 {
		return failureIn(dir, fmt.Sprintf("started %s, so there is no JVM %d to judge",
			units.Plural(len(t.Logs), "JVM"), max(1, e.JVM)))
	}
	if e.JVM > 0 {
		e.judged = judgedAt(t.Programs, e.JVM-1)
		return nil
	}
	roles := harness.Roles(namesOf(t.Programs))
	chosen, mostPausedMs := 0, math.Inf(-1)
	for i, name := range t.Logs {
		if roles[i] != result.NoHelper || len(t.Logs) == 1 || isDaemonClient(t.Programs[i]) {
			continue
		}
		// A JVM whose log cannot be read is chosen only if there is no other, so that its fault is the one reported.
		pausedMs := -1.0
		if run, err := e.readLog(ctx, filepath.Join(dir, name)); err == nil {
			pausedMs = 0
			if run.Pauses != nil {
				pausedMs = run.Pauses.TotalMs
			}
		}
		if pausedMs > mostPausedMs {
			chosen = i
			mostPausedMs = pausedMs
		}
	}
	if isDaemonClient(t.Programs[chosen]) {
		client := t.Programs[chosen].Name
		return failure("started only " + client + ", which hands its work to a daemon; " + daemonAdvice)
	}
	e.judged = judgedAt(t.Programs, chosen)
	return nil
}

func isDaemonClient(p program) bool { return harness.HasUnseenDaemon([]string{p.Name}) }

// readLog analyses one JVM's log. A log that has no run is the command's [failure], unless the file cannot be read.
func (e *Experiment) readLog(ctx context.Context, path string) (*result.Run, error) {
	// Helpers is set because the user may choose any JVM, and the timeline is for the page's charts.
	res, err := refine.AnalyzeWith(ctx, refine.Options{From: e.From, To: e.To, Helpers: true, Timelines: 1}, path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	switch res.WhyNoRuns() {
	case "":
		return res.Runs[0], nil
	case result.ReasonUnreadable:
		return nil, fmt.Errorf("%s: %w", path, res.Inputs[0].Err)
	case result.ReasonOtherCollector:
		return nil, failure("ran a JVM that does not use G1; -XX:+UseG1GC selects it")
	case result.ReasonEmpty:
		return nil, failureIn(dir, "ran a JVM that logged nothing; it failed to start, "+
			"or -Xlog:disable undid the logging")
	case result.ReasonOutOfRange:
		return nil, failure("left nothing to measure between --from and --to in " + path)
	default:
		return nil, failureIn(dir, "left nothing to measure in "+path+", since the JVM neither collected nor refined")
	}
}

// scoreOf returns a trial's score, or nil if the user asked for none and JMH printed none.
func (e *Experiment) scoreOf(printed *output, dir string) (*score, error) {
	if e.Score == nil {
		return printed.jmhScore(), nil
	}
	if printed.scoreText == nil {
		return nil, failureIn(dir, "printed nothing that --score matches")
	}
	s := &score{text: strings.TrimSpace(*printed.scoreText), lowerIsBetter: e.LowerIsBetter}
	if math.IsNaN(s.number(s.provesDecimalComma())) {
		return nil, failure(fmt.Sprintf("printed %q where --score looks, which is no number; "+
			"put the pattern's first group around the number", *printed.scoreText))
	}
	return s, nil
}
