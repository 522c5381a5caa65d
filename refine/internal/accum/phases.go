package accum

import (
	"strings"
	"time"
	"unique"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// openPause gathers the lines that the JVM logs about a pause before the pause's own line, which comes last.
type openPause struct {
	record.Pause
	// parent is the last timed phase. A row of counts belongs to it.
	parent logparse.Phase
	rows   cardRows
	// firstRowAt is the clock's reading on the first phase row of a young or mixed pause, if hasRows.
	firstRowAt    time.Duration
	firstRowClock logparse.Clock
	hasRows       bool
}

// selectFor makes p the pause that e belongs to. If p held another pause, whose own line never came, that is forgotten.
func (p *openPause) selectFor(e *logparse.Event) {
	id, ok := e.GCID()
	if ok && p.ID != calc.Known(uint64(id)) {
		*p = openPause{}
		p.ID = calc.Known(uint64(id))
	}
}

// add takes a phase row, or another line that describes the pause.
func (p *openPause) add(e *logparse.Event) {
	p.selectFor(e)
	switch e.Kind {
	case logparse.KindPauseWorkers:
		p.Threads = calc.CountOf(e, logparse.FieldThreads)
	case logparse.KindToSpaceExhausted:
		p.FailedEvacuation = true
	case logparse.KindPhaseCount:
		p.rows.addCount(p.parent, e.Phase(), calc.CountOf(e, logparse.FieldSum).Value)
	default:
		p.addTimedRow(e)
	}
}

func (p *openPause) addTimedRow(e *logparse.Event) {
	phase := e.Phase()
	p.parent = phase
	isTopLevel := phase.IsTopLevel()
	if isTopLevel && !p.hasRows && phase.IsOfEvacuation() {
		p.hasRows = true
		p.firstRowAt, p.firstRowClock = e.Time()
	}
	row := timesOf(e)
	p.rows.addTimes(phase, row)
	if row.maxMs > 0 || isTopLevel {
		p.Phases.Add(record.ParallelPhase(phase, row.meanMs, row.maxMs, row.sumMs))
	}
	if phase == logparse.PhaseObjectCopy {
		p.Threads = p.Threads.Or(calc.CountOf(e, logparse.FieldThreads))
	}
}

// titleCache shares the texts of pauses' titles. A run has few different ones, so a pause then allocates nothing.
type titleCache struct{ last string }

func (c *titleCache) get(text []byte) string {
	const maxTitleLength = 200
	text = text[:min(len(text), maxTitleLength)]
	if string(text) != c.last {
		c.last = unique.Make(string(text)).Value()
	}
	return c.last
}

// complete fills in what the pause's own line, e, says.
func (p *openPause) complete(e *logparse.Event, at *record.Cursor, titles *titleCache) {
	p.selectFor(e)
	title := e.Text()
	p.Title = titles.get(title)
	p.Kind = logparse.PauseKindOf(title)
	p.FailedEvacuation = p.FailedEvacuation || strings.Contains(p.Title, "(Evacuation Failure")
	p.Ms = calc.AmountOf(e, logparse.FieldDurationMs).Value
	p.Place = at.Place
	p.End = at.Now
	p.IsTimed = at.IsCurrent
	p.HeapBeforeMB = calc.CountOf(e, logparse.FieldHeapBeforeMB)
	p.HeapAfterMB = calc.CountOf(e, logparse.FieldHeapAfterMB)
	p.HeapCommittedMB = calc.CountOf(e, logparse.FieldHeapMB)

	if !p.Kind.Evacuates() {
		// With gc+phases+ref, any pause logs "Reference Processing" in the format of a young pause's row.
		p.Phases.Remove(logparse.Phase.IsOfEvacuation)
		return
	}
	now, clock := e.Time()
	if p.hasRows && clock != logparse.ClockNone && clock == p.firstRowClock && now >= p.firstRowAt {
		p.LogDelayMs = calc.Known(min(calc.Milliseconds(now-p.firstRowAt), p.Ms))
	}
}

// rowTimes are the times of one phase row: the mean over the GC threads, the slowest thread's, and their sum.
// For a phase that has one time, all three are that time.
type rowTimes struct{ meanMs, maxMs, sumMs float64 }

// timesOf reads a row. One that says "skipped" has no numbers, and counts as 0.
func timesOf(e *logparse.Event) rowTimes {
	meanMs, ok := e.Decimal(logparse.FieldDurationMs)
	if !ok {
		meanMs, _ = e.Decimal(logparse.FieldCostMs) // Update RS has its mean there.
	}
	maxMs, _ := e.Decimal(logparse.FieldMaxMs)
	sumMs, _ := e.Decimal(logparse.FieldSumMs)
	// The JVM works "Other" out by subtraction, which can leave it under 0.
	meanMs = atLeast(meanMs, 0)
	maxMs = atLeast(maxMs, meanMs)
	return rowTimes{meanMs: meanMs, maxMs: maxMs, sumMs: atLeast(sumMs, maxMs)}
}

// atLeast is max for finite numbers. The built-in function takes several times as long, to allow for NaN.
func atLeast(value, least float64) float64 {
	if value > least {
		return value
	}
	return least
}

func (t *rowTimes) add(other rowTimes) {
	t.meanMs += other.meanMs
	t.maxMs += other.maxMs
	t.sumMs += other.sumMs
}

// cardRows keeps the phase rows that bear on what cards cost in one pause.
//
// From JDK 14, a pause first merges the pending cards and the remembered sets into the card table (Merge Heap Roots),
// and then scans the marked cards as one step of evacuation (Scan Heap Roots). Up to JDK 13 there is no merging:
// evacuation scans the pending cards in Update RS, and the remembered sets in Scan RS.
type cardRows struct {
	// mergeMs is the wall-clock time of merging. pendingMerge has its steps that handle pending cards, and
	// otherMergeSumMs is the threads' time in those that handle remembered sets and the hot card cache.
	mergeMs         float64
	pendingMerge    rowTimes
	otherMergeSumMs float64
	// A mixed pause that has time left evacuates further, optional regions, and logs separate rows for that.
	initial, optional evacuation
	// updateRS is the scan of pending cards up to JDK 13. It is part of initial.scan too.
	updateRS   rowTimes
	hotCardsMs calc.Optional[float64]

	hasMerge, hasPendingMerge, hasScan, hasUpdateRS bool

	// pending is in buffers up to JDK 13. The other counts are as in [record.Collection].
	pending, scanned, toYoung, coarseEntries calc.Optional[uint64]
}

func (c *cardRows) addTimes(phase logparse.Phase, row rowTimes) {
	switch phase {
	case logparse.PhaseMergeHeapRoots, logparse.PhaseMergeOptionalHeapRoots:
		c.hasMerge = true
		c.mergeMs += row.meanMs
	case logparse.PhaseLogBuffers, logparse.PhaseMergeRefinementTable:
		c.hasPendingMerge = true
		c.pendingMerge.add(row)
	case logparse.PhaseDistributeLogBuffers:
		c.pendingMerge.add(row)
	case logparse.PhaseRememberedSets, logparse.PhaseOptionalRememberedSets:
		c.otherMergeSumMs += row.sumMs
	case logparse.PhaseHotCardCache:
		c.otherMergeSumMs += row.sumMs
		c.hotCardsMs = calc.Known(row.meanMs)
	case logparse.PhaseScanHCC:
		c.hotCardsMs = calc.Known(row.meanMs)

	case logparse.PhaseEvacuateCollectionSet:
		c.initial.wallMs = calc.Known(row.meanMs)
	case logparse.PhaseUpdateRS:
		c.hasUpdateRS = true
		c.updateRS.add(row)
		c.initial.addScan(row)
	case logparse.PhaseScanHeapRoots, logparse.PhaseScanRS:
		c.hasScan = true
		c.initial.addScan(row)
	case logparse.PhaseExtRootScanning, logparse.PhaseCodeRootScanning, logparse.PhaseCodeRootScan,
		logparse.PhaseObjectCopy:
		c.initial.addOtherWork(row)

	case logparse.PhaseEvacuateOptionalCollectionSet:
		c.optional.wallMs = calc.Known(row.meanMs)
	case logparse.PhaseOptionalScanHeapRoots, logparse.PhaseOptionalScanRS:
		c.optional.addScan(row)
	case logparse.PhaseOptionalCodeRootScan, logparse.PhaseOptionalObjectCopy:
		c.optional.addOtherWork(row)
	default:
	}
}

// scansCards reports whether a phase's counts are of the cards that the pause scanned.
func scansCards(phase logparse.Phase) bool {
	switch phase {
	case logparse.PhaseScanHeapRoots, logparse.PhaseOptionalScanHeapRoots,
		logparse.PhaseUpdateRS, logparse.PhaseScanRS, logparse.PhaseOptionalScanRS:
		return true
	default:
		return false
	}
}

// addCount takes a row of counts. The same name means different things under different parents.
func (c *cardRows) addCount(parent, phase logparse.Phase, sum uint64) {
	var total *calc.Optional[uint64]
	switch {
	case phase == logparse.PhaseScannedCards && scansCards(parent):
		total = &c.scanned
	case phase == logparse.PhasePendingCards && scansCards(parent),
		phase == logparse.PhaseDirtyCards && parent == logparse.PhaseLogBuffers,
		phase == logparse.PhaseProcessedBuffers && parent == logparse.PhaseUpdateRS:
		total = &c.pending
	case phase == logparse.PhaseToYoungGenCards:
		c.toYoung = calc.Known(sum) // A pause has one such row.
		return
	case phase == logparse.PhaseMergedCoarse:
		total = &c.coarseEntries
	default:
		return
	}
	calc.AddCount(total, calc.Known(sum))
}

// allCardsMs returns the wall-clock time that cards added to the pause: all of merging, and what scanning added to
// evacuation.
func (c *cardRows) allCardsMs() calc.Optional[float64] {
	hasAllRows := c.hasScan && (c.hasMerge || c.hasUpdateRS)
	return calc.KnownIf(hasAllRows, c.mergeMs+c.initial.scanWallMs()+c.optional.scanWallMs())
}

// pendingShareOfCards returns the pending cards' share of the scanned cards, from JDK 14.
func (c *cardRows) pendingShareOfCards() calc.Optional[float64] {
	switch {
	case !c.hasPendingMerge || !c.pending.IsKnown || !c.scanned.IsKnown:
		return calc.Optional[float64]{}
	case c.pending.Value >= c.scanned.Value:
		return calc.Known(1.0)
	default:
		return calc.Known(float64(c.pending.Value) / float64(c.scanned.Value))
	}
}

// pendingCardsMs works out G1's own figure for the pending cards from the threads' mean times, as G1Policy does:
//
//	up to JDK 13   Update RS
//	14 to 25       Log Buffers + Distribute Log Buffers + Scan Heap Roots x min(1, pending cards / scanned cards)
//	from 26        Merge Refinement Table + Scan Heap Roots x min(1, pending cards / scanned cards)
func (c *cardRows) pendingCardsMs() calc.Optional[float64] {
	if c.hasUpdateRS {
		return calc.Known(c.updateRS.meanMs)
	}
	share := c.pendingShareOfCards()
	scanMs := c.initial.scan.meanMs + c.optional.scan.meanMs
	return calc.KnownIf(share.IsKnown, c.pendingMerge.meanMs+share.Value*scanMs)
}

// pendingShareOfTime returns the pending cards' share of the time that all GC threads together spent on cards. It goes
// by the rows' sums, to which idle threads add nothing.
func (c *cardRows) pendingShareOfTime() calc.Optional[float64] {
	scanMs := c.initial.scan.sumMs + c.optional.scan.sumMs
	if c.hasUpdateRS {
		return calc.Known(calc.Divide(c.updateRS.sumMs, scanMs))
	}
	share := c.pendingShareOfCards()
	allMs := c.pendingMerge.sumMs + c.otherMergeSumMs + scanMs
	if !share.IsKnown || allMs == 0 {
		return share
	}
	return calc.Known((c.pendingMerge.sumMs + share.Value*scanMs) / allMs)
}

// evacuation is the part of a pause in which each GC thread scans roots, scans cards and copies objects, without
// waiting for the others until the end.
type evacuation struct {
	wallMs calc.Optional[float64]
	// scan adds up the rows that scan cards.
	scan rowTimes
	// otherSumMs is all threads' time on other work, and otherMaxMs is the longest that one thread spent in one step
	// of it. Termination is no work: it is the wait for the last thread.
	otherSumMs, otherMaxMs float64
	// leastThreads is how many threads must have worked, by the row that shows the most.
	leastThreads float64
}

func (v *evacuation) addScan(row rowTimes) {
	v.scan.add(row)
	v.countThreads(row)
}

func (v *evacuation) addOtherWork(row rowTimes) {
	v.otherSumMs += row.sumMs
	v.otherMaxMs = max(v.otherMaxMs, row.maxMs)
	v.countThreads(row)
}

// countThreads uses the fact that a row's Sum needs at least Sum / Max threads. Some JDKs round Max to 0.1 ms, so a
// shorter step than minRowMs proves nothing.
func (v *evacuation) countThreads(row rowTimes) {
	const minRowMs = 0.5
	if row.maxMs >= minRowMs {
		v.leastThreads = max(v.leastThreads, row.sumMs/row.maxMs)
	}
}

// scanWallMs returns how much longer the evacuation took because it scanned cards. The log has no thread's own
// course, so this is an estimate. It uses neither a row's Avg nor its count of threads, which idle threads change.
//
//  1. Count the threads that worked: the most that any row, or the whole evacuation, needs to reach its Sum.
//  2. Without cards, the evacuation would have lasted as long as its other work: that shared evenly among the working
//     threads, or the longest that one thread spent in one step of it, whichever is longer.
//  3. Cards added the rest of the evacuation's length. But they added at least their own Sum shared evenly among the
//     working threads, and at most the time of the thread that scanned longest.
//
// For example, take an evacuation of 297 ms in which 32 threads each copy objects for 6 ms and scan cards for 2 ms.
// If one of them scans cards for 289 ms instead, step 2 gives 6 ms, and cards added 289 ms. If it spends 288 ms on
// code roots, step 2 gives 288 ms, and cards added 2 ms.
func (v *evacuation) scanWallMs() float64 {
	if !v.wallMs.IsKnown {
		return v.scan.maxMs
	}
	wallMs := v.wallMs.Value
	threads := max(1, v.leastThreads, calc.Divide(v.scan.sumMs+v.otherSumMs, wallMs))
	withoutCardsMs := max(v.otherSumMs/threads, v.otherMaxMs)
	addedMs := max(wallMs-withoutCardsMs, v.scan.sumMs/threads)
	return min(addedMs, v.scan.maxMs)
}
