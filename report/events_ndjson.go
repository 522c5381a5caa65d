package report

import (
	"fmt"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine"
)

type ndjsonEncoder struct {
	path  string
	run   int
	lead  []byte
	dates dateWriter
}

func (n *ndjsonEncoder) event(dst []byte, r *refine.Record) []byte {
	if r.Path != n.path || r.Run != n.run {
		n.path, n.run = r.Path, r.Run
		n.lead = fmt.Appendf(appendJSONString(append(n.lead[:0], `{"source":`...), []byte(r.Path)), `,"run":%d,"line":`, r.Run)
	}
	dst = appendUint(append(dst, n.lead...), uint64(r.Line))
	if r.HasTime {
		dst = appendSeconds(append(dst, `,"time_s":`...), r.At)
	} else {
		dst = append(dst, `,"time_s":null`...)
	}
	if wall, ok := r.Wall(); ok {
		dst = append(n.dates.append(append(dst, `,"timestamp":"`...), wall), '"')
	}
	dst = append(append(dst, `,"kind":"`...), r.Kind.String()...)
	dst = appendValue(append(dst, `","worker":`...), r.Event, logparse.FieldWorker, "null")
	if id, ok := r.GCID(); ok {
		dst = appendUint(append(dst, `,"gc_id":`...), uint64(id))
	}
	return append(appendJSONValues(dst, r.Event), "}\n"...)
}
