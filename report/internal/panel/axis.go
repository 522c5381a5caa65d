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
	From, To float64
	Label    string
	Marking  Marking
	// Names, for MarkNames, each take up one unit.
	Names []string
	// Zero is the wall-clock time at 0, in the log's zone, if the log has one.
	Zero time.Time
}

// Marking is how an axis is labelled. The pages' script labels a zoomed time axis alike.
type Marking string

// Markings.
const (
	MarkNames    Marking = "names"
	MarkCounts   Marking = "counts"
	MarkSeconds  Marking = "seconds"
	MarkDuration Marking = "duration"
	MarkClock    Marking = "clock"
)

// Tick is a label at a part of an axis' length.
type Tick struct {
	At    float64
	Label string
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// timeAxis counts seconds while they are few. Past that it has the wall clock, or else minutes, hours and days.
func timeAxis(from, to float64, name string, zero time.Time) Axis {
	a := Axis{From: from, To: max(to, from+1e-3), Zero: zero, Marking: MarkDuration, Label: name}
	switch {
	case to < 10*minute:
		a.Marking, a.Label = MarkSeconds, name+", s"
	case !zero.IsZero():
		a.Marking, a.Label = MarkClock, a.wall(from).Format("wall clock (UTC-07:00), from 2006-01-02")
	}
	return a
}

func (a Axis) part(x float64) float64 { return (x - a.From) / (a.To - a.From) }

func (a Axis) wall(seconds float64) time.Time {
	return time.UnixMilli(a.Zero.UnixMilli() + int64(math.Round(seconds*1000))).In(a.Zero.Location())
}

// LocalZero is Zero in seconds since 1970 began in the log's zone.
func (a Axis) LocalZero() float64 {
	_, offset := a.Zero.Zone()
	return float64(a.Zero.UnixMilli())/1000 + float64(offset)
}

// Ticks returns round places, no more than there is room for.
func (a Axis) Ticks(room int) []Tick {
	least := (a.To - a.From) / float64(room)
	switch step := timeStep(least); a.Marking {
	case MarkNames:
		return namedTicks(a.Names, 3*room)
	case MarkCounts:
		return a.every(max(1, roundStep(least)), 0, numberLabel)
	case MarkDuration:
		return a.every(step, 0, durationLabel)
	case MarkClock:
		return a.every(step, math.Mod(a.LocalZero(), day), func(x float64) string { return clockLabel(a.wall(x), step) })
	default:
		return a.every(roundStep(least), 0, numberLabel)
	}
}

// every ticks the places that are a multiple of step once shifted.
func (a Axis) every(step, shift float64, label func(float64) string) []Tick {
	const most = 100 // a step can be too small to change a huge number
	var ticks []Tick
	first := math.Ceil((a.From + shift) / step)
	for i := range most {
		x := (first+float64(i))*step - shift
		if x > a.To {
			break
		}
		ticks = append(ticks, Tick{a.part(x), label(x)})
	}
	return ticks
}

// roundStep returns 1, 2 or 5 times a power of ten: the least that is at least size.
func roundStep(size float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}

func timeStep(size float64) float64 {
	if size <= 10 {
		return roundStep(size)
	}
	for _, step := range []float64{15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 30 * minute, hour, 2 * hour, 6 * hour, 12 * hour} {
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
	for i, size := range []float64{day * 1000, hour * 1000, minute * 1000} {
		if ms >= size {
			parts = append(parts, numberLabel(math.Floor(ms/size))+"dhm"[i:i+1])
			ms = math.Mod(ms, size)
		}
	}
	if ms > 0 || parts == nil {
		parts = append(parts, numberLabel(ms/1000)+"s")
	}
	return strings.Join(parts, " ")
}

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
	for i, name := range names {
		if last := len(names) - 1; i == last || i%every == 0 && last-i >= every {
			ticks = append(ticks, Tick{(float64(i) + 0.5) / float64(len(names)), name})
		}
	}
	return ticks
}
