package report

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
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

// writeJSONAround gives the same bytes as encoding the result at once, but has
// writeRuns fill in the list of runs.
func writeJSONAround(w io.Writer, result *refine.Result, hasRuns bool, writeRuns func(io.Writer) error) error {
	frame := *result
	frame.Runs = []*refine.Run{}
	if !hasRuns {
		return newJSONEncoder(w, "").Encode(&frame)
	}
	var head bytes.Buffer
	if err := newJSONEncoder(&head, "").Encode(&frame); err != nil {
		return err
	}
	if _, err := w.Write(bytes.TrimSuffix(head.Bytes(), []byte("]\n}\n"))); err != nil {
		return err
	}
	if err := writeRuns(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n"+jsonIndent+"]\n}\n")
	return err
}

// writeJSONRuns holds only a few runs' text at a time, and encodes those on all cores.
func writeJSONRuns(w io.Writer, runs iter.Seq[*refine.Run]) error {
	const runsPerPart = 32
	parts := make([]bytes.Buffer, min(runtime.GOMAXPROCS(0), 8))
	skip := len(",") // before the first run
	for round := range inGroups(runs, runsPerPart*len(parts)) {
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
			if _, err := parts[i].WriteTo(w); err != nil {
				return err
			}
		}
	}
	return nil
}

// inGroups uses one slice for every group.
func inGroups(runs iter.Seq[*refine.Run], size int) iter.Seq[[]*refine.Run] {
	return func(yield func([]*refine.Run) bool) {
		group := make([]*refine.Run, 0, size)
		for run := range runs {
			if group = append(group, run); len(group) < size {
				continue
			}
			if !yield(group) {
				return
			}
			group = group[:0]
		}
		if len(group) > 0 {
			yield(group)
		}
	}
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
