package diagnose

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// ruleForPauses returns a rule that holds everywhere, and explains what cards cost in pauses.
func ruleForPauses(statesCost bool) *rule {
	return &rule{
		parts: pauseParts, statesCost: statesCost, holdsIn: func(*analysis, *periods.Totals) bool { return true },
	}
}

// The first segment is quiet, and the second has the given weights.
func TestAFindingsSeverityAndTimeFollowThePartsThatItExplains(t *testing.T) {
	whole, second := timeSpan{1, 210.5}, timeSpan{110, 210.5}
	for name, c := range map[string]struct {
		statesCost bool
		weights    [periods.Parts]float64
		severity   result.Severity
		weight     float64
		extent     timeSpan
	}{
		"nothing is over":      {true, [...]float64{0.9, 0.9, 0, 0}, result.SeverityInfo, 0, whole},
		"another part is over": {true, [...]float64{0, 0, 9, 0}, result.SeverityInfo, 0, whole},
		"under four times":     {true, [...]float64{3.9, 2, 9, 0}, result.SeverityWarning, 3.9, second},
		"four times":           {true, [...]float64{4, 0, 0, 0}, result.SeverityCritical, 4, second},
		"the goal is further":  {true, [...]float64{1.5, 2, 0, 0}, result.SeverityWarning, 2, second},
		"it only explains":     {false, [...]float64{9, 0, 0, 0}, result.SeverityWarning, 0, second},
	} {
		a := runOfSegments(100, 100)
		for part, weight := range c.weights {
			setWeight(a.Segments[1], periods.Part(part), weight)
		}
		judgeSegments(a)
		f := a.apply(ruleForPauses(c.statesCost))
		checkEqual(t, name, f.severity, c.severity)
		checkEqual(t, name, f.weight, c.weight)
		checkEqual(t, name, f.extent, c.extent)
		checkEqual(t, name, len(f.segments), 2)
	}
}

func TestAPartThatIsNotShownToBeOverAddsNoWeight(t *testing.T) {
	a := runOfSegments(100)
	setWeight(a.Segments[0], periods.PauseTime, 9)
	setWeight(a.Segments[0], periods.Goal, 2)
	judgeSegments(a)
	a.parts[periods.PauseTime].over = nil
	checkEqual(t, "weight", a.apply(ruleForPauses(true)).weight, 2)
}

func TestCausesFromATenthOfTheFindingsOwnTimeAreListedLargestFirst(t *testing.T) {
	a := runOfSegments(100, 60)
	setWeight(a.Segments[1], periods.PauseTime, 2)
	judgeSegments(a)
	r := ruleForPauses(true)
	r.causes = func(_ *analysis, totals *periods.Totals) []cause {
		checkEqual(t, "seconds", totals.Seconds, 60)
		return []cause{{"a", 0.1}, {"b", 0.099}, {"c", 0.5}, {"d", 0.1}}
	}
	checkEqual(t, "causes", a.apply(r).causes, []cause{{"c", 0.5}, {"a", 0.1}, {"d", 0.1}})
}

func TestFindingsAreSortedBySeverityAndThenByWeight(t *testing.T) {
	a := runOfSegments(100)
	a.ThreadFailures.Count = 1
	a.IgnoredFlags = []string{"G1ConcRefinementGreenZone"}
	for part, weight := range [periods.Parts]float64{1.5, 0, 5, 2} {
		setWeight(a.Segments[0], periods.Part(part), weight)
	}
	judgeSegments(a)
	findings, _ := a.applyRules()
	var ids []string
	for _, f := range findings {
		ids = append(ids, f.rule.id)
	}
	checkEqual(t, "findings", ids,
		[]string{"mutator-refinement", "thread-creation-failed", "refinement-cost", "costly-cards", "obsolete-flag"})

	a.run.Interleaved = true
	findings, skipped := a.applyRules()
	hasOtherLack := slices.ContainsFunc(skipped, func(s skippedRule) bool { return s.lack != lacksOrder })
	if findings != nil || len(skipped) != len(rules) || hasOtherLack {
		t.Errorf("mixed-up lines give %d findings, and skip %v", len(findings), skipped)
	}
}

func TestARuleThatLacksItsEvidenceIsSkippedEvenIfItWouldHold(t *testing.T) {
	a := runOfSegments(100)
	a.HasWorkers = true
	a.Segments[0].Stats.GCMade = 1e6
	judgeSegments(a)
	findings, skipped := a.applyRules()
	got := map[string]lack{}
	for _, s := range skipped {
		got[s.rule.id] = s.lack
	}
	checkEqual(t, "findings", len(findings), 0)
	checkEqual(t, "skipped", got, map[string]lack{
		"over-budget": lacksBudget, "workers-saturated": lacksBudget, "gc-made-cards": lacksCardOrigin,
	})
}

func TestAFaultOfTheSetUpCoversTheWholeRunAndIsAWarningIfItsPartIsEverOver(t *testing.T) {
	for weight, want := range map[float64]result.Severity{0.9: result.SeverityInfo, 2: result.SeverityWarning} {
		a := runOfSegments(100, 100)
		refinementOff(a)
		setWeight(a.Segments[1], periods.Application, weight)
		judgeSegments(a)
		f := a.apply(refinementDisabled)
		checkEqual(t, "severity", f.severity, want)
		checkEqual(t, "extent", f.extent, timeSpan{1, 210.5})
		checkEqual(t, "segments", len(f.covered), 2)
	}
}

// The segments end at 30, 80, 90, 130 and 180 s. Start-up takes 9 s from 1 s, and the log ends at 180.5 s.
func TestTheScopeOfSomeSegments(t *testing.T) {
	type figures struct {
		Seconds                     float64
		IsWholeRun, IsAllButStartup bool
		Episodes                    int
		Longest, Extent             timeSpan
	}
	all := []int{0, 1, 2, 3, 4}
	for name, c := range map[string]struct {
		segments []int
		isApart  bool
		want     figures
	}{
		"all":              {all, false, figures{179, true, false, 1, timeSpan{1, 180.5}, timeSpan{1, 180.5}}},
		"all but start-up": {all, true, figures{170, false, true, 1, timeSpan{10, 180.5}, timeSpan{10, 180.5}}},
		"the first":        {[]int{0}, false, figures{29, false, false, 1, timeSpan{1, 30}, timeSpan{1, 30}}},
		"the first, apart": {[]int{0}, true, figures{20, false, false, 1, timeSpan{10, 30}, timeSpan{10, 30}}},
		"neighbours":       {[]int{1, 2}, false, figures{60, false, false, 1, timeSpan{30, 90}, timeSpan{30, 90}}},
		"a longer first":   {[]int{1, 3}, false, figures{90, false, false, 2, timeSpan{30, 80}, timeSpan{30, 130}}},
		"a longer last": {
			[]int{0, 2, 4}, false, figures{89, false, false, 3, timeSpan{130, 180.5}, timeSpan{1, 180.5}},
		},
	} {
		a := runOfSegments(20, 50, 10, 40, 50)
		for _, segment := range append([]*periods.Totals{a.Startup}, a.Segments...) {
			setWeight(segment, periods.PauseTime, 0.2) // 10 ms a second
		}
		judgeSegments(a)
		a.isStartupApart = c.isApart
		var covered []*periods.Totals
		for _, i := range c.segments {
			covered = append(covered, a.Segments[i])
		}
		s := a.scopeOf(covered)
		got := figures{s.totals.Seconds, s.isWholeRun, s.isAllButStartup, s.episodes, s.longestEpisode, s.extent}
		checkEqual(t, name, got, c.want)
		checkEqual(t, name, *s.cost.PauseMs, 10*c.want.Seconds)
		checkEqual(t, name, s.totals.From.Seconds(), c.want.Extent.fromS)
	}
}

func TestOfTwoEqualEpisodesTheLaterIsTheOneToLookAt(t *testing.T) {
	a := runOfSegments(10, 30, 10, 30, 10)
	s := a.scopeOf([]*periods.Totals{a.Segments[1], a.Segments[3]})
	checkEqual(t, "episode", s.longestEpisode, timeSpan{60, 90})
}

func TestWithoutAClockAScopeHasNoSpans(t *testing.T) {
	a := runOfSegments(100, 100)
	noClock(a)
	for _, s := range []scope{a.wholeScope(), a.scopeOf(a.Segments[1:])} {
		checkEqual(t, "spans", []timeSpan{s.extent, s.longestEpisode}, []timeSpan{{}, {}})
	}
}

// Start-up and the time after it both last 9 s, so the weight of their sum is the mean of theirs.
func TestStartUpIsLeftOutIfItCrossesAThresholdOrInflatesAStatedPartByHalf(t *testing.T) {
	for name, c := range map[string]struct {
		startup, after          float64
		statesCost, wantLeftOut bool
	}{
		"1.45 times":           {3.8, 2, true, false},
		"1.55 times":           {4.2, 2, true, true},
		"but it is not stated": {4.2, 2, false, false},
		"pushed over":          {1.5, 0.9, false, true},
		"pulled under":         {0.5, 1.1, false, true},
	} {
		a := runOfSegments(9)
		setWeight(a.Startup, periods.PauseTime, c.startup)
		setWeight(a.Segments[0], periods.PauseTime, c.after)
		a.judgeParts()
		f := a.apply(ruleForPauses(c.statesCost))
		wantFromS := 1.0
		if c.wantLeftOut {
			wantFromS = 10
		}
		checkEqual(t, name, f.isAllButStartup, c.wantLeftOut)
		checkEqual(t, name, []float64{f.extent.fromS, f.totals.From.Seconds()}, []float64{wantFromS, wantFromS})
	}
}

func TestStartUpMisleadsIfItTakesAnyPartOverItsThreshold(t *testing.T) {
	for part := range periods.Parts {
		a := runOfSegments(9)
		setWeight(a.Startup, part, 2.5)
		checkEqual(t, string(thresholdNames[part]), a.wouldStartupMislead(a.Steady), true)
	}
}

func TestASpanNeverBeginsBeforeTheLog(t *testing.T) {
	checkEqual(t, "span", runOfSegments(100).spanOf(0, 2500*time.Millisecond), timeSpan{1, 2.5})
}

func TestASpanKeepsMicroseconds(t *testing.T) {
	span := runOfSegments(100).spanOf(1_234_567*time.Microsecond, 2_345_678*time.Microsecond)
	checkEqual(t, "span", span, timeSpan{1.234567, 2.345678})
}

// Each piece lasts a second, and has the given amount.
func TestABurstHasFourFifthsOfTheAmountInUnderAThirdOfTheTime(t *testing.T) {
	for _, c := range []struct {
		amounts []float64
		want    *timeSpan
	}{
		{[]float64{5, 5, 41, 40, 3, 3, 3}, &timeSpan{2, 4}},
		{[]float64{6, 6, 40, 39, 3, 3, 3}, nil},                                  // 79% in two seconds of seven
		{[]float64{5, 5, 41, 40, 4, 5}, nil},                                     // 81% in two seconds of six
		{[]float64{0, 10, 90, 0, 0, 0, 0, 0, 0}, &timeSpan{2, 3}},                // the shortest of several
		{[]float64{0, 10, 72, 4, 4, 0, 0, 0, 0, 10}, &timeSpan{1, 3}},            // shorter than from 2 s to 5 s
		{[]float64{0, 21, 20, 20, 20, 0, 0, 0, 0, 0, 0, 0, 19}, &timeSpan{1, 5}}, // 4 s of 13
		{[]float64{0.8, 0.1, 0.1, 0}, &timeSpan{0, 1}},
		{[]float64{0, 0, 0, 0}, nil},
	} {
		a := &analysis{run: &result.Run{StartS: new(0.0)}}
		for i, amount := range c.amounts {
			piece := &periods.Totals{From: time.Duration(i) * time.Second, To: time.Duration(i+1) * time.Second}
			piece.Place.Line, piece.Seconds, piece.PausedMs = 1, 1, amount
			a.Pieces = append(a.Pieces, piece)
		}
		whole := periods.Sum(a.Pieces...)
		got := a.findBurst(&scope{covered: []*periods.Totals{whole}, totals: whole},
			func(t *periods.Totals) float64 { return t.PausedMs })
		checkEqual(t, fmt.Sprint(c.amounts), got, c.want)
	}
}

// The finding covers the last four segments. The first has far more of its amount, but is outside it.
func TestAFindingPointsToItsOwnBurst(t *testing.T) {
	a := runOfSegments(10, 10, 10, 10, 10)
	a.Pieces = a.Segments
	for i, amount := range []float64{1000, 5, 80, 5, 10} {
		a.Segments[i].Stats.GCMade = amount
	}
	r := &rule{
		holdsIn: func(_ *analysis, t *periods.Totals) bool { return t != a.Segments[0] },
		amount:  gcMadeCards.amount,
	}
	lookAt := func(f *finding) timeSpan {
		fromS, toS := a.timeToLookAt(f)
		return timeSpan{*fromS, *toS}
	}
	checkEqual(t, "the burst", lookAt(a.apply(r)), timeSpan{30, 40})
	f := &finding{rule: r, scope: scope{longestEpisode: timeSpan{20, 40}, extent: timeSpan{20, 60}}}
	checkEqual(t, "the longest episode", lookAt(f), timeSpan{20, 40})
	a.ThreadFailures = record.Occurrences{From: 12 * time.Second, To: 15 * time.Second}
	checkEqual(t, "the failures", lookAt(&finding{rule: threadCreationFailed}), timeSpan{12, 15})

	a.run.StartS = nil
	for _, f := range []*finding{a.apply(r), {rule: threadCreationFailed}} {
		fromS, toS := a.timeToLookAt(f)
		checkEqual(t, "no clock", []*float64{fromS, toS}, []*float64{nil, nil})
	}
}

func TestAFindingPointsToItsBestLineAndListsItsOwnRemedies(t *testing.T) {
	a := runOfSegments(100)
	a.FirstPlace = record.Place{Path: "gc.log.0", Line: 1}
	a.DisabledAt = record.Place{Path: "gc.log.1", Line: 7}
	a.ThreadFailures.First = record.Place{Path: "gc.log.2", Line: 8}
	peaked := quietSegment(50, 10)
	peaked.Peak.Place = record.Place{Path: "gc.log.3", Line: 9}
	words := &ruleWords{describe: obsoleteFlagWords.describe}
	a.IgnoredFlags = []string{"G1ConcRefinementGreenZone"}
	for _, c := range []struct {
		rule   *rule
		totals *periods.Totals
		want   record.Place
	}{
		{costlyCards, peaked, peaked.Place},
		{costlyCards, new(periods.Totals), a.FirstPlace},
		{overBudget, peaked, peaked.Peak.Place},
		{overBudget, a.Startup, a.Startup.Place},
		{refinementDisabled, peaked, a.DisabledAt},
		{threadCreationFailed, peaked, a.ThreadFailures.First},
	} {
		r := *c.rule
		r.words = words
		f := &finding{rule: &r, severity: result.SeverityWarning, scope: a.wholeScope()}
		f.totals = c.totals
		plan := []*step{{}, {answers: []*finding{f}}}
		steps := []result.Step{{Text: "another"}, {Text: "text", Flags: []string{"flag"}, Price: "price"}}
		got := a.findingsResult([]*finding{f}, plan, steps)[0]
		checkEqual(t, r.id, record.Place{Path: got.Path, Line: got.Line}, c.want)
		checkEqual(t, r.id, []string{got.ID, got.Chart}, []string{r.id, r.chart})
		checkEqual(t, r.id, []float64{*got.FromS, *got.ToS}, []float64{1, 110.5})
		checkEqual(t, r.id, got.Severity, result.SeverityWarning)
		checkEqual(t, r.id, got.Remedies, []result.Remedy{{Text: "text", Flags: []string{"flag"}, Price: "price"}})
	}
}

func TestAFindingWithoutRemediesHasAnEmptyList(t *testing.T) {
	a := runOfSegments(100)
	got := a.findingsResult([]*finding{{rule: threadCreationFailed, scope: a.wholeScope()}}, nil, nil)[0]
	checkEqual(t, "remedies", got.Remedies, []result.Remedy{})
}
