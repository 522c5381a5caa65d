package carrier

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

const maxLabelledPrefix = 512

// LabelOf finds the name that a multiplexing carrier gives to a line's source.
// Only known forms count, since a prefix may just as well be application output.
func LabelOf(prefix []byte) []byte {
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

// isLabel turns down what ends in a level, as a column of an export does: that changes from line to line of one JVM.
func isLabel(label []byte) bool {
	last := label[wordStart(label, len(label)):]
	isLevel := func(level string) bool { return len(last) == len(level) && bytes.EqualFold(last, []byte(level)) }
	return label != nil && !slices.ContainsFunc([]string{"trace", "debug", "info", "notice", "warn", "warning", "error"}, isLevel)
}

// sternLabel reads "pod container ", which may have a namespace before it and a time after it.
func sternLabel(prefix []byte) []byte {
	var ends [3]int
	names, at := 0, 0
	for ; names < len(ends); names++ {
		end := scan.IndexFrom(prefix, at, ' ')
		if end < 0 || !isKubernetesName(prefix[at:end]) {
			break
		}
		ends[names], at = end, end+1
	}
	if names < 2 || at < len(prefix) && !scan.IsDigit(prefix[at]) {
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
	for at := bytes.IndexByte(prefix, ':'); at >= 0; at = scan.IndexFrom(prefix, at+1, ':') {
		if scan.HasAt(prefix, at, ":20") && scan.HasAt(prefix, at+len(":2026"), "-") {
			path = prefix[:at+1] // the line found starts with a date
		}
	}
	if len(path) == 0 || path[len(path)-1] != ':' && path[len(path)-1] != '-' {
		return nil
	}
	separator := path[len(path)-1]
	path = path[:len(path)-1]
	if at := bytes.LastIndexByte(path, separator); at >= 0 && scan.SkipDigits(path, at+1) == len(path) {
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
	end := scan.IndexFrom(prefix, open, ']')
	if end >= 0 && scan.HasAt(prefix, open, "[pod/") {
		return prefix[open+1 : end]
	}
	if end < 0 || !scan.IsName(prefix[open+1:end]) || !scan.HasAt(prefix, end, "]: ") {
		return nil
	}
	name := wordStart(prefix, open)
	if name == 0 || name == open {
		return nil
	}
	if host := wordStart(prefix, name-1); scan.IsName(prefix[host:name-1]) && scan.SkipDigits(prefix, host) < name-1 {
		name = host
	}
	return prefix[name : end+1]
}

// composeLabel reads the "service-1  " before Compose's bar.
func composeLabel(beforeBar []byte) []byte {
	text := scan.TrimEnd(beforeBar)
	if len(text) == len(beforeBar) {
		return nil
	}
	if name := text[wordStart(text, len(text)):]; scan.IsName(name) && !scan.IsDigit(name[0]) {
		return name
	}
	return nil
}

// rfc5424Label reads "host app pid" from "<14>1 time host app pid msgid - ".
func rfc5424Label(prefix []byte) []byte {
	if len(prefix) == 0 || prefix[0] != '<' || !scan.HasAt(prefix, scan.SkipDigits(prefix, 1), ">") {
		return nil
	}
	if words := bytes.SplitN(prefix, []byte(" "), 6); len(words) == 6 {
		return bytes.Join(words[2:5], []byte(" "))
	}
	return nil
}

func wordStart(b []byte, end int) int {
	for end > 0 && b[end-1] != ' ' {
		end--
	}
	return end
}
