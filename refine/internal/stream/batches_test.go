package stream

import (
	"io"
	"strings"
	"testing"
)

func TestTheEndsOfALargeFileMustHaveLinesThatAreInOrder(t *testing.T) {
	// The application's text is much longer than the 512 KiB that are read at each end.
	filler := strings.Repeat(strings.Repeat("x", 1023)+"\n", 1200)
	for _, c := range []struct {
		name, head, tail string
		want             bool
	}{
		{"33 lines at the end", ticks(100, 110), ticks(900, 933), true},
		{"32 lines", ticks(100, 110), ticks(900, 932), false},
		{"none at the start", "", ticks(900, 933), false},
		{"an end before the start", ticks(1000, 1010), ticks(900, 933), false},
	} {
		text := c.head + filler + c.tail
		var f probedFile
		got := f.probeEnds(t.Context(), io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
		if got != c.want || got && (f.start.time != millis(100) || f.end.time != millis(932)) {
			t.Errorf("%s: got %v, from %v to %v", c.name, got, f.start.time, f.end.time)
		}
	}
}

func TestAfterAGapThatTheCallerMarksTheNextLinesNeedNotFit(t *testing.T) {
	s := streamAfter(t, pause(1000, 0)+opening(1001, 0))
	s.MarkGap()
	_, err := s.Add(eventsOf(t, opening(8000, 0)+pause(9000, 9)))
	must(t, err)
	s.last.Warn(s.Warnings)
	if len(*s.Warnings) > 0 {
		t.Errorf("the warnings are %v", *s.Warnings)
	}
}

func TestEachLineOfACollectionCountsForItsOwnID(t *testing.T) {
	totals := func(ms, id int) string {
		return at(ms, "GC(%d) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50", id)
	}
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

func TestWhichLinesMayFollowAShutdown(t *testing.T) {
	for line, want := range map[string]bool{
		closing(901, 1):                                  false,
		opening(901, 1):                                  true,
		at(901, "GC(0) To-space exhausted"):              true,
		at(901, "GC(0) Pause Remark 9M->1M(9M) 1.000ms"): true,
	} {
		if got := jvmAfter(t, stop(900)).mayFollowShutdown(eventOf(t, line)); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestOnlyANewJVMMayWriteUnderTheKeyOfOneThatWasEnded(t *testing.T) {
	header := at(9000, "Using G1")
	for _, c := range []struct {
		log, next string
		isLeftOut bool
	}{
		{closing(5000, 1), closing(5000, 2), true},
		{closing(5000, 1), closing(4999, 2), false},
		{closing(5000, 1), header, false},
		{at(1, "CardTable entry size: 512"), header, true},
		{stop(5000), at(5001, "Stopping 1"), true},
		{stop(5000), closing(5001, 1), false},
	} {
		s := streamAfter(t, c.log)
		s.end(s.last)
		next := eventOf(t, c.next)
		if got := s.isFromEndedJVM(next); got != c.isLeftOut || s.jvmOf(next) != nil {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestWhichLinesAreAnotherOutputsCopies(t *testing.T) {
	target := func(cards int) string { return at(5, "New pending cards target: %d", cards) }
	for _, c := range []struct {
		name, log, line string
		copied          int // This many of the first lines have had their copy.
		want            bool
	}{
		{"the line that is due", target(1) + target(2) + target(3), target(2), 1, true},
		{"one that is not due yet", target(1) + target(2) + target(3), target(2), 0, false},
		{"one that has had its copy", target(1) + target(2) + target(3), target(2), 2, false},
		{"a worker's line that is not due yet", ticks(0, 3), closing(1, 1), 0, true},
		{"one 64 lines back", ticks(0, 70), closing(6, 6), 0, true},
		{"one 65 lines back", ticks(0, 70), closing(5, 5), 0, false},
		{"the last line a third time, out of turn", target(1) + opening(5, 0), opening(5, 0), 2, true},
		{"the last line a third time, in turn", target(1) + closing(5, 1), closing(5, 1), 2, false},
	} {
		s := streamAfter(t, c.log)
		for number := range c.copied {
			s.recent.at(number).hasCopy = true
		}
		if _, got := s.findOriginalOfCopy(eventOf(t, c.line), s.last); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestDroppingLinesWhoseStartIsUnsureCastsDoubtOnTheWholeJVM(t *testing.T) {
	repeat := opening(noClock, 1)
	s := holding(t, closing(noClock, 1)+repeat+closing(noClock, 1), repeat, 1)
	s.dropCandidate()
	if s.last.doubtfulLines != 3 {
		t.Errorf("%d lines are in doubt, want all 3", s.last.doubtfulLines)
	}
}

func TestOnlyLinesFromBeforeAnyWorkAreAStart(t *testing.T) {
	for repeat, want := range map[string]bool{usingG1: true, usingG1 + pause(5, 0): false, closing(5, 1): false} {
		if got := holding(t, repeat, repeat, 0).gatherEvidence().isOnlyStart; got != want {
			t.Errorf("%sgot %v, want %v", repeat, got, want)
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
