package tune

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// argFilter gives some arguments to only the chosen JVMs among all that a command starts.
//
// Environment variables are the only way into a JVM that a script starts, and every JVM gets the same ones. So the
// variable names two files for the java launcher to read its arguments from: "@pipe @args".
//
//  1. The first is a named pipe. A launcher that opens it has to wait there.
//  2. The filter finds that process in /proc, and reads from its command line which program it is about to run.
//  3. The filter fills the second file with the arguments if that program is chosen, and empties it if not.
//     Before it changes the file, it waits until the JVMs that it let through earlier have read it.
//  4. The filter closes the pipe without writing to it, and the launcher goes on to read the second file.
//
// For example, spark-submit first starts a launcher with -Xmx128m, which finds the file empty. Then it starts the
// application, which finds -Xms2g in it.
type argFilter struct {
	dir      string
	args     []string
	isChosen func(program) bool

	// isFilled says whether the file has the arguments now.
	isFilled bool
	// starting has the processes that were let through, and may not have read the file yet.
	starting []int

	stop    context.CancelFunc
	serving sync.WaitGroup
}

const (
	// pollInterval is how often the filter looks for a waiting launcher.
	pollInterval = 10 * time.Millisecond
	// maxStartTime is how long it waits for a JVM to read its arguments.
	maxStartTime = 10 * time.Second
	// unseenStartTime is how long it looks for a launcher's process, and then allows one that it cannot see to start.
	unseenStartTime = time.Second
)

// startArgFilter starts a filter, which serves launchers until it is closed.
func startArgFilter(args []string, isChosen func(program) bool) (*argFilter, error) {
	dir, err := os.MkdirTemp("", "g1refine-flags-")
	if err != nil {
		return nil, err
	}
	f := &argFilter{dir: dir, args: args, isChosen: isChosen}
	if err := f.makeFiles(); err != nil {
		_ = os.RemoveAll(dir) // The first error is the one to report.
		return nil, err
	}
	var ctx context.Context
	ctx, f.stop = context.WithCancel(context.Background())
	f.serving.Go(func() { f.serve(ctx) })
	return f, nil
}

// The command may switch to another user, who must be able to read the filter's files. These modes are set after a
// file is made, since the umask could take away from those that it is made with.
const (
	sharedDirMode  = 0o755
	sharedFileMode = 0o644
)

func (f *argFilter) makeFiles() error {
	if err := os.Chmod(f.dir, sharedDirMode); err != nil {
		return err
	}
	if err := f.writeArgs(nil); err != nil {
		return err
	}
	return f.newPipe()
}

func (f *argFilter) pipePath() string { return filepath.Join(f.dir, "pipe") }
func (f *argFilter) argsPath() string { return filepath.Join(f.dir, "args") }

// launcherArgs returns what to put before each java command's own arguments.
func (f *argFilter) launcherArgs() []string { return []string{"@" + f.pipePath(), "@" + f.argsPath()} }

// overridingVariable returns an environment variable that makes a JVM read the file again after its command line, so
// that the arguments win over its own.
func (f *argFilter) overridingVariable() string {
	return fmt.Sprintf(`_JAVA_OPTIONS=%s "-XX:VMOptionsFile=%s"`, os.Getenv("_JAVA_OPTIONS"), f.argsPath())
}

// close stops the filter and removes its files. No process of the command may be left.
func (f *argFilter) close() {
	f.stop()
	f.serving.Wait()
	_ = os.RemoveAll(f.dir) // The trial does not depend on it.
}

// newPipe puts a new pipe in place of the old one, so that later launchers wait apart from those on the old one.
func (f *argFilter) newPipe() error {
	next := f.pipePath() + ".next"
	if err := makePipe(next); err != nil {
		return err
	}
	return publish(next, f.pipePath())
}

// writeArgs replaces the file in one step, so that no JVM can see half of it.
func (f *argFilter) writeArgs(args []string) error {
	next := f.argsPath() + ".next"
	if err := os.WriteFile(next, []byte(strings.Join(args, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	return publish(next, f.argsPath())
}

// publish makes a new file readable for every user, and then moves it to the path where launchers look for it.
func publish(next, path string) error {
	if err := os.Chmod(next, sharedFileMode); err != nil {
		return err
	}
	return os.Rename(next, path)
}

func (f *argFilter) serve(ctx context.Context) {
	for ctx.Err() == nil {
		if pipe, err := openPipeIfAwaited(f.pipePath()); err == nil {
			f.admit(ctx, pipe)
		}
		// Tools such as javac skip the pipe but read the file, so it is emptied as soon as possible.
		if f.isFilled && !f.isAnyStarting() {
			f.setFilled(ctx, false)
		}
		proc.Sleep(ctx, pollInterval)
	}
}

// admit lets through the launchers that wait on a pipe, each with the file as it should find it.
func (f *argFilter) admit(ctx context.Context, pipe *os.File) {
	// Without a new pipe the old one is used again, which only makes it likelier that launchers share it.
	_ = f.newPipe()
	var chosen, others []int
	for _, pid := range readersOf(ctx, pipe) {
		if f.isChosen(programOfProcess(pid)) {
			chosen = append(chosen, pid)
		} else {
			others = append(others, pid)
		}
	}
	release := func(pids []int) {
		f.starting = append(f.starting, pids...)
		_ = pipe.Close() // Nothing was written.
	}

	switch {
	case chosen == nil && others == nil:
		// The launcher is hidden from us, as another user's is. It may be the chosen one, so it gets the arguments.
		f.setFilled(ctx, true)
		release(nil)
		proc.Sleep(ctx, unseenStartTime)
	case chosen == nil:
		f.setFilled(ctx, false)
		release(others)
	case others == nil:
		f.setFilled(ctx, true)
		release(chosen)
	default:
		// Closing the pipe releases all its readers at once, so the others are held back by a signal meanwhile.
		suspend(others)
		f.setFilled(ctx, true)
		release(chosen)
		f.setFilled(ctx, false)
		resume(others)
		f.starting = append(f.starting, others...)
	}
}

// setFilled fills or empties the file, once the JVMs that are meant to see its present content have read it.
// If the file cannot be written, the check that a candidate's flags took effect reports that.
func (f *argFilter) setFilled(ctx context.Context, isFilled bool) {
	if f.isFilled == isFilled {
		return
	}
	proc.Await(maxStartTime, func() bool { return ctx.Err() != nil || !f.isAnyStarting() })
	f.starting = nil
	var args []string
	if isFilled {
		args = f.args
	}
	if f.writeArgs(args) == nil {
		f.isFilled = isFilled
	}
}

// isAnyStarting reports whether some JVM that was let through may not have read the file yet.
// A JVM starts its VM thread only after it has read all its arguments.
func (f *argFilter) isAnyStarting() bool {
	f.starting = slices.DeleteFunc(f.starting, func(pid int) bool {
		return !proc.IsAlive(pid) || proc.HasThread(pid, proc.VMThread)
	})
	return len(f.starting) > 0
}

// readersOf returns the other processes that have a pipe open. A reader shows in /proc only once it has woken up.
func readersOf(ctx context.Context, pipe *os.File) []int {
	info, err := pipe.Stat()
	if err != nil {
		return nil
	}
	var readers []int
	proc.Await(unseenStartTime, func() bool {
		proc.Sleep(ctx, pollInterval)
		readers = proc.Find(func(pid int) bool { return proc.HasOpen(pid, info) })
		return readers != nil || ctx.Err() != nil
	})
	return readers
}

// programOfProcess returns the program that a java launcher is about to run.
func programOfProcess(pid int) program {
	args := proc.Arguments(pid)
	if len(args) == 0 {
		return program{}
	}
	return programOfArgs(args[1:], func(path string) string {
		if !filepath.IsAbs(path) {
			path = fmt.Sprintf("/proc/%d/cwd/%s", pid, path)
		}
		// Reading anything but a regular file could take its content away from the launcher.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		text, _ := os.ReadFile(path) // If we cannot read it, neither can the launcher, which will say so.
		return string(text)
	})
}
