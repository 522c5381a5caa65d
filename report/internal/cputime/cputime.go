// Package cputime adds up sampled CPU time over a result's runs, as counters for a log that is being followed.
package cputime

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
)

// control names the control thread of JDK 26 and later, where the workers go by their ids.
const control = "control"

// Counters only grow while a log is followed. A figure that the system does not give is nil.
type Counters struct {
	// SampledMs is the time that the samples cover.
	SampledMs      float64  `json:"sampled_ms"`
	Threads        []Thread `json:"threads"`
	PauseThreadsMs *float64 `json:"pause_threads_ms"`
	ProcessMs      *float64 `json:"process_ms"`
	ThrottledMs    *float64 `json:"throttled_ms"`
}

// Thread is a refinement thread's time on a CPU, and waiting for one.
type Thread struct {
	Worker string   `json:"worker"`
	CPUMs  float64  `json:"cpu_ms"`
	WaitMs *float64 `json:"wait_ms"`
}

// Of returns nil if no run has samples. A summary at exit is left out, since it says nothing of when.
func Of(res *result.Result) *Counters {
	var c *Counters
	for _, run := range res.Runs {
		cpu := run.CPU
		if cpu == nil || cpu.Basis != result.CPUBasisSampled || cpu.FromS == nil || cpu.ToS == nil {
			continue
		}
		more := &Counters{SampledMs: (*cpu.ToS - *cpu.FromS) * 1000, PauseThreadsMs: cpu.PauseThreadsMs, ProcessMs: cpu.ProcessMs, ThrottledMs: cpu.ThrottledMs}
		for _, thread := range cpu.Threads {
			worker := control
			if thread.Worker != nil {
				worker = strconv.Itoa(*thread.Worker)
			}
			more.Threads = append(more.Threads, Thread{worker, thread.CPUMs, thread.WaitMs})
		}
		c = cmp.Or(c, &Counters{}).plus(more, 1)
	}
	return c
}

// Since returns what was added after an earlier reading, which may be nil.
func (c *Counters) Since(before *Counters) *Counters {
	if c == nil || before == nil {
		return c
	}
	return c.plus(before, -1)
}

// Thread returns nil for a thread without samples.
func (c *Counters) Thread(worker string) *Thread {
	if i := slices.IndexFunc(c.Threads, func(t Thread) bool { return t.Worker == worker }); i >= 0 {
		return &c.Threads[i]
	}
	return nil
}

// plus returns c + sign × other, to the microsecond.
func (c *Counters) plus(other *Counters, sign float64) *Counters {
	add := func(a, b *float64) *float64 {
		if b == nil {
			return a
		}
		sum := sign * *b
		if a != nil {
			sum += *a
		}
		return new(math.Round(sum*1000) / 1000)
	}
	sum := &Counters{
		SampledMs: *add(&c.SampledMs, &other.SampledMs), Threads: append([]Thread{}, c.Threads...),
		PauseThreadsMs: add(c.PauseThreadsMs, other.PauseThreadsMs), ProcessMs: add(c.ProcessMs, other.ProcessMs), ThrottledMs: add(c.ThrottledMs, other.ThrottledMs),
	}
	for _, more := range other.Threads {
		if sum.Thread(more.Worker) == nil {
			sum.Threads = append(sum.Threads, Thread{Worker: more.Worker})
		}
		thread := sum.Thread(more.Worker)
		thread.CPUMs, thread.WaitMs = *add(&thread.CPUMs, &more.CPUMs), add(thread.WaitMs, more.WaitMs)
	}
	return sum
}
