package measure

import (
	"math"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// fullRun returns a run of 20 s that has every figure. No two of its fields have the same value.
func fullRun() *result.Run {
	return &result.Run{
		StartS: new(5.0),
		EndS:   new(25.0),
		Pauses: &result.Pauses{
			PauseTotals: result.PauseTotals{Count: 70, TotalMs: 840, MeanMs: 12, MaxMs: 45, CardShare: new(0.35)},
			PausedShare: new(0.042),
			P50Ms:       new(9.0),
			P99Ms:       new(41.0),
			YoungMB:     new(64.0),
			LiveMB:      new(300.0),
			ByKind: []result.PausesOfKind{
				{Kind: "young", PauseTotals: result.PauseTotals{Count: 32}},
				{Kind: "concurrent-start", PauseTotals: result.PauseTotals{Count: 2}},
				{Kind: "mixed", PauseTotals: result.PauseTotals{Count: 16}},
				{Kind: "remark", PauseTotals: result.PauseTotals{Count: 13}},
				{Kind: "full", PauseTotals: result.PauseTotals{Count: 7}},
			},
		},
		Cost: result.Cost{
			StoppedShare: new(0.015), PauseShare: new(0.36), ApplicationShare: new(0.22),
			WorkersShare: new(0.07), WorkersThreads: new(0.14),
		},
		CPU: &result.CPU{
			RefinementMs: 3000, PauseThreadsMs: new(1600.0), ProcessMs: new(30_000.0), Share: new(0.075),
		},
		Total:    result.Work{RefinedCards: new(uint64(50_000)), Rate: &result.Rate{Mean: 480}},
		Stats:    &result.Stats{DirtiedCards: new(uint64(90_000)), MutatorShare: new(0.31)},
		Backlog:  &result.Backlog{Max: 9000, AtPause: &result.Spread{Min: 100, Mean: 700, Max: 2100, Last: 400}},
		CardCost: &result.CardCost{MeanMs: 4.2, MaxMs: 17, BudgetMs: new(21.0), Ratio: new(0.2)},
	}
}

// checkFigure expects no figure where want is nil.
func checkFigure(t *testing.T, name string, got, want *float64) {
	t.Helper()
	switch {
	case got == nil && want == nil:
	case got == nil:
		t.Errorf("%s is unknown, want %v", name, *want)
	case want == nil:
		t.Errorf("%s is %v, want it unknown", name, *got)
	case math.Abs(*got-*want) > 1e-9:
		t.Errorf("%s is %v, want %v", name, *got, *want)
	}
}

func TestEachFigureHasItsFormulaUnitDirectionAndSlack(t *testing.T) {
	for _, c := range []struct {
		figure *Measure
		want   float64
		unit   string
		worse  Direction
		slack  float64
	}{
		{RunLength, 25 - 5, "s", Neutral, 0},
		{PausedShare, 0.042, UnitShare, MoreIsWorse, 0.002},
		{PauseP50, 9, "ms", MoreIsWorse, 1},
		{PauseP99, 41, "ms", MoreIsWorse, 1},
		{PauseMean, 12, "ms", MoreIsWorse, 1},
		{PauseMax, 45, "ms", MoreIsWorse, 1},
		{PauseTotal, 840, "ms", Neutral, 0},
		{PauseCount, 70, "", Neutral, 0},
		{PauseRate, 70.0 / 20, "pauses/s", Neutral, 0},
		{YoungSize, 64, "MB", Neutral, 0},
		{Allocation, (32 + 2 + 16) * 64.0 / 20, "MB/s", Neutral, 0},
		{CostInPauses, 0.015, UnitShare, MoreIsWorse, 0.002},
		{CostInApplication, 0.22, UnitThreads, MoreIsWorse, 0.05},
		{CostInWorkers, 0.07, UnitShare, MoreIsWorse, 0.01},
		{RefinementCPU, 3.0 / 20, UnitCPUs, MoreIsWorse, 0.02},
		{PauseCPU, 1.6 / 20, UnitCPUs, MoreIsWorse, 0.02},
		{ProcessCPU, 30.0 / 20, UnitCPUs, MoreIsWorse, 0.02},
		{GCCPU, (3 + 1.6) / 20, UnitCPUs, MoreIsWorse, 0.02},
		{RefinementCPUShare, 0.075, UnitShare, MoreIsWorse, 0},
		{Rate, 480, "cards/ms", LessIsWorse, 0},
		{RefinedPerSecond, 50_000 / 20, "cards/s", Neutral, 0},
		{DirtiedPerSecond, 90_000 / 20, "cards/s", Neutral, 0},
		{MutatorShare, 0.31, UnitShare, MoreIsWorse, 0.05},
		{MeanBacklog, 700, "cards", MoreIsWorse, 1024},
		{PeakBacklog, 2100, "cards", MoreIsWorse, 0},
		{PendingCardsTime, 4.2, "ms", MoreIsWorse, 1},
		{PendingCardsShare, 0.35, UnitShare, Neutral, 0},
		{OverBudget, 0.2, UnitRatio, MoreIsWorse, 0.1},
	} {
		m := c.figure
		checkFigure(t, m.Name, m.Of(fullRun()), &c.want)
		checkFigure(t, m.Name+" of an empty run", m.Of(&result.Run{}), nil)
		if m.Unit != c.unit || m.Worse != c.worse || m.Slack != c.slack {
			t.Errorf("%s has the unit %q, the direction %d and the slack %v", m.Name, m.Unit, m.Worse, m.Slack)
		}
		if m.IsTotal != (m == PauseTotal || m == PauseCount) {
			t.Errorf("%s: IsTotal is %v", m.Name, m.IsTotal)
		}
	}
}

// Programs read these ids in the JSON of a comparison, and in the names of a baseline's checks.
func TestEachFigureKeepsItsReleasedID(t *testing.T) {
	for id, m := range map[string]*Measure{
		"run_length": RunLength, "young_size": YoungSize,
		"paused_share": PausedShare, "pause_total": PauseTotal, "pause_count": PauseCount,
		"pause_p50": PauseP50, "pause_p99": PauseP99, "pause_mean": PauseMean, "pause_max": PauseMax,
		"pauses_per_second": PauseRate, "refined_per_second": RefinedPerSecond, "dirtied_per_second": DirtiedPerSecond,
		"cost_stopped": CostInPauses, "mutator_time": CostInApplication, "cost_workers": CostInWorkers,
		"refinement_cpu": RefinementCPU, "pause_cpu": PauseCPU, "process_cpu": ProcessCPU, "gc_cpu": GCCPU,
		"rate": Rate, "mutator_share": MutatorShare, "backlog_at_pause": MeanBacklog,
		"card_cost": PendingCardsTime, "card_share": PendingCardsShare, "cost_over_budget": OverBudget,
	} {
		if m.ID != id {
			t.Errorf("the %s has the id %q, want %q", m.Name, m.ID, id)
		}
	}
}

func TestFiguresOfRunsThatLogMoreOrLess(t *testing.T) {
	sampled := func(from, to *float64) func(*result.Run) {
		return func(r *result.Run) {
			r.CPU.FromS = from
			r.CPU.ToS = to
		}
	}
	neverPaused := func(basis result.CPUBasis) func(*result.Run) {
		return func(r *result.Run) {
			r.Pauses = nil
			r.CPU.Basis = basis
		}
	}
	collected := func(count uint64) func(*result.Run) {
		return func(r *result.Run) {
			r.Pauses.ByKind = []result.PausesOfKind{{Kind: "young", PauseTotals: result.PauseTotals{Count: count}}}
		}
	}
	withoutEnd := func(r *result.Run) { r.EndS = nil }
	for name, c := range map[string]struct {
		figure *Measure
		change func(*result.Run)
		want   *float64
	}{
		"CPU sampled for 6 s":       {RefinementCPU, sampled(new(10.0), new(16.0)), new(3.0 / 6)},
		"CPU with no last sample":   {RefinementCPU, sampled(new(10.0), nil), new(3.0 / 20)},
		"CPU with no first sample":  {RefinementCPU, sampled(nil, new(16.0)), new(3.0 / 20)},
		"CPU sampled once":          {RefinementCPU, sampled(new(10.0), new(10.0)), nil},
		"CPU in an unknown time":    {RefinementCPU, withoutEnd, nil},
		"CPU of refinement alone":   {GCCPU, func(r *result.Run) { r.CPU.PauseThreadsMs = nil }, nil},
		"a recording with no pause": {PausedShare, neverPaused(result.CPUBasisSampled), new(0.0)},
		"a log with no pause":       {PausedShare, neverPaused(result.CPUBasisRemsetSummary), nil},
		"20 collections":            {Allocation, collected(20), new(20 * 64.0 / 20)},
		"19 collections":            {Allocation, collected(19), nil},
		"an unknown young size":     {Allocation, func(r *result.Run) { r.Pauses.YoungMB = nil }, nil},
		"allocation with no end":    {Allocation, withoutEnd, nil},
		"no count of dirtied cards": {DirtiedPerSecond, func(r *result.Run) { r.Stats = nil }, nil},
		"70 pauses in 30 s":         {PauseRate, func(r *result.Run) { r.EndS = new(35.0) }, new(2.333)},
		"no backlog at a pause":     {MeanBacklog, func(r *result.Run) { r.Backlog.AtPause = nil }, nil},
		"buffers of 256 cards":      {MeanBacklog, countInBuffers, new(700.0 * 256)},
	} {
		run := fullRun()
		c.change(run)
		checkFigure(t, name, c.figure.Of(run), c.want)
	}
}

func countInBuffers(run *result.Run) { run.Backlog.Unit = new("buffers") }

func TestAFigureSaysHowItWasMeasured(t *testing.T) {
	asItIs := func(*result.Run) {}
	inBuffersOfTwo := func(r *result.Run) {
		countInBuffers(r)
		r.Config.Flags = map[string]string{"G1UpdateBufferSize": "2"}
	}
	cardsOf := func(bytes uint64) func(*result.Run) { return func(r *result.Run) { r.Config.CardBytes = &bytes } }
	for _, c := range []struct {
		figure *Measure
		change func(*result.Run)
		want   string
	}{
		{CostInPauses, asItIs, "for all cards"},
		{CostInPauses, func(r *result.Run) { r.Cost.StoppedShareAtMost = new(0.1) }, "for unrefined cards only"},
		{CostInApplication, asItIs, "logged"},
		{CostInApplication, func(r *result.Run) { r.Cost.ApplicationEstimated = true }, "estimated"},
		{CostInWorkers, asItIs, "elapsed time"},
		{CostInWorkers, func(r *result.Run) { r.Cost.WorkersMeasured = true }, "CPU time"},
		{Rate, cardsOf(512), "logged"},
		{Rate, cardsOf(128), "logged for cards of 128 bytes"},
		{Rate, func(r *result.Run) { r.Total.Rate.Basis = result.BasisEstimated }, "estimated from the clock"},
		{DirtiedPerSecond, cardsOf(1024), "logged for cards of 1024 bytes"},
		{RefinedPerSecond, asItIs, "logged"},
		{RefinedPerSecond, func(r *result.Run) { r.Total.CardsEstimated = true }, "estimated from buffers"},
		{MeanBacklog, inBuffersOfTwo, "estimated from buffers"},
		{MeanBacklog, cardsOf(128), "logged for cards of 128 bytes"},
	} {
		run := fullRun()
		c.change(run)
		if got := c.figure.Method(run); got != c.want {
			t.Errorf("%s: got %q, want %q", c.figure.Name, got, c.want)
		}
	}
}
