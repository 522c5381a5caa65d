package result

import (
	"math"
	"slices"
	"strconv"
)

// controlThread names the control thread of JDK 26 and later, in a list where the workers go by their ids.
const controlThread = "control"

// CPUCounters are the totals of sampled CPU time over a result's runs. Like [Counters], they only grow
// while a log is followed. A figure that the operating system does not give is nil.
type CPUCounters struct {
	// SampledMs is the elapsed time that the samples cover.
	SampledMs float64             `json:"sampled_ms"`
	Threads   []ThreadCPUCounters `json:"threads"`
	// These are the totals of the fields with the same names in [CPU].
	PauseThreadsMs *float64 `json:"pause_threads_ms"`
	ProcessMs      *float64 `json:"process_ms"`
	ThrottledMs    *float64 `json:"throttled_ms"`
}

// ThreadCPUCounters are one refinement thread's time on a CPU, and its time waiting for one.
type ThreadCPUCounters struct {
	// Worker is the worker's id, or "control".
	Worker string   `json:"worker"`
	CPUMs  float64  `json:"cpu_ms"`
	WaitMs *float64 `json:"wait_ms"`
}

// CPUCounters adds up the runs' sampled CPU time, and returns nil if no run has samples.
// It leaves out the JVM's own summary at exit, since that does not say when the time was spent.
func (r *Result) CPUCounters() *CPUCounters {
	var total *CPUCounters
	for _, run := range r.Runs {
		cpu := run.CPU
		if cpu == nil || cpu.Basis != CPUBasisSampled || cpu.FromS == nil || cpu.ToS == nil {
			continue
		}
		if total == nil {
			total = &CPUCounters{}
		}
		total = total.plus(cpu.counters(), 1)
	}
	return total
}

func (cpu *CPU) counters() *CPUCounters {
	c := &CPUCounters{
		SampledMs:      (*cpu.ToS - *cpu.FromS) * 1000,
		PauseThreadsMs: cpu.PauseThreadsMs,
		ProcessMs:      cpu.ProcessMs,
		ThrottledMs:    cpu.ThrottledMs,
	}
	for _, thread := range cpu.Threads {
		worker := controlThread
		if thread.Worker != nil {
			worker = strconv.Itoa(*thread.Worker)
		}
		c.Threads = append(c.Threads, ThreadCPUCounters{Worker: worker, CPUMs: thread.CPUMs, WaitMs: thread.WaitMs})
	}
	return c
}

// Since returns what was added after an earlier reading. Either reading may be nil.
func (c *CPUCounters) Since(before *CPUCounters) *CPUCounters {
	if c == nil || before == nil {
		return c
	}
	return c.plus(before, -1)
}

// Thread returns the counters of the thread with the given name, or nil if it has no samples.
func (c *CPUCounters) Thread(worker string) *ThreadCPUCounters {
	i := slices.IndexFunc(c.Threads, func(t ThreadCPUCounters) bool { return t.Worker == worker })
	if i < 0 {
		return nil
	}
	return &c.Threads[i]
}

// plus returns c + sign × other, rounded to the microsecond. It changes neither.
func (c *CPUCounters) plus(other *CPUCounters, sign float64) *CPUCounters {
	add := func(a, b float64) float64 { return math.Round((a+sign*b)*1000) / 1000 }
	addIfKnown := func(a, b *float64) *float64 {
		switch {
		case b == nil:
			return a
		case a == nil:
			return new(add(0, *b))
		default:
			return new(add(*a, *b))
		}
	}
	sum := &CPUCounters{
		SampledMs:      add(c.SampledMs, other.SampledMs),
		Threads:        append([]ThreadCPUCounters{}, c.Threads...),
		PauseThreadsMs: addIfKnown(c.PauseThreadsMs, other.PauseThreadsMs),
		ProcessMs:      addIfKnown(c.ProcessMs, other.ProcessMs),
		ThrottledMs:    addIfKnown(c.ThrottledMs, other.ThrottledMs),
	}
	for _, more := range other.Threads {
		if sum.Thread(more.Worker) == nil {
			sum.Threads = append(sum.Threads, ThreadCPUCounters{Worker: more.Worker})
		}
		thread := sum.Thread(more.Worker)
		thread.CPUMs = add(thread.CPUMs, more.CPUMs)
		thread.WaitMs = addIfKnown(thread.WaitMs, more.WaitMs)
	}
	return sum
}
