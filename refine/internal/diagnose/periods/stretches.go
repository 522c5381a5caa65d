package periods

import "slices"

const (
	// A stretch lasts a tenth of the run, within these bounds; or down to half as long, if it differs all the more.
	minStretchSeconds, longStretchSeconds = 5, 20
	// A cost counts if it is material over a quarter of the run, within these bounds.
	minLastingSeconds, lastingSeconds = 5, 60
	// A cut needs a difference of 1 + fewCollections/n, where n is the smaller side's evidence.
	fewCollections = 3
	// A table of more periods than these is not read, so stretches are joined: first only those of the same level.
	fewPeriods, maxPeriods = 4, 6
)

// Cut is a finished run. It has no pieces or stretches if it ended in start-up.
type Cut struct {
	Startup *Totals
	// Pieces are the finest that is known of the rest, Stretches join those of like behaviour, and Steady is their sum.
	Pieces, Stretches []*Totals
	Steady            *Totals
}

// Sum adds up stretches that are in order.
func Sum(stretches ...*Totals) *Totals {
	sum := new(Totals)
	for _, t := range stretches {
		sum.Add(t)
	}
	return sum
}

// piecesOf returns copies that can be joined.
func piecesOf(tallies []*Totals) []*Totals {
	pieces := make([]*Totals, len(tallies))
	for i, t := range tallies {
		pieces[i] = new(*t)
		pieces[i].level = UnderThreshold
		pieces[i].updateBehaviour()
	}
	return pieces
}

// Finish ends the run, and fits the scale to its length.
func (c *Cutter) Finish(scale *Scale) Cut {
	if c.isStartup {
		c.endStartup()
	}
	cut := Cut{Startup: &c.startup, Pieces: c.pieces}
	if !c.open.isEmpty() {
		cut.Pieces = append(cut.Pieces, &c.open)
	}
	cut.Steady, cut.Stretches = Sum(cut.Pieces...), cut.Pieces
	scale.runCoarseShare = scale.estimateCoarseShare(Sum(cut.Startup, cut.Steady))
	seconds := cut.Steady.Seconds
	scale.MinSeconds = min(max(seconds/4, minLastingSeconds), lastingSeconds, seconds)
	if len(cut.Pieces) < 2 {
		return cut
	}
	cut.Stretches = scale.joinAlike(piecesOf(cut.Pieces), seconds)
	var level Level
	for _, t := range cut.Stretches {
		level = max(level, scale.Level(t))
	}
	if from, to, graver := scale.gravestWindow(cut.Pieces, level); graver > level {
		pieces := piecesOf(slices.Concat(cut.Pieces[:from], []*Totals{Sum(cut.Pieces[from:to]...)}, cut.Pieces[to:]))
		pieces[from].level = graver
		cut.Stretches = scale.joinAlike(pieces, seconds)
	}
	return cut
}

func (s *Scale) joinAlike(pieces []*Totals, seconds float64) []*Totals {
	minSeconds := min(max(seconds/10, minStretchSeconds), longStretchSeconds)
	unspread := *s
	unspread.MinSeconds = 0
	// A period whose figures are over a limit must not be called healthy for being brief.
	isBrief := func(p *Totals) bool {
		return p.Seconds <= minSeconds/2 || p.Seconds < s.MinSeconds && unspread.Level(p) == OverThreshold && s.Level(p) < OverThreshold
	}
	return join(pieces, 1, func(a, b *Totals) bool {
		if level := max(a.level, b.level); level > UnderThreshold && s.Level(Sum(a, b)) < level {
			return false
		}
		largest, _ := differ(a, b)
		evidence := min(a.evidenceBeside(b), b.evidenceBeside(a))
		shortness := max(1, minSeconds/min(a.Seconds, b.Seconds))
		return isBrief(a) || isBrief(b) || largest < (1+fewCollections/evidence)*shortness*shortness
	}, new([]*Totals))
}

// gravestWindow looks for the shortest row of pieces whose level is the highest, and over the given one.
// A long row need not be tried, since one of its parts is as grave.
func (s *Scale) gravestWindow(pieces []*Totals, over Level) (from, to int, level Level) {
	const manyPauses = 24
	level, shortest := over, 0.0
	for i := 0; i < len(pieces) && over < OverThreshold; i++ {
		var window Totals
		for j := i; j < len(pieces) && (window.Seconds < 2*s.MinSeconds || window.Cards.Pauses < manyPauses); j++ {
			window.Add(pieces[j])
			if l := s.Level(&window); l > level || l == level && window.Seconds < shortest {
				from, to, level, shortest = i, j+1, l, window.Seconds
			}
		}
	}
	return from, to, level
}

// Group joins stretches into the few periods that are shown.
func (s *Scale) Group(stretches []*Totals) []*Totals {
	if len(stretches) <= fewPeriods {
		return stretches
	}
	pieces := piecesOf(stretches)
	for _, p := range pieces {
		p.level = s.Level(p)
	}
	pieces = join(pieces, fewPeriods, func(a, b *Totals) bool { return a.level == b.level }, new([]*Totals))
	return join(pieces, maxPeriods, func(_, _ *Totals) bool { return true }, new([]*Totals))
}
