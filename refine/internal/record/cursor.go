package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// Place is a line in a file.
type Place struct {
	Path string
	Line int64
}

// Cursor is the place and the time of the last line that was read of one JVM.
type Cursor struct {
	Place
	Clock
}

// Clock puts the lines of one JVM on one axis of time, whichever time decorator they have.
type Clock struct {
	// Kind is the decorator of the first line that had a time.
	Kind logparse.Clock
	// Now is the time of the last line that had one. It is the JVM's uptime if IsUptime, and otherwise it counts from
	// the first line. It goes on from where it was when a wall clock is set back.
	Now      time.Duration
	IsUptime bool
	// IsCurrent reports whether the last line had a time of its own.
	IsCurrent bool
	// Reading is Now as it was logged, and origin is the reading at which Now is 0.
	Reading, origin time.Duration

	// leapFrom and leapTo are the readings around the last leap forwards, which may have been to another JVM's clock.
	leapFrom, leapTo time.Duration
}

// Disorder is how far one JVM's lines can be out of order, because its threads take turns to write them.
const Disorder = time.Second

// Accepts reports whether readings of the given kind are on the same axis as the clock's own.
func (c *Clock) Accepts(kind logparse.Clock) bool {
	areBothMonotonic := kind > logparse.ClockWall && c.Kind > logparse.ClockWall
	return kind == c.Kind || areBothMonotonic
}

// Advance moves the clock to an event's time, and reports whether that shows that a wall clock was set back.
func (c *Clock) Advance(e *logparse.Event) (wasSetBack bool) {
	reading, kind := e.Time()
	if c.Kind == logparse.ClockNone && kind != logparse.ClockNone {
		c.start(reading, kind, e.Kind.OpensLog())
	}
	c.IsCurrent = kind != logparse.ClockNone && c.Accepts(kind)
	if !c.IsCurrent {
		return false
	}
	step := reading - c.Reading
	wasSetBack = kind == logparse.ClockWall && step < -Disorder
	if wasSetBack {
		c.origin += step
	}
	c.Follow(reading)
	return wasSetBack
}

// Follow is a faster [Clock.Advance], for a reading that is known to be on this clock and not to set it back.
func (c *Clock) Follow(reading time.Duration) {
	if reading-c.Reading > Disorder {
		c.leapFrom, c.leapTo = c.Reading, reading
	}
	c.Reading = reading
	c.Now = reading - c.origin
}

// start takes the first reading. The decorators uptimenanos and timenanos look alike, but the second has an arbitrary
// origin. So a reading in nanoseconds is taken for an uptime only if it is small enough to be one.
func (c *Clock) start(reading time.Duration, kind logparse.Clock, isJVMsFirstLine bool) {
	const maxUptimeAtFirstLine, maxUptime = 30 * time.Second, 5 * 365 * 24 * time.Hour
	isTooLarge := reading > maxUptime || isJVMsFirstLine && reading > maxUptimeAtFirstLine
	isTimeNanos := kind == logparse.ClockNanos && isTooLarge
	c.Kind = kind
	c.Reading = reading
	c.IsUptime = kind != logparse.ClockWall && !isTimeNanos
	if !c.IsUptime {
		c.origin = reading
	}
}

// Tick returns the clock's resolution.
func (c *Clock) Tick() time.Duration {
	if c.Kind == logparse.ClockNanos || c.Kind == logparse.ClockUptimeNanos {
		return time.Nanosecond
	}
	return time.Millisecond
}

// IsBackOnEarlierClock reports whether a reading in the past goes on from before the clock's last leap. If so, two
// JVMs are taking turns to write, and none was restarted.
func (c *Clock) IsBackOnEarlierClock(reading time.Duration) bool {
	sinceLeap := c.Reading - c.leapTo
	sinceBeforeLeap := reading - c.leapFrom
	return c.leapTo > 0 && sinceBeforeLeap > -Disorder && (sinceLeap-sinceBeforeLeap).Abs() < 2*Disorder
}

// Warnings keeps one warning for each code and file, however many lines are at fault.
type Warnings []result.Warning

// Add counts a fault. The place and the message are kept only for the first fault of its code in its file.
func (l *Warnings) Add(code string, at Place, message string) {
	l.AddLazily(code, at, func() string { return message })
}

// AddLazily is [Warnings.Add] for a message that takes time to make. It asks for the message only if it keeps it.
func (l *Warnings) AddLazily(code string, at Place, message func() string) {
	// Files are read one after another, so an earlier warning about this file is among the last few.
	const maxCodesPerFile = 20
	recent := (*l)[max(0, len(*l)-maxCodesPerFile):]
	for i := range recent {
		if recent[i].Code == code && recent[i].Path == at.Path {
			recent[i].Count++
			return
		}
	}
	*l = append(*l, result.Warning{Code: code, Message: message(), Path: at.Path, Line: at.Line, Count: 1})
}
