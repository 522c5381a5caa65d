package stream

import (
	"fmt"
	"strings"
	"testing"
)

func TestAJVMsOriginHasItsLabelAndItsPID(t *testing.T) {
	line := pause(1000, 0)
	for log, want := range map[string]string{
		line:                            "",
		"web-1 | " + line:               "web-1",
		by("[7][1]", line):              "pid 7",
		"web-1 | " + by("[7][1]", line): "web-1 pid 7",
	} {
		if got := jvmAfter(t, log).Origin(); got != want {
			t.Errorf("%shas the origin %q, want %q", log, got, want)
		}
	}
}

func TestRestartsAndGaps(t *testing.T) {
	turns := func(count int) string {
		return each(0, count, func(i int) string { return opening(i, 0) + opening(i+1, 0) + closing(i+1, i) })
	}
	calm := func(from, to int) string {
		return each(from, to, func(i int) string { return opening(i, 0) + closing(i, i) })
	}
	ids := func(numbers ...int) string {
		return each(0, len(numbers), func(i int) string { return pause(1000*i, numbers[i]) })
	}
	cases{
		{"a line half a second late", "5", ticks(500, 503) + closing(700, 1) + closing(200, 1)},
		{"uptime that starts over", "6 1",
			ticks(500, 503) + closing(2500, 1) + closing(2600, 1) + closing(9000, 1) + closing(200, 1)},
		{"back by 5 s, late in life", "4", ticks(900_000, 900_003) + closing(895_000, 1)},
		{"back by 20 s", "3 1", ticks(900_000, 900_003) + closing(880_000, 1)},
		{"a worker's span after its end", "4 1", ticks(90, 93) + stop(93) + closing(94, 1)},
		{"another's, a little late", "5", ticks(90, 93) + stop(93) + opening(88, 1)},
		{"another's, much earlier", "4 1", ticks(90, 93) + stop(93) + opening(60, 1)},
		{"the same without a clock", "2 2", closing(noClock, 1) + stop(noClock) + closing(noClock, 1) + stop(noClock)},
		{"lines among a header's", "5", usingG1 + ticks(2, 5) + cardSize},
		{"too many of a pause's details", "6 1",
			usingG1 + each(0, 5, func(id int) string { return pauseCPU(1, id) }) + cardSize},
		{"too many for that", "7 1", usingG1 + ticks(2, 8) + cardSize},
		{"a start after the last line", "1 1",
			"[2026-01-01T10:00:00.900+0000]" + closing(900, 1) + "[2026-01-01T10:00:02.700+0000]" + closing(700, 1)},
		{"ids that marking took", "2", ids(0, 4)},
		{"ids that are missing", "2 missing-5", ids(0, 6)},
		{"two clashes far apart", "14", ids(3, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 14)},
		{"two close together", "8? interleaved", ids(3, 4, 4, 5, 6, 7, 8, 8)},
		{"a few lines lost", "792 gap", turns(4) + calm(10, 400)},
		{"workers that keep restarting", "192? interleaved", turns(4) + calm(10, 100)},
		{"two clocks that take turns", "9? interleaved",
			ticks(0, 3) + each(0, 3, func(i int) string { return closing(500_000+i, 1) + closing(3+i, 1) })},
		{"late lines after a silence", "4", closing(5000, 1) + closing(6500, 2) + closing(6400, 3) + closing(6300, 4)},
		{"one return to an earlier clock", "3", closing(1000, 1) + closing(500_000, 2) + closing(1001, 3)},
		{"details that lag behind a long one", "4",
			closing(1000, 1) + closing(500_000, 2) + preTouch(1001) + preTouch(1002)},
		{"details of pauses that are as far behind", "4? interleaved",
			closing(1000, 1) + closing(500_000, 2) + pauseCPU(1001, 0) + pauseCPU(1002, 1)},
		{"Remark and Cleanup between later collections", "5",
			pause(100, 3) + pause(200, 4) + at(300, "GC(2) Pause Remark 9M->1M(9M) 1.000ms") + pause(400, 5) +
				at(500, "GC(2) Pause Cleanup 9M->1M(9M) 1.000ms")},
	}.run(t)
}

func TestWhichLinesShowARestart(t *testing.T) {
	dated := withDate(900, closing(900, 1))
	// This clock counts from the machine's start, which was a million seconds before the JVM's.
	inTimeNanos := func(seconds int, line string) string {
		_, rest, _ := strings.Cut(line, "]")
		return fmt.Sprintf("[%d000000000ns]%s", 1_000_000+seconds, rest)
	}
	ids := func(ids ...int) string {
		return each(0, len(ids), func(i int) string { return pause(noClock, ids[i]) })
	}
	for _, c := range []struct {
		name, log, next string
		want            bool
	}{
		{"a header line after four others", usingG1 + ticks(2, 6), cardSize, false},
		{"after five", usingG1 + ticks(2, 7), cardSize, true},
		{"one that opens no log", usingG1 + ticks(2, 7), parallelWorkers, false},
		{"that one twice", usingG1 + parallelWorkers, parallelWorkers, true},
		{"the first one again after it", usingG1 + parallelWorkers, usingG1, true},
		{"the first header line after another line", ticks(0, 1), usingG1, true},
		{"the same after a later line of the header", parallelWorkers, usingG1, false},
		{"back by 10 s", closing(900_000, 1), closing(890_000, 2), true},
		{"back by just less", closing(900_000, 1), closing(890_001, 2), false},
		{"back by over half of the uptime", closing(8000, 1), closing(3999, 2), true},
		{"back by half", closing(8000, 1), closing(4000, 2), false},
		{"back by over a second", closing(1500, 1), closing(499, 2), true},
		{"back by a second", closing(1500, 1), closing(500, 2), false},
		{"a detail that lags", closing(900_000, 1), preTouch(5), false},
		{"a pause's detail as far back", closing(900_000, 1), pauseCPU(5, 0), true},
		{"back by 10 s in timenanos", inTimeNanos(0, usingG1) + inTimeNanos(900, closing(0, 1)),
			inTimeNanos(890, closing(0, 2)), true},
		{"back by 20 s after lines out of order", pause(20_000, 9) + pause(20_500, 10) + pause(20_499, 8),
			closing(499, 1), true},
		{"back to 0 s, without dates", closing(900, 1), closing(0, 2), false},
		{"back by 20 s among mixed JVMs", pause(20_000, 4) + pause(20_001, 4) + pause(20_002, 4), closing(2, 1), false},
		{"a date 20 s back", onlyDate(20_000, closing(0, 1)), onlyDate(0, closing(0, 2)), false},
		{"an uptime after a date", onlyDate(20_000, closing(0, 1)), closing(5, 2), false},
		{"a start at the last line", dated, withDate(900+889, closing(889, 2)), true},
		{"a start before it", dated, withDate(899+889, closing(889, 2)), false},
		{"a late line with another start", dated, withDate(5000, closing(890, 2)), false},
		{"10 ms before a shutdown", stop(900), opening(890, 1), false},
		{"11 ms before it", stop(900), opening(889, 1), true},
		{"the same after earlier lines", closing(100, 1) + stop(900), opening(889, 1), true},
		{"a line that goes on from long before it", closing(1000, 1) + stop(500_000), opening(1001, 1), true},
		{"a span of the first worker that ended", at(900, "Stopping 1") + stop(900), opening(901, 1), true},
		{"the same collection after a shutdown", pause(800, 3) + stop(900), pause(901, 3), false},
		{"an earlier one", pause(800, 3) + stop(900), pause(901, 2), true},
		{"the JVM's first one again", pause(700, 2) + pause(800, 3) + stop(900), pause(901, 2), true},
		{"a first one", stop(900), pause(901, 0), false},
		{"an earlier Remark", pause(800, 3) + stop(900), at(901, "GC(2) Pause Remark 9M->1M(9M) 1.000ms"), false},
		{"its Cleanup", pause(800, 3) + stop(900), at(901, "GC(2) Pause Cleanup 9M->1M(9M) 1.000ms"), false},
		{"the start of that Remark", pause(800, 3) + stop(900), at(901, "GC(2) Pause Remark"), false},
		{"id 0 after id 2", ids(2), ids(0), true},
		{"id 0 after id 1", ids(1), ids(0), false},
		{"id 0 after ids from 0 to 2", ids(0, 1, 2), ids(0), true},
		{"id 0 at a later date", onlyDate(900, pause(0, 2)), onlyDate(5000, pause(0, 0)), true},
		{"back by five ids", ids(20), ids(15), true},
		{"back by four", ids(20), ids(16), false},
		{"back by five from the last, and by one from the first", ids(16, 20), ids(15), true},
		{"back after a jump forwards", ids(10, 20), ids(11), false},
		{"id 0 after a conflict", ids(5, 4), ids(0), false},
		{"id 0 at under half of the uptime", pause(900, 2), pause(449, 0), true},
		{"id 0 at half", pause(900, 2), pause(450, 0), false},
		{"id 1 at under half", pause(900, 9), pause(449, 1), false},
		{"no id at under half", pause(900, 2), closing(449, 1), false},
		{"a pause without an id there", pause(900, 2), strings.Replace(pause(449, 0), "GC(0) ", "", 1), false},
		{"a detail with id 0 there", pause(900, 2), pauseCPU(449, 0), false},
	} {
		if got := jvmAfter(t, c.log).isRestartedBy(eventOf(t, c.next)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestGCIDsShowARestartOfAShortRun(t *testing.T) {
	cases{
		{"id 0 again, early in life", "3 1", pause(300, 0) + pause(600, 1) + pause(900, 2) + pause(440, 0)},
		{"too late in life for that", "4? out-of-order",
			pause(300, 0) + pause(600, 1) + pause(900, 2) + pause(460, 0)},
		{"after too few collections", "3? out-of-order", pause(300, 0) + pause(900, 1) + pause(440, 0)},
		{"a log that lacks only its first pause, and that pause", "3? 1? out-of-order",
			pause(9000, 1) + pause(9500, 2) + pause(20_000, 3) + pause(8500, 0)},
	}.run(t)
}

func TestWhichLinesMayFollowAShutdown(t *testing.T) {
	for line, want := range map[string]bool{
		closing(901, 1):                                  false,
		opening(901, 1):                                  true,
		decision(901, 9):                                 false,
		at(901, "GC(0) To-space exhausted"):              true,
		at(901, "User=0.01s Sys=0.00s Real=0.01s"):       true,
		at(901, "GC(0) Pause Remark 9M->1M(9M) 1.000ms"): true,
	} {
		if got := jvmAfter(t, stop(900)).mayFollowShutdown(eventOf(t, line)); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestAResumedWorkerRuns(t *testing.T) {
	resumed := at(5, "Resumed worker 0, current: 9")
	cases{
		{"a start after it", "2 gap", resumed + opening(6, 0)},
		{"it after a start", "2 gap", opening(4, 0) + resumed},
	}.run(t)
}

func TestAWorkerMayStartAgainAfterTheClockIsSetBack(t *testing.T) {
	start := func(ms int) string {
		return fmt.Sprintf("[%dms] Activated worker 0, on threshold: 9, current: %d\n", 1767225600000+ms, ms)
	}
	cases{
		{"a step back", "2 clock-step", start(5000) + start(3900)},
		{"a late line", "2 gap", start(5000) + start(4100)},
	}.run(t)
}

func TestOnlyAJumpOfMoreThanFourIDsIsAGap(t *testing.T) {
	cases{
		{"a step of five", "2 missing-4", pause(1000, 3) + pause(2000, 8)},
		{"a jump before the pause's own line", "3 missing-4", pause(1000, 3) + totals(2000, 8) + pause(2000, 8)},
		{"a jump without pause lines", "2", totals(1000, 3) + totals(2000, 8)},
		{"a jump that only an ordinary line bridges", "3 missing-7",
			pause(1000, 0) + at(1500, "GC(4) New pending cards target: 4") + pause(2000, 8)},
		{"a jump after a conflict", "3", pause(1000, 3) + pause(1500, 3) + pause(2000, 8)},
		{"two jumps in a row", "3 missing-5 missing-6", pause(1000, 0) + pause(2000, 6) + pause(3000, 13)},
		{"a jump where the clock is set back", "2 clock-step missing-5",
			onlyDate(5000, pause(0, 3)) + onlyDate(3000, pause(0, 9))},
		{"a jump after a gap has been used up", "3 gap-in-1 missing-4",
			pause(1000, 3) + lostLines + pause(1500, 4) + pause(2000, 9)},
		{"a worker that starts again after a mere pause", "4 gap",
			pause(1000, 3) + opening(1001, 0) + pause(2000, 4) + opening(2001, 0)},
	}.run(t)
}

func TestEachLineOfACollectionCountsForItsOwnID(t *testing.T) {
	cases{
		{"one gap, and then none", "3 missing-5", pause(1000, 0) + pause(2000, 6) + pause(3000, 7)},
		{"a jump from a collection without its pause", "2 missing-5", totals(1000, 0) + pause(2000, 6)},
		{"small steps without pauses", "4", totals(1000, 0) + totals(2000, 3) + totals(3000, 6) + pause(4000, 9)},
	}.run(t)
	s := streamAfter(t, pause(1000, 0)+pause(2000, 6)+pause(3000, 7))
	if count := (*s.Warnings)[0].Count; count != 1 {
		t.Errorf("the gap was reported %d times", count)
	}
}

func TestTwoIDConflictsWithinEightCollectionsShowTwoJVMs(t *testing.T) {
	conflictsApart := func(collections int) string {
		last := 4 + collections - 1
		return pause(100, 4) + pauseLines(4, last+1) + pause(90_000, last)
	}
	cases{
		{"eight", "10? interleaved", conflictsApart(8)},
		{"nine", "11", conflictsApart(9)},
	}.run(t)
}

func TestALogGoesBackOnlyWhereBothTheGCIDAndTheTimeDo(t *testing.T) {
	log := pause(9000, 9) + pause(9500, 10)
	dated := onlyDate(9000, pause(0, 9)) + onlyDate(9500, pause(0, 10))
	cases{
		{"both", "3? out-of-order", log + pause(9499, 8)},
		{"only the id", "3", log + pause(9500, 8)},
		{"only the time", "3", log + pause(9499, 10)},
		{"the id, at a time since the last collection", "4", log + closing(9600, 1) + pause(9550, 8)},
		{"both, in dates", "3? out-of-order", dated + onlyDate(9499, pause(0, 8))},
		{"only the id, in dates", "3", dated + onlyDate(9500, pause(0, 8))},
	}.run(t)
}

func TestADetailMovesTheClockOnlyIfItIsTheFirstLine(t *testing.T) {
	cases{
		{"the first line", "1 1", pauseCPU(30_000, 0) + closing(5000, 1)},
		{"the second", "3", closing(1000, 1) + preTouch(30_000) + closing(5000, 2)},
	}.run(t)
}

func TestOnlyTheFirst4096WorkersAreFollowed(t *testing.T) {
	cases{
		{"worker 4095 starts twice", "2 gap", opening(1, 4095) + opening(2, 4095)},
		{"worker 4096", "2", opening(1, 4096) + opening(2, 4096)},
	}.run(t)
	if got := len(jvmAfter(t, opening(1, 4096)).workers); got != 0 {
		t.Errorf("worker 4096 takes room for %d workers", got)
	}
}

func TestALineWithoutAWorkerIDIsNotWorkerZeros(t *testing.T) {
	// A number with all its bits set has no value.
	nameless := at(2, "Activated worker 18446744073709551615, current: 9")
	cases{
		{"after worker 0's start", "2", opening(1, 0) + nameless},
		{"before it", "3", closing(1, 1) + nameless + opening(3, 0)},
	}.run(t)
}
