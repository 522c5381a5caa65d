package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// This file has the checks that the tests share, and builds runs out of segments.

// checkEqual compares two values, and allows for rounding in their floats.
func checkEqual[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmp.AllowUnexported(timeSpan{}, cause{}))
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// checkWords compares texts with patterns, in which "…" stands for any prose without a figure or a full stop.
// So a pattern holds which sentences are said and every figure in them, but not all of their wording.
func checkWords(t *testing.T, name string, texts []string, patterns ...string) {
	t.Helper()
	const prose = `(G1|[^0-9.])*`
	matches := func(text, pattern string) bool {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", prose)
		return regexp.MustCompile("^" + expression + "$").MatchString(text)
	}
	if !slices.EqualFunc(texts, patterns, matches) {
		t.Errorf("%s:\n got %q\nwant %q", name, texts, patterns)
	}
}

// checkText is [checkWords] for one text.
func checkText(t *testing.T, name, text, pattern string) {
	t.Helper()
	checkWords(t, name, []string{text}, pattern)
}

// quietSegment returns a time in which cards cost nothing. Each second has a pause of 100 ms, with phase rows.
// Its place is the line 1,000 + fromS.
func quietSegment(fromS, seconds float64) *periods.Totals {
	t := &periods.Totals{
		From:  time.Duration(fromS * float64(time.Second)),
		To:    time.Duration((fromS + seconds) * float64(time.Second)),
		Place: record.Place{Path: "gc.log", Line: 1000 + int64(fromS)},
	}
	t.Seconds, t.PausedMs = seconds, 100*seconds
	t.Cards = periods.Cards{
		Pauses: seconds, WithRows: seconds, WithPending: seconds, WithCost: seconds, PauseLengthMs: 100 * seconds,
	}
	t.Stats = periods.Stats{Count: seconds, ElapsedMs: 1000 * seconds, BetweenMs: 900 * seconds}
	return t
}

// runOfSegments returns a complete log of JDK 21 on 4 CPUs, with 2 workers. It starts at 1 s, and its start-up ends
// at 10 s. Quiet segments of the given lengths follow, and the log ends half a second after the last.
func runOfSegments(seconds ...float64) *analysis {
	a := &analysis{Facts: &record.Facts{}, fullBudgetMs: 20}
	a.scale = periods.Scale{CPUs: 4, LogsPauses: true, LogsWorkers: true, LogsApplication: true}
	a.Startup = quietSegment(1, 9)
	endS := 10.0
	for _, length := range seconds {
		a.Segments = append(a.Segments, quietSegment(endS, length))
		endS += length
	}
	a.Steady = periods.Sum(a.Segments...)
	a.run = &result.Run{
		Design: result.DesignTarget, StartS: new(1.0), EndS: new(endS + 0.5), Pauses: &result.Pauses{},
		Config: result.Config{RefinementWorkers: new(uint64(2))},
	}
	useRelease(a, 21)
	return a
}

func useRelease(a *analysis, release int) {
	a.run.Releases = result.Releases{First: release, Last: new(release)}
}

// setWeight puts a part of a segment's cost at a multiple of its threshold.
func setWeight(t *periods.Totals, part periods.Part, weight float64) {
	ms := 1000 * t.Seconds
	switch part {
	case periods.PauseTime:
		t.Cards.CardsMsAtLeast = weight * ms / 20
		t.Cards.CardsMsAtMost = t.Cards.CardsMsAtLeast
		t.PausedMs = max(t.PausedMs, t.Cards.CardsMsAtLeast)
	case periods.Goal:
		t.Cards.Missed = weight * t.Cards.Pauses / 3
		t.Cards.MayHaveMissed = t.Cards.Missed
	case periods.Application:
		t.Stats.Mutators.Ms = weight * ms / 20
	default:
		t.Stats.Workers.Ms = weight * 4 * ms / 10
	}
}

// judgeSegments works out the parts and the periods, once a test has changed the segments.
func judgeSegments(a *analysis) {
	a.Steady = periods.Sum(a.Segments...)
	a.run.Cost = a.scale.Cost(periods.Sum(a.Startup, a.Steady))
	a.judgeParts()
	a.groupPeriods()
}

// setCoarse makes coarsening explain a share of the cards that a segment's pauses scan.
func setCoarse(t *periods.Totals, share float64) {
	t.Cards.WithCoarseCount, t.Cards.Scanned, t.Cards.CoarseCards = 1, 1000, 1000*share
}

// setWaiting has the workers wait for a CPU for a share of their 50 s of work in a segment.
func setWaiting(t *periods.Totals, share float64) {
	ms := 1000 * t.Seconds
	t.CPU = record.CPU{ElapsedMs: ms, WaitElapsedMs: ms, WaitMs: 50_000 * share, RefinementMs: 50_000 * (1 - share)}
}

// logChange alters one thing about the complete log that [runOfSegments] returns.
type logChange func(*analysis)

func onJDK(release int) logChange { return func(a *analysis) { useRelease(a, release) } }

func lasting(seconds float64) logChange { return func(a *analysis) { a.Steady.Seconds = seconds } }

func withPauses(count float64) logChange { return func(a *analysis) { a.Steady.Cards.Pauses = count } }

func lacking(part periods.Part, missing lack) logChange {
	return func(a *analysis) { a.parts[part].lack = missing }
}

func overThreshold(part periods.Part) logChange {
	return func(a *analysis) { a.parts[part].over = a.Segments }
}

func recorded(a *analysis)       { a.IsRecorded = true }
func fromTheStart(a *analysis)   { a.HasStart = true }
func withGap(a *analysis)        { a.run.Gaps = 1 }
func interleaved(a *analysis)    { a.run.Interleaved = true }
func noClock(a *analysis)        { a.run.StartS = nil }
func noPauseLines(a *analysis)   { a.run.Pauses, a.scale.LogsPauses = nil, false }
func noRows(a *analysis)         { a.Steady.Cards.WithRows = 0 }
func noApplication(a *analysis)  { a.scale.LogsApplication = false }
func noWorkerFigure(a *analysis) { a.scale.LogsWorkers = false }
func noWorkerCount(a *analysis)  { a.run.Config.RefinementWorkers = nil }
func workerLines(a *analysis)    { a.WorkersSeen = 1 }
func refinementOff(a *analysis)  { a.DisabledBy = "a flag" }
func budgetLogged(a *analysis)   { a.run.CardCost = &result.CardCost{BudgetMs: new(20.0)} }

// ignoring has the JVM warn that it ignores some flags.
func ignoring(names ...string) logChange { return func(a *analysis) { a.IgnoredFlags = names } }

// setFrom has a recording show where the user set some flags.
func setFrom(origin string, names ...string) logChange {
	return func(a *analysis) {
		a.run.Config.FlagOrigins = map[string]string{}
		for _, name := range names {
			a.run.Config.FlagOrigins[name] = origin
		}
		a.flags = jvmflags.Of(a.run)
	}
}

func recordedGoal(ms string) logChange {
	return func(a *analysis) {
		a.run.Config.Flags = map[string]string{"MaxGCPauseMillis": ms}
		a.flags = jvmflags.Of(a.run)
	}
}

// blaming has a recording show the application's fields that dirty the cards.
func blaming(stores ...result.Store) logChange { return func(a *analysis) { a.run.Stores = stores } }

// storeTo returns a field of the class Node, with its share of the dirtied cards.
func storeTo(field string, share float64) result.Store {
	return result.Store{Class: "Node", Field: new(field), Share: share}
}
