package jvm

import (
	"os"
	"regexp"
	"strings"
	"time"
)

// clock tells a JVM's uptime from our own clock. Both count the system's monotonic time, so only the
// origin is sought. Any uptime that we learn is already past, so the earliest origin seen is the best,
// and a time that we give is never ahead of the JVM's.
type clock struct{ origin time.Time }

func (c *clock) observe(uptime time.Duration) {
	if origin := time.Now().Add(-uptime); c.origin.IsZero() || origin.Before(c.origin) {
		c.origin = origin
	}
}

func (c *clock) uptimeAt(t time.Time) (uptime time.Duration, ok bool) {
	return t.Sub(c.origin), !c.origin.IsZero() && t.After(c.origin)
}

// observeAnswer reads VM.uptime's "12.345 s", which is rounded, and has a comma in some locales.
func (c *clock) observeAnswer(answer string) {
	if uptime, err := time.ParseDuration(strings.NewReplacer(",", ".", " ", "").Replace(answer)); err == nil {
		c.observe(uptime - time.Millisecond/2)
	}
}

var loggedUptime = regexp.MustCompile(`(?m)^\[(\d+ns)`)

// observeLog reads the time of a log's last line, which serves where the JVM takes no commands.
func (c *clock) observeLog(log *os.File) {
	info, err := log.Stat()
	if err != nil {
		return
	}
	tail := make([]byte, min(info.Size(), 512))
	n, _ := log.ReadAt(tail, info.Size()-int64(len(tail))) // a short read has fewer lines
	if times := loggedUptime.FindAllSubmatch(tail[:n], -1); times != nil {
		if uptime, err := time.ParseDuration(string(times[len(times)-1][1])); err == nil {
			c.observe(uptime)
		}
	}
}
