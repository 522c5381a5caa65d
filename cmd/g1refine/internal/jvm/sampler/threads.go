package sampler

import (
	"errors"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"
)

// Linux keeps 15 bytes of a name, so JDK 26 and later have "G1 Refi..kers#0" and "G1 Refi..ontrol".
var (
	refinementName = regexp.MustCompile(`^G1 Refi[\w .]*(#\d+|ontrol)$`)
	pauseName      = regexp.MustCompile(`^GC Thread#\d+$`)
)

// threads finds a JVM's refinement and pause threads, and keeps their counters after they have ended.
type threads struct {
	root   procfs.FS
	pid    int
	usesG1 bool
	// names has every live thread, so that each is looked at only when it is new.
	names      map[int]sighting
	hasNewName bool
	followed   []*followed
}

// A new thread bears its maker's name until it first runs, so a name is settled only when it is read twice.
type sighting struct {
	name      string
	isSettled bool
}

type followed struct {
	Thread
	proc     procfs.Proc
	hasEnded bool
}

func newThreads(root procfs.FS, pid int) *threads { return &threads{root: root, pid: pid} }

func (t *threads) mayHaveChanged(count int) bool { return t.hasNewName || count != len(t.names) }

// discover returns how many names it read.
func (t *threads) discover() (reads int) {
	live, _ := t.root.AllThreads(t.pid) // none, if the process has just ended
	names := make(map[int]sighting, len(live))
	t.hasNewName = false
	for _, thread := range live {
		seen := t.names[thread.PID]
		if !seen.isSettled {
			name, _ := thread.Comm() // empty, if it has just ended
			reads++
			seen = sighting{name, t.follow(thread, name, name == seen.name)}
			t.hasNewName = t.hasNewName || !seen.isSettled
		}
		names[thread.PID] = seen
	}
	t.names = names
	return reads
}

// follow takes a thread on if its name says so, and reports whether that name is settled.
// Threads are listed oldest first, so a maker is followed before one that still bears its name.
func (t *threads) follow(thread procfs.Proc, name string, isRepeated bool) (isSettled bool) {
	t.usesG1 = t.usesG1 || strings.HasPrefix(name, "G1 ")
	if !refinementName.MatchString(name) && !pauseName.MatchString(name) {
		// The VM thread makes pause threads, which a starved process may not run for a long time.
		return isRepeated && (name != "VM Thread" || hasRun(thread))
	}
	if slices.ContainsFunc(t.followed, func(f *followed) bool { return f.Name == name }) {
		return isRepeated && hasRun(thread)
	}
	t.followed = append(t.followed, &followed{Thread: Thread{ID: thread.PID, Name: name}, proc: thread})
	return true
}

func hasRun(thread procfs.Proc) bool {
	stat, err := thread.Schedstat()
	return err != nil || stat.RunTimeslices > 0
}

// measure returns how many threads it read.
func (t *threads) measure() (reads int) {
	for _, f := range t.followed {
		if f.hasEnded {
			continue
		}
		reads++
		if usage, err := usageOf(f.proc); err == nil {
			f.Usage = usage
		} else {
			f.hasEnded = isGone(err)
		}
	}
	return reads
}

// usageOf falls back on clock ticks where the kernel keeps no scheduler statistics, or only zeros.
func usageOf(thread procfs.Proc) (Usage, error) {
	if stat, err := thread.Schedstat(); err == nil && stat.RunTimeslices > 0 {
		return Usage{CPUMs: float64(stat.RunningNanoseconds) / 1e6, WaitMs: float64(stat.WaitingNanoseconds) / 1e6}, nil
	}
	stat, err := thread.Stat()
	return Usage{CPUMs: stat.CPUTime() * 1000, WaitMs: math.NaN()}, err
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) }

func (t *threads) totals() (refinement []Thread, pauses Usage) {
	for _, f := range t.followed {
		if strings.HasPrefix(f.Name, "G1 ") {
			refinement = append(refinement, f.Thread)
		} else {
			pauses.CPUMs += f.CPUMs
			pauses.WaitMs += f.WaitMs
		}
	}
	return refinement, pauses
}
