package logparse

import "bytes"

// maxCarrierDepth bounds carriers inside carriers, such as Docker's JSON inside a shipper's.
const maxCarrierDepth = 6

const (
	escape        = 0x1b
	byteOrderMark = "\ufeff"
)

// unwrap takes off whatever carries the JVM's line, and decodes what is inside.
func (d *decoder) unwrap(line, label []byte, depth int) {
	if depth >= maxCarrierDepth {
		return
	}
	if bytes.IndexByte(line, 0) >= 0 {
		d.unwrapAroundNULs(line, label, depth)
		return
	}
	if hasAt(line, 0, byteOrderMark) { // in any line, since files get joined
		line = line[len(byteOrderMark):]
	}
	if depth == 0 && d.unwrapCRI(line) {
		return
	}
	if bytes.IndexByte(line, escape) >= 0 {
		d.scratch[depth] = padded(appendWithoutColour(d.scratch[depth][:0], line))
		line = d.scratch[depth]
		depth++
	}
	line = trimEnd(line)
	if len(line) == 0 || line[len(line)-1] == '}' && d.unwrapJSON(line, label, depth) {
		return
	}
	if plain, ok := appendUnescaped(d.scratch[depth][:0], line); ok && depth+1 < maxCarrierDepth {
		d.scratch[depth], d.seen.isOpaque = padded(plain), true
		d.unwrap(d.scratch[depth], label, depth+1)
		return
	}
	if !d.searchDecorated(line, label) && !d.searchBare(line, label) {
		d.emitText(KindText, line[:min(len(line), maxTextEventLength)])
	}
}

// unwrapAroundNULs treats NULs as a hole that copytruncate or a crash left.
// Text before a hole has lost its end.
func (d *decoder) unwrapAroundNULs(line, label []byte, depth int) {
	for {
		before, after, isCut := bytes.Cut(line, []byte{0})
		if !isCut {
			d.unwrap(line, label, depth)
			return
		}
		// A CRI line may be decoded later, so it takes the hole along.
		if depth > 0 || !d.unwrapCRI(line[:len(before)+1]) {
			mark := len(d.out.events)
			d.unwrap(before, label, depth)
			if isWholeJSON := bytes.HasSuffix(trimEnd(before), []byte("}")); !isWholeJSON && d.dropIfCut(mark) {
				d.emit(KindTruncated, shapeNotice)
			}
		}
		line = bytes.TrimLeft(after, "\x00")
	}
}

// dropIfCut removes the last event since mark if losing its line's end could
// have changed it, and reports whether it did.
func (d *decoder) dropIfCut(mark int) bool {
	events := d.out.events
	if len(events) == mark {
		return false
	}
	last := &events[len(events)-1]
	if last.trailer != 0 {
		last.flags |= lacksEnd // it is whole if its trailer is a carrier's
		return false
	}
	if !last.IsOpenEnded() && last.Kind != KindUnrecognized {
		return false
	}
	d.out.events = events[:len(events)-1]
	return true
}

// appendWithoutColour leaves out ANSI control sequences.
func appendWithoutColour(dst, line []byte) []byte {
	for {
		before, after, found := bytes.Cut(line, []byte{escape})
		dst = append(dst, before...)
		if !found {
			return dst
		}
		line = after
		if len(after) > 0 && after[0] == '[' {
			end := 1
			for end < len(after) && after[end] >= ' ' && after[end] < '@' {
				end++
			}
			line = after[min(end+1, len(after)):]
		}
	}
}
