package accum

import (
	"math"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

const (
	// maxInterval ends an interval that no pause does.
	maxInterval = time.Second
	// Start-up ends after the first of these, but not before the controller has a prediction.
	startupLength = 2 * time.Second
	startupPauses = 10
)

// intervals cuts a run into records.
type intervals struct {
	from    time.Duration
	hasFrom bool
	// isFirst reports whether the interval at hand begins the run or follows a gap.
	isFirst              bool
	lastLineAt, earliest time.Duration
	// observed is the length of all intervals that have been handed on.
	observed time.Duration
	spans    record.Effort
	cpu      record.CPU
	// startupEnd is where start-up's last collection ended or, without one, its last interval.
	startupEnd time.Duration
	// activeAtFrom is the workers' active time as the interval began.
	activeAtFrom float64

	// last is held back until the next ends, since a pause's CPU time is logged after the pause.
	last   record.Interval
	isHeld bool
}

func (r *Run) beginInterval(at time.Duration) {
	iv := &r.intervals
	iv.from, iv.hasFrom, iv.activeAtFrom = at, r.extent.isTimed, r.workers.activeMs(at)
}

// drop forgets the interval at hand, whose length cannot be known. CPU samples stay, since they have their own.
func (iv *intervals) drop() { iv.hasFrom, iv.spans = false, record.Effort{} }

func (r *Run) releaseInterval() {
	if r.intervals.isHeld {
		r.intervals.isHeld = false
		r.intervals.observed += max(0, r.intervals.last.To-r.intervals.last.From)
		r.Timeline.AddInterval(&r.intervals.last)
		r.Next(&r.intervals.last)
	}
}

func (r *Run) addPauseCPU(e *logparse.Event) {
	last := &r.intervals.last
	id, _ := e.GCID()
	if !r.intervals.isHeld || !last.HasPause || last.Pause.ID.Value != uint64(id) {
		return
	}
	last.Pause.CPUMs = calc.Known(math.Round(1000 * (calc.AmountOf(e, logparse.FieldUserS).Value + calc.AmountOf(e, logparse.FieldSystemS).Value)))
	last.Pause.SysMs = calc.Known(math.Round(1000 * calc.AmountOf(e, logparse.FieldSystemS).Value))
	r.pauses.hasCPU = true
	if r.workers.running == 0 || last.To-last.From <= longSpan { // or else a span may yet show that the clock has jumped
		r.releaseInterval()
	}
}

func (r *Run) addWork(sp *record.Span) {
	iv := &r.intervals
	if sp.HasWork {
		iv.spans.Add(sp.Work)
	}
	if iv.hasFrom && r.At.Now-iv.from >= maxInterval {
		r.endInterval(r.At.Now, nil, nil)
	}
}

// endInterval ends the interval at hand. Either of the pause and the collection may be nil.
func (r *Run) endInterval(to time.Duration, pause *record.Pause, c *record.Collection) {
	r.releaseInterval()
	iv := &r.intervals
	if !iv.hasFrom {
		iv.from, iv.activeAtFrom = to, r.workers.activeMs(to)
	}
	if (iv.isFirst || !iv.hasFrom) && pause != nil && pause.IsTimed {
		iv.from = min(iv.from, max(pause.Began(), iv.earliest))
	}
	iv.isFirst, iv.earliest = false, to
	ended, from := &iv.last, iv.from
	ended.From, ended.To, ended.IsTimed, ended.Place = iv.from, to, r.extent.isTimed, r.At.Place
	ended.Spans, ended.CPU, ended.BusyMs = iv.spans, iv.cpu, iv.spans.Ms
	if r.workers.seen > 0 && !r.workers.hasLoggedRate {
		// Such a span can last for minutes, and all of its work would fall in the interval where it ends.
		ended.BusyMs = max(0, r.workers.activeMs(to)-iv.activeAtFrom)
	}
	ended.HasPause, ended.HasCollection = pause != nil, c != nil
	if pause != nil {
		ended.Pause = *pause
	}
	if c != nil {
		ended.Collection, ended.Place = *c, c.Place
		if c.IsTimed {
			from = c.Since
		}
	}
	ended.IsStartup = r.isStartup(from + (to-from)/2)
	if ended.IsStartup && (c != nil || r.collection.endedCount == 0) {
		iv.startupEnd = to
	}
	iv.isHeld, iv.spans, iv.cpu = true, record.Effort{}, record.CPU{}
	r.beginInterval(to)
}

func (r *Run) isStartup(at time.Duration) bool {
	id := r.collection.lastID
	if r.pauses.count > startupPauses || r.collection.endedCount >= startupPauses || id.IsKnown && id.Value >= startupPauses {
		return false
	}
	if d := &r.decisions.sums; d.Count > 0 && d.Unpredicted == d.Count && (r.header.hasStart || id.IsKnown) {
		return true
	}
	if r.extent.isTimed && (r.At.IsUptime || r.header.hasStart) {
		return at < startupLength
	}
	return r.header.hasStart || id.IsKnown
}
