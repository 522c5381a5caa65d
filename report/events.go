package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine"
)

// EventWriter streams events. It is a [refine.Observer]; Close ends the output.
type EventWriter struct {
	out     io.Writer
	buffer  []byte
	encoder eventEncoder
}

// eventEncoder appends by hand, since a busy log has ten million events in a gigabyte.
type eventEncoder interface {
	begin(dst []byte) []byte
	event(dst []byte, r *refine.Record) []byte
	end(dst []byte) []byte
}

// NewEventWriter writes events to w as NDJSON, CSV or Trace.
func NewEventWriter(w io.Writer, format Format) (*EventWriter, error) {
	var encoder eventEncoder
	switch format {
	case NDJSON:
		encoder = &ndjsonEncoder{}
	case CSV:
		encoder = &csvEncoder{}
	case Trace:
		encoder = &traceEncoder{}
	default:
		return nil, fmt.Errorf("the format %q is not one for events", format)
	}
	return &EventWriter{out: w, encoder: encoder, buffer: encoder.begin(nil)}, nil
}

// Observe adds an event to the output.
func (w *EventWriter) Observe(r *refine.Record) error {
	w.buffer = w.encoder.event(w.buffer, r)
	if len(w.buffer) >= 1<<20 {
		return w.Flush()
	}
	return nil
}

// Flush writes the events so far.
func (w *EventWriter) Flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// Close completes the output, and leaves the writer under it open.
func (w *EventWriter) Close() error {
	w.buffer = w.encoder.end(w.buffer)
	return w.Flush()
}

// appendScaled writes n / 10^decimals, without trailing zeros.
func appendScaled(dst []byte, n int64, decimals int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	var digits [32]byte
	at := len(digits)
	for ; decimals >= 3 && n%1000 == 0; decimals -= 3 {
		n /= 1000
	}
	for ; decimals > 0 && n%10 == 0; decimals-- {
		n /= 10
	}
	for i := 0; n > 0 || i <= decimals; i++ {
		if i == decimals && i > 0 {
			at--
			digits[at] = '.'
		}
		at--
		digits[at], n = byte('0'+n%10), n/10
	}
	return append(dst, digits[at:]...)
}

func appendSeconds(dst []byte, d time.Duration) []byte { return appendScaled(dst, int64(d), 9) }

// appendValue appends a field's value, or nothing if it is absent.
func appendValue(dst []byte, e *logparse.Event, f logparse.Field) []byte {
	if n, ok := e.Count(f); ok {
		return strconv.AppendUint(dst, n, 10)
	}
	v, ok := e.Decimal(f)
	if !ok {
		return dst
	}
	if thousandths := math.Round(v * 1000); math.Abs(v) < 1e12 && thousandths/1000 == v {
		return appendScaled(dst, int64(thousandths), 3)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// appendJSONString escapes as encoding/json does, without allocating.
func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r < ' ' || r >= 0x7f && r <= 0x9f:
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			dst = utf8.AppendRune(dst, r)
		}
		text = text[size:]
	}
	return append(dst, '"')
}

// dateWriter formats a date anew only when its second changes.
type dateWriter struct {
	second int64
	text   []byte
}

func (d *dateWriter) append(dst []byte, at time.Time) []byte {
	if second := at.Unix(); second != d.second || d.text == nil {
		d.second, d.text = second, at.AppendFormat(d.text[:0], "2006-01-02T15:04:05.")
	}
	ms := at.Nanosecond() / int(time.Millisecond)
	return append(append(dst, d.text...), byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

var jsonKeys = func() (keys []string) {
	for _, f := range logparse.Fields() {
		keys = append(keys, `,"`+f.String()+`":`)
	}
	return keys
}()

// appendJSONValues appends the event's fields but the worker, each behind a comma.
func appendJSONValues(dst []byte, e *logparse.Event) []byte {
	for _, f := range e.Fields() {
		if f == logparse.FieldWorker {
			continue
		}
		dst = append(dst, jsonKeys[f]...)
		length := len(dst)
		if dst = appendValue(dst, e, f); len(dst) == length {
			dst = append(dst, "null"...)
		}
	}
	if text := e.Text(); len(text) > 0 {
		dst = appendJSONString(append(dst, `,"text":`...), text)
	}
	return dst
}

// appendJSONObject turns members that each start with a comma into an object.
func appendJSONObject(dst []byte, e *logparse.Event) []byte {
	start := len(dst)
	if dst = appendJSONValues(dst, e); len(dst) == start {
		return append(dst, "{}"...)
	}
	dst[start] = '{'
	return append(dst, '}')
}

type ndjsonEncoder struct {
	path  string
	run   int
	lead  []byte
	dates dateWriter
}

func (*ndjsonEncoder) begin(dst []byte) []byte { return dst }
func (*ndjsonEncoder) end(dst []byte) []byte   { return dst }

func (n *ndjsonEncoder) event(dst []byte, r *refine.Record) []byte {
	if r.Path != n.path || r.Run != n.run {
		n.path, n.run = r.Path, r.Run
		n.lead = fmt.Appendf(appendJSONString(append(n.lead[:0], `{"source":`...), []byte(r.Path)), `,"run":%d,"line":`, r.Run)
	}
	dst = strconv.AppendInt(append(dst, n.lead...), r.Line, 10)
	if r.HasTime {
		dst = appendSeconds(append(dst, `,"time_s":`...), r.At)
	} else {
		dst = append(dst, `,"time_s":null`...)
	}
	if wall, ok := r.Wall(); ok {
		dst = append(n.dates.append(append(dst, `,"timestamp":"`...), wall), '"')
	}
	dst = append(append(dst, `,"kind":"`...), r.Kind.String()...)
	if worker, ok := r.Count(logparse.FieldWorker); ok {
		dst = strconv.AppendUint(append(dst, `","worker":`...), worker, 10)
	} else {
		dst = append(dst, `","worker":null`...)
	}
	if id, ok := r.GCID(); ok {
		dst = strconv.AppendUint(append(dst, `,"gc_id":`...), uint64(id), 10)
	}
	return append(appendJSONValues(dst, r.Event), "}\n"...)
}

type csvEncoder struct {
	path   string
	run    int
	lead   []byte
	dates  dateWriter
	quoted map[string]string // the few texts that a log repeats
}

var commas = strings.Repeat(",", len(jsonKeys))

func (*csvEncoder) begin(dst []byte) []byte {
	dst = append(dst, "source,run,line,time_s,timestamp,kind,gc_id,text"...)
	for _, f := range logparse.Fields() {
		dst = append(append(dst, ','), f.String()...)
	}
	return append(dst, '\n')
}

func (*csvEncoder) end(dst []byte) []byte { return dst }

func quoteCSV(text string) string {
	if text = textCell(text); strings.ContainsAny(text, `",`) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func (c *csvEncoder) quote(text []byte) string {
	quoted, ok := c.quoted[string(text)]
	if !ok {
		if c.quoted == nil || len(c.quoted) >= 1024 {
			c.quoted = map[string]string{}
		}
		quoted = quoteCSV(string(text))
		c.quoted[string(text)] = quoted
	}
	return quoted
}

func (c *csvEncoder) event(dst []byte, r *refine.Record) []byte {
	if r.Path != c.path || r.Run != c.run {
		c.path, c.run, c.lead = r.Path, r.Run, fmt.Appendf(c.lead[:0], "%s,%d,", quoteCSV(r.Path), r.Run)
	}
	dst = append(strconv.AppendInt(append(dst, c.lead...), r.Line, 10), ',')
	if r.HasTime {
		dst = appendSeconds(dst, r.At)
	}
	dst = append(dst, ',')
	if wall, ok := r.Wall(); ok {
		dst = c.dates.append(dst, wall)
	}
	dst = append(append(append(dst, ','), r.Kind.String()...), ',')
	if id, ok := r.GCID(); ok {
		dst = strconv.AppendUint(dst, uint64(id), 10)
	}
	dst = append(dst, ',')
	if text := r.Text(); len(text) > 0 {
		dst = append(dst, c.quote(text)...)
	}
	written := 0
	for _, f := range r.Fields() {
		dst = appendValue(append(dst, commas[written:f+1]...), r.Event, f)
		written = int(f) + 1
	}
	return append(append(dst, commas[written:]...), '\n')
}
