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

// edge is where some lines start or end in their JVM's life.
type edge struct {
	time  time.Duration
	clock logparse.Clock
	wall  time.Time // zero if not logged
	id    gcID
}

func edgeOf(e *logparse.Event) (ed edge) {
	ed.time, ed.clock = e.Time()
	ed.wall, _ = e.Wall()
	return ed
}

// bootOf returns how much later another line's JVM started, which is known if both lines have both clocks.
func (ed edge) bootOf(other edge) (later time.Duration, isKnown bool) {
	later = other.wall.Sub(ed.wall) - (other.time - ed.time)
	return later, min(ed.clock, other.clock) > logparse.ClockWall && !ed.wall.IsZero() && !other.wall.IsZero()
}

// file is one of a rotated set, with what its ends say of its place.
type file struct {
	*input.File
	head, tail     edge
	last           tail
	first          logparse.Kind
	header         []logparse.Kind // the lines that it starts with
	opens, hasBody bool
	hasStopped     bool
	lastWorker     uint64
}

// tail is the last of some lines.
type tail struct {
	count  int
	hashes [digestLines]uint64 // a ring
}

func (t *tail) add(e *logparse.Event) {
	at, _ := e.Time()
	t.hashes[t.count%digestLines] = e.Fingerprint() + uint64(at)
	t.count++
}

// endsAs compares as many lines as both have.
func (t *tail) endsAs(other *tail) bool {
	for age := 1; age <= min(digestLines, t.count, other.count); age++ {
		if t.hashes[(t.count-age)%digestLines] != other.hashes[(other.count-age)%digestLines] {
			return false
		}
	}
	return true
}

// probeLength is how much of each end of a large plain file is looked at.
const probeLength = 512 << 10

var errProbed = errors.New("probed far enough")

// placesFile reports whether an event tells where its file lies. Samples do not, since they lag the JVM's lines.
func placesFile(e *logparse.Event) bool { return roles[e.Kind] < aside }

// visit calls look for each event that places its file, until that reports false. Errors are left for the real reading.
func visit(ctx context.Context, r io.Reader, jobs int, look func(*logparse.Event) bool) {
	_, _ = logparse.Read(ctx, r, logparse.Options{Jobs: jobs}, func(events []logparse.Event) error {
		for i := range events {
			if placesFile(&events[i]) && !look(&events[i]) {
				return errProbed
			}
		}
		return nil
	})
}

func probe(ctx context.Context, in *input.File) *file {
	f := &file{File: in}
	_ = in.Peek(func(r io.Reader) error {
		if whole, ok := r.(*io.SectionReader); ok && whole.Size() > 2*probeLength && f.probeEnds(ctx, whole) {
			return nil
		}
		*f = file{File: in}
		visit(ctx, r, 0, f.observe)
		return nil
	})
	return f
}

// probeEnds reads the start and the end, and reports whether that was enough.
func (f *file) probeEnds(ctx context.Context, whole *io.SectionReader) bool {
	visit(ctx, io.NewSectionReader(whole, 0, probeLength), 1, f.observe)
	first, head, middle := f.last.count, f.head, f.tail
	start := (whole.Size() - probeLength) &^ 1 // even, for UTF-16
	f.tail.id = gcID{}
	visit(ctx, io.NewSectionReader(whole, start, whole.Size()-start), 1, f.observe)
	f.head = head
	return first > 0 && f.last.count > first+digestLines && f.tail.time >= middle.time // or else the newest line may be first
}

func (f *file) observe(e *logparse.Event) bool {
	if f.last.count == 0 {
		f.first, f.opens = e.Kind, e.Kind.OpensLog()
	}
	if e.Kind == logparse.KindCollector && !e.IsDoubtful() {
		f.tail.id = gcID{}
	}
	if f.hasBody = f.hasBody || !record.IsHeader(e.Kind); !f.hasBody && !slices.Contains(f.header, e.Kind) {
		f.header = append(f.header, e.Kind)
	}
	f.hasStopped, f.lastWorker = e.Kind == logparse.KindStopping, workerOf(e)
	f.last.add(e)
	_, clock := e.Time()
	if id := f.tail.id; clock != logparse.ClockNone {
		f.tail = edgeOf(e)
		f.tail.id = id
	}
	if id, ok := collectionOf(e); ok {
		f.tail.id = gcID{id, true}
	}
	if f.head.clock == logparse.ClockNone {
		f.head.time, f.head.clock, f.head.wall = f.tail.time, f.tail.clock, f.tail.wall
	}
	f.head.id = cmp.Or(f.head.id, f.tail.id)
	return true
}

// linesThroughEndOf returns how many of f's lines it takes to reach the other's last ones, or 0 if it lacks them.
func (f *file) linesThroughEndOf(ctx context.Context, other *file) (through int) {
	var last tail
	_ = f.Peek(func(r io.Reader) error {
		visit(ctx, r, 1, func(e *logparse.Event) bool {
			at, _ := e.Time()
			if last.add(e); last.endsAs(&other.last) {
				through = last.count
			}
			return through == 0 && at <= other.tail.time+disorder
		})
		return nil
	})
	return through
}
