package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"

	"github.com/g1refine/g1refine/refine/result"
)

const jsonIndent = "  "

// newJSONEncoder returns an encoder of indented JSON that leaves <, > and & as they are.
func newJSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", jsonIndent)
	return encoder
}

// jsonOutput is an [Output] with the bytes that [newJSONEncoder] would give for the whole result.
// Each run is encoded as it is added. At the end the runs are put into the result's last member, "runs".
type jsonOutput[Shape any] struct {
	// shapeOf returns the value to encode for a run.
	shapeOf func(*result.Run) Shape

	encoder  *json.Encoder
	compact  bytes.Buffer
	indented []byte
	added    int
	spool    spool
	err      error
}

// runDepth is how deeply a run is nested: in the list of runs, in the result.
const runDepth = 2

func newJSONOutput[Shape any](shapeOf func(*result.Run) Shape) *jsonOutput[Shape] {
	o := &jsonOutput[Shape]{shapeOf: shapeOf}
	o.encoder = json.NewEncoder(&o.compact)
	o.encoder.SetEscapeHTML(false)
	return o
}

// newResultJSON returns the JSON that summary, diagnose and batch share.
func newResultJSON() Output {
	return newJSONOutput(func(run *result.Run) *result.Run { return run })
}

func (o *jsonOutput[Shape]) Add(run *result.Run) {
	o.compact.Reset()
	if err := o.encoder.Encode(o.shapeOf(run)); err != nil {
		o.err = cmp.Or(o.err, err)
		return
	}
	text := o.indented[:0]
	if o.added > 0 {
		text = append(text, ',')
	}
	text = appendNewLine(text, runDepth)
	text = appendIndented(text, bytes.TrimSuffix(o.compact.Bytes(), []byte("\n")), runDepth)
	_, _ = o.spool.Write(text)
	o.indented = text
	o.added++
}

func (o *jsonOutput[Shape]) Write(w io.Writer, res *result.Result) error {
	if o.err != nil {
		return o.err
	}
	frame := *res
	frame.Runs = []*result.Run{}
	if o.added == 0 {
		return newJSONEncoder(w).Encode(&frame)
	}
	var opening bytes.Buffer
	if err := newJSONEncoder(&opening).Encode(&frame); err != nil {
		return err
	}
	const closing = "]\n}\n"
	if _, err := w.Write(bytes.TrimSuffix(opening.Bytes(), []byte(closing))); err != nil {
		return err
	}
	if err := o.spool.copyTo(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n"+jsonIndent+closing)
	return err
}

// appendIndented appends compact JSON from encoding/json, laid out as [json.Indent] would at the given depth.
// It is several times as fast as that function, because it need not check that the JSON is valid.
func appendIndented(dst, compact []byte, depth int) []byte {
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; c {
		case '"':
			end := closingQuote(compact, i)
			dst = append(dst, compact[i:end+1]...)
			i = end
		case '{', '[':
			dst = append(dst, c)
			if next := compact[i+1]; next == '}' || next == ']' {
				dst = append(dst, next)
				i++
			} else {
				depth++
				dst = appendNewLine(dst, depth)
			}
		case '}', ']':
			depth--
			dst = append(appendNewLine(dst, depth), c)
		case ',':
			dst = appendNewLine(append(dst, c), depth)
		case ':':
			dst = append(dst, ':', ' ')
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// closingQuote returns the index of the quote that ends the JSON string whose opening quote is at start.
func closingQuote(text []byte, start int) int {
	i := start + 1
	for text[i] != '"' {
		if text[i] == '\\' {
			i++
		}
		i++
	}
	return i
}

func appendNewLine(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, jsonIndent...)
	}
	return dst
}
