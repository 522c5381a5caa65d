//go:build unix

package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Ending returns the signals that end a process unless it catches them. Under nohup, a hang-up stays ignored.
func Ending() []os.Signal {
	signals := []os.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
		syscall.SIGVTALRM, syscall.SIGXCPU, syscall.SIGABRT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGBUS,
		syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGSYS,
	}
	// These are looked up by name, because not every system has them all.
	for _, name := range []string{"SIGHUP", "SIGSTKFLT", "SIGEMT", "SIGPWR"} {
		if number := unix.SignalNum(name); number != 0 && !signal.Ignored(number) {
			signals = append(signals, number)
		}
	}
	return signals
}

// IsAlive reports whether a process is running. One that has ended is not, even before its parent has collected it.
func IsAlive(pid int) bool {
	if err := syscall.Kill(pid, 0); err != nil && !errors.Is(err, syscall.EPERM) {
		return false
	}
	process, err := procfs.NewProc(pid)
	if err != nil {
		return true // Without /proc, a zombie cannot be told apart.
	}
	stat, err := process.Stat()
	return err != nil || !isZombie(stat)
}

// OwnGroup makes a command the leader of a new process group, which Ctrl-C does not reach.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// terminate asks a process to end. A stopped process acts on that only once it is continued.
func terminate(pid int) {
	_ = syscall.Kill(pid, syscall.SIGTERM) // The caller sees for itself whether the process ends.
	_ = syscall.Kill(pid, syscall.SIGCONT)
}

// kill ends a process without asking.
func kill(pid int) {
	_ = syscall.Kill(pid, syscall.SIGKILL) // The caller sees for itself whether the process ends.
}

// listProcesses returns all living processes, or nil if the system does not list them.
func listProcesses() []entry {
	if !CanSee() {
		return listWithPS()
	}
	var entries []entry
	all, _ := procfs.AllProcs() // There are none after an error.
	for _, process := range all {
		stat, err := process.Stat()
		if err != nil || isZombie(stat) {
			continue
		}
		entries = append(entries, entry{
			pid: stat.PID, parent: stat.PPID, group: stat.PGRP, name: stat.Comm, startedAt: stat.Starttime,
		})
	}
	return entries
}

// isZombie reports whether a process has ended, and only waits for its parent to collect its status. The state
// alone is not enough: it is that of the main thread, which can end before the others.
func isZombie(stat procfs.ProcStat) bool { return stat.State == "Z" && stat.NumThreads <= 1 }

// listWithPS is [listProcesses] for systems without /proc, such as macOS.
func listWithPS() []entry {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	ps := exec.CommandContext(ctx, "ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=", "-o", "comm=")
	table, _ := ps.Output() // It is empty after an error.
	var entries []entry
	for line := range strings.Lines(string(table)) {
		var process entry
		var state string
		_, err := fmt.Sscan(line, &process.pid, &process.parent, &process.group, &state, &process.name)
		if err == nil && !strings.HasPrefix(state, "Z") {
			process.name = filepath.Base(process.name)
			entries = append(entries, process)
		}
	}
	return entries
}
