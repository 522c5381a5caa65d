package stream

import (
	"slices"

	"github.com/g1refine/g1refine/logparse"
)

// echo follows a JVM's second output. Short repeats that each go on where the last ended show that
// there is one. From then on each line has one copy, which needs no proof of its own.
type echo struct {
	next       int // the number of the line after the last that was copied
	streak     int
	hasWorkers bool // the second output may have only the pauses
}

// maxLag is how many lines the second output may be behind.
const maxLag = 64

func (c *echo) note(from int, events []logparse.Event) {
	switch {
	case len(events) > maxLag:
		c.streak = 0
	case from != c.next && (c.streak < 2 || from > c.next+nearLines):
		c.streak = 1
	default:
		c.streak++
		c.hasWorkers = c.hasWorkers || slices.ContainsFunc(events, func(e logparse.Event) bool { return roles[e.Kind] == ofWorker })
	}
	c.next = max(c.next, from+len(events))
}

func (c *echo) isOn(lines int) bool { return c.streak >= 2 && lines-c.next <= maxLag }

// isRepeat drops or holds a line that may have come before.
func (s *Stream) isRepeat(e *logparse.Event, jvm *JVM) bool {
	c, w, isWorkers := &s.echo, &s.recent, roles[e.Kind] == ofWorker
	if !c.isOn(w.count) || isWorkers && !c.hasWorkers {
		return s.hold(e, jvm)
	}
	l := lineOf(e, jvm)
	for n := max(1, w.count-maxLag); n < w.count; n++ {
		// Of a worker's like lines it cannot be told which is whose copy. Other lines may be in one output only.
		isDue := !w.at(n).isCopied && (isWorkers || w.at(n-1).isCopied)
		isOfAThird := n == w.count-1 && (!isWorkers || jvm.run.IsOutOfTurn(e))
		if w.at(n).equals(l) && (isDue || isOfAThird) {
			w.at(n).isCopied, c.next = true, max(c.next, n+1)
			s.drop(e)
			return true
		}
	}
	// Only a far step back is then a seam among workers' lines, whose turns the copies have mixed up.
	return (!isWorkers || s.isNewFile || l.time < jvm.previous-disorder) && s.hold(e, jvm)
}
