package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// ErrLimit is why a recording stops that has reached its size.
var ErrLimit = errors.New("it has reached its size limit")

// encoders go by a name's extension. Each batch of lines is compressed by itself, so the file is whole whenever we end.
var encoders = map[string]func(lines []byte) []byte{".gz": encodeGzip, ".zst": encodeZstd, ".zstd": encodeZstd}

func encodeGzip(lines []byte) []byte {
	var member bytes.Buffer
	encoder := gzip.NewWriter(&member)
	_, _ = encoder.Write(lines) // a buffer cannot fail
	_ = encoder.Close()
	return member.Bytes()
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) // the option is valid

func encodeZstd(lines []byte) []byte { return zstdEncoder.EncodeAll(lines, nil) }

// File is one JVM's log. It only ever holds whole lines, also after a fault.
type File struct {
	Path string

	set            *Set
	file           *os.File
	size           int64
	pending        []byte
	added, flushed time.Time
	// reached is the uptime of the last line written.
	reached time.Duration
	isCut   bool
}

const (
	batchBytes = 256 << 10
	batchTime  = time.Second
	// failedStart is the longest that a JVM takes to give up on a wrong option or class.
	failedStart = 5 * time.Second
)

// Write takes whole lines. The last hundredth of the limit is for what is written after an ErrLimit.
func (f *File) Write(lines []byte) (int, error) {
	s := f.set
	s.mu.Lock()
	defer s.mu.Unlock()
	f.pending = append(f.pending, lines...)
	if s.old != nil && (bytes.Contains(lines, []byte(" Pause ")) || time.Since(f.added) > failedStart) {
		s.removeOld()
	}
	if s.old != nil || s.encode != nil && len(f.pending) < batchBytes && time.Since(f.flushed) < batchTime {
		return len(lines), nil
	}
	return len(lines), f.flush()
}

func (f *File) flush() error {
	s, lines := f.set, f.pending
	f.pending, f.flushed = nil, time.Now()
	room := s.maxBytes - s.written
	if !f.isCut {
		room -= s.maxBytes / 100
	}
	// What does not fit is halved until it does, so the limit and a full disk cost only the lines past them.
	var cause error
	for count := len(lines); len(lines) > 0; {
		batch := lines[:bytes.LastIndexByte(lines[:min(count, len(lines))], '\n')+1]
		if len(batch) == 0 {
			break
		}
		data := batch
		if s.encode != nil {
			data = s.encode(batch)
		}
		if int64(len(data)) > room {
			cause, count, f.isCut = fmt.Errorf("%w of %s (--max-size)", ErrLimit, humanize.Bytes(uint64(s.maxBytes))), count/2, true
		} else if err := f.append(data); err != nil {
			cause, count = cannotWrite(f.Path, err), count/2
		} else {
			lines, room, f.reached = lines[len(batch):], room-int64(len(data)), max(f.reached, LastUptime(batch))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return cause
}

// append writes all of data or none.
func (f *File) append(data []byte) (err error) {
	if f.file == nil {
		if f.file, err = os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return err
		}
	}
	if _, err := f.file.WriteAt(data, f.size); err != nil {
		return cmp.Or(err, f.file.Truncate(f.size))
	}
	f.size += int64(len(data))
	f.set.written += int64(len(data))
	return nil
}

// Close writes the last lines, unless they are held back for [Set.Finish].
func (f *File) Close() error {
	f.set.mu.Lock()
	defer f.set.mu.Unlock()
	if f.set.old != nil {
		return nil
	}
	return f.close()
}

func (f *File) close() error {
	err := f.flush()
	if f.file != nil {
		err, f.file = cmp.Or(err, f.file.Close()), nil
	}
	return err
}

// Explain says where the file stops because of err, or is nil if that is.
func (f *File) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s stops at %.1f s of the JVM's uptime (%s): %w", f.Path, f.reached.Seconds(), f.flushed.Format(time.TimeOnly), err)
}

var loggedUptime = regexp.MustCompile(`^\[(\d+ns)`)

// LastUptime is the time of the last of some lines that has one, or 0.
func LastUptime(lines []byte) time.Duration {
	for len(lines) > 0 {
		start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
		if match := loggedUptime.FindSubmatch(lines[start:]); match != nil {
			uptime, _ := time.ParseDuration(string(match[1])) // 0 if it overflows
			return uptime
		}
		lines = lines[:start]
	}
	return 0
}
