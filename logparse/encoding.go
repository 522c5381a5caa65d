package logparse

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sniffLength is how much of an input tells its encoding.
const sniffLength = 512

// transcoderFor returns what turns an input with this start into UTF-8 lines, or
// nil if it is that already.
func transcoderFor(head []byte) transform.Transformer {
	if order, ok := utf16Order(head); ok {
		return unicode.UTF16(order, unicode.UseBOM).NewDecoder()
	}
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r[")) {
		return carriageReturns{}
	}
	return nil
}

// utf16Order goes by the byte order mark, or else by ASCII text with a NUL in
// every other byte.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	switch {
	case hasAt(head, 0, "\xff\xfe"):
		return unicode.LittleEndian, true
	case hasAt(head, 0, "\xfe\xff"):
		return unicode.BigEndian, true
	}
	var little, big int
	for i := 0; i+1 < len(head); i += 2 {
		if head[i] != 0 && head[i+1] == 0 {
			little++
		} else if head[i] == 0 && head[i+1] != 0 {
			big++
		}
	}
	most := max(4, len(head)/2*3/4)
	if big > most {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, little > most
}

// carriageReturns makes newlines of the CRs that end lines on their own.
type carriageReturns struct{ transform.NopResetter }

func (carriageReturns) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	n := copy(dst, src)
	for i, c := range dst[:n] {
		if c == '\r' {
			dst[i] = '\n'
		}
	}
	if n < len(src) {
		err = transform.ErrShortDst
	}
	return n, n, err
}

// LooksBinary reports whether an input that starts with head is no text in any
// encoding that [Read] takes. A run of NULs is a hole in a log, not binary.
func LooksBinary(head []byte) bool {
	if _, ok := utf16Order(head); ok {
		return false
	}
	odd := 0
	for i, c := range head {
		isHoleStart := c == 0 && (i == 0 || head[i-1] != 0)
		if isHoleStart || c != 0 && c < ' ' && c != escape && (c < '\b' || c > '\r') {
			odd++
		}
	}
	return odd > 2+len(head)/64
}

// readHead reads enough of a stream to tell its encoding, without waiting for
// more than a live one has written.
func readHead(r io.Reader) ([]byte, error) {
	head := make([]byte, 0, sniffLength)
	for len(head) < cap(head) && !bytes.Contains(head, []byte("\n")) {
		n, err := r.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		if err != nil {
			return head, err
		}
	}
	return head, nil
}
