package refine

import (
	"bytes"
	"strings"

	"github.com/g1refine/g1refine/logparse"
)

// jtregReader reads a .jtr file: properties, then a section for each action.
type jtregReader struct {
	test       *Test
	build      string
	inSections bool
}

func newJtregReader() *jtregReader {
	return &jtregReader{test: &Test{Harness: "jtreg", Params: map[string]string{}}}
}

func (j *jtregReader) read(line []byte, runs *runSplitter) {
	switch {
	case bytes.HasPrefix(line, []byte("#section:")):
		j.inSections = true
		runs.closeAll()
	case bytes.Contains(line, []byte(" VM (")) && bytes.Contains(line, []byte("build ")):
		j.build = buildOf(line)
	case !j.inSections:
		j.readProperty(line)
	}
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

// isJtregCut reports whether next is the "..." that follows a line which jtreg
// cut short, when a test printed too much.
func isJtregCut(previous, next *logparse.Event) bool {
	return next.Kind == logparse.KindText && next.Line == previous.Line+2 && string(next.Text()) == "..."
}
