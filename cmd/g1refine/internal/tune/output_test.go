package tune

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func outputOf(text, pattern string) *output {
	o := &output{scorePattern: regexp.MustCompile(pattern)}
	for line := range strings.SplitSeq(text, "\n") {
		o.addLine([]byte(line))
	}
	return o
}

func TestAJMHScoreIsTheGeometricMeanOfTheLastTable(t *testing.T) {
	const head = "# JMH version: 1.37\n# Run complete. Total time: 00:00:01\n" +
		"Benchmark  (size)  Mode  Cnt  Score  Error  Units\n"
	for _, c := range []struct {
		table string
		want  score
	}{
		{
			"A.b  1  thrpt  5  12.500 ±  1.000  ops/s\nA.b:gc.alloc.rate  1  thrpt  5  99.000 ± 1.000  MB/sec",
			score{jmhMean: 12.5, jmhResults: 1, unit: "ops/s"},
		},
		{
			"A.b  1  ss  241,111  ms/op", // one iteration, in a German locale
			score{jmhMean: 241.111, jmhResults: 1, unit: "ms/op", lowerIsBetter: true},
		},
		{
			"A.b  1  avgt  3  2.000 ? 0.1  ns/op\nA.b  2  avgt  3  8.000 ? 0.2 ns/op",
			score{jmhMean: 4, jmhResults: 2, unit: "ns/op", lowerIsBetter: true},
		},
		{
			"A.b  1  thrpt  3  50.000 ± 0.1  ops/s\nA.b  1  avgt  3  2.000 ± 1 s/op", // the root of 50 / 2
			score{jmhMean: 5, jmhResults: 2},
		},
		{
			// Only a result of zero is left out.
			"A.a  1  avgt  3  0.000 ± 1  s/op\nA.b  1  thrpt  3  0.250 ± 1  ops/s\nA.c  1  thrpt  3  16.000 ± 1  ops/s",
			score{jmhMean: 2, jmhResults: 2, unit: "ops/s"},
		},
	} {
		got := *outputOf(head+"A.old  1  avgt  2  1.000  ns/op\n"+head+c.table, "$^").jmhScore()
		got.jmhMean = math.Round(got.jmhMean*1e9) / 1e9
		if got != c.want {
			t.Errorf("%s: %+v, want %+v", c.table, got, c.want)
		}
	}
}

func TestARealJMHTableGivesAScore(t *testing.T) {
	o, err := readOutput("../../../../testdata/tests/jmh/four-benchmarks.txt", nil)
	want := math.Pow(241.111*4207.172*779.839*2516.248, 0.25)
	if got := o.jmhScore(); err != nil || math.Abs(got.jmhMean-want) > 1e-6 || !got.lowerIsBetter {
		t.Errorf("%+v, want %v; %v", got, want, err)
	}
}

func TestTheScoreIsTheFirstGroupOfTheLastMatch(t *testing.T) {
	const text = "ops=1/s\nops=2/s ops=3/s\nPicked up _JAVA_OPTIONS: -Dops=4/s\n" +
		"Picked up JAVA_TOOL_OPTIONS: -Dops=8/s\n" +
		"NOTE: Picked up JDK_JAVA_OPTIONS: -Dops=5/s\nPicked up 6 items\nsaid: Picked up MY_OPTIONS 7 times"
	for pattern, want := range map[string]string{
		`ops=(\d+)(/s)`: "3", `ops=\d+`: "ops=3", `(\d) items`: "6", `(\d) times`: "7",
	} {
		if got := *outputOf(text, pattern).scoreText; got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestOutputKeepsEachCrashOnceAndItsLastFourLinesBesidesStackFrames(t *testing.T) {
	o := outputOf(`ops 41
Exception in thread "a" x.Outer$Broken: "why" not
Exception in thread "b" x.Outer$Broken
java.lang.OutOfMemoryError
	at x.Main.run
	... 3 more

# A fatal error has been detected
attempts   `+strings.Repeat("é", 300), "$^")
	if !slices.Equal(o.crashes, []string{"x.Outer$Broken", "java.lang.OutOfMemoryError", "fatal error"}) {
		t.Errorf("the crashes are %q", o.crashes)
	}
	wantTail := []string{
		`Exception in thread "b" x.Outer$Broken`, "java.lang.OutOfMemoryError", "# A fatal error has been detected",
		"attempts " + strings.Repeat("é", 200-len("attempts ")),
	}
	if !slices.Equal(o.tail, wantTail) {
		t.Errorf("the last lines are %q", o.tail)
	}
}

func TestOnlyTheJVMsOwnWordsReportACrash(t *testing.T) {
	for line, want := range map[string][]string{
		`Exception in thread "Grizzly worker 1" a.Broken`: {"a.Broken"},
		`Exception in thread "" a.Broken`:                 {"a.Broken"},
		`12:00 Exception in thread "main" a.Broken`:       {"a.Broken"},
		"caught java.lang.NoClassDefFoundError":           nil,
		"no fatal error so far":                           nil,
	} {
		if got := outputOf(line, "$^").crashes; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestOutputKeepsAtMostAHundredKindsOfCrash(t *testing.T) {
	o := &output{}
	for i := range 101 {
		o.addLine(fmt.Appendf(nil, `Exception in thread "main" Kind%d`, i))
	}
	if len(o.crashes) != 100 {
		t.Errorf("it kept %d", len(o.crashes))
	}
}

func TestALineIsCutAfterAMegabyte(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output.txt")
	writeFile(t, path, strings.Repeat(" ", 1<<20-2)+"abcd")
	o, err := readOutput(path, nil)
	must(t, err)
	if !slices.Equal(o.tail, []string{"ab", "cd"}) {
		t.Errorf("%q", o.tail)
	}
}

func TestOutputThatCannotBeReadIsAnError(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent")} {
		if _, err := readOutput(path, nil); err == nil {
			t.Errorf("%s was read", path)
		}
	}
}

func TestAllScoresAreReadOneWay(t *testing.T) {
	for texts, want := range map[string]string{
		"12 1e3 -2.5":              "[12 1000 -2.5]",
		"1,234,567.5 1,234 987":    "[1.2345675e+06 1234 987]",
		"12,5 0,125":               "[12.5 0.125]",
		"900,250 1400,250":         "[900.25 1400.25]",
		"900,250 1.400,250 1.400":  "[900.25 1400.25 1400]",
		"12,5 12.5":                "[12.5 12.5]",
		"1.400 1.234,5 -1.234.567": "[1400 1234.5 -1.234567e+06]",
		"1.400 -1,400 999,000.25":  "[1.4 -1400 999000.25]",
		"0,125":                    "[0.125]",
		"1,2345":                   "[1.2345]",
		"1,23":                     "[1.23]",
		"1234,567":                 "[1234.567]",
		"12,5 1,234.5 1,234,567":   "[12.5 1234.5 1.234567e+06]",
		"12,5 1,234,567.5":         "[12.5 1.2345675e+06]",
		"12,5 0.125 1234.567":      "[12.5 0.125 1234.567]",
		"12,5 1.23 1.2345 999.000": "[12.5 1.23 1.2345 999000]",
	} {
		s := newSearch(bench{}, "", 0)
		for text := range strings.FieldsSeq(texts) {
			s.add(s.base, &trial{score: &score{text: text}})
		}
		if got := fmt.Sprint(s.measured(s.base).Score.Values); got != want {
			t.Errorf("%s: %s, want %s", texts, got, want)
		}
	}
	for _, text := range []string{"", "NaN", "Infinity", "-Infinity", "12 ms", "1,2,3"} {
		if s := (&score{text: text}); !math.IsNaN(s.number(s.provesDecimalComma())) {
			t.Errorf("%q is a number", text)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("Benchmark Mode Score\nA.b thrpt 5 12.5 ± 1.0 ops/s\nA.c ss 0.001 s/op\n")
	f.Fuzz(func(t *testing.T, text string) {
		o := outputOf(text, `x(\d)?`)
		if s := o.jmhScore(); len(o.tail) > tailLines || s != nil && math.IsNaN(s.jmhMean) {
			t.Errorf("%+v", o)
		}
	})
}
