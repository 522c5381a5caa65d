package refine

import (
	"bytes"
)

// harness reads the text around a log, for the test that it belongs to.
type harness struct {
	jtreg *jtregReader
	jmh   *jmhReader
	// prefixWords is how many words, such as a CI server's timestamp, precede the harness's own.
	prefixWords int
}

func (h *harness) isJtreg() bool  { return h.jtreg != nil }
func (h *harness) isActive() bool { return h.jtreg != nil || h.jmh != nil }

func (h *harness) currentTest() *Test {
	switch {
	case h.jmh != nil:
		return h.jmh.fork
	case h.jtreg != nil && h.jtreg.test.Name != "":
		return h.jtreg.test
	default:
		return nil
	}
}

func (h *harness) read(line []byte, runs *runSplitter) {
	if at := bytes.IndexByte(line, '#'); at >= 0 {
		h.detect(line[:at], line[at:], runs)
	}
	if !h.isActive() {
		return
	}
	for range h.prefixWords {
		_, line, _ = bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
	}
	if h.jmh != nil {
		h.jmh.read(bytes.TrimSpace(line), runs)
	} else {
		h.jtreg.read(bytes.TrimSpace(line), runs)
	}
}

func (h *harness) detect(prefix, rest []byte, runs *runSplitter) {
	switch {
	case bytes.HasPrefix(rest, []byte("#Test Results (version")):
		runs.closeAll()
		h.jtreg, h.jmh = newJtregReader(), nil
	case h.jmh == nil && (bytes.HasPrefix(rest, []byte("# JMH ")) || bytes.HasPrefix(rest, []byte("# Benchmark: "))):
		h.jmh = &jmhReader{}
	default:
		return
	}
	h.prefixWords = len(bytes.Fields(prefix))
	if len(prefix) > 0 && prefix[len(prefix)-1] != ' ' { // a byte order mark
		h.prefixWords = max(0, h.prefixWords-1)
	}
}

// build is the kind of build that the harness names.
func (h *harness) build() *string {
	switch {
	case h.jmh != nil:
		return new(h.jmh.build)
	case h.jtreg != nil:
		return &h.jtreg.build
	default:
		return nil
	}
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
