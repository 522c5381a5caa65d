package refine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// second is one second of a synthetic run of JDK 21 on 2 CPUs. It ends in a pause, which lasts
// pendingMs + rememberedMs + otherMs. The other two times are spent refining, at 500 cards/ms.
type second struct{ pendingMs, rememberedMs, otherMs, applicationMs, workersMs float64 }

// profile is a synthetic run that is made of such seconds. Each pause frees 50 MB of a heap of 1,000 MB.
type profile struct {
	seconds          []second
	budgetMs, liveMB float64
	// flags are the facts of a recording, such as "MaxGCPauseMillis=20".
	flags []string
}

// steadily returns a run in which every second is the same.
func steadily(seconds int, s second) profile {
	return profile{seconds: slices.Repeat([]second{s}, seconds), budgetMs: 20, liveMB: 100}
}

// String returns the run's log.
func (p profile) String() string {
	log := new(synthetic).header("21", 2, 2)
	for _, flag := range p.flags {
		log.WriteString("Recorded by g1refine: " + flag + "\n")
	}
	for id, s := range p.seconds {
		log.ms += 1000
		line := func(tags, format string, figures ...any) {
			log.line(tags, fmt.Sprintf("GC(%d) ", id)+fmt.Sprintf(format, figures...))
		}
		const stats = "%s refinement: %.2fms, refined: %.0f, precleaned: 0, dirtied: %d"
		cardsMs := s.pendingMs + s.rememberedMs
		line("gc,refine,stats", stats, "Mutator", s.applicationMs, 500*s.applicationMs, 900_000)
		line("gc,refine,stats", stats, "Concurrent", s.workersMs, 500*s.workersMs, 0)
		line(
			"gc,ergo,refine",
			"GC refinement: goal: 12000 + 0 / %.2fms, actual: 10000 / %.2fms, ",
			p.budgetMs,
			s.pendingMs,
		)
		line("gc,phases", "  Merge Heap Roots: 0.00ms")
		line(
			"gc,phases",
			"    Scan Heap Roots (ms): Min: %.2f, Avg: %.2[1]f, Max: %.2[1]f, Diff: 0.00, Sum: %.2f, Workers: 2",
			cardsMs,
			2*cardsMs,
		)
		line("gc", "Pause Young (Normal) (G1 Evacuation Pause) %.0fM->%.0fM(1000M) %.3fms",
			p.liveMB+50, p.liveMB, cardsMs+s.otherMs)
	}
	return log.String()
}

func (p profile) run(t *testing.T) *result.Run {
	t.Helper()
	return onlyRun(t, analyzeText(t, p.String()))
}

// wantText fails unless a text has each of the given parts.
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

// The thresholds are 5% of a second, 0.05 CPUs, and 10% of 2 CPUs. Four times as much is critical.
func TestEachThresholdFromBothSides(t *testing.T) {
	for _, c := range []struct {
		finding     string
		threshold   result.Threshold
		thresholdMs float64
		with        func(ms float64) second
	}{
		{"costly-cards", result.ThresholdPauseTime, 50, func(ms float64) second { return second{rememberedMs: ms} }},
		{"over-budget", result.ThresholdPauseTime, 50, func(ms float64) second { return second{pendingMs: ms} }},
		{"mutator-refinement", result.ThresholdApplication, 50, func(ms float64) second {
			return second{applicationMs: ms}
		}},
		{"refinement-cost", result.ThresholdWorkers, 200, func(ms float64) second { return second{workersMs: ms} }},
	} {
		for factor, want := range map[float64]result.Severity{
			0.98: "", 1.02: "warning", 3.9: "warning", 4.1: "critical",
		} {
			run := steadily(40, c.with(factor*c.thresholdMs)).run(t)
			var got result.Severity
			if f := findingOf(run, c.finding); f != nil && f.Severity != result.SeverityInfo {
				got = f.Severity
			}
			isOver := slices.Contains(run.Periods[0].OverThreshold, c.threshold)
			if got != want || (run.Verdict == result.VerdictAttention) != (want != "") || isOver != (want != "") {
				t.Errorf("%s at %v times its threshold: %q, %s", c.finding, factor, got, run.VerdictText)
			}
		}
	}
}

func TestCardsInPausesThatKeepMissingTheGoal(t *testing.T) {
	for s, want := range map[second]result.Verdict{
		{rememberedMs: 11, otherMs: 19}: result.VerdictAttention,
		{rememberedMs: 9, otherMs: 21}:  result.VerdictHealthy, // cards are under a third of the pause
		{rememberedMs: 11, otherMs: 8}:  result.VerdictHealthy, // the pause is under the goal
	} {
		p := steadily(40, s)
		p.flags = []string{"MaxGCPauseMillis=20"}
		if run := p.run(t); run.Verdict != want {
			t.Errorf("%+v: %s", s, run.VerdictText)
		}
	}
}

// Of each four pauses, two miss the goal for cards, one misses it for other work, and one meets it.
func TestTheVerdictCountsEveryPauseOverTheGoal(t *testing.T) {
	p := steadily(0, second{})
	p.flags = []string{"MaxGCPauseMillis=20"}
	forCards := second{rememberedMs: 15, otherMs: 10}
	p.seconds = slices.Repeat([]second{forCards, {rememberedMs: 5, otherMs: 20}, forCards, {rememberedMs: 10}}, 10)
	run := p.run(t)
	const want = "30 of 40 pauses exceed the pause goal of 20 ms, " +
		"and in 20 of those, scanning cards takes a third of the pause or more."
	if run.VerdictText != want || run.Periods[0].Text != want {
		t.Errorf("the run says %q, and its period %q", run.VerdictText, run.Periods[0].Text)
	}
}

func TestPassingTheBudgetIsNoAlarm(t *testing.T) {
	run := runOf(t, "apps/hsqldb-jdk25.log.gz")
	if run.Verdict != result.VerdictUnknown || run.VerdictNeed() != result.NeedLogging || len(run.Plan) > 0 {
		t.Errorf("%s %v", run.VerdictText, run.Plan)
	}
	wantText(t, run.VerdictText, "gc+phases=debug")
}

// The expected shares were found by script: over young pauses, Scanned Cards less Dirty Cards, divided by
// what the JVM's totals say was refined.
func TestWhatRefiningBuys(t *testing.T) {
	for name, want := range map[string]float64{
		"apps/jgrapht-jdk21.log.gz": 0.43, "apps/zookeeper-jdk17.log.gz": 0.93, "releases/jdk21.log": 0,
	} {
		if c := runOf(t, name).Cost; math.Abs(*c.RescannedShare-want) > 0.01 || c.IsRefiningWasted != (want > 0) {
			t.Errorf("%s: %v, want %v", name, *c.RescannedShare, want)
		}
	}
	// Of 100,000 cards, 72,000 needed no scan, and 14,000 of the other 28,000 point into the collection set.
	const sweep = "[1.000s][debug][gc,refine] Refinement took 9.00ms (pre-sweep 0.20ms card refine 4.00ms) " +
		"(scanned 900000 clean 800000 (88.89%) not_clean 100000 (11.11%) not_parsable 0 refers_to_cset 14000 (1.56%) " +
		"still_refers_to_cset 72000 (8.00%) no_cross_region 0 pending 0)\n" +
		"[2.000s][info][gc] GC(20) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms\n"
	if c := onlyRun(t, analyzeText(t, sweep)).Cost; *c.NoScanShare != 0.72 || *c.RescannedShare != 0.5 {
		t.Errorf("%+v", c)
	}
}

// randomProfile returns a run with a few phases, whose costs lie around the thresholds.
func randomProfile(random *rand.Rand) profile {
	p := steadily(0, second{})
	typical := func() float64 { return 40 * random.Float64() * random.Float64() }
	vary := func(ms float64) float64 { return ms * (0.5 + random.Float64()) }
	for range 1 + random.IntN(4) {
		mean := second{typical(), typical(), typical(), typical(), typical()}
		raised := []*float64{&mean.pendingMs, &mean.applicationMs, &mean.workersMs}[random.IntN(3)]
		*raised *= 1 + 3*random.Float64()
		for range 3 + random.IntN(50) {
			p.seconds = append(p.seconds, second{
				vary(
					mean.pendingMs,
				),
				vary(mean.rememberedMs),
				mean.otherMs,
				vary(mean.applicationMs),
				3 * vary(mean.workersMs),
			})
		}
	}
	return p
}

// gravity orders the verdicts, from healthy to attention.
func gravity(v result.Verdict) int {
	return slices.Index([]result.Verdict{result.VerdictHealthy, result.VerdictUnknown, result.VerdictAttention}, v)
}

func TestTheVerdictFollowsTheCostAlone(t *testing.T) {
	seen := map[result.Verdict]int{}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := randomProfile(random)
		run := p.run(t)
		seen[run.Verdict]++
		checkAgreement(t, run)

		p.budgetMs = []float64{0, 1, 120}[seed%3]
		if other := p.run(t); other.Verdict != run.Verdict {
			t.Errorf("seed %d: %s, but %s with a budget of %v ms", seed, run.Verdict, other.Verdict, p.budgetMs)
		}
		withoutRows := onlyRun(t, analyzeText(t, without(p.String(), "gc,phases")))
		if withoutRows.Verdict != result.VerdictUnknown && withoutRows.Verdict != run.Verdict {
			t.Errorf("seed %d: %s, but %s without phase rows", seed, run.Verdict, withoutRows.Verdict)
		}
		// Raising the cheap seconds most evens the run out, which is what would hide a costly time in an average.
		floorMs := 45 * random.Float64()
		for i := range p.seconds {
			s := &p.seconds[i]
			s.rememberedMs = max(s.rememberedMs, floorMs-s.pendingMs) + 0.1
			s.applicationMs = max(s.applicationMs, floorMs) + 0.1
			s.workersMs = max(s.workersMs, 4*floorMs) + 0.1
		}
		if costlier := p.run(t); gravity(costlier.Verdict) < gravity(run.Verdict) {
			t.Errorf("seed %d: %s, but %s when it costs more", seed, run.VerdictText, costlier.Verdict)
		}
	}
	if seen[result.VerdictHealthy] < 30 || seen[result.VerdictAttention] < 30 {
		t.Errorf("the runs do not lie on both sides of the thresholds: %v", seen)
	}
}

// checkAgreement holds a run's verdict, findings, periods and plan to each other.
func checkAgreement(t *testing.T, run *result.Run) {
	t.Helper()
	want := run.Verdict == result.VerdictAttention
	hasWarning := len(run.Findings) > 0 && run.Findings[0].Severity != result.SeverityInfo
	hasPeriod := slices.ContainsFunc(
		run.Periods,
		func(p result.Period) bool { return p.Verdict == result.VerdictAttention },
	)
	if hasWarning != want || hasPeriod != want || (stepOf(run, "write-less") != nil) != want {
		t.Errorf("%s is %s: %+v %+v %+v", run.Title(), run.Verdict, run.Findings, run.Periods, run.Plan)
	}
	if (run.VerdictNeed() != "") != (run.Verdict == result.VerdictUnknown) {
		t.Errorf("%s is %s, and needs %q", run.Title(), run.Verdict, run.VerdictNeed())
	}
	for _, p := range run.Periods {
		if (len(p.OverThreshold) > 0) != (p.Verdict == result.VerdictAttention) {
			t.Errorf("%s, %s: %s for %v", run.Title(), p.When, p.Verdict, p.OverThreshold)
		}
	}
}

// Ten seconds at 300 ms each are 5% of a minute.
func TestABriefCostCountsAsIfSpreadOverAMinute(t *testing.T) {
	withBurst := func(ms float64) *result.Run {
		p := steadily(1000, second{})
		copy(p.seconds[500:], slices.Repeat([]second{{applicationMs: ms}}, 10))
		return p.run(t)
	}
	if run := withBurst(290); run.Verdict != result.VerdictHealthy {
		t.Error(run.VerdictText)
	}
	run := withBurst(310)
	if f := findingOf(
		run,
		"mutator-refinement",
	); run.Verdict != result.VerdictAttention || *f.FromS < 495 ||
		*f.ToS > 515 {
		t.Errorf("%s, %+v", run.VerdictText, f)
	}
}

// From 256 pieces on, a run is judged by joined ones, which can blur a cost that is barely over its threshold.
func TestCostlierIsNoBetterInALongRun(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		p := steadily(600+random.IntN(1500), second{})
		for i := range p.seconds {
			p.seconds[i].applicationMs = 40 * random.Float64()
		}
		// One episode brings a minute to about 0.057 CPUs.
		length := 10 + random.IntN(100)
		from := 10 + random.IntN(len(p.seconds)-length-10)
		for i := range length {
			p.seconds[from+i].applicationMs += 37 * max(1, 60/float64(length))
		}
		run := p.run(t)
		floorMs := 48 * random.Float64()
		for i := range p.seconds {
			s := &p.seconds[i]
			s.applicationMs = max(s.applicationMs, floorMs) + 0.1
			s.workersMs = 190 * random.Float64()
		}
		if costlier := p.run(t); run.Verdict == result.VerdictAttention && costlier.Verdict != run.Verdict {
			t.Errorf("seed %d: %s, but %s when it costs more", seed, run.VerdictText, costlier.Verdict)
		}
	}
}

// The log's only clock jumps an hour. Without that jump, pauses take about a fifth of its time.
func TestAJumpOfTheClockDilutesNoCost(t *testing.T) {
	run := runOf(t, "order/clock-forward.log.gz")
	pausedShare := *run.Pauses.PausedShare
	want := pausedShare * *run.Cost.PauseShare
	if pausedShare < 0.15 || math.Abs(*run.Cost.StoppedShare/want-1) > 0.2 || run.Verdict != result.VerdictAttention {
		t.Error(pausedShare, run.VerdictText)
	}
}

// A budget of 20 ms is that of the default goal. Any other budget may be a tenth of another goal.
func TestAVerdictSaysIfItRestsOnAnAssumedGoal(t *testing.T) {
	for _, c := range []struct {
		second   second
		budgetMs float64
		flags    []string
		want     bool
	}{
		{second{rememberedMs: 15, otherMs: 15}, 2, nil, true},
		{second{rememberedMs: 15, otherMs: 15}, 14, nil, true},
		{second{rememberedMs: 15, otherMs: 15}, 16, nil, false}, // the hot card cache can take this much off
		{second{rememberedMs: 15, otherMs: 15}, 20, nil, false},
		{second{rememberedMs: 15, otherMs: 15}, 2, []string{"MaxGCPauseMillis=200"}, false},
		{second{rememberedMs: 1, otherMs: 29}, 2, nil, false}, // no goal would make these cards matter
		{second{rememberedMs: 90, otherMs: 120}, 50, nil, true},
		{second{rememberedMs: 90, otherMs: 120}, 20, nil, false},
	} {
		p := steadily(40, c.second)
		p.budgetMs, p.flags = c.budgetMs, c.flags
		if text := p.run(t).VerdictText; strings.Contains(text, "assume") != c.want {
			t.Errorf("%+v: %s", c, text)
		}
	}
}

func TestAHealthyVerdictMentionsLongPausesForOtherWork(t *testing.T) {
	for otherMs, want := range map[float64]bool{90: false, 110: true} {
		run := steadily(40, second{otherMs: otherMs}).run(t)
		if run.Verdict != result.VerdictHealthy || strings.Contains(run.VerdictText, "% of the run's time") != want {
			t.Error(otherMs, run.VerdictText)
		}
	}
}

// Each of 10 rounds has 4 s of calm load and then a Full GC. Those of 500 ms are 11% of the time.
func TestFullGCsThatTakeATenthOfTheTimeComeFirst(t *testing.T) {
	for fullMs, want := range map[int]bool{400: false, 500: true} {
		log := new(synthetic).header("21", 8, 8)
		for range 10 {
			log.repeat(4, calm)
			log.ms += fullMs
			log.line("gc", fmt.Sprintf("GC(%d) Pause Full (System.gc()) 700M->100M(1024M) %d.000ms", log.gc, fullMs))
			log.gc++
		}
		text := onlyRun(t, analyzeText(t, log.String())).VerdictText
		if strings.Contains(text, "Look first at the Full GCs") != want || want && !strings.Contains(text, " 11% ") {
			t.Errorf("%d ms: %s", fullMs, text)
		}
	}
}

func TestBusyWorkersAskForTheCPUsFirst(t *testing.T) {
	run := runOf(t, "releases/jdk11.log")
	wantText(t, run.VerdictText, "--cpus N")
	if need := run.VerdictNeed(); need != result.NeedCPUs {
		t.Error(need)
	}
}

// jtreg cut the middle out of three of these runs.
func TestAVerdictNamesATruncation(t *testing.T) {
	truncated := 0
	for _, run := range analyzePaths(t, logs+"harness/jtreg-othervm.tar.gz").Runs {
		if run.Gaps > 0 {
			truncated++
		}
		if strings.Contains(run.VerdictText, "jtreg cut the middle out") != (run.Gaps > 0) {
			t.Errorf("%s has %d gaps: %s", run.Title(), run.Gaps, run.VerdictText)
		}
		if run.Gaps > 0 && run.VerdictNeed() == result.NeedLongerLog {
			t.Errorf("%s: a longer test would be cut too: %s", run.Title(), run.VerdictText)
		}
	}
	if truncated < 3 {
		t.Errorf("%d runs are truncated", truncated)
	}
	wantText(t, runOf(t, "awkward/async-dropped.log").VerdictText, "Lines are missing from the log")
}

// With start-up, which is twice as busy as the rest, the workers have (2 x 800 + 38 x 400) ms in 40 s.
func TestAFindingForTheWholeRunHasTheRunsFigure(t *testing.T) {
	p := steadily(40, second{applicationMs: 80, workersMs: 400})
	p.seconds[0].workersMs, p.seconds[1].workersMs = 800, 800
	run := p.run(t)
	for id, want := range map[string]string{
		"mutator-refinement": "Application threads spend 0.08 CPUs refining cards",
		"refinement-cost":    "Refinement workers use or wait for 0.42 CPUs (of 2)",
	} {
		if f := findingOf(run, id); f.Title != want || f.When != "throughout" {
			t.Errorf("%s: %q, %s", id, f.Title, f.When)
		}
	}
	if want := "Refinement workers use or wait for 0.42 CPUs (of 2)."; run.VerdictText != want ||
		*run.Cost.WorkersThreads != 0.42 {
		t.Errorf("%v: %s", *run.Cost.WorkersThreads, run.VerdictText)
	}
}

// With start-up, the first run has (2 x 600 + 38 x 60) ms in 40 s, or 1.45 times its steady figure. The second
// has 1.53 times, which would mislead.
func TestAFigureThatLeavesStartUpOutSaysSo(t *testing.T) {
	for startupMs, want := range map[float64]string{
		600: "Application threads spend 0.09 CPUs refining cards",
		700: "After start-up, application threads spend 0.06 CPUs refining cards",
	} {
		p := steadily(40, second{applicationMs: 60})
		p.seconds[0].applicationMs, p.seconds[1].applicationMs = startupMs, startupMs
		if run := p.run(t); run.Findings[0].Title != want || run.VerdictText != want+"." {
			t.Errorf("%v ms: %q, %q", startupMs, run.Findings[0].Title, run.VerdictText)
		}
	}
}

// Application threads are costly from 60 s to 120 s, and the workers even more so from 120 s on.
func TestTheVerdictSaysWhenTheTroubleBegins(t *testing.T) {
	p := steadily(60, second{})
	p.seconds = append(p.seconds, slices.Repeat([]second{{applicationMs: 100}}, 60)...)
	p.seconds = append(p.seconds, slices.Repeat([]second{{workersMs: 900}}, 60)...)
	const want = "From 120s on, refinement workers use or wait for 0.90 CPUs (of 2). " +
		"The trouble begins earlier: from 60s to 120s, application threads spend 0.10 CPUs refining cards."
	if text := p.run(t).VerdictText; text != want {
		t.Error(text)
	}
	slices.Reverse(p.seconds)
	wantText(t, p.run(t).VerdictText, "The trouble lasts longer than that: from 60s to 120s")
}

func TestSeparateEpisodesAreCounted(t *testing.T) {
	p := steadily(600, second{})
	copy(p.seconds[100:], slices.Repeat([]second{{applicationMs: 200}}, 60))
	copy(p.seconds[300:], slices.Repeat([]second{{applicationMs: 200}}, 120))
	f := p.run(t).Findings[0]
	if f.When != "in 2 episodes (the longest from 300s to 420s)" || *f.FromS != 300 || *f.ToS != 420 {
		t.Errorf("%s: %v to %v", f.When, *f.FromS, *f.ToS)
	}
}

// Its costly time ends at 10.9 s, and its longest pause is at 13.8 s.
func TestTheVerdictAccountsForALongestPauseOutsideItsTime(t *testing.T) {
	wantText(t, runOf(t, "scenarios/jdk21-h2-small-young.log").VerdictText, "to 10.9s", "59.9 ms at 13.8s")
	// The first has its longest pause in the troubled time, and all of the second's pauses are alike.
	for _, name := range []string{"causes/load-step-jdk21.log.gz", "explain/one-thread-scans-cards.log"} {
		if text := runOf(t, name).VerdictText; strings.Contains(text, "longest pause") {
			t.Error(text)
		}
	}
}

var momentPattern = regexp.MustCompile(`\b(?:[Ff]rom|to|[Uu]ntil) (\d[\w.]*)`)

// The trouble comes after 15 days, and lasts for an hour.
func TestTheTimesOfALongRunAreOnesThatFromTakes(t *testing.T) {
	const days15 = 15 * 24 * 3600
	slow := calm
	slow.ms = 600_000
	busy := calm
	busy.mutatorCards = 200_000
	log := new(synthetic).header("21", 8, 8).repeat(days15, slow).repeat(3600, busy).repeat(days15, slow)
	run := onlyRun(t, analyzeText(t, log.String()))
	if !regexp.MustCompile(`^From 360h\w* to 361h\w*, [^.]*0.10 CPUs[^.]*\.$`).MatchString(run.VerdictText) {
		t.Error(run.VerdictText)
	}
	for _, p := range run.Periods {
		for _, match := range momentPattern.FindAllStringSubmatch(p.When, -1) {
			if err := new(refine.Bound).UnmarshalText([]byte(match[1])); err != nil {
				t.Errorf("%s: %v", p.When, err)
			}
		}
	}
}

// Without phase rows, cards may take anything up to the pauses' length: 1% of the time at first, and then 10%.
func TestAPeriodIsHealthyOnlyIfItsUpperBoundIsLow(t *testing.T) {
	p := steadily(60, second{pendingMs: 5, otherMs: 5})
	p.seconds = append(p.seconds, slices.Repeat([]second{{pendingMs: 40, otherMs: 60}}, 60)...)
	var got []result.Verdict
	for _, period := range onlyRun(t, analyzeText(t, without(p.String(), "gc,phases"))).Periods {
		got = append(got, period.Verdict)
	}
	if !slices.Equal(got, []result.Verdict{result.VerdictHealthy, result.VerdictUnknown}) {
		t.Error(got)
	}
}

// Application threads are at twice their threshold and then at six times, and the workers at three times throughout.
func TestAPeriodListsTheThresholdThatItExceedsMostFirst(t *testing.T) {
	p := steadily(60, second{applicationMs: 100, workersMs: 600})
	p.seconds = append(p.seconds, slices.Repeat([]second{{applicationMs: 300, workersMs: 600}}, 60)...)
	periods := p.run(t).Periods
	got := fmt.Sprint(periods[0].OverThreshold, periods[1].OverThreshold)
	if got != "[refinement-workers application-threads] [application-threads refinement-workers]" {
		t.Error(got)
	}
}

// In each second the pause takes 100 ms, of which 25 ms go on dirty cards, and a worker is busy for 300 ms.
func TestAPeriodsFigures(t *testing.T) {
	p := steadily(40, second{pendingMs: 25, rememberedMs: 25, otherMs: 50, workersMs: 300}).run(t).Periods[0]
	got := fmt.Sprint(*p.PausedShare, *p.CardShare, *p.BusyThreads, *p.Rate, *p.DirtyingRate)
	if want := "0.1 0.25 0.3 500 1000"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
