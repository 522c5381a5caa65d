package accum

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

// outcome is all that a Run makes of a log.
type outcome struct {
	*result.Run
	facts     record.Facts
	intervals []record.Interval
	warnings  record.Warnings
	// run is the finished Run itself.
	run *Run
}

// accumulate gives a log to a Run, as package refine does.
func accumulate(t *testing.T, log string) outcome {
	t.Helper()
	return accumulateFrom(t, 0, log)
}

// accumulateFrom is accumulate for a range that leaves out the lines before the given time.
func accumulateFrom(t *testing.T, from time.Duration, log string) outcome {
	t.Helper()
	var o outcome
	keep := func(iv *record.Interval) { o.intervals = append(o.intervals, *iv) }
	r := &Run{Config: Config{Warnings: &o.warnings, Next: keep}}
	add := func(event []logparse.Event) {
		e := &event[0]
		at, _ := e.Time()
		switch {
		case e.Kind == logparse.KindText, e.Kind == logparse.KindUnrecognized:
			t.Fatalf("line %d of the test's log is no message: %s", e.Line, e.Text())
		case e.Kind == logparse.KindRecordedFact:
			r.RecordFact(string(e.Text()))
		case e.Kind == logparse.KindGap:
			r.CountGap(calc.CountOf(e, logparse.FieldLost))
			r.Interrupt()
		case e.Kind.IsDetail():
			r.MoveTo("gc.log", e)
			if !r.AddPauseDetail(e) {
				r.AddDetail(e, at, at >= from)
			}
		case at < from:
			r.MoveTo("gc.log", e)
			r.Skip(e)
		default:
			r.MoveTo("gc.log", e)
			r.NoteSource()
			r.AddAll(event)
		}
	}
	text := strings.NewReader(strings.TrimLeft(log, "\n"))
	_, err := logparse.Read(t.Context(), text, logparse.Options{}, func(events []logparse.Event) error {
		for i := range events {
			add(events[i : i+1])
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	o.run = r
	o.Run, o.facts = r.Finish()
	r.Annotate(o.Run)
	return o
}

// collections returns the records of the young and mixed pauses.
func (o outcome) collections() []record.Collection {
	var all []record.Collection
	for _, iv := range o.intervals {
		if iv.HasCollection {
			all = append(all, iv.Collection)
		}
	}
	return all
}

// pauses returns the records of the pauses of every kind.
func (o outcome) pauses() []record.Pause {
	var all []record.Pause
	for _, iv := range o.intervals {
		if iv.HasPause {
			all = append(all, iv.Pause)
		}
	}
	return all
}

// collectionOf returns the record of a young pause of 400 ms that has the given lines.
func collectionOf(t *testing.T, lines ...string) record.Collection {
	t.Helper()
	return accumulate(t, strings.Join(lines, "")+youngPause(1, 3, 400)).collections()[0]
}

// chartedRun returns an empty run that has a timeline.
func chartedRun() *Run {
	ignore := func(*record.Interval) {}
	return &Run{Config: Config{Warnings: new(record.Warnings), Timeline: timeline.New(), Next: ignore}}
}

// addBatch gives a run all the lines of a log as one batch, and leaves the run open.
func addBatch(t *testing.T, r *Run, log string) {
	t.Helper()
	add := func(events []logparse.Event) error {
		r.MoveTo("gc.log", &events[0])
		r.AddAll(events)
		return nil
	}
	_, err := logparse.Read(t.Context(), strings.NewReader(log), logparse.Options{Jobs: 1}, add)
	if err != nil {
		t.Fatal(err)
	}
}

func timelineOf(t *testing.T, log string) *result.Timeline {
	t.Helper()
	r := chartedRun()
	addBatch(t, r, log)
	r.Finish()
	return r.FinishTimeline()
}

// meanOf returns the mean of a whole series, or nil if it is empty.
func meanOf(series result.Series) *float64 {
	var sum, weight float64
	for _, bucket := range series {
		sum += bucket.Sum
		weight += bucket.Weight
	}
	if weight == 0 {
		return nil
	}
	return new(sum / weight)
}

// want checks a figure, to within the rounding of results.
func want[T uint64 | float64](t *testing.T, name string, got *T, wanted float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is unknown, want %v", name, wanted)
	} else if math.Abs(float64(*got)-wanted) > 0.0006 {
		t.Errorf("%s is %v, want %v", name, *got, wanted)
	}
}

func wantUnknown[T any](t *testing.T, name string, got *T) {
	t.Helper()
	if got != nil {
		t.Errorf("%s is %v, want it unknown", name, *got)
	}
}

func wantEqual[T comparable](t *testing.T, name string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s is %+v, want %+v", name, got, wanted)
	}
}
