package periods

import (
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheScaleKnowsWhatTheLogShows(t *testing.T) {
	// 600 ms of CPU time are measured from 2 s to 12 s.
	cpu := func(basis result.CPUBasis) result.Run {
		return result.Run{
			Config: result.Config{CPUs: new(uint64(8))},
			CPU:    &result.CPU{Basis: basis, FromS: new(2.0), ToS: new(12.0), RefinementMs: 600, CPUs: new(1.5)},
		}
	}
	summary, sampled := cpu(result.CPUBasisRemsetSummary), cpu(result.CPUBasisSampled)
	config := result.Config{CPUs: new(uint64(8)), Flags: map[string]string{"MaxGCPauseMillis": "50"}}
	from26 := result.Releases{First: 26}
	workers, never := Scale{LogsWorkers: true}, Scale{ApplicationThreads: calc.Known(0.0)}
	workersOnCPUs := Scale{CPUs: 1.5, LogsWorkers: true}
	noCards := record.Facts{SummarisedMutatorCards: calc.Known[uint64](0)}
	for name, c := range map[string]struct {
		run   result.Run
		facts record.Facts
		want  Scale
	}{
		"the set-up":      {run: result.Run{Config: config}, want: Scale{CPUs: 8, GoalMs: 50}},
		"worker lines":    {facts: record.Facts{WorkersSeen: 1}, want: workers},
		"no workers":      {facts: record.Facts{DisabledBy: "a flag"}, want: workers},
		"workers' totals": {run: result.Run{Stats: &result.Stats{Concurrent: new(result.Effort)}}, want: workers},
		"application's totals": {
			result.Run{Stats: &result.Stats{Mutator: new(result.Effort)}}, noCards, Scale{LogsApplication: true},
		},
		"samples":           {sampled, record.Facts{HasWholeSummary: true, BusyMs: 2000}, workersOnCPUs},
		"a partial summary": {summary, record.Facts{WorkersSeen: 1, BusyMs: 2000}, workersOnCPUs},
		"only a summary": {
			summary, record.Facts{HasWholeSummary: true}, Scale{CPUs: 1.5, WorkerThreads: calc.Known(600.0 / 10_000)},
		},
		"a whole summary of brief work": {
			summary, record.Facts{WorkersSeen: 1, HasWholeSummary: true, BusyMs: 0.5},
			Scale{CPUs: 1.5, LogsWorkers: true, CPUPerBusy: calc.Known(600 / 0.5)},
		},
		"a brief summary": {
			run:  result.Run{CPU: &result.CPU{FromS: new(0.0), ToS: new(0.0005), RefinementMs: 0.1}},
			want: Scale{WorkerThreads: calc.Known(0.1 / 0.5)},
		},
		"an untimed summary":   {run: result.Run{CPU: &result.CPU{RefinementMs: 600}}},
		"sweeps":               {run: result.Run{Design: result.DesignSweeps}, want: never},
		"JDK 26":               {run: result.Run{Design: result.DesignUnknown, Releases: from26}, want: never},
		"JDK 25":               {run: result.Run{Design: result.DesignUnknown, Releases: result.Releases{First: 25}}},
		"JDK 26 before sweeps": {run: result.Run{Design: result.DesignTarget, Releases: from26}},
		"no cards and no rate": {facts: noCards, want: never},
		"cards but no rate":    {facts: record.Facts{SummarisedMutatorCards: calc.Known[uint64](1)}},
	} {
		checkEqual(t, name, NewScale(&c.run, &c.facts), c.want)
	}
}

func TestApplicationThreadsAreEstimatedBeforeJDK15(t *testing.T) {
	run := &result.Run{StartS: new(0.0), EndS: new(10.0), Total: result.Work{Rate: &result.Rate{Mean: 500}}}
	scale := NewScale(run, &record.Facts{SummarisedMutatorCards: calc.Known[uint64](1_000_000)})
	// A million cards at 500 a millisecond take 2 s of the 10.
	want(t, "their CPUs", scale.ApplicationThreads.Pointer(), 0.2)
}

func TestTheWorkersCPUTimeFromTheSummary(t *testing.T) {
	summary := func(toS float64) *result.Run {
		return &result.Run{CPU: &result.CPU{
			Basis: result.CPUBasisRemsetSummary, FromS: new(0.0), ToS: &toS, RefinementMs: 600, CPUs: new(2.0),
		}}
	}
	whole := repeated(10, refining(0, 200))

	scale := NewScale(summary(10), &record.Facts{WorkersSeen: 1, HasWholeSummary: true, BusyMs: 2000})
	want(t, "the CPU time in each millisecond of work", scale.CPUPerBusy.Pointer(), 600.0/2000)
	scale = NewScale(summary(10), new(record.Facts))
	want(t, "the CPUs where nothing else tells of workers", scale.WorkerThreads.Pointer(), 600.0/10_000)

	// A summary of only part of the run stands for the whole if it covers half.
	facts := record.Facts{WorkersSeen: 1, BusyMs: 2000}
	for toS, wantCPUs := range map[float64]float64{5: 600.0 / 5000, 4.9: 2000.0 / 10_000} {
		run := summary(toS)
		scale = NewScale(run, &facts)
		want(t, "the run's CPUs", scale.RunCost(whole, run, &facts).WorkersThreads, wantCPUs)
	}
}

func TestTheCoarseShareByTheSummary(t *testing.T) {
	iv := scanning(logparse.PauseYoung, 100_000, 0)
	iv.Collection.CoarseCards = calc.Optional[float64]{}
	for coarsenings, share := range map[uint64]float64{0: 0, 7: (100_000 - 1000 - 39_000) / 100_000.0} {
		facts := record.Facts{Coarsenings: calc.Known(coarsenings), SummarisedCards: calc.Known[uint64](39_000)}
		scale := NewScale(new(result.Run), &facts)
		var cutter Cutter
		cutter.Add(iv)
		want(t, "the share", scale.CoarseShare(cutter.Finish(&scale).Steady).Pointer(), share)
	}
}

// Start-up and the rest each scan 600 cards, of which 100 were pending.
func TestTheSummaryGivesACoarseShareOnlyWithAllOfItsCounts(t *testing.T) {
	count := calc.Known[uint64]
	half := &Totals{Sums: Sums{Cards: Cards{Scanned: 600, Found: 100}}}
	nonePending := &Totals{Sums: Sums{Cards: Cards{Scanned: 600}}}
	for name, c := range map[string]struct {
		scale  Scale
		totals *Totals
		want   *float64
	}{
		"all":            {Scale{coarsenings: count(1), summarisedCards: count(200)}, half, new(0.666667)},
		"all explained":  {Scale{coarsenings: count(1), summarisedCards: count(1100)}, half, new(0.0)},
		"no refined":     {Scale{coarsenings: count(1)}, half, nil},
		"no coarsenings": {Scale{summarisedCards: count(300)}, half, nil},
		"none coarsened": {Scale{coarsenings: count(0)}, half, new(0.0)},
		"none pending":   {Scale{coarsenings: count(1), summarisedCards: count(300)}, nonePending, new(900.0 / 1200)},
		"none scanned":   {Scale{coarsenings: count(0)}, new(Totals), nil},
	} {
		checkEqual(t, name, c.scale.estimateCoarseShare(c.totals, c.totals).Pointer(), c.want)
	}
}
