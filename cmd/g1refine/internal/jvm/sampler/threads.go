package sampler

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// Linux keeps 15 bytes of a name, so JDK 26 and later have "G1 Refi..kers#0" and "G1 Refi..ontrol".
var (
	refinementName = regexp.MustCompile(`^G1 Refi[\w .]*(#\d+|ontrol)$`)
	pauseName      = regexp.MustCompile(`^GC Thread#\d+$`)
)

// threads finds a JVM's refinement and pause threads, and keeps their counters after they have ended.
type threads struct {
	dir    string
	root   procfs.FS
	pid    int
	usesG1 bool
	// names has every live thread, so that each is looked at only when it is new.
	names    map[int]sighting
	followed []*followed
}

// A new thread bears its maker's name until it first runs, so a name is settled only when it is read twice.
type sighting struct {
	name      string
	isSettled bool
}

type followed struct {
	Thread
	proc procfs.Proc
	// schedstat stays open, as opening it for each measure would double the sampler's cost. It is nil if there is none.
	schedstat *os.File
}

func (t *threads) discover() {
	live, _ := t.root.AllThreads(t.pid) // none, if the process has just ended
	names := make(map[int]sighting, len(live))
	for _, thread := range live {
		seen := t.names[thread.PID]
		if !seen.isSettled {
			name, _ := thread.Comm() // empty, if it has just ended
			seen = sighting{name, t.follow(thread, name, name == seen.name)}
		}
		names[thread.PID] = seen
	}
	t.names = names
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
	schedstat, _ := os.Open(fmt.Sprintf("%s/%d/task/%d/schedstat", t.dir, t.pid, thread.PID))
	t.followed = append(t.followed, &followed{Thread{ID: thread.PID, Name: name}, thread, schedstat})
	return true
}

func hasRun(thread procfs.Proc) bool {
	stat, err := thread.Schedstat()
	return err != nil || stat.RunTimeslices > 0
}

// measure reports whether any thread is left. One that has ended keeps its last counters.
func (t *threads) measure() (isAnyAlive bool) {
	for _, f := range t.followed {
		if usage, ok := f.usage(); ok {
			f.Usage, isAnyAlive = usage, true
		}
	}
	return isAnyAlive
}

// usage falls back on clock ticks where the kernel keeps no scheduler statistics, or only zeros.
func (f *followed) usage() (Usage, bool) {
	var text [64]byte
	n, _ := f.schedstat.ReadAt(text[:], 0) // nothing, if there is no such file or the thread has ended
	var runningNs, waitingNs, turns uint64
	if _, err := fmt.Sscan(string(text[:n]), &runningNs, &waitingNs, &turns); err == nil && turns > 0 {
		return Usage{CPUMs: float64(runningNs) / 1e6, WaitMs: float64(waitingNs) / 1e6}, true
	}
	stat, err := f.proc.Stat()
	return Usage{CPUMs: stat.CPUTime() * 1000, WaitMs: math.NaN()}, err == nil
}

func (t *threads) close() {
	for _, f := range t.followed {
		_ = f.schedstat.Close() // it was only read
	}
}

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
