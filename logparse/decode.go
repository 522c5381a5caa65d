package logparse

import (
	"bytes"
	"unique"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
	"github.com/g1refine/g1refine/logparse/internal/wrapper"
)

// decoder turns lines into events. What it remembers of earlier lines saves work but never changes
// what a line means, so blocks can be decoded in any order.
type decoder struct {
	out *batch
	// line is the number of the current line, counted from the start of the batch.
	line int64
	// linesWithoutTemplate counts the lines of this batch that fitted no line template.
	linesWithoutTemplate int64

	unwrapper wrapper.Unwrapper
	matcher   matcher
	minute    minuteCache
	// matched is the decorators and message of the last match in the current line, or nil.
	matched []byte
	// sourceName is the label and hostname of the last match, and source is its interned form.
	sourceName []byte
	source     unique.Handle[string]

	// lineTemplates are those of whole lines, with their wrappers.
	lineTemplates linetemplate.Cache[layout]
	// innerTemplates are those of the JVM's own part of a line. They serve where whole lines do not
	// repeat, as when a log shipper gives each a random id, or are too long to have templates.
	innerTemplates     linetemplate.Cache[layout]
	usesInnerTemplates bool
	// expectsJVMLine is set while lines that have no template keep turning out to be the JVM's.
	expectsJVMLine bool
	// innerLine holds the JVM's part of the current line, with the newline and the padding that
	// a template needs.
	innerLine linetemplate.Window
}

// begin starts a batch whose first line has the given number.
func (d *decoder) begin(out *batch, line int64) {
	out.reset()
	d.out = out
	d.line = line
	d.linesWithoutTemplate = 0
	d.usesInnerTemplates = false
	d.unwrapper.IsAtLineStart = [wrapper.Streams]bool{wrapper.NoStream: true}
}

// decodeLines decodes data, which ends in a newline, and numbers its lines from 0.
func (d *decoder) decodeLines(data []byte, out *batch) {
	d.begin(out, 0)
	out.input = data
	previous := d.lineTemplates.Start()
	for at := 0; at < len(data); {
		line := linetemplate.WindowAt(data, at)
		template := previous.Next(line, len(data)-at)
		if template == nil {
			template = d.lineTemplates.Find(data[at:], previous)
		}
		if template == nil {
			at += d.decodeWithoutTemplate(data[at:])
			continue
		}
		layout := &template.Meaning
		if d.unwrapper.IsAtLineStart[layout.stream] {
			out.jvmLines += layout.jvmLines
			if layout.hasEvent {
				d.emitByLayout(layout, line)
			}
		} else {
			// This container's record may end a line that began in an earlier record.
			d.unwrapper.Unwrap(wrapper.Line{Text: data[at:][:template.Length]}, d)
		}
		previous = template
		at += template.Length + 1
		d.line++
	}
	d.lineTemplates.CountHits(int(d.line - d.linesWithoutTemplate))
	out.lines = d.line
}

// decodeWithoutTemplate decodes one or more lines at the start of data, the first of which fitted no
// template. It returns how many bytes they take.
func (d *decoder) decodeWithoutTemplate(data []byte) int {
	// Looking for an application's text first is wasted on a line that must be parsed anyway.
	if data[0] != '{' && !d.expectsJVMLine {
		if length := d.decodeApplicationText(data); length > 0 {
			return length
		}
	}
	line := data[:bytes.IndexByte(data, '\n')]
	learnsLine := d.lineTemplates.IsWorthLearning(line)
	d.usesInnerTemplates = !learnsLine
	before := d.startParsing()
	d.unwrapper.Unwrap(wrapper.Line{Text: line}, d)
	if learnsLine && !d.unwrapper.IsIrregular {
		d.learnLine(line, before)
	}
	d.expectsJVMLine = d.usesInnerTemplates && d.out.jvmLines > before.jvmLines
	d.line++
	d.linesWithoutTemplate++
	return len(line) + 1
}

// HandleLine decodes a line whose wrappers have been taken off.
func (d *decoder) HandleLine(line wrapper.Line) {
	if line.Cut != wrapper.NotCut {
		d.parseCutLine(line)
		return
	}
	if !d.usesInnerTemplates || !d.decodeByInnerTemplate(line) {
		d.parse(line)
	}
}

// HandleFragment leaves a piece of a split line to the stitcher.
func (d *decoder) HandleFragment(line wrapper.Line, stream wrapper.Stream, role wrapper.Role) {
	d.out.fragments = append(d.out.fragments, fragment{
		eventsBefore: len(d.out.events),
		line:         d.line,
		text:         d.out.copyText(line.Text),
		label:        d.out.copyText(line.Label),
		cut:          line.Cut,
		stream:       stream,
		role:         role,
	})
}

// parse is the full parser, which finds a message with or without decorators behind any prefix.
func (d *decoder) parse(line wrapper.Line) {
	if !d.searchDecorated(line.Text, line.Label) && !d.searchUndecorated(line.Text, line.Label) {
		d.emitText(KindText, line.Text)
	}
}

// parseCutLine parses a line that may have lost its end. Its last message is kept only if its format
// or its trailer shows that it is whole: "current: 11" may be what is left of "current: 1175".
func (d *decoder) parseCutLine(line wrapper.Line) {
	eventsBefore := len(d.out.events)
	d.parse(line)
	last := len(d.out.events) - 1
	if last < eventsBefore || d.out.events[last].Kind == KindText {
		if line.Cut == wrapper.AtEndOfInput {
			d.emit(KindTruncated, noValues)
		}
		return
	}
	e := &d.out.events[last]
	switch {
	case e.trailer != noTrailer:
		e.flags |= isCut // The trailer filter decides.
	case e.IsOpenEnded() || e.Kind == KindUnrecognized:
		d.out.events = d.out.events[:last]
		d.emit(KindTruncated, noValues)
	}
}

// emitMatch adds the event that the matcher has just found. Matched is its decorators and message.
// If the message has a trailer, textIfTorn is what is reported should it prove not to be whole.
func (d *decoder) emitMatch(matched []byte, found *decorators, label, textIfTorn []byte) {
	m := &d.matcher
	format := &formats[m.formatID]
	if format.textSlot() != noSlot {
		m.values[format.textSlot()] = uint64(d.out.copyText(m.text()))
	}
	found.source = d.sourceOf(label, found.host)
	d.matched = matched

	e := d.emit(format.kind, format)
	e.stamp = found.stamp
	e.gcID = m.gcID
	e.hasGC = m.hasGC
	e.trailer = m.trailer
	copy(e.values[:], m.values[:format.width])
	e.setMessageHash()
	if m.trailer != noTrailer {
		d.out.hasTrailers = true
		// The batch has room for this value right after the event's slots, where textIfTorn looks for it.
		ref := d.out.copyText(limitText(textIfTorn))
		d.out.values = append(d.out.values, uint64(ref))
	}
}

// sourceOf returns the name of a line's source. It allocates only for a name that is new.
func (d *decoder) sourceOf(label, host []byte) unique.Handle[string] {
	d.sourceName = append(d.sourceName[:0], label...)
	if len(label) > 0 && len(host) > 0 {
		d.sourceName = append(d.sourceName, ' ')
	}
	d.sourceName = append(d.sourceName, host...)
	if len(d.sourceName) == 0 {
		return noSource
	}
	if d.source == noSource || d.source.Value() != string(d.sourceName) {
		d.source = unique.Make(string(d.sourceName))
	}
	return d.source
}

// emit adds an event with room for its format's values, which the caller sets.
func (d *decoder) emit(kind Kind, format *messageFormat) *Event {
	out := d.out
	if out.isFull() {
		out.grow()
	}
	// The event is filled in place, because copying a struct that was just written stalls the CPU.
	e, values := out.take(int(format.width))
	*e = Event{}
	e.Line = d.line
	e.Kind = kind
	e.format = format
	e.batch = out
	e.values = values
	return e
}

// emitText adds an event that has nothing but a text.
func (d *decoder) emitText(kind Kind, text []byte) {
	e := d.emit(kind, onlyText)
	e.values[0] = uint64(d.out.copyText(limitText(text)))
}

// limitText keeps an application's long lines out of the batches.
func limitText(text []byte) []byte {
	const maxLength = 1024
	return text[:min(len(text), maxLength)]
}
