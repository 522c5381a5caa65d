package stream

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
)

// orderingOf returns the ordering of a set that has files with these numbers, of which none overlaps another.
func orderingOf(numbers ...int) *ordering {
	o := &ordering{
		linesThroughEnd: func(_, _ *probedFile) int { return 0 },
		numbers:         map[int]bool{},
		overlaps:        map[[2]*probedFile]overlap{},
	}
	for _, number := range numbers {
		o.numbers[number] = true
	}
	return o
}

// A file that continues another d seconds later costs d / (d + 1). A missing file adds 1 and missing collections add 4.
// A restart costs 2, a break in a JVM's life 8, and one at which the date goes back 16.
func TestALinkCostsTheMoreTheRarerItIs(t *testing.T) {
	life := pause(5000, 6) + pause(9000, 7)
	stopped := life + stop(9000)
	dated := withDate(5000, pause(5000, 6)) + withDate(9000, pause(9000, 7))
	shutdown := func(lines int) string {
		return each(0, lines, func(i int) string { return at(9000, "Stopping %d", 1+i) })
	}
	for _, c := range []struct {
		name, a, b string
		numberOfB  int
		relation   Relation
		cost       float64
	}{
		{"the next line", life, pause(9000, 8), 2, Continues, 0},
		{"three seconds later", life, pause(12_000, 8), 2, Continues, 3.0 / 4},
		{"a late line", life, closing(8750, 1), 2, Continues, 0.25 / 1.25},
		{"an id that marking took", life, pause(9000, 9), 2, Continues, 0},
		{"a step of four ids, of which two count as a microsecond", life, pause(9000, 11), 2, Continues, 2e-6},
		{"a step of five ids", life, pause(9000, 12), 2, AfterGap, 4 + 3e-6},
		{"a missing file", life, pause(10_000, 8), 3, AfterGap, 1 + 1.0/2},
		{"a missing file that took no time", life, pause(9000, 8), 3, AfterGap, 1},
		{"one without GC ids", life, closing(9000, 1), 3, AfterGap, 1},
		{"a missing number within a collection", life, pause(9250, 7), 3, Continues, 0.25 / 1.25},
		{"the same, a second later", life, pause(10_000, 7), 3, AfterGap, 1 + 1.0/2},
		{"a missing number before a late line", life, closing(8750, 1), 3, Continues, 0.25 / 1.25},
		{"a header", life, usingG1, 2, NewJVM, 2},
		{"an id that goes back", life, pause(9000, 6), 2, NewJVM, 8},
		{"the first collection without a shutdown", life, pause(100, 0), 2, NewJVM, 8},
		{"the first collection after one", stopped, pause(100, 0) + pause(200, 1), 2, NewJVM, 2},
		{"the second collection after one", stopped, pause(100, 1), 2, NewJVM, 8},
		{"the rest of a shutdown", stopped, shutdown(16), 2, Continues, 0},
		{"too much for that", stopped, shutdown(17), 2, Continues, 2},
		{"a worker that stops again", stopped, stop(9000), 2, Continues, 2},
		{"the same after a missing number", stopped, stop(9000), 3, Continues, 2},
		{"the last of several that does", life + shutdown(2), at(9000, "Stopping 2"), 2, Continues, 2},
		{"much work after a shutdown", stopped, ticks(9000, 9017), 2, Continues, 2},
		{"a last span of that worker", stopped, closing(9000, 1), 2, Continues, 0},
		{"a date that goes back", dated, withDate(8000, pause(100, 1)), 2, NewJVM, 16},
		{"one that goes back and then past the end", dated,
			withDate(8000, pause(100, 1)) + withDate(9500, pause(1600, 2)), 2, NewJVM, 16},
		{"one that goes on", dated, withDate(9900, pause(100, 1)), 2, NewJVM, 8},
		{"one that is not logged", dated, pause(100, 1), 2, NewJVM, 8},
		{"a file without a clock", life, pause(noClock, 8), 2, Continues, 0},
		{"a file after one without a clock", pause(noClock, 7), pause(9000, 8), 2, Continues, 0},
	} {
		got := orderingOf(1, c.numberOfB).link(probed(t, 1, c.a), probed(t, c.numberOfB, c.b), asJVMCounts)
		if got.relation != c.relation || math.Abs(got.cost-c.cost) > 1e-9 {
			t.Errorf("%s: got relation %d at a cost of %v, want %d at %v",
				c.name, got.relation, got.cost, c.relation, c.cost)
		}
	}
}

func TestWhereHeadersAreLoggedAFileWithoutOneIsNoRestart(t *testing.T) {
	o := orderingOf(1, 2)
	o.hasHeaders = true
	if got := o.costOfNewJVM(probed(t, 1, stop(9000)), probed(t, 2, pause(100, 0))); got != 8 {
		t.Errorf("the cost is %v, want that of a break, which is 8", got)
	}
}

func TestGCIDsGiveADistanceOnlyIfBothFilesHaveThem(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       distance
	}{
		{"no id in the first", closing(1000, 1), pause(1500, 40), distance{time: millis(1500 - 1000)}},
		{"a new JVM at its end", pause(1000, 37) + usingG1, pause(1500, 40), distance{time: millis(1500 - 1)}},
		{"a new JVM at the end of the second", pause(1000, 37), pause(1500, 40) + usingG1,
			distance{time: millis(1500 - 1000), ids: 40 - 37, hasGCIDs: true}},
	} {
		if got := distanceBetween(probed(t, 1, c.a), probed(t, 2, c.b)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestWhichFilesCannotContinueAJVM(t *testing.T) {
	between := func(from, to int) string { return closing(from, 1) + closing(to, 2) }
	datedLine := withDate(1000, closing(1000, 1)) + withDate(9000, closing(9000, 1))
	datedPause := withDate(1000, pause(1000, 6)) + withDate(9000, pause(9000, 7))
	for _, c := range []struct {
		name, a, b string
		want       bool
	}{
		{"the rest of a header", cardSize, usingG1, false},
		{"the same header line again", usingG1, usingG1, true},
		{"a header after other lines", cardSize + closing(1, 1), usingG1, true},
		{"an earlier header", strings.Replace(cardSize, "0.001", "0.002", 1), usingG1, true},
		{"a header at the time of a shutdown", stop(1), usingG1, true},
		{"10 ms before a shutdown", stop(9000), opening(8990, 1), false},
		{"11 ms before it", stop(9000), opening(8989, 1), true},
		{"under a second after it", stop(9000), opening(9999, 1), false},
		{"a second after it", stop(9000), opening(10_000, 1), true},
		{"four collections after it", pause(8000, 7) + stop(9000), pause(9000, 11), false},
		{"five after it", pause(8000, 7) + stop(9000), pause(9000, 12), true},
		{"a second back", between(5000, 9000), between(8000, 20_000), false},
		{"further back", between(5000, 9000), between(7999, 20_000), true},
		// The middle of the first file is at 500 ms, and its end at 900 ms.
		{"a short JVM's uptimes again", between(100, 900), between(499, 1300), true},
		{"only their second half", between(100, 900), between(500, 1200), false},
		{"mostly later ones", between(100, 900), between(499, 1301), false},
		{"a late line in a tiny file", between(899, 900), between(890, 891), false},
		{"one that is too late", between(899, 900), between(889, 891), true},
		{"a wall clock set back", onlyDate(9000, pause(0, 7)), onlyDate(1000, pause(0, 11)), false},
		{"the same with ids that jump", onlyDate(9000, pause(0, 7)), onlyDate(1000, pause(0, 12)), true},
		{"the same without ids", onlyDate(9000, closing(0, 1)), onlyDate(1000, closing(0, 2)), true},
		{"starts a second apart", datedPause, withDate(11_000, pause(10_000, 12)), false},
		{"starts further apart", datedPause, withDate(11_001, pause(10_000, 12)), true},
		{"an earlier start", datedPause, withDate(8999, pause(10_000, 12)), true},
		{"another start, but ids that follow", datedPause, withDate(60_000, pause(10_000, 11)), false},
		{"the same, 11 ms back", datedPause, withDate(60_000, pause(8989, 8)), true},
		{"the same, 10 ms back", datedPause, withDate(60_000, pause(8990, 8)), false},
		{"a start after the last line", datedLine, withDate(9000+10_000, closing(10_000, 2)), true},
		{"a start just before it", datedLine, withDate(8999+10_000, closing(10_000, 2)), false},
		{"a clock that was set forwards in the first file", datedLine + withDate(69_500, closing(9500, 2)),
			withDate(70_000, closing(10_000, 3)), false},
		{"one that was set forwards in the second", datedLine,
			withDate(10_000, closing(10_000, 2)) + withDate(71_000, closing(11_000, 3)), false},
	} {
		a, b := probed(t, 1, c.a), probed(t, 2, c.b)
		if got := cannotContinue(a, b, distanceBetween(a, b)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAHeaderContinuesOnlyAFileThatBeganWithOne(t *testing.T) {
	a := probed(t, 1, parallelWorkers)
	b := probed(t, 2, usingG1)
	if !cannotContinue(a, b, distanceBetween(a, b)) {
		t.Error("a JVM's first line continues the middle of another's header")
	}
}

func TestNoRotatedFileContinuesTheCurrentOne(t *testing.T) {
	current := probed(t, input.Current, pause(1000, 1))
	for number, want := range map[int]bool{3: true, input.Current: false} {
		next := probed(t, number, pause(2000, 2))
		if got := cannotContinue(current, next, distanceBetween(current, next)); got != want {
			t.Errorf("file %d: got %v, want %v", number, got, want)
		}
	}
}

func TestNumbersShowAMissingFile(t *testing.T) {
	for _, c := range []struct {
		numbers []int
		a, b    int
		dir     direction
		want    bool
	}{
		{[]int{0, 1}, 0, 1, asJVMCounts, false},
		{[]int{0, 2, 3}, 0, 3, asJVMCounts, true},
		{[]int{0, 1, 3}, 0, 3, asJVMCounts, true},
		{[]int{0, 1, 2}, 2, 0, asJVMCounts, false},
		{[]int{1, 2}, 2, 1, asJVMCounts, true},
		{[]int{1, 2}, 2, 1, asLogrotateCounts, false},
		{[]int{1, 2, 4}, 4, 1, asLogrotateCounts, true},
		{[]int{2}, 2, 2, asJVMCounts, false},
		{[]int{2}, 2, input.Dated, asJVMCounts, false},
		{[]int{2}, input.Dated, 2, asJVMCounts, false},
	} {
		if got := orderingOf(c.numbers...).skipsNumber(probed(t, c.a, ""), probed(t, c.b, ""), c.dir); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// An overlap is left to the stream unless it reaches back over an eighth of its window, which is 8,192 / 8 lines.
func TestOnlyALongOverlapIsCountedBeforehand(t *testing.T) {
	short := overlap{exists: true}
	inside := overlap{exists: true, isInside: true}
	farInside := overlap{exists: true, isInside: true, duplicates: math.MaxInt}
	for _, c := range []struct {
		name             string
		startOfB, endOfB int // The first file has 2,000 lines, from 1,000 to 2,000 ms.
		linesOfB, found  int
		hasClock         bool
		want             overlap
	}{
		{"nothing shared", 1500, 3000, 5000, 0, true, overlap{}},
		{"one line shared", 1500, 3000, 5000, 1, true, short},
		{"a short overlap", 1500, 3000, 5000, 1023, true, short},
		{"a long one", 1500, 3000, 5000, 1024, true, overlap{exists: true, duplicates: 1024}},
		{"a long one without a clock", 1500, 3000, 5000, 1024, false, short},
		{"the same start and end", 1000, 2000, 5000, 5, true, short},
		{"a start at the end", 2000, 3000, 5000, 5, true, short},
		{"an earlier start", 999, 3000, 5000, 5, true, overlap{}},
		{"a later one", 2001, 3000, 5000, 5, true, overlap{}},
		{"other lines at the same times", 1200, 1500, 33, 0, true, overlap{}},
		{"inside", 1200, 1500, 33, 1023, true, inside},
		{"inside, after many lines", 1200, 1500, 33, 1024, true, farInside},
		{"the same without a clock", 1200, 1500, 33, 1024, false, inside},
		{"inside, near the end", 1200, 1500, 33, 2000 - 1024, true, inside},
		{"far from the end", 1200, 1500, 33, 2000 - 1025, true, farInside},
		{"too short to be sure", 1200, 1500, 32, 2000 - 1025, true, inside},
	} {
		a := probed(t, 1, closing(1000, 1)+closing(2000, 2))
		a.lastLines.count = 2000
		b := probed(t, 2, closing(c.startOfB, 1)+closing(c.endOfB, 2))
		b.lastLines.count = c.linesOfB
		if !c.hasClock {
			b.start.clock = logparse.ClockNone
		}
		o := orderingOf(1, 2)
		o.linesThroughEnd = func(_, _ *probedFile) int { return c.found }
		if got := o.overlapOf(a, b); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestTheFileAfterAnEnclosedOneFollowsTheEnclosingOne(t *testing.T) {
	outer := probed(t, 1, pauseLines(0, 10))
	inner := probed(t, 2, pauseLines(2, 4))
	next := probed(t, 3, pauseLines(10, 12))
	o := orderingOf(1, 2, 3)
	o.linesThroughEnd = func(_, _ *probedFile) int { return 4 }
	got := o.join([]*probedFile{outer, inner, next}, asJVMCounts)
	// The overlap costs a quarter, and the second between GC(9) and GC(10) costs 1 / (1 + 1).
	if got.cost != 0.25+0.5 || got.parts[2].Relation != Continues {
		t.Errorf("the cost is %v, and the parts are %+v", got.cost, got.parts)
	}
}

func TestFilesAreSearchedOnlyWhereTheyMayOverlapAndOnlyOnce(t *testing.T) {
	a := probed(t, 1, ticks(1000, 1002)+closing(2000, 1))
	for _, c := range []struct {
		name string
		b    *probedFile
		want []int // These are the numbers of the files that are read.
	}{
		{"a start 10 ms before the other's end", probed(t, 2, closing(1990, 1)+closing(3000, 2)), nil},
		{"11 ms before it", probed(t, 2, closing(1989, 1)+closing(3000, 2)), []int{2}},
		{"the same end", probed(t, 2, closing(1989, 1)+closing(2000, 2)), []int{2, 1}},
		{"an earlier end", probed(t, 2, closing(1989, 1)+closing(1999, 2)), []int{1}},
		{"the file itself", a, nil},
	} {
		var got []int
		o := orderingOf(1, 2)
		o.linesThroughEnd = func(in, _ *probedFile) int {
			got = append(got, in.Position)
			return 0
		}
		o.link(a, c.b, asJVMCounts)
		o.link(a, c.b, asLogrotateCounts)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the files %v were read, want %v", c.name, got, c.want)
		}
	}
}
