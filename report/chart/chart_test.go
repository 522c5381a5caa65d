package chart

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

var kinds = strings.Fields("rate cost heap timeline backlog balance distribution pauses cpu prediction overview")

func runOf(tb testing.TB, text string) *result.Run {
	tb.Helper()
	a := refine.NewAnalyzer(refine.Options{Timelines: 1})
	if err := a.Read(tb.Context(), "gc.log", strings.NewReader(text)); err != nil {
		tb.Fatal(err)
	}
	if runs := a.Result().Runs; len(runs) > 0 {
		return runs[0]
	}
	return nil
}

// burst returns the lines of one burst of work, of 500 cards.
func burst(second, worker, rate int) string {
	return fmt.Sprintf("[%d.000s] Activated worker %d, current: 9\n", second, worker) +
		fmt.Sprintf("[%d.900s] Deactivated worker %d, cards: 1, refined 500, rate %d.00c/ms\n", second, worker, rate)
}

func logged(tb testing.TB, name string) *result.Run {
	tb.Helper()
	data, err := os.ReadFile("../../testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return runOf(tb, string(data))
}

func drawn(tb testing.TB, opts Options, runs ...*result.Run) string {
	tb.Helper()
	var subjects []Subject
	for _, run := range runs {
		subjects = append(subjects, Subject{Run: run})
	}
	var out bytes.Buffer
	if err := Write(&out, subjects, opts); err != nil {
		tb.Fatal(err)
	}
	if opts.Format == "svg" && (strings.Contains(out.String(), "NaN") || strings.Contains(out.String(), "Inf")) {
		tb.Fatalf("%s has a number that is not finite", opts.Kind)
	}
	return out.String()
}

func TestAChartThatALogLacksGivesWayToOneThatItHas(t *testing.T) {
	for _, test := range []struct{ log, kind, title, reason string }{
		{"releases/jdk21.log", "rate", "Refinement rate", ""},
		{"releases/jdk21.log", "heap", "Allocation rate", ""},
		{"releases/jdk26.log", "timeline", "When the refinement workers ran", ""},
		{"releases/jdk09.log", "balance", "Estimated refinement rate", "Before JDK 15"},
		{"releases/jdk21.log", "cpu", "Refinement rate", "A recording"},
		{"scenarios/jdk21-quiet.log", "rate", "Time in GC pauses", "refined no cards"},
		{"awkward/selector-trace-jdk21.log", "balance", "Refinement rate", "-Xlog:gc+refine+stats"},
		{"awkward/selector-debug-jdk21.log", "rate", "Dirty cards not yet refined", "-Xlog:gc+refine*=trace"},
		{"one-run/decorators/none.log", "overview", "Spread of the refinement rate", "no time"},
	} {
		var warnings string
		opts := Options{Kind: test.kind, Format: "svg", Warn: func(message string) { warnings += message }}
		if svg := drawn(t, opts, logged(t, test.log)); !strings.Contains(svg, ">"+test.title+"<") {
			t.Errorf("%s, %s: there is no chart %q", test.log, test.kind, test.title)
		}
		if !strings.Contains(warnings, test.reason) || (test.reason == "") != (warnings == "") {
			t.Errorf("%s, %s: the warnings are %q, want %q", test.log, test.kind, warnings, test.reason)
		}
	}
}

func TestAPNGKeepsItsColours(t *testing.T) {
	var manyWorkers strings.Builder
	for i := range 2000 {
		manyWorkers.WriteString(burst(i, i%32, 500+i*i%700))
	}
	// One rasterizer draws them all, as in a batch.
	r := newRasterizer()
	for name, test := range map[string]struct {
		run  *result.Run
		kind string
	}{
		"overview":     {logged(t, "releases/jdk17.log"), "overview"},
		"four workers": {logged(t, "releases/jdk21.log"), "rate"},
		"32 workers":   {runOf(t, manyWorkers.String()), "rate"},
	} {
		opts := Options{Kind: test.kind}
		exact := r.draw(&picture{sections: opts.sections(groupIntoSides([]Subject{{Run: test.run}}, false))})
		var file bytes.Buffer
		if err := r.encoder.encode(&file, exact); err != nil {
			t.Fatal(err)
		}
		decoded, err := png.Decode(&file)
		if err != nil || decoded.Bounds() != exact.Bounds() {
			t.Fatalf("%s: the PNG is broken: %v", name, err)
		}
		// A channel has 255 levels. An area must be as good as exact, and no pixel may be far off.
		mean, worst := colourErrors(exact, decoded)
		t.Logf("%s: %.1f levels off on average, and %.0f at worst", name, mean, worst)
		if mean > 5 || worst > 48 {
			t.Errorf("%s: the drawn pixels are %.1f levels off on average, and %.0f at worst", name, mean, worst)
		}
	}
}

// colourErrors compares the pixels that are not white in both images, by the channel that differs most.
func colourErrors(exact *image.RGBA, other image.Image) (mean, worst float64) {
	var sum, count float64
	for y := range exact.Rect.Dy() {
		for x := range exact.Rect.Dx() {
			a, b := exact.RGBAAt(x, y), color.RGBAModel.Convert(other.At(x, y)).(color.RGBA)
			if a == b && a == (color.RGBA{R: 0xFF, G: 0xFF, B: 0xFF, A: 0xFF}) {
				continue
			}
			distance := func(a, b uint8) float64 { return math.Abs(float64(a) - float64(b)) }
			off := max(distance(a.R, b.R), distance(a.G, b.G), distance(a.B, b.B))
			sum += off
			count++
			worst = max(worst, off)
		}
	}
	return sum / count, worst
}

func BenchmarkPNG(b *testing.B) {
	subjects := []Subject{{Run: logged(b, "releases/jdk21.log")}}
	for b.Loop() {
		if err := Write(io.Discard, subjects, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestFormatsAndLabels(t *testing.T) {
	run := logged(t, "releases/jdk17.log")
	svg := drawn(t, Options{Format: "svg"}, run)
	for _, label := range []string{"Estimated refinement rate", "cards/ms", "time since the JVM started (s)", "1,000"} {
		if !strings.Contains(svg, ">"+label+"<") {
			t.Errorf("no label %q", label)
		}
	}
	picture := drawn(t, Options{Format: "png"}, run)
	if _, err := png.Decode(strings.NewReader(picture)); err != nil {
		t.Error("the PNG is broken:", err)
	}
	drawn(t, Options{Kind: "cost"}, run) // This leaves other pixels in the buffers that are reused.
	if picture != drawn(t, Options{Format: "png"}, run) {
		t.Error("the same run gives another PNG the second time")
	}
	if !strings.HasPrefix(drawn(t, Options{Kind: "overview", Format: "pdf"}, run), "%PDF") {
		t.Error("not a PDF")
	}
}

// Worker 0 is #0072b2, and its dots are that colour, faint. A PDF gives colours as parts of 1.
func TestFaintColoursKeepTheirHueInAPDF(t *testing.T) {
	pdf := drawn(t, Options{Format: "pdf"}, logged(t, "releases/jdk21.log"))
	_, stream, _ := strings.Cut(pdf, "stream\n")
	inflated, err := zlib.NewReader(strings.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	page, _ := io.ReadAll(inflated)
	blues := regexp.MustCompile(`0\.000 0\.[14]\d+ 0\.[26]\d+ rg`).FindAllString(string(page), -1)
	if !slices.Equal(slices.Compact(blues), []string{"0.000 0.447 0.698 rg"}) {
		t.Error("the blues are", blues)
	}
}

func TestAnOverlayNamesOnlyWhatIsKnownToDiffer(t *testing.T) {
	const recorded = "Recorded by g1refine: MaxGCPauseMillis=200\n"
	plain := runOf(t, recorded+burst(1, 0, 5))
	deduplicating := runOf(t, recorded+"Recorded by g1refine: UseStringDeduplication=true\n"+burst(1, 0, 5))
	deduplicating.Number = 2
	opts := Options{Format: "svg", Overlay: true}

	svg := drawn(t, opts, plain, deduplicating)
	if !strings.Contains(svg, "UseStringDeduplication: not set vs true.") || strings.Contains(svg, "MaxGC") {
		t.Error("a flag that only one side sets is not named, or one that both set is")
	}
	svg = drawn(t, opts, logged(t, "releases/jdk11.log"), logged(t, "releases/jdk17.log"), deduplicating)
	if strings.Contains(svg, "Dedup") || strings.Contains(svg, "CPUs:") {
		t.Error("what a log does not say counts as a difference")
	}
}

func TestALogScaleSpacesRatiosEvenly(t *testing.T) {
	var log strings.Builder
	for i, rate := range []int{10, 100, 1000, 10_000} {
		log.WriteString(burst(i, 0, rate))
	}
	svg := drawn(t, Options{Format: "svg", LogScale: true}, runOf(t, log.String()))
	heightOf := func(label string) (y float64) {
		match := regexp.MustCompile(`y="([-\d.]+)"[^>]*>` + label + `<`).FindStringSubmatch(svg)
		if match == nil {
			t.Fatal("no label", label)
		}
		y, _ = strconv.ParseFloat(match[1], 64)
		return y
	}
	low, high := heightOf("10")-heightOf("100"), heightOf("1,000")-heightOf("10,000")
	if low < 50 || math.Abs(low-high) > 0.1 {
		t.Errorf("the decades take %v and %v points", low, high)
	}
}

func TestAnOverlaySaysWhenRatesAreUnlike(t *testing.T) {
	runs := []*result.Run{
		logged(t, "releases/jdk11.log"),
		logged(t, "releases/jdk27.log"),
		logged(t, "one-run/decorators/none.log"),
	}
	for _, kind := range kinds {
		svg := drawn(t, Options{Kind: kind, Format: "svg", Overlay: true}, runs...)
		if kind != "timeline" && !strings.Contains(svg, "cannot be compared") {
			t.Errorf("%s does not say so", kind)
		}
	}
}

// The plotting library hangs or panics on some ranges, so no log may lead to one.
func FuzzCharts(f *testing.F) {
	const largest = "18446744073709551614"
	f.Add("[1.000s] Deactivated worker 4095, cards: " + largest + ", refined " + largest + ", rate 0.000000001c/ms\n")
	f.Add(`[0.000s] Updated Refinement Zones: green: 0, yellow: 0, red: 0
[999999999.000s] GC(1) Pause Remark 0M->0M(0M) 99999999999999.000ms
`)
	f.Add(`[4000000000000000000ns] Version: 1 (release)
[4000000000000000001ns] Concurrent refinement: wanted ` + largest + `, cards: 0, predicted: 0, time: -nanms
`)
	f.Fuzz(func(t *testing.T, text string) {
		if run := runOf(t, text); run != nil {
			for _, kind := range kinds {
				run.JDK, run.Build, run.Origin = nil, nil, nil // free text may spell NaN
				drawn(t, Options{Kind: kind, Format: "svg", Overlay: kind == "pauses" || kind == "cost"}, run)
				drawn(t, Options{Kind: kind, Format: "svg", Overlay: kind == "rate", LogScale: true}, run)
			}
		}
	})
}
