package jvm

import (
	"strings"
	"sync"
	"time"
)

// clock tells a JVM's uptime from our own clock. Both count the system's monotonic time, so only the
// origin is sought. Any uptime that we learn is already past, so the earliest origin seen is the best,
// and a time that we give is never ahead of the JVM's.
type clock struct {
	mu     sync.Mutex
	origin time.Time
}

func (c *clock) observe(uptime time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if origin := time.Now().Add(-uptime); c.origin.IsZero() || origin.Before(c.origin) {
		c.origin = origin
	}
}

func (c *clock) uptimeAt(t time.Time) (uptime time.Duration, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return t.Sub(c.origin), !c.origin.IsZero() && t.After(c.origin)
}

// observeAnswer reads VM.uptime's "12.345 s", which is rounded, and has a comma in some locales.
func (c *clock) observeAnswer(answer string) {
	if uptime, err := time.ParseDuration(strings.NewReplacer(",", ".", " ", "").Replace(answer)); err == nil {
		c.observe(uptime - time.Millisecond/2)
	}
}
