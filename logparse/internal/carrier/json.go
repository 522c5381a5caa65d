package carrier

import (
	"bytes"
	"slices"

	"github.com/buger/jsonparser"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// jsonEntry is what a JSON log line holds of interest. Strings are still escaped.
type jsonEntry struct {
	text      []byte
	textRank  int // 2 under a known key, 1 if it merely looks like a JVM's line
	textBytes bool
	isDocker  bool // the text is under "log"
	stream    Stream
	partial   bool
	labels    [4][]byte // host, pod, container, process or file
}

const (
	maxJSONDepth = 4
	maxLabelPart = 128
)

// unwrapJSON unwraps a JSON line from Docker, journald or a log shipper, and
// reports whether line is one.
func (u *Unwrapper) unwrapJSON(line, label []byte, depth int) bool {
	start := bytes.IndexByte(line, '{')
	var entry jsonEntry
	if start < 0 {
		return false
	}
	err := entry.read(line[start:], nil, 0)
	if err != nil || entry.textRank == 0 {
		return false
	}
	u.IsOpaque = u.IsOpaque || entry.textBytes
	if len(label) == 0 {
		label = LabelOf(line[:start])
	}
	buffer := entry.appendLabel(u.scratch[depth][:0], label)
	labelEnd := len(buffer)
	buffer, ok := entry.appendText(buffer)
	u.scratch[depth] = buffer
	if !ok {
		return false
	}
	label, text := u.scratch[depth][:labelEnd], u.scratch[depth][labelEnd:]
	text, terminated := bytes.CutSuffix(text, []byte("\n"))
	if depth > 0 || !entry.isDocker || entry.stream == NoStream || bytes.IndexByte(text, '\n') >= 0 {
		for piece := range bytes.Lines(text) {
			u.unwrap(Line{Text: piece, Label: label}, depth+1)
		}
		return true
	}
	role := Last
	if entry.partial {
		role = Partial
	} else if !terminated {
		role = Unterminated
	}
	u.unwrapStream(Line{Text: text, Label: label}, entry.stream, role, depth)
	return true
}

func (e *jsonEntry) read(object, parent []byte, depth int) error {
	return jsonparser.ObjectEach(object, func(key, value []byte, kind jsonparser.ValueType, _ int) error {
		switch kind {
		case jsonparser.Object:
			if depth < maxJSONDepth {
				return e.read(value, key, depth+1)
			}
		case jsonparser.Array: // journald's form for a message with control characters
			if string(key) == "MESSAGE" {
				e.text, e.textRank, e.textBytes = value, 2, true
			}
		case jsonparser.String, jsonparser.Number:
			e.readMember(parent, key, value)
		default:
		}
		return nil
	})
}

func (e *jsonEntry) readMember(parent, key, value []byte) {
	if string(key) == "name" || string(key) == "id" || string(key) == "path" {
		key = parent // as in {"pod": {"name": ...}}
	}
	switch string(key) {
	case "log", "MESSAGE", "message", "msg", "textPayload", "line", "body", "Body", "_raw", "@message", "content":
		if e.textRank < 2 {
			e.text, e.textRank, e.isDocker = value, 2, string(key) == "log"
		}
	case "stream":
		e.stream = stdout
		if string(value) == "stderr" {
			e.stream = stderr
		}
	case "logtag", "_p":
		e.partial = string(value) == "P"
	case "_HOSTNAME", "host", "hostname", "host.name":
		e.labels[0] = value
	case "pod", "pod_name", "podName", "k8s.pod.name", "kubernetes.pod_name", "logStreamName":
		e.labels[1] = value
	case "container", "container_name", "container_id", "CONTAINER_NAME", "k8s.container.name":
		e.labels[2] = value
	case "_PID", "pid", "file":
		e.labels[3] = value
	default:
		if e.textRank == 0 && bytes.Contains(value, []byte("] ")) {
			e.text, e.textRank = value, 1
		}
	}
}

func (e *jsonEntry) appendLabel(dst, outer []byte) []byte {
	dst = append(dst, outer...)
	for _, part := range &e.labels {
		if len(part) > 0 {
			if len(dst) > 0 {
				dst = append(dst, ' ')
			}
			dst = append(dst, part[:min(len(part), maxLabelPart)]...)
		}
	}
	return dst
}

func (e *jsonEntry) appendText(dst []byte) ([]byte, bool) {
	if e.textBytes {
		for at := 0; at < len(e.text); at++ {
			if value, end := scan.Count(e.text, at); end > 0 {
				dst, at = append(dst, byte(value)), end
			}
		}
		return dst, true
	}
	dst = slices.Grow(dst, len(e.text))
	text, err := jsonparser.Unescape(e.text, dst[len(dst):cap(dst)])
	return append(dst, text...), err == nil
}
