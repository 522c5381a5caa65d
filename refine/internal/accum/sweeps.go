package accum

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// sweepTotals sums up the sweeps of JDK 26 and later, in which a pool of threads passes over the card table.
//
// Up to three lines tell of one sweep, depending on the logging: "Concurrent Refine Cycle" at info level, "Refinement
// took" at debug level, and a stats line. Each is counted apart, and the result goes by the most detailed.
type sweepTotals struct {
	// These are from the "Refinement took" lines. dirtyMs is the threads' time on dirty cards.
	count, interrupted uint64
	scanned, refined   uint64
	wallMs, dirtyMs    float64
	outcomes           record.SweepTotals
	last               sweep
	// awaitsReport is true from a "Refinement took" line until the stats line of that sweep.
	awaitsReport bool

	// These are from the stats lines. reports counts those that have work.
	reports    uint64
	lastReport record.Effort

	// These are from the cycles' lines. cycleWallMs includes the pauses inside the cycles, and cycleMs does not.
	cycles, completedCycles uint64
	cycleWallMs             float64
	cycleMs                 calc.Optional[float64]
	// recentPauses has the latest pause first. A collection ends a cycle, so only a few pauses can be inside one.
	recentPauses [4]timeSpan

	threads    spread
	maxThreads calc.Optional[uint64]
}

type timeSpan struct{ from, to time.Duration }

type sweep struct {
	timeSpan
	refined, dirtyMs float64
}

// addSweep takes a "Refinement took" line, and adds it to the sweeps since the last collection too.
func (r *Run) addSweep(e *logparse.Event) {
	s := &r.sweeps
	refined := calc.CountOf(e, logparse.FieldRefined).Value
	wallMs := calc.AmountOf(e, logparse.FieldDurationMs).Value
	s.last = sweep{
		timeSpan: timeSpan{from: r.At.Now - calc.Duration(wallMs), to: r.At.Now},
		refined:  float64(refined),
		dirtyMs:  calc.AmountOf(e, logparse.FieldCardRefineMs).Value,
	}
	s.awaitsReport = true
	s.count++
	s.scanned = calc.SaturatingAdd(s.scanned, calc.CountOf(e, logparse.FieldScanned).Value)
	s.refined = calc.SaturatingAdd(s.refined, refined)
	s.wallMs += wallMs
	s.dirtyMs += s.last.dirtyMs

	outcome := record.SweepTotals{
		Count:                1,
		Refined:              float64(refined),
		ToCollectionSet:      float64(calc.CountOf(e, logparse.FieldToCollectionSet).Value),
		StillToCollectionSet: float64(calc.CountOf(e, logparse.FieldStillToCollectionSet).Value),
	}
	s.outcomes.Add(outcome)
	r.collection.Sweeps.Add(outcome)
	if chart := r.chart(); chart != nil {
		chart.AddSweep(s.last.from, s.last.to, record.Effort{Cards: float64(refined), Ms: wallMs})
	}
}

// addInterruption takes the line with which a pause says that it cut the last sweep short.
func (s *sweepTotals) addInterruption(sinceCollection *record.SweepTotals) {
	s.interrupted++
	sinceCollection.Interrupted++
	if s.last.refined > 0 {
		sinceCollection.Unfinished++
	}
}

func (s *sweepTotals) addWorkers(e *logparse.Event) {
	s.threads.add(calc.CountOf(e, logparse.FieldThreads).Value)
	s.maxThreads = s.maxThreads.Or(calc.CountOf(e, logparse.FieldMaxThreads))
}

// addStep takes the line that ends a cycle, or one of its steps.
func (s *sweepTotals) addStep(e *logparse.Event, at *record.Cursor) {
	switch string(e.Text()) {
	case "Cycle":
		s.addCycle(calc.AmountOf(e, logparse.FieldDurationMs).Value, at)
	case "Complete Work": // A cycle has this step only if no pause interrupted it.
		s.completedCycles++
	}
}

func (s *sweepTotals) addCycle(wallMs float64, at *record.Cursor) {
	s.cycles++
	s.cycleWallMs += wallMs
	if !at.IsCurrent {
		return
	}
	began := at.Now - calc.Duration(wallMs)
	ms := wallMs
	for _, pause := range s.recentPauses {
		ms -= calc.Milliseconds(max(0, pause.to-max(began, pause.from)))
	}
	calc.AddAmount(&s.cycleMs, calc.Known(max(0, ms)))
}

func (s *sweepTotals) addPause(from, to time.Duration) {
	copy(s.recentPauses[1:], s.recentPauses[:])
	s.recentPauses[0] = timeSpan{from: from, to: to}
}

// addSweepStats takes a stats line, which follows each completed sweep and is also printed in each collection.
func (r *Run) addSweepStats(e *logparse.Event) {
	s := &r.sweeps
	report := record.Effort{
		Cards: float64(calc.CountOf(e, logparse.FieldRefined).Value),
		Ms:    calc.AmountOf(e, logparse.FieldDurationMs).Value,
	}
	if _, isInPause := e.GCID(); isInPause {
		r.enterCollection(e).HasStats = true
		if r.isRepeatedReport(report) {
			return
		}
	}

	sp := record.Span{From: r.At.Now, To: r.At.Now, Work: report, Rate: report.Rate(), HasWork: true}
	if s.awaitsReport {
		sp.From, sp.To = s.last.from, s.last.to
		r.collection.Sweeps.ThreadMs += report.Ms
		r.collection.Sweeps.DirtyMs += s.last.dirtyMs
	}
	s.awaitsReport = false
	s.lastReport = report
	r.stats.addSweep(e, &r.collection)
	if sp.Rate == 0 {
		return
	}
	s.reports++
	r.addWork(&sp)
	if chart := r.chart(); chart != nil {
		chart.AddThreadRate(&sp)
	}
}

// isRepeatedReport reports whether a stats line inside a pause describes a sweep that must not be counted.
// A pause that interrupts no sweep prints the last interrupted one again.
func (r *Run) isRepeatedReport(report record.Effort) bool {
	s := &r.sweeps
	if s.awaitsReport || report == (record.Effort{}) {
		return false
	}
	// The controller's lines and "Refinement took" are logged at the same level. So if only the former have been
	// seen, this sweep was before the log began.
	isFromBeforeLog := s.count == 0 && r.controller.wanted.count > 0
	return report == s.lastReport || isFromBeforeLog
}

// result returns the figures of the sweeps, for a run whose lines cover runMs.
func (s *sweepTotals) result(runMs float64) *result.Sweeps {
	out := &result.Sweeps{Threads: s.threads.result(), CycleMs: calc.RoundedMs(s.cycleMs)}
	if s.cycles > 0 {
		out.CycleWallMs = new(calc.RoundMs(s.cycleWallMs))
	}
	if s.cycleMs.IsKnown {
		out.CycleShare = calc.Share(s.cycleMs.Value, max(s.cycleMs.Value, runMs))
	}
	switch {
	case s.count > 0:
		out.Count = s.count
		out.Interrupted = new(s.interrupted)
		out.ScannedCards = new(s.scanned)
		out.RefinedCards = new(s.refined)
		out.WallMs = new(calc.RoundMs(s.wallMs))
		out.CardRefineMs = new(calc.RoundMs(s.dirtyMs))
		out.PoolRate = calc.Rate(float64(s.refined), s.wallMs)
	case s.cycles > 0:
		out.Count = s.cycles
		out.Interrupted = new(s.cycles - min(s.cycles, s.completedCycles))
	default:
		out.Count = s.reports
	}
	return out
}
