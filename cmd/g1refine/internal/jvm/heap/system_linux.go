package heap

import (
	"io"
	"os"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func readClock(id int32) time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(id, &t) // Every Linux has the clocks that are asked for here.
	return time.Duration(t.Nano())
}

// statOf returns a process's line of /proc/PID/stat, or zeros if the process has ended.
func statOf(pid int) procfs.ProcStat {
	p, _ := procfs.NewProc(pid)
	stat, _ := p.Stat()
	return stat
}

// age returns the time since a process started. One that has ended seems old.
func age(pid int) time.Duration {
	const tick = 10 * time.Millisecond
	return readClock(unix.CLOCK_BOOTTIME) - time.Duration(statOf(pid).Starttime)*tick
}

// sleep asks the kernel itself, since Go's timers round a short wait up to a millisecond. A signal may cut it short.
func (process) sleep(d time.Duration) {
	if d <= 0 {
		return // The kernel would stretch even a sleep of 0 by the thread's timer slack.
	}
	t := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&t, nil) // The caller measures how long it has really waited.
}

func (process) threadCPUTime() time.Duration { return readClock(unix.CLOCK_THREAD_CPUTIME_ID) }

func (p process) isJVMStopped() bool {
	state := statOf(int(p)).State
	return state == "T" || state == "t"
}

// readerFor returns a reader of a process's memory. file is its /proc/PID/mem.
func readerFor(pid int, file *os.File) io.ReaderAt { return processMemory{pid, file} }

// processMemory reads large ranges with process_vm_readv, which is about twice as fast as the file since it copies
// only once. Small reads go through the file, which stays with the process even if its pid is used again.
type processMemory struct {
	pid  int
	file *os.File
}

func (m processMemory) ReadAt(data []byte, at int64) (int, error) {
	const leastLargeRead = 8 << 10
	if len(data) >= leastLargeRead {
		local := []unix.Iovec{{Base: &data[0]}}
		local[0].SetLen(len(data))
		remote := []unix.RemoteIovec{{Base: uintptr(at), Len: len(data)}}
		if n, err := unix.ProcessVMReadv(m.pid, local, remote, 0); err == nil && n == len(data) {
			return n, nil
		}
		// Some sandboxes forbid that system call, and allow the file.
	}
	return m.file.ReadAt(data, at)
}
