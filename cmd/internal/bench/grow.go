//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// seed is the lines of a short log that keep accepts.
type seed struct {
	path string
	keep func(line string) bool
}

type seedLine struct {
	ms, gcID   int // gcID is -1 without one
	tags, rest string
}

var (
	seedPattern = regexp.MustCompile(`^\[(\d+)\.(\d{3})s\]((?:\[[^]]*\])+ )(?:GC\((\d+)\))?(.*\n)`)
	loggedOnce  = regexp.MustCompile(`Using G1|gc,init|Initial Refinement|Stopping |,exit|CDS |Compressed |Narrow klass|Heap (region size|address)`)
)

// grow repeats a seed as one long run: uptime and GC ids keep rising, and the
// lines of start-up and shutdown are not repeated.
func grow(w io.Writer, s seed, size int, write lineWriter) error {
	text, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	var header, body []seedLine
	var periodMs, pauses int
	for line := range strings.Lines(string(text)) {
		parts := seedPattern.FindStringSubmatch(line)
		if parts == nil || !s.keep(line) {
			continue
		}
		l := seedLine{gcID: -1, tags: parts[3], rest: parts[5]}
		l.ms, _ = strconv.Atoi(parts[1] + parts[2]) // the pattern allows only digits
		if parts[4] != "" {
			l.gcID, _ = strconv.Atoi(parts[4])
		}
		if strings.Contains(line, "Using G1") || strings.Contains(line, "gc,init") {
			header = append(header, l)
		} else if !loggedOnce.MatchString(line) {
			body, periodMs, pauses = append(body, l), l.ms+1, max(pauses, l.gcID+1)
		}
	}
	out := bufio.NewWriterSize(w, 1<<20)
	var line, rest []byte
	lines := slices.Concat(header, body)
	for copies, written := 0, 0; written < size; copies, lines = copies+1, body {
		for _, l := range lines {
			rest = append(rest[:0], l.tags...)
			if l.gcID >= 0 {
				rest = append(strconv.AppendInt(append(rest, "GC("...), int64(l.gcID+copies*pauses), 10), ')')
			}
			rest = append(rest, l.rest...)
			line = write(line[:0], l.ms+copies*periodMs, rest)
			if _, err := out.Write(line); err != nil {
				return err
			}
			written += len(line)
		}
	}
	return out.Flush()
}
