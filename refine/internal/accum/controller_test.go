package accum

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheTwoCostLinesOfJDK17AreJoinedInEitherOrder(t *testing.T) {
	times := lineAt(1, "GC(3) Concurrent refinement times: Logged Cards Scan time goal: 18.00ms "+
		"Logged Cards Scan time: 3.00ms HCC time: 2.00ms")
	zones := lineAt(1, "GC(3) Updating Refinement Zones: logged cards scan time: 3.000ms, processed cards: 700, "+
		"goal time: 18.000ms")
	for _, lines := range []string{times + zones, zones + times} {
		c := collectionOf(t, threads("Hot Card Cache", 9, 9), lines)
		want(t, "the pending cards", c.Found.Pointer(), 700)
		want(t, "their time", c.PendingCardsMs.Pointer(), 3)
		want(t, "the budget", c.BudgetMs.Pointer(), 18)
		want(t, "the hot card cache", c.HotCardsMs.Pointer(), 2)
		wantEqual(t, "the line to point to", c.Place.Line, 3)
		wantEqual(t, "lacking a target", c.LacksTarget, false)
		wantEqual(t, "having zones", c.HasZones, true)
		wantEqual(t, "counting buffers", c.CountsBuffers, false)
		wantEqual(t, "the basis", c.PendingBasis, result.CardBasisLogged)
	}
}

func TestOfTheTwoCostLinesOfJDK17TheLaterGivesTheTimes(t *testing.T) {
	c := collectionOf(t, zonesCost, lineAt(1, "GC(3) Updating Refinement Zones: logged cards scan time: 3.004ms, "+
		"processed cards: 700, goal time: 17.996ms"))
	want(t, "the pending cards' time", c.PendingCardsMs.Pointer(), 3.004)
	want(t, "the budget", c.BudgetMs.Pointer(), 17.996)
}

func TestFromJDK20APauseWithoutATargetIsMarked(t *testing.T) {
	c := collectionOf(t, lineAt(1, "GC(3) GC refinement: goal: 18446744073709551615 + 0 / 20.00ms, "+
		"actual: 5 / 1.00ms, HCC: 0 / 0.00ms"))
	wantEqual(t, "lacking a target", c.LacksTarget, true)
	wantUnknown(t, "the target", c.Target.Pointer())
	ofJDK26 := lineAt(1, "GC(3) GC refinement: goal: %s / 20.00ms, actual: 354 / 0.25ms,", noValue)
	wantEqual(t, "lacking one in JDK 26", collectionOf(t, ofJDK26).LacksTarget, true)
}

func TestTheHotCardCacheCanUseUpTheBudget(t *testing.T) {
	c := collectionOf(t,
		"[1.000s] GC(3) Adjust concurrent refinement thresholds (scanning the HCC expected to take longer than "+
			"Update RS time goal).Update RS time goal: 20.00ms Scan HCC time: 27.50ms\n",
		"[1.000s] GC(3) Updating Refinement Zones: update_rs time: 92.000ms, update_rs buffers: 203, "+
			"update_rs goal time: 0.000ms\n")
	want(t, "the budget that was left", c.BudgetMs.Pointer(), 0)
	want(t, "the full budget", c.FullBudgetMs.Pointer(), 20)
	want(t, "the hot card cache", c.HotCardsMs.Pointer(), 27.5)
}

func TestAPauseIsJudgedByTheZonesBeforeIt(t *testing.T) {
	o := accumulate(t, `
[0.001s] Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8
[1.000s] GC(0) Updated Refinement Zones: green: 5, yellow: 15, red: 25
`+youngPause(1, 0, 10)+youngPause(2, 1, 10))
	want(t, "the first target", o.collections()[0].Target.Pointer(), 10)
	want(t, "the second target", o.collections()[1].Target.Pointer(), 15)
	if *o.Controller.Zones != (result.Zones{Green: 5, Yellow: 15, Red: 25}) || o.facts.HasFixedZones {
		t.Errorf("%+v", o.Controller.Zones)
	}
}

func TestDecisionsAreHeldToThePauseThatCame(t *testing.T) {
	wanted := func(atS float64, threads, backlog int, predictedMs float64) string {
		const line = "[%.3fs] Concurrent refinement: wanted %d, cards: %d, predicted: 5000, time: %.2fms\n"
		return fmt.Sprintf(line, atS, threads, backlog, predictedMs)
	}
	o := accumulate(t, "[0.000s] Using G1\n[0.000s] Concurrent Refinement Workers: 2\n"+
		"[0.100s] New pending cards target: 1000\n"+
		wanted(1.000, 0, 100, 2000)+ // The pause came after 400 ms, so the ratio is 5.
		wanted(1.100, 2, 899, 900)+ // 3
		wanted(1.200, 2, 900, 51)+ // 0.255
		wanted(1.300, 1, 2000, 50)+ // 0.5
		wanted(1.320, 2, 100, 320)+ // 4
		wanted(1.370, 2, 100, 30)+ // 1
		youngPause(1.5, 0, 100))
	d := o.collections()[0].Decisions
	want(t, "the decisions", &d.Count, 6)
	want(t, "the final ones", &d.Final, 2)
	want(t, "their time in force", &d.FinalMs, 20+30)
	want(t, "the others that wanted every worker", &d.AllWanted, 3)
	want(t, "those that left cards to application threads", &d.Handovers, 2)
	want(t, "the most workers wanted", &d.PeakWanted, 2)
	want(t, "the median ratio", d.NextGCRatio.Pointer(), (1+3)/2.0)
	want(t, "the time after the last decision", &d.Last.ActualMs, 30)
	want(t, "the time after the last that could act", &d.Decisive.ActualMs, 80)
	want(t, "the time after the lull", &d.Lull.ActualMs, 400)
	want(t, "the backlog after the lull", &d.AfterLull.Backlog, 899)
	want(t, "the run's ratio", o.Controller.NextGCRatio, 2)
	want(t, "the pauses that came early", o.Controller.CameEarly, 0)
	want(t, "the mean of the threads wanted", &o.Controller.WantedThreads.Mean, 9.0/6)
}

func TestWhichDecisionsHandCardsToApplicationThreads(t *testing.T) {
	// Nine tenths of the target count as having reached it. A decision is final within 50 ms.
	for _, c := range []struct {
		wanted, backlog, maxWorkers, target int
		predictedMs                         float64
		final, allWanted, handovers         float64
	}{
		{1, 900, 4, 1000, 50, 1, 0, 1},
		{1, 899, 4, 1000, 50, 1, 0, 0},
		{3, 900, 4, 1000, 51, 0, 0, 0},
		{4, 900, 4, 1000, 51, 0, 1, 1},
		{4, 900, 4, 1000, 50, 1, 0, 1},
		{4, 900, 0, 1000, 51, 0, 0, 0},
		{4, 900, 4, 0, 51, 0, 1, 0},
		{1, 1, 1, 1, 51, 0, 1, 1},
	} {
		d := collectionOf(t,
			lineAt(0, "Concurrent Refinement Workers: %d", c.maxWorkers),
			targetLine(0, 1), targetLine(0, c.target), // Only the last target counts.
			decisionLine(0.1, c.wanted, c.backlog, c.predictedMs),
		).Decisions
		if d.Final != c.final || d.AllWanted != c.allWanted || d.Handovers != c.handovers {
			t.Errorf("%+v gives %+v", c, d)
		}
	}
}

// The pause begins at 2 s. Each decision is known by its backlog.
func TestWhichDecisionsAreDecisiveAndWhichBeginALull(t *testing.T) {
	for name, c := range map[string]struct {
		log                       string
		decisive, lull, afterLull uint64
	}{
		"50 ms before the pause":     {decisionLine(1.9, 1, 1, 9) + decisionLine(1.95, 1, 2, 9), 2, 0, 0},
		"49 ms before":               {decisionLine(1.9, 1, 1, 9) + decisionLine(1.951, 1, 2, 9), 1, 0, 0},
		"only late ones":             {decisionLine(1.98, 1, 1, 9) + decisionLine(1.99, 1, 2, 9), 1, 0, 0},
		"a sleep of 125 ms":          {decisionLine(1, 1, 1, 9) + decisionLine(1.125, 1, 2, 9), 2, 1, 2},
		"one of 124 ms":              {decisionLine(1, 1, 1, 9) + decisionLine(1.124, 1, 2, 9), 2, 0, 0},
		"a sleep before a far pause": {decisionLine(1, 1, 1, 900) + decisionLine(1.125, 1, 2, 900), 2, 1, 2},
		"a lull after the decisive one": {
			decisionLine(1.9, 1, 1, 9) + decisionLine(1.96, 0, 2, 9) + decisionLine(1.97, 1, 3, 9), 1, 2, 3,
		},
		"none wanted at the end": {decisionLine(1, 1, 1, 9) + decisionLine(1.05, 0, 2, 9), 2, 0, 0},
	} {
		d := accumulate(t, c.log+youngPause(2.1, 0, 100)).collections()[0].Decisions
		if d.Decisive.Backlog != c.decisive || d.Lull.Backlog != c.lull || d.AfterLull.Backlog != c.afterLull {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestTheRunsRatioIsTheMedianOfItsPauses(t *testing.T) {
	var log string
	// Each pause begins 100 ms after its decision. A prediction of 0 is none, and is in no ratio.
	for id, predictedMs := range []float64{50, 100, 150, 201, 800} {
		atS := float64(id + 1)
		log += decisionLine(atS, 3, 7, 0) + decisionLine(atS, 1, 7, predictedMs) + youngPause(atS+0.2, id, 100)
	}
	o := accumulate(t, log)
	want(t, "the ratio", o.Controller.NextGCRatio, 150.0/100)
	want(t, "the pauses that were predicted", o.Controller.Predicted, 5)
	want(t, "those that came over twice as soon", o.Controller.CameEarly, 2)
	d := o.collections()[0].Decisions
	wantEqual(t, "the most workers wanted", d.PeakWanted, 3)
	wantEqual(t, "the decisions without a prediction", d.Unpredicted, 1)
	wantEqual(t, "the predicted cards", d.Last.PredictedCards, 5000)
	wantEqual(t, "the backlog's being an estimate", d.IsBacklogEstimated, false)
}

func TestADecisionInsideThePauseHasNoRatioAndNoTime(t *testing.T) {
	d := collectionOf(t, decisionLine(0.9, 1, 1, 30)).Decisions
	wantUnknown(t, "the ratio", d.NextGCRatio.Pointer())
	wantEqual(t, "its time in force", d.FinalMs, 0)
	wantEqual(t, "the time to the pause", d.Last.ActualMs, 0)
}

func TestHandoversThatNoPauseReportsAreCounted(t *testing.T) {
	handover := func(atS float64) string { return decisionLine(atS, 1, 1000, 10) }
	o := accumulate(t, lineAt(0, "New pending cards target: 9000")+lineAt(0, "New pending cards target: 1000")+
		handover(1)+youngPause(2, 0, 1)+handover(3)+handover(3.1)+fullGC(4, 1)+handover(5)+fullGC(6, 2)+handover(7))
	wantEqual(t, "the handovers", o.facts.UnreportedHandovers, 2+1+1)
	wantEqual(t, "the target", *o.Controller.TargetCards, result.Spread{Min: 1000, Mean: 5000, Max: 9000, Last: 1000})
	wantEqual(t, "the backlog's unit", *o.Backlog.Unit, "cards")
	reported := accumulate(t, targetLine(0, 1000)+handover(1)+costLine(2, 0, 1)+fullGC(3, 1))
	wantEqual(t, "those before a collection whose pause is not logged", reported.facts.UnreportedHandovers, 0)
}

func TestALongTimeWithoutAPauseKeepsEveryDecisionsCount(t *testing.T) {
	var log strings.Builder
	for i := range 1000 {
		log.WriteString(decisionLine(float64(i)/20, 1, 1, 40))
	}
	d := accumulate(t, log.String()+youngPause(50.1, 0, 100)).collections()[0].Decisions
	want(t, "the decisions", &d.Count, 1000)
	want(t, "their time in force", &d.FinalMs, 1000*50)
	wantEqual(t, "the lull, which a dropped decision does not make", d.Lull, record.Decision{})
}

func TestTheControllerHasOnlyWhatItsLinesShow(t *testing.T) {
	cards := new("cards")
	for log, wanted := range map[string]struct {
		controller result.Controller
		backlog    *result.Backlog
	}{
		zonesCost: {},
		targetLine(1, 0) + targetLine(2, 8): {
			controller: result.Controller{TargetCards: &result.Spread{Min: 0, Mean: 4, Max: 8, Last: 8}},
		},
		lineAt(1, "Unchanged pending cards target: %s", noValue): {},
		initialZones: {
			controller: result.Controller{Zones: &result.Zones{Green: 2, Yellow: 10, Red: 18}},
		},
		activation(0.5, 0) + youngPause(1, 0, 1): {backlog: &result.Backlog{Max: 10, Last: 10}},
		decisionLine(0.1, 2, 700, 9) + decisionLine(0.2, 1, 40, 9) + decisionLine(0.3, 1, 50, 9): {
			result.Controller{WantedThreads: &result.Spread{Min: 1, Mean: 1.333, Max: 2, Last: 1}},
			&result.Backlog{Unit: cards, Max: 700, Last: 50},
		},
	} {
		o := accumulate(t, log)
		wantEqual(t, "the controller of "+log, o.Controller, wanted.controller)
		wantEqual(t, "the backlog of "+log, o.Backlog, wanted.backlog)
	}
}

func TestFixedZonesAreChartedAtEachCollection(t *testing.T) {
	alone := timelineOf(t, initialZones)
	want(t, "the yellow zone", meanOf(alone.Yellow), 10)
	chart := timelineOf(t, initialZones+youngPause(5, 0, 1000))
	wantCovers(t, "the yellow zone", chart, chart.Yellow, 0, 5)
}

func TestAPausesRatioIsTheMedianOfItsDecisions(t *testing.T) {
	// The pause begins at 0.6 s.
	three := decisionLine(0.3, 1, 1, 300*7) + decisionLine(0.4, 1, 1, 200*2) + decisionLine(0.5, 1, 1, 100*3)
	want(t, "the median of 7, 2 and 3", collectionOf(t, three).Decisions.NextGCRatio.Pointer(), 3)
	last := decisionLine(0.599, 1, 1, 0.5)
	want(t, "the ratio of 0.5 ms to 1 ms", collectionOf(t, last).Decisions.NextGCRatio.Pointer(), 0.5)
}

func TestFromJDK26TheBacklogOfADecisionIsAnEstimate(t *testing.T) {
	wantEqual(t, "being an estimate", collectionOf(t, decisionOfJDK26).Decisions.IsBacklogEstimated, true)
}

func TestOfOver128DecisionsEveryOtherOneGivesTheRatio(t *testing.T) {
	// The decisions have the ratios 1, 2, 3 and so on. Of 129, those that stay are 2, 4, ..., 128 and 129.
	for decisions, median := range map[int]float64{128: 64.5, 129: 66} {
		var log strings.Builder
		for ratio := 1; ratio <= decisions; ratio++ {
			log.WriteString(decisionLine(0.5, 1, 1, float64(100*ratio)))
		}
		want(t, "the median", collectionOf(t, log.String()).Decisions.NextGCRatio.Pointer(), median)
	}
}

func TestATimeThatIsNoNumberIsNotTakenFromTheOtherOne(t *testing.T) {
	noCost := strings.Replace(zonesCost, "3.00ms", "nanms", 1)
	c := collectionOf(t, noCost, noCost, wall("Merge Heap Roots", 1), threads("Scan Heap Roots", 4, 2))
	wantUnknown(t, "the pending cards' time", c.PendingCardsMs.Pointer())
	wantUnknown(t, "their part of the pause", c.PendingWallMs.Pointer())

	fixed := flagLine("G1UseAdaptiveConcRefinement=false") + flagLine("MaxGCPauseMillis=50") +
		flagLine("G1RSetUpdatingPauseTimePercent=10")
	c = collectionOf(t, fixed, noCost, threads("Update RS", 4, 4))
	want(t, "the time by the rows", c.PendingCardsMs.Pointer(), 4)
	want(t, "the logged budget", c.BudgetMs.Pointer(), 18)

	noBudget := strings.Replace(zonesCost, "18.00ms", "nanms", 1)
	o := accumulate(t, initialZones+noBudget)
	wantUnknown(t, "the budget", o.collections()[0].BudgetMs.Pointer())
	wantEqual(t, "having fixed zones", o.facts.HasFixedZones, true)
}
