// Package sampler reads from Linux's /proc what a JVM's refinement threads really cost.
package sampler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// interval is the time from one round to the next.
const interval = time.Second

// Sampler follows one JVM. Its times are totals, and NaN stands for what the system does not give.
type Sampler struct {
	threads
	process procfs.Proc
	started uint64 // tells the process from a later one with its pid
	cgroup  *cgroup
	// onlineCPUs bounds cpus, the process's affinity, which may name CPUs that are offline.
	onlineCPUs, cpus float64
	measuredAt       time.Time
	processMs        float64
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
	system, _ := root.Stat() // unreadable bounds nothing
	return &Sampler{
		threads: threads{dir: dir, root: root, pid: pid}, process: process, started: stat.Starttime,
		cgroup: findCgroup(root, process, fmt.Sprintf("%s/%d/root", dir, pid)), onlineCPUs: cmp.Or(float64(len(system.CPU)), math.Inf(1)), cpus: math.NaN(),
	}, nil
}

// Run calls emit with the time of a round at once, in each interval, and when ctx is done or the JVM has ended.
// A JVM with another collector gets none.
//
// A thread's counters vanish with it, and nothing says when a JVM is about to end. So there are three paces:
// the known threads are measured very often, new ones are looked for less often, and the latest measure is emitted.
// The pauses grow with the number of threads, so that sampling takes about 1% of a core however many there are.
func (s *Sampler) Run(ctx context.Context, emit func(at time.Time)) {
	defer s.close()
	var emitted, nextSurvey time.Time
	for isLast := false; !isLast; {
		isLast = ctx.Err() != nil
		if isLast || !time.Now().Before(nextSurvey) {
			s.survey()
			nextSurvey = time.Now().Add(300*time.Millisecond + time.Duration(len(s.looksLeft))*1500*time.Microsecond)
		}
		isLast = !s.measure() || isLast
		if s.usesG1 && s.measuredAt.After(emitted) && (isLast || s.measuredAt.Sub(emitted) >= interval) {
			emitted = s.measuredAt
			emit(emitted)
		}
		followed, live := time.Duration(len(s.followed)), time.Duration(len(s.looksLeft))
		proc.Sleep(ctx, 40*time.Millisecond+followed*time.Millisecond+live*75*time.Microsecond)
	}
}

func (s *Sampler) survey() {
	if status, err := s.process.NewStatus(); err == nil && len(status.CpusAllowedList) > 0 {
		s.cpus = min(float64(len(status.CpusAllowedList)), s.onlineCPUs)
	}
	s.discover()
}

// measure changes nothing once the process has let go of its memory. The kernel then frees the heap in the time of
// whichever thread ends last, which is no work of that thread's and can take seconds.
func (s *Sampler) measure() (isAlive bool) {
	usages := make([]usage, len(s.followed))
	for i, thread := range s.followed {
		usages[i] = thread.read()
	}
	stat, err := s.process.Stat()
	if err != nil || stat.Starttime != s.started || stat.VSize == 0 {
		return false
	}
	for i, thread := range s.followed {
		thread.usage = usages[i]
	}
	s.processMs, s.measuredAt = stat.CPUTime()*1000, time.Now()
	return true
}

// Lines words the latest round for the log of a JVM that had been up for so long.
func (s *Sampler) Lines(uptime time.Duration) (lines []byte) {
	lead := fmt.Sprintf("[%dns][info][g1refine] Sampled by g1refine:", uptime.Nanoseconds())
	var pauses usage
	for _, t := range s.followed {
		if pauseName.MatchString(t.name) {
			pauses = usage{pauses.cpuMs + t.cpuMs, pauses.waitMs + t.waitMs}
		} else {
			lines = fmt.Appendf(lines, "%s thread %d cpu %.3fms wait %.3fms name %s\n", lead, t.proc.PID, t.cpuMs, t.waitMs, t.name)
		}
	}
	cpus, throttling := s.cgroup.read(s.cpus) // a control group outlives its processes, so it can be read late
	var periods string
	if throttling.periods > 0 {
		periods = fmt.Sprintf(" in %d of %d periods", throttling.throttled, throttling.periods)
	}
	lines = fmt.Appendf(lines, "%s process cpu %.3fms, pause threads cpu %.3fms wait %.3fms, throttled %.3fms%s, cpus %.2f\n",
		lead, s.processMs, pauses.cpuMs, pauses.waitMs, throttling.ms, periods, cpus)
	return bytes.ReplaceAll(lines, []byte("NaN"), []byte("nan"))
}
