package logparse

import (
	"bytes"
)

// decoder turns lines into events. It keeps no state that changes a line's
// meaning, so blocks can be decoded in any order.
type decoder struct {
	out        *batch
	line       int64
	decorators decoratorParser
	matcher    matcher
	sources    sourceTable
	forms      formCache
	draft      form
	seen       seenLine
	scratch    [maxCarrierDepth + 1][]byte
	// Per container stream, whether this block has shown that no split line is open.
	settled [streamCount]bool
}

// decodeLines decodes data, which ends in a newline, numbering lines from 0.
func (d *decoder) decodeLines(data []byte, out *batch) {
	d.begin(out, 0)
	previous := &d.forms.outside
	for ; len(data) > 0; d.line++ {
		f := previous.next.match(windowOf(data), len(data))
		if f == nil {
			line := data[:bytes.IndexByte(data, '\n')]
			if f = d.search(line); f == nil {
				previous, data = &d.forms.outside, data[len(line)+1:]
				continue
			}
			previous.next = formSet{f, previous.next[0], previous.next[1], previous.next[2]}
		}
		if f.inContainer && !d.settled[f.stream%streamCount] {
			d.unwrap(data[:f.length], nil, 0)
		} else if out.jvmLines += f.jvmLines; f.hasEvent {
			d.emitForm(f, windowOf(data))
		}
		previous, data = f, data[f.length+1:]
		d.forms.debt--
	}
	out.lines = d.line
}

// search returns the line's form, or else decodes the line.
func (d *decoder) search(line []byte) *form {
	if len(line) < chunkLength || len(line) > maxFormLength {
		d.unwrap(line, nil, 0)
		return nil
	}
	f := d.forms.setOf(line).match(windowOf(line), len(line)+len("\n"))
	if f == nil {
		d.decodeAndLearn(line)
	}
	return f
}

func (d *decoder) begin(out *batch, line int64) {
	out.reset()
	d.out, d.line = out, line
	d.settled = [streamCount]bool{}
}

// isJVM reports whether these are more than brackets that any program might print.
func (d *decorations) isJVM() bool { return d.clock != ClockNone || d.tags != tagsAbsent }

// isCertain reports whether two signs show that a line of unknown wording is a JVM's.
// An application may well print one, such as "[300ms]" or "[info][server]".
func (d *decorations) isCertain(message []byte) bool {
	signs := 0
	for _, sign := range [...]bool{d.clock != ClockNone, d.flags&hasLevelOrTags != 0, d.tags >= tagsMaybe, hasAt(message, 0, "GC(")} {
		if sign {
			signs++
		}
	}
	return signs >= 2
}

func trimEnd(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}

// emitMatch adds the event that the matcher found in text, which is the JVM's line.
// If that has a trailer, ifTorn is the text to report should it not count.
func (d *decoder) emitMatch(text []byte, messageAt int, found *decorations, label, ifTorn []byte) {
	m := &d.matcher
	s := &shapes[m.shape]
	if slot := s.slots[fieldText]; slot != 0 {
		m.values[slot-1] = d.out.keepText(m.text)
	}
	found.source = d.sources.intern(label, found.host)
	e := d.emit(s.kind, m.shape)
	e.stamp, e.gcID, e.hasGC = found.stamp, m.gcID, m.hasGC
	d.out.values = append(d.out.values, m.values[:s.width]...)
	d.seen.text, d.seen.messageAt = text, messageAt
	if m.trailer != 0 {
		e.trailer, d.out.hasTrailers, d.seen.isOpaque = m.trailer, true, true
		d.out.values = append(d.out.values, d.out.keepText(ifTorn[:min(len(ifTorn), maxTextEventLength)]))
	}
}

// emit adds an event whose values the caller appends next.
func (d *decoder) emit(kind Kind, shape uint8) *Event {
	out := d.out
	out.events = append(out.events, Event{})
	e := &out.events[len(out.events)-1]
	e.Line, e.Kind, e.shape, e.batch, e.values = d.line, kind, shape, out, uint32(len(out.values))
	return e
}

func (d *decoder) emitText(kind Kind, text []byte) *Event {
	e := d.emit(kind, shapeText)
	d.out.values = append(d.out.values, d.out.keepText(text))
	return e
}
