package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// A trailer is text after a message. It may be a carrier's, such as a further
// column or "<br/>". Or the line was torn, and "current: 11" is what is left of
// "current: 1175" with an application's output behind it. One line cannot tell
// which, but a carrier ends every line alike. So a message with a trailer counts
// only in a series of two or more whose trailers start alike, and of which one is
// visibly whole: it does not end in a number, and no other wording starts with it.
// A pause's line counts by itself: it ends in a unit, and is the one that people mark.

// trailerAt returns what stands for the trailer at message[end]: its first byte, or
// a space for any that starts with a word. It is 0 if the message just goes on.
func trailerAt(message []byte, end int) byte {
	end = scan.SkipSpaces(message, end)
	switch {
	case scan.SkipWord(message, end) == end:
		return message[end]
	case message[end-1] == ' ':
		return ' '
	default:
		return 0
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// withinQuotes ends a message at the quote that its prefix opened, as in CSV and
// logfmt, and reports whether it did.
func withinQuotes(prefix, message []byte) ([]byte, bool) {
	if len(prefix) == 0 || !isQuote(prefix[len(prefix)-1]) {
		return message, false
	}
	end := bytes.IndexByte(message, prefix[len(prefix)-1])
	if end < 0 {
		return message, false
	}
	return scan.TrimEnd(bytes.TrimSuffix(bytes.TrimSuffix(message[:end], []byte(`\n`)), []byte(`\r`))), true
}

// maxHeld is how many events may wait for a series to be proven.
const maxHeld = 10_000

// trailerFilter passes events on in order, and turns down those with a trailer
// that is not proven to be a carrier's.
type trailerFilter struct {
	handle func([]Event) error
	err    error // from handle, which is then called no more
	series series
	held   []Event
	ready  []Event
}

// series is consecutive messages whose trailers start alike.
type series struct {
	trailer  byte
	length   int
	hasWhole bool
}

func (s *series) isProven() bool { return s.trailer == 0 || s.length > 1 && s.hasWhole }

func (f *trailerFilter) add(events []Event) {
	if len(events) == 0 || f.series.trailer == 0 && !events[0].batch.hasTrailers {
		f.pass(events)
		return
	}
	for i := range events {
		e := &events[i]
		// A quoted message says nothing of the others: CSV quotes only the fields that need it.
		isTelling := e.trailer != 0 || !e.Kind.IsNotice() && e.flags&isQuoted == 0
		if isTelling && e.trailer != f.series.trailer || len(f.held) == maxHeld {
			f.release()
			f.series = series{trailer: e.trailer}
		}
		if e.trailer != 0 {
			f.series.length++
			f.series.hasWhole = f.series.hasWhole || wordings[e.wording].showsEnd
		}
		if f.series.isProven() {
			f.release()
			f.ready = append(f.ready, *e)
		} else {
			f.held = append(f.held, *e.Clone())
		}
	}
	f.flush()
}

// release judges the events that are held, once their series is proven or over.
func (f *trailerFilter) release() {
	for i := range f.held {
		if e := &f.held[i]; e.trailer == 0 || f.series.isProven() || e.Kind == KindPause && e.IsDecorated() {
			f.ready = append(f.ready, *e)
		} else if kind := kindIfTorn(e); kind != 0 {
			f.ready = append(f.ready, Event{Line: e.Line, Kind: kind, wording: onlyText, batch: e.batch, values: e.lineSlot()})
		}
	}
	f.held = f.held[:0]
}

// kindIfTorn returns what e's line is if its message does not count, or 0 for nothing of interest.
func kindIfTorn(e *Event) Kind {
	switch {
	case e.flags&isCut != 0:
		return KindTruncated
	case !e.IsDecorated():
		return KindText
	case e.IsRefinement():
		return KindUnrecognized
	default:
		return 0
	}
}

func (f *trailerFilter) flush() {
	f.pass(f.ready)
	f.ready = f.ready[:0]
}

func (f *trailerFilter) pass(events []Event) {
	if len(events) > 0 && f.err == nil {
		f.err = f.handle(events)
	}
}
