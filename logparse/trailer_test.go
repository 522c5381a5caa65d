package logparse

import (
	"html"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

func around(before, after string) func(string) string {
	return func(line string) string { return before + line + after }
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

var wrappers = map[string]func(line string) string{
	"HTML":            html.EscapeString,
	"HTML twice":      func(line string) string { return html.EscapeString(html.EscapeString(line)) },
	"HTML by numbers": replacing(">", "&#x3E;", "[", "&#91;", " ", "&#160;"),
	"a web page":      func(line string) string { return replacing(" ", "&nbsp;")(html.EscapeString(line)) + "<br/>" },
	"a table's cell": func(line string) string {
		return "<tr><td>" + html.EscapeString(line) +
			"</td><td>7</td></tr>"
	},
	"no-break spaces": replacing(" ", "\u00a0"),
	"Latin-1":         replacing("  ", " \xa0"),
	"word processor":  replacing("->", "→", ", ", ",\u202f\u200b"),
	"Markdown":        replacing("[", `\[`, "]", `\]`, ">", `\>`, "_", `\_`),
	"indented JSON":   func(line string) string { return `  "message": "` + replacing(">", `\u003e`)(line) + `\r\n",` },
	"Surefire":        around("Corrupted channel in forked JVM 1. Stream '", "'."),
	"middle column":   around("EVENTS\t17\t", "\t1700000000000"),
	"first column":    around("", "\tstdout"),
	"semicolons":      around("7;", ";stdout"),
	"Markdown table":  around("| ", " | stdout |"),
	"visible CR":      around("", "^M"),
	"labels":          around("", " stream=stdout pod=a"),
	"a JSON object":   around("", ` {"pod":"a"}`),
	"CSV": func(line string) string {
		if strings.Contains(line, ",") {
			line = `"` + line + `"`
		}
		return line + ",17"
	},
}

func wrapLines(log string, wrap func(string) string) string {
	var wrapped strings.Builder
	for line := range strings.Lines(log) {
		wrapped.WriteString(wrap(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return wrapped.String()
}

func TestAWrappedLogReadsAsTheCleanOne(t *testing.T) {
	for _, name := range []string{"releases/jdk11.log", "releases/jdk27.log", "one-run/decorators/default.log",
		"one-run/decorators/none.log"} {
		log := string(testLog(t, name))
		log = log[:1+strings.LastIndexByte(log[:min(len(log), 40_000)], '\n')]
		want := strings.Join(meanings(eventsOf(t, log)), "\n")
		for wrapper, wrap := range wrappers {
			events, _ := readEvents(t, strings.NewReader(wrapLines(log, wrap)), Options{blockSize: 1000})
			if got := strings.Join(meanings(events), "\n"); got != want {
				t.Errorf("%s in %s:\n%s", name, wrapper, firstDifference(got, want))
			}
		}
	}
}

func TestATornLineIsNeverTakenForAWholeOne(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	intruders := []string{
		"Hello",
		" INFO ready",
		"\tat Main.run(Main.java:7)",
		"<br/>",
		", and",
		"'.",
		"...",
		";x",
		`"`,
	}
	for _, name := range []string{"releases/jdk17.log", "releases/jdk21.log", "releases/jdk27.log"} {
		lines := strings.Split(string(testLog(t, name)), "\n")
		// Pairs of refinement lines lose their ends to the same output.
		isTorn := map[int64]bool{}
		for i := 0; i+2 < len(lines); i += 3 + random.IntN(5) {
			intruder := intruders[random.IntN(len(intruders))]
			for j := i; j < i+2 && strings.Contains(lines[j], "refine") && !strings.HasSuffix(lines[j], " "); j++ {
				lines[j], isTorn[int64(j+1)] = lines[j][:len(lines[j])-1-random.IntN(3)]+intruder, true
			}
		}
		reported := 0
		for _, e := range eventsOf(t, strings.Join(lines, "\n")) {
			if isTorn[e.Line] != (e.Kind == KindUnrecognized) {
				t.Fatalf("%s: %q gave %s", name, lines[e.Line-1], meaning(e))
			}
			if isTorn[e.Line] {
				reported++
			}
		}
		if reported != len(isTorn) || reported < 20 {
			t.Errorf("%s: %d of %d torn lines were reported", name, reported, len(isTorn))
		}
	}
}

func TestTheLastLineOfAWrappedLog(t *testing.T) {
	const first = "[1.000s][info][gc] Using G1"
	for text, want := range map[string]string{
		first + "<br>\n" + jvmLine + "<br>": "activated worker=2 pending=1175",
		first + "<br>\n" + jvmLine:          "truncated",
		first + "\n" + jvmLine + "<br>":     "truncated",
	} {
		if got := meanings(eventsOf(t, text)); !strings.HasPrefix(got[len(got)-1], want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestJtregsOverflowNotices(t *testing.T) {
	const notice = " has limited the test output to the text"
	text := "JT Harness" + notice + "\nJT Harness" + notice + " to that\nJavaTest" + notice + " to that\n"
	if got := meanings(eventsOf(t, text)); !slices.Equal(got, []string{"gap", "gap", "gap"}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheJVMsLinesAreCountedAsSuch(t *testing.T) {
	for line, want := range map[string]int64{
		"[2026-01-02T01:18:34,126][INFO ][app.Monitor] [node-1] [gc][512] collector was busy for [300ms] of [1s]": 0,

		"2026-01-02 01:18:34 INFO [orders,5f2a,77c1] 1 --- [main] started": 0,
		"log [01:18:34.126] [info][listening] Server running":              0,
		"[2026-01-02T01:18:34.126+0000] started":                           0,
		"INFO Stopping 3":                                                  0,
		"Unrecognized VM option 'Foo'":                                     0,
		"[0.013s][info][class,load] java.lang.Object":                      1,
		"[info][gc,heap] Heap":                                             1,
		"[0.013s] GC(0) Eden regions: 1->0(2)":                             1,
		"[0.013s] Using G1":                                                1,
		activated:                                                          1,
	} {
		if _, totals := readEvents(t, strings.NewReader(line+"\n"), Options{}); totals.JVMLines != want {
			t.Errorf("%q counts as %d", line, totals.JVMLines)
		}
	}
}

func TestUndecoratedMessagesAmidOtherText(t *testing.T) {
	for line, want := range map[string]string{
		"web-1  |   3833 messages dropped due to async logging": "gap lost_lines=3833",
		"          0.46     0.02":                               `thread_times "0.46     0.02"`,
		"10.0.0.7 - - GET /":                                    "",
		"weights" + strings.Repeat(" 0.25", 100_000) + " end":   "",
	} {
		if got := strings.Join(meanings(eventsOf(t, line+"\n")), ""); got != want {
			t.Errorf("%.60s gave %s", line, got)
		}
	}
	// At each place in the words that the search for capitals reads.
	for _, w := range declared {
		for length := range 130 {
			if example := strings.TrimSpace(w.example); !scan.IsDigit(example[0]) {
				if events := eventsOf(
					t,
					strings.Repeat("é", length/2)+"X>"[:1+length%2]+example+"\n",
				); events[0].Kind != w.kind {
					t.Fatalf("%q after %d bytes gave %s", example, length+1, meaning(events[0]))
				}
			}
		}
	}
}
