package stream

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/internal/record"
)

type files map[string]string

func inTree(t *testing.T, tree files) {
	t.Chdir(t.TempDir())
	for name, text := range tree {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func gzipped(t *testing.T, text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	must(t, errors.Join(err, w.Close()))
	return packed.String()
}

// listed returns the sets of files that these paths name.
func listed(t *testing.T, options input.Options, paths ...string) []input.Set {
	t.Helper()
	listing, err := input.List(t.Context(), paths, options)
	must(t, err)
	t.Cleanup(listing.Close)
	return listing.Sets
}

// touch sets a file's modification time to this many seconds into the year.
func touch(t *testing.T, name string, seconds float64) {
	t.Helper()
	modified := newYear.Add(time.Duration(seconds * 1e9))
	must(t, os.Chtimes(name, modified, modified))
}

// orderOf describes the order of some files by their suffixes, with | before a new JVM and ~ before a gap. The codes
// of any warnings follow.
func orderOf(t *testing.T, paths ...string) string {
	t.Helper()
	var order []string
	var warnings record.Warnings
	for _, set := range listed(t, input.Options{}, paths...) {
		for _, part := range Order(t.Context(), set, &warnings) {
			mark := [...]string{NewJVM: "|", Continues: "", AfterGap: "~"}[part.Relation]
			order = append(order, mark+strings.TrimPrefix(filepath.Base(part.Path), "gc."))
		}
	}
	for _, warning := range warnings {
		order = append(order, warning.Code)
	}
	return strings.Join(order, " ")
}

const header = "[0.005s][info][gc] Using G1\n"

func pauses(from, to int) string {
	var text string
	for id := from; id <= to; id++ {
		const pause = "Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms"
		text += fmt.Sprintf("[%d.000s][info][gc] GC(%d) %s\n", 10*id+1, id, pause)
	}
	return text
}

// slower makes the pauses another JVM's, at the same uptimes.
func slower(text string) string { return strings.ReplaceAll(text, "1.000ms", "2.000ms") }

// untimed removes the uptimes.
func untimed(text string) string {
	return regexp.MustCompile(`\[[\d.]+s\]`).ReplaceAllString(text, "")
}

func TestRealSets(t *testing.T) {
	const logs = "../../../testdata/"
	for _, c := range []struct {
		paths []string
		want  string
	}{
		{[]string{logs + "awkward/ring-overwritten"}, "|log.3 log.0 log.1 log.2 log"},
		{[]string{logs + "awkward/restarted"}, "|log.0 log.1 |log.2 log.3 |log.4 log"},
		{[]string{logs + "one-run/rotated/gc.log*"}, "|log.00 log.01 log.02 log.03 log"},
		{[]string{logs + "one-run/rotated/gc.log.0[013]"}, "|log.00 log.01 ~log.03"},
	} {
		if got := orderOf(t, c.paths...); got != c.want {
			t.Errorf("%v: got %s, want %s", c.paths, got, c.want)
		}
	}
}

func TestSetsOfOtherShapes(t *testing.T) {
	const starts = " Activated worker 0, current: 9\n"
	const ends = " Deactivated worker 0, cards: 1, refined 8, rate 1.00c/ms\n"
	for want, tree := range map[string]files{
		"|log.1 |log.2 log.0 log": {
			"gc.log.1": untimed(pauses(4, 12)),
			"gc.log.2": untimed(header + slower(pauses(0, 1))),
			"gc.log.0": untimed(slower(pauses(2, 3))),
			"gc.log":   untimed(slower(pauses(4, 4))),
		},
		"|log.3 log.2 |log.1 log": { // either JVM's second file fits either's first, but its own better
			"gc.log.3": header + "[5.000s]" + starts, "gc.log.2": "[5.000s]" + ends,
			"gc.log.1": header + "[5.100s]" + starts, "gc.log": "[5.100s]" + ends,
		},
		"|log.2.gz log.1 log": {
			"gc.log.2.gz": gzipped(t, header+pauses(0, 3)),
			"gc.log.1":    pauses(4, 6),
			"gc.log":      pauses(7, 9),
		},
		"|log-20260101 log-20260102 log": {
			"gc.log-20260101": pauses(1, 3),
			"gc.log-20260102": pauses(4, 6),
			"gc.log":          pauses(7, 9),
		},
		"|log.1 |log.0 log": {
			"gc.log.1": pauses(50, 60),
			"gc.log.0": header + pauses(0, 3),
			"gc.log":   pauses(4, 6),
		},
		"|log.2 log.1 log": {
			"gc.log.2": header + pauses(0, 30),
			"gc.log.1": pauses(31, 40) + header + slower(pauses(0, 2)),
			"gc.log":   slower(pauses(3, 5)),
		},
		"|log.2 log.3 ~log.1 log": {
			"gc.log.2": pauses(0, 1),
			"gc.log.3": pauses(2, 3),
			"gc.log.1": pauses(5, 6),
			"gc.log":   pauses(7, 8),
		},
		"|log.0 log": {
			"gc.log.0":    pauses(0, 1),
			"gc.log.0.gz": gzipped(t, pauses(0, 1)),
			"gc.log":      pauses(2, 3),
		},
		"|log.0 log.1 log": {
			"gc.log.0":    pauses(0, 1),
			"gc.log.1":    pauses(2, 3),
			"gc.log.1.gz": gzipped(t, pauses(2, 3)),
			"gc.log":      pauses(4, 5),
		},
		"|a.log |b.log": {"gc.a.log": pauses(1, 3), "gc.b.log": pauses(4, 6)},
	} {
		inTree(t, tree)
		if got := orderOf(t, "."); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAJVMsFilesAreOneSet(t *testing.T) {
	early, late := header+pauses(0, 3), pauses(4, 6)
	const started = "2026-01-01_10-00-00"
	for want, tree := range map[string]files{
		"|log.17331.0 log.17331": {"gc.log.17331": late, "gc.log.17331.0": early},
		"|log.17331 |log.17332":  {"gc.log.17331": early, "gc.log.17332": late},
		"|log.7.0 log.7 |log.8.0 log.8": {
			"gc.log.7":   late,
			"gc.log.7.0": early,
			"gc.log.8":   late,
			"gc.log.8.0": early,
		},
		"|log." + started + ".0 log." + started: {
			"gc.log." + started:        late,
			"gc.log." + started + ".0": early,
		},
		"|log-" + started + " log": {"gc.log": late, "gc.log-" + started: early},
		"|gc-20260101.log log":     {"gc.log": late, "gc-20260101.log": early},
		"|gc-20260101.log |gc-20260102.log": {
			"gc-20260101.log": early,
			"gc-20260102.log": late,
		},
		"|gc-" + started + ".log |log": {"gc.log": late, "gc-" + started + ".log": early},
		"|log.20260101.0 log.20260101": {
			"gc.log.20260101":   late,
			"gc.log.20260101.0": early,
		},
		"|log." + started + " |log.2026-01-01_10-00-01": {
			"gc.log." + started:          early,
			"gc.log.2026-01-01_10-00-01": late,
		},
	} {
		inTree(t, tree)
		if got := orderOf(t, "."); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNeighbouringNumbersFollowOneAnother(t *testing.T) {
	// Every JVM is at the same uptimes and ids, and another's next file always fits a little better.
	piece := func(jvm, i int) string {
		start := 5000*i + 2*jvm
		text := ticks(start, start+3) + pause(start+4990, i)
		return strings.ReplaceAll(text, "current: 4", fmt.Sprint("current: ", jvm))
	}
	for want, tree := range map[string]files{
		"|log.0 log.1 |log.2 log.3 |log.4 log": {
			"gc.log.0": piece(0, 0),
			"gc.log.1": piece(0, 1),
			"gc.log.2": piece(1, 0),
			"gc.log.3": piece(1, 1),
			"gc.log.4": piece(2, 0),
			"gc.log":   piece(2, 1),
		},
		"|log.2 |log.3 log.0 |log.1 log": {
			"gc.log.2": piece(0, 1),
			"gc.log.3": header + pause(5002, 0),
			"gc.log.0": piece(1, 1),
			"gc.log.1": header + pause(5004, 0),
			"gc.log":   piece(2, 1),
		},
		"|log.1 |log.0 log": {
			"gc.log.1": piece(0, 2),
			"gc.log.0": header + pause(4990, 0),
			"gc.log":   piece(1, 1),
		},
		"|log.0 |log.1 |log": {
			"gc.log.0": ticks(90, 130),
			"gc.log.1": closing(88, 1) + closing(125, 1),
			"gc.log":   closing(91, 1) + closing(128, 1),
		},
		"|log.0 log": {"gc.log.0": ticks(90, 130), "gc.log": closing(125, 1)},
	} {
		inTree(t, tree)
		if got := orderOf(t, "."); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOverlappingFilesContinueOneRun(t *testing.T) {
	for want, tree := range map[string]files{
		"|log.0 log": {"gc.log.0": header + pauses(0, 9), "gc.log": pauses(3, 12)},
		"|log.1 log": {
			"gc.log.1": untimed(pauses(0, 9)),
			"gc.log":   untimed(pauses(3, 12)),
		},
		"|log.2 log": {
			"gc.log.2": header + pauses(0, 4),
			"gc.log":   header + pauses(0, 9),
		},
		"|log.0 log.5 log.1": {
			"gc.log.0": pauses(0, 9),
			"gc.log.5": pauses(2, 3),
			"gc.log.1": pauses(10, 12),
		},
		"|log log.1.gz log.0": {
			"gc.log":      pauses(0, 9),
			"gc.log.1.gz": gzipped(t, pauses(5, 20)),
			"gc.log.0":    pauses(15, 30),
		},
		"|log.0 |log": {
			"gc.log.0": header + pauses(0, 9),
			"gc.log":   slower(pauses(3, 12)),
		},
		"|log.0 log.1 |log.2 log": {
			"gc.log.0": header + pauses(0, 5),
			"gc.log.1": pauses(4, 9),
			"gc.log.2": header + slower(pauses(0, 3)),
			"gc.log":   slower(pauses(2, 9)),
		},
	} {
		inTree(t, tree)
		if got := orderOf(t, "."); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALongOverlapOfFilesIsFoundBeforehand(t *testing.T) {
	for overlap, want := range map[int]int{500: 0, 2000: 2000} {
		inTree(t, files{"gc.log.0": ticks(0, 3000), "gc.log": ticks(3000-overlap, 4000)})
		second := Order(t.Context(), listed(t, input.Options{}, ".")[0], new(record.Warnings))[1]
		if second.Relation != Continues || second.Duplicates != want {
			t.Errorf("%d lines: %+v", overlap, second)
		}
	}
}

func TestACopyOfAFileHasItsNumberItsStartAndItsLastLines(t *testing.T) {
	text := ticks(0, 100)
	changed := func(line int) string { return ticks(0, line) + closing(line, 777) + ticks(line+1, 100) }
	for _, c := range []struct {
		name, text string
		number     int
		want       bool
	}{
		{"the same", text, 1, true},
		{"another number", text, 2, false},
		{"another start", ticks(1, 100), 1, false},
		{"another last line", changed(99), 1, false},
		{"the last line at another time", ticks(0, 99) + closing(100, 99), 1, false},
		{"another 32nd line from the end", changed(100 - 32), 1, false},
	} {
		if got := probed(t, c.number, c.text).isCopyOf(probed(t, 1, text)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestFilesAreSortedByDateOnlyIfAllHaveOne(t *testing.T) {
	first := withDate(1000, closing(900, 1))
	second := withDate(2000, closing(100, 1))
	aroundSecond := first + withDate(3000, closing(2900, 2))
	for _, c := range []struct {
		texts []string
		want  []int
	}{
		{[]string{second, first}, []int{1, 0}},
		{[]string{first, second, closing(500, 1)}, []int{1, 2, 0}},
		{[]string{ticks(5, 9), ticks(5, 7), ticks(4, 20)}, []int{2, 1, 0}},
		{[]string{ticks(5, 7), ticks(5, 9)}, []int{0, 1}},
		{[]string{aroundSecond, second}, []int{0, 1}},
		{[]string{second, aroundSecond}, []int{1, 0}},
		{[]string{pause(noClock, 5), pause(noClock, 2)}, []int{1, 0}},
	} {
		var set []*probedFile
		for number, text := range c.texts {
			set = append(set, probed(t, number, text))
		}
		var got []int
		for _, f := range sortedByClock(set) {
			got = append(got, f.Position)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.texts, got, c.want)
		}
	}
}

// Every file is a whole JVM, so every cut of the ring costs the same.
func TestOnlyAFullRingOfRestartsHasAnUncertainOrder(t *testing.T) {
	for _, c := range []struct {
		numbers []int
		want    bool
	}{
		{[]int{0, 1, 2, 3, 4}, true},
		{[]int{0, 1, 2, 3}, false},
		{[]int{0, 1, 2, 3, input.Current}, false},
		{[]int{1, 2, 3, 4, 5}, false},
	} {
		var set []*probedFile
		for _, number := range c.numbers {
			set = append(set, probed(t, number, usingG1+pause(900, 0)))
		}
		best, isUncertain := orderingOf(c.numbers...).choose(set)
		if isUncertain != c.want || !slices.Equal(best.files, set) {
			t.Errorf("%v: the first file is %d, and uncertain is %v", c.numbers, best.files[0].Position, isUncertain)
		}
	}
}

func TestTheWarningOfAnUncertainOrderNamesTheFirstFile(t *testing.T) {
	// Every file is a whole JVM, except that gc.log.0 is the rest of gc.log.4.
	tree := files{"gc.log.0": pause(61_000, 1)}
	for number := 1; number < 5; number++ {
		tree[fmt.Sprint("gc.log.", number)] = header + pause(60_000+number, 0)
	}
	inTree(t, tree)
	dir, err := os.Getwd()
	must(t, err)
	for name := range tree {
		touch(t, name, 0)
	}
	var got record.Warnings
	Order(t.Context(), listed(t, input.Options{}, dir)[0], &got)
	first := filepath.Join(dir, "gc.log.4")
	want := record.Warnings{{Code: "uncertain-order", Message: uncertainOrderMessage, Path: first, Count: 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnOrderByModificationTimesCountsTheFilesInItsOwnDirection(t *testing.T) {
	// The files have these numbers, from the oldest to the newest, and each goes on where the last one ended.
	for _, numbers := range [][]int{{0, 1, 2}, {3, 2, 1}} {
		var set []*probedFile
		for age, number := range numbers {
			f := probed(t, number, closing(5000, age))
			f.ModTime = newYear.Add(time.Duration(age) * time.Minute)
			set = append(set, f)
		}
		slices.SortFunc(set, func(a, b *probedFile) int { return a.Position - b.Position })
		if got, ok := orderingOf(numbers...).onlyOrderByModTimes(newRing(set)); !ok || got.cost != 0 {
			t.Errorf("%v: got %v at a cost of %v, want an order without a gap", numbers, ok, got.cost)
		}
	}
}

func TestModificationTimesOrderARingOfRestarts(t *testing.T) {
	const (
		jvmRing   = "log.0 log.1 log.2 log.3 log.4 log"
		asNamed   = "|log.0 |log.1 |log.2 |log.3 |log.4 |log"
		uncertain = asNamed + " uncertain-order"
	)
	for _, c := range []struct {
		name, files string
		// seconds has each file's modification time. Every JVM lives for 11 s.
		seconds []float64
		want    string
	}{
		{"a ring that has wrapped", jvmRing, []float64{60, 80, 0, 20, 40, 100},
			"|log.2 |log.3 |log.4 |log.0 |log.1 |log"},
		{"one that has not", jvmRing, []float64{0, 20, 40, 60, 80, 100}, asNamed},
		{"a small one that has", "log.0 log.1 log", []float64{20, 0, 40}, "|log.1 |log.0 |log"},
		{"logrotate's order", "log.1 log.2 log.3 log", []float64{40, 20, 0, 60}, "|log.3 |log.2 |log.1 |log"},
		{"two files, for which that is also a cut", "log.1 log.2 log", []float64{20, 0, 40}, "|log.2 |log.1 |log"},
		{"that order with a file 0", "log.0 log.1 log.2 log", []float64{40, 20, 0, 60}, "|log.0 |log.1 |log.2 |log"},
		{"times cut to whole seconds", "log.0 log.1 log", []float64{11, 1, 22}, "|log.1 |log.0 |log"},
		{"exact times that leave too little room", "log.0 log.1 log", []float64{11.5, 1.5, 22.5},
			"|log.0 |log.1 |log"},
		{"equal times", jvmRing, []float64{0, 0, 0, 0, 0, 0}, uncertain},
		{"equal times in a small ring", "log.0 log.1 log", []float64{0, 0, 0}, "|log.0 |log.1 |log"},
		{"the times of a copy", jvmRing, []float64{0.4, 0.5, 0.1, 0.2, 0.3, 0.6}, uncertain},
		{"a current file that is not the newest", jvmRing, []float64{60, 80, 0, 20, 40, 10}, uncertain},
		{"a ring that is not full", "log.0 log.1 log.2 log.3 log", []float64{0, 0, 0, 0, 0},
			"|log.0 |log.1 |log.2 |log.3 |log"},
	} {
		t.Chdir(t.TempDir())
		for i, name := range strings.Fields(c.files) {
			life := header + strings.ReplaceAll(pauses(0, 1), "1.000ms", fmt.Sprintf("%d.000ms", i+1))
			must(t, os.WriteFile("gc."+name, []byte(life), 0o600))
			touch(t, "gc."+name, c.seconds[i])
		}
		if got := orderOf(t, "."); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// piece is a file of a set, with its modification time in seconds.
type piece struct {
	name, text string
	modified   float64
}

func TestTheCheapestOrderWinsUnlessItsLeadMayBeChance(t *testing.T) {
	// A JVM's first file ends at some time, and its second goes on from there. If the two JVMs' times are a second
	// apart, giving each the other's second file costs 2 * 1 / (1 + 1), which is as much as a missing file.
	begun := func(ms int) string { return header + closing(ms, 1) }
	rest := func(ms int) string { return closing(ms, 2) + closing(20_000, 3) }
	life := header + pauses(0, 1)
	line := func(cards int) string { return closing(5000, cards) }
	whole := piece{"log", header + each(0, 4, line) + closing(9000, 1), 0}
	insideWhole := func(count int) (pieces []piece) {
		for number := range count {
			pieces = append(pieces, piece{fmt.Sprint("log.", number), line(number), 0})
		}
		return pieces
	}
	for _, c := range []struct {
		name   string
		pieces []piece
		want   string
	}{
		{"one JVM that fits a little better backwards",
			[]piece{{"log.0", ticks(1006, 1009), 0}, {"log.1", ticks(1003, 1006), 0}, {"log.2", ticks(1000, 1003), 0}},
			"|log.2 log.1 log.0"},
		{"two JVMs that fit better backwards by a missing file",
			[]piece{{"log.0", rest(6000), 0}, {"log.1", begun(6000), 0}, {"log.2", rest(5000), 0},
				{"log.3", begun(5000), 0}},
			"|log.3 log.0 |log.1 log.2"},
		{"one JVM that fits a little better by the clock",
			[]piece{{"log.0", closing(1000, 1), 0}, {"log.1", closing(1010, 2), 0}, {"log.2", closing(1005, 3), 0},
				{"log.3", closing(1015, 4), 0}},
			"|log.0 log.1 log.2 log.3"},
		{"the same with silences that cost more than a missing file",
			[]piece{{"log.0", closing(1000, 1), 0}, {"log.1", closing(3010, 2), 0}, {"log.2", closing(3005, 3), 0},
				{"log.3", closing(5000, 4), 0}},
			"|log.0 log.1 log.2 log.3"},
		{"the same with ones that cost more than a restart",
			[]piece{{"log.0", closing(1000, 1), 0}, {"log.1", closing(3010, 2), 0}, {"log.2", closing(3005, 3), 0},
				{"log.3", closing(6000, 4), 0}, {"log.4", closing(20_000, 5), 0}},
			"|log.0 log.2 log.1 log.3 log.4"},
		{"a ring that had wrapped before a restart",
			[]piece{{"log.0", pauses(4, 5), 0}, {"log.1", life, 0}, {"log.2", pauses(2, 3), 0},
				{"log", slower(life), 0}},
			"|log.1 log.2 log.0 |log"},
		{"a restart that the clock shows to be an overlap",
			[]piece{{"log.1", pauses(5, 20), 0}, {"log", header + pauses(0, 9), 0}},
			"|log log.1"},
		// The restart costs 2, and each overlap a quarter.
		{"three pieces inside a whole log", append(insideWhole(3), whole), "|log log.0 log.1 log.2"},
		{"four, for which the clock saves only a missing file", append(insideWhole(4), whole),
			"|log.0 log.1 log.2 log.3 |log"},
		{"modification times within one JVM",
			[]piece{{"log.0", closing(1000, 1), 100}, {"log.1", closing(1005, 2), 0}},
			"|log.0 log.1"},
		{"modification times that would break up a JVM",
			[]piece{{"log.0", life, 100}, {"log.1", pauses(2, 3), 0}, {"log", slower(life), 200}},
			"|log.0 log.1 |log"},
		{"ones that would break up a JVM that logrotate has rotated",
			[]piece{{"log.1", pauses(4, 5), 200}, {"log.2", pauses(2, 3), 0}, {"log.3", life, 100},
				{"log", slower(life), 300}},
			"|log.3 log.2 log.1 |log"},
		{"ones that cost under a missing file more",
			[]piece{{"log.1", begun(5000), 200}, {"log.2", rest(5000), 100}, {"log.3", begun(5999), 0},
				{"log", rest(5999), 300}},
			"|log.3 log.2 |log.1 log"},
		{"ones that cost just that",
			[]piece{{"log.1", begun(5000), 200}, {"log.2", rest(5000), 100}, {"log.3", begun(6000), 0},
				{"log", rest(6000), 300}},
			"|log.1 log.2 |log.3 log"},
		{"a file without a header, in a set that has one",
			[]piece{{"log.0", life + stop(11_000), 0}, {"log.1", slower(pauses(0, 1)), 0}},
			"|log.1 |log.0"},
	} {
		t.Chdir(t.TempDir())
		for _, p := range c.pieces {
			must(t, os.WriteFile("gc."+p.name, []byte(p.text), 0o600))
			touch(t, "gc."+p.name, p.modified)
		}
		if got := orderOf(t, "."); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestARingOfTwoJVMsIsUncertainUnlessItIsInLogrotatesOrder(t *testing.T) {
	// Each JVM has three files, and the second JVM's uptimes are later.
	var texts []string
	for _, start := range []int{10_000, 100_000} {
		texts = append(texts, header+closing(start, 1), closing(start+1000, 2), closing(start+2000, 3))
	}
	for want, numbers := range map[string][]int{
		"|log.0 log.1 log.2 |log.3 log.4 log.5 uncertain-order": {0, 1, 2, 3, 4, 5},
		"|log.5 log.4 log.3 |log.2 log.1 log.0":                 {5, 4, 3, 2, 1, 0},
	} {
		t.Chdir(t.TempDir())
		for i, number := range numbers {
			name := fmt.Sprint("gc.log.", number)
			must(t, os.WriteFile(name, []byte(texts[i]), 0o600))
			touch(t, name, 0)
		}
		if got := orderOf(t, "."); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFilesWithoutEventsComeLast(t *testing.T) {
	for want, tree := range map[string]files{
		"|log.1 log |log.0": {"gc.log.0": "", "gc.log.1": pauses(0, 1), "gc.log": pauses(2, 3)},
		"|log |log.0":       {"gc.log.0": "", "gc.log": pauses(0, 1)},
		"|log.0 |log":       {"gc.log.0": "", "gc.log": ""},
	} {
		inTree(t, tree)
		if got := orderOf(t, slices.Sorted(maps.Keys(tree))...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASingleFileIsLeftUnreadBecauseItMayBeAPipe(t *testing.T) {
	text := ticks(0, 2000)
	set := listed(t, input.Options{Stdin: io.MultiReader(strings.NewReader(text))}, "-")[0]
	var got strings.Builder
	must(t, Order(t.Context(), set, new(record.Warnings))[0].Read(func(r io.Reader) error {
		_, err := io.Copy(&got, r)
		return err
	}))
	if got.String() != text {
		t.Errorf("%d of %d bytes were left to read", got.Len(), len(text))
	}
}

// Each file covers 10 s of uptime, so each must have been modified 10 s after the one before, less the rounding.
func TestModificationTimesMustLeaveRoomForWhatAFileCovers(t *testing.T) {
	for _, c := range []struct {
		modifiedMs []int
		want       bool
	}{
		{[]int{0, 8000}, true},
		{[]int{0, 6000}, false},
		{[]int{0, 9000}, true},
		{[]int{1000, 9000}, false},
		{[]int{0, 9980}, true},
		{[]int{0, 9979}, false},
		{[]int{0, 8000, 16_000}, false},
		{[]int{0, 60_000, 62_000}, false},
		{[]int{0, 60_000, 70_000}, true},
	} {
		var set []*probedFile
		for number, ms := range c.modifiedMs {
			f := probed(t, number, closing(5000, 1)+closing(15_000, 2))
			f.ModTime = newYear.Add(millis(ms))
			set = append(set, f)
		}
		if got := hasPlausibleModTimes(set); got != c.want {
			t.Errorf("%v: got %v, want %v", c.modifiedMs, got, c.want)
		}
	}
	if hasPlausibleModTimes([]*probedFile{probed(t, 0, usingG1), probed(t, 1, usingG1)}) {
		t.Error("times that are unknown count as plausible")
	}
}

func TestAFileNeedsNoRoomIfItsUptimesDoNotShowWhatItCovers(t *testing.T) {
	tenSeconds := closing(5000, 1) + closing(15_000, 2)
	plausible := func(texts []string, seconds ...int) bool {
		var set []*probedFile
		for number, text := range texts {
			f := probed(t, number, text)
			f.ModTime = newYear.Add(millis(1000 * seconds[number]))
			set = append(set, f)
		}
		return hasPlausibleModTimes(set)
	}
	dated := onlyDate(5000, closing(0, 1)) + onlyDate(15_000, closing(0, 2))
	if !plausible([]string{dated, dated}, 0, 2) {
		t.Error("a file with only dates needs room")
	}
	// The last file ends at 10 + 10 s or later, which is over the 2 s of rounding past its modification time.
	restarted := closing(15_000, 1) + closing(5000, 2)
	if plausible([]string{tenSeconds, tenSeconds, restarted, tenSeconds}, 0, 8, 8, 16) {
		t.Error("a file whose uptime goes back gives room to the next")
	}
}
