package logparse

import "bytes"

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
	isJVM := false
	for at := bytes.IndexByte(line, '['); at >= 0; at = indexFrom(line, at+1, '[') {
		start := d.decorators.parse(line, at, &found)
		if start < 0 || !found.isJVM() && found.flags == 0 {
			continue
		}
		if !isJVM && (found.isJVM() || found.flags&hasLevelOrTags != 0) {
			label = d.readPrefix(line[:at], label)
		}
		message := withinQuotes(line[:at], line[start:])
		if found.tags != tagsForeign && d.matcher.find(message) {
			d.emitMatch(line[at:start+len(message)], start-at, &found, label)
			// After a quoted message the line may hold more, as a JSON array does.
			isJVM, at = true, start+len(message)-1
			continue
		}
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
	if isJVM {
		d.out.jvmLines++
	}
	return isJVM
}

// searchBare finds a message with no decorators, behind any prefix.
func (d *decoder) searchBare(line, label []byte) bool {
	var none decorations
	first := 0
	if line[len(line)-1] != '"' && bytes.IndexByte(line, '"') < 0 {
		first = max(0, len(line)-maxMessageLength)
	}
	for at := first; at < len(line); at++ {
		c := line[at]
		if c-'A' >= 26 && (!isDigit(c) || at > 0 && line[at-1] != ' ') {
			continue
		}
		message := withinQuotes(line[:at], line[at:])
		if !d.matcher.find(message) {
			continue
		}
		// Many a line ends like a commonplace detail, as in "took 0.46".
		if s := &shapes[d.matcher.shape]; s.commonplace && s.kind.IsDetail() && !d.matcher.hasGC && skipSpaces(line, 0) < at {
			continue
		}
		// A hostname alone, with no clock, level or tags.
		if open := bytes.IndexByte(line[:at], '['); open >= 0 && (d.decorators.parse(line, open, &none) != at || none.flags != 0) {
			none = decorations{}
		}
		d.out.jvmLines++
		d.emitMatch(message, 0, &none, d.readPrefix(line[:at], label))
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

// withinQuotes ends a message at the quote that its prefix opened, as in CSV and logfmt.
func withinQuotes(prefix, message []byte) []byte {
	if len(prefix) == 0 || prefix[len(prefix)-1] != '"' {
		return message
	}
	if end := bytes.IndexByte(message, '"'); end >= 0 {
		message = bytes.TrimSuffix(message[:end], []byte(`\n`))
	}
	return trimEnd(message)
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
	return rfc5424Label(prefix)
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
