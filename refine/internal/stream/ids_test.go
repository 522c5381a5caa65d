package stream

import "testing"

func TestTwoLoneNumbersForOneThreadAreTwoJVMs(t *testing.T) {
	cases{
		{"worker 0 twice", "1 1", by("[7]", opening(1000, 0)) + by("[8]", opening(1001, 0))},
		{"two workers", "2", by("[7]", opening(1000, 0)) + by("[8]", opening(1001, 1))},
		{"pauses twice", "1 1", by("[7]", pause(1000, 0)) + by("[8]", pause(1001, 1))},
		{"the controller and worker 0", "1 1", by("[7]", opening(1000, 0)) + by("[8]", decision(1001, 9))},
		{"a sweep and worker 0", "1 1",
			by("[7]", opening(1000, 0)) + by("[8]", at(1001, "Concurrent Refine Cycle 4.0ms"))},
		{"a start and a stop of worker 0", "1 1", by("[7]", opening(1000, 0)) + by("[8]", closing(1001, 1))},
		{"lines of a header", "1 1", by("[7]", at(1, "Using G1")) + by("[8]", at(2, "Parallel Workers: 2"))},
		{"worker 0 and an unknown thread", "2", by("[7]", opening(1000, 0)) + by("[8]", target(1001, 4))},
		{"a header and worker 0", "2", by("[7]", at(1, "Using G1")) + by("[8]", opening(1001, 0))},
		{"one number under two labels", "1 2",
			"a | " + by("[7]", opening(1000, 0)) + "b | " + by("[7]", opening(1000, 0)) + nextFile +
				"b | " + by("[8]", opening(1001, 1))},
	}.run(t)
}

func TestThreeThreadsShowThatLoneNumbersAreThreadIDs(t *testing.T) {
	threads := by("[7]", pause(1000, 0)) + by("[8]", opening(1001, 0))
	// The last line would prove pids, and so make the waiting lines other JVMs', if they still waited.
	proof := by("[8]", pause(1003, 1))
	cases{
		{"two threads", "1 2", threads + proof},
		{"three", "3 1", threads + by("[9]", opening(1002, 1)) + proof},
		{"three numbers for two threads", "1 2 1", threads + by("[9]", opening(1002, 0)) + proof},
		{"four numbers for three", "1 2 1 1",
			threads + by("[9]", opening(1002, 0)) + by("[6]", opening(1002, 1)) + proof},
	}.run(t)
}

func TestTheWaitForLoneNumbersCountsFromTheSecondNumber(t *testing.T) {
	for ms, want := range map[int]bool{50_000 + 10_000: true, 50_000 + 10_001: false} {
		var ids loneIDs
		for _, e := range eventsOf(t, by("[7]", closing(1, 1))+by("[8]", opening(50_000, 1)+opening(ms, 1))) {
			ids.observe(&e)
		}
		if ids.isWaiting != want || ids.isDecided == want {
			t.Errorf("at %d ms, waiting is %v and decided is %v", ms, ids.isWaiting, ids.isDecided)
		}
	}
}

// The last line proves that the numbers are pids. Lines that have stopped waiting by then count as the first JVM's.
func TestOnlyTheSecondNumbersOwnLinesEndALongWait(t *testing.T) {
	start := by("[7]", closing(1, 1)) + by("[8]", opening(2, 1))
	proof := by("[8]", pause(15_001, 0))
	stopped := at(15_000, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")
	cases{
		{"a line of the second number, 15 s later", "3 1", start + by("[8]", stopped) + proof},
		{"one of the first number", "2 2", start + by("[7]", closing(15_000, 2)) + proof},
	}.run(t)
}

func TestALoneNumberWithTheLinesOfTwoThreadsIsAPID(t *testing.T) {
	second := by("[8]", opening(30_000, 1))
	cases{
		{"a header and a pause", "2 1", by("[7]", at(1, "Using G1")+pause(1000, 0)) + second},
		{"a pause and a line of an unknown thread", "3", by("[7]", pause(1000, 0)+target(1001, 4)) + second},
		{"a worker's start and its shutdown", "3",
			by("[7]", opening(1000, 1)+at(1001, "Stopping 1")) + by("[8]", opening(1002, 2))},
		{"two threads under two labels", "1 2",
			"a | " + by("[7]", pause(1000, 0)) + "b | " + by("[7]", opening(1000, 0)) + "b | " + second},
		{"proof on line 20,000", "20000 1", by("[7]", ticks(0, 19_999)+pause(20_000, 0)) + second},
		{"proof on the line after it", "20002", by("[7]", ticks(0, 20_000)+pause(20_000, 0)) + second},
	}.run(t)
}

// The file has not ended, so the lines that are missing from the runs are still waiting.
func TestLinesWaitOnlyUntilThereIsProofOrThereAre512(t *testing.T) {
	first := by("[7]", opening(1, 1))
	for _, c := range []struct{ name, want, text string }{
		{"no proof", "1", first + by("[8]", closing(2, 1))},
		{"proof", "1 2", first + by("[8]", closing(2, 1)+pause(3, 0))},
		{"512 lines", "1", first + by("[8]", ticks(2, 2+512))},
		{"513 lines", "514", first + by("[8]", ticks(2, 2+513))},
		{"600 lines", "601", first + by("[8]", ticks(2, 2+600))},
		{"513 lines of the same thread", "1 513", by("[7]", closing(1, 1)) + by("[8]", ticks(2, 2+513))},
	} {
		s, sink := newStream()
		addAll(t, s, eventsOf(t, c.text))
		if got := sink.summary(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// The last line proves that the numbers are pids. Only the lines that are still waiting then begin a second run.
func TestLinesThatAFilesEndLeavesUndecidedWaitAnewInTheNextFile(t *testing.T) {
	firstFile := by("[7]", closing(49_999, 1)) + by("[8]", opening(50_000, 1)) + nextFile
	secondFile := func(waitMs int) string {
		stopped := at(50_001, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")
		return by("[8]", stopped+opening(50_001+waitMs, 1)+pause(70_000, 0))
	}
	cases{
		{"a wait of 10 s", "2 3", firstFile + secondFile(10_000)},
		{"a longer one", "4 1", firstFile + secondFile(10_001)},
	}.run(t)
}
