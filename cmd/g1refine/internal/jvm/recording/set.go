// Package recording writes the files of one recording: a log for each JVM, within one limit of size.
//
// The user names one file, say gc.log. That name should lead to the application's JVM, and must never cost the
// recorded command a file of its own. So the name is handed out like this:
//
//  1. Each JVM's log starts under a name of its own, such as gc-4711.log.
//  2. The first JVM that has got past its start, and is not known to be a helper, takes the name gc.log. So the file
//     can be followed while it grows. The JVM gives the name back if it turns out to be a helper.
//  3. When the command has ended, the caller says which JVM was the application, and that one gets the name.
//  4. If the command itself writes gc.log at any point, the name is the command's from then on. A log that had the
//     name moves back to its own, with all its lines.
//
// For example, "java -Xlog:gc:file=gc.log App" has made gc.log before step 2, so its recording stays in gc-4711.log.
package recording

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/recorded"
)

// defaultMaxBytes holds about a day of a usual load, uncompressed.
const defaultMaxBytes = 2e9

// Set is the files of one recording. Its methods, and those of its files, are safe for concurrent use.
type Set struct {
	// Strangers lists older files that are named like further JVMs' logs, and that are going to stay.
	Strangers []string

	// path is the name that the user gave. It is stem followed by extension, such as ".log.gz".
	path, stem, extension string
	compress              func(lines []byte) []byte // nil for plain text
	maxBytes              int64

	mu           sync.Mutex // guards the rest, and all the files
	writtenBytes int64
	files        []*File
	// named is the file that is at path, or nil.
	named *File
	// isNameLost reports that something else has written to path, so that no log may take it.
	isNameLost bool
	// old has the files of the recording to replace, as they were at the start. They stay until the new recording has
	// proved to be more than a failed start.
	old map[string]fs.FileInfo
}

// setAt returns a set that knows only how its files are named.
func setAt(path string) *Set {
	s := &Set{
		path:      path,
		extension: filepath.Ext(path),
		compress:  compressors[strings.ToLower(filepath.Ext(path))],
		old:       map[string]fs.FileInfo{},
	}
	if s.compress != nil {
		s.extension = filepath.Ext(strings.TrimSuffix(path, s.extension)) + s.extension
	}
	s.stem = strings.TrimSuffix(path, s.extension)
	return s
}

// OtherLogs returns the logs of further JVMs that were recorded with "-o path", sorted by name. It lists the
// directory, so call it for few paths.
func OtherLogs(path string) []string {
	s := setAt(path)
	s.findOlderLogs(true)
	return slices.Sorted(maps.Keys(s.old))
}

// New checks that a recording can be written to path, and changes nothing yet. overwrite allows it to replace an
// earlier recording. maxBytes limits all files together, and 0 means the default.
func New(path string, overwrite bool, maxBytes int64) (*Set, error) {
	s := setAt(path)
	s.maxBytes = cmp.Or(maxBytes, defaultMaxBytes)
	if info, err := os.Lstat(path); err == nil {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("cannot write %s: it exists, and is not a regular file", path)
		}
		if !overwrite {
			return nil, fmt.Errorf("%s exists; use --force to overwrite it", path)
		}
		s.old[path] = info
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".g1refine-")
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	s.findOlderLogs(overwrite)
	return s, errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// cannotWrite returns an error that names path, in place of any path in err.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// ownPath returns a name for the log of the JVM with this pid. A later attempt is for when the earlier ones are taken.
func (s *Set) ownPath(pid, attempt int) string {
	if attempt == 1 {
		return fmt.Sprintf("%s-%d%s", s.stem, pid, s.extension)
	}
	return fmt.Sprintf("%s-%d-%d%s", s.stem, pid, attempt, s.extension)
}

// ownPathSuffix matches what [Set.ownPath] puts between the stem and the extension.
var ownPathSuffix = regexp.MustCompile(`^-(\d+)(-\d+)?$`)

// findOlderLogs sorts the files that are named as by [Set.ownPath] into s.old and s.Strangers.
func (s *Set) findOlderLogs(overwrite bool) {
	dir, stem := filepath.Split(s.stem)
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // What cannot be listed stays.
	for _, entry := range entries {
		suffix, hasStem := strings.CutPrefix(entry.Name(), stem)
		suffix, hasExtension := strings.CutSuffix(suffix, s.extension)
		match := ownPathSuffix.FindStringSubmatch(suffix)
		if !hasStem || !hasExtension || match == nil || !entry.Type().IsRegular() {
			continue
		}
		path := dir + entry.Name()
		pid, _ := strconv.Atoi(match[1])
		if info, err := entry.Info(); err == nil && overwrite && s.isOlderLog(path, pid) {
			s.old[path] = info
		} else {
			s.Strangers = append(s.Strangers, path)
		}
	}
}

// firstLineFor returns the line that begins the log of the JVM with this pid.
func (s *Set) firstLineFor(pid int) []byte {
	return recorded.Lines(recorded.Beside{File: filepath.Base(s.path), PID: pid})
}

// isOlderLog reports whether a file with pid in its name belongs to an earlier recording to s.path. The name alone
// proves nothing: gc-2.log may be a recording of its own, or a copy of gc.log that the user wants to keep.
func (s *Set) isOlderLog(path string, pid int) bool {
	line := firstLine(path)
	const noPID = 0 // Earlier releases did not record it.
	return line == string(s.firstLineFor(pid)) || line == string(s.firstLineFor(noPID))
}

// firstLine returns the first line of a file, which may be compressed, or "" if it cannot be read.
func firstLine(path string) (line string) {
	listing, err := input.List(context.Background(), []string{path}, input.Options{})
	if err != nil {
		return ""
	}
	defer listing.Close()
	for _, set := range listing.Sets {
		_ = set.Files[0].Peek(func(text io.Reader) (err error) {
			line, err = bufio.NewReader(io.LimitReader(text, 4096)).ReadString('\n')
			return err
		})
	}
	return line
}

// Add returns the log for another JVM. Its file is made when there is something to write.
func (s *Set) Add(pid int) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := &File{set: s, pid: pid, addedAt: time.Now()}
	s.files = append(s.files, f)
	return f
}

// removeOld removes the recording that is being replaced. It spares any file that has changed since [New], or that a
// process has open for writing, because that is no longer the file which the user agreed to replace.
func (s *Set) removeOld() {
	for path, before := range s.old {
		now, err := os.Lstat(path)
		isUnchanged := err == nil && os.SameFile(before, now) && now.Size() == before.Size() &&
			now.ModTime().Equal(before.ModTime())
		if isUnchanged && !proc.IsBeingWritten(now) {
			_ = os.Remove(path) // If it stays, the new log keeps its own name.
		}
	}
	clear(s.old)
}

// giveName moves f to the name that the user gave, unless something else has written there. No log may have the name.
func (s *Set) giveName(f *File) {
	if s.isNameLost || f.path == "" {
		return
	}
	if err := f.open(); err != nil {
		return
	}
	if err := renameIfAbsent(f.path, s.path); err != nil {
		s.isNameLost = true
		return
	}
	f.path = s.path
	s.named = f
}

// takeNameBack moves the log that has the user's name, if any, to a name of its own.
func (s *Set) takeNameBack() error {
	if err := s.checkName(); err != nil || s.named == nil {
		return err
	}
	f := s.named
	for attempt := 1; ; attempt++ {
		path := s.ownPath(f.pid, attempt)
		err := renameIfAbsent(s.path, path)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return cannotWrite(path, err)
		}
		f.path = path
		s.named = nil
		return nil
	}
}

// checkName carries out step 4 of the package's list: if the file at the user's name is no longer just as we left it,
// the log that had the name is written anew under its own.
func (s *Set) checkName() error {
	f := s.named
	if f == nil {
		return nil
	}
	ours, err := f.file.Stat()
	if err != nil {
		return cannotWrite(s.path, err)
	}
	there, err := os.Lstat(s.path)
	isThere := err == nil
	isUntouched := ours.Size() == f.size
	if isThere && os.SameFile(ours, there) && isUntouched {
		return nil
	}
	s.named = nil
	s.isNameLost = isThere
	if isUntouched {
		s.removeRotatedCopy(ours) // It stays readable through f.file.
	}
	return f.rewrite(isUntouched)
}

// removeRotatedCopy removes our own file from among the rotated files of a JVM's log. A JVM that is told to log to an
// existing gc.log first renames that to gc.log.0, or the like.
func (s *Set) removeRotatedCopy(ours fs.FileInfo) {
	dir, base := filepath.Split(s.path)
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // What cannot be listed stays.
	for _, entry := range entries {
		number, hasBase := strings.CutPrefix(entry.Name(), base+".")
		if _, err := strconv.Atoi(number); !hasBase || err != nil {
			continue
		}
		if info, err := os.Lstat(dir + entry.Name()); err == nil && os.SameFile(info, ours) {
			_ = os.Remove(dir + entry.Name()) // At worst the lines are there twice.
		}
	}
}

// renameIfAbsent renames a file, but fails with [fs.ErrExist] rather than replace another.
func renameIfAbsent(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		return os.Remove(from)
	}
	if _, statErr := os.Lstat(to); statErr == nil {
		return fs.ErrExist
	}
	return os.Rename(from, to) // The file system has no hard links, so a short race cannot be avoided.
}

// IsNameLost reports whether something else has written to the file that the user named, so that no log is there.
func (s *Set) IsNameLost() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isNameLost
}

// Finish writes whatever was held back, and gives main the name that the user asked for. main may be nil if no JVM
// was added. Afterwards [File.Path] says where each log is.
//
// hasFailed says that the command failed. If no JVM got past its start either, an older recording is left as it was,
// and nothing is written.
func (s *Set) Finish(main *File, hasFailed bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files) == 0 || len(s.old) > 0 && hasFailed {
		return nil
	}
	s.removeOld()
	err := s.checkName()
	for _, f := range s.files {
		f.mayUseReserve = true
		if flushErr := f.flush(); !errors.Is(flushErr, ErrLimit) {
			err = cmp.Or(err, flushErr)
		}
		if f != s.named {
			err = cmp.Or(err, f.closeFile())
		}
	}
	if s.named != main && main.path != "" {
		err = cmp.Or(err, s.takeNameBack())
		if s.named == nil {
			s.giveName(main)
		}
	}
	for _, f := range s.files {
		err = cmp.Or(err, f.closeFile())
	}
	return err
}
