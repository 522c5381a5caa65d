package accum

import (
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	// minTicks is the shortest span whose estimated rate the clock gives to 1%.
	minTicks = 100
	// A span is outsized if it is longer than longSpan, and so many times slower than the run has been.
	longSpan, slowdown = 2 * time.Second, 50
	// slowRate stands in for the run's until that is known, in cards/ms. Real ones are in the hundreds.
	slowRate = 50
)

// workerSet pairs workers' lines into spans.
type workerSet struct {
	byID          []*worker
	seen          int
	running       int
	hasLoggedRate bool
	countsBuffers bool

	// The integral of running over time.
	threadTime   float64
	threadTimeAt time.Duration

	pausedTime float64 // the part of threadTime inside pauses

	cards, cardsAtCollection uint64        // all workers', now and as the last collection ended
	last                     record.Span   // the one closed last
	lostAt                   time.Duration // the middle of the last outsized span
}

type worker struct {
	workTotals
	id              int
	isOpen, isTimed bool
	openedAt        time.Duration
	paused          time.Duration // inside the open span
}

// workTotals sums spans, or sweeps.
type workTotals struct {
	activations, spans, idleSpans uint64
	cards, buffers                uint64
	timedSpans, coarseSpans       uint64
	activeMs                      float64
	rated                         record.Effort // working spans that have a time, logged or estimated
	rates                         calc.Histogram
}

func (t *workTotals) merge(other *workTotals) {
	t.activations += other.activations
	t.spans += other.spans
	t.idleSpans += other.idleSpans
	t.cards = calc.SaturatingAdd(t.cards, other.cards)
	t.buffers = calc.SaturatingAdd(t.buffers, other.buffers)
	t.timedSpans += other.timedSpans
	t.coarseSpans += other.coarseSpans
	t.activeMs += other.activeMs
	t.rated.Add(other.rated)
	t.rates.Merge(&other.rates)
}

// known returns nil for a worker that has not been seen.
func (s *workerSet) known(e *logparse.Event) *worker {
	if id, ok := e.Count(logparse.FieldWorker); ok && id < uint64(len(s.byID)) {
		return s.byID[id]
	}
	return nil
}

// admit makes a worker at its first line. It returns nil, with a warning, for an id past the limit.
func (s *workerSet) admit(e *logparse.Event, cfg *Config) *worker {
	id, ok := e.Count(logparse.FieldWorker)
	if !ok || id >= record.MaxWorkers {
		cfg.Warnings.AddLazily(record.WarnWorkerLimit, cfg.At.Place, func() string {
			return fmt.Sprintf("a worker id is over the limit of %d; its lines were left out", record.MaxWorkers-1)
		})
		s.last.IsTimed = false
		return nil
	}
	if missing := int(id) + 1 - len(s.byID); missing > 0 {
		s.byID = append(s.byID, make([]*worker, missing)...)
	}
	s.byID[id] = &worker{id: int(id)}
	s.seen++
	return s.byID[id]
}

func (c *Config) includesWorker(id int) bool {
	return len(c.Workers) == 0 || slices.Contains(c.Workers, id)
}

func (s *workerSet) advance(now time.Duration) {
	s.threadTime += float64(s.running) * float64(now-s.threadTimeAt)
	s.threadTimeAt = now
}

// activeMs is the time that workers have been running for, outside pauses.
func (s *workerSet) activeMs(now time.Duration) float64 {
	return (s.threadTime + float64(s.running)*float64(now-s.threadTimeAt) - s.pausedTime) / float64(time.Millisecond)
}

func (s *workerSet) cardsOf(id int) uint64 {
	if id < 0 || id >= len(s.byID) || s.byID[id] == nil {
		return 0
	}
	return s.byID[id].cards
}

// openSpan and closeSpan take the line's worker if it is known.
func (r *Run) openSpan(w *worker, e *logparse.Event) {
	s, at := &r.workers, r.At
	if w == nil {
		if w = s.admit(e, &r.Config); w == nil {
			return
		}
	}
	s.advance(at.Now)
	if e.Kind == logparse.KindActivated {
		w.activations++
	}
	if !w.isOpen {
		s.running++
	}
	w.isOpen, w.isTimed = true, at.IsCurrent
	w.openedAt, w.paused = at.Now, 0
	r.controller.addBacklog(e, &r.Config)
}

func (r *Run) closeSpan(w *worker, e *logparse.Event) {
	s, at := &r.workers, r.At
	if w == nil {
		if w = s.admit(e, &r.Config); w == nil {
			return
		}
	}
	now, sp := at.Now, &s.last
	s.advance(now)
	*sp = record.Span{From: now, To: now, IsTimed: w.isOpen && w.isTimed && at.IsCurrent}
	if w.isOpen {
		w.isOpen = false
		s.running--
	}
	cards, inCards := e.Count(logparse.FieldRefined)
	if !inCards {
		cards = s.countBuffers(w, e) * r.header.cardsPerBuffer()
	}
	w.spans, w.cards, s.cards = w.spans+1, calc.SaturatingAdd(w.cards, cards), calc.SaturatingAdd(s.cards, cards)
	rate, isLogged := e.Decimal(logparse.FieldRate)
	s.hasLoggedRate = s.hasLoggedRate || isLogged
	active := max(0, now-w.openedAt-w.paused)
	if sp.IsTimed && active > longSpan && (w.openedAt < s.lostAt || s.isOutsized(active, cards)) {
		sp.IsTimed = false
		if float64(cards) > rate*calc.Milliseconds(active)/2 { // the JVM's own timer ran on too
			rate = 0
		}
		r.loseTime(w.openedAt, active)
	}
	if sp.IsTimed {
		sp.From = min(w.openedAt, now)
		w.timedSpans++
		w.activeMs += calc.Milliseconds(active)
	}
	const firstWithLoggedRate = 18
	switch {
	case cards == 0:
		w.idleSpans++
	case isLogged && rate > 0:
		sp.Work, sp.HasWork, sp.Rate = record.Effort{Cards: float64(cards), Ms: float64(cards) / rate}, true, rate
	case sp.IsTimed && r.header.minRelease < firstWithLoggedRate:
		sp.Work, sp.HasWork = record.Effort{Cards: float64(cards), Ms: calc.Milliseconds(active)}, true
		if active >= minTicks*at.Tick() {
			sp.Rate = sp.Work.Rate()
		} else {
			w.coarseSpans++
		}
	}
	if sp.HasWork {
		w.rated.Add(sp.Work)
		if sp.Rate > 0 {
			w.rates.AddWeighted(sp.Rate, sp.Work.Cards)
		}
	}
	if r.Timeline != nil && at.IsCurrent && r.includesWorker(w.id) {
		r.Timeline.AddSpan(w.id, sp)
	}
	r.controller.addBacklog(e, &r.Config)
	r.addWork(sp)
}

// loseTime keeps an outsized span's length out of the intervals and the run's length too.
func (r *Run) loseTime(from, length time.Duration) {
	r.Warnings.Add(record.WarnClockStep, r.At.Place, "a span lasts "+units.Duration(length.Seconds())+", out of all proportion to its work, "+
		"so it was not timed; the clock was set forward, or the process was suspended or in a pause that is not logged")
	if from < r.workers.lostAt { // another worker's span has shown it
		return
	}
	if last := &r.intervals.last; r.intervals.isHeld && last.To-last.From > length/2 { // another line has ended its interval
		last.From, last.BusyMs = min(last.To, last.From+length), last.Spans.Ms
	} else if r.intervals.from > from+length/2 {
		r.extent.isDiluted = true
		r.intervals.observed -= length
	}
	r.workers.lostAt, r.extent.lost = from+length/2, r.extent.lost+length
	r.breakInterval()
}

// isOutsized reports whether the clock must have been set, or the process suspended, for so few cards to take so long.
func (s *workerSet) isOutsized(length time.Duration, cards uint64) bool {
	var all record.Effort
	for _, w := range s.byID {
		if w != nil {
			all.Add(w.rated)
		}
	}
	rate := float64(slowRate)
	if all.Ms >= minTicks { // enough for a coarse clock
		rate = all.Rate()
	}
	return calc.Milliseconds(length) > slowdown*float64(cards)/rate
}

func (s *workerSet) countBuffers(w *worker, e *logparse.Event) uint64 {
	buffers, inBuffers := e.Count(logparse.FieldRefinedBuffers)
	s.countsBuffers = s.countsBuffers || inBuffers
	w.buffers = calc.SaturatingAdd(w.buffers, buffers)
	return min(buffers, record.MaxBuffers)
}

// subtractPause takes a pause out of the spans that were open during it. Up to
// JDK 19 a span goes on silently through pauses, and may even start inside one.
func (s *workerSet) subtractPause(from, to time.Duration) {
	if s.running == 0 {
		return
	}
	for _, w := range s.byID {
		if w != nil && w.isOpen {
			paused := max(0, to-max(from, w.openedAt))
			w.paused += paused
			s.pausedTime += float64(paused)
		}
	}
}

func (s *workerSet) forgetOpenSpans() {
	if s.running == 0 {
		return
	}
	for _, w := range s.byID {
		if w != nil {
			w.isOpen = false
		}
	}
	s.running = 0
}
