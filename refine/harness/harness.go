// Package harness knows the programs that start other JVMs: test harnesses, launchers and build tools.
//
// It answers two questions about a JVM. Which jtreg test or JMH benchmark does it run? And is it a helper,
// which the harness started for its own ends, such as javac? The evidence comes in three kinds:
//
//   - The text that a harness prints around a JVM's log. A [Reader] follows it line by line, and says where
//     one JVM ends and what the next one is for. [JMHOutput] does the same for a running command.
//   - The place of a file. [JtregDirs] knows the files that jtreg keeps for itself.
//   - The main class of a live JVM. [Roles] judges all the JVMs that one command started.
//
// The package serves the g1refine command, and is not part of the library's stable interface.
package harness

import (
	"bytes"
	"unicode"

	"github.com/g1refine/g1refine/refine/result"
)

// Boundary is what a line of a harness's output says about the JVM's log around it.
type Boundary uint8

// Boundaries.
const (
	// None means that the line says nothing about the log.
	None Boundary = iota
	// NewJVM means that any log lines that follow are from another JVM than those before.
	NewJVM
	// NewHarness is [NewJVM] where JMH's output begins. A JVM that has only just started is JMH's own.
	NewHarness
	// NewPhase means that a benchmark's warm-up or its measurement begins.
	NewPhase
)

// Context is what a harness's output says about a JVM that logs at some point in it.
type Context struct {
	// Test is nil for a JVM that runs no test. Later lines may add to it: see [Reader.MayAddTo].
	Test *result.Test
	// Build is "fastdebug" or "slowdebug" if the harness names such a build, and otherwise "".
	Build string
	Role  result.HelperRole
	// IsAgent reports that jtreg runs the test in a JVM that it started earlier. The log's header is then
	// missing, but the probe in the same file had the same JDK and options, and so the same header.
	IsAgent bool
	// IsCopy reports that these lines were printed before. JMH repeats the last lines of a fork that failed.
	IsCopy bool
	// IsOutsideFork reports that JMH has started, and no fork is running. A JVM that logs now and did not
	// start now is JMH's own, which logs too if it was given the option.
	IsOutsideFork bool
	// MayHaveEnded reports that a fork has printed the score of its latest iteration. If another JVM than the
	// fork's logs now, the same holds for it as outside a fork.
	MayHaveEnded bool
}

// Reader follows the lines of a log that are not a JVM's own. The zero value has seen no harness.
type Reader struct {
	// At most one of these is set: that of the harness whose output is being read.
	jtreg *jtregReader
	jmh   *jmhReader

	prefix linePrefix
	// consoleTest is the name in the line just read, if that was "TEST: name".
	consoleTest string
}

// IsActive reports whether the text being read is a harness's output.
func (h *Reader) IsActive() bool { return h.jtreg != nil || h.jmh != nil }

// Context describes a JVM that logs after the lines read so far.
func (h *Reader) Context() Context {
	switch {
	case h.jmh != nil:
		return h.jmh.context()
	case h.jtreg != nil:
		return h.jtreg.context()
	default:
		return Context{}
	}
}

// MayAddTo reports whether later lines may still add a score or a status to test.
func (h *Reader) MayAddTo(test *result.Test) bool {
	switch {
	case h.jmh != nil:
		return h.jmh.awaitsTable[test]
	case h.jtreg != nil:
		return h.jtreg.test == test && h.jtreg.isConsole
	default:
		return false
	}
}

// Read takes the next line that is not a JVM's.
func (h *Reader) Read(line []byte) Boundary {
	if boundary := h.detect(line); boundary != None {
		return boundary
	}
	switch {
	case h.jmh != nil:
		return h.jmh.read(h.prefix.trim(line))
	case h.jtreg != nil:
		boundary := h.jtreg.read(h.prefix.trim(line))
		if h.jtreg.hasEnded {
			h.jtreg = nil
		}
		return boundary
	default:
		return None
	}
}

// detect starts a harness's reader if line is the first of that harness's output. It returns [None] for
// any other line. It sees every line of an application's own output, so it must be quick to rule one out.
func (h *Reader) detect(line []byte) Boundary {
	previousTest := h.consoleTest
	h.consoleTest = ""
	if name, ok := bytes.CutPrefix(line, []byte("TEST: ")); ok {
		h.consoleTest = string(bytes.TrimSpace(name))
	}
	if previousTest != "" && bytes.HasPrefix(line, []byte("TEST JDK: ")) {
		*h = Reader{jtreg: newConsoleReader(previousTest)}
		return NewJVM
	}
	if bytes.IndexByte(line, '#') < 0 {
		return None
	}
	if prefix, _, ok := bytes.Cut(line, []byte("#Test Results (version")); ok {
		*h = Reader{jtreg: newResultFileReader(), prefix: prefixOf(prefix)}
		return NewJVM
	}
	// JMH repeats its heading for each benchmark. The second marker is for output whose start was cut off.
	for _, marker := range []string{"# JMH ", "# Benchmark: "} {
		prefix, _, ok := bytes.Cut(line, []byte(marker))
		if !ok {
			continue
		}
		h.prefix = prefixOf(prefix)
		if h.jmh != nil {
			return None
		}
		h.jtreg = nil
		h.jmh = newJMHReader()
		h.jmh.read(h.prefix.trim(line))
		return NewHarness
	}
	return None
}

// linePrefix is the shape of what a build tool or a CI server puts before each line of a harness's output,
// such as sbt's "[info] " or a timestamp. The words may differ from line to line, but their number does not.
type linePrefix struct {
	words int
	// joined is text that directly precedes the line, with no space between, as in grep's "jmh.txt:".
	joined []byte
}

func prefixOf(text []byte) linePrefix {
	wordsEnd := bytes.LastIndexAny(text, " \t") + 1
	return linePrefix{words: len(bytes.Fields(text[:wordsEnd])), joined: bytes.Clone(text[wordsEnd:])}
}

// trim returns line without the prefix, and without the white space around it.
func (p linePrefix) trim(line []byte) []byte {
	line = bytes.TrimSpace(line)
	for range p.words {
		wordEnd := bytes.IndexFunc(line, unicode.IsSpace)
		if wordEnd < 0 {
			return nil
		}
		line = bytes.TrimSpace(line[wordEnd:])
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, p.joined))
}

// debugBuildIn returns the kind of debug build that a line of "java -version" names, or "".
func debugBuildIn(line []byte) string {
	for _, build := range []string{"fastdebug", "slowdebug"} {
		if bytes.Contains(line, []byte(build)) {
			return build
		}
	}
	return ""
}
