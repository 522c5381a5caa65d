package accum

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// sweepTotals sums the sweeps of JDK 26 and later. Three lines can tell of one
// sweep: its cycle's title, "Refinement took", and a stats line.
type sweepTotals struct {
	count, interrupted uint64 // by "Refinement took"
	scanned, refined   uint64
	wallMs, dirtyMs    float64
	outcomes           record.SweepTotals

	cycles, completedCycles uint64 // by title
	reports                 uint64 // stats lines with work
	threads                 spread
	maxThreads              calc.Optional[uint64]

	cycleWallMs float64
	cycleMs     calc.Optional[float64]
	// A collection ends a cycle, so that only a few pauses can be inside one.
	recentPauses [4]struct{ from, to time.Duration }

	last       sweep
	unreported bool // no stats line has followed last
	lastReport record.Effort
}

type sweep struct {
	from, to         time.Duration
	refined, dirtyMs float64
}

func (s *sweepTotals) add(e *logparse.Event, sincePause *record.SweepTotals, cfg *Config) {
	switch {
	case e.Kind == logparse.KindSweep:
		s.addSweep(e, cfg)
		one := record.SweepTotals{
			Count: 1, Refined: s.last.refined, ToCollectionSet: float64(calc.CountOf(e, logparse.FieldToCollectionSet).Value),
			StillToCollectionSet: float64(calc.CountOf(e, logparse.FieldStillToCollectionSet).Value),
		}
		sincePause.Add(one)
		s.outcomes.Add(one)
	case e.Kind == logparse.KindSweepWorkers:
		s.threads.add(calc.CountOf(e, logparse.FieldThreads).Value)
		s.maxThreads = s.maxThreads.Or(calc.CountOf(e, logparse.FieldMaxThreads))
	case e.Kind == logparse.KindSweepInterrupted:
		s.interrupted++
		sincePause.Interrupted++
		if s.last.refined > 0 {
			sincePause.Unfinished++
		}
	case string(e.Text()) == "Cycle":
		s.addCycle(calc.AmountOf(e, logparse.FieldDurationMs).Value, cfg.At)
	case string(e.Text()) == "Complete Work":
		s.completedCycles++
	}
}

func (s *sweepTotals) addPause(p *record.Pause) {
	copy(s.recentPauses[1:], s.recentPauses[:])
	s.recentPauses[0].from, s.recentPauses[0].to = p.End-calc.Duration(p.Ms), p.End
}

// addCycle takes the pauses out of a cycle, whose own time includes them.
func (s *sweepTotals) addCycle(ms float64, at *record.Cursor) {
	s.cycles++
	s.cycleWallMs += ms
	if !at.IsCurrent {
		return
	}
	from := at.Now - calc.Duration(ms)
	for _, pause := range s.recentPauses {
		ms -= calc.Milliseconds(max(0, pause.to-max(from, pause.from)))
	}
	calc.AddAmount(&s.cycleMs, calc.Known(max(0, ms)))
}

func (s *sweepTotals) addSweep(e *logparse.Event, cfg *Config) {
	scanned, refined := calc.CountOf(e, logparse.FieldScanned).Value, calc.CountOf(e, logparse.FieldRefined).Value
	wallMs := calc.AmountOf(e, logparse.FieldDurationMs).Value
	s.count++
	s.scanned, s.refined = calc.SaturatingAdd(s.scanned, scanned), calc.SaturatingAdd(s.refined, refined)
	s.last = sweep{
		from: cfg.At.Now - calc.Duration(wallMs), to: cfg.At.Now,
		refined: float64(refined), dirtyMs: calc.AmountOf(e, logparse.FieldCardRefineMs).Value,
	}
	s.wallMs += wallMs
	s.dirtyMs += s.last.dirtyMs
	s.unreported = true
	if cfg.Timeline != nil && cfg.At.IsCurrent {
		cfg.Timeline.AddSweep(s.last.from, s.last.to, record.Effort{Cards: float64(refined), Ms: wallMs})
	}
}

// addStats pairs a stats line with its sweep.
func (s *sweepTotals) addStats(e *logparse.Event, wanted *spread, sincePause *record.SweepTotals, now time.Duration) (sp record.Span, isNew bool) {
	report := record.Effort{Cards: float64(calc.CountOf(e, logparse.FieldRefined).Value), Ms: calc.AmountOf(e, logparse.FieldDurationMs).Value}
	// A pause that interrupts no sweep prints the last interrupted one again, which may be from before the log:
	// where the controller's lines are logged, a sweep of the log's own would have had its line too.
	isRepeat := report == s.lastReport || s.count == 0 && wanted.count > 0
	if _, inPause := e.GCID(); inPause && !s.unreported && isRepeat && report != (record.Effort{}) {
		return sp, false
	}
	sp = record.Span{From: now, To: now, Work: report, Rate: report.Rate(), HasWork: true}
	if s.unreported {
		sincePause.ThreadMs += report.Ms
		sincePause.DirtyMs += s.last.dirtyMs
		sp.From, sp.To = s.last.from, s.last.to
	}
	s.unreported, s.lastReport = false, report
	if sp.Rate > 0 {
		s.reports++
	}
	return sp, true
}

func (s *sweepTotals) result(runMs float64) *result.Sweeps {
	sweeps := &result.Sweeps{Threads: s.threads.result(), CycleMs: calc.RoundedMs(s.cycleMs)}
	if s.cycles > 0 {
		sweeps.CycleWallMs = new(calc.RoundMs(s.cycleWallMs))
	}
	if s.cycleMs.IsKnown {
		sweeps.CycleShare = calc.Share(s.cycleMs.Value, max(s.cycleMs.Value, runMs))
	}
	switch {
	case s.count > 0:
		sweeps.Count, sweeps.Interrupted = s.count, new(s.interrupted)
		sweeps.ScannedCards, sweeps.RefinedCards = new(s.scanned), new(s.refined)
		sweeps.WallMs, sweeps.CardRefineMs = new(calc.RoundMs(s.wallMs)), new(calc.RoundMs(s.dirtyMs))
		sweeps.PoolRate = calc.Rate(float64(s.refined), s.wallMs)
	case s.cycles > 0:
		sweeps.Count, sweeps.Interrupted = s.cycles, new(s.cycles-min(s.cycles, s.completedCycles))
	default:
		sweeps.Count = s.reports
	}
	return sweeps
}
