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

// expandTar reads through a tar once, and returns the logs in it.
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
			// The compression's checksum comes after the archive's padding, so that is read too.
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
		info := memberInfo{name: header.Name, size: header.Size, modTime: header.ModTime}
		f, err := e.member(a, info, cursor.opener(index))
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

// manyMembers is the entry at which the rest of a tar's files are counted before more are listed.
// Counting reads the tar once more, but it takes no memory, so a tar over the limit is refused cheaply.
const manyMembers = 20_000

// countTarFiles counts a tar's files, starting with the entry that has the index from. It stops once
// it is past the limit, or at damage.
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

// These bound the members that a tarCursor keeps in memory.
const (
	maxCachedMemberBytes = 4 << 20
	maxCachedBytes       = 24 << 20
	maxCachedMembers     = 256
)

// tarCursor opens the members of a tar in any order. A tar can be read only forwards, so going back
// means starting again. The cursor keeps the small members that it passed last, so that a rotated
// set or parallel readers seldom cause that.
type tarCursor struct {
	openArchive opener

	mu sync.Mutex
	// entries is nil while the archive is not open.
	entries *tar.Reader
	release func()
	// nextIndex is the index of the entry that entries.Next gives.
	nextIndex   int
	cache       []cachedMember
	cachedBytes int
}

type cachedMember struct {
	index int
	data  []byte
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func (c *tarCursor) close() {
	if c.entries != nil {
		c.release()
	}
	c.entries = nil
	c.nextIndex = 0
}

// opener returns the opener of the entry with this index. A large member is read straight from the
// archive, so it keeps the cursor locked until it is released.
func (c *tarCursor) opener(index int) opener {
	return func() (io.Reader, func(), error) {
		c.mu.Lock()
		r, err := c.seek(index)
		_, isInMemory := r.(*io.SectionReader)
		if isInMemory || err != nil {
			c.mu.Unlock()
			return r, noRelease, err
		}
		return reportingDamage("tar", r), c.mu.Unlock, nil
	}
}

// seek returns a reader of the entry with this index.
func (c *tarCursor) seek(index int) (io.Reader, error) {
	for _, member := range c.cache {
		if member.index == index {
			return sectionOf(member.data), nil
		}
	}
	if index < c.nextIndex {
		c.close()
	}
	if c.entries == nil {
		stream, release, err := c.openArchive()
		if err != nil {
			return nil, err
		}
		c.entries = tar.NewReader(stream)
		c.release = release
	}
	for {
		isWanted := c.nextIndex == index
		r, err := c.next()
		switch {
		case isWanted && r != nil:
			return r, nil
		case err != nil:
			return nil, err
		}
	}
}

// next moves to the next entry, and returns a reader of it. An entry that is cut short comes with
// an error, and its reader gives what there is of it and then that error.
func (c *tarCursor) next() (io.Reader, error) {
	header, err := c.entries.Next()
	if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
		c.close()
		return nil, damaged("tar", err)
	}
	index := c.nextIndex
	c.nextIndex++
	if header.Size > maxCachedMemberBytes {
		return c.entries, nil
	}
	data := make([]byte, header.Size)
	n, err := io.ReadFull(c.entries, data)
	if err != nil {
		c.close()
		err = damaged("tar", err)
		return readers.PutBack(data[:n], err, nil), err
	}
	c.keep(cachedMember{index: index, data: data})
	return sectionOf(data), nil
}

// keep adds a member to the cache, and drops the oldest ones while that is over its limits.
func (c *tarCursor) keep(member cachedMember) {
	c.cache = append(c.cache, member)
	c.cachedBytes += len(member.data)
	for c.cachedBytes > maxCachedBytes || len(c.cache) > maxCachedMembers {
		c.cachedBytes -= len(c.cache[0].data)
		c.cache[0] = cachedMember{} // This lets its data be freed.
		c.cache = c.cache[1:]
	}
}
