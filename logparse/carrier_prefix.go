package logparse

import (
	"bytes"
	"unicode"
)

const (
	// maxTextEventLength keeps an application's long lines out of the batches.
	maxTextEventLength = 1024

	jmhIteration = "Iteration "
)

// searchDecorated finds the JVM's decorators behind any prefix, and reports
// whether there were any. The first run of them whose message fits wins, so a
// CI server's "[timestamp] " gives way to the JVM's own clock.
func (d *decoder) searchDecorated(line, label []byte) bool {
	var found decorations
	var torn []byte // the message of a refine line that fitted nothing
	isJVM, isCertain := false, false
	for at := bytes.IndexByte(line, '['); at >= 0; at = indexFrom(line, at+1, '[') {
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
			d.emitMatch(line[at:end], start-at, &found, label, message)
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
		d.emitText(KindUnrecognized, torn[:min(len(torn), maxTextEventLength)])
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
		if c-'A' >= 26 && (!isDigit(c) || at > 0 && line[at-1] != ' ') {
			continue
		}
		message, inQuotes := withinQuotes(line[:at], line[at:])
		if !d.matcher.find(message) {
			continue
		}
		// Many a sentence has commonplace words in it, or ends like "took 0.46".
		s := &shapes[d.matcher.shape]
		isDoubtful := s.commonplace && !d.matcher.hasGC
		if isDoubtful && (s.kind.IsDetail() || d.matcher.trailer == ' ') && at > skipSpaces(line, 0) && line[at-1] == ' ' {
			continue
		}
		// A hostname alone, with no clock, level or tags.
		if open := bytes.IndexByte(line[:at], '['); open >= 0 && (d.decorators.parse(line, open, &none) != at || none.flags != 0) {
			none = decorations{}
		}
		if inQuotes {
			none.flags |= isQuoted
		}
		if !isDoubtful && s.hasTags {
			d.out.jvmLines++
		}
		d.emitMatch(message, 0, &none, d.readPrefix(line[:at], label), line)
		return true
	}
	return false
}

func indexFrom(b []byte, from int, c byte) int {
	if i := bytes.IndexByte(b[from:], c); i >= 0 {
		return from + i
	}
	return -1
}

// readPrefix returns the label of a line's source: outer if a carrier gave one,
// else the prefix's own. It passes on JMH's unfinished "Iteration 1: ".
func (d *decoder) readPrefix(prefix, outer []byte) []byte {
	if n := len(prefix); n > len("Iteration 1: ") && prefix[n-2] == ':' && isDigit(prefix[n-3]) &&
		bytes.Contains(prefix, []byte(jmhIteration)) {
		d.emitText(KindText, trimEnd(prefix[:min(n, maxTextEventLength)]))
	}
	if len(outer) > 0 {
		return outer
	}
	return labelOf(prefix)
}

const maxLabelledPrefix = 512

// labelOf finds the name that a multiplexing carrier gives to a line's source.
// Only known forms count, since a prefix may just as well be application output.
func labelOf(prefix []byte) []byte {
	prefix = prefix[:min(len(prefix), maxLabelledPrefix)]
	for at, c := range prefix {
		var label []byte
		switch c {
		case '[':
			label = bracketLabel(prefix, at)
		case '|':
			label = composeLabel(prefix[:at])
		default:
			continue
		}
		if label != nil {
			return label
		}
	}
	for _, read := range [...]func([]byte) []byte{rfc5424Label, sternLabel, grepLabel} {
		if label := read(prefix); label != nil {
			return label
		}
	}
	return nil
}

// sternLabel reads "pod container ", which may have a namespace before it and a time after it.
func sternLabel(prefix []byte) []byte {
	var ends [3]int
	names, at := 0, 0
	for ; names < len(ends); names++ {
		end := indexFrom(prefix, at, ' ')
		if end < 0 || !isKubernetesName(prefix[at:end]) {
			break
		}
		ends[names], at = end, end+1
	}
	if names < 2 || at < len(prefix) && !isDigit(prefix[at]) {
		return nil
	}
	// Unlike a plain word, a pod's name has a number or a generated ending.
	if pod := prefix[wordStart(prefix, ends[names-2]):ends[names-2]]; !bytes.ContainsAny(pod, "-0123456789") {
		return nil
	}
	return prefix[:ends[names-1]]
}

func isKubernetesName(b []byte) bool {
	return len(b) > 0 && b[0]-'a' < 26 && len(bytes.TrimLeft(b, "abcdefghijklmnopqrstuvwxyz0123456789-.")) == 0
}

// grepLabel reads the path in "gc.log:" and "gc.log:120:", and in the "gc.log-119-" of a line of context.
func grepLabel(prefix []byte) []byte {
	path := prefix
	if at := bytes.LastIndex(prefix, []byte(":20")); at >= 0 && hasAt(prefix, at+len(":2026"), "-") {
		path = prefix[:at+1] // the line found starts with a date
	}
	if len(path) == 0 || path[len(path)-1] != ':' && path[len(path)-1] != '-' {
		return nil
	}
	separator := path[len(path)-1]
	path = path[:len(path)-1]
	if at := bytes.LastIndexByte(path, separator); at >= 0 && skipDigits(path, at+1) == len(path) {
		path = path[:at]
	}
	hasFolder := bytes.ContainsAny(path, `/\`)
	isPath := hasFolder || bytes.IndexByte(path, ' ') < 0 && bytes.IndexByte(bytes.TrimRight(path, "."), '.') >= 0
	if !isPath || !bytes.ContainsFunc(path, unicode.IsLetter) || bytes.LastIndexByte(path, ':') > len("C") || path[len(path)-1] == ' ' {
		return nil
	}
	return path
}

// bracketLabel reads kubectl's "[pod/name/container] " and syslog's "host name[pid]: ".
func bracketLabel(prefix []byte, open int) []byte {
	if hasAt(prefix, open, "[pod/") {
		if end := indexFrom(prefix, open, ']'); end >= 0 {
			return prefix[open+1 : end]
		}
		return nil
	}
	end := indexFrom(prefix, open, ']')
	if end < 0 || !isName(prefix[open+1:end]) || !hasAt(prefix, end, "]: ") {
		return nil
	}
	name := wordStart(prefix, open)
	if name == 0 || name == open {
		return nil
	}
	if host := wordStart(prefix, name-1); isName(prefix[host:name-1]) && skipDigits(prefix, host) < name-1 {
		name = host
	}
	return prefix[name : end+1]
}

// composeLabel reads the "service-1  " before Compose's bar.
func composeLabel(beforeBar []byte) []byte {
	text := trimEnd(beforeBar)
	if len(text) == len(beforeBar) {
		return nil
	}
	if name := text[wordStart(text, len(text)):]; isName(name) && !isDigit(name[0]) {
		return name
	}
	return nil
}

// rfc5424Label reads "host app pid" from "<14>1 time host app pid msgid - ".
func rfc5424Label(prefix []byte) []byte {
	if len(prefix) == 0 || prefix[0] != '<' || !hasAt(prefix, skipDigits(prefix, 1), ">") {
		return nil
	}
	var spaces [5]int
	at := 0
	for i := range spaces {
		if at = indexFrom(prefix, at+1, ' '); at < 0 {
			return nil
		}
		spaces[i] = at
	}
	return prefix[spaces[1]+1 : spaces[4]]
}

func wordStart(b []byte, end int) int {
	for end > 0 && b[end-1] != ' ' {
		end--
	}
	return end
}
