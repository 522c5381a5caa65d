package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// resultStart allows for a byte order mark, and for keys that a tool has sorted.
var resultStart = regexp.MustCompile(`^[^{\w]*\{\s*"(schema|inputs|runs|warnings)"`)

// LooksLikeResult reports whether a file that starts with head is a saved [Result] and not a log.
func LooksLikeResult(head []byte) bool {
	return resultStart.Match(bytes.ReplaceAll(head, []byte{0}, nil))
}

// Load reads a [Result] that was saved as JSON, by this version or an earlier one.
func Load(r io.Reader) (*Result, error) {
	// PowerShell's > writes UTF-16.
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var version struct {
		Schema int `json:"schema"`
	}
	if err := json.Unmarshal(data, &version); err != nil {
		return nil, notAResult(data, err)
	}
	if version.Schema > Schema {
		return nil, fmt.Errorf("this result has schema %d, and this g1refine reads up to schema %d; upgrade g1refine",
			version.Schema, Schema)
	}
	result := &Result{Inputs: []Input{}, Warnings: []Warning{}, Runs: []*Run{}}
	if err := json.Unmarshal(data, result); err != nil {
		return nil, notAResult(data, err)
	}
	if version.Schema < 1 || slices.ContainsFunc(result.Runs, func(r *Run) bool { return r == nil || r.Verdict == "" }) {
		return nil, errors.New(`not a g1refine result; save one with "g1refine summary --format json"`)
	}
	for _, run := range result.Runs {
		run.migrate()
	}
	return result, nil
}

// migrate works out the figures that an earlier version did not save, where those that it saved allow.
func (r *Run) migrate() {
	if p, seconds := r.Pauses, r.Seconds(); p != nil && p.PausedShare == nil && seconds != nil && *seconds > 0 {
		p.PausedShare = new(min(1, p.TotalMs/(1000**seconds)))
	}
}

func notAResult(data []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	return fmt.Errorf("line %d: not a g1refine result: %w", line, err)
}
