package accum

import (
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/histogram"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

const (
	// minComparableCards is the least work whose rate says something of the thread that did it.
	minComparableCards = 2048
	// minTicks is the shortest span whose estimated rate the clock gives to 1%.
	minTicks = 100
	// A span is outsized if it lasts longSpan more than its cards would take at a rate so many times under the run's.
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

	// The integral of running over time, from which a span's mean concurrency follows.
	threadTime   float64
	threadTimeAt time.Duration

	pausedTime float64 // the part of threadTime inside pauses

	cards, cardsAtCollection uint64        // all workers', now and as the last collection ended
	last                     record.Span   // the one closed last
	outsized                 time.Duration // its length, if that cannot be believed
}

type worker struct {
	workTotals
	isOpen, isTimed bool
	openedAt        time.Duration
	paused          time.Duration // inside the open span
	threadTime      float64       // the set's, when it opened
}

// workTotals sums spans, or sweeps.
type workTotals struct {
	activations, spans, idleSpans uint64
	cards, buffers                uint64
	timedSpans, coarseSpans       uint64
	activeMs                      float64
	rated                         record.Effort // working spans that have a time, logged or estimated
	rates                         histogram.Histogram
}

func (t *workTotals) merge(other *workTotals) {
	t.activations += other.activations
	t.spans += other.spans
	t.idleSpans += other.idleSpans
	t.cards = num.SaturatingAdd(t.cards, other.cards)
	t.buffers = num.SaturatingAdd(t.buffers, other.buffers)
	t.timedSpans += other.timedSpans
	t.coarseSpans += other.coarseSpans
	t.activeMs += other.activeMs
	t.rated.Add(other.rated)
	t.rates.Merge(&other.rates)
}

// workerOf returns nil, with a warning, for an id past the limit.
func (s *workerSet) workerOf(e *logparse.Event, cfg *Config) (*worker, int) {
	id, ok := e.Count(logparse.FieldWorker)
	if ok && id < uint64(len(s.byID)) && s.byID[id] != nil {
		return s.byID[id], int(id)
	}
	if !ok || id >= record.MaxWorkers {
		cfg.Warnings.AddLazily(warn.WorkerLimit, cfg.At.Place, func() string {
			return fmt.Sprintf("a worker id is over the limit of %d; its lines were left out", record.MaxWorkers-1)
		})
		s.last.IsTimed = false
		return nil, 0
	}
	if missing := int(id) + 1 - len(s.byID); missing > 0 {
		s.byID = append(s.byID, make([]*worker, missing)...)
	}
	s.byID[id] = new(worker)
	s.seen++
	return s.byID[id], int(id)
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

func (s *workerSet) open(e *logparse.Event, cfg *Config) (ok bool) {
	w, _ := s.workerOf(e, cfg)
	if w == nil {
		return false
	}
	s.advance(cfg.At.Now)
	if e.Kind == logparse.KindActivated {
		w.activations++
	}
	if !w.isOpen {
		s.running++
	}
	w.isOpen, w.isTimed = true, cfg.At.IsCurrent
	w.openedAt, w.paused, w.threadTime = cfg.At.Now, 0, s.threadTime
	return true
}

// close ends a span, and leaves it in s.last. Without a logged rate, the clock gives one if mayEstimate.
func (s *workerSet) close(e *logparse.Event, mayEstimate bool, cardsPerBuffer uint64, cfg *Config) (cards uint64, ok bool) {
	w, id := s.workerOf(e, cfg)
	if w == nil {
		return 0, false
	}
	now, sp := cfg.At.Now, &s.last
	s.advance(now)
	*sp = record.Span{From: now, To: now, IsTimed: w.isOpen && w.isTimed && cfg.At.IsCurrent}
	if w.isOpen {
		w.isOpen = false
		s.running--
	}
	cards = s.countCards(w, e, cardsPerBuffer)
	rate, isLogged := e.Decimal(logparse.FieldRate)
	s.hasLoggedRate = s.hasLoggedRate || isLogged
	var active time.Duration
	if sp.IsTimed {
		active = max(0, now-w.openedAt-w.paused)
	}
	if active > longSpan && s.isOutsized(active, cards) {
		s.outsized, sp.IsTimed = active, false
		if rate > 0 && s.isOutsized(num.Duration(float64(cards)/rate), cards) { // the JVM's own timer ran on too
			rate = 0
		}
	}
	if sp.IsTimed {
		sp.From = min(w.openedAt, now)
		w.timedSpans++
		w.activeMs += num.Milliseconds(active)
	}
	w.spans++
	switch {
	case cards == 0:
		w.idleSpans++
	case isLogged && rate > 0:
		sp.Work, sp.HasWork, sp.Rate = record.Effort{Cards: float64(cards), Ms: float64(cards) / rate}, true, rate
	case sp.IsTimed && mayEstimate:
		sp.Work, sp.HasWork = record.Effort{Cards: float64(cards), Ms: num.Milliseconds(active)}, true
		if active >= minTicks*cfg.At.Tick() {
			sp.Rate = sp.Work.Rate()
		} else {
			w.coarseSpans++
		}
	}
	if sp.HasWork {
		w.rated.Add(sp.Work)
		if sp.Rate > 0 {
			w.rates.Add(sp.Rate)
		}
		if cards >= minComparableCards && sp.To > sp.From {
			sp.Concurrency = (s.threadTime - w.threadTime) / float64(sp.To-sp.From)
		}
	}
	if cfg.Timeline != nil && cfg.At.IsCurrent && cfg.includesWorker(id) {
		cfg.Timeline.AddSpan(id, sp)
	}
	return cards, true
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
	return num.Milliseconds(length-longSpan) > slowdown*float64(cards)/rate
}

func (s *workerSet) countCards(w *worker, e *logparse.Event, cardsPerBuffer uint64) uint64 {
	cards, inCards := e.Count(logparse.FieldRefined)
	if !inCards {
		buffers, inBuffers := e.Count(logparse.FieldRefinedBuffers)
		s.countsBuffers = s.countsBuffers || inBuffers
		w.buffers = num.SaturatingAdd(w.buffers, buffers)
		cards = min(buffers, record.MaxBuffers) * cardsPerBuffer
	}
	w.cards, s.cards = num.SaturatingAdd(w.cards, cards), num.SaturatingAdd(s.cards, cards)
	return cards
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
