package stream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWritersAreToldApart(t *testing.T) {
	ones := func(count int) string { return strings.Repeat("1 ", count) }
	// A lone number proves to be a pid when it writes both a pause and a worker's line.
	lone := func(before, between int) string {
		return by("[7]", ticks(0, before)) + by("[8]", opening(30_000, 1)) +
			by("[7]", each(0, between, func(i int) string { return closing(30_000, i) })) +
			by("[8]", pause(30_001, 0))
	}
	quiet := func(ms int) string {
		stopped := at(ms, "Deactivated worker 1, cards: 4, refined 1, rate 1.00c/ms")
		return by("[7]", closing(1, 1)) + by("[8]", opening(2, 1)+stopped+pause(ms, 0))
	}
	cases{
		{"containers", "2 1", "web-1 | " + pause(1000, 0) + "web-2 | " + pause(1000, 0) + "web-1 | " + pause(2000, 1)},
		{"the files of a rotated set", "2", "gc.log.0:" + pause(1000, 0) + "gc.log:" + pause(2000, 1)},
		{"a label that comes again", "3",
			"gc.log.0:" + pause(1000, 0) + "gc.log.1:" + pause(20_000, 1) + "gc.log.0:" + pause(40_000, 2)},
		{"an application's open line", "2", pause(1000, 0) + "loading | " + pause(6000, 1)},
		{"a label at another uptime", "1 1", pause(1000, 0) + "loading | " + pause(21_000, 1)},
		{"1,024 at once", "2 " + ones(1022) + "1", byPIDs(1, 1025, closing(1, 1)) + byPID(1, closing(2, 1))},
		{"one more", ones(1025) + "jvm-limit", byPIDs(1, 1026, closing(1, 1)) + byPID(1, closing(2, 1))},
		{"a slow shutdown", "2 " + ones(127) + "1",
			byPID(1, stop(5)) + byPIDs(2, 2+128, closing(1, 1)) + byPID(1, at(6, "Stopping 1"))},
		{"one that is too slow", ones(129) + "1",
			byPID(1, stop(5)) + byPIDs(2, 2+129, closing(1, 1)) + byPID(1, at(6, "Stopping 1"))},
		{"a pid that soon shows", "410 2", lone(10, 400)},
		{"one that takes too long", "611 1", lone(10, 600)},
		{"one that shows within 10 s", "1 3", quiet(5000)},
		{"one that is quiet for longer", "3 1", quiet(15_000)},
		{"a pid that is used again after its JVM was ended", "2 " + ones(129) + "1",
			byPID(1, at(1, "Using G1")+stop(5)) + byPIDs(2, 2+129, closing(1, 1)) + byPID(1, at(1, "Using G1"))},
	}.run(t)
}

func TestALabelOrAMissingTimeMakesAnotherJVMOnlyBeyondDoubt(t *testing.T) {
	cases{
		{"a label within 10 s", "2", pause(20_000, 0) + "loading | " + pause(29_999, 1)},
		{"one 10 s later", "1 1", pause(20_000, 0) + "loading | " + pause(30_000, 1)},
		{"one 10 s earlier", "1 1", pause(20_000, 0) + "loading | " + pause(10_000, 1)},
		{"one soon after the last line, and long after the first", "3",
			pause(1000, 0) + pause(20_000, 1) + "loading | " + pause(21_000, 2)},
		{"one within 10 s by the date", "2", onlyDate(0, pause(0, 0)) + "loading | " + onlyDate(9999, pause(0, 1))},
		{"a line that has lost its time and label", "2", "web-1 | " + pause(1000, 0) + pause(noClock, 1)},
		{"a line that has its time but no label", "1 1", "web-1 | " + pause(1000, 0) + pause(2000, 1)},
		{"two labels in a log without times", "1 1", "web-1 | " + pause(noClock, 0) + "web-2 | " + pause(noClock, 1)},
		{"a label on a line that opens a log", "1 1", cardSize + "web-1 | " + usingG1},
		{"one on another such line", "1 1", usingG1 + "web-1 | " + cardSize},
	}.run(t)
}

func TestCommonWordsWithoutDecoratorsAreTheApplicationsIfTheJVMHasDecorators(t *testing.T) {
	const (
		undecorated = "New pending cards target: 4\n"
		stopping    = "Stopping 3\n"
		using       = "Using G1\n"
	)
	cases{
		{"a JVM with decorators", "1", pause(1000, 0) + stopping},
		{"one that lacks them on its last line", "2", pause(1000, 0) + undecorated + stopping},
		{"one without", "2", undecorated + stopping},
		{"one that has them only on a detail", "2", undecorated + preTouch(5) + stopping},
		{"a shutdown before any JVM", "1", stopping + pause(1000, 0)},
		{"a header before any JVM", "1", using},
		{"a header after another writer's decorated line", "1", "web-1 | " + pause(1000, 0) + using},
		{"one after its undecorated line", "1 1", "web-1 | " + undecorated + using},
	}.run(t)
}

func TestADetailBeginsARunOnlyIfItIsOfAPauseOrMayBeAllOfALog(t *testing.T) {
	cases{
		{"a detail of the set-up", "", preTouch(5)},
		{"a pause's detail", "1", pauseCPU(5, 0)},
		{"a summary's title", "1", at(5, "Cumulative RS summary")},
		{"a thread's sample", "1", at(5, threadSample)},
		{"the process's sample", "1", at(5, processSample)},
	}.run(t)
}

func TestASourceHasTheSameLabelEachTime(t *testing.T) {
	var l labels
	var got []string
	for _, source := range []string{"gc.log.0", "gc.log.0", "web-1", "gc.log.0", "gc.log"} {
		got = append(got, l.of(source))
	}
	if want := []string{"gc.log", "gc.log", "web-1", "gc.log", "gc.log"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAtMost4096LabelsAreCached(t *testing.T) {
	var l labels
	for i := range 4096 {
		l.of(fmt.Sprint("web-", i))
	}
	l.of("web-0")
	if len(l.bySource) != 4096 {
		t.Errorf("%d labels are cached, want 4096", len(l.bySource))
	}
	l.of("one more")
	if len(l.bySource) != 1 {
		t.Errorf("%d labels are cached, want only the last", len(l.bySource))
	}
}

func TestALabelLosesOnlyTheNumberOfARotatedFile(t *testing.T) {
	for source, want := range map[string]string{
		"gc.log.3": "gc.log", "gc.log.3 host": "gc.log host", "logs/gc.3": "logs/gc", "web.1": "web.1",
		"10.0.0.1": "10.0.0.1", `logs\gc.3`: `logs\gc`, "my logs/gc.3 host": "my logs/gc host",
		"gc.txt.3": "gc.txt",
	} {
		if got := labelOf(source); got != want {
			t.Errorf("%q has the label %q, want %q", source, got, want)
		}
	}
}

func TestAJVMIsEndedAtOnceOnlyIfItAndItsSuccessorHaveHeaders(t *testing.T) {
	life := closing(900, 1) + closing(1800, 1)
	for log, want := range map[string]bool{
		usingG1 + life + usingG1:       true,
		life + usingG1:                 false,
		usingG1 + life + closing(5, 2): false,
	} {
		if got := streamAfter(t, log).Sink.(*countingSink).runs[0].isEnded; got != want {
			t.Errorf("%sgot %v, want %v", log, got, want)
		}
	}
}

func TestEndingOneJVMLeavesTheOthersAsTheyWere(t *testing.T) {
	// The second header ends the JVM that the first began.
	restart := at(1, "Using G1") + closing(900, 1) + at(1, "Using G1")
	cases{
		{"a gap affects another writer's", "1 2 1 gap-in-2", byPID(8, closing(1, 1)) + byPID(7, restart) + lostLines},
		{"an earlier one is still found to be a piece", "10? 2 31? out-of-order",
			pauseLines(30, 40) + restart + pauseLines(0, 30)},
	}.run(t)
}

func TestAPredecessorIsEndedOnceOver128MoreJVMsHaveStarted(t *testing.T) {
	for starts, want := range map[int]bool{128: false, 129: true} {
		others := byPIDs(10, 10+starts, closing(1, 1))
		s := streamAfter(t, by("[7][1]", closing(50_000, 1)+closing(5, 2))+others)
		if got := s.Sink.(*countingSink).runs[0].isEnded; got != want {
			t.Errorf("after %d starts: got %v, want %v", starts, got, want)
		}
	}
}

func TestAJVMThatHasShutDownMakesRoomOrElseTheOneThatHasBeenSilentLongest(t *testing.T) {
	// The JVM with pid 700 writes the most lines. Then all the others write again, so it has been silent longest.
	full := byPIDs(1, 1025, closing(1, 1)) + byPID(700, pause(1, 0)+pause(1, 1)+pause(1, 2)) +
		byPIDs(1, 700, closing(2, 2)) + byPIDs(701, 1025, closing(2, 2))
	for last, want := range map[string]int{closing(2, 1): 700, stop(2): 500} {
		s, sink := newStream()
		addAll(t, s, eventsOf(t, full+byPID(500, last)+byPID(1025, closing(2, 1))))
		pid := 1 + slices.IndexFunc(sink.runs, func(r *countingRun) bool { return r.isEnded })
		if pid != want {
			t.Errorf("after %sthe JVM with pid %d was ended, want %d", last, pid, want)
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
		{onlyDate(5000, closing(0, 1)), onlyDate(4999, closing(0, 2)), false},
		{closing(5000, 1), header, false},
		{closing(5000, 1), at(9000, "CardTable entry size: 512"), false},
		{closing(100, 1) + closing(5000, 1), closing(4999, 2), false},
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
		if !c.isLeftOut && len(*s.Warnings) > 0 {
			t.Errorf("%+v: the warnings are %v", c, *s.Warnings)
		}
	}
}

func TestAfterForgetTheNextLineBeginsAnotherRun(t *testing.T) {
	s := streamAfter(t, pause(1000, 0))
	s.Forget()
	addAll(t, s, eventsOf(t, pause(2000, 1)+lostLines))
	if got, want := s.Sink.(*countingSink).summary(), "1 1 gap-in-1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWritersLinesAreNotDuplicatesOfThoseOfOneThatWasForgotten(t *testing.T) {
	s := streamAfter(t, byPID(7, ticks(100, 200)))
	s.Forget()
	addAll(t, s, eventsOf(t, byPID(8, closing(99, 1))))
	s.BeginInput("gc.log.1", 0)
	addAll(t, s, eventsOf(t, byPID(8, ticks(100, 200))))
	must(t, s.Flush())
	if got, want := s.Sink.(*countingSink).summary(), "100 101"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPredecessorThatHasBeenEndedIsNotComparedWithLaterLines(t *testing.T) {
	// The last lines lead up to the first, and a short JVM comes between them.
	first := byPID(1, pauseLines(30, 40)+pause(100, 0))
	last := byPID(1, at(1, "Using G1")+pauseLines(0, 30))
	for others, want := range map[int]bool{100: true, 129: false} {
		runs := sinkAfter(t, first+byPIDs(2, 2+others, closing(1, 1))+last, wholeFiles).runs
		if got := runs[len(runs)-1].isJumbled; got != want {
			t.Errorf("after %d other JVMs: got %v, want %v", others, got, want)
		}
	}
}
