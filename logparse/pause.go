package logparse

import "github.com/g1refine/g1refine/logparse/internal/scan"

// PauseKind is the kind of a G1 pause. It is the same for the different titles that releases give such a pause.
type PauseKind uint8

// The kinds of pause.
const (
	PauseUnknown         PauseKind = iota
	PauseYoung                     // It collects the young generation.
	PauseConcurrentStart           // It does that, and starts concurrent marking.
	PauseMixed                     // It collects the young generation and some old regions.
	PauseFull                      // It compacts the whole heap.
	PauseRemark                    // It finishes concurrent marking.
	PauseCleanup                   // It chooses the old regions for the mixed pauses that follow.
)

// pauseTitles lists how each title starts. A longer start comes before any shorter one that it begins with.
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

// PauseKindOf returns the kind of a pause, given the text of its [KindPause] or [KindPauseStart] event.
func PauseKindOf(title []byte) PauseKind {
	for _, known := range &pauseTitles {
		if scan.HasAt(title, 0, known.title) {
			return known.kind
		}
	}
	return PauseUnknown
}

// pauseTitleEnd returns where the title that starts at b[start] ends, or -1 if that is not the title of a G1 pause.
// A title is one of pauseTitles and then any number of causes in brackets, as in "Full (System.gc())".
func pauseTitleEnd(b []byte, start int) int {
	end := -1
	for _, known := range &pauseTitles {
		if scan.HasAt(b, start, known.title) {
			end = start + len(known.title)
			break
		}
	}
	for end >= 0 && scan.HasAt(b, end, " (") {
		closing := closingBracket(b, end+1)
		if closing < 0 {
			break
		}
		end = closing + 1
	}
	return end
}

// closingBracket returns the index of the bracket that closes the one at b[open], or -1 if none does.
func closingBracket(b []byte, open int) int {
	depth := 0
	for i := open; i < len(b); i++ {
		switch b[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// String returns the name that results use.
func (k PauseKind) String() string {
	names := [...]string{"unknown", "young", "concurrent-start", "mixed", "full", "remark", "cleanup"}
	if int(k) >= len(names) {
		return names[PauseUnknown]
	}
	return names[k]
}

// Evacuates reports whether the pause is a young or mixed one. Only those scan cards, and print the JVM's totals of
// refinement.
func (k PauseKind) Evacuates() bool {
	return k == PauseYoung || k == PauseConcurrentStart || k == PauseMixed
}
