package linetemplate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func padded(line string) []byte { return slices.Grow([]byte(line+"\n"), Padding) }

func TestALineFitsOnlyWithOtherDigits(t *testing.T) {
	const learnt = "web-1 | [0.125s][info][gc] Using G1 with 12 workers"
	cache := new(Cache[string])
	*cache.Draft() = "known"
	cache.Learn(padded(learnt)[:len(learnt)], []byte("web-1"))
	for at := range learnt {
		isOpen := strings.ContainsAny(learnt[at:at+1], "0123456789") && learnt[at-1] != '-' && learnt[at-1] != 'G'
		for c := range 256 {
			line := padded(learnt)
			line[at] = byte(c)
			f := cache.Find(line, cache.Start())
			if want := line[at] == learnt[at] ||
				isOpen && c >= '0' && c <= '9'; (f != nil && f.Meaning == "known") != want {
				t.Fatalf("%q fits: %v", line, !want)
			}
		}
	}
}

func TestDigits(t *testing.T) {
	for want := uint64(1); want < 1e8; want = want*3 + 1 {
		number := fmt.Sprint(want)
		digits := DigitsAt(len("x="), len(number))
		if got := digits.Value(WindowOf(padded("x=" + number + "ms 99"))); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestLearningAllButStopsWhereNothingRepeats(t *testing.T) {
	cache, line, drafts := new(Cache[int]), make([]byte, MinLength), 0
	for range 100_000 {
		if cache.IsWorthLearning(line) {
			drafts++
		}
	}
	if drafts < 1000 || drafts > 10_000 {
		t.Errorf("%d lines were learnt", drafts)
	}
}

// learn learns a line, and returns its template. It notes that the line came after one of the template previous.
func learn(cache *Cache[string], line string, previous *Template[string]) *Template[string] {
	*cache.Draft() = line
	cache.Learn(padded(line)[:len(line)], nil)
	return cache.Find(padded(line), previous)
}

// lineOfLength returns a line whose length is MinLength + extra.
func lineOfLength(extra int) string { return strings.Repeat("x", MinLength+extra) }

func TestATemplateRemembersItsLastEightFollowers(t *testing.T) {
	cache := new(Cache[string])
	first := learn(cache, "[0.125s][info][gc] The first of the lines", cache.Start())
	for extra := range 10 {
		learn(cache, lineOfLength(extra), first)
	}
	for extra := range 10 {
		line := padded(lineOfLength(extra))
		next := first.Next(WindowOf(line), len(line))
		isFound := next != nil && next.Meaning == lineOfLength(extra)
		if want := extra >= 2; isFound != want {
			t.Errorf("follower %d is found: %v, want %v", extra, isFound, want)
		}
	}
}

func TestNoTemplateFitsALineBeyondTheEndOfTheData(t *testing.T) {
	cache := new(Cache[string])
	learn(cache, lineOfLength(0), cache.Start())
	// A buffer still holds the lines of the block that it was last used for.
	window := WindowOf(padded(lineOfLength(0)))
	if cache.Start().Next(window, MinLength) != nil {
		t.Error("a line was found whose newline is not part of the data")
	}
}
