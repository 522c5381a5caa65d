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
		start := d.decorators.parse(line, at, &found)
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

// searchBare finds a message with no decorators, behind any prefix.
func (d *decoder) searchBare(line, label []byte) bool {
	var none decorations
	for at := range line {
		c := line[at]
		if c-'A' >= 26 && (!scan.IsDigit(c) || at > 0 && line[at-1] != ' ') {
			continue
		}
		message, inQuotes := withinQuotes(line[:at], line[at:])
		if !d.matcher.find(message) {
			continue
		}
		// Many a sentence has commonplace words in it, or ends like "took 0.46".
		s := &wordings[d.matcher.wording]
		isDoubtful := s.commonplace && !d.matcher.hasGC
		if isDoubtful && (s.kind.IsDetail() || d.matcher.trailer == ' ') && at > scan.SkipSpaces(line, 0) && line[at-1] == ' ' {
			continue
		}
		// A hostname alone, with no clock, level or tags.
		if open := bytes.IndexByte(line[:at], '['); open >= 0 {
			if start := d.decorators.parse(line, open, &none); start != at || none.flags != 0 {
				none = decorations{}
			}
		}
		if inQuotes {
			none.flags |= isQuoted
		}
		if !isDoubtful && s.tags != "" {
			d.out.jvmLines++
		}
		d.emitMatch(message[:d.matcher.end], &none, d.readPrefix(line[:at], label), line)
		return true
	}
	return false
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
