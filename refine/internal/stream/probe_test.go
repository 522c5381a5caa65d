package stream

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
)

// probed returns what is known of a file with this number and text.
func probed(t *testing.T, number int, text string) *probedFile {
	t.Helper()
	f := &probedFile{File: &input.File{Position: number}}
	visit(t.Context(), strings.NewReader(text), 1, f.observe)
	return f
}

// onDisk writes a file, and returns it as an input.
func onDisk(t *testing.T, text string) *input.File {
	t.Helper()
	inTree(t, files{"gc.log": text})
	return listed(t, input.Options{}, "gc.log")[0].Files[0]
}

// ends is what is known of a file's ends. An id is -1 if it is not known.
type ends struct {
	startMs, startID, endMs, endID int64
	lines                          int
}

func endsOf(f *probedFile) ends {
	idOf := func(p position) int64 {
		if !p.id.isKnown {
			return -1
		}
		return p.id.value
	}
	return ends{f.start.time.Milliseconds(), idOf(f.start), f.end.time.Milliseconds(), idOf(f.end), f.lastLines.count}
}

func TestAFilesEndsHaveTheNearestTimesAndIDs(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       ends
	}{
		{"lines without a time or an id at both ends",
			bare(1) + closing(100, 1) + pause(200, 5) + pause(300, 6) + bare(1), ends{100, 5, 300, 6, 5}},
		{"a new JVM at the end", pause(200, 5) + usingG1, ends{200, 5, 1, -1, 2}},
		{"no clock", pause(noClock, 5) + pause(noClock, 6), ends{0, 5, 0, 6, 2}},
		{"an application's words there", pause(200, 5) + "Using G1\n", ends{200, 5, 200, 5, 2}},
		{"the Remark of an earlier cycle there", pause(200, 5) + at(300, "GC(2) Pause Remark 9M->1M(9M) 1.000ms"),
			ends{200, 5, 300, 5, 2}},
		{"details and notes", preTouch(100) + pause(200, 5) + preTouch(300) + fact, ends{200, 5, 200, 5, 1}},
	} {
		if got := endsOf(probed(t, 0, c.text)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestAFilesHeaderHasEachKindOfItsFirstLinesOnce(t *testing.T) {
	got := probed(t, 0, usingG1+usingG1+parallelWorkers+pause(200, 5)+cardSize).header
	if want := []logparse.Kind{logparse.KindCollector, logparse.KindParallelWorkers}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Each file has one line across its middle, which is counted only if the file is read through.
func TestOnlyTheEndsOfAFileOver1MiBAreReadIfTheyHaveLinesInOrder(t *testing.T) {
	const mib = 1 << 20
	head := pause(100, 5)
	tail := ticks(900, 900+32) + pause(999, 7)
	for _, c := range []struct {
		name, head, tail string
		size             int
		want             ends
	}{
		{"a file of 1 MiB", head, tail, mib, ends{100, 5, 999, 7, 1 + 1 + 33}},
		{"a larger one", head, tail, mib + 2, ends{100, 5, 999, 7, 1 + 33}},
		{"one with two times at its start", head + closing(200, 1), tail, mib + 2, ends{100, 5, 999, 7, 2 + 33}},
		{"one with only 32 lines at its end", head, ticks(900, 932), mib + 2, ends{100, 5, 931, 6, 1 + 1 + 32}},
		{"one with none at its start", "", tail, mib + 2, ends{500, 6, 999, 7, 1 + 33}},
		{"an end before the start's last line", head + closing(1000, 1), tail, mib + 2,
			ends{100, 5, 999, 7, 2 + 1 + 33}},
		{"an end at the same time", pause(999, 5), tail, mib + 2, ends{999, 5, 999, 7, 1 + 33}},
		{"no id at the start", closing(100, 1), tail, mib + 2, ends{100, -1, 999, 7, 1 + 33}},
		{"none at the end", head, ticks(900, 933), mib + 2, ends{100, 5, 932, -1, 1 + 33}},
	} {
		middle := pause(500, 6)
		text := filled(c.head, mib/2-len(middle)/2) + middle
		text = filled(text, c.size-len(c.tail)) + c.tail
		if got := endsOf(probe(t.Context(), onDisk(t, text))); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestTheEndsOfALargeFileInUTF16AreReadToo(t *testing.T) {
	text := filled(pause(100, 5), 300_000) + pause(500, 6)
	text = filled(text, 600_000) + ticks(900, 933)
	// Each character gets a NUL after it. The file is cut before the last NUL, so its size is odd.
	inUTF16 := strings.Join(strings.Split(text, ""), "\x00")
	got := endsOf(probe(t.Context(), onDisk(t, inUTF16)))
	if want := (ends{100, 5, 932, -1, 1 + 33}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// filled returns text with so many lines of an application's output after it that it has this many bytes.
func filled(text string, size int) string {
	line := strings.Repeat("x", 1023) + "\n"
	filler := strings.Repeat(line, size/len(line)+1)
	return text + filler[len(filler)-(size-len(text)):]
}

func TestTheSearchForAFilesLastLinesEndsASecondAfterThem(t *testing.T) {
	last := closing(5000, 1)
	for ms, want := range map[int]int{6000: 2, 6001: 0} {
		f := &probedFile{File: onDisk(t, closing(ms, 9)+last+closing(7000, 9))}
		if got := f.linesThroughEndOf(t.Context(), probed(t, 0, last)); got != want {
			t.Errorf("after a line at %d ms: got %d lines, want %d", ms, got, want)
		}
	}
}

func TestTheOffsetOfTwoStartsIsKnownOnlyFromDatesAndUptimes(t *testing.T) {
	// This JVM started 1 s into the year, and the next one 5 s into it.
	both := positionOf(eventOf(t, withDate(3000, closing(2000, 1))))
	later := positionOf(eventOf(t, withDate(5500, closing(500, 1))))
	if offset, isKnown := both.startOffsetOf(later); offset != 4*time.Second || !isKnown {
		t.Errorf("got %v and %v, want an offset of 4 s", offset, isKnown)
	}
	for _, line := range []string{closing(500, 1), onlyDate(5500, closing(0, 1))} {
		partial := positionOf(eventOf(t, line))
		_, isKnownFrom := partial.startOffsetOf(both)
		_, isKnownTo := both.startOffsetOf(partial)
		if isKnownFrom || isKnownTo {
			t.Errorf("%sgives a known offset", line)
		}
	}
}

func TestPositionsCompareByIDsOnlyIfBothHaveThemAndThereIsNoClock(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{pause(100, 9), pause(200, 5), -1},
		{pause(noClock, 9), pause(noClock, 5), 1},
		{bare(1), pause(noClock, 5), 0},
		{pause(noClock, 9), bare(1), 0},
	} {
		if got := probed(t, 0, c.a).start.compare(probed(t, 0, c.b).start); got != c.want {
			t.Errorf("%s%sgot %d, want %d", c.a, c.b, got, c.want)
		}
	}
}

func TestLargeFilesAreOrderedByTheirEnds(t *testing.T) {
	var early, late strings.Builder
	for id := range 20_000 {
		early.WriteString(pauses(id, id))
		late.WriteString(pauses(20_000+id, 20_000+id))
	}
	inTree(t, files{"gc.log.1": early.String(), "gc.log.0": late.String()})
	if info, err := os.Stat("gc.log.1"); err != nil || info.Size() <= 2*probeBytes {
		t.Fatal("the file is too small to be probed at its ends", err)
	}
	if got := orderOf(t, "."); got != "|log.1 log.0" {
		t.Error(got)
	}
}
