package logparse

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
)

// block is a piece of the input, cut without regard to lines. Any job may decode its whole lines.
// The part lines at its two ends are left to the stitcher.
type block struct {
	data []byte
	// sequence is the block's number in the input, from 0.
	sequence int64
	// err is what ended the input after data, if anything did.
	err error

	isDecoded  bool
	hasNewline bool
	// head is the text before the first newline, and tail the text after the last.
	head, tail []byte
	batch      batch
}

// A pool gives a core the object that it used last, which is likely to be in its cache still.
var (
	blockPool   = sync.Pool{New: func() any { return new(block) }}
	decoderPool = sync.Pool{New: func() any { return new(decoder) }}
)

// newBlock returns a block of the given size, which the caller fills and later puts in blockPool.
func newBlock(size int, sequence int64) *block {
	b := blockPool.Get().(*block)
	data := slices.Grow(b.data[:0], size+linetemplate.Padding)
	*b = block{data: data[:size], sequence: sequence, batch: b.batch}
	return b
}

// setFilled takes the results of a read into b.data.
func (b *block) setFilled(n int, err error) {
	b.data = b.data[:n]
	b.err = err
}

func (b *block) decode() {
	firstNewline := bytes.IndexByte(b.data, '\n')
	lastNewline := bytes.LastIndexByte(b.data, '\n')
	b.isDecoded = true
	b.hasNewline = firstNewline >= 0
	b.tail = b.data[lastNewline+1:]
	if !b.hasNewline {
		return
	}
	b.head = b.data[:firstNewline]
	d := decoderPool.Get().(*decoder)
	defer decoderPool.Put(d)
	d.decodeLines(b.data[firstNewline+1:lastNewline+1], &b.batch)
}

// blocksPerJob is how far a job may run ahead while another is slow with an earlier block.
const blocksPerJob = 4

// pipeline decodes blocks in parallel and delivers them to the stitcher in order. No goroutine is
// set aside for delivering: the job that finishes the next block delivers it, while its events are
// still in that core's cache.
type pipeline struct {
	Options
	stitcher *stitcher

	mu           sync.Mutex
	hasDelivered sync.Cond
	// claimed counts the blocks that were given to jobs, and delivered those given to the stitcher.
	claimed, delivered int64
	// waiting has the decoded blocks whose turn has not come, by their sequence.
	waiting map[int64]*block
	isOver  bool
	err     error
}

func newPipeline(opts Options, s *stitcher) *pipeline {
	p := &pipeline{Options: opts, stitcher: s, waiting: map[int64]*block{}}
	p.hasDelivered.L = &p.mu
	return p
}

// run calls firstJob on this goroutine and otherJob on each of the others, and waits for them all.
func (p *pipeline) run(firstJob, otherJob func()) error {
	var jobs sync.WaitGroup
	for range p.Jobs - 1 {
		jobs.Go(otherJob)
	}
	firstJob()
	jobs.Wait()
	return p.err
}

// readSection lets every job read its own blocks of a file.
func (p *pipeline) readSection(ctx context.Context, section *io.SectionReader) error {
	if section.Size() < 2*int64(p.blockSize) {
		p.Jobs = 1
	}
	job := func() {
		for b := p.claim(); b != nil; b = p.claim() {
			b.setFilled(section.ReadAt(b.data, b.sequence*int64(p.blockSize)))
			p.submit(ctx, b)
		}
	}
	return p.run(job, job)
}

// readStream leaves all reading to one job, because a decompressor that moves from core to core
// finds its window in the wrong cache, and takes twice as long. That job decodes too, whenever the
// others have enough blocks queued.
//
// A block is whatever one Read gives, so that a live log's lines are not held back.
func (p *pipeline) readStream(ctx context.Context, r io.Reader) error {
	queue := make(chan *block, p.Jobs*blocksPerJob)
	readBlocks := func() {
		defer close(queue)
		for b := p.claim(); b != nil; b = p.claim() {
			n, err := r.Read(b.data)
			b.setFilled(n, err)
			if len(queue) >= cap(queue)/2 {
				b.decode()
			}
			if p.Jobs == 1 {
				p.submit(ctx, b)
			} else {
				queue <- b
			}
			if err != nil {
				return
			}
		}
	}
	decodeBlocks := func() {
		for b := range queue {
			p.submit(ctx, b)
		}
	}
	return p.run(readBlocks, decodeBlocks)
}

// claim returns the input's next block for the caller to fill, or nil if reading is over. It waits
// while that block is too far ahead of the last one delivered.
func (p *pipeline) claim() *block {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.isOver && p.claimed-p.delivered >= int64(p.Jobs*blocksPerJob) {
		p.hasDelivered.Wait()
	}
	if p.isOver {
		return nil
	}
	p.claimed++
	return newBlock(p.blockSize, p.claimed-1)
}

// submit decodes a block if that is still to do, and then delivers every block whose turn has come.
func (p *pipeline) submit(ctx context.Context, own *block) {
	if !own.isDecoded {
		own.decode()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting[own.sequence] = own
	for !p.isOver {
		next := p.waiting[p.delivered]
		if next == nil {
			return
		}
		// While it is out of the map and not yet counted, no other job finds a block to deliver.
		delete(p.waiting, next.sequence)
		p.mu.Unlock()
		err := p.deliver(ctx, next)
		p.mu.Lock()
		p.delivered++
		p.err = err
		p.isOver = err != nil || next.err != nil
		blockPool.Put(next)
		p.hasDelivered.Broadcast()
	}
}

func (p *pipeline) deliver(ctx context.Context, b *block) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.stitcher.add(b)
	if b.err != nil {
		p.stitcher.finish()
	}
	if handlerErr := p.stitcher.out.err; handlerErr != nil {
		return handlerErr
	}
	if errors.Is(b.err, io.EOF) {
		return nil
	}
	return b.err
}
