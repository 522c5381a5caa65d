package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/g1refine/g1refine/refine/recorded"
)

// ErrLimit is why a recording stops when it has reached its size.
var ErrLimit = errors.New("the recording has reached its size limit")

// compressors has a function for each extension that is compressed. Each batch of lines is compressed by itself, so
// that the file is whole whenever g1refine ends.
var compressors = map[string]func(lines []byte) []byte{".gz": compressGzip, ".zst": compressZstd, ".zstd": compressZstd}

func compressGzip(lines []byte) []byte {
	var member bytes.Buffer
	encoder := gzip.NewWriter(&member)
	_, _ = encoder.Write(lines) // Writing to a buffer cannot fail.
	_ = encoder.Close()
	return member.Bytes()
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) // The option is valid.

func compressZstd(lines []byte) []byte { return zstdEncoder.EncodeAll(lines, nil) }

const (
	// A compressed file gets its lines in batches of batchBytes, or of what came in batchTime.
	batchBytes = 256 << 10
	batchTime  = time.Second
	// shortLife is how long a JVM without a pause must live to take the user's name. "java -version" never does.
	shortLife = time.Second
	// failedStart is the longest that a JVM takes to give up on a wrong option or class. Until then, or until its first
	// pause, it does not replace an older recording.
	failedStart = 5 * time.Second
	// maxBackupBytes limits [File.backup]. It holds about ten minutes of a usual load, or two hours compressed.
	maxBackupBytes = 16 << 20
)

// File is one JVM's log. It only ever holds whole lines, even after a failure.
type File struct {
	set     *Set
	pid     int
	addedAt time.Time

	// path is "" until the file has been made. file is nil while it is closed.
	path string
	file *os.File
	size int64
	// backup has all that was written, while that is little and the log may have the user's name. It restores the log
	// if the recorded command writes over it.
	backup []byte
	// pending has the lines that are not written yet.
	pending   []byte
	flushedAt time.Time

	isHelper bool
	pauses   int
	// uptime is that of the last line that was written.
	uptime time.Duration
	// mayUseReserve lets it use the last hundredth of the size limit, which is kept for the lines that end a recording.
	mayUseReserve bool
}

// Path returns where the log is now, or "" if nothing has been written.
func (f *File) Path() string {
	f.set.mu.Lock()
	defer f.set.mu.Unlock()
	return f.path
}

// Pauses returns about how many GC pauses the log has.
func (f *File) Pauses() int {
	f.set.mu.Lock()
	defer f.set.mu.Unlock()
	return f.pauses
}

// MarkAsHelper says that the JVM is not the application, so its log does not keep the user's name while it grows.
func (f *File) MarkAsHelper() {
	s := f.set
	s.mu.Lock()
	defer s.mu.Unlock()
	f.isHelper = true
	if s.named == f {
		_ = s.takeNameBack() // Set.Finish tries again, and reports a failure.
	}
}

// Append adds facts to the end of the log, after the JVM has ended. [Set.Finish] writes them.
func (f *File) Append(facts ...recorded.Fact) {
	f.set.mu.Lock()
	defer f.set.mu.Unlock()
	f.pending = append(f.pending, recorded.Lines(facts...)...)
}

// Write takes whole lines. After an error, such as [ErrLimit], the lines that did not fit are gone.
func (f *File) Write(lines []byte) (int, error) {
	s := f.set
	s.mu.Lock()
	defer s.mu.Unlock()
	f.pending = append(f.pending, lines...)
	f.pauses += bytes.Count(lines, []byte(" Pause "))
	if len(s.old) > 0 {
		if !f.hasPausedOrLived(failedStart) {
			return len(lines), nil
		}
		s.removeOld()
	}
	mayTakeName := !f.isHelper && s.named == nil && !s.isNameLost
	if mayTakeName && !f.hasPausedOrLived(shortLife) {
		return len(lines), nil
	}
	isBatchDue := len(f.pending) >= batchBytes || time.Since(f.flushedAt) >= batchTime
	if s.compress != nil && !isBatchDue {
		return len(lines), nil
	}
	err := f.flush()
	if mayTakeName {
		s.giveName(f)
	}
	return len(lines), err
}

func (f *File) hasPausedOrLived(d time.Duration) bool {
	return f.pauses > 0 || time.Since(f.addedAt) > d
}

// Close says that the JVM has no more lines. It writes the last ones, unless they are held back for [Set.Finish].
func (f *File) Close() error {
	s := f.set
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.old) > 0 {
		return nil
	}
	err := f.flush()
	if s.named == f { // It stays open, so that it can be rescued if the command renames or removes it.
		return err
	}
	f.backup = nil
	return cmp.Or(err, f.closeFile())
}

// flush writes the pending lines. A batch that does not fit is halved until it does, so the size limit or a full disk
// costs only the lines beyond it. The error says why lines were left out.
func (f *File) flush() error {
	s := f.set
	lines := f.pending
	f.pending = nil
	f.flushedAt = time.Now()
	if s.named == f {
		if err := s.checkName(); err != nil {
			return err
		}
	}
	limit := s.maxBytes
	if !f.mayUseReserve {
		limit -= s.maxBytes / 100
	}
	var cause error
	for batchLength := len(lines); len(lines) > 0; {
		batch := wholeLinesOf(lines[:min(batchLength, len(lines))])
		if len(batch) == 0 {
			return cause
		}
		if err := f.writeBatch(batch, limit); err != nil {
			cause = err
			batchLength /= 2
		} else {
			lines = lines[len(batch):]
		}
	}
	return nil
}

func wholeLinesOf(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

// writeBatch writes all of some lines or none. limit is how many bytes the whole set may have afterwards.
func (f *File) writeBatch(lines []byte, limit int64) error {
	s := f.set
	data := lines
	if f.size == 0 {
		data = slices.Concat(s.firstLineFor(f.pid), lines)
	}
	if s.compress != nil {
		data = s.compress(data)
	}
	if s.writtenBytes+int64(len(data)) > limit {
		f.mayUseReserve = true
		return fmt.Errorf("%w of %s (--max-size)", ErrLimit, humanize.Bytes(uint64(s.maxBytes)))
	}
	if err := f.open(); err != nil {
		return cannotWrite(cmp.Or(f.path, s.path), err)
	}
	if _, err := f.file.Write(data); err != nil {
		f.undoPartialWrite()
		return cannotWrite(cmp.Or(f.path, s.path), err)
	}
	hasBackup := int64(len(f.backup)) == f.size
	if hasBackup && !f.isHelper && len(f.backup)+len(data) <= maxBackupBytes {
		f.backup = append(f.backup, data...)
	} else {
		f.backup = nil
	}
	f.size += int64(len(data))
	s.writtenBytes += int64(len(data))
	f.uptime = max(f.uptime, LastUptime(lines))
	return nil
}

// undoPartialWrite cuts the file back to its last whole batch, or removes it if it has none.
func (f *File) undoPartialWrite() {
	if f.size > 0 {
		_ = os.Truncate(f.path, f.size) // At worst the last line is torn, which a reader reports.
		return
	}
	_ = f.closeFile() // It has nothing to lose.
	_ = os.Remove(f.path)
	f.path = ""
}

// open opens the file if it is closed. The first time, it makes the file under a name that no other file has.
func (f *File) open() (err error) {
	if f.file != nil {
		return nil
	}
	if f.path != "" {
		f.file, err = openToAppend(f.path, 0)
		return err
	}
	for attempt := 1; ; attempt++ {
		path := f.set.ownPath(f.pid, attempt)
		f.file, err = openToAppend(path, os.O_CREATE|os.O_EXCL)
		if err == nil {
			f.path = path
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// openToAppend opens a file so that our writes can never land on top of another program's. It goes through [os.Root],
// because only then does Windows let the file be renamed while it is open.
func openToAppend(path string, flags int) (*os.File, error) {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }() // Closing a directory loses nothing.
	return dir.OpenFile(filepath.Base(path), os.O_RDWR|os.O_APPEND|flags, 0o666)
}

func (f *File) closeFile() error {
	if f.file == nil {
		return nil
	}
	err := f.file.Close()
	f.file = nil
	return err
}

// rewrite writes the log so far to a new file of its own, because the recorded command has taken over the open one.
// If that is untouched it is copied, and otherwise the backup is used. Without a backup, the log starts with a gap.
func (f *File) rewrite(isUntouched bool) error {
	s := f.set
	taken := f.file
	defer func() { _ = taken.Close() }() // Nothing more is written to it.
	var content io.Reader = bytes.NewReader(f.backup)
	if isUntouched {
		content = io.NewSectionReader(taken, 0, f.size)
	}
	f.file = nil
	f.path = ""
	s.writtenBytes -= f.size
	f.size = 0
	if !isUntouched && f.backup == nil {
		return f.writeBatch([]byte(recorded.OverwrittenLine), s.maxBytes)
	}
	if err := f.open(); err != nil {
		return cannotWrite(s.ownPath(f.pid, 1), err)
	}
	copied, err := io.Copy(f.file, content)
	f.size = copied
	s.writtenBytes += copied
	if err != nil {
		return cannotWrite(f.path, err)
	}
	return nil
}

// Explain returns an error that says where the log stops because of cause, or nil if cause is nil.
func (f *File) Explain(cause error) error {
	if cause == nil {
		return nil
	}
	f.set.mu.Lock()
	defer f.set.mu.Unlock()
	return fmt.Errorf("%s stops at %.1f s of the JVM's uptime (%s): %w",
		cmp.Or(f.path, f.set.path), f.uptime.Seconds(), f.flushedAt.Format(time.TimeOnly), cause)
}

var loggedUptime = regexp.MustCompile(`^\[(\d+ns)`)

// LastUptime returns the uptime of the last of some lines that has one, or 0.
func LastUptime(lines []byte) time.Duration {
	for len(lines) > 0 {
		earlier := wholeLinesOf(lines[:len(lines)-1])
		if match := loggedUptime.FindSubmatch(lines[len(earlier):]); match != nil {
			uptime, _ := time.ParseDuration(string(match[1])) // It is 0 if it overflows.
			return uptime
		}
		lines = earlier
	}
	return 0
}
