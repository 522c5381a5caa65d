package logparse

import (
	"bytes"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/g1refine/g1refine/logparse/internal/carrier"
	"github.com/g1refine/g1refine/logparse/internal/form"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// layout is what a form means: the event of its lines, if any, and where that
// event's numbers lie in them.
type layout struct {
	jvmLines int64
	// stream is that of a container, whose line is whole only if no split line is open.
	stream carrier.Stream

	hasEvent bool
	hasMore  bool  // than counts, decimals and one clock
	event    Event // all but the parts read from digits
	width    int
	time     clockDigits
	counts   []countPlace
	decimals []decimalPlace

	wall     clockDigits
	id, gcID form.Digits
	choices  []choice
	text     textPlace
}

// Each place has the slot of its value among the event's, and a number has its weight in the fingerprint.
type (
	countPlace struct {
		form.Digits
		weight uint64
		slot   uint8
	}
	decimalPlace struct {
		whole, fraction form.Digits
		scale           float64
		weight          uint64
		slot            uint8
	}
	choice struct {
		index uint64
		slot  uint8
	}
	textPlace struct {
		from, to int // to is 0 for no text
		slot     uint8
	}
)

// clockDigits is a time: the sum of two groups of digits, in their units, and
// perhaps of a date's minute.
type clockDigits struct {
	high, low         form.Digits
	highUnit, lowUnit int64
	dateAt            int // 0 unless it is a date
}

func (c *clockDigits) value(w *form.Window) int64 {
	return int64(c.high.Value(w))*c.highUnit + int64(c.low.Value(w))*c.lowUnit
}

// learn keeps the form of the line just parsed, which gave these events and JVM lines.
func (d *decoder) learn(line []byte, made []Event, jvmLines int64) {
	if d.unwrapper.IsOpaque || len(made) > 1 || len(made) == 1 && (d.matched == nil || made[0].trailer != 0) {
		return
	}
	l := d.forms.Draft(line)
	if l == nil {
		return
	}
	*l = layout{jvmLines: jvmLines, stream: d.unwrapper.Stream, counts: l.counts[:0], decimals: l.decimals[:0], choices: l.choices[:0]}
	if len(made) == 0 {
		d.forms.Learn(line, nil)
	} else if d.locateEvent(l, line, &made[0]) {
		d.forms.Learn(line, d.source)
	}
}

// locateEvent finds where e's numbers lie in line, and reports whether all are simple enough.
func (d *decoder) locateEvent(l *layout, line []byte, e *Event) bool {
	start := bytes.Index(line, d.matched)
	if start < 0 || start != bytes.LastIndex(line, d.matched) {
		return false
	}
	var found decorations
	message := start + len(d.matched) - d.matcher.end
	if message > start && found.parse(line, start, &d.minute) != message || found.isOpaque {
		return false
	}
	w := form.WindowOf(line)
	l.hasEvent, l.event, l.time, l.wall, l.id = true, *e, found.timeDigits, found.wallDigits, found.idDigits
	l.width, l.event.batch = int(wordings[e.wording].width), nil
	l.event.nanos -= l.time.value(w)
	l.event.wall -= l.wall.value(w)
	if l.wall.dateAt > 0 {
		l.event.wall = 0
	}
	l.event.fingerprint = term(uint64(e.wording), weights[wordingWeight])
	isSimple := true
	// digits takes note of a place with none, or with more than a word holds.
	digits := func(at int) (form.Digits, int) {
		end := scan.SkipDigits(line, at)
		isSimple = isSimple && end > at && end-at <= 8
		return form.DigitsAt(at, min(end-at, 8)), end
	}
	if e.hasGC {
		l.gcID, _ = digits(message + len("GC("))
	}
	for _, s := range wordings[e.wording].steps {
		switch at, slot := message+d.matcher.places[s.slot].from, s.slot-1; {
		case s.slot == 0:
		case s.slot == wordings[e.wording].textSlot:
			l.text = textPlace{at, at + len(e.Text()), slot}
		case s.op == opCount:
			count, _ := digits(at)
			l.counts = append(l.counts, countPlace{count, weights[slot], slot})
		case s.op == opDecimal:
			whole, point := digits(at)
			fraction, end := digits(point + 1)
			isSimple = isSimple && scan.HasFractionAt(line, point)
			l.decimals = append(l.decimals, decimalPlace{whole, fraction, math.Pow10(end - point - 1), weights[slot], slot})
		default:
			l.choices = append(l.choices, choice{d.matcher.values[s.slot], slot})
			l.event.fingerprint += term(d.matcher.values[s.slot], weights[slot])
		}
	}
	l.hasMore = len(l.choices) > 0 || l.text.to > 0 || e.flags&(hasWall|hasID) != 0 || e.hasGC
	return isSimple
}

func (d *decoder) emitByLayout(l *layout, w *form.Window) {
	out := d.out
	first, count := len(out.values), len(out.events)
	if first+maxWidth > cap(out.values) || count == cap(out.events) {
		out.grow()
	}
	values := (*[maxWidth]uint64)(out.values[first : first+maxWidth])
	out.values, out.events = out.values[:first+l.width], out.events[:count+1]
	e := &out.events[count]
	*e = l.event
	e.Line, e.batch, e.values = d.line, out, uint32(first)
	l.readNumbers(e, values, w)
	if l.hasMore {
		d.readRarerParts(l, e, values, w)
	}
}

// readNumbers makes no call, so that all it needs stays in registers.
func (l *layout) readNumbers(e *Event, values *[maxWidth]uint64, w *form.Window) {
	e.nanos += int64(l.time.high.Value(w))*l.time.highUnit + int64(l.time.low.Value(w))*l.time.lowUnit // l.time.value, which is too long to inline
	fingerprint := e.fingerprint
	counts := l.counts
	for i := range counts {
		c := &counts[i]
		value := c.Value(w)
		values[c.slot%maxWidth] = value
		fingerprint += value * c.weight // eight digits need no folding
	}
	for i := range l.decimals {
		d := &l.decimals[i]
		value := math.Float64bits((float64(int64(d.whole.Value(w)))*d.scale + float64(int64(d.fraction.Value(w)))) / d.scale)
		values[d.slot%maxWidth] = value
		fingerprint += term(value, d.weight)
	}
	e.fingerprint = fingerprint
}

func (d *decoder) readRarerParts(l *layout, e *Event, values *[maxWidth]uint64, w *form.Window) {
	for _, c := range l.choices {
		values[c.slot%maxWidth] = c.index
	}
	if l.text.to > 0 {
		values[l.text.slot%maxWidth] = d.out.keepText(w[l.text.from:l.text.to])
		e.fingerprint += xxhash.Sum64(w[l.text.from:l.text.to])
	}
	if e.flags&hasID != 0 {
		e.id = uint32(l.id.Value(w))
	}
	if e.hasGC {
		e.gcID = uint32(l.gcID.Value(w))
		e.fingerprint += term(uint64(e.gcID), weights[gcIDWeight])
	}
	if e.flags&hasWall == 0 {
		return
	}
	e.wall += l.wall.value(w)
	if l.wall.dateAt > 0 {
		d.minute.read(w[l.wall.dateAt:])
		e.wall, e.zoneMinutes = e.wall+d.minute.nanos, d.minute.zoneMinutes
	}
	if e.clock == ClockWall {
		e.nanos = e.wall
	}
}
