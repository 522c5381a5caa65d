package periods

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// cut makes a run with a pause every 2 s. Its workers' load varies by half, and is otherwise that of the function.
func cut(seed uint64, seconds int, threads func(second int) float64) (*Cutter, float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var cutter Cutter
	var cards float64
	iv := record.Interval{IsTimed: true, HasCollection: true, Place: record.Place{Line: 1}}
	for second := 0; second < seconds; second += 2 {
		iv.From, iv.To = time.Duration(second)*time.Second, time.Duration(second+2)*time.Second
		ms := math.Round(2000 * threads(second) * (0.5 + random.Float64()))
		iv.Collection = record.Collection{
			Since:    iv.From,
			Began:    iv.To,
			Ended:    iv.To,
			IsTimed:  true,
			HasStats: true,
			Workers:  record.Effort{Cards: 500 * ms, Ms: ms},
		}
		cards += 500 * ms
		cutter.Add(&iv)
	}
	return &cutter, cards
}

// addSeconds adds the seconds from one time to another. Each is the interval that the function returns for it.
func addSeconds(cutter *Cutter, from, to int, at func(second int) *record.Interval) {
	for second := from; second < to; second++ {
		iv := *at(second)
		shift := time.Duration(second) * time.Second
		iv.From += shift
		iv.To += shift
		cutter.Add(&iv)
	}
}

// cutRun cuts a run whose every second is the interval that the function returns for it.
func cutRun(scale *Scale, seconds int, at func(second int) *record.Interval) Cut {
	var cutter Cutter
	addSeconds(&cutter, 0, seconds, at)
	return cutter.Finish(scale)
}

// steadily returns the seconds of a run whose workers are busy for the same time in each.
func steadily(workersMs float64) func(int) *record.Interval {
	return func(int) *record.Interval { return refining(0, workersMs) }
}

// working returns a piece with a collection in each second, in which the workers' figure of behaviour is the given one.
func working(seconds int, figure float64) *Totals {
	return repeated(seconds, refining(0, 1000*(math.Exp2(figure)-0.15)))
}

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
		"just under a second":       {999, "ccc", 0, []float64{2 * 0.999, 0.999}},
		"just under 30 s":           {29_999, "c--", 0, []float64{29.999, 2 * 29.999}},
		"one interval":              {1000, "c", 0, []float64{1}},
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

func TestStartUpIsSetAside(t *testing.T) {
	cut := cutRun(new(Scale), 10, func(second int) *record.Interval {
		iv := withRows(10)
		iv.IsStartup = second == 0 || second == 2 // The third pause shows that there was no prediction yet.
		return iv
	})
	if cut.Startup.Cards.CardsMsAtLeast != 30 || cut.Steady.Cards.CardsMsAtLeast != 70 ||
		cut.Steady.From != 3*time.Second {
		t.Errorf("start-up lasts until %v, and the rest begins at %v", cut.Startup.To, cut.Steady.From)
	}
	checkEqual(t, "start-up", []time.Duration{cut.Startup.From, cut.Startup.To}, []time.Duration{0, 3 * time.Second})
}

func TestAt256PiecesTheMostAlikeAreJoinedUntilHalfAreLeft(t *testing.T) {
	withBurst := func(second int) *record.Interval {
		if second == 1 {
			return refining(0, 2000)
		}
		return refining(0, 100)
	}
	for seconds, wanted := range map[int]int{255: 255, 256: 128} {
		pieces := cutRun(new(Scale), seconds, withBurst).Pieces
		checkEqual(t, "pieces", len(pieces), wanted)
		checkSeconds(t, "up to the burst", pieces[:2], 1, 1)
	}
}

func TestALongRunNeverAllocatesMoreThan256Pieces(t *testing.T) {
	var cutter Cutter
	allocated := map[*Totals]bool{}
	addSeconds(&cutter, 0, 600, func(second int) *record.Interval {
		for _, piece := range slices.Concat(cutter.pieces, cutter.spare) {
			allocated[piece] = true
		}
		iv := refining(0, 100)
		iv.IsStartup = second == 10 // This frees the first ten pieces.
		return iv
	})
	checkEqual(t, "pieces", len(allocated), 256)
}

// After 300 s there are spare pieces, and 100 s more are enough for the pieces to be joined again.
func TestACloneAndItsOriginalGoOnApart(t *testing.T) {
	var original Cutter
	addSeconds(&original, 0, 300, steadily(100))
	clone := original.Clone()
	for second := 300; second < 400; second++ {
		addSeconds(&original, second, second+1, steadily(200))
		addSeconds(&clone, second, second+1, steadily(700))
	}
	checkEqual(t, "the original", original.Finish(new(Scale)).Steady.Work().Ms, 300*100+100*200)
	checkEqual(t, "the clone", clone.Finish(new(Scale)).Steady.Work().Ms, 300*100+100*700)
}

func TestASteadyRunIsOneStretchAndLosesNothing(t *testing.T) {
	for seed := range uint64(20) {
		cutter, cards := cut(seed, 40+200*int(seed), func(int) float64 { return 1 })
		segments := cutter.Finish(new(Scale)).Segments
		if len(segments) != 1 || segments[0].Stats.Workers.Cards != cards {
			t.Errorf("seed %d: %d segments", seed, len(segments))
		}
	}
}

func TestTenBusyMinutesSurviveAWeekOfDaysAndNights(t *testing.T) {
	const day, from, to = 86_400, 300_000, 300_600
	cutter, _ := cut(1, 7*day, func(second int) float64 {
		if second >= from && second < to {
			return 6
		}
		return 0.6 + 0.4*math.Sin(2*math.Pi*float64(second)/day)
	})
	segments := cutter.Finish(&Scale{}).Segments
	isBusy := func(t *Totals) bool { return t.From == from*time.Second && t.To == to*time.Second }
	periods := (&Scale{CPUs: 20, LogsWorkers: true}).Group(segments)
	if len(periods) > 4 || !slices.ContainsFunc(periods, isBusy) {
		t.Errorf("%d periods", len(periods))
	}
}

func TestACostMustLastAQuarterOfTheRun(t *testing.T) {
	for seconds, want := range map[int]float64{3: 3, 10: 5, 100: 25, 1000: 60} {
		var scale Scale
		cutRun(&scale, seconds, func(int) *record.Interval { return withRows(1) })
		if scale.MinSeconds != want {
			t.Errorf("in a run of %d s, a cost must last %v s, want %v", seconds, scale.MinSeconds, want)
		}
	}
}

func TestAChangeMustBeTwofold(t *testing.T) {
	// With the floor of 0.15 threads, the first half has 1. With 100 collections on each side, a cut needs a factor
	// of about 2 to the power of 1.03.
	for laterMs, want := range map[float64]int{1800: 1, 2000: 2} {
		cut := cutRun(new(Scale), 200, func(second int) *record.Interval {
			if second < 100 {
				return refining(0, 850)
			}
			return refining(0, laterMs)
		})
		if len(cut.Segments) != want || want == 2 && cut.Segments[1].From != 100*time.Second {
			t.Errorf("from 850 ms to %v ms a second: %d segments", laterMs, len(cut.Segments))
		}
	}
}

// In a run of 100 s a segment lasts 10 s, or over half of that if it differs all the more.
func TestAShortStretchMustDifferMore(t *testing.T) {
	for _, c := range []struct {
		seconds  int
		threads  float64
		segments int
	}{{8, 8, 2}, {8, 0.3, 1}, {4, 8, 1}} {
		cutter, _ := cut(1, 100, func(second int) float64 {
			if second >= 100-c.seconds {
				return c.threads
			}
			return 0.1
		})
		if got := len(cutter.Finish(&Scale{}).Segments); got != c.segments {
			t.Errorf("%+v: %d segments", c, got)
		}
	}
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

// One piece has 8 collections and lasts 4 × 4 of its neighbour's cycles, which makes 12 observations.
func TestNeighboursStayApartAtExactlyTheDifferenceThatIsNeeded(t *testing.T) {
	rare := &Totals{Place: record.Place{Line: 1}, Sums: Sums{Seconds: 32, Collections: 8}}
	frequent := &Totals{
		Place: record.Place{Line: 2}, Sums: Sums{Seconds: 64, Collections: 32}, behaviour: behaviour{1 + 3/12.0},
	}
	checkSeconds(t, "segments", new(Scale).joinAlike([]*Totals{rare, frequent}, 96), 32, 64)
	checkSeconds(t, "the other way round", new(Scale).joinAlike([]*Totals{frequent, rare}, 96), 64, 32)
}

func TestALongTimeWithoutCollectionsIsEvidenceToo(t *testing.T) {
	quiet := &Totals{Sums: Sums{Seconds: 30}}
	for collections, want := range map[float64]float64{1: 30.0 / 15, 60: 30 / (4 * 0.5)} {
		neighbour := &Totals{Sums: Sums{Seconds: 30, Collections: collections}}
		if got := quiet.evidenceBeside(neighbour); got != want {
			t.Errorf("beside %v collections, 30 s count as %v observations, want %v", collections, got, want)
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

// The application's threads use 0.06 CPUs, but the JVM's totals show that for only half a second.
func TestAPieceWhoseTotalsAreTooBriefIsJoinedOnlyIfItIsBriefItself(t *testing.T) {
	scale := &Scale{LogsApplication: true, MinSeconds: 25}
	for seconds, wanted := range map[float64]int{24.9: 1, 25: 2} {
		piece := &Totals{Place: record.Place{Line: 1}, Sums: Sums{
			Seconds: seconds, Stats: Stats{Count: 1, ElapsedMs: 500, Mutators: record.Effort{Ms: 30}},
		}}
		checkEqual(t, "segments", len(scale.joinAlike(copyForJoining([]*Totals{working(50, 3), piece}), 100)), wanted)
	}
}

func TestACostOverAThresholdIsNotAveragedAway(t *testing.T) {
	// From 4% to 5.5% is too small a change for a cut, and the whole run has 4.5%.
	scale := &Scale{LogsPauses: true}
	cut := cutRun(scale, 120, func(second int) *record.Interval {
		if second >= 40 && second < 80 {
			return withRows(55)
		}
		return withRows(40)
	})
	isOver := func(segment *Totals) bool { return scale.Levels(segment)[PauseTime] == OverThreshold }
	if isOver(cut.Steady) || !slices.ContainsFunc(cut.Segments, isOver) {
		t.Errorf("none of %d segments is over the threshold", len(cut.Segments))
	}
}

// The threshold is 50 ms in each second, and none of these changes is large enough for a cut.
func TestARowIsKeptWholeOnlyIfNoSegmentShowsItsLevel(t *testing.T) {
	scale := &Scale{LogsPauses: true, MinSeconds: 10}
	piece := func(seconds int, ms float64) *Totals { return repeated(seconds, withRows(ms)) }
	checkSeconds(t, "alike", scale.segments([]*Totals{piece(20, 40), piece(30, 45)}, 50), 50)
	checkSeconds(t, "averaged away",
		scale.segments([]*Totals{piece(21, 41), piece(22, 40), piece(20, 52), piece(23, 40)}, 86), 21+22, 20, 23)
	// Neither of the two short pieces lasts long enough to count by itself.
	pieces := []*Totals{piece(40, 40), piece(4, 70), piece(4, 70), piece(41, 40)}
	checkSeconds(t, "a row of two", scale.segments(pieces, 89), 40, 4+4, 41)
	checkSeconds(t, "its pieces", pieces, 40, 4, 4, 41)
	checkSeconds(t, "joined as far as its level holds",
		scale.segments([]*Totals{piece(20, 55), piece(21, 55), piece(60, 40)}, 101), 20+21, 60)
	// The first piece is a segment over the threshold, so the shorter row needs none of its own.
	overThreshold := piece(30, 500)
	overThreshold.PausedMs = 30 * 500
	checkSeconds(t, "shown elsewhere",
		scale.segments([]*Totals{overThreshold, piece(40, 40), piece(20, 52)}, 90), 30, 40+20)
}

// On an unknown number of CPUs, workers may be over their threshold from 0.1 CPUs on. The whole run has 0.09.
func TestATimeThatMayBeOverAThresholdIsNotAveragedAwayEither(t *testing.T) {
	scale := &Scale{LogsPauses: true, LogsWorkers: true, LogsApplication: true, MinSeconds: 15}
	pieces := []*Totals{repeated(40, refining(0, 80)), repeated(20, refining(0, 110))}
	checkSeconds(t, "segments", scale.segments(pieces, 60), 40, 20)
}

// row is what [Scale.worstRow] finds.
type row struct {
	From, To int
	Level    Level
}

func worstRowOf(scale *Scale, pieces []*Totals, toBeat Level) row {
	from, to, level := scale.worstRow(pieces, toBeat)
	return row{from, to, level}
}

// A cost must last 4 s, so the row needs 200 ms on cards.
func TestTheWorstRowIsTheFirstOfTheShortestThatReachTheThreshold(t *testing.T) {
	scale := &Scale{LogsPauses: true, MinSeconds: 4}
	var pieces []*Totals
	for _, ms := range []float64{60, 60, 60, 60, 0, 0, 0, 70, 70, 70, 0, 0, 0, 80, 80, 80} {
		pieces = append(pieces, totalsOf(withRows(ms)))
	}
	checkEqual(t, "the worst", worstRowOf(scale, pieces, UnderThreshold), row{7, 10, OverThreshold})
	for _, toBeat := range []Level{MaybeOverThreshold, OverThreshold} {
		checkEqual(t, "none is worse", worstRowOf(scale, pieces[:3], toBeat), row{Level: toBeat})
	}
}

// A cost must last 10 s. Only all three pieces together reach 5% of the time, with 1,300 ms in about 25 s.
func TestARowIsNotExtendedOnceItLastsTwiceAsLongAsACostMustAndHas24Pauses(t *testing.T) {
	scale := &Scale{LogsPauses: true, MinSeconds: 10}
	piece := func(seconds, pauses, cardsMs float64) *Totals {
		return &Totals{Place: record.Place{Line: 1}, Sums: Sums{
			Seconds: seconds, PausedMs: cardsMs, Cards: Cards{Pauses: pauses, CardsMsAtLeast: cardsMs},
		}}
	}
	for name, c := range map[string]struct {
		middle *Totals
		want   Level
	}{
		"20 s and 24 pauses": {piece(15, 23, 500), MaybeOverThreshold},
		"19.99 s":            {piece(14.99, 23, 500), OverThreshold},
		"23 pauses":          {piece(15, 22, 500), OverThreshold},
	} {
		pieces := []*Totals{piece(5, 1, 400), c.middle, piece(5, 1, 400)}
		checkEqual(t, name, worstRowOf(scale, pieces, MaybeOverThreshold).Level, c.want)
	}
}

// On 100 CPUs the workers' threshold is 10 CPUs, which is a figure of about 3.34.
func TestSegmentsOfTheSameLevelAreGroupedUntilFourAreLeft(t *testing.T) {
	scale := &Scale{CPUs: 100, LogsWorkers: true, LogsPauses: true, LogsApplication: true}
	segments := []*Totals{working(10, 0), working(11, 0.5), working(12, 3.3), working(13, 3.4), working(14, 6)}
	checkSeconds(t, "five", scale.Group(segments), 10+11, 12, 13, 14)
	checkSeconds(t, "the segments themselves", segments, 10, 11, 12, 13, 14)
	checkSeconds(t, "four", scale.Group(segments[:4]), 10, 11, 12, 13)
	checkSeconds(t, "none", scale.Group(nil))
}

func TestNoMoreThanSixPeriodsAreShown(t *testing.T) {
	scale := &Scale{CPUs: 10, LogsWorkers: true, LogsPauses: true, LogsApplication: true}
	cut := cutRun(scale, 1000, func(second int) *record.Interval { return refining(0, float64(second/100%2*5000)) })
	if periods := scale.Group(cut.Segments); len(cut.Segments) != 10 || len(periods) != 6 {
		t.Errorf("%d segments make %d periods", len(cut.Segments), len(periods))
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

// Joined, the first two have a figure of about 3, which is closer to the third piece than the fourth is.
func TestAJoinedPieceIsComparedByTheBehaviourOfTheWhole(t *testing.T) {
	pieces := copyForJoining([]*Totals{working(1, 2), working(30, 3), working(31, 3.5), working(32, 4.2)})
	left, _ := join(pieces, 2, anyTwo, nil)
	checkSeconds(t, "left", left, 1+30+31, 32)
}

func TestEachFigureOfBehaviourIsTheLogarithmOfAValueAndItsFloor(t *testing.T) {
	iv := refining(50, 200)
	iv.Collection.Dirtied, iv.Collection.AllCardsMs.Value = 270_000, 40
	totals := repeated(2, iv)
	totals.Seconds = 4               // the JVM's totals cover only half of the time
	totals.Cards.CardsMsAtMost = 200 // the upper bound plays no part
	totals.updateBehaviour()
	for figure, wanted := range (behaviour{
		busyWorkersFigure:   math.Log2(0.2 + 0.15),
		applicationFigure:   math.Log2(0.05 + 0.03),
		dirtyingFigure:      math.Log2(270_000/900 + 100),
		cardsPerPauseFigure: math.Log2(40 + 10),
		pauseTimeFigure:     math.Log2(2*40/4000.0 + 0.02),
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
	totals.Sums = Sums{Seconds: 1, Stats: Stats{ElapsedMs: 0.5}, Cards: Cards{WithCost: 1}}
	totals.updateBehaviour()
	for figure, got := range totals.behaviour {
		if math.IsNaN(got) != (figure == rateFigure) {
			t.Errorf("with one brief collection, figure %d is %v", figure, got)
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
		want(t, "the loss the other way round", new(loss(b, a)), c.loss)
	}
}
