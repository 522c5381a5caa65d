package stream

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// countingRun counts a JVM's lines.
type countingRun struct {
	jvm       *JVM
	sink      *countingSink
	lines     int
	isEnded   bool
	isJumbled bool
}

func (r *countingRun) Add(batch Batch) error {
	r.lines += len(batch.Events)
	r.sink.batchSizes = append(r.sink.batchSizes, len(batch.Events))
	if batch.MissingCollections > 0 {
		r.sink.warnings.Add(fmt.Sprint("missing-", batch.MissingCollections), record.Place{Path: batch.Path}, "")
	}
	return r.sink.addErr
}

func (r *countingRun) End() {
	if r.isEnded {
		return
	}
	r.isEnded = true
	r.isJumbled = r.jvm.IsJumbled()
	r.jvm.Warn(&r.sink.warnings)
}

// countingSink keeps its runs. It records notes, gaps and missing collections among the warnings.
type countingSink struct {
	runs       []*countingRun
	batchSizes []int
	warnings   record.Warnings
	// addErr is what the runs return for each batch.
	addErr error
}

func (s *countingSink) Begin(jvm *JVM, _ *logparse.Event) (Run, error) {
	run := &countingRun{jvm: jvm, sink: s}
	s.runs = append(s.runs, run)
	return run, nil
}

func (s *countingSink) Note(e *logparse.Event) error {
	s.warnings.Add(fmt.Sprint("note-on-line-", e.Line), record.Place{}, "")
	return nil
}

func (s *countingSink) Gap(_ *logparse.Event, affected []Run) error {
	s.warnings.Add(fmt.Sprint("gap-in-", len(affected)), record.Place{}, "")
	return nil
}

// summary describes what the sink has got. First comes each run's number of lines, followed by "?" if the run is
// jumbled. Then come the codes of the warnings.
func (s *countingSink) summary() string {
	var words []string
	for _, r := range s.runs {
		word := fmt.Sprint(r.lines)
		if r.isJumbled {
			word += "?"
		}
		words = append(words, word)
	}
	for _, w := range s.warnings {
		words = append(words, w.Code)
	}
	return strings.Join(words, " ")
}

// newStream returns a stream at the start of the file gc.log, and its sink.
func newStream() (*Stream, *countingSink) {
	sink := new(countingSink)
	s := &Stream{Sink: sink, Warnings: &sink.warnings}
	s.BeginInput("gc.log", 0)
	return s, sink
}

// addAll gives events to a stream, which must take them all.
func addAll(t *testing.T, s *Stream, events []logparse.Event) {
	t.Helper()
	if taken, err := s.Add(events); err != nil || taken != len(events) {
		t.Fatalf("the stream took %d of %d lines, with the error %v", taken, len(events), err)
	}
}

// nextFile marks the end of a file in a test's text.
const nextFile = "\f"

// sinkAfter passes text through a stream, blockSize events at a time, and then ends the runs.
func sinkAfter(t *testing.T, text string, blockSize int) *countingSink {
	t.Helper()
	s, sink := newStream()
	for file := range strings.SplitSeq(text, nextFile) {
		s.BeginInput("gc.log", 0)
		for block := range slices.Chunk(eventsOf(t, file), blockSize) {
			addAll(t, s, block)
		}
		must(t, s.Flush())
	}
	for _, r := range sink.runs {
		r.End()
	}
	return sink
}

// wholeFiles is the size of a block that holds any file.
const wholeFiles = math.MaxInt

// cases are logs, each with the [countingSink.summary] that it should give. They mostly come in pairs, on either side
// of a limit, and the name of the second then says only how it differs.
type cases []struct{ name, want, text string }

// run reads each log twice. Single lines go through all of the stream's checks, while most lines of a whole file join
// a batch, and the two ways must agree.
func (cs cases) run(t *testing.T) {
	t.Helper()
	for _, c := range cs {
		if got := sinkAfter(t, c.text, wholeFiles).summary(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if got := sinkAfter(t, c.text, 1).summary(); got != c.want {
			t.Errorf("%s, line by line: got %q, want %q", c.name, got, c.want)
		}
	}
}

// eventsOf parses a text, each of whose lines must be an event.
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
	if lines := strings.Count(text, "\n"); len(all) != lines {
		t.Fatalf("only %d of these %d lines are events:\n%.1000s", len(all), lines, text)
	}
	return all
}

func eventOf(t *testing.T, line string) *logparse.Event {
	t.Helper()
	return &eventsOf(t, line)[0]
}

// streamAfter returns a stream that has read one file with this text.
func streamAfter(t *testing.T, text string) *Stream {
	t.Helper()
	s, _ := newStream()
	addAll(t, s, eventsOf(t, text))
	must(t, s.Flush())
	return s
}

// jvmAfter returns the JVM that wrote the last line of a text.
func jvmAfter(t *testing.T, text string) *JVM {
	t.Helper()
	return streamAfter(t, text).last
}

// noClock stands for the time of a line that has none.
const noClock = -1

// These are lines of a header. Only the first two can open a log.
const (
	usingG1         = "[0.001s][info][gc] Using G1\n"
	cardSize        = "[0.001s][info][gc,init] CardTable entry size: 512\n"
	parallelWorkers = "[0.001s][info][gc,init] Parallel Workers: 2\n"
)

// These are lines that g1refine adds to a log.
const (
	fact      = "Recorded by g1refine: G1ConcRefinementThreads=4\n"
	lostLines = "Lost by g1refine: the JVM rotated lines away unread\n"
)

// These are the messages of g1refine's CPU samples.
const (
	threadSample  = "Sampled by g1refine: thread 4711 cpu 12.345ms wait 3.210ms name G1 Refine#0"
	processSample = "Sampled by g1refine: process cpu 950.000ms, pause threads cpu 80.100ms wait 2.000ms, " +
		"throttled 0.000ms, cpus 2.00"
)

// at returns a line with this uptime in milliseconds.
func at(ms int, message string, args ...any) string {
	if ms == noClock {
		return "[debug][gc,refine] " + fmt.Sprintf(message, args...) + "\n"
	}
	return fmt.Sprintf("[%d.%03ds] ", ms/1000, ms%1000) + fmt.Sprintf(message, args...) + "\n"
}

// opening returns a line that starts a worker.
func opening(ms, worker int) string {
	return at(ms, "Activated worker %d, on threshold: 9, current: 10", worker)
}

// closing returns a line that stops worker 0. It has no rate, and so no measured figure.
func closing(ms, cards int) string {
	return at(ms, "Deactivated worker 0, off threshold: 5, current: 4, refined cards: %d", cards)
}

// rated is [closing] with a rate.
func rated(ms, cards int) string {
	return at(ms, "Deactivated worker 0, cards: 4, refined %d, rate 912.34c/ms", cards)
}

func pause(ms, id int) string {
	return at(ms, "GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 2.000ms", id)
}

func stop(ms int) string { return at(ms, "Stopping 0") }

// totals returns a line of a collection that comes before the pause's own line.
func totals(ms, id int) string {
	return at(ms, "GC(%d) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50", id)
}

// pauseCPU returns a detail of a pause.
func pauseCPU(ms, id int) string { return at(ms, "GC(%d) User=0.01s Sys=0.00s Real=0.01s", id) }

// preTouch returns a detail that is not part of a pause.
func preTouch(ms int) string { return at(ms, "Pre-touch: Enabled") }

// target returns an ordinary line, which a JVM may log any number of times.
func target(ms, cards int) string { return at(ms, "New pending cards target: %d", cards) }

// decision returns a line of the controller, which a JVM logs only once at any one time.
func decision(ms, cards int) string {
	return at(ms, "Concurrent refinement: wanted 0, cards: %d, predicted: 9, time: 30.00ms", cards)
}

func each(from, to int, line func(i int) string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		text.WriteString(line(i))
	}
	return text.String()
}

// ticks returns a different line for each of these milliseconds.
func ticks(from, to int) string { return each(from, to, func(i int) string { return closing(i, i) }) }

// bare returns this many different lines without a time.
func bare(lines int) string { return each(0, lines, func(i int) string { return closing(noClock, i) }) }

// pauseLines returns a pause for each of these GC ids, a second apart.
func pauseLines(from, to int) string {
	return each(from, to, func(id int) string { return pause(1000*id+500, id) })
}

// by adds decorators to every line of text.
func by(id, text string) string { return strings.ReplaceAll(text, "s] ", "s]"+id+" ") }

// byPID adds a pid and a thread id to every line of text.
func byPID(pid int, text string) string { return by(fmt.Sprintf("[%d][1]", pid), text) }

// byPIDs returns text once for each of these pids.
func byPIDs(from, to int, text string) string {
	return each(from, to, func(pid int) string { return byPID(pid, text) })
}

var newYear = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func millis(ms int) time.Duration { return time.Duration(ms) * time.Millisecond }

// withDate gives one line a date, which is this many milliseconds into the year.
func withDate(ms int, line string) string {
	return newYear.Add(millis(ms)).Format("[2006-01-02T15:04:05.000-0700]") + line
}

// onlyDate is [withDate], but takes the line's uptime away.
func onlyDate(ms int, line string) string {
	_, message, _ := strings.Cut(line, "]")
	return withDate(ms, message)
}
