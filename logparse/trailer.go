package logparse

// A trailer is text that follows a message on its line. It has two possible causes:
//
//   - A wrapper added it, as a further column or a "<br/>". The message is whole.
//   - The line was torn, and an application's output landed behind it. Then "current: 11" may be
//     what is left of "current: 1175".
//
// One line cannot show which it is, but a wrapper ends every line alike. So messages with trailers
// count only in a series that meets all of these conditions:
//
//  1. It has at least two messages in a row.
//  2. Their trailers start alike.
//  3. One of them is visibly whole: it does not end in a number, and no other format starts with it.
//
// A decorated pause's last line counts by itself. It ends in a unit, and it is the line that people
// mark with a comment when they paste a log.

import "github.com/g1refine/g1refine/logparse/internal/scan"

// A trailer is known by its first byte, except for these two.
const (
	noTrailer byte = 0
	// wordTrailer stands for any trailer that starts with a space and a word.
	wordTrailer byte = ' '
)

// trailerAt returns what stands for the trailer at message[end]. If the message's last word simply
// goes on there, that is noTrailer, and the format does not fit.
func trailerAt(message []byte, end int) byte {
	start := scan.SkipSpaces(message, end)
	isWord := scan.SkipWord(message, start) > start
	switch {
	case !isWord:
		return message[start]
	case message[start-1] == ' ':
		return wordTrailer
	default:
		return noTrailer
	}
}

// maxHeldEvents is how many events may wait for a series to be proved.
const maxHeldEvents = 10_000

// trailerFilter passes events on in order. It replaces each message whose trailer is not proved to
// be a wrapper's with a notice of a damaged line.
type trailerFilter struct {
	handle func([]Event) error
	// err is the first error from handle, which is then not called again.
	err    error
	series series
	// held has copies of the events since the start of a series that is not yet proved.
	held []Event
	// ready has the events to pass on next.
	ready []Event
}

// series is consecutive messages whose trailers start alike.
type series struct {
	trailer         byte
	length          int
	hasWholeMessage bool
}

func (s *series) isProved() bool { return s.trailer == noTrailer || s.length > 1 && s.hasWholeMessage }

// add takes events that are all from one batch.
func (f *trailerFilter) add(events []Event) {
	if len(events) == 0 {
		return
	}
	if f.series.trailer == noTrailer && !events[0].batch.hasTrailers {
		f.pass(events)
		return
	}
	for i := range events {
		e := &events[i]
		if f.endsSeries(e) || len(f.held) == maxHeldEvents {
			f.releaseHeld()
			f.series = series{trailer: e.trailer}
		}
		if e.trailer != noTrailer {
			f.series.length++
			f.series.hasWholeMessage = f.series.hasWholeMessage || e.format.showsEnd
		}
		if f.series.isProved() {
			f.releaseHeld()
			f.ready = append(f.ready, *e)
		} else {
			f.held = append(f.held, *e.Clone())
		}
	}
	f.flush()
}

// endsSeries reports whether e shows that the lines do not all end as those of the current series.
func (f *trailerFilter) endsSeries(e *Event) bool {
	// A quoted message says nothing about the others, since CSV quotes only the fields that need it.
	if e.trailer == noTrailer && (e.Kind.IsNotice() || e.flags&isQuoted != 0) {
		return false
	}
	return e.trailer != f.series.trailer
}

// releaseHeld decides on the events that are held, once their series is proved or has ended.
func (f *trailerFilter) releaseHeld() {
	for i := range f.held {
		e := &f.held[i]
		isMarkedPause := e.Kind == KindPause && e.IsDecorated()
		if e.trailer == noTrailer || f.series.isProved() || isMarkedPause {
			f.ready = append(f.ready, *e)
		} else if kind, ok := kindIfTorn(e); ok {
			text := &values{*e.textIfTorn()}
			notice := Event{Line: e.Line, Kind: kind, format: onlyText, batch: e.batch, values: text}
			f.ready = append(f.ready, notice)
		}
	}
	f.held = f.held[:0]
}

// kindIfTorn returns what e's line is reported as if its message does not count, and whether it is
// reported at all.
func kindIfTorn(e *Event) (Kind, bool) {
	switch {
	case e.flags&isCut != 0:
		return KindTruncated, true
	case !e.IsDecorated():
		return KindText, true
	case e.IsRefinement():
		return KindUnrecognized, true
	default:
		return 0, false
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
