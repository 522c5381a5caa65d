package logparse

import "bytes"

// A container runtime splits long lines, and logs stdout and stderr into one
// file. Decoders hand the pieces on as fragments, to be joined in order.
type containerStream uint8

const (
	streamStdout containerStream = iota
	streamStderr
	streamCount
)

// fragmentRole says what a piece means for the line it belongs to.
type fragmentRole uint8

const (
	fragmentLast fragmentRole = iota
	fragmentPartial
	// fragmentUnterminated is a JSON entry with no newline. That is a partial line
	// from Docker, which ends whole ones with a newline, but a whole one from a
	// shipper that strips them.
	fragmentUnterminated
)

// maxCRIHeader leaves room for a prefix before CRI's timestamp.
const maxCRIHeader = 128

// unwrapCRI decodes "<time> stdout F <text>", and reports whether line is that.
func (d *decoder) unwrapCRI(line []byte) bool {
	const markLength = len(" stdout F")
	at := bytes.Index(line[:min(len(line), maxCRIHeader)], []byte(" std"))
	if at < 1 || at+markLength > len(line) || line[at-1] != 'Z' && !isDigit(line[at-1]) {
		return false
	}
	stream, role := streamStdout, fragmentLast
	switch string(line[at : at+markLength]) {
	case " stdout F":
	case " stdout P":
		role = fragmentPartial
	case " stderr F":
		stream = streamStderr
	case " stderr P":
		stream, role = streamStderr, fragmentPartial
	default:
		return false
	}
	text := line[min(len(line), at+markLength+1):]
	if role == fragmentPartial {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	d.containerText(text, labelOf(line[:at]), stream, role, 0)
	return true
}

// containerText decodes text at once if it is certain to be a whole line.
func (d *decoder) containerText(text, label []byte, stream containerStream, role fragmentRole, depth int) {
	if role == fragmentLast && d.settled[stream] {
		d.seen.inContainer, d.seen.stream = true, stream
		d.unwrap(text, label, depth+1)
		return
	}
	d.settled[stream] = role == fragmentLast
	d.out.hasFragments = true
	e := d.emitText(kindFragment, text)
	e.gcID = uint32(stream)<<8 | uint32(role)
	e.source = d.sources.intern(label, nil)
}

func (e *Event) fragment() (containerStream, fragmentRole) {
	return containerStream(e.gcID >> 8), fragmentRole(e.gcID)
}
