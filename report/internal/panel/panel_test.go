package panel

import (
	"cmp"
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
	"github.com/g1refine/g1refine/refine/compare"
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
		t.Fatalf("%q has no series %q: %+v", p.Title, name, p.Missing)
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
		"0,100,200":                  timeAxis(0, 241, "", zero),
		"0s,30m,1h,1h 30m":           timeAxis(0, 100*minute, "", time.Time{}),
		"0s,10d,20d,30d":             timeAxis(0, 30*day, "", time.Time{}),
		"2d,2d 0.5s,2d 1s":           timeAxis(2*day, 2*day+1.2, "", time.Time{}),
		"23:00,Mar 2,01:00":          timeAxis(0, 3*hour, "", zero),
		"Mar 11,Mar 21,Mar 31":       timeAxis(0, 30*day, "", zero),
		"23:20:00,23:20:15,23:20:30": timeAxis(hour, hour+44, "", zero),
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

// burst returns the lines of one burst of work that lasts a tenth of a second.
func burst(second, worker, cards, rate int) string {
	return fmt.Sprintf("[%d.000s] Activated worker %d, current: 9\n", second, worker) +
		fmt.Sprintf("[%d.100s] Deactivated worker %d, cards: 1, refined %d, rate %d.00c/ms\n",
			second, worker, cards, rate)
}

// spansAt returns a log with a burst of 500 cards each second, except in those for which the rate is 0.
func spansAt(seconds int, rateAt func(second int) int) io.Reader {
	var log strings.Builder
	for second := range seconds {
		if rate := rateAt(second); rate > 0 {
			log.WriteString(burst(second, 0, 500, rate))
		}
	}
	return strings.NewReader(log.String())
}

func linesNamed(p *Panel, name string) []Series {
	return slices.DeleteFunc(slices.Clone(p.Series), func(s Series) bool { return s.Name != name || s.Shape != Line })
}

func TestIdleTimeIsAGapAndASpikeNeitherFlattensNorHides(t *testing.T) {
	for _, seconds := range []int{1000, 10_000} { // held singly, and only in buckets
		p := Of(runOf(t, spansAt(seconds, func(second int) int {
			switch tenth := 10 * second / seconds; {
			case tenth == 4 || tenth == 5:
				return 0
			case second == seconds*8/10:
				return 70_000
			default:
				return 500
			}
		})), ScaleLinear, "rate")[0]
		lines, spikes := linesNamed(p, "worker 0"), segmentsNamed(t, p, "above the scale")
		if len(lines) != 2 || math.Round(lines[0].Segments[0].Value) != 500 ||
			math.Abs(lines[1].Segments[0].From/float64(seconds)-0.6) > 0.01 {
			t.Errorf("%d s: the lines are %+v", seconds, lines)
		}
		if len(spikes) != 1 || spikes[0].Value != 70_000 || p.Frame().Top > 1000 {
			t.Errorf("%d s: up to %v, with %+v above", seconds, p.Frame().Top, spikes)
		}
	}
}

// Spans of equal cards at 100 and 900 cards/ms take 5 and 0.556 ms, so the mean is 180, and not 500.
func TestALineIsCardsOverTime(t *testing.T) {
	p := Of(runOf(t, spansAt(2000, func(second int) int { return 100 + second%2*800 })), ScaleLinear, "rate")[0]
	for _, s := range linesNamed(p, "worker 0")[0].Segments {
		if math.Abs(s.Value-180) > 5 {
			t.Fatalf("%+v", s)
		}
	}
}

func TestTheRateOfARealApplicationIsOneLineOverItsSpans(t *testing.T) {
	logs := []string{"apps/caffeine-jdk21.log.gz", "apps/zookeeper-jdk17.log.gz", "scenarios/jdk21-h2.log"}
	for _, name := range logs {
		p := Of(logged(t, name), ScaleLinear, KindRate)[0]
		lines, labels := len(linesNamed(p, "worker 0")), len(p.Frame().Ticks())
		if lines != 1 || labels < 4 || !strings.Contains(p.Caption, "Each dot is one burst of work") {
			t.Errorf("%s: %d lines, %d labels, and %q", name, lines, labels, p.Caption)
		}
	}
}

func TestASideIsItsMedianWithinItsRange(t *testing.T) {
	var side compare.Side
	for _, rate := range []int{400, 900, 500} {
		side.Runs = append(side.Runs, runOf(t, spansAt(100, func(int) int { return rate })))
	}
	line := Overlay([]compare.Side{side}, ScaleLinear, "rate")[0].Series[0]
	if s := line.Segments[80]; math.Abs(s.Low-400)+math.Abs(s.Value-500)+math.Abs(s.High-900) > 0.01 ||
		line.Summary != "mean 500 (400 to 900 in 3 runs)" {
		t.Errorf("%s: %+v", line.Summary, s)
	}
}

func TestAnOverlaysAxisSaysWhatItCounts(t *testing.T) {
	sideFrom := func(start int) compare.Side {
		log := spansAt(start+100, func(second int) int {
			if second < start {
				return 0
			}
			return 500
		})
		return compare.Side{Runs: []*result.Run{runOf(t, log)}}
	}
	for _, test := range []struct {
		secondStart int
		label       string
		drawnFrom   float64
	}{
		{9, "time since the JVM started (s)", 9},
		{400, "time since the first line read of each run (s)", 0},
	} {
		p := Overlay([]compare.Side{sideFrom(8), sideFrom(test.secondStart)}, ScaleLinear, KindRate)[0]
		const stepS = 0.63 // The line has 160 steps in about 100 s.
		secondLine := p.Series[len(p.Series)-1].Segments
		if p.X.Label != test.label || math.Abs(secondLine[0].From-test.drawnFrom) > stepS {
			t.Errorf("%s: the second side begins at %v", p.X.Label, secondLine[0].From)
		}
	}
}

// The charts come from the timeline, and the table beside them from totals that are summed separately.
func TestTheCostChartAddsUpToTheCost(t *testing.T) {
	for _, name := range []string{"zookeeper-jdk17", "tomcat-jdk21", "jgrapht-jdk21", "caffeine-jdk21.phases"} {
		run := logged(t, "apps/"+name+".log.gz")
		p, cardsMs := Of(run, ScaleLinear, "cost")[0], *run.Cost.PauseMs
		if got := 10 * area(segmentsNamed(t, p, "scanning all cards")); math.Abs(got/cardsMs-1) > 0.05 {
			t.Errorf("%s: %v ms, want %v", name, got, cardsMs)
		}
	}
	for _, name := range []string{
		"apps/caffeine-jdk21.log.gz",
		"apps/jgrapht-jdk21.log.gz",
		"releases/jdk17.log",
		"releases/jdk27.log",
	} {
		run := logged(t, name)
		panels := Of(run, ScaleLinear, "cost")
		for i, want := range []float64{*run.Cost.ApplicationMs, *run.Cost.WorkersMs} {
			if p := panels[i+1]; want > 0 && math.Abs(1000*area(segmentsNamed(t, p, ""))/want-1) > 0.1 {
				t.Errorf("%s, %s: %v ms, want %v", name, p.Title, 1000*area(segmentsNamed(t, p, "")), want)
			}
		}
	}
}

func TestEveryLineHasAColourOfItsOwn(t *testing.T) {
	for _, workers := range []int{8, 9, 32, 640} {
		var log strings.Builder
		for i := range 2000 {
			log.WriteString(burst(i, i%workers, 500, 500+i))
		}
		p := Of(runOf(t, strings.NewReader(log.String())), ScaleLinear, "rate")[0]
		colours := map[Colour]bool{}
		for _, entry := range p.Legend() {
			colours[entry.Pen.Colour] = true
		}
		if len(colours) != len(p.Legend()) || len(colours) < 8 {
			t.Errorf("%d workers: %d colours for %d lines", workers, len(colours), len(p.Legend()))
		}
	}
}

func TestAThingHasOneColourAndNoneIsAWorkers(t *testing.T) {
	distance := func(a, b uint32) float64 {
		channel := func(shift int) float64 { return float64(a>>shift&0xff) - float64(b>>shift&0xff) }
		return math.Hypot(channel(0), math.Hypot(channel(8), channel(16)))
	}
	colours := map[string]Colour{}
	for _, name := range []string{
		"causes/many-workers-jdk17.log.gz",
		"causes/pinned-jdk21.log.gz",
		"scenarios/jdk21-h2-small-young.log",
		"releases/jdk27.log",
	} {
		for _, p := range Of(logged(t, name), ScaleLinear, append(slices.Clone(KindsOverTime), KindDistribution)...) {
			for _, s := range p.Series {
				thing := cmp.Or(s.Name, p.Title)
				if colour, isSeen := colours[thing]; isSeen && colour != s.Pen.Colour {
					t.Errorf("%s has two colours", thing)
				}
				colours[thing] = s.Pen.Colour
			}
		}
	}
	for thing, colour := range colours {
		for id, worker := range workerColours {
			// A zone has the colour of its name.
			if thing != fmt.Sprint("worker ", id) && thing != "green zone" &&
				distance(colour.Light, worker.Light) < 55 {
				t.Errorf("%s looks like worker %d", thing, id)
			}
		}
	}
	if colours["Refinement workers"] != colours["refined by workers"] ||
		colours[pendingCardsName] != colours["when a pause began"] ||
		len(colours) < 30 {
		t.Error(colours)
	}
}

// These logs have no phase rows, so pending cards are all that they show of the cost.
func TestAnOverlayShowsTheCostOfPendingCards(t *testing.T) {
	run := logged(t, "apps/caffeine-jdk21.log.gz")
	p := Drawn(Overlay([]compare.Side{{Label: "a", Runs: []*result.Run{run}}}, ScaleLinear, KindCost))[1]
	line := segmentsNamed(t, p, "a")
	share := area(line) / (line[len(line)-1].To - line[0].From) / 100
	want := *run.Cost.StoppedShare
	if !strings.Contains(p.Title, "not yet refined") || math.Abs(share/want-1) > 0.1 {
		t.Errorf("%s: %v of the time, want %v", p.Title, share, want)
	}
}

func TestTheCPUChartAddsUpToTheSamples(t *testing.T) {
	var log strings.Builder
	log.WriteString("[0.000s][trace][gc,refine] Activated worker 0, current: 9\n")
	for s := range 11 { // each second, 250 ms running and 500 ms waiting
		const line = "[%d.000s][info][g1refine] Sampled by g1refine: "
		fmt.Fprintf(&log, line+"thread 7 cpu %d.000ms wait %d.000ms name G1 Refine#0\n", s, 250*s, 500*s)
		fmt.Fprintf(&log, line+"process cpu %d.000ms, pause threads cpu 0.000ms wait 0.000ms, "+
			"throttled 0.000ms, cpus 2.00\n", s, 1500*s)
	}
	log.WriteString("[10.000s][trace][gc,refine] Deactivated worker 0, cards: 1, refined 500, rate 5.00c/ms\n")
	p := Of(runOf(t, strings.NewReader(log.String())), ScaleLinear, "cpu")[0]
	for name, want := range map[string]float64{
		"refinement workers running": 2.5,
		"refinement workers waiting": 5,
		"whole process":              15,
		"CPUs available":             20,
	} {
		if got := area(segmentsNamed(t, p, name)); math.Abs(got-want) > want/100 {
			t.Errorf("%s: %v CPU seconds, want %v", name, got, want)
		}
	}
}

func TestThePredictionChartHasBothTimes(t *testing.T) {
	const log = `[1.000s] Concurrent refinement: wanted 0, cards: 9, predicted: 99, time: 5000.00ms
[2.000s] GC(0) GC refinement: goal: 9 + 0 / 2.00ms, actual: 9 / 1.00ms,
[2.000s] GC(0) Pause Young 9M->1M(9M) 100.000ms
`
	p := Of(runOf(t, strings.NewReader(log)), ScaleLinear, KindPrediction)[0]
	predicted, actual := segmentsNamed(t, p, "predicted by G1")[0], segmentsNamed(t, p, "actual")[0]
	// The pause began at 1.9 s.
	if predicted.Value != 5000 || actual.Value != 900 {
		t.Error(predicted, actual)
	}
}

func TestAnOldReleaseIsNotAskedForLinesThatItLacks(t *testing.T) {
	for _, p := range Of(logged(t, "releases/jdk11.log"), ScaleLinear, "balance", "prediction") {
		if !strings.HasPrefix(p.Missing.Reason, "Before JDK") || p.Missing.Need != "" {
			t.Errorf("%s: %+v", p.Title, p.Missing)
		}
	}
}

// Each second, the application allocates 100 MB, and a pause frees 90 MB of that.
func TestTheHeapChartHasOccupancyAndAllocation(t *testing.T) {
	var log strings.Builder
	for i := range 10 {
		const line = "[%d.000s] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) %dM->%dM(512M) 1.000ms\n"
		fmt.Fprintf(&log, line, i+1, i, 100+10*i, 10+10*i)
	}
	panels := Of(runOf(t, strings.NewReader(log.String())), ScaleLinear, KindHeap)
	before, after := segmentsNamed(t, panels[0], "before a pause"), segmentsNamed(t, panels[0], "after a pause")
	if len(before) != 10 || before[3].Value != 130 || after[3].Value != 40 || after[3].GCID.Value != 3 {
		t.Errorf("the heap is %+v before the pauses, and %+v after", before, after)
	}
	if size := segmentsNamed(t, panels[0], "size of the heap"); len(size) != 1 || size[0].Value != 512 {
		t.Errorf("the heap's size is %+v", size)
	}
	// Nine intervals lie between the ten pauses.
	if mb := area(segmentsNamed(t, panels[1], "")); math.Abs(mb-900) > 9 {
		t.Errorf("the allocation rate adds up to %v MB, want 900", mb)
	}
}

func TestAFullGCFillsTheChartOfTimeInPauses(t *testing.T) {
	p := Of(runOf(t, strings.NewReader(`[1.000s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 10.000ms
[2.000s] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 10.000ms
[8.000s] GC(2) Pause Full (System.gc()) 9M->1M(9M) 5000.000ms
[9.000s] GC(3) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 10.000ms
`)), ScaleLinear, KindCost)[0]
	bars := segmentsNamed(t, p, "all GC pauses")
	during := slices.IndexFunc(bars, func(s Segment) bool { return s.From <= 5 && 5 < s.To })
	if during < 0 || bars[during].Value < 80 {
		t.Errorf("at 5 s the application is stopped, but the bars are %+v", bars)
	}
}

// One burst in five is very fast, but refines only one card.
func TestTheSpreadOfRatesIsWeightedByCards(t *testing.T) {
	var log strings.Builder
	for i := range 1000 {
		cards, rate := 500, 400+i%3*100
		if i%5 == 0 {
			cards, rate = 1, 20_000
		}
		log.WriteString(burst(i, 0, cards, rate))
	}
	p := Of(runOf(t, strings.NewReader(log.String())), ScaleLinear, KindDistribution)[0]
	if box := p.Series[0].Segments[0]; math.Abs(box.Low-400) > 4 || math.Abs(box.High-600) > 6 {
		t.Errorf("the box is %+v, want 400 to 600", box)
	}
	if median := segmentsNamed(t, p, "median")[0].Value; math.Abs(median-500) > 5 {
		t.Errorf("the median is %v, want 500", median)
	}
}

func TestBarsThatTouchMakeOneOutline(t *testing.T) {
	p := &Panel{X: Axis{To: 8}}
	p.add(Series{Shape: Bars, Segments: []Segment{
		{From: 0, To: 1, Value: 1}, {From: 1, To: 2, Value: 2}, {From: 6, To: 6, Value: 4},
	}})
	got := Frame{panel: p, Top: 4}.Outlines(p.Layers()[0], Point{X: 0.125})
	want := [][]Point{
		{{0, 0}, {0, 0.25}, {0.125, 0.25}, {0.125, 0.5}, {0.25, 0.5}, {0.25, 0}},
		{{0.6875, 0}, {0.6875, 1}, {0.8125, 1}, {0.8125, 0}}, // It is widened around 6/8.
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Worker 0 is busy for 1 ms of each second: 500 cards at 500 cards/ms.
func TestALaneShowsTheShareOfTimeThatAWorkerWasBusy(t *testing.T) {
	p := Of(runOf(t, spansAt(100, func(int) int { return 500 })), ScaleLinear, KindTimeline)[0]
	if busyMs := 10 * area(segmentsNamed(t, p, "worker 0")); math.Abs(busyMs-100) > 1 {
		t.Errorf("the bars add up to %v ms, want 100", busyMs)
	}
}

func TestADotsAreaFollowsItsCards(t *testing.T) {
	var log strings.Builder
	for i := range 100 {
		log.WriteString(burst(i, 0, []int{4000, 1000}[i%2], 500))
	}
	widths := map[float64]float64{}
	for _, s := range Of(runOf(t, strings.NewReader(log.String())), ScaleLinear, KindRate)[0].Series {
		if s.Shape == Dots {
			widths[s.Segments[0].Cards] = s.Pen.Width
		}
	}
	if len(widths) != 2 || math.Abs(widths[4000]/widths[1000]-2) > 0.01 {
		t.Errorf("four times the cards must give twice the width, but the widths are %v", widths)
	}
}

func TestTheViewOfAPauseStartsBeforeThePreviousOne(t *testing.T) {
	pause := &result.Pause{TimeS: new(10.0), Ms: 100, Before: &result.Interval{Ms: new(1850.0)}}
	// The view has the pause, the 1,850 ms before it, half a pause more, and a twentieth of all that after it.
	if from, to := Around(&result.Run{}, pause); math.Abs(from-8)+math.Abs(to-10.1) > 1e-9 {
		t.Errorf("the view is from %v s to %v s, want 8 to 10.1", from, to)
	}
}
