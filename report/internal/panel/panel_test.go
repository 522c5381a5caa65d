package panel

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

func runOf(t *testing.T, log io.Reader) *result.Run {
	t.Helper()
	a := refine.NewAnalyzer(refine.Options{Timelines: 1})
	if err := a.Read(t.Context(), "gc.log", log); err != nil {
		t.Fatal(err)
	}
	return a.Result().Runs[0]
}

func logged(t *testing.T, name string) *result.Run {
	t.Helper()
	file, err := os.Open("../../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if !strings.HasSuffix(name, ".gz") {
		return runOf(t, file)
	}
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	return runOf(t, text)
}

func segmentsNamed(t *testing.T, p *Panel, name string) []Segment {
	t.Helper()
	i := slices.IndexFunc(p.Series, func(s Series) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("%q has no series %q: %s", p.Title, name, p.Note)
	}
	return p.Series[i].Segments
}

func area(segments []Segment) (sum float64) {
	for _, s := range segments {
		sum += s.Value * (s.To - s.From)
	}
	return sum
}

func TestTimeLabels(t *testing.T) {
	zero := time.Date(2026, 3, 1, 22, 20, 0, 0, time.FixedZone("", 5*3600+1800))
	for want, axis := range map[string]Axis{
		"0,100,200":                  timeAxis(0, 241, 1, "", zero),
		"0s,30m,1h,1h 30m":           timeAxis(0, 100*minute, 1, "", time.Time{}),
		"0s,10d,20d,30d":             timeAxis(0, 30*day, 1, "", time.Time{}),
		"2d,2d 0.5s,2d 1s":           timeAxis(2*day, 2*day+1.2, 1, "", time.Time{}),
		"23:00,Mar 2,01:00":          timeAxis(0, 3*hour, 1, "", zero),
		"Mar 11,Mar 21,Mar 31":       timeAxis(0, 30*day, 1, "", zero),
		"23:20:00,23:20:15,23:20:30": timeAxis(hour, hour+44, 1, "", zero),
	} {
		var labels []string
		for _, tick := range axis.Ticks(4) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, ","); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIdleTimeIsAGapAndASpikeSurvives(t *testing.T) {
	var log strings.Builder
	for second := range 10_000 {
		rate := 500
		if second == 8000 {
			rate = 7000
		}
		if second < 4000 || second > 6000 {
			fmt.Fprintf(&log, "[%d.000s] Activated worker 0, current: 9\n[%[1]d.100s] Deactivated worker 0, cards: 1, refined 500, rate %d.00c/ms\n", second, rate)
		}
	}
	p := Of(runOf(t, strings.NewReader(log.String())), "rate")[0]
	rates := segmentsNamed(t, p, "worker 0")
	if p.peak() != 7000 || gapsIn(rates) != 1 || math.Round(rates[0].Value) != 500 || math.Abs(rates[0].To-4000) > p.X.Step {
		t.Errorf("up to %v, in %+v", p.peak(), rates)
	}
}

func TestShadeIsInProportion(t *testing.T) {
	for _, pauses := range []int{100, 5000} { // kept singly, and only in buckets
		log := strings.Builder{}
		log.WriteString("[0.000s] Activated worker 0, current: 9\n")
		for i := range pauses {
			fmt.Fprintf(&log, "[%d.000s] GC(%d) Pause Young 9M->1M(9M) 60.000ms\n", 100*(i+1), i)
		}
		p := Of(runOf(t, strings.NewReader(log.String())), "backlog")[0]
		var covered float64
		for _, box := range p.Frame().Trace(p.Layers()[0]) {
			covered += (box[1].X - box[0].X) * (box[1].Y - box[0].Y)
		}
		if want := 0.060 / 100; math.Abs(covered-want) > want/100 {
			t.Errorf("%d pauses shade %v of the chart, want %v", pauses, covered, want)
		}
	}
}

func TestTheRateOfARealApplicationIsNoScatter(t *testing.T) {
	for _, name := range []string{"apps/caffeine-jdk21.log.gz", "apps/hsqldb-jdk21.log.gz", "scenarios/jdk21-h2.log"} {
		if gaps := gapsIn(segmentsNamed(t, Of(logged(t, name), "rate")[0], "worker 0")); gaps > 12 {
			t.Errorf("%s: %d gaps", name, gaps)
		}
	}
}

func TestEveryLineHasAColourOfItsOwn(t *testing.T) {
	for _, workers := range []int{8, 9, 32, 640} {
		var log strings.Builder
		for i := range 2000 {
			fmt.Fprintf(&log, "[%d.000s] Activated worker %d, current: 9\n[%[1]d.900s] Deactivated worker %[2]d, cards: 1, refined 500, rate %d.00c/ms\n", i, i%workers, 500+i)
		}
		p := Of(runOf(t, strings.NewReader(log.String())), "rate")[0]
		colours := map[Colour]bool{}
		for _, entry := range p.Legend() {
			colours[entry.Pen.Colour] = true
		}
		if steps := (p.X.To - p.X.From) / p.X.Step; len(colours) != len(p.Series) || steps < 100 {
			t.Errorf("%d workers: %d colours for %d lines, in %v steps", workers, len(colours), len(p.Series), steps)
		}
	}
}

func TestTheCPUChartAddsUpToTheSamples(t *testing.T) {
	var log strings.Builder
	log.WriteString("[0.000s][trace][gc,refine] Activated worker 0, current: 9\n")
	for s := range 11 { // each second, 250 ms running and 500 ms waiting
		const line = "[%d.000s][info][g1refine] Sampled by g1refine: "
		fmt.Fprintf(&log, line+"thread 7 cpu %d.000ms wait %d.000ms name G1 Refine#0\n", s, 250*s, 500*s)
		fmt.Fprintf(&log, line+"process cpu %d.000ms, pause threads cpu 0.000ms wait 0.000ms, throttled 0.000ms, cpus 2.00\n", s, 1500*s)
	}
	log.WriteString("[10.000s][trace][gc,refine] Deactivated worker 0, cards: 1, refined 500, rate 5.00c/ms\n")
	p := Of(runOf(t, strings.NewReader(log.String())), "cpu")[0]
	for name, want := range map[string]float64{"refinement running": 2.5, "refinement waiting": 5, "whole process": 15, "available": 20} {
		if got := area(segmentsNamed(t, p, name)); math.Abs(got-want) > want/100 {
			t.Errorf("%s: %v CPU seconds, want %v", name, got, want)
		}
	}
}

func TestThePredictionChartHasBothTimes(t *testing.T) {
	p := Of(runOf(t, strings.NewReader(`[1.000s] Concurrent refinement: wanted 0, cards: 9, predicted: 99, time: 5000.00ms
[2.000s] GC(0) GC refinement: goal: 9 + 0 / 2.00ms, actual: 9 / 1.00ms,
[2.000s] GC(0) Pause Young 9M->1M(9M) 100.000ms
`)), "prediction")[0]
	// The pause began at 1.9 s.
	if predicted, actual := segmentsNamed(t, p, "predicted")[0], segmentsNamed(t, p, "actual")[0]; predicted.Value != 5000 || actual.Value != 900 {
		t.Error(predicted, actual)
	}
}

func TestAnOldReleaseIsNotAskedForLinesThatItLacks(t *testing.T) {
	for _, p := range Of(logged(t, "releases/jdk11.log"), "balance", "prediction") {
		if !strings.HasPrefix(p.Note, "Not in this release") || strings.Contains(p.Note, "-Xlog") {
			t.Errorf("%s: %s", p.Title, p.Note)
		}
	}
}
