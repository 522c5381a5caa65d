package input

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/s2"

	"github.com/g1refine/g1refine/logparse/internal/readers"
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
	err := e.readWithinLimit(r, func(chunk []byte) int {
		held, size = append(held, bytes.Clone(chunk)), size+int64(len(chunk))
		return len(chunk)
	})
	return func() (io.Reader, func(), error) { return io.NewSectionReader(held, 0, size), noRelease, nil }, err
}

// holdCompressed is hold for a piped tar. A rotated set in one must be seen whole
// before it can be put in order, and logs shrink to about a tenth.
func (e *expander) holdCompressed(r io.Reader) (opener, error) {
	var held [][]byte
	var packed []byte
	err := e.readWithinLimit(decoded("tar", r), func(chunk []byte) int {
		packed = s2.Encode(packed[:cap(packed)], chunk)
		held = append(held, bytes.Clone(packed))
		return max(len(packed), len(chunk)/64) // even what packs to nothing must end
	})
	return func() (io.Reader, func(), error) { return unpacked(held), noRelease, nil }, err
}

// readWithinLimit passes r's chunks to keep, which returns how many bytes to count as held.
func (e *expander) readWithinLimit(r io.Reader, keep func(chunk []byte) int) error {
	buffer := make([]byte, chunkLength)
	for {
		n, err := fill(r, buffer)
		switch {
		case e.held.Add(int64(keep(buffer[:n]))) > maxHeldInMemory:
			return errTooLargeToHold
		case isCleanEnd(err):
			return nil
		case err != nil:
			return err
		}
	}
}

func unpacked(held [][]byte) io.Reader {
	var chunk []byte
	return readers.Pieces(func() (_ []byte, err error) {
		if len(held) == 0 {
			return nil, io.EOF
		}
		chunk, err = s2.Decode(chunk[:cap(chunk)], held[0])
		held = held[1:]
		return chunk, err
	})
}
