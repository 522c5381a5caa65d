package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

// Launch is a command whose JVMs are to be recorded.
type Launch struct {
	Command []string
	// Env has NAME=value settings that override our own environment.
	Env []string
	// Flags are JVM options that override the command's own. An option that needs unlocking must follow its unlocking.
	Flags []string
	// Defaults are JVM options that the command's own override, such as a build tool's heap size.
	Defaults []string
	// ExtraFlags names flags whose real values are recorded besides the usual ones.
	ExtraFlags []string

	// Log is the path for the application's log. Other JVMs get their pid before its extension.
	Log string
	// Overwrite allows an earlier recording at Log to be replaced.
	Overwrite bool
	// MaxBytes limits all logs together. Zero means the default.
	MaxBytes int64
	// Label ends each helper's log with its role, and each JMH fork's log with its benchmark and scores.
	Label bool

	// Limit, if not 0, is how long the command may run. It is also ended when Run's context is done.
	Limit time.Duration
	// These are the fields of the same names in [proc.Command].
	Isolate        bool
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal
	Tell           func(sentence string)

	// Warn and Beside are those of each JVM's [Process], and may be nil. Warn gets each sentence only once.
	Warn   func(sentence string)
	Beside BesideFunc
}

// Outcome is what came of a [Launch].
type Outcome struct {
	proc.Exit
	// Logs has the logs that were written, in the order in which their JVMs started.
	Logs []Log
	// IsNameLost reports that the command wrote to [Launch.Log] itself, so that no log has that name.
	IsNameLost bool
}

// Log is one JVM's part of a recording.
type Log struct {
	Path string
	// JavaCommand is the JVM's main class or jar followed by its arguments, or "" if that is unknown.
	JavaCommand string
	Role        result.HelperRole
	// IsMain reports whether this is the log that [Launch.Log] was meant for.
	IsMain bool
	// RunningPID is the JVM's pid if the command has left it running, and otherwise 0.
	RunningPID int
}

// StartError is the error of [Launch.Run] for a command that could not be started.
type StartError struct{ Cause error }

func (e StartError) Error() string { return e.Cause.Error() }
func (e StartError) Unwrap() error { return e.Cause }

// Run runs the command to its end, and records every JVM that it starts. An error that comes with logs says that one
// of them was cut short.
func (l *Launch) Run(ctx context.Context) (Outcome, error) {
	r, err := newRecorder(ctx, l)
	if err != nil {
		return Outcome{}, err
	}
	command := proc.Command{
		Args:    l.Command,
		Env:     l.environment(r.rings.Pattern()),
		Stdin:   l.Stdin,
		Stdout:  l.Stdout,
		Stderr:  l.Stderr,
		Isolate: l.Isolate,
		Signals: l.Signals,
		Related: r.rings.Users,
		Tell:    l.Tell,
	}
	if l.Label {
		r.jmh = tapJMHOutput(&command)
	}
	lasting := context.WithoutCancel(ctx)
	commandCtx, endCommand := context.WithCancel(lasting)
	defer endCommand()
	running, err := command.Start(commandCtx)
	if err != nil {
		_, _ = r.finish(proc.Exit{}) // Nothing was written.
		return Outcome{}, StartError{err}
	}

	limited := ctx
	if l.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, l.Limit)
		defer cancel()
	}
	r.timeIsUp = limited.Done()
	recordingCtx, stopRecording := context.WithCancel(lasting)
	var discovery sync.WaitGroup
	discovery.Go(func() { r.discover(recordingCtx) })
	select {
	case <-running.Done():
	case <-limited.Done():
		// Beside may need its JVM for a little longer, as "--blame" does to find the owners of objects.
		proc.Await(maxBesideWait, func() bool { return r.besidesRunning.Load() == 0 })
		endCommand()
	}
	exit := running.Wait()
	r.awaitLateJVMs()
	stopRecording()
	discovery.Wait()
	return r.finish(exit)
}

// maxBesideWait is how long the end of a command waits for [Launch.Beside].
const maxBesideWait = 30 * time.Second

// environment returns the settings that pass our options on to every JVM, through any script or build tool.
//
// The java launcher of JDK 9 and later puts JDK_JAVA_OPTIONS before its arguments. The logging goes there, because the
// other variables also reach JDK 8, which refuses to start with -Xlog.
//
// The JVM reads _JAVA_OPTIONS last, so Flags go there. But G1 obeys some flags, such as NewSize, only if they were on
// the command line too. So they also go in JDK_JAVA_OPTIONS, which counts as the command line.
func (l *Launch) environment(logPattern string) []string {
	first := []string{
		fmt.Sprintf(`-Xlog:%s:file="%s":%s`, refine.LogSelectors, logPattern, refine.LogDecorators),
		"-XX:+StartAttachListener", // With this, asking the JVM for its flags takes no signal.
	}
	first = append(first, l.Defaults...)
	for _, option := range l.Flags {
		if strings.HasPrefix(option, "-XX:") {
			first = append(first, option)
		}
	}
	env := append(slices.Clone(l.Env), l.withOptions("JDK_JAVA_OPTIONS", first))
	if len(l.Flags) > 0 {
		env = append(env, l.withOptions("_JAVA_OPTIONS", l.Flags))
	}
	return env
}

// withOptions returns a setting of variable that has the user's own value, followed by options in quotes.
func (l *Launch) withOptions(variable string, options []string) string {
	value := os.Getenv(variable)
	for _, setting := range l.Env {
		if override, ok := strings.CutPrefix(setting, variable+"="); ok {
			value = override
		}
	}
	for _, option := range options {
		value += " '" + strings.ReplaceAll(option, "'", `'"'"'`) + "'"
	}
	return variable + "=" + strings.TrimSpace(value)
}

// recorder finds the JVMs of a [Launch] by the rings that they open, and records each.
type recorder struct {
	launch *Launch
	files  *recording.Set
	rings  *ring.Dir
	jmh    *jmhTap // nil unless the logs are to be labelled

	// timeIsUp is closed when the command is to be ended.
	timeIsUp       <-chan struct{}
	besidesRunning atomic.Int32
	copiers        errgroup.Group
	toldOfCut      sync.Once

	mu   sync.Mutex // guards the rest
	jvms []*launchedJVM
	// isInUse has the own pids of the JVMs whose rings are being copied, or could not be switched off.
	isInUse   map[int]bool
	wasWarned map[string]bool
	// hasSeenFork reports whether one of the JVMs is a fork of JMH.
	hasSeenFork bool
}

// launchedJVM is one of the JVMs that a command has started.
type launchedJVM struct {
	file *recording.File
	// pid is 0 if the JVM had ended when it was found, or if /proc does not show it.
	pid int
	// javaCommand is as in [Log]. It is guarded by [recorder.mu].
	javaCommand string
	// uptime is how long the JVM was recorded for. It is set when it has ended.
	uptime time.Duration
}

// hotSpotRotatedFiles is how many rotated files HotSpot keeps by default, each of 20 MB. We ask for no other number,
// because a JVM that gets our option twice, as a JMH fork does, would warn of that on stdout.
const hotSpotRotatedFiles = 5

func newRecorder(ctx context.Context, l *Launch) (*recorder, error) {
	files, err := recording.New(l.Log, l.Overwrite, l.MaxBytes)
	if err != nil {
		return nil, err
	}
	rings, err := makeRingDir(ctx, os.TempDir())
	if err != nil {
		var secondErr error
		rings, secondErr = makeRingDir(ctx, filepath.Dir(l.Log))
		if secondErr != nil {
			return nil, fmt.Errorf("cannot make a directory for the JVMs' logs in %s: %w; set TMPDIR to another place",
				os.TempDir(), err)
		}
	}
	r := &recorder{launch: l, files: files, rings: rings, isInUse: map[int]bool{}, wasWarned: map[string]bool{}}
	if len(files.Strangers) > 0 {
		r.warn("older files with similar names, such as " + files.Strangers[0] + ", are not part of this recording")
	}
	return r, nil
}

// unloggable matches what would end a log's path for the JVM, and the placeholders that the JVM would replace.
var unloggable = regexp.MustCompile(`["\n]|%(p|t|hn)`)

// makeRingDir makes the directory for a command's rings in parent, after clearing what dead recorders left there.
func makeRingDir(ctx context.Context, parent string) (*ring.Dir, error) {
	parent, err := filepath.Abs(parent) // A JVM may have another working directory.
	if err != nil {
		return nil, err
	}
	if unloggable.MatchString(parent) {
		return nil, errors.New("a JVM cannot log to a path with a quote, a newline, %p, %t or %hn in it")
	}
	clearLeftovers(ctx, os.Getpid(), parent)
	root, err := os.OpenRoot(parent)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // Closing a directory loses nothing.

	return ring.Make(root, parent, ring.Shared) // The command may change its user.
}

// discover starts to record each JVM that begins to log, until ctx is done. It looks most often at first, because
// that is when most commands start their JVMs.
func (r *recorder) discover(ctx context.Context) {
	began := time.Now()
	for {
		isLast := ctx.Err() != nil
		for _, found := range r.rings.Rings() {
			if !found.IsEmpty() && r.claim(found.OwnPID) {
				r.startRecording(ctx, found)
			}
		}
		if isLast {
			return
		}
		proc.Sleep(ctx, min(10*time.Millisecond+time.Since(began)/10, 150*time.Millisecond))
	}
}

// claim reports whether the ring of this pid is new, and marks it as in use.
func (r *recorder) claim(ownPID int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	isNew := !r.isInUse[ownPID]
	r.isInUse[ownPID] = true
	return isNew
}

// startRecording records one JVM in the background. It never signals the JVM, which listens from its start.
func (r *recorder) startRecording(ctx context.Context, found ring.Ring) {
	pid := found.Writer()
	jvm := &launchedJVM{file: r.files.Add(found.OwnPID), pid: pid}
	r.mu.Lock()
	r.jvms = append(r.jvms, jvm)
	r.mu.Unlock()
	r.identify(jvm, JavaCommandOf(proc.Arguments(pid))) // A launcher may end before it can be asked.

	process := &Process{
		Warn:         r.warn,
		client:       attach.Client{PID: pid},
		ring:         found,
		rotatedFiles: hotSpotRotatedFiles,
		extraFlags:   r.launch.ExtraFlags,
		factsErr:     attach.ErrNotListening,
		onFacts:      func(known *facts) { r.identify(jvm, known.javaCommand) },
	}
	if r.launch.Beside != nil {
		process.Beside = r.runBeside
	}
	r.copiers.Go(func() error {
		copyErr, stopErr := process.record(ctx, jvm.file)
		jvm.uptime = process.log.jvmUptime
		if stopErr != nil {
			r.warn(stopErr.Error())
		} else {
			r.mu.Lock()
			delete(r.isInUse, found.OwnPID) // A later JVM may get the same pid.
			r.mu.Unlock()
		}
		copyErr = jvm.file.Explain(cmp.Or(copyErr, jvm.file.Close()))
		if copyErr != nil {
			r.toldOfCut.Do(func() { r.warn(copyErr.Error()) }) // The command may go on for hours.
		}
		if errors.Is(copyErr, recording.ErrLimit) {
			return nil
		}
		return copyErr
	})
}

// runBeside is [Launch.Beside], with a context that also ends just before the command is ended.
func (r *recorder) runBeside(ctx context.Context, pid int) []recorded.Fact {
	r.besidesRunning.Add(1)
	defer r.besidesRunning.Add(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-r.timeIsUp:
			cancel()
		case <-ctx.Done():
		}
	}()
	return r.launch.Beside(ctx, pid)
}

func (r *recorder) warn(sentence string) {
	r.mu.Lock()
	isNew := !r.wasWarned[sentence]
	r.wasWarned[sentence] = true
	r.mu.Unlock()
	if isNew && r.launch.Warn != nil {
		r.launch.Warn(sentence)
	}
}

// awaitLateJVMs waits briefly for any JVM that the command has left starting in the background, so that its logging is
// switched off too.
func (r *recorder) awaitLateJVMs() {
	hasNoRing := func(pid int) bool { return r.rings.Ring(proc.OwnPID(pid)).IsEmpty() }
	proc.Await(2*usualStartUp, func() bool { return !slices.ContainsFunc(proc.Inheritors(r.rings.Name), hasNoRing) })
}

// finish waits until all rings are copied, and completes the files. [recorder.discover] must have returned.
func (r *recorder) finish(exit proc.Exit) (Outcome, error) {
	copyErr := r.copiers.Wait()
	isUnused := proc.CanSee() && len(r.rings.Users()) == 0
	_ = r.rings.Close(isUnused) // The next recorder clears whatever is left.

	roles := r.roles()
	main := r.mainJVM(roles)
	if r.launch.Label {
		r.label(roles)
	}
	var mainFile *recording.File
	if main != nil {
		mainFile = main.file
	}
	finishErr := r.files.Finish(mainFile, exit.Status != 0 && !exit.WasStopped)

	outcome := Outcome{Exit: exit, IsNameLost: r.files.IsNameLost()}
	for i, jvm := range r.jvms {
		if path := jvm.file.Path(); path != "" {
			log := Log{Path: path, JavaCommand: jvm.javaCommand, Role: roles[i], IsMain: jvm == main}
			if jvm.pid != 0 && proc.IsAlive(jvm.pid) {
				log.RunningPID = jvm.pid
			}
			outcome.Logs = append(outcome.Logs, log)
		}
	}
	return outcome, cmp.Or(copyErr, finishErr)
}
