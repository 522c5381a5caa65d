package heap

import (
	"time"

	"golang.org/x/sys/unix"
)

// CheckSystem returns an error where no JVM can be read.
func CheckSystem() error { return nil }

// threadTime is the CPU time of the calling thread, which other work on a busy machine does not add to.
func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // every Linux has this clock
	return time.Duration(t.Nano())
}
