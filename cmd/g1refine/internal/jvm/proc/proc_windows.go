package proc

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Ending returns Ctrl-C, and what stands for a closed console or a shutdown.
func Ending() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

// Terminate ends a process, since Windows has no way to ask.
var Terminate = os.Kill

// IsAlive is false for a process that has ended.
func IsAlive(pid int) bool {
	handle, err := syscall.OpenProcess(syscall.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, syscall.ERROR_ACCESS_DENIED)
	}
	defer func() { _ = syscall.CloseHandle(handle) }()
	event, _ := syscall.WaitForSingleObject(handle, 0)
	return event == syscall.WAIT_TIMEOUT
}

// OwnGroup starts a command as the leader of a new group, which Ctrl-C does not reach.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// SignalGroup ends leader and its descendants, whatever the signal.
func SignalGroup(leader *os.Process, _ os.Signal) error {
	if !IsAlive(leader.Pid) {
		return os.ErrProcessDone
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}
