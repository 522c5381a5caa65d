package logparse

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"
)

// block is a stretch of input cut anywhere. Its whole lines are decoded by the
// job that read it; the pieces at its ends are left to the stitcher.
type block struct {
	data       []byte
	sequence   int64
	err        error  // what ended the input after data
	head, tail []byte // before the first newline, and after the last
	hasNewline bool
	batch      batch
	home       chan *block // where to go once delivered by another job
}

var (
	blockPool   = sync.Pool{New: func() any { return new(block) }}
	decoderPool = sync.Pool{New: func() any { return new(decoder) }}
)

func (b *block) decode(d *decoder) {
	first, last := bytes.IndexByte(b.data, '\n'), bytes.LastIndexByte(b.data, '\n')
	b.hasNewline, b.tail = first >= 0, b.data[last+1:]
	if b.hasNewline {
		b.head = b.data[:first]
		d.decodeLines(b.data[first+1:last+1], &b.batch)
	}
}

// sectionSource lets every job read its own range of a file.
type sectionSource struct {
	*io.SectionReader
	claimed atomic.Int64
}

func (s *sectionSource) fill(b *block) {
	b.sequence = s.claimed.Add(1) - 1
	n, err := s.ReadAt(b.data, b.sequence*int64(len(b.data)))
	b.data, b.err = b.data[:n], err
}

// streamSource lets jobs take turns at a stream. A block is what one Read gives,
// so that a live log's lines are not held back.
type streamSource struct {
	mu      sync.Mutex
	reader  io.Reader
	claimed int64
	err     error
}

func (s *streamSource) fill(b *block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	if s.err == nil {
		n, s.err = s.reader.Read(b.data)
	}
	b.data, b.err, b.sequence = b.data[:n], s.err, s.claimed
	s.claimed++
}

// blocksPerJob lets a job run ahead while another is slow with an earlier block.
const blocksPerJob = 4

// pipeline decodes blocks in parallel and delivers them in order. It has no
// consumer goroutine: the job that finishes the next block delivers it, while
// the events are still in that core's cache.
type pipeline struct {
	source    blockSource
	stitcher  *stitcher
	blockSize int
	done      chan struct{}
	err       error

	mu         sync.Mutex
	waiting    []*block // decoded blocks, by sequence modulo the length
	next       int64
	delivering bool
}

func runPipeline(ctx context.Context, source blockSource, opts Options, s *stitcher) error {
	p := &pipeline{
		source: source, stitcher: s, blockSize: opts.BlockSize,
		done: make(chan struct{}), waiting: make([]*block, opts.Jobs*blocksPerJob),
	}
	var jobs sync.WaitGroup
	for range opts.Jobs - 1 {
		jobs.Go(func() { p.work(ctx) })
	}
	p.work(ctx)
	jobs.Wait()
	return p.err
}

func (p *pipeline) work(ctx context.Context) {
	d, _ := decoderPool.Get().(*decoder)
	defer decoderPool.Put(d)
	home := make(chan *block, blocksPerJob)
	owned := 0
	var b *block
	for {
		if b == nil && len(home) == 0 && owned < blocksPerJob {
			b, _ = blockPool.Get().(*block)
			b.home = home
			owned++
		} else if b == nil {
			select {
			case b = <-home:
			case <-p.done:
				return
			}
		}
		if p.isDone() {
			blockPool.Put(b)
			return
		}
		if cap(b.data) < p.blockSize+padding {
			b.data = make([]byte, p.blockSize+padding)
		}
		b.data = b.data[:p.blockSize]
		p.source.fill(b)
		b.decode(d)
		if !p.submit(ctx, b) {
			b = nil
		}
	}
}

func (p *pipeline) isDone() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// submit delivers every block whose turn has come, and reports whether own was
// among them and is free again.
func (p *pipeline) submit(ctx context.Context, own *block) (free bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting[own.sequence%int64(len(p.waiting))] = own
	if p.delivering {
		return false
	}
	p.delivering = true
	for {
		slot := &p.waiting[p.next%int64(len(p.waiting))]
		b := *slot
		if b == nil {
			p.delivering = false
			return free
		}
		*slot = nil
		p.next++
		p.mu.Unlock()
		more := p.deliver(ctx, b)
		p.mu.Lock()
		if b == own {
			free = true
		} else {
			b.home <- b
		}
		if !more {
			close(p.done) // delivering stays set, so nothing follows
			return free
		}
	}
}

func (p *pipeline) deliver(ctx context.Context, b *block) (more bool) {
	if p.err = ctx.Err(); p.err != nil {
		return false
	}
	if p.err = p.stitcher.add(b); p.err != nil || b.err == nil {
		return p.err == nil
	}
	if p.err = p.stitcher.finish(); p.err == nil {
		p.err = ignoreEOF(b.err)
	}
	return false
}
