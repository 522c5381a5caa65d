package input

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
)

// tail reads one file until it is finished.
type tail struct {
	*follower
	file       ringFile
	isLive     bool
	isRequeued bool
	offset     int64
	recent     []byte // the bytes before offset, which show whether the file was rewritten
}

const recentLength = 256

func (t *tail) Read(p []byte) (int, error) {
	for {
		n, err := t.file.ReadAt(p, t.offset)
		if t.isLive && !t.endsWithRecent(t.file.File) {
			t.startOver()
			continue
		}
		if n > 0 {
			t.offset += int64(n)
			t.recent = append(t.recent, p[max(0, n-recentLength):n]...)
			t.recent = slices.Delete(t.recent, 0, max(0, len(t.recent)-recentLength))
			return n, nil
		}
		if !t.isLive || !errors.Is(err, io.EOF) {
			return 0, withoutPath(err)
		}
		replaced, err := t.advance(t.file.info)
		if err != nil {
			return 0, err
		}
		// Once replaced it is read again, for what was written just before.
		if t.isLive = !replaced; t.isLive && !t.wait() {
			t.isStopped = true
			return 0, io.EOF
		}
	}
}

func (t *tail) endsWithRecent(file *os.File) bool {
	var buffer [recentLength]byte
	n, _ := file.ReadAt(buffer[:len(t.recent)], t.offset-int64(len(t.recent)))
	return bytes.Equal(buffer[:n], t.recent)
}

// startOver queues a truncated file to be read from its start. If it was copied
// first, as logrotate's copytruncate does, the copy has the lines not yet read.
func (t *tail) startOver() {
	t.queue, t.isLive = []ringFile{t.file}, false
	ring := t.openRing()
	copied := slices.IndexFunc(ring, func(file ringFile) bool { return !t.isKnown(file.info) && t.endsWithRecent(file.File) })
	t.known = infosOf(ring)
	if copied < 0 {
		t.isRequeued, t.offset = true, 1<<62
	} else {
		t.file = ring[copied]
		ring = slices.Delete(ring, copied, copied+1)
	}
	closeAll(ring)
}
