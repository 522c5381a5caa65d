package refine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestPassingTheBudgetIsNoAlarm(t *testing.T) {
	run := runOf(t, "apps/hsqldb-jdk25.log.gz")
	if c := run.Cost; run.Verdict != result.VerdictUnknown || len(run.Plan) > 0 || !strings.Contains(*run.SuggestedLogging, "gc+phases=debug") ||
		*c.Basis != result.CostPendingOnly || *c.PauseMs != *run.Pauses.PendingCardsMs || math.Abs(*c.StoppedShareAtMost-*run.Pauses.PausedShare) > 0.001 {
		t.Errorf("%s %+v %v", run.VerdictText, c, run.Plan)
	}
}

// GC(2) ends at 4.369 s. After it, application threads refined 175,872 of 4,021,000 cards.
func TestStartUpLastsUntilThereIsAPrediction(t *testing.T) {
	if f := findingOf(runOf(t, "apps/jgrapht-jdk21.log.gz"), "mutator-refinement"); !strings.Contains(f.Title, "4.4%") || math.Abs(*f.FromS-4.369) > 0.01 {
		t.Errorf("%+v", f)
	}
}

func TestTheGCsCardsFollowStoresAndTenuring(t *testing.T) {
	run := runOf(t, "apps/zookeeper-jdk17.log.gz")
	if why := findingOf(run, "gc-made-cards").Explanation; !strings.Contains(why, "stores, and tenuring") || !strings.Contains(run.VerdictText, "20 ms pause goal") {
		t.Error(why, run.VerdictText)
	}
}

func TestStarvedPausesAreNotSaidToFindMoreCards(t *testing.T) {
	for _, run := range analyzePaths(t, logs+"apps/tomcat-jdk21.log.gz", logs+"causes/pinned-jdk27.log.gz").Runs {
		if strings.Contains(fmt.Sprint(run.Plan), "fewer cards") || !strings.Contains(fmt.Sprint(run.Findings), "cpu-starved") {
			t.Error(run.Plan, run.Findings)
		}
	}
}

// By script, over young pauses: Scanned Cards less Dirty Cards, against what the stats lines say was refined.
func TestWhatRefiningBuys(t *testing.T) {
	for name, want := range map[string]float64{"apps/jgrapht-jdk21.log.gz": 0.43, "apps/zookeeper-jdk17.log.gz": 0.93, "releases/jdk21.log": 0} {
		if c := runOf(t, name).Cost; math.Abs(*c.RescannedShare-want) > 0.01 || c.IsRefiningWasted != (want > 0) {
			t.Errorf("%s: %v", name, *c.RescannedShare)
		}
	}
	sweep := "[1.000s][debug][gc,refine] Refinement took 9.00ms (pre-sweep 0.20ms card refine 4.00ms) (scanned 900000 clean 800000 (88.89%) not_clean 100000 " +
		"(11.11%) not_parsable 0 refers_to_cset 14000 (1.56%) still_refers_to_cset 72000 (8.00%) no_cross_region 0 pending 0)\n" +
		"[2.000s][info][gc] GC(20) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms\n"
	if c := onlyRun(t, analyzeText(t, sweep)).Cost; *c.NoScanShare != 0.72 || *c.RescannedShare != 0.5 {
		t.Errorf("%+v", c)
	}
}

// second is a second of a JDK 21 on 2 CPUs, which ends in a pause.
type second struct{ pendingMs, rememberedMs, otherMs, applicationMs, workersMs float64 }

// profile is a run of such seconds. Each pause frees 50 MB of 1,000.
type profile struct {
	seconds          []second
	budgetMs, liveMB float64
	flags            []string
}

func steadily(seconds int, s second) profile {
	return profile{seconds: slices.Repeat([]second{s}, seconds), budgetMs: 20, liveMB: 100}
}

func (l profile) String() string {
	log := new(synthetic).header("21", 2, 2)
	for _, flag := range l.flags {
		log.WriteString("Recorded by g1refine: " + flag + "\n")
	}
	for id, s := range l.seconds {
		log.ms += 1000
		line := func(tags, format string, figures ...any) {
			log.line(tags, fmt.Sprintf("GC(%d) ", id)+fmt.Sprintf(format, figures...))
		}
		line("gc,refine,stats", "Mutator refinement: %.2fms, refined: %.0f, precleaned: 0, dirtied: 900000", s.applicationMs, 500*s.applicationMs)
		line("gc,refine,stats", "Concurrent refinement: %.2fms, refined: %.0f, precleaned: 0, dirtied: 0", s.workersMs, 500*s.workersMs)
		line("gc,ergo,refine", "GC refinement: goal: 12000 + 0 / %.2fms, actual: 10000 / %.2fms, ", l.budgetMs, s.pendingMs)
		line("gc,phases", "  Merge Heap Roots: 0.00ms")
		line("gc,phases", "    Scan Heap Roots (ms): Min: 0.00, Avg: %.2f, Max: 0.00, Diff: 0.00, Sum: 0.00, Workers: 2", s.pendingMs+s.rememberedMs)
		line("gc", "Pause Young (Normal) (G1 Evacuation Pause) %.0fM->%.0fM(1000M) %.3fms", l.liveMB+50, l.liveMB, s.pendingMs+s.rememberedMs+s.otherMs)
	}
	return log.String()
}

func (l profile) run(t *testing.T) *result.Run {
	t.Helper()
	return onlyRun(t, analyzeText(t, l.String()))
}

func TestEachLimitFromBothSides(t *testing.T) {
	for _, c := range []struct {
		id      string
		limitMs float64
		with    func(ms float64) second
	}{
		{"costly-cards", 50, func(ms float64) second { return second{rememberedMs: ms} }},
		{"over-budget", 50, func(ms float64) second { return second{pendingMs: ms} }},
		{"mutator-refinement", 50, func(ms float64) second { return second{applicationMs: ms} }},
		{"refinement-cost", 200, func(ms float64) second { return second{workersMs: ms} }},
	} {
		for factor, want := range map[float64]result.Severity{0.98: "", 1.02: "warning", 3.9: "warning", 4.1: "critical"} {
			run, got := steadily(40, c.with(factor*c.limitMs)).run(t), result.Severity("")
			if f := findingOf(run, c.id); f != nil && f.Severity != result.SeverityInfo {
				got = f.Severity
			}
			if got != want || (run.Verdict == result.VerdictHealthy) != (want == "") {
				t.Errorf("%s at %v times its limit: %q, %s", c.id, factor, got, run.VerdictText)
			}
		}
	}
}

func TestCardsInPausesThatKeepMissingTheGoal(t *testing.T) {
	for s, want := range map[second]result.Verdict{
		{rememberedMs: 11, otherMs: 19}: result.VerdictAttention,
		{rememberedMs: 9, otherMs: 21}:  result.VerdictHealthy, // under a third of the pause
		{rememberedMs: 11, otherMs: 8}:  result.VerdictHealthy, // under the goal
	} {
		l := steadily(40, s)
		l.flags = []string{"MaxGCPauseMillis=20"}
		if run := l.run(t); run.Verdict != want {
			t.Errorf("%+v: %s", s, run.VerdictText)
		}
	}
}

// randomProfile has a few stretches whose costs lie around the limits.
func randomProfile(random *rand.Rand) profile {
	l := steadily(0, second{})
	for range 1 + random.IntN(4) {
		var mean second
		for _, ms := range []*float64{&mean.pendingMs, &mean.rememberedMs, &mean.otherMs, &mean.applicationMs, &mean.workersMs} {
			*ms = 40 * random.Float64() * random.Float64()
		}
		*[]*float64{&mean.pendingMs, &mean.applicationMs, &mean.workersMs}[random.IntN(3)] *= 1 + 3*random.Float64()
		for range 3 + random.IntN(50) {
			vary := func(ms float64) float64 { return ms * (0.5 + random.Float64()) }
			l.seconds = append(l.seconds, second{vary(mean.pendingMs), vary(mean.rememberedMs), mean.otherMs, vary(mean.applicationMs), 3 * vary(mean.workersMs)})
		}
	}
	return l
}

var verdictsByGravity = []result.Verdict{result.VerdictHealthy, result.VerdictUnknown, result.VerdictAttention}

func TestTheVerdictFollowsTheAccountAlone(t *testing.T) {
	seen := map[result.Verdict]int{}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		l := randomProfile(random)
		run := l.run(t)
		seen[run.Verdict]++
		checkAgreement(t, run)

		l.budgetMs = []float64{0, 1, 120}[seed%3]
		if other := l.run(t); other.Verdict != run.Verdict {
			t.Errorf("seed %d: %s, but %s with a budget of %v ms", seed, run.Verdict, other.Verdict, l.budgetMs)
		}
		withoutRows := onlyRun(t, analyzeText(t, without(l.String(), "gc,phases")))
		if withoutRows.Verdict != result.VerdictUnknown && withoutRows.Verdict != run.Verdict {
			t.Errorf("seed %d: %s, but %s without phase rows", seed, run.Verdict, withoutRows.Verdict)
		}
		// Raising the cheap seconds most evens the run out, which is what would hide a costly time in an average.
		floor := 45 * random.Float64()
		for i := range l.seconds {
			s := &l.seconds[i]
			s.rememberedMs, s.applicationMs, s.workersMs = max(s.rememberedMs, floor-s.pendingMs)+0.1, max(s.applicationMs, floor)+0.1, max(s.workersMs, 4*floor)+0.1
		}
		if costlier := l.run(t); slices.Index(verdictsByGravity, costlier.Verdict) < slices.Index(verdictsByGravity, run.Verdict) {
			t.Errorf("seed %d: %s, but %s when it costs more", seed, run.VerdictText, costlier.Verdict)
		}
	}
	if seen[result.VerdictHealthy] < 30 || seen[result.VerdictAttention] < 30 {
		t.Errorf("the runs do not lie on both sides: %v", seen)
	}
}

// checkAgreement holds a run's verdict, findings, periods and plan to each other.
func checkAgreement(t *testing.T, run *result.Run) {
	t.Helper()
	hasWarning := len(run.Findings) > 0 && run.Findings[0].Severity != result.SeverityInfo
	hasPeriod := slices.ContainsFunc(run.Periods, func(p result.Period) bool { return p.Verdict == result.VerdictAttention })
	if want := run.Verdict == result.VerdictAttention; hasWarning != want || hasPeriod != want || want && stepOf(run, "write-less") == nil {
		t.Errorf("%s is %s: %+v %+v %+v", run.Title(), run.Verdict, run.Findings, run.Periods, run.Plan)
	}
}

func TestABriefCostCountsAsIfSpreadOverAMinute(t *testing.T) {
	for ms, want := range map[float64]result.Verdict{290: result.VerdictHealthy, 310: result.VerdictAttention} {
		l := steadily(1000, second{})
		copy(l.seconds[500:], slices.Repeat([]second{{applicationMs: ms}}, 10))
		run := l.run(t)
		if f := findingOf(run, "mutator-refinement"); run.Verdict != want || want == result.VerdictAttention && (*f.FromS < 495 || *f.ToS > 515) {
			t.Errorf("10 s at %v ms: %s, %+v", ms, run.VerdictText, f)
		}
	}
}

// The log's only clock jumps an hour. Without that, pauses take about a fifth of its time.
func TestAJumpOfTheClockDilutesNoCost(t *testing.T) {
	run := runOf(t, "order/clock-forward.log.gz")
	if *run.Pauses.PausedShare < 0.15 || math.Abs(*run.Cost.StoppedShare/(*run.Pauses.PausedShare**run.Cost.PauseShare)-1) > 0.2 || run.Verdict != result.VerdictAttention {
		t.Error(*run.Pauses.PausedShare, run.VerdictText)
	}
}

// Application threads refine throughout, but six sevenths of it comes in two seconds.
func TestWhenIsWhenMostOfItHappened(t *testing.T) {
	l := steadily(40, second{applicationMs: 8})
	l.seconds[20].applicationMs, l.seconds[21].applicationMs = 900, 900
	if f := findingOf(l.run(t), "mutator-refinement"); *f.FromS < 19 || *f.ToS > 24 {
		t.Error(f.When)
	}
}

// A budget of 20 ms is that of the default goal. Any other may be a tenth of another goal.
func TestAVerdictSaysIfItRestsOnAnAssumedGoal(t *testing.T) {
	for _, c := range []struct {
		second   second
		budgetMs float64
		flags    []string
		want     bool
	}{
		{second{rememberedMs: 15, otherMs: 15}, 2, nil, true},
		{second{rememberedMs: 15, otherMs: 15}, 20, nil, false},
		{second{rememberedMs: 15, otherMs: 15}, 2, []string{"MaxGCPauseMillis=200"}, false},
		{second{rememberedMs: 1, otherMs: 29}, 2, nil, false}, // no goal would make these cards matter
		{second{rememberedMs: 90, otherMs: 120}, 50, nil, true},
		{second{rememberedMs: 90, otherMs: 120}, 20, nil, false},
	} {
		l := steadily(40, c.second)
		l.budgetMs, l.flags = c.budgetMs, c.flags
		if text := l.run(t).VerdictText; strings.Contains(text, "assume") != c.want {
			t.Errorf("%+v: %s", c, text)
		}
	}
}

func TestAHealthyVerdictMentionsLongPausesForOtherWork(t *testing.T) {
	for otherMs, want := range map[float64]bool{90: false, 300: true} {
		run := steadily(40, second{otherMs: otherMs}).run(t)
		if run.Verdict != result.VerdictHealthy || strings.Contains(run.VerdictText, "Pauses take 30% of the time") != want {
			t.Error(otherMs, run.VerdictText)
		}
	}
}

func TestTitlesSayWhatItCosts(t *testing.T) {
	run := steadily(40, second{applicationMs: 100, workersMs: 400}).run(t)
	for id, want := range map[string]string{
		"mutator-refinement": "Application threads spend 10% of a thread on 20% of the refining",
		"refinement-cost":    "Workers spend up to 20% of the CPUs on 200,000 cards a second",
	} {
		if got := findingOf(run, id).Title; got != want {
			t.Error(got)
		}
	}
}

// Its start-up lasts 12.7 s of 36, and the workers are idle in it.
func TestAFindingIsNotThroughoutIfStartUpDiffers(t *testing.T) {
	if f := findingOf(runOf(t, "apps/hsqldb-jdk21.log.gz"), "refinement-cost"); f.When != "after start-up" {
		t.Error(f.When)
	}
}

func TestBusyWorkersAskForTheCPUsFirst(t *testing.T) {
	if text := runOf(t, "releases/jdk11.log").VerdictText; !strings.Contains(text, "--cpus N") {
		t.Error(text)
	}
}

// From 256 pieces on, a run is judged by joined ones, which can blur a cost that is under a tenth over its limit.
func TestCostlierIsNoBetterInALongRun(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		l := steadily(600+random.IntN(1500), second{})
		for i := range l.seconds {
			l.seconds[i].applicationMs = 40 * random.Float64()
		}
		// One stretch brings a minute to about 5.7%.
		length := 10 + random.IntN(100)
		from := 10 + random.IntN(len(l.seconds)-length-10)
		for i := range length {
			l.seconds[from+i].applicationMs += 37 * max(1, 60/float64(length))
		}
		run := l.run(t)
		floor := 48 * random.Float64()
		for i := range l.seconds {
			s := &l.seconds[i]
			s.applicationMs, s.workersMs = max(s.applicationMs, floor)+0.1, 190*random.Float64()
		}
		if costlier := l.run(t); run.Verdict == result.VerdictAttention && costlier.Verdict != run.Verdict {
			t.Errorf("seed %d: %s, but %s when it costs more", seed, run.VerdictText, costlier.Verdict)
		}
	}
}
