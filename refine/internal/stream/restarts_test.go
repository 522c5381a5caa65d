package stream

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
)

// eventsOf parses a text.
func eventsOf(t *testing.T, text string) []logparse.Event {
	t.Helper()
	var all []logparse.Event
	keep := func(events []logparse.Event) error {
		for i := range events {
			all = append(all, *events[i].Clone())
		}
		return nil
	}
	_, err := logparse.Read(t.Context(), strings.NewReader(text), logparse.Options{Jobs: 1}, keep)
	must(t, err)
	return all
}

func eventOf(t *testing.T, line string) *logparse.Event {
	t.Helper()
	return &eventsOf(t, line)[0]
}

// streamAfter returns a stream that has read one file with this text.
func streamAfter(t *testing.T, text string) *Stream {
	t.Helper()
	sink := new(countingSink)
	s := &Stream{Sink: sink, Warnings: &sink.warnings}
	s.BeginInput("gc.log", 0)
	_, err := s.Add(eventsOf(t, text))
	must(t, err)
	must(t, s.Flush())
	return s
}

// jvmAfter returns the JVM that wrote the last line of a text.
func jvmAfter(t *testing.T, text string) *JVM {
	t.Helper()
	return streamAfter(t, text).last
}

func TestWhichLinesShowARestart(t *testing.T) {
	const cardSize = "[0.009s][info][gc,init] CardTable entry size: 512\n"
	const workers = "[0.009s][info][gc,init] Parallel Workers: 2\n"
	dated := withDate(900, closing(900, 1))
	bare := func(ids ...int) string {
		return each(0, len(ids), func(i int) string { return pause(noClock, ids[i]) })
	}
	for _, c := range []struct {
		name, log, next string
		want            bool
	}{
		{"a header line after four others", usingG1 + ticks(2, 6), cardSize, false},
		{"after five", usingG1 + ticks(2, 7), cardSize, true},
		{"one that opens no log", usingG1 + ticks(2, 7), workers, false},
		{"that one twice", usingG1 + workers, workers, true},
		{"the first header line after another line", ticks(0, 1), usingG1, true},
		{"back by 10 s", closing(900_000, 1), closing(890_000, 2), true},
		{"back by just less", closing(900_000, 1), closing(890_001, 2), false},
		{"back by over half of the uptime", closing(8000, 1), closing(3999, 2), true},
		{"back by half", closing(8000, 1), closing(4000, 2), false},
		{"back by over a second", closing(1500, 1), closing(499, 2), true},
		{"back by a second", closing(1500, 1), closing(500, 2), false},
		{"a detail that lags", closing(900_000, 1), at(5, "Pre-touch: Enabled"), false},
		{"a start at the last line", dated, withDate(900+889, closing(889, 2)), true},
		{"a start before it", dated, withDate(899+889, closing(889, 2)), false},
		{"a late line with another start", dated, withDate(5000, closing(890, 2)), false},
		{"10 ms before a shutdown", stop(900), opening(890, 1), false},
		{"11 ms before it", stop(900), opening(889, 1), true},
		{"the same collection after a shutdown", pause(800, 3) + stop(900), pause(901, 3), false},
		{"an earlier one", pause(800, 3) + stop(900), pause(901, 2), true},
		{"a first one", stop(900), pause(901, 0), false},
		{"an earlier Remark", pause(800, 3) + stop(900), at(901, "GC(2) Pause Remark 9M->1M(9M) 1.000ms"), false},
		{"its Cleanup", pause(800, 3) + stop(900), at(901, "GC(2) Pause Cleanup 9M->1M(9M) 1.000ms"), false},
		{"id 0 after id 2", bare(2), bare(0), true},
		{"id 0 after id 1", bare(1), bare(0), false},
		{"back by five ids", bare(20), bare(15), true},
		{"back by four", bare(20), bare(16), false},
		{"back after a jump forwards", bare(10, 20), bare(11), false},
		{"id 0 after a conflict", bare(5, 4), bare(0), false},
		{"id 0 at under half of the uptime", pause(900, 2), pause(449, 0), true},
		{"id 0 at half", pause(900, 2), pause(450, 0), false},
		{"id 1 at under half", pause(900, 9), pause(449, 1), false},
	} {
		if got := jvmAfter(t, c.log).isRestartedBy(eventOf(t, c.next)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestOnlyAJumpOfMoreThanFourIDsIsAGap(t *testing.T) {
	const lost = "Lost by g1refine: the JVM rotated lines away unread\n"
	totals := func(ms, id int) string {
		return at(ms, "GC(%d) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50", id)
	}
	cases{
		{"a step of five", "2 missing-4", pause(1000, 3) + pause(2000, 8)},
		{"a jump before the pause's own line", "3 missing-4", pause(1000, 3) + totals(2000, 8) + pause(2000, 8)},
		{"a jump without pause lines", "2", totals(1000, 3) + totals(2000, 8)},
		{"a jump after a conflict", "3", pause(1000, 3) + pause(1500, 3) + pause(2000, 8)},
		{"a jump after a gap has been used up", "3 gap-in-1 missing-4",
			pause(1000, 3) + lost + pause(1500, 4) + pause(2000, 9)},
		{"a worker that starts again after a mere pause", "4 gap",
			pause(1000, 3) + opening(1001, 0) + pause(2000, 4) + opening(2001, 0)},
	}.run(t)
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

func TestWhichJVMsBeginInMidLife(t *testing.T) {
	totals := func(id int) string {
		return at(9000, "GC(%d) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50", id)
	}
	for log, want := range map[string]bool{
		usingG1 + pause(9000, 9): false,
		closing(1000, 1):         false,
		closing(1001, 1):         true,
		pause(9000, 0):           false,
		pause(10, 1):             true,
		totals(4):                false,
		totals(5):                true,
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
		{"a piece of a log with a hole", pauseLines(0, 3) + late, pauseLines(10, 12), true},
		{"a piece of a log that is remembered", pause(0, 0) + ticks(1, 8192), pauseLines(10, 12), false},
		{"a piece of a longer one", pause(0, 0) + ticks(1, 8193), pauseLines(10, 12), true},
		{"a log that has its own start", usingG1 + late, pauseLines(0, 30), false},
		{"two shutdowns", late + stop(50_000), pauseLines(0, 30) + stop(30_000), false},
		{"a shutdown in the earlier", late + stop(50_000), pauseLines(0, 30), true},
		{"a shutdown in the later", late, pauseLines(0, 30) + stop(30_000), true},
		{"another clock", late, pause(noClock, 29), false},
		{"a later date", onlyDate(5000, pause(0, 30)), onlyDate(5000, pause(0, 29)), false},
		{"an earlier date", onlyDate(5000, pause(0, 30)), onlyDate(4999, pause(0, 29)), true},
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

func TestAWarningPointsToTheFirstLineAtFault(t *testing.T) {
	start := func(ms, threshold int) string {
		return onlyDate(ms, at(0, "Activated worker 0, on threshold: %d, current: 10", threshold))
	}
	span := func(ms, threshold int) string { return start(ms, threshold) + onlyDate(ms, closing(0, ms)) }
	for _, c := range []struct {
		log, code, words string
		line             int64
	}{
		{opening(1, 0) + opening(2, 0) + opening(3, 0), "gap", "", 2},
		{pause(9000, 9) + pause(9500, 10) + pause(9400, 8), "out-of-order", "", 3},
		{pause(100, 0) + pause(200, 0) + pause(300, 0) + pause(400, 0), "interleaved", "", 3},
		// The silences last 1, 3 and 5 s. Only those over a second count.
		{span(0, 9) + span(1000, 9) + span(4000, 9) + span(9000, 9), "maybe-restart", "for 3", 5},
	} {
		s := streamAfter(t, c.log)
		s.last.Warn(s.Warnings)
		got := *s.Warnings
		if len(got) != 1 || got[0].Code != c.code || got[0].Line != c.line ||
			!strings.Contains(got[0].Message, c.words) {
			t.Errorf("got %+v, want %s on line %d", got, c.code, c.line)
		}
	}
}

func TestALabelOrAMissingTimeMakesAnotherJVMOnlyBeyondDoubt(t *testing.T) {
	cases{
		{"a label within 10 s", "2", pause(20_000, 0) + "loading | " + pause(29_999, 1)},
		{"one 10 s later", "1 1", pause(20_000, 0) + "loading | " + pause(30_000, 1)},
		{"one 10 s earlier", "1 1", pause(20_000, 0) + "loading | " + pause(10_000, 1)},
		{"a line that has lost its time and label", "2", "web-1 | " + pause(1000, 0) + pause(noClock, 1)},
		{"the application's own words", "1", pause(1000, 0) + "Stopping 3\n"},
		{"those words before any JVM", "1", "Stopping 3\n" + pause(1000, 0)},
		{"a detail before a run's first line", "1", at(5, "Pre-touch: Enabled") + pause(1000, 0)},
		{"a pause's detail there", "2", at(5, "GC(0) User=0.01s Sys=0.00s Real=0.01s") + pause(1000, 1)},
	}.run(t)
}

func TestALabelLosesOnlyTheNumberOfARotatedFile(t *testing.T) {
	for source, want := range map[string]string{
		"gc.log.3": "gc.log", "gc.log.3 host": "gc.log host", "logs/gc.3": "logs/gc", "web.1": "web.1",
		"10.0.0.1": "10.0.0.1",
	} {
		if got := labelOf(source); got != want {
			t.Errorf("%q has the label %q, want %q", source, got, want)
		}
	}
}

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

func TestTwoLoneNumbersForOneThreadAreTwoJVMs(t *testing.T) {
	cases{
		{"worker 0 twice", "1 1", by("[7]", opening(1000, 0)) + by("[8]", opening(1001, 0))},
		{"two workers", "2", by("[7]", opening(1000, 0)) + by("[8]", opening(1001, 1))},
		{"pauses twice", "1 1", by("[7]", pause(1000, 0)) + by("[8]", pause(1001, 1))},
		{"the controller and worker 0", "1 1", by("[7]", opening(1000, 0)) +
			by("[8]", at(1001, "Concurrent refinement: wanted 0, cards: 9, predicted: 9, time: 30.00ms"))},
	}.run(t)
}
