package chart

import (
	"bytes"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

var kinds = []Kind{Rate, Timeline, Backlog, Balance, Distribution, Pauses, CPU, Prediction, Overview}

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
	if opts.Format == SVG && (strings.Contains(out.String(), "NaN") || strings.Contains(out.String(), "Inf")) {
		tb.Fatalf("%s has a number that is not finite", opts.Kind)
	}
	return out.String()
}

func TestEachKindDrawsOrSaysWhatIsNotLogged(t *testing.T) {
	for name, notes := range map[string]map[Kind]string{
		"releases/jdk09.log":               {Balance: "before JDK 15"},
		"releases/jdk17.log":               nil,
		"releases/jdk21.log":               nil,
		"releases/jdk26.log":               nil,
		"scenarios/jdk21-quiet.log":        {Rate: "No work", Distribution: "No work"},
		"awkward/selector-trace-jdk21.log": {Balance: "gc+refine+stats", Pauses: "Not logged"},
		"one-run/decorators/none.log":      {Rate: "no time", Timeline: "no time", Backlog: "no time", Balance: "no time", Pauses: "no time"},
	} {
		run := logged(t, name)
		for _, kind := range kinds {
			svg := drawn(t, Options{Kind: kind, Format: SVG}, run)
			isOptional := kind == Overview || kind == CPU || kind == Prediction
			if note := kind.panelsOf(run)[0].Note; !isOptional && ((note == "") != (notes[kind] == "") || !strings.Contains(svg, notes[kind])) {
				t.Errorf("%s, %s: the note is %q", name, kind, note)
			}
		}
	}
}

func TestFormatsAndLabels(t *testing.T) {
	run := logged(t, "releases/jdk17.log")
	svg := drawn(t, Options{Kind: Rate, Format: SVG}, run)
	for _, label := range []string{"cards/ms, estimated", "uptime, s", "worker 3", "paused", "1,000"} {
		if !strings.Contains(svg, ">"+label+"<") {
			t.Errorf("no label %q", label)
		}
	}
	picture := drawn(t, Options{Kind: Rate, Format: PNG}, run)
	if _, err := png.Decode(strings.NewReader(picture)); err != nil || picture != drawn(t, Options{Kind: Rate, Format: PNG}, run) {
		t.Error("the PNG is broken, or differs from run to run:", err)
	}
	if !strings.HasPrefix(drawn(t, Options{Kind: Overview, Format: PDF}, run), "%PDF") {
		t.Error("not a PDF")
	}
}

func TestAnOverlaySaysWhenRatesAreUnlike(t *testing.T) {
	runs := []*result.Run{logged(t, "releases/jdk11.log"), logged(t, "releases/jdk27.log"), logged(t, "one-run/decorators/none.log")}
	for _, kind := range kinds {
		if svg := drawn(t, Options{Kind: kind, Format: SVG, Overlay: true}, runs...); kind != Timeline && !strings.Contains(svg, "not like for like") {
			t.Errorf("%s does not say so", kind)
		}
	}
}

// The plotting library hangs or panics on some ranges, so no log may lead to one.
func FuzzCharts(f *testing.F) {
	f.Add("[1.000s] Deactivated worker 4095, cards: 18446744073709551614, refined 18446744073709551614, rate 0.000000001c/ms\n")
	f.Add("[0.000s] Updated Refinement Zones: green: 0, yellow: 0, red: 0\n[999999999.000s] GC(1) Pause Remark 0M->0M(0M) 99999999999999.000ms\n")
	f.Add("[4000000000000000000ns] Version: 1 (release)\n[4000000000000000001ns] Concurrent refinement: wanted 18446744073709551614, cards: 0, predicted: 0, time: -nanms\n")
	f.Fuzz(func(t *testing.T, text string) {
		if run := runOf(t, text); run != nil {
			for _, kind := range kinds {
				run.JDK, run.Build, run.Origin = nil, nil, nil // free text may spell NaN
				drawn(t, Options{Kind: kind, Format: SVG, Overlay: kind == Pauses}, run)
			}
		}
	})
}
