package stream

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
)

func TestOnlyAProvedRepeatIsDropped(t *testing.T) {
	life := func(lines int) string { return ticks(100, 100+lines) + stop(100+lines) }
	figures := func(count, cards int) string {
		return usingG1 + each(0, count, func(i int) string { return rated(50, cards+i) })
	}
	pair := opening(900, 0) + closing(900, 512)
	mixed := pause(100, 4) + pause(200, 4) + pause(300, 4)
	twoJVMs := func(from, to int) string {
		return each(from, to, func(i int) string { return byPIDs(7, 9, closing(i, i)) })
	}
	other := func(lag int) string {
		return rated(5000, 777) + ticks(5001, 5000+lag) + strings.Replace(rated(0, 777), "0.000s", "1767225600000ms", 1)
	}
	cases{
		{"an overlap", "600 duplicate", ticks(0, 500) + ticks(497, 600)},
		{"a piece inside", "600 duplicate", ticks(0, 500) + ticks(200, 300) + ticks(500, 600)},
		{"two pieces inside", "600 duplicate", ticks(0, 500) + ticks(300, 310) + ticks(100, 110) + ticks(500, 600)},
		{"an overlap of two JVMs' lines", "60 60 duplicate", twoJVMs(0, 50) + twoJVMs(45, 60)},
		{"an application's words inside an overlap", "60 duplicate",
			ticks(0, 50) + ticks(40, 41) + "Stopping 3\n" + ticks(41, 60)},
		{"an overlap that is remembered", "11000 duplicate", ticks(50_000, 60_000) + ticks(52_000, 61_000)},
		{"one that is not", "20000? out-of-order", ticks(50_000, 60_000) + ticks(51_000, 61_000)},
		{"a whole log that is not", "9001 9001? out-of-order", life(9000) + life(9000)},
		{"a span twice in a millisecond", "6", pair + pair + nextFile + pair},
		{"a line twice, out of turn", "2 duplicate", pair + closing(900, 512)},
		{"a late line like an earlier one", "5", pair + opening(901, 1) + pair},
		{"a late line among its originals", "91 duplicate",
			ticks(0, 50) + closing(40, 1) + ticks(50, 90) + ticks(45, 50) + closing(40, 1) + ticks(50, 90)},
		{"a line after 20 that are older", "22 duplicate",
			rated(200, 500) + ticks(10, 30) + closing(300, 1) + rated(200, 500)},
		{"after 100, past which none is sought", "103",
			rated(200, 500) + ticks(10, 110) + closing(300, 1) + rated(200, 500)},
		{"alike lines before an overlap", "210 duplicate",
			ticks(0, 9) + strings.Repeat(pair, 100) + closing(901, 1) + nextFile + strings.Repeat(pair, 100) +
				closing(901, 1)},
		{"too many alike to try", "1611? maybe-duplicate",
			ticks(0, 9) + strings.Repeat(pair, 400) + closing(901, 1) + nextFile + strings.Repeat(pair, 400) +
				closing(901, 1)},
		{"killed JVMs that begin alike", "47", ticks(90, 130) + ticks(90, 95) + closing(95, 1) + closing(131, 1)},
		{"killed JVMs that are alike", "40? maybe-duplicate", ticks(90, 110) + ticks(90, 110)},
		{"a rate twice, at a file's end", "1 duplicate", rated(900, 200) + nextFile + rated(900, 200)},
		{"that of a few cards", "2", rated(900, 50) + nextFile + rated(900, 50)},
		{"a pause twice", "4 duplicate", pauseLines(0, 3) + pauseLines(2, 4)},
		{"two JVMs with two figures alike", "3 3", figures(2, 1000) + figures(2, 1000)},
		{"a copy with three", "4 duplicate", figures(3, 1000) + figures(3, 1000)},
		{"two JVMs with 12 lines alike", "13 13", life(12) + life(12)},
		{"two with 40", "41 41 maybe-duplicate", life(40) + life(40)},
		{"a copy with 60", "61 duplicate", life(60) + life(60)},
		{"two JVMs that only begin alike", "81 71", life(80) + ticks(100, 170) + closing(170, 1)},
		{"the end of a short JVM again", "71 10", life(70) + ticks(150, 160)},
		{"that of a longer one", "201 duplicate", life(200) + ticks(280, 300) + stop(300)},
		{"no clock, and a file that starts out of turn", "2? maybe-duplicate gap",
			opening(noClock, 0) + nextFile + opening(noClock, 0)},
		{"no clock, and a long likeness", "240? maybe-duplicate", bare(200) + bare(20) + nextFile + bare(20)},
		{"one that can change no verdict", "940 maybe-duplicate", bare(900) + bare(20) + nextFile + bare(20)},
		{"two that can together", "560? maybe-duplicate",
			bare(500) + bare(20) + nextFile + bare(20) + nextFile + bare(20)},
		{"no clock, and a figure that is both an earlier line and the last", "3 duplicate",
			rated(noClock, 500) + bare(1) + rated(noClock, 500) + nextFile + rated(noClock, 500)},
		{"a copy under another clock", "4 duplicate", other(4)},
		{"a like line under it, much later", "21", other(20)},
		{"a rate twice, with nothing out of place", "2", rated(900, 200) + rated(900, 200)},
		{"the same after a file's overlap", "2 duplicate",
			rated(900, 200) + nextFile + rated(900, 200) + rated(900, 200)},
		{"an earlier collection's detail twice", "3 duplicate",
			pause(5, 1) + preTouch(5) + pauseCPU(5, 0) + pauseCPU(5, 0)},
		{"a decision twice", "2 duplicate", closing(5, 1) + decision(5, 9) + decision(5, 9)},
		{"a pause twice among mixed JVMs", "5? interleaved", mixed + pause(400, 5) + pause(400, 5)},
		{"one among lines that are out of order", "4? duplicate out-of-order",
			pause(9000, 9) + pause(9500, 10) + pause(9499, 8) + pause(9600, 11) + pause(9600, 11)},
		{"no clock, and a likeness to both this JVM and the one before", "21 41? maybe-duplicate",
			bare(20) + stop(noClock) + closing(noClock, 777) + bare(20) + nextFile + bare(20)},
		{"a piece before a new writer", "50 1 duplicate", ticks(0, 50) + ticks(10, 20) + byPID(8, closing(60, 1))},
		{"a piece before a line without a time", "101 duplicate", ticks(0, 100) + ticks(3, 6) + closing(noClock, 777)},
		{"a file with lines of the JVM before", "81 61 maybe-duplicate",
			life(80) + closing(100, 777) + nextFile + ticks(101, 161)},
		{"a killed JVM's first line, out of turn", "3 1",
			opening(100, 0) + opening(900, 1) + opening(1500, 2) + opening(100, 0)},
		{"an unproved line, and then the oldest that is remembered", "8193 1",
			rated(200, 500) + ticks(201, 200+8191) + closing(9000, 1) + nextFile + closing(9000, 1) + rated(200, 500)},
	}.run(t)
}

func TestAHeaderThatAppearsTwiceGetsNoWarning(t *testing.T) {
	withHeap := usingG1 + at(1, "Heap Max Capacity: 64M")
	cases{
		{"two headers", "2", usingG1 + usingG1 + pause(1000, 0)},
		{"two with the heap's size", "3", withHeap + withHeap + pause(1000, 0)},
		{"two with a later line", "3", strings.Repeat(usingG1+parallelWorkers, 2) + pause(1000, 0)},
	}.run(t)
}

// The last 8,192 lines of each log are remembered, and none of them is earlier than the line that follows.
func TestALineFromBeforeAllRememberedOnesIsOutOfOrder(t *testing.T) {
	const lines = 8193
	atOneTime := each(0, lines, func(i int) string { return closing(5000, i) })
	dated := each(0, lines, func(i int) string { return onlyDate(5000, closing(0, i)) })
	late := closing(4999, 1)
	cases{
		{"an earlier uptime", "8194? out-of-order", atOneTime + late},
		{"the same uptime", "8194", atOneTime + nextFile + closing(5000, 9999)},
		{"a detail that lags", "8194", atOneTime + preTouch(4999)},
		{"an earlier date", "8194", dated + onlyDate(4999, closing(0, 1))},
		{"an uptime in a log that began with dates", "8195",
			onlyDate(0, closing(0, 1)) + ticks(5000, 5000+lines) + late},
	}.run(t)
}

func TestAWarningNamesItsFileAndCountsEveryCopy(t *testing.T) {
	twice := each(0, 6, func(id int) string { return strings.Repeat(pause(1000*id, id), 2) })
	got := *streamAfter(t, twice).Warnings
	if len(got) != 1 || got[0].Path != "gc.log" || got[0].Line != 2 || got[0].Count != 6 {
		t.Errorf("the warnings are %+v", got)
	}
}

func TestWhichLinesAreAtADiscontinuity(t *testing.T) {
	log := usingG1 + pause(1000, 5) + opening(1001, 0)
	dated := onlyDate(0, target(0, 4))
	for _, c := range []struct {
		name, log, next string
		want            bool
	}{
		{"a worker's next line", log, closing(1001, 1), false},
		{"the next pause", log, pause(1001, 6), false},
		{"more of the last collection", log, totals(1001, 5), false},
		{"the shutdown of a worker that is asleep", log + closing(1001, 1), stop(1001), false},
		{"a line after one on another clock", log + dated, closing(1001, 1), false},
		{"a line that is earlier than a detail", log + preTouch(1500), closing(1001, 1), false},
		{"one that is earlier than a pause's detail", log + pauseCPU(1500, 5), closing(1001, 1), true},
		{"a line out of turn", log, opening(1001, 0), true},
		{"an earlier time", log, closing(1000, 1), true},
		{"an earlier GC id", log, pause(1001, 4), true},
		{"one that is later than the first", log + pause(1001, 7), pause(1001, 6), true},
		{"an earlier collection's detail", log, pauseCPU(1001, 4), true},
		{"a line that follows on from a late one", log + target(900, 4), target(950, 4), false},
		{"a second header", log, at(1001, "Using G1"), true},
		{"another clock", log, dated, true},
	} {
		s := streamAfter(t, c.log)
		if got := s.isAtDiscontinuity(eventOf(t, c.next), s.last); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

// holding returns a stream that has read log, and holds the lines of repeat as equal to those from original on.
func holding(t *testing.T, log, repeat string, original int) *Stream {
	t.Helper()
	s := streamAfter(t, log)
	s.candidate = &duplicateCandidate{events: eventsOf(t, repeat), jvm: s.last, originals: []int{original}}
	return s
}

func TestWhatProvesThatHeldLinesAreDuplicates(t *testing.T) {
	unique := at(noClock, "GC(0) New pending cards target: 4")
	figure := rated(noClock, 500)
	start := opening(noClock, 1)
	otherSpan := opening(5, 1) + at(5, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")
	inNanos := strings.Replace(closing(0, 1), "0.000s", "5000123ns", 1)
	inUptimeNanos := strings.Replace(closing(5, 1), "s]", "s][5000123ns]", 1)
	rates := func(cards ...int) string {
		return each(0, len(cards), func(i int) string { return rated(5, cards[i]) })
	}
	// Each log is the three parts in a row, and its middle part is repeated.
	for _, c := range []struct {
		name, before, repeat, after string
		mayBeRestart, want          bool
	}{
		{"one tick", "", closing(5, 1) + closing(5, 2), "", false, false},
		{"two ticks", "", ticks(5, 7), "", false, true},
		{"a time in nanoseconds", "", inNanos, "", false, true},
		{"an uptime in nanoseconds", "", inUptimeNanos, "", false, true},
		{"such a time after one in milliseconds", "", closing(5, 2) + inNanos, "", false, true},
		{"such an uptime after it", "", closing(5, 2) + inUptimeNanos, "", false, true},
		{"a second worker out of turn", "", closing(5, 1) + opening(5, 1), "", false, true},
		{"only the first of two out of turn", "", opening(5, 1) + closing(5, 1), "", false, true},
		{"a worker out of turn after another kind of line", "", target(5, 4) + opening(5, 0), "", false, true},
		{"another JVM's worker", opening(4, 1), closing(5, 1) + byPID(8, opening(5, 1)), closing(5, 2), false, false},
		{"a span in turn", "", opening(5, 0) + closing(5, 1), "", false, false},
		{"one with another worker's inside", "", opening(5, 0) + otherSpan + closing(5, 1), "", false, false},
		{"48 steps of the clock at a start", "", ticks(0, 49), "", true, true},
		{"47 steps", "", ticks(0, 48), "", true, false},
		{"three figures at a start", "", rates(200, 201, 202), "", true, true},
		{"three of which two are equal", "", rates(200, 201, 201), "", true, false},
		{"three after three workers' starts", "", opening(5, 1) + opening(5, 2) + opening(5, 3) + rates(200, 201, 202),
			"", true, true},
		{"a JVM's 64th line", ticks(0, 63), ticks(63, 65), "", true, false},
		{"its 65th", ticks(0, 64), ticks(64, 66), "", true, true},
		{"a JVM's first 16 lines", "", ticks(0, 16), "", false, true},
		{"its first 17", "", ticks(0, 17), "", false, false},
		{"17 later lines", ticks(0, 1), ticks(1, 18), "", false, true},
		{"a header and nothing else", "", usingG1, "", true, true},
		{"a header before work", "", usingG1, ticks(5, 6), true, false},
		{"a header and a collection's detail", "", usingG1 + at(1, "GC(0) To-space exhausted"), "", true, false},
		{"a shutdown after work", ticks(0, 1), stop(5), "", true, true},
		{"a shutdown and nothing else", "", stop(5), "", true, false},
		{"a shutdown after only a header", usingG1, stop(5), "", true, false},
		{"one after only another worker's", at(5, "Stopping 1"), stop(5), "", true, false},
		{"no clock, and the last figure", bare(1), figure, "", false, true},
		{"an earlier figure", bare(1), figure, bare(1), false, false},
		{"an earlier figure and a unique line", bare(1), figure + unique, bare(9), false, true},
		{"an earlier figure out of turn", bare(1), figure + start, bare(9), false, true},
		{"a unique line eight lines back", bare(1), unique, bare(7), false, true},
		{"nine lines back", bare(1), unique, bare(8), false, false},
		{"a unique line that has caught up", bare(1), unique + bare(9), "", false, true},
		{"one that a new JVM may log", bare(70), unique, "", true, false},
		{"the last line out of turn", bare(1), start, "", false, true},
		{"the last line in turn", bare(1), closing(noClock, 7), "", false, false},
		{"an earlier one", bare(1), start, bare(1), false, false},
	} {
		s := holding(t, c.before+c.repeat+c.after, c.repeat, strings.Count(c.before, "\n"))
		s.candidate.mayBeRestart = c.mayBeRestart
		if got := s.canDropCandidate(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestATickIsAStepForwardsThatTheOriginalsMadeToo(t *testing.T) {
	lines := closing(5, 1) + closing(6, 2) + closing(6, 3) + closing(7, 4)
	if got := holding(t, lines, lines, 0).gatherEvidence().ticks; got != 2 {
		t.Errorf("5, 6, 6 and 7 ms make %d ticks, want 2", got)
	}
	dated := onlyDate(5, closing(0, 1)) + onlyDate(6, closing(0, 2))
	if got := holding(t, lines, dated, 0).gatherEvidence().ticks; got != 0 {
		t.Errorf("times on another clock make %d ticks, want none", got)
	}
	mixed := closing(5, 1) + onlyDate(6, closing(0, 2))
	if got := holding(t, mixed, mixed, 0).gatherEvidence().ticks; got != 0 {
		t.Errorf("a change of clock makes %d ticks, want none", got)
	}
	noted := fact + closing(5, 1)
	if got := holding(t, closing(4, 1)+noted, noted, 1).gatherEvidence().ticks; got != 0 {
		t.Errorf("the first time after a note makes %d ticks, want none", got)
	}
}

func TestATimeInNanosecondsIsUniqueOnlyIfTheOriginalHasItToo(t *testing.T) {
	inNanos := strings.Replace(closing(0, 1), "0.000s", "5000123ns", 1)
	if holding(t, closing(5, 1), inNanos, 0).gatherEvidence().hasUniqueLine {
		t.Error("a time that was not compared counts as unique")
	}
}

func TestOnlyLinesFromBeforeAnyWorkAreAStart(t *testing.T) {
	for repeat, want := range map[string]bool{
		usingG1:               true,
		usingG1 + preTouch(1): true,
		at(1, "Concurrent Refinement Workers: 2"):                                            true,
		at(1, "Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8"): true,
		usingG1 + pause(5, 0): false,
		closing(5, 1):         false,
	} {
		if got := holding(t, repeat, repeat, 0).gatherEvidence().isOnlyStart; got != want {
			t.Errorf("%sgot %v, want %v", repeat, got, want)
		}
	}
}

func TestWhichLinesHaveAMeasuredFigure(t *testing.T) {
	totals := func(ms string) string {
		return at(1, "GC(0) Mutator refinement: %sms, refined: 100, precleaned: 0, dirtied: 50", ms)
	}
	for line, want := range map[string]bool{
		pause(1, 0):     true,
		rated(1, 100):   true,
		rated(1, 99):    false,
		closing(1, 900): false,
		totals("1.00"):  true,
		totals("0.99"):  false,
		at(1, "GC(0) Evacuate Collection Set: 12.3ms"):            false,
		at(1, "GC(0) Merge Refinement Table: 12.3ms"):             false,
		at(1, "GC(0) Pause Young (Normal) (G1 Evacuation Pause)"): false,
		at(1, "Concurrent refinement rate: 0.01 cards/ms"):        true,
		at(1, "Concurrent refinement rate: 0.00 cards/ms"):        false,
	} {
		if got := hasMeasuredFigure(eventOf(t, line)); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestWhichLinesAreLoggedOnce(t *testing.T) {
	const counts = " refinement: 2.70ms, refined: 512, precleaned: 0, dirtied: 21281"
	// answers says whether a message is logged once if it has a GC id, if it has a time, and if it has neither.
	type answers struct{ withID, withTime, withNeither bool }
	for want, messages := range map[answers][]string{
		{withID: true}: {
			"Pause Young (Normal) (G1 Evacuation Pause)",
			"Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 2.000ms",
			"User=0.01s Sys=0.00s Real=0.01s",
			"Mutator" + counts,
			"Concurrent" + counts,
			"Total" + counts,
			"Concurrent refinement rate: 492.04 cards/ms",
			"Generate dirty cards rate: 492.04 cards/ms",
			"GC refinement: goal: 64841 / 20.00ms, actual: 354 / 0.25ms,",
			"Updated Refinement Zones: green: 5, yellow: 15, red: 25",
			"New pending cards target: 4",
		},
		{withID: true, withTime: true}: {
			"Concurrent refinement: wanted 0, cards: 9, predicted: 9, time: 30.00ms",
			"Refinement took 11.12ms (pre-sweep 5.14ms card refine 5.36ms) (scanned 100 clean 90 (90.00%) " +
				"not_clean 10 (10.00%) not_parsable 0 refers_to_cset 0 (0.00%) still_refers_to_cset 0 (0.00%) " +
				"no_cross_region 10 pending 10)",
			"Concurrent Refine Cycle 43.014ms",
			"Concurrent Refine Sweep Using 1 of 4 Workers",
			"Refinement: sweep: 30.00ms, yield: 0.00ms refined: 9, dirtied: 9",
			threadSample,
			processSample,
		},
		{withID: true, withTime: true, withNeither: true}: {"Evacuate Collection Set: 12.3ms"},
		{}: {
			"Activated worker 0, current: 9",
			"Weak Processing: 0.1ms",
			"Merge Refinement Table: 12.3ms",
			"Using 2 workers of 2 for evacuation",
			"Concurrent Refine Cycle",
		},
	} {
		for _, message := range messages {
			got := answers{
				withID:      isLoggedOnce(eventOf(t, at(noClock, "GC(0) %s", message))),
				withTime:    isLoggedOnce(eventOf(t, at(1, "%s", message))),
				withNeither: isLoggedOnce(eventOf(t, at(noClock, "%s", message))),
			}
			if got != want {
				t.Errorf("%s: got %+v, want %+v", message, got, want)
			}
		}
	}
}

// The log has got to 599 ms, with a pause's detail, and the held lines end at 519 ms.
func TestAPieceEndsWhereTheLogGoesOnOrAnotherPieceBegins(t *testing.T) {
	for next, want := range map[string]bool{
		closing(599, 1):               true,
		closing(598, 1):               false,
		closing(509, 1):               false,
		closing(508, 1):               true,
		by("[8][1]", closing(550, 1)): true,
		at(600, "Using G1"):           false,
	} {
		s := holding(t, ticks(500, 590)+pauseCPU(599, 0), ticks(510, 520), 10)
		if got := s.endsLikeAPiece(eventOf(t, next)); got != want {
			t.Errorf("%sgot %v, want %v", next, got, want)
		}
	}
}

func TestSixteenUnprovedRepeatsGetAWarning(t *testing.T) {
	targets := each(0, 16, func(i int) string { return target(5, i) })
	for _, c := range []struct {
		name, repeat, after string
		atFileStart         bool
		next                *logparse.Event
		want                bool
	}{
		{"16 lines", bare(16), bare(1), false, &logparse.Event{}, true},
		{"15 lines", bare(15), bare(1), false, &logparse.Event{}, false},
		{"16 that change no figure", targets, "", false, nil, false},
		{"16 that begin a file by chance", bare(16), bare(1), true, &logparse.Event{}, false},
		{"16 that are a whole file", bare(16), bare(1), true, nil, true},
		{"16 that ended the last file", bare(16), "", true, &logparse.Event{}, true},
		{"16 with a clock", ticks(0, 16), ticks(16, 17), true, &logparse.Event{}, true},
	} {
		s := holding(t, c.repeat+c.after, c.repeat, 0)
		s.isAtFileStart = c.atFileStart
		if got := s.deservesWarning(c.next, false); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestALongLikenessToAJVMsStartGetsAWarningOnlyIfItMayBeACopy(t *testing.T) {
	for _, c := range []struct {
		name, after        string
		isWholePiece, want bool
	}{
		{"it goes its own way", ticks(20, 21), false, false},
		{"it ends like a piece", ticks(20, 21), true, true},
		{"it has caught up", "", false, true},
	} {
		s := holding(t, ticks(0, 20)+c.after, ticks(0, 20), 0)
		s.candidate.mayBeRestart = true
		if got := s.deservesWarning(nil, c.isWholePiece); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestOnlyPausesAndWorkersLinesHaveFigures(t *testing.T) {
	for line, want := range map[string]bool{pause(5, 0): true, closing(5, 1): true, usingG1: false} {
		if got := hasFigures(*eventOf(t, line)); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestWithoutAClockDuplicatesMayHaveBegunUnnoticed(t *testing.T) {
	for _, c := range []struct {
		name          string
		ms, lastCards int
		atFileStart   bool
		output        secondOutput
		want          bool
	}{
		{"the lines before both are equal", noClock, 1, false, secondOutput{}, true},
		{"they differ", noClock, 2, false, secondOutput{}, false},
		{"a file begins here", noClock, 1, true, secondOutput{}, false},
		{"the log has a clock", 5, 1, false, secondOutput{}, false},
		{"a second output explains the copies", noClock, 1, false, secondOutput{sequences: 2}, false},
	} {
		repeat := opening(c.ms, 1)
		s := holding(t, closing(c.ms, 1)+repeat+closing(c.ms, c.lastCards), repeat, 1)
		s.isAtFileStart = c.atFileStart
		s.secondOutput = c.output
		if got := s.mayHaveBegunEarlier(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestDroppingLinesWhoseStartIsUnsureCastsDoubtOnTheWholeJVM(t *testing.T) {
	repeat := opening(noClock, 1)
	log := "[info][gc] Using G1\n" + closing(noClock, 1) + repeat + closing(noClock, 1)
	// Lines that begin a file cannot have begun earlier. Otherwise all four lines are in doubt.
	for atFileStart, want := range map[bool]int{false: 4, true: 0} {
		s := holding(t, log, repeat, 2)
		s.isAtFileStart = atFileStart
		s.dropCandidate()
		if got := s.last.doubtfulLines; got != want {
			t.Errorf("at a file's start is %v: %d lines are in doubt, want %d", atFileStart, got, want)
		}
	}
}

func TestTheOriginalOfEachDroppedLineHasHadItsCopy(t *testing.T) {
	s := streamAfter(t, ticks(0, 5)+ticks(1, 4))
	var got []bool
	for number := range s.recent.count {
		got = append(got, s.recent.at(number).hasCopy)
	}
	if want := []bool{false, true, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
