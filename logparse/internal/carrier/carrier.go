// Package carrier takes off what a line was wrapped in on its way from the JVM:
// a container runtime's or log shipper's record, colours, escapes and NULs.
package carrier

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// Line is a line as a program wrote it, though it may still have a prefix.
type Line struct {
	Text []byte
	// Label is the carrier's name for the line's source, if it has one.
	Label []byte
	Cut   Cut
	// IsJoined says that it was put together from fragments, so the runtime's record is off.
	IsJoined bool
}

// Cut says where a line may have lost its end.
type Cut uint8

// The places of a cut.
const (
	NotCut Cut = iota
	AtHole     // a run of NULs, as copytruncate or a crash leaves
	AtEndOfInput
)

// Handler gets what is inside a carrier's line. The bytes are only lent.
type Handler interface {
	HandleLine(Line)
	// HandleFragment gets a piece of a line, to be joined with the others of its stream.
	HandleFragment(Line, Stream, Role)
}

// Unwrapper unwraps the lines of one block.
type Unwrapper struct {
	// Settled says for each stream that the block has shown it to have no split line open.
	Settled [Streams]bool
	// Stream is the container's stream that the last line was a whole line of, if any.
	Stream Stream
	// IsOpaque says that other digits might have made the last line unwrap differently.
	IsOpaque bool

	handler  Handler
	narrowed []byte
	scratch  [maxDepth][]byte
}

// maxDepth bounds carriers inside carriers, such as Docker's JSON inside a shipper's.
const maxDepth = 6

// Unwrap passes h the lines and fragments that are inside line.
func (u *Unwrapper) Unwrap(line Line, h Handler) {
	u.handler, u.Stream, u.IsOpaque = h, NoStream, false
	switch {
	case line.IsJoined:
		u.unwrap(line, 1)
	case bytes.IndexByte(line.Text, 0) >= 0:
		u.narrowed = appendWithoutLoneNULs(u.narrowed[:0], line.Text)
		line.Text = u.narrowed
		u.unwrap(line, 0)
	default:
		u.unwrapLayer(line, 0)
	}
}

// HasSignAt reports whether a control character, an escape or CRI's time of day starts at line[at].
// Nothing is taken off a line that has none of them, unless it ends in a brace or a space.
func HasSignAt(line []byte, at int) bool {
	if line[at] < ' ' {
		return line[at] != '\t'
	}
	if line[at] == 'T' {
		return streamAfter(line, at) >= 0
	}
	_, _, isEscape := escapeAt(line[at:])
	return isEscape
}

// appendWithoutLoneNULs reads UTF-16 that has no byte order mark, and leaves holes.
func appendWithoutLoneNULs(dst, text []byte) []byte {
	for i, c := range text {
		if c != 0 || i > 0 && text[i-1] == 0 {
			dst = append(dst, c)
		}
	}
	return dst
}

func (u *Unwrapper) unwrap(line Line, depth int) {
	for depth < maxDepth {
		before, after, hasHole := bytes.Cut(line.Text, []byte{0})
		if !hasHole {
			u.unwrapLayer(line, depth)
			return
		}
		u.unwrapLayer(Line{Text: before, Label: line.Label, Cut: AtHole}, depth)
		line.Text = bytes.TrimLeft(after, "\x00")
	}
}

// unwrapLayer takes off the outermost carrier, and goes on with what is inside.
func (u *Unwrapper) unwrapLayer(line Line, depth int) {
	line.Text = bytes.TrimPrefix(line.Text, []byte("\ufeff")) // in any line, since files get joined
	if depth == 0 && u.unwrapCRI(line.Text, line.Cut) {
		return
	}
	line.Text = scan.TrimEnd(line.Text)
	mayEscape := nextEscape(line.Text, 0) >= 0
	if mayEscape && bytes.IndexByte(line.Text, escape) >= 0 {
		u.unwrapRewritten(line, appendWithoutColour(u.scratch[depth][:0], line.Text), depth)
		return
	}
	if len(line.Text) == 0 || line.Text[len(line.Text)-1] == '}' && u.unwrapJSON(line.Text, line.Label, depth) {
		return
	}
	if mayEscape && depth+1 < maxDepth {
		if plain, ok := appendUnescaped(u.scratch[depth][:0], line.Text); ok {
			u.IsOpaque = true
			u.unwrapRewritten(line, plain, depth)
			return
		}
	}
	u.handler.HandleLine(line)
}

// unwrapRewritten goes on with text, which was appended to this depth's scratch.
func (u *Unwrapper) unwrapRewritten(line Line, text []byte, depth int) {
	u.scratch[depth], line.Text = text, text
	u.unwrap(line, depth+1)
}
