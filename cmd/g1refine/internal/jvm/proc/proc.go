// Package proc looks at the system's processes, and starts and ends a user's command with all its descendants (see
// [Command]). It hides how Linux, other Unix systems and Windows differ in both.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// CanSee reports whether there is a Linux /proc. Without it, the functions that inspect a process find nothing.
func CanSee() bool {
	_, err := os.Stat("/proc/self/task")
	return err == nil
}

// Find returns the processes that match, but never our own.
func Find(matches func(procfs.Proc) bool) (pids []int) {
	all, _ := procfs.AllProcs() // none, without /proc
	for _, process := range all {
		if process.PID != os.Getpid() && matches(process) {
			pids = append(pids, process.PID)
		}
	}
	return pids
}

// HasOpen reports whether a process has a file open, under any name.
func HasOpen(pid int, file os.FileInfo) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is well-formed
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		info, err := os.Stat(descriptor)
		return err == nil && os.SameFile(info, file)
	})
}

// IsHiddenJava reports whether a process is a java launcher whose files we may not see, as another user's is.
func IsHiddenJava(pid int) bool {
	_, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)) // empty, if it has just ended
	return os.IsPermission(err) && string(name) == "java\n"
}

// VMThread is the name of a thread that every HotSpot JVM has.
var VMThread = regexp.MustCompile(`^VM Thread$`)

// HasThread reports whether a process has a thread of such a name.
func HasThread(pid int, name *regexp.Regexp) bool {
	threads, _ := procfs.AllThreads(pid) // none, if it has ended
	return slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
		comm, _ := thread.Comm()
		return name.MatchString(comm)
	})
}

// OwnPID is the pid that a process knows itself by, which is another in a container.
func OwnPID(pid int) int {
	if process, err := procfs.NewProc(pid); err == nil {
		if status, err := process.NewStatus(); err == nil && len(status.NSpids) > 0 {
			return int(status.NSpids[len(status.NSpids)-1])
		}
	}
	return pid
}

// Inheritors returns the processes whose environment contains text.
func Inheritors(text string) []int {
	return Find(func(process procfs.Proc) bool { return hasInEnvironment(process.PID, text) })
}

// hasInEnvironment reports whether a process was started with text somewhere in its environment.
func hasInEnvironment(pid int, text string) bool {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // Another user's cannot be read.
	return strings.Contains(string(environment), text)
}

// startTimeOf returns when a process started, in clock ticks since boot, or 0 if that is not known.
func startTimeOf(pid int) uint64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	stat, _ := process.Stat() // It is zero after an error.
	return stat.Starttime
}

// Signal sends a signal to one process.
func Signal(pid int, sig os.Signal) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return errors.Join(process.Signal(sig), process.Release())
}

// Sleep waits for the duration, or until ctx is done if that is sooner.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Await polls isDone until it reports true, or until the longest time has passed.
func Await(longest time.Duration, isDone func() bool) {
	deadline := time.Now().Add(longest)
	for !isDone() && time.Now().Before(deadline) {
		time.Sleep(25 * time.Millisecond)
	}
}
