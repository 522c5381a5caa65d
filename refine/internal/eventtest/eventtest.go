// Package eventtest makes events from text, so that a stage can be tested alone.
package eventtest

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
)

// Decode returns an event for each line, and fails the test if a line gives none.
func Decode(tb testing.TB, lines ...string) []*logparse.Event {
	tb.Helper()
	var events []*logparse.Event
	keep := func(batch []logparse.Event) error {
		for i := range batch {
			events = append(events, batch[i].Clone())
		}
		return nil
	}
	_, err := logparse.Read(tb.Context(), strings.NewReader(strings.Join(lines, "\n")+"\n"), logparse.Options{}, keep)
	if err != nil || len(events) != len(lines) {
		tb.Fatalf("%d lines gave %d events: %v", len(lines), len(events), err)
	}
	return events
}
