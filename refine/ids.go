package refine

import "github.com/g1refine/g1refine/logparse"

// idProbe finds out whether a log's lone number is a pid, which tells JVMs
// apart, or a tid, which must not. It is a pid if one number writes lines that
// different threads of a JVM write.
type idProbe struct {
	first    uint32
	roles    map[streamKey]role
	observed int
	isPID    bool
	decided  bool
	held     []*logparse.Event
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
	maxHeldEvents     = 512
	maxObservedEvents = 20_000
)

func roleOf(e *logparse.Event) role {
	switch e.Kind {
	case logparse.KindCollector, logparse.KindVersion, logparse.KindInitialZones:
		return roleMain
	case logparse.KindPause:
		return roleVM
	case logparse.KindWanted, logparse.KindSweepStep:
		return roleWorker0
	case logparse.KindActivated, logparse.KindDeactivated:
		id, _ := e.Count(logparse.FieldWorker)
		return roleWorker0 + role(id%maxWorkers)
	default:
		return roleUnknown
	}
}

func (p *idProbe) isHolding() bool { return len(p.held) > 0 }

// isCurious reports whether there is still something to learn from the event.
func (p *idProbe) isCurious(e *logparse.Event) bool {
	_, ok := e.LoneID()
	return ok && !p.isPID && p.observed < maxObservedEvents
}

// observe learns from an event, and reports whether it must wait its turn.
func (p *idProbe) observe(e *logparse.Event) (mustWait bool) {
	if !p.isCurious(e) {
		return p.isHolding()
	}
	id, _ := e.LoneID()
	if p.observed++; p.roles == nil {
		p.first, p.roles = id, map[streamKey]role{}
	}
	if now := roleOf(e); now != roleUnknown {
		key := streamKey{e.Source(), id}
		if before := p.roles[key]; before != roleUnknown && before != now {
			p.isPID, p.decided = true, true
		}
		p.roles[key] = now
	}
	return p.isHolding() || id != p.first && !p.decided
}

// hold keeps a copy of the event, and reports whether the question is still open.
func (p *idProbe) hold(e *logparse.Event) bool {
	p.held = append(p.held, e.Clone())
	return !p.decided && len(p.held) < maxHeldEvents
}

// release decides on the evidence there is, and returns the events that waited.
func (p *idProbe) release() []*logparse.Event {
	if p.isHolding() && !p.decided {
		// Two numbers in one and the same role are two JVMs, whatever the numbers are.
		distinct := map[role]bool{}
		for _, r := range p.roles {
			distinct[r] = true
		}
		p.isPID, p.decided = len(distinct) == 1 && len(p.roles) > 1, true
	}
	held := p.held
	p.held = nil
	return held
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
