package accum

import (
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// openCollection gathers what happened since the last young or mixed pause, and then the lines of the next one.
// It ends at that pause's own line or, where pauses are not logged, at the first line with another GC id.
type openCollection struct {
	record.Collection
	// isOpen reports whether a line from inside the pause has come.
	isOpen bool
	// hasSince reports whether Since is known, which it is not at the start of an excerpt or after a gap.
	hasSince bool
	// sweptGCMade counts the pending cards that the last pause dirtied, as JDK 26 and later log them.
	sweptGCMade float64

	// These two outlast a collection. lastID is that of the last one that ended, or of a later Full GC.
	endedCount uint64
	lastID     calc.Optional[uint64]
}

// endOtherCollection ends the open collection if e belongs to another pause.
func (r *Run) endOtherCollection(e *logparse.Event) {
	id, hasID := e.GCID()
	if r.collection.isOpen && hasID && r.collection.ID != calc.Known(uint64(id)) {
		r.endCollection(nil)
	}
}

// enterCollection returns the collection that a line from inside a young or mixed pause belongs to.
func (r *Run) enterCollection(e *logparse.Event) *openCollection {
	r.endOtherCollection(e)
	c := &r.collection
	if !c.isOpen {
		id, hasID := e.GCID()
		c.isOpen = true
		c.ID = calc.KnownIf(hasID, uint64(id))
		c.Began = r.At.Now
		c.Place = r.At.Place
		c.RunningWorkers = uint64(r.workers.running)
		c.LastBacklog = r.controller.backlog
		c.Target = calc.KnownIf(r.controller.hasZones, r.controller.zones.Yellow)
	}
	c.Ended = r.At.Now
	return c
}

// addPause takes a pause's own line, which the JVM logs as the pause ends.
func (r *Run) addPause(e *logparse.Event) {
	r.pause.complete(e, &r.At, &r.titles)
	p := &r.pause.Pause
	p.CPUs = r.cpus()
	p.HeapPreTouched = r.header.isPreTouched
	r.header.isG1 = r.header.isG1 || r.pause.hasRows || isLoggedOnlyByG1(p.Kind, p.Title)

	youngMB := r.pauses.estimateYoungMB(p, r.collection.IsPartial)
	r.pauses.add(p)
	if p.IsTimed {
		r.workers.subtractPause(p.Began(), p.End)
		r.sweeps.addPause(p.Began(), p.End)
	}

	switch {
	case p.Kind.Evacuates():
		r.enterCollection(e).YoungMB = youngMB
		r.pauses.addYoungSize(youngMB)
		r.endCollection(p)
	case p.Kind == logparse.PauseFull:
		// A Full GC resets the JVM's totals without printing them. So the totals in the next young or mixed pause
		// cover only the time from here.
		r.endCollection(nil)
		r.decisions.unreportedHandovers += r.decisions.sums.Handovers
		r.restartCollection(r.At.Now)
		r.collection.lastID = p.ID.Or(r.collection.lastID)
		r.endInterval(r.At.Now, p, nil)
	default:
		r.endInterval(r.At.Now, p, nil)
	}
	r.pause = openPause{}
}

// isLoggedOnlyByG1 reports whether a pause's title rules out the other collectors, which also log "Pause Young",
// "Pause Full" and "Pause Remark".
func isLoggedOnlyByG1(kind logparse.PauseKind, title string) bool {
	return kind == logparse.PauseMixed || kind == logparse.PauseCleanup ||
		strings.Contains(title, "(G1 ") || hasTitleOfJDK11(title)
}

// hasTitleOfJDK11 reports whether a title has two pairs of brackets, as in "Young (Normal) (G1 Evacuation Pause)".
// A young pause has had those since JDK 11.
func hasTitleOfJDK11(title string) bool { return strings.Contains(title, ") (") }

// restartCollection begins the next collection's time, after a pause that ended at since.
func (r *Run) restartCollection(since time.Duration) {
	c := &r.collection
	*c = openCollection{hasSince: true, endedCount: c.endedCount, lastID: c.lastID}
	c.Since = since
	r.decisions.forget()
}

// endCollection ends the open collection, if there is one, and its interval. The pause is nil if it is not logged.
func (r *Run) endCollection(pause *record.Pause) {
	open := &r.collection
	if !open.isOpen {
		return
	}
	c := &open.Collection
	if pause != nil {
		c.Kind = pause.Kind
		c.Began = min(c.Began, c.Ended-calc.Duration(pause.Ms))
	}
	c.IsTimed = open.hasSince && r.extent.isTimed
	open.lastID = c.ID.Or(open.lastID)
	r.addSetupTo(c)
	if r.pause.ID == c.ID {
		r.addPhaseRowsTo(c)
	}
	r.addDecisionsTo(c)
	r.addGCMadeCardsTo(c)

	r.pauses.addCollection(c)
	r.stats.addCollection(c)
	r.controller.addCollection(c)
	if r.Timeline != nil && r.extent.isTimed {
		r.Timeline.AddCollection(c)
		if r.controller.hasZones {
			r.Timeline.AddZones(c.Ended, r.controller.zones)
		}
	}
	r.endInterval(c.Ended, pause, c)

	open.endedCount++
	r.workers.cardsAtLastCollection = r.workers.cards
	r.restartCollection(c.Ended)
}

// addSetupTo copies into a collection what the rules need to know of the JVM, since they see one record at a time.
func (r *Run) addSetupTo(c *record.Collection) {
	c.PendingBasis = result.CardBasisLogged
	c.CountsBuffers = r.header.backlogUnit() == unitBuffers
	c.CardsPerBuffer = r.header.cardsPerBuffer()
	c.GoalMs = r.header.goalMs
	c.HasZones = r.header.design() == result.DesignZones
	c.IsDisabled = r.disabledBy() != ""

	workers := r.maxWorkers()
	c.MaxWorkers = workers.Value
	if c.HasZones && !workers.IsKnown {
		// Over the yellow zone every worker is switched on, so whenever the number matters, all have been seen.
		c.MaxWorkers = uint64(r.workers.seen)
	}
}

// maxWorkers returns how many refinement workers the JVM may start.
func (r *Run) maxWorkers() calc.Optional[uint64] {
	return r.header.refinementWorkers.Or(r.sweeps.maxThreads)
}

// addPhaseRowsTo fills in what the phase rows say about a collection's cards.
func (r *Run) addPhaseRowsTo(c *record.Collection) {
	rows := &r.pause.rows
	hasOwnLine := r.pause.Title != ""
	c.CountsBuffers = c.CountsBuffers || rows.hasUpdateRS
	c.Found = c.Found.Or(rows.pending)
	c.Scanned = rows.scanned
	c.ToYoungCards = rows.toYoung
	c.HotCardsMs = c.HotCardsMs.Or(rows.hotCardsMs)
	c.CoarseEntries = rows.coarseEntries
	c.CoarseCards = coarseCards(c, r.header.cardsPerRegion())

	if !c.PendingCardsMs.IsKnown { // The controller's own line is not logged.
		c.PendingCardsMs = rows.pendingCardsMs()
		c.PendingBasis = result.CardBasisPhases
		c.BudgetMs = c.BudgetMs.Or(r.header.budgetOfFixedZones())
		// JDK 11 took the hot card cache out of Update RS.
		c.IncludesHotCards = rows.hasUpdateRS && hasOwnLine && !hasTitleOfJDK11(r.pause.Title)
	}

	c.AllCardsMs = rows.allCardsMs()
	if !c.AllCardsMs.IsKnown {
		return
	}
	if hasOwnLine { // The rows are rounded, so they can add up to more than a very short pause.
		c.AllCardsMs.Value = min(c.AllCardsMs.Value, r.pause.Ms)
	}
	if share := rows.pendingShareOfTime(); share.IsKnown {
		c.PendingWallMs = calc.Known(share.Value * c.AllCardsMs.Value)
	} else if c.PendingCardsMs.IsKnown {
		c.PendingWallMs = calc.Known(min(c.PendingCardsMs.Value, c.AllCardsMs.Value))
	}
}

// coarseCards estimates how many cards a pause scanned only because of coarse remembered-set entries.
//
// Each such entry makes the pause scan one whole region. Several entries may name the same region, so the estimate is
// capped by the cards that were scanned but not pending. The cards that a young pause has a real reason to scan were
// refined since the pause before, so those are taken off the cap too. A mixed pause may scan cards of any age.
func coarseCards(c *record.Collection, cardsPerRegion uint64) calc.Optional[float64] {
	if !c.CoarseEntries.IsKnown || !c.Scanned.IsKnown {
		return calc.Optional[float64]{}
	}
	unexplained := float64(c.Scanned.Value) - float64(c.Found.Value)
	if c.Kind != logparse.PauseMixed {
		unexplained -= c.Workers.Cards + c.Mutators.Cards
	}
	wholeRegions := float64(c.CoarseEntries.Value) * float64(cardsPerRegion)
	return calc.Known(max(0, min(unexplained, wholeRegions)))
}

// addDecisionsTo fills in the controller's decisions since the collection before.
func (r *Run) addDecisionsTo(c *record.Collection) {
	if r.decisions.sums.Count == 0 {
		return
	}
	// Only the pause's own line tells when the pause began.
	if r.extent.isTimed && c.Kind != logparse.PauseUnknown {
		c.Decisions = r.decisions.compareWithPause(c.Began, r.Timeline)
	} else {
		c.Decisions = r.decisions.sums
	}
}

// addGCMadeCardsTo fills in how many pending cards the pause before left behind.
func (r *Run) addGCMadeCardsTo(c *record.Collection) {
	hasSweeps := r.header.design() == result.DesignSweeps
	switch {
	case c.HasMutators && c.Found.IsKnown:
		// Every dirty card is either refined or found by a pause. Those that the application did not dirty, the GC did.
		handled := float64(c.Found.Value) + c.Workers.Cards + c.Mutators.Cards
		c.GCMade = calc.Known(max(0, handled-c.Dirtied))
	case hasSweeps && c.IsPartial:
		c.HasStats = false // The sweeps before the range analysed are missing from the totals.
	case hasSweeps && c.HasStats:
		c.GCMade = calc.Known(r.collection.sweptGCMade)
	}
}
