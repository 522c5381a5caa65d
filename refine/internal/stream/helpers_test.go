package stream

import (
	"fmt"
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
	if batch.MissingCollections > 0 {
		r.sink.warnings.Add(fmt.Sprint("missing-", batch.MissingCollections), record.Place{Path: batch.Path}, "")
	}
	return nil
}

func (r *countingRun) End() {
	if r.isEnded {
		return
	}
	r.isEnded = true
	r.isJumbled = r.jvm.IsJumbled()
	r.jvm.Warn(&r.sink.warnings)
}

type countingSink struct {
	runs     []*countingRun
	warnings record.Warnings
}

func (s *countingSink) Begin(jvm *JVM, _ *logparse.Event) (Run, error) {
	run := &countingRun{jvm: jvm, sink: s}
	s.runs = append(s.runs, run)
	return run, nil
}

func (*countingSink) Note(*logparse.Event) error { return nil }

func (s *countingSink) Gap(_ *logparse.Event, affected []Run) error {
	s.warnings.Add(fmt.Sprint("gap-in-", len(affected)), record.Place{}, "")
	return nil
}

// nextFile marks the end of a file in a test's text.
const nextFile = "\f"

// outcome passes text through a stream, and describes the result in words. First comes each run's number of lines,
// followed by "?" if the run is jumbled. Then come the codes of the warnings.
func outcome(t *testing.T, text string) string {
	t.Helper()
	sink := new(countingSink)
	s := &Stream{Sink: sink, Warnings: &sink.warnings}
	add := func(events []logparse.Event) error {
		if taken, err := s.Add(events); err != nil || taken < len(events) {
			return fmt.Errorf("line %d was not taken: %w", events[taken].Line, err)
		}
		return nil
	}
	for file := range strings.SplitSeq(text, nextFile) {
		s.BeginInput("gc.log", 0)
		_, err := logparse.Read(t.Context(), strings.NewReader(file), logparse.Options{Jobs: 1}, add)
		must(t, err)
		must(t, s.Flush())
	}
	var words []string
	for _, r := range sink.runs {
		r.End()
		word := fmt.Sprint(r.lines)
		if r.isJumbled {
			word += "?"
		}
		words = append(words, word)
	}
	for _, w := range sink.warnings {
		words = append(words, w.Code)
	}
	return strings.Join(words, " ")
}

// cases are logs, each with the [outcome] that it should have. They mostly come in pairs, on either side of a limit,
// and the name of the second then says only how it differs.
type cases []struct{ name, want, text string }

func (cs cases) run(t *testing.T) {
	t.Helper()
	for _, c := range cs {
		if got := outcome(t, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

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

// noClock stands for the time of a line that has none.
const noClock = -1

const usingG1 = "[0.001s][info][gc] Using G1\n"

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

func each(from, to int, line func(i int) string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		text.WriteString(line(i))
	}
	return text.String()
}

// ticks returns a different line for each of these milliseconds.
func ticks(from, to int) string { return each(from, to, func(i int) string { return closing(i, i) }) }

// pauseLines returns a pause for each of these GC ids, a second apart.
func pauseLines(from, to int) string {
	return each(from, to, func(id int) string { return pause(1000*id+500, id) })
}

// by adds decorators to every line of text.
func by(id, text string) string { return strings.ReplaceAll(text, "s] ", "s]"+id+" ") }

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
