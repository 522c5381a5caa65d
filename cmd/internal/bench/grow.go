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
	"time"
)

// seed is a short log, to be repeated as one long run: uptime and GC ids keep
// rising, and the lines of start-up and shutdown are not repeated.
type seed struct {
	header []seedLine
	body   []seedLine
	period int // milliseconds
	pauses int
}

type seedLine struct {
	ms, gcID   int // gcID is -1 without one
	tags, rest string
}

var (
	seedPattern = regexp.MustCompile(`^\[(\d+)\.(\d{3})s\]((?:\[[^]]*\])+ )(?:GC\((\d+)\))?(.*\n)`)
	loggedOnce  = regexp.MustCompile(`Using G1|gc,init|Initial Refinement|Stopping |,exit|CDS |Compressed |Narrow klass|Heap (region size|address)`)
	denseLines  = regexp.MustCompile(`refine|gc,init|\[gc +\]`)
)

func readSeed(path string, keep *regexp.Regexp) (*seed, error) {
	text, err := os.ReadFile(path)
	s := &seed{}
	for line := range strings.Lines(string(text)) {
		parts := seedPattern.FindStringSubmatch(line)
		if parts == nil || keep != nil && !keep.MatchString(line) {
			continue
		}
		l := seedLine{gcID: -1, tags: parts[3], rest: parts[5]}
		l.ms, _ = strconv.Atoi(parts[1] + parts[2]) // the pattern allows only digits
		if parts[4] != "" {
			l.gcID, _ = strconv.Atoi(parts[4])
		}
		if strings.Contains(line, "Using G1") || strings.Contains(line, "gc,init") {
			s.header = append(s.header, l)
		} else if !loggedOnce.MatchString(line) {
			s.body, s.period, s.pauses = append(s.body, l), l.ms+1, max(s.pauses, l.gcID+1)
		}
	}
	return s, err
}

// dress writes a line as some decorators or carrier would have it.
type dress func(dst []byte, ms int, tagsAndMessage []byte) []byte

func plain(dst []byte, ms int, rest []byte) []byte { return append(appendUptime(dst, ms), rest...) }

func appendUptime(dst []byte, ms int) []byte {
	dst = strconv.AppendInt(append(dst, '['), int64(ms/1000), 10)
	return append(dst, '.', byte('0'+ms/100%10), byte('0'+ms/10%10), byte('0'+ms%10), 's', ']')
}

func appendDate(dst []byte, ms int, layout string) []byte {
	return time.Date(2026, 3, 5, 9, 0, 0, 0, time.UTC).Add(time.Duration(ms)*time.Millisecond).AppendFormat(dst, layout)
}

func wallClock(dst []byte, ms int, rest []byte) []byte {
	return append(append(appendUptime(appendDate(dst, ms, "[2006-01-02T15:04:05.000-0700]"), ms), "[21439]"...), rest...)
}

func journald(dst []byte, ms int, rest []byte) []byte {
	return plain(append(appendDate(dst, ms, "Jan 02 15:04:05"), " db-7 java[812]: "...), ms, rest)
}

func cri(dst []byte, ms int, rest []byte) []byte {
	return plain(append(appendDate(dst, ms, "2006-01-02T15:04:05.000000000Z"), " stdout F "...), ms, rest)
}

func docker(dst []byte, ms int, rest []byte) []byte {
	dst = append(plain(append(dst, `{"log":"`...), ms, rest[:len(rest)-1]), `\n","stream":"stdout","time":"`...)
	return append(appendDate(dst, ms, "2006-01-02T15:04:05.000000Z"), "\"}\n"...)
}

// spreadOver gives each copy of a seed with four workers its own four of many.
func spreadOver(workers int, s *seed) dress {
	return func(dst []byte, ms int, rest []byte) []byte {
		at := strings.Index(string(rest[:min(len(rest), 64)]), " worker ") + len(" worker ")
		if at < len(" worker ") {
			return plain(dst, ms, rest)
		}
		id := (ms/s.period*4 + int(rest[at]-'0')) % workers
		return append(strconv.AppendInt(plain(dst, ms, rest[:at]), int64(id), 10), rest[at+1:]...)
	}
}

func (s *seed) write(w io.Writer, size int, dressed dress) error {
	out := bufio.NewWriterSize(w, 1<<20)
	var line, rest []byte
	lines := slices.Concat(s.header, s.body)
	for copies, written := 0, 0; written < size; copies, lines = copies+1, s.body {
		for _, l := range lines {
			if rest = append(rest[:0], l.tags...); l.gcID >= 0 {
				rest = append(strconv.AppendInt(append(rest, "GC("...), int64(l.gcID+copies*s.pauses), 10), ')')
			}
			rest = append(rest, l.rest...)
			line = dressed(line[:0], l.ms+copies*s.period, rest)
			if _, err := out.Write(line); err != nil {
				return err
			}
			written += len(line)
		}
	}
	return out.Flush()
}
