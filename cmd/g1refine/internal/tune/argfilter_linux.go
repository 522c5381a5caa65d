package tune

import (
	"os"
	"syscall"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// canFilterArgs reports whether this system has what an [argFilter] needs.
func canFilterArgs() bool { return proc.CanSee() }

func makePipe(path string) error { return syscall.Mkfifo(path, 0o600) }

// openPipeIfAwaited opens a named pipe for writing. It fails at once if no process is waiting to read from it.
func openPipeIfAwaited(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
}

func suspend(pids []int) { signalAll(pids, syscall.SIGSTOP) }
func resume(pids []int)  { signalAll(pids, syscall.SIGCONT) }

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // It fails only if the process has just ended.
	}
}
