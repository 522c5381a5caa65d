package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// This file reads the two ends of a file, which is all that [Order] needs to know about it.

// position is a point in a JVM's life, as far as the log shows it.
type position struct {
	time  time.Duration
	clock logparse.Clock
	date  time.Time // zero if it is not logged
	// id is that of the nearest collection. Only the positions of a [probedFile] have one.
	id gcID
}

func positionOf(e *logparse.Event) position {
	var p position
	p.time, p.clock = e.Time()
	p.date, _ = e.Wall()
	return p
}

// startOffsetOf returns how much later the JVM of other started than the JVM of p. That is known if both have a date
// and an uptime, and is near 0 if they are the same JVM.
func (p position) startOffsetOf(other position) (offset time.Duration, isKnown bool) {
	offset = other.date.Sub(p.date) - (other.time - p.time)
	isKnown = isUptime(p.clock) && isUptime(other.clock) && !p.date.IsZero() && !other.date.IsZero()
	return offset, isKnown
}

// compare orders two positions by their times or, without a clock, by their GC ids.
func (p position) compare(other position) int {
	if p.clock == logparse.ClockNone && p.id.isKnown && other.id.isKnown {
		return cmp.Compare(p.id.value, other.id.value)
	}
	return cmp.Compare(p.time, other.time)
}

// probedFile is a file of a rotated set, with what its first and last lines say about its place.
type probedFile struct {
	*input.File
	start, end position
	lastLines  lastLines

	firstKind logparse.Kind
	// header has the kinds of the header lines that it starts with, and hasBody reports whether others follow.
	header  []logparse.Kind
	hasBody bool
	// endsInShutdown reports whether its last line says that a worker is stopping. That worker is lastWorker.
	endsInShutdown bool
	lastWorker     uint64
}

// startsAtHeader reports whether the file's first line is one that only a JVM that has just started logs.
func (f *probedFile) startsAtHeader() bool { return f.firstKind.OpensLog() }

// lastLines has hashes of the last digestLines of a sequence of lines.
type lastLines struct {
	// count is the length of the whole sequence.
	count  int
	hashes [digestLines]uint64 // a ring
}

func (l *lastLines) add(e *logparse.Event) {
	at, _ := e.Time()
	l.hashes[l.count%digestLines] = logparse.MessageHash(e) + uint64(at)
	l.count++
}

// equal reports whether two sequences end in the same lines. It compares as many as both have.
func (l *lastLines) equal(other *lastLines) bool {
	for age := 1; age <= min(digestLines, l.count, other.count); age++ {
		if l.hashes[(l.count-age)%digestLines] != other.hashes[(other.count-age)%digestLines] {
			return false
		}
	}
	return true
}

// probeBytes is how much is read at each end of a large plain file. A compressed file has to be read through.
const probeBytes = 512 << 10

var errSeenEnough = errors.New("the rest of the file is not needed")

// visit calls look for each event for which [isOnJVMsClock] holds, until look reports false. It ignores errors,
// which are reported when the file is read for its figures.
func visit(ctx context.Context, r io.Reader, jobs int, look func(*logparse.Event) bool) {
	_, _ = logparse.Read(ctx, r, logparse.Options{Jobs: jobs}, func(events []logparse.Event) error {
		for i := range events {
			if isOnJVMsClock(&events[i]) && !look(&events[i]) {
				return errSeenEnough
			}
		}
		return nil
	})
}

// probe reads a file's ends. A file that cannot be read seems to have no lines.
func probe(ctx context.Context, in *input.File) *probedFile {
	f := &probedFile{File: in}
	_ = in.Peek(func(r io.Reader) error {
		whole, canSeek := r.(*io.SectionReader)
		if canSeek && whole.Size() > 2*probeBytes && f.probeEnds(ctx, whole) {
			return nil
		}
		*f = probedFile{File: in}
		visit(ctx, r, 0, f.observe)
		return nil
	})
	return f
}

// probeEnds reads only the first and the last probeBytes, and reports whether that was enough.
func (f *probedFile) probeEnds(ctx context.Context, whole *io.SectionReader) bool {
	visit(ctx, io.NewSectionReader(whole, 0, probeBytes), 1, f.observe)
	linesAtStart := f.lastLines.count
	start, middle := f.start, f.end

	offset := whole.Size() - probeBytes
	f.end.id = gcID{}
	visit(ctx, io.NewSectionReader(whole, offset, probeBytes), 1, f.observe)
	f.start = start

	hasEnoughLines := linesAtStart > 0 && f.lastLines.count > linesAtStart+digestLines
	mayBeNewestFirst := f.end.time < middle.time
	return hasEnoughLines && !mayBeNewestFirst
}

// observe takes the file's next event. It always reports true, so that [visit] goes on.
func (f *probedFile) observe(e *logparse.Event) bool {
	if f.lastLines.count == 0 {
		f.firstKind = e.Kind
	}
	f.lastLines.add(e)
	if !record.IsHeader(e.Kind) {
		f.hasBody = true
	}
	if !f.hasBody && !slices.Contains(f.header, e.Kind) {
		f.header = append(f.header, e.Kind)
	}
	f.endsInShutdown = e.Kind == logparse.KindStopping
	f.lastWorker = workerOf(e)

	lastID := f.end.id
	if e.Kind == logparse.KindCollector && !e.IsDoubtful() { // A new JVM begins inside the file.
		lastID = gcID{}
	}
	if id, ok := collectionOf(e); ok {
		lastID = knownID(id)
	}
	if _, clock := e.Time(); clock != logparse.ClockNone {
		f.end = positionOf(e)
	}
	f.end.id = lastID

	// The start has the first time and the first id, which need not be on the same line.
	firstID := cmp.Or(f.start.id, lastID)
	if f.start.clock == logparse.ClockNone {
		f.start = f.end
	}
	f.start.id = firstID
	return true
}

// linesThroughEndOf returns how many of f's lines there are up to and including the last lines of other,
// or 0 if f does not have those.
func (f *probedFile) linesThroughEndOf(ctx context.Context, other *probedFile) int {
	var read lastLines
	isFound := false
	_ = f.Peek(func(r io.Reader) error {
		visit(ctx, r, 1, func(e *logparse.Event) bool {
			read.add(e)
			isFound = read.equal(&other.lastLines)
			at, _ := e.Time()
			return !isFound && at <= other.end.time+maxDisorder
		})
		return nil
	})
	if !isFound {
		return 0
	}
	return read.count
}
