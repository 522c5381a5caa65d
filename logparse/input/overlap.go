package input

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// line is what makes two events the same line of a log.
type line struct {
	fingerprint uint32
	time        time.Duration
}

func lineOf(e *logparse.Event) line {
	at, _ := e.Time()
	return line{e.Fingerprint(), at}
}

// landmark is an early line of a piece that another JVM is unlikely to have
// written too: its first with a time. Headers and lines without a time are
// alike in many JVMs, so there it is the first pause, or else the last line.
type landmark struct {
	line
	events  int // from the piece's start, up to and with this one
	isFinal bool
}

func (l *landmark) consider(e *logparse.Event, startsJVM bool) {
	if !l.isFinal {
		_, clock := e.Time()
		l.line, l.events = lineOf(e), l.events+1
		l.isFinal = e.Kind == logparse.KindPause || clock != logparse.ClockNone && !startsJVM
	}
}

func (ed edge) isBefore(other edge) bool {
	if ed.clock == logparse.ClockNone || other.clock == logparse.ClockNone {
		return ed.gcID < other.gcID
	}
	return ed.time < other.time
}

// mayHoldStartOf goes by the pieces' ends. An overlap within one tick of the
// clock is left out: such pieces follow on well enough.
func (p *piece) mayHoldStartOf(other *piece) bool {
	if other.head.clock == logparse.ClockNone {
		return p != other && (other.head.gcID < 0 || p.head.gcID <= other.head.gcID && other.head.gcID <= p.tail.gcID)
	}
	return p != other && !other.head.isBefore(p.head) && other.head.isBefore(p.tail)
}

// findOverlaps sets each piece's startsIn. A set that one JVM rotated is not read again for this.
func findOverlaps(ctx context.Context, pieces []*piece) {
	if len(pieces) > maxFilesToSearch {
		return
	}
	for _, p := range pieces {
		sought := map[line][]*piece{}
		for _, other := range pieces {
			if p.mayHoldStartOf(other) {
				sought[other.landmark.line] = append(sought[other.landmark.line], other)
			}
		}
		if len(sought) > 0 {
			p.search(ctx, sought)
		}
	}
}

// search reads the piece until it has found the landmarks, or has passed their time.
func (p *piece) search(ctx context.Context, sought map[line][]*piece) {
	var latest time.Duration
	for landmark := range sought {
		latest = max(latest, landmark.time)
	}
	count := 0
	look := func(events []logparse.Event) error {
		for i := range events {
			if !placesFile(&events[i]) {
				continue
			}
			count++
			here := lineOf(&events[i])
			for _, other := range sought[here] {
				if count >= other.landmark.events {
					other.startsIn = append(other.startsIn, p)
				}
				if count <= other.landmark.events {
					p.startsIn = append(p.startsIn, other)
				}
			}
			delete(sought, here)
			if len(sought) == 0 || here.time > latest+outOfOrder {
				return errProbed
			}
		}
		return nil
	}
	_ = p.file.read(nil, func(r io.Reader) error { // errors are left for the real reading
		_, err := logparse.Read(ctx, r, logparse.Options{Jobs: 1}, look)
		return err
	})
}

// overlaps reports whether p starts inside one of the chain's pieces.
func (p *piece) overlaps(c chain) bool {
	return slices.ContainsFunc(p.startsIn, func(other *piece) bool { return slices.Contains(c, other) })
}
