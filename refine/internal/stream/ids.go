package stream

import (
	"maps"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// idProbe finds out whether a log's lone number is a pid, which tells JVMs
// apart, or a tid, which must not. It is a pid if one number writes lines that
// different threads of a JVM write.
type idProbe struct {
	first    uint32
	threads  map[key]thread
	observed int
	isPID    bool
	decided  bool
	isOpen   bool   // a second number has come, and it is not yet decided
	opener   uint32 // that number
	openedAt time.Duration
}

// thread is what writes a line; the workers follow threadWorker0.
type thread uint64

const (
	threadUnknown thread = iota
	threadMain
	threadVM
	threadWorker0
)

const (
	maxObservedEvents = 20_000
	// maxWaiting is how many events may wait for a later line before the evidence at hand must do.
	maxWaiting = 512
	// maxWait is how long a question stays open, by the log's clock, so that a quiet JVM can be watched.
	maxWait = 10 * time.Second
)

func threadOf(e *logparse.Event) thread {
	switch e.Kind {
	case logparse.KindPause:
		return threadVM
	case logparse.KindWanted, logparse.KindSweepStep:
		return threadWorker0
	case logparse.KindActivated, logparse.KindDeactivated:
		id, _ := e.Count(logparse.FieldWorker)
		return threadWorker0 + thread(id%record.MaxWorkers)
	default:
		if record.IsHeader(e.Kind) {
			return threadMain
		}
		return threadUnknown
	}
}

// observe learns from an event, and reports whether events must wait for more evidence.
func (p *idProbe) observe(e *logparse.Event) (mustWait bool) {
	if p.learnsFrom(e) {
		p.learn(e)
	}
	return p.isOpen
}

func (p *idProbe) learnsFrom(e *logparse.Event) bool {
	_, ok := e.LoneID()
	return ok && !p.isPID && p.observed < maxObservedEvents
}

func (p *idProbe) learn(e *logparse.Event) {
	id, _ := e.LoneID()
	p.observed++
	if p.threads == nil {
		p.first, p.threads = id, map[key]thread{}
	}
	if now := threadOf(e); now != threadUnknown {
		from := key{e.Source(), id}
		if before := p.threads[from]; before != threadUnknown && before != now {
			p.isPID, p.decided = true, true
		}
		p.threads[from] = now
	}
	at, _ := e.Time()
	switch {
	case p.decided:
		p.isOpen = false
	case !p.isOpen && id != p.first:
		p.isOpen, p.opener, p.openedAt = true, id, at
	case p.isOpen && (id == p.opener && at-p.openedAt > maxWait || p.hasThreadsOfOneJVM()):
		p.decide()
	}
}

// hasThreadsOfOneJVM reports whether there are three numbers, each of another thread.
func (p *idProbe) hasThreadsOfOneJVM() bool { return len(p.threads) == 3 && p.countThreads() == 3 }

func (p *idProbe) countThreads() int {
	return len(slices.Compact(slices.Sorted(maps.Values(p.threads))))
}

// decide settles an open question on the evidence there is.
func (p *idProbe) decide() {
	if p.isOpen {
		p.guess()
		p.decided = true
	}
}

// guess is decide for the events so far; unless it finds pids, later ones will wait again.
func (p *idProbe) guess() {
	// Two numbers for one and the same thread are two JVMs, whatever the numbers are.
	if p.isOpen && len(p.threads) > 1 && p.countThreads() == 1 {
		p.isPID, p.decided = true, true
	}
	p.isOpen = false
}

// processOf returns what tells the event's JVM from others. The first lone
// number counts as none, so that its run survives the decision either way.
func (p *idProbe) processOf(e *logparse.Event) uint32 {
	if pid, ok := e.PID(); ok {
		return pid
	}
	if id, ok := e.LoneID(); ok && p.isPID && id != p.first {
		return id
	}
	return 0
}
