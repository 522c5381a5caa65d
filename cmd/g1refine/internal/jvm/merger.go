package jvm

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
)

// merger puts our notes among a JVM's lines, in the order of their times. After a fault it writes nothing more.
type merger struct {
	out   io.Writer
	clock *clock

	mu sync.Mutex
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
		m.clock.observe(last)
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
