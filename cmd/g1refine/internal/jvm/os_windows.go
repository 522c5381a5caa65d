package jvm

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// passedOn has only Ctrl-C, which the console sends to a command itself.
var passedOn = []os.Signal{os.Interrupt}

func isAlive(pid int) bool {
	handle, err := syscall.OpenProcess(syscall.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, syscall.ERROR_ACCESS_DENIED)
	}
	defer func() { _ = syscall.CloseHandle(handle) }()
	event, _ := syscall.WaitForSingleObject(handle, 0)
	return event == syscall.WAIT_TIMEOUT
}

// shieldFromTerminal keeps Ctrl-C from reaching cmd.
func shieldFromTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func terminate(process *os.Process) error { return process.Kill() }
