package rules

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// A run is judged in windows, so that a bad stretch is not averaged away. A
// window is made of intervals.
const (
	windowSeconds      = 20
	windowCollections  = 5
	windowWithoutClock = 100 // collections
)

// Diagnosis applies the windowed rules as a run goes by.
type Diagnosis struct {
	steady       tally // everything after start-up
	last         tally // kept here, so that no interval allocates
	hasCollected bool
	// The last full window waits, so that a short remainder can join it.
	waiting, current window
	episodes         [len(All)]episodes
	trend            trend
}

// Clone returns a copy that can be judged while the run goes on.
func (d *Diagnosis) Clone() Diagnosis {
	clone := *d
	clone.trend.buckets = slices.Clone(d.trend.buckets)
	return clone
}

type window struct {
	tally
	intervals int
	marks     [len(All)]mark
}

// mark is where in a stretch a rule's intervals offended.
type mark struct {
	from, to time.Duration
	worst    float64
	place    position.Place // of the worst
}

func (m *mark) add(other mark) {
	if other.worst == 0 {
		return
	}
	if m.worst == 0 {
		m.from = other.from
	}
	m.to = other.to
	if other.worst > m.worst {
		m.worst, m.place = other.worst, other.place
	}
}

// episode is neighbouring windows in which a rule fired.
type episode struct {
	tally
	mark
}

// length is in seconds, or in collections without a clock.
func (t *tally) length() float64 {
	if t.seconds > 0 {
		return t.seconds
	}
	return t.collections
}

type episodes struct {
	current, longest episode
	isOpen           bool
	count            int
	length           float64
}

// Add takes the next interval.
func (d *Diagnosis) Add(iv *record.Interval) {
	if !iv.IsStartup {
		d.last = tallyOf(iv)
		t, from := &d.last, iv.From
		if iv.HasCollection && iv.Collection.IsTimed {
			from = iv.Collection.Since
		}
		d.steady.add(t)
		d.trend.add(iv.From, iv.To, t.Work, t.concurrent, iv.Place)
		d.current.add(t)
		d.current.intervals++
		for i, rule := range All {
			if rule.weigh != nil {
				d.current.marks[i].add(mark{from, iv.To, rule.weigh(t), iv.Place})
			}
		}
		if d.isWindowFull(iv.IsTimed, t.collections > 0) {
			d.judge(&d.waiting, iv.CPUs)
			d.waiting, d.current = d.current, window{}
		}
	}
	d.hasCollected = d.hasCollected || iv.HasCollection
}

func (d *Diagnosis) isWindowFull(isTimed, atCollection bool) bool {
	w := &d.current
	if !isTimed {
		return w.collections >= windowWithoutClock
	}
	return w.seconds >= windowSeconds && (w.collections >= windowCollections && atCollection || !d.hasCollected)
}

func (d *Diagnosis) judge(w *window, cpus uint64) {
	if w.intervals == 0 {
		return
	}
	for i, rule := range All {
		e := &d.episodes[i]
		if rule.holds == nil || !rule.holds(&w.tally, cpus) {
			e.isOpen = false
			continue
		}
		if !e.isOpen {
			e.current, e.isOpen = episode{}, true
			e.count++
		}
		e.current.tally.add(&w.tally)
		e.current.mark.add(w.marks[i])
		e.length += w.length()
		if e.current.length() > e.longest.length() {
			e.longest = e.current
		}
	}
}

func (d *Diagnosis) finish(cpus uint64) {
	if d.current.length() < d.waiting.length()/2 || d.current.collections < windowCollections && d.waiting.collections > 0 {
		d.waiting.add(&d.current.tally)
		for i := range All {
			d.waiting.marks[i].add(d.current.marks[i])
		}
		d.current = window{}
	}
	d.judge(&d.waiting, cpus)
	d.judge(&d.current, cpus)
}
