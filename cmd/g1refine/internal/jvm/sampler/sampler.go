// Package sampler measures how much CPU time a JVM's refinement and pause threads use, from Linux's /proc. The JVM's
// own log gives only elapsed time, which includes waiting for a CPU.
//
// A thread's counters vanish when the thread ends, and nothing says when a JVM is about to end. So the sampler works
// at three paces:
//
//  1. About 20 times a second it reads the counters of the threads that it knows.
//  2. About 3 times a second it looks for new threads.
//  3. Once a second, and once more at the end, it hands on its latest reading.
//
// The first two slow down as the JVM's threads grow in number, so that sampling takes about 1% of a CPU.
package sampler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/recorded"
)

// emitInterval is the time between two samples in a recording.
const emitInterval = time.Second

// Sampler measures one JVM. NaN in a field stands for a figure that the system does not give.
type Sampler struct {
	threads
	process procfs.Proc
	// startedAt is the process's start in clock ticks since boot. It tells the JVM from a later process with its pid.
	startedAt uint64
	cgroup    *cgroup
	// allowedCPUs is the size of the process's CPU affinity. That may name CPUs that are offline, so it is limited
	// to onlineCPUs.
	allowedCPUs, onlineCPUs float64

	measuredAt   time.Time
	processCPUMs float64
}

// New returns a sampler for a process. It fails where the system does not show the process's threads.
func New(pid int) (*Sampler, error) { return newIn(procfs.DefaultMountPoint, pid) }

// newIn is [New] with another directory in place of /proc.
func newIn(procDir string, pid int) (*Sampler, error) {
	root, err := procfs.NewFS(procDir)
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
	s := &Sampler{
		threads:     threads{procDir: procDir, root: root, pid: pid},
		process:     process,
		startedAt:   stat.Starttime,
		cgroup:      findCgroup(root, process, fmt.Sprintf("%s/%d/root", procDir, pid)),
		allowedCPUs: math.NaN(),
		onlineCPUs:  math.Inf(1),
	}
	if system, err := root.Stat(); err == nil && len(system.CPU) > 0 {
		s.onlineCPUs = float64(len(system.CPU))
	}
	return s, nil
}

// Run samples until ctx is done or the JVM has ended. It calls emit at once, then every second, and at the end, with
// the time at which [Sampler.Sample] was measured. It never calls emit for a JVM that does not use G1.
func (s *Sampler) Run(ctx context.Context, emit func(measuredAt time.Time)) {
	defer s.close()
	var emittedAt, nextSurvey time.Time
	for {
		isCancelled := ctx.Err() != nil
		if isCancelled || !time.Now().Before(nextSurvey) {
			s.survey()
			nextSurvey = time.Now().Add(s.surveyInterval())
		}
		isAlive := s.measure()
		isLast := isCancelled || !isAlive
		isDue := isLast || s.measuredAt.Sub(emittedAt) >= emitInterval
		if s.usesG1 && isDue && s.measuredAt.After(emittedAt) {
			emittedAt = s.measuredAt
			emit(emittedAt)
		}
		if isLast {
			return
		}
		proc.Sleep(ctx, s.measureInterval())
	}
}

// surveyInterval is the time between two searches for new threads. A search lists every thread of the JVM.
func (s *Sampler) surveyInterval() time.Duration {
	return 300*time.Millisecond + time.Duration(len(s.nameReadsLeft))*1500*time.Microsecond
}

// measureInterval is the time between two readings. A reading opens no file for a thread that is not followed,
// but the kernel adds up all threads for the process's own total.
func (s *Sampler) measureInterval() time.Duration {
	followed := time.Duration(len(s.followed)) * time.Millisecond
	all := time.Duration(len(s.nameReadsLeft)) * 75 * time.Microsecond
	return 40*time.Millisecond + followed + all
}

// survey reads what changes rarely: the process's CPU affinity, and which threads it has.
func (s *Sampler) survey() {
	if status, err := s.process.NewStatus(); err == nil && len(status.CpusAllowedList) > 0 {
		s.allowedCPUs = min(float64(len(status.CpusAllowedList)), s.onlineCPUs)
	}
	s.discover()
}

// measure reads the counters, and reports whether the JVM is still running.
//
// It keeps the earlier reading once the process has given up its memory. The kernel then frees the heap and charges
// that to whichever thread ends last, which can add seconds that are none of that thread's work.
func (s *Sampler) measure() (isAlive bool) {
	usages := make([]recorded.Usage, len(s.followed))
	for i, thread := range s.followed {
		usages[i] = thread.read()
	}
	stat, err := s.process.Stat()
	if err != nil || stat.Starttime != s.startedAt || stat.VSize == 0 {
		return false
	}
	for i, thread := range s.followed {
		thread.usage = usages[i]
	}
	s.processCPUMs = stat.CPUTime() * 1000
	s.measuredAt = time.Now()
	return true
}

// Sample returns the latest reading.
func (s *Sampler) Sample() recorded.Sample {
	// A control group outlives its processes, so it need not be read as often as the threads.
	usableCPUs, throttling := s.cgroup.read(s.allowedCPUs)
	sample := recorded.Sample{
		ProcessCPUMs:     s.processCPUMs,
		ThrottledMs:      throttling.ms,
		ThrottledPeriods: throttling.throttledPeriods,
		Periods:          throttling.periods,
		UsableCPUs:       usableCPUs,
	}
	for _, thread := range s.followed {
		if pauseThreadName.MatchString(thread.name) {
			sample.PauseThreads.CPUMs += thread.usage.CPUMs
			sample.PauseThreads.WaitMs += thread.usage.WaitMs
		} else {
			sample.RefinementThreads = append(sample.RefinementThreads,
				recorded.Thread{ID: thread.proc.PID, Name: thread.name, Usage: thread.usage})
		}
	}
	return sample
}
