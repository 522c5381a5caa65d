// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Writer writes files, and can take back those that are under way.
type Writer struct {
	mu        sync.Mutex
	temporary map[*os.File]bool
	abandoned bool
}

var errAbandoned = errors.New("interrupted")

// Abandon removes every unfinished file, and lets no other be finished.
func (w *Writer) Abandon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.abandoned = true
	for file := range w.temporary {
		discard(file)
	}
}

func discard(file *os.File) {
	_ = file.Close() // it may be closed already, and its content is unwanted
	_ = os.Remove(file.Name())
}

// Write puts what fill writes at path, if fill succeeds. A device or a pipe,
// which cannot be replaced, is written to directly.
func (w *Writer) Write(path string, fill func(io.Writer) error) error {
	err := w.write(path, fill)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, linkErr.Err)
	}
	return err
}

func (w *Writer) write(path string, fill func(io.Writer) error) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return fillAndClose(file, fill)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := w.create(filepath.Dir(path))
	if err != nil {
		return err
	}
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	return w.finish(file, path, fillAndClose(file, fill))
}

func fillAndClose(file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	err := fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (w *Writer) create(dir string) (*os.File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.abandoned {
		return nil, errAbandoned
	}
	file, err := os.OpenFile(filepath.Join(dir, ".g1refine-"+rand.Text()[:10]+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if w.temporary == nil {
		w.temporary = map[*os.File]bool{}
	}
	w.temporary[file] = true
	return file, nil
}

func (w *Writer) finish(file *os.File, path string, err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.temporary, file)
	if w.abandoned {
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
