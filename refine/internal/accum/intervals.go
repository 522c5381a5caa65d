package accum

import (
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// extent is the files and the time that a run covers.
type extent struct {
	sources   []string
	firstLine record.Place
	// start and end mean nothing unless isTimed. startTime is the wall-clock time of start, if that is logged.
	isTimed    bool
	start, end time.Duration
	startTime  time.Time
}

func (x *extent) addSource(at record.Place) {
	if len(x.sources) == 0 {
		x.firstLine = at
	} else if x.sources[len(x.sources)-1] == at.Path {
		return
	}
	x.sources = append(x.sources, at.Path)
}

// begin takes the run's first line that has a time.
func (x *extent) begin(e *logparse.Event, now time.Duration) {
	x.isTimed = true
	x.start, x.end = now, now
	if wall, ok := e.Wall(); ok {
		x.startTime = wall.In(time.FixedZone("", int(e.ZoneOffset()/time.Second)))
	}
}

func (x *extent) include(now time.Duration) {
	x.start = min(x.start, now)
	x.end = max(x.end, now)
}

func (x *extent) fill(out *result.Run) {
	out.Sources = slices.Clone(x.sources)
	if x.isTimed {
		out.StartS = new(calc.RoundSeconds(x.start.Seconds()))
		out.EndS = new(calc.RoundSeconds(x.end.Seconds()))
	}
	if !x.startTime.IsZero() {
		out.StartTime = new(x.startTime.Format("2006-01-02T15:04:05.000Z07:00"))
	}
}

// maxIntervalLength is the length from which the end of a span ends an interval too. A run with rare pauses, or with
// none logged, is thereby still seen to change over time.
const maxIntervalLength = time.Second

// intervals cuts a run into [record.Interval]s. They follow each other without a break, except at a gap.
type intervals struct {
	// The open interval began at from. isTiming is false while that is unknown: before the first line with a time, and
	// from a gap to the next such line.
	from     time.Duration
	isTiming bool
	// earliestFrom is where the interval before ended. At the start of the run or after a gap, the first line may be
	// from inside a pause. The open interval then reaches back to the start of that pause, but not before earliestFrom.
	earliestFrom time.Duration
	lastLineAt   time.Duration
	// spans and cpu are the open interval's work so far. activeMsAtFrom is [workerSet.activeMs] as it began.
	spans          record.Effort
	cpu            record.CPU
	activeMsAtFrom float64

	// ended is the interval before the open one. While isHeld, it has not been handed on.
	ended  record.Interval
	isHeld bool

	// observed is the length of all the intervals that have been handed on, which is the run's length less its gaps.
	// Every share of the run's time is a share of this, so that one share can be compared with another.
	observed time.Duration
	// isDiluted reports whether an interval was handed on before a jump of the clock inside it was noticed.
	isDiluted bool
	// startupEnd is where start-up's last collection ended or, without one, its last interval.
	startupEnd time.Duration
}

// startTiming begins an interval at the run's first line with a time, or at the first one after a gap.
func (r *Run) startTiming(e *logparse.Event, now time.Duration) {
	if !r.extent.isTimed {
		r.extent.begin(e, now)
		r.Timeline.StartAt(now)
		r.intervals.earliestFrom = math.MinInt64
	}
	r.beginInterval(now)
}

func (r *Run) beginInterval(at time.Duration) {
	iv := &r.intervals
	iv.from = at
	iv.isTiming = r.extent.isTimed
	iv.activeMsAtFrom = r.workers.activeMs(at)
}

// dropInterval forgets the open interval, whose length cannot be known, and the times that reach back into it.
// CPU samples stay, because they have a length of their own.
func (r *Run) dropInterval() {
	r.intervals.isTiming = false
	r.intervals.spans = record.Effort{}
	r.collection.hasSince = false
	r.collection.IsBesideGap = true
	r.pauses.forgetLast()
	r.decisions.forget()
}

// addWork counts a span or a sweep that has just ended towards the open interval.
func (r *Run) addWork(sp *record.Span) {
	iv := &r.intervals
	if sp.HasWork {
		iv.spans.Add(sp.Work)
	}
	if iv.isTiming && r.At.Now-iv.from >= maxIntervalLength {
		r.endInterval(r.At.Now, nil, nil)
	}
}

// endInterval ends the open interval and begins the next. The pause, the collection or both may be nil.
func (r *Run) endInterval(to time.Duration, pause *record.Pause, c *record.Collection) {
	r.handOnInterval()
	iv := &r.intervals
	if !iv.isTiming {
		r.beginInterval(to)
	}

	ended := &iv.ended
	ended.From, ended.To = iv.from, to
	ended.IsTimed = r.extent.isTimed
	ended.Place = r.At.Place
	ended.Spans = iv.spans
	ended.CPU = iv.cpu
	ended.BusyMs = iv.spans.Ms
	if r.workers.seen > 0 && !r.workers.hasLoggedRate {
		// Up to JDK 17 a span can last for minutes, and all of its time would fall into the interval where it ends.
		ended.BusyMs = max(0, r.workers.activeMs(to)-iv.activeMsAtFrom)
	}
	ended.HasPause = pause != nil
	if pause != nil {
		ended.Pause = *pause
		if pause.IsTimed {
			ended.From = min(iv.from, max(pause.Began(), iv.earliestFrom))
		}
	}
	ended.HasCollection = c != nil
	if c != nil {
		ended.Collection = *c
		ended.Place = c.Place
	}

	ended.IsStartup = r.isStartup(ended)
	if ended.IsStartup && (c != nil || r.collection.endedCount == 0) {
		iv.startupEnd = to
	}

	iv.isHeld = true
	iv.earliestFrom = to
	iv.spans = record.Effort{}
	iv.cpu = record.CPU{}
	r.beginInterval(to)
}

// handOnInterval gives the interval that has ended to the later stages, unless they have it already.
func (r *Run) handOnInterval() {
	iv := &r.intervals
	if !iv.isHeld {
		return
	}
	iv.isHeld = false
	iv.observed += max(0, iv.ended.To-iv.ended.From)
	r.Timeline.AddInterval(&iv.ended)
	r.Next(&iv.ended)
}

// addPauseCPU takes the line with a pause's CPU time, which follows the pause's own line and completes its interval.
func (r *Run) addPauseCPU(e *logparse.Event) {
	ended := &r.intervals.ended
	id, _ := e.GCID()
	if !r.intervals.isHeld || !ended.HasPause || ended.Pause.ID.Value != uint64(id) {
		return
	}
	userS := calc.AmountOf(e, logparse.FieldUserS).Value
	systemS := calc.AmountOf(e, logparse.FieldSystemS).Value
	ended.Pause.CPUMs = calc.Known(math.Round(1000 * (userS + systemS)))
	ended.Pause.SysMs = calc.Known(math.Round(1000 * systemS))
	r.pauses.hasCPU = true

	// A span that is still open may yet show that the clock jumped inside a long interval, so that one is held back.
	if r.workers.running == 0 || ended.To-ended.From <= longSpan {
		r.handOnInterval()
	}
}

// leaveOutClockJump takes a jump of the clock, of about the given length, out of whichever interval it fell into.
// The jump is known to have happened after the time from.
func (r *Run) leaveOutClockJump(from, length time.Duration) {
	iv := &r.intervals
	switch ended := &iv.ended; {
	case iv.isHeld && ended.To-ended.From > length/2: // It is in the interval that has ended.
		ended.From = min(ended.To, ended.From+length)
		ended.BusyMs = ended.Spans.Ms
	case iv.earliestFrom > from+length/2: // It is in an interval that has been handed on.
		iv.isDiluted = true
		iv.observed -= length
	}
	r.dropInterval()
}

// Start-up ends after startupLength or after startupPauses, whichever comes first. But within those pauses it goes on
// until the controller has a prediction.
const (
	startupLength = 2 * time.Second
	startupPauses = 10
)

// isStartup reports whether the middle of an interval that has just ended lies in the JVM's start-up.
func (r *Run) isStartup(iv *record.Interval) bool {
	lastID := r.collection.lastID
	if r.pauses.count > startupPauses || r.collection.endedCount >= startupPauses || lastID.Value >= startupPauses {
		return false
	}
	// A log that begins in mid-run shows that the JVM is young only by a small GC id or a small uptime.
	isEarly := r.header.hasStart || lastID.IsKnown
	d := &r.decisions.sums
	if lacksPrediction := d.Count > 0 && d.Unpredicted == d.Count; lacksPrediction && isEarly {
		return true
	}
	if knowsAge := r.extent.isTimed && (r.At.IsUptime || r.header.hasStart); !knowsAge {
		return isEarly
	}
	from := iv.From
	if iv.HasCollection && iv.Collection.IsTimed {
		from = iv.Collection.Since // The JVM's totals cover all the time since the collection before.
	}
	return from+(iv.To-from)/2 < startupLength
}
