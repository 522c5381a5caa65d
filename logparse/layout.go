package logparse

// This file is the quick way to read a line. Once a line has been parsed in full, the decoder notes
// where its numbers lie. A later line that fits the same template is then read from those positions.

import (
	"bytes"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
	"github.com/g1refine/g1refine/logparse/internal/scan"
	"github.com/g1refine/g1refine/logparse/internal/wrapper"
)

// layout is what a line template means: the event that its lines give, if any, and where that
// event's numbers lie in them. The members that every line needs come first, to share a cache line.
type layout struct {
	// jvmLines is what each of its lines adds to [Totals.JVMLines].
	jvmLines int64
	// stream is the container's stream that its lines are whole lines of, if any.
	stream wrapper.Stream

	hasEvent bool
	// hasRareParts reports whether its lines have more than a GC id, counts, decimals and one clock.
	hasRareParts bool
	// event has all that its lines' events share. What is read from digits is added to a copy.
	event Event
	width int
	time  clockDigits
	gcID  linetemplate.Digits
	// counts is in the order of their slots, which are the first.
	counts   []linetemplate.Digits
	decimals []decimalPosition

	// These are the rare parts.
	wall    clockDigits
	id      linetemplate.Digits
	choices []fixedChoice
	text    textPosition
	host    textPosition
}

type decimalPosition struct {
	whole, fraction linetemplate.Digits
	// scale is 10 to the power of the fraction's digits.
	scale  float64
	weight uint64
	slot   uint8
}

// fixedChoice is a choice between words, which is the same in all the lines of a template.
type fixedChoice struct {
	value uint64
	slot  uint8
}

// textPosition is a range of the line. It is empty if there is no such text.
type textPosition struct{ from, to int }

// batchState is how much a batch held at some moment, so that what a line added can be told.
type batchState struct {
	events   int
	jvmLines int64
}

// startParsing prepares for a full parse whose result may be learnt.
func (d *decoder) startParsing() batchState {
	d.matched = nil
	return batchState{events: len(d.out.events), jvmLines: d.out.jvmLines}
}

// learnLine keeps the template of a whole line that has just been parsed.
func (d *decoder) learnLine(line []byte, before batchState) {
	l := d.lineTemplates.Draft()
	if !d.describe(l, line, before) {
		return
	}
	l.stream = d.unwrapper.LastStream
	// The source is part of the shared event, so "web-1" and "web-2" must not share a template.
	var names []byte
	if l.hasEvent {
		names = d.sourceName
	}
	d.lineTemplates.Learn(line, names)
}

// decodeByInnerTemplate decodes a line by the template of its part from the first bracket on,
// learning that template if it is new. It reports false, and does nothing, if that part has none
// and is not to be learnt.
func (d *decoder) decodeByInnerTemplate(line wrapper.Line) bool {
	start := bytes.IndexByte(line.Text, '[')
	if start < 0 || !linetemplate.CanHold(len(line.Text)-start) {
		return false
	}
	prefix := line.Text[:start]
	if start > 0 && isQuote(prefix[start-1]) {
		return false // The message ends at the closing quote, which the part alone does not show.
	}
	inner := d.innerLine[:copy(d.innerLine[:], line.Text[start:])]
	template := d.innerTemplates.Find(append(inner, '\n'), d.innerTemplates.Start())
	if template == nil {
		return d.parseAndLearnInner(line, inner)
	}

	d.innerTemplates.CountHits(1)
	l := &template.Meaning
	d.out.jvmLines += l.jvmLines
	d.emitJMHIteration(prefix)
	if l.hasEvent {
		d.emitByLayout(l, &d.innerLine)
		e := &d.out.events[len(d.out.events)-1]
		e.source = d.sourceOf(labelOf(prefix, line.Label), inner[l.host.from:l.host.to])
	}
	return true
}

// parseAndLearnInner parses a line and keeps the template of its inner part, if that starts with a
// JVM's decorators. Otherwise it reports false, and does nothing.
func (d *decoder) parseAndLearnInner(line wrapper.Line, inner []byte) bool {
	var found decorators
	startsWithDecorators := mayStartDecorators(inner[1:]) && found.parse(inner, 0, &d.minute) >= 0 && found.isJVM()
	if !startsWithDecorators || !d.innerTemplates.IsWorthLearning(inner) {
		return false
	}
	before := d.startParsing()
	d.parse(line)
	isOneMessage := d.matched == nil || len(d.matched) == len(inner)
	if isOneMessage && d.describe(d.innerTemplates.Draft(), inner, before) {
		d.innerTemplates.Learn(inner, nil)
	}
	return true
}

// describe makes l the layout of a line that has just been parsed. It reports false if the line
// cannot have one, because it gave anything but one whole message or nothing.
func (d *decoder) describe(l *layout, line []byte, before batchState) bool {
	*l = layout{
		jvmLines: d.out.jvmLines - before.jvmLines,
		counts:   l.counts[:0],
		decimals: l.decimals[:0],
		choices:  l.choices[:0],
	}
	events := d.out.events[before.events:]
	if len(events) == 0 {
		return true
	}
	if len(events) > 1 || d.matched == nil || events[0].trailer != noTrailer {
		return false
	}
	e := &events[0]

	// The match was made in the unwrapped text, and must stand in the line unchanged, and just once.
	start := bytes.Index(line, d.matched)
	if start < 0 || start != bytes.LastIndex(line, d.matched) {
		return false
	}
	messageAt := start + len(d.matched) - d.matcher.end
	var found decorators
	if messageAt > start && found.parse(line, start, &d.minute) != messageAt {
		return false
	}
	if found.isIrregular {
		return false
	}
	l.locateDecorators(e, &found, linetemplate.WindowOf(line))
	isRegular := l.locateMessage(e, &d.matcher, line, messageAt)
	l.hasRareParts = len(l.choices) > 0 || l.text.to > 0 || e.flags&(hasWall|hasID) != 0
	return isRegular
}

// locateDecorators takes e as the shared event, less the parts of its times that digits give.
func (l *layout) locateDecorators(e *Event, found *decorators, line *linetemplate.Window) {
	l.hasEvent = true
	l.width = int(e.format.width)
	l.time = found.timeDigits
	l.wall = found.wallDigits
	l.id = found.idDigits
	l.host = textPosition{from: found.hostAt, to: found.hostAt + len(found.host)}

	l.event = *e
	l.event.batch = nil
	l.event.values = nil
	l.event.nanos -= l.time.nanos(line)
	l.event.wallNanos -= l.wall.nanos(line)
	if l.wall.dateAt > 0 {
		l.event.wallNanos = 0 // Each line's own minute is added.
	}
}

// locateMessage notes where the values that m matched lie in the line. It reports whether a template
// can read them all.
func (l *layout) locateMessage(e *Event, m *matcher, line []byte, messageAt int) bool {
	isRegular := true
	digitsAt := func(at int) (digits linetemplate.Digits, end int) {
		end = scan.SkipDigits(line, at)
		if end == at || end-at > linetemplate.MaxDigits {
			isRegular = false
		}
		return linetemplate.DigitsAt(at, min(end-at, linetemplate.MaxDigits)), end
	}
	l.event.messageHash = hashTerm(uint64(e.format.id), hashWeights[formatWeight])
	if e.hasGC {
		l.gcID, _ = digitsAt(messageAt + len("GC("))
	}
	for _, step := range e.format.steps {
		if step.slot == noSlot {
			continue
		}
		at := messageAt + m.positions[step.slot].from
		switch {
		case step.field == fieldText:
			l.text = textPosition{from: at, to: at + len(e.Text())}
		case step.op == opCount:
			digits, _ := digitsAt(at)
			l.counts = append(l.counts, digits)
		case step.op == opDecimal:
			whole, point := digitsAt(at)
			fraction, end := digitsAt(point + 1)
			if !scan.HasFractionAt(line, point) {
				isRegular = false
			}
			l.decimals = append(l.decimals, decimalPosition{
				whole:    whole,
				fraction: fraction,
				scale:    math.Pow10(end - point - 1),
				weight:   hashWeights[step.slot],
				slot:     step.slot,
			})
		default:
			l.choices = append(l.choices, fixedChoice{value: m.values[step.slot], slot: step.slot})
			l.event.messageHash += hashTerm(m.values[step.slot], hashWeights[step.slot])
		}
	}
	return isRegular
}

// emitByLayout adds the event of a line that fits l's template.
func (d *decoder) emitByLayout(l *layout, line *linetemplate.Window) {
	out := d.out
	if out.isFull() {
		out.grow()
	}
	e, values := out.take(l.width)
	*e = l.event
	e.Line = d.line
	e.batch = out
	e.values = values
	l.readNumbers(e, line)
	if l.hasRareParts {
		d.readRareParts(l, e, line)
	}
}

// readNumbers reads a line's time, GC id, counts and decimals. Every function that it calls is inlined,
// so that its variables stay in registers.
func (l *layout) readNumbers(e *Event, line *linetemplate.Window) {
	// This is l.time.nanos, which is too long for the compiler to inline.
	e.nanos += int64(l.time.high.Value(line))*l.time.highUnitNanos + int64(l.time.low.Value(line))*l.time.lowUnitNanos
	hash := e.messageHash
	if e.hasGC {
		id := l.gcID.Value(line)
		e.gcID = uint32(id)
		hash += id * hashWeights[gcIDWeight]
	}
	values := e.values
	counts := l.counts
	// No format has more than maxWidth slots. Saying so spares the compiler its bounds checks.
	for slot := range min(len(counts), maxWidth) {
		value := counts[slot].Value(line)
		values[slot] = value
		hash += value * hashWeights[slot] // This equals hashTerm, since eight digits fit in the lower half.
	}
	decimals := l.decimals
	for i := range decimals {
		decimal := &decimals[i]
		value := scan.JoinDecimal(decimal.whole.Value(line), decimal.fraction.Value(line), decimal.scale)
		bits := math.Float64bits(value)
		values[decimal.slot%maxWidth] = bits
		hash += hashTerm(bits, decimal.weight)
	}
	e.messageHash = hash
}

func (d *decoder) readRareParts(l *layout, e *Event, line *linetemplate.Window) {
	for _, choice := range l.choices {
		e.values[choice.slot] = choice.value
	}
	if l.text.to > 0 {
		text := line[l.text.from:l.text.to]
		e.values[e.format.textSlot()] = uint64(d.out.copyText(text))
		e.messageHash += xxhash.Sum64(text)
	}
	if e.flags&hasID != 0 {
		e.id = uint32(l.id.Value(line))
	}
	if e.flags&hasWall == 0 {
		return
	}
	e.wallNanos += l.wall.nanos(line)
	if l.wall.dateAt > 0 {
		d.minute.read(line[l.wall.dateAt:])
		e.wallNanos += d.minute.nanos
		e.zoneMinutes = d.minute.zoneMinutes
	}
	if e.clock == ClockWall {
		e.nanos = e.wallNanos
	}
}
