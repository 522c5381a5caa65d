package causes

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

type interval = record.Interval

// overTarget returns a pause of 100 ms on 2 threads, a second after the previous one. It found 4,000 cards
// for a target of 1,000, and they cost 80 ms against a budget of 20. Nothing about it gives a cause.
func overTarget() *interval {
	decision := record.Decision{Wanted: 1, Backlog: 4000, PredictedMs: 200, ActualMs: 200}
	return &interval{
		HasPause: true, HasCollection: true,
		Pause: record.Pause{
			Kind: logparse.PauseYoung, Ms: 100, Threads: calc.Known[uint64](2), CPUMs: calc.Known(200.0),
		},
		Collection: record.Collection{
			Began: time.Second, IsTimed: true, HasStats: true, MaxWorkers: 2,
			PendingCardsMs: calc.Known(80.0), BudgetMs: calc.Known(20.0),
			Found: calc.Known[uint64](4000), Target: calc.Known[uint64](1000),
			Decisions: record.Decisions{Count: 100, PeakWanted: 2, Last: decision, Decisive: decision},
		},
	}
}

// change alters one thing about the collection that [overTarget] returns.
type change func(*record.Collection)

func disabled(c *record.Collection)       { c.IsDisabled = true }
func noTargetYet(c *record.Collection)    { c.LacksTarget = true }
func untimed(c *record.Collection)        { c.IsTimed = false }
func withoutTotals(c *record.Collection)  { c.HasStats = false }
func withoutFound(c *record.Collection)   { c.Found = calc.Optional[uint64]{} }
func withoutTarget(c *record.Collection)  { c.Target = calc.Optional[uint64]{} }
func withoutBudget(c *record.Collection)  { c.BudgetMs = calc.Optional[float64]{} }
func nearTarget(c *record.Collection)     { c.Target.Value = 3500 }
func unknownWorkers(c *record.Collection) { c.MaxWorkers = 0 }
func sweeping(c *record.Collection)       { c.Sweeps.Count = 1 }
func interrupted(c *record.Collection)    { c.Sweeps.Interrupted = 1 }
func unfinished(c *record.Collection)     { c.Sweeps.Unfinished = 1 }
func allWanted(c *record.Collection)      { c.Decisions.AllWanted = 100 }
func mistaken(c *record.Collection)       { c.Decisions.Decisive.PredictedMs = 1000 }
func bothCalled(c *record.Collection)     { c.Decisions.Decisive.Wanted = 2 }

// awake has the controller decide 60 ms before the pause, which is too recent for it to have slept since.
func awake(c *record.Collection) {
	c.Decisions.Decisive.ActualMs = 60
	c.Decisions.Decisive.PredictedMs = 60
}

// busy has both workers refine for 60% of the time.
func busy(c *record.Collection) { c.Workers.Ms = 1200 }

func running(workers uint64) change { return func(c *record.Collection) { c.RunningWorkers = workers } }

// lull has the backlog grow after a mistaken decision that wanted the given number of workers.
func lull(wanted uint64) change {
	return func(c *record.Collection) {
		c.Decisions.Lull = record.Decision{Wanted: wanted, PredictedMs: 2000, ActualMs: 600}
		c.Decisions.AfterLull = record.Decision{Backlog: 4000, ActualMs: 200}
	}
}

func lastDecision(backlog uint64, msBeforePause float64) change {
	return func(c *record.Collection) {
		c.Decisions.Last = record.Decision{Backlog: backlog, ActualMs: msBeforePause}
	}
}

// estimateBacklog has the controller of JDK 26 take its last decision 40 ms before the pause.
func estimateBacklog(c *record.Collection, assumedCards, measuredRate float64) {
	c.Decisions.IsBacklogEstimated = true
	c.Decisions.Last.Backlog = uint64(assumedCards)
	c.Decisions.Last.ActualMs = 40
	c.DirtyingRate = calc.Known(measuredRate)
}

func changed(changes ...change) *interval {
	iv := overTarget()
	for _, apply := range changes {
		apply(&iv.Collection)
	}
	return iv
}

// checkCauses checks that exactly the wanted causes hold after some changes. Their ids are separated by spaces.
func checkCauses(t *testing.T, want string, changes ...change) {
	t.Helper()
	iv := changed(changes...)
	var got []string
	for _, cause := range All {
		if cause.Holds(iv) {
			got = append(got, cause.ID)
		}
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// comparison says how a value must compare with its threshold for a test to hold.
type comparison struct{ holdsUnder, holdsAt, holdsOver bool }

var (
	under   = comparison{holdsUnder: true}
	atMost  = comparison{holdsUnder: true, holdsAt: true}
	atLeast = comparison{holdsAt: true, holdsOver: true}
	over    = comparison{holdsOver: true}
)

// check tries a test at a threshold, and at 0.1% to either side of it.
func (want comparison) check(t *testing.T, name string, threshold float64, holds func(float64) bool) {
	t.Helper()
	got := comparison{holds(0.999 * threshold), holds(threshold), holds(1.001 * threshold)}
	if got != want {
		t.Errorf("%s, around %v: got %+v, want %+v", name, threshold, got, want)
	}
}

// holdsWith returns whether a cause holds for [overTarget], as a function of a value that set puts into it.
func holdsWith(cause *Cause, set func(*record.Collection, float64)) func(float64) bool {
	return func(v float64) bool {
		return cause.Holds(changed(func(c *record.Collection) { set(c, v) }))
	}
}
