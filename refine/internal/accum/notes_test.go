package accum

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// wantMentions checks that a text has the wanted phrases, and none of the others.
func wantMentions(t *testing.T, name, text string, all []string, wanted ...string) {
	t.Helper()
	for _, phrase := range all {
		if strings.Contains(text, phrase) != slices.Contains(wanted, phrase) {
			t.Errorf("%s: %q should mention just %q", name, text, wanted)
			return
		}
	}
}

func TestANoteSaysWhyNoWorkerHasFigures(t *testing.T) {
	idle := totalsLines(1, 0, 0, 0, 0, 0)
	recording := flagLine("MaxGCPauseMillis=200")
	span := ratedSpan(1, 0, 10, 10)
	for _, c := range []struct {
		log, words string
		chosen     []int
		lacksLines bool
	}{
		{sweepLine(1, 1, 1), "only as a group", nil, false},
		{span, "none of the workers that you asked for", []int{7}, false},
		{span, "The total covers only the workers that you asked for", []int{0}, false},
		{lineAt(0, "Parallel Workers: 2") + idle, "switched off", nil, false},
		{recording + youngPause(1, 0, 1), "while the JVM was recorded", nil, false},
		{recording + idle, "no worker refined any cards", nil, false},
		{idle, "no worker refined any cards", nil, false},
		{idleWorkers, "There are no figures for each worker, because no worker refined any cards.", nil, false},
		{initialZones, "either no worker ran", nil, false},
		{initialZones + workerTotals, "gc+refine=debug", nil, true},
		{costLine(1, 0, 1), "gc+refine=trace", nil, true},
		{costLine(1, 0, 1), "gc+refine=trace", []int{0}, true},
	} {
		r := newRun(t)
		r.Workers = c.chosen
		o := r.read(c.log).finish()
		if !strings.Contains(o.WorkersNote, c.words) || o.Notes[0] != o.WorkersNote ||
			slices.Contains(o.NotLogged, lacksWorkers) != c.lacksLines {
			t.Errorf("%shas the note %q, and lacks %q", c.log, o.WorkersNote, o.NotLogged)
		}
	}
}

func TestNotesSayHowFarTheFiguresCanBeTrusted(t *testing.T) {
	const (
		buffers, outside, tooLow = "with 256 cards", "outside GC pauses", "far too low"
		brief, gap, debug        = "no percentiles", "missing in 1 place", "debug build"
	)
	all := []string{buffers, outside, tooLow, brief, gap, debug}
	long := activation(1, 0) + unratedSpan(1.2, 0, 500)
	rated := ratedSpan(1, 0, 10, 10)
	for _, c := range []struct {
		log  string
		want []string
	}{
		{lineAt(0, "Version: 21.0.1 (release)") + rated, nil},
		{lineAt(0, "Version: 21.0.1 (fastdebug)") + rated, []string{debug}},
		{rated + gapLine, []string{gap}},
		{long, []string{tooLow}},
		{long + youngPause(2, 0, 1), []string{outside}},
		{activation(1, 0) + unratedSpan(1.01, 0, 500), []string{tooLow, brief}},
		{lineAt(1, "Deactivated worker 0, off threshold: 4, current: 2, processed: 7"), []string{buffers}},
	} {
		o := accumulate(t, c.log)
		wantMentions(t, c.log, strings.Join(o.Notes, " "), all, c.want...)
		isTooCoarse := slices.Contains(c.want, brief)
		wantEqual(t, "lacking finer times", slices.Contains(o.NotLogged, lacksFinerTimes), isTooCoarse)
	}
}

func TestTheNoteOnTwoCountsOfCardsGivesTheReasonsThatApply(t *testing.T) {
	const (
		note, late, early, full    = "add up to", "after the last of those", "before that pause", "A Full GC"
		running, excerpt, gap, why = "still running", "before the first line", "Some lines are", "does not show why"
	)
	all := []string{note, late, early, full, running, excerpt, gap, why}
	withFullGC := jvmStart + fullGC(0.1, 0)
	for _, c := range []struct {
		name, start           string
		before, after, totals int // The workers refine cards before and after the last pause.
		want                  []string
	}{
		{"999 cards apart", jvmStart, 1999, 0, 1000, nil},
		{"1,000 apart", jvmStart, 2000, 0, 1000, []string{note, why}},
		{"under a tenth of the totals", jvmStart, 90_001, 0, 100_000, nil},
		{"a tenth of the totals", jvmStart, 90_000, 0, 100_000, []string{note, why}},
		{"under a tenth of the workers' cards", jvmStart, 100_000, 0, 90_001, nil},
		// In the next cases the workers have 10,000 cards more than the totals.
		{"late cards under a tenth of that", jvmStart, 29_001, 999, 20_000, []string{note, why}},
		{"a tenth", jvmStart, 29_000, 1000, 20_000, []string{note, late}},
		{"11 tenths", jvmStart, 19_000, 11_000, 20_000, []string{note, late}},
		{"over 11 tenths", jvmStart, 18_999, 11_001, 20_000, []string{note, late, early}},
		{"over a tenth left for a Full GC", withFullGC, 21_001, 8999, 20_000, []string{note, late, full}},
		{"a tenth left", withFullGC, 21_000, 9000, 20_000, []string{note, late}},
		{"a running worker", jvmStart + activation(0.1, 1), 10, 0, 20_000, []string{note, running}},
		{"an excerpt", "", 10, 0, 20_000, []string{note, excerpt}},
		{"a gap", jvmStart + gapLine, 10, 0, 20_000, []string{note, gap}},
	} {
		o := accumulate(t, c.start+ratedSpan(0.5, 0, c.before, 500)+totalsLines(1, 1, 0, 0, c.totals, 0)+
			youngPause(1, 1, 1)+ratedSpan(1.5, 0, c.after, 500))
		wantMentions(t, c.name, strings.Join(o.Notes, " "), all, c.want...)
	}
}

func TestWhatALogLacks(t *testing.T) {
	const (
		workers = "each worker's cards and rate"
		sweeps  = "the cards and rate of the refinement workers"
		totals  = "the JVM's totals of dirtied and refined cards"
		pauses  = "the GC pauses"
		phases  = "the phases of each pause"
		budget  = "G1's time budget for dirty cards"
	)
	version := func(release int) string { return jvmStart + lineAt(0, "Version: %d.0.1 (release)", release) }
	span := ratedSpan(0.5, 0, 10, 10)
	start := activation(0.5, 0) // JDK 10 to 19 all log this line.
	rows := wall("Merge Heap Roots", 1) + threads("Scan Heap Roots", 1, 1)
	pause := youngPause(1, 3, 1)
	cycle := cycleLine(1, 4)
	for _, c := range []struct {
		log  string
		want []string
	}{
		// These have no refinement lines.
		{version(25) + pause, []string{workers, phases}},
		{version(25) + rows + pause, []string{workers}},
		{version(26) + pause, []string{sweeps, phases}},
		{version(25) + fruitlessPause, []string{workers, phases}},
		{version(21) + lineAt(0, "Parallel Workers: 2") + fullGC(1, 0), []string{totals}},

		{version(21) + workerTotals + pause, []string{workers, budget}},
		{span, []string{pauses, totals, budget}},
		{untimed(workerTotals), []string{workers, "timestamps", pauses, budget}},
		{start + unratedSpan(0.51, 0, 9), []string{pauses, totals, budget, "timestamps finer than a millisecond"}},
		{jvmStart + span, []string{"the JVM's version and number of CPUs"}},
		{flagLine("MaxGCPauseMillis=200") + span + pause, nil},
		// These ended before their first young pause.
		{version(21) + span, nil},
		{version(21) + span + fullGC(1, 0), nil},
		{jvmStart + start, nil},

		// The totals are logged from JDK 15.
		{bufferSpan(0.5, 7), []string{pauses, budget}},
		{version(14) + start + pause, []string{budget}},
		{version(15) + start + pause, []string{totals, budget}},
		{start + pause, []string{totals + " (logged from JDK 15)", budget}},

		{version(26) + cycle, []string{sweeps}},
		{version(26) + cycle + sweepStats(1, "", 2, 100), []string{"what each sweep of the card table did"}},
		{version(26) + cycle + sweepLine(1, 2, 100), nil},
	} {
		if got := accumulate(t, c.log).NotLogged; !slices.Equal(got, c.want) {
			t.Errorf("%slacks %q, want %q", c.log, got, c.want)
		}
	}
}

func TestPhasesAreAskedForWhereTheyWouldSettleTheVerdict(t *testing.T) {
	for _, start := range []string{"", flagLine("MaxGCPauseMillis=200")} {
		for _, c := range []struct {
			atMost         *float64
			verdict        result.Verdict
			lacks, hasNote bool
		}{
			{new(0.1), result.VerdictUnknown, true, false},
			{new(0.1), result.VerdictAttention, false, true},
			{nil, result.VerdictUnknown, false, false},
			{nil, result.VerdictAttention, false, false},
		} {
			o := accumulate(t, start+ratedSpan(1, 0, 10, 10))
			o.Cost.StoppedShareAtMost = c.atMost
			o.Verdict = c.verdict
			o.run.Annotate(o.Run)
			if slices.Contains(o.NotLogged, lacksPhases) != c.lacks || (len(o.Notes) > 0) != c.hasNote {
				t.Errorf("%+v lacks %q, and has the notes %q", c, o.NotLogged, o.Notes)
			}
		}
	}
}

func TestALoggedBudgetIsNotAskedFor(t *testing.T) {
	o := accumulate(t, totalsLines(1, 0, 0, 0, 0, 0)+youngPause(1, 0, 1))
	o.CardCost = &result.CardCost{BudgetMs: new(20.0)}
	wantEqual(t, "lacking lines with a budget", o.run.Annotate(o.Run), false)
	o.CardCost.BudgetMs = nil
	wantEqual(t, "without one", o.run.Annotate(o.Run), true)
	withoutTarget := accumulate(t, ratedSpan(0.5, 0, 900, 9)+workerTotals+costWithoutTarget(3)+youngPause(1, 3, 1))
	wantEqual(t, "with one in a pause that has no target", withoutTarget.lacksLines, false)
}

func TestWhatALogLacksToExplainItsPauses(t *testing.T) {
	rows := wall("Merge Heap Roots", 1) + threads("Scan Heap Roots", 1, 1)
	pause := youngPause(1, 3, 10)
	later := youngPause(2, 4, 10)
	for _, c := range []struct {
		log  string
		want []string
	}{
		{pause, []string{lacksPhases, lacksPauseCPU, lacksBudget}},
		{fruitlessPause, []string{lacksPhases, lacksPauseCPU, lacksBudget}},
		{fullGC(1, 3), []string{lacksPauseCPU}},
		{rows + pause + later, []string{lacksPauseCPU, lacksBudget}},
		{threads("Update RS", 1, 1) + pause, []string{lacksPhases, lacksPauseCPU, lacksBudget}},
		{costLine(1, 3, 1) + pause + lineAt(1, "GC(3) User=0.02s Sys=0.00s Real=0.01s") + later, []string{lacksPhases}},
		{pause + lineAt(1, "GC(9) User=0.02s Sys=0.00s Real=0.01s"), []string{lacksPhases, lacksPauseCPU, lacksBudget}},
	} {
		if got := accumulate(t, c.log).Pauses.NotLogged; !slices.Equal(got, c.want) {
			t.Errorf("%slacks %q, want %q", c.log, got, c.want)
		}
	}
}

func TestTheNoteOnTwoCountsOfCardsNeedsBothAndNamesThem(t *testing.T) {
	spans := ratedSpan(0.5, 0, 1000, 500)
	late := ratedSpan(2, 0, 3000, 500)
	o := accumulate(t, spans+youngPause(0.7, 2, 1)+workerTotals+youngPause(1, 3, 1)+late)
	wantEqual(t, "the notes", o.Notes, []string{
		"The workers' own lines add up to 4,000 cards, but the JVM's totals add up to 900. The JVM prints its " +
			"totals only in young and mixed pauses, and the workers reported 3,000 cards after the last of those.",
	})
	idle := accumulate(t, jvmStart+spans+totalsLines(1, 1, 0, 0, 0, 0)+youngPause(1, 1, 1))
	wantEqual(t, "the notes with totals of 0", idle.Notes, []string{
		"The workers' own lines add up to 1,000 cards, but the JVM's totals add up to 0. The log does not show why.",
	})
	wantEqual(t, "the notes without totals", accumulate(t, spans+late).Notes, []string{})
	totalsAlone := accumulate(t, totalsLines(1, 1, 0, 0, 8000, 0))
	wantEqual(t, "the notes without workers", totalsAlone.Notes, []string{totalsAlone.WorkersNote})
}

func TestCPUTimeThatFollowsALaterIntervalIsNoPausesOwn(t *testing.T) {
	o := accumulate(t, fullGC(1, 0)+ratedSpan(2.5, 0, 10, 10)+pauseCPU(2.5, 0))
	wantEqual(t, "what the pauses lack", o.Pauses.NotLogged, []string{lacksPauseCPU})
}

func TestTheNoteOnAnEstimatedRateIsAWholeSentence(t *testing.T) {
	o := accumulate(t, activation(1, 0)+unratedSpan(1.2, 0, 500)+youngPause(2, 0, 1))
	wantEqual(t, "the notes", o.Notes, []string{
		"This JDK logs no rate, so rates are estimated from the time for which each worker was active, " +
			"outside GC pauses.",
	})
}
