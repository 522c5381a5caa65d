package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// memberSeparator stands between an archive and a name in it, as in Java's URLs.
const memberSeparator = "!/"

// expander looks into files, and puts an archive's members in its place.
type expander struct {
	filter  nameFilter
	members atomic.Int64
	held    atomic.Int64 // bytes of archives in memory

	mu      sync.Mutex
	release []func()
}

func (e *expander) keepOpen(release func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.release = append(e.release, release)
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isTar(head []byte) bool {
	const magicAt = 257
	return len(head) >= readers.HeadLength && bytes.HasPrefix(head[magicAt:], []byte("ustar")) &&
		bytes.IndexByte(head[:magicAt], 0) >= 0
}

// expand returns the logs that f is or holds.
func (e *expander) expand(ctx context.Context, f *File) []*File {
	if f.err != nil {
		return e.leaf(f, f.err)
	}
	stored, release, err := f.open()
	if err != nil {
		return e.leaf(f, err)
	}
	if f.oneShot {
		e.keepOpen(release)
	} else {
		defer release()
	}
	return e.expandOpen(ctx, f, stored)
}

// expandOpen is expand for a file whose stored bytes are at hand.
func (e *expander) expandOpen(ctx context.Context, f *File, stored io.Reader) []*File {
	c, err := decompress(stored, f.layers)
	if err != nil {
		return e.leaf(f, err)
	}
	const keptHead = 64
	f.head = bytes.Clone(c.head[:min(len(c.head), keptHead)])
	switch {
	case isZip(c.head) || isTar(c.head):
		members, err := e.expandArchive(ctx, f, c)
		if err != nil {
			// The damage is reported under the archive's name, beside what could be read.
			members = append(members, &File{Path: f.Path, Name: f.Name, err: err})
		}
		return members
	case f.oneShot:
		f.open = func() (io.Reader, func(), error) { return c.reader, noRelease, nil }
	case !f.explicit && looksBinary(c.head):
		return nil
	}
	return e.leaf(f, nil)
}

func (e *expander) leaf(f *File, err error) []*File {
	if !f.explicit && !e.filter.includes(f.Name) {
		return nil
	}
	f.err = err
	return []*File{f}
}

func (e *expander) expandArchive(ctx context.Context, f *File, c content) ([]*File, error) {
	if c.layers >= maxLayers {
		return nil, errTooDeep
	}
	a := archive{file: f, layers: c.layers + 1, open: func() (io.Reader, func(), error) { return f.openDecompressed(nil) }}
	_, isSection := c.reader.(*io.SectionReader)
	var holdErr error
	switch {
	case f.oneShot && isTar(c.head):
		a.open, holdErr = e.holdCompressed(c.reader)
	case f.oneShot || f.layers > 0 || isZip(c.head) && !isSection:
		a.open, holdErr = e.hold(c.reader)
	}
	if errors.Is(holdErr, errTooLargeToHold) {
		return nil, holdErr
	}
	expand := e.expandTar
	if isZip(c.head) {
		expand = e.expandZip
	}
	members, err := expand(ctx, a)
	if errors.Is(err, errTooManyMembers) {
		return nil, err
	}
	return members, cmp.Or(holdErr, err)
}

// archive is a zip or a tar whose bytes can be opened any number of times.
type archive struct {
	file   *File
	layers int
	open   opener
}

// section opens a zip, which is read out of order.
func (open opener) section() (*io.SectionReader, func(), error) {
	whole, release, err := open()
	if err != nil {
		return nil, nil, err
	}
	section, ok := whole.(*io.SectionReader)
	if !ok {
		release()
		return nil, nil, errors.New("the archive changed while it was read")
	}
	return section, release, nil
}

// hasRoomFor reports whether so many more members are within the limit.
func (e *expander) hasRoomFor(members uint64) bool {
	return members <= uint64(max(0, maxMembers-e.members.Load()))
}

// member describes one entry, or returns nil for one that is to be passed over.
func (e *expander) member(a archive, name string, size int64, open opener) (*File, error) {
	if e.members.Add(1) > maxMembers {
		return nil, errTooManyMembers
	}
	name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/")
	f := &File{Path: a.file.Path + memberSeparator + name, Name: name, Size: size, open: open, layers: a.layers}
	if !a.file.explicit {
		f.Name = a.file.Name + memberSeparator + name
	}
	if isClutter(name) || e.filter.excludes(f.Name) {
		return nil, nil
	}
	return f, nil
}
