package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/carrier"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// stitcher does what needs the blocks in order: it joins lines that a block's
// edge or a container runtime split, and numbers them.
type stitcher struct {
	out     trailerFilter
	totals  Totals
	carried lineBuffer
	edge    batch // the line across two blocks
	joined  batch // a line joined from fragments

	split         [carrier.Streams]splitLine
	sawTerminated bool
}

// fragment is a piece of a line that a container runtime split.
type fragment struct {
	after       int // so many of its batch's events
	line        int64
	text, label uint64 // bounds in the batch's text
	cut         carrier.Cut
	stream      carrier.Stream
	role        carrier.Role
}

type splitLine struct {
	lineBuffer
	firstLine int64
}

// lineBuffer gathers one line in bounded memory.
type lineBuffer struct {
	data    []byte
	tooLong bool
}

func (l *lineBuffer) isEmpty() bool { return len(l.data) == 0 && !l.tooLong }

// add shortens runs of NULs: a hole of any size is not a long line.
func (l *lineBuffer) add(piece []byte) {
	hole := []byte{0, 0}
	for len(piece) > 0 && !l.tooLong {
		if bytes.HasSuffix(l.data, hole) {
			piece = bytes.TrimLeft(piece, "\x00")
		}
		length := len(piece)
		if at := bytes.Index(piece, hole); at >= 0 {
			length = at + len(hole)
		}
		l.data, piece = append(l.data, piece[:length]...), piece[length:]
		l.tooLong = len(l.data) > maxLineLength
	}
}

// decode decodes the line, and empties the buffer.
func (l *lineBuffer) decode(number int64, out *batch, line carrier.Line) {
	d := decoderPool.Get().(*decoder)
	defer decoderPool.Put(d)
	d.begin(out, number)
	line.Text = l.data
	if l.tooLong {
		d.emit(KindLineTooLong, noValues)
	} else {
		d.unwrapper.Unwrap(line, d)
	}
	l.data, l.tooLong = l.data[:0], false
}

func newStitcher(handle func([]Event) error) *stitcher {
	return &stitcher{out: trailerFilter{handle: handle}}
}

func (s *stitcher) add(b *block) {
	if b.hasNewline {
		s.carried.add(b.head)
		s.deliverCarried(carrier.NotCut)
		s.deliver(&b.batch)
	}
	s.carried.add(b.tail)
}

func (s *stitcher) deliverCarried(cut carrier.Cut) {
	s.carried.decode(0, &s.edge, carrier.Line{Cut: cut})
	s.edge.lines = 1
	s.deliver(&s.edge)
}

// deliver gives a batch's events their line numbers and hands them on.
func (s *stitcher) deliver(b *batch) {
	first := s.totals.Lines + 1
	s.totals.Lines += b.lines
	s.totals.JVMLines += b.jvmLines
	for i := range b.events {
		b.events[i].Line += first
	}
	done := 0
	for _, f := range b.fragments {
		s.out.add(b.events[done:f.after])
		done = f.after
		line := &s.split[f.stream]
		if line.isEmpty() {
			line.firstLine = first + f.line
		}
		line.add(b.textAt(f.text))
		if f.role == carrier.Partial || f.role == carrier.Unterminated && s.sawTerminated {
			continue
		}
		s.sawTerminated = s.sawTerminated || f.role == carrier.Last
		s.deliverJoined(line, b.textAt(f.label), f.cut)
	}
	s.out.add(b.events[done:])
}

func (s *stitcher) deliverJoined(line *splitLine, label []byte, cut carrier.Cut) {
	line.decode(line.firstLine, &s.joined, carrier.Line{Label: label, Cut: cut, IsJoined: true})
	s.totals.JVMLines += s.joined.jvmLines
	s.out.add(s.joined.events)
}

func (s *stitcher) hasUnendedLine() bool {
	return len(scan.TrimEnd(s.carried.data)) > 0 || s.carried.tooLong
}

func (s *stitcher) deliverUnendedLine() {
	switch {
	case !s.hasUnendedLine():
		s.carried.data = s.carried.data[:0]
	case bytes.HasSuffix(scan.TrimEnd(s.carried.data), []byte("}")): // JSON shows its own end
		s.deliverCarried(carrier.NotCut)
	default:
		s.deliverCarried(carrier.AtEndOfInput)
	}
}

// finish deals with the lines that have no end.
func (s *stitcher) finish() {
	s.deliverUnendedLine()
	for i := range s.split {
		if line := &s.split[i]; !line.isEmpty() {
			s.deliverJoined(line, nil, carrier.AtEndOfInput)
		}
	}
	s.out.release()
	s.out.flush()
}
