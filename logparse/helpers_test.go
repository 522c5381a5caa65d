package logparse

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
)

// describe spells out all that an event says, so that two can be compared.
func describe(e *Event) string {
	at, clock := e.Time()
	text := fmt.Sprintf("%d %s at=%d/%d", e.Line, e.Kind, at, clock)
	if wall, ok := e.Wall(); ok {
		text += fmt.Sprintf(" wall=%d%+d", wall.UnixMilli(), e.zoneMinutes)
	}
	return text + fmt.Sprintf(" id=%d/%d source=%q %s", e.id, e.flags, e.Source(), meaning(e))
}

// meaning is what the message says, whatever is around it.
func meaning(e *Event) string {
	text := e.Kind.String()
	if id, ok := e.GCID(); ok {
		text += fmt.Sprintf(" gc=%d", id)
	}
	if e.Phase() != phaseNone {
		text += " <" + e.Phase().String() + ">"
	}
	for f := range fieldUnit {
		if n, ok := e.Count(f); ok && !f.IsDecimal() {
			text += fmt.Sprintf(" %s=%d", f, n)
		} else if v, ok := e.Decimal(f); ok {
			text += fmt.Sprintf(" %s=%g", f, v)
		}
	}
	if len(e.Text()) > 0 {
		text += fmt.Sprintf(" %q", e.Text())
	}
	return text
}

func readEvents(tb testing.TB, r io.Reader, opts Options) ([]*Event, Totals) {
	tb.Helper()
	var events []*Event
	totals, err := Read(tb.Context(), r, opts, func(batch []Event) error {
		for i := range batch {
			events = append(events, batch[i].Clone())
		}
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return events, totals
}

func eventsOf(tb testing.TB, text string) []*Event {
	tb.Helper()
	events, _ := readEvents(tb, strings.NewReader(text), Options{})
	return events
}

// meanings leaves out text that is not the JVM's.
func meanings(events []*Event) []string {
	var all []string
	for _, e := range events {
		if e.Kind != KindText {
			all = append(all, meaning(e))
		}
	}
	return all
}

func transcript(tb testing.TB, r io.Reader, opts Options) string {
	tb.Helper()
	events, totals := readEvents(tb, r, opts)
	var b strings.Builder
	for _, e := range events {
		fmt.Fprintln(&b, describe(e), MessageHash(e))
	}
	return b.String() + fmt.Sprint(totals)
}

// withoutTemplates reads with blocks so small that every line lies across two, and none is decoded by a template.
func withoutTemplates(tb testing.TB, data []byte) string {
	tb.Helper()
	return transcript(tb, bytes.NewReader(data), Options{Jobs: 1, blockSize: linetemplate.MinLength - 1})
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func testLog(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func firstDifference(a, b string) string {
	as, bs := strings.Split(a, "\n"), strings.Split(b, "\n")
	for i := range min(len(as), len(bs)) {
		if as[i] != bs[i] {
			return as[i] + "\n" + bs[i]
		}
	}
	return fmt.Sprintf("%d and %d events", len(as), len(bs))
}
