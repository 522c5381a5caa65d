// Package input finds logs, and opens them as streams of text.
//
// It walks directories, expands globs, sees through compression and archives by
// their content, groups the files of a rotated set, and follows a log
// that a JVM is still writing. Nothing is ever unpacked to disk. The package
// never prints, logs or exits.
package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// File is one log file: on disk, in an archive, or on standard input.
type File struct {
	// Path names the file for people: "logs/gc.log", "logs.zip!/gc.log" or "-".
	Path string
	// Name is the path below the directory or archive that was given, with
	// slashes; for a file given by itself it is the base name.
	Name string
	// Size is the number of bytes stored, or -1 for a pipe.
	Size int64
	// Position is its number in its rotated set, or [Dated] or [Current].
	Position int

	head     []byte
	err      error // why it cannot be read, if that is known already
	open     opener
	oneShot  bool // it cannot be opened twice
	explicit bool // it was named, not found
	layers   int  // archives and compression around it
	progress *atomic.Int64
}

// opener gives a file's stored bytes, and the function that releases them.
type opener func() (io.Reader, func(), error)

// noRelease is for bytes that hold nothing open.
func noRelease() {}

// Head returns the first few bytes of the file's text, without using up a pipe.
func (f *File) Head() []byte { return f.head }

// Read passes the file's text, decompressed, to use.
func (f *File) Read(use func(io.Reader) error) error { return f.read(f.progress, use) }

// Peek is Read that does not count as progress. A pipe must not be peeked at.
func (f *File) Peek(use func(io.Reader) error) error { return f.read(nil, use) }

func (f *File) read(progress *atomic.Int64, use func(io.Reader) error) error {
	if f.err != nil {
		return f.err
	}
	text, release, err := f.openDecompressed(progress)
	if err != nil {
		return err
	}
	defer release()
	return use(text)
}

func (f *File) openDecompressed(progress *atomic.Int64) (io.Reader, func(), error) {
	stored, release, err := f.open()
	if err != nil {
		return nil, nil, err
	}
	c, err := decompress(counted(stored, progress), f.layers)
	if err != nil {
		release()
		return nil, nil, err
	}
	return c.reader, release, nil
}

func openOnDisk(path string) opener {
	return func() (io.Reader, func(), error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, withoutPath(err)
		}
		release := func() { _ = file.Close() } // only read from
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			return io.NewSectionReader(file, 0, info.Size()), release, nil
		}
		return file, release, nil
	}
}

// withoutPath leaves the cause, since whoever reports it names the file.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// counted adds what is read to progress, and keeps a section a section.
func counted(r io.Reader, progress *atomic.Int64) io.Reader {
	if progress == nil {
		return r
	}
	if section, ok := r.(*io.SectionReader); ok {
		return io.NewSectionReader(countingReaderAt{section, progress}, 0, section.Size())
	}
	return readers.Func(func(p []byte) (int, error) {
		n, err := r.Read(p)
		progress.Add(int64(n))
		return n, err
	})
}

type countingReaderAt struct {
	reader io.ReaderAt
	count  *atomic.Int64
}

func (c countingReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.reader.ReadAt(p, offset)
	c.count.Add(int64(n))
	return n, err
}
