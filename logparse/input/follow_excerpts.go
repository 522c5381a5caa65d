package input

import (
	"bytes"
	"slices"
)

// excerpts is enough of the text that has been read to know a copy of it: its last
// bytes, and those before each power of two, so that it stays small.
type excerpts struct {
	length  int64
	earlier []excerpt
	last    excerpt
}

type excerpt struct {
	offset int64
	text   []byte
}

const excerptLength = 256

func (e *excerpts) add(text []byte) {
	for len(text) > 0 {
		boundary := int64(excerptLength) << len(e.earlier)
		n := int(min(int64(len(text)), boundary-e.length))
		e.length += int64(n)
		last := slices.Concat(e.last.text, text[max(0, n-excerptLength):n])
		last = last[max(0, len(last)-excerptLength):]
		e.last = excerpt{e.length - int64(len(last)), last}
		if e.length == boundary {
			e.earlier = append(e.earlier, e.last)
		}
		text = text[n:]
	}
}

// isStartOf reports whether the file has all that was read, and perhaps more.
func (e *excerpts) isStartOf(file ringFile) bool {
	return bytes.Equal(e.last.readFrom(file), e.last.text)
}

// agreesWith reports whether the file, as far as it goes, is what was read.
func (e *excerpts) agreesWith(file ringFile) bool {
	differs := func(x excerpt) bool { return !bytes.HasPrefix(x.text, x.readFrom(file)) }
	return !differs(e.last) && !slices.ContainsFunc(e.earlier, differs)
}

// readFrom returns what the file has in the excerpt's place.
func (x excerpt) readFrom(file ringFile) []byte {
	text := make([]byte, len(x.text))
	n, _ := file.ReadAt(text, x.offset) // a fault shows as a file that is short
	return text[:n]
}
