package input

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
)

// hold reads an archive that cannot be read twice, or out of order, into memory.
func (e *expander) hold(r io.Reader) ([]byte, error) {
	var data bytes.Buffer
	for {
		n, err := io.CopyN(&data, r, 1<<20)
		if e.held.Add(n) > maxHeldInMemory {
			return nil, errTooLargeToHold
		}
		if err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			return data.Bytes(), nil
		}
		if err != nil {
			return data.Bytes(), err
		}
	}
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func openInMemory(data []byte) opener {
	return func() (io.Reader, func(), error) { return sectionOf(data), func() {}, nil }
}

// holdCompressed is hold for a piped tar. A rotated set in one must be seen whole
// before it can be put in order, and logs shrink to about a tenth.
func (e *expander) holdCompressed(r io.Reader) (opener, error) {
	var pieces [][]byte
	var err error
	plain := make([]byte, 1<<20)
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
		if r.buffer, err = s2.Decode(r.buffer[:cap(r.buffer)], r.pieces[0]); err != nil {
			return 0, err
		}
		r.rest, r.pieces = r.buffer, r.pieces[1:]
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
