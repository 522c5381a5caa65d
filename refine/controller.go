package refine

import "github.com/g1refine/g1refine/logparse"

// controllerState follows the backlog, and what the JVM aims for.
type controllerState struct {
	hasPending              bool
	maxPending, lastPending uint64
	atPause                 spread

	zones          Zones
	hasZones       bool
	hasNoYellow    bool // the JVM sized the yellow zone for no workers
	target, wanted spread
	// Refinement that is off never sets a target, nor says that it leaves one unchanged.
	targetLines, costsWithoutTarget uint64
}

func (r *run) addPending(e *logparse.Event) {
	pending, ok := e.Count(logparse.FieldPending)
	if !ok {
		return
	}
	c := &r.controller
	c.hasPending, c.maxPending, c.lastPending = true, max(c.maxPending, pending), pending
	if r.timeline != nil && r.clock.isCurrent {
		r.timeline.sample(&r.timeline.Pending, r.clock.now, float64(pending))
	}
}

func (r *run) addWanted(e *logparse.Event) {
	threads := countOf(e, logparse.FieldThreads).value
	r.controller.wanted.add(threads)
	r.collection.peakWanted = known(max(r.collection.peakWanted.value, threads))
	r.addPending(e)
	if r.timeline != nil && r.clock.isCurrent {
		r.timeline.sample(&r.timeline.Wanted, r.clock.now, float64(threads))
	}
}

// keepAims notes zones even outside the range analysed, since fixed ones are logged only once.
func (c *controllerState) keepAims(e *logparse.Event) {
	if e.Kind != logparse.KindInitialZones && e.Kind != logparse.KindZones {
		return
	}
	c.hasZones = true
	c.zones = Zones{
		Green: countOf(e, logparse.FieldGreen).value, Yellow: countOf(e, logparse.FieldYellow).value, Red: countOf(e, logparse.FieldRed).value,
	}
	if size, ok := e.Count(logparse.FieldMinYellowSize); ok {
		c.hasNoYellow = size == 0
	}
}

func (r *run) addAims(e *logparse.Event) {
	c := &r.controller
	if e.Kind == logparse.KindZones {
		r.collectionOf(e) // it is judged by the zones that held before it
	}
	c.keepAims(e)
	if e.Kind == logparse.KindTarget {
		c.targetLines++
		if target, ok := e.Count(logparse.FieldTarget); ok {
			c.target.add(target)
			if r.timeline != nil && r.clock.isCurrent {
				r.timeline.sample(&r.timeline.Target, r.clock.now, float64(target))
			}
		}
	} else if r.timeline != nil && r.clock.isCurrent {
		r.timeline.addZones(r.clock.now, c.zones)
	}
}

func (c *controllerState) backlog(h *header) *Backlog {
	if !c.hasPending {
		return nil
	}
	backlog := &Backlog{Max: c.maxPending, Last: c.lastPending, AtPause: c.atPause.result()}
	if h.countsBuffers() {
		backlog.Unit = new("buffers")
	} else if h.countsCards() {
		backlog.Unit = new("cards")
	}
	return backlog
}

func (c *controllerState) result() Controller {
	controller := Controller{TargetCards: c.target.result(), WantedThreads: c.wanted.result()}
	if c.hasZones {
		controller.Zones = new(c.zones)
	}
	return controller
}
