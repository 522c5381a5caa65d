// Package sampler reads from Linux's /proc what a JVM's refinement threads really cost.
package sampler

import (
	"context"
	"errors"
	"fmt"
	"math"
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
func New(pid int) (*Sampler, error) { return newIn(procfs.DefaultMountPoint, pid) }

func newIn(dir string, pid int) (*Sampler, error) {
	root, err := procfs.NewFS(dir)
	if err != nil {
		return nil, errors.New("this system has no /proc to read it from")
	}
	process, err := root.Proc(pid)
	if err != nil {
		return nil, fmt.Errorf("/proc does not show the JVM: %w", err)
	}
	stat, err := process.Stat()
	if err != nil {
		return nil, fmt.Errorf("/proc does not show the JVM: %w", err)
	}
	group := findCgroup(root, process, fmt.Sprintf("%s/%d/root", dir, pid))
	return &Sampler{process: process, started: stat.Starttime, threads: &threads{dir: dir, root: root, pid: pid}, cgroup: group}, nil
}

// Run emits a round at once, one in each Interval, and a last one when ctx is done or the JVM has ended.
// A JVM with another collector gets none.
//
// A thread's counters vanish with it, and nothing says when a JVM is about to end. So there are three paces:
// the known threads are measured very often, new ones are looked for less often, and the latest measure is emitted.
func (s *Sampler) Run(ctx context.Context, emit func(Round)) {
	defer s.threads.close()
	var emitted, nextSurvey time.Time
	for {
		isLast := ctx.Err() != nil
		if isLast || !time.Now().Before(nextSurvey) {
			isLast = !s.survey() || isLast
			nextSurvey = time.Now().Add(s.surveyPause())
		}
		s.measure()
		if s.threads.usesG1 && s.latest.At.After(emitted) && (isLast || s.latest.At.Sub(emitted) >= Interval) {
			emitted = s.latest.At
			emit(s.round())
		}
		if isLast {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(s.measurePause()):
		}
	}
}

// The pauses grow with the work, so that sampling takes under 1% of a core however many threads there are.
// Measuring has the kernel add up all threads for the process's CPU time; a survey lists them.

func (s *Sampler) measurePause() time.Duration {
	return 40*time.Millisecond + time.Duration(len(s.threads.followed))*time.Millisecond + time.Duration(len(s.threads.looksLeft))*75*time.Microsecond
}

func (s *Sampler) surveyPause() time.Duration {
	return 300*time.Millisecond + time.Duration(len(s.threads.looksLeft))*1500*time.Microsecond
}

// survey returns false if the process has ended.
func (s *Sampler) survey() (isAlive bool) {
	stat, err := s.process.Stat()
	if err != nil || stat.Starttime != s.started || stat.State == "Z" {
		return false
	}
	s.latest.ProcessMs = max(s.latest.ProcessMs, stat.CPUTime()*1000)
	if cpus := allowedCPUs(s.process.PID); s.latest.At.IsZero() || !math.IsNaN(cpus) {
		s.latest.CPUs = cpus
	}
	s.threads.discover()
	return true
}

// measure leaves the latest round as it is once the threads have ended.
func (s *Sampler) measure() {
	usages, isAnyAlive := s.threads.read()
	if !isAnyAlive || s.isExiting() {
		return
	}
	s.threads.keep(usages)
	if ms, ok := processMs(s.process.PID); ok {
		s.latest.ProcessMs = max(s.latest.ProcessMs, ms)
	}
	s.latest.At = time.Now()
}

// isExiting reports whether the process has let go of its memory. The kernel then frees the heap in the time of
// whichever thread ends last, which is no work of that thread's and can take seconds.
func (s *Sampler) isExiting() bool {
	memory, err := s.process.Statm()
	return err != nil || memory.Size == 0
}

// round completes the latest round. A control group outlives its processes, so it can be read late.
func (s *Sampler) round() Round {
	r := s.latest
	r.Threads, r.PauseThreads = s.threads.totals()
	r.CPUs, r.Throttling = s.cgroup.read(r.CPUs)
	return r
}
