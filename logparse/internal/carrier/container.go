package carrier

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// Stream is a container's stdout or stderr. A runtime logs both into one file, and
// splits long lines into fragments.
type Stream uint8

// The streams, and how many values there are.
const (
	NoStream Stream = iota
	stdout
	stderr
	Streams
)

// Role says what a fragment means for the line it belongs to.
type Role uint8

// The roles.
const (
	Last Role = iota
	Partial
	// Unterminated is a JSON entry with no newline. That is a partial line
	// from Docker, which ends whole ones with a newline, but a whole one from a
	// shipper that strips them.
	Unterminated
)

// maxCRIHeader leaves room for a prefix before CRI's timestamp.
const maxCRIHeader = 128

// unwrapCRI unwraps "<time> stdout F <text>", and reports whether line is that.
func (u *Unwrapper) unwrapCRI(line []byte, cut Cut) bool {
	const markLength = len(" stdout F")
	head, at := line[:min(len(line), maxCRIHeader)], -1
	for t := bytes.IndexByte(head, 'T'); t >= 0; t = scan.IndexFrom(head, t+1, 'T') {
		if at = streamAfter(head, t); at >= 0 {
			break
		}
	}
	if at < 0 || at+markLength > len(line) || line[at-1] != 'Z' && !scan.IsDigit(line[at-1]) {
		return false
	}
	stream, role := stdout, Last
	switch string(line[at : at+markLength]) {
	case " stdout F":
	case " stdout P":
		role = Partial
	case " stderr F":
		stream = stderr
	case " stderr P":
		stream, role = stderr, Partial
	default:
		return false
	}
	text := line[min(len(line), at+markLength+1):]
	if role == Partial {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	u.unwrapStream(Line{Text: text, Label: LabelOf(line[:at]), Cut: cut}, stream, role, 0)
	return true
}

// streamAfter returns the place of the " std" that follows a time of day, such as "T09:", at b[at], or -1.
func streamAfter(b []byte, at int) int {
	if scan.SkipDigits(b, at+1) == at+3 && scan.HasAt(b, at+3, ":") {
		if space := scan.IndexFrom(b, at, ' '); space >= 0 && scan.HasAt(b, space, " std") {
			return space
		}
	}
	return -1
}

// unwrapStream goes on at once with a line that is certain to be whole.
func (u *Unwrapper) unwrapStream(line Line, stream Stream, role Role, depth int) {
	if line.Cut != NotCut {
		role = Last // nothing can follow it
	}
	if role == Last && u.Settled[stream] {
		u.Stream = stream
		u.unwrap(line, depth+1)
		return
	}
	u.Settled[stream], u.IsOpaque = role == Last, true
	u.handler.HandleFragment(line, stream, role)
}
