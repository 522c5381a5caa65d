package sampler

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Round is one reading. Times are totals, and NaN stands for what the system does not give.
type Round struct {
	At time.Time
	// Threads are the refinement threads made so far, the control thread among them.
	Threads      []Thread
	PauseThreads Usage
	ProcessMs    float64
	// Throttling counts from the first round, since a control group may be older than the process.
	Throttling Throttling
	// CPUs is the lesser of the process's affinity and its quota.
	CPUs float64
}

// Throttling says in how many of its Periods a CPU quota was used up. Ms is summed over CPUs, so it is no share of time.
type Throttling struct {
	Ms                 float64
	Throttled, Periods int64
}

// Thread is a refinement thread.
type Thread struct {
	ID   int
	Name string
	Usage
}

// Usage is time spent on a CPU, and waiting for one.
type Usage struct{ CPUMs, WaitMs float64 }

// Lines words the round for the log of a JVM that had been up for so long when it was read.
func (r Round) Lines(uptime time.Duration) []byte {
	lead := fmt.Sprintf("[%dns][info][g1refine] Sampled by g1refine:", uptime.Nanoseconds())
	var lines []byte
	for _, t := range r.Threads {
		lines = fmt.Appendf(lines, "%s thread %d cpu %sms wait %sms name %s\n", lead, t.ID, decimal(t.CPUMs, 3), decimal(t.WaitMs, 3), t.Name)
	}
	throttled := decimal(r.Throttling.Ms, 3) + "ms"
	if r.Throttling.Periods > 0 {
		throttled += fmt.Sprintf(" in %d of %d periods", r.Throttling.Throttled, r.Throttling.Periods)
	}
	return fmt.Appendf(lines, "%s process cpu %sms, pause threads cpu %sms wait %sms, throttled %s, cpus %s\n", lead, decimal(r.ProcessMs, 3),
		decimal(r.PauseThreads.CPUMs, 3), decimal(r.PauseThreads.WaitMs, 3), throttled, decimal(r.CPUs, 2))
}

func decimal(v float64, places int) string {
	if math.IsNaN(v) {
		return "nan"
	}
	return strconv.FormatFloat(v, 'f', places, 64)
}
