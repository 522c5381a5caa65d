package periods

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Cutter cuts a run into segments of like behaviour. It works from the bottom up, in memory that does not grow with
// the run's length:
//
//  1. Start-up is set aside. The later intervals are gathered into pieces, each of which lasts at least a second and
//     ends with a collection. So every cut falls on a pause.
//  2. Whenever there are maxPieces, the most alike neighbours are joined until half are left. Pieces that differ from
//     their neighbours survive, so ten bad minutes are still seen at the end of a month.
//  3. When the run ends, neighbours are joined into segments, the most alike first. Two are joined if one is too brief
//     to judge, or if their behaviour is much the same; see [Scale.joinAlike].
//  4. Joining can average away the only time in which the cost is over a threshold. If some row of pieces has a worse
//     level than every segment, step 3 is done again with that row kept whole. So the verdict does not depend on where
//     the cuts happen to fall.
//
// For example, take a run of 100 s whose workers use 0.1 CPUs for 60 s, and 1 CPU after that. Step 1 makes about 100
// pieces, too few for step 2. Step 3 joins the first 60 and the last 40, and stops, since those two differ by far more
// than a factor of two. The second segment is over a threshold already, so step 4 changes nothing.
type Cutter struct {
	startup Totals
	pieces  []*Totals
	// open is the piece that is being gathered.
	open Totals
	// spare has pieces that were joined into others. They are used again, so that a long run allocates nothing more.
	spare []*Totals

	hasCollected bool
	isInStartup  bool
}

const (
	maxPieces       = 256
	minPieceSeconds = 1
	// maxPieceSeconds ends a piece without a collection, in a run where those are rare.
	maxPieceSeconds = 30
)

// Cut is a finished run. It has no pieces and no segments if the run ended during start-up.
type Cut struct {
	Startup *Totals
	// Steady is the rest of the run. Pieces divide it as finely as is known, and Segments where its behaviour changed.
	Steady           *Totals
	Pieces, Segments []*Totals
}

// Add takes the run's next interval.
func (c *Cutter) Add(iv *record.Interval) {
	c.open.addInterval(iv)
	c.hasCollected = c.hasCollected || iv.HasCollection
	c.isInStartup = iv.IsStartup
	// The JVM's totals cover the time from one collection to the next, so no cut should fall between two.
	isAtBoundary := iv.HasCollection || !c.hasCollected
	switch {
	case iv.IsStartup && isAtBoundary:
		c.extendStartup()
	case iv.IsStartup:
	case c.open.Seconds >= maxPieceSeconds, c.open.Seconds >= minPieceSeconds && isAtBoundary:
		c.endPiece()
	}
}

// extendStartup counts everything so far as start-up. There can be pieces already, if it has only now turned out that
// the controller had no prediction yet.
func (c *Cutter) extendStartup() {
	for _, piece := range c.pieces {
		c.startup.Add(piece)
	}
	c.startup.Add(&c.open)
	c.spare = append(c.spare, c.pieces...)
	c.pieces = nil
	c.open = Totals{}
}

func (c *Cutter) endPiece() {
	var piece *Totals
	if last := len(c.spare) - 1; last >= 0 {
		piece = c.spare[last]
		c.spare = c.spare[:last]
	} else {
		piece = new(Totals)
	}
	*piece = c.open
	piece.updateBehaviour()
	c.open = Totals{}
	c.pieces = append(c.pieces, piece)
	if len(c.pieces) == maxPieces {
		c.pieces, c.spare = join(c.pieces, maxPieces/2, anyTwo, c.spare)
	}
}

// Clone returns a copy that can be added to, or finished, without changing c.
func (c *Cutter) Clone() Cutter {
	clone := *c
	clone.pieces = copyForJoining(c.pieces)
	clone.spare = nil
	return clone
}

// A cost must last for a quarter of the run, but for no less and no more than these.
const minLastingSeconds, maxLastingSeconds = 5, 60

// Finish ends the run and cuts it. It also completes the scale with what depends on the whole run.
func (c *Cutter) Finish(scale *Scale) Cut {
	if c.isInStartup {
		c.extendStartup()
	}
	cut := Cut{Startup: &c.startup, Pieces: c.pieces}
	if !c.open.isEmpty() {
		cut.Pieces = append(cut.Pieces, &c.open)
	}
	cut.Steady = Sum(cut.Pieces...)
	seconds := cut.Steady.Seconds
	scale.MinSeconds = min(clamp(seconds/4, minLastingSeconds, maxLastingSeconds), seconds)
	scale.runCoarseShare = scale.estimateCoarseShare(cut.Startup, cut.Steady)
	cut.Segments = scale.segments(cut.Pieces, seconds)
	return cut
}

func clamp(v, least, most float64) float64 { return min(max(v, least), most) }

// segments does steps 3 and 4 for a run whose pieces last so many seconds.
func (s *Scale) segments(pieces []*Totals, seconds float64) []*Totals {
	if len(pieces) < 2 {
		return pieces
	}
	segments := s.joinAlike(copyForJoining(pieces), seconds)
	var worst Level
	for _, segment := range segments {
		worst = max(worst, s.Level(segment))
	}
	from, to, level := s.worstRow(pieces, worst)
	if level == worst {
		return segments
	}
	row := Sum(pieces[from:to]...)
	pieces = copyForJoining(slices.Concat(pieces[:from], []*Totals{row}, pieces[to:]))
	pieces[from].keptLevel = level
	return s.joinAlike(pieces, seconds)
}

// joinAlike joins neighbouring pieces until all that are left differ enough to be told apart.
//
// A segment should last a tenth of the run, but 5 to 20 s. Two neighbours stay apart only if all of this holds:
//
//   - Each lasts over half as long as a segment should.
//   - Some figure of their behaviour differs by a factor of two. The factor rises where few collections show the
//     difference, and where one of the two is shorter than a segment should be.
//   - Neither is over a threshold by its figures, but too brief for that to count. It would be shown as healthy.
//
// They also stay apart if joining them would lower a level that is to be kept.
func (s *Scale) joinAlike(pieces []*Totals, runSeconds float64) []*Totals {
	const fewCollections = 3
	wantedSeconds := clamp(runSeconds/10, 5, 20)
	ignoringLength := *s
	ignoringLength.MinSeconds = 0
	isTooBrief := func(t *Totals) bool {
		if t.Seconds <= wantedSeconds/2 {
			return true
		}
		return t.Seconds < s.MinSeconds && ignoringLength.Level(t) == OverThreshold && s.Level(t) != OverThreshold
	}
	mayJoin := func(a, b *Totals) bool {
		if kept := max(a.keptLevel, b.keptLevel); kept > UnderThreshold && s.Level(Sum(a, b)) < kept {
			return false
		}
		if isTooBrief(a) || isTooBrief(b) {
			return true
		}
		evidence := min(a.evidenceBeside(b), b.evidenceBeside(a))
		shortness := max(1, wantedSeconds/min(a.Seconds, b.Seconds))
		largest, _ := differences(a, b)
		return largest < (1+fewCollections/evidence)*shortness*shortness
	}
	segments, _ := join(pieces, 1, mayJoin, nil)
	return segments
}

// evidenceBeside returns how many observations stand behind a piece's behaviour, beside a neighbour. Each collection
// is one. Length counts too: workers rest and run in turns between two collections, so a short time without one may be
// just a part of that cycle, but a time that would hold several of the neighbour's cycles is not.
func (t *Totals) evidenceBeside(neighbour *Totals) float64 {
	const cyclesPerObservation, maxSecondsPerObservation = 4, 15
	perSecond := calc.Divide(neighbour.Collections, cyclesPerObservation*neighbour.Seconds)
	return t.Collections + t.Seconds*max(perSecond, 1.0/maxSecondsPerObservation)
}

// worstRow finds the row pieces[from:to] with the worst level, and the shortest of several such rows. If none is worse
// than toBeat, it returns that level. A row is not extended once it is long enough for each half to be judged alone,
// since a longer one is then hardly worse than its worst part.
func (s *Scale) worstRow(pieces []*Totals, toBeat Level) (from, to int, level Level) {
	const manyPauses = 24
	level = toBeat
	if toBeat == OverThreshold {
		return 0, 0, level
	}
	var shortestSeconds float64
	for first := range pieces {
		var row Totals
		for last := first; last < len(pieces); last++ {
			if isLong := row.Seconds >= 2*s.MinSeconds && row.Cards.Pauses >= manyPauses; isLong {
				break
			}
			row.Add(pieces[last])
			rowLevel := s.Level(&row)
			if rowLevel > level || rowLevel == level && row.Seconds < shortestSeconds {
				from, to = first, last+1
				level = rowLevel
				shortestSeconds = row.Seconds
			}
		}
	}
	return from, to, level
}

// A reader takes in a table of fewPeriods rows, and is never shown more than maxPeriods.
const fewPeriods, maxPeriods = 4, 6

// Group joins segments into the periods that are shown. It joins those of the same level until few are left, and
// those of different levels only if there would still be too many.
func (s *Scale) Group(segments []*Totals) []*Totals {
	if len(segments) <= fewPeriods {
		return segments
	}
	groups := copyForJoining(segments)
	for _, group := range groups {
		group.keptLevel = s.Level(group)
	}
	haveSameLevel := func(a, b *Totals) bool { return a.keptLevel == b.keptLevel }
	groups, _ = join(groups, fewPeriods, haveSameLevel, nil)
	groups, _ = join(groups, maxPeriods, anyTwo, nil)
	return groups
}

// copyForJoining returns copies of stretches, which [join] may then change.
func copyForJoining(stretches []*Totals) []*Totals {
	pieces := make([]*Totals, len(stretches))
	for i, t := range stretches {
		pieces[i] = new(*t)
		pieces[i].updateBehaviour()
	}
	return pieces
}

func anyTwo(_, _ *Totals) bool { return true }

// join joins neighbours that mayJoin, the most alike first, until only wanted pieces are left or no two may be joined.
// There must be at least one piece, and join changes them. It returns those that are left, and spare with those that
// are no longer used appended.
func join(pieces []*Totals, wanted int, mayJoin func(a, b *Totals) bool, spare []*Totals) (left, unused []*Totals) {
	// losses[i] says how much joining pieces i and i+1 would hide. It is infinite if they may not be joined.
	losses := make([]float64, len(pieces)-1)
	updateLoss := func(i int) {
		if i < 0 || i >= len(losses) {
			return
		}
		losses[i] = math.Inf(1)
		if mayJoin(pieces[i], pieces[i+1]) {
			losses[i] = loss(pieces[i], pieces[i+1])
		}
	}
	for i := range losses {
		updateLoss(i)
	}
	for len(pieces) > wanted {
		i := slices.Index(losses, slices.Min(losses))
		if math.IsInf(losses[i], 1) {
			break
		}
		earlier, later := pieces[i], pieces[i+1]
		earlier.Add(later)
		earlier.keptLevel = max(earlier.keptLevel, later.keptLevel)
		earlier.updateBehaviour()
		spare = append(spare, later)
		pieces = slices.Delete(pieces, i+1, i+2)
		losses = slices.Delete(losses, i, i+1)
		updateLoss(i - 1)
		updateLoss(i)
	}
	return pieces, spare
}

// loss returns how much joining two pieces would hide. As in Ward's method of clustering, it is their squared distance
// times a weight that grows with the length of both. The weight is capped, so that a slow drift over hours does not
// count for more than a sharp change that lasts minutes.
func loss(a, b *Totals) float64 {
	const maxWeightSeconds = 300
	_, sumOfSquares := differences(a, b)
	return sumOfSquares * min(calc.Divide(a.Seconds*b.Seconds, a.Seconds+b.Seconds), maxWeightSeconds)
}

// The figures by which pieces are compared.
const (
	busyWorkersFigure = iota
	applicationFigure
	dirtyingFigure
	cardsPerPauseFigure
	pauseTimeFigure
	rateFigure
	figureCount
)

// behaviour has the logarithm of each figure, scaled so that a difference of 1 is a change that is worth a cut.
// A figure that the log does not show is NaN.
type behaviour [figureCount]float64

const (
	// RateDrop is the share of its earlier value to which the workers' rate must fall for that to be a change.
	RateDrop = 0.6
	// minBusyThreads is how many workers must be busy on average for their rate to matter. With fewer, slow workers
	// do no harm, and their rate varies widely.
	minBusyThreads = 0.10
)

// updateBehaviour works out the behaviour from the sums. It adds a floor to each figure before it takes the
// logarithm, so that a figure that is too small to matter makes no cut even if it doubles.
func (t *Totals) updateBehaviour() {
	const busyFloor, applicationFloor, dirtyingFloor, cardsFloorMs, pauseTimeFloor = 0.15, 0.03, 100, 10, 0.02
	b := &t.behaviour
	for i := range b {
		b[i] = math.NaN()
	}
	b[busyWorkersFigure] = math.Log2(t.BusyThreads() + busyFloor)
	if t.Stats.ElapsedMs > 0 {
		b[applicationFigure] = math.Log2(t.Stats.Mutators.Ms/t.Stats.ElapsedMs + applicationFloor)
		b[dirtyingFigure] = math.Log2(t.Stats.DirtyingRate() + dirtyingFloor)
	}
	if t.Cards.WithCost > 0 {
		b[cardsPerPauseFigure] = math.Log2(t.Cards.CardsMsAtLeast/t.Cards.WithCost + cardsFloorMs)
		b[pauseTimeFigure] = math.Log2(calc.Divide(t.Cards.CardsMsAtLeast, t.elapsedMs()) + pauseTimeFloor)
	}
	if t.HasRate() {
		b[rateFigure] = math.Log2(t.Work().Rate()+1) / -math.Log2(RateDrop)
	}
}

// differences compares the figures that both pieces have. It returns the largest difference, and the sum of the
// squares of all.
func differences(a, b *Totals) (largest, sumOfSquares float64) {
	for i := range figureCount {
		if i == rateFigure && max(a.BusyThreads(), b.BusyThreads()) < minBusyThreads {
			continue
		}
		if d := math.Abs(a.behaviour[i] - b.behaviour[i]); !math.IsNaN(d) {
			largest = max(largest, d)
			sumOfSquares += d * d
		}
	}
	return largest, sumOfSquares
}
