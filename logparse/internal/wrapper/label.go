package wrapper

import (
	"bytes"
	"unicode"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// maxLabelledPrefix is how many bytes of a prefix are searched for a label.
const maxLabelledPrefix = 512

// LabelOf returns the name of a line's source from the prefix that a tool such as kubectl, syslog
// or grep put before the line, or nil. Only the forms of known tools count, since a prefix may
// just as well be an application's output.
func LabelOf(prefix []byte) []byte {
	if len(prefix) == 0 {
		return nil
	}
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
		if isLabel(label) {
			return label
		}
	}
	for _, read := range [...]func([]byte) []byte{rfc5424Label, sternLabel, grepLabel} {
		if label := read(prefix); isLabel(label) {
			return label
		}
	}
	return nil
}

// isLabel reports whether a name was found that can stand for one source. One that ends in a log
// level cannot: it is a column of an export, and changes from line to line of one JVM.
func isLabel(label []byte) bool {
	if label == nil {
		return false
	}
	lastWord := label[wordStart(label, len(label)):]
	for _, level := range [...]string{"trace", "debug", "info", "notice", "warn", "warning", "error"} {
		if len(lastWord) == len(level) && bytes.EqualFold(lastWord, []byte(level)) {
			return false
		}
	}
	return true
}

// bracketLabel reads kubectl's "[pod/name/container] " and syslog's "host program[pid]: ", given
// the position of the opening bracket.
func bracketLabel(prefix []byte, open int) []byte {
	end := scan.IndexFrom(prefix, open, ']')
	if end < 0 {
		return nil
	}
	if scan.HasAt(prefix, open, "[pod/") {
		return prefix[open+1 : end]
	}
	if !scan.IsName(prefix[open+1:end]) || !scan.HasAt(prefix, end, "]: ") {
		return nil
	}
	program := wordStart(prefix, open)
	if program == 0 || program == open {
		return nil
	}
	hostEnd := program - len(" ")
	host := wordStart(prefix, hostEnd)
	isNumber := scan.SkipDigits(prefix, host) >= hostEnd
	if scan.IsName(prefix[host:hostEnd]) && !isNumber {
		return prefix[host : end+1]
	}
	return prefix[program : end+1]
}

// composeLabel reads the "service-1  " that Docker Compose puts before a bar.
func composeLabel(beforeBar []byte) []byte {
	text := scan.TrimEnd(beforeBar)
	if len(text) == len(beforeBar) {
		return nil
	}
	name := text[wordStart(text, len(text)):]
	if !scan.IsName(name) || scan.IsDigit(name[0]) {
		return nil
	}
	return name
}

// rfc5424Label reads "host app pid" from syslog's "<14>1 time host app pid msgid - ".
func rfc5424Label(prefix []byte) []byte {
	if !scan.HasAt(prefix, 0, "<") || !scan.HasAt(prefix, scan.SkipDigits(prefix, 1), ">") {
		return nil
	}
	words := bytes.SplitN(prefix, []byte(" "), 6)
	if len(words) < 6 {
		return nil
	}
	return bytes.Join(words[2:5], []byte(" "))
}

// sternLabel reads stern's "pod container ", which may have a namespace before it and a time after it.
func sternLabel(prefix []byte) []byte {
	var nameEnds [3]int
	names := 0
	next := 0
	for names < len(nameEnds) {
		end := scan.IndexFrom(prefix, next, ' ')
		if end < 0 || !isKubernetesName(prefix[next:end]) {
			break
		}
		nameEnds[names] = end
		names++
		next = end + 1
	}
	isFollowedByWords := next < len(prefix) && !scan.IsDigit(prefix[next])
	if names < 2 || isFollowedByWords {
		return nil
	}
	// Unlike a plain word, a pod's name has a number or a generated ending.
	podEnd := nameEnds[names-2]
	pod := prefix[wordStart(prefix, podEnd):podEnd]
	if !bytes.ContainsAny(pod, "-0123456789") {
		return nil
	}
	return prefix[:nameEnds[names-1]]
}

func isKubernetesName(word []byte) bool {
	if len(word) == 0 || word[0] < 'a' || word[0] > 'z' {
		return false
	}
	return len(bytes.TrimLeft(word, "abcdefghijklmnopqrstuvwxyz0123456789-.")) == 0
}

// grepLabel reads the path in grep's "gc.log:" and "gc.log:120:", and in the "gc.log-119-" of a
// line of context.
func grepLabel(prefix []byte) []byte {
	// The line that grep found may start with a date, which is no part of grep's own prefix.
	path := prefix
	for colon := bytes.IndexByte(prefix, ':'); colon >= 0; colon = scan.IndexFrom(prefix, colon+1, ':') {
		if scan.HasAt(prefix, colon, ":20") && scan.HasAt(prefix, colon+len(":2026"), "-") {
			path = prefix[:colon+1]
		}
	}
	separator := path[len(path)-1]
	if separator != ':' && separator != '-' {
		return nil
	}
	path = path[:len(path)-1]
	beforeLineNumber := bytes.LastIndexByte(path, separator)
	if beforeLineNumber >= 0 && scan.SkipDigits(path, beforeLineNumber+1) == len(path) {
		path = path[:beforeLineNumber]
	}
	if !looksLikePath(path) {
		return nil
	}
	return path
}

// looksLikePath tells a file's path from a time or the start of a sentence.
func looksLikePath(text []byte) bool {
	if !bytes.ContainsFunc(text, unicode.IsLetter) || text[len(text)-1] == ' ' {
		return false
	}
	if bytes.LastIndexByte(text, ':') > len("C") { // Only a Windows drive has a colon.
		return false
	}
	hasDirectory := bytes.ContainsAny(text, `/\`)
	isOneWord := bytes.IndexByte(text, ' ') < 0
	hasExtension := bytes.IndexByte(bytes.TrimRight(text, "."), '.') >= 0
	return hasDirectory || isOneWord && hasExtension
}

// wordStart returns the start of the word that ends at text[end].
func wordStart(text []byte, end int) int { return bytes.LastIndexByte(text[:end], ' ') + 1 }
