package input

import (
	"errors"
	"io"
	"math"
	"slices"
)

// tail reads one file until it is finished.
type tail struct {
	*follower
	file       ringFile
	read       excerpts
	isLive     bool
	isReplaced bool // another file has taken its name, and it was not rotated
	isRequeued bool
}

func (t *tail) Read(p []byte) (int, error) {
	for {
		n, err := t.file.ReadAt(p, t.read.length)
		if t.isLive && !t.read.isStartOf(t.file) {
			if t.followRewriting() {
				continue
			}
			n, err = 0, io.EOF
		}
		switch {
		case n > 0:
			t.read.add(p[:n])
			return n, nil
		case !errors.Is(err, io.EOF):
			return 0, withoutPath(err)
		case t.isLive:
			if err := t.awaitMore(); err != nil {
				return 0, err
			}
		case !t.isReplaced || !t.moveToCopy():
			return 0, io.EOF
		}
	}
}

// awaitMore returns when the live file is worth another look. One that has lost
// its name is read once more, for what was written just before.
func (t *tail) awaitMore() error {
	hasSuccessor, err := t.queueNewFiles(t.file.info)
	switch {
	case err != nil:
		return err
	case hasSuccessor:
		t.isLive, t.isReplaced = false, !t.wasRotated
	case !t.wait():
		t.isStopped = true
		return io.EOF
	}
	return nil
}

// moveToCopy goes on in the queued file that is a copy of what has been read, if
// there is one. The files before it in the queue are older, and were copied along.
func (t *tail) moveToCopy() bool {
	t.isReplaced = false
	at := slices.IndexFunc(t.queue, t.read.isStartOf)
	if len(t.queue) == 1 && t.read.agreesWith(t.queue[0]) {
		at = 0 // perhaps still being copied
	}
	if at < 0 || t.read.length == 0 {
		return false
	}
	closeAll(t.queue[:at])
	closeAll([]ringFile{t.file})
	t.file, t.queue = t.queue[at], t.queue[at+1:]
	t.isLive, t.mayHaveLost = len(t.queue) == 0, false
	return true
}

// followRewriting deals with a live file that no longer holds what was read, and
// reports whether there is more to read now. The file may have been:
//   - copied and truncated, as logrotate does: the copy has the lines not yet read;
//   - truncated and being written again with the same text, as scp does: wait;
//   - truncated for another text: it is queued, to be read from its start.
func (t *tail) followRewriting() bool {
	ring := t.openRing()
	defer func() { closeAll(ring) }()
	copied := slices.IndexFunc(ring, func(file ringFile) bool { return !t.isKnown(file.info) && t.read.isStartOf(file) })
	if copied < 0 && t.read.agreesWith(t.file) {
		return false
	}
	t.queue, t.isLive, t.known = []ringFile{t.file}, false, slices.Clone(ring)
	if copied < 0 {
		t.isRequeued, t.read.length = true, math.MaxInt64/2 // nothing more comes from this reading
	} else {
		t.file = ring[copied]
		ring = slices.Delete(ring, copied, copied+1)
	}
	return true
}
