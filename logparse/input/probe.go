package input

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// edge is where a file starts or ends in its JVM's life.
type edge struct {
	hasEvent bool
	time     time.Duration
	clock    logparse.Clock
	wall     time.Time
	gcID     int64 // -1 if none was seen
}

// piece is a file of a rotated set, with what its content says of its place.
type piece struct {
	file       *File
	position   int
	head, tail edge
	startsJVM  bool
	// openers has a bit for each kind of opening line, and hasBody says that more than a header follows.
	openers uint64
	hasBody bool
	endsJVM bool
}

// probeLength is how much of each end of a large plain file is looked at.
const probeLength = 512 << 10

var errProbed = errors.New("probed far enough")

// probe reads a file's ends. Errors are left for the real reading to report.
func probe(ctx context.Context, f *File, position int) *piece {
	p := &piece{file: f, position: position, head: edge{gcID: -1}, tail: edge{gcID: -1}}
	_ = f.read(nil, func(r io.Reader) error {
		if section, ok := r.(*io.SectionReader); ok && section.Size() > 2*probeLength {
			if p.probeEnds(ctx, section) {
				return nil
			}
		}
		_, err := logparse.Read(ctx, r, logparse.Options{}, p.observe)
		return err
	})
	return p
}

// probeEnds reports whether the two ends told enough.
func (p *piece) probeEnds(ctx context.Context, section *io.SectionReader) bool {
	head := io.NewSectionReader(section, 0, section.Size())
	_, _ = logparse.Read(ctx, head, logparse.Options{Jobs: 1}, func(events []logparse.Event) error {
		if _ = p.observe(events); p.head.gcID >= 0 || p.head.hasEvent && events[0].Line > 10_000 {
			return errProbed
		}
		return nil
	})
	p.tail = edge{gcID: -1}
	start := (section.Size() - probeLength) &^ 1 // even, for UTF-16
	_, _ = logparse.Read(ctx, io.NewSectionReader(section, start, section.Size()-start), logparse.Options{Jobs: 1}, p.observe)
	return p.tail.hasEvent
}

func (p *piece) observe(events []logparse.Event) error {
	for i := range events {
		e := &events[i]
		if e.Kind.IsNotice() {
			continue
		}
		if !p.head.hasEvent {
			p.startsJVM = e.Kind.OpensLog()
		}
		if e.Kind.OpensLog() {
			p.openers |= 1 << e.Kind
		} else {
			p.hasBody = p.hasBody || e.IsRefinement() || e.Kind >= logparse.KindPauseStart
		}
		if e.Kind == logparse.KindCollector && !e.IsDoubtful() {
			p.tail.gcID = -1
		}
		p.endsJVM = e.Kind == logparse.KindStopping
		p.tail.advance(e)
		if p.head.clock == logparse.ClockNone {
			p.head.hasEvent, p.head.time, p.head.clock, p.head.wall = true, p.tail.time, p.tail.clock, p.tail.wall
		}
		if p.head.gcID < 0 {
			p.head.gcID = p.tail.gcID
		}
	}
	return nil
}

func (ed *edge) advance(e *logparse.Event) {
	ed.hasEvent = true
	if at, clock := e.Time(); clock != logparse.ClockNone {
		ed.time, ed.clock = at, clock
		ed.wall, _ = e.Wall()
	}
	// Remark and Cleanup carry the older id of their concurrent cycle.
	if id, ok := e.GCID(); ok && logparse.PauseKindOf(e.Text()) < logparse.PauseRemark {
		ed.gcID = int64(id)
	}
}
