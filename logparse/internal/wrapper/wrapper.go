// Package wrapper takes off what a line was wrapped in on its way from the JVM: a container
// runtime's or log shipper's record, terminal colours, HTML or Markdown escapes, and NUL bytes.
//
// Wrappers nest. Docker's JSON may be inside a shipper's JSON, and a coloured line inside both.
// So [Unwrapper.Unwrap] takes off one layer and starts again on what was inside, until none is left:
//
//  1. A line with NULs is either UTF-16 without a byte order mark, whose single NULs are dropped,
//     or it has a hole, at which it is split.
//  2. A CRI header, as in "2026-03-05T09:00:00Z stdout F text", is taken off.
//  3. Colours are removed.
//  4. A JSON record is replaced by the text of its message.
//  5. Escapes such as "&gt;" are replaced by what they stand for.
//
// A plain prefix, such as syslog's, stays on the line, because the parser searches behind any
// prefix. [LabelOf] reads the name of the line's source from it.
package wrapper

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// Line is a line as a program wrote it, though it may still have a plain prefix.
type Line struct {
	Text []byte
	// Label is the wrapper's name for the line's source, such as a pod, if it has one.
	Label []byte
	Cut   Cut
	// IsJoined reports whether the line was put together from fragments, in which case the
	// container runtime's record has been taken off already.
	IsJoined bool
}

// Cut says where a line may have lost its end.
type Cut uint8

const (
	// NotCut is a line that ends in a newline.
	NotCut Cut = iota
	// AtHole is a line that ends in a run of NULs, as logrotate's copytruncate or a crash leaves.
	AtHole
	// AtEndOfInput is a last line that has no newline.
	AtEndOfInput
)

// Stream is a container's stdout or stderr. A container runtime logs both into one file, and
// splits long lines into fragments, so the fragments of each stream are joined separately.
type Stream uint8

const (
	// NoStream is the stream of a line that is not from a container.
	NoStream Stream = iota
	stdout
	stderr
	// Streams is the number of values that a Stream can have.
	Streams
)

// Role says what a fragment means for the line that it belongs to.
type Role uint8

const (
	// Last is a fragment that ends its line.
	Last Role = iota
	// Partial is a fragment that the next one continues.
	Partial
	// Unterminated is a JSON record whose text has no newline. From Docker, which ends whole lines
	// with a newline, that is a partial line. From a shipper that strips newlines, it is a whole one.
	Unterminated
)

// Handler receives what was inside a wrapped line. It must copy any bytes that it keeps.
type Handler interface {
	// HandleLine receives a whole line.
	HandleLine(Line)
	// HandleFragment receives a piece of a line, which is to be joined with others of its stream.
	HandleFragment(Line, Stream, Role)
}

// Unwrapper unwraps the lines of one block of input.
type Unwrapper struct {
	// IsAtLineStart says, for each stream, that its next record is known to start a line. That is
	// unknown at the start of a block, since the block before may have ended in a partial fragment.
	IsAtLineStart [Streams]bool
	// LastStream is the stream of which the last line was a whole line, or NoStream.
	LastStream Stream
	// IsIrregular reports whether a line that differs from the last one only in its digits might
	// be unwrapped differently. No line template can be learnt from such a line.
	IsIrregular bool

	handler     Handler
	withoutNULs []byte
	// unwrapped has a buffer for each depth, since an outer layer's text is in use while its
	// inner layers are taken off.
	unwrapped [maxDepth][]byte
	shapes    [maxDepth]recordShape
}

// maxDepth is how many wrappers may be inside each other.
const maxDepth = 6

// Unwrap passes the lines and fragments that are inside line to handler.
func (u *Unwrapper) Unwrap(line Line, handler Handler) {
	u.handler = handler
	u.LastStream = NoStream
	u.IsIrregular = false
	switch {
	case line.IsJoined:
		u.unwrap(line, 1)
	case bytes.IndexByte(line.Text, 0) >= 0:
		u.withoutNULs = appendWithoutSingleNULs(u.withoutNULs[:0], line.Text)
		line.Text = u.withoutNULs
		u.unwrap(line, 0)
	default:
		u.unwrapLayer(line, 0)
	}
}

// HasSignAt reports whether a sign of a wrapper starts at line[at]: a control character, an escape
// or the time of day in a CRI header. Nothing is taken off a line that has no such sign, unless it
// ends in a brace or a space.
func HasSignAt(line []byte, at int) bool {
	if line[at] < ' ' {
		return line[at] != '\t'
	}
	if line[at] == 'T' {
		return criStreamAfter(line, at) >= 0
	}
	_, _, isEscape := escapeAt(line[at:])
	return isEscape
}

// appendWithoutSingleNULs drops the first NUL of each run. That turns the ASCII characters of
// UTF-16 into UTF-8, and leaves a hole, which is a long run, a hole.
func appendWithoutSingleNULs(dst, text []byte) []byte {
	for i, c := range text {
		followsNUL := i > 0 && text[i-1] == 0
		if c != 0 || followsNUL {
			dst = append(dst, c)
		}
	}
	return dst
}

// unwrap splits a line at its holes, and unwraps each part.
func (u *Unwrapper) unwrap(line Line, depth int) {
	if depth >= maxDepth {
		return
	}
	for {
		before, after, hasHole := bytes.Cut(line.Text, []byte{0})
		if !hasHole {
			u.unwrapLayer(line, depth)
			return
		}
		u.unwrapLayer(Line{Text: before, Label: line.Label, Cut: AtHole}, depth)
		line.Text = bytes.TrimLeft(after, "\x00")
	}
}

// unwrapLayer takes off the outermost wrapper, and goes on with what was inside it.
func (u *Unwrapper) unwrapLayer(line Line, depth int) {
	// Any line may start with a byte order mark, since people join files.
	line.Text = bytes.TrimPrefix(line.Text, []byte("\ufeff"))
	if depth == 0 && u.unwrapCRI(line) {
		return
	}
	line.Text = scan.TrimEnd(line.Text)
	if len(line.Text) == 0 {
		return
	}
	if bytes.IndexByte(line.Text, escapeByte) >= 0 {
		u.unwrapped[depth] = appendWithoutColour(u.unwrapped[depth][:0], line.Text)
		line.Text = u.unwrapped[depth]
		u.unwrap(line, depth+1)
		return
	}
	if line.Text[len(line.Text)-1] == '}' && u.unwrapJSON(line, depth) {
		return
	}
	plain, hasEscapes := appendUnescaped(u.unwrapped[depth][:0], line.Text)
	if hasEscapes && depth+1 < maxDepth {
		u.IsIrregular = true // The digits of an escape such as "&#62;" matter.
		u.unwrapped[depth] = plain
		line.Text = plain
		u.unwrap(line, depth+1)
		return
	}
	u.handler.HandleLine(line)
}

// unwrapContainerRecord goes on with the text of a container runtime's record. A line that is
// certain to be whole is unwrapped at once. Any other is left for the handler to join.
func (u *Unwrapper) unwrapContainerRecord(line Line, stream Stream, role Role, depth int) {
	if line.Cut != NotCut {
		role = Last // Nothing can follow a cut.
	}
	if role == Last && u.IsAtLineStart[stream] {
		u.LastStream = stream
		u.unwrap(line, depth+1)
		return
	}
	u.IsAtLineStart[stream] = role == Last
	u.IsIrregular = true
	u.handler.HandleFragment(line, stream, role)
}

// maxCRIHeader is how far into a line a CRI header is sought. It leaves room for a prefix.
const maxCRIHeader = 128

// unwrapCRI unwraps "<time> stdout F <text>", and reports whether the line has that form.
func (u *Unwrapper) unwrapCRI(line Line) bool {
	const markLength = len(" stdout F")
	at := findCRIStream(line.Text[:min(len(line.Text), maxCRIHeader)])
	if at < 0 || at+markLength > len(line.Text) {
		return false
	}
	endOfTime := line.Text[at-1]
	if endOfTime != 'Z' && !scan.IsDigit(endOfTime) {
		return false
	}
	var stream Stream
	var role Role
	switch string(line.Text[at : at+markLength]) {
	case " stdout F":
		stream, role = stdout, Last
	case " stdout P":
		stream, role = stdout, Partial
	case " stderr F":
		stream, role = stderr, Last
	case " stderr P":
		stream, role = stderr, Partial
	default:
		return false
	}
	text := line.Text[min(len(line.Text), at+markLength+len(" ")):]
	if role == Partial {
		text = bytes.TrimSuffix(text, []byte("\r"))
	}
	u.unwrapContainerRecord(Line{Text: text, Label: LabelOf(line.Text[:at]), Cut: line.Cut}, stream, role, 0)
	return true
}

// findCRIStream returns the position of the first " std" in header that follows a time, or -1.
func findCRIStream(header []byte) int {
	for t := bytes.IndexByte(header, 'T'); t >= 0; t = scan.IndexFrom(header, t+1, 'T') {
		if at := criStreamAfter(header, t); at >= 0 {
			return at
		}
	}
	return -1
}

// criStreamAfter returns the position of the " std" that follows a time of day, such as "T09:00:00Z",
// at line[at]. It returns -1 if there is no such time, or something else follows it.
func criStreamAfter(line []byte, at int) int {
	endOfHour := at + len("T09")
	if scan.SkipDigits(line, at+1) != endOfHour || !scan.HasAt(line, endOfHour, ":") {
		return -1
	}
	space := scan.IndexFrom(line, at, ' ')
	if space < 0 || !scan.HasAt(line, space, " std") {
		return -1
	}
	return space
}
