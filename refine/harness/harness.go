// Package harness reads the text that jtreg and JMH put around a log, for the test that it belongs to.
package harness

import (
	"bytes"

	"github.com/g1refine/g1refine/refine/result"
)

// Boundary is what a line of a harness's says about the log around it.
type Boundary uint8

// Boundaries.
const (
	None Boundary = iota
	// NewJVM means that the JVMs so far have ended.
	NewJVM
	// NewPhase means that a benchmark's warm-up or its measurement begins.
	NewPhase
)

// Reader follows a harness's output. The zero value has seen none.
type Reader struct {
	jtreg *jtregReader
	jmh   *jmhReader
	// prefixWords is how many words, such as a CI server's timestamp, precede the harness's own.
	prefixWords int
}

// IsActive reports whether the text so far is a harness's.
func (h *Reader) IsActive() bool { return h.jtreg != nil || h.jmh != nil }

// Current returns the test under way, or nil, and the kind of build that the harness names.
// Later lines may add to both.
func (h *Reader) Current() (test *result.Test, build *string) {
	switch {
	case h.jmh != nil:
		return h.jmh.fork, new(h.jmh.build)
	case h.jtreg != nil && h.jtreg.test.Name != "":
		return h.jtreg.test, &h.jtreg.build
	default:
		return nil, nil
	}
}

// Read takes a line that is not the JVM's.
func (h *Reader) Read(line []byte) Boundary {
	if at := bytes.IndexByte(line, '#'); at >= 0 && h.detect(line[:at], line[at:]) && h.jmh == nil {
		return NewJVM
	}
	if !h.IsActive() {
		return None
	}
	for range h.prefixWords {
		_, line, _ = bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
	}
	if h.jmh != nil {
		return h.jmh.read(bytes.TrimSpace(line))
	}
	return h.jtreg.read(bytes.TrimSpace(line))
}

// detect reports whether this is the first line of a harness's output.
func (h *Reader) detect(prefix, rest []byte) bool {
	switch {
	case bytes.HasPrefix(rest, []byte("#Test Results (version")):
		h.jtreg, h.jmh = &jtregReader{test: &result.Test{Harness: "jtreg", Params: map[string]string{}}}, nil
	case h.jmh == nil && (bytes.HasPrefix(rest, []byte("# JMH ")) || bytes.HasPrefix(rest, []byte("# Benchmark: "))):
		h.jmh = &jmhReader{}
	default:
		return false
	}
	h.prefixWords = len(bytes.Fields(prefix))
	if len(prefix) > 0 && prefix[len(prefix)-1] != ' ' { // a byte order mark
		h.prefixWords = max(0, h.prefixWords-1)
	}
	return true
}

// buildOf finds the kind of build in a line of "java -version".
func buildOf(line []byte) string {
	for _, build := range []string{"fastdebug", "slowdebug"} {
		if bytes.Contains(line, []byte(build)) {
			return build
		}
	}
	return ""
}
