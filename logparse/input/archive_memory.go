package input

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/s2"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// chunkLength is how many bytes are held in one allocation. A single buffer that grew would take
// several times the limit before it reached it.
const chunkLength = 1 << 20

// chunks is bytes in memory. Each but the last has chunkLength of them.
type chunks [][]byte

func (c chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		position := offset + int64(n)
		index := position / chunkLength
		within := int(position % chunkLength)
		if index >= int64(len(c)) || within >= len(c[index]) {
			return n, io.EOF
		}
		n += copy(p[n:], c[index][within:])
	}
	return n, nil
}

// hold reads an archive into memory, because it cannot be read twice or out of order. If it is
// damaged, the opener that comes with the error gives what came before the damage.
func (e *expander) hold(r io.Reader) (opener, error) {
	var held chunks
	var size int64
	err := e.readWithinLimit(r, func(chunk []byte) int {
		held = append(held, bytes.Clone(chunk))
		size += int64(len(chunk))
		return len(chunk)
	})
	return func() (io.Reader, func(), error) { return io.NewSectionReader(held, 0, size), noRelease, nil }, err
}

// holdCompressed is like hold, for a tar in a pipe. Such a tar must be held, because a rotated set
// in it can be put in order only once all of it is seen. A tar is only ever read forwards, so it can
// be held compressed, and logs shrink to about a tenth.
func (e *expander) holdCompressed(r io.Reader) (opener, error) {
	var held [][]byte
	var packed []byte
	err := e.readWithinLimit(reportingDamage("tar", r), func(chunk []byte) int {
		packed = s2.Encode(packed[:cap(packed)], chunk)
		held = append(held, bytes.Clone(packed))
		// A chunk always counts for something, so that an endless input of zeros meets the limit too.
		return max(len(packed), len(chunk)/64)
	})
	return func() (io.Reader, func(), error) { return unpacked(held), noRelease, nil }, err
}

// readWithinLimit passes r's chunks to keep, which returns how many bytes to count as held.
func (e *expander) readWithinLimit(r io.Reader, keep func(chunk []byte) int) error {
	buffer := make([]byte, chunkLength)
	for {
		n, err := fill(r, buffer)
		kept := keep(buffer[:n])
		held := e.heldBytes.Add(int64(kept))
		switch {
		case held > maxHeldInMemory:
			return errTooLargeToHold
		case isCleanEnd(err):
			return nil
		case err != nil:
			return err
		}
	}
}

// unpacked returns a reader of the chunks that holdCompressed packed.
func unpacked(held [][]byte) io.Reader {
	var chunk []byte
	return readers.Pieces(func() ([]byte, error) {
		if len(held) == 0 {
			return nil, io.EOF
		}
		var err error
		chunk, err = s2.Decode(chunk[:cap(chunk)], held[0])
		held = held[1:]
		return chunk, err
	})
}
