package logparse

import (
	"bytes"
	"slices"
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
}

// A pool gives a core what it used last, and so has in its cache.
var (
	blockPool   = sync.Pool{New: func() any { return new(block) }}
	decoderPool = sync.Pool{New: func() any { return new(decoder) }}
)

// newBlock returns a block whose data is to be filled. It may go back to blockPool.
func newBlock(size int, sequence int64) *block {
	b := blockPool.Get().(*block)
	*b = block{data: slices.Grow(b.data[:0], size+form.Padding)[:size], sequence: sequence, batch: b.batch}
	return b
}

// filled takes the results of reading into b.data.
func (b *block) filled(n int, err error) { b.data, b.err = b.data[:n], err }

func (b *block) decode() {
	first, last := bytes.IndexByte(b.data, '\n'), bytes.LastIndexByte(b.data, '\n')
	b.isDecoded, b.hasNewline, b.tail = true, first >= 0, b.data[last+1:]
	if b.hasNewline {
		d := decoderPool.Get().(*decoder)
		defer decoderPool.Put(d)
		b.head = b.data[:first]
		d.decodeLines(b.data[first+1:last+1], &b.batch)
	}
}
