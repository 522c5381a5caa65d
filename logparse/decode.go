package logparse

import (
	"bytes"
	"unique"

	"github.com/g1refine/g1refine/logparse/internal/carrier"
	"github.com/g1refine/g1refine/logparse/internal/form"
)

// decoder turns lines into events. It keeps no state that changes a line's
// meaning, so blocks can be decoded in any order.
type decoder struct {
	out       *batch
	line      int64
	parsed    int64 // lines that fitted no form
	unwrapper carrier.Unwrapper
	minute    minute
	matcher   matcher
	matched   []byte // the decorators and message of the last match in this line
	source    []byte // the last match's label and hostname
	forms     form.Cache[layout]
}

// decodeLines decodes data, which ends in a newline, numbering lines from 0. A line
// of a known form is read by its layout. Any other is an application's text, or is parsed and its form learnt.
func (d *decoder) decodeLines(data []byte, out *batch) {
	d.begin(out, 0)
	out.input = data
	previous := d.forms.Start()
	for len(data) > 0 {
		f := previous.Next(data)
		if f == nil {
			f = d.forms.Find(data, previous)
		}
		if f == nil {
			length := d.decodeText(data)
			if length == 0 {
				length = d.parseAndLearn(data)
			}
			data = data[length:]
			continue
		}
		if l := &f.Meaning; !d.unwrapper.Settled[l.stream] {
			d.unwrapper.Unwrap(carrier.Line{Text: data[:f.Length]}, d)
		} else {
			out.jvmLines += l.jvmLines
			if l.hasEvent {
				d.emitByLayout(l, form.WindowOf(data))
			}
		}
		previous, data = f, data[f.Length+1:]
		d.line++
	}
	d.forms.Credit(int(d.line - d.parsed))
	out.lines = d.line
}

// parseAndLearn decodes the first line of data, and returns how many bytes that is.
func (d *decoder) parseAndLearn(data []byte) (length int) {
	line := data[:bytes.IndexByte(data, '\n')]
	events, jvmLines := len(d.out.events), d.out.jvmLines
	d.matched = nil
	d.unwrapper.Unwrap(carrier.Line{Text: line}, d)
	d.learn(line, d.out.events[events:], d.out.jvmLines-jvmLines)
	d.line++
	d.parsed++
	return len(line) + 1
}

func (d *decoder) begin(out *batch, line int64) {
	out.reset()
	d.out, d.line, d.parsed = out, line, 0
	d.unwrapper.Settled = [carrier.Streams]bool{carrier.NoStream: true}
}

// HandleLine decodes a line that has no carrier around it.
func (d *decoder) HandleLine(line carrier.Line) {
	before := len(d.out.events)
	if !d.searchDecorated(line.Text, line.Label) && !d.searchBare(line.Text, line.Label) {
		d.emitText(KindText, line.Text)
	}
	if line.Cut == carrier.NotCut {
		return
	}
	// A cut line is kept only if its wording or its trailer shows that it is whole.
	switch last := len(d.out.events) - 1; {
	case last < before || d.out.events[last].Kind == KindText:
		if line.Cut == carrier.AtEndOfInput {
			d.emit(KindTruncated, noValues)
		}
	case d.out.events[last].trailer != 0:
		d.out.events[last].flags |= isCut
	case d.out.events[last].IsOpenEnded() || d.out.events[last].Kind == KindUnrecognized:
		d.out.events = d.out.events[:last]
		d.emit(KindTruncated, noValues)
	}
}

// HandleFragment leaves a piece of a split line to the stitcher.
func (d *decoder) HandleFragment(line carrier.Line, stream carrier.Stream, role carrier.Role) {
	d.out.fragments = append(d.out.fragments, fragment{
		after: len(d.out.events), line: d.line, text: d.out.keepText(line.Text), label: d.out.keepText(line.Label),
		cut: line.Cut, stream: stream, role: role,
	})
}

// emitMatch adds the event that the matcher found at the end of text. If that has a
// trailer, ifTorn is the text to report should it not count.
func (d *decoder) emitMatch(text []byte, found *decorations, label, ifTorn []byte) {
	m := &d.matcher
	w := &wordings[m.wording]
	if w.textSlot != 0 {
		m.values[w.textSlot] = d.out.keepText(m.text())
	}
	found.source = d.sourceOf(label, found.host)
	e := d.emit(w.kind, m.wording)
	e.stamp, e.gcID, e.hasGC, e.trailer = found.stamp, m.gcID, m.hasGC, m.trailer
	d.out.values, d.matched = append(d.out.values, m.values[1:][:w.width]...), text
	e.setFingerprint()
	if m.trailer != 0 {
		d.out.hasTrailers = true
		d.appendText(ifTorn)
	}
}

// sourceOf names a line's source, without allocating if it is known.
func (d *decoder) sourceOf(label, host []byte) (source unique.Handle[string]) {
	d.source = append(d.source[:0], label...)
	if len(label) > 0 && len(host) > 0 {
		d.source = append(d.source, ' ')
	}
	if d.source = append(d.source, host...); len(d.source) > 0 {
		source = unique.Make(string(d.source))
	}
	return source
}

// emit adds an event whose values the caller appends next.
func (d *decoder) emit(kind Kind, wording uint8) *Event {
	out := d.out
	out.events = append(out.events, Event{})
	e := &out.events[len(out.events)-1] // filled in place, since copying what was just written stalls the CPU
	e.Line, e.Kind, e.wording, e.batch, e.values = d.line, kind, wording, out, uint32(len(out.values))
	return e
}

func (d *decoder) emitText(kind Kind, text []byte) {
	d.emit(kind, onlyText)
	d.appendText(text)
}

// maxTextEventLength keeps an application's long lines out of the batches.
const maxTextEventLength = 1024

func (d *decoder) appendText(text []byte) {
	d.out.values = append(d.out.values, d.out.keepText(text[:min(len(text), maxTextEventLength)]))
}
