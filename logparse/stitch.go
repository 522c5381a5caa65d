package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
	"github.com/g1refine/g1refine/logparse/internal/wrapper"
)

// stitcher does the work that needs the blocks in order. It joins the lines that a block's edge or a
// container runtime split, and it numbers all lines.
type stitcher struct {
	out    trailerFilter
	totals Totals

	// acrossBlocks gathers the line that began in an earlier block.
	acrossBlocks      lineBuffer
	acrossBlocksBatch batch

	// fragmented gathers, for each stream, the line that a container runtime split.
	fragmented      [wrapper.Streams]fragmentedLine
	fragmentedBatch batch
	// keepsNewlines reports whether a record has been seen to end its line with a newline. After
	// that, one without a newline is a fragment.
	keepsNewlines bool
}

// fragment is a piece of a line that a container runtime split.
type fragment struct {
	// eventsBefore is how many of its batch's events come before it.
	eventsBefore int
	line         int64
	text, label  textRef
	cut          wrapper.Cut
	stream       wrapper.Stream
	role         wrapper.Role
}

type fragmentedLine struct {
	lineBuffer
	// firstLine is the number of the line in the input that had its first fragment.
	firstLine int64
}

func newStitcher(handle func([]Event) error) *stitcher {
	return &stitcher{out: trailerFilter{handle: handle}}
}

// add takes the input's next block, which has been decoded.
func (s *stitcher) add(b *block) {
	if b.hasNewline {
		s.acrossBlocks.add(b.head)
		s.deliverLineAcrossBlocks(wrapper.NotCut)
		s.deliver(&b.batch)
	}
	s.acrossBlocks.add(b.tail)
}

// finish delivers the lines that the end of the input left open.
func (s *stitcher) finish() {
	s.deliverUnendedLine()
	for i := range s.fragmented {
		if line := &s.fragmented[i]; !line.isEmpty() {
			s.deliverJoined(line, nil, wrapper.AtEndOfInput)
		}
	}
	s.out.releaseHeld()
	s.out.flush()
}

func (s *stitcher) deliverLineAcrossBlocks(cut wrapper.Cut) {
	s.acrossBlocks.decode(0, &s.acrossBlocksBatch, wrapper.Line{Cut: cut})
	s.acrossBlocksBatch.lines = 1
	s.deliver(&s.acrossBlocksBatch)
}

// deliver gives a batch's events their line numbers and hands them on, with each line that its
// fragments complete in its place among them.
func (s *stitcher) deliver(b *batch) {
	firstLine := s.totals.Lines + 1
	s.totals.Lines += b.lines
	s.totals.JVMLines += b.jvmLines
	events := b.events
	for i := range events {
		events[i].Line += firstLine
	}
	delivered := 0
	for _, f := range b.fragments {
		s.out.add(events[delivered:f.eventsBefore])
		delivered = f.eventsBefore

		line := &s.fragmented[f.stream]
		if line.isEmpty() {
			line.firstLine = firstLine + f.line
		}
		line.add(b.textAt(f.text))
		if f.role == wrapper.Last {
			s.keepsNewlines = true
		}
		isContinued := f.role == wrapper.Partial || f.role == wrapper.Unterminated && s.keepsNewlines
		if !isContinued {
			s.deliverJoined(line, b.textAt(f.label), f.cut)
		}
	}
	s.out.add(events[delivered:])
}

func (s *stitcher) deliverJoined(line *fragmentedLine, label []byte, cut wrapper.Cut) {
	line.decode(line.firstLine, &s.fragmentedBatch, wrapper.Line{Label: label, Cut: cut, IsJoined: true})
	s.totals.JVMLines += s.fragmentedBatch.jvmLines
	s.out.add(s.fragmentedBatch.events)
}

// hasUnendedLine reports whether anything but white space has come since the last newline.
func (s *stitcher) hasUnendedLine() bool {
	return len(scan.TrimEnd(s.acrossBlocks.data)) > 0 || s.acrossBlocks.isTooLong
}

// deliverUnendedLine delivers a last line that has no newline, and so may have been cut short.
func (s *stitcher) deliverUnendedLine() {
	switch {
	case !s.hasUnendedLine():
		s.acrossBlocks.data = s.acrossBlocks.data[:0]
	case bytes.HasSuffix(scan.TrimEnd(s.acrossBlocks.data), []byte("}")):
		s.deliverLineAcrossBlocks(wrapper.NotCut) // A JSON record shows its own end.
	default:
		s.deliverLineAcrossBlocks(wrapper.AtEndOfInput)
	}
}

// lineBuffer gathers the pieces of one line, in bounded memory.
type lineBuffer struct {
	data      []byte
	isTooLong bool
}

func (l *lineBuffer) isEmpty() bool { return len(l.data) == 0 && !l.isTooLong }

// add appends a piece. It shortens each run of NULs to two, so that a hole in a file, which may be
// of any size, does not make its line too long.
func (l *lineBuffer) add(piece []byte) {
	hole := []byte{0, 0}
	for len(piece) > 0 && !l.isTooLong {
		if bytes.HasSuffix(l.data, hole) {
			piece = bytes.TrimLeft(piece, "\x00")
		}
		length := len(piece)
		if at := bytes.Index(piece, hole); at >= 0 {
			length = at + len(hole)
		}
		l.data = append(l.data, piece[:length]...)
		piece = piece[length:]
		l.isTooLong = len(l.data) > maxLineLength
	}
}

// decode decodes the buffer as the text of line, which has the given number, and then empties it.
func (l *lineBuffer) decode(number int64, out *batch, line wrapper.Line) {
	d := decoderPool.Get().(*decoder)
	defer decoderPool.Put(d)
	d.begin(out, number)
	line.Text = l.data
	if l.isTooLong {
		d.emit(KindLineTooLong, noValues)
	} else {
		d.unwrapper.Unwrap(line, d)
	}
	l.data = l.data[:0]
	l.isTooLong = false
}
