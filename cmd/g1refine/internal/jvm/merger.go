package jvm

import (
	"bytes"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
)

// merger puts our own lines, called notes, among a JVM's lines in the order of their times.
//
// The JVM's lines are read up to a tenth of a second after they were logged, so a note waits until a later line of the
// JVM's has come. For example, a sample taken at 5.00 s is written between the JVM's lines of 4.98 s and 5.03 s.
//
// Its methods are safe for concurrent use. After a failed write it writes nothing more.
type merger struct {
	out io.Writer

	mu sync.Mutex // guards the rest
	// jvmStart is when the JVM started, by our clock. Both clocks count the system's monotonic time. Any uptime that
	// we learn of is already in the past, so the earliest start that we work out is the best, and a note is never
	// ahead of the JVM.
	jvmStart time.Time
	// jvmUptime is that of the JVM's latest line.
	jvmUptime time.Duration
	// notes has those that wait, the oldest first.
	notes []note
	err   error
}

type note struct {
	uptime time.Duration
	lines  []byte
}

// maxNoteWait is how long a note waits if the JVM logs nothing. It is written when the next note comes after that.
const maxNoteWait = 500 * time.Millisecond

// Write takes whole lines of the JVM's.
func (m *merger) Write(lines []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := recording.LastUptime(lines); last > 0 {
		m.jvmUptime = last
		m.observe(last)
	}
	written, examined := 0, 0
	for line := range bytes.Lines(lines) {
		if len(m.notes) == 0 || m.notes[0].uptime >= m.jvmUptime { // No note is due among these lines.
			break
		}
		if uptime := recording.LastUptime(line); uptime > m.notes[0].uptime {
			m.write(lines[written:examined])
			written = examined
			m.writeNotesBefore(uptime)
		}
		examined += len(line)
	}
	m.write(lines[written:])
	return len(lines), m.err
}

// addNote takes whole lines of ours that belong at this uptime. It returns the error of any earlier write.
func (m *merger) addNote(uptime time.Duration, lines []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.writeNotesBefore(uptime - maxNoteWait)
	m.notes = append(m.notes, note{uptime: uptime, lines: lines})
	return m.err
}

// writeAllNotes writes the notes without waiting for the JVM.
func (m *merger) writeAllNotes() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.writeNotesBefore(math.MaxInt64)
}

func (m *merger) writeNotesBefore(uptime time.Duration) {
	for len(m.notes) > 0 && m.notes[0].uptime < uptime {
		m.write(m.notes[0].lines)
		m.notes = m.notes[1:]
	}
}

func (m *merger) write(lines []byte) {
	if m.err == nil && len(lines) > 0 {
		_, m.err = m.out.Write(lines)
	}
}

// observe takes an uptime that the JVM has reached by now.
func (m *merger) observe(uptime time.Duration) {
	if start := time.Now().Add(-uptime); m.jvmStart.IsZero() || start.Before(m.jvmStart) {
		m.jvmStart = start
	}
}

// observeAnswer takes the answer to VM.uptime, such as "12.345 s". That is rounded, and has a comma in some locales.
func (m *merger) observeAnswer(answer string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if uptime, err := time.ParseDuration(strings.NewReplacer(",", ".", " ", "").Replace(answer)); err == nil {
		m.observe(uptime - time.Millisecond/2)
	}
}

// uptimeAt returns the JVM's uptime at a moment, if the JVM's start is known and was before that.
func (m *merger) uptimeAt(moment time.Time) (uptime time.Duration, isKnown bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return moment.Sub(m.jvmStart), !m.jvmStart.IsZero() && moment.After(m.jvmStart)
}
