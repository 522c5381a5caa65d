// Package readers looks ahead in readers, and makes them from pieces.
package readers

import (
	"bytes"
	"io"
)

// Func is a function that reads.
type Func func(p []byte) (int, error)

// Read calls f.
func (f Func) Read(p []byte) (int, error) { return f(p) }

// HeadLength covers a tar header.
const HeadLength = 512

// Head returns the first bytes of what is left of r, and a reader of all that. A section stays a section.
// Of a stream, which may be live, it waits for no more than is enough. A read error is left for the reader to meet.
func Head(r io.Reader, isEnough func(head []byte) bool) (head []byte, whole io.Reader) {
	head = make([]byte, 0, HeadLength)
	if section, ok := r.(*io.SectionReader); ok {
		start, _ := section.Seek(0, io.SeekCurrent) // it cannot fail
		n, _ := section.ReadAt(head[:HeadLength], start)
		return head[:n], io.NewSectionReader(section, start, section.Size()-start)
	}
	var err error
	for len(head) < HeadLength && err == nil && !isEnough(head) {
		var n int
		n, err = r.Read(head[len(head):HeadLength])
		head = head[:len(head)+n]
	}
	return head, PutBack(head, err, r)
}

// PutBack undoes the reading of r that gave data and err. After an error, r is not read again.
func PutBack(data []byte, err error, r io.Reader) io.Reader {
	if err != nil {
		r = Func(func([]byte) (int, error) { return 0, err })
	}
	return io.MultiReader(bytes.NewReader(data), r)
}

// Pieces reads what next returns, up to and including the piece that comes with an error.
func Pieces(next func() ([]byte, error)) io.Reader {
	var rest []byte
	var err error
	return Func(func(p []byte) (n int, _ error) {
		for n < len(p) {
			if len(rest) == 0 {
				if err != nil {
					return n, err
				}
				rest, err = next()
			}
			copied := copy(p[n:], rest)
			n, rest = n+copied, rest[copied:]
		}
		return n, nil
	})
}
