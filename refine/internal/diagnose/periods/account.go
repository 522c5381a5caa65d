package periods

import (
	"cmp"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// Part is one of the ways in which cards cost the application.
type Part int

// The lines of the account. Goal is Stopped seen pause by pause: the part of the pauses that miss their goal, largely for cards.
const (
	Stopped Part = iota
	Goal
	Application
	Workers
	Parts // how many there are
)

// Thresholds are the shares from which a line is material: of the time, of the pauses, of one thread and of the CPUs.
var Thresholds = [Parts]float64{Stopped: 0.05, Goal: 1.0 / 3, Application: 0.05, Workers: 0.10}

// Level says how much a line matters.
type Level int

// The levels, the gravest last.
const (
	UnderThreshold Level = iota
	// MaybeOverThreshold means that the log's bounds lie on both sides of the limit.
	MaybeOverThreshold
	OverThreshold
)

// Bounds bounds a line's share. Most is infinite where the log does not show the line.
type Bounds struct {
	Least, Most float64
	// overMs is the time that the share is of.
	overMs float64
}

// IsKnown reports whether the log gives the line any upper bound.
func (e Bounds) IsKnown() bool { return !math.IsInf(e.Most, 1) }

// Shares has an entry for each line.
type Shares [Parts]Bounds

// Scale is what turns a run's tallies into accounts.
type Scale struct {
	// CPUs is 0 if it is not known. CPUPerBusy is the part of the workers' elapsed time that was CPU time, if the JVM summed that up.
	CPUs       float64
	CPUPerBusy calc.Optional[float64]
	// These say that where a stretch has no such lines, nothing happened.
	LogsPauses, LogsWorkers, LogsApplication bool
	// These are for logs that give only one figure for the whole run.
	ApplicationThreads, WorkerThreads calc.Optional[float64]
	// GoalMs is the pause goal, or 0 unless it was recorded.
	GoalMs float64
	// runCoarseShare is the whole run's [Scale.CoarseShare], for a JDK whose pauses do not count coarse entries.
	// [Cutter.Finish] works it out from the next two, which are from the remembered-set summary.
	runCoarseShare               calc.Optional[float64]
	coarsenings, summarisedCards calc.Optional[uint64]
	// MinSeconds is the least time that a cost is spread over, so that a moment raises no alarm. [Cutter.Finish] sets it.
	MinSeconds float64
}

// Shares sets a stretch's costs against its length.
func (s *Scale) Shares(t *Totals) Shares {
	ms, c := 1000*t.Seconds, &t.Cards
	unknown := Bounds{Most: math.Inf(1), overMs: ms}
	a := Shares{unknown, unknown, unknown, unknown}
	if c.Pauses > 0 || s.LogsPauses {
		// It takes a few pauses to keep missing a goal.
		const fewest = 4
		pauses := max(c.Pauses, fewest/Thresholds[Goal])
		a[Goal] = Bounds{c.Missed / pauses, c.MayHaveMissed / pauses, ms}
		a[Stopped] = Bounds{min(1, calc.Divide(s.withinPauses(t, c.LeastMs), ms)), min(1, calc.Divide(s.withinPauses(t, c.MostMs), ms)), ms}
		if !s.LogsPauses && !c.HasRows() || ms == 0 {
			a[Stopped].Most = math.Inf(1)
		}
	}
	if ms == 0 {
		return a
	}
	if threads := s.ApplicationThreads; threads.IsKnown {
		a[Application] = Bounds{threads.Value, threads.Value, ms}
	} else if s.LogsApplication {
		share := calc.Divide(t.Stats.Mutators.Ms, t.statsMs())
		a[Application] = Bounds{share, share, t.statsMs()}
	}
	if threads := s.workerThreads(t); threads.IsKnown {
		a[Workers] = Bounds{calc.Divide(threads.Value, s.CPUs), threads.Value / cmp.Or(s.CPUs, 1), ms}
	}
	return a
}

// IsMeasured reports whether a stretch's line for the workers is CPU time.
func (s *Scale) IsMeasured(t *Totals) bool {
	return t.IsSampled() || s.CPUPerBusy.IsKnown || s.WorkerThreads.IsKnown
}

func (s *Scale) workerThreads(t *Totals) calc.Optional[float64] {
	switch {
	case t.IsSampled():
		return calc.Known(t.RefinementCPUs())
	case s.LogsWorkers:
		return calc.Known(t.BusyThreads() * s.CPUPerBusy.Or(calc.Known(1.0)).Value)
	default:
		return s.WorkerThreads
	}
}

// Weight is how many times its limit a line is at least.
func (s *Scale) Weight(t *Totals, line Part) float64 {
	return s.Shares(t)[line].Least / Thresholds[line]
}

// Levels judges each line. A cost that is briefer than MinSeconds counts as if it were spread over that long.
func (s *Scale) Levels(t *Totals) (levels [Parts]Level) {
	if t.Seconds == 0 && s.MinSeconds > 0 { // the moment after the last pause
		return levels
	}
	for line, e := range s.Shares(t) {
		switch limit := Thresholds[line] * max(1, calc.Divide(1000*s.MinSeconds, e.overMs)); {
		case e.Least >= limit:
			levels[line] = OverThreshold
		case e.Most >= limit:
			levels[line] = MaybeOverThreshold
		}
	}
	return levels
}

// Level is that of the gravest line.
func (s *Scale) Level(t *Totals) Level {
	levels := s.Levels(t)
	return slices.Max(levels[:])
}

// Cost is a stretch's account as results give it.
func (s *Scale) Cost(t *Totals) result.Cost {
	a, c, ms := s.Shares(t), &t.Cards, 1000*t.Seconds
	cost := result.Cost{
		RescannedShare: t.RescannedShare().Pointer(), IsRefiningWasted: t.IsRefiningWasted(),
		NoScanShare: calc.Share(t.Sweeps.StillToCollectionSet, t.Sweeps.Refined),
	}
	if c.WithCost > 0 || c.Pauses == 0 && s.LogsPauses {
		cost.PauseMs, cost.Basis = new(calc.RoundMs(s.withinPauses(t, c.LeastMs))), new(result.CostPendingOnly)
		cost.StoppedShare, cost.PauseShare = calc.Share(min(s.withinPauses(t, c.LeastMs), ms), ms), calc.Share(min(c.LeastMs, t.PausedMs), t.PausedMs)
	}
	if c.WithCost > 0 && s.LogsPauses {
		cost.MissedGoal = new(uint64(c.Missed))
	}
	if s.LogsPauses {
		cost.OverGoal = new(uint64(c.OverGoal))
		cost.GoalMs, cost.IsGoalRecorded = new(cmp.Or(s.GoalMs, DefaultGoalMs)), s.GoalMs > 0
	}
	cost.CoarseShare = s.CoarseShare(t).Pointer()
	if c.WithPending > 0 {
		cost.PendingMs, cost.PendingShare = new(calc.RoundMs(s.withinPauses(t, c.PendingWallMs))), calc.Share(min(c.PendingWallMs, t.PausedMs), t.PausedMs)
	}
	switch {
	case c.HasRows() && cost.Basis != nil:
		*cost.Basis = result.CostPhases
		if cost.PendingMs != nil {
			cost.RememberedShare = calc.Share(min(max(0, c.LeastMs-c.PendingWallMs), t.PausedMs), t.PausedMs)
		}
	case a[Stopped].IsKnown():
		cost.StoppedShareAtMost = calc.Share(a[Stopped].Most, 1)
	}
	if e := a[Application]; e.IsKnown() && e.overMs > 0 {
		cost.ApplicationMs, cost.ApplicationShare = new(calc.RoundMs(e.Least*e.overMs)), calc.Share(e.Least, 1)
		cost.ApplicationEstimated = s.ApplicationThreads.Value > 0
	}
	if threads := s.workerThreads(t); threads.IsKnown && ms > 0 {
		if !t.IsSampled() && t.Stats.Count > 0 && (t.hasStats() || t.SpanBusyMs == 0) {
			ms = t.statsMs()
		}
		cost.WorkersMs, cost.WorkersMeasured = new(calc.RoundMs(threads.Value*ms)), s.IsMeasured(t)
		cost.WorkersThreads, cost.WorkersShare = calc.Share(threads.Value, 1), calc.Share(threads.Value, s.CPUs)
	}
	if s.CPUs > 0 {
		cost.CPUs = new(s.CPUs)
	}
	return cost
}

// CoarseShare estimates the share of a stretch's scanned cards that were scanned only because of coarse remembered
// sets. Up to JDK 13 there is only one figure for the whole run.
func (s *Scale) CoarseShare(t *Totals) calc.Optional[float64] {
	return t.CoarseShare().Or(s.runCoarseShare)
}

// withinPauses caps a time on cards by the time of all pauses. The cap matters where a gap or the end of the log took
// away a pause's own line, and left its phase rows.
func (s *Scale) withinPauses(t *Totals, cardsMs float64) float64 {
	if !s.LogsPauses {
		return cardsMs
	}
	return min(cardsMs, t.PausedMs)
}
