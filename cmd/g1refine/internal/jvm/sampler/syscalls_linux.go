package sampler

import (
	"math"

	"golang.org/x/sys/unix"
)

// allowedCPUs asks the scheduler, because the list in /proc includes CPUs that are offline.
func allowedCPUs(pid int) float64 {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(pid, &allowed) != nil {
		return math.NaN()
	}
	return float64(allowed.Count())
}

// processMs reads the process's CPU clock, which is finer and far cheaper than its file in /proc.
func processMs(pid int) (ms float64, ok bool) {
	clock := int32(^pid<<3 | 2) // as clock_getcpuclockid(3) makes it
	var used unix.Timespec
	err := unix.ClockGettime(clock, &used)
	return float64(used.Nano()) / 1e6, err == nil
}
