package logparse

import (
	"slices"
	"testing"
)

func TestAFieldCanBeReadAsEitherKindOfNumber(t *testing.T) {
	e := eventsOf(t, "[1.3s] Paused worker 2, cards: 1, refined 700, rate 554.60c/ms\n")[0]
	if rate, ok := e.Count(FieldRate); !ok || rate != 555 {
		t.Errorf("the rate as a count is %d, %v", rate, ok)
	}
	if cards, ok := e.Decimal(FieldRefined); !ok || cards != 700 {
		t.Errorf("the cards as a decimal are %v, %v", cards, ok)
	}
	if _, ok := e.Count(FieldBudgetMs); ok {
		t.Error("it has a budget")
	}
}

func TestFieldsListsAllThatAnEventGives(t *testing.T) {
	for _, format := range declared {
		e := eventsOf(t, "[1.000s][debug]["+format.tags+" ] "+format.example+"\n")[0]
		for _, f := range Fields() {
			if _, isGiven := e.Decimal(f); isGiven && !slices.Contains(e.Fields(), f) {
				t.Errorf("%q gives %s, but lists only %v", format.example, f, e.Fields())
			}
		}
	}
}

func TestABuildToolsLevelDoesNotHideAScore(t *testing.T) {
	for _, line := range []string{"[info] 100.000 ns/op", "[info] 100,000 ops/s", "[info] 1.0 ±(99.9%) 0.1 ns/op"} {
		events := eventsOf(t, line+"\n")
		if len(events) != 1 || events[0].Kind != KindText || string(events[0].Text()) != line {
			t.Errorf("%q gave %d events: %q", line, len(events), meanings(events))
		}
	}
}
