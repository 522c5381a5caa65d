// Package atomicfile writes a file whole or not at all. The content goes to a temporary file in the same directory,
// which is renamed only when all of it has been written. So a failure or Ctrl-C leaves an older file as it was.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
)

// Writer writes files, and can abandon those that are unfinished. The zero value is ready, and safe for concurrent use.
type Writer struct {
	mu sync.Mutex // guards the rest
	// temporary has the files that are being written.
	temporary   map[*os.File]bool
	isAbandoned bool
}

var errAbandoned = errors.New("interrupted")

// temporaryName matches the names that [Writer.create] gives.
var temporaryName = regexp.MustCompile(`^\.g1refine-[A-Z2-7]{10}\.tmp$`)

// IsTemporary reports whether a base name is that of an unfinished file.
func IsTemporary(name string) bool { return temporaryName.MatchString(name) }

// RemoveLeftovers removes the unfinished files that a killed process left in dir, which
// need not exist. Nothing else may be writing there.
func RemoveLeftovers(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() && IsTemporary(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// Abandon removes every unfinished file, and lets no other be finished.
func (w *Writer) Abandon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isAbandoned = true
	for file := range w.temporary {
		discard(file)
	}
}

func discard(file *os.File) {
	_ = file.Close() // It may be closed already, and its content is unwanted.
	_ = os.Remove(file.Name())
}

// Write puts what fill writes at path, if fill succeeds. A device or a pipe,
// which cannot be replaced, is written to directly.
func (w *Writer) Write(path string, fill func(io.Writer) error) error {
	return describe(path, w.write(path, fill, syncFile))
}

// WriteUnsynced is Write for one of many files that can be made again. It does not wait
// for the disk, so a crash of the machine may leave the file empty.
func (w *Writer) WriteUnsynced(path string, fill func(io.Writer) error) error {
	return describe(path, w.write(path, fill, func(*os.File) error { return nil }))
}

// describe returns err with the path that was asked for in place of the temporary file's. An error about any other file
// is fill's own, and stays as it is.
func describe(path string, err error) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	if ok && (pathErr.Path == path || IsTemporary(filepath.Base(pathErr.Path))) {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, linkErr.Err)
	}
	return err
}

// write is [Writer.Write], with flush to call before the file is renamed.
func (w *Writer) write(path string, fill func(io.Writer) error, flush func(*os.File) error) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(fillBuffered(file, fill), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // A link stays, and what it leads to is replaced.
	}
	file, err := w.create(filepath.Dir(path))
	if err != nil {
		return err
	}
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // Not every file system has modes.
	}
	err = fillBuffered(file, fill)
	if err == nil {
		err = flush(file)
	}
	return w.finish(file, path, cmp.Or(err, file.Close()))
}

func fillBuffered(file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := fill(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// syncFile waits until a file is on the disk. Without that, a crash after the rename could leave an empty file under
// the name. Some file systems also report a full disk only here.
func syncFile(file *os.File) error {
	err := file.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil // The file system has no such call.
	}
	return err
}

// create makes a temporary file in dir.
func (w *Writer) create(dir string) (*os.File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isAbandoned {
		return nil, errAbandoned
	}
	name := ".g1refine-" + rand.Text()[:10] + ".tmp"
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if w.temporary == nil {
		w.temporary = map[*os.File]bool{}
	}
	w.temporary[file] = true
	return file, nil
}

// finish renames a closed temporary file to path or, if writing it ended in err, removes it.
func (w *Writer) finish(file *os.File, path string, err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.temporary, file)
	if w.isAbandoned {
		err = errAbandoned
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		discard(file)
	}
	return err
}
