package periods

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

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

func TestASteadyRunIsOneStretchAndLosesNothing(t *testing.T) {
	for seed := range uint64(20) {
		cutter, cards := cut(seed, 40+200*int(seed), func(int) float64 { return 1 })
		if segments := cutter.Finish(
			&Scale{},
		).Segments; len(segments) != 1 ||
			segments[0].Stats.Workers.Cards != cards {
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
	if len(cutter.pieces)+len(cutter.spare) > maxPieces {
		t.Errorf("%d pieces are kept", len(cutter.pieces)+len(cutter.spare))
	}
	segments := cutter.Finish(&Scale{}).Segments
	isBusy := func(t *Totals) bool { return t.From == from*time.Second && t.To == to*time.Second }
	if periods := (&Scale{CPUs: 20, LogsWorkers: true}).Group(
		segments,
	); len(periods) > 4 ||
		!slices.ContainsFunc(periods, isBusy) {
		t.Errorf("%d periods", len(periods))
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

// cutRun cuts a run whose every second is the interval that the function returns for it.
func cutRun(scale *Scale, seconds int, at func(second int) *record.Interval) Cut {
	var cutter Cutter
	for second := range seconds {
		iv := *at(second)
		shift := time.Duration(second) * time.Second
		iv.From += shift
		iv.To += shift
		cutter.Add(&iv)
	}
	return cutter.Finish(scale)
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

func TestACostMustLastAQuarterOfTheRun(t *testing.T) {
	for seconds, want := range map[int]float64{3: 3, 10: 5, 100: 25, 1000: 60} {
		var scale Scale
		cutRun(&scale, seconds, func(int) *record.Interval { return withRows(1) })
		if scale.MinSeconds != want {
			t.Errorf("in a run of %d s, a cost must last %v s, want %v", seconds, scale.MinSeconds, want)
		}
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
}

func TestNoMoreThanSixPeriodsAreShown(t *testing.T) {
	scale := &Scale{CPUs: 10, LogsWorkers: true, LogsPauses: true, LogsApplication: true}
	cut := cutRun(scale, 1000, func(second int) *record.Interval { return refining(0, float64(second/100%2*5000)) })
	if periods := scale.Group(cut.Segments); len(cut.Segments) != 10 || len(periods) != 6 {
		t.Errorf("%d segments make %d periods", len(cut.Segments), len(periods))
	}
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
