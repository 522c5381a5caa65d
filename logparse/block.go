package logparse

import (
	"bytes"
	"sync"

	"github.com/g1refine/g1refine/logparse/internal/form"
)

// block is a stretch of input cut anywhere. Its whole lines are decoded by any
// job; the pieces at its ends are left to the stitcher.
type block struct {
	data       []byte
	sequence   int64
	err        error  // what ended the input after data
	head, tail []byte // before the first newline, and after the last
	hasNewline bool
	isDecoded  bool
	batch      batch
	home       chan *block // where to go once delivered
}

var (
	blockPool   = sync.Pool{New: func() any { return new(block) }}
	decoderPool = sync.Pool{New: func() any { return new(decoder) }}
)

func (b *block) decode(d *decoder) {
	first, last := bytes.IndexByte(b.data, '\n'), bytes.LastIndexByte(b.data, '\n')
	b.isDecoded, b.hasNewline, b.tail = true, first >= 0, b.data[last+1:]
	if b.hasNewline {
		b.head = b.data[:first]
		d.decodeLines(b.data[first+1:last+1], &b.batch)
	}
}

// blockSupply is the blocks that one job reads into, again and again. It has no
// more of them than were in use at once.
type blockSupply struct {
	home chan *block
	size int
	made int
}

func newBlockSupply(count, size int) *blockSupply {
	return &blockSupply{home: make(chan *block, count), size: size}
}

// take waits for a free block, and returns nil once done is closed.
func (s *blockSupply) take(done <-chan struct{}) *block {
	select {
	case <-done:
		return nil
	default:
	}
	var b *block
	if len(s.home) == 0 && s.made < cap(s.home) {
		b, _ = blockPool.Get().(*block)
		s.made++
	} else {
		select {
		case b = <-s.home:
		case <-done:
			return nil
		}
	}
	if cap(b.data) < s.size+form.Padding {
		b.data = make([]byte, s.size+form.Padding)
	}
	b.data, b.home, b.isDecoded = b.data[:s.size], s.home, false
	return b
}

// release lets the next input use the blocks that have come home.
func (s *blockSupply) release() {
	for len(s.home) > 0 {
		blockPool.Put(<-s.home)
	}
}
