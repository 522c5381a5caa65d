//go:build unix

package proc

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Ending returns the signals that end a process unless it catches them. Under nohup, a hang-up stays ignored.
func Ending() []os.Signal {
	signals := []os.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGVTALRM,
		syscall.SIGXCPU, syscall.SIGABRT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGSYS,
	}
	for _, name := range []string{"SIGHUP", "SIGSTKFLT", "SIGEMT", "SIGPWR"} { // not every system has the others
		if number := unix.SignalNum(name); number != 0 && !signal.Ignored(number) {
			signals = append(signals, number)
		}
	}
	return signals
}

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
