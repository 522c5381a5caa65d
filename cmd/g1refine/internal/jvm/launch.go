package jvm

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/recorded"
)

// Launch is a command whose JVMs are to be recorded.
type Launch struct {
	Command []string
	// Env has NAME=value settings that win over our own environment.
	Env []string
	// Flags are JVM options that win over the command's own. One that needs unlocking must follow its own unlocking.
	Flags []string
	// Defaults are JVM options that lose to the command's own, such as a build tool's heap size.
	Defaults []string
	// ExtraFlags names flags whose real values are recorded besides the usual ones.
	ExtraFlags []string
	// Log is the path for the first JVM's log. Others get their pid before its extension.
	Log       string
	Overwrite bool
	// MaxBytes limits all logs together. With 0 there is a default.
	MaxBytes int64
	// Limit, if not 0, is when to ask the command to end. It is also asked when Run's context is done.
	Limit time.Duration
	// Isolate gives the command a process group of its own. The whole group and every JVM are
	// then asked to end, and killed if they do not, so that none is left when Run returns.
	Isolate        bool
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the command.
	Signals chan os.Signal

	// Warn and Beside are those of each JVM's [Process], and may be nil.
	Warn   func(string)
	Beside func(ctx context.Context, pid int) []recorded.Fact
	// Tell, if not nil, is told which processes the command's end is waiting for.
	Tell func(string)

	// Exit says how the command ended, once Run has returned.
	Exit proc.Exit

	programs map[string]string
}

// Program is what the JVM of one of Run's logs ran: its main class or jar, and the arguments. It is "" if the JVM did not say.
func (l *Launch) Program(log string) string { return l.programs[log] }

// Run runs the command to its end, and returns its exit status and the logs written, in the order in which the JVMs
// started. The status is -1 if the command did not start. An error beside logs says that a log was cut short.
func (l *Launch) Run(ctx context.Context) (status int, logs []string, err error) {
	jvms, err := newChildren(ctx, l)
	if err != nil {
		return 0, nil, err
	}
	if l.Limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, l.Limit)
		defer cancel()
	}
	command := proc.Command{
		Args: l.Command, Env: l.environment(jvms.dir.Pattern()), Stdin: l.Stdin, Stdout: l.Stdout, Stderr: l.Stderr,
		Isolate: l.Isolate, Signals: l.Signals, Related: jvms.dir.Users, Tell: l.Tell,
	}
	running, err := command.Start(ctx)
	if err != nil {
		_, _ = jvms.finish(true) // nothing was written
		return -1, nil, err
	}
	recording, stopRecording := context.WithCancel(context.WithoutCancel(ctx))
	var discovery sync.WaitGroup
	discovery.Go(func() { jvms.discover(recording) })
	l.Exit = running.Wait()
	jvms.awaitLate()
	stopRecording()
	discovery.Wait()
	logs, err = jvms.finish(l.Exit.Status != 0 && !l.Exit.WasStopped)
	return l.Exit.Status, logs, err
}

// environment passes options on in two variables.
//
// The java launcher puts JDK_JAVA_OPTIONS before its arguments, from JDK 9 on. The logging goes there,
// because other variables reach JDK 8, which refuses to start with -Xlog.
//
// The JVM reads _JAVA_OPTIONS last, so Flags go there. But G1 heeds some, such as NewSize, only if they
// were on the command line too. So they also go in the first variable, which counts as such.
func (l *Launch) environment(log string) []string {
	env := slices.Concat(os.Environ(), l.Env)
	first := []string{fmt.Sprintf(`-Xlog:%s:file="%s":%s`, refine.LogSelectors, log, refine.LogDecorators), "-XX:+StartAttachListener"}
	first = append(first, l.Defaults...)
	for _, option := range l.Flags {
		if strings.HasPrefix(option, "-XX:") {
			first = append(first, option)
		}
	}
	env = appendOptions(env, "JDK_JAVA_OPTIONS", first)
	if len(l.Flags) > 0 {
		env = appendOptions(env, "_JAVA_OPTIONS", l.Flags)
	}
	return env
}

// appendOptions adds to a variable. Of its settings in env, the last counts.
func appendOptions(env []string, variable string, options []string) []string {
	var value string
	for _, setting := range env {
		if rest, ok := strings.CutPrefix(setting, variable+"="); ok {
			value = rest
		}
	}
	for _, option := range options {
		value += " '" + strings.ReplaceAll(option, "'", `'"'"'`) + "'"
	}
	return append(env, variable+"="+strings.TrimSpace(value))
}
