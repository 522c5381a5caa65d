package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

// sweepTotals sums the sweeps of JDK 26 and later. Three lines can tell of one
// sweep: its cycle's title, "Refinement took", and a stats line.
type sweepTotals struct {
	count, interrupted uint64 // by "Refinement took"
	scanned, refined   uint64
	wallMs, dirtyMs    float64

	cycles, completedCycles uint64 // by title
	reports                 uint64 // stats lines with work
	threads                 spread

	last       sweep
	unreported bool // no stats line has followed last
	lastReport effort
}

type sweep struct {
	from, to         time.Duration
	scanned, dirtyMs float64
}

func (r *run) addSweepLine(e *logparse.Event) {
	s := &r.sweeps
	switch e.Kind {
	case logparse.KindSweep:
		r.addSweep(e)
	case logparse.KindSweepStats:
		r.addSweepStats(e)
	case logparse.KindSweepWorkers:
		s.threads.add(countOf(e, logparse.FieldThreads).value)
		r.header.refinementWorkers = r.header.refinementWorkers.or(countOf(e, logparse.FieldMaxThreads))
	case logparse.KindSweepInterrupted:
		s.interrupted++
		r.collection.swept.interrupted++
	default:
		switch string(e.Text()) {
		case "Cycle":
			s.cycles++
		case "Complete Work":
			s.completedCycles++
		}
	}
}

func (r *run) addSweep(e *logparse.Event) {
	s := &r.sweeps
	scanned, refined := countOf(e, logparse.FieldScanned).value, countOf(e, logparse.FieldRefined).value
	wallMs := amountOf(e, logparse.FieldDurationMs).value
	s.count++
	s.scanned, s.refined = num.SaturatingAdd(s.scanned, scanned), num.SaturatingAdd(s.refined, refined)
	s.last = sweep{
		from: r.clock.now - num.Duration(wallMs), to: r.clock.now,
		scanned: float64(scanned), dirtyMs: amountOf(e, logparse.FieldCardRefineMs).value,
	}
	s.wallMs += wallMs
	s.dirtyMs += s.last.dirtyMs
	s.unreported = true
	r.collection.swept.sweeps++
	if r.timeline != nil && r.clock.isCurrent {
		r.timeline.addSweep(s.last.from, s.last.to, effort{float64(refined), wallMs})
	}
}

func (r *run) addSweepStats(e *logparse.Event) {
	s := &r.sweeps
	report := effort{float64(countOf(e, logparse.FieldRefined).value), amountOf(e, logparse.FieldDurationMs).value}
	_, inPause := e.GCID()
	if inPause {
		r.collectionOf(e).hasStats = true
	}
	// A pause that interrupts no sweep prints the last interrupted one again.
	if inPause && !s.unreported && report == s.lastReport && report != (effort{}) {
		return
	}
	r.stats.concurrent.add(e)
	r.stats.intervals.rated.add(report)
	swept := &r.collection.swept
	swept.work.add(report)
	sp := span{from: r.clock.now, to: r.clock.now, work: report, rate: report.rate(), hasWork: true}
	if s.unreported {
		swept.pairedMs += report.ms
		swept.dirtyMs += s.last.dirtyMs
		sp.from, sp.to = s.last.from, s.last.to
		// On a nearly clean table the rate says how clean it is, not how fast the threads are.
		if report.cards >= max(minContentionCards, s.last.scanned/10) {
			sp.company = float64(r.controller.wanted.last)
		}
	}
	s.unreported, s.lastReport = false, report
	if sp.rate == 0 {
		return
	}
	s.reports++
	r.stats.intervals.rates.Add(sp.rate)
	r.diagnoseWork(&sp)
	if r.timeline != nil && r.clock.isCurrent {
		r.timeline.addRate(&r.timeline.ThreadRate, &sp)
	}
}

func (s *sweepTotals) result() *Sweeps {
	sweeps := &Sweeps{Threads: s.threads.result()}
	switch {
	case s.count > 0:
		sweeps.Count, sweeps.Interrupted = s.count, new(s.interrupted)
		sweeps.ScannedCards, sweeps.RefinedCards = new(s.scanned), new(s.refined)
		sweeps.WallMs, sweeps.CardRefineMs = new(num.RoundMs(s.wallMs)), new(num.RoundMs(s.dirtyMs))
		sweeps.PoolRate = num.Rate(float64(s.refined), s.wallMs)
	case s.cycles > 0:
		sweeps.Count, sweeps.Interrupted = s.cycles, new(s.cycles-min(s.cycles, s.completedCycles))
	default:
		sweeps.Count = s.reports
	}
	return sweeps
}
