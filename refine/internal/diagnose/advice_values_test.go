package diagnose

import (
	"strconv"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// situationChange alters one thing about what [plainSituation] returns.
type situationChange func(*situation)

func changedSituation(part periods.Part, changes ...situationChange) *situation {
	s := plainSituation(part)
	for _, change := range changes {
		change(s)
	}
	s.flags = jvmflags.Of(s.run)
	s.jvm = s.describeJVM()
	return s
}

func recordedFlag(name jvmflags.Name, value string, isSetByUser bool) situationChange {
	return func(s *situation) {
		s.run.Config.Flags = map[string]string{string(name): value}
		if isSetByUser {
			s.run.Config.SetByUser = []string{string(name)}
		}
	}
}

func recordedBudget(percent int, isSetByUser bool) situationChange {
	return recordedFlag(jvmflags.G1RSetUpdatingPauseTimePercent, strconv.Itoa(percent), isSetByUser)
}

func loggedBudget(ms float64) situationChange { return func(s *situation) { s.fullBudgetMs = ms } }

func usingOfBudget(share float64) situationChange {
	return func(s *situation) { s.totals.Budget.Ms = share * s.totals.Budget.BudgetMs }
}

func withZones(s *situation) { useZones(s, 10) }

// A plain log's budget of 60 ms is 30% of the default goal.
func TestTheBudgetIsLoweredToAThirdOfWhatPausesUseAndRaisedThreefold(t *testing.T) {
	for name, c := range map[string]struct {
		budget                situationChange
		used, lowered, raised float64
		isSetByUser           bool
	}{
		"the default":               {loggedBudget(20), 0.9, 10 * 0.9 / 3, 30, false},
		"half used":                 {loggedBudget(60), 0.5, 30 * 0.5 / 3, 60, true},
		"more than used up":         {loggedBudget(30), 1.5, 15 / 3, 45, true},
		"perhaps a short goal":      {loggedBudget(4), 0.1, 1, 30, true},
		"a recorded small budget":   {recordedBudget(6, false), 1, 6 / 3, 18, true},
		"a recorded default":        {recordedBudget(10, false), 0.6, 10 * 0.6 / 3, 30, false},
		"the user sets the default": {recordedBudget(10, true), 0.6, 10 * 0.6 / 3, 30, true},
	} {
		s := changedSituation(periods.PauseTime, c.budget, usingOfBudget(c.used))
		checkEqual(t, name, []float64{lowerBudget.value(s), raiseBudget.value(s)}, []float64{c.lowered, c.raised})
		checkEqual(t, name, s.isBudgetSetByUser(), c.isSetByUser)
	}
	s := changedSituation(periods.PauseTime, loggedBudget(1000), usingOfBudget(0.9))
	checkEqual(t, "a budget is at most the whole goal", lowerBudget.value(s), 100*0.9/3)
}

func TestATimeWithoutPausesGoesByTheBudgetOfTheRestOfTheRun(t *testing.T) {
	s := plainSituation(periods.Workers)
	s.totals = new(periods.Totals)
	checkEqual(t, "without pauses", s.budget().MeanBudgetMs(), 20)
	s.totals.Budget = periods.Budget{Count: 1, BudgetMs: 7}
	checkEqual(t, "with one", s.budget().MeanBudgetMs(), 7)
}

func TestConditionsThatDecideBetweenSimilarSituations(t *testing.T) {
	const pauses, application, workers = periods.PauseTime, periods.Application, periods.Workers
	unused := usingOfBudget(0.4)
	noCollections := func(s *situation) { s.totals.Collections = 0 }
	noBudget := func(s *situation) { s.totals.Budget = periods.Budget{} }
	frequent := func(s *situation) { setGap(s, 400) }
	final := func(s *situation) { s.totals.Stats.Mutators.Ms, s.totals.Stats.FinalMutatorMs = 100, 100 }
	fewDirtyCards := func(s *situation) { s.totals.Cards.PendingWallMs = 900 }
	saturated := func(s *situation) { s.totals.Control.Saturated = 100 }
	unknownWorkers := func(s *situation) { s.run.Config.RefinementWorkers = nil }
	farOver := func(s *situation) { s.totals.Budget.FarOver, s.totals.Budget.ExcessMs = 5, 500 }
	noBacklog := func(s *situation) { s.run.Backlog = nil }
	zonesUnlogged := func(s *situation) { s.run.Controller.Zones = nil }
	byTarget := func(s *situation) { s.run.Design = result.DesignTarget }
	for i, c := range []struct {
		advice    *advice
		situation *situation
		want      bool
	}{
		{raiseBudget, changedSituation(application, unused), true},
		{raiseBudget, changedSituation(application, withZones), false},
		{raiseBudget, changedSituation(workers, unused), false},
		{raiseBudget, changedSituation(workers, unused, noCollections), true},
		{raiseBudget, changedSituation(workers, noBudget), false},
		{growYoung, changedSituation(application, frequent, final), true},
		{growYoung, changedSituation(application, final), false},
		{growYoung, changedSituation(application, frequent), false},
		{growYoung, changedSituation(pauses, fewDirtyCards), false},
		{enableWorkers, changedSituation(application, fewDirtyCards), true},
		{enableWorkers, changedSituation(pauses, fewDirtyCards), false},
		{addWorkers, changedSituation(pauses, saturated, final), true},
		{addWorkers, changedSituation(pauses, saturated, unknownWorkers), false},
		{addWorkers, changedSituation(pauses, saturated, fewDirtyCards), false},
		{addWorkers, changedSituation(pauses, saturated, unused), false},
		{addWorkers, changedSituation(application, saturated, unused), true},
		{widenZones, changedSituation(workers, withZones, zonesUnlogged), true},
		{widenZones, changedSituation(workers, withZones, farOver), false},
		{widenZones, changedSituation(workers, withZones, noBacklog), false},
		{widenZones, changedSituation(workers, withZones, byTarget), false},
	} {
		if c.advice.fits(c.situation) != c.want {
			t.Errorf("case %d, %s: want %v", i, c.advice.option.ID, c.want)
		}
	}
}

// The budget is 20 ms, and a buffer has 256 cards. At 2,500 cards/ms that is 195.3 buffers, and at 5,000 it is 390.6.
func TestZonesAreWidenedByTheMeasuredRateIfThatIsFaster(t *testing.T) {
	for cardsPerMs, want := range map[float64]float64{1000: 200, 5000: 400} {
		s := changedSituation(periods.Workers, withZones)
		s.run.Backlog.AtPause = &result.Spread{Mean: 5 * cardsPerMs}
		s.run.CardCost = &result.CardCost{MeanMs: 5}
		checkEqual(t, "buffers", widenZones.value(s), want)
	}
}

func TestTheLogOrARecordingCanShowTheUsersSettings(t *testing.T) {
	const part = periods.Workers
	fixedInLog := func(s *situation) { s.HasFixedZones = true }
	adaptive := recordedFlag(jvmflags.G1UseAdaptiveConcRefinement, "true", true)
	checkEqual(t, "zones", widenZones.isUserSetting(changedSituation(part, withZones)), false)
	checkEqual(t, "fixed zones", widenZones.isUserSetting(changedSituation(part, withZones, fixedInLog)), true)
	checkEqual(t, "adaptive zones", widenZones.isUserSetting(changedSituation(part, withZones, adaptive)), true)

	regionsInLog := func(s *situation) { s.RegionBytes = calc.Known[uint64](1 << 20) }
	regionsRecorded := recordedFlag(jvmflags.G1HeapRegionSize, "1048576", false)
	checkEqual(t, "regions", changedSituation(part).isRegionSizeKnown(), false)
	checkEqual(t, "logged regions", changedSituation(part, regionsInLog).isRegionSizeKnown(), true)
	checkEqual(t, "recorded regions", changedSituation(part, regionsRecorded).isRegionSizeKnown(), true)

	threadsRefine := func(s *situation) { saturate(s, 0) }
	checkEqual(t, "refinement is off", enableWorkers.hasOpposite(changedSituation(part)), true)
	checkEqual(t, "only the workers are", enableWorkers.hasOpposite(changedSituation(part, threadsRefine)), false)
	checkEqual(t, "JDK 17 has no such flag", enableWorkers.hasOpposite(changedSituation(part, withZones)), false)
}
