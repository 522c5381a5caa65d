package stream

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/input"
)

// probed returns what is known of a file with this number and text.
func probed(t *testing.T, number int, text string) *probedFile {
	t.Helper()
	f := &probedFile{File: &input.File{Position: number}}
	visit(t.Context(), strings.NewReader(text), 1, f.observe)
	return f
}

func TestAFilesEndsHaveTheNearestTimesAndIDs(t *testing.T) {
	f := probed(t, 0, closing(noClock, 1)+closing(100, 1)+pause(200, 5)+pause(300, 6)+closing(noClock, 2))
	if f.start.time != millis(100) || f.start.id != knownID(5) || f.end.time != millis(300) || f.end.id != knownID(6) {
		t.Errorf("the file runs from %+v to %+v", f.start, f.end)
	}
	if restarted := probed(t, 0, pause(200, 5)+usingG1); restarted.end.id.isKnown || len(restarted.header) > 0 {
		t.Errorf("a file that ends in a new JVM has the id %v and the header %v", restarted.end.id, restarted.header)
	}
}

func TestTheEndsOfALargeFileMustHaveLinesThatAreInOrder(t *testing.T) {
	// The application's text is much longer than the 512 KiB that are read at each end.
	filler := strings.Repeat(strings.Repeat("x", 1023)+"\n", 1200)
	for _, c := range []struct {
		name, head, tail string
		want             bool
	}{
		{"33 lines at the end", ticks(100, 110), ticks(900, 933), true},
		{"32 lines", ticks(100, 110), ticks(900, 932), false},
		{"none at the start", "", ticks(900, 933), false},
		{"an end before the start", ticks(1000, 1010), ticks(900, 933), false},
	} {
		text := c.head + filler + c.tail
		var f probedFile
		got := f.probeEnds(t.Context(), io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
		if got != c.want || got && (f.start.time != millis(100) || f.end.time != millis(932)) {
			t.Errorf("%s: got %v, from %v to %v", c.name, got, f.start.time, f.end.time)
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
