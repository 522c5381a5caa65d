package logparse

import (
	"bytes"
	"math"
)

// decoder turns lines into events. It keeps no state that changes a line's
// meaning, so blocks can be decoded in any order.
type decoder struct {
	out        *batch
	line       int64
	decorators decoratorParser
	matcher    matcher
	sources    sourceTable
	scratch    [maxCarrierDepth + 1][]byte
	// Per container stream, whether this block has shown that no split line is open.
	settled [streamCount]bool
}

// decodeLines decodes data, which ends in a newline, numbering lines from 0.
func (d *decoder) decodeLines(data []byte, out *batch) {
	d.begin(out, 0)
	for len(data) > 0 {
		end := bytes.IndexByte(data, '\n')
		d.decodeLine(data[:end])
		data = data[end+1:]
		d.line++
	}
	out.lines = d.line
}

func (d *decoder) begin(out *batch, line int64) {
	out.reset()
	d.out, d.line = out, line
	d.settled = [streamCount]bool{}
}

// decodeLine takes the short way for a line that is all the JVM's.
func (d *decoder) decodeLine(line []byte) {
	if len(line) > 0 && line[0] == '[' {
		var found decorations
		text := trimEnd(line)
		if start := d.decorators.parse(text, 0, &found); start >= 0 {
			message := text[start:]
			if found.tags != tagsForeign && d.decodeMessage(message, &found, nil) {
				d.out.jvmLines++
				return
			}
			if found.isJVM() && found.tags != tagsOurs && bytes.IndexByte(message, '[') < 0 &&
				(found.tags != tagsAbsent || !hasControl(message)) {
				d.out.jvmLines++
				return
			}
		}
	}
	d.unwrap(line, nil, 0)
}

// isJVM reports whether these are more than brackets that any program might print.
func (d *decorations) isJVM() bool { return d.clock != ClockNone || d.tags != tagsAbsent }

func trimEnd(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}

// decodeMessage emits an event if message fits a shape.
func (d *decoder) decodeMessage(message []byte, found *decorations, label []byte) bool {
	gcID, at, hasGC := parseGCID(message)
	id, ok := d.matcher.find(message[skipSpaces(message, at):])
	if !ok {
		return false
	}
	s := &shapes[id]
	if slot := s.slots[fieldText]; slot != 0 {
		d.matcher.values[slot-1] = d.out.keepText(d.matcher.text)
	}
	if len(label) > 0 || found.host != nil {
		found.source = d.sources.intern(label, found.host)
	}
	e := d.emit(s.kind, id)
	e.stamp, e.gcID, e.hasGC = found.stamp, gcID, hasGC
	d.out.values = append(d.out.values, d.matcher.values[:s.width]...)
	return true
}

func parseGCID(message []byte) (id uint32, end int, ok bool) {
	if !hasAt(message, 0, "GC(") {
		return 0, 0, false
	}
	value, end := parseCount(message, len("GC("))
	if end < 0 || !hasAt(message, end, ") ") || value > math.MaxUint32 {
		return 0, 0, false
	}
	return uint32(value), end + len(") "), true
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

// sourceTable gives each label and hostname one string, so that lines need not allocate.
type sourceTable struct {
	key   []byte
	last  *string
	known map[string]*string
}

const maxKnownSources = 4096

func (t *sourceTable) intern(label, host []byte) *string {
	key := label
	if len(host) > 0 {
		t.key = append(t.key[:0], label...)
		if len(label) > 0 {
			t.key = append(t.key, ' ')
		}
		t.key = append(t.key, host...)
		key = t.key
	}
	if t.last != nil && *t.last == string(key) {
		return t.last
	}
	if t.last = t.known[string(key)]; t.last == nil {
		if t.known == nil || len(t.known) >= maxKnownSources {
			t.known = make(map[string]*string)
		}
		t.last = new(string(key))
		t.known[*t.last] = t.last
	}
	return t.last
}
