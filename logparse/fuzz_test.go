package logparse

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// checkReadings holds templates to the full parser, on a text that is followed by itself with other digits.
func checkReadings(t *testing.T, text []byte) {
	t.Helper()
	shifted := bytes.Clone(text)
	for i, c := range shifted {
		if scan.IsDigit(c) {
			shifted[i] = '0' + (c-'0'+byte(i))%10
		}
	}
	// Behind a prefix that is too long for a template, only the JVM's part of a line can have one.
	longPrefix := bytes.Repeat([]byte("x "), linetemplate.MaxLength)
	lines := [][]byte{nil, text, shifted, text, shifted}
	lines = append(lines, slices.Concat(longPrefix, text), slices.Concat(longPrefix, shifted), nil)
	data := bytes.Join(lines, []byte("\n"))
	data = append(data, text...)
	got := transcript(t, sectionOf(data), Options{Jobs: 1})
	if want := withoutTemplates(t, data); got != want {
		t.Fatal(firstDifference(got, want))
	}
	if strings.Contains(got, "_ms=NaN") || strings.Contains(got, "=+Inf") {
		t.Fatal("a value is not finite")
	}
}

func FuzzRead(f *testing.F) {
	leads := []string{
		"",
		"[0.013s][info][gc,refine ] ",
		"[2026-12-25T16:03:26.469+0530][1798194806469ms][13311428ns][vm][21][22][debug] ",
	}
	for i, r := range declared {
		f.Add([]byte(leads[i%len(leads)] + r.example))
	}
	f.Fuzz(checkReadings)
}

func FuzzWrappers(f *testing.F) {
	for _, seed := range []string{
		"Mar  5 09:00:00 db-7 java[812]: @", "<14>1 t db-7 java 812 - - @", "[pod/web-1/app] @",
		"\x1b[36mweb-1  | \x1b[0m@",
		`{"log":"@\n","stream":"stdout","kubernetes":{"pod_name":"a"}}`, `{"MESSAGE":[85,115],"_PID":"1"}`, `a,"@",b`,
		`{"log":"GC(1) Pause Remark 1M-\u003e1M(2M) 1.000ms\n","stream":"stderr"}`,
		"T09:1Z stdout P [1.000s] Stopp\nT09:1Z stderr F @\nT09:1Z stdout F ing 1", "Iteration   1: @",
		"\x00\x00@\x00", "x\x00T09:1Z stderr F @\x00", "T09:1Z stdout P\x00\x00x",
	} {
		f.Add([]byte(strings.ReplaceAll(seed, "@", jvmLine)))
	}
	f.Fuzz(checkReadings)
}
