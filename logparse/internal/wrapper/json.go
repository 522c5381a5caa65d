package wrapper

import (
	"bytes"
	"slices"

	"github.com/buger/jsonparser"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

const (
	// maxJSONDepth is how deep in nested objects a record's members are looked for.
	maxJSONDepth = 4
	// maxLabelPart is how many bytes of a host's or pod's name are kept.
	maxLabelPart = 128
)

// unwrapJSON unwraps a JSON record from Docker, journald or a log shipper, and reports whether the
// line is one.
func (u *Unwrapper) unwrapJSON(line Line, depth int) bool {
	start := bytes.IndexByte(line.Text, '{')
	if start < 0 {
		return false
	}
	var record jsonRecord
	if !u.shapes[depth].read(line.Text[start:], &record) || record.textSource == noText {
		return false
	}
	if record.textSource == byteArray {
		u.IsIrregular = true // Its digits are its text.
	}

	outerLabel := line.Label
	if len(outerLabel) == 0 {
		outerLabel = LabelOf(line.Text[:start])
	}
	buffer := record.appendLabel(u.unwrapped[depth][:0], outerLabel)
	labelLength := len(buffer)
	buffer, isValid := record.appendText(buffer)
	u.unwrapped[depth] = buffer
	if !isValid {
		return false
	}
	label := buffer[:labelLength]
	text, hasNewline := bytes.CutSuffix(buffer[labelLength:], []byte("\n"))

	isDockers := depth == 0 && record.textSource == dockerKey && record.stream != NoStream
	if !isDockers || bytes.IndexByte(text, '\n') >= 0 {
		for piece := range bytes.Lines(text) {
			u.unwrap(Line{Text: piece, Label: label}, depth+1)
		}
		return true
	}
	role := Last
	if record.isPartial {
		role = Partial
	} else if !hasNewline {
		role = Unterminated
	}
	u.unwrapContainerRecord(Line{Text: text, Label: label}, record.stream, role, depth)
	return true
}

// jsonRecord is what matters in a JSON log record. Its strings are still escaped.
type jsonRecord struct {
	text       []byte
	textSource textSource
	stream     Stream
	isPartial  bool

	host, pod, container, processOrFile []byte
}

// textSource says where a record's text was found. The surer sources come last.
type textSource uint8

const (
	noText     textSource = iota
	unknownKey            // The text merely looks like a JVM's line.
	messageKey
	dockerKey
	byteArray // This is how journald gives a message that has control characters.
)

// meaning is what a member of a record holds, going by its key.
type meaning uint8

const (
	isUnknown meaning = iota
	isMessage
	isDockerMessage
	isMessageBytes
	isStream
	isFragmentTag
	isHost
	isPod
	isContainer
	isProcessOrFile
)

// meaningOf returns what a string or number holds, from its key and that of the object it is in.
func meaningOf(parentKey, key []byte) meaning {
	if string(key) == "name" || string(key) == "id" || string(key) == "path" {
		key = parentKey // The parent says what is named, as in {"pod": {"name": "web-1"}}.
	}
	switch string(key) {
	case "log":
		return isDockerMessage
	case "MESSAGE", "message", "msg", "textPayload", "line", "body", "Body", "_raw", "@message", "content":
		return isMessage
	case "stream":
		return isStream
	case "logtag", "_p":
		return isFragmentTag
	case "_HOSTNAME", "host", "hostname", "host.name":
		return isHost
	case "pod", "pod_name", "podName", "k8s.pod.name", "kubernetes.pod_name", "logStreamName":
		return isPod
	case "container", "container_name", "container_id", "CONTAINER_NAME", "k8s.container.name":
		return isContainer
	case "_PID", "pid", "file":
		return isProcessOrFile
	default:
		return isUnknown
	}
}

// add takes in one member's value.
func (r *jsonRecord) add(meaning meaning, value []byte) {
	switch meaning {
	case isMessage:
		r.offerText(value, messageKey)
	case isDockerMessage:
		r.offerText(value, dockerKey)
	case isMessageBytes:
		r.text = value
		r.textSource = byteArray
	case isStream:
		r.stream = stdout
		if string(value) == "stderr" {
			r.stream = stderr
		}
	case isFragmentTag:
		r.isPartial = string(value) == "P"
	case isHost:
		r.host = value
	case isPod:
		r.pod = value
	case isContainer:
		r.container = value
	case isProcessOrFile:
		r.processOrFile = value
	case isUnknown:
		if r.textSource == noText && bytes.Contains(value, []byte("] ")) {
			r.offerText(value, unknownKey)
		}
	}
}

// offerText takes value as the record's text, unless a known key has given that already.
func (r *jsonRecord) offerText(value []byte, source textSource) {
	if r.textSource <= unknownKey {
		r.text = value
		r.textSource = source
	}
}

// appendLabel appends the outer wrapper's label and the record's own names, with spaces between.
func (r *jsonRecord) appendLabel(dst, outerLabel []byte) []byte {
	dst = append(dst, outerLabel...)
	for _, name := range [...][]byte{r.host, r.pod, r.container, r.processOrFile} {
		if len(name) == 0 {
			continue
		}
		if len(dst) > 0 {
			dst = append(dst, ' ')
		}
		dst = append(dst, name[:min(len(name), maxLabelPart)]...)
	}
	return dst
}

// appendText appends the record's text without its escapes, and reports whether those were valid.
func (r *jsonRecord) appendText(dst []byte) ([]byte, bool) {
	if r.textSource != byteArray {
		dst = slices.Grow(dst, len(r.text))
		text, err := jsonparser.Unescape(r.text, dst[len(dst):cap(dst)])
		return append(dst, text...), err == nil
	}
	for at := 0; at < len(r.text); at++ {
		if value, end := scan.Count(r.text, at); end > 0 {
			dst = append(dst, byte(value))
			at = end
		}
	}
	return dst, true
}

// recordShape remembers the keys and punctuation of the last record that was parsed. A shipper
// writes every record alike, so the next one can be read by comparing those and skipping over the
// values between them. That is several times faster than parsing it.
//
// The shape of {"id":"9f3c","message":"text"} is two members, which follow `{"id":"` and
// `","message":"`, and the ending `"}`.
type recordShape struct {
	// example is a copy of the record, which members and ending point into. It is empty if there
	// is no shape yet.
	example []byte
	members []shapeMember
	ending  []byte
}

// shapeMember is a string or a number in a record.
type shapeMember struct {
	// before is all the text since the end of the last such value.
	before   []byte
	meaning  meaning
	isString bool
}

// read fills in record from a JSON object, and reports whether that is valid.
func (s *recordShape) read(object []byte, record *jsonRecord) bool {
	if len(s.example) > 0 && s.readIfAlike(object, record) {
		return true
	}
	*record = jsonRecord{}
	s.example = append(s.example[:0], object...)
	s.members = s.members[:0]
	s.ending = s.example
	err := s.parse(s.example, nil, 0, record)
	if err != nil || record.textSource == byteArray {
		s.example = s.example[:0]
	}
	return err == nil
}

// parse fills in record from an object that is part of s.example, and notes where its values lie.
func (s *recordShape) parse(object, key []byte, depth int, record *jsonRecord) error {
	return jsonparser.ObjectEach(object, func(memberKey, value []byte, kind jsonparser.ValueType, end int) error {
		switch {
		case kind == jsonparser.Object && depth < maxJSONDepth:
			start := s.offsetOf(object) + end - len(value)
			return s.parse(s.example[start:start+len(value)], memberKey, depth+1, record)
		case kind == jsonparser.Array && string(memberKey) == "MESSAGE":
			record.add(isMessageBytes, value)
		case kind == jsonparser.String || kind == jsonparser.Number:
			member := shapeMember{meaning: meaningOf(key, memberKey), isString: kind == jsonparser.String}
			valueEnd := s.offsetOf(object) + end
			if member.isString {
				valueEnd -= len(`"`)
			}
			member.before = s.example[s.offsetOf(s.ending) : valueEnd-len(value)]
			s.members = append(s.members, member)
			s.ending = s.example[valueEnd:]
			record.add(member.meaning, value)
		}
		return nil
	})
}

// offsetOf returns where a part of s.example starts. Both end in the same array, so the difference
// of their capacities is that of their starts.
func (s *recordShape) offsetOf(part []byte) int { return cap(s.example) - cap(part) }

// readIfAlike fills in record if the object has this shape, and reports whether it has.
func (s *recordShape) readIfAlike(object []byte, record *jsonRecord) bool {
	rest := object
	for i := range s.members {
		member := &s.members[i]
		if !bytes.HasPrefix(rest, member.before) {
			return false
		}
		rest = rest[len(member.before):]
		var length int
		if member.isString {
			length = stringLength(rest)
		} else {
			length = numberLength(rest)
		}
		if length < 0 {
			return false
		}
		record.add(member.meaning, rest[:length])
		rest = rest[length:]
	}
	return bytes.Equal(rest, s.ending)
}

// stringLength returns the position of the quote that closes a JSON string, or -1.
func stringLength(text []byte) int {
	for quote := bytes.IndexByte(text, '"'); quote >= 0; quote = scan.IndexFrom(text, quote+1, '"') {
		backslashes := 0
		for backslashes < quote && text[quote-backslashes-1] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return quote
		}
	}
	return -1
}

// numberLength returns the length of the plain decimal number that text starts with, or -1.
func numberLength(text []byte) int {
	end := scan.SkipDigits(text, 0)
	if end == 0 {
		return -1
	}
	if scan.HasAt(text, end, ".") {
		end = scan.SkipDigits(text, end+1)
	}
	return end
}
