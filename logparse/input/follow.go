package input

// A JVM writes to gc.log. When that is full, it renames it to the next of gc.log.0, gc.log.1 and so
// on, and starts again at 0 after the last. These numbered files are called the ring. A follower works
// like this:
//
//  1. It reads the live file until that loses its name (follow_tail.go).
//  2. It opens the ring's new files and the new live file, and queues them, oldest first. A file
//     that is open cannot be lost, even if the ring overwrites its name.
//  3. It reads the queue. If the file that it had finished is no longer in the ring, then the ring has
//     gone right round, and other files may be lost.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pollInterval keeps a follower well within a second of the file's end, at next to no
// cost. Polling also works on network file systems, where notifications do not.
const pollInterval = 100 * time.Millisecond

// Follow reads the log at path from its start, and goes on as it grows, is
// rotated, truncated or first created. It calls read once for each file's worth
// of text, in order; r blocks while it waits for more. afterGap says that files
// may have been rotated away unread. A file that is replaced or rewritten by a
// longer copy of itself, as rsync and scp do, is still the same file.
//
// When ctx is done, Follow reads what has been written so far and returns nil.
// Files that were rotated out before it began are not read.
func Follow(ctx context.Context, path string, read func(r io.Reader, afterGap bool) error) error {
	f := &follower{ctx: ctx, dir: plainDir(filepath.Dir(path)), name: filepath.Base(path)}
	f.known = f.openRing()
	closeAll(f.known)
	return f.follow(read)
}

// Dir is the directory of a log that is followed.
type Dir interface {
	Open(name string) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Remove(name string) error
	FS() fs.FS
}

// Drain is like [Follow], for a temporary log that a JVM rotates through ringSize files. It also reads
// the files that are there already, and it removes each numbered file once it has opened it.
func Drain(ctx context.Context, dir Dir, name string, ringSize int, read func(r io.Reader, afterGap bool) error) error {
	f := &follower{ctx: ctx, dir: dir, name: name, drainedRingSize: ringSize}
	return f.follow(read)
}

// plainDir is a directory of the user's, from which nothing is ever removed.
type plainDir string

func (d plainDir) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(filepath.Join(string(d), name))
}
func (d plainDir) Remove(string) error { return errors.ErrUnsupported }
func (d plainDir) FS() fs.FS           { return os.DirFS(string(d)) }

func (d plainDir) Open(name string) (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenInRoot(string(d), name) // Unlike Open, this lets the JVM rename the file.
	}
	return os.Open(filepath.Join(string(d), name))
}

// follower follows one log through its rotations.
type follower struct {
	ctx  context.Context //nolint:containedctx // It ends the blocking Read calls of an io.Reader.
	dir  Dir
	name string
	// drainedRingSize is the number of files in a ring whose files are removed once they are open.
	// It is 0 for a user's own log.
	drainedRingSize int
	// queue holds the files that are still to be read. The last is the live one.
	queue []ringFile
	// known has the ring's files that have been read, or are older than the follower. They are closed.
	known []ringFile
	// mayHaveLost is set if files may be missing before the first in the queue.
	mayHaveLost bool
	// wasRotated is set if the file that was last finished is in the ring, and so was not replaced.
	wasRotated bool
	// isLastPass is set once ctx is done, and isStopped once the live file has then been read to its end.
	isLastPass bool
	isStopped  bool
}

// ringFile is an open file of the log: a numbered one, or the live one.
type ringFile struct {
	*os.File
	info   fs.FileInfo
	name   string
	number int
}

func (f *follower) follow(read func(r io.Reader, afterGap bool) error) error {
	defer func() { closeAll(f.queue) }()
	for !f.isStopped {
		hasFile, err := f.awaitFile()
		if !hasFile {
			return err
		}
		t := &tail{follower: f, file: f.queue[0], isLive: len(f.queue) == 1}
		f.queue = f.queue[1:]
		afterGap := f.mayHaveLost
		f.mayHaveLost = false
		err = read(t, afterGap)
		if !t.isRequeued {
			closeAll([]ringFile{t.file})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitFile waits until a file is queued. It reports false if following ends first.
func (f *follower) awaitFile() (bool, error) {
	for len(f.queue) == 0 {
		found, err := f.queueNewFiles(nil)
		if err != nil {
			return false, err
		}
		if !found && !f.wait() {
			return false, nil
		}
	}
	return true, nil
}

func (f *follower) open(name string, number int) (ringFile, error) {
	file, err := f.dir.Open(name)
	if err != nil {
		return ringFile{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return ringFile{}, errors.Join(err, file.Close())
	}
	return ringFile{File: file, info: info, name: name, number: number}, nil
}

func closeAll(files []ringFile) {
	for _, file := range files {
		_ = file.Close() // Nothing was written, so closing cannot lose data.
	}
}

// openRing opens the numbered files beside the log.
func (f *follower) openRing() []ringFile {
	entries, _ := fs.ReadDir(f.dir.FS(), ".") // Without a directory, there is no ring yet.
	var ring []ringFile
	for _, entry := range entries {
		suffix, isOfLog := strings.CutPrefix(entry.Name(), f.name+".")
		number, err := strconv.Atoi(suffix)
		if !isOfLog || err != nil || !entry.Type().IsRegular() {
			continue
		}
		if file, err := f.open(entry.Name(), number); err == nil {
			ring = append(ring, file)
		}
	}
	return ring
}

// isKnown reports whether a file is among f.known. It compares size and time too, since a deleted
// file's inode is soon used again.
func (f *follower) isKnown(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.known, func(known ringFile) bool {
		return os.SameFile(known.info, info) &&
			known.info.Size() == info.Size() &&
			known.info.ModTime().Equal(info.ModTime())
	})
}

// wait waits until it is time to look at the log again, and reports whether to do so. After ctx is
// done it allows one more look, for what was written last.
func (f *follower) wait() bool {
	if f.isLastPass {
		return false
	}
	select {
	case <-f.ctx.Done():
		f.isLastPass = true
	case <-time.After(pollInterval):
	}
	return true
}

// queueNewFiles queues what was written after the finished file, which is nil at the start: first the
// files that were rotated out since, and then the live one. It reports whether there was any.
func (f *follower) queueNewFiles(finished fs.FileInfo) (found bool, err error) {
	for {
		info, err := f.dir.Stat(f.name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return false, nil
		case err != nil:
			return false, withoutPath(err)
		case !info.Mode().IsRegular():
			return false, errors.New("it is not a regular file")
		case finished != nil && os.SameFile(info, finished):
			return false, nil
		case finished != nil && info.Size() == 0 && !f.isLastPass:
			// A writer that was not told of a rename still writes to the old file.
			return false, nil
		}
		live, err := f.open(f.name, 0)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return false, withoutPath(err)
		}
		ring := f.openRing()
		// The ring and the live file belong together only if no rotation came between.
		info, err = f.dir.Stat(f.name)
		if err == nil && os.SameFile(info, live.info) {
			f.queue = append(f.takeUnread(ring, finished), live)
			return true, nil
		}
		closeAll(append(ring, live))
	}
}

// takeUnread returns the ring's new files, oldest first, and closes the others. It also notes whether
// any may have been lost.
func (f *follower) takeUnread(ring []ringFile, finished fs.FileInfo) []ringFile {
	var unread, others []ringFile
	finishedNumber := -1
	f.wasRotated = false
	for _, file := range ring {
		if f.drainedRingSize > 0 {
			// The file stays readable while it is open, and a small /tmp may have no room for the
			// whole ring. If this fails, the JVM overwrites the file in its turn.
			_ = f.dir.Remove(file.name)
		}
		switch {
		case finished != nil && os.SameFile(file.info, finished):
			finishedNumber = file.number
			f.wasRotated = true
			others = append(others, file)
		case f.isKnown(file.info):
			others = append(others, file)
		default:
			unread = append(unread, file)
		}
	}
	f.known = ring
	closeAll(others)

	if finished != nil {
		f.mayHaveLost = !f.wasRotated && len(unread) > 0
	} else {
		f.mayHaveLost = f.drainedRingSize > 0 && len(unread) >= f.drainedRingSize
	}

	// Modification times are coarse. Among equal ones, the ring goes on from the finished file's
	// number. As an unsigned difference, a lower number comes after all the higher ones.
	distance := func(file ringFile) uint { return uint(file.number - finishedNumber) }
	slices.SortFunc(unread, func(a, b ringFile) int {
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), cmp.Compare(distance(a), distance(b)))
	})
	return unread
}
