package periods

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// A run is cut bottom-up, in memory that does not grow with its length:
//
//  1. Intervals are gathered into pieces of a second or more that end in a collection.
//
//  2. Whenever there are maxPieces, the most alike neighbours are joined until half are left.
//
//  3. At the end, neighbours are joined, the most alike first, while one of them is too short
//     to judge or no figure of theirs differs by a factor of two: more, if few collections show it.
//
//  4. If that has averaged away the only time in which a line of the account is material, step 3 is done again
//     with that time kept whole. So the verdict does not depend on where the behaviour happens to be cut.
//
// Ten bad minutes survive in a month, and a cut falls on the pause where the change came.
const (
	maxPieces       = 256
	minPieceSeconds = 1
	maxPieceSeconds = 30 // for a run whose collections are rare

	// maxWeightSeconds keeps a slow drift over hours from counting for more than a sharp change of minutes.
	maxWeightSeconds = 300
)

// Cutter cuts a run into stretches of like behaviour.
type Cutter struct {
	startup, open           Totals
	hasCollected, isStartup bool
	pieces                  []*Totals
	spare                   []*Totals // so that a long run allocates no more
}

// updateBehaviour adds a floor to each figure, so that changes too small to matter make no cut.
func (t *Totals) updateBehaviour() {
	figure := func(isKnown bool, v float64) float64 {
		if !isKnown {
			return math.NaN()
		}
		return math.Log2(v)
	}
	const busyFloor, mutatorFloor, dirtyingFloor, costFloorMs, stoppedFloor = 0.15, 0.03, 100, 10, 0.02
	hasStats := t.Stats.ElapsedMs > 0
	t.behaviour = [...]float64{
		figure(true, t.BusyThreads()+busyFloor),
		figure(hasStats, calc.Divide(t.Stats.Mutators.Ms, t.Stats.ElapsedMs)+mutatorFloor),
		figure(hasStats, t.Stats.DirtyingRate()+dirtyingFloor),
		figure(t.Cards.WithCost > 0, t.Cards.LeastMs/t.Cards.WithCost+costFloorMs),
		figure(t.Cards.WithCost > 0, calc.Divide(t.Cards.LeastMs, 1000*t.Seconds)+stoppedFloor),
		rateFigure: figure(t.HasRate(), t.Work().Rate()+1) / -math.Log2(RateDrop),
	}
}

// rateFigure is the last. It counts only where workers are busy, since that of a little work varies widely.
const rateFigure = 5

// MaterialThreads is the part of one thread's time under which the workers' slowness harms nothing.
const MaterialThreads = 0.10

// RateDrop is the part of its earlier value to which the workers' rate must fall for that to be a change.
const RateDrop = 0.6

// differ returns the largest difference between two pieces, and how much would be hidden by joining them.
func differ(a, b *Totals) (largest, loss float64) {
	for i := range a.behaviour {
		if i == rateFigure && max(a.BusyThreads(), b.BusyThreads()) < MaterialThreads {
			break
		}
		if d := math.Abs(a.behaviour[i] - b.behaviour[i]); !math.IsNaN(d) {
			largest, loss = max(largest, d), loss+d*d
		}
	}
	return largest, loss * min(calc.Divide(a.Seconds*b.Seconds, a.Seconds+b.Seconds), maxWeightSeconds)
}

// evidenceBeside counts a piece's collections, and its length too: workers rest and run in turns between two
// collections, but a time that holds several of its neighbour's such cycles is not just a part of one.
func (t *Totals) evidenceBeside(other *Totals) float64 {
	const cycles, longSeconds = 4, 15
	return t.Collections + t.Seconds*max(1.0/longSeconds, calc.Divide(other.Collections, cycles*other.Seconds))
}

// Add takes the next interval.
func (c *Cutter) Add(iv *record.Interval) {
	c.hasCollected = c.hasCollected || iv.HasCollection
	c.open.addInterval(iv)
	c.isStartup = iv.IsStartup
	if c.isStartup {
		// What follows start-up's last collection is kept, since the next one's totals cover it.
		if iv.HasCollection || !c.hasCollected {
			c.endStartup()
		}
		return
	}
	if c.open.Seconds < maxPieceSeconds && (c.open.Seconds < minPieceSeconds || c.hasCollected && !iv.HasCollection) {
		return
	}
	var p *Totals
	if last := len(c.spare) - 1; last >= 0 {
		p, c.spare = c.spare[last], c.spare[:last]
	} else {
		p = new(Totals)
	}
	*p, c.open = c.open, Totals{}
	p.updateBehaviour()
	c.pieces = append(c.pieces, p)
	if len(c.pieces) == maxPieces {
		c.pieces = join(c.pieces, maxPieces/2, func(_, _ *Totals) bool { return true }, &c.spare)
	}
}

// endStartup makes all so far start-up. There are pieces if it has only now turned out that the controller had no prediction.
func (c *Cutter) endStartup() {
	for _, p := range c.pieces {
		c.startup.Add(p)
	}
	c.startup.Add(&c.open)
	c.open, c.pieces, c.spare = Totals{}, nil, append(c.spare, c.pieces...)
}

// join joins the most alike neighbours among those that may be, until none may or so many pieces are left.
func join(pieces []*Totals, most int, may func(a, b *Totals) bool, spare *[]*Totals) []*Totals {
	losses := make([]float64, max(0, len(pieces)-1))
	weigh := func(i int) {
		if i < 0 || i >= len(losses) {
			return
		}
		losses[i] = math.Inf(1)
		if may(pieces[i], pieces[i+1]) {
			_, losses[i] = differ(pieces[i], pieces[i+1])
		}
	}
	for i := range losses {
		weigh(i)
	}
	for len(pieces) > most {
		least := slices.Index(losses, slices.Min(losses))
		if math.IsInf(losses[least], 1) {
			break
		}
		into, gone := pieces[least], pieces[least+1]
		into.Add(gone)
		into.level = max(into.level, gone.level)
		into.updateBehaviour()
		pieces, losses, *spare = slices.Delete(pieces, least+1, least+2), slices.Delete(losses, least, least+1), append(*spare, gone)
		weigh(least - 1)
		weigh(least)
	}
	return pieces
}

// Clone returns a copy that can be added to on its own.
func (c *Cutter) Clone() Cutter {
	clone := *c
	clone.pieces, clone.spare = piecesOf(c.pieces), nil
	return clone
}
