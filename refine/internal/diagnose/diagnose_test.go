package diagnose

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

var update = flag.Bool("update", false, "rewrite the table of findings in docs/findings.md")

const findingsPage, pausesPage = "../../../docs/findings.md", "../../../docs/pauses.md"

func readPage(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDocsTableOfFindingsIsMadeFromTheRules(t *testing.T) {
	const heading = "| Finding | When it holds |\n|:--|:--|\n"
	page := readPage(t, findingsPage)
	before, rest, found := strings.Cut(page, heading)
	if !found {
		t.Fatalf("%s has no table of findings", findingsPage)
	}
	_, after, _ := strings.Cut(rest, "\n\n")
	want := before + heading
	for _, r := range rules {
		want += fmt.Sprintf("| `%s` | %s |\n", r.id, r.words.threshold)
	}
	want += "\n" + after
	if *update {
		if err := os.WriteFile(findingsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, page); diff != "" {
		t.Errorf("%s is out of date; run make golden:\n%s", findingsPage, diff)
	}
}

// Sentences are looked up by value, so a new cause, option or lack without its words would fail only on some log.
func TestEverythingHasItsWordsAndIsInTheManual(t *testing.T) {
	manual := readPage(t, findingsPage) + readPage(t, pausesPage)
	check := func(id string, hasWords bool) {
		t.Helper()
		if isInManual := strings.Contains(manual, "`"+id+"`"); !hasWords || !isInManual {
			t.Errorf("%s has words: %v; is in the manual: %v", id, hasWords, isInManual)
		}
	}
	for _, c := range causes.All {
		check(c.ID, causeWords[c].evidence != nil)
	}
	for _, w := range kindsOfWork {
		check(w.id, workNames[w.id] != "")
	}
	for _, r := range rules {
		check(r.id, r.words.describe != nil && (r.causes == nil) == (r.words.cause == nil))
	}
	for _, list := range adviceFor {
		for _, adv := range list {
			check(adv.option.ID, optionWords[adv.option] != nil)
		}
	}
	for missing := lacksNothing + 1; missing < lackCount; missing++ {
		if words := lackWords[missing]; words.problem == "" || (words.remedy == "") != (words.need == "") {
			t.Errorf("lack %d has the words %+v", missing, words)
		}
	}
}

// sampledWork returns 10 s in which one worker was busy throughout, and had a CPU for a share of that time.
func sampledWork(cardsPerMs, cpuShare float64) *periods.Totals {
	t := new(periods.Totals)
	t.Seconds, t.SpanBusyMs = 10, 10_000
	t.Spans = record.Effort{Cards: 10_000 * cardsPerMs, Ms: 10_000}
	t.CPU = record.CPU{ElapsedMs: 10_000, RefinementMs: 10_000 * cpuShare}
	return t
}

// The rate falls from 400 to 100 cards/ms. With half of a CPU, that is 200 cards for each millisecond of CPU time.
func TestAFallingRateIsSharedBetweenHarderCardsAndLessCPU(t *testing.T) {
	for cpuShare, want := range map[float64]float64{1: 1, 0.5: 0.5, 0.25: 0, 0.125: 0} {
		if got := harderCardsShare(sampledWork(400, 1), sampledWork(100, cpuShare)); math.Abs(got-want) > 1e-9 {
			t.Errorf("with %v CPUs, harder cards explain %v, want %v", cpuShare, got, want)
		}
	}
}

func TestWorkersAreShortOfCPUFromAThirdOfTheirTime(t *testing.T) {
	for _, c := range []struct{ cpuMs, waitMs, want float64 }{
		{6000, 4000, 0.4},
		{7000, 3000, 0},
		{400, 600, 0.6},
		{100, 400, 0}, // under 0.05 CPUs of waiting
	} {
		totals := sampledWork(400, c.cpuMs/10_000)
		totals.CPU.WaitMs, totals.CPU.WaitElapsedMs = c.waitMs, 10_000
		if got := new(analysis).starvedShare(totals); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestWorkersAreSaturatedFromAQuarterOfThePauses(t *testing.T) {
	for _, c := range []struct {
		saturated, pauses float64
		want              bool
	}{{25, 100, true}, {24, 100, false}, {1, 3, false}, {2, 3, true}, {1, 1, true}, {0, 0, false}} {
		totals := new(periods.Totals)
		totals.Control.Saturated, totals.Control.WithTarget = c.saturated, c.pauses
		if areWorkersSaturated(totals) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

// Each piece lasts a second, and has the given amount.
func TestABurstHasFourFifthsOfTheAmountInUnderAThirdOfTheTime(t *testing.T) {
	for _, c := range []struct {
		amounts []float64
		want    *timeSpan
	}{
		{[]float64{5, 5, 41, 40, 3, 3, 3}, &timeSpan{2, 4}},
		{[]float64{6, 6, 40, 39, 3, 3, 3}, nil},                   // 79% in two seconds of seven
		{[]float64{5, 5, 41, 40, 4, 5}, nil},                      // 81% in two seconds of six
		{[]float64{0, 10, 90, 0, 0, 0, 0, 0, 0}, &timeSpan{2, 3}}, // the shortest of several
		{[]float64{0, 0, 0, 0}, nil},
	} {
		a := &analysis{run: &result.Run{StartS: new(0.0)}}
		for i, amount := range c.amounts {
			piece := &periods.Totals{From: time.Duration(i) * time.Second, To: time.Duration(i+1) * time.Second}
			piece.Place.Line, piece.Seconds, piece.PausedMs = 1, 1, amount
			a.Pieces = append(a.Pieces, piece)
		}
		whole := periods.Sum(a.Pieces...)
		got := a.findBurst(&scope{covered: []*periods.Totals{whole}, totals: whole},
			func(t *periods.Totals) float64 { return t.PausedMs })
		if diff := cmp.Diff(c.want, got, cmp.AllowUnexported(timeSpan{})); diff != "" {
			t.Errorf("%v: %s", c.amounts, diff)
		}
	}
}

// The rate falls from 400 to 100 cards/ms, and the cards per millisecond of CPU time from 800 to 400. So harder cards
// explain half of the fall. The worker waits for 75% of its time, but waiting can explain only the other half.
func TestWaitingExplainsOnlyWhatHarderCardsLeaveOfAFallingRate(t *testing.T) {
	before, after := sampledWork(400, 0.5), sampledWork(100, 0.25)
	before.Place.Line = 1
	before.To = 10 * time.Second
	after.From, after.To = 10*time.Second, 20*time.Second
	after.CPU.WaitMs, after.CPU.WaitElapsedMs = 7500, 10_000
	a := new(analysis)
	a.Segments = []*periods.Totals{before, after}
	want := []cause{{harderCardsID, 0.5}, {causes.CPUStarved.ID, 0.5}}
	isSame := func(x, y cause) bool { return x.id == y.id && math.Abs(x.share-y.share) < 1e-9 }
	if got := rateDrop.causes(a, after); !slices.EqualFunc(got, want, isSame) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The pause takes 100 ms, and its one phase 30 ms. Without the wait for the log, 70 ms are unaccounted for.
func TestAWaitForTheLogIsNotUnaccountedTime(t *testing.T) {
	for delayMs, want := range map[float64]struct {
		kind reasonKind
		ms   float64
	}{0: {reasonUnaccounted, 70}, 60: {reasonLongestPhase, 30}} {
		p := &record.Pause{Ms: 100, LogDelayMs: calc.Known(delayMs)}
		p.Phases.Add(record.SerialPhase(logparse.PhaseEvacuateCollectionSet, 30))
		if got := phaseReasons(p); len(got) != 1 || got[0].kind != want.kind || got[0].ms != want.ms {
			t.Errorf("with a wait of %v ms: got %+v, want %+v", delayMs, got, want)
		}
	}
}

// The pause takes 100 ms and gets 20 ms of CPU time, so the lack of a CPU explains 80 ms.
func TestALackOfCPURanksByTheTimeThatItLost(t *testing.T) {
	for referencesMs, want := range map[float64]string{
		79: "cpu-starved reference-processing",
		81: "reference-processing cpu-starved",
	} {
		iv := &record.Interval{HasPause: true, Pause: record.Pause{Ms: 100, CPUMs: calc.Known(20.0)}}
		iv.Pause.Phases.Add(record.SerialPhase(logparse.PhaseReferenceProcessing, referencesMs))
		if got := strings.Join(DescribePause(iv).Causes, " "); got != want {
			t.Errorf("with %v ms on references: got %q, want %q", referencesMs, got, want)
		}
	}
}
