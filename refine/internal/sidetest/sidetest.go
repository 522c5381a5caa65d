// Package sidetest makes up sides with known figures, for the tests of packages compare and advice.
package sidetest

import (
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// Figures are those of one run on a machine with 2 CPUs.
type Figures struct {
	Seconds, PausedShare, P50Ms, P99Ms                      float64
	RefinementCPUs, PauseCPUs, ProcessCPUs, ApplicationCPUs float64
	// Score is 0 for a run that has none.
	Score float64
}

// Usual are the figures that a side has unless a test changes them.
var Usual = Figures{
	Seconds: 100, PausedShare: 0.1, P50Ms: 50, P99Ms: 90,
	RefinementCPUs: 0.4, PauseCPUs: 0.2, ProcessCPUs: 2, ApplicationCPUs: 0.5,
}

// AddRun appends a run to a side. Each figure is multiplied by the next value of noise.
func (f Figures) AddRun(side *compare.Side, noise func() float64) {
	ms := 1000 * f.Seconds
	side.Runs = append(side.Runs, &result.Run{
		StartS: new(0.0),
		EndS:   &f.Seconds,
		Config: result.Config{CPUs: new(uint64(2))},
		Pauses: &result.Pauses{
			PauseTotals: result.PauseTotals{TotalMs: f.PausedShare * ms},
			PausedShare: new(f.PausedShare * noise()),
			P50Ms:       new(f.P50Ms * noise()),
			P99Ms:       new(f.P99Ms * noise()),
		},
		CPU: &result.CPU{
			RefinementMs:   f.RefinementCPUs * ms * noise(),
			PauseThreadsMs: new(f.PauseCPUs * ms * noise()),
			ProcessMs:      new(f.ProcessCPUs * ms * noise()),
		},
		Cost: result.Cost{ApplicationShare: new(f.ApplicationCPUs * noise())},
	})
	if f.Score > 0 {
		if side.Score == nil {
			side.Score = &compare.Score{}
		}
		side.Score.Values = append(side.Score.Values, f.Score*noise())
	}
}

// Side returns four runs, 0.1% apart, whose median has the usual figures with a change.
func Side(label string, change func(*Figures)) compare.Side {
	figures := Usual
	change(&figures)
	side := compare.Side{Label: label}
	for i := range 4 {
		figures.AddRun(&side, func() float64 { return 0.9985 + 0.001*float64(i) })
	}
	return side
}

// Unchanged is the change for a side with the usual figures.
func Unchanged(*Figures) {}

// Scored returns a side with the usual figures, and these four scores.
func Scored(label string, scores ...float64) compare.Side {
	side := Side(label, Unchanged)
	side.Score = &compare.Score{Values: scores}
	return side
}

// InRounds makes the first runs of all sides one round, their second runs the next, and so on.
func InRounds(sides ...compare.Side) []compare.Side {
	for i := range sides {
		sides[i].Rounds = nil
		for round := range sides[i].Runs {
			sides[i].Rounds = append(sides[i].Rounds, round)
		}
	}
	return sides
}
