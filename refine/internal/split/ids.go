package split

import (
	"maps"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// IDProbe finds out whether a log's lone number is a pid, which tells JVMs
// apart, or a tid, which must not. It is a pid if one number writes lines that
// different threads of a JVM write.
type IDProbe struct {
	first    uint32
	roles    map[key]role
	observed int
	isPID    bool
	decided  bool
	isOpen   bool   // a second number has come, and it is not yet decided
	opener   uint32 // that number
	openedAt time.Duration
}

// role is the thread that writes a line; workers' roles follow roleWorker0.
type role uint64

const (
	roleUnknown role = iota
	roleMain
	roleVM
	roleWorker0
)

const (
	maxObservedEvents = 20_000
	// maxWait is how long a question stays open, by the log's clock, so that a quiet JVM can be watched.
	maxWait = 10 * time.Second
)

func roleOf(e *logparse.Event) role {
	switch e.Kind {
	case logparse.KindPause:
		return roleVM
	case logparse.KindWanted, logparse.KindSweepStep:
		return roleWorker0
	case logparse.KindActivated, logparse.KindDeactivated:
		id, _ := e.Count(logparse.FieldWorker)
		return roleWorker0 + role(id%record.MaxWorkers)
	default:
		if record.IsHeader(e.Kind) {
			return roleMain
		}
		return roleUnknown
	}
}

// Observe learns from an event, and reports whether events must wait for more evidence.
func (p *IDProbe) Observe(e *logparse.Event) (mustWait bool) {
	if p.learnsFrom(e) {
		p.learn(e)
	}
	return p.isOpen
}

func (p *IDProbe) learnsFrom(e *logparse.Event) bool {
	_, ok := e.LoneID()
	return ok && !p.isPID && p.observed < maxObservedEvents
}

func (p *IDProbe) learn(e *logparse.Event) {
	id, _ := e.LoneID()
	p.observed++
	if p.roles == nil {
		p.first, p.roles = id, map[key]role{}
	}
	if now := roleOf(e); now != roleUnknown {
		writer := key{e.Source(), id}
		if before := p.roles[writer]; before != roleUnknown && before != now {
			p.isPID, p.decided = true, true
		}
		p.roles[writer] = now
	}
	at, _ := e.Time()
	switch {
	case p.decided:
		p.isOpen = false
	case !p.isOpen && id != p.first:
		p.isOpen, p.opener, p.openedAt = true, id, at
	case p.isOpen && (id == p.opener && at-p.openedAt > maxWait || p.hasThreadsOfOneJVM()):
		p.Decide()
	}
}

// hasThreadsOfOneJVM reports whether there are three numbers, each in a role of its own.
func (p *IDProbe) hasThreadsOfOneJVM() bool { return len(p.roles) == 3 && p.countRoles() == 3 }

func (p *IDProbe) countRoles() int { return len(slices.Compact(slices.Sorted(maps.Values(p.roles)))) }

// Decide settles an open question on the evidence there is.
func (p *IDProbe) Decide() {
	if p.isOpen {
		p.Guess()
		p.decided = true
	}
}

// Guess is [IDProbe.Decide] for the events so far; unless it finds pids, later ones will wait again.
func (p *IDProbe) Guess() {
	// Two numbers in one and the same role are two JVMs, whatever the numbers are.
	if p.isOpen && len(p.roles) > 1 && p.countRoles() == 1 {
		p.isPID, p.decided = true, true
	}
	p.isOpen = false
}

// processOf returns what tells the event's JVM from others. The first lone
// number counts as none, so that its run survives the decision either way.
func (p *IDProbe) processOf(e *logparse.Event) uint32 {
	if pid, ok := e.PID(); ok {
		return pid
	}
	if id, ok := e.LoneID(); ok && p.isPID && id != p.first {
		return id
	}
	return 0
}
