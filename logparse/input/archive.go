package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/logparse/internal/readers"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// memberSeparator stands between an archive and a name in it, as in Java's URLs.
const memberSeparator = "!/"

// expander looks into files, and puts an archive's members in its place.
type expander struct {
	filter nameFilter
	// members counts the files in all archives, and heldBytes the archives' bytes that are in memory.
	members   atomic.Int64
	heldBytes atomic.Int64

	mu sync.Mutex
	// release has a function for each file that must stay open until the listing is closed.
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

// looksBinary reports whether a file that starts with head is not text in any encoding that can be
// read. NULs do not count against it, since holes and UTF-16 have them.
func looksBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		isUsualInText := c >= ' ' || c == 0 || c == '\x1b' || c >= '\b' && c <= '\r'
		if !isUsualInText {
			controls++
		}
	}
	return controls > 2+len(head)/64 && !scan.IsMarkedUTF16(head)
}

// expandAll returns the logs that the files are or hold, in order. It looks into several at once.
func (e *expander) expandAll(ctx context.Context, files []*File) ([]*File, error) {
	// Each goroutine takes many files, since looking into one takes only microseconds.
	const filesPerTask = 64
	expanded := make([][]*File, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for start := 0; start < len(files); start += filesPerTask {
		end := min(start+filesPerTask, len(files))
		group.Go(func() error {
			for i := start; i < end && ctx.Err() == nil; i++ {
				expanded[i] = e.expand(ctx, files[i])
			}
			return ctx.Err()
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	return slices.Concat(expanded...), err
}

// expand returns the logs that f is or holds.
func (e *expander) expand(ctx context.Context, f *File) []*File {
	if f.err != nil {
		return e.asLog(f, f.err)
	}
	stored, release, err := f.open()
	if err != nil {
		return e.asLog(f, err)
	}
	if f.isPipe {
		e.keepOpen(release)
	} else {
		defer release()
	}
	return e.expandOpen(ctx, f, stored)
}

// expandOpen is like expand, for a file whose stored bytes are open already.
func (e *expander) expandOpen(ctx context.Context, f *File, stored io.Reader) []*File {
	c, err := decompress(stored, f.layers)
	if err != nil {
		return e.asLog(f, err)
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
	case f.isPipe:
		f.open = func() (io.Reader, func(), error) { return c.reader, noRelease, nil }
	case !f.isNamed && looksBinary(c.head):
		return nil
	}
	return e.asLog(f, nil)
}

// asLog returns f as the only log, or nothing if the user's globs leave it out. Err is why it cannot
// be read, if that is so.
func (e *expander) asLog(f *File, err error) []*File {
	if !f.isNamed && !e.filter.includes(f.Name) {
		return nil
	}
	f.err = err
	return []*File{f}
}

// expandArchive returns the logs in an archive. If it is damaged, those that can still be read come
// with the error.
func (e *expander) expandArchive(ctx context.Context, f *File, c content) ([]*File, error) {
	if c.layers >= maxLayers {
		return nil, errTooDeep
	}
	a := archive{file: f, layers: c.layers + 1}
	// An archive is opened again for its members. Where that is impossible or slow, it is held in memory.
	_, canSeek := c.reader.(*io.SectionReader)
	isInArchive := f.layers > 0
	var holdErr error
	switch {
	case f.isPipe && isTar(c.head):
		a.open, holdErr = e.holdCompressed(c.reader)
	case f.isPipe, isInArchive, isZip(c.head) && !canSeek:
		a.open, holdErr = e.hold(c.reader)
	default:
		a.open = func() (io.Reader, func(), error) { return f.openDecompressed(nil) }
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

// section opens an archive so that it can be read out of order, as a zip must be.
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

// memberInfo is what an archive's own records say about one of its files.
type memberInfo struct {
	name    string
	size    int64
	modTime time.Time
}

// member returns the file for one of an archive's entries, or nil if it is to be passed over.
func (e *expander) member(a archive, info memberInfo, open opener) (*File, error) {
	if e.members.Add(1) > maxMembers {
		return nil, errTooManyMembers
	}
	// Cleaning the name as an absolute path removes any leading "..".
	name := strings.ReplaceAll(info.name, `\`, "/")
	name = strings.TrimPrefix(path.Clean("/"+name), "/")
	f := &File{
		Path:    a.file.Path + memberSeparator + name,
		Name:    name,
		Size:    info.size,
		ModTime: info.modTime,
		open:    open,
		layers:  a.layers,
	}
	if !a.file.isNamed {
		f.Name = a.file.Name + memberSeparator + name
	}
	if isClutter(name) || e.filter.excludes(f.Name) {
		return nil, nil
	}
	return f, nil
}
