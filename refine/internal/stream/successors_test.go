package stream

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
)

func TestWhichLinesAreAtADiscontinuity(t *testing.T) {
	log := usingG1 + pause(1000, 5) + opening(1001, 0)
	for line, want := range map[string]bool{
		closing(1001, 1):           false,
		pause(1001, 6):             false,
		opening(1001, 0):           true,
		closing(1000, 1):           true,
		pause(1001, 4):             true,
		at(1001, "Using G1"):       true,
		onlyDate(0, closing(0, 1)): true,
	} {
		s := streamAfter(t, log)
		if got := s.isAtDiscontinuity(eventOf(t, line), s.last); got != want {
			t.Errorf("%sgot %v, want %v", line, got, want)
		}
	}
}

func TestAResumedWorkerRuns(t *testing.T) {
	resumed := at(5, "Resumed worker 0, current: 9")
	cases{
		{"a start after it", "2 gap", resumed + opening(6, 0)},
		{"it after a start", "2 gap", opening(4, 0) + resumed},
	}.run(t)
}

func TestAroundDroppedLinesAWorkerMayStartTwice(t *testing.T) {
	starts := opening(9000, 0) + opening(9001, 0)
	cases{
		{"no line dropped", "5 gap", pauseLines(0, 3) + starts},
		{"a line dropped", "5 duplicate", pauseLines(0, 3) + pauseLines(2, 3) + starts},
	}.run(t)
}

func TestALongLikenessToAJVMsStartGetsAWarningOnlyIfItMayBeACopy(t *testing.T) {
	for _, c := range []struct {
		name, after        string
		isWholePiece, want bool
	}{
		{"it goes its own way", ticks(20, 21), false, false},
		{"it ends like a piece", ticks(20, 21), true, true},
		{"it has caught up", "", false, true},
	} {
		s := holding(t, ticks(0, 20)+c.after, ticks(0, 20), 0)
		s.candidate.mayBeRestart = true
		if got := s.deservesWarning(nil, c.isWholePiece); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestATickIsAStepForwardsThatTheOriginalsMadeToo(t *testing.T) {
	lines := closing(5, 1) + closing(6, 2) + closing(6, 3) + closing(7, 4)
	if got := holding(t, lines, lines, 0).gatherEvidence().ticks; got != 2 {
		t.Errorf("5, 6, 6 and 7 ms make %d ticks, want 2", got)
	}
	dated := onlyDate(5, closing(0, 1)) + onlyDate(6, closing(0, 2))
	if got := holding(t, lines, dated, 0).gatherEvidence().ticks; got != 0 {
		t.Errorf("times on another clock make %d ticks, want none", got)
	}
}

func TestOnlyWorkerZerosActivationSetsTheFirstThreshold(t *testing.T) {
	start := func(worker, threshold int) string {
		return onlyDate(0, at(0, "Activated worker %d, on threshold: %d, current: 10", worker, threshold))
	}
	var jvm JVM
	for _, e := range eventsOf(t, onlyDate(0, closing(0, 1))+start(1, 900)+start(0, 70)+start(0, 80)) {
		jvm.checkSilence(&e, jvm.startPlace)
	}
	if jvm.firstThreshold != 70 {
		t.Errorf("the first threshold is %d, want 70", jvm.firstThreshold)
	}
	cases{
		{"a silence of a second", "2",
			onlyDate(0, closing(0, 1)) + onlyDate(1000, at(0, "Activated worker 0, current: 9"))},
		{"a longer one that ends with a stop", "2", start(0, 70) + onlyDate(5000, closing(0, 1))},
	}.run(t)
}

func TestAJVMIsEndedAtOnceOnlyIfItAndItsSuccessorHaveHeaders(t *testing.T) {
	life := closing(50_000, 1)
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

func TestAPredecessorIsEndedOnceOver128MoreJVMsHaveStarted(t *testing.T) {
	for starts, want := range map[int]bool{128: false, 129: true} {
		others := each(0, starts, func(i int) string { return by(fmt.Sprintf("[%d][1]", 10+i), closing(1, 1)) })
		s := streamAfter(t, by("[7][1]", closing(50_000, 1)+closing(5, 2))+others)
		if got := s.Sink.(*countingSink).runs[0].isEnded; got != want {
			t.Errorf("after %d starts: got %v, want %v", starts, got, want)
		}
	}
}

func TestTheJVMThatHasBeenSilentLongestMakesRoom(t *testing.T) {
	of := func(pid, ms int) string { return by(fmt.Sprintf("[%d][1]", pid), closing(ms, 1)) }
	all := each(1, 1025, func(pid int) string { return of(pid, 1) })
	runs := streamAfter(t, all+of(1, 2)+of(1025, 2)).Sink.(*countingSink).runs
	if runs[0].isEnded || !runs[1].isEnded {
		t.Error("the second JVM should have been ended, because the first has written since")
	}
}

func TestAfterForgetTheNextLineBeginsAnotherRun(t *testing.T) {
	s := streamAfter(t, pause(1000, 0))
	s.Forget()
	_, err := s.Add(eventsOf(t, pause(2000, 1)))
	must(t, err)
	if runs := s.Sink.(*countingSink).runs; len(runs) != 2 {
		t.Errorf("there are %d runs, want 2", len(runs))
	}
}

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

func TestAWarningNamesItsFileAndCountsEveryCopy(t *testing.T) {
	twice := each(0, 6, func(id int) string { return strings.Repeat(pause(1000*id, id), 2) })
	got := *streamAfter(t, twice).Warnings
	if len(got) != 1 || got[0].Path != "gc.log" || got[0].Line != 2 || got[0].Count != 6 {
		t.Errorf("the warnings are %+v", got)
	}
}
