package input

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
)

// chunkLength is how much is held in one allocation. One growing buffer would
// take several times the limit before it met it.
const chunkLength = 1 << 20

// chunks is bytes in memory. Each but the last has chunkLength of them.
type chunks [][]byte

func (c chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		index, within := (offset+int64(n))/chunkLength, int((offset+int64(n))%chunkLength)
		if index >= int64(len(c)) || within >= len(c[index]) {
			return n, io.EOF
		}
		n += copy(p[n:], c[index][within:])
	}
	return n, nil
}

// hold reads an archive that cannot be read twice, or out of order, into memory.
// After damage, it returns what came before with the error.
func (e *expander) hold(r io.Reader) (opener, error) {
	var held chunks
	var size int64
	var err error
	buffer := make([]byte, chunkLength)
	for err == nil {
		var n int
		n, err = fill(r, buffer)
		if e.held.Add(int64(n)) > maxHeldInMemory {
			return nil, errTooLargeToHold
		}
		held, size = append(held, bytes.Clone(buffer[:n])), size+int64(n)
	}
	if err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		err = nil
	}
	return func() (io.Reader, func(), error) { return io.NewSectionReader(held, 0, size), func() {}, nil }, err
}

// holdCompressed is hold for a piped tar. A rotated set in one must be seen whole
// before it can be put in order, and logs shrink to about a tenth.
func (e *expander) holdCompressed(r io.Reader) (opener, error) {
	var pieces [][]byte
	var err error
	plain := make([]byte, chunkLength)
	var packed []byte
	for err == nil {
		var n int
		n, err = (&decompressor{decoder: r, format: "tar"}).Read(plain)
		packed = s2.Encode(packed[:cap(packed)], plain[:n])
		if e.held.Add(int64(max(len(packed), n/64))) > maxHeldInMemory { // even what packs to nothing must end
			return nil, errTooLargeToHold
		}
		pieces = append(pieces, bytes.Clone(packed))
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return func() (io.Reader, func(), error) { return &piecesReader{pieces: pieces}, func() {}, nil }, err
}

type piecesReader struct {
	pieces       [][]byte
	buffer, rest []byte
}

func (r *piecesReader) Read(p []byte) (n int, err error) {
	for len(r.rest) == 0 {
		if len(r.pieces) == 0 {
			return 0, io.EOF
		}
		r.buffer, err = s2.Decode(r.buffer[:cap(r.buffer)], r.pieces[0])
		if err != nil {
			return 0, err
		}
		r.rest, r.pieces = r.buffer, r.pieces[1:]
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
