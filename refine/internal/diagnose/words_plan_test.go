package diagnose

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// checkStep checks the text and the trade-off of a step against patterns, and its command exactly.
func checkStep(t *testing.T, s *step, want result.Step) {
	t.Helper()
	got := describeStep(s)
	checkWords(t, s.id, []string{got.Text, got.Price}, want.Text, want.Price)
	checkEqual(t, s.id, got.Command, want.Command)
}

func TestWhatTheStepsThatAreNoFlagsSay(t *testing.T) {
	s := changedSituation(periods.Application)
	ignoring("UseBiasedLocking", "G1ConcRefinementRedZone")(s.analysis)
	setFrom("environment", "MaxNewSize")(s.analysis)
	for id, want := range map[string]result.Step{
		"raise-thread-limit": {Text: "Raise the limit on threads (ulimit -u, … pids.max)….", Price: "none"},
		"move-young-size":    {Text: "Move MaxNewSize to the java command line….", Price: "none"},
		"replace-flags":      {Text: "Remove G1ConcRefinementRedZone, which a later JDK refuses….", Price: "none"},
		"upgrade":            {Text: "Move to JDK 26 or later….", Price: "an upgrade of the JDK"},
		"measure-cpu": {
			Text: "Measure the workers' real CPU time. This log has only their elapsed time….", Price: "none",
			Command: "g1refine record -o recording.log --pid PID --for 60s",
		},
		"test-flags": {
			Text: "Let tune search for flags that help…. COMMAND is….", Price: "none",
			Command: "g1refine tune -o tune-results -- COMMAND",
		},
	} {
		checkStep(t, &step{id: id, in: s}, want)
	}
	checkStep(t, &step{id: "test-flags", in: s, tries: [][]string{{"-Xa", "-Xb"}, {"-Xc"}}}, result.Step{
		Text: "Test the flags above…. COMMAND is…. Without --try, tune searches other flags too.", Price: "none",
		Command: "g1refine tune -o tune-results --try='-Xa -Xb' --try='-Xc' -- COMMAND",
	})
}

func TestMoreCPUNamesAQuotaOrElseWhoWaits(t *testing.T) {
	check := func(text string, changes ...situationChange) {
		t.Helper()
		s := &step{id: "more-cpu", in: changedSituation(periods.PauseTime, changes...)}
		checkStep(t, s, result.Step{Text: text, Price: "more hardware"})
	}
	starved := func(s *situation) { s.totals.Cards.StarvedMs = 1000 }
	saturated := func(s *situation) { s.totals.Control.Saturated = 100 }
	twoCPUs := func(s *situation) { s.scale.CPUs = 2 }
	throttled := func(s *situation) { s.run.CPU = &result.CPU{ThrottledShare: new(0.3)} }
	check("Raise the container's CPU quota. The JVM was throttled in 30% of the quota's periods.", starved, throttled)
	check("Give the JVM more CPUs…. Its GC threads have to wait for a CPU during pauses.", starved)
	check("Give the JVM more CPUs…. The refinement workers cannot keep up….", saturated, twoCPUs)
}

func TestWritingLessNamesUpToThreeFieldsOrSaysHowToFindThem(t *testing.T) {
	check := func(text, command string, stores ...result.Store) {
		t.Helper()
		s := changedSituation(periods.Workers)
		blaming(stores...)(s.analysis)
		want := result.Step{Text: text, Command: command, Price: "a change to the application's code"}
		checkStep(t, &step{id: "write-less", in: s}, want)
	}
	check("Write fewer references to Node.a (40% of the cards), Node.b (30% …) and Node.c (15% …). For example….", "",
		storeTo("a", 0.4), storeTo("b", 0.3), storeTo("c", 0.15), storeTo("d", 0.12))
	check("Write fewer references to Node.a (60% of the cards) and Node.b (10% of the cards). For example….", "",
		storeTo("a", 0.6), storeTo("b", 0.1), storeTo("c", 0.099))
	var scattered []result.Store
	for _, field := range strings.Fields("a b c d e f g") {
		scattered = append(scattered, storeTo(field, 0.08))
	}
	check("Write fewer references to Node.a (8% of the cards). For example….", "", scattered...)

	check("Look again, for longer…. Those in this recording explain only 49% of the cards….",
		"g1refine blame --pid PID --for 60s", storeTo("a", 0.49))
	const (
		find  = "Find the fields of your application…. That removes the cost…."
		blame = "g1refine blame --pid PID --for 10s"
	)
	check(find, blame)
	uncertain := storeTo("a", 0.5)
	uncertain.Margin = 0.6
	check(find, blame, uncertain)
}

// checkOption checks the text of the step that a piece of advice becomes in a situation.
func checkOption(t *testing.T, adv *advice, s *situation, pattern string) {
	t.Helper()
	step := offered(s, adv)
	if step == nil {
		t.Fatalf("%s is not offered", adv.option.ID)
	}
	checkText(t, adv.option.ID, describeStep(step).Text, pattern)
}

func TestAnOptionHasItsTradeOffAndACommandOnlyIfItIsATest(t *testing.T) {
	s := &step{option: jvmflags.StopRefining, in: changedSituation(periods.Workers), flags: []string{"-Xa", "-Xb"}}
	const advice = "Switch concurrent refinement off. It saves little pause time here…."
	checkStep(t, s, result.Step{Text: advice, Price: "pauses may get longer"})
	s.isRisky = true
	checkStep(t, s, result.Step{Text: advice, Price: "pauses may get longer, and many are over 200 ms already"})
	s.isRisky, s.isUserSetting, s.isTestOnly = false, true, true
	checkStep(t, s, result.Step{
		Text:  "Your flags switch concurrent refinement on. …. Only a test … whether switching it off is better.",
		Price: "pauses may get longer", Command: "g1refine tune -o tune-results --try='-Xa -Xb' -- COMMAND",
	})
}

// The young generation is 50 MB, and a fifth of the heap is 200 MB.
func TestALargerYoungGenerationWarnsOfTheFlagsThatCouldHoldItBack(t *testing.T) {
	const (
		advice  = "Enlarge the young generation from about 50 MB to 200 MB. Pauses then come less often…."
		setting = " Your flags set its present size…."
	)
	check := func(pattern string, changes ...situationChange) {
		t.Helper()
		checkOption(t, growYoung, changedSituation(periods.PauseTime, changes...), pattern)
	}
	check(advice + " Remove any smaller -Xmn or -XX:MaxNewSize, and make sure that -Xms is larger than this.")
	check(advice+" Remove any smaller -Xmn or -XX:MaxNewSize.",
		func(s *situation) { s.InitialHeap = calc.Known[uint64](512 << 20) })
	check(advice, recordedFlag("MaxNewSize", "629145600", false))
	check(advice+setting+" These flags replace -Xmn, if you use that.", recordedFlag("MaxNewSize", "52428800", true))
	check("… from about 80 MB to 200 MB. …."+setting, recordedFlag("NewSize", "83886080", true))
}

func TestWhatIsSaidOfTheOptionsThatMakeFewerOrCheaperCards(t *testing.T) {
	check := func(adv *advice, pattern string, changes ...situationChange) {
		t.Helper()
		checkOption(t, adv, changedSituation(periods.PauseTime, changes...), pattern)
	}
	const promote = "Promote surviving objects sooner. Each pause rescans…."
	check(tenureSooner, promote+" The flag is …, and 0 is worth trying too.", withGCMadeShare(0.5))
	check(tenureSooner, promote+" Your present threshold….",
		withGCMadeShare(0.5), recordedFlag("MaxTenuringThreshold", "1", true))
	check(shrinkCards, "Make cards smaller. …. Your present card size….",
		withWastedRefining, recordedFlag("GCCardSizeInBytes", "1024", true))
	check(growRememberedSets, "Give remembered sets room…. …. Your present limit saves memory….",
		withCoarseSets, recordedFlag("G1RSetRegionEntries", "64", true))

	const regions = "Use larger heap regions. With fewer regions…."
	check(growRegions, regions+" This assumes that you have not set a larger region size….", withCoarseSets)
	check(growRegions, regions, withCoarseSets, func(s *situation) { s.RegionBytes = calc.Known[uint64](1 << 20) })
	check(growRegions, regions+" Your present region size….",
		withCoarseSets, recordedFlag("G1HeapRegionSize", "1048576", true))
}

// The pauses' mean budget is 20 ms. Their largest one, which shows the goal, is changed where a case needs it.
func TestAChangeOfTheBudgetNamesThePresentOneAndAGoalThatItAssumes(t *testing.T) {
	const (
		lower   = "Make G1 refine more cards between pauses…. It now leaves each pause 20 ms of dirty cards to scan."
		raise   = "Let G1 leave more dirty cards to the pauses…. It now leaves each pause 20 ms of dirty cards to scan."
		yours   = "Your flags make G1 leave each pause 20 ms of dirty cards to scan. "
		less    = yours + "That saves refinement work…. Only a test can show whether leaving less is better."
		more    = yours + "That keeps pauses short…. Only a test can show whether leaving more is better."
		assumed = " The flag is a percentage of the pause goal, and this value assumes the default goal of 200 ms."
	)
	check := func(lowered, raised string, changes ...situationChange) {
		t.Helper()
		changes = append(changes, usingOfBudget(0.8))
		checkOption(t, lowerBudget, changedSituation(periods.PauseTime, changes...), lowered)
		checkOption(t, raiseBudget, changedSituation(periods.Workers, changes...), raised)
	}
	check(lower, raise, loggedBudget(19))
	check(less+assumed, more+assumed, loggedBudget(30))
	check(less, more, loggedBudget(30), recordedBudget(15, true))

	for budgetMs, want := range map[float64]string{0: "no dirty cards at all", 1: "0.01 ms of dirty cards to scan"} {
		s := plainSituation(periods.Workers)
		s.totals.Budget.BudgetMs = budgetMs
		checkEqual(t, "budget", s.budgetPhrase(), want)
	}
}

func TestWhatIsSaidOfTheOptionsForWorkersAndZones(t *testing.T) {
	check := func(adv *advice, pattern string, changes ...situationChange) {
		t.Helper()
		checkOption(t, adv, changedSituation(periods.Application, changes...), pattern)
	}
	check(enableWorkers, "Let refinement workers run…. Your flags allow none….", withoutWorkers, refiningOneCard)
	check(enableWorkers, "Your flags switch concurrent refinement off. …. … whether switching it on is better.",
		withoutWorkers)
	check(addWorkers, "Allow 4 refinement workers in place of 2. …. Your present limit saves their CPU time….",
		withSaturatedWorkers, recordedFlag("G1ConcRefinementThreads", "2", true),
		func(s *situation) { s.scale.CPUs = 6 })

	const until20 = " These flags must be removed again from JDK 20."
	check(freeZones, "Your flags fix the refinement zones…. …. … whether letting G1 adapt the zones is better. "+
		"To keep that, remove the flags that set the zones.", withFixedZones)
	check(widenZones, "Let more dirty cards queue up…. Pauses have time to spare for them."+until20, withZones)
	check(widenZones,
		"… make refinement start early. …. … whether letting more dirty cards queue up is better."+until20,
		withFixedZones)
}
