package accum

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

// openRun is a Run that is being given a log. It keeps all that the Run hands on.
type openRun struct {
	*Run
	t    *testing.T
	path string
	// The range analysed runs from from to to.
	from, to  time.Duration
	intervals []record.Interval
}

// newRun returns a run that has had no lines, and whose range is the whole log.
func newRun(t *testing.T) *openRun {
	r := &openRun{t: t, path: "gc.log", from: math.MinInt64, to: math.MaxInt64}
	keep := func(iv *record.Interval) { r.intervals = append(r.intervals, *iv) }
	r.Run = &Run{Config: Config{Warnings: new(record.Warnings), Next: keep}}
	return r
}

// chartedRun is newRun with a timeline.
func chartedRun(t *testing.T) *openRun {
	r := newRun(t)
	r.Timeline = timeline.New()
	return r
}

// parse returns the events of a log, every line of which must be a message.
func parse(t *testing.T, log string) []logparse.Event {
	t.Helper()
	var all []logparse.Event
	keep := func(events []logparse.Event) error {
		for i := range events {
			all = append(all, *events[i].Clone())
		}
		return nil
	}
	log = strings.TrimLeft(log, "\n")
	if _, err := logparse.Read(t.Context(), strings.NewReader(log), logparse.Options{Jobs: 1}, keep); err != nil {
		t.Fatal(err)
	}
	if lines := strings.Count(log, "\n"); len(all) != lines {
		t.Fatalf("only %d of these %d lines are messages:\n%s", len(all), lines, log)
	}
	return all
}

// read gives the run a log line by line, as package refine does where a range is set.
func (r *openRun) read(log string) *openRun {
	r.t.Helper()
	for event := range slices.Chunk(parse(r.t, log), 1) {
		r.readEvent(event)
	}
	return r
}

func (r *openRun) readEvent(event []logparse.Event) {
	e := &event[0]
	clock := r.At.Clock
	clock.Advance(e)
	inRange := r.from <= clock.Now && clock.Now <= r.to
	switch {
	case e.Kind == logparse.KindRecordedFact:
		r.RecordFact(string(e.Text()))
	case e.Kind == logparse.KindGap:
		r.CountGap(calc.CountOf(e, logparse.FieldLost))
		r.Interrupt()
	case e.Kind.IsNotice():
		r.t.Errorf("line %d of the test's log is no message: %s", e.Line, e.Text())
	case e.Kind.IsDetail():
		r.MoveTo(r.path, e)
		if !r.AddPauseDetail(e) {
			r.AddDetail(e, clock.Now, inRange)
		}
	case !inRange:
		r.MoveTo(r.path, e)
		r.Skip(e)
	default:
		r.MoveTo(r.path, e)
		r.NoteSource()
		r.AddAll(event)
	}
}

// readBatch gives the run all the lines of a log as one batch.
func (r *openRun) readBatch(log string) *openRun {
	r.t.Helper()
	events := parse(r.t, log)
	r.MoveTo(r.path, &events[0])
	r.NoteSource()
	r.AddAll(events)
	return r
}

// outcome is all that a Run makes of a log.
type outcome struct {
	*result.Run
	facts      record.Facts
	intervals  []record.Interval
	warnings   record.Warnings
	lacksLines bool
	// run is the finished Run itself.
	run *Run
}

func (r *openRun) finish() outcome {
	out, facts := r.Finish()
	out.Timeline = r.FinishTimeline()
	lacksLines := r.Annotate(out)
	return outcome{
		Run: out, facts: facts, intervals: r.intervals, warnings: *r.Warnings, lacksLines: lacksLines, run: r.Run,
	}
}

// accumulate returns what a Run makes of a whole log.
func accumulate(t *testing.T, log string) outcome {
	t.Helper()
	return newRun(t).read(log).finish()
}

// accumulateFrom is accumulate for a range that leaves out the lines before the given time.
func accumulateFrom(t *testing.T, from time.Duration, log string) outcome {
	t.Helper()
	r := newRun(t)
	r.from = from
	return r.read(log).finish()
}

// accumulateTo is accumulate for a range that leaves out the lines after the given time.
func accumulateTo(t *testing.T, to time.Duration, log string) outcome {
	t.Helper()
	r := newRun(t)
	r.to = to
	return r.read(log).finish()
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

// bounds lists when each interval begins and ends, as in "0s to 1s, 1s to 1.5s".
func (o outcome) bounds() string {
	var all []string
	for _, iv := range o.intervals {
		all = append(all, fmt.Sprint(iv.From, " to ", iv.To))
	}
	return strings.Join(all, ", ")
}

// collectionOf returns the record of a young pause that has the given lines. It is GC(3), and lasts from 0.6 to 1 s.
func collectionOf(t *testing.T, lines ...string) record.Collection {
	t.Helper()
	return accumulate(t, strings.Join(lines, "")+youngPause(1, 3, 400)).collections()[0]
}

func timelineOf(t *testing.T, log string) *result.Timeline {
	t.Helper()
	return chartedRun(t).read(log).finish().Timeline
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

// wantCovers checks from when to when a series has data, to within the width of a bucket.
func wantCovers(t *testing.T, name string, chart *result.Timeline, series result.Series, fromS, toS float64) {
	t.Helper()
	first := slices.IndexFunc(series, func(b result.Bucket) bool { return b.Weight > 0 })
	gotFromS := chart.StartS + float64(first)*chart.StepS
	gotToS := chart.StartS + float64(len(series))*chart.StepS
	if first < 0 || math.Abs(gotFromS-fromS) > chart.StepS || math.Abs(gotToS-toS) > chart.StepS {
		t.Errorf("%s is charted from %v to %v s, want %v to %v s", name, gotFromS, gotToS, fromS, toS)
	}
}

// want checks a figure, to within the rounding of results: six decimals for a share, and otherwise three.
func want[T uint64 | float64](t *testing.T, name string, got *T, wanted float64) {
	t.Helper()
	tolerance := 0.0006
	if wanted < 1 {
		tolerance = 0.0000006
	}
	if got == nil {
		t.Errorf("%s is unknown, want %v", name, wanted)
	} else if isNear := math.Abs(float64(*got)-wanted) <= tolerance; !isNear {
		t.Errorf("%s is %v, want %v", name, *got, wanted)
	}
}

func wantUnknown[T any](t *testing.T, name string, got *T) {
	t.Helper()
	if got != nil {
		t.Errorf("%s is %v, want it unknown", name, *got)
	}
}

// wantEqual compares two whole values. Numbers may differ by the error of floating-point arithmetic.
func wantEqual[T any](t *testing.T, name string, got, wanted T) {
	t.Helper()
	if reflect.DeepEqual(got, wanted) { // This is much faster on a timeline.
		return
	}
	allFields := cmp.Exporter(func(reflect.Type) bool { return true })
	if diff := cmp.Diff(wanted, got, allFields, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Errorf("%s differs (-want +got):\n%s", name, diff)
	}
}

// wantSameOutcome compares all that two runs hand on.
func wantSameOutcome(t *testing.T, name string, got, wanted outcome) {
	t.Helper()
	wantEqual(t, "the result of "+name, got.Run, wanted.Run)
	wantEqual(t, "the facts of "+name, got.facts, wanted.facts)
	wantEqual(t, "the intervals of "+name, got.intervals, wanted.intervals)
}

// count returns a count of a result.
func count(n uint64) *uint64 { return &n }

// onLine returns a place in the log of a test.
func onLine(line int64) record.Place { return record.Place{Path: "gc.log", Line: line} }
