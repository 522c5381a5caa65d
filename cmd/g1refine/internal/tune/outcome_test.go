package tune

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/result"
)

// saysExactly reports whether there is a sentence for each text, in order, that contains it.
func saysExactly(sentences []string, texts ...string) bool {
	return slices.EqualFunc(sentences, texts, strings.Contains)
}

func TestEachDroppedSideIsGivenItsOwnReason(t *testing.T) {
	part := assessed("-Da")
	whole := assessed("")
	whole.Candidate = part.plus(given("-Db"))
	whole.droppedFor = part
	beaten := assessed("-Dc", clearly(cpu, 0.1))
	beaten.droppedFor = part
	winner, offGoal := assessed("", clearly(cpu, 0.1)), assessed("", clearly(median, 0.3))
	tradeOff := assessed("", clearly(cpu, 0.1), clearly(median, -0.3))
	s := newSearch(bench{}, advice.CPU, 0)
	for want, d := range map[string]*side{
		"There was no time to try it.":                                                       {},
		"It did no better than -Da alone.":                                                   whole,
		"It was dropped after 4 rounds for -Da, which gained at least as much.":              beaten,
		"It did well in 4 rounds, but there was no time to confirm it.":                      winner,
		"It was dropped after 4 rounds, since its gain is not the one that --goal asks for.": offGoal,
		"It was dropped after 4 rounds.":                                                     tradeOff,
	} {
		if got := s.whyDropped(d); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheCostClauseNamesTheKnownParts(t *testing.T) {
	for want, cost := range map[string]result.Cost{
		"12% of the run's time in GC pauses":         {StoppedShare: new(0.12), ApplicationShare: new(0.0)},
		"at most 30% of the run's time in GC pauses": {StoppedShare: new(0.12), StoppedShareAtMost: new(0.3)},
		"0% of the run's time in GC pauses, 0.25 CPUs in application threads and 0.40 CPUs in refinement workers": {
			ApplicationShare: new(0.25), WorkersThreads: new(0.4), WorkersShare: new(0.2),
		},
	} {
		if got := costClause(&result.Run{Cost: cost}); got != "card processing takes "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheUpgradeCaveatNamesTheFirstReleaseToDropAFlag(t *testing.T) {
	const cache, zone = "-XX:G1ConcRSLogCacheSize=16", "-XX:G1ConcRefinementGreenZone=8"
	for args, want := range map[string][]string{
		largerYoung:               nil,
		largerYoung + " " + cache: {"Remove G1ConcRSLogCacheSize when you upgrade beyond JDK 20."},
		cache + " " + zone: {
			"Remove G1ConcRSLogCacheSize and G1ConcRefinementGreenZone when you upgrade beyond JDK 19.",
		},
		zone + " " + cache: {"beyond JDK 19."},
	} {
		if got := upgradeCaveats(strings.Fields(args)); !saysExactly(got, want...) {
			t.Errorf("%s: %q", args, got)
		}
	}
}

func TestAScoreNeedsACaveatIfItIsMissingOrAMean(t *testing.T) {
	for s, want := range map[*score][]string{
		nil: {"not measured"}, {text: "5"}: nil, {jmhResults: 1}: nil, {jmhResults: 2}: {"JMH's 2 results"},
	} {
		if got := scoreCaveats(s); !saysExactly(got, want...) {
			t.Errorf("%+v: %q", s, got)
		}
	}
}

// usingCPU returns a trial that was sampled for 10 s on 4 CPUs, so that 70% of the CPU time is 28,000 ms.
func usingCPU(refinementMs, waitMs, processMs float64) *trial {
	return &trial{run: &result.Run{CPU: &result.CPU{
		FromS: new(5.0), ToS: new(15.0), CPUs: new(4.0),
		RefinementMs: refinementMs, WaitMs: &waitMs, ProcessMs: &processMs,
	}}}
}

func TestATrialLackedCPUIfRefinementWaitedWhileTheJVMLeftCPUsUnused(t *testing.T) {
	for name, c := range map[string]struct {
		trial *trial
		want  bool
	}{
		"just starved":            {usingCPU(51, 52, 27_900), true},
		"too little refinement":   {usingCPU(50, 52, 27_900), false},
		"no more waiting":         {usingCPU(51, 51, 27_900), false},
		"the JVM itself was busy": {usingCPU(51, 52, 28_000), false},
		"no CPU time":             {&trial{run: &result.Run{}}, false},
	} {
		if got := c.trial.lackedCPU(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestTheMachineWasBusyIfAThirdOfTheBasesTrialsLackedCPU(t *testing.T) {
	starved, calm := usingCPU(100, 200, 0), usingCPU(100, 0, 0)
	for _, c := range []struct {
		experiment Experiment
		want       []string
	}{
		{Experiment{baseTrials: []*trial{starved, calm, calm}}, []string{"in 1 of 3 runs"}},
		{Experiment{baseTrials: []*trial{starved, calm, calm, calm}}, nil},
		{Experiment{baseTrials: []*trial{starved}, storedTrials: 2}, []string{"in 1 of 1 run", "held 2 runs"}},
		{Experiment{baseTrials: []*trial{calm}, storedTrials: 1}, []string{"held 1 run already"}},
	} {
		if got := c.experiment.machineCaveats(); !saysExactly(got, c.want...) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestCaveatsOnTheCommandNameItsCrashesAndTheJudgedJVM(t *testing.T) {
	const twoJVMs = "The command starts 2 JVMs. Pauses and CPU time are those of number "
	for name, c := range map[string]struct {
		commands string
		// crashes has those of each later trial of the base.
		crashes [][]string
		want    []string
	}{
		"one sound JVM":        {"App", nil, nil},
		"one crash":            {"App", [][]string{{"A"}}, []string{"reports a crash (A)"}},
		"a repeated crash":     {"App", [][]string{{"B", "A"}, {"B"}}, []string{"reports a crash (A and B)"}},
		"two JVMs":             {"Build;App", nil, []string{twoJVMs + "2, which runs App."}},
		"a crash and two JVMs": {"Build;App", [][]string{{"A"}}, []string{"reports a crash (A)", twoJVMs}},
		"a JVM of no name":     {"Build;", nil, []string{twoJVMs + "2, which runs a program that it did not name."}},
		"a daemon's client":    {"gradle-wrapper.jar;Other;App", nil, []string{"3 JVMs", "A build daemon that is"}},
	} {
		e := afterBaseTrial(c.commands, "")
		for _, crashes := range c.crashes {
			e.baseTrials = append(e.baseTrials, &trial{crashes: crashes})
		}
		if got := e.commandCaveats(); !saysExactly(got, c.want...) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheCaveatOnSeveralJVMsCountsThemFromOne(t *testing.T) {
	e := afterBaseTrial("App;Report", "")
	e.judged = judgedAt(e.baseTrials[0].Programs, 0)
	if got := e.commandCaveats(); !saysExactly(got, "2 JVMs. Pauses and CPU time are those of number 1,") {
		t.Errorf("%q", got)
	}
}

// JDK 20 is the last to have the flag of the hot card cache, and JDK 19 the last to have that of the green zone.
func TestAnOutcomeHasEveryKindOfCaveatButWarnsOfAnUpgradeOnlyForWhatIsKept(t *testing.T) {
	const cache, zone = "-XX:G1ConcRSLogCacheSize=16", "-XX:G1ConcRefinementGreenZone=8"
	always := []string{"Throughput was not measured", "starts 2 JVMs", "held 3 runs already", "cannot show whether"}
	for fasterFlag, want := range map[string][]string{
		"":    always,
		cache: append([]string{"beyond JDK 20"}, always...),
		zone:  append([]string{"beyond JDK 19"}, always...),
	} {
		s := steadySearch(effects{fasterFlag: faster(2)})
		trying(cache, zone)(s)
		e := afterBaseTrial("Build;App", "")
		e.storedTrials = 3
		if c := e.outcome(s).Comparison; c.Keep != fasterFlag || !saysExactly(c.Caveats, want...) {
			t.Errorf("it keeps %q, with the caveats %q", c.Keep, c.Caveats)
		}
	}
}

func TestCaveatsOnEffectsAreOnlyForSidesThatRan(t *testing.T) {
	ran := func(args string) *side {
		return &side{Candidate: given(args), trials: []*trial{{run: ranWith(21, "G1HeapRegionSize=4194304")}}}
	}
	failed := ran("-Dfailed")
	failed.failure = "crashed"
	rounded, exact := ran("-XX:G1HeapRegionSize=3m -Db"), ran("-XX:G1HeapRegionSize=4m")
	rounded.isFinalist = true
	exact.isFinalist = true
	e := &Experiment{baseTrials: []*trial{{run: ranWith(21, "")}}}
	got := e.effectCaveats([]*side{
		failed, {Candidate: given("-Duntried")}, rounded, exact, ran("-XX:G1HeapRegionSize=5m"),
		ran("-XX:ParallelGCThreads=3 -Da -Db"), ran("-Dc"),
	})
	const missed = "Part of -XX:ParallelGCThreads=3 -Da -Db did not take effect: the JVM ran with ParallelGCThreads=2."
	if !saysExactly(got, "=3m -Db, the JVM rounds", missed, "whether -Da, -Db and -Dc took") {
		t.Errorf("%q", got)
	}
}

// With regions of 32 MB, the young generation has grown from the base's 1.3 MB to 64 MB.
func TestASizeThatWasRoundedToRegionsNeedsNoCaveat(t *testing.T) {
	run := ranWith(21, inBytes("NewSize", 64)+inBytes("G1HeapRegionSize", 32))
	d := &side{Candidate: given("-XX:NewSize=50m"), trials: []*trial{{run: run}}}
	if got := afterBaseTrial("App", "").effectCaveats([]*side{d}); got != nil {
		t.Errorf("%q", got)
	}
}

func TestTheCaveatOnTimeStandsBesideThoseOnTheKeptFlagAndTheScore(t *testing.T) {
	const cache = "-XX:G1ConcRSLogCacheSize=16"
	s := steadySearch(effects{cache: faster(2)})
	trying(cache)(s)
	s.wasCutShort = true
	e := afterBaseTrial("App", "")
	e.Command = []string{"./test.sh"}
	e.baseTrials[0].score = &score{jmhResults: 2}
	got := e.outcome(s).Comparison.Caveats
	if !saysExactly(got, "time was too short", "beyond JDK 20", "JMH's 2 results", "cannot show whether") {
		t.Errorf("%q", got)
	}
}

// A trial takes 10 s, so four rounds of the base and one candidate take 80 s.
func TestASearchThatWasCutShortGivesAdviceOnlyIfAFinalistHadItsRounds(t *testing.T) {
	for name, c := range map[string]struct {
		exactRounds, rounds           int
		isFinalist, wasCutShort       bool
		err                           error
		wantCaveat, wantNoneConfirmed bool
	}{
		"finished":           {0, 4, false, false, nil, false, false},
		"four rounds":        {0, 4, true, true, nil, true, false},
		"three rounds":       {0, 3, true, true, nil, true, true},
		"no finalist":        {0, 4, false, true, nil, true, true},
		"a trial was ended":  {0, 3, true, false, errOutOfTime, true, true},
		"two rounds of two":  {2, 2, true, true, nil, true, false},
		"four rounds of six": {6, 4, true, true, nil, true, false},
	} {
		s := steadySearch(nil)
		d := s.enter([]Candidate{given("-Da")})[0]
		for range c.rounds {
			s.runRound("", []*side{d})
		}
		d.isFinalist = c.isFinalist
		s.exactRounds = c.exactRounds
		s.wasCutShort = c.wasCutShort
		s.err = c.err
		e := &Experiment{baseTrials: []*trial{lasting(10)}}
		o := e.outcome(s)
		hasCaveat := strings.Contains(strings.Join(o.Comparison.Caveats, " "), "time was too short")
		isNoneConfirmed := strings.Contains(o.Comparison.Advice, "Confirming one candidate takes 80 s.")
		if hasCaveat != c.wantCaveat || isNoneConfirmed != c.wantNoneConfirmed {
			t.Errorf("%s: %s %q", name, o.Comparison.Advice, o.Comparison.Caveats)
		}
		if !strings.Contains(strings.Join(o.Comparison.Caveats, " "), "Throughput was not measured") {
			t.Errorf("%s: no caveat says that the score is missing", name)
		}
		if (len(o.Finalists) == 2) != c.isFinalist {
			t.Errorf("%s: %d sides are finalists", name, len(o.Finalists))
		}
	}
}

func TestWithoutCandidatesTheOnlyCaveatIsForAJVMThatNeverCollected(t *testing.T) {
	for pauses, want := range map[*result.Pauses][]string{nil: {"never collected"}, {}: nil} {
		s := newSearch(bench{}, advice.NoGoal, 0)
		s.add(s.base, &trial{run: &result.Run{Pauses: pauses}})
		e := &Experiment{Command: []string{"./test.sh"}, baseTrials: s.base.trials}
		c := e.outcome(s).Comparison
		if !strings.Contains(c.Advice, "no flags to try") || !saysExactly(c.Caveats, want...) {
			t.Errorf("%s %q", c.Advice, c.Caveats)
		}
	}
}
