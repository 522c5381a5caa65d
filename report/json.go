package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/g1refine/g1refine/refine/result"
)

const jsonIndent = "  "

func newJSONEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, jsonIndent)
	return encoder
}

// writeJSON writes result with runs as its last member. It encodes them one at a
// time, since the text of thousands takes several times the memory that they do.
func writeJSON[Run *result.Run | pausesView](w io.Writer, res *result.Result, runs []Run) error {
	frame := *res
	frame.Runs = []*result.Run{}
	if len(runs) == 0 {
		return newJSONEncoder(w, "").Encode(&frame)
	}
	var text bytes.Buffer
	if err := newJSONEncoder(&text, "").Encode(&frame); err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(text.Bytes(), []byte("]\n}\n")))
	const margin = jsonIndent + jsonIndent
	encoder, separator := newJSONEncoder(&text, margin), "\n"
	for _, run := range runs {
		text.Reset()
		text.WriteString(separator + margin)
		if err := encoder.Encode(run); err != nil {
			return err
		}
		_, _ = out.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
		separator = ",\n"
	}
	_, _ = out.WriteString("\n" + jsonIndent + "]\n}\n")
	return out.Flush()
}
