//go:build unix

package jvm

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// passedOn are the signals that a command gets besides those that would end us.
var passedOn = []os.Signal{syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

func isAlive(pid int) bool {
	err := syscall.Kill(pid, 0)
	return (err == nil || errors.Is(err, syscall.EPERM)) && !isZombie(pid)
}

// shieldFromTerminal keeps Ctrl-C from reaching cmd.
func shieldFromTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func terminate(process *os.Process) error { return process.Signal(syscall.SIGTERM) }
