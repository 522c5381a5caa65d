package harness

import (
	"bytes"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// jtregReader reads a .jtr file: properties, then a section for each action.
type jtregReader struct {
	test       *result.Test
	build      string
	inSections bool
}

func (j *jtregReader) read(line []byte) Boundary {
	switch {
	case bytes.HasPrefix(line, []byte("#section:")):
		j.inSections = true
		return NewJVM
	case bytes.Contains(line, []byte(" VM (")) && bytes.Contains(line, []byte("build ")):
		j.build = buildOf(line)
	case !j.inSections:
		j.readProperty(line)
	}
	return None
}

func (j *jtregReader) readProperty(line []byte) {
	name, value, _ := bytes.Cut(line, []byte("="))
	switch string(name) {
	case "test":
		j.test.Name = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(string(value))
	case "execStatus":
		status, _, _ := strings.Cut(string(value), ".")
		j.test.Status = new(strings.ToLower(status))
	}
}

// MayBeCut reports whether only the next event can show that this one's line is whole.
func (h *Reader) MayBeCut(e *logparse.Event) bool {
	return h.MayCutLines() && (e.IsOpenEnded() || e.Kind == logparse.KindUnrecognized)
}

// IsCut reports whether next is the "..." that follows a line which jtreg
// cut short, when a test printed too much.
func IsCut(previous, next *logparse.Event) bool {
	return next.Kind == logparse.KindText && next.Line == previous.Line+2 && string(next.Text()) == "..."
}

// MayCutLines reports whether the output is that of a harness which cuts it anywhere.
func (h *Reader) MayCutLines() bool { return h.jtreg != nil }
