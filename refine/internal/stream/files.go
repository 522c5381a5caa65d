package stream

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// Relation says how a file relates to the one before it.
type Relation uint8

// The relations between the files of a set.
const (
	// NewJVM means that the file is from another JVM, or is the first.
	NewJVM Relation = iota
	// Continues means that it goes on where the file before it ended, or overlaps that file.
	Continues
	// AfterGap means that it is from the same JVM, but a file between the two is missing.
	AfterGap
)

// Part is a file in its place in a set.
type Part struct {
	*input.File
	Relation Relation
	// Duplicates is how many of the file's first lines are also in the file before it. It is 0 for a short overlap,
	// which the [Stream] finds for itself.
	Duplicates int
}

// Order returns the files of a rotated set in the order in which they were written. It adds a warning if that order
// cannot be known.
//
// The names alone do not give it. A JVM writes to gc.log, and renames that to gc.log.0, gc.log.1 and so on, and then
// to gc.log.0 again, so its ring may have wrapped anywhere. logrotate counts the other way. So Order goes like this:
//
//  1. It reads the first and last lines of each file. From those, any file that follows another has a cost: under 1
//     if it plainly continues, and more for a missing file, a restart or a break in the middle of a JVM's life.
//  2. It cuts the ring where that costs least.
//  3. It tries logrotate's order and then, for pieces that were cut by hand, the order of the clock. The cheapest wins.
//  4. If the set has several JVMs, every cut between two of them costs the same. The files' modification times then
//     decide, if they allow exactly one order.
//
// For example, gc.log.0 has the uptimes 30 to 40 s, gc.log.1 has 10 to 20 s, gc.log.2 has 20 to 30 s, and gc.log
// has 40 to 50 s. Only a cut after gc.log.0 leaves no break, which gives gc.log.1, gc.log.2, gc.log.0, gc.log.
func Order(ctx context.Context, set input.Set, warnings *record.Warnings) []Part {
	if len(set.Files) == 1 {
		return []Part{{File: set.Files[0]}}
	}
	o := ordering{
		linesThroughEnd: func(in, endOf *probedFile) int { return in.linesThroughEndOf(ctx, endOf) },
		numbers:         map[int]bool{},
		overlaps:        map[[2]*probedFile]overlap{},
	}
	byNumber := func(a, b *input.File) int { return cmp.Compare(a.Position, b.Position) }
	var files []*probedFile
	var withoutEvents []Part
	for _, in := range slices.SortedStableFunc(slices.Values(set.Files), byNumber) {
		f := probe(ctx, in)
		o.numbers[f.Position] = true
		o.hasHeaders = o.hasHeaders || f.startsAtHeader()
		switch {
		case f.lastLines.count == 0:
			withoutEvents = append(withoutEvents, Part{File: in})
		case len(files) == 0 || !f.isCopyOf(files[len(files)-1]):
			files = append(files, f)
		}
	}
	best, isUncertain := o.choose(files)
	if isUncertain {
		warnings.Add(result.WarningUncertainOrder, record.Place{Path: best.parts[0].Path}, uncertainOrderMessage)
	}
	return append(best.parts, withoutEvents...)
}

// isCopyOf reports whether two files are the same one, as when it is there both plain and compressed.
func (f *probedFile) isCopyOf(other *probedFile) bool {
	return f.Position == other.Position && f.start == other.start && f.lastLines.equal(&other.lastLines)
}

// ordering is what is known about a whole set.
type ordering struct {
	// linesThroughEnd is [probedFile.linesThroughEndOf] with the caller's context.
	linesThroughEnd func(in, endOf *probedFile) int
	// numbers has the [input.File.Position] of each file, including those without events.
	numbers map[int]bool
	// hasHeaders reports whether any file starts at a header, which means that a JVM's first file always does.
	hasHeaders bool
	// overlaps keeps the results of [ordering.overlapOf], which may have to read files.
	overlaps map[[2]*probedFile]overlap
}

// direction is the step from a file's number to the number of the file that was written after it.
type direction int

const (
	asJVMCounts       direction = 1
	asLogrotateCounts direction = -1
)

// sequence is one possible order of a set's files.
type sequence struct {
	files []*probedFile
	parts []Part
	cost  float64
}

func (s sequence) hasSeveralJVMs() bool {
	return slices.ContainsFunc(s.parts[1:], func(p Part) bool { return p.Relation == NewJVM })
}

// The cost of one file's following another is the higher, the rarer such a thing is.
const (
	costOfOverlap     = 0.25
	costOfMissingFile = 1
	// costOfRestart is for a file that starts at a header or, where no header is logged, after a shutdown.
	costOfRestart = 2
	// costOfGap is for collections that are missing between two files with neighbouring numbers.
	costOfGap = 4
	// costOfBreak is for a file that starts in the middle of another JVM's life.
	costOfBreak = 8
	// costTolerance is how far two costs may differ and still be equal.
	costTolerance = 1e-9
)

// choose carries out steps 2 to 4 of [Order] on files that are in the order of their numbers.
func (o *ordering) choose(files []*probedFile) (best sequence, isUncertain bool) {
	if len(files) < 2 {
		return o.join(files, asJVMCounts), false
	}
	r := newRing(files)
	cheapestCuts := o.cheapestCuts(r)
	unwrapped := o.join(r.cutAfter(cheapestCuts[0]), asJVMCounts)

	// Among several JVMs a slightly closer fit may be chance. It is no reason to leave the order of a JVM's own ring,
	// which is known by its file number 0.
	margin := costTolerance
	if o.numbers[0] && unwrapped.hasSeveralJVMs() {
		margin = costOfMissingFile
	}
	best = unwrapped
	if reversed := o.join(r.reversed(), asLogrotateCounts); reversed.cost < best.cost-margin {
		best = reversed
	}
	if best.cost >= costOfRestart {
		if byClock := o.join(sortedByClock(files), asJVMCounts); byClock.cost < best.cost-margin {
			best = byClock
		}
	}
	if !best.hasSeveralJVMs() {
		return best, false
	}

	if byTimes, ok := o.onlyOrderByModTimes(r); ok && byTimes.cost < best.cost+costOfMissingFile {
		return byTimes, false
	}
	// A ring with fewer files than HotSpot keeps by default is taken not to have wrapped yet.
	const defaultFileCount = 5
	mayHaveWrapped := o.numbers[0] && len(r.rotated) >= defaultFileCount
	return best, mayHaveWrapped && len(cheapestCuts) > 1 && slices.Equal(best.files, unwrapped.files)
}

// ring is a set's files in the order of their numbers.
type ring struct {
	rotated []*probedFile
	// current has the file without a number, which is always the newest. It is empty if that file is missing.
	current []*probedFile
}

func newRing(files []*probedFile) ring {
	if last := len(files) - 1; files[last].Position == input.Current {
		return ring{rotated: files[:last], current: files[last:]}
	}
	return ring{rotated: files}
}

// cutAfter returns the files in the order that a JVM wrote them, if rotated[newest] is the last that it rotated.
func (r ring) cutAfter(newest int) []*probedFile {
	return slices.Concat(r.rotated[newest+1:], r.rotated[:newest+1], r.current)
}

// reversed returns the files in the order that logrotate gives them.
func (r ring) reversed() []*probedFile {
	files := slices.Clone(r.rotated)
	slices.Reverse(files)
	return append(files, r.current...)
}

// cheapestCuts returns the arguments for [ring.cutAfter] that give the lowest cost, the highest first. A cut saves
// the cost of going on to the next number, and adds the cost of going on to the current file.
func (o *ordering) cheapestCuts(r ring) []int {
	var cuts []int
	lowest := math.Inf(1)
	for i, newest := range slices.Backward(r.rotated) {
		next := r.rotated[(i+1)%len(r.rotated)]
		cost := -o.link(newest, next, asJVMCounts).cost
		if len(r.current) > 0 {
			cost += o.link(newest, r.current[0], asJVMCounts).cost
		}
		switch {
		case cost < lowest-costTolerance:
			cuts = []int{i}
			lowest = cost
		case cost <= lowest+costTolerance:
			cuts = append(cuts, i)
		}
	}
	return cuts
}

// sortedByClock returns the files in the order of their dates if all have one, and otherwise of their uptimes.
func sortedByClock(files []*probedFile) []*probedFile {
	allHaveDates := !slices.ContainsFunc(files, func(f *probedFile) bool { return f.start.date.IsZero() })
	return slices.SortedStableFunc(slices.Values(files), func(a, b *probedFile) int {
		byDate := 0
		if allHaveDates {
			byDate = a.start.date.Compare(b.start.date)
		}
		return cmp.Or(byDate, a.start.compare(b.start), a.end.compare(b.end))
	})
}

// onlyOrderByModTimes returns the order in which the files' modification times never go back, among the ring's cuts
// and logrotate's order. It reports false unless there is exactly one, and the times are plausible for it.
func (o *ordering) onlyOrderByModTimes(r ring) (only sequence, ok bool) {
	byModTime := func(a, b *probedFile) int { return a.ModTime.Compare(b.ModTime) }
	found := 0
	consider := func(files []*probedFile, dir direction) {
		if found < 2 && slices.IsSortedFunc(files, byModTime) && !slices.Equal(files, only.files) {
			only = o.join(files, dir)
			found++
		}
	}
	for newest := range r.rotated {
		consider(r.cutAfter(newest), asJVMCounts)
	}
	if !o.numbers[0] { // logrotate begins at 1.
		consider(r.reversed(), asLogrotateCounts)
	}
	return only, found == 1 && hasPlausibleModTimes(only.files)
}

// modTimePrecision returns how far the files' modification times may have been rounded. A tar archive keeps whole
// seconds, and a zip archive may keep only even ones. A file system's clock moves in ticks of a few milliseconds.
func modTimePrecision(files []*probedFile) time.Duration {
	for _, precision := range []time.Duration{2 * time.Second, time.Second} {
		isFiner := func(f *probedFile) bool { return !f.ModTime.Truncate(precision).Equal(f.ModTime) }
		if !slices.ContainsFunc(files, isFiner) {
			return precision
		}
	}
	return 2 * usualDisorder
}

// hasPlausibleModTimes reports whether files that were written in this order can have been last modified when they say.
// The times must leave room for what each file covers: a file with a minute of log cannot have ended a second after
// the file before it. That rules out the times that copying gives to files.
func hasPlausibleModTimes(files []*probedFile) bool {
	precision := modTimePrecision(files)
	// earliestEnd is the earliest that the file at hand can have got its last line.
	earliestEnd := files[0].ModTime
	if earliestEnd.IsZero() {
		return false
	}
	for _, f := range files[1:] {
		if isUptime(f.start.clock) && f.end.time > f.start.time {
			earliestEnd = earliestEnd.Add(f.end.time - f.start.time)
		}
		if f.ModTime.Add(precision).Before(earliestEnd) {
			return false
		}
		if f.ModTime.After(earliestEnd) {
			earliestEnd = f.ModTime
		}
	}
	return true
}

// join returns the relations between the files in this order, and their total cost.
func (o *ordering) join(files []*probedFile, dir direction) sequence {
	s := sequence{files: files}
	var furthest *probedFile // the last file that was not wholly inside the one before it
	for _, f := range files {
		var l link
		if furthest != nil {
			l = o.link(furthest, f, dir)
		}
		s.parts = append(s.parts, Part{File: f.File, Relation: l.relation, Duplicates: l.duplicates})
		s.cost += l.cost
		if !l.isInside {
			furthest = f
		}
	}
	return s
}

// link is what it would mean for one file to follow another.
type link struct {
	relation Relation
	cost     float64
	overlap
}

// distance is how far one file's start is past another's end. A field is 0 if it is not known.
type distance struct {
	time     time.Duration
	ids      int64
	hasGCIDs bool
}

func distanceBetween(a, b *probedFile) distance {
	var d distance
	if a.end.clock != logparse.ClockNone && b.start.clock != logparse.ClockNone {
		d.time = b.start.time - a.end.time
	}
	if a.end.id.isKnown && b.start.id.isKnown {
		d.hasGCIDs = true
		d.ids = b.start.id.value - a.end.id.value
	}
	return d
}

// isSmall reports whether the distance is no more than that between two lines in a row.
func (d distance) isSmall() bool { return d.time.Abs() < maxDisorder && d.ids <= maxGCIDStep }

// cost returns a figure from 0 to 1 that grows with the distance, so that the closest fit wins.
func (d distance) cost() float64 {
	// The ids count for so little that they decide only where the clock does not. A concurrent cycle takes an id,
	// so a step of 2 is free.
	apart := d.time.Abs() + time.Duration(max(0, d.ids-2))*time.Microsecond
	return float64(apart) / float64(apart+time.Second)
}

// link returns what it would mean for b to follow a.
func (o *ordering) link(a, b *probedFile, dir direction) link {
	d := distanceBetween(a, b)
	isOtherJVM := cannotContinue(a, b, d)
	if isOtherJVM || d.time < -usualDisorder {
		if found := o.overlapOf(a, b); found.exists {
			return link{relation: Continues, cost: costOfOverlap, overlap: found}
		}
	}
	if isOtherJVM {
		dateGoesBack := !a.end.date.IsZero() && !b.start.date.IsZero() && b.start.date.Before(a.end.date)
		if dateGoesBack {
			return link{relation: NewJVM, cost: 2 * costOfBreak}
		}
		return link{relation: NewJVM, cost: o.costOfNewJVM(a, b)}
	}

	isLongerThanShutdown := b.lastLines.count > digestLines/2
	stopsSameWorker := b.endsInShutdown && b.lastWorker == a.lastWorker
	leavesNoRoom := d.isSmall() && d.hasGCIDs && d.ids <= 0
	switch {
	case a.endsInShutdown && (isLongerThanShutdown || stopsSameWorker):
		// b is hardly the rest of a's shutdown. The stream will see from its lines whether it is a new JVM.
		return link{relation: Continues, cost: o.costOfNewJVM(a, b)}
	case o.skipsNumber(a, b, dir) && d.time >= 0 && !leavesNoRoom:
		return link{relation: AfterGap, cost: d.cost() + costOfMissingFile}
	case d.ids > maxGCIDStep:
		return link{relation: AfterGap, cost: d.cost() + costOfGap}
	default:
		return link{relation: Continues, cost: d.cost()}
	}
}

// costOfNewJVM returns the cost of b's following a, if b is another JVM's.
func (o *ordering) costOfNewJVM(a, b *probedFile) float64 {
	startsAfterShutdown := a.endsInShutdown && !o.hasHeaders && b.start.id.value == 0
	if b.startsAtHeader() || startsAfterShutdown {
		return costOfRestart
	}
	return costOfBreak
}

// cannotContinue reports whether b cannot be what the JVM of a wrote next, even with files missing between them.
func cannotContinue(a, b *probedFile, d distance) bool {
	idsFollow := d.hasGCIDs && d.ids <= maxGCIDStep
	switch {
	case d.ids < 0:
		return true
	case a.Position == input.Current && b.Position != input.Current:
		return true
	case b.startsAtHeader():
		isRestOfHeader := a.startsAtHeader() && !a.hasBody && d.time >= 0 && !slices.Contains(a.header, b.firstKind)
		return !isRestOfHeader
	case a.endsInShutdown:
		return d.time < -usualDisorder || !d.isSmall()
	case startedAtOtherTimes(a, b, d):
		return true
	case b.start.clock == logparse.ClockWall && idsFollow: // The system's clock may have been set back.
		return false
	case d.time < -maxDisorder:
		return true
	default:
		// After a JVM that lived under a second, a restart is only a small step back. But then each file covers
		// mostly the same uptimes as the other.
		startsInFirstHalfOfA := 2*b.start.time < a.start.time+a.end.time
		isMostlyBeforeEndOfA := b.start.time+b.end.time < 2*a.end.time
		return d.time < -usualDisorder && startsInFirstHalfOfA && isMostlyBeforeEndOfA
	}
}

// startedAtOtherTimes reports whether the dates and uptimes of two files show two JVMs. A step of the system's clock
// also makes one JVM seem to have two starts, so the uptime or the GC ids must bear it out.
func startedAtOtherTimes(a, b *probedFile, d distance) bool {
	offset, isKnown := a.end.startOffsetOf(b.start)
	switch {
	case !isKnown || offset.Abs() <= maxDisorder:
		return false
	case d.time < -usualDisorder:
		return true
	case d.hasGCIDs:
		return d.ids > maxGCIDStep
	default:
		return offset >= a.end.time // The second JVM started after the first one's last line.
	}
}

// skipsNumber reports whether a file is missing between a and b, going by their numbers.
func (o *ordering) skipsNumber(a, b *probedFile, dir direction) bool {
	if max(a.Position, b.Position) >= input.Dated || a.Position == b.Position {
		return false
	}
	step := int(dir)
	wraps := dir == asJVMCounts && b.Position < a.Position
	isMissingAfterA := !wraps && !o.numbers[a.Position+step]
	isMissingBeforeB := b.Position >= step && !o.numbers[b.Position-step]
	return isMissingAfterA || isMissingBeforeB
}

// overlap is what a file has in common with the one before it.
type overlap struct {
	exists bool
	// isInside reports whether the earlier file has all of the later one's lines.
	isInside bool
	// duplicates is for [Part.Duplicates].
	duplicates int
}

// overlapOf returns what b has in common with a. It reads the files only if b starts within a's time, which files
// that one JVM rotated never do.
func (o *ordering) overlapOf(a, b *probedFile) overlap {
	startsWithinA := a != b && b.start.compare(a.start) >= 0 && b.start.compare(a.end) <= 0
	if !startsWithinA {
		return overlap{}
	}
	found, isKnown := o.overlaps[[2]*probedFile{a, b}]
	if !isKnown {
		found = o.searchForOverlap(a, b)
		o.overlaps[[2]*probedFile{a, b}] = found
	}
	return found
}

// searchForOverlap looks for the last lines of each file in the other.
func (o *ordering) searchForOverlap(a, b *probedFile) overlap {
	// The stream compares every line and not just the last ones, so it is left to judge what is within its window.
	const longOverlap = windowLines / 8
	hasClock := b.start.clock != logparse.ClockNone
	if b.end.compare(a.end) >= 0 {
		if shared := o.linesThroughEnd(b, a); shared > 0 {
			if shared < longOverlap || !hasClock {
				return overlap{exists: true}
			}
			return overlap{exists: true, duplicates: shared}
		}
	}
	if b.end.compare(a.end) > 0 {
		return overlap{}
	}
	linesThroughB := o.linesThroughEnd(a, b)
	if linesThroughB == 0 {
		return overlap{}
	}
	found := overlap{exists: true, isInside: true}
	isFarFromEndOfA := a.lastLines.count-linesThroughB > longOverlap && b.lastLines.count > digestLines
	if hasClock && (linesThroughB >= longOverlap || isFarFromEndOfA) {
		found.duplicates = math.MaxInt
	}
	return found
}
