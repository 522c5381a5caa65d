package panel

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Axis is a panel's x axis.
type Axis struct {
	// From and To are the values at its ends. On a time axis they are seconds on the run's clock.
	From, To float64
	Label    string
	Marking  Marking
	// Names are the labels of an axis with [MarkNames]. Each takes up one unit of the axis.
	Names []string
	// Zero is the date and time at 0, in the log's time zone. It is the zero time if the log has no dates.
	Zero time.Time
}

// Marking is how an axis is labelled. The pages' script labels a zoomed time axis in the same way.
type Marking string

// The markings.
const (
	// MarkNames labels the axis with [Axis.Names].
	MarkNames Marking = "names"
	// MarkCounts labels it with whole numbers.
	MarkCounts Marking = "counts"
	// MarkSeconds labels it with plain seconds, as in "150".
	MarkSeconds Marking = "seconds"
	// MarkDuration labels it as in "1h 30m".
	MarkDuration Marking = "duration"
	// MarkClock labels it with the time of day, and with the date at midnight.
	MarkClock Marking = "clock"
)

// Tick is a label on an axis.
type Tick struct {
	// At is a fraction of the axis' length.
	At    float64
	Label string
}

// Lengths of time, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// timeAxis returns an axis for a range of time on a clock with some name. It counts seconds in the first ten
// minutes. After that it shows the time of day if zero is known, and otherwise minutes, hours and days.
func timeAxis(from, to float64, name string, zero time.Time) Axis {
	a := Axis{From: from, To: max(to, from+1e-3), Zero: zero, Marking: MarkDuration, Label: name}
	switch {
	case to < 10*minute:
		a.Marking, a.Label = MarkSeconds, name+" (s)"
	case !zero.IsZero():
		a.Marking, a.Label = MarkClock, zero.Format("time of day (UTC-07:00)")
	}
	return a
}

// Caption returns the label of the whole axis. An axis with the time of day also says on which date it begins.
func (a Axis) Caption() string {
	if a.Marking == MarkClock {
		return a.Label + ", from " + a.wall(a.From).Format(time.DateOnly)
	}
	return a.Label
}

// fraction returns how far along the axis a value lies: 0 at its start, and 1 at its end.
func (a Axis) fraction(x float64) float64 { return (x - a.From) / (a.To - a.From) }

// wall returns the date and time of a moment on the run's clock.
func (a Axis) wall(seconds float64) time.Time {
	return time.UnixMilli(a.Zero.UnixMilli() + int64(math.Round(seconds*1000))).In(a.Zero.Location())
}

// LocalZero returns Zero as the seconds since 1970 began in the log's time zone.
func (a Axis) LocalZero() float64 {
	_, offset := a.Zero.Zone()
	return float64(a.Zero.UnixMilli())/1000 + float64(offset)
}

// Ticks returns labels at round values. There are at most about room of them.
func (a Axis) Ticks(room int) []Tick {
	least := (a.To - a.From) / float64(room)
	switch a.Marking {
	case MarkNames:
		return namedTicks(a.Names, 3*room)
	case MarkCounts:
		return a.every(max(1, roundStep(least)), 0, numberLabel)
	case MarkDuration:
		return a.every(timeStep(least), 0, durationLabel)
	case MarkClock:
		step := timeStep(least)
		label := func(x float64) string { return clockLabel(a.wall(x), step) }
		return a.every(step, math.Mod(a.LocalZero(), day), label)
	default:
		return a.every(roundStep(least), 0, numberLabel)
	}
}

// every returns a tick at each value x for which x + shift is a multiple of step.
func (a Axis) every(step, shift float64, label func(float64) string) []Tick {
	const most = 100 // Without a limit, a step too small to change a huge number would never reach the end.
	var ticks []Tick
	first := math.Ceil((a.From + shift) / step)
	for i := range most {
		x := (first+float64(i))*step - shift
		if x > a.To {
			break
		}
		ticks = append(ticks, Tick{At: a.fraction(x), Label: label(x)})
	}
	return ticks
}

// roundStep returns the smallest number that is at least size, and is 1, 2 or 5 times a power of ten.
func roundStep(size float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}

// timeStep is like roundStep for a length of time, which is round in minutes, hours or days.
func timeStep(size float64) float64 {
	if size <= 10 {
		return roundStep(size)
	}
	for _, step := range []float64{
		15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 30 * minute, hour, 2 * hour, 6 * hour, 12 * hour,
	} {
		if step >= size {
			return step
		}
	}
	return day * roundStep(max(1, size/day))
}

func numberLabel(value float64) string {
	if value >= 1e9 {
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	return humanize.Commaf(math.Round(value*1e6) / 1e6)
}

// durationLabel writes seconds as "2d 6h" or "1h 30m 2.5s".
func durationLabel(seconds float64) string {
	ms := math.Round(seconds * 1000)
	var parts []string
	for _, unit := range []struct {
		name string
		ms   float64
	}{{"d", day * 1000}, {"h", hour * 1000}, {"m", minute * 1000}} {
		if ms >= unit.ms {
			parts = append(parts, numberLabel(math.Floor(ms/unit.ms))+unit.name)
			ms = math.Mod(ms, unit.ms)
		}
	}
	if ms > 0 || parts == nil {
		parts = append(parts, numberLabel(ms/1000)+"s")
	}
	return strings.Join(parts, " ")
}

// clockLabel writes a time of day as exactly as ticks that are step seconds apart need.
func clockLabel(t time.Time, step float64) string {
	switch {
	case step < 1:
		return t.Format("15:04:05.000")
	case step < minute:
		return t.Format(time.TimeOnly)
	case t.Hour() == 0 && t.Minute() == 0:
		return t.Format("Jan 2")
	default:
		return t.Format("15:04")
	}
}

// namedTicks labels as many of some evenly spaced names as there is room for, and always the last.
func namedTicks(names []string, room int) []Tick {
	every := int(roundStep(math.Ceil(float64(max(len(names), 1)) / float64(room))))
	var ticks []Tick
	last := len(names) - 1
	for i, name := range names {
		isClearOfLast := last-i >= every
		if i == last || i%every == 0 && isClearOfLast {
			ticks = append(ticks, Tick{At: (float64(i) + 0.5) / float64(len(names)), Label: name})
		}
	}
	return ticks
}
