package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// runClock puts a run's lines on one scale, whichever decorator they have.
type runClock struct {
	kind      logparse.Clock
	isUptime  bool
	isCurrent bool          // the last line had a time of its own
	reading   time.Duration // the last one, as logged
	origin    time.Duration
	now       time.Duration

	// The last leap forwards, which may have been to another JVM's clock.
	leapFrom, leapTo time.Duration
}

const (
	// disorder is how far lines may be out of order, or apart, without remark.
	disorder = time.Second
	// maxHeaderUptime tells timenanos from uptimenanos on a JVM's first line.
	maxHeaderUptime = 30 * time.Second
	maxUptime       = 5 * 365 * 24 * time.Hour
)

func (c *runClock) accepts(kind logparse.Clock) bool {
	return kind == c.kind || kind > logparse.ClockWall && c.kind > logparse.ClockWall
}

// advance reads an event's time, and reports whether a wall clock was set back.
func (c *runClock) advance(e *logparse.Event) (stepped bool) {
	reading, kind := e.Time()
	if c.kind == logparse.ClockNone && kind != logparse.ClockNone {
		c.start(reading, kind, e.Kind.OpensLog())
	}
	if c.isCurrent = kind != logparse.ClockNone && c.accepts(kind); !c.isCurrent {
		return false
	}
	switch step := reading - c.reading; {
	case step > disorder:
		c.leapFrom, c.leapTo = c.reading, reading
	case step < -disorder && kind == logparse.ClockWall:
		c.origin += step
		stepped = true
	}
	c.reading, c.now = reading, reading-c.origin
	return stepped
}

func (c *runClock) start(reading time.Duration, kind logparse.Clock, isFirstLine bool) {
	c.kind, c.reading, c.isUptime = kind, reading, kind != logparse.ClockWall
	if kind == logparse.ClockNanos && (reading > maxUptime || isFirstLine && reading > maxHeaderUptime) {
		c.isUptime = false
	}
	if !c.isUptime {
		c.origin = reading
	}
}

// tick is the clock's resolution.
func (c *runClock) tick() time.Duration {
	if c.kind == logparse.ClockNanos || c.kind == logparse.ClockUptimeNanos {
		return time.Nanosecond
	}
	return time.Millisecond
}

// isBackOnEarlierClock reports whether a reading that lies in the past continues
// from before the last leap: two JVMs taking turns, not a restart.
func (c *runClock) isBackOnEarlierClock(reading time.Duration) bool {
	sinceLeap, sinceBefore := c.reading-c.leapTo, reading-c.leapFrom
	return c.leapTo > 0 && sinceBefore > -disorder && (sinceLeap-sinceBefore).Abs() < 2*disorder
}
