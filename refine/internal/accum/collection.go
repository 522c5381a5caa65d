package accum

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// openCollection gathers the lines of one young or mixed pause, and what happened
// since the one before. It ends at the pause's own line or, where pauses are not
// logged, at the next one's first.
type openCollection struct {
	record.Collection
	isOpen      bool // a line of the pause itself has come
	hasSince    bool
	sweptGCMade float64 // as logged from JDK 26

	ended  uint64               // how many collections have
	lastID num.Optional[uint64] // of the last of those, or of a full one
}

// restart begins the interval after a pause.
func (c *openCollection) restart(since time.Duration) {
	*c = openCollection{Collection: record.Collection{Since: since}, hasSince: true, ended: c.ended, lastID: c.lastID}
}

// collectionOf returns the collection that a line inside a pause belongs to.
func (r *Run) collectionOf(e *logparse.Event) *openCollection {
	c := &r.collection
	id, hasID := e.GCID()
	if c.isOpen && hasID && c.ID != num.Known(uint64(id)) {
		r.endCollection(logparse.PauseUnknown, 0)
	}
	if !c.isOpen {
		c.isOpen, c.ID, c.Began, c.Place = true, num.Optional[uint64]{Value: uint64(id), IsKnown: hasID}, r.At.Now, r.At.Place
		c.RunningWorkers, c.LastBacklog = uint64(r.workers.running), r.controller.backlog
		if r.controller.hasZones {
			c.Target = num.Known(r.controller.zones.Yellow)
		}
	}
	c.Ended = r.At.Now
	return c
}

func (r *Run) addPause(e *logparse.Event) {
	kind, ms := r.pauses.add(e)
	now := r.At.Now
	if r.At.IsCurrent {
		r.workers.subtractPause(now-num.Duration(ms), now)
		if r.Timeline != nil {
			r.Timeline.AddPause(kind, now, ms)
		}
	}
	switch {
	case kind.Evacuates():
		before, after := num.CountOf(e, logparse.FieldHeapBeforeMB), num.CountOf(e, logparse.FieldHeapAfterMB)
		r.collectionOf(e).ReclaimedMB = max(0, float64(before.Value)-float64(after.Value))
		r.endCollection(kind, ms)
	case kind == logparse.PauseFull: // it resets the JVM's counters without printing them
		r.endCollection(logparse.PauseUnknown, 0)
		r.collection.restart(now)
		if id, ok := e.GCID(); ok {
			r.collection.lastID = num.Known(uint64(id))
		}
	}
}

// endCollection closes the collection at hand, if any. The kind is unknown where
// its pause's line is not logged.
func (r *Run) endCollection(kind logparse.PauseKind, pauseMs float64) {
	c := &r.collection
	if !c.isOpen {
		return
	}
	design := r.header.design()
	c.Kind, c.Began, c.IsTimed = kind, min(c.Began, c.Ended-num.Duration(pauseMs)), c.hasSince && r.extent.isTimed
	c.HasZones, c.MaxWorkers, c.lastID = design == result.DesignZones, r.maxWorkers().Value, c.ID.Or(c.lastID)
	if c.HasZones && !r.maxWorkers().IsKnown {
		// Over the yellow zone every worker is switched on, so those seen are all there are.
		c.MaxWorkers = uint64(r.workers.seen)
	}
	if c.HasMutators && c.Found.IsKnown {
		// Every card is refined or found by a pause; those the application did not make, the GC did.
		c.GCMade = num.Known(max(0, float64(c.Found.Value)+c.Workers.Cards+c.Mutators.Cards-c.Dirtied))
	} else if c.HasStats && design == result.DesignSweeps {
		c.GCMade = num.Known(c.sweptGCMade)
	}

	r.pauses.addCost(&c.Collection)
	r.stats.addCollection(&c.Collection)
	r.controller.addCollection(&c.Collection)
	if r.Timeline != nil && r.extent.isTimed {
		r.Timeline.AddCollection(&c.Collection)
		if r.controller.hasZones {
			r.Timeline.AddZones(c.Ended, r.controller.zones)
		}
	}
	r.endInterval(c.Ended, &c.Collection)
	c.ended++
	c.restart(c.Ended)
}

func (r *Run) maxWorkers() num.Optional[uint64] {
	return r.header.refinementWorkers.Or(r.sweeps.maxThreads)
}
