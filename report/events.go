package report

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine"
)

// EventWriter streams events. It is a [refine.Observer], and Close ends its output.
type EventWriter struct {
	out     io.Writer
	encoder eventEncoder
	// ending is what follows the last event.
	ending string
	// Events are added to buffer while spare, which is the buffer before it, is being written.
	buffer, spare []byte
	writing       errgroup.Group
}

// eventEncoder appends one event in its format. The encoders use neither encoding/json nor encoding/csv,
// since a busy log has ten million events in a gigabyte.
type eventEncoder interface {
	appendEvent(dst []byte, r *refine.Record) []byte
}

// NewEventWriter returns an EventWriter that writes to w as NDJSON, CSV or Trace.
func NewEventWriter(w io.Writer, format Format) (*EventWriter, error) {
	switch format {
	case NDJSON:
		return &EventWriter{out: w, encoder: &ndjsonEncoder{}}, nil
	case CSV:
		return &EventWriter{out: w, encoder: &csvEncoder{}, buffer: eventsHeader()}, nil
	case Trace:
		return &EventWriter{out: w, encoder: newTraceEncoder(), buffer: []byte(traceOpening), ending: traceEnding}, nil
	default:
		return nil, fmt.Errorf("events cannot be written in the format %q", format)
	}
}

// Observe adds an event to the output.
func (w *EventWriter) Observe(r *refine.Record) error {
	const bufferBytes = 1 << 20
	w.buffer = w.encoder.appendEvent(w.buffer, r)
	if len(w.buffer) >= bufferBytes {
		return w.Flush()
	}
	return nil
}

// Flush starts to write the events so far, without waiting for that. It returns any error from earlier writes.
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

// Close completes the output. It does not close the underlying writer.
func (w *EventWriter) Close() error {
	w.buffer = append(w.buffer, w.ending...)
	_ = w.Flush() // Wait returns its error
	return w.Wait()
}

// Wait returns once nothing is being written, with the first error of any write.
func (w *EventWriter) Wait() error { return w.writing.Wait() }

// ndjsonEncoder writes each event as a JSON object on a line of its own.
type ndjsonEncoder struct {
	// lead is the start of every line for the file path and the run.
	lead  []byte
	path  string
	run   int
	dates dateWriter
}

func (n *ndjsonEncoder) appendEvent(dst []byte, r *refine.Record) []byte {
	if r.Path != n.path || r.Run != n.run {
		n.path, n.run = r.Path, r.Run
		n.lead = fmt.Appendf(n.lead[:0], `{"source":%s,"run":%d,"line":`, appendJSONString(nil, []byte(r.Path)), r.Run)
	}
	dst = append(dst, n.lead...)
	dst = appendUint(dst, uint64(r.Line))
	dst = append(dst, `,"time_s":`...)
	if r.HasTime {
		dst = appendSeconds(dst, r.At)
	} else {
		dst = append(dst, "null"...)
	}
	if wall, ok := r.Wall(); ok {
		dst = append(dst, `,"timestamp":"`...)
		dst = n.dates.append(dst, wall)
		dst = append(dst, '"')
	}
	dst = append(dst, `,"kind":"`...)
	dst = append(dst, r.Kind.String()...)
	dst = append(dst, `","worker":`...)
	dst = appendValue(dst, r.Event, logparse.FieldWorker, "null")
	if id, ok := r.GCID(); ok {
		dst = append(dst, `,"gc_id":`...)
		dst = appendUint(dst, uint64(id))
	}
	dst = appendJSONMembers(dst, r.Event)
	return append(dst, "}\n"...)
}

// csvEncoder writes each event as a row with a column for every field that any event can have.
type csvEncoder struct {
	// lead is the start of every row for the file path and the run.
	lead  []byte
	path  string
	run   int
	dates dateWriter
	// cells remembers the cells of recent texts, since a log repeats a few texts again and again.
	cells map[string]string
}

var (
	// fieldCommas has the comma before each field's column. Slices of it skip the columns that an event lacks.
	fieldCommas = strings.Repeat(",", len(eventFields))
	// fieldColumns has the number of each field's column among those of the fields, counting from 1.
	fieldColumns = numberFieldColumns()
)

func numberFieldColumns() (numbers [256]int) {
	for i, f := range eventFields {
		numbers[f] = i + 1
	}
	return numbers
}

func eventsHeader() []byte {
	header := []byte("source,run,line,time_s,timestamp,kind,gc_id,text")
	for _, f := range eventFields {
		header = append(header, ","+f.String()...)
	}
	return append(header, '\n')
}

func (c *csvEncoder) appendEvent(dst []byte, r *refine.Record) []byte {
	if r.Path != c.path || r.Run != c.run {
		c.path, c.run = r.Path, r.Run
		c.lead = fmt.Appendf(c.lead[:0], "%s,%d,", quoteCell(textCell(r.Path)), r.Run)
	}
	dst = append(dst, c.lead...)
	dst = appendUint(dst, uint64(r.Line))
	dst = append(dst, ',')
	if r.HasTime {
		dst = appendSeconds(dst, r.At)
	}
	dst = append(dst, ',')
	if wall, ok := r.Wall(); ok {
		dst = c.dates.append(dst, wall)
	}
	dst = append(dst, ',')
	dst = append(dst, r.Kind.String()...)
	dst = append(dst, ',')
	if id, ok := r.GCID(); ok {
		dst = appendUint(dst, uint64(id))
	}
	dst = append(dst, ',')
	if text := r.Text(); len(text) > 0 {
		dst = append(dst, c.cellOf(text)...)
	}
	column := 0
	for _, f := range r.Fields() {
		if f.IsDetail() {
			continue
		}
		dst = append(dst, fieldCommas[column:fieldColumns[f]]...)
		dst = appendValue(dst, r.Event, f, "")
		column = fieldColumns[f]
	}
	dst = append(dst, fieldCommas[column:]...)
	return append(dst, '\n')
}

// cellOf returns the cell for a text from the log. It allocates nothing for a text that was seen lately.
func (c *csvEncoder) cellOf(text []byte) string {
	const mostRemembered = 1024
	if cell, ok := c.cells[string(text)]; ok {
		return cell
	}
	if c.cells == nil || len(c.cells) >= mostRemembered {
		c.cells = map[string]string{}
	}
	cell := quoteCell(textCell(string(text)))
	c.cells[string(text)] = cell
	return cell
}
