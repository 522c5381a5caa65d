package input

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

func (e *expander) expandTar(ctx context.Context, a archive) ([]*File, error) {
	stream, release, err := a.open()
	if err != nil {
		return nil, err
	}
	defer release()
	cursor := &tarCursor{openArchive: a.open}
	e.keepOpen(cursor.close)

	var files []*File
	entries := tar.NewReader(stream)
	for index := 0; ctx.Err() == nil; index++ {
		header, err := entries.Next()
		if isCleanEnd(err) {
			// The compression's checksum lies behind the archive's padding.
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20))
			return files, err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return files, damaged("tar", err)
		}
		if index == manyMembers && !e.hasRoomFor(countTarFiles(ctx, a, index)) {
			return nil, errTooManyMembers
		}
		if !isTarFile(header) {
			continue
		}
		f, err := e.member(a, header.Name, header.Size, cursor.opener(index))
		if err != nil {
			return files, err
		}
		if f != nil {
			files = append(files, e.expandOpen(ctx, f, entries)...)
		}
	}
	return files, ctx.Err()
}

func isTarFile(header *tar.Header) bool {
	return header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
}

// manyMembers is where a tar's files are counted before more are listed. Counting
// reads the tar once more, but takes no memory.
const manyMembers = 20_000

// countTarFiles counts the files from the entry at index from on. It stops past the limit, or at damage.
func countTarFiles(ctx context.Context, a archive, from int) (count uint64) {
	stream, release, err := a.open()
	if err != nil {
		return 0
	}
	defer release()
	entries := tar.NewReader(buffered(stream))
	for index := 0; count <= maxMembers && ctx.Err() == nil; index++ {
		header, err := entries.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			break
		}
		if index >= from && isTarFile(header) {
			count++
		}
	}
	return count
}

// A tar can only be read forwards. Recent small members are kept, so that a
// rotated set or parallel readers seldom make the cursor start again.
const (
	maxCachedMember = 4 << 20
	maxCached       = 24 << 20
)

type tarCursor struct {
	openArchive opener

	mu      sync.Mutex
	entries *tar.Reader
	release func()
	next    int // the index of the entry that Next gives
	cache   []cachedMember
	cached  int
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

type cachedMember struct {
	index int
	data  []byte
}

func (c *tarCursor) close() {
	if c.entries != nil {
		c.release()
	}
	c.entries, c.next = nil, 0
}

// opener streams a large member straight from the archive, and holds the cursor
// until it is released.
func (c *tarCursor) opener(index int) opener {
	return func() (io.Reader, func(), error) {
		c.mu.Lock()
		r, err := c.seek(index)
		if _, inMemory := r.(*io.SectionReader); inMemory || err != nil {
			c.mu.Unlock()
			return r, noRelease, err
		}
		return decoded("tar", r), c.mu.Unlock, nil
	}
}

func (c *tarCursor) seek(index int) (io.Reader, error) {
	for _, member := range c.cache {
		if member.index == index {
			return sectionOf(member.data), nil
		}
	}
	if index < c.next {
		c.close()
	}
	if c.entries == nil {
		stream, release, err := c.openArchive()
		if err != nil {
			return nil, err
		}
		c.entries, c.release = tar.NewReader(stream), release
	}
	for {
		header, err := c.entries.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			c.close()
			return nil, damaged("tar", err)
		}
		c.next++
		isWanted := c.next > index
		if header.Size > maxCachedMember {
			if isWanted {
				return c.entries, nil
			}
			continue
		}
		data := make([]byte, header.Size)
		n, err := io.ReadFull(c.entries, data)
		if err != nil {
			c.close()
			if isWanted {
				return readers.PutBack(data[:n], damaged("tar", err), nil), nil
			}
			return nil, damaged("tar", err)
		}
		c.keep(cachedMember{c.next - 1, data})
		if isWanted {
			return sectionOf(data), nil
		}
	}
}

func (c *tarCursor) keep(member cachedMember) {
	const maxCachedCount = 256
	c.cache = append(c.cache, member)
	c.cached += len(member.data)
	for c.cached > maxCached || len(c.cache) > maxCachedCount {
		c.cached -= len(c.cache[0].data)
		c.cache[0] = cachedMember{}
		c.cache = c.cache[1:]
	}
}
