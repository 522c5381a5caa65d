package refine

import (
	"fmt"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/histogram"
	"github.com/g1refine/g1refine/refine/internal/num"
)

const (
	// maxWorkers is over the threads that a JVM would start on 6,000 CPUs.
	maxWorkers = 4096
	// cardsPerBuffer is G1UpdateBufferSize's default, which is never logged.
	cardsPerBuffer = 256
	// minTicks is the shortest span whose estimated rate the clock gives to 1%.
	minTicks = 100
)

// workerSet pairs workers' lines into spans.
type workerSet struct {
	byID          []*worker
	seen          int
	open          int
	activations   uint64
	hasLoggedRate bool
	countsBuffers bool

	// The integral of open over time, from which a span's mean company follows.
	threadTime   float64
	threadTimeAt time.Duration

	// The span closed last, for an observer.
	lastOpenedAt time.Duration
	lastWasTimed bool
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
	rated                         effort // working spans that have a time, logged or estimated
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
	t.rated.add(other.rated)
	t.rates.Merge(&other.rates)
}

// workerOf returns nil, with a warning, for an id past the limit.
func (r *run) workerOf(e *logparse.Event) (*worker, int) {
	id, ok := e.Count(logparse.FieldWorker)
	if byID := r.workers.byID; ok && id < uint64(len(byID)) && byID[id] != nil {
		return byID[id], int(id)
	}
	return r.addWorker(id, ok)
}

func (r *run) addWorker(id uint64, ok bool) (*worker, int) {
	s := &r.workers
	if !ok || id >= maxWorkers {
		r.warnings.addOnce(warnWorkerLimit, r.place, func() string {
			return fmt.Sprintf("a worker id is over the limit of %d; its lines were left out", maxWorkers-1)
		})
		r.workers.lastWasTimed = false
		return nil, 0
	}
	if missing := int(id) + 1 - len(s.byID); missing > 0 {
		s.byID = append(s.byID, make([]*worker, missing)...)
	}
	s.byID[id] = new(worker)
	s.seen++
	return s.byID[id], int(id)
}

func (s *workerSet) advance(now time.Duration) {
	s.threadTime += float64(s.open) * float64(now-s.threadTimeAt)
	s.threadTimeAt = now
}

func (r *run) openSpan(e *logparse.Event) {
	w, _ := r.workerOf(e)
	if w == nil {
		return
	}
	s := &r.workers
	s.advance(r.clock.now)
	if e.Kind == logparse.KindActivated {
		w.activations++
		s.activations++
	}
	if w.isOpen {
		r.continuity.noteReopening(r.place)
	} else {
		s.open++
	}
	w.isOpen, w.isTimed = true, r.clock.isCurrent
	w.openedAt, w.paused, w.threadTime = r.clock.now, 0, s.threadTime
	r.addPending(e)
}

// span is one closed span.
type span struct {
	from, to time.Duration
	isTimed  bool
	work     effort  // its ms is 0 where the time is unknown
	hasWork  bool    // work may count towards a rate
	rate     float64 // 0 unless known to 1%
	company  float64 // the mean number of workers running, itself included
}

func (r *run) closeSpan(e *logparse.Event) {
	w, id := r.workerOf(e)
	if w == nil {
		return
	}
	s := &r.workers
	now := r.clock.now
	s.advance(now)
	sp := span{from: now, to: now, isTimed: w.isOpen && w.isTimed && r.clock.isCurrent}
	var active time.Duration
	if sp.isTimed {
		sp.from = min(w.openedAt, now)
		active = max(0, now-sp.from-w.paused)
		w.timedSpans++
		w.activeMs += num.Milliseconds(active)
	}
	if w.isOpen {
		w.isOpen = false
		s.open--
	}
	s.lastOpenedAt, s.lastWasTimed = sp.from, sp.isTimed

	cards := s.countCards(w, e)
	rate, isLogged := e.Decimal(logparse.FieldRate)
	s.hasLoggedRate = s.hasLoggedRate || isLogged
	w.spans++
	switch {
	case cards == 0:
		w.idleSpans++
	case isLogged && rate > 0:
		sp.work, sp.hasWork, sp.rate = effort{float64(cards), float64(cards) / rate}, true, rate
	case sp.isTimed && r.header.first < 18:
		sp.work, sp.hasWork = effort{float64(cards), num.Milliseconds(active)}, true
		if active >= minTicks*r.clock.tick() {
			sp.rate = sp.work.rate()
		} else {
			w.coarseSpans++
		}
	}
	if sp.hasWork {
		w.rated.add(sp.work)
		if sp.rate > 0 {
			w.rates.Add(sp.rate)
		}
		if cards >= minContentionCards && sp.to > sp.from {
			sp.company = (s.threadTime - w.threadTime) / float64(sp.to-sp.from)
		}
	}
	r.addPending(e)
	r.diagnoseSpan(&sp, cards, e.Kind == logparse.KindDeactivated)
	if r.timeline != nil && r.clock.isCurrent && r.opts.includesWorker(uint64(id)) {
		r.timeline.addSpan(id, &sp)
	}
}

func (s *workerSet) countCards(w *worker, e *logparse.Event) uint64 {
	cards, inCards := e.Count(logparse.FieldRefined)
	if !inCards {
		buffers, inBuffers := e.Count(logparse.FieldRefinedBuffers)
		s.countsBuffers = s.countsBuffers || inBuffers
		w.buffers = num.SaturatingAdd(w.buffers, buffers)
		cards = min(buffers, 1<<55) * cardsPerBuffer
	}
	w.cards = num.SaturatingAdd(w.cards, cards)
	return cards
}

// subtractPause takes a pause out of the spans that were open during it. Up to
// JDK 19 a span goes on silently through pauses, and may even start inside one.
func (s *workerSet) subtractPause(from, to time.Duration) {
	if s.open == 0 {
		return
	}
	for _, w := range s.byID {
		if w != nil && w.isOpen {
			w.paused += max(0, to-max(from, w.openedAt))
		}
	}
}

func (s *workerSet) forgetOpenSpans() {
	if s.open == 0 {
		return
	}
	for _, w := range s.byID {
		if w != nil {
			w.isOpen = false
		}
	}
	s.open = 0
}
