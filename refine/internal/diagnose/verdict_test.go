package diagnose

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestAFaultNeedsAttentionEvenIfEvidenceIsMissing(t *testing.T) {
	for _, c := range []struct {
		severity result.Severity
		lack     lack
		want     result.Verdict
		wantLack lack
	}{
		{result.SeverityCritical, lacksPhases, result.VerdictAttention, lacksNothing},
		{result.SeverityWarning, lacksNothing, result.VerdictAttention, lacksNothing},
		{result.SeverityInfo, lacksPhases, result.VerdictUnknown, lacksPhases},
		{result.SeverityInfo, lacksNothing, result.VerdictHealthy, lacksNothing},
	} {
		a := runOfSegments(100)
		a.parts[periods.Goal].lack = c.lack
		first := &finding{severity: c.severity}
		v := a.judgeRun([]*finding{first, {severity: result.SeverityInfo}})
		if v.Verdict != c.want || v.lack != c.wantLack || (v.fault == first) != (c.want == result.VerdictAttention) {
			t.Errorf("%+v: %+v", c, v)
		}
		checkEqual(t, "as the only finding", a.judgeRun([]*finding{first}).Verdict, c.want)
	}
}

func TestTheNumberOfCPUsIsAskedForFirst(t *testing.T) {
	for workers, want := range map[lack]lack{lacksCPUs: lacksCPUs, lacksWorkLines: lacksPhases} {
		a := runOfSegments(100)
		a.parts[periods.Goal].lack, a.parts[periods.Workers].lack = lacksPhases, workers
		checkEqual(t, "lack", a.blockingLack(), want)
	}
}

// A budget of 20 ms shows that the goal is the default one.
func TestWhatQualifiesAHealthyVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		cost     result.Cost
		budgetMs float64
		// want says whether it is over only briefly, cards fill the pauses, and it rests on an assumed goal.
		want [3]bool
	}{
		"nothing":                 {result.Cost{PauseShare: new(0.33)}, 5, [3]bool{}},
		"a costly start-up":       {result.Cost{StoppedShare: new(0.06)}, 5, [3]bool{true, false, false}},
		"full pauses":             {result.Cost{PauseShare: new(1.0 / 3)}, 20, [3]bool{false, true, false}},
		"full pauses, other goal": {result.Cost{PauseShare: new(1.0 / 3)}, 5, [3]bool{false, true, true}},
		"bounds":                  {result.Cost{StoppedShareAtMost: new(0.01)}, 20, [3]bool{}},
		"bounds, other goal":      {result.Cost{StoppedShareAtMost: new(0.01)}, 5, [3]bool{false, false, true}},
	} {
		a := runOfSegments(100)
		a.run.Cost, a.fullBudgetMs = c.cost, c.budgetMs
		v := a.judgeRun(nil)
		checkEqual(t, name, [3]bool{v.isOverOnlyBriefly, v.fillsPauses, v.restsOnAssumedGoal}, c.want)
	}
}

func TestACostLooksOverFromEachThreshold(t *testing.T) {
	for name, c := range map[string]struct {
		threshold float64
		cost      func(share *float64) result.Cost
	}{
		"pauses": {0.05, func(s *float64) result.Cost { return result.Cost{StoppedShare: s} }},
		"their upper bound": {0.05, func(s *float64) result.Cost {
			return result.Cost{StoppedShare: new(0.01), StoppedShareAtMost: s}
		}},
		"application": {0.05, func(s *float64) result.Cost { return result.Cost{ApplicationShare: s} }},
		"workers":     {0.10, func(s *float64) result.Cost { return result.Cost{WorkersShare: s} }},
	} {
		checkEqual(t, name, looksOverThreshold(new(c.cost(new(c.threshold)))), true)
		checkEqual(t, name, looksOverThreshold(new(c.cost(new(c.threshold-0.001)))), false)
	}
}

// The run has five segments. Pauses are the worst part, and are over their threshold in the second to the fourth.
func TestAPartThatBeginsEarlierOrElseEndsLaterIsNamedBesideTheWorst(t *testing.T) {
	const none = periods.Parts
	for name, c := range map[string]struct {
		application, workers []int
		want                 periods.Part
	}{
		"alone":           {nil, nil, none},
		"the same time":   {[]int{1, 2, 3}, nil, none},
		"inside":          {[]int{2}, nil, none},
		"earlier":         {[]int{0, 2}, nil, periods.Application},
		"later":           {[]int{2, 4}, nil, periods.Application},
		"earlier is best": {[]int{4}, []int{0}, periods.Workers},
	} {
		a := runOfSegments(100, 100, 100, 100, 100)
		for part, over := range map[periods.Part][]int{
			periods.PauseTime: {1, 2, 3}, periods.Application: c.application, periods.Workers: c.workers,
		} {
			for _, i := range over {
				setWeight(a.Segments[i], part, 5-float64(part))
			}
		}
		judgeSegments(a)
		v := a.judgeRun(nil)
		checkEqual(t, name, v.Verdict, result.VerdictAttention)
		checkEqual(t, name, v.worst.part, periods.PauseTime)
		checkEqual(t, name, v.worst.extent, timeSpan{110, 410})
		got := none
		if v.wider != nil {
			got = v.wider.part
		}
		checkEqual(t, name, got, c.want)
	}
}

// The trouble lasts from 110 s to 210 s, and its pauses take 100 ms. The longest pause ends at 50 s. It takes 150 ms,
// of which cards take a third.
func TestALongPauseIsAnOutlierOnlyOutsideTheTrouble(t *testing.T) {
	endAt := func(seconds time.Duration) func(*record.Interval) {
		return func(iv *record.Interval) { iv.To = seconds * time.Second }
	}
	for name, c := range map[string]struct {
		part   periods.Part
		change func(*record.Interval)
		want   bool
	}{
		"before the trouble": {periods.PauseTime, endAt(50), true},
		"as it begins":       {periods.Goal, endAt(110), true},
		"inside it":          {periods.PauseTime, endAt(111), false},
		"as it ends":         {periods.PauseTime, endAt(210), false},
		"after it":           {periods.PauseTime, endAt(211), true},
		"other trouble":      {periods.Workers, endAt(50), false},
		"untimed":            {periods.PauseTime, func(iv *record.Interval) { iv.IsTimed = false }, false},
		"in start-up":        {periods.PauseTime, func(iv *record.Interval) { iv.IsStartup = true }, false},
		"not so long":        {periods.PauseTime, func(iv *record.Interval) { iv.Pause.Ms = 149 }, false},
		"few cards": {periods.PauseTime, func(iv *record.Interval) {
			iv.Collection.AllCardsMs = calc.Known(49.9)
		}, false},
		"only perhaps many cards": {periods.PauseTime, func(iv *record.Interval) {
			iv.Collection = record.Collection{PendingCardsMs: calc.Known(10.0)}
		}, false},
	} {
		a := runOfSegments(100, 100, 100)
		a.Segments[0].Cards.PauseLengthMs *= 3
		setWeight(a.Segments[1], c.part, 1.2)
		judgeSegments(a)
		iv := pauseWith()
		iv.IsTimed, iv.To = true, 50*time.Second
		iv.Pause.Ms, iv.Collection.AllCardsMs = 150, calc.Known(50.0)
		c.change(iv)
		a.longestPause = iv
		checkEqual(t, name, a.judgeRun(nil).outlier == iv, c.want)
	}
}

// Pauses of the given kind take a quarter of all pause time.
func TestFullGCsAreMentionedFromATenthOfTheTime(t *testing.T) {
	for _, c := range []struct {
		kind              string
		pausedShare, want float64
	}{{"full", 0.4, 0.1}, {"full", 0.39, 0}, {"young", 0.4, 0}} {
		a := runOfSegments(100)
		a.run.Pauses = &result.Pauses{
			PauseTotals: result.PauseTotals{TotalMs: 4000}, PausedShare: new(c.pausedShare),
			ByKind: []result.PausesOfKind{
				{Kind: "mixed"}, {Kind: c.kind, PauseTotals: result.PauseTotals{Count: 2, TotalMs: 1000}},
			},
		}
		checkEqual(t, c.kind, a.judgeRun(nil).fullGCShare, c.want)
		a.run.Pauses.PausedShare = nil
		checkEqual(t, "without a clock", a.judgeRun(nil).fullGCShare, 0)
		a.run.Pauses = nil
		checkEqual(t, "without pauses", a.judgeRun(nil).fullGCShare, 0)
	}
}

// Full GCs take a fifth of the time here, which is 2,000 ms.
func TestFullGCsComeFirstOnlyIfTheyRecurAndCostMoreThanCards(t *testing.T) {
	for _, c := range []struct {
		count         uint64
		cardsMs, want float64
	}{{2, 1999, 0.2}, {1, 1999, 0}, {2, 2000, 0}} {
		s := plainSituation(periods.PauseTime)
		full := result.PausesOfKind{Kind: "full", PauseTotals: result.PauseTotals{Count: c.count, TotalMs: 2000}}
		s.run.Pauses = &result.Pauses{
			PauseTotals: result.PauseTotals{TotalMs: 4000}, PausedShare: new(0.4), ByKind: []result.PausesOfKind{full},
		}
		s.run.Cost.PauseMs = new(c.cardsMs)
		if got := s.dominantFullGCShare(); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

// Cards take 30 ms of the pauses. A run of under a second is judged as if it had lasted one.
func TestOtherWorkInPausesIsMentionedFromATenthOfTheTime(t *testing.T) {
	for _, c := range []struct {
		seconds, pausedMs, withRows float64
		hasShare, want              bool
	}{
		{10, 1030, 10, true, true}, {10, 1029, 10, true, false}, {10, 1030, 0, true, false},
		{10, 1030, 10, false, false}, {0.5, 130, 10, true, true}, {0.5, 129, 10, true, false},
	} {
		a := runOfSegments(10)
		a.run.Pauses.PausedShare = calc.KnownIf(c.hasShare, 0.1).Pointer()
		a.Steady.Seconds, a.Steady.PausedMs = c.seconds, c.pausedMs
		a.Steady.Cards.CardsMsAtLeast, a.Steady.Cards.WithRows = 30, c.withRows
		if a.judgeRun(nil).hasOtherLongPauses != c.want {
			t.Errorf("%+v", c)
		}
	}
}

// periodRow is what the table of periods shows of one of them.
type periodRow struct {
	FromS, ToS, CardsMs float64
	IsStartup           bool
	Verdict             result.Verdict
	Over                []result.Threshold
	Findings            []string
}

func periodRows(a *analysis, findings ...*finding) []periodRow {
	var rows []periodRow
	for _, p := range a.periodsResult(findings) {
		rows = append(rows,
			periodRow{*p.FromS, *p.ToS, *p.Cost.PauseMs, p.IsStartup, p.Verdict, p.OverThreshold, p.FindingIDs})
	}
	return rows
}

// A weight of 1 is 50 ms on cards in each second. Start-up lasts 9 s.
func TestPeriodsCoverTheRunAndStartUpIsApartOnlyIfItWouldMislead(t *testing.T) {
	none := []result.Threshold{}
	setUp := []string{"obsolete-flag"}
	costly := periodRow{
		110, 210.5, 100 * 50 * 2, false, result.VerdictAttention,
		[]result.Threshold{
			result.ThresholdWorkers, result.ThresholdApplication, result.ThresholdPauseTime, result.ThresholdPauseGoal,
		},
		[]string{"costly-cards", "obsolete-flag"},
	}
	for startupWeight, want := range map[float64][]periodRow{
		2: {{1, 110, 9 * 50 * 2, false, result.VerdictHealthy, none, setUp}, costly},
		15: {
			{1, 10, 9 * 50 * 15, true, result.VerdictUnknown, none, setUp},
			{10, 110, 0, false, result.VerdictHealthy, none, setUp}, costly,
		},
	} {
		a := runOfSegments(100, 100)
		setWeight(a.Startup, periods.PauseTime, startupWeight)
		for part, weight := range [periods.Parts]float64{2, 1.5, 2.2, 2.4} {
			setWeight(a.Segments[1], periods.Part(part), weight)
		}
		judgeSegments(a)
		checkEqual(t, "periods", periodRows(a, a.apply(costlyCards), &finding{rule: obsoleteFlag}), want)
	}
}

func TestEachPeriodListsItsOwnWorstPartFirst(t *testing.T) {
	a := runOfSegments(100, 100)
	setWeight(a.Segments[0], periods.Application, 9)
	setWeight(a.Segments[1], periods.Application, 1.5)
	setWeight(a.Segments[1], periods.Workers, 2)
	judgeSegments(a)
	rows := periodRows(a)
	checkEqual(t, "first", rows[0].Over, []result.Threshold{result.ThresholdApplication})
	checkEqual(t, "second", rows[1].Over, []result.Threshold{result.ThresholdWorkers, result.ThresholdApplication})
}

// Pauses take 10 s of the first period's 109 s, and 30 s of the second's 100 s.
func TestEachPeriodIsMeasuredAndDescribedByItsOwnPauses(t *testing.T) {
	a := runOfSegments(100, 100)
	a.Startup.PausedMs = 0
	second := a.Segments[1]
	second.PausedMs = 30_000
	second.Cards.OverGoal = 60
	setWeight(second, periods.Goal, 1.5)
	judgeSegments(a)
	got := a.periodsResult(nil)
	checkEqual(t, "paused", []float64{*got[0].PausedShare, *got[1].PausedShare}, []float64{10.0 / 109, 30.0 / 100})
	checkText(t, "text", got[1].Text, "60 of 100 pauses exceed … 200 ms, and in 50 of those….")
}

func TestTheOnlyPeriodHasTheRunsOwnCost(t *testing.T) {
	a := runOfSegments(100)
	judgeSegments(a)
	a.run.Cost.PauseMs = new(123.0)
	checkEqual(t, "periods", periodRows(a),
		[]periodRow{{1, 110.5, 123, false, result.VerdictHealthy, []result.Threshold{}, []string{}}})
}

func TestWithoutAClockStartUpIsApartOnlyIfNothingFollows(t *testing.T) {
	a := runOfSegments(100)
	a.run.StartS = nil
	setWeight(a.Startup, periods.PauseTime, 15)
	a.groupPeriods()
	checkEqual(t, "with a segment", a.isStartupApart, false)
	a.Segments = nil
	a.groupPeriods()
	checkEqual(t, "without one", a.isStartupApart, true)
}

func TestWithoutAClockThePeriodHasNoTimes(t *testing.T) {
	a := runOfSegments(100)
	a.run.StartS, a.run.EndS = nil, nil
	judgeSegments(a)
	p := a.periodsResult(nil)[0]
	checkEqual(t, "bounds", []*float64{p.FromS, p.ToS}, []*float64{nil, nil})
	checkEqual(t, "when", p.When, "throughout")
}

// A clock that steps back can put a later segment's times inside those of start-up.
func TestStartUpIsNeverJudgedByASegment(t *testing.T) {
	a := runOfSegments(100)
	setWeight(a.Segments[0], periods.Workers, 2)
	judgeSegments(a)
	a.Startup.To = a.Steady.To
	p := result.Period{IsStartup: true}
	a.judgePeriod(&p, a.Startup, []*finding{a.apply(refinementCost)})
	checkEqual(t, "verdict", p.Verdict, result.VerdictUnknown)
	checkEqual(t, "findings", p.FindingIDs, []string{})
}

func TestAPeriodIsHealthyOnlyIfItsOwnBoundsAreLow(t *testing.T) {
	for _, c := range []struct {
		lack           lack
		pauses, mostMs float64
		want           result.Verdict
	}{
		{lacksNothing, 1, 4900, result.VerdictHealthy},
		{lacksPhases, 100, 4900, result.VerdictHealthy},
		{lacksCPUs, 100, 4900, result.VerdictHealthy},
		{lacksStats, 100, 4900, result.VerdictUnknown},
		{lacksPhases, 100, 5100, result.VerdictUnknown},
		{lacksNothing, 0, 0, result.VerdictUnknown},
	} {
		a := runOfSegments(100, 100)
		a.parts[periods.Workers].lack = c.lack
		a.Segments[0].Cards.CardsMsAtMost = 9000
		period := a.Segments[1]
		period.Cards.Pauses, period.Cards.CardsMsAtMost = c.pauses, c.mostMs
		var p result.Period
		a.judgePeriod(&p, period, nil)
		if p.Verdict != c.want {
			t.Errorf("%+v: %v", c, p.Verdict)
		}
	}
}

// Cards may take up to 9% of the first segment's time, but at most 4.5% of the whole period's.
func TestAPeriodIsNotHealthyIfOneOfItsSegmentsMayBeOver(t *testing.T) {
	a := runOfSegments(100, 100)
	a.Segments[0].Cards.CardsMsAtMost = 9000
	var p result.Period
	a.judgePeriod(&p, periods.Sum(a.Segments...), nil)
	checkEqual(t, "verdict", p.Verdict, result.VerdictUnknown)
}

// The period lasts 100 s, of which pauses take 10 s.
func TestAPeriodsFigures(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*analysis, *periods.Totals)
		want   result.Period
	}{
		"all are known": {
			func(_ *analysis, t *periods.Totals) {
				t.Stats.Workers, t.Stats.Dirtied = record.Effort{Cards: 6e6, Ms: 12_340}, 9e6
				t.Cards.PendingCardsMs, t.Cards.PendingWallMs, t.Cards.PauseLengthMs = 2000, 3000, 8000
				t.CPU.ElapsedMs = 100_000
			},
			result.Period{
				PausedShare: new(0.1), BusyThreads: new(0.123), Rate: new(486.224), // 6,000,000 / 12,340
				CPUShare: new(0.02), CardShare: new(2000.0 / 10_000), DirtyingRate: new(9e6 / 90_000),
			},
		},
		"a rate without samples, and thirds": {
			func(_ *analysis, t *periods.Totals) {
				t.Stats.Workers, t.Stats.Dirtied = record.Effort{Cards: 5e6, Ms: 10_000}, 3e6
				t.PausedMs, t.Cards.PendingCardsMs = 100_000.0/3, 100_000.0/9
			},
			result.Period{
				PausedShare: new(0.333333), BusyThreads: new(0.1), Rate: new(500.0),
				CardShare: new(0.333333), DirtyingRate: new(33.333),
			},
		},
		"shares are at most 1": {
			func(_ *analysis, t *periods.Totals) { t.PausedMs, t.Cards.PendingCardsMs = 110_000, 120_000 },
			result.Period{PausedShare: new(1.0), BusyThreads: new(0.0), CardShare: new(1.0), DirtyingRate: new(0.0)},
		},
		"only worker lines": {
			func(a *analysis, t *periods.Totals) {
				a.run.Pauses, a.WorkersSeen = nil, 1
				t.Stats, t.Cards, t.SpanBusyMs = periods.Stats{}, periods.Cards{}, 5000
			},
			result.Period{BusyThreads: new(0.05)},
		},
		"half a second with one pause": {
			func(_ *analysis, t *periods.Totals) {
				*t = *quietSegment(10, 0.5)
				t.Stats.Count, t.Cards.WithPending = 1, 1
			},
			result.Period{PausedShare: new(0.1), BusyThreads: new(0.0), CardShare: new(0.0), DirtyingRate: new(0.0)},
		},
		"totals that cover no time": {
			func(_ *analysis, t *periods.Totals) { t.Stats, t.Cards.WithPending = periods.Stats{Count: 1}, 0 },
			result.Period{PausedShare: new(0.1), BusyThreads: new(0.0)},
		},
		"only pauses": {
			func(_ *analysis, t *periods.Totals) { t.Stats, t.Cards.WithPending = periods.Stats{}, 0 },
			result.Period{PausedShare: new(0.1)},
		},
		"no clock": {
			func(_ *analysis, t *periods.Totals) { t.Seconds, t.Stats.BetweenMs = 0, 0 },
			result.Period{CardShare: new(0.0)},
		},
	} {
		a := runOfSegments(100)
		c.change(a, a.Segments[0])
		got := result.Period{Cost: result.Cost{WorkersShare: new(0.02), WorkersThreads: new(0.08)}}
		c.want.Cost = got.Cost
		a.measurePeriod(&got, a.Segments[0])
		checkEqual(t, name, got, c.want)
	}
}
