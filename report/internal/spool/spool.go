// Package spool holds output of any size that cannot be written yet.
package spool

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

const maxInMemory = 1 << 20

// Spool keeps a little in memory, and the rest in a temporary file that does
// not outlive the process. Where there is no room for that, it keeps all in
// memory, so writing never fails. The zero value is empty.
type Spool struct {
	file     *os.File
	inFile   int64
	tail     bytes.Buffer
	isNoRoom bool
}

func (s *Spool) Write(p []byte) (int, error) {
	s.tail.Write(p)
	if s.tail.Len() > maxInMemory && !s.isNoRoom {
		s.isNoRoom = s.spill() != nil
	}
	return len(p), nil
}

func (s *Spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = createUnnamed(); err != nil {
			return err
		}
	}
	n, err := s.tail.WriteTo(s.file) // what a full disk refuses stays in tail
	s.inFile += n
	return err
}

// WriteTo writes all that the spool holds.
func (s *Spool) WriteTo(w io.Writer) (int64, error) {
	if s.file == nil {
		return bytes.NewReader(s.tail.Bytes()).WriteTo(w)
	}
	return io.Copy(w, io.MultiReader(fileReader{io.NewSectionReader(s.file, 0, s.inFile)}, bytes.NewReader(s.tail.Bytes())))
}

// fileReader keeps its errors from passing for those of the output.
type fileReader struct{ io.Reader }

func (r fileReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // readers return a bare EOF
		err = fmt.Errorf("cannot read back a temporary file: %s", err.Error())
	}
	return n, err
}

// Close frees the temporary file.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // its content is unwanted
	}
}
