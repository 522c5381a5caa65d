package refine

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// Bound is a point in a log: an uptime or a date. The zero value is no bound.
// [AtUptime], [AtTime] and [ParseBound] make one.
type Bound struct {
	kind   boundKind
	uptime time.Duration
	date   time.Time
}

type boundKind uint8

const (
	noBound boundKind = iota
	uptimeBound
	instantBound
	// localBound is a date without a zone, which is read in the log's own zone.
	localBound
)

// AtUptime returns the point at which a JVM had run for the given time. In a log without uptimes, the time
// counts from the run's first line.
func AtUptime(uptime time.Duration) Bound { return Bound{kind: uptimeBound, uptime: uptime} }

// AtTime returns the point at which the wall clock showed date. Only a log with dates has such a point.
func AtTime(date time.Time) Bound { return Bound{kind: instantBound, date: date} }

// ParseBound reads an uptime such as "90s", "1h30m" or "12.5", which is in seconds, or a timestamp such as
// "2026-12-25T15:57:48+0530". A timestamp without a zone is in the log's own zone.
func ParseBound(text string) (Bound, error) {
	text = strings.TrimSpace(text)
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < math.MaxInt32 {
		return AtUptime(time.Duration(math.Round(seconds * float64(time.Second)))), nil
	}
	if uptime, err := time.ParseDuration(text); err == nil && uptime >= 0 {
		return AtUptime(uptime), nil
	}
	timestamp := strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02"} {
		if date, err := time.Parse(layout, timestamp); err == nil {
			return Bound{kind: localBound, date: date}, nil
		}
		for _, zone := range []string{"Z07:00", "Z0700"} {
			if date, err := time.Parse(layout+zone, timestamp); err == nil {
				return AtTime(date), nil
			}
		}
	}
	return Bound{}, fmt.Errorf("%q is neither an uptime such as 90s nor a timestamp such as 2026-12-25T15:57:48", text)
}

// UnmarshalText sets b as [ParseBound] does, so that a Bound can be a flag.
func (b *Bound) UnmarshalText(text []byte) error {
	parsed, err := ParseBound(string(text))
	if err != nil {
		return err
	}
	*b = parsed
	return nil
}

// IsSet reports whether b is a bound at all.
func (b Bound) IsSet() bool { return b.kind != noBound }

// After reports whether b is known to be later than other. An uptime and a date cannot be compared.
func (b Bound) After(other Bound) bool {
	if !b.IsSet() || b.kind != other.kind {
		return false
	}
	return b.uptime > other.uptime || b.date.After(other.date)
}

// offset returns how long after the bound e was logged. It reports false if e's decorators cannot tell.
func (b *Bound) offset(e *logparse.Event, clock *record.Clock) (time.Duration, bool) {
	if b.kind == uptimeBound {
		return clock.Now - b.uptime, clock.Kind != logparse.ClockNone
	}
	wall, ok := e.Wall()
	if b.kind == localBound {
		wall = wall.Add(e.ZoneOffset())
	}
	return wall.Sub(b.date), ok
}

// position is where an event lies with respect to a [timeRange].
type position uint8

const (
	insideRange position = iota
	outsideRange
	// unknownPosition is that of an event without the kind of time that a bound needs. It counts as outside.
	unknownPosition
)

// timeRange holds one run's events to the bounds in the options.
type timeRange struct {
	from, to *Bound
	isSet    bool
	// last is the position of the run's latest line.
	last position
	// hasRefinement reports that some line on refinement was inside.
	hasRefinement bool
}

func newTimeRange(opts *Options) timeRange {
	return timeRange{from: &opts.From, to: &opts.To, isSet: opts.From.IsSet() || opts.To.IsSet()}
}

// moveTo notes that e is the run's latest line. The clock must already have advanced to it.
func (t *timeRange) moveTo(e *logparse.Event, clock *record.Clock) {
	t.last = t.positionOf(e, clock)
	if t.isInside() && e.IsRefinement() {
		t.hasRefinement = true
	}
}

// isInside reports whether the run's latest line was in the range.
func (t *timeRange) isInside() bool { return t.last == insideRange }

func (t *timeRange) positionOf(e *logparse.Event, clock *record.Clock) position {
	found := insideRange
	if t.from.IsSet() {
		offset, ok := t.from.offset(e, clock)
		if !ok {
			return unknownPosition
		}
		if offset < 0 {
			found = outsideRange
		}
	}
	if t.to.IsSet() {
		offset, ok := t.to.offset(e, clock)
		if !ok {
			return unknownPosition
		}
		if offset > 0 {
			found = outsideRange
		}
	}
	return found
}

// whyEmpty says why a run has nothing in the range.
func (t *timeRange) whyEmpty(clock *record.Clock) string {
	switch {
	case clock.Kind == logparse.ClockNone:
		return "a run was left out, because its lines have no times to compare with the time range"
	case t.last == unknownPosition:
		return "a run was left out, because its lines have no dates; give the time range as uptimes, such as 90s"
	default:
		return "a run was left out, because it logged nothing in the time range; its log ends at " +
			units.Uptime(clock.Now.Seconds())
	}
}
