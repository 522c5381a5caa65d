package result

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// resultStart matches the first member of a result. It allows for a byte order mark, and for a tool's sorting of keys.
var resultStart = regexp.MustCompile(`^[^{\w]*\{\s*"(schema|inputs|runs|warnings)"`)

// LooksLikeResult reports whether a file that starts with head is a saved [Result], and not a log.
func LooksLikeResult(head []byte) bool {
	// Without its zero bytes, ASCII text in UTF-16 is plain ASCII.
	return resultStart.Match(bytes.ReplaceAll(head, []byte{0}, nil))
}

var errNotAResult = errors.New(`not a g1refine result; save one with "g1refine summary --format json"`)

// Load reads a [Result] that was saved as JSON, by this release or an earlier one.
func Load(r io.Reader) (*Result, error) {
	return load(r, func(decoder *jsontext.Decoder) (*Run, error) {
		run := &Run{}
		if err := json.UnmarshalDecode(decoder, run); err != nil {
			return nil, err
		}
		return run, run.finishLoading()
	})
}

// LoadFigures is like [Load] for a caller that needs only a few figures of each of many runs.
//
// It skips each run's lists and prose: workers, worst pauses, periods, plan, notes and stores, and all of a finding but
// its id and severity. It passes the rest to shrink as soon as it is read, and keeps only the run that shrink returns.
// So its memory depends on what is kept, and not on the size of the file.
func LoadFigures(r io.Reader, shrink func(*Run) *Run) (*Result, error) {
	return load(r, func(decoder *jsontext.Decoder) (*Run, error) {
		var figures runFigures
		if err := json.UnmarshalDecode(decoder, &figures); err != nil {
			return nil, err
		}
		run := figures.run()
		if err := run.finishLoading(); err != nil {
			return nil, err
		}
		return shrink(run), nil
	})
}

// runFigures is a [Run] as [LoadFigures] reads it. Each of its fields hides the embedded one with the same JSON name.
type runFigures struct {
	Run
	Pauses *struct {
		Pauses
		Worst skipped `json:"worst"`
	} `json:"pauses"`
	Findings []struct {
		ID       string   `json:"id"`
		Severity Severity `json:"severity"`
	} `json:"findings"`
	Workers skipped `json:"workers"`
	Periods skipped `json:"periods"`
	Plan    skipped `json:"plan"`
	Notes   skipped `json:"notes"`
	Stores  skipped `json:"stores"`
}

func (f *runFigures) run() *Run {
	run := &f.Run
	if f.Pauses != nil {
		run.Pauses = &f.Pauses.Pauses
	}
	for _, finding := range f.Findings {
		run.Findings = append(run.Findings, Finding{ID: finding.ID, Severity: finding.Severity})
	}
	return run
}

// skipped is a JSON value that is checked, but not kept.
type skipped struct{}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (*skipped) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	_, err := decoder.ReadValue()
	return err
}

// load reads a result as a stream, and has readRun read each of its runs. It does not use encoding/json, which needs
// the whole text in memory and passes over it twice.
func load(r io.Reader, readRun func(*jsontext.Decoder) (*Run, error)) (*Result, error) {
	const bufferBytes = 256 << 10
	// PowerShell's > writes UTF-16.
	utf8 := transform.NewReader(bufio.NewReaderSize(r, bufferBytes), unicode.BOMOverride(transform.Nop))
	text := &lineCounter{reader: utf8}
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	res := &Result{Inputs: []Input{}, Warnings: []Warning{}, Runs: []*Run{}}
	err := res.readMembers(decoder, readRun)
	switch {
	case res.Schema > Schema:
		return nil, fmt.Errorf("this result has schema %d, and this g1refine reads up to schema %d; upgrade g1refine",
			res.Schema, Schema)
	case text.err != nil:
		return nil, text.err
	case errors.Is(err, errNotAResult), err == nil && res.Schema < 1:
		return nil, errNotAResult
	case err != nil:
		return nil, text.explain(err, decoder)
	default:
		return res, nil
	}
}

// readMembers reads the one object that the text must consist of.
func (r *Result) readMembers(decoder *jsontext.Decoder, readRun func(*jsontext.Decoder) (*Run, error)) error {
	start, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if start.Kind() != '{' {
		return errNotAResult
	}
	for decoder.PeekKind() != '}' && r.Schema <= Schema {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		switch name.String() {
		case "schema":
			err = json.UnmarshalDecode(decoder, &r.Schema)
		case "inputs":
			err = json.UnmarshalDecode(decoder, &r.Inputs)
		case "warnings":
			err = json.UnmarshalDecode(decoder, &r.Warnings)
		case "runs":
			err = r.readRuns(decoder, readRun)
		default:
			err = decoder.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errTrailingText
	}
	return nil
}

var errTrailingText = errors.New("there is more text after the end of the result")

func (r *Result) readRuns(decoder *jsontext.Decoder, readRun func(*jsontext.Decoder) (*Run, error)) error {
	start, err := decoder.ReadToken()
	if err != nil || start.Kind() == 'n' {
		return err
	}
	if start.Kind() != '[' {
		return errNotAResult
	}
	for decoder.PeekKind() != ']' {
		run, err := readRun(decoder)
		if err != nil {
			return err
		}
		r.Runs = append(r.Runs, run)
	}
	_, err = decoder.ReadToken()
	return err
}

// finishLoading checks that a run is one of a result, and works out the figures that an earlier release did not save.
func (r *Run) finishLoading() error {
	// The JSON of "g1refine pauses" has runs too, but they have no verdict.
	if r.Verdict == "" {
		return errNotAResult
	}
	seconds := r.Seconds()
	if r.Pauses != nil && r.Pauses.PausedShare == nil && seconds != nil && *seconds > 0 {
		elapsedMs := *seconds * 1000
		r.Pauses.PausedShare = new(min(1, r.Pauses.TotalMs/elapsedMs))
	}
	return nil
}

// lineCounter counts the lines that are read through it, so that an error can name its line.
type lineCounter struct {
	reader   io.Reader
	newlines int
	// err is the reader's own failure, which is no fault of the JSON.
	err error
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	c.newlines += bytes.Count(p[:n], []byte("\n"))
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}

// explain turns a decoder's error into one that names the line, and that does not speak of Go's types.
func (c *lineCounter) explain(err error, decoder *jsontext.Decoder) error {
	// The decoder reads ahead, so the lines after the fault have been counted too. They are still in its buffer.
	afterFault := decoder.UnreadBuffer()
	cause := err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		ahead := min(max(0, syntax.ByteOffset-decoder.InputOffset()), int64(len(afterFault)))
		afterFault = afterFault[ahead:]
		cause = syntax.Err.Error()
	} else if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		cause = fmt.Sprintf("%s has the wrong kind of value", mismatch.JSONPointer)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the file ends too soon"
	}
	line := 1 + c.newlines - bytes.Count(afterFault, []byte("\n"))
	return fmt.Errorf("line %d: not a g1refine result: %s", line, cause)
}
