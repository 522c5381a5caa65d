package logparse

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// blocksPerJob lets a job run ahead while another is slow with an earlier block.
const blocksPerJob = 4

// pipeline decodes blocks in parallel and delivers them in order. It has no
// consumer goroutine: the job that finishes the next block delivers it, while
// the events are still in that core's cache.
type pipeline struct {
	Options
	stitcher *stitcher
	done     chan struct{}
	err      error

	mu         sync.Mutex
	waiting    []*block // decoded blocks, by sequence modulo the length
	next       int64
	delivering bool
}

func newPipeline(opts Options, s *stitcher) *pipeline {
	return &pipeline{Options: opts, stitcher: s, done: make(chan struct{}), waiting: make([]*block, opts.Jobs*blocksPerJob)}
}

// run calls lead, and help once for each other job, and waits for them all.
func (p *pipeline) run(lead, help func(*decoder)) error {
	withDecoder := func(job func(*decoder)) {
		d, _ := decoderPool.Get().(*decoder)
		defer decoderPool.Put(d)
		job(d)
	}
	var jobs sync.WaitGroup
	for range p.Jobs - 1 {
		jobs.Go(func() { withDecoder(help) })
	}
	withDecoder(lead)
	jobs.Wait()
	return p.err
}

// readSection lets every job read its own range of a file.
func (p *pipeline) readSection(ctx context.Context, section *io.SectionReader) error {
	var claimed atomic.Int64
	job := func(d *decoder) {
		blocks := newBlockSupply(blocksPerJob, p.blockSize)
		defer blocks.release()
		for b := blocks.take(p.done); b != nil; b = blocks.take(p.done) {
			b.sequence = claimed.Add(1) - 1
			n, err := section.ReadAt(b.data, b.sequence*int64(p.blockSize))
			b.data, b.err = b.data[:n], err
			p.submit(ctx, b, d)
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
	blocks := newBlockSupply(len(p.waiting), p.blockSize)
	defer blocks.release()
	queue := make(chan *block, len(p.waiting))
	read := func(d *decoder) {
		defer close(queue)
		var err error
		for sequence := int64(0); err == nil; sequence++ {
			b := blocks.take(p.done)
			if b == nil {
				return
			}
			var n int
			n, err = r.Read(b.data)
			b.data, b.err, b.sequence = b.data[:n], err, sequence
			if p.Jobs == 1 {
				p.submit(ctx, b, d)
				continue
			}
			if len(queue) >= cap(queue)/2 {
				b.decode(d)
			}
			queue <- b
		}
	}
	return p.run(read, func(d *decoder) {
		for b := range queue {
			p.submit(ctx, b, d)
		}
	})
}

// submit decodes a block if need be, and delivers every block whose turn has come.
func (p *pipeline) submit(ctx context.Context, own *block, d *decoder) {
	if !own.isDecoded {
		own.decode(d)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting[own.sequence%int64(len(p.waiting))] = own
	if p.delivering {
		return
	}
	p.delivering = true
	for {
		slot := &p.waiting[p.next%int64(len(p.waiting))]
		b := *slot
		if b == nil {
			p.delivering = false
			return
		}
		*slot = nil
		p.next++
		p.mu.Unlock()
		more := p.deliver(ctx, b)
		if !more {
			close(p.done)
		}
		p.mu.Lock()
		b.home <- b
		if !more {
			return // delivering stays set, so nothing follows
		}
	}
}

func (p *pipeline) deliver(ctx context.Context, b *block) (more bool) {
	p.err = ctx.Err()
	if p.err == nil {
		p.err = p.stitcher.add(b)
	}
	if p.err == nil && b.err != nil {
		p.err = p.stitcher.finish()
		if p.err == nil && !errors.Is(b.err, io.EOF) {
			p.err = b.err
		}
	}
	return p.err == nil && b.err == nil
}
