package stream

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse"
)

// refusingSink refuses runs and gaps, and keeps the runs of the last gap.
type refusingSink struct {
	countingSink
	affected []Run
}

var errRefused = errors.New("refused")

func (*refusingSink) Begin(*JVM, *logparse.Event) (Run, error) { return nil, errRefused }

func (s *refusingSink) Gap(_ *logparse.Event, affected []Run) error {
	s.affected = affected
	return errRefused
}

func TestAddStopsAtAnErrorOrAtALineThatIsNotAJVMs(t *testing.T) {
	s := &Stream{Sink: new(refusingSink)}
	taken, err := s.Add(eventsOf(t, pauseLines(0, 3)))
	if taken != 1 || !errors.Is(err, errRefused) {
		t.Errorf("took %d lines, with the error %v", taken, err)
	}
	events := append(eventsOf(t, pause(1000, 0)), logparse.Event{Kind: logparse.KindText})
	taken, err = streamAfter(t, "").Add(events)
	if taken != 1 || err != nil {
		t.Errorf("took %d lines, with the error %v", taken, err)
	}
}

func TestAFilesKnownDuplicatesAreDroppedButCountAsItsRefinementLines(t *testing.T) {
	s, sink := newStream()
	addAll(t, s, eventsOf(t, ticks(0, 5)))
	s.BeginInput("gc.log.1", 2)
	// The detail and the fact are dropped too, but are not among the two lines that were counted.
	addAll(t, s, eventsOf(t, preTouch(3)+fact+ticks(13, 17)+pause(20, 0)))
	// The run has 5 + (4 - 2) + 1 lines.
	if got := sink.summary(); got != "8 duplicate" || s.RefinementLines != 4 {
		t.Errorf("got %q, and the file has %d lines on refinement", got, s.RefinementLines)
	}
}

func TestAFileThatIsAllDuplicatesTakesNoLinesFromTheNext(t *testing.T) {
	s, sink := newStream()
	addAll(t, s, eventsOf(t, ticks(0, 5)))
	s.BeginInput("gc.log.1", math.MaxInt)
	addAll(t, s, eventsOf(t, ticks(1, 3)))
	s.BeginInput("gc.log.2", 0)
	addAll(t, s, eventsOf(t, ticks(5, 8)))
	if got, want := sink.summary(), "8 duplicate"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKnownDuplicatesDoNotWaitToSeeWhatALoneNumberIs(t *testing.T) {
	second := by("[8]", closing(5, 1))
	s := streamAfter(t, by("[7]", opening(1, 1))+second)
	s.BeginInput("gc.log.1", 1)
	addAll(t, s, eventsOf(t, second))
	must(t, s.Flush())
	if got, want := s.Sink.(*countingSink).summary(), "2 duplicate"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALineThatHasWaitedAndMayBeADuplicateIsNotLostAtAFilesEnd(t *testing.T) {
	line := by("[8]", closing(5, 1))
	cases{{"the last file's last line again", "3", by("[7]", opening(1, 1)) + line + nextFile + line}}.run(t)
}

func TestAGapComesWithTheRunsThatItAffects(t *testing.T) {
	s, counting := newStream()
	addAll(t, s, eventsOf(t, byPIDs(7, 9, pause(1000, 0))))
	refusing := new(refusingSink)
	s.Sink = refusing
	_, err := s.Add(eventsOf(t, lostLines))
	want := []Run{counting.runs[0], counting.runs[1]}
	if !slices.Equal(refusing.affected, want) || !errors.Is(err, errRefused) {
		t.Errorf("the affected runs are %v, and the error is %v", refusing.affected, err)
	}
}

// diary is a sink, and all of its runs. It writes down each line that it gets.
type diary struct {
	countingSink
	entries []string
}

func (d *diary) Begin(_ *JVM, first *logparse.Event) (Run, error) {
	d.entries = append(d.entries, fmt.Sprint("begin at ", first.Kind))
	return d, nil
}

func (d *diary) Add(batch Batch) error {
	for _, e := range batch.Events {
		cards, _ := e.Count(logparse.FieldRefined)
		d.entries = append(d.entries, fmt.Sprintf("%s: %d cards", batch.Path, cards))
	}
	return nil
}

func (*diary) End() {}

// While the line is held, other text is parsed, for which the parser uses the same memory again.
func TestLinesThatAreHeldBackArriveWithTheirOwnFiguresAndFile(t *testing.T) {
	paused := at(5, "Paused worker 1, cards: 4, refined 1, rate 1.00c/ms")
	for name, heldLine := range map[string]string{
		"a line that may be a duplicate":                 by("[7]", closing(5, 1)),
		"a line that waits to see what a lone number is": by("[8]", paused),
	} {
		sink := new(diary)
		s := &Stream{Sink: sink, Warnings: &sink.warnings}
		// The parser keeps the first line of a text in memory of its own, so that line is left empty.
		read := func(line string) {
			_, err := logparse.Read(t.Context(), strings.NewReader("\n"+line), logparse.Options{Jobs: 1},
				func(events []logparse.Event) error {
					_, err := s.Add(events)
					return err
				})
			must(t, err)
		}
		s.BeginInput("gc.log.0", 0)
		read(by("[7]", closing(5, 1)))
		must(t, s.Flush())
		s.BeginInput("gc.log", 0)
		read(heldLine)
		eventsOf(t, ticks(700, 710))
		read(by("[7]", closing(6, 2)))
		must(t, s.Flush())
		want := []string{"begin at deactivated", "gc.log.0: 1 cards", "gc.log: 1 cards", "gc.log: 2 cards"}
		if diff := cmp.Diff(want, sink.entries); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAGapExcusesWhatFollowsInTheJVMsThatItAffects(t *testing.T) {
	const ownGap = "[2.000s][7][1][warning][         ]     12 messages dropped due to async logging\n"
	before := byPID(7, opening(1000, 0)) + byPID(8, opening(1000, 0))
	again := func(pid int) string { return byPID(pid, opening(3000, 0)) }
	cases{
		{"no gap", "2 1 gap", before + again(7)},
		{"the JVM's own gap", "2 1 gap-in-1", before + ownGap + again(7)},
		{"another JVM's gap", "1 2 gap-in-1 gap", before + ownGap + again(8)},
		{"a gap in the whole log", "2 2 gap-in-2", before + lostLines + again(7) + again(8)},
		{"the gap of a JVM that has logged nothing else", "2 gap-in-1", byPID(8, opening(1000, 0)) + ownGap + again(8)},
		{"a gap before any JVM", "1 gap-in-0", lostLines + again(8)},
		{"collections that the gap explains", "2 gap-in-1", pause(1000, 0) + lostLines + pause(9000, 9)},
		{"a worker after missing collections", "4 missing-8",
			pause(1000, 0) + opening(1001, 0) + pause(9000, 9) + opening(9001, 0)},
	}.run(t)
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

func TestAPausesDetailDoesNotMoveTheClock(t *testing.T) {
	detail := pauseCPU(30_000, 0)
	cases{
		{"a detail that ends a silence", "3 maybe-restart",
			onlyDate(0, closing(0, 1)) + onlyDate(900, pauseCPU(0, 0)) + onlyDate(1500, target(0, 4))},
		{"a detail far ahead", "4", pause(1000, 0) + closing(1001, 1) + detail + closing(5000, 2)},
		{"another line as far ahead", "3 1", pause(1000, 0) + closing(1001, 1) + closing(30_000, 3) + closing(5000, 2)},
		{"a line of the controller", "2 1", closing(1000, 1) + target(30_000, 4) + closing(5000, 2)},
		{"a line of an open collection", "2 1", totals(1000, 0) + totals(30_000, 0) + closing(5000, 2)},
	}.run(t)
}

func TestARunsErrorIsReturnedForLinesThatWereHeldBack(t *testing.T) {
	unproved := closing(5, 1)
	for _, c := range []struct {
		name, held string
		// next is the line that releases the held one. If there is none, the end of the file does.
		next string
	}{
		{"a line that waits to see what a lone number is", by("[8]", opening(6, 1)), ""},
		{"a line that may be a duplicate", unproved, ""},
		{"such a line, before one that is held in its turn", unproved, unproved},
	} {
		s, sink := newStream()
		addAll(t, s, eventsOf(t, by("[7]", unproved)))
		s.BeginInput("gc.log.1", 0)
		addAll(t, s, eventsOf(t, c.held))
		sink.addErr = errRefused
		var err error
		if c.next == "" {
			err = s.Flush()
		} else {
			_, err = s.Add(eventsOf(t, c.next))
		}
		if !errors.Is(err, errRefused) || sink.summary() != "2" {
			t.Errorf("%s: got %q, with the error %v", c.name, sink.summary(), err)
		}
	}
}

func TestNotesGoToTheSinkAndNotToARun(t *testing.T) {
	const obsolete = "Ignoring option G1ConcRefinementGreenZone; support was removed in 20.0\n"
	piece := pauseLines(3, 5) + fact + pauseLines(5, 8)
	cases{
		{"a fact before any JVM", "1 note-on-line-1", fact + closing(1, 1)},
		{"an obsolete option", "2 note-on-line-2", closing(1, 1) + obsolete + closing(2, 1)},
		{"one that begins an overlap which only times prove", "5 note-on-line-3 duplicate",
			ticks(3, 5) + fact + ticks(5, 8) + nextFile + fact + ticks(5, 8)},
		{"a fact twice", "1 note-on-line-2 note-on-line-3", closing(1, 1) + fact + fact},
		{"a new fact before a file's overlap", "1 note-on-line-1 duplicate",
			rated(900, 200) + nextFile + fact + rated(900, 200)},
		{"a fact inside an overlap", "8 note-on-line-6 duplicate", pauseLines(0, 3) + piece + piece},
		{"one that begins a file's overlap", "5 note-on-line-3 duplicate", piece + nextFile + fact + pauseLines(5, 8)},
	}.run(t)
}

func TestLinesThatPlainlyContinueShareABatch(t *testing.T) {
	// A worker's first line begins a batch, so most logs here begin with one.
	first := closing(1000, 1)
	dated := func(ms int) string { return onlyDate(ms, closing(0, ms)) }
	const undecorated = "New pending cards target: 4\n"
	for _, c := range []struct {
		name, text string
		want       []int
	}{
		{"600 lines", ticks(0, 600), []int{256, 256, 88}},
		{"lines with a pid", byPID(7, ticks(0, 3)), []int{3}},
		{"lines with a lone number", by("[7]", ticks(0, 3)), []int{1, 1, 1}},
		{"the same after proof that it is a pid", by("[7]", pause(0, 0)+ticks(0, 3)), []int{1, 3}},
		{"lines without a time", bare(3), []int{3}},
		{"lines without decorators", undecorated + undecorated, []int{1, 1}},
		{"lines on another clock than the JVM's", first + dated(2) + dated(3), []int{1, 1, 1}},
		{"a line with another pid", byPID(7, first) + byPID(8, closing(1000, 2)), []int{1, 1}},
		{"a line at the same time", first + closing(1000, 2), []int{2}},
		{"an earlier line", first + closing(1002, 2) + closing(1001, 3), []int{2, 1}},
		{"a long silence in uptimes", first + closing(900_000, 2), []int{2}},
		{"silences of a second in dates", dated(0) + dated(1000) + dated(2000), []int{3}},
		{"a longer one, which may hide a restart", dated(0) + dated(1001), []int{1, 1}},
		{"a worker's spans",
			first + opening(1001, 0) + at(1002, "Paused worker 0, cards: 4, refined 9, rate 1.00c/ms") +
				at(1003, "Resumed worker 0, current: 9") + closing(1004, 2), []int{5}},
		{"a new worker", first + opening(1001, 1) + opening(1002, 0), []int{1, 2}},
		{"its next span",
			first + opening(1001, 1) + at(1002, "Paused worker 1, cards: 4, refined 9, rate 1.00c/ms") +
				opening(1003, 1), []int{1, 3}},
		{"a worker that starts twice", first + opening(1001, 0) + opening(1002, 0), []int{2, 1}},
		{"one that stops twice", first + opening(1001, 0) + closing(1002, 2) + closing(1003, 3), []int{3, 1}},
		{"the same after it was resumed",
			opening(998, 0) + first + at(1001, "Resumed worker 0, current: 9") + ticks(1002, 1004), []int{4, 1}},
		{"the controller's lines", first + decision(1001, 9) + target(1002, 4), []int{3}},
		{"equal lines that a JVM may repeat", first + target(1001, 4) + target(1001, 4), []int{3}},
		{"a header line", first + at(1001, "Parallel Workers: 2"), []int{1, 1}},
		{"a detail outside pauses", first + preTouch(1001) + closing(1002, 2), []int{1, 1, 1}},
		{"a shutdown", totals(1000, 0) + stop(1001) + target(1002, 4), []int{1, 1, 1}},
		{"a collection's lines before its pause",
			totals(1000, 3) + totals(1001, 3) + at(1002, "GC(3) New pending cards target: 4") + pause(1003, 3),
			[]int{3, 1}},
		{"such a line after the pause", pause(1000, 3) + totals(1001, 3), []int{1, 1}},
		{"those of a second collection", pause(900, 2) + totals(1000, 3) + totals(1001, 3), []int{1, 2}},
		{"an ordinary line of another collection", pause(1000, 3) + at(1001, "GC(4) New pending cards target: 4"),
			[]int{1, 1}},
		{"a pause's details",
			first + at(1001, "GC(0) Using 2 workers of 2 for evacuation") +
				at(1002, "GC(0) Evacuate Collection Set: 12.3ms") +
				at(1002, "GC(0) Processed Buffers: Min: 1, Avg: 2.0, Max: 3, Diff: 2, Sum: 4, Workers: 2") +
				pauseCPU(1003, 0), []int{5}},
		{"a pause's detail that begins a file", first + nextFile + pauseCPU(1200, 0) + target(1200, 4), []int{1, 2}},
		{"a late detail, and a line that is late too", first + pauseCPU(900, 0) + closing(950, 2), []int{1, 1, 1}},
		{"the same with dates", dated(1000) + onlyDate(900, pauseCPU(0, 0)) + dated(950), []int{1, 1, 1}},
		{"stops of a worker whose activations are not logged",
			at(999, "Resumed worker 0, current: 9") + first + closing(1001, 2), []int{3}},
		{"a stop without a start, after a gap", opening(999, 0) + lostLines + target(999, 4) + first, []int{1, 1, 1}},
		{"a line that is earlier than a detail", first + nextFile + pauseCPU(1200, 0) + closing(1100, 2),
			[]int{1, 1, 1}},
	} {
		if got := sinkAfter(t, c.text, wholeFiles).batchSizes; !slices.Equal(got, c.want) {
			t.Errorf("%s: the batches have %v lines, want %v", c.name, got, c.want)
		}
	}
}
