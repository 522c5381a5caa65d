package input

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// Seam says how a file relates to the one read before it.
type Seam uint8

// Seams between the files of a set.
const (
	// SeamNewRun means that the file is from another JVM, or is the first.
	SeamNewRun Seam = iota
	// SeamContinues means that the file goes on where the last one ended.
	SeamContinues
	// SeamAfterGap means that it is from the same JVM, but a file between is missing.
	SeamAfterGap
)

// Part is a file in its place in a set.
type Part struct {
	*File
	Seam Seam
	// Overlaps says that the file starts with lines that an earlier part has too. Its Seam is SeamContinues.
	Overlaps bool
}

// Order puts the files in the order in which they were written. It goes by their
// content, since their numbers are a ring and copying loses their dates:
//
//  1. Each file's ends are read, for their clocks and GC ids.
//  2. A file that seems to start inside another is looked for in it.
//  3. From early to late, each file joins the chain that it continues best, or begins one.
//  4. The chains, which are JVMs, are put in order.
func (s Set) Order(ctx context.Context) []Part {
	if len(s.Files) == 1 {
		return []Part{{File: s.Files[0]}}
	}
	var pieces, silent []*piece
	positions := map[int]bool{}
	for i, place := range placeAll(pathsOf(s.Files)) {
		p := probe(ctx, s.Files[i], place.position)
		positions[p.position] = true
		switch {
		case !p.head.hasEvent:
			silent = append(silent, p)
		case !slices.ContainsFunc(pieces[max(0, len(pieces)-maxFilesToSearch):], p.isCopyOf):
			pieces = append(pieces, p)
		}
	}
	findOverlaps(ctx, pieces)
	var parts []Part
	for _, c := range orderChains(joinChains(buildChains(pieces))) {
		parts = append(parts, Part{File: c[0].file})
		for i := 1; i < len(c); i++ {
			part := Part{File: c[i].file, Seam: SeamContinues, Overlaps: c[i].overlaps(c[:i])}
			if !part.Overlaps {
				part.Seam = seamBetween(c[:i].last(), c[i], positions)
			}
			parts = append(parts, part)
		}
	}
	for _, p := range silent {
		parts = append(parts, Part{File: p.file})
	}
	return parts
}

// isCopyOf finds a file that is there both plain and compressed.
func (p *piece) isCopyOf(other *piece) bool {
	return p.position == other.position && p.head == other.head && p.tail == other.tail
}

func (p *piece) opensWith(kind logparse.Kind) bool { return slices.Contains(p.openers, kind) }

// chain is the pieces that follow on from one another.
type chain []*piece

// last returns the piece that reaches furthest, which an overlapping one need not.
func (c chain) last() *piece {
	last := c[len(c)-1]
	for i := len(c) - 1; i > 0 && c[i].overlaps(c[:i]); i-- {
		if last.tail.isBefore(c[i-1].tail) {
			last = c[i-1]
		}
	}
	return last
}

// buildChains takes the pieces from early to late, and gives each to the chain
// that it continues best.
func buildChains(pieces []*piece) []chain {
	slices.SortStableFunc(pieces, startOrder(pieces))
	var chains []chain
	for _, p := range pieces {
		best, bestFit := -1, fit{}
		for i := max(0, len(chains)-maxFilesToSearch); i < len(chains); i++ {
			if f, ok := fitAfter(chains[i], p); ok && (best < 0 || f.compare(bestFit) < 0) {
				best, bestFit = i, f
			}
		}
		if best < 0 {
			chains = append(chains, chain{p})
		} else {
			chains[best] = append(chains[best], p)
		}
	}
	return chains
}

// joinChains mends what a restart inside a file hides from buildChains: that
// file starts late in one JVM, and the next starts early in another.
func joinChains(chains []chain) []chain {
	if len(chains) > maxFilesToSearch {
		return chains
	}
	for i := range chains {
		for j := range chains {
			if i == j || chains[i] == nil || chains[j] == nil {
				continue
			}
			last := chains[i].last()
			sortedWrongly := last.tail.time < last.head.time || last.tail.clock == logparse.ClockNone
			if f, ok := fitAfter(chains[i], chains[j][0]); ok && (f.isTight() || f.idsFollow) && sortedWrongly {
				chains[i], chains[j] = append(chains[i], chains[j]...), nil
			}
		}
	}
	return slices.DeleteFunc(chains, func(c chain) bool { return c == nil })
}

// startOrder sorts by the best measure that every piece has.
func startOrder(pieces []*piece) func(a, b *piece) int {
	haveUptime, haveTime, haveID := true, true, true
	for _, p := range pieces {
		haveUptime = haveUptime && p.head.clock > logparse.ClockWall
		haveTime = haveTime && p.head.clock != logparse.ClockNone
		haveID = haveID && (p.head.gcID >= 0 || p.startsJVM)
	}
	return func(a, b *piece) int {
		var byTime, byID int
		byOverlap := compareBool(slices.Contains(a.startsIn, b), slices.Contains(b.startsIn, a))
		if haveTime {
			byTime = cmp.Or(cmp.Compare(a.head.time, b.head.time), byOverlap, cmp.Compare(a.tail.time, b.tail.time))
		}
		if haveID {
			byID = cmp.Or(cmp.Compare(a.head.gcID, b.head.gcID), byOverlap, cmp.Compare(a.tail.gcID, b.tail.gcID))
		}
		byName := cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.file.Path, b.file.Path))
		if a.head.time == b.head.time && a.startsJVM != b.startsJVM {
			return compareBool(b.startsJVM, a.startsJVM)
		}
		if haveUptime {
			return cmp.Or(byTime, byID, byName)
		}
		return cmp.Or(byID, byTime, byName) // a wall clock may have been set back
	}
}

// fit says how well a piece continues a chain.
type fit struct {
	overlaps   bool
	skipsIDs   bool
	idsFollow  bool
	nextInRing bool
	distance   time.Duration
}

func (f fit) isTight() bool { return !f.skipsIDs && f.distance < time.Second }

func (f fit) compare(other fit) int {
	return cmp.Or(compareBool(other.overlaps, f.overlaps), compareBool(f.skipsIDs, other.skipsIDs),
		compareBool(other.nextInRing, f.nextInRing), cmp.Compare(f.distance, other.distance))
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

const (
	// outOfOrder is how far a line may seem to precede the one written before it.
	outOfOrder = 250 * time.Millisecond
	// maxIDStep allows for the id that a concurrent cycle takes between two pauses.
	maxIDStep = 2
)

func fitAfter(c chain, p *piece) (fit, bool) {
	if p.overlaps(c) {
		return fit{overlaps: true}, true
	}
	last := c.last()
	distance := p.head.time - last.tail.time
	f := fit{nextInRing: p.position-1 == last.position, distance: distance.Abs()}
	lastID := last.tail.gcID
	for i := len(c) - 1; i >= 0 && lastID < 0; i-- {
		lastID = c[i].tail.gcID
	}
	knowsIDs := lastID >= 0 && p.head.gcID >= 0
	f.skipsIDs = knowsIDs && p.head.gcID-lastID > maxIDStep
	f.idsFollow = knowsIDs && !f.skipsIDs
	bootShift := p.head.wall.Sub(last.tail.wall) - distance
	switch {
	case p.startsJVM && (last.hasBody || !last.startsJVM || slices.ContainsFunc(p.openers, last.opensWith) || distance < 0):
		return f, false // unless the header itself was split
	case knowsIDs && p.head.gcID < lastID:
		return f, false
	case distance < -outOfOrder && p.head.clock != logparse.ClockNone && (p.head.clock > logparse.ClockWall || !f.idsFollow):
		return f, false
	case !p.head.wall.IsZero() && !last.tail.wall.IsZero() && bootShift.Abs() > time.Minute && !f.idsFollow:
		return f, false
	case last.endsJVM || last.position == positionCurrent:
		return f, f.isTight()
	}
	return f, true
}

func seamBetween(before, after *piece, positions map[int]bool) Seam {
	if before.tail.gcID >= 0 && after.head.gcID >= 0 {
		if after.head.gcID-before.tail.gcID > maxIDStep {
			return SeamAfterGap
		}
		if after.head.gcID == before.tail.gcID {
			return SeamContinues
		}
	}
	if max(before.position, after.position) >= positionDated {
		return SeamContinues
	}
	skipsUp := after.position-1 > before.position && !positions[before.position+1]
	// Going down is a ring's wrap, or logrotate's order; only with a leap in time does a missing number mean much.
	skipsDown := after.position < before.position-1 && after.head.time-before.tail.time > outOfOrder &&
		(!positions[before.position-1] || after.position > 0 && !positions[after.position-1])
	if skipsUp || skipsDown {
		return SeamAfterGap
	}
	return SeamContinues
}

// orderChains puts runs in order: by the wall clock if all have one, or else
// round the ring, ending with the run that wrote the current file.
func orderChains(chains []chain) []chain {
	if !slices.ContainsFunc(chains, func(c chain) bool { return c[0].head.wall.IsZero() }) {
		slices.SortStableFunc(chains, func(a, b chain) int { return a[0].head.wall.Compare(b[0].head.wall) })
		return chains
	}
	newest := -1
	for _, c := range chains {
		if len(c) > 1 && c.last().position == positionCurrent {
			newest = c[len(c)-2].position
		}
	}
	age := func(c chain) int {
		switch position := c[0].position; {
		case c.last().position == positionCurrent:
			return math.MaxInt
		case position < newest:
			return math.MaxInt/2 + position
		default:
			return min(position, math.MaxInt/2-1)
		}
	}
	slices.SortStableFunc(chains, func(a, b chain) int {
		return cmp.Or(cmp.Compare(age(a), age(b)), cmp.Compare(a[0].file.Path, b[0].file.Path))
	})
	return chains
}
