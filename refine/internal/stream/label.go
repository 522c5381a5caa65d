package stream

import (
	"regexp"
	"strings"

	"github.com/g1refine/g1refine/logparse/input"
)

// fileName tells a path, as grep -H puts before a line, from labels such as web.1 and 10.0.0.1.
var fileName = regexp.MustCompile(`\.\pL|[/\\]`)

// labels gives all the files of a rotated set one label.
type labels struct {
	source, label string // the last
	known         map[string]string
}

func (l *labels) of(source string) string {
	if source == l.source {
		return l.label
	}
	if _, ok := l.known[source]; !ok {
		if l.known == nil || len(l.known) >= 4*maxLiveJVMs {
			l.known = map[string]string{}
		}
		l.known[source] = labelOf(source)
	}
	l.source, l.label = source, l.known[source]
	return l.label
}

func labelOf(source string) string {
	// A hostname decorator follows the label, after a space.
	for _, end := range []int{len(source), max(0, strings.LastIndexByte(source, ' '))} {
		if set := input.SetName(source[:end]); set != source[:end] && fileName.MatchString(set) {
			return set + source[end:]
		}
	}
	return source
}
