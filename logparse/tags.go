package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// tagClass is what a line's tags mean to the reader.
type tagClass uint8

const (
	tagsAbsent  tagClass = iota
	tagsForeign          // not the collector's: never ours
	tagsMaybe            // the collector's, or empty: ours if the message fits
	tagsOurs             // tagged refine: ours even if the message does not fit
)

// parseEnding reads level and tags, from a group that ends at b[end]. It returns where the message
// starts, or -1 if the groups there are something else.
func parseEnding(group, b []byte, end int) (int, tagClass) {
	if len(group) > 0 && scan.IsDigit(group[0]) {
		return -1, tagsAbsent
	}
	afterLevel := isLevel(group)
	if afterLevel {
		if start := messageStart(b, end); start >= 0 {
			return start, tagsAbsent
		}
		if group, end = groupAt(b, end); end < 0 {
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
		if len(tag) == 0 || scan.SkipWord(tag, 0) < len(tag) {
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
