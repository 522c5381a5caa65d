package logparse

import "bytes"

// tagClass is what a line's tags mean to the reader.
type tagClass uint8

const (
	tagsAbsent  tagClass = iota
	tagsForeign          // not the collector's: never ours
	tagsMaybe            // the collector's, or empty: ours if the message fits
	tagsOurs             // tagged refine: ours even if the message does not fit
)

// parseEnding reads level and tags from b[at]. It returns where the message
// starts, or -1 if the groups there are something else.
func parseEnding(b []byte, at int) (int, tagClass) {
	group, end := groupAt(b, at)
	if end < 0 {
		return -1, tagsAbsent
	}
	afterLevel := isLevel(group)
	if afterLevel {
		if start := messageStart(b, end); start >= 0 {
			return start, tagsAbsent
		}
		group, end = groupAt(b, end)
		if end < 0 {
			return -1, tagsAbsent
		}
	}
	tags := classifyTags(group)
	// Alone, one foreign tag looks just like a hostname.
	if tags == tagsAbsent || tags == tagsForeign && !afterLevel && bytes.IndexByte(group, ',') < 0 {
		return -1, tagsAbsent
	}
	return messageStart(b, end), tags
}

const maxTagsLength = 128

func groupAt(b []byte, at int) (group []byte, end int) {
	if b[at] != '[' {
		return nil, -1
	}
	length := bytes.IndexByte(b[at:min(len(b), at+maxTagsLength)], ']')
	if length < 2 {
		return nil, -1
	}
	return bytes.TrimRight(b[at+1:at+length], " "), at + length + 1
}

func isLevel(group []byte) bool {
	switch string(group) {
	case "trace", "debug", "info", "warning", "error":
		return true
	}
	return false
}

func classifyTags(group []byte) tagClass {
	if len(group) == 0 {
		return tagsMaybe
	}
	class := tagsForeign
	for tag := range bytes.SplitSeq(group, []byte(",")) {
		if len(tag) == 0 || skipWord(tag, 0) < len(tag) {
			return tagsAbsent
		}
		class = max(class, classifyTag(tag))
	}
	return class
}

func classifyTag(tag []byte) tagClass {
	switch string(tag) {
	case "gc", tagsOwn:
		return tagsMaybe
	case "refine":
		return tagsOurs
	default:
		return tagsForeign
	}
}
