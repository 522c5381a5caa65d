package jvm

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
)

// merger puts our notes among a JVM's lines, in the order of their times. After a fault it writes nothing more.
type merger struct {
	out io.Writer

	mu sync.Mutex
	// origin is when the JVM started, by our clock; both count the system's monotonic time. Any uptime that we
	// learn is already past, so the earliest origin seen is the best, and a note is never ahead of the JVM.
	origin time.Time
	// notes wait for the JVM's earlier lines, which are read a little after they are logged.
	notes   []note
	reached time.Duration
	err     error
}

type note struct {
	at    time.Duration
	lines []byte
}

// longestWait is how long a note waits in a JVM that logs nothing.
const longestWait = 500 * time.Millisecond

// Write takes whole lines of the JVM's.
func (m *merger) Write(lines []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := recording.LastUptime(lines); last > 0 {
		m.reached = last
		m.observe(last)
	}
	start, end := 0, 0
	for line := range bytes.Lines(lines) {
		if len(m.notes) == 0 || m.notes[0].at >= m.reached {
			break
		}
		if at := recording.LastUptime(line); at > m.notes[0].at {
			m.write(lines[start:end])
			m.writeNotesBefore(at)
			start = end
		}
		end += len(line)
	}
	m.write(lines[start:])
	return len(lines), m.err
}

func (m *merger) note(at time.Duration, lines []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.writeNotesBefore(at - longestWait)
	m.notes = append(m.notes, note{at, lines})
	return m.err
}

func (m *merger) writeNotesBefore(at time.Duration) {
	for ; len(m.notes) > 0 && m.notes[0].at < at; m.notes = m.notes[1:] {
		m.write(m.notes[0].lines)
	}
}

func (m *merger) write(lines []byte) {
	if m.err == nil && len(lines) > 0 {
		_, m.err = m.out.Write(lines)
	}
}

func (m *merger) observe(uptime time.Duration) {
	if origin := time.Now().Add(-uptime); m.origin.IsZero() || origin.Before(m.origin) {
		m.origin = origin
	}
}

// observeAnswer reads VM.uptime's "12.345 s", which is rounded, and has a comma in some locales.
func (m *merger) observeAnswer(answer string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if uptime, err := time.ParseDuration(strings.NewReplacer(",", ".", " ", "").Replace(answer)); err == nil {
		m.observe(uptime - time.Millisecond/2)
	}
}

func (m *merger) uptimeAt(t time.Time) (uptime time.Duration, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return t.Sub(m.origin), !m.origin.IsZero() && t.After(m.origin)
}
