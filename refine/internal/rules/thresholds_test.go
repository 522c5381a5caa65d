package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// calm is 100 s of a JDK 21 on 10 CPUs that breaks no rule: 100 pauses of 100 ms, in which cards cost their budget of 20 ms.
func calm() *periods.Tally {
	work := record.Effort{Cards: 9_000_000, Ms: 9000}
	return &periods.Tally{
		To: 100 * time.Second, Seconds: 100, Place: position.Place{Path: "gc.log", Line: 1}, Collections: 100,
		Spans:   record.SpanTotals{Work: work},
		Stats:   periods.Stats{Count: 100, ElapsedMs: 100_000, BetweenMs: 90_000, Workers: work, Dirtied: 1000, WithGCMade: 100},
		Cost:    periods.Cost{Count: 100, Ms: 2000, BudgetMs: 2000, PausedMs: 10_000, PeakMs: 20},
		Control: periods.Control{WithTarget: 100, PeakWanted: 1},
	}
}

// judgeWith returns a run that has every line, judged by one rule.
func judgeWith(rule *Rule, stretches ...*periods.Tally) *result.Run {
	for i, t := range stretches[1:] {
		t.From = stretches[i].To
		t.To = t.From + time.Duration(t.Seconds)*time.Second
	}
	run := &result.Run{
		Design: result.DesignUnknown, StartS: new(0.0), EndS: new(stretches[len(stretches)-1].To.Seconds()),
		Config:     result.Config{CPUs: new(uint64(10)), RefinementWorkers: new(uint64(10))},
		Stats:      &result.Stats{Concurrent: &result.Effort{RefinedCards: 1}, Mutator: &result.Effort{}, GCMadeCards: new(uint64(0))},
		Pauses:     &result.Pauses{PauseTotals: result.PauseTotals{Count: 100}},
		CardCost:   &result.CardCost{BudgetMs: new(20.0)},
		Controller: result.Controller{TargetCards: &result.Spread{}, WantedThreads: &result.Spread{}},
	}
	judge([]*Rule{rule}, run, &record.Facts{WorkersSeen: 1, HasWorkers: true}, stretches)
	return run
}

func severityOf(run *result.Run) result.Severity {
	if len(run.Findings) == 0 {
		return ""
	}
	return run.Findings[0].Severity
}

const (
	none     = result.Severity("")
	info     = result.SeverityInfo
	warning  = result.SeverityWarning
	critical = result.SeverityCritical
)

func mutators(t *periods.Tally, share, ms float64) {
	t.Stats.Mutators = record.Effort{Cards: t.Stats.Workers.Cards * share / (1 - share), Ms: ms}
}

func farOver(t *periods.Tally, pauses, excessMs float64) {
	t.Cost.FarOver, t.Cost.ExcessMs = pauses, excessMs
}

// paired has one worker refine at 1,000 cards/ms, and two at the given rate.
func paired(t *periods.Tally, rate, spans, ms float64) {
	t.Spans.ByConcurrency[0] = record.ConcurrencyClass{Effort: record.Effort{Cards: 1e6, Ms: 1000}, Spans: 10, SumOfWorkers: 10}
	t.Spans.ByConcurrency[1] = record.ConcurrencyClass{Effort: record.Effort{Cards: rate * ms, Ms: ms}, Spans: spans, SumOfWorkers: 2 * spans}
}

func costly(t *periods.Tally, meanMs, budgetMs, share float64) {
	t.Cost.Ms, t.Cost.BudgetMs, t.Cost.PausedMs = 100*meanMs, 100*budgetMs, 100*meanMs/share
}

// Each threshold is restated here, and tried 1% under and 1% over.
func TestEachThresholdFromBothSides(t *testing.T) {
	type tally = periods.Tally
	for _, c := range []struct {
		rule        *Rule
		at          float64
		under, over result.Severity
		set         func(t *tally, v float64)
	}{
		{mutatorRefinement, 0.10, none, warning, func(t *tally, v float64) { mutators(t, v, 5000) }},
		{mutatorRefinement, 1000, none, warning, func(t *tally, v float64) { mutators(t, 0.3, v) }},
		{mutatorRefinement, 0.50, warning, critical, func(t *tally, v float64) { mutators(t, v, 50_000) }},
		{mutatorRefinement, 25_000, warning, critical, func(t *tally, v float64) { mutators(t, 0.9, v) }},
		{mutatorRefinement, 10, none, warning, func(t *tally, v float64) { mutators(t, 0.3, v); t.Stats.ElapsedMs = 0 }},

		{overBudget, 5, none, warning, func(t *tally, v float64) { farOver(t, v, 1000) }},
		{overBudget, 2, none, warning, func(t *tally, v float64) { farOver(t, v, 1000); t.Cost.Count = 10 }},
		{overBudget, 500, none, warning, func(t *tally, v float64) { farOver(t, 10, v) }},
		{overBudget, 80, warning, critical, func(t *tally, v float64) { farOver(t, 90, 5000); t.Cost.Ms = 100 * v }},
		{overBudget, 11, warning, critical, func(t *tally, v float64) { farOver(t, 90, 900); costly(t, v, 1, 0.5) }},

		{costlyCards, 0.5, none, info, func(t *tally, v float64) { costly(t, 60, 120, v) }},
		{costlyCards, 40, none, info, func(t *tally, v float64) { costly(t, v, 120, 0.7) }},
		{costlyCards, 40, none, info, func(t *tally, v float64) { costly(t, 60, v, 0.7) }},
		{costlyCards, 100, info, warning, func(t *tally, v float64) { costly(t, v, 120, 0.7) }},

		{frequentPauses, 25_000, none, warning, func(t *tally, v float64) { t.Cost.Count, t.Cost.Ms, t.Cost.BudgetMs = 5000, v, 100_000 }},

		{workersSaturated, 25, none, warning, func(t *tally, v float64) { t.Control.OverTarget, t.Control.Saturated = 50, v }},
		{workersSaturated, 2, none, warning, func(t *tally, v float64) { t.Control.WithTarget, t.Control.OverTarget, t.Control.Saturated = 4, 4, v }},

		{refinementCost, 100_000, none, info, func(t *tally, v float64) { t.Stats.Workers.Ms = v }},
		{refinementCost, 250_000, info, warning, func(t *tally, v float64) { t.Stats.Workers.Ms = v }},
		{refinementCost, 1000, warning, info, func(t *tally, v float64) { t.Stats.Workers.Ms, t.Cost.Ms = 150_000, v }},
		{refinementCost, 100_000, none, info, func(t *tally, v float64) {
			t.Stats.Workers.Ms, t.CPU = 900_000, record.CPU{ElapsedMs: 100_000, RefinementMs: v}
		}},

		{gcMadeCards, 1000, none, info, func(t *tally, v float64) { t.Stats.GCMade = v }},
		{gcMadeCards, 10_000, none, info, func(t *tally, v float64) { t.Stats.GCMade, t.Stats.Workers.Cards = 5000, v }},

		{contention, 600, info, none, func(t *tally, v float64) { paired(t, v, 10, 1000) }},
		{contention, 5, none, info, func(t *tally, v float64) { paired(t, 300, v, 1000) }},
		{contention, 100, none, info, func(t *tally, v float64) { paired(t, 300, 10, v) }},
		{contention, 500, warning, info, func(t *tally, v float64) { paired(t, v, 10, 50_000) }},
		{contention, 20_000, info, warning, func(t *tally, v float64) { paired(t, 300, 10, v) }},

		{activationChurn, 10_000, none, info, func(t *tally, v float64) { t.Spans.ShortActivations = v }},
		{activationChurn, 100_000, info, warning, func(t *tally, v float64) { t.Spans.ShortActivations = v }},

		{sweepsInterrupted, 50, none, info, func(t *tally, v float64) { t.Sweeps.Interrupted = v }},
		{sweepsInterrupted, 3, none, info, func(t *tally, v float64) { t.Collections, t.Sweeps.Interrupted = 4, v }},

		{sweepOverhead, 5000, info, none, func(t *tally, v float64) { t.Sweeps.ThreadMs, t.Sweeps.DirtyMs = 10_000, v }},
		{sweepOverhead, 2000, none, info, func(t *tally, v float64) { t.Sweeps.ThreadMs = v }},
		{sweepOverhead, 10_000, info, warning, func(t *tally, v float64) { t.Sweeps.ThreadMs = v }},
	} {
		for value, want := range map[float64]result.Severity{0.99 * c.at: c.under, 1.01 * c.at: c.over} {
			stretch := calm()
			c.set(stretch, value)
			if got := severityOf(judgeWith(c.rule, stretch)); got != want {
				t.Errorf("%s at %v: %q, want %q", c.rule.ID, value, got, want)
			}
		}
	}
}

// lasting is a calm stretch of another length, rate and share of a thread.
func lasting(seconds, rate, threads float64) *periods.Tally {
	t := calm()
	ms := 1000 * seconds
	t.Seconds, t.To, t.Stats.ElapsedMs = seconds, time.Duration(seconds)*time.Second, ms
	t.Stats.Workers = record.Effort{Cards: rate * threads * ms, Ms: threads * ms}
	return t
}

func TestARateMustDropFarAndForLong(t *testing.T) {
	for name, c := range map[string]struct {
		stretches []*periods.Tally
		want      result.Severity
	}{
		"to 59%":           {[]*periods.Tally{lasting(100, 1000, 1), lasting(100, 590, 1)}, warning},
		"to 61%":           {[]*periods.Tally{lasting(100, 1000, 1), lasting(100, 610, 1)}, none},
		"11% of a thread":  {[]*periods.Tally{lasting(100, 1000, 1), lasting(100, 300, 0.11)}, warning},
		"9% of a thread":   {[]*periods.Tally{lasting(100, 1000, 1), lasting(100, 300, 0.09)}, info},
		"for 61 s":         {[]*periods.Tally{lasting(100, 1000, 1), lasting(61, 300, 1), lasting(100, 1000, 1)}, warning},
		"for 59 s":         {[]*periods.Tally{lasting(100, 1000, 1), lasting(59, 300, 1), lasting(100, 1000, 1)}, none},
		"for the last 21%": {[]*periods.Tally{lasting(79, 1000, 1), lasting(21, 300, 1)}, warning},
		"for the last 19%": {[]*periods.Tally{lasting(81, 1000, 1), lasting(19, 300, 1)}, none},
	} {
		if got := severityOf(judgeWith(rateDrop, c.stretches...)); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestABriefFindingRaisesNoAlarm(t *testing.T) {
	for _, c := range []struct {
		badSeconds, allSeconds float64
		want                   result.Severity
	}{{59, 10_000, info}, {61, 10_000, warning}, {19, 200, info}, {21, 200, warning}} {
		bad := lasting(c.badSeconds, 1000, 1)
		farOver(bad, 50, 1500)
		if got := severityOf(judgeWith(overBudget, lasting(c.allSeconds-c.badSeconds, 1000, 1), bad)); got != c.want {
			t.Errorf("%v s of %v: %q, want %q", c.badSeconds, c.allSeconds, got, c.want)
		}
	}
}

func TestMutatorsRaiseAnAlarmFromAHundredthOfAMinute(t *testing.T) {
	for ms, want := range map[float64]result.Severity{594: info, 606: warning} {
		bad := lasting(30, 1000, 1)
		mutators(bad, 0.3, ms)
		if got := severityOf(judgeWith(mutatorRefinement, lasting(100, 1000, 1), bad)); got != want {
			t.Errorf("%v ms: %q, want %q", ms, got, want)
		}
	}
}

func TestWorkersAreStarvedFromAThirdOfTheirTime(t *testing.T) {
	for _, c := range []struct {
		runMs, waitMs float64
		want          bool
	}{{20_000, 9900, false}, {20_000, 10_100, true}, {100, 4900, false}, {100, 5100, true}} {
		stretch := calm()
		stretch.Control.OverTarget, stretch.Control.Saturated = 50, 50
		stretch.CPU = record.CPU{ElapsedMs: 100_000, WaitElapsedMs: 100_000, RefinementMs: c.runMs, WaitMs: c.waitMs}
		if causes := judgeWith(workersSaturated, stretch).Findings[0].Causes; (len(causes) == 2) != c.want {
			t.Errorf("%+v: %v", c, causes)
		}
	}
}

// The rate is 1,000 cards/ms and then 250, with one thread busy all the time.
func TestCPUTimeTellsAStarvedWorkerFromHarderCards(t *testing.T) {
	for cpuMs, want := range map[float64]string{100_000: "account for 100% of the fall. []", 25_000: "account for 0% of the fall. [{cpu-starved 1 "} {
		before, after := lasting(100, 1000, 1), lasting(100, 250, 1)
		before.CPU = record.CPU{ElapsedMs: 100_000, WaitElapsedMs: 100_000, RefinementMs: 100_000}
		after.CPU = record.CPU{ElapsedMs: 100_000, WaitElapsedMs: 100_000, RefinementMs: cpuMs, WaitMs: 100_000 - cpuMs}
		f := judgeWith(rateDrop, before, after).Findings[0]
		if got := fmt.Sprint(f.Explanation, " ", f.Causes); !strings.Contains(got, want) {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
