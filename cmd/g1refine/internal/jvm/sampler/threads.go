package sampler

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/refine/recorded"
)

// These match the names of the threads to follow. Linux keeps 15 bytes of a name, so JDK 26 and later shorten theirs
// to "G1 Refi..kers#0" and "G1 Refi..ontrol".
var (
	refinementThreadName = regexp.MustCompile(`^G1 Refi[\w .]*(#\d+|ontrol)$`)
	pauseThreadName      = regexp.MustCompile(`^GC Thread#\d+$`)
)

// threads finds a JVM's refinement and pause threads, and keeps their counters after they have ended.
type threads struct {
	procDir string
	root    procfs.FS
	pid     int

	usesG1 bool
	// nameReadsLeft has an entry for each living thread, by id: how many more times its name is to be read.
	nameReadsLeft  map[int]int
	mainThreadName string
	followed       []*followedThread
}

// followedThread is a thread whose CPU time is measured.
type followedThread struct {
	name  string
	proc  procfs.Proc
	usage recorded.Usage
	// schedstat is the thread's file of scheduler statistics, or nil if the kernel keeps none. It stays open, because
	// opening it for each reading would double the sampler's cost.
	schedstat *os.File
}

// maxNameReads is how often a thread's name is read before it is taken to be final. A new thread has the name of the
// thread that created it until it first runs, which can take a while in a process that is short of CPU.
const maxNameReads = 10

// discover looks for new threads. It relies on their being listed oldest first, so that a thread is known before
// those that it created.
func (t *threads) discover() {
	living, _ := t.root.AllThreads(t.pid) // There are none if the process has just ended.
	readsLeft := make(map[int]int, len(living))
	for _, thread := range living {
		left, isKnown := t.nameReadsLeft[thread.PID]
		if !isKnown {
			left = maxNameReads
		}
		if left > 0 {
			left--
			if isFinal := t.identify(thread); isFinal {
				left = 0
			}
		}
		readsLeft[thread.PID] = left
	}
	t.nameReadsLeft = readsLeft
}

// identify reads a thread's name, and follows the thread if it is a refinement or pause thread. It reports false
// if the name may be only that of the thread's creator.
func (t *threads) identify(thread procfs.Proc) (isFinal bool) {
	name, _ := thread.Comm() // It is empty if the thread has just ended.
	if thread.PID == t.pid {
		t.mainThreadName = name
	}
	if strings.HasPrefix(name, "G1 ") {
		t.usesG1 = true
	}
	if t.isNameOfCreator(name) {
		return false
	}
	if refinementThreadName.MatchString(name) || pauseThreadName.MatchString(name) {
		schedstat, _ := os.Open(fmt.Sprintf("%s/%d/task/%d/schedstat", t.procDir, t.pid, thread.PID)) // It may be nil.
		t.followed = append(t.followed, &followedThread{name: name, proc: thread, schedstat: schedstat})
	}
	return true
}

// isNameOfCreator reports whether name belongs to one of the threads that start refinement or pause threads.
func (t *threads) isNameOfCreator(name string) bool {
	hasName := func(thread *followedThread) bool { return thread.name == name }
	return name == t.mainThreadName || name == "VM Thread" || slices.ContainsFunc(t.followed, hasName)
}

// read returns the thread's counters, or its last ones if it has ended. Where the kernel keeps no scheduler
// statistics, or only zeros, it gives the CPU time to the nearest clock tick and no waiting time.
func (f *followedThread) read() recorded.Usage {
	var text [64]byte
	n, _ := f.schedstat.ReadAt(text[:], 0) // This reads nothing if the file is nil or the thread has ended.
	var runningNs, waitingNs, timeSlices uint64
	if _, err := fmt.Sscan(string(text[:n]), &runningNs, &waitingNs, &timeSlices); err == nil && timeSlices > 0 {
		return recorded.Usage{CPUMs: float64(runningNs) / 1e6, WaitMs: float64(waitingNs) / 1e6}
	}
	if stat, err := f.proc.Stat(); err == nil {
		return recorded.Usage{CPUMs: stat.CPUTime() * 1000, WaitMs: math.NaN()}
	}
	return f.usage
}

func (t *threads) close() {
	for _, thread := range t.followed {
		_ = thread.schedstat.Close() // It was only read.
	}
}
