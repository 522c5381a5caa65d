// Package sampler reads from Linux's /proc what a JVM's refinement threads really cost.
package sampler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// Interval is the time from one round to the next.
const Interval = time.Second

// Sampler follows one JVM.
type Sampler struct {
	process procfs.Proc
	started uint64 // tells the process from a later one with its pid
	threads *threads
	cgroup  *cgroup
	latest  Round
}

// New fails where the system does not show the process's threads.
func New(pid int) (*Sampler, error) {
	root, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, errors.New("this system has no /proc to read it from")
	}
	return newIn(root, pid)
}

func newIn(root procfs.FS, pid int) (*Sampler, error) {
	process, err := root.Proc(pid)
	if err != nil {
		return nil, fmt.Errorf("/proc does not show the JVM: %w", err)
	}
	stat, err := process.Stat()
	if err != nil {
		return nil, fmt.Errorf("/proc does not show the JVM: %w", err)
	}
	return &Sampler{process: process, started: stat.Starttime, threads: newThreads(root, pid), cgroup: findCgroup(root, process)}, nil
}

// Run emits a round at once, one in each Interval, and a last one when ctx is done or the JVM has ended.
// A JVM with another collector gets none.
//
// A thread's counters vanish with it, and nothing says when a JVM is about to end. So they are
// read far more often than they are emitted, and the last reading is kept for the end.
func (s *Sampler) Run(ctx context.Context, emit func(Round) error) error {
	var emitted time.Time
	for {
		isStopped := ctx.Err() != nil
		isDue := isStopped || time.Since(emitted) >= Interval
		pause, isAlive := s.read(isDue)
		if (isDue || !isAlive) && s.threads.usesG1 && s.latest.At.After(emitted) {
			emitted = s.latest.At
			if err := emit(s.withLimits()); err != nil {
				return err
			}
		}
		if isStopped || !isAlive {
			return nil
		}
		if s.threads.usesG1 {
			pause = min(pause, Interval-time.Since(emitted))
		} else {
			pause = Interval
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// A reading is followed by a pause of some 200 times what its parts cost, so that sampling
// takes about 0.5% of a core however many threads there are.
const (
	pausePerReading      = 30 * time.Millisecond
	pausePerFile         = 3 * time.Millisecond
	pausePerListedThread = 200 * time.Microsecond
	pausePerSummedThread = 20 * time.Microsecond // the kernel adds them up for the process's CPU time
)

// read updates the latest round, and says how long to pause before the next reading.
func (s *Sampler) read(isThorough bool) (pause time.Duration, isAlive bool) {
	stat, err := s.process.Stat()
	if err != nil || stat.Starttime != s.started || stat.State == "Z" {
		return 0, false
	}
	pause = pausePerReading + time.Duration(stat.NumThreads)*pausePerSummedThread
	if isThorough || s.threads.mayHaveChanged(stat.NumThreads) {
		pause += time.Duration(stat.NumThreads)*pausePerListedThread + time.Duration(s.threads.discover())*pausePerFile
	}
	pause += time.Duration(s.threads.measure()) * pausePerFile
	s.latest.At, s.latest.ProcessMs = time.Now(), stat.CPUTime()*1000
	s.latest.Threads, s.latest.PauseThreads = s.threads.totals()
	if isThorough {
		s.latest.CPUs = allowedCPUs(s.process.PID)
	}
	return pause, true
}

// withLimits completes the latest round. A control group outlives its processes, so it can be read late.
func (s *Sampler) withLimits() Round {
	round := s.latest
	round.CPUs, round.ThrottledMs = s.cgroup.read(round.CPUs)
	return round
}
