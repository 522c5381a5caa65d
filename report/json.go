package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/refine"
)

const jsonIndent = "  "

func newJSONEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, jsonIndent)
	return encoder
}

// writeResult gives the same bytes as encoding the result at once, but holds
// only a few runs' text at a time, and encodes those on all cores.
func writeResult(w io.Writer, result *refine.Result) error {
	frame := *result
	frame.Runs = []*refine.Run{}
	var head bytes.Buffer
	if err := newJSONEncoder(&head, "").Encode(&frame); err != nil {
		return err
	}
	if len(result.Runs) == 0 {
		_, err := head.WriteTo(w)
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(head.Bytes(), []byte("]\n}\n")))
	const runsPerPart = 64
	parts := make([]bytes.Buffer, min(runtime.GOMAXPROCS(0), 8))
	skip := len(",") // before the first run
	for round := range slices.Chunk(result.Runs, runsPerPart*len(parts)) {
		var group errgroup.Group
		for i, runs := range slices.Collect(slices.Chunk(round, runsPerPart)) {
			group.Go(func() error { return encodeRuns(&parts[i], runs) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		parts[0].Next(skip)
		skip = 0
		for i := range parts {
			_, _ = parts[i].WriteTo(out)
		}
	}
	_, _ = out.WriteString("\n" + jsonIndent + "]\n}\n")
	return out.Flush()
}

// encodeRuns writes each run behind a comma.
func encodeRuns(part *bytes.Buffer, runs []*refine.Run) error {
	const prefix = jsonIndent + jsonIndent
	encoder := newJSONEncoder(part, prefix)
	for _, run := range runs {
		part.WriteString(",\n" + prefix)
		if err := encoder.Encode(run); err != nil {
			return err
		}
		part.Truncate(part.Len() - len("\n"))
	}
	return nil
}
