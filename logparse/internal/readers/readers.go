// Package readers has the small io.Reader adapters that logparse and input share. Both look at the
// start of an input to decide how to read it, and must then read it from its start.
package readers

import (
	"bytes"
	"io"
)

// Func is a function that is used as an [io.Reader].
type Func func(p []byte) (int, error)

// Read calls f.
func (f Func) Read(p []byte) (int, error) { return f(p) }

// HeadLength is the most that [Head] returns. It covers a tar header.
const HeadLength = 512

// Head returns the next bytes of r, and a reader that gives them again with all that follows.
// An [io.SectionReader] stays one, so that it can still be read in parallel.
//
// A stream may be live, so Head stops reading it as soon as isEnough says so. An error in reading
// is left for the returned reader to report.
func Head(r io.Reader, isEnough func(head []byte) bool) (head []byte, whole io.Reader) {
	buffer := make([]byte, HeadLength)
	if section, ok := r.(*io.SectionReader); ok {
		start, _ := section.Seek(0, io.SeekCurrent) // Asking for the position cannot fail.
		n, _ := section.ReadAt(buffer, start)
		return buffer[:n], io.NewSectionReader(section, start, section.Size()-start)
	}
	var err error
	for len(head) < HeadLength && err == nil && !isEnough(head) {
		var n int
		n, err = r.Read(buffer[len(head):])
		head = buffer[:len(head)+n]
	}
	return head, PutBack(head, err, r)
}

// PutBack undoes a reading of r that gave data and err. The returned reader gives data, and then
// err if there was one, or else the rest of r.
func PutBack(data []byte, err error, r io.Reader) io.Reader {
	if err != nil {
		r = Func(func([]byte) (int, error) { return 0, err })
	}
	return io.MultiReader(bytes.NewReader(data), r)
}

// Pieces returns a reader of the pieces that next gives, up to and including the one that comes
// with an error.
func Pieces(next func() ([]byte, error)) io.Reader {
	var piece []byte
	var err error
	return Func(func(p []byte) (int, error) {
		filled := 0
		for filled < len(p) {
			if len(piece) == 0 && err != nil {
				return filled, err
			}
			if len(piece) == 0 {
				piece, err = next()
			}
			copied := copy(p[filled:], piece)
			piece = piece[copied:]
			filled += copied
		}
		return filled, nil
	})
}
