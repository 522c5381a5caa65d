// Package recording writes the files of one recording: a log for each JVM, within one limit of size.
package recording

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/recorded"
)

// defaultMaxBytes is about a day of a usual load, uncompressed.
const defaultMaxBytes = 2e9

// Set is the files of a recording. The first JVM's has the name asked for, and others get their pid before its extension.
type Set struct {
	path, stem, extension string
	encode                func(lines []byte) []byte // nil for plain text
	maxBytes              int64

	mu      sync.Mutex // guards the rest, and the files
	written int64
	files   []*File
	// old is the recording to replace. It stays until the new one has proved to be more than a failed start.
	old []string
	// Strangers have the names of further JVMs' files, and nothing shows that they are the old recording's.
	Strangers []string
}

// New makes sure that path can be written, and changes nothing yet. With maxBytes 0 it takes the default.
func New(path string, overwrite bool, maxBytes int64) (*Set, error) {
	s := &Set{path: path, extension: filepath.Ext(path), maxBytes: cmp.Or(maxBytes, defaultMaxBytes)}
	if s.encode = encoders[strings.ToLower(s.extension)]; s.encode != nil {
		s.extension = filepath.Ext(strings.TrimSuffix(path, s.extension)) + s.extension
	}
	s.stem = strings.TrimSuffix(path, s.extension)
	switch info, err := os.Lstat(path); {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("cannot write %s: it exists, and is not a regular file", path)
	case !overwrite:
		return nil, fmt.Errorf("%s exists; use --force to overwrite it", path)
	default:
		s.old = []string{path}
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".g1refine-")
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	s.findFurther(overwrite)
	return s, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err)) // the cause, without a path of its own
}

// furtherLine begins a further JVM's file. A name alone proves nothing: gc-2.log may be a recording of its own.
func (s *Set) furtherLine() string {
	return string(recorded.Lines(recorded.Beside(filepath.Base(s.path))))
}

var pidSuffix = regexp.MustCompile(`^-\d+(-\d+)?$`)

func (s *Set) findFurther(overwrite bool) {
	dir, stem := filepath.Split(s.stem)
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // what cannot be listed stays
	for _, entry := range entries {
		rest, hasStem := strings.CutPrefix(entry.Name(), stem)
		rest, hasExtension := strings.CutSuffix(rest, s.extension)
		switch path := dir + entry.Name(); {
		case !hasStem || !hasExtension || !pidSuffix.MatchString(rest) || !entry.Type().IsRegular():
		case overwrite && firstLine(path) == s.furtherLine():
			s.old = append(s.old, path)
		default:
			s.Strangers = append(s.Strangers, path)
		}
	}
}

// firstLine is "" for a file that cannot be read.
func firstLine(path string) (line string) {
	listing, _ := input.List(context.Background(), []string{path}, input.Options{}) // a fault shows in reading
	defer listing.Close()
	for _, set := range listing.Sets {
		_ = set.Files[0].Peek(func(text io.Reader) (err error) {
			line, err = bufio.NewReader(io.LimitReader(text, 4096)).ReadString('\n')
			return err
		})
	}
	return line
}

// Add names the next JVM's file, which is made when there is something to write.
func (s *Set) Add(pid int) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := &File{set: s, Path: s.path, added: time.Now()}
	for attempt := 1; len(s.files) > 0 && s.isTaken(f.Path); attempt++ {
		f.Path, f.pending = fmt.Sprintf("%s-%d%s", s.stem, pid, s.extension), []byte(s.furtherLine())
		if attempt > 1 {
			f.Path = fmt.Sprintf("%s-%d-%d%s", s.stem, pid, attempt, s.extension)
		}
	}
	s.files = append(s.files, f)
	return f
}

func (s *Set) isTaken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil && !slices.Contains(s.old, path) || slices.ContainsFunc(s.files, func(f *File) bool { return f.Path == path })
}

func (s *Set) removeOld() {
	for _, path := range s.old {
		_ = os.Remove(path) // if the first stays, making the new one fails
	}
	s.old = nil
}

// Finish writes what was held back, unless that would replace a recording with a failed start. It returns the files made.
func (s *Set) Finish(hasFailed bool) (paths []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.old != nil && (hasFailed || s.files == nil) {
		return nil, nil
	}
	s.removeOld()
	for _, f := range s.files {
		if closeErr := f.close(); !errors.Is(closeErr, ErrLimit) {
			err = cmp.Or(err, closeErr)
		}
		if f.size > 0 {
			paths = append(paths, f.Path)
		}
	}
	return paths, err
}
