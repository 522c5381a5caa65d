package diagnose

import (
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

func stepIDs(steps []*step) []string {
	var ids []string
	for _, s := range steps {
		ids = append(ids, s.id)
	}
	return ids
}

func TestThePlanGoesFromRepairsToCuresToTradesToTidying(t *testing.T) {
	// The GC dirties the given share of the cards, and pauses are 900 ms apart.
	for _, c := range []struct {
		gcMadeShare float64
		knowsFields bool
		want        []string
	}{
		{0.5, false, []string{"tenure-sooner", "write-less", "grow-young"}},
		{0.5, true, []string{"write-less", "tenure-sooner", "grow-young"}},
		{0.49, false, []string{"write-less", "grow-young", "tenure-sooner"}},
	} {
		s := plainSituation(periods.PauseTime)
		s.costlyParts = []periods.Part{periods.PauseTime}
		s.totals.Stats.GCMade, s.totals.Stats.Dirtied = c.gcMadeShare, 1-c.gcMadeShare
		s.totals.Cards.StarvedMs = 1000
		if c.knowsFields {
			s.run.Stores = []result.Store{storeTo("next", 0.9)}
		}
		plan := s.makePlan([]*finding{{rule: obsoleteFlag}, {rule: threadCreationFailed}})
		last := []string{"more-cpu", "test-flags", "lower-budget", "replace-flags"}
		checkEqual(t, "plan", stepIDs(plan), slices.Concat([]string{"raise-thread-limit"}, c.want, last))
	}
}

// The run's pauses take 201 ms on average, so a larger young generation would lengthen pauses that miss their goal.
func TestARiskyTradeComesAfterOtherTradesButBeforeMoreCPU(t *testing.T) {
	s := plainSituation(periods.PauseTime)
	s.costlyParts = []periods.Part{periods.PauseTime}
	s.totals.Cards.StarvedMs = 1000
	s.Steady.Cards.PauseLengthMs = 201 * s.Steady.Cards.Pauses
	checkEqual(t, "plan", stepIDs(s.makePlan(nil)),
		[]string{"write-less", "lower-budget", "grow-young", "more-cpu", "test-flags"})
}

// The options for pauses are added first, and both are trades. The one for application threads is a cure.
func TestACureIsAmongTheTestedOptionsEvenIfItIsForALesserPart(t *testing.T) {
	s := changedSituation(periods.PauseTime, withSaturatedWorkers)
	s.parts[periods.Application] = partOutcome{over: []*periods.Totals{s.totals}, weight: 1.5}
	s.costlyParts = []periods.Part{periods.PauseTime, periods.Application}
	plan := s.makePlan(nil)
	checkEqual(t, "plan", stepIDs(plan),
		[]string{"add-workers", "write-less", "grow-young", "test-flags", "lower-budget", "upgrade"})
	checkEqual(t, "tries", plan[3].tries, [][]string{{"-XX:G1ConcRefinementThreads=4"}, {"-XX:NewSize=200m"}})
}

func TestAStepAnswersTheWarningsOfEveryPartThatItIsFor(t *testing.T) {
	s := plainSituation(periods.Application)
	s.parts[periods.Workers] = partOutcome{over: []*periods.Totals{s.totals}, weight: 1.5}
	s.costlyParts = []periods.Part{periods.Application, periods.Workers}
	findings := []*finding{
		{rule: mutatorRefinement, severity: result.SeverityCritical},
		{rule: refinementCost, severity: result.SeverityWarning},
		{rule: workersSaturated, severity: result.SeverityInfo},
		{rule: ignoredYoungSize, severity: result.SeverityInfo},
	}
	got := map[string][]string{}
	plan := s.makePlan(findings)
	for _, step := range planResult(plan, findings) {
		got[step.ID] = step.FindingIDs
	}
	both := []string{"mutator-refinement", "refinement-cost"}
	checkEqual(t, "answers", got, map[string][]string{
		"move-young-size": {"ignored-young-size"}, "write-less": both, "raise-budget": both, "test-flags": both,
		"upgrade": {"mutator-refinement"}, "measure-cpu": {"refinement-cost"},
	})
	checkEqual(t, "order", stepIDs(plan),
		[]string{"move-young-size", "write-less", "raise-budget", "test-flags", "upgrade", "measure-cpu"})
	checkEqual(t, "a shared step is worded for the worse part", plan[1].in.part, periods.Application)
}

func TestRemovingAnIgnoredFlagComesEvenAfterMeasuring(t *testing.T) {
	s := plainSituation(periods.Workers)
	s.costlyParts = []periods.Part{periods.Workers}
	checkEqual(t, "plan", stepIDs(s.makePlan([]*finding{{rule: obsoleteFlag}})),
		[]string{"write-less", "raise-budget", "test-flags", "measure-cpu", "replace-flags"})
}

func TestASituationCoversOnlyTheTimeInWhichItsPartIsOver(t *testing.T) {
	a := runOfSegments(10, 20, 40)
	a.parts[periods.Workers].over = a.Segments[1:]
	checkEqual(t, "seconds", a.situationOf(periods.Workers, nil).totals.Seconds, 20+40)
}

func TestACureIsOnlyATestIfItUndoesTheUsersChoice(t *testing.T) {
	for _, c := range []struct {
		isUserSetting, hasOpposite, cures, wantTestOnly bool
		want                                            rank
	}{
		{false, false, false, false, rankTrade}, {false, true, true, false, rankCure},
		{true, false, true, false, rankCure}, {true, true, true, true, rankTrade},
	} {
		is := func(answer bool) func(*situation) bool { return func(*situation) bool { return answer } }
		got := offered(plainSituation(periods.PauseTime), &advice{
			option: jvmflags.TenureSooner, fits: always,
			cures: is(c.cures), isUserSetting: is(c.isUserSetting), hasOpposite: is(c.hasOpposite),
		})
		if got.rank != c.want || got.isTestOnly != c.wantTestOnly || got.isUserSetting != c.isUserSetting {
			t.Errorf("%+v: %+v", c, got)
		}
		checkEqual(t, "the option's first value", got.flags, []string{"-XX:MaxTenuringThreshold=1"})
	}
}

func TestAdviceCanChooseItsOwnValue(t *testing.T) {
	got := offered(plainSituation(periods.PauseTime), &advice{
		option: jvmflags.TenureSooner, fits: always, isUserSetting: always,
		value: func(*situation) float64 { return 4 },
	})
	checkEqual(t, "flags", got.flags, []string{"-XX:MaxTenuringThreshold=4"})
}

func TestAKnobIsTurnedOnlyOneWay(t *testing.T) {
	s := plainSituation(periods.Workers)
	setRescanned(s, 0.9)
	if !isOffered(s, stopRefining) || !isOffered(s, raiseBudget) {
		t.Fatal("each must be offered when it is alone")
	}
	var p planner
	p.addOption(s, stopRefining)
	p.addOption(s, raiseBudget)
	p.addOption(s, stopRefining)
	if len(p.steps) != 1 || p.steps[0].option != jvmflags.StopRefining {
		t.Errorf("the plan has %d steps", len(p.steps))
	}
}

// The application threads are at twice their threshold, and raising the budget would relieve them.
func TestNoStepMovesCostToAPartThatIsFurtherOver(t *testing.T) {
	for weight, want := range map[float64]bool{2: true, 2.1: false} {
		s := plainSituation(periods.Application)
		s.parts[periods.PauseTime].weight = weight
		checkEqual(t, "offered", isOffered(s, raiseBudget), want)
	}
}

// The situation's own part is at twice its threshold.
func TestAStepThatLengthensPausesYieldsToTheirGoal(t *testing.T) {
	for name, c := range map[string]struct {
		option                  *jvmflags.Option
		goal                    string
		meanPauseMs, goalWeight float64
		want                    string
	}{
		"pauses meet the goal":       {jvmflags.GrowYoung, "", 200, 0, "safe"},
		"they miss it on average":    {jvmflags.GrowYoung, "", 201, 0, "risky"},
		"they miss it for cards":     {jvmflags.GrowYoung, "", 100, 1.9, "risky"},
		"that is the larger problem": {jvmflags.GrowYoung, "", 100, 2.1, "absent"},
		"they meet the user's goal":  {jvmflags.GrowYoung, "300", 250, 0, "safe"},
		"they miss the user's goal":  {jvmflags.GrowYoung, "50", 51, 0, "absent"},
		"the step lengthens none":    {jvmflags.TenureSooner, "50", 51, 2.1, "safe"},
	} {
		s := plainSituation(periods.Application)
		s.run.Config.Flags = map[string]string{"MaxGCPauseMillis": c.goal}
		s.Steady.Cards.PauseLengthMs = s.Steady.Cards.Pauses * c.meanPauseMs
		if c.goalWeight > 0 {
			s.parts[periods.Goal] = partOutcome{over: []*periods.Totals{s.totals}, weight: c.goalWeight}
		}
		step := offered(s, &advice{option: c.option, fits: always, cures: always, isUserSetting: always})
		var got string
		switch {
		case step == nil:
			got = "absent"
		case step.isRisky && step.rank == rankRiskyTrade:
			got = "risky"
		case !step.isRisky && step.rank == rankCure:
			got = "safe"
		}
		checkEqual(t, name, got, c.want)
	}
}

func TestTheStepsThatAreNoFlags(t *testing.T) {
	throttled := func(share float64) func(*situation) {
		return func(s *situation) { s.run.CPU = &result.CPU{ThrottledShare: new(share)} }
	}
	// The JVM has 2 workers, and they are saturated.
	withCPUs := func(cpus float64) func(*situation) {
		return func(s *situation) {
			saturate(s, 1000)
			s.scale.CPUs = cpus
		}
	}
	// Cards take 2,000 ms of the pauses, of which a quarter is 500 ms.
	starved := func(s *situation) { s.totals.Cards.StarvedMs = 500 }
	hardlyStarved := func(s *situation) { s.totals.Cards.StarvedMs = 499 }
	starvedByQuota := func(s *situation) {
		starved(s)
		throttled(0.1)(s)
	}
	type ranks = map[string]rank
	upgrade := ranks{"upgrade": rankUpgrade}
	for name, c := range map[string]struct {
		part   periods.Part
		change func(*situation)
		want   ranks
	}{
		"a quota":                {periods.Goal, throttled(0.1), ranks{"more-cpu": rankCure}},
		"hardly a quota":         {periods.Goal, throttled(0.09), ranks{}},
		"a quota on workers":     {periods.Workers, throttled(0.5), ranks{"measure-cpu": rankMeasure}},
		"measured workers":       {periods.Workers, func(s *situation) { s.totals.CPU.ElapsedMs = 100_000 }, ranks{}},
		"starved pauses":         {periods.Goal, starved, ranks{"more-cpu": rankMoreCPU}},
		"starved by a quota":     {periods.Goal, starvedByQuota, ranks{"more-cpu": rankCure}},
		"which are not at issue": {periods.Application, starved, upgrade},
		"hardly starved pauses":  {periods.PauseTime, hardlyStarved, ranks{}},
		"no CPU for a worker": {
			periods.Application, withCPUs(2), ranks{"more-cpu": rankMoreCPU, "upgrade": rankUpgrade},
		},
		"one worker on one CPU": {periods.Application, func(s *situation) {
			withCPUs(1)(s)
			s.run.Config.RefinementWorkers = new(uint64(1))
		}, ranks{"more-cpu": rankMoreCPU, "upgrade": rankUpgrade}},
		"a CPU for a worker": {periods.Application, withCPUs(3), upgrade},
		"unknown CPUs":       {periods.Application, withCPUs(0), upgrade},
		"unknown workers": {periods.Application, func(s *situation) {
			withCPUs(0.5)(s)
			s.run.Config.RefinementWorkers = nil
		}, upgrade},
		"workers keep up": {periods.Application, func(s *situation) { s.scale.CPUs = 2 }, upgrade},
		"JDK 25":          {periods.Application, func(s *situation) { useRelease(s.analysis, 25) }, upgrade},
		"JDK 26":          {periods.Application, func(s *situation) { useRelease(s.analysis, 26) }, ranks{}},
		"sweeps":          {periods.Application, func(s *situation) { s.run.Design = result.DesignSweeps }, ranks{}},
	} {
		s := plainSituation(c.part)
		c.change(s)
		var p planner
		p.addOtherSteps(s)
		got := ranks{}
		for _, step := range p.steps[1:] { // write-less is always the first
			got[step.id] = step.rank
		}
		checkEqual(t, name, got, c.want)
	}
}

func TestTheFirstTwoOptionsAreTestedUnlessTheyHaveTheirOwnCommand(t *testing.T) {
	for name, c := range map[string]struct {
		isTestOnly []bool
		wantTest   bool
		wantTries  [][]string
	}{
		"no option":     {nil, true, nil},
		"three options": {[]bool{false, false, false}, true, [][]string{{"a"}, {"b"}}},
		"one test":      {[]bool{true, false, false}, true, [][]string{{"b"}}},
		"two tests":     {[]bool{true, true, false}, false, nil},
	} {
		p := planner{steps: []*step{{id: writeLessID}}}
		for i, isTestOnly := range c.isTestOnly {
			flags := []string{"abc"[i : i+1]}
			p.steps = append(p.steps, &step{option: jvmflags.GrowYoung, flags: flags, isTestOnly: isTestOnly})
		}
		p.addTest([]*situation{plainSituation(periods.Workers)})
		last := p.steps[len(p.steps)-1]
		checkEqual(t, name, last.id == testFlagsID, c.wantTest)
		checkEqual(t, name, last.tries, c.wantTries)
	}
}

func TestLateStepsAreSecondaryOnlyAfterOthersAndATestGivesNoFlags(t *testing.T) {
	in := plainSituation(periods.Application)
	flags := []string{"-XX:+Flag"}
	plan := []*step{
		{id: upgradeID, in: in, rank: rankTestFlags, flags: flags},
		{id: upgradeID, in: in, rank: rankFurtherOption, flags: flags, isTestOnly: true},
	}
	got := planResult(plan, nil)
	checkEqual(t, "flags", [][]string{got[0].Flags, got[1].Flags}, [][]string{flags, {}})
	checkEqual(t, "secondary", []bool{got[0].IsSecondary, got[1].IsSecondary}, []bool{false, true})
	checkEqual(t, "alone", planResult(plan[1:], nil)[0].IsSecondary, false)
}

func TestAStepWithoutFlagsHasAnEmptyList(t *testing.T) {
	got := planResult([]*step{{id: upgradeID}}, nil)[0]
	checkEqual(t, "flags", got.Flags, []string{})
}
