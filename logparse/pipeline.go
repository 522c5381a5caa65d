package logparse

import (
	"context"
	"errors"
	"io"
	"sync"
)

// blocksPerJob lets a job run ahead while another is slow with an earlier block.
const blocksPerJob = 4

// pipeline decodes blocks in parallel and delivers them in order. It has no
// consumer goroutine: the job that finishes the next block delivers it, while
// the events are still in that core's cache.
type pipeline struct {
	Options
	stitcher *stitcher

	mu                 sync.Mutex
	hasDelivered       sync.Cond
	claimed, delivered int64            // numbers of blocks
	waiting            map[int64]*block // decoded blocks, by sequence
	isOver             bool
	err                error
}

func newPipeline(opts Options, s *stitcher) *pipeline {
	p := &pipeline{Options: opts, stitcher: s, waiting: map[int64]*block{}}
	p.hasDelivered.L = &p.mu
	return p
}

// run calls lead, and help once for each other job, and waits for them all.
func (p *pipeline) run(lead, help func()) error {
	var jobs sync.WaitGroup
	for range p.Jobs - 1 {
		jobs.Go(help)
	}
	lead()
	jobs.Wait()
	return p.err
}

// readSection lets every job read its own range of a file.
func (p *pipeline) readSection(ctx context.Context, section *io.SectionReader) error {
	if section.Size() < 2*int64(p.blockSize) {
		p.Jobs = 1
	}
	job := func() {
		for b := p.claim(); b != nil; b = p.claim() {
			b.filled(section.ReadAt(b.data, b.sequence*int64(p.blockSize)))
			p.submit(ctx, b)
		}
	}
	return p.run(job, job)
}

// readStream leaves all reading to one job: a decompressor that moves from core
// to core finds its window in the wrong cache, and takes twice as long. That job
// decodes too, whenever the others have blocks to spare.
//
// A block is what one Read gives, so that a live log's lines are not held back.
func (p *pipeline) readStream(ctx context.Context, r io.Reader) error {
	queue := make(chan *block, p.Jobs*blocksPerJob)
	read := func() {
		defer close(queue)
		for b := p.claim(); b != nil; b = p.claim() {
			n, err := r.Read(b.data)
			b.filled(n, err)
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
	return p.run(read, func() {
		for b := range queue {
			p.submit(ctx, b)
		}
	})
}

// claim waits until the input's next block is not too far ahead, and returns it to be filled, or nil if reading is over.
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

// submit decodes a block if need be, and delivers every block whose turn has come.
func (p *pipeline) submit(ctx context.Context, own *block) {
	if !own.isDecoded {
		own.decode()
	}
	p.mu.Lock()
	p.waiting[own.sequence] = own
	for b := p.waiting[p.delivered]; b != nil && !p.isOver; b = p.waiting[p.delivered] {
		delete(p.waiting, b.sequence) // so that no other job finds one to deliver meanwhile
		p.mu.Unlock()
		err := p.deliver(ctx, b)
		p.mu.Lock()
		p.delivered++
		p.err, p.isOver = err, err != nil || b.err != nil
		blockPool.Put(b)
		p.hasDelivered.Broadcast()
	}
	p.mu.Unlock()
}

func (p *pipeline) deliver(ctx context.Context, b *block) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.stitcher.add(b)
	if b.err != nil {
		p.stitcher.finish()
	}
	if err := p.stitcher.out.err; err != nil || errors.Is(b.err, io.EOF) {
		return err
	}
	return b.err
}
