package logparse

import "bytes"

// stitcher does what needs the blocks in order: it joins lines that a block's
// edge or a container runtime split, and numbers them.
type stitcher struct {
	out     trailerFilter
	totals  Totals
	decoder *decoder
	carried lineBuffer
	edge    batch // the line across two blocks
	joined  batch // a line joined from fragments

	split         [streamCount]splitLine
	sawTerminated bool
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
func (l *lineBuffer) reset()        { l.data, l.tooLong = l.data[:0], false }

// add keeps one NUL of each run: a hole of any size is not a long line.
func (l *lineBuffer) add(piece []byte) {
	for len(piece) > 0 && !l.tooLong {
		text, rest, isHole := bytes.Cut(piece, []byte{0})
		if len(l.data)+len(text) > MaxLineLength {
			l.tooLong = true
			return
		}
		l.data = append(l.data, text...)
		if isHole && !bytes.HasSuffix(l.data, []byte{0}) {
			l.data = append(l.data, 0)
		}
		piece = bytes.TrimLeft(rest, "\x00")
	}
}

func newStitcher(handle func([]Event) error) *stitcher {
	d, _ := decoderPool.Get().(*decoder)
	return &stitcher{out: trailerFilter{handle: handle}, decoder: d}
}

func (s *stitcher) release() { decoderPool.Put(s.decoder) }

func (s *stitcher) add(b *block) error {
	if b.hasNewline {
		s.carried.add(b.head)
		s.decodeCarried()
		if err := s.deliver(&s.edge); err != nil {
			return err
		}
		if err := s.deliver(&b.batch); err != nil {
			return err
		}
	}
	s.carried.add(b.tail)
	return nil
}

func (s *stitcher) decodeCarried() {
	s.decoder.begin(&s.edge, 0)
	s.edge.lines = 1
	if s.carried.tooLong {
		s.decoder.emit(KindLineTooLong, shapeNotice)
	} else {
		s.carried.data = padded(s.carried.data)
		s.decoder.unwrap(s.carried.data, nil, 0)
	}
	s.carried.reset()
}

// deliver gives a batch's events their line numbers and hands them on.
func (s *stitcher) deliver(b *batch) error {
	first := s.totals.Lines + 1
	s.totals.Lines += b.lines
	s.totals.JVMLines += b.jvmLines
	events := b.events
	for i := range events {
		events[i].Line += first
	}
	for i := 0; b.hasFragments && i < len(events); i++ {
		if events[i].Kind != kindFragment {
			continue
		}
		if err := s.out.add(events[:i]); err != nil {
			return err
		}
		if err := s.addFragment(&events[i]); err != nil {
			return err
		}
		events, i = events[i+1:], -1
	}
	return s.out.add(events)
}

func (s *stitcher) addFragment(e *Event) error {
	stream, role := e.fragment()
	line := &s.split[stream]
	if line.isEmpty() {
		line.firstLine = e.Line
	}
	line.add(e.Text())
	if role == fragmentPartial || role == fragmentUnterminated && s.sawTerminated {
		return nil
	}
	s.sawTerminated = s.sawTerminated || role == fragmentLast
	s.decodeSplit(line, e.Source())
	return s.out.add(s.joined.events)
}

func (s *stitcher) decodeSplit(line *splitLine, label string) {
	s.decoder.begin(&s.joined, line.firstLine)
	if line.tooLong {
		s.decoder.emit(KindLineTooLong, shapeNotice)
	} else {
		line.data = padded(line.data)
		s.decoder.scratch[0] = append(s.decoder.scratch[0][:0], label...)
		s.decoder.unwrap(line.data, s.decoder.scratch[0], 1)
	}
	s.totals.JVMLines += s.joined.jvmLines
	line.reset()
}

// finish deals with what has no newline. A line is kept only if its wording or
// its carrier shows that it is whole.
func (s *stitcher) finish() error {
	if text := trimEnd(s.carried.data); len(text) > 0 || s.carried.tooLong {
		isWholeJSON := bytes.HasSuffix(text, []byte("}"))
		s.decodeCarried()
		if !isWholeJSON {
			s.markIfCut()
		}
		if err := s.deliver(&s.edge); err != nil {
			return err
		}
	}
	for i := range s.split {
		if line := &s.split[i]; !line.isEmpty() {
			s.decodeSplit(line, "")
			s.markIfCut()
			if err := s.out.add(s.joined.events); err != nil {
				return err
			}
		}
	}
	return s.out.finish()
}

// markIfCut judges the line just decoded, which had no newline.
func (s *stitcher) markIfCut() {
	d := s.decoder
	events := d.out.events
	if len(events) > 0 && events[len(events)-1].Kind == kindFragment {
		// Left open, the line is judged once its pieces are joined.
		events[len(events)-1].gcID = events[len(events)-1].gcID&^0xff | uint32(fragmentPartial)
		return
	}
	if d.dropIfCut(0) || len(events) == 0 || events[len(events)-1].Kind == KindText {
		d.emit(KindTruncated, shapeNotice)
	}
}
