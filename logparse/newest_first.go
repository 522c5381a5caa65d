package logparse

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/g1refine/g1refine/logparse/internal/form"
)

// Log viewers export the newest line first. Such a text is turned round before it is
// decoded, since the fragments of a line that a container split are reversed too.

const (
	// maxReversed is how much of such a text is held in memory.
	maxReversed = 256 << 20
	// The direction is judged on the first so many bytes, or lines of a JVM, at most.
	maxSniffedBytes, maxSniffedEvents = 8 << 20, 1024
	// sureFalls is more than chance gives where unrelated lines were put together.
	sureFalls = 12
)

var errTooLargeToReverse = fmt.Errorf("its newest line comes first, and it is over the limit of %d MiB for turning that round; "+
	"reverse it with tac", maxReversed>>20)

// direction counts the steps of each writer's clock or, without a clock, of its GC ids.
type direction struct {
	last                 map[writer]int64
	events, rises, falls int
	opensLog             bool
}

type writer struct {
	source string
	id     uint32
	clock  Clock
}

func (d *direction) isKnown() bool {
	return d.opensLog || d.rises >= 2+d.falls/4 || d.falls >= sureFalls || d.events >= maxSniffedEvents
}

func (d *direction) isNewestFirst() bool { return d.falls >= 2 && d.falls > 2*d.rises }

func (d *direction) observe(events []Event) error {
	for i := 0; i < len(events) && !d.isKnown(); i++ {
		e := &events[i]
		if e.Kind.IsNotice() || e.IsDoubtful() || e.Kind.IsDetail() && !e.hasGC { // samples lag the JVM's own lines
			continue
		}
		d.events++
		d.opensLog = d.events == 1 && e.Kind.OpensLog()
		at, from := e.nanos, writer{e.Source(), e.id, e.clock}
		if e.clock == ClockNone {
			if !e.hasGC {
				continue
			}
			at = int64(e.gcID)
		}
		if last, ok := d.last[from]; ok && at > last {
			d.rises++
		} else if ok && at < last {
			d.falls++
		}
		d.last[from] = at
	}
	return nil
}

// sniffDirection decodes the start of r, and returns a reader of all of it.
func sniffDirection(r io.Reader) (whole io.Reader, isNewestFirst bool) {
	d := direction{last: map[writer]int64{}}
	s := newStitcher(d.observe)
	defer s.release()
	const step = 2048
	b := block{data: make([]byte, step+form.Padding)}
	section, isSection := r.(*io.SectionReader)
	var seen []byte
	for size := 0; b.err == nil && !d.isKnown() && size < maxSniffedBytes; size += len(b.data) {
		var n int
		if isSection {
			n, b.err = section.ReadAt(b.data[:step], int64(size))
		} else {
			read := startRead(r, b.data[:step])
			if d.events > 0 && len(b.data) < step && read.isSlow() {
				return io.MultiReader(bytes.NewReader(seen), read, r), false
			}
			<-read.done
			n, b.err, seen = len(read.data), read.err, append(seen, read.data...)
		}
		b.data = b.data[:n]
		b.decode(s.decoder)
		_ = s.add(&b) // observe does not fail
	}
	if isSection {
		return section, d.isNewestFirst()
	}
	if b.err != nil {
		r = failedReader{b.err}
	}
	return io.MultiReader(bytes.NewReader(seen), r), d.isNewestFirst()
}

// pendingRead is one Read that is under way. As a reader, it gives what that did.
type pendingRead struct {
	done chan struct{}
	data []byte
	err  error
}

func startRead(r io.Reader, buffer []byte) *pendingRead {
	p := &pendingRead{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		n, err := r.Read(buffer)
		p.data, p.err = buffer[:n], err
	}()
	return p
}

// isSlow tells a live log, whose lines must not be held back, from an export.
func (p *pendingRead) isSlow() bool {
	select {
	case <-p.done:
		return false
	case <-time.After(time.Second):
		return true
	}
}

func (p *pendingRead) Read(buffer []byte) (int, error) {
	<-p.done
	if len(p.data) == 0 {
		return 0, cmp.Or(p.err, io.EOF)
	}
	n := copy(buffer, p.data)
	p.data = p.data[n:]
	return n, nil
}

// reversedLines gives a text's lines from the last to the first.
type reversedLines struct {
	text, line []byte // text is empty, or ends in a newline
	err        error  // what ended the text
}

// turnRound reads r whole, and makes s number the lines as they stand in it.
func turnRound(r io.Reader, s *stitcher) (io.Reader, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxReversed+1))
	if len(text) > maxReversed {
		return nil, errTooLargeToReverse
	}
	if err == nil {
		err = io.EOF
	}
	end := bytes.LastIndexByte(text, '\n') + 1
	lines, handle := int64(bytes.Count(text, []byte("\n"))), s.out.handle
	s.out.handle = func(events []Event) error {
		for i := range events {
			events[i].Line = lines + 1 - events[i].Line
		}
		return handle(events)
	}
	s.carried.add(text[end:])
	if s.hasUnendedLine() {
		lines++
	}
	return &reversedLines{text: text[:end], err: err}, s.deliverUnendedLine()
}

func (r *reversedLines) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(r.line) == 0 {
			if len(r.text) == 0 {
				return n, r.err
			}
			start := bytes.LastIndexByte(r.text[:len(r.text)-1], '\n') + 1
			r.text, r.line = r.text[:start], r.text[start:]
		}
		copied := copy(p[n:], r.line)
		n, r.line = n+copied, r.line[copied:]
	}
	return n, nil
}
