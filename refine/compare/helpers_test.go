package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

const logs = "../../testdata/"

func analyze(t *testing.T, paths ...string) *result.Result {
	t.Helper()
	r, err := refine.Analyze(t.Context(), paths...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// figures are those of a made-up run. CPU is in cores.
type figures struct {
	seconds, paused, p50, p99     float64
	refineCPU, pauseCPU, totalCPU float64
	mutators, score               float64
}

var usual = figures{seconds: 100, paused: 0.1, p50: 50, p99: 90, refineCPU: 0.4, pauseCPU: 0.2, totalCPU: 2, mutators: 0.5}

// add appends a run, with each figure multiplied by the next value of noise.
func (f figures) add(side *compare.Side, noise func() float64) {
	ms := 1000 * f.seconds
	side.Runs = append(side.Runs, &result.Run{
		StartS: new(0.0), EndS: &f.seconds, Config: result.Config{CPUs: new(uint64(2))},
		Pauses: &result.Pauses{
			PausedShare: new(f.paused * noise()), PauseTotals: result.PauseTotals{TotalMs: f.paused * ms}, P50Ms: new(f.p50 * noise()), P99Ms: new(f.p99 * noise()),
		},
		CPU:  &result.CPU{RefinementMs: f.refineCPU * ms * noise(), PauseThreadsMs: new(f.pauseCPU * ms * noise()), ProcessMs: new(f.totalCPU * ms * noise())},
		Cost: result.Cost{ApplicationShare: new(f.mutators * noise())},
	})
	if f.score > 0 {
		if side.Score == nil {
			side.Score = &compare.Score{}
		}
		side.Score.Values = append(side.Score.Values, f.score*noise())
	}
}

// side makes four runs of the usual figures with a change, 0.1% apart.
func side(label string, change func(*figures)) compare.Side {
	f, s := usual, compare.Side{Label: label}
	change(&f)
	for i := range 4 {
		f.add(&s, func() float64 { return 0.9985 + 0.001*float64(i) })
	}
	return s
}

// inRounds is for sides whose Nth runs were made together.
func inRounds(sides ...compare.Side) []compare.Side {
	for i := range sides {
		for round := range sides[i].Runs {
			sides[i].Rounds = append(sides[i].Rounds, round)
		}
	}
	return sides
}

func unchanged(*figures) {}

func valueOf(t *testing.T, c compare.Comparison, id string, side int) *compare.ComparedValue {
	t.Helper()
	i := slices.IndexFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.ID == id })
	if i < 0 {
		t.Fatalf("no row %s", id)
	}
	return c.Metrics[i].Values[side]
}

func failures(outcomes []compare.Outcome) string {
	var failed []string
	for _, o := range outcomes {
		if !o.Passed {
			failed = append(failed, o.Limit+": "+o.Message)
		}
	}
	return strings.Join(failed, "\n")
}
