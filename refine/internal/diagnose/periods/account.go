package periods

import (
	"cmp"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

// Line is one of the ways in which cards cost the application.
type Line int

// The lines of the account. Goal is Stopped seen pause by pause: the part of the pauses that miss their goal, largely for cards.
const (
	Stopped Line = iota
	Goal
	Application
	Workers
	Lines // how many there are
)

// Limits are the shares from which a line is material: of the time, of the pauses, of one thread and of the CPUs.
var Limits = [Lines]float64{Stopped: 0.05, Goal: 1.0 / 3, Application: 0.05, Workers: 0.10}

// Level says how much a line matters.
type Level int

// The levels, the gravest last.
const (
	Small Level = iota
	// Uncertain means that the log's bounds lie on both sides of the limit.
	Uncertain
	Material
)

// Entry bounds a line's share. Most is infinite where the log does not show the line.
type Entry struct {
	Least, Most float64
	// overMs is the time that the share is of.
	overMs float64
}

// IsKnown reports whether the log gives the line any upper bound.
func (e Entry) IsKnown() bool { return !math.IsInf(e.Most, 1) }

// Account has an entry for each line.
type Account [Lines]Entry

// Scale is what turns a run's tallies into accounts.
type Scale struct {
	// CPUs is 0 if it is not known. CPUPerBusy is the part of the workers' elapsed time that was CPU time, if the JVM summed that up.
	CPUs       float64
	CPUPerBusy num.Optional[float64]
	// These say that where a stretch has no such lines, nothing happened.
	LogsPauses, LogsWorkers, LogsApplication bool
	// These are for logs that give only one figure for the whole run.
	ApplicationThreads, WorkerThreads num.Optional[float64]
	// MinSeconds is the least time that a cost is spread over, so that a moment raises no alarm. [Cutter.Finish] sets it.
	MinSeconds float64
}

// Account sets a stretch's costs against its length.
func (s *Scale) Account(t *Tally) Account {
	ms, c := 1000*t.Seconds, &t.Cards
	unknown := Entry{Most: math.Inf(1), overMs: ms}
	a := Account{unknown, unknown, unknown, unknown}
	if c.Pauses > 0 || s.LogsPauses {
		// It takes a few pauses to keep missing a goal.
		const fewest = 4
		pauses := max(c.Pauses, fewest/Limits[Goal])
		a[Goal] = Entry{c.Missed / pauses, c.MayHaveMissed / pauses, ms}
		a[Stopped] = Entry{min(1, num.Divide(c.LeastMs, ms)), min(1, num.Divide(c.MostMs, ms)), ms}
		if !s.LogsPauses && !c.HasRows() || ms == 0 {
			a[Stopped].Most = math.Inf(1)
		}
	}
	if ms == 0 {
		return a
	}
	if threads := s.ApplicationThreads; threads.IsKnown {
		a[Application] = Entry{threads.Value, threads.Value, ms}
	} else if s.LogsApplication {
		share := num.Divide(t.Stats.Mutators.Ms, t.statsMs())
		a[Application] = Entry{share, share, t.statsMs()}
	}
	if threads := s.workerThreads(t); threads.IsKnown {
		a[Workers] = Entry{num.Divide(threads.Value, s.CPUs), threads.Value / cmp.Or(s.CPUs, 1), ms}
	}
	return a
}

// IsMeasured reports whether a stretch's line for the workers is CPU time.
func (s *Scale) IsMeasured(t *Tally) bool {
	return t.IsSampled() || s.CPUPerBusy.IsKnown || s.WorkerThreads.IsKnown
}

func (s *Scale) workerThreads(t *Tally) num.Optional[float64] {
	switch {
	case t.IsSampled():
		return num.Known(t.RefinementCPUs())
	case s.LogsWorkers:
		return num.Known(t.BusyThreads() * s.CPUPerBusy.Or(num.Known(1.0)).Value)
	default:
		return s.WorkerThreads
	}
}

// Weight is how many times its limit a line is at least.
func (s *Scale) Weight(t *Tally, line Line) float64 { return s.Account(t)[line].Least / Limits[line] }

// Levels judges each line. A cost that is briefer than MinSeconds counts as if it were spread over that long.
func (s *Scale) Levels(t *Tally) (levels [Lines]Level) {
	if t.Seconds == 0 && s.MinSeconds > 0 { // the moment after the last pause
		return levels
	}
	for line, e := range s.Account(t) {
		switch limit := Limits[line] * max(1, num.Divide(1000*s.MinSeconds, e.overMs)); {
		case e.Least >= limit:
			levels[line] = Material
		case e.Most >= limit:
			levels[line] = Uncertain
		}
	}
	return levels
}

// Level is that of the gravest line.
func (s *Scale) Level(t *Tally) Level {
	levels := s.Levels(t)
	return slices.Max(levels[:])
}

// Cost is a stretch's account as results give it.
func (s *Scale) Cost(t *Tally) result.Cost {
	a, c, ms := s.Account(t), &t.Cards, 1000*t.Seconds
	cost := result.Cost{
		RescannedShare: t.RescannedShare().Pointer(), IsRefiningWasted: t.IsRefiningWasted(),
		NoScanShare: num.Share(t.Sweeps.StillToCollectionSet, t.Sweeps.Refined),
	}
	if c.WithCost > 0 || c.Pauses == 0 && s.LogsPauses {
		cost.PauseMs, cost.Basis = new(num.RoundMs(c.LeastMs)), new(result.CostPendingOnly)
		cost.StoppedShare, cost.PauseShare = num.Share(min(c.LeastMs, ms), ms), num.Share(min(c.LeastMs, t.PausedMs), t.PausedMs)
	}
	if c.WithCost > 0 && s.LogsPauses {
		cost.MissedGoal = new(uint64(c.Missed))
	}
	if c.WithPending > 0 {
		cost.PendingMs, cost.PendingShare = new(num.RoundMs(c.PendingMs)), num.Share(min(c.PendingMs, t.PausedMs), t.PausedMs)
	}
	switch {
	case c.HasRows() && cost.Basis != nil:
		*cost.Basis = result.CostPhases
		if cost.PendingMs != nil {
			cost.RememberedShare = num.Share(min(max(0, c.LeastMs-c.PendingMs), t.PausedMs), t.PausedMs)
		}
	case a[Stopped].IsKnown():
		cost.StoppedShareAtMost = num.Share(a[Stopped].Most, 1)
	}
	if e := a[Application]; e.IsKnown() && e.overMs > 0 {
		cost.ApplicationMs, cost.ApplicationShare = new(num.RoundMs(e.Least*e.overMs)), num.Share(e.Least, 1)
		cost.ApplicationEstimated = s.ApplicationThreads.Value > 0
	}
	if threads := s.workerThreads(t); threads.IsKnown && ms > 0 {
		if !t.IsSampled() && t.Stats.Count > 0 && (t.hasStats() || t.SpanBusyMs == 0) {
			ms = t.statsMs()
		}
		cost.WorkersMs, cost.WorkersMeasured = new(num.RoundMs(threads.Value*ms)), s.IsMeasured(t)
		cost.WorkersThreads, cost.WorkersShare = num.Share(threads.Value, 1), num.Share(threads.Value, s.CPUs)
	}
	if s.CPUs > 0 {
		cost.CPUs = new(s.CPUs)
	}
	return cost
}
