package refine

import "time"

// A run is judged in windows, so that a bad stretch is not averaged away. A
// window is made of slices: the time up to a collection, or a second without one.
const (
	windowSeconds      = 20
	windowCollections  = 5
	windowWithoutClock = 100 // collections
	sliceLength        = time.Second
	startupLength      = 2 * time.Second
	startupPauses      = 10
)

// diagnosis applies the windowed rules as a run goes by. It holds no pointers
// but the trend's buckets, so a copy can be finished on its own.
type diagnosis struct {
	slice  slice
	steady tally // everything after start-up
	// The last full window waits, so that a short remainder can join it.
	waiting, current window
	episodes         [windowedRules]episodes
	trend            trend
}

type slice struct {
	tally
	from     time.Duration
	hasStart bool
}

func (s *slice) begin(at time.Duration) { s.from, s.hasStart = at, true }

type window struct {
	tally
	slices int
	marks  [windowedRules]mark
}

// mark is where in a stretch a rule's slices offended.
type mark struct {
	from, to time.Duration
	worst    float64
	place    place // of the worst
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

const maxShortCards = 8 * cardsPerBuffer

func (r *run) diagnoseSpan(sp *span, cards uint64, endsActivation bool) {
	if endsActivation && cards <= maxShortCards {
		r.diagnosis.slice.shortActivations++
	}
	r.diagnoseWork(sp)
}

func (r *run) diagnoseWork(sp *span) {
	s := &r.diagnosis.slice
	if sp.hasWork {
		s.addWork(sp)
	}
	if s.hasStart && r.clock.now-s.from >= sliceLength {
		r.endSlice(r.clock.now, s.from, r.place)
	}
}

func (r *run) diagnoseCollection(t *tally) {
	c, s := &r.collection, &r.diagnosis.slice
	from := s.from
	if c.hasSince {
		from = c.since
	}
	// Stats whose stretch of time is unknown would skew every share of time.
	if c.hasSince || !r.hasStart {
		s.add(t)
	}
	r.endSlice(c.last, from, c.place)
}

// endSlice ends the slice at hand. What it tells of began at from.
func (r *run) endSlice(to, from time.Duration, at place) {
	d := &r.diagnosis
	s := &d.slice
	if s.hasStart {
		s.seconds = max(0, to-s.from).Seconds()
	}
	if !r.isStartup(from + (to-from)/2) {
		d.steady.add(&s.tally)
		d.trend.add(s.from, to, s.work, s.concurrent, at)
		d.current.add(&s.tally)
		d.current.slices++
		for i := range windowedRules {
			d.current.marks[i].add(mark{from, to, rules[i].weigh(&s.tally), at})
		}
		if r.isWindowFull() {
			d.judge(&d.waiting, r)
			d.waiting, d.current = d.current, window{}
		}
	}
	*s = slice{from: to, hasStart: r.hasStart}
}

func (r *run) isStartup(at time.Duration) bool {
	id := r.continuity.lastPauseID
	if r.pauses.count > startupPauses || r.collection.ended >= startupPauses || id.known && id.value >= startupPauses {
		return false
	}
	if r.hasStart && (r.clock.isUptime || r.header.opened) {
		return at < startupLength
	}
	return r.header.opened || id.known
}

func (r *run) isWindowFull() bool {
	w := &r.diagnosis.current
	if !r.hasStart {
		return w.collections >= windowWithoutClock
	}
	atCollection := r.diagnosis.slice.collections > 0
	return w.seconds >= windowSeconds && (w.collections >= windowCollections && atCollection || r.collection.ended == 0)
}

func (d *diagnosis) judge(w *window, r *run) {
	if w.slices == 0 {
		return
	}
	for i := range windowedRules {
		e := &d.episodes[i]
		if !rules[i].fires(&w.tally, r) {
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

func (r *run) finishDiagnosis() {
	d := &r.diagnosis
	if d.slice.hasStart {
		r.endSlice(r.end, d.slice.from, r.place)
	}
	if d.current.length() < d.waiting.length()/2 || d.current.collections < windowCollections && d.waiting.collections > 0 {
		d.waiting.add(&d.current.tally)
		for i := range windowedRules {
			d.waiting.marks[i].add(d.current.marks[i])
		}
		d.current = window{}
	}
	d.judge(&d.waiting, r)
	d.judge(&d.current, r)
}
