package logparse

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

var update = flag.Bool("update", false, "rewrite docs/wordings.csv")

func TestEachExampleFitsItsOwnFormatAndNoOther(t *testing.T) {
	for i, r := range declared {
		message := []byte(r.example)
		for j := range declared {
			m := matcher{formatID: uint8(j), message: message}
			start := scan.SkipSpaces(message, m.readGCID(message))
			fits := m.fit(start) == len(message)
			if fits != (i == j) {
				t.Errorf("%q fits %q: %v", r.example, declared[j].pattern, fits)
			}
		}
		if events := eventsOf(
			t,
			"[1.000s][debug]["+r.tags+" ] "+r.example+"\n",
		); len(events) != 1 ||
			int(events[0].FormatID()) != i {
			t.Errorf("%q was read as %v", r.example, meanings(events))
		}
	}
}

func TestTheTableKeepsToWhatDecodingAssumes(t *testing.T) {
	digitInWord := regexp.MustCompile(`[^Gg]\d`)
	if len(declared) > 250 {
		t.Errorf("%d formats do not fit a byte", len(declared))
	}
	for i, r := range declared {
		if formats[i].width >= maxWidth {
			t.Errorf("%q has too many fields", r.pattern)
		}
		if digitInWord.MatchString(r.pattern) {
			t.Errorf("%q has a fixed digit that a line template would leave open", r.pattern)
		}
		if r.kind.String() == "" || r.last != 0 && r.last < r.first {
			t.Errorf("%q has no kind's name, or its releases are reversed", r.pattern)
		}
	}
}

func TestMessages(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{
			"Deactivated worker 0, off threshold: 1322, cards: 28, refined 1308, rate 687.02c/ms",
			"deactivated worker=0 threshold=1322 pending=28 refined_cards=1308 rate=687.02",
		},
		{
			"Deactivated worker 3, off threshold: 1322, current: 28, refined cards: 1308",
			"deactivated worker=3 threshold=1322 pending=28 refined_cards=1308",
		},
		{
			"Deactivated 1, off threshold: 2, current: 3, processed: 10",
			"deactivated worker=1 threshold=2 pending=3 refined_buffers=10",
		},
		{
			"Paused worker 12, cards: 5, refined 18446744073709551614, rate 1234,50c/ms",
			"paused worker=12 pending=5 refined_cards=18446744073709551614 rate=1234.5",
		},

		{
			"GC(7) Mutator refinement: 2,70ms, refined: 512, precleaned: 0, dirtied: 21281",
			"mutator_stats gc=7 refined_cards=512 precleaned_cards=0 dirtied_cards=21281 duration_ms=2.7",
		},
		{
			"GC(0) GC refinement: goal: 18446744073709551615 + 14 / 5.00ms, actual: 7431 / -nanms, ",
			"card_cost gc=0 pending=7431 thread_buffer_cards=14 exceeded_goal=0 budget_ms=5",
		},
		{
			"GC(1) GC refinement: goal: 10 / 0.00ms, actual: 20 / infms,  (exceeded goal)",
			"card_cost gc=1 pending=20 target_cards=10 exceeded_goal=1 budget_ms=0",
		},
		{
			"GC(3) Pause Full (System.gc()) 173M->171M(1024M) 63.465ms",
			`pause gc=3 heap_before_mb=173 heap_after_mb=171 heap_mb=1024 duration_ms=63.465 "Full (System.gc())"`,
		},
		{
			"GC(9) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Pinned) 9M->8M(10M) 1.000ms",
			"pause gc=9 heap_before_mb=9 heap_after_mb=8 heap_mb=10 " +
				`duration_ms=1 "Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Pinned)"`,
		},
		{"Deactivated worker 0, cards: 1, refined 99999999999999999999, rate 1.00c/ms", ""},
		{"Deactivated worker 7 after 3 failed heartbeats", ""},
		{"GC(2) Pause Mark Start 0.011ms", ""},
		{"Version: 2.3.1", ""},
	} {
		if got := strings.Join(meanings(eventsOf(t, c.line+"\n")), ""); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestANegativePreSweepIsKept(t *testing.T) {
	line := "Refinement took 1.00ms (pre-sweep -3.25ms card refine 0.50)" + sweepCountsExample + "\n"
	if v, ok := eventsOf(t, line)[0].Decimal(FieldPreSweepMs); !ok || v != -3.25 {
		t.Errorf("got %v, %v", v, ok)
	}
}

func TestAnUnknownRefineLineIsReported(t *testing.T) {
	text := "[1.000s][info][gc,heap] Something else\n[1.000s][debug][gc,ergo,refine] Worker 3 did a new thing\n"
	events := eventsOf(t, text)
	if got, want := meanings(
		events,
	), []string{
		`unrecognized "Worker 3 did a new thing"`,
	}; !slices.Equal(got, want) ||
		events[0].Line != 2 {
		t.Errorf("got %q", got)
	}
}

func TestPauseKinds(t *testing.T) {
	for title, want := range map[string]string{
		"Young (G1 Evacuation Pause)": "young", "Young (Prepare Mixed) (G1 Evacuation Pause)": "young",
		"Young (Mixed) (G1 Evacuation Pause)": "mixed", "Mixed (G1 Evacuation Pause)": "mixed",
		"Initial Mark (G1 Humongous Allocation)": "concurrent-start",
		"Young (Concurrent Start) (System.gc())": "concurrent-start",
		"Full (System.gc())":                     "full",
		"Remark":                                 "remark", "Cleanup": "cleanup", "Init Mark": "unknown",
	} {
		if got := PauseKindOf([]byte(title)).String(); got != want {
			t.Errorf("%s is %s, want %s", title, got, want)
		}
	}
}

func TestDocsListEveryFormat(t *testing.T) {
	const path = "../docs/wordings.csv"
	rows := [][]string{{"first_jdk", "last_jdk", "tags", "kind", "wording"}}
	release := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	for _, r := range declared {
		rows = append(rows, []string{release(int(r.first)), release(int(r.last)), r.tags, r.kind.String(), r.pattern})
	}
	var table bytes.Buffer
	err := csv.NewWriter(&table).WriteAll(rows)
	if *update {
		err = cmp.Or(err, os.WriteFile(path, table.Bytes(), 0o600))
	}
	if page, readErr := os.ReadFile(path); err != nil || !bytes.Equal(page, table.Bytes()) {
		t.Errorf("%s differs from the table; run make golden: %v", path, cmp.Or(err, readErr))
	}
}
