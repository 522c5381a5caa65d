package logparse

import "github.com/g1refine/g1refine/logparse/internal/scan"

// PauseKind groups G1's pauses across the titles that releases give them.
type PauseKind uint8

// Kinds of pause.
const (
	PauseUnknown PauseKind = iota
	PauseYoung
	PauseConcurrentStart
	PauseMixed
	PauseFull
	PauseRemark
	PauseCleanup
)

// Longer titles come before the shorter ones they start with.
var pauseTitles = [...]struct {
	title string
	kind  PauseKind
}{
	{"Young (Mixed)", PauseMixed},
	{"Young (Concurrent Start)", PauseConcurrentStart},
	{"Young (Initial Mark)", PauseConcurrentStart},
	{"Young", PauseYoung},
	{"Mixed", PauseMixed},
	{"Initial Mark", PauseConcurrentStart},
	{"Full", PauseFull},
	{"Remark", PauseRemark},
	{"Cleanup", PauseCleanup},
}

// PauseKindOf classifies the text of a [KindPause] or [KindPauseStart] event.
func PauseKindOf(title []byte) PauseKind {
	for _, known := range &pauseTitles {
		if scan.HasAt(title, 0, known.title) {
			return known.kind
		}
	}
	return PauseUnknown
}

// pauseTitleEnd passes a title such as "Full (System.gc())" at b[start]. It returns -1
// for one that is not G1's.
func pauseTitleEnd(b []byte, start int) int {
	end := -1
	for _, known := range &pauseTitles {
		if scan.HasAt(b, start, known.title) {
			end = max(end, start+len(known.title))
		}
	}
	depth := 0
	for at := end; at >= 0 && at < len(b) && (depth > 0 || scan.HasAt(b, end, " (")); at++ {
		switch b[at] {
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				end = at + 1
			}
		}
	}
	return end
}

// String returns the name that results use.
func (k PauseKind) String() string {
	names := [...]string{"unknown", "young", "concurrent-start", "mixed", "full", "remark", "cleanup"}
	if int(k) >= len(names) {
		return names[PauseUnknown]
	}
	return names[k]
}

// Evacuates reports whether the pause is a young or mixed collection: the
// kinds that scan pending cards and print refinement statistics.
func (k PauseKind) Evacuates() bool {
	return k == PauseYoung || k == PauseConcurrentStart || k == PauseMixed
}
