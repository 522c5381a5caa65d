package stream

import (
	"strings"
	"testing"
)

func TestWhatTheSearchForAnOriginalFinds(t *testing.T) {
	wanted := rated(200, 500)
	others := func(lines, ms int) string { return each(0, lines, func(i int) string { return closing(ms, i) }) }
	dated := func(lines int) string {
		return each(0, lines, func(i int) string { return onlyDate(0, closing(0, i)) })
	}
	// underDate is the wanted line as an output with another clock writes it. Other lines come before it.
	underDate := dated(20) + onlyDate(0, wanted)
	type found struct {
		originals      int
		isBeforeWindow bool
	}
	for _, c := range []struct {
		name, log string
		jvmStart  int
		searchAll bool
		want      found
	}{
		{"31 older lines in between", wanted + others(31, 199), 0, false, found{1, false}},
		{"32 older lines", wanted + others(32, 199), 0, false, found{0, false}},
		{"the same, with the whole window to search", wanted + others(32, 199), 0, true, found{1, false}},
		{"32 lines at the same time", wanted + others(32, 200), 0, false, found{1, false}},
		{"32 on another clock", wanted + dated(32), 0, false, found{0, false}},
		{"32 older ones of another writer", wanted + byPID(8, others(32, 199)) + others(1, 200),
			0, false, found{1, false}},
		{"an original before the JVM's start", wanted + others(5, 200), 1, false, found{0, false}},
		{"the same, with the whole window to search", wanted + others(5, 200), 1, true, found{1, false}},
		{"another writer's equal line", byPID(8, wanted) + others(1, 200), 0, true, found{0, false}},
		{"an original on another clock, eight lines back", underDate + dated(7), 0, false, found{1, false}},
		{"nine lines back", underDate + dated(8), 0, false, found{0, false}},
		{"more than 256 originals", strings.Repeat(wanted, 300), 0, false, found{256, false}},
		{"an original 8,192 lines back", others(1, 200) + wanted + others(8191, 201), 0, false, found{1, false}},
		{"8,193 lines back", wanted + others(8192, 201), 0, false, found{0, true}},
		{"the same with an older line", wanted + others(1, 199) + others(8191, 201), 0, false, found{0, false}},
	} {
		s := streamAfter(t, c.log)
		numbers, isBeforeWindow := s.recent.find(lineOf(eventOf(t, wanted), s.last), c.jvmStart, c.searchAll)
		if got := (found{len(numbers), isBeforeWindow}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestSeveralLinesThatAreLoggedOnceAreRememberedAtOnce(t *testing.T) {
	// The copies show no step back in time, and none comes straight after its original.
	decisions := each(0, 3, func(cards int) string { return decision(5, cards) })
	cases{{"three decisions twice", "3 duplicate", decisions + decisions}}.run(t)
}

func TestTheWindowTakesAtMostTwiceTheRoomOfItsLines(t *testing.T) {
	for lines, want := range map[int]int{10: 2 * 10, 8192: 8192, 9000: 8192} {
		if got := len(streamAfter(t, ticks(0, lines)).recent.lines); got > want {
			t.Errorf("after %d lines it has room for %d, want at most %d", lines, got, want)
		}
	}
}

func TestALineDoesNotInheritTheCopyOfTheOneThatItReplacesInTheWindow(t *testing.T) {
	s := streamAfter(t, ticks(0, windowLines))
	s.recent.at(0).hasCopy = true
	s.remember(eventsOf(t, closing(9000, 1)), s.last)
	if s.recent.at(windowLines).hasCopy {
		t.Error("the new line has a copy")
	}
}
