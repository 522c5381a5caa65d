package logparse

// This file finds a JVM's message in an unwrapped line, which may have any text before it.

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
	"github.com/g1refine/g1refine/logparse/internal/wrapper"
)

// searchDecorated emits the messages that follow a JVM's decorators in a line, and reports whether
// the line has any such decorators.
//
// It tries each bracket in turn, and the first run of decorators whose message fits a format wins.
// So a CI server's "[timestamp] " gives way to the JVM's own clock. The search goes on behind that
// message, since a line may hold more, as a JSON array does.
func (d *decoder) searchDecorated(line, label []byte) bool {
	var found decorators
	var unrecognized []byte // This is the first message that is tagged refine but fits no format.
	hasDecorators := false
	isCertainlyJVM := false
	for at := bytes.IndexByte(line, '['); at >= 0; at = scan.IndexFrom(line, at+1, '[') {
		if !mayStartDecorators(line[at+1:]) {
			continue
		}
		start := found.parse(line, at, &d.minute)
		if start < 0 || !found.isJVM() && found.flags == 0 {
			continue
		}
		if !hasDecorators && (found.isJVM() || found.flags&hasLevelOrTags != 0) {
			d.emitJMHIteration(line[:at])
			label = labelOf(line[:at], label)
		}
		message, wasQuoted := withinQuotes(line[:at], line[start:])
		if wasQuoted {
			found.flags |= isQuoted
		}
		if found.isCertainlyJVM(message) {
			isCertainlyJVM = true
		}

		if found.tags != tagsOther && d.matcher.find(message) && !d.isBuildToolText(&found) {
			end := start + d.matcher.end
			d.emitMatch(line[at:end], &found, label, message)
			hasDecorators = true
			isCertainlyJVM = isCertainlyJVM || d.matcher.trailer == noTrailer
			at = end - 1
			continue
		}
		if found.tags == tagsHaveRefine && unrecognized == nil {
			unrecognized = message
		} else if found.tags != tagsOther && looksLikePause(message) {
			d.emitText(KindUnreadablePause, message)
		}
		if found.isJVM() {
			hasDecorators = true
			at = start - 1
		}
	}
	if unrecognized != nil {
		d.emitText(KindUnrecognized, unrecognized)
	}
	if isCertainlyJVM {
		d.out.jvmLines++
	}
	return hasDecorators || isCertainlyJVM
}

// isBuildToolText reports whether the message that was just matched is more likely a line that a
// build tool passed on. sbt and Maven put "[info] " before each, which looks like a JVM's level, and
// JMH's "100.000 ns/op" then starts like a message of thread times.
func (d *decoder) isBuildToolText(found *decorators) bool {
	return !found.isJVM() && d.matcher.trailer != noTrailer && formats[d.matcher.formatID].commonplace
}

// looksLikePause reports whether a message has the GC id, the first word and the heap sizes of a
// pause's last line.
func looksLikePause(message []byte) bool {
	return scan.HasAt(message, 0, "GC(") &&
		bytes.Contains(message, []byte("Pause")) &&
		bytes.Contains(message, []byte("M) "))
}

// searchUndecorated emits a message that has no decorators, and reports whether the line has one.
func (d *decoder) searchUndecorated(line, label []byte) bool {
	indent := scan.SkipSpaces(line, 0)
	for at := range possibleOpenings(line) {
		followsWords := at > indent && line[at-1] == ' '
		if scan.IsCapital(line[at]) && d.matchUndecorated(line, at, followsWords, label) {
			return true
		}
	}
	// Numbers are too common to try each as the start of a message. Only the notice of dropped
	// lines, and lines that the JVM indents, start with one.
	if upToCount, ok := bytes.CutSuffix(line, []byte(asyncDropped)); ok {
		return d.matchUndecorated(line, bytes.LastIndexByte(upToCount, ' ')+1, false, label)
	}
	return indent > 0 && d.matchUndecorated(line, indent, false, label)
}

// matchUndecorated emits the message at line[at], and reports whether there is one.
func (d *decoder) matchUndecorated(line []byte, at int, followsWords bool, label []byte) bool {
	prefix := line[:at]
	message, wasQuoted := withinQuotes(prefix, line[at:])
	if !d.matcher.find(message) {
		return false
	}
	// An application's sentence may well have "Stopping 3" in its middle, or end in "Other: 5ms".
	format := &formats[d.matcher.formatID]
	isDoubtful := format.commonplace && !d.matcher.hasGC
	if isDoubtful && followsWords && (format.kind.IsDetail() || d.matcher.trailer == wordTrailer) {
		return false
	}
	// The line may still have a hostname, which alone does not count as decorators.
	var found decorators
	if open := bytes.IndexByte(prefix, '['); open >= 0 {
		start := found.parse(line, open, &d.minute)
		if start != at || found.flags != 0 {
			found = decorators{}
		}
	}
	if wasQuoted {
		found.flags |= isQuoted
	}
	if !isDoubtful && format.tags != "" {
		d.out.jvmLines++
	}
	d.emitJMHIteration(prefix)
	d.emitMatch(message[:d.matcher.end], &found, labelOf(prefix, label), line)
	return true
}

// labelOf returns the label of a line's source: the one that a wrapper gave, or else the prefix's.
func labelOf(prefix, wrapperLabel []byte) []byte {
	if len(wrapperLabel) > 0 {
		return wrapperLabel
	}
	return wrapper.LabelOf(prefix)
}

// emitJMHIteration emits a prefix such as "Iteration   1: " as text. JMH prints that without a
// newline as an iteration starts, so the JVM's next line follows it.
func (d *decoder) emitJMHIteration(prefix []byte) {
	n := len(prefix)
	endsInNumberAndColon := n > len("Iteration 1: ") && prefix[n-2] == ':' && scan.IsDigit(prefix[n-3])
	if endsInNumberAndColon && bytes.Contains(prefix, []byte("Iteration ")) {
		d.emitText(KindText, scan.TrimEnd(prefix))
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// withinQuotes ends a message at the closing quote, if its prefix ends in an opening one, as in CSV
// and logfmt. It reports whether it did.
func withinQuotes(prefix, message []byte) ([]byte, bool) {
	if len(prefix) == 0 || !isQuote(prefix[len(prefix)-1]) {
		return message, false
	}
	end := bytes.IndexByte(message, prefix[len(prefix)-1])
	if end < 0 {
		return message, false
	}
	message = bytes.TrimSuffix(message[:end], []byte(`\n`))
	message = bytes.TrimSuffix(message, []byte(`\r`))
	return scan.TrimEnd(message), true
}
