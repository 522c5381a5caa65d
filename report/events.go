package report

import (
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/refine"
)

// EventWriter streams events. It is a [refine.Observer]; Close ends the output.
type EventWriter struct {
	out io.Writer
	// encode appends by hand, since a busy log has ten million events in a gigabyte.
	encode func(dst []byte, r *refine.Record) []byte
	ending string
	// One buffer is written while the next is filled.
	buffer, spare []byte
	writing       errgroup.Group
}

// NewEventWriter writes events to w as NDJSON, CSV or Trace.
func NewEventWriter(w io.Writer, format Format) (*EventWriter, error) {
	writer := &EventWriter{out: w}
	switch format {
	case NDJSON:
		writer.encode = new(ndjsonEncoder).event
	case CSV:
		writer.buffer, writer.encode = eventsHeader(), new(csvEncoder).event
	case Trace:
		writer.buffer, writer.ending = []byte(`{"displayTimeUnit":"ms","traceEvents":[`), "\n]}\n"
		writer.encode = (&traceEncoder{endOf: map[track]time.Duration{}}).event
	default:
		return nil, fmt.Errorf("the format %q is not one for events", format)
	}
	return writer, nil
}

// Observe adds an event to the output.
func (w *EventWriter) Observe(r *refine.Record) error {
	w.buffer = w.encode(w.buffer, r)
	if len(w.buffer) >= 1<<20 {
		return w.Flush()
	}
	return nil
}

// Flush starts writing the events so far, and returns any error from those before.
func (w *EventWriter) Flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	if err := w.Wait(); err != nil {
		return err
	}
	full := w.buffer
	w.buffer, w.spare = w.spare[:0], full
	w.writing.Go(func() error {
		_, err := w.out.Write(full)
		return err
	})
	return nil
}

// Close completes the output, and leaves the writer under it open.
func (w *EventWriter) Close() error {
	w.buffer = append(w.buffer, w.ending...)
	_ = w.Flush() // Wait has its error
	return w.Wait()
}

// Wait returns once nothing is being written.
func (w *EventWriter) Wait() error { return w.writing.Wait() }
