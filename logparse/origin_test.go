package logparse

import (
	"strings"
	"testing"
)

func TestTheHashIsOfTheMessageAlone(t *testing.T) {
	messages := []string{
		"Activated worker 0, current: 1", "Activated worker 1, current: 0", "Resumed worker 0, current: 1",
		"GC(1) Pause Young (Normal) 9M->1M(9M) 1.000ms", "GC(2) Pause Young (Normal) 9M->1M(9M) 1.000ms",
		"GC(1) Pause Young (Mixed) 9M->1M(9M) 1.000ms", "GC(1) Pause Young (Normal) 9M->1M(9M) 1.001ms",
	}
	text := "[1.000s] " + strings.Join(
		messages,
		"\n[1.000s] ",
	) + "\n[2ms][7] " + strings.Join(
		messages,
		"\n[2ms][7] ",
	) + "\n"
	var sums []uint64
	_, err := Read(t.Context(), strings.NewReader(text), Options{}, func(events []Event) error {
		for i := range events {
			sums = append(sums, MessageHash(&events[i]), MessageHash(events[i].Clone()))
		}
		return nil
	})
	if err != nil || len(sums) != 4*len(messages) {
		t.Fatal(len(sums), err)
	}
	for i := range sums {
		for j := range sums {
			if isSame := i/2%len(messages) == j/2%len(messages); isSame != (sums[i] == sums[j]) {
				t.Errorf("%q and %q", messages[i/2%len(messages)], messages[j/2%len(messages)])
			}
		}
	}
}
