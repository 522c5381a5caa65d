package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// analyzed returns the result of a log that holds some copies of a file in testdata, each as another JVM.
func analyzed(tb testing.TB, name string, copies int, opts refine.Options) *result.Result {
	tb.Helper()
	data, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	var stream bytes.Buffer
	for i := range copies { // a pid makes each copy another JVM's
		stream.Write(bytes.ReplaceAll(data, []byte("s]["), []byte("s]["+strconv.Itoa(100+i)+"][")))
	}
	a := refine.NewAnalyzer(opts)
	if err := a.Read(tb.Context(), "gc.log", &stream); err != nil {
		tb.Fatal(err)
	}
	return a.Result()
}

func TestNumbersAreWrittenAsStrconvWould(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 50_000 {
		n := random.Int64N(1 << random.IntN(45))
		for got, want := range map[string]string{
			"u" + string(appendUint(nil, uint64(n))):           "u" + strconv.FormatInt(n, 10),
			"t" + string(appendThousandths(nil, -n)):           "t" + strconv.FormatFloat(float64(-n)/1e3, 'f', -1, 64),
			"s" + string(appendSeconds(nil, time.Duration(n))): "s" + strconv.FormatFloat(float64(n)/1e9, 'f', -1, 64),
		} {
			if got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func FuzzJSONString(f *testing.F) {
	f.Add("a\"b\\c\x1b\u009b\xff日本")
	f.Fuzz(func(t *testing.T, text string) {
		var got string
		if err := json.Unmarshal(appendJSONString(nil, []byte(text)), &got); err != nil || got != string([]rune(text)) {
			t.Errorf("%q came back as %q: %v", text, got, err)
		}
	})
}

func TestJSONInPartsEqualsJSONAtOnce(t *testing.T) {
	for _, runs := range []int{0, 1, 3} {
		res := analyzed(t, "awkward/selector-debug-jdk21.log", runs, refine.Options{})
		var got, want bytes.Buffer
		if err := Summary(&got, res, Style{Format: JSON}); err != nil {
			t.Fatal(err)
		}
		if err := newJSONEncoder(&want).Encode(res); err != nil {
			t.Fatal(err)
		}
		if len(res.Runs) != runs || got.String() != want.String() {
			t.Errorf("%d runs gave %d bytes, want %d", len(res.Runs), got.Len(), want.Len())
		}
	}
}

func TestFormulasAreNeutralised(t *testing.T) {
	for text, want := range map[string]string{
		"=1": "'=1", "+1": "'+1", "-1+2": "'-1+2", "@a": "'@a", "\t=1": `'\t=1`, "-": "-", "a=1": "a=1",
	} {
		if got := textCell(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func summaryOf(t *testing.T, res *result.Result, style Style) string {
	t.Helper()
	var text strings.Builder
	if err := Summary(&text, res, style); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestColourOnlyWhenAsked(t *testing.T) {
	res := analyzed(t, "releases/jdk21.log", 1, refine.Options{})
	coloured := summaryOf(t, res, Style{Format: Text, Colour: true})
	if !strings.Contains(coloured, "\x1b[1;33mNeeds attention:\x1b[0m") {
		t.Error(coloured)
	}
	withoutColour := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "")
	if plain := summaryOf(t, res, Style{Format: Text}); plain != withoutColour {
		t.Errorf("colour changes the text:\n%s\n%s", plain, withoutColour)
	}
}

func TestTheLiveScreenFitsItsTerminal(t *testing.T) {
	once := analyzed(t, "releases/jdk21.log", 1, refine.Options{})
	twice := analyzed(t, "releases/jdk21.log", 2, refine.Options{})
	var live Live
	live.Screen("gc.log", once, 80, 24, false)
	live.Screen("gc.log", once, 80, 24, false)
	lines := live.Screen("gc.log", twice, 80, 24, false)
	for _, line := range lines {
		if widthOf(line) > 80 {
			t.Errorf("%q is too wide", line)
		}
	}
	// Worker 0 refines 368,362 cards in each copy. It has the highest rate, with an interval of no work between.
	screen := strings.Join(lines, "\n")
	hasWorker0 := strings.Contains(screen, "736,724  368,362   555  555") && strings.Contains(screen, "█·█")
	if len(lines) > 23 || !hasWorker0 {
		t.Error(screen)
	}
}

func BenchmarkEvents(b *testing.B) {
	for _, format := range []Format{NDJSON, CSV, Trace} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				w, err := NewEventWriter(io.Discard, format)
				if err != nil {
					b.Fatal(err)
				}
				analyzed(b, "releases/jdk17-with-8277814.log", 20, refine.Options{Observer: w})
				if err := w.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestOnlyARunAmongSeveralIsNumbered(t *testing.T) {
	for copies, isNumbered := range map[int]bool{1: false, 2: true} {
		res := analyzed(t, "awkward/selector-debug-jdk21.log", copies, refine.Options{})
		if text := summaryOf(t, res, Style{Format: Text}); strings.HasPrefix(text, "Run 1: ") != isNumbered {
			t.Errorf("%d runs:\n%s", copies, text)
		}
	}
}

func TestTextFitsANarrowTerminal(t *testing.T) {
	res := analyzed(t, "releases/jdk21.log", 1, refine.Options{})
	for _, width := range []int{1, 72, 80, 300} {
		widest := 0
		for line := range strings.Lines(summaryOf(t, res, Style{Format: Text, Width: width, Details: true})) {
			widest = max(widest, widthOf(strings.TrimSuffix(line, "\n")))
		}
		if width > 1 && (widest > min(width, pageWidth) || widest < min(width, pageWidth)-5) {
			t.Errorf("in %d columns, the widest line has %d", width, widest)
		}
	}
}

func TestEventsKeepEveryDigitOfTheLog(t *testing.T) {
	const line = "[1.250s][trace][gc,refine] Deactivated worker 3, cards: 7, refined 123456789012, rate 554.67c/ms\n"
	for format, want := range map[Format][]string{
		NDJSON: {`"time_s":1.25,`, `"worker":3,`, `"refined_cards":123456789012`, `"rate":554.67`},
		CSV:    {",1.25,", ",123456789012,", ",554.67"},
		Trace:  {`"ts":1250000,`, `"refined_cards":123456789012`, `"rate":554.67`},
	} {
		var text strings.Builder
		events, err := NewEventWriter(&text, format)
		if err != nil {
			t.Fatal(err)
		}
		analyzer := refine.NewAnalyzer(refine.Options{Observer: events})
		readErr := analyzer.Read(t.Context(), "gc.log", strings.NewReader(line))
		if err := errors.Join(readErr, events.Close()); err != nil {
			t.Fatal(err)
		}
		for _, part := range want {
			if !strings.Contains(text.String(), part) {
				t.Errorf("no %s in %s", part, &text)
			}
		}
	}
}
