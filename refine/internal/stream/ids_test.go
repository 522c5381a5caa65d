package stream

import "testing"

func TestTwoLoneNumbersForOneThreadAreTwoJVMs(t *testing.T) {
	cases{
		{"worker 0 twice", "1 1", by("[7]", opening(1000, 0)) + by("[8]", opening(1001, 0))},
		{"two workers", "2", by("[7]", opening(1000, 0)) + by("[8]", opening(1001, 1))},
		{"pauses twice", "1 1", by("[7]", pause(1000, 0)) + by("[8]", pause(1001, 1))},
		{"the controller and worker 0", "1 1", by("[7]", opening(1000, 0)) +
			by("[8]", at(1001, "Concurrent refinement: wanted 0, cards: 9, predicted: 9, time: 30.00ms"))},
	}.run(t)
}

func TestThreeThreadsShowThatLoneNumbersAreThreadIDs(t *testing.T) {
	threads := by("[7]", pause(1000, 0)) + by("[8]", opening(1001, 0))
	// The last line would prove pids, and so make the waiting lines other JVMs', if they still waited.
	proof := by("[8]", pause(1003, 1))
	cases{
		{"two threads", "1 2", threads + proof},
		{"three", "3 1", threads + by("[9]", opening(1002, 1)) + proof},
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
