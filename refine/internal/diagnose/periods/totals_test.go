package periods

import (
	"reflect"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// eachSum visits every number in v, at any depth, with its path.
func eachSum(v reflect.Value, path string, visit func(path string, sum reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachSum(v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
	case reflect.Array:
		for i := range v.Len() {
			eachSum(v.Index(i), path, visit)
		}
	default:
		visit(path, v)
	}
}

func TestEverySumIsAdded(t *testing.T) {
	one := &Totals{Place: record.Place{Line: 1}}
	var value float64
	eachSum(reflect.ValueOf(&one.Sums).Elem(), "Sums", func(_ string, sum reflect.Value) {
		value++
		sum.SetFloat(value)
	})
	value = 0
	eachSum(reflect.ValueOf(Sum(one, one, one).Sums), "Sums", func(path string, sum reflect.Value) {
		value++
		if sum.Float() != 3*value {
			t.Errorf("%s is %v, want three times %v; is it missing from an add method?", path, sum, value)
		}
	})
}

func TestAStretchKeepsItsEndsAndTheFirstOfItsCostliestPauses(t *testing.T) {
	var intervals []*record.Interval
	parts := []*Totals{new(Totals)}
	for i, pause := range []struct {
		pendingMs float64
		wanted    uint64
	}{{5, 1}, {9, 2}, {9, 4}, {7, 3}} {
		iv := withoutRows(pause.pendingMs)
		iv.From, iv.To = time.Duration(i+1)*time.Second, time.Duration(i+2)*time.Second
		iv.Place.Line = int64(10 + i)
		iv.Collection.Place.Line = int64(20 + i)
		iv.Collection.ID = calc.Known(uint64(i))
		iv.Collection.Decisions.PeakWanted = pause.wanted
		intervals = append(intervals, iv)
		parts = append(parts, totalsOf(iv), new(Totals))
	}
	for name, got := range map[string]*Totals{"by intervals": totalsOf(intervals...), "by parts": Sum(parts...)} {
		checkEqual(t, name, []time.Duration{got.From, got.To}, []time.Duration{time.Second, 5 * time.Second})
		checkEqual(t, name, got.Place.Line, 10)
		checkEqual(t, name, got.Peak, Peak{Ms: 9, ID: calc.Known[uint64](1), Place: record.Place{Line: 21}})
		checkEqual(t, name, got.PeakWanted, 4)
	}
}

func TestAClockThatGoesBackAddsNoTime(t *testing.T) {
	iv := refining(0, 0)
	iv.From, iv.Collection.Since = 2*time.Second, 2*time.Second
	totals := totalsOf(iv)
	checkEqual(t, "time", []float64{totals.Seconds, totals.Stats.ElapsedMs}, []float64{0, 0})
}

func TestWhatACollectionAddsToTheTotals(t *testing.T) {
	iv := refining(10, 1800)
	c := &iv.Collection
	c.YoungMB = 50
	c.Dirtied = 9000
	c.GCMade = calc.Known(1000.0)
	c.ToYoungCards = calc.Known[uint64](2000)
	c.MaxWorkers = 2
	c.Found = calc.Known[uint64](5000)
	c.LastBacklog = calc.Known[uint64](4000) // What the pause itself found comes first.
	c.Target = calc.Known[uint64](1000)
	c.Decisions = record.Decisions{Count: 18, AllWanted: 17, Final: 1, FinalMs: 30, PeakWanted: 2}
	totals := repeated(2, iv)
	want(t, "the young generation", &totals.YoungMB, 2*50)
	want(t, "the rate of dirtying", new(totals.Stats.DirtyingRate()), 9000.0/900)
	want(t, "the GC's share of the cards", new(totals.Stats.GCMadeShare()), 3000.0/12_000)
	want(t, "the application threads' share", new(totals.Stats.MutatorShare()), 1000.0/901_000)
	// The final stretch is a 30th of the time between pauses, so it explains 300 of the 1,000 cards.
	want(t, "their time in the final stretch", &totals.Stats.FinalMutatorMs, 2*3)
	want(t, "their time for lack of workers", &totals.Stats.SaturatedMutatorMs, 2*7)
	wantControl := Control{
		WithTarget: 2, OverTarget: 2, UsedAll: 2, Saturated: 2, SaturatedBacklog: 10_000, SaturatedTarget: 2000,
		Decisions: 36, AllWanted: 34, Final: 2,
	}
	if totals.Control != wantControl || totals.PeakWanted != 2 {
		t.Errorf("%+v", totals.Control)
	}
}

// The pause takes 300 ms and gets a fifth of that in CPU time. It has no phase rows, and G1 has no workers.
func TestWhatASlowPauseAddsToTheTotals(t *testing.T) {
	iv := second(func(iv *record.Interval, c *record.Collection) {
		iv.From, iv.To = 2*time.Second, 3*time.Second
		iv.Spans, iv.BusyMs = record.Effort{Cards: 700, Ms: 7}, 5
		iv.Pause = record.Pause{Kind: logparse.PauseYoung, Ms: 300, CPUMs: calc.Known(60.0)}
		c.PendingCardsMs, c.BudgetMs, c.IsDisabled = calc.Known(90.0), calc.Known(20.0), true
		c.Scanned, c.Found = calc.Known[uint64](400), calc.Known[uint64](500)
		c.Sweeps.Refined = 9
		iv.CPU = record.CPU{ElapsedMs: 1000, RefinementMs: 4}
	})
	totals := repeated(2, iv)
	checkEqual(t, "cards", totals.Cards, Cards{
		Pauses: 2, PauseLengthMs: 600, WithPending: 2, WithCost: 2, CardsMsAtLeast: 180, CardsMsAtMost: 600,
		PendingWallMs: 180, PendingCardsMs: 180, OverGoal: 2, MayHaveMissed: 2, Starved: 2, StarvedMs: 180 * 0.8,
		Scanned: 800, Found: 800,
	})
	budget := Budget{Count: 2, Ms: 180, BudgetMs: 40, OverTwice: 2, FarOver: 2, ExcessMs: 2 * 70}
	for i, cause := range causes.All {
		if cause == causes.Disabled || cause == causes.CPUStarved {
			budget.ByCause[i].FarOver, budget.ByCause[i].ExcessMs = 2, 2*70
		}
	}
	checkEqual(t, "budget", totals.Budget, budget)
	checkEqual(t, "CPU", totals.CPU, record.CPU{ElapsedMs: 2000, RefinementMs: 8})
	checkEqual(t, "control", totals.Control, Control{})
	checkEqual(t, "stats", totals.Stats, Stats{})
	checkEqual(t, "others", []float64{totals.Seconds, totals.Spans.Ms, totals.SpanBusyMs, totals.Sweeps.Refined},
		[]float64{2, 2 * 7, 2 * 5, 2 * 9})
}

func TestSaturationNeedsBothBusyWorkersAndABacklog(t *testing.T) {
	var control Control
	for _, c := range []struct{ backlog, running uint64 }{{5000, 2}, {5000, 1}, {1000, 2}, {1000, 2}} {
		control.addCollection(&record.Collection{
			LastBacklog: calc.Known(c.backlog), Target: calc.Known[uint64](1000),
			MaxWorkers: 2, RunningWorkers: c.running,
		})
	}
	control.addCollection(&record.Collection{Target: calc.Known[uint64](1000)})
	checkEqual(t, "control", control, Control{
		WithTarget: 4, OverTarget: 2, UsedAll: 3, Saturated: 1, SaturatedBacklog: 5000, SaturatedTarget: 1000,
	})
}

func TestTotalsOfAnUnknownLengthOfTimeAreLeftOut(t *testing.T) {
	afterGap := refining(900, 900)
	afterGap.Collection.IsTimed = false
	partial := refining(900, 900)
	partial.Collection.IsPartial = true
	totals := totalsOf(afterGap, partial, refining(10, 20))
	if totals.Stats.Mutators.Ms != 10 || totals.Collections != 1 || totals.Cards.Pauses != 3 {
		t.Errorf("%+v", totals.Sums)
	}
}

func TestInALogWithoutAClockTheJVMsTotalsCountButCoverNoTime(t *testing.T) {
	iv := refining(10, 20)
	iv.IsTimed = false
	iv.Collection.IsTimed = false
	checkEqual(t, "totals", totalsOf(iv).Stats, Stats{
		Count: 1, Workers: record.Effort{Cards: 10_000, Ms: 20}, Mutators: record.Effort{Cards: 1000, Ms: 10},
	})
}

func TestTheWorkersTimeComesFromTotalsIfTheyCover70PercentOfTheStretch(t *testing.T) {
	for _, c := range []struct{ count, coveredMs, spanMs, cards, busyMs, overMs float64 }{
		{1, 7000, 500, 111, 1400, 7000},
		{1, 6900, 500, 222, 500, 10_000},
		{1, 5600, 0, 111, 1400, 5600},
		{1, 14_000, 500, 111, 1400, 14_000},
		{1, 8900, 500, 111, 1400, 8900},
		{0, 7000, 500, 222, 500, 10_000},
	} {
		totals := &Totals{Sums: Sums{
			Seconds: 10, Spans: record.Effort{Cards: 222, Ms: c.spanMs}, SpanBusyMs: c.spanMs,
			Stats: Stats{Count: c.count, ElapsedMs: c.coveredMs, Workers: record.Effort{Cards: 111, Ms: 1400}},
		}}
		want(t, "the cards", new(totals.Work().Cards), c.cards)
		want(t, "the threads", new(totals.BusyThreads()), c.busyMs/c.overMs)
		want(t, "the time", (&Scale{LogsWorkers: true}).Cost(totals).WorkersMs, c.busyMs)
	}
}

func TestTheJVMsTotalsAreNotSpreadOverALongTimeAfterThem(t *testing.T) {
	scale := Scale{LogsApplication: true}
	after := func(length time.Duration) *record.Interval { return &record.Interval{To: length, IsTimed: true} }
	short := repeated(9, refining(100, 0), after(time.Second))
	short.Place.Line = 1
	want(t, "the share with a tenth after them", scale.Cost(short).ApplicationShare, 900.0/10_000)
	long := repeated(9, refining(100, 0), after(2*time.Second))
	want(t, "the share with more after them", scale.Cost(long).ApplicationShare, 900.0/9000)
}

func TestTheWorkersRateNeedsEnoughWork(t *testing.T) {
	for name, c := range map[string]struct {
		totals *Totals
		want   bool
	}{
		"100 ms in 10 s": {repeated(10, refining(0, 10)), true},
		"99 ms":          {totalsOf(refining(0, 99)), false},
		"180 ms in 20 s": {repeated(20, refining(0, 9)), false},
	} {
		if got := c.totals.HasRate(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
