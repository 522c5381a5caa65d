package input

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
)

// tail reads one file of a followed log until it is finished.
type tail struct {
	*follower
	file ringFile
	// read is enough of what has been read to recognise a copy of it.
	read excerpts
	// isLive is set while the JVM may still write to the file.
	isLive bool
	// isReplaced is set if another file has taken its name, and it was not rotated into the ring.
	isReplaced bool
	// isRequeued is set if the file now holds another text, and was queued again to be read anew.
	isRequeued bool
}

// Read blocks until the file has more text or is finished.
func (t *tail) Read(p []byte) (int, error) {
	for {
		n, err := t.file.ReadAt(p, t.read.length)
		// This is checked after reading, so that bytes of another text are never passed on.
		if t.isLive && !t.read.isStartOf(t.file) {
			if t.followRewriting() {
				continue
			}
			n = 0
			err = io.EOF
		}
		if n > 0 {
			t.read.add(p[:n])
			return n, nil
		}
		if !errors.Is(err, io.EOF) {
			return 0, withoutPath(err)
		}
		if err := t.handleEnd(); err != nil {
			return 0, err
		}
	}
}

// handleEnd is called at the present end of the file. It returns nil when it is worth reading again,
// and [io.EOF] if the file is finished.
func (t *tail) handleEnd() error {
	if !t.isLive {
		if t.isReplaced && t.moveToCopy() {
			return nil
		}
		return io.EOF
	}
	hasSuccessor, err := t.queueNewFiles(t.file.info)
	if err != nil {
		return err
	}
	if hasSuccessor {
		// The file has lost its name. It is read once more, for what was written just before that.
		t.isLive = false
		t.isReplaced = !t.wasRotated
		return nil
	}
	if !t.wait() {
		t.isStopped = true
		return io.EOF
	}
	return nil
}

// moveToCopy goes on in the queued file that is a copy of what has been read, as rsync leaves, and
// reports whether there is one. The files before it in the queue are older ones that were copied
// along with it, and are dropped.
func (t *tail) moveToCopy() bool {
	t.isReplaced = false
	at := slices.IndexFunc(t.queue, t.read.isStartOf)
	if len(t.queue) == 1 && t.read.agreesWith(t.queue[0]) {
		at = 0 // It is shorter than what was read, but may still be being copied.
	}
	if at < 0 || t.read.length == 0 {
		return false
	}
	closeAll(t.queue[:at])
	closeAll([]ringFile{t.file})
	t.file = t.queue[at]
	t.queue = t.queue[at+1:]
	t.isLive = len(t.queue) == 0
	t.mayHaveLost = false
	return true
}

// followRewriting deals with a live file that no longer holds what was read, and reports whether to
// read again at once. There are three cases:
//
//   - It was copied and truncated, as logrotate does. The copy has the lines that are still unread,
//     and the live file is queued, to be read from its start.
//   - It was truncated and is being written again with the same text, as scp does. The tail waits.
//   - It was truncated for another text. It is queued, to be read from its start.
func (t *tail) followRewriting() bool {
	ring := t.openRing()
	copied := slices.IndexFunc(ring, func(file ringFile) bool {
		return !t.isKnown(file.info) && t.read.isStartOf(file)
	})
	if copied < 0 && t.read.agreesWith(t.file) {
		closeAll(ring)
		return false
	}
	t.queue = []ringFile{t.file}
	t.isLive = false
	t.known = slices.Clone(ring)
	if copied >= 0 {
		t.file = ring[copied]
		ring = slices.Delete(ring, copied, copied+1)
	} else {
		t.isRequeued = true
		t.read.length = math.MaxInt64 / 2 // No file is this long, so the next read ends the tail.
	}
	closeAll(ring)
	return true
}

// excerpts is enough of a text to recognise a copy of it: its last bytes, and the bytes before each
// position that is a power of two. So it stays small, however long the text grows.
type excerpts struct {
	// length is that of the whole text.
	length  int64
	earlier []excerpt
	last    excerpt
}

type excerpt struct {
	offset int64
	text   []byte
}

const excerptLength = 256

// add takes the next part of the text.
func (e *excerpts) add(text []byte) {
	for len(text) > 0 {
		nextPowerOfTwo := int64(excerptLength) << len(e.earlier)
		n := int(min(int64(len(text)), nextPowerOfTwo-e.length))
		e.length += int64(n)
		last := excerptAtEnd(slices.Concat(e.last.text, excerptAtEnd(text[:n])))
		e.last = excerpt{offset: e.length - int64(len(last)), text: last}
		if e.length == nextPowerOfTwo {
			e.earlier = append(e.earlier, e.last)
		}
		text = text[n:]
	}
}

func excerptAtEnd(text []byte) []byte { return text[max(0, len(text)-excerptLength):] }

// isStartOf reports whether the file has the whole text, and perhaps more.
func (e *excerpts) isStartOf(file ringFile) bool {
	return bytes.Equal(e.last.readFrom(file), e.last.text)
}

// agreesWith reports whether the file, as far as it goes, has the same text.
func (e *excerpts) agreesWith(file ringFile) bool {
	differs := func(x excerpt) bool { return !bytes.HasPrefix(x.text, x.readFrom(file)) }
	return !differs(e.last) && !slices.ContainsFunc(e.earlier, differs)
}

// readFrom returns what the file has at the excerpt's position.
func (x excerpt) readFrom(file ringFile) []byte {
	text := make([]byte, len(x.text))
	n, _ := file.ReadAt(text, x.offset) // An error makes the file look short, which the callers handle.
	return text[:n]
}
