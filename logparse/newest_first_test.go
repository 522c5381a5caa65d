package logparse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func reversed(text []byte) []byte {
	lines := slices.Collect(bytes.Lines(text))
	slices.Reverse(lines)
	return bytes.Join(lines, nil)
}

func TestNewestFirstGivesTheSameEvents(t *testing.T) {
	for _, name := range []string{
		"releases/jdk09.log", "releases/jdk27.log", "one-run/decorators/time.log", "one-run/decorators/none.log",
		"awkward/two-jvms.log",
		"one-run/wrapped/kubernetes-cri.log", "one-run/wrapped/docker-json.log",
		"one-run/wrapped/application-output.log",
	} {
		text := testLog(t, name)
		want, totals := readEvents(t, sectionOf(text), Options{})
		for _, r := range []io.Reader{sectionOf(reversed(text)), iotest.HalfReader(bytes.NewReader(reversed(text)))} {
			got, gotTotals := readEvents(t, r, Options{})
			for _, e := range got {
				e.Line = totals.Lines + 1 - e.Line
			}
			if gotTotals != totals ||
				!slices.EqualFunc(got, want, func(a, b *Event) bool { return describe(a) == describe(b) }) {
				t.Errorf("%s: %d events of %d, %+v", name, len(got), len(want), gotTotals)
			}
		}
	}
}

func linesAt(seconds ...int) (text string) {
	for _, s := range seconds {
		text += fmt.Sprintf("[%d.000s] Deactivated worker 0, cards: 1, refined 2, rate 3.00c/ms\n", s)
	}
	return text
}

func TestOnlyAFallingClockTurnsALogRound(t *testing.T) {
	for text, want := range map[string][]int64{
		linesAt(3, 2, 1): {3, 2, 1},
		strings.TrimSuffix(linesAt(4, 3, 2, 1), "\n"): {4, 3, 2, 1},
		linesAt(3, 2, 1) + "  ":                       {3, 2, 1},
		linesAt(5, 2, 6):                              {1, 2, 3},
		linesAt(9, 8, 7, 8, 9, 10, 11):                {1, 2, 3, 4, 5, 6, 7},
	} {
		var got []int64
		for _, e := range eventsOf(t, text) {
			got = append(got, e.Line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: lines %v", text, got)
		}
	}
}

func TestNewestFirstKeepsWhatCameBeforeAFaultAndHasALimit(t *testing.T) {
	text, broken := linesAt(13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1), errors.New("broken")
	for rest, want := range map[io.Reader]error{iotest.ErrReader(broken): broken, &endless{}: errTooLargeToReverse} {
		totals, err := Read(
			t.Context(),
			io.MultiReader(strings.NewReader(text), rest),
			Options{},
			func([]Event) error { return nil },
		)
		if !errors.Is(err, want) || errors.Is(err, broken) && totals.Lines != 13 {
			t.Errorf("%+v, %v", totals, err)
		}
	}
}
