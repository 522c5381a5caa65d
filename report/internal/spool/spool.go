// Package spool holds output of any size that cannot be written yet.
package spool

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/s2"
)

// Spool compresses its text, so that it takes little of a disk that the output
// may need too. Writing to it never fails.
type Spool struct {
	packer *s2.Writer
	store  store
}

// New returns an empty spool. The caller closes it.
func New() *Spool {
	s := &Spool{}
	s.packer = s2.NewWriter(&s.store, s2.WriterConcurrency(1), s2.WriterBlockSize(256<<10))
	return s
}

func (s *Spool) Write(p []byte) (int, error) { return s.packer.Write(p) }

// WriteTo writes all that the spool holds.
func (s *Spool) WriteTo(w io.Writer) (int64, error) {
	if err := s.packer.Flush(); err != nil {
		return 0, err
	}
	return io.Copy(w, readBack{s2.NewReader(s.store.reader())})
}

// readBack keeps its errors from passing for those of the output.
type readBack struct{ io.Reader }

func (r readBack) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // readers return a bare EOF
		err = fmt.Errorf("cannot read back a temporary file: %s", err.Error())
	}
	return n, err
}

// Close frees the temporary file.
func (s *Spool) Close() {
	if s.store.file != nil {
		_ = s.store.file.Close() // its content is unwanted
	}
}

const maxInMemory = 1 << 20

// store keeps a little in memory, and the rest in a temporary file that does not
// outlive the process. Where there is no room for that, it keeps all in memory.
type store struct {
	file     *os.File
	inFile   int64
	tail     bytes.Buffer
	isNoRoom bool
}

func (s *store) Write(p []byte) (int, error) {
	s.tail.Write(p)
	if s.tail.Len() > maxInMemory && !s.isNoRoom {
		s.isNoRoom = s.spill() != nil
	}
	return len(p), nil
}

func (s *store) spill() (err error) {
	if s.file == nil {
		if s.file, err = createUnnamed(); err != nil {
			return err
		}
	}
	n, err := s.tail.WriteTo(s.file) // what a full disk refuses stays in tail
	s.inFile += n
	return err
}

func (s *store) reader() io.Reader {
	tail := bytes.NewReader(s.tail.Bytes())
	if s.file == nil {
		return tail
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, s.inFile), tail)
}
