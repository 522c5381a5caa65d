package stream

import "testing"

func TestAPieceStaysOutOfOrderAfterAnotherJVMHasFollowedIt(t *testing.T) {
	s := streamAfter(t, pauseLines(30, 40)+pauseLines(0, 30)+usingG1)
	runs := s.Sink.(*countingSink).runs
	if !runs[1].jvm.isPiece || !runs[1].jvm.IsJumbled() || !runs[0].jvm.IsJumbled() || runs[2].jvm.IsJumbled() {
		t.Error("the two pieces should be jumbled, and the JVM after them should not")
	}
}

func TestAHeaderThatAppearsTwiceGetsNoWarning(t *testing.T) {
	cases{{"two headers", "2", usingG1 + usingG1 + pause(1000, 0)}}.run(t)
}

func TestAHeaderContinuesOnlyAFileThatBeganWithOne(t *testing.T) {
	a := probed(t, 1, "[0.001s][info][gc,init] Parallel Workers: 2\n")
	b := probed(t, 2, usingG1)
	if !cannotContinue(a, b, distanceBetween(a, b)) {
		t.Error("a JVM's first line continues the middle of another's header")
	}
}

func TestGCIDsGiveADistanceOnlyIfBothFilesHaveThem(t *testing.T) {
	got := distanceBetween(probed(t, 1, closing(1000, 1)), probed(t, 2, pause(1500, 40)))
	if got != (distance{time: millis(1500 - 1000)}) {
		t.Errorf("the distance is %+v", got)
	}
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

func TestASecondOutputIsExpectedForAsLongAsItsCopiesCome(t *testing.T) {
	span := func(ms int) string { return opening(ms, 0) + closing(ms, 512) }
	start := each(1, 4, func(ms int) string {
		return opening(ms, 0) + opening(ms, 0) + closing(ms, 512) + closing(ms, 512)
	})
	spans := each(10, 110, func(ms int) string { return span(ms) + span(ms) })
	// Three spans and then a hundred, of two lines each, make 206 lines.
	cases{{"far more copies than the output may lag", "206 duplicate", start + spans}}.run(t)
}

func TestALineDoesNotInheritTheCopyOfTheOneThatItReplacesInTheWindow(t *testing.T) {
	s := streamAfter(t, ticks(0, windowLines))
	s.recent.at(0).hasCopy = true
	s.remember(eventsOf(t, closing(9000, 1)), s.last)
	if s.recent.at(windowLines).hasCopy {
		t.Error("the new line has a copy")
	}
}
