package stream

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
)

// holding returns a stream that has read log, and holds the lines of repeat as equal to those from original on.
func holding(t *testing.T, log, repeat string, original int) *Stream {
	t.Helper()
	s := streamAfter(t, log)
	s.candidate = &duplicateCandidate{events: eventsOf(t, repeat), jvm: s.last, originals: []int{original}}
	return s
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
		at(1, "GC(0) Evacuate Collection Set: 12.3ms"):     false,
		at(1, "Concurrent refinement rate: 4.25 cards/ms"): true,
	} {
		if got := hasMeasuredFigure(eventOf(t, line)); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestWhichLinesAreLoggedOnce(t *testing.T) {
	const wanted = "Concurrent refinement: wanted 0, cards: 9, predicted: 9, time: 30.00ms"
	const sweep = "Refinement: sweep: 30.00ms, yield: 0.00ms refined: 9, dirtied: 9"
	for line, want := range map[string]bool{
		pause(noClock, 0):                          true,
		at(1, "GC(0) New pending cards target: 4"): true,
		at(1, "New pending cards target: 4"):       false,
		at(1, wanted):                              true,
		at(noClock, wanted):                        false,
		at(noClock, "GC(0) "+sweep):                true,
		closing(1, 1):                              false,
	} {
		if got := isLoggedOnce(eventOf(t, line)); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestWhatProvesThatHeldLinesAreDuplicates(t *testing.T) {
	bare := func(lines int) string { return each(0, lines, func(i int) string { return closing(noClock, i) }) }
	target := at(noClock, "GC(0) New pending cards target: 4")
	figure := rated(noClock, 500)
	start := opening(noClock, 1)
	inNanos := strings.Replace(closing(0, 1), "0.000s", "5000123ns", 1)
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
		{"a second worker out of turn", "", closing(5, 1) + opening(5, 1), "", false, true},
		{"a span in turn", "", opening(5, 0) + closing(5, 1), "", false, false},
		{"48 steps of the clock at a start", "", ticks(0, 49), "", true, true},
		{"47 steps", "", ticks(0, 48), "", true, false},
		{"three figures at a start", "", rates(200, 201, 202), "", true, true},
		{"three of which two are equal", "", rates(200, 201, 201), "", true, false},
		{"a JVM's 64th line", ticks(0, 63), ticks(63, 65), "", true, false},
		{"its 65th", ticks(0, 64), ticks(64, 66), "", true, true},
		{"a JVM's first 16 lines", "", ticks(0, 16), "", false, true},
		{"its first 17", "", ticks(0, 17), "", false, false},
		{"17 later lines", ticks(0, 1), ticks(1, 18), "", false, true},
		{"a header and nothing else", "", usingG1, "", true, true},
		{"a header before work", "", usingG1, ticks(5, 6), true, false},
		{"a shutdown after work", ticks(0, 1), stop(5), "", true, true},
		{"a shutdown and nothing else", "", stop(5), "", true, false},
		{"no clock, and the last figure", bare(1), figure, "", false, true},
		{"an earlier figure", bare(1), figure, bare(1), false, false},
		{"an earlier figure and a unique line", bare(1), figure + target, bare(9), false, true},
		{"an earlier figure out of turn", bare(1), figure + start, bare(9), false, true},
		{"a unique line eight lines back", bare(1), target, bare(7), false, true},
		{"nine lines back", bare(1), target, bare(8), false, false},
		{"a unique line that has caught up", bare(1), target + bare(9), "", false, true},
		{"one that a new JVM may log", bare(70), target, "", true, false},
		{"the last line out of turn", bare(1), start, "", false, true},
		{"an earlier one", bare(1), start, bare(1), false, false},
	} {
		s := holding(t, c.before+c.repeat+c.after, c.repeat, strings.Count(c.before, "\n"))
		s.candidate.mayBeRestart = c.mayBeRestart
		if got := s.canDropCandidate(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

// The log has got to 599 ms, and the held lines end at 519 ms.
func TestAPieceEndsWhereTheLogGoesOnOrAnotherPieceBegins(t *testing.T) {
	for next, want := range map[string]bool{
		closing(599, 1):               true,
		closing(598, 1):               false,
		closing(509, 1):               false,
		closing(508, 1):               true,
		by("[8][1]", closing(550, 1)): true,
		at(600, "Using G1"):           false,
	} {
		s := holding(t, ticks(500, 600), ticks(510, 520), 10)
		if got := s.endsLikeAPiece(eventOf(t, next)); got != want {
			t.Errorf("%sgot %v, want %v", next, got, want)
		}
	}
}

func TestSixteenUnprovedRepeatsGetAWarning(t *testing.T) {
	bare := func(lines int) string { return each(0, lines, func(i int) string { return closing(noClock, i) }) }
	targets := each(0, 16, func(i int) string { return at(5, "New pending cards target: %d", i) })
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

func TestWithoutAClockDuplicatesMayHaveBegunUnnoticed(t *testing.T) {
	for _, c := range []struct {
		name              string
		ms, lastCards     int
		atFileStart, want bool
	}{
		{"the lines before both are equal", noClock, 1, false, true},
		{"they differ", noClock, 2, false, false},
		{"a file begins here", noClock, 1, true, false},
		{"the log has a clock", 5, 1, false, false},
	} {
		repeat := opening(c.ms, 1)
		s := holding(t, closing(c.ms, 1)+repeat+closing(c.ms, c.lastCards), repeat, 1)
		s.isAtFileStart = c.atFileStart
		if got := s.mayHaveBegunEarlier(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestDuplicatesThatFollowOnShowASecondOutput(t *testing.T) {
	for _, c := range []struct {
		name                       string
		sequences, original, lines int // The next copy that is due is that of line 100.
		want                       secondOutput
	}{
		{"the next line", 1, 100, 3, secondOutput{100 + 3, 2, true}},
		{"one skipped", 1, 101, 3, secondOutput{101 + 3, 1, false}},
		{"eight skipped by a known output", 2, 108, 3, secondOutput{108 + 3, 3, true}},
		{"nine skipped", 2, 109, 3, secondOutput{109 + 3, 1, false}},
		{"older lines", 2, 90, 3, secondOutput{100, 3, true}},
		{"64 lines at once", 2, 100, 64, secondOutput{100 + 64, 3, true}},
		{"65, which are an overlap", 2, 100, 65, secondOutput{100 + 65, 0, false}},
	} {
		got := secondOutput{nextOriginal: 100, sequences: c.sequences}
		got.noteDuplicates(c.original, eventsOf(t, ticks(0, c.lines)))
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestASecondOutputMayLagBy64Lines(t *testing.T) {
	known := secondOutput{nextOriginal: 100, sequences: 2}
	unproved := secondOutput{nextOriginal: 100, sequences: 1}
	if !known.isActive(100+64) || known.isActive(100+65) || unproved.isActive(100) {
		t.Error("copies should be expected after two sequences, and for 64 lines")
	}
}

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

func TestAFilesKnownDuplicatesAreDroppedButCountAsItsRefinementLines(t *testing.T) {
	s := streamAfter(t, ticks(0, 5))
	s.BeginInput("gc.log.1", 2)
	// The detail is not among the lines that are counted as duplicates.
	_, err := s.Add(eventsOf(t, at(3, "Pre-touch: Enabled")+ticks(13, 17)+pause(20, 0)))
	must(t, err)
	if s.last.lines != 5+(4-2)+1 || s.RefinementLines != 4 {
		t.Errorf("the JVM has %d lines, and the file %d on refinement", s.last.lines, s.RefinementLines)
	}
}
