package periods

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

func secondsOf(stretches []*Totals) []float64 {
	var seconds []float64
	for _, t := range stretches {
		seconds = append(seconds, t.Seconds)
	}
	return seconds
}

func checkSeconds(t *testing.T, name string, stretches []*Totals, wanted ...float64) {
	t.Helper()
	if got := secondsOf(stretches); !slices.Equal(got, wanted) {
		t.Errorf("%s: they last %v s, want %v", name, got, wanted)
	}
}

func TestAPieceLastsASecondAndEndsWithACollectionOrAfter30Seconds(t *testing.T) {
	for name, c := range map[string]struct {
		lengthMs float64
		// kinds has a letter for each interval: c ends in a collection, and - does not. In start-up they are C and _.
		kinds   string
		startup float64
		pieces  []float64
	}{
		"frequent collections":      {500, "ccccc", 0, []float64{1, 1, 0.5}},
		"before the first":          {1000, "--c--c", 0, []float64{1, 1, 1, 3}},
		"rare collections":          {10_000, "c----", 0, []float64{10, 30, 10}},
		"start-up ends with one":    {1000, "C_-cc", 1, []float64{3, 1}},
		"the log ends in start-up":  {1000, "C__", 3, nil},
		"start-up without any":      {1000, "__--", 2, []float64{1, 1}},
		"a long time of start-up":   {20_000, "C__c", 20, []float64{60}},
		"start-up turns out longer": {1000, "CcCc", 3, []float64{1}},
	} {
		var cutter Cutter
		length := calc.Duration(c.lengthMs)
		for i, kind := range c.kinds {
			cutter.Add(&record.Interval{
				From: time.Duration(i) * length, To: time.Duration(i+1) * length, Place: record.Place{Line: 1},
				HasCollection: kind == 'c' || kind == 'C', IsStartup: kind == 'C' || kind == '_',
			})
		}
		cut := cutter.Finish(new(Scale))
		want(t, name, &cut.Startup.Seconds, c.startup)
		checkSeconds(t, name, cut.Pieces, c.pieces...)
	}
}

func TestEachFigureOfBehaviourIsTheLogarithmOfAValueAndItsFloor(t *testing.T) {
	iv := refining(50, 200)
	iv.Collection.Dirtied, iv.Collection.AllCardsMs.Value = 270_000, 40
	totals := repeated(2, iv)
	totals.Cards.CardsMsAtMost = 200 // the upper bound plays no part
	totals.updateBehaviour()
	for figure, wanted := range (behaviour{
		busyWorkersFigure:   math.Log2(0.2 + 0.15),
		applicationFigure:   math.Log2(0.05 + 0.03),
		dirtyingFigure:      math.Log2(270_000/900 + 100),
		cardsPerPauseFigure: math.Log2(40 + 10),
		pauseTimeFigure:     math.Log2(0.04 + 0.02),
		rateFigure:          math.Log(500+1) / math.Log(1/0.6),
	}) {
		if got := totals.behaviour[figure]; math.IsNaN(got) || math.Abs(got-wanted) > 1e-9 {
			t.Errorf("figure %d is %v, want %v", figure, got, wanted)
		}
	}
	totals.Sums = Sums{Seconds: 1}
	totals.updateBehaviour()
	for figure, got := range totals.behaviour {
		if math.IsNaN(got) == (figure == busyWorkersFigure) {
			t.Errorf("without evidence, figure %d is %v", figure, got)
		}
	}
}

// The figures differ by 2, 1 and, for the rate, 3. The rate counts only if a tenth of a worker is busy on one side.
func TestTheLossOfJoiningIsTheSquaredDistanceTimesACappedWeight(t *testing.T) {
	for _, c := range []struct{ secondsA, secondsB, busy, largest, loss float64 }{
		{30, 60, 0.1, 3, (4 + 1 + 9) * 30 * 60 / 90},
		{30, 60, 0.09, 2, (4 + 1) * 30 * 60 / 90},
		{1000, 1000, 0, 2, (4 + 1) * 300},
	} {
		a := &Totals{Sums: Sums{Seconds: c.secondsA}, behaviour: behaviour{1, 5, math.NaN(), 0, 0, 4}}
		b := &Totals{Sums: Sums{Seconds: c.secondsB}, behaviour: behaviour{3, 4, 9, 0, 0, 1}}
		b.SpanBusyMs = 1000 * c.secondsB * c.busy
		largest, _ := differences(a, b)
		want(t, "the largest difference", &largest, c.largest)
		want(t, "the loss", new(loss(a, b)), c.loss)
	}
}

// working returns a piece with a collection in each second, in which the workers' figure of behaviour is the given one.
func working(seconds int, figure float64) *Totals {
	return repeated(seconds, refining(0, 1000*(math.Exp2(figure)-0.15)))
}

// Each second counts as 1.25 observations: its collection, and a quarter of the neighbour's cycle.
func TestTheDifferenceThatKeepsNeighboursApartRisesIfOneIsShort(t *testing.T) {
	for _, c := range []struct {
		runSeconds float64
		seconds    int
		difference float64
	}{
		{100, 20, 1 + 3/25.0},
		{100, 8, (1 + 3/10.0) * (10 / 8.0) * (10 / 8.0)},
		{20, 4, (1 + 3/5.0) * (5 / 4.0) * (5 / 4.0)},
		{1000, 16, (1 + 3/20.0) * (20 / 16.0) * (20 / 16.0)},
	} {
		for factor, count := range map[float64]int{0.99: 1, 1.01: 2} {
			long, short := working(50, 0), working(c.seconds, factor*c.difference)
			for _, pieces := range [][]*Totals{{long, short}, {short, long}} {
				if got := len(new(Scale).joinAlike(copyForJoining(pieces), c.runSeconds)); got != count {
					t.Errorf("%+v at %v: %d segments", c, factor, got)
				}
			}
		}
	}
}

// A segment should last 10 s, and a cost 25 s. On 100 CPUs the workers' threshold is 10 CPUs, or 25 in 10 s.
func TestAPieceIsJoinedIfItIsTooBriefToJudge(t *testing.T) {
	scale := &Scale{CPUs: 100, LogsWorkers: true, MinSeconds: 25}
	for _, c := range []struct {
		seconds int
		cpus    float64
		count   int
	}{{5, 1e6, 1}, {6, 1e6, 2}, {10, 9, 2}, {10, 11, 1}, {10, 24, 1}, {10, 26, 2}} {
		brief := repeated(c.seconds, refining(0, 1000*c.cpus))
		for _, pieces := range [][]*Totals{{working(50, 0), brief}, {brief, working(50, 0)}} {
			if got := len(scale.joinAlike(copyForJoining(pieces), 100)); got != c.count {
				t.Errorf("%+v: %d segments", c, got)
			}
		}
	}
}

// The threshold is 50 ms in each second, and none of these changes is large enough for a cut.
func TestARowIsKeptWholeOnlyIfNoSegmentShowsItsLevel(t *testing.T) {
	scale := &Scale{LogsPauses: true, MinSeconds: 10}
	piece := func(seconds int, ms float64) *Totals { return repeated(seconds, withRows(ms)) }
	checkSeconds(t, "alike", scale.segments([]*Totals{piece(20, 40), piece(30, 45)}, 50), 50)
	checkSeconds(t, "averaged away",
		scale.segments([]*Totals{piece(21, 41), piece(22, 40), piece(20, 52), piece(23, 40)}, 86), 21+22, 20, 23)
	// The first piece is a segment over the threshold, so the shorter row needs none of its own.
	overThreshold := piece(30, 500)
	overThreshold.PausedMs = 30 * 500
	checkSeconds(t, "shown elsewhere",
		scale.segments([]*Totals{overThreshold, piece(40, 40), piece(20, 52)}, 90), 30, 40+20)
}

// A cost must last 4 s, so the row needs 200 ms on cards.
func TestTheWorstRowIsTheShortestThatReachesTheThreshold(t *testing.T) {
	scale := &Scale{LogsPauses: true, MinSeconds: 4}
	var pieces []*Totals
	for _, ms := range []float64{60, 60, 60, 60, 0, 0, 0, 70, 70, 70, 0, 0, 0, 55, 55, 55, 55} {
		pieces = append(pieces, totalsOf(withRows(ms)))
	}
	from, to, level := scale.worstRow(pieces, UnderThreshold)
	if from != 7 || to != 10 || level != OverThreshold {
		t.Errorf("pieces %d to %d have the level %v", from, to, level)
	}
}

func TestTheMostAlikeNeighboursAreJoinedFirst(t *testing.T) {
	pieces := copyForJoining([]*Totals{working(10, 0), working(11, 3), working(12, 3.1), working(13, 3.5)})
	pieces[2].keptLevel = OverThreshold
	left, unused := join(pieces, 2, anyTwo, nil)
	checkSeconds(t, "left", left, 10, 11+12+13)
	checkSeconds(t, "unused", unused, 12, 13)
	if left[1].keptLevel != OverThreshold {
		t.Error("joining lost the level that is to be kept")
	}
}

// On 100 CPUs the workers' threshold is 10 CPUs, which is a figure of about 3.34.
func TestSegmentsOfTheSameLevelAreGroupedUntilFourAreLeft(t *testing.T) {
	scale := &Scale{CPUs: 100, LogsWorkers: true, LogsPauses: true, LogsApplication: true}
	segments := []*Totals{working(10, 0), working(11, 0.5), working(12, 3.3), working(13, 3.4), working(14, 6)}
	checkSeconds(t, "five", scale.Group(segments), 10+11, 12, 13, 14)
	checkSeconds(t, "four", scale.Group(segments[:4]), 10, 11, 12, 13)
}
