package repeat

import (
	"fmt"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/eventtest"
)

// runningJVM is in mid-life, and finds no line odd.
type runningJVM struct{}

func (runningJVM) HasHeaderLine(logparse.Kind) bool { return false }
func (runningJVM) HasBody() bool                    { return true }
func (runningJVM) HasStopped() bool                 { return false }
func (runningJVM) IsOutOfTurn(*logparse.Event) bool { return false }

// spans returns count different lines, 10 ms apart.
func spans(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("[%.3fs][debug][gc,refine] Deactivated worker 0, off threshold: 9, cards: 8, refined %d, rate 9.00c/ms",
			1+float64(i)/100, 1000+i)
	}
	return lines
}

// sift returns how many lines count, and how many the filter says that it dropped.
func sift(t *testing.T, lines []string) (counted, dropped int) {
	var f Filter
	queue := eventtest.Decode(t, lines...)
	count := func(released []*logparse.Event) {
		if len(released) > 0 {
			f.Remember(released[0])
			counted, queue = counted+1, slices.Concat(released[1:], queue)
		}
	}
	first := queue[:1]
	queue = queue[1:]
	count(first)
	for len(queue) > 0 || f.IsHolding() {
		if len(queue) == 0 {
			released, _ := f.Settle(nil, runningJVM{})
			count(released)
			continue
		}
		switch f.Sift(queue[0], runningJVM{}, NoSeam) {
		case New:
			counted, queue = counted+1, queue[1:]
		case Taken:
			queue = queue[1:]
		case Interrupts:
			released, _ := f.Settle(queue[0], runningJVM{})
			count(released)
		}
	}
	return counted, f.TakeDropped().Count
}

func TestAnOverlapCountsOnce(t *testing.T) {
	const length, cut = 3 * recentLines, 2 * recentLines
	lines := spans(length)
	for _, overlap := range []int{0, 2, 150, recentLines - 1, recentLines + 1000} {
		counted, dropped := sift(t, slices.Concat(lines[:cut], lines[cut-overlap:]))
		if counted != length || dropped != overlap {
			t.Errorf("an overlap of %d lines: %d counted and %d dropped", overlap, counted, dropped)
		}
	}
}

func TestTheSameMessageAtAnotherTimeIsNew(t *testing.T) {
	const message = "[debug][gc,refine] Activated worker 0, on threshold: 9, current: 10"
	if counted, dropped := sift(t, []string{"[1.000s]" + message, "[1.001s]" + message, "[1.002s]" + message}); counted != 3 || dropped != 0 {
		t.Errorf("%d counted and %d dropped", counted, dropped)
	}
}
