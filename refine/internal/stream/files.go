package stream

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
)

// Seam says how a file relates to the one read before it.
type Seam uint8

// Seams between the files of a set.
const (
	// NewJVM means that the file is from another JVM, or is the first.
	NewJVM Seam = iota
	// Continues means that it goes on where the last one ended, or inside it.
	Continues
	// AfterGap means that it is from the same JVM, but a file between is missing.
	AfterGap
)

// Part is a file in its place in a set.
type Part struct {
	*input.File
	Seam Seam
	// Repeated is how many of its first events lie in the file before it, if they may be too many for a [Stream] to remember.
	Repeated int
}

// Order puts a set's files in the order in which they were written. Neighbouring numbers follow one another, but
// a JVM's ring may have wrapped anywhere, and logrotate counts backwards. So each such order is tried on the files'
// ends, and the one with the smoothest seams wins. The order of the clock is tried last, for pieces cut by hand.
func Order(ctx context.Context, set input.Set) (parts []Part) {
	if len(set.Files) == 1 {
		return []Part{{File: set.Files[0]}}
	}
	o := ordering{step: 1, positions: map[int]bool{}, overlaps: map[[2]*file]overlap{}}
	o.search = func(in, endOf *file) int { return in.linesThroughEndOf(ctx, endOf) }
	var files []*file
	var silent []Part
	for _, in := range slices.SortedStableFunc(slices.Values(set.Files), func(a, b *input.File) int { return cmp.Compare(a.Position, b.Position) }) {
		f := probe(ctx, in)
		o.positions[f.Position], o.hasHeaders = true, o.hasHeaders || f.opens
		switch {
		case f.last.count == 0:
			silent = append(silent, Part{File: in})
		case len(files) == 0 || !f.isCopyOf(files[len(files)-1]):
			files = append(files, f)
		}
	}
	return append(o.best(files), silent...)
}

// isCopyOf finds a file that is there both plain and compressed.
func (f *file) isCopyOf(other *file) bool {
	return f.Position == other.Position && f.head == other.head && f.last.endsAs(&other.last)
}

type ordering struct {
	// search returns how many of a file's lines it takes to reach another's last ones.
	search    func(in, endOf *file) int
	positions map[int]bool
	overlaps  map[[2]*file]overlap
	// hasHeaders says that a JVM's first file shows as such.
	hasHeaders bool
	// step is from one number to the next: 1, or -1 for logrotate's.
	step int
}

// best takes the files in the order of their numbers.
func (o *ordering) best(files []*file) []Part {
	if len(files) < 2 {
		parts, _ := o.join(files)
		return parts
	}
	ring, current := files, []*file(nil)
	if last := len(files) - 1; files[last].Position == input.Current {
		ring, current = files[:last], files[last:]
	}
	best, least := o.join(o.unwrap(ring, current))
	// Among several JVMs, a closer fit may be chance, and is no reason to leave the order of a JVM's ring, which has a 0.
	margin := tie
	if o.positions[0] && slices.ContainsFunc(best[1:], func(p Part) bool { return p.Seam == NewJVM }) {
		margin = costOfLostFile
	}
	try := func(step int, order []*file) {
		o.step = step
		if parts, cost := o.join(order); cost < least-margin {
			best, least = parts, cost
		}
	}
	backwards := slices.Clone(ring)
	slices.Reverse(backwards)
	try(-1, slices.Concat(backwards, current))
	if least >= costOfRestart {
		try(1, byClock(files))
	}
	return best
}

// join returns the files' seams in this order, and their cost.
func (o *ordering) join(files []*file) (parts []Part, cost float64) {
	var furthest *file
	for _, f := range files {
		var l link
		if furthest != nil {
			l = o.link(furthest, f)
		}
		parts, cost = append(parts, Part{f.File, l.seam, l.repeated}), cost+l.cost
		if !l.isInside {
			furthest = f
		}
	}
	return parts, cost
}

// unwrap cuts the ring after its newest file: where the next number follows worst, and the current file best.
func (o *ordering) unwrap(ring, current []*file) []*file {
	newest, least := 0, 0.0
	for i := len(ring) - 1; i >= 0; i-- {
		cost := -o.link(ring[i], ring[(i+1)%len(ring)]).cost
		if len(current) > 0 {
			cost += o.link(ring[i], current[0]).cost
		}
		if i == len(ring)-1 || cost < least-tie {
			newest, least = i, cost
		}
	}
	return slices.Concat(ring[newest+1:], ring[:newest+1], current)
}

func byClock(files []*file) []*file {
	haveDates := !slices.ContainsFunc(files, func(f *file) bool { return f.head.wall.IsZero() })
	return slices.SortedStableFunc(slices.Values(files), func(a, b *file) int {
		byDate := 0
		if haveDates {
			byDate = a.head.wall.Compare(b.head.wall)
		}
		return cmp.Or(byDate, a.head.compare(b.head), a.tail.compare(b.tail))
	})
}

// compare goes by the clock or, without one, by GC ids as far as they are known.
func (ed edge) compare(other edge) int {
	if ed.clock == logparse.ClockNone && ed.id.IsKnown && other.id.IsKnown {
		return cmp.Compare(ed.id.Value, other.id.Value)
	}
	return cmp.Compare(ed.time, other.time)
}

// link is what it means for one file to follow another.
type link struct {
	seam Seam
	cost float64
	overlap
}

// Costs rank seams by how rare they are. That of a file which plainly goes on is under 1.
const (
	costOfOverlap  = 0.25
	costOfLostFile = 1
	costOfRestart  = 2 // to a header or, where none is logged, after a shutdown
	costOfGap      = 4 // between neighbours
	costOfBreak    = 8 // to the middle of another life
	tie            = 1e-9
)

// steps is how far a file's start lies past another's end. Each is 0 if it is not known.
type steps struct {
	time   time.Duration
	ids    int64
	hasIDs bool
}

func stepsBetween(a, b *file) (s steps) {
	if a.tail.clock != logparse.ClockNone && b.head.clock != logparse.ClockNone {
		s.time = b.head.time - a.tail.time
	}
	if s.hasIDs = a.tail.id.IsKnown && b.head.id.IsKnown; s.hasIDs {
		s.ids = b.head.id.Value - a.tail.id.Value
	}
	return s
}

func (s steps) isTight() bool { return s.time.Abs() < disorder && s.ids <= maxIDStep }

// cannotFollow reports whether b is not what a's JVM went on to write.
func cannotFollow(a, b *file, s steps) bool {
	idsFollow := s.hasIDs && s.ids <= maxIDStep
	later, knowsBoot := a.tail.bootOf(b.head)
	switch {
	case s.ids < 0, a.Position == input.Current && b.Position != input.Current:
		return true
	case b.opens: // unless the header itself was split
		return !a.opens || a.hasBody || s.time < 0 || slices.Contains(a.header, b.first)
	case a.hasStopped:
		return s.time < -jitter || !s.isTight()
	case knowsBoot && later.Abs() > disorder && (s.time < -jitter || !idsFollow && (s.hasIDs || later >= a.tail.time)):
		return true
	case b.head.clock == logparse.ClockWall && idsFollow: // it may have been set back
		return false
	default: // a short life shows in no large step, but most of it lies in the other's time
		return s.time < -disorder || s.time < -jitter && 2*b.head.time < a.head.time+a.tail.time && b.head.time+b.tail.time < 2*a.tail.time
	}
}

func (o *ordering) link(a, b *file) link {
	s := stepsBetween(a, b)
	breaks := cannotFollow(a, b, s)
	if breaks || s.time < -jitter {
		if found, ok := o.overlap(a, b); ok {
			return link{Continues, costOfOverlap, found}
		}
	}
	wallGoesBack := !a.tail.wall.IsZero() && !b.head.wall.IsZero() && b.head.wall.Before(a.tail.wall)
	costIfNew := float64(costOfBreak)
	if b.opens || a.hasStopped && !o.hasHeaders && b.head.id.Value == 0 {
		costIfNew = costOfRestart
	}
	switch {
	case breaks && wallGoesBack:
		return link{seam: NewJVM, cost: 2 * costOfBreak}
	case breaks:
		return link{seam: NewJVM, cost: costIfNew}
	}
	apart := s.time.Abs() + time.Duration(max(0, s.ids-2))*time.Microsecond // ids decide where no clock does; a concurrent cycle takes one
	l := link{seam: Continues, cost: float64(apart) / float64(apart+time.Second)}
	switch {
	case a.hasStopped && (b.last.count > digestLines/2 || b.hasStopped && b.lastWorker == a.lastWorker):
		l.cost = costIfNew // it is hardly the rest of a shutdown, but its lines will tell
	case o.skipsANumber(a, b) && s.time >= 0 && (!s.isTight() || !s.hasIDs || s.ids > 0):
		l.seam, l.cost = AfterGap, l.cost+costOfLostFile
	case s.ids > maxIDStep:
		l.seam, l.cost = AfterGap, l.cost+costOfGap
	}
	return l
}

func (o *ordering) skipsANumber(a, b *file) bool {
	wraps := o.step > 0 && b.Position < a.Position
	return max(a.Position, b.Position) < input.Dated && a.Position != b.Position &&
		(!wraps && !o.positions[a.Position+o.step] || b.Position >= o.step && !o.positions[b.Position-o.step])
}

// overlap is what a file has of the one before it.
type overlap struct {
	isFound, isInside bool
	repeated          int
}

// overlap looks for the end of each file in the other. Files that one JVM rotated are not read again for this.
func (o *ordering) overlap(a, b *file) (found overlap, ok bool) {
	// A [Stream] compares every line, and so judges shorter overlaps.
	const longOverlap = windowLines / 8
	found, isKnown := o.overlaps[[2]*file{a, b}]
	if !isKnown && a != b && b.head.compare(a.head) >= 0 && b.head.compare(a.tail) <= 0 {
		through := 0
		if b.tail.compare(a.tail) >= 0 {
			through = o.search(b, a)
			found.repeated = through
		}
		if through == 0 && b.tail.compare(a.tail) <= 0 {
			through = o.search(a, b)
			found.isInside, found.repeated = true, math.MaxInt
		}
		isLongPast := found.isInside && a.last.count-through > longOverlap && b.last.count > digestLines
		if found.isFound = through > 0; through < longOverlap && !isLongPast || b.head.clock == logparse.ClockNone {
			found.repeated = 0
		}
		o.overlaps[[2]*file{a, b}] = found
	}
	return found, found.isFound
}
