package stream

import (
	"fmt"
	"strings"
	"testing"
)

func TestPiecesOutOfOrderAreNotJudged(t *testing.T) {
	otherJVM := func(text string) string { return strings.ReplaceAll(text, "2.000ms", "3.000ms") }
	dated := func(text, date string) string {
		return strings.ReplaceAll(text, "[", "[2026-01-01T10:00:"+date+"+0000][")
	}
	shuffled := func(times int) string {
		return pauseLines(100, 110) +
			each(0, times, func(i int) string { return pause(103_600+i, 103) + pause(104_600+i, 104) })
	}
	cases{
		{"the newest file first", "10? 30? out-of-order", pauseLines(30, 40) + pauseLines(0, 30)},
		{"a restart after a log's end", "10 20", pauseLines(30, 40) + pauseLines(0, 20)},
		{"the same without ids", "10? 2? out-of-order", ticks(9000, 9010) + closing(100, 1) + closing(8500, 1)},
		{"a restart without ids", "10 2", ticks(9000, 9010) + closing(100, 1) + closing(6000, 1)},
		{"an older piece that overlaps", "60 70? out-of-order",
			pauseLines(30, 90) + pauseLines(0, 5) + pauseLines(5, 70)},
		{"a piece that fills a hole", "30? 10? missing-10 out-of-order",
			pauseLines(0, 10) + pauseLines(20, 40) + pauseLines(10, 20)},
		{"one that leaps over the first", "10? 35? missing-5 missing-10 out-of-order",
			pauseLines(30, 40) + pauseLines(0, 10) + pauseLines(15, 30) + pauseLines(40, 50)},
		{"the middle of another JVM", "40 10", pauseLines(0, 40) + otherJVM(pauseLines(10, 20))},
		{"a piece that lies inside a hole", "13? 2? missing-27 out-of-order",
			pauseLines(0, 3) + pauseLines(30, 40) + pauseLines(20, 22)},
		{"a whole JVM after two pieces", "10? 30? 5 out-of-order",
			pauseLines(30, 40) + pauseLines(0, 30) + otherJVM(pauseLines(0, 5))},
		{"one start, by both clocks", "1? 1? out-of-order",
			dated(closing(30_000, 1), "30.000") + dated(closing(1000, 1), "01.005")},
		{"starts a tenth of a second apart", "1 1",
			dated(closing(30_000, 1), "30.000") + dated(closing(1000, 1), "01.100")},
		{"short files joined by name", "16? out-of-order", shuffled(3)},
		{"a worker that starts twice among such pieces", "12? 30? out-of-order",
			pauseLines(30, 40) + opening(39_600, 0) + opening(39_601, 0) + pauseLines(0, 30)},
		{"JVMs that take turns", "30? interleaved", shuffled(10)},
		{"a piece whose ids clash, but never go back", "10? 4? out-of-order interleaved",
			pauseLines(30, 40) + pauseLines(10, 12) + pause(11_600, 11) + pause(11_700, 11)},
		{"three pieces without ids, the newest first", "1? 1? 2? out-of-order",
			closing(90_000, 1) + closing(30_000, 1) + closing(100, 1) + closing(29_500, 1)},
		{"a JVM whose first line comes just after another's end", "3 1 1",
			closing(100, 1) + closing(8500, 1) + stop(8500) + closing(9000, 1) + usingG1},
	}.run(t)
}

// Each log has two runs that end in a shutdown, so only the lines that they share can show that they are one JVM's.
func TestARunThatRepeats32LinesOfTheOneBeforeIsOutOfOrder(t *testing.T) {
	// runInto returns a life of 40 lines from this time, and then a life that runs into the first lines of those.
	runInto := func(start, sharedLines int) string {
		return ticks(start, start+40) + stop(start+40) + closing(100, 1) + ticks(start, start+sharedLines) + stop(9000)
	}
	// endAgain returns a life of this many lines, and then a life that ends in the last lines of those.
	endAgain := func(lines, sharedLines int) string {
		end := 100 + lines - 1
		return ticks(100, end) + stop(end) + closing(50, 1) + ticks(end-sharedLines+1, end) + stop(end)
	}
	lateLife := ticks(5000, 14_000) + stop(14_000)
	firstLife := ticks(1001, 1041) + stop(1041)
	cases{
		{"the first 32 lines", "41 34? out-of-order", runInto(1001, 32)},
		{"the first 31", "41 33", runInto(1001, 31)},
		{"the first 32 of a life that is too long to remember", "8200 34? out-of-order",
			ticks(1001, 9200) + stop(9200) + closing(100, 1) + ticks(1001, 1033) + stop(9000)},
		{"the first 32 of a JVM that has just started", "41 34", runInto(1000, 32)},
		{"the first 32 of a life that followed another", "2 41 34? out-of-order",
			closing(50_000, 1) + stop(50_000) + runInto(1001, 32)},
		{"their words at other times", "41 34",
			firstLife + closing(100, 1) + each(1001, 1033, func(i int) string { return closing(i+1, i) }) + stop(9000)},
		{"other words at their times", "41 34",
			firstLife + closing(100, 1) + each(1001, 1033, func(i int) string { return closing(i, i+1) }) + stop(9000)},
		{"the last 32 of 8,193 lines", "8193 33? out-of-order", endAgain(8193, 32)},
		{"the last 31", "8193 32", endAgain(8193, 31)},
		{"the last 32 of 8,192, which are all remembered", "8192 33", endAgain(8192, 32)},
		{"the same after a header line", "8193 33? out-of-order", usingG1 + endAgain(8192, 32)},
		{"a copy that begins in mid-life", "9001 9001? out-of-order", lateLife + lateLife},
		{"the last lines without a clock", "8201 42",
			bare(8200) + stop(noClock) + closing(noClock, 9999) +
				each(8160, 8200, func(i int) string { return closing(noClock, i) }) + stop(noClock)},
	}.run(t)
}

func TestAPieceStaysOutOfOrderAfterAnotherJVMHasFollowedIt(t *testing.T) {
	s := streamAfter(t, pauseLines(30, 40)+pauseLines(0, 30)+usingG1)
	runs := s.Sink.(*countingSink).runs
	if !runs[1].jvm.isPiece || !runs[1].jvm.IsJumbled() || !runs[0].jvm.IsJumbled() || runs[2].jvm.IsJumbled() {
		t.Error("the two pieces should be jumbled, and the JVM after them should not")
	}
}

func TestWhichJVMsBeginInMidLife(t *testing.T) {
	for log, want := range map[string]bool{
		usingG1 + pause(9000, 9):          false,
		closing(1000, 1):                  false,
		closing(1001, 1):                  true,
		pause(9000, 0):                    false,
		pause(10, 1):                      true,
		totals(9000, 4):                   false,
		totals(9000, 5):                   true,
		cardSize + pause(9000, 9):         false,
		at(1500, "Using G1"):              false,
		totals(9000, 4) + totals(9500, 5): false,
	} {
		if got := jvmAfter(t, log).beginsInMidLife(); got != want {
			t.Errorf("%sgot %v, want %v", log, got, want)
		}
	}
}

func TestWhichPiecesAreOfTheSameJVM(t *testing.T) {
	late := pauseLines(30, 40)
	upTo := func(ms, id int) string { return pause(100, 0) + pause(ms, id) }
	lateLine := closing(9000, 1)
	for _, c := range []struct {
		name, earlier, later string
		want                 bool
	}{
		{"ids that end two before", late, pauseLines(0, 29), true},
		{"three before", late, pauseLines(0, 28), false},
		{"one after", late, pauseLines(0, 31) + pause(30_600, 31), true},
		{"two after", late, pauseLines(0, 31) + pause(30_600, 32), false},
		{"an end that is under a second late", late, upTo(30_500+999, 29), true},
		{"one that is a second late", late, upTo(30_500+1000, 29), false},
		{"ids that jump there", late, pauseLines(0, 30) + pauseLines(40, 50), true},
		{"the same first id", pauseLines(30, 31), pauseLines(30, 31), false},
		{"a lower first id in mid-life", late, pauseLines(10, 12), true},
		{"one that runs on past the other's first", late, pauseLines(10, 35), true},
		{"a piece of a log with a hole", pauseLines(0, 3) + late, pauseLines(10, 12), true},
		{"a piece of a log that is remembered", pause(0, 0) + ticks(1, 8192), pauseLines(10, 12), false},
		{"a piece of a longer one", pause(0, 0) + ticks(1, 8193), pauseLines(10, 12), true},
		{"one that only its header makes longer", usingG1 + pause(1, 0) + ticks(2, 8193), pauseLines(10, 12), true},
		{"a log that has its own start", usingG1 + late, pauseLines(0, 30), false},
		{"a young one that has", usingG1 + pause(300, 2), pause(100, 0) + pause(200, 1), false},
		{"ids that lead up to a young JVM", totals(300, 3), totals(100, 0) + totals(200, 2), false},
		{"ids that run far past the other's first", pause(9000, 1), pauseLines(0, 20), false},
		{"a lower first id after lost lines", late + lostLines, pauseLines(10, 12), false},
		{"ids in the earlier alone", late, closing(100, 1) + closing(30_000, 1), true},
		{"ids in the later alone", lateLine, upTo(8500, 1), true},
		{"two shutdowns", late + stop(50_000), pauseLines(0, 30) + stop(30_000), false},
		{"a shutdown in the earlier", late + stop(50_000), pauseLines(0, 30), true},
		{"a shutdown in the later", late, pauseLines(0, 30) + stop(30_000), true},
		{"another clock", late, pause(noClock, 29), false},
		{"a later date", onlyDate(5000, pause(0, 30)), onlyDate(5000, pause(0, 29)), false},
		{"an earlier date", onlyDate(5000, pause(0, 30)), onlyDate(4999, pause(0, 29)), true},
		{"a date among the other's", onlyDate(5000, pause(0, 30)) + onlyDate(6000, pause(0, 31)),
			onlyDate(5500, pause(0, 29)), true},
		{"dates that end under a second late", onlyDate(5000, pause(0, 3)),
			onlyDate(100, pause(0, 0)) + onlyDate(5999, pause(0, 2)), true},
		{"dates that end a second late", onlyDate(5000, pause(0, 3)),
			onlyDate(100, pause(0, 0)) + onlyDate(6000, pause(0, 2)), false},
		{"dates without ids that end under a second before", onlyDate(9000, lateLine),
			onlyDate(100, closing(0, 1)) + onlyDate(8001, closing(0, 2)), true},
		{"starts 19 ms apart", withDate(9000, lateLine), withDate(119, closing(100, 1)), true},
		{"20 ms apart", withDate(9000, lateLine), withDate(120, closing(100, 1)), false},
		{"20 ms the other way", withDate(9000, lateLine), withDate(80, closing(100, 1)), false},
		{"times that end under a second before", lateLine, closing(100, 1) + closing(8001, 1), true},
		{"a second before", lateLine, closing(100, 1) + closing(8000, 1), false},
		{"a second after", lateLine, closing(100, 1) + closing(10_000, 1), false},
		{"times that begin over a quarter of a second before", lateLine, closing(8749, 1), true},
		{"a quarter of a second before", lateLine, closing(8750, 1), false},
		{"times that lead up to a young JVM", closing(900, 1), closing(100, 1), false},
	} {
		if got := jvmAfter(t, c.later).isSameJVMAs(jvmAfter(t, c.earlier)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestHowManyDoubtsJumbleARun(t *testing.T) {
	for _, c := range []struct {
		name   string
		lines  int
		hasIDs bool
		doubts doubts
		want   bool
	}{
		{"5% of the lines may be repeats", 400, false, doubts{doubtfulLines: 20}, false},
		{"more than 5%", 400, false, doubts{doubtfulLines: 21}, true},
		{"one flip of the clock", 400, false, doubts{clockFlips: 1}, false},
		{"two flips", 400, false, doubts{clockFlips: 2}, true},
		{"two double starts", 10, false, doubts{doubleStarts: 2}, false},
		{"three", 10, false, doubts{doubleStarts: 3}, true},
		{"three among GC ids that rise", 10, true, doubts{doubleStarts: 3}, false},
		{"double starts on under 1% of the lines", 1000, false, doubts{doubleStarts: 9}, false},
		{"on 1%", 1000, false, doubts{doubleStarts: 10}, true},
		{"on 1%, rounded down", 999, false, doubts{doubleStarts: 9}, true},
	} {
		jvm := jvmAfter(t, usingG1)
		jvm.lines = c.lines
		jvm.collections.last.isKnown = c.hasIDs
		jvm.doubts = c.doubts
		if got := jvm.IsJumbled(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestUpToFourConflictsInMidLifeArePiecesAndNotTwoJVMs(t *testing.T) {
	for _, c := range []struct {
		log              string
		conflicts, flips int
		want             string
	}{
		{pause(9000, 9), 2, 2, "out-of-order"},
		{pause(9000, 9), 3, 2, "interleaved"},
		{pause(9000, 0), 2, 2, "interleaved"},
	} {
		s := streamAfter(t, c.log)
		s.last.wentBackAt.Line = 1
		s.last.closeIDConflicts = c.conflicts
		s.last.clockFlips = c.flips
		s.last.Warn(s.Warnings)
		if got := (*s.Warnings)[0].Code; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAroundDroppedLinesAWorkerMayStartTwice(t *testing.T) {
	starts := opening(9000, 0) + opening(9001, 0)
	cases{
		{"no line dropped", "5 gap", pauseLines(0, 3) + starts},
		{"a line dropped", "5 duplicate", pauseLines(0, 3) + pauseLines(2, 3) + starts},
	}.run(t)
}

func TestAWarningPointsToTheFirstLineAtFault(t *testing.T) {
	start := func(ms, threshold int) string {
		return onlyDate(ms, at(0, "Activated worker 0, on threshold: %d, current: 10", threshold))
	}
	span := func(ms, threshold int) string { return start(ms, threshold) + onlyDate(ms, closing(0, ms)) }
	for _, c := range []struct {
		log, code, words string
		line             int64
	}{
		{opening(1, 0) + opening(2, 0) + opening(3, 0), "gap", "without having stopped", 2},
		{pause(9000, 9) + pause(9500, 10) + pause(9400, 8) + pause(9300, 7), "out-of-order", "are out of order", 3},
		{pause(100, 0) + pause(200, 0) + pause(300, 0) + pause(400, 0), "interleaved", "seem to be mixed", 3},
		// The uptimes are 1, 500, 1, 500 and 1 s.
		{each(0, 5, func(i int) string { return closing(1000+i%2*499_000, i) }), "interleaved", "seem to be mixed", 3},
		{onlyDate(5000, closing(0, 1)) + onlyDate(3000, closing(0, 2)), "clock-step", "was set back", 2},
		{pauseLines(0, 3) + pauseLines(2, 3), "duplicate", "were counted once", 4},
		{bare(900) + bare(20) + nextFile + bare(20), "maybe-duplicate", "so they were counted", 1},
		{pauseLines(30, 40) + pauseLines(0, 30), "out-of-order", "are out of order", 1},
		{ticks(50_000, 50_000+8193) + closing(49_999, 1) + ticks(60_000, 60_000+8192) + closing(59_999, 1),
			"out-of-order", "are out of order", 8194},
		// The second life goes back at its second line, and later runs into the first life.
		{ticks(1001, 1041) + stop(1041) + pause(300, 2) + pause(200, 1) + ticks(1001, 1033) + stop(9000),
			"out-of-order", "are out of order", 41 + 2},
		{byPIDs(1, 1026, closing(1, 1)) + byPID(1, closing(2, 1)), "jvm-limit", "more than 1024 JVMs", 1026},
		// The silences last 1, 3 and 5 s. Only those over a second count.
		{span(0, 9) + span(1000, 9) + span(4000, 9) + span(9000, 9), "maybe-restart", "for 3", 5},
	} {
		got := sinkAfter(t, c.log, wholeFiles).warnings
		if len(got) != 1 || got[0].Code != c.code || got[0].Path != "gc.log" || got[0].Line != c.line ||
			!strings.Contains(got[0].Message, c.words) {
			t.Errorf("got %+v, want %s on line %d", got, c.code, c.line)
		}
	}
}

func TestASilenceMayHideARestart(t *testing.T) {
	dated := func(ms int, message string) string { return fmt.Sprintf("[%dms] %s\n", 1767225600000+ms, message) }
	span := func(ms, worker, threshold int) string {
		return dated(ms, fmt.Sprintf("Activated worker %d, on threshold: %d, current: %d", worker, threshold, ms)) +
			dated(ms, fmt.Sprintf("Deactivated worker %d, off threshold: 5, current: 4, refined cards: 9", worker))
	}
	life := span(0, 0, 768) + span(500, 0, 9000)
	pause := dated(4000, "GC(0) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 2.000ms")
	cases{
		{"the first threshold again, after a silence", "6 maybe-restart", life + span(1600, 0, 768)},
		{"after under a second", "6", life + span(1400, 0, 768)},
		{"a threshold that has grown", "6", life + span(3000, 0, 769)},
		{"a worker that is never the first", "6", life + span(3000, 1, 768)},
		{"a log with a header", "7", "[1767225600000ms][info][gc] Using G1\n" + life + span(3000, 0, 768)},
		{"one with only a later line of it", "7", dated(0, "Parallel Workers: 2") + life + span(3000, 0, 768)},
		{"a log with GC ids", "7", life + span(3000, 0, 768) + pause},
		{"a log with a pid", "6", strings.ReplaceAll(life+span(3000, 0, 768), "ms] ", "ms][7][1] ")},
		{"one with a lone number", "6", strings.ReplaceAll(life+span(3000, 0, 768), "ms] ", "ms][7] ")},
		{"a line that is no worker's", "5 maybe-restart", life + dated(3000, "New pending cards target: 4")},
		{"a detail outside pauses", "5", life + dated(3000, "Pre-touch: Enabled")},
		{"such a line on another clock", "5", life + "[1800000000000000000ns] New pending cards target: 4\n"},
		{"a log with uptimes", "3", opening(0, 0) + closing(1, 1) + opening(3000, 0)},
	}.run(t)
}

func TestOnlyWorkerZerosFirstActivationSetsTheFirstThreshold(t *testing.T) {
	start := func(ms, worker, threshold int) string {
		return onlyDate(ms, at(0, "Activated worker %d, on threshold: %d, current: 10", worker, threshold))
	}
	end := func(ms int) string { return onlyDate(ms, closing(0, ms)) }
	life := end(0) + start(1, 1, 900) + start(2, 0, 70) + end(3) + start(4, 0, 80) + end(5)
	cases{
		{"that threshold after a silence", "7 maybe-restart", life + start(5000, 0, 70)},
		{"a higher one", "7", life + start(5000, 0, 71)},
		{"a silence of a second", "7", life + start(5+1000, 0, 70)},
		{"a millisecond more", "7 maybe-restart", life + start(5+1001, 0, 70)},
		{"a silence that ends with a stop", "2", start(0, 0, 70) + end(5000)},
		{"one that ends with a worker resuming", "2", end(0) + onlyDate(5000, at(0, "Resumed worker 0, current: 9"))},
		{"another JVM's higher threshold, which comes first", "4 1",
			"a | " + end(0) + "b | " + start(1, 0, 900) +
				"a | " + start(2, 0, 70) + "a | " + end(3) + "a | " + start(5000, 0, 71)},
	}.run(t)
}
