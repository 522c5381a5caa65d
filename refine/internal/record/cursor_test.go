package record

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// These are the messages of a JVM's first line, and of one that it may log at any time.
const (
	firstMessage = "[info][gc] Using G1"
	laterMessage = "[debug][gc,ergo,refine] New pending cards target: 100"
)

func eventOf(t *testing.T, line string) *logparse.Event {
	t.Helper()
	var e *logparse.Event
	keepFirst := func(events []logparse.Event) error {
		e = events[0].Clone()
		return nil
	}
	if _, err := logparse.Read(t.Context(), strings.NewReader(line+"\n"), logparse.Options{}, keepFirst); e == nil {
		t.Fatalf("%q gave no event: %v", line, err)
	}
	return e
}

func nanos(d time.Duration) string { return fmt.Sprintf("[%dns]", d) }

// wall returns the decorator of a wall clock, so many seconds after noon.
func wall(seconds string) string { return "[2024-05-01T12:00:" + seconds + "+0000]" }

func TestAClockCountsFromTheFirstLineUnlessItIsAnUptime(t *testing.T) {
	const fiveYears = 5 * 365 * 24 * time.Hour
	for name, c := range map[string]struct {
		line     string
		isUptime bool
		now      time.Duration
	}{
		"uptime":                         {"[2.500s]" + laterMessage, true, 2500 * time.Millisecond},
		"uptime after a slow start":      {"[40.000s]" + firstMessage, true, 40 * time.Second},
		"a wall clock":                   {wall("10.000") + laterMessage, false, 0},
		"30 s in nanoseconds at first":   {nanos(30*time.Second) + firstMessage, true, 30 * time.Second},
		"more than that at first":        {nanos(30*time.Second+1) + firstMessage, false, 0},
		"5 years in nanoseconds later":   {nanos(fiveYears) + laterMessage, true, fiveYears},
		"more than that on a later line": {nanos(fiveYears+1) + laterMessage, false, 0},
	} {
		var clock Clock
		checkEqual(t, name+": set back", clock.Advance(eventOf(t, c.line)), false)
		checkEqual(t, name+": an uptime", clock.IsUptime, c.isUptime)
		checkEqual(t, name+": the time", clock.Now, c.now)
	}
}

func TestHowEachLineMovesTheClock(t *testing.T) {
	const ms = time.Millisecond
	type step struct {
		decorator             string
		now                   time.Duration
		isCurrent, wasSetBack bool
	}
	for name, steps := range map[string][]step{
		"a wall clock goes on from where it was set back": {
			{wall("10.000"), 0, true, false},
			{wall("15.000"), 5000 * ms, true, false},
			{wall("14.000"), 4000 * ms, true, false}, // Lines can be a second out of order.
			{wall("12.999"), 4000 * ms, true, true},
			{wall("13.999"), 5000 * ms, true, false},
		},
		"an uptime is never set back": {{"[9.000s]", 9000 * ms, true, false}, {"[1.000s]", 1000 * ms, true, false}},
		"lines without a time leave it": {
			{"", 0, false, false}, {"[2.000s]", 2000 * ms, true, false}, {"", 2000 * ms, false, false},
		},
		"a wall clock does not move an uptime": {
			{"[2.000s]", 2000 * ms, true, false}, {wall("10.000"), 2000 * ms, false, false},
		},
		"an uptime does not move a wall clock": {{wall("10.000"), 0, true, false}, {"[2.000s]", 0, false, false}},
		"an uptime moves a clock in nanoseconds": {
			{nanos(2000 * ms), 2000 * ms, true, false}, {"[3.000s]", 3000 * ms, true, false},
		},
		"uptimes in different units mix": {
			{"[2.000s]", 2000 * ms, true, false}, {nanos(3000 * ms), 3000 * ms, true, false},
		},
	} {
		var clock Clock
		for _, want := range steps {
			wasSetBack := clock.Advance(eventOf(t, want.decorator+laterMessage))
			if got := (step{want.decorator, clock.Now, clock.IsCurrent, wasSetBack}); got != want {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestAClockWithoutAReadingIsNoUptime(t *testing.T) {
	var clock Clock
	clock.Advance(eventOf(t, laterMessage))
	checkEqual(t, "an uptime", clock.IsUptime, false)
}

func TestAClockTicksInItsDecoratorsUnit(t *testing.T) {
	for kind, want := range map[logparse.Clock]time.Duration{
		logparse.ClockWall: time.Millisecond, logparse.ClockUptime: time.Millisecond,
		logparse.ClockNanos: time.Nanosecond, logparse.ClockUptimeNanos: time.Nanosecond,
	} {
		clock := Clock{Kind: kind}
		checkEqual(t, "tick", clock.Tick(), want)
	}
}

// In most cases the clock leaps from 10 s to 100 s. A JVM that was at 10 s has since moved on as far as the clock has.
func TestAReadingIsBackOnTheEarlierClockIfBothHaveMovedOnAlike(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		readings []time.Duration
		back     time.Duration
		want     bool
	}{
		"both moved by 3 s":         {[]time.Duration{10 * s, 100 * s, 101 * s, 102 * s, 103 * s}, 13 * s, true},
		"under 2 s further":         {[]time.Duration{10 * s, 100 * s}, 12*s - 1, true},
		"2 s further":               {[]time.Duration{10 * s, 100 * s}, 12 * s, false},
		"2 s less far":              {[]time.Duration{10 * s, 100 * s, 101 * s, 102 * s}, 10 * s, false},
		"under 1 s before the leap": {[]time.Duration{10 * s, 100 * s}, 9*s + 1, true},
		"1 s before the leap":       {[]time.Duration{10 * s, 100 * s}, 9 * s, false},
		"the first line is no leap": {[]time.Duration{100 * s}, 0, false},
		"nor is a step of 1 s":      {[]time.Duration{0, s}, 0, false},
		"a longer step is":          {[]time.Duration{0, s + 1}, 0, true},
	} {
		// Readings that start at ten years are no uptime, so they differ from the clock's own time.
		for _, origin := range []time.Duration{0, 10 * 365 * 24 * time.Hour} {
			var clock Clock
			for _, reading := range c.readings {
				clock.Advance(eventOf(t, nanos(origin+reading)+laterMessage))
			}
			checkEqual(t, fmt.Sprint(name, ", from ", origin), clock.IsBackOnEarlierClock(origin+c.back), c.want)
		}
	}
}

func TestThereIsOneWarningForEachCodeAndFile(t *testing.T) {
	var got Warnings
	got.Add("gap", Place{"a.log", 3}, "first")
	got.Add("truncated", Place{"a.log", 4}, "second")
	got.AddLazily("gap", Place{"a.log", 5}, func() string {
		t.Error("a message that is not kept was made")
		return ""
	})
	got.Add("gap", Place{"b.log", 6}, "third")
	checkEqual(t, "warnings", got, Warnings{
		{Code: "gap", Message: "first", Path: "a.log", Line: 3, Count: 2},
		{Code: "truncated", Message: "second", Path: "a.log", Line: 4, Count: 1},
		{Code: "gap", Message: "third", Path: "b.log", Line: 6, Count: 1},
	})
}

// Otherwise a run of thousands of files would search them all for each faulty line.
func TestOnlyTheLast20WarningsAreSearched(t *testing.T) {
	var got Warnings
	for file := range 21 {
		got.Add("gap", Place{Path: fmt.Sprint(file)}, "")
	}
	got.Add("gap", Place{Path: "1"}, "")
	checkEqual(t, "the 20th from the end", got[1].Count, 2)
	got.Add("gap", Place{Path: "0"}, "")
	checkEqual(t, "the 21st from the end", got[0].Count, 1)
}
