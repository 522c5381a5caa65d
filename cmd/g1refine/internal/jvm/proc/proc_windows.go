package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Ending returns Ctrl-C, and what stands for a closed console or a shutdown.
func Ending() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

// IsAlive reports whether a process is running.
func IsAlive(pid int) bool {
	handle, err := syscall.OpenProcess(syscall.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, syscall.ERROR_ACCESS_DENIED)
	}
	defer func() { _ = syscall.CloseHandle(handle) }()
	event, _ := syscall.WaitForSingleObject(handle, 0)
	return event == syscall.WAIT_TIMEOUT
}

// OwnGroup makes a command the leader of a new process group, which Ctrl-C does not reach.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// terminate kills a process, since Windows has no way to ask a console program to end.
func terminate(pid int) { kill(pid) }

// kill ends a process and its descendants.
func kill(pid int) {
	taskkill := exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(pid))
	_ = taskkill.Run() // The caller sees for itself whether the process ends.
}

// listProcesses returns nil. The command's own process is enough here, because [kill] finds its descendants.
func listProcesses() []entry { return nil }
