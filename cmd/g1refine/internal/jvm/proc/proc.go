// Package proc hides how systems differ in looking at processes and ending them.
package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// CanSee reports whether there is a Linux /proc. Without it, the other functions in this file find nothing.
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
	descriptors, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(pid), "fd", "*")) // the pattern is well-formed
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		info, err := os.Stat(descriptor)
		return err == nil && os.SameFile(info, file)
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

// Inheritors returns the processes whose environment has text in it.
func Inheritors(text string) []int {
	return Find(func(process procfs.Proc) bool {
		environment, _ := process.Environ() // another user's is empty
		return slices.ContainsFunc(environment, func(setting string) bool { return strings.Contains(setting, text) })
	})
}
