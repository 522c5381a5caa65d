package refine_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

var wrappers = []func(random *rand.Rand, line string) string{
	func(_ *rand.Rand, line string) string { return line + "\n" },
	func(_ *rand.Rand, line string) string { return strings.TrimRight(line, " ") + "\r\n\r\n" },
	func(r *rand.Rand, line string) string {
		return fmt.Sprintf("Mar 05 09:00:%02d db-7 java[812]: %s\n", r.IntN(60), line)
	},
	func(r *rand.Rand, line string) string {
		return fmt.Sprintf("[2026-03-05T09:00:00.%03dZ] > %s\n", r.IntN(1000), line)
	},
	func(_ *rand.Rand, line string) string { return "\x1b[36mapp-1  | \x1b[0m" + line + "\n" },
	func(r *rand.Rand, line string) string { return fmt.Sprintf("%x: %s\n", r.Uint64(), line) },
	func(_ *rand.Rand, line string) string {
		quoted, _ := json.Marshal(line + "\n")
		return `{"log":` + string(quoted) + `,"stream":"stdout"}` + "\n"
	},
	func(r *rand.Rand, line string) string {
		cut := r.IntN(len(line) + 1)
		return "2026-03-05T09:00:00Z stdout P " + line[:cut] + "\n2026-03-05T09:00:00Z stdout F " + line[cut:] + "\n"
	},
}

var encoders = []func(data []byte) ([]byte, error){
	func(data []byte) ([]byte, error) { return data, nil },
	func(data []byte) ([]byte, error) { return append([]byte("\xef\xbb\xbf"), data...), nil },
	unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes,
	unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes,
}

var compressors = []func(data []byte) ([]byte, error){
	func(data []byte) ([]byte, error) { return data, nil },
	func(data []byte) ([]byte, error) { return zstd.EncodeTo(nil, data), nil },
	func(data []byte) ([]byte, error) {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, err := w.Write(data)
		err = errors.Join(err, w.Close())
		return b.Bytes(), err
	},
}

// writeDisguised writes lines as a rotated set, cut at random, whose ring starts anywhere.
func writeDisguised(t *testing.T, random *rand.Rand, lines []string, dir string) {
	t.Helper()
	cuts := []int{0, len(lines)}
	for range random.IntN(5) {
		cuts = append(
			cuts,
			random.IntN([]int{30, len(lines), len(lines)}[random.IntN(3)]),
			len(lines)-random.IntN(10)*random.IntN(2),
		)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	wrapper, pieces, ringStart := wrappers[random.IntN(len(wrappers))], len(cuts)-1, random.IntN(10)
	for i := range pieces {
		var text []byte
		for _, line := range lines[cuts[i]:cuts[i+1]] {
			text = append(text, wrapper(random, line)...)
		}
		name := "gc.log"
		if i < pieces-1 {
			name += fmt.Sprintf(".%d", (i+ringStart)%(pieces-1))
		}
		encoded, encodeErr := encoders[random.IntN(len(encoders))](text)
		data, err := compressors[random.IntN(len(compressors))](encoded)
		err = errors.Join(encodeErr, err, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestDisguisesLeaveTheResultUnchanged(t *testing.T) {
	ignorePlaces := cmp.Options{
		cmpopts.IgnoreFields(result.Run{}, "Sources", "Origin"), cmpopts.IgnoreFields(result.Finding{}, "Path", "Line"),
		cmpopts.IgnoreFields(result.Pause{}, "Path", "Line"),
		// A piece that has nothing but the header's few lines about the heap cannot be placed, so those may be lost.
		cmpopts.IgnoreFields(result.Pauses{}, "RegionMB", "HeapPreTouched"),
	}
	for i, name := range []string{
		"one-run/decorators/default.log", "one-run/decorators/time.log", "one-run/decorators/uptimenanos.log",
		"scenarios/jdk17-one-worker.log", "awkward/decimal-comma-jdk27.log", "releases/jdk09.log",
		"awkward/selector-trace-jdk21.log",
	} {
		want := analyzePaths(t, logs+name)
		lines := strings.Split(strings.TrimSuffix(testLog(t, name), "\n"), "\n")
		for seed := range uint64(disguisesPerLog) {
			dir := t.TempDir()
			writeDisguised(t, rand.New(rand.NewPCG(uint64(i), seed)), lines, dir)
			got := analyzePaths(t, dir)
			if diff := cmp.Diff(want.Runs, got.Runs, ignorePlaces); diff != "" || len(got.Warnings) > 0 {
				t.Errorf(
					"%s, seed %d: %d runs, %v, from %+v\n%.1500s",
					name,
					seed,
					len(got.Runs),
					got.Warnings,
					got.Inputs,
					diff,
				)
			}
		}
	}
}

const disguisesPerLog = 15

func TestResultsDoNotDependOnJobs(t *testing.T) {
	var want []byte
	for _, jobs := range []int{1, 2, 7} {
		listing, err := input.List(
			t.Context(),
			[]string{logs + "awkward", logs + "tests", logs + "releases"},
			input.Options{},
		)
		if err != nil {
			t.Fatal(err)
		}
		res, err := refine.AnalyzeListing(t.Context(), listing, refine.Options{Jobs: jobs})
		listing.Close()
		got, jsonErr := json.Marshal(res)
		if want == nil {
			want = got
		}
		if !bytes.Equal(got, want) || err != nil || jsonErr != nil {
			t.Errorf("%d jobs give other bytes: %v %v", jobs, err, jsonErr)
		}
	}
}

func TestLookingAtAResultChangesNothing(t *testing.T) {
	text := testLog(t, "scenarios/jdk21-h2-small-young.log")
	opts := refine.Options{Timelines: 1}
	a := refine.NewAnalyzer(opts)
	for piece := range slices.Chunk(strings.SplitAfter(text, "\n"), 97) {
		if err := a.Read(t.Context(), "gc.log", strings.NewReader(strings.Join(piece, ""))); err != nil {
			t.Fatal(err)
		}
		a.Result()
	}
	if diff := cmp.Diff(
		analyzeWith(t, text, opts),
		a.Result(),
		cmpopts.IgnoreFields(result.Finding{}, "Line"),
		cmpopts.IgnoreFields(result.Pause{}, "Line"),
	); diff != "" {
		t.Error(diff)
	}
}

func TestNothingIsAllocatedPerLine(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("a build with the race detector allocates where others do not")
	}
	allocations := func(seconds int) (count uint64, lines int64) {
		text := new(synthetic).header("21", 8, 8).repeat(seconds, calm).String()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		res := analyzeWith(t, text, refine.Options{Jobs: 1, Timelines: 1})
		runtime.ReadMemStats(&after)
		return after.Mallocs - before.Mallocs, res.Inputs[0].Lines
	}
	few, fewLines := allocations(5000)
	many, manyLines := allocations(50_000)
	if perLine := (float64(many) - float64(few)) / float64(manyLines-fewLines); perLine > 0.005 {
		t.Errorf("%d allocations for %d lines, and %d for %d", few, fewLines, many, manyLines)
	}
}

func TestASpikeSurvivesInTheTimeline(t *testing.T) {
	spike := calm
	spike.rate, spike.costMs = 9000, 400
	text := new(synthetic).header("21", 8, 8).repeat(20_000, calm).repeat(1, spike).repeat(20_000, calm).String()
	timeline := onlyRun(t, analyzeWith(t, text, refine.Options{Timelines: 1})).Timeline
	at := int((20_001 - timeline.StartS) / timeline.StepS)
	if timeline.Len > 640 || timeline.Workers[0].Rate[at].Max != 9000 || timeline.PendingCardsMs[at].Max != 400 {
		t.Errorf("%d buckets; bucket %d has %+v", timeline.Len, at, timeline.Workers[0].Rate[at])
	}
}

func BenchmarkAnalyzer(b *testing.B) {
	for name, text := range map[string]string{
		"one long run":    new(synthetic).header("21", 8, 8).repeat(20_000, calm).String(),
		"busy short runs": strings.Repeat(without(testLog(b, "releases/jdk17-with-8277814.log"), "gc,phases"), 40),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				analyzeWith(b, text, refine.Options{Jobs: 1})
			}
		})
	}
}
