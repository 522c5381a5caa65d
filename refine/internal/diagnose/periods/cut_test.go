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
			Since: iv.From, Began: iv.To, Ended: iv.To, IsTimed: true, HasStats: true, Workers: record.Effort{Cards: 500 * ms, Ms: ms},
		}
		cards += 500 * ms
		cutter.Add(&iv)
	}
	return &cutter, cards
}

func TestASteadyRunIsOneStretchAndLosesNothing(t *testing.T) {
	for seed := range uint64(20) {
		cutter, cards := cut(seed, 40+200*int(seed), func(int) float64 { return 1 })
		if stretches := cutter.Finish(&Scale{}).Segments; len(stretches) != 1 || stretches[0].Stats.Workers.Cards != cards {
			t.Errorf("seed %d: %d stretches", seed, len(stretches))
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
	stretches := cutter.Finish(&Scale{}).Segments
	isBusy := func(t *Totals) bool { return t.From == from*time.Second && t.To == to*time.Second }
	if periods := (&Scale{CPUs: 20, LogsWorkers: true}).Group(stretches); len(periods) > 4 || !slices.ContainsFunc(periods, isBusy) {
		t.Errorf("%d periods", len(periods))
	}
}

// In a run of 100 s a stretch lasts 10 s, or over half of that if it differs all the more.
func TestAShortStretchMustDifferMore(t *testing.T) {
	for _, c := range []struct {
		seconds   int
		threads   float64
		stretches int
	}{{8, 8, 2}, {8, 0.3, 1}, {4, 8, 1}} {
		cutter, _ := cut(1, 100, func(second int) float64 {
			if second >= 100-c.seconds {
				return c.threads
			}
			return 0.1
		})
		if got := len(cutter.Finish(&Scale{}).Segments); got != c.stretches {
			t.Errorf("%+v: %d stretches", c, got)
		}
	}
}
