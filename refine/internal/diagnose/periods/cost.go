package periods

import (
	"cmp"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// Part is one of the ways in which card processing costs the application. Each is measured as a share of something.
type Part int

// The parts of the cost. Goal is the same cost as PauseTime, seen pause by pause.
const (
	// PauseTime is the share of the time for which cards keep the application in GC pauses.
	PauseTime Part = iota
	// Goal is the share of the young and mixed pauses that miss their goal, with cards a [LargePart] of each.
	Goal
	// Application is the application threads' time on refining, as a share of one CPU.
	Application
	// Workers is the refinement workers' share of all the JVM's CPUs.
	Workers
	// Parts is how many parts there are.
	Parts
)

// Thresholds has the share from which each part needs attention.
var Thresholds = [Parts]float64{PauseTime: 0.05, Goal: 1.0 / 3, Application: 0.05, Workers: 0.10}

// minMissedGoals is the fewest pauses that can reach the threshold for [Goal], however few pauses there are.
const minMissedGoals = 4

// Level says how a part compares with its threshold.
type Level int

// The levels, from the best to the worst.
const (
	UnderThreshold Level = iota
	// MaybeOverThreshold means that the log gives only bounds, and that the threshold lies between them.
	MaybeOverThreshold
	OverThreshold
)

// bounds are the least and the most that a part's share can be. They are equal if the log shows the share exactly.
type bounds struct {
	// most is infinite if the log does not show the part at all.
	least, most float64
	// overMs is the length of time that the share was measured over.
	overMs float64
}

func (b bounds) isKnown() bool { return !math.IsInf(b.most, 1) }

func exactly(share, overMs float64) bounds { return bounds{least: share, most: share, overMs: overMs} }

func unknown(overMs float64) bounds { return bounds{most: math.Inf(1), overMs: overMs} }

// shares returns the bounds of each part in a stretch.
func (s *Scale) shares(t *Totals) [Parts]bounds {
	return [Parts]bounds{
		PauseTime:   s.pauseTimeShare(t),
		Goal:        s.goalShare(t),
		Application: s.applicationShare(t),
		Workers:     s.workersShare(t),
	}
}

// showsPauses reports whether the log shows a stretch's young and mixed pauses, by any kind of line.
func (s *Scale) showsPauses(t *Totals) bool { return s.LogsPauses || t.Cards.Pauses > 0 }

func (s *Scale) pauseTimeShare(t *Totals) bounds {
	ms := t.elapsedMs()
	if !s.showsPauses(t) || ms == 0 {
		return unknown(ms)
	}
	b := unknown(ms)
	b.least = min(1, s.withinPauses(t, t.Cards.CardsMsAtLeast)/ms)
	if s.LogsPauses || t.Cards.HasRows() { // G1's figure for pending cards alone is no upper bound.
		b.most = min(1, s.withinPauses(t, t.Cards.CardsMsAtMost)/ms)
	}
	return b
}

// withinPauses caps a time on cards by the time of all pauses. The cap matters where a gap or the end of the log took
// away a pause's own line, and left its phase rows.
func (s *Scale) withinPauses(t *Totals, cardsMs float64) float64 {
	if !s.LogsPauses {
		return cardsMs
	}
	return min(cardsMs, t.PausedMs)
}

func (s *Scale) goalShare(t *Totals) bounds {
	if !s.showsPauses(t) {
		return unknown(t.elapsedMs())
	}
	pauses := max(t.Cards.Pauses, minMissedGoals/Thresholds[Goal])
	return bounds{least: t.Cards.Missed / pauses, most: t.Cards.MayHaveMissed / pauses, overMs: t.elapsedMs()}
}

func (s *Scale) applicationShare(t *Totals) bounds {
	switch ms := t.elapsedMs(); {
	case ms > 0 && s.ApplicationThreads.IsKnown:
		return exactly(s.ApplicationThreads.Value, ms)
	case ms > 0 && s.LogsApplication:
		return exactly(calc.Divide(t.Stats.Mutators.Ms, t.statsMs()), t.statsMs())
	default:
		return unknown(ms)
	}
}

func (s *Scale) workersShare(t *Totals) bounds {
	ms := t.elapsedMs()
	used := s.workerCPUs(t)
	switch {
	case ms == 0 || !used.IsKnown:
		return unknown(ms)
	case s.CPUs == 0: // The JVM has at least one CPU, and may have any number.
		return bounds{least: 0, most: used.Value, overMs: ms}
	default:
		return exactly(used.Value/s.CPUs, ms)
	}
}

// workerCPUs returns how many CPUs the workers used on average in a stretch. Unless [Scale.IsMeasured], that includes
// the time that they waited for a CPU.
func (s *Scale) workerCPUs(t *Totals) calc.Optional[float64] {
	switch {
	case t.IsSampled():
		return calc.Known(t.RefinementCPUs())
	case s.LogsWorkers && s.CPUPerBusy.IsKnown:
		return calc.Known(t.BusyThreads() * s.CPUPerBusy.Value)
	case s.LogsWorkers:
		return calc.Known(t.BusyThreads())
	default:
		return s.WorkerThreads
	}
}

// IsMeasured reports whether the workers' part of a stretch's cost is CPU time, and not elapsed time.
func (s *Scale) IsMeasured(t *Totals) bool {
	return t.IsSampled() || s.CPUPerBusy.IsKnown || s.WorkerThreads.IsKnown
}

// Weight returns the lower bound of a part in a stretch, as a multiple of the part's threshold.
func (s *Scale) Weight(t *Totals, part Part) float64 {
	return s.shares(t)[part].least / Thresholds[part]
}

// Levels holds each part of a stretch's cost against its threshold. A cost must last: one that was measured over less
// than MinSeconds counts as if it were spread over that long. For example, if MinSeconds is 10, a stretch of 2 s needs
// five times the threshold.
func (s *Scale) Levels(t *Totals) [Parts]Level {
	var levels [Parts]Level
	if isMomentAfterLastPause := t.Seconds == 0 && s.MinSeconds > 0; isMomentAfterLastPause {
		return levels
	}
	for part, share := range s.shares(t) {
		threshold := Thresholds[part] * max(1, calc.Divide(1000*s.MinSeconds, share.overMs))
		switch {
		case share.least >= threshold:
			levels[part] = OverThreshold
		case share.most >= threshold:
			levels[part] = MaybeOverThreshold
		}
	}
	return levels
}

// Level returns the level of the worst part.
func (s *Scale) Level(t *Totals) Level {
	levels := s.Levels(t)
	return slices.Max(levels[:])
}

// CoarseShare estimates the share of a stretch's scanned cards that were scanned only because of coarse remembered
// sets. Up to JDK 13 there is only one figure, for the whole run.
func (s *Scale) CoarseShare(t *Totals) calc.Optional[float64] {
	return t.coarseShare().Or(s.runCoarseShare)
}

// Cost returns the cost of a stretch as results give it.
func (s *Scale) Cost(t *Totals) result.Cost {
	cost := result.Cost{
		RescannedShare:   t.RescannedShare().Pointer(),
		IsRefiningWasted: t.IsRefiningWasted(),
		NoScanShare:      calc.Share(t.Sweeps.StillToCollectionSet, t.Sweeps.Refined),
		CoarseShare:      s.CoarseShare(t).Pointer(),
	}
	s.fillPauseCost(&cost, t)
	s.fillGoal(&cost, t)
	s.fillThreadCost(&cost, t)
	return cost
}

func (s *Scale) fillPauseCost(cost *result.Cost, t *Totals) {
	c := &t.Cards
	allMs := s.withinPauses(t, c.CardsMsAtLeast)
	pendingMs := s.withinPauses(t, c.PendingWallMs)
	hadNoPause := c.Pauses == 0 && s.LogsPauses
	isKnown := c.WithCost > 0 || hadNoPause
	if isKnown {
		cost.PauseMs = new(calc.RoundMs(allMs))
		cost.Basis = new(result.CostPendingOnly)
		cost.StoppedShare = calc.Share(min(allMs, t.elapsedMs()), t.elapsedMs())
		cost.PauseShare = calc.Share(allMs, t.PausedMs)
	}
	if c.WithPending > 0 {
		cost.PendingMs = new(calc.RoundMs(pendingMs))
		cost.PendingShare = calc.Share(pendingMs, t.PausedMs)
	}
	if isKnown && c.HasRows() {
		cost.Basis = new(result.CostPhases)
		if c.WithPending > 0 {
			cost.RememberedShare = calc.Share(max(0, allMs-pendingMs), t.PausedMs)
		}
	} else if share := s.pauseTimeShare(t); share.isKnown() {
		cost.StoppedShareAtMost = calc.Share(share.most, 1)
	}
}

func (s *Scale) fillGoal(cost *result.Cost, t *Totals) {
	if !s.LogsPauses {
		return
	}
	cost.GoalMs = new(cmp.Or(s.GoalMs, jvmflags.DefaultPauseGoalMs))
	cost.IsGoalRecorded = s.GoalMs > 0
	cost.OverGoal = new(uint64(t.Cards.OverGoal))
	if t.Cards.WithCost > 0 {
		cost.MissedGoal = new(uint64(t.Cards.Missed))
	}
}

func (s *Scale) fillThreadCost(cost *result.Cost, t *Totals) {
	if s.CPUs > 0 {
		cost.CPUs = new(s.CPUs)
	}
	if share := s.applicationShare(t); share.isKnown() && share.overMs > 0 {
		cost.ApplicationMs = new(calc.RoundMs(share.least * share.overMs))
		cost.ApplicationShare = calc.Share(share.least, 1)
		cost.ApplicationEstimated = s.ApplicationThreads.Value > 0
	}
	if used := s.workerCPUs(t); used.IsKnown && t.Seconds > 0 {
		overMs := t.elapsedMs()
		if !t.IsSampled() {
			_, overMs = t.workersTime()
		}
		cost.WorkersMs = new(calc.RoundMs(used.Value * overMs))
		cost.WorkersMeasured = s.IsMeasured(t)
		cost.WorkersThreads = calc.Share(used.Value, 1)
		cost.WorkersShare = calc.Share(used.Value, s.CPUs)
	}
}

// RunCost returns the cost of a whole run, given the sum of all its intervals. It also covers the work that belongs
// to no interval, such as sweeps after the last pause and CPU time before the first sample.
func (s *Scale) RunCost(whole *Totals, run *result.Run, facts *record.Facts) result.Cost {
	withAllSweeps := *whole
	withAllSweeps.Sweeps = facts.Sweeps
	cost := s.Cost(&withAllSweeps)
	cost.Coarsenings = facts.Coarsenings.Pointer()
	if run.Pauses != nil && run.Pauses.PausedShare == nil { // One pause alone gives no share of the time.
		cost.StoppedShare = nil
		cost.StoppedShareAtMost = nil
	}
	if mutator := calc.OrZero(run.Stats).Mutator; mutator != nil {
		cost.ApplicationMs = new(mutator.Ms)
	}
	cpuElapsedMs := measuredMs(run.CPU)
	coversHalfOfRun := cpuElapsedMs >= whole.elapsedMs()/2
	if cpuElapsedMs > 0 && (cost.WorkersMs == nil || coversHalfOfRun) {
		cost.WorkersMs = new(run.CPU.RefinementMs)
		cost.WorkersMeasured = true
		cost.WorkersThreads = calc.Share(run.CPU.RefinementMs, cpuElapsedMs)
		cost.WorkersShare = run.CPU.Share
	}
	return cost
}
