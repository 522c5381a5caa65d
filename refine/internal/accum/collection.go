package accum

import (
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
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

	endedCount uint64
	lastID     calc.Optional[uint64] // of the last collection that ended, a full one too
}

// enterCollection returns the collection that a line inside a pause belongs to, ending another that is still open.
func (r *Run) enterCollection(e *logparse.Event) *openCollection {
	c := &r.collection
	id, hasID := e.GCID()
	if c.isOpen && hasID && c.ID != calc.Known(uint64(id)) {
		r.endCollection(nil)
	}
	if !c.isOpen {
		c.isOpen, c.ID, c.Began, c.Place = true, calc.Optional[uint64]{Value: uint64(id), IsKnown: hasID}, r.At.Now, r.At.Place
		c.RunningWorkers, c.LastBacklog = uint64(r.workers.running), r.controller.backlog
		if r.controller.hasZones {
			c.Target = calc.Known(r.controller.zones.Yellow)
		}
	}
	c.Ended = r.At.Now
	return c
}

func (r *Run) addPause(e *logparse.Event) {
	r.pause.selectFor(e)
	p := &r.pause.Pause
	lastLiveMB, hasLast := r.pauses.liveMB, r.pauses.count > 0 && !r.collection.IsPartial
	r.pauses.add(e, p, r.At)
	p.LogDelayMs = r.pause.logDelayMs(e, p.Ms)
	p.CPUs, p.HeapPreTouched = r.cpus(), r.header.isPreTouched
	r.header.isG1 = r.header.isG1 || isG1s(p) || r.pause.hasRows
	if p.IsTimed {
		r.workers.subtractPause(p.End-calc.Duration(p.Ms), p.End)
		r.sweeps.addPause(p)
	}
	if p.Kind.Evacuates() {
		baseMB := r.pauses.liveMB // what it freed stands in for what was allocated since the last pause
		if hasLast {
			baseMB = min(baseMB, lastLiveMB)
		}
		youngMB := max(0, float64(calc.CountOf(e, logparse.FieldHeapBeforeMB).Value)-baseMB)
		r.enterCollection(e).YoungMB = youngMB
		r.pauses.youngMB, r.pauses.collections = r.pauses.youngMB+youngMB, r.pauses.collections+1
		r.endCollection(p)
	} else {
		if p.Kind == logparse.PauseFull { // it resets the JVM's counters without printing them
			r.endCollection(nil)
			r.decisions.unreported += r.decisions.sums.Handovers
			r.restartCollection()
			r.collection.lastID = p.ID.Or(r.collection.lastID)
		}
		r.endInterval(r.At.Now, p, nil)
	}
	r.pause = openPause{}
}

// isG1s reports whether only G1 logs such a pause.
func isG1s(p *record.Pause) bool {
	return strings.Contains(p.Title, "(G1 ") || strings.Contains(p.Title, ") (") || p.Kind == logparse.PauseMixed ||
		p.Kind == logparse.PauseCleanup
}

// restartCollection begins the time after a pause that empties the young generation.
func (r *Run) restartCollection() {
	c := &r.collection
	*c = openCollection{Collection: record.Collection{Since: r.At.Now}, hasSince: true, endedCount: c.endedCount, lastID: c.lastID}
	r.decisions.forget()
}

// endCollection closes the collection at hand, if any. Its pause is nil where that is not logged.
func (r *Run) endCollection(pause *record.Pause) {
	c := &r.collection
	if !c.isOpen {
		return
	}
	if pause != nil {
		c.Kind, c.Began = pause.Kind, min(c.Began, c.Ended-calc.Duration(pause.Ms))
	}
	c.IsTimed, c.lastID = c.hasSince && r.extent.isTimed, c.ID.Or(c.lastID)
	r.completeCost(&c.Collection)
	r.completeWork(&c.Collection)

	r.pauses.addCost(&c.Collection)
	r.stats.addCollection(&c.Collection)
	r.controller.addCollection(&c.Collection)
	if r.Timeline != nil && r.extent.isTimed {
		r.Timeline.AddCollection(&c.Collection)
		if r.controller.hasZones {
			r.Timeline.AddZones(c.Ended, r.controller.zones)
		}
	}
	ended := c.Ended
	r.endInterval(ended, pause, &c.Collection)
	c.endedCount++
	r.restartCollection()
	c.Since, r.workers.cardsAtCollection = ended, r.workers.cards
}

// completeCost lets the phases stand in where the controller's own line is not logged.
func (r *Run) completeCost(c *record.Collection) {
	c.CostBasis, c.CountsBuffers = result.CardBasisLogged, r.header.backlogUnit() == "buffers"
	c.CardsPerBuffer = r.header.cardsPerBuffer()
	if r.header.flags["MaxGCPauseMillis"] != "" {
		c.GoalMs = (&result.Config{Flags: r.header.flags}).NumericFlag("MaxGCPauseMillis")
	}
	if r.pause.ID != c.ID {
		return
	}
	rows := &r.pause.rows
	c.Found, c.CountsBuffers = c.Found.Or(rows.pending), c.CountsBuffers || rows.hasUpdateRS
	c.AllCardsMs, c.Scanned, c.ToYoungCards = rows.allCardsMs(), rows.scanned, rows.toYoung
	c.HotCardsMs, c.CoarseEntries = c.HotCardsMs.Or(rows.hotCardsMs), rows.coarseEntries
	if c.AllCardsMs.IsKnown && r.pause.Title != "" {
		c.AllCardsMs.Value = min(c.AllCardsMs.Value, r.pause.Ms) // The rows are rounded.
	}
	if !c.PendingCardsMs.IsKnown {
		c.PendingCardsMs, c.CostBasis = rows.pendingCardsMs(), result.CardBasisPhases
		// JDK 11 both took the hot card cache out of the phase and gave a young pause's title its second brackets.
		c.IncludesHotCards = rows.hasUpdateRS && r.pause.Title != "" && !strings.Contains(r.pause.Title, ") (")
		c.BudgetMs = c.BudgetMs.Or(r.header.budgetOfFixedZones())
	}
	if share := rows.pendingShare(); c.AllCardsMs.IsKnown && share.IsKnown {
		c.PendingWallMs = calc.Known(share.Value * c.AllCardsMs.Value)
	} else if c.AllCardsMs.IsKnown && c.PendingCardsMs.IsKnown {
		c.PendingWallMs = calc.Known(min(c.PendingCardsMs.Value, c.AllCardsMs.Value))
	}
	c.CoarseCards = coarseCards(c, r.header.cardsPerRegion())
}

// coarseCards estimates how many cards a pause scanned only because of coarse remembered-set entries.
//
// Each such entry makes the pause scan one whole region. Entries may name the same region, so the estimate is capped
// by the cards that were scanned but not pending. Before a young pause, every card that got into a remembered set
// was refined since the pause before, so those cards are taken off too.
func coarseCards(c *record.Collection, cardsPerRegion uint64) calc.Optional[float64] {
	if !c.CoarseEntries.IsKnown || !c.Scanned.IsKnown {
		return calc.Optional[float64]{}
	}
	unexplained := float64(c.Scanned.Value) - float64(c.Found.Value)
	if c.Kind != logparse.PauseMixed {
		unexplained -= c.Workers.Cards + c.Mutators.Cards
	}
	return calc.Known(max(0, min(unexplained, float64(c.CoarseEntries.Value)*float64(cardsPerRegion))))
}

func (r *Run) completeWork(c *record.Collection) {
	design, workers := r.header.design(), r.maxWorkers()
	c.HasZones, c.MaxWorkers, c.IsDisabled = design == result.DesignZones, workers.Value, r.disabledBy() != ""
	if c.HasZones && !workers.IsKnown {
		// Over the yellow zone every worker is switched on, so those seen are all there are.
		c.MaxWorkers = uint64(r.workers.seen)
	}
	c.Decisions = r.decisions.sums
	if r.extent.isTimed && c.Kind != logparse.PauseUnknown { // only the pause's own line gives its start
		c.Decisions = r.decisions.scoreAgainst(c.Began, r.Timeline)
	}
	switch {
	case c.HasMutators && c.Found.IsKnown:
		// Every card is refined or found by a pause; those the application did not make, the GC did.
		c.GCMade = calc.Known(max(0, float64(c.Found.Value)+c.Workers.Cards+c.Mutators.Cards-c.Dirtied))
	case design == result.DesignSweeps && c.IsPartial:
		c.HasStats = false // sweeps before the range are missing from them
	case design == result.DesignSweeps && c.HasStats:
		c.GCMade = calc.Known(r.collection.sweptGCMade)
	}
}

func (r *Run) maxWorkers() calc.Optional[uint64] {
	return r.header.refinementWorkers.Or(r.sweeps.maxThreads)
}
