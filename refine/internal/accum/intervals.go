package accum

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
)

const (
	// maxInterval ends an interval that no collection does.
	maxInterval = time.Second
	// Start-up ends after the first of these.
	startupLength = 2 * time.Second
	startupPauses = 10
)

// intervals cuts a run into records.
type intervals struct {
	from    time.Duration
	hasFrom bool
	spans   record.SpanTotals
	ended   []record.Interval
}

func (iv *intervals) begin(at time.Duration) { iv.from, iv.hasFrom = at, true }

// drop forgets the interval at hand, whose length cannot be known.
func (iv *intervals) drop() { iv.hasFrom, iv.spans = false, record.SpanTotals{} }

// TakeIntervals returns the records that have been completed since the last call.
// They are valid until the next event is added.
func (r *Run) TakeIntervals() []record.Interval {
	ended := r.intervals.ended
	r.intervals.ended = ended[:0]
	return ended
}

func (r *Run) addWork(sp *record.Span) {
	iv := &r.intervals
	if sp.HasWork {
		iv.spans.AddSpan(sp)
	}
	if iv.hasFrom && r.At.Now-iv.from >= maxInterval {
		r.endInterval(r.At.Now, nil)
	}
}

// endInterval ends the interval at hand, with a collection or without.
func (r *Run) endInterval(to time.Duration, c *record.Collection) {
	iv := &r.intervals
	if !iv.hasFrom {
		iv.from = to
	}
	iv.ended = append(iv.ended, record.Interval{From: iv.from, To: to, IsTimed: r.extent.isTimed, Place: r.At.Place, Spans: iv.spans})
	ended, from := &iv.ended[len(iv.ended)-1], iv.from
	if c != nil {
		ended.Collection, ended.HasCollection, ended.Place = *c, true, c.Place
		if c.IsTimed {
			from = c.Since
		}
	}
	ended.IsStartup, ended.CPUs = r.isStartup(from+(to-from)/2), r.header.cpus.Value
	iv.from, iv.hasFrom, iv.spans = to, r.extent.isTimed, record.SpanTotals{}
}

func (r *Run) isStartup(at time.Duration) bool {
	id := r.collection.lastID
	if r.pauses.count > startupPauses || r.collection.ended >= startupPauses || id.IsKnown && id.Value >= startupPauses {
		return false
	}
	if r.extent.isTimed && (r.At.IsUptime || r.header.hasStart) {
		return at < startupLength
	}
	return r.header.hasStart || id.IsKnown
}
