package report

import (
	"fmt"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine"
)

type csvEncoder struct {
	path   string
	run    int
	lead   []byte
	dates  dateWriter
	quoted map[string]string // the few texts that a log repeats
}

var (
	commas = strings.Repeat(",", len(logparse.Fields()))
	// fieldColumns counts from 1, among the fields' columns.
	fieldColumns = func() (columns [256]int) {
		for i, f := range logparse.Fields() {
			columns[f] = i + 1
		}
		return columns
	}()
)

func eventsHeader() []byte {
	header := []byte("source,run,line,time_s,timestamp,kind,gc_id,text")
	for _, f := range logparse.Fields() {
		header = append(header, ","+f.String()...)
	}
	return append(header, '\n')
}

func quoteCSV(text string) string {
	text = textCell(text)
	if strings.ContainsAny(text, `",`) {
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
	dst = append(appendUint(append(dst, c.lead...), uint64(r.Line)), ',')
	if r.HasTime {
		dst = appendSeconds(dst, r.At)
	}
	dst = append(dst, ',')
	if wall, ok := r.Wall(); ok {
		dst = c.dates.append(dst, wall)
	}
	dst = append(append(append(dst, ','), r.Kind.String()...), ',')
	if id, ok := r.GCID(); ok {
		dst = appendUint(dst, uint64(id))
	}
	dst = append(dst, ',')
	if text := r.Text(); len(text) > 0 {
		dst = append(dst, c.quote(text)...)
	}
	written := 0
	for _, f := range r.Fields() {
		dst = appendValue(append(dst, commas[written:fieldColumns[f]]...), r.Event, f, "")
		written = fieldColumns[f]
	}
	return append(append(dst, commas[written:]...), '\n')
}
