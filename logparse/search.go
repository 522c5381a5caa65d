package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/carrier"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// searchDecorated finds the JVM's decorators behind any prefix, and reports
// whether there were any. The first run of them whose message fits wins, so a
// CI server's "[timestamp] " gives way to the JVM's own clock.
func (d *decoder) searchDecorated(line, label []byte) bool {
	var found decorations
	var torn []byte // the message of a refine line that fitted nothing
	isJVM, isCertain := false, false
	for at := bytes.IndexByte(line, '['); at >= 0; at = scan.IndexFrom(line, at+1, '[') {
		if !mayDecorate(line[at+1:]) {
			continue
		}
		start := found.parse(line, at, &d.minute)
		if start < 0 || !found.isJVM() && found.flags == 0 {
			continue
		}
		if !isJVM && (found.isJVM() || found.flags&hasLevelOrTags != 0) {
			label = d.readPrefix(line[:at], label)
		}
		message, inQuotes := withinQuotes(line[:at], line[start:])
		if inQuotes {
			found.flags |= isQuoted
		}
		if found.tags != tagsForeign && d.matcher.find(message) {
			end := start + d.matcher.end
			d.emitMatch(line[at:end], &found, label, message)
			// The line may hold more messages, as a JSON array does.
			isJVM, isCertain, at = true, isCertain || d.matcher.trailer == 0 || found.isCertain(message), end-1
			continue
		}
		isCertain = isCertain || found.isCertain(message)
		if found.tags == tagsOurs && torn == nil {
			torn = message
		} else if found.tags != tagsForeign && looksLikePause(message) {
			d.emitText(KindUnreadablePause, message)
		}
		if found.isJVM() {
			isJVM = true
			at = start - 1
		}
	}
	if torn != nil {
		d.emitText(KindUnrecognized, torn)
	}
	if isCertain {
		d.out.jvmLines++
	}
	return isJVM || isCertain
}

// looksLikePause reports whether a message has the first word and the heap sizes of a pause's last line.
func looksLikePause(message []byte) bool {
	return scan.HasAt(message, 0, "GC(") && bytes.Contains(message, []byte("Pause")) && bytes.Contains(message, []byte("M) "))
}

// searchBare finds a message with no decorators, behind any prefix.
func (d *decoder) searchBare(line, label []byte) bool {
	indent := scan.SkipSpaces(line, 0)
	if anyOpening(line, func(at int) bool {
		return line[at]-'A' < 26 && d.matchBare(line, at, at > indent && line[at-1] == ' ', label)
	}) {
		return true
	}
	// Numbers are too common to try each. The JVM indents those that start a line.
	if rest, ok := bytes.CutSuffix(line, []byte(asyncDropped)); ok {
		return d.matchBare(line, bytes.LastIndexByte(rest, ' ')+1, false, label)
	}
	return indent > 0 && d.matchBare(line, indent, false, label)
}

// matchBare emits the message at line[at], if there is one.
func (d *decoder) matchBare(line []byte, at int, followsWords bool, label []byte) bool {
	message, inQuotes := withinQuotes(line[:at], line[at:])
	if !d.matcher.find(message) {
		return false
	}
	// Many a sentence has commonplace words in it, or ends like "Other: 5ms".
	w := &wordings[d.matcher.wording]
	isDoubtful := w.commonplace && !d.matcher.hasGC
	if isDoubtful && followsWords && (w.kind.IsDetail() || d.matcher.trailer == ' ') {
		return false
	}
	// It may have a hostname alone, with no clock, level or tags.
	var found decorations
	if open := bytes.IndexByte(line[:at], '['); open >= 0 {
		start := found.parse(line, open, &d.minute)
		if start != at || found.flags != 0 {
			found = decorations{}
		}
	}
	if inQuotes {
		found.flags |= isQuoted
	}
	if !isDoubtful && w.tags != "" {
		d.out.jvmLines++
	}
	d.emitMatch(message[:d.matcher.end], &found, d.readPrefix(line[:at], label), line)
	return true
}

// readPrefix returns the label of a line's source: outer if a carrier gave one,
// else the prefix's own. It passes on JMH's unfinished "Iteration 1: ".
func (d *decoder) readPrefix(prefix, outer []byte) []byte {
	if n := len(prefix); n > len("Iteration 1: ") && prefix[n-2] == ':' && scan.IsDigit(prefix[n-3]) &&
		bytes.Contains(prefix, []byte("Iteration ")) {
		d.emitText(KindText, scan.TrimEnd(prefix))
	}
	if len(outer) > 0 {
		return outer
	}
	return carrier.LabelOf(prefix)
}
