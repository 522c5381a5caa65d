//go:build unix

package proc

import (
	"errors"
	"os"
	"syscall"

	"github.com/prometheus/procfs"
)

// PassedOn are the signals that a command gets besides those that would end us.
var PassedOn = []os.Signal{syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// Terminate asks a process to end.
var Terminate os.Signal = syscall.SIGTERM

// IsAlive is false for a process that has ended, even if its parent has not collected it yet.
func IsAlive(pid int) bool {
	if err := syscall.Kill(pid, 0); err != nil && !errors.Is(err, syscall.EPERM) {
		return false
	}
	process, err := procfs.NewProc(pid)
	if err != nil {
		return true // there is no /proc to tell a zombie by
	}
	stat, err := process.Stat()
	return err != nil || stat.State != "Z"
}

// OwnGroup starts a command as the leader of a new group, which Ctrl-C does not reach.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// SignalGroup signals every process in the group that leader was started with.
func SignalGroup(leader *os.Process, sig os.Signal) error {
	number, _ := sig.(syscall.Signal)
	return syscall.Kill(-leader.Pid, number)
}
