package tune

import (
	"fmt"
	"math"
	"regexp"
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

func TestJMHScores(t *testing.T) {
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
	} {
		table, want := c.table, c.want
		o := outputOf(head+"A.old  1  avgt  2  1.000  ns/op\n"+head+table, "$^")
		got := o.jmhScore()
		if got == nil || math.Abs(got.jmhMean-want.jmhMean) > 1e-9 || got.unit != want.unit ||
			got.lowerIsBetter != want.lowerIsBetter ||
			got.jmhResults != want.jmhResults {
			t.Errorf("%s: %+v, want %+v", table, got, want)
		}
	}
}

func TestARealJMHTable(t *testing.T) {
	o, err := readOutput("../../../../testdata/tests/jmh/four-benchmarks.txt", nil)
	want := math.Pow(241.111*4207.172*779.839*2516.248, 0.25)
	if got := o.jmhScore(); err != nil || math.Abs(got.jmhMean-want) > 1e-6 || !got.lowerIsBetter {
		t.Errorf("%+v, want %v; %v", got, want, err)
	}
}

func TestTheLastMatchIsTheScore(t *testing.T) {
	o := outputOf("ops=1\nops=2 ops=3\nPicked up _JAVA_OPTIONS: -Dops=4\n", `ops=(\d+)`)
	if *o.scoreText != "3" {
		t.Error(*o.scoreText)
	}
}

func TestAllScoresAreReadOneWay(t *testing.T) {
	for texts, want := range map[string]string{
		"12 1e3 -2.5":             "[12 1000 -2.5]",
		"1,234,567.5 1,234 987":   "[1.2345675e+06 1234 987]",
		"12,5 0,125":              "[12.5 0.125]",
		"900,250 1400,250":        "[900.25 1400.25]",
		"900,250 1.400,250 1.400": "[900.25 1400.25 1400]",
		"12,5 12.5":               "[12.5 12.5]",
	} {
		s := newSearch(bench{}, "", 0)
		for text := range strings.FieldsSeq(texts) {
			s.add(s.base, &trial{score: &score{text: text}})
		}
		if got := fmt.Sprint(s.measured(s.base).Score.Values); got != want {
			t.Errorf("%s: %s, want %s", texts, got, want)
		}
	}
	for _, text := range []string{"", "NaN", "Infinity", "12 ms", "1,2,3"} {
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
