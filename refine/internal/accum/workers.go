package accum

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// workerSet pairs each worker's lines into spans, for JDK 9 to 25. A span runs from "Activated" or "Resumed" to
// "Deactivated" or "Paused". Its closing line has its work, so that counts even if the opening line is missing.
//
// From JDK 18 the closing line has a rate too, and the span's time is its cards divided by that rate. Before, the time
// is estimated from the log's clock, less the pauses inside the span.
type workerSet struct {
	// byID has nil for an id that has no line.
	byID          []*worker
	seen, running int
	hasLoggedRate bool
	countsBuffers bool

	// runningNs is the integral of running over time, up to runningNsAt. pausedNs is the part of it inside pauses.
	runningNs, pausedNs float64
	runningNsAt         time.Duration

	// cards is what all workers have refined, and cardsAtLastCollection is what it was as the last collection ended.
	cards, cardsAtLastCollection uint64
	lastSpan                     record.Span
	// lastJumpAt is the middle of the last span in which the clock jumped.
	lastJumpAt time.Duration
}

type worker struct {
	workTotals
	id int
	// While isRunning, the open span began at openedAt if isTimed, and paused is the time of the pauses inside it.
	isRunning, isTimed bool
	openedAt, paused   time.Duration
}

// workTotals sums up spans, or sweeps.
type workTotals struct {
	activations, spans, idleSpans uint64
	cards, buffers                uint64
	// activeMs is the length of the timedSpans, whose two ends are both known.
	timedSpans uint64
	activeMs   float64
	// rated is the work of the spans that refined some cards in a known time.
	rated record.Effort
	// rates has the rate of each of those spans, except the briefSpans, which the clock was too coarse to time.
	rates      calc.Histogram
	briefSpans uint64
}

func (t *workTotals) merge(other *workTotals) {
	t.activations += other.activations
	t.spans += other.spans
	t.idleSpans += other.idleSpans
	t.cards = calc.SaturatingAdd(t.cards, other.cards)
	t.buffers = calc.SaturatingAdd(t.buffers, other.buffers)
	t.timedSpans += other.timedSpans
	t.activeMs += other.activeMs
	t.rated.Add(other.rated)
	t.rates.Merge(&other.rates)
	t.briefSpans += other.briefSpans
}

// addWorker makes a worker at its first line. It warns and returns nil if the id is over the limit.
func (r *Run) addWorker(id uint64, hasID bool) *worker {
	s := &r.workers
	if !hasID || id >= record.MaxWorkers {
		r.Warnings.AddLazily(result.WarningWorkerLimit, r.At.Place, workerLimitMessage)
		s.lastSpan.IsTimed = false
		return nil
	}
	if missing := int(id) + 1 - len(s.byID); missing > 0 {
		s.byID = append(s.byID, make([]*worker, missing)...)
	}
	s.byID[id] = &worker{id: int(id)}
	s.seen++
	return s.byID[id]
}

// includesWorker reports whether a worker is among those asked for.
func (c *Config) includesWorker(id int) bool {
	return len(c.Workers) == 0 || slices.Contains(c.Workers, id)
}

// integrateTo brings runningNs up to now. It must be called before running changes.
func (s *workerSet) integrateTo(now time.Duration) {
	s.runningNs += float64(s.running) * float64(now-s.runningNsAt)
	s.runningNsAt = now
}

// activeMs returns for how long all workers together have been running up to now, outside pauses.
func (s *workerSet) activeMs(now time.Duration) float64 {
	ns := s.runningNs + float64(s.running)*float64(now-s.runningNsAt) - s.pausedNs
	return ns / float64(time.Millisecond)
}

// cardsOf returns what one worker has refined so far, which is 0 for an id that has no line.
func (s *workerSet) cardsOf(id int) uint64 {
	if id < 0 || id >= len(s.byID) || s.byID[id] == nil {
		return 0
	}
	return s.byID[id].cards
}

// rated returns the work of all workers' spans that have a time.
func (s *workerSet) rated() record.Effort {
	var all record.Effort
	for _, w := range s.byID {
		if w != nil {
			all.Add(w.rated)
		}
	}
	return all
}

// addWorkerLine takes a line that opens or closes a span.
func (r *Run) addWorkerLine(e *logparse.Event) {
	s := &r.workers
	var w *worker
	id, hasID := e.Count(logparse.FieldWorker)
	if hasID && id < uint64(len(s.byID)) {
		w = s.byID[id]
	}
	if w == nil {
		w = r.addWorker(id, hasID)
	}
	if w == nil {
		return
	}
	s.integrateTo(r.At.Now)
	// This is addBacklog, written out because the call would slow a busy log by 2%.
	if backlog, ok := e.Count(logparse.FieldPending); ok {
		r.controller.setBacklog(backlog)
		if chart := r.chart(); chart != nil {
			chart.AddBacklog(r.At.Now, backlog)
		}
	}
	if e.Kind == logparse.KindActivated || e.Kind == logparse.KindResumed {
		s.openSpan(w, e, &r.At)
	} else {
		r.closeSpan(w, e)
	}
}

// openSpan takes an "Activated" or "Resumed" line.
func (s *workerSet) openSpan(w *worker, e *logparse.Event, at *record.Cursor) {
	if e.Kind == logparse.KindActivated {
		w.activations++
	}
	if !w.isRunning {
		s.running++
	}
	w.isRunning = true
	w.isTimed = at.IsCurrent
	w.openedAt = at.Now
	w.paused = 0
}

// minTicks is the shortest span, in ticks of the log's clock, whose estimated rate is good to 1%.
const minTicks = 100

// closeSpan takes a "Deactivated" or "Paused" line.
func (r *Run) closeSpan(w *worker, e *logparse.Event) {
	s := &r.workers
	now := r.At.Now
	sp := &s.lastSpan
	*sp = record.Span{From: now, To: now, IsTimed: w.isRunning && w.isTimed && r.At.IsCurrent}
	if w.isRunning {
		w.isRunning = false
		s.running--
	}

	cards, isInCards := e.Count(logparse.FieldRefined)
	if !isInCards {
		cards = s.countBuffers(w, e) * r.header.cardsPerBuffer()
	}
	w.spans++
	w.cards = calc.SaturatingAdd(w.cards, cards)
	s.cards = calc.SaturatingAdd(s.cards, cards)

	loggedRate, hasLoggedRate := e.Decimal(logparse.FieldRate)
	s.hasLoggedRate = s.hasLoggedRate || hasLoggedRate
	active := max(0, now-w.openedAt-w.paused)
	if sp.IsTimed && active > longSpan && s.hasClockJump(w, active, cards) {
		sp.IsTimed = false
		if jvmTimerJumpedToo := float64(cards) > loggedRate*calc.Milliseconds(active)/2; jvmTimerJumpedToo {
			loggedRate = 0
		}
		r.noteClockJump(w.openedAt, active)
	}
	if sp.IsTimed {
		sp.From = min(w.openedAt, now)
		w.timedSpans++
		w.activeMs += calc.Milliseconds(active)
	}

	const firstReleaseWithRate = 18
	switch {
	case cards == 0:
		w.idleSpans++
	case loggedRate > 0:
		sp.HasWork = true
		sp.Work = record.Effort{Cards: float64(cards), Ms: float64(cards) / loggedRate}
		sp.Rate = loggedRate
	case sp.IsTimed && !r.header.byRefinement.isAtLeast(firstReleaseWithRate):
		sp.HasWork = true
		sp.Work = record.Effort{Cards: float64(cards), Ms: calc.Milliseconds(active)}
		if active >= minTicks*r.At.Tick() {
			sp.Rate = sp.Work.Rate()
		} else {
			w.briefSpans++
		}
	}
	if sp.HasWork {
		w.rated.Add(sp.Work)
	}
	if sp.Rate > 0 {
		w.rates.AddWeighted(sp.Rate, sp.Work.Cards)
	}

	if chart := r.chart(); chart != nil && r.includesWorker(w.id) {
		chart.AddSpan(w.id, sp)
	}
	r.addWork(sp)
}

// countBuffers adds a span's buffers to its worker's, for JDK 9 to 13. It returns them, capped so that they can be
// multiplied by the cards in a buffer.
func (s *workerSet) countBuffers(w *worker, e *logparse.Event) uint64 {
	buffers, isInBuffers := e.Count(logparse.FieldRefinedBuffers)
	s.countsBuffers = s.countsBuffers || isInBuffers
	w.buffers = calc.SaturatingAdd(w.buffers, buffers)
	return min(buffers, record.MaxBuffers)
}

// A span shows a jump of the clock if it is longer than longSpan, and jumpSlowdown times slower than the run has been.
// Until the run has minRatedMs of work, assumedRate stands in for its rate, in cards per millisecond. Real rates are in
// the hundreds.
const (
	longSpan     = 2 * time.Second
	jumpSlowdown = 50
	minRatedMs   = 100
	assumedRate  = 50
)

// hasClockJump reports whether the clock must have been set forward, or the process suspended, inside a long span.
func (s *workerSet) hasClockJump(w *worker, length time.Duration, cards uint64) bool {
	if w.openedAt < s.lastJumpAt { // Another worker's span has shown a jump since this one opened.
		return true
	}
	rate := float64(assumedRate)
	if all := s.rated(); all.Ms >= minRatedMs {
		rate = all.Rate()
	}
	return calc.Milliseconds(length) > jumpSlowdown*float64(cards)/rate
}

// noteClockJump warns of a span in which the clock jumped, and leaves its length out of the run.
func (r *Run) noteClockJump(from, length time.Duration) {
	r.Warnings.Add(result.WarningClockStep, r.At.Place, clockJumpMessage(length))
	if from < r.workers.lastJumpAt { // It has been left out already.
		return
	}
	r.workers.lastJumpAt = from + length/2
	r.leaveOutClockJump(from, length)
}

// subtractPause takes a pause out of the spans that were open during it. Up to JDK 19 a span goes on through pauses
// without a line, and may even begin inside one.
func (s *workerSet) subtractPause(from, to time.Duration) {
	if s.running == 0 {
		return
	}
	for _, w := range s.byID {
		if w != nil && w.isRunning {
			paused := max(0, to-max(from, w.openedAt))
			w.paused += paused
			s.pausedNs += float64(paused)
		}
	}
}

// forgetOpenSpans is for a point where lines are missing. The closing lines that follow count, but are not timed.
func (s *workerSet) forgetOpenSpans() {
	if s.running == 0 {
		return
	}
	for _, w := range s.byID {
		if w != nil {
			w.isRunning = false
		}
	}
	s.running = 0
}

// fill sets the rows of the workers that were asked for, and their total.
func (s *workerSet) fill(out *result.Run, cfg *Config) {
	var allCards float64
	for _, w := range s.byID {
		if w != nil {
			allCards += float64(w.cards)
		}
	}
	out.Workers = make([]result.Worker, 0, s.seen)
	var total workTotals
	for id, w := range s.byID {
		if w != nil && cfg.includesWorker(id) {
			out.Workers = append(out.Workers, result.Worker{ID: id, Work: s.work(&w.workTotals, allCards)})
			total.merge(&w.workTotals)
		}
	}
	if len(out.Workers) > 0 {
		out.Total = s.work(&total, allCards)
	}
}

// work returns one row of the table of workers.
func (s *workerSet) work(t *workTotals, allCards float64) result.Work {
	out := result.Work{Activations: new(t.activations), Spans: new(t.spans), IdleSpans: new(t.idleSpans)}
	if t.spans == 0 {
		return out
	}
	out.RefinedCards = new(t.cards)
	out.Share = calc.Share(float64(t.cards), allCards)
	if s.countsBuffers {
		out.RefinedBuffers = new(t.buffers)
		out.CardsEstimated = true
	}
	if t.timedSpans > 0 {
		out.ActiveMs = new(calc.RoundMs(t.activeMs))
	}
	if !s.hasLoggedRate {
		out.Rate = t.rate(result.BasisEstimated)
		return out
	}
	out.Rate = t.rate(result.BasisLogged)
	if t.rated.Ms > 0 || t.cards == 0 {
		out.BusyMs = new(calc.RoundMs(t.rated.Ms))
	}
	return out
}

// rate returns the mean rate and its spread, or nil if no work has a time.
func (t *workTotals) rate(basis result.Basis) *result.Rate {
	mean := calc.Rate(t.rated.Cards, t.rated.Ms)
	if mean == nil || t.rated.Cards == 0 {
		return nil
	}
	out := &result.Rate{Basis: basis, Mean: *mean}
	// Leaving out more than one brief span in a hundred would bias every percentile.
	if t.rates.Count() == 0 || t.briefSpans*100 > t.rates.Count() {
		return out
	}
	round := func(rate float64) float64 { return calc.Round(rate, 3) }
	lowest, highest := t.rates.Range()
	out.Min = new(round(lowest))
	out.P50 = new(round(t.rates.Percentile(50)))
	out.P90 = new(round(t.rates.Percentile(90)))
	out.P99 = new(round(t.rates.Percentile(99)))
	out.Max = new(round(highest))
	out.ByCards = &result.RateSpread{
		P10: round(t.rates.WeightedPercentile(10)),
		P50: round(t.rates.WeightedPercentile(50)),
		P90: round(t.rates.WeightedPercentile(90)),
	}
	return out
}
