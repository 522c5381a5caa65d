package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// Clock puts a run's lines on one scale, whichever decorator they have.
type Clock struct {
	Kind logparse.Clock
	// Now is an uptime if IsUptime, or else counts from the run's first line.
	Now      time.Duration
	IsUptime bool
	// IsCurrent says that the last line had a time of its own.
	IsCurrent bool
	// Reading is the last time as it was logged.
	Reading time.Duration
	origin  time.Duration

	// The last leap forwards, which may have been to another JVM's clock.
	leapFrom, leapTo time.Duration
}

const (
	// Disorder is how far lines may be out of order, or apart, without remark.
	Disorder = time.Second
	// maxHeaderUptime tells timenanos from uptimenanos on a JVM's first line.
	maxHeaderUptime = 30 * time.Second
	maxUptime       = 5 * 365 * 24 * time.Hour
)

// Accepts reports whether readings of this kind are on the clock's scale.
func (c *Clock) Accepts(kind logparse.Clock) bool {
	return kind == c.Kind || kind > logparse.ClockWall && c.Kind > logparse.ClockWall
}

// Advance reads an event's time, and reports whether a wall clock was set back.
func (c *Clock) Advance(e *logparse.Event) (wasSetBack bool) {
	reading, kind := e.Time()
	if c.Kind == logparse.ClockNone && kind != logparse.ClockNone {
		c.start(reading, kind, e.Kind.OpensLog())
	}
	c.IsCurrent = kind != logparse.ClockNone && c.Accepts(kind)
	if !c.IsCurrent {
		return false
	}
	if step := reading - c.Reading; step < -Disorder && kind == logparse.ClockWall {
		c.origin += step
		wasSetBack = true
	}
	c.Follow(reading)
	return wasSetBack
}

// Follow is Advance for a reading of this clock that does not set it back.
func (c *Clock) Follow(reading time.Duration) {
	if reading-c.Reading > Disorder {
		c.leapFrom, c.leapTo = c.Reading, reading
	}
	c.Reading, c.Now = reading, reading-c.origin
}

func (c *Clock) start(reading time.Duration, kind logparse.Clock, isFirstLine bool) {
	c.Kind, c.Reading, c.IsUptime = kind, reading, kind != logparse.ClockWall
	if kind == logparse.ClockNanos && (reading > maxUptime || isFirstLine && reading > maxHeaderUptime) {
		c.IsUptime = false
	}
	if !c.IsUptime {
		c.origin = reading
	}
}

// Tick is the clock's resolution.
func (c *Clock) Tick() time.Duration {
	if c.Kind == logparse.ClockNanos || c.Kind == logparse.ClockUptimeNanos {
		return time.Nanosecond
	}
	return time.Millisecond
}

// IsBackOnEarlierClock reports whether a reading that lies in the past continues
// from before the last leap: two JVMs taking turns, not a restart.
func (c *Clock) IsBackOnEarlierClock(reading time.Duration) bool {
	sinceLeap, sinceBefore := c.Reading-c.leapTo, reading-c.leapFrom
	return c.leapTo > 0 && sinceBefore > -Disorder && (sinceLeap-sinceBefore).Abs() < 2*Disorder
}
