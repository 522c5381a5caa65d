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
// It is made from text, by [Bound.UnmarshalText].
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
	localBound // a date without a zone, read in the log's own
)

// UnmarshalText takes an uptime such as "90s", "1h30m" or "12.5", or a timestamp
// such as "2026-12-25T15:57:48+0530". One without a zone is in the log's zone.
func (b *Bound) UnmarshalText(text []byte) error {
	s := strings.TrimSpace(string(text))
	if seconds, err := strconv.ParseFloat(s, 64); err == nil && seconds >= 0 && seconds < math.MaxInt32 {
		*b = Bound{kind: uptimeBound, uptime: time.Duration(math.Round(seconds * float64(time.Second)))}
		return nil
	}
	if uptime, err := time.ParseDuration(s); err == nil && uptime >= 0 {
		*b = Bound{kind: uptimeBound, uptime: uptime}
		return nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02"} {
		for _, zone := range []string{"Z07:00", "Z0700", ""} {
			if date, err := time.Parse(layout+zone, strings.Replace(s, " ", "T", 1)); err == nil {
				*b = Bound{kind: instantBound, date: date}
				if zone == "" {
					b.kind = localBound
				}
				return nil
			}
		}
	}
	return fmt.Errorf("%q is neither an uptime such as 90s nor a timestamp such as 2026-12-25T15:57:48", s)
}

// IsSet reports whether b is a bound at all.
func (b Bound) IsSet() bool { return b.kind != noBound }

// After reports whether b is known to be later than other.
func (b Bound) After(other Bound) bool {
	return b.IsSet() && b.kind == other.kind && (b.uptime > other.uptime || b.date.After(other.date))
}

// offset returns how far an event is past the bound, if its decorators can tell.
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

// timeRange holds one run's events to the bounds asked for.
type timeRange struct {
	from, to      *Bound
	isSet         bool
	isOutside     bool // the last event was
	hasRefinement bool // some refinement event was inside
	lacksDates    bool // the bounds need them
}

func newTimeRange(opts *Options) timeRange {
	return timeRange{from: &opts.From, to: &opts.To, isSet: opts.From.IsSet() || opts.To.IsSet()}
}

// admits takes note of one of the run's own lines.
func (t *timeRange) admits(e *logparse.Event, clock *record.Clock) bool {
	inside, canTell := t.contains(e, clock)
	t.isOutside, t.lacksDates, t.hasRefinement = !inside, !canTell, t.hasRefinement || inside && e.IsRefinement()
	return inside
}

func (t *timeRange) contains(e *logparse.Event, clock *record.Clock) (inside, canTell bool) {
	inside, canTell = true, true
	if t.from.IsSet() {
		offset, ok := t.from.offset(e, clock)
		inside, canTell = ok && offset >= 0, ok
	}
	if t.to.IsSet() {
		offset, ok := t.to.offset(e, clock)
		inside, canTell = inside && ok && offset <= 0, canTell && ok
	}
	return inside, canTell
}

func (t *timeRange) whyEmpty(clock *record.Clock) string {
	switch {
	case clock.Kind == logparse.ClockNone:
		return "a run was left out: it has no time decorator to hold the range against"
	case t.lacksDates:
		return "a run was left out: it logs no dates, so give the range as uptimes, such as 90s"
	default:
		return "a run was left out: it has no refinement lines in the range, and ends at " + units.Duration(clock.Now.Seconds())
	}
}
