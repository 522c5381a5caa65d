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

// Find returns the pids of the processes that match, except our own.
func Find(matches func(pid int) bool) []int {
	var pids []int
	all, _ := procfs.AllProcs() // There are none without /proc.
	for _, process := range all {
		if process.PID != os.Getpid() && matches(process.PID) {
			pids = append(pids, process.PID)
		}
	}
	return pids
}

// Arguments returns a process's command line, or nil if it has ended.
func Arguments(pid int) []string {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return nil
	}
	arguments, _ := process.CmdLine()
	return arguments
}

// Name returns the base name of a process's executable, or "" if that is unknown. It works without /proc too.
func Name(pid int) string {
	for _, process := range listProcesses() {
		if process.pid == pid {
			return process.name
		}
	}
	return ""
}

// HasOpen reports whether a process has a file open, under any name.
func HasOpen(pid int, file os.FileInfo) bool { return len(descriptorsOf(pid, file)) > 0 }

// IsBeingWritten reports whether a file is open for writing in any process that we can see, including our own.
func IsBeingWritten(file os.FileInfo) bool {
	// The permissions of a link in /proc/PID/fd are those that the file was opened with.
	isForWriting := func(descriptor string) bool {
		link, err := os.Lstat(descriptor)
		return err == nil && link.Mode().Perm()&0o200 != 0
	}
	writes := func(pid int) bool { return slices.ContainsFunc(descriptorsOf(pid, file), isForWriting) }
	return writes(os.Getpid()) || len(Find(writes)) > 0
}

// descriptorsOf returns the paths in /proc of the descriptors that a process has for a file.
func descriptorsOf(pid int, file os.FileInfo) []string {
	all, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // The pattern is well formed.
	return slices.DeleteFunc(all, func(descriptor string) bool {
		info, err := os.Stat(descriptor)
		return err != nil || !os.SameFile(info, file)
	})
}

// IsHiddenJava reports whether a process is a java launcher whose open files we may not see, as another user's is.
func IsHiddenJava(pid int) bool {
	_, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)) // It is empty if the process has just ended.
	return os.IsPermission(err) && string(name) == "java\n"
}

// VMThread matches the name of a thread that every HotSpot JVM has.
var VMThread = regexp.MustCompile(`^VM Thread$`)

// HasThread reports whether a process has a thread whose name matches.
func HasThread(pid int, name *regexp.Regexp) bool {
	threads, _ := procfs.AllThreads(pid) // There are none if it has ended.
	return slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
		comm, _ := thread.Comm()
		return name.MatchString(comm)
	})
}

// OwnPID returns the pid that a process knows itself by. In a container that is not the pid that we know it by.
func OwnPID(pid int) int {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return pid
	}
	status, err := process.NewStatus()
	if err != nil || len(status.NSpids) == 0 {
		return pid
	}
	return int(status.NSpids[len(status.NSpids)-1])
}

// Inheritors returns the processes whose environment contains text.
func Inheritors(text string) []int {
	return Find(func(pid int) bool { return hasInEnvironment(pid, text) })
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
