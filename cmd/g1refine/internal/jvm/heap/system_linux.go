package heap

import (
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func clock(id int32) time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(id, &t) // every Linux has ours
	return time.Duration(t.Nano())
}

// age is the time since a process started.
func age(pid int) time.Duration {
	const tick = 10 * time.Millisecond
	process, _ := procfs.NewProc(pid)
	stat, _ := process.Stat() // one that has ended seems old
	return clock(unix.CLOCK_BOOTTIME) - time.Duration(stat.Starttime)*tick
}

// threadTime is the CPU time of the calling thread, which other work on a busy machine does not add to.
func threadTime() time.Duration { return clock(unix.CLOCK_THREAD_CPUTIME_ID) }
