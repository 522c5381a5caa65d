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
