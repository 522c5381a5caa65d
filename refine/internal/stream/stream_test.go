package stream

import (
	"errors"
	"fmt"
	"testing"

	"github.com/g1refine/g1refine/logparse"
)

// refusingSink begins no run, and keeps the runs of the last gap.
type refusingSink struct {
	countingSink
	affected []Run
}

var errRefused = errors.New("no more runs")

func (*refusingSink) Begin(*JVM, *logparse.Event) (Run, error) { return nil, errRefused }

func (s *refusingSink) Gap(_ *logparse.Event, affected []Run) error {
	s.affected = affected
	return nil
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
	s := streamAfter(t, ticks(0, 5))
	s.BeginInput("gc.log.1", 2)
	// The detail is not among the lines that are counted as duplicates.
	_, err := s.Add(eventsOf(t, at(3, "Pre-touch: Enabled")+ticks(13, 17)+pause(20, 0)))
	must(t, err)
	if s.last.lines != 5+(4-2)+1 || s.RefinementLines != 4 {
		t.Errorf("the JVM has %d lines, and the file %d on refinement", s.last.lines, s.RefinementLines)
	}
}

func TestAGapComesWithTheRunsThatItAffects(t *testing.T) {
	s := streamAfter(t, pause(1000, 0))
	sink := new(refusingSink)
	s.Sink = sink
	_, err := s.Add(eventsOf(t, "Lost by g1refine: the JVM rotated lines away unread\n"))
	must(t, err)
	if len(sink.affected) != 1 || sink.affected[0] != s.last.run {
		t.Errorf("the affected runs are %v", sink.affected)
	}
}

func TestAGapExcusesWhatFollowsInTheJVMsThatItAffects(t *testing.T) {
	const (
		ownGap      = "[2.000s][7][1][warning][]     12 messages dropped due to async logging\n"
		shippersGap = "Lost by g1refine: the JVM rotated lines away unread\n"
	)
	before := by("[8][1]", opening(1000, 0)) + by("[7][1]", opening(1000, 0))
	again := func(pid int) string { return by(fmt.Sprintf("[%d][1]", pid), opening(3000, 0)) }
	cases{
		{"no gap", "1 2 gap", before + again(7)},
		{"the JVM's own gap", "1 2 gap-in-1", before + ownGap + again(7)},
		{"another JVM's gap", "2 1 gap-in-1 gap", before + ownGap + again(8)},
		{"a gap in the whole log", "2 2 gap-in-2", before + shippersGap + again(7) + again(8)},
		{"collections that the gap explains", "2 gap-in-1", pause(1000, 0) + shippersGap + pause(9000, 9)},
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
	detail := at(30_000, "GC(0) User=0.01s Sys=0.00s Real=0.01s")
	cases{
		{"a detail far ahead", "4", pause(1000, 0) + closing(1001, 1) + detail + closing(5000, 2)},
		{"another line as far ahead", "3 1", pause(1000, 0) + closing(1001, 1) + closing(30_000, 3) + closing(5000, 2)},
	}.run(t)
}
