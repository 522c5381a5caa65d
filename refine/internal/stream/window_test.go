package stream

import "testing"

func TestACopyUnderAnotherClockIsWithinEightLines(t *testing.T) {
	for lines, want := range map[int]int{8: 1, 9: 0} {
		s := streamAfter(t, ticks(0, lines))
		found, _ := s.recent.find(lineOf(eventOf(t, onlyDate(0, closing(0, 0))), s.last), 0, false)
		if len(found) != want {
			t.Errorf("%d lines back, the originals are %v", lines, found)
		}
	}
}

func TestTheSearchForAnOriginalEndsAfter32OlderLines(t *testing.T) {
	for _, c := range []struct {
		olderLines, jvmStart int
		searchAll            bool
		want                 int
	}{
		{31, 0, false, 1},
		{32, 0, false, 0},
		{32, 0, true, 1},
		{5, 1, false, 0},
		{5, 1, true, 1},
	} {
		s := streamAfter(t, rated(200, 500)+ticks(10, 10+c.olderLines))
		found, _ := s.recent.find(lineOf(eventOf(t, rated(200, 500)), s.last), c.jvmStart, c.searchAll)
		if len(found) != c.want {
			t.Errorf("%+v: the originals are %v", c, found)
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
