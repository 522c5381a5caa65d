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
	// looksLeft has every live thread, with how many more times its name is to be read.
	looksLeft map[int]int
	mainName  string
	followed  []*followed
}

type followed struct {
	usage
	name string
	proc procfs.Proc
	// schedstat stays open, as opening it for each measure would double the sampler's cost. It is nil if there is none.
	schedstat *os.File
}

// A new thread bears its maker's name for a moment, or for longer in a starved process. So a name
// is read again, up to maxLooks times, while it is that of a thread which makes those that we follow.
const maxLooks = 10

// discover relies on threads being listed oldest first, so that a maker is known before what it made.
func (t *threads) discover() {
	live, _ := t.root.AllThreads(t.pid) // none, if the process has just ended
	looksLeft := make(map[int]int, len(live))
	for _, thread := range live {
		left, isKnown := t.looksLeft[thread.PID]
		if !isKnown {
			left = maxLooks
		}
		if left > 0 && t.identify(thread) {
			left = 0
		}
		looksLeft[thread.PID] = max(0, left-1)
	}
	t.looksLeft = looksLeft
}

// identify follows a thread if its name says so, and reports whether that name is surely its own.
func (t *threads) identify(thread procfs.Proc) (isSure bool) {
	name, _ := thread.Comm() // empty, if it has just ended
	if thread.PID == t.pid {
		t.mainName = name
	}
	t.usesG1 = t.usesG1 || strings.HasPrefix(name, "G1 ")
	if name == t.mainName || name == "VM Thread" || slices.ContainsFunc(t.followed, func(f *followed) bool { return f.name == name }) {
		return false
	}
	if refinementName.MatchString(name) || pauseName.MatchString(name) {
		schedstat, _ := os.Open(fmt.Sprintf("%s/%d/task/%d/schedstat", t.dir, t.pid, thread.PID)) // nil if there is none
		t.followed = append(t.followed, &followed{name: name, proc: thread, schedstat: schedstat})
	}
	return true
}

// usage is time spent on a CPU, and waiting for one.
type usage struct{ cpuMs, waitMs float64 }

// read falls back on clock ticks where the kernel keeps no scheduler statistics, or only zeros. A thread that has ended has its last counters.
func (f *followed) read() usage {
	var text [64]byte
	n, _ := f.schedstat.ReadAt(text[:], 0) // nothing, if there is no such file or the thread has ended
	var runningNs, waitingNs, turns uint64
	if _, err := fmt.Sscan(string(text[:n]), &runningNs, &waitingNs, &turns); err == nil && turns > 0 {
		return usage{float64(runningNs) / 1e6, float64(waitingNs) / 1e6}
	}
	if stat, err := f.proc.Stat(); err == nil {
		return usage{stat.CPUTime() * 1000, math.NaN()}
	}
	return f.usage
}

func (t *threads) close() {
	for _, f := range t.followed {
		_ = f.schedstat.Close() // it was only read
	}
}
