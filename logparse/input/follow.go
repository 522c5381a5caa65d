package input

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

// pollInterval keeps a follower well within a second of the file, at next to no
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

// Drain is [Follow] for a temporary log that a JVM rotates through so many files. It reads
// those that are there already too, and removes each one that it has opened.
func Drain(ctx context.Context, dir Dir, name string, rotated int, read func(r io.Reader, afterGap bool) error) error {
	return (&follower{ctx: ctx, dir: dir, name: name, drained: rotated}).follow(read)
}

type plainDir string

func (d plainDir) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(filepath.Join(string(d), name))
}
func (d plainDir) Remove(string) error { return errors.ErrUnsupported }
func (d plainDir) FS() fs.FS           { return os.DirFS(string(d)) }

func (d plainDir) Open(name string) (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenInRoot(string(d), name) // unlike Open, it lets the JVM rename the file
	}
	return os.Open(filepath.Join(string(d), name))
}

func (f *follower) follow(read func(r io.Reader, afterGap bool) error) error {
	defer func() { closeAll(f.queue) }()
	for !f.isStopped {
		for len(f.queue) == 0 {
			if found, err := f.queueNewFiles(nil); err != nil || !found && !f.wait() {
				return err
			}
		}
		t := &tail{follower: f, file: f.queue[0], isLive: len(f.queue) == 1}
		f.queue = f.queue[1:]
		afterGap := f.mayHaveLost
		f.mayHaveLost = false
		err := read(t, afterGap)
		if !t.isRequeued {
			closeAll([]ringFile{t.file})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type follower struct {
	ctx  context.Context //nolint:containedctx // it ends the blocking Read calls of io.Reader
	dir  Dir
	name string
	// drained is the number of files in a ring whose files are removed once open, or 0.
	drained int
	// queue holds the files still to read, open, so that the ring cannot overwrite them. The last is the live one.
	queue       []ringFile
	known       []ringFile // the ring's files that are read, or older than the follower
	mayHaveLost bool
	wasRotated  bool // the finished file is in the ring, and so was not overwritten
	isLastPass  bool
	isStopped   bool
}

type ringFile struct {
	*os.File
	info   fs.FileInfo
	name   string
	number int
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
	return ringFile{file, info, name, number}, nil
}

func closeAll(files []ringFile) {
	for _, file := range files {
		_ = file.Close() // only read from
	}
}

// openRing opens the numbered files beside the log.
func (f *follower) openRing() []ringFile {
	entries, _ := fs.ReadDir(f.dir.FS(), ".") // without a directory there is no ring yet
	var ring []ringFile
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), f.name+".")
		if number, err := strconv.Atoi(suffix); ok && err == nil && entry.Type().IsRegular() {
			if file, err := f.open(entry.Name(), number); err == nil {
				ring = append(ring, file)
			}
		}
	}
	return ring
}

// isKnown compares size and time too, since a deleted file's inode is soon used again.
func (f *follower) isKnown(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.known, func(known ringFile) bool {
		return os.SameFile(known.info, info) && known.info.Size() == info.Size() && known.info.ModTime().Equal(info.ModTime())
	})
}

// wait reports whether to look again. After ctx is done it does so once more.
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

// queueNewFiles queues what was written after finished: the files rotated out since, and then the live one.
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
			return false, nil // a writer that was not told of a rename still writes to the old file
		}
		live, err := f.open(f.name, 0)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return false, withoutPath(err)
		}
		ring := f.openRing()
		// The ring and the live file belong together only if no rotation came between.
		if info, err := f.dir.Stat(f.name); err == nil && os.SameFile(info, live.info) {
			f.queue = append(f.unread(ring, finished), live)
			return true, nil
		}
		closeAll(append(ring, live))
	}
}

// unread picks the ring's new files, oldest first, and closes the others.
func (f *follower) unread(ring []ringFile, finished fs.FileInfo) []ringFile {
	var unread, others []ringFile
	after, isInRing := -1, false
	for _, file := range ring {
		if f.drained > 0 { // it is open, and a small /tmp may have no room for the whole ring
			_ = f.dir.Remove(file.name) // or else the JVM will
		}
		switch {
		case finished != nil && os.SameFile(file.info, finished):
			after, isInRing = file.number, true
			others = append(others, file)
		case f.isKnown(file.info):
			others = append(others, file)
		default:
			unread = append(unread, file)
		}
	}
	f.known = ring
	closeAll(others)
	f.wasRotated = isInRing
	f.mayHaveLost = finished != nil && !isInRing && len(unread) > 0 || finished == nil && f.drained > 0 && len(unread) >= f.drained
	// Times are coarse; within one tick, the ring goes on from the finished file's number, and earlier numbers wrap round.
	slices.SortFunc(unread, func(a, b ringFile) int {
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), cmp.Compare(uint(a.number-after), uint(b.number-after)))
	})
	return unread
}
