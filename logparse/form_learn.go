package logparse

import (
	"bytes"
	"slices"
)

// seenLine is what the long way noted about a line, to learn its form from.
type seenLine struct {
	// text is the JVM's own line, after any unescaping; its message starts at messageAt.
	text      []byte
	messageAt int
	// isOpaque says that digits may change what kind of line it is.
	isOpaque    bool
	inContainer bool
	stream      containerStream
}

const (
	maxDebt = 4096
	// Once in debt, one line in this many is still learnt, in case the log changes.
	debtorInterval = 32
	// maxOpenDigits is how many of a number's digits, from its end, a form leaves open.
	maxOpenDigits = 12
)

// decodeAndLearn decodes a line the long way, and keeps its form if it has one.
func (d *decoder) decodeAndLearn(line []byte) {
	d.seen = seenLine{}
	events, jvmLines := len(d.out.events), d.out.jvmLines
	d.unwrap(line, nil, 0)
	made := d.out.events[events:]
	if d.seen.isOpaque || len(made) > 1 || len(made) == 1 && (made[0].shape >= shapeNotice || d.seen.text == nil) {
		return
	}
	if d.forms.debt = max(d.forms.debt, -maxDebt); d.forms.debt > maxDebt && d.line%debtorInterval != 0 {
		return
	}
	d.forms.debt = min(d.forms.debt+2, 2*maxDebt)

	f := &d.draft
	*f = form{
		length: len(line), chunks: f.chunks[:0], counts: f.counts[:0], decimals: f.decimals[:0], others: f.others[:0],
		jvmLines: d.out.jvmLines - jvmLines, inContainer: d.seen.inContainer, stream: d.seen.stream,
	}
	var names []byte
	if len(made) == 1 {
		if !d.learnEvent(f, line, &made[0]) {
			return
		}
		d.sources.key = append(d.sources.key[:0], made[0].Source()...)
		names = d.sources.key
	}
	if !f.setChunks(line, names) {
		return
	}
	set := d.forms.setOf(line)
	oldest := set[len(set)-1]
	if oldest == nil {
		oldest = new(form)
	}
	*oldest, *f = *f, *oldest // the draft gets the old one's memory
	copy(set[1:], set[:])
	set[0] = oldest
}

// learnEvent finds where e's numbers lie in line, and reports whether all are simple enough.
func (d *decoder) learnEvent(f *form, line []byte, e *Event) bool {
	start := bytes.Index(line, d.seen.text)
	if start < 0 || start != bytes.LastIndex(line, d.seen.text) {
		return false
	}
	var found decorations
	message := start + d.seen.messageAt
	if message > start && d.decorators.parse(line, start, &found) != message || found.isOpaque {
		return false
	}
	w := windowOf(line)
	f.hasEvent, f.event, f.time, f.wall, f.id = true, *e, found.timeDigits, found.wallDigits, found.idDigits
	f.event.batch = nil
	f.event.nanos -= f.time.value(w)
	if f.event.wall -= f.wall.value(w); f.wall.dateAt > 0 {
		f.event.wall = 0
	}
	ok := true
	if e.hasGC {
		f.gcID, _, ok = digitsFrom(line, message+len("GC("))
	}
	for i := range shapes[e.shape].steps {
		s := &shapes[e.shape].steps[i]
		if !s.op.hasValue() {
			continue
		}
		at := message + d.matcher.starts[s.slot]
		v := formValue{slot: s.slot, op: s.op, constant: e.batch.values[e.values+uint32(s.slot)], from: at, to: at + len(e.Text())}
		ok = v.locate(line, at) && ok
		switch v.whole.slot = s.slot; s.op {
		case opCount:
			f.counts = append(f.counts, v.whole)
		case opDecimal:
			f.decimals = append(f.decimals, v)
		default:
			f.others = append(f.others, v)
		}
		f.width++
	}
	f.hasMore = len(f.others) > 0 || e.flags&(hasWall|hasID) != 0 || e.hasGC
	return ok
}

// digitsFrom reports false for none, and for more than a word holds.
func digitsFrom(line []byte, at int) (found digits, end int, ok bool) {
	end = skipDigits(line, at)
	if end == at || end-at > 8 {
		return digits{}, end, false
	}
	return digitsAt(at, end-at), end, true
}

func (v *formValue) locate(line []byte, at int) (ok bool) {
	if v.op != opCount && v.op != opDecimal {
		return true
	}
	if v.whole, at, ok = digitsFrom(line, at); !ok || v.op == opCount {
		return ok
	}
	var end int
	if v.fraction, end, ok = digitsFrom(line, min(at+1, len(line))); !ok || !hasFractionAt(line, at) {
		return false
	}
	v.scale = float64(powersOfTen[end-at-1])
	return true
}

// setChunks leaves open every digit but those that are part of a word or a name.
func (f *form) setChunks(line, names []byte) bool {
	var isOpen [maxFormLength]bool
	for at := 0; at < len(line); at++ {
		if end := skipDigits(line, at); end > at {
			for i := max(at, end-maxOpenDigits); i < end; i++ {
				isOpen[i] = true
			}
			if at > 0 && line[at-1]|0x20 == 'g' { // "G1"
				clear(isOpen[at:end])
			}
			at = end - 1
		} else if hasAt(line, at, `\u`) {
			at += len(`\u0000`) - 1
		}
	}
	if !closeNames(line, names, isOpen[:]) {
		return false
	}
	f.chunks = slices.Grow(f.chunks, (len(line)+chunkLength-1)/chunkLength)
	for start := 0; start < len(line); start += chunkLength {
		c := chunk{at: min(start, len(line)-chunkLength)}
		for i := range chunkLength {
			at := c.at + i
			want, slack := uint64(line[at]), uint64(0x7f)
			if isOpen[at] {
				want, slack = '0', 0x7f-9
			}
			c.want[i/8] |= want << (i % 8 * 8)
			c.slack[i/8] |= slack << (i % 8 * 8)
		}
		f.chunks = append(f.chunks, c)
	}
	slices.Reverse(f.chunks) // lines of one length differ most at their ends
	return true
}

// closeNames fixes the digits of the words that name a line's source, and reports whether it found them all.
func closeNames(line, names []byte, isOpen []bool) bool {
	for name := range bytes.FieldsSeq(names) {
		found := false
		for at := 0; at+len(name) <= len(line); at++ {
			end := at + len(name)
			isWhole := (at == 0 || !isDigit(line[at-1])) && (end == len(line) || !isDigit(line[end]))
			if isWhole && bytes.HasPrefix(line[at:], name) {
				clear(isOpen[at:end])
				found = true
			}
		}
		if !found {
			return false
		}
	}
	return true
}
