package input

import (
	"context"
	"errors"
	"io"
	"slices"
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
	// openers has the kinds of opening line, and hasBody says that more than a header follows.
	openers []logparse.Kind
	hasBody bool
	endsJVM bool

	landmark landmark
	// startsIn has the other pieces that hold this one's first lines.
	startsIn []*piece
}

// probeLength is how much of each end of a large plain file is looked at.
const probeLength = 512 << 10

var errProbed = errors.New("probed far enough")

// probe reads a file's ends. Errors are left for the real reading to report.
func probe(ctx context.Context, f *File, position int) *piece {
	p := &piece{file: f, position: position, head: edge{gcID: -1}, tail: edge{gcID: -1}}
	_ = f.read(nil, func(r io.Reader) error {
		if section, ok := r.(*io.SectionReader); ok && section.Size() > 2*probeLength {
			p.probeEnds(ctx, section)
			if p.tail.hasEvent {
				return nil
			}
		}
		_, err := logparse.Read(ctx, r, logparse.Options{}, p.observe)
		return err
	})
	return p
}

// probeEnds reads as far as the first GC id, and then the last of the file.
func (p *piece) probeEnds(ctx context.Context, section *io.SectionReader) {
	const maxHeadLines = 10_000
	head := io.NewSectionReader(section, 0, section.Size())
	_, _ = logparse.Read(ctx, head, logparse.Options{Jobs: 1}, func(events []logparse.Event) error {
		_ = p.observe(events)
		if p.head.gcID >= 0 || p.head.hasEvent && events[0].Line > maxHeadLines {
			return errProbed
		}
		return nil
	})
	p.tail, p.landmark.isFinal = edge{gcID: -1}, true
	start := (section.Size() - probeLength) &^ 1 // even, for UTF-16
	_, _ = logparse.Read(ctx, io.NewSectionReader(section, start, section.Size()-start), logparse.Options{Jobs: 1}, p.observe)
}

// placesFile reports whether an event tells where its file lies. Samples do not, since they lag the JVM's lines.
func placesFile(e *logparse.Event) bool {
	return !e.Kind.IsNotice() && (!e.Kind.IsDetail() || hasGCID(e))
}

func hasGCID(e *logparse.Event) bool {
	_, ok := e.GCID()
	return ok
}

func (p *piece) observe(events []logparse.Event) error {
	for i := range events {
		e := &events[i]
		if !placesFile(e) {
			continue
		}
		if !p.head.hasEvent {
			p.startsJVM = e.Kind.OpensLog()
		}
		p.landmark.consider(e, p.startsJVM)
		switch {
		case !e.Kind.OpensLog():
			p.hasBody = p.hasBody || e.IsRefinement() || hasGCID(e)
		case !slices.Contains(p.openers, e.Kind):
			p.openers = append(p.openers, e.Kind)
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
	// Remark and Cleanup carry the older id of their concurrent cycle, and a detail does not say whose it is.
	if id, ok := e.GCID(); ok && !e.Kind.IsDetail() && logparse.PauseKindOf(e.Text()) < logparse.PauseRemark {
		ed.gcID = int64(id)
	}
}
