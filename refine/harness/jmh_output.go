package harness

import (
	"bytes"

	"github.com/g1refine/g1refine/refine/result"
)

// JMHScore is a primary result from the table that JMH prints at its end.
type JMHScore struct {
	// Benchmark is the name as the table shortens it.
	Benchmark string
	// Mode is "thrpt", "avgt", "sample" or "ss".
	Mode  string
	Score float64
	Unit  string
}

// LowerIsBetter reports whether the score is a time for each operation, rather than a throughput.
func (s JMHScore) LowerIsBetter() bool { return s.Mode != "thrpt" }

// JMHOutput collects JMH's forks and scores from all that a command prints. Output that is not JMH's
// gives none. The zero value is ready for use. It is not safe for concurrent use.
type JMHOutput struct {
	reader      Reader
	partialLine []byte
	forks       []*result.Test
}

// maxLineBytes is how much of a line [JMHOutput] reads. JMH's own lines are far shorter.
const maxLineBytes = 64 << 10

// Write takes the next bytes of the output, which may end in the middle of a line. It never fails.
func (o *JMHOutput) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		room := maxLineBytes - len(o.partialLine)
		o.partialLine = append(o.partialLine, line[:min(len(line), room)]...)
		if bytes.HasSuffix(line, []byte("\n")) {
			o.ReadLine(o.partialLine)
			o.partialLine = o.partialLine[:0]
		}
	}
	return len(p), nil
}

// ReadLine takes the next whole line of the output, for callers that split it themselves.
func (o *JMHOutput) ReadLine(line []byte) {
	if o.reader.Read(line) != NewJVM || o.reader.jmh == nil {
		return
	}
	if fork := o.reader.jmh.fork; fork != nil && len(o.forks) < maxForks {
		o.forks = append(o.forks, fork)
	}
}

// Forks returns the forks that JMH has started so far, in order, warm-up forks included. JMH runs one fork
// at a time, so they pair up with the JVMs for which [IsJMHFork] holds. Later output adds their scores.
func (o *JMHOutput) Forks() []*result.Test { return o.forks }

// Scores returns the primary results in the last table that JMH printed.
func (o *JMHOutput) Scores() []JMHScore {
	if o.reader.jmh == nil {
		return nil
	}
	return o.reader.jmh.table
}
