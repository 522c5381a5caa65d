// Package input finds logs, and opens them as streams of text.
//
// [List] turns paths into files in three steps:
//
//  1. It walks directories and expands globs, without opening any file (walk.go).
//  2. It looks at the first bytes of each file. Compression is known by content and not by name
//     (compression.go), and an archive is replaced by its members (archive*.go).
//  3. It groups the files whose names make them one rotated log (rotation.go).
//
// [Follow] reads a log that a JVM is still writing (follow*.go).
//
// Nothing is ever unpacked to disk. The package never prints, logs or exits.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// These limits lie far above any real input. They turn a hostile or broken one into a quick refusal.
const (
	// maxLayers is how many archives and kinds of compression may be around a log.
	maxLayers = 8
	// maxWindow is how many bytes of history a decompressor may need.
	maxWindow = 128 << 20
	// maxMembers is how many files all archives together may hold.
	maxMembers = 1_000_000
	// maxHeldInMemory is how many bytes of archives may be held because they cannot be read twice.
	maxHeldInMemory = 512 << 20
)

var (
	errTooDeep        = fmt.Errorf("archives and compression are nested more than %d deep", maxLayers)
	errWindowTooLarge = fmt.Errorf("decompressing it needs a window over the limit of %d MiB; "+
		"decompress it into a pipe instead", maxWindow>>20)
	errTooManyMembers = fmt.Errorf("the archives hold more than %d files", maxMembers)
	errTooLargeToHold = fmt.Errorf("archives in a pipe or in another archive are held in memory, and these "+
		"exceed the limit of %d MiB; give them as files instead", maxHeldInMemory>>20)
	errOverlapping = errors.New("its entries overlap, as in a zip bomb")
)

// File is one log file: on disk, in an archive, or on standard input.
type File struct {
	// Path names the file for people: "logs/gc.log", "logs.zip!/gc.log" or "-".
	Path string
	// Name is the path below the directory or archive that was given, with slashes. For a file that
	// was given by itself, it is the base name.
	Name string
	// Size is the number of bytes stored, or -1 for a pipe.
	Size int64
	// ModTime is when the file was last written, as the disk or its archive records it. It is zero
	// if that is unknown. A copy may not have kept it.
	ModTime time.Time
	// Position is the file's number in its rotated set, or [Dated] or [Current].
	Position int

	head []byte
	// err is why the file cannot be read, if that is known already.
	err  error
	open opener
	// isPipe is set if the file cannot be opened twice.
	isPipe bool
	// isNamed is set if the user named the file, and it was not found in a directory or an archive.
	isNamed bool
	// layers counts the archives, and their compression, that are around the file.
	layers int
	// progress counts the stored bytes that have been read, for the whole listing.
	progress *atomic.Int64
}

// opener returns a reader of a file's stored bytes, and the function that releases it.
type opener func() (stored io.Reader, release func(), err error)

// noRelease is the release function of a reader that holds nothing open.
func noRelease() {}

// Head returns the first few bytes of the file's text, without using up a pipe.
func (f *File) Head() []byte { return f.head }

// Read passes the file's text, decompressed, to use.
func (f *File) Read(use func(io.Reader) error) error { return f.read(f.progress, use) }

// Peek is like [File.Read], but does not count as progress. It must not be called on a pipe.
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
	content, err := decompress(withProgress(stored, progress), f.layers)
	if err != nil {
		release()
		return nil, nil, err
	}
	return content.reader, release, nil
}

// openOnDisk returns an opener that gives a regular file as an [io.SectionReader], which several
// jobs can read at once.
func openOnDisk(path string) opener {
	return func() (io.Reader, func(), error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, withoutPath(err)
		}
		release := func() { _ = file.Close() } // Nothing was written, so closing cannot lose data.
		info, err := file.Stat()
		if err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			return io.NewSectionReader(file, 0, info.Size()), release, nil
		}
		return file, release, nil
	}
}

// withoutPath returns only the cause of a file's error, since whoever reports it names the file.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// withProgress returns a reader that adds what it reads from r to progress, if that is not nil.
// An [io.SectionReader] stays one.
func withProgress(r io.Reader, progress *atomic.Int64) io.Reader {
	if progress == nil {
		return r
	}
	if section, ok := r.(*io.SectionReader); ok {
		return io.NewSectionReader(countingReaderAt{reader: section, count: progress}, 0, section.Size())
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
