package stream

import (
	"strings"
	"testing"
)

func TestEachLineOfTwoOutputsHasOneCopy(t *testing.T) {
	twice := func(text string) string { return text + text }
	pair := func(ms int) string { return opening(ms, 0) + closing(ms, 512) }
	start := each(1, 4, func(ms int) string { return twice(opening(ms, 0)) + twice(closing(ms, 512)) })
	others := func(lines int) string { return each(0, lines, func(i int) string { return opening(10, 1+i) }) }
	cases{
		{"a span's copy", "8 duplicate", start + twice(pair(10))},
		{"a span logged twice", "10 duplicate", start + twice(twice(pair(10)))},
		{"a span and its copy in the next file", "8 duplicate", start + nextFile + twice(pair(10))},
		// The span's own two lines come before its copy too.
		{"64 lines after the last copy", "70 duplicate", start + others(62) + twice(pair(10))},
		{"65 lines after it", "73 duplicate", start + others(63) + twice(pair(10))},
		{"64 lines after copies that changed places", "72 duplicate",
			start + opening(9, 98) + twice(opening(9, 99)) + opening(9, 98) + others(62) + twice(pair(10))},
		{"lines that only the output shows to be copies", "4 duplicate",
			twice(pause(0, 0)) + twice(pause(1, 1)) + twice(target(5, 1)+target(5, 2))},
		{"pauses that are not due, but are proved", "9 duplicate",
			start + target(5, 1) + twice(pause(5, 0)+pause(6, 1))},
		{"an output of pauses alone", "8 duplicate",
			each(0, 4, func(id int) string { return twice(pause(id, id)) }) + twice(pair(10))},
		{"one of the collections' totals alone", "8 duplicate",
			each(0, 4, func(id int) string { return twice(totals(id, id)) }) + twice(pair(10))},
	}.run(t)
}

func TestAThirdOutputsCopiesAreDroppedToo(t *testing.T) {
	// Without a clock, nothing but the known outputs shows that a line which says this little is a copy.
	twice := each(0, 3, func(id int) string { return strings.Repeat(pause(noClock, id), 2) })
	other := decision(noClock, 9)
	cases{
		{"two outputs", "4 duplicate", twice + other + other},
		{"three", "4 duplicate", twice + other + other + other},
	}.run(t)
}

func TestASecondOutputIsExpectedForAsLongAsItsCopiesCome(t *testing.T) {
	span := func(ms int) string { return opening(ms, 0) + closing(ms, 512) }
	start := each(1, 4, func(ms int) string {
		return opening(ms, 0) + opening(ms, 0) + closing(ms, 512) + closing(ms, 512)
	})
	spans := each(10, 110, func(ms int) string { return span(ms) + span(ms) })
	// Three spans and then a hundred, of two lines each, make 206 lines.
	cases{{"far more copies than the output may lag", "206 duplicate", start + spans}}.run(t)
}

func TestAmongCopiesWorkersLinesOverlapOnlyAtANewFileOrOverASecondBack(t *testing.T) {
	span := func(ms int) string { return opening(ms, 0) + closing(ms, 512) }
	copied := func(ms int) string { return strings.Repeat(opening(ms, 0), 2) + strings.Repeat(closing(ms, 512), 2) }
	cases{
		{"a second back", "8 duplicate", copied(5000) + copied(6000) + span(5000) + span(6000)},
		{"further back", "4 duplicate", copied(5000) + copied(6001) + span(5000) + span(6001)},
		{"as far behind a pause's detail", "5 duplicate",
			copied(5000) + copied(6000) + strings.Repeat(pauseCPU(6001, 0), 2) + span(5000) + span(6000)},
		{"a new file", "4 duplicate", copied(5000) + copied(6000) + nextFile + span(5000) + span(6000)},
	}.run(t)
}

func TestASecondOutputMayLagBy64Lines(t *testing.T) {
	known := secondOutput{nextOriginal: 100, sequences: 2}
	unproved := secondOutput{nextOriginal: 100, sequences: 1}
	if !known.isActive(100+64) || known.isActive(100+65) || unproved.isActive(100) {
		t.Error("copies should be expected after two sequences, and for 64 lines")
	}
}

func TestDuplicatesThatFollowOnShowASecondOutput(t *testing.T) {
	for _, c := range []struct {
		name                       string
		sequences, original, lines int // The next copy that is due is that of line 100.
		want                       secondOutput
	}{
		{"the next line", 1, 100, 3, secondOutput{100 + 3, 2, true}},
		{"one skipped", 1, 101, 3, secondOutput{101 + 3, 1, false}},
		{"eight skipped by a known output", 2, 108, 3, secondOutput{108 + 3, 3, true}},
		{"nine skipped", 2, 109, 3, secondOutput{109 + 3, 1, false}},
		{"older lines", 2, 90, 3, secondOutput{100, 3, true}},
		{"64 lines at once", 2, 100, 64, secondOutput{100 + 64, 3, true}},
		{"65, which are an overlap", 2, 100, 65, secondOutput{100 + 65, 0, false}},
	} {
		got := secondOutput{nextOriginal: 100, sequences: c.sequences}
		got.noteDuplicates(c.original, eventsOf(t, ticks(0, c.lines)))
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestWhichLinesAreAnotherOutputsCopies(t *testing.T) {
	targets := target(5, 1) + target(5, 2) + target(5, 3)
	for _, c := range []struct {
		name, log, line string
		copied          int // This many of the first lines have had their copy.
		want            bool
	}{
		{"the line that is due", targets, target(5, 2), 1, true},
		{"one that is not due yet", targets, target(5, 2), 0, false},
		{"one that is two lines ahead", targets + target(5, 4), target(5, 3), 1, false},
		{"one that has had its copy", targets, target(5, 2), 2, false},
		{"a worker's line that is not due yet", ticks(0, 3), closing(1, 1), 0, true},
		{"one 64 lines back", ticks(0, 70), closing(6, 6), 0, true},
		{"one 65 lines back", ticks(0, 70), closing(5, 5), 0, false},
		{"the last line a third time, out of turn", target(5, 1) + opening(5, 0), opening(5, 0), 2, true},
		{"the last line a third time, in turn", target(5, 1) + closing(5, 1), closing(5, 1), 2, false},
	} {
		s := streamAfter(t, c.log)
		for number := range c.copied {
			s.recent.at(number).hasCopy = true
		}
		if _, got := s.findOriginalOfCopy(eventOf(t, c.line), s.last); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
