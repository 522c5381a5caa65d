package tune

import (
	"math"
	"regexp"
	"strings"
	"testing"
)

func outputOf(text, pattern string) (o output) {
	for line := range strings.Lines(text) {
		o.add(line, regexp.MustCompile(pattern))
	}
	return o
}

func TestJMHScores(t *testing.T) {
	const head = "Benchmark  (size)  Mode  Cnt  Score  Error  Units\n"
	for table, want := range map[string]score{
		"A.b  1  thrpt  5  12.500 ±  1.000  ops/s\nA.b:gc.alloc.rate  1  thrpt  5  99.000 ± 1.000  MB/sec": {12.5, "ops/s", false, 1},
		"A.b  1  ss  241,111  ms/op":                                              {241.111, "ms/op", true, 1}, // one iteration, German locale
		"A.b  1  avgt  2  7.000  ns/op":                                           {7, "ns/op", true, 1},
		"A.b  1  avgt  3  2.000 ? 0.1  ns/op\nA.b  2  avgt  3  8.000 ? NaN ns/op": {4, "ns/op", true, 2},
		"A.b  1  thrpt  3  50.000 ± 0.1  ops/s\nA.b  1  avgt  3  2.000 ± 1 s/op":  {5, "", false, 2},
	} {
		o := outputOf(head+"A.old  1  avgt  2  1.000  ns/op\n"+head+table, "$^")
		got := o.jmhScore()
		if got == nil || math.Abs(got.value-want.value) > 1e-9 || got.unit != want.unit || got.lowerIsBetter != want.lowerIsBetter || got.parts != want.parts {
			t.Errorf("%s: %+v, want %+v", table, got, want)
		}
	}
}

func TestARealJMHTable(t *testing.T) {
	o, err := readOutput("../../../../testdata/tests/jmh/four-benchmarks.txt", nil)
	want := math.Pow(241.111*4207.172*779.839*2516.248, 0.25)
	if got := o.jmhScore(); err != nil || math.Abs(got.value-want) > 1e-6 || !got.lowerIsBetter {
		t.Errorf("%+v, want %v; %v", got, want, err)
	}
}

func TestTheLastMatchIsTheScore(t *testing.T) {
	o := outputOf("ops=1\nops=2 ops=3\nPicked up _JAVA_OPTIONS: -Dops=4\n", `ops=(\d+)`)
	if *o.match != "3" {
		t.Error(*o.match)
	}
	for text, want := range map[string]float64{"12": 12, "1,234,567.5": 1234567.5, "1,234": 1234, "12,5": 12.5, "0,125": 0.125, "1e3": 1000, "-2.5": -2.5} {
		if got, ok := parseNumber(text); got != want || !ok {
			t.Errorf("%q is %v", text, got)
		}
	}
	for _, text := range []string{"", "NaN", "Infinity", "12 ms", "1.234,5"} {
		if got, ok := parseNumber(text); ok {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("Benchmark Mode Score\nA.b thrpt 5 12.5 ± 1.0 ops/s\nA.c ss 0.001 s/op\n")
	f.Fuzz(func(t *testing.T, text string) {
		o := outputOf(text, `x(\d)?`)
		if s := o.jmhScore(); len(o.tail) > tailLines || s != nil && math.IsNaN(s.value) {
			t.Errorf("%+v", o)
		}
	})
}
