package stream

import (
	"slices"

	"github.com/g1refine/g1refine/logparse"
)

// This file has the part of step 2 for a JVM with two log outputs that end up in one file, such as stdout and stderr
// in a container. Every line then comes twice, with the copy a few lines behind: A A B C B C D D.
//
// At first each copy has to be proved like any other duplicate. Two short sequences of duplicates, of which the second
// goes on where the first ended, show that there is a second output. From then on each line is expected to have one
// copy, which is dropped without further proof. That lasts until the copies stop coming.

// maxCopyLag is how many lines the second output may be behind the first.
const maxCopyLag = 64

// secondOutput is what is known about a second output.
type secondOutput struct {
	// nextOriginal is the number of the line after the last one whose copy has been seen.
	nextOriginal int
	// sequences counts the sequences of duplicates in a row that went on where the one before had ended.
	sequences int
	// hasWorkerLines reports whether copies of workers' lines have been seen. The output may have only the pauses.
	hasWorkerLines bool
}

// minSequences is how many sequences of duplicates in a row show a second output.
const minSequences = 2

// isActive reports whether copies are expected, when lineCount lines have been handed on.
func (o *secondOutput) isActive(lineCount int) bool {
	return o.sequences >= minSequences && lineCount-o.nextOriginal <= maxCopyLag
}

// noteDuplicates takes events that were proved to be duplicates of the lines from the number original on.
func (o *secondOutput) noteDuplicates(original int, events []logparse.Event) {
	// Once the output is known, it may skip a few lines that only the first output has.
	isNear := o.sequences >= minSequences && original <= o.nextOriginal+nearLines
	switch {
	case len(events) > maxCopyLag: // These are an overlap.
		o.sequences = 0
	case original == o.nextOriginal || isNear:
		o.sequences++
		if slices.ContainsFunc(events, func(e logparse.Event) bool { return roles[e.Kind] == roleWorker }) {
			o.hasWorkerLines = true
		}
	default:
		o.sequences = 1
	}
	o.nextOriginal = max(o.nextOriginal, original+len(events))
}

// takeAsDuplicate is the entry to step 2. It drops e if it is a copy from a second output, or holds it if it may begin
// some duplicates. It reports whether it did either.
func (s *Stream) takeAsDuplicate(e *logparse.Event, jvm *JVM) bool {
	isWorkerLine := roles[e.Kind] == roleWorker
	expectsCopy := s.secondOutput.isActive(s.recent.count) && (!isWorkerLine || s.secondOutput.hasWorkerLines)
	if !expectsCopy {
		return s.holdIfSeenBefore(e, jvm)
	}
	if number, ok := s.findOriginalOfCopy(e, jvm); ok {
		s.recent.at(number).hasCopy = true
		s.secondOutput.nextOriginal = max(s.secondOutput.nextOriginal, number+1)
		s.drop(e)
		return true
	}
	// Among copies, workers' lines are often out of turn. Only a new file or a far step back then counts for them.
	at, _ := e.Time()
	if isWorkerLine && !s.isAtFileStart && at >= jvm.lastTime-maxDisorder {
		return false
	}
	return s.holdIfSeenBefore(e, jvm)
}

// findOriginalOfCopy returns the number of the recent line that e is another output's copy of, if there is one.
func (s *Stream) findOriginalOfCopy(e *logparse.Event, jvm *JVM) (number int, ok bool) {
	isWorkerLine := roles[e.Kind] == roleWorker
	wanted := lineOf(e, jvm)
	last := s.recent.count - 1
	for n := max(1, s.recent.count-maxCopyLag); n <= last; n++ {
		original := s.recent.at(n)
		if !original.equals(wanted) {
			continue
		}
		// A worker often logs equal lines, so any of them that lacks a copy will do. Another kind of line may be in
		// one output only, so it must be the next that is due.
		isDue := !original.hasCopy && (isWorkerLine || s.recent.at(n-1).hasCopy)
		// A third output gives the last line yet another copy.
		isFurtherCopy := n == last && (!isWorkerLine || jvm.workers.isOutOfTurn(e))
		if isDue || isFurtherCopy {
			return n, true
		}
	}
	return 0, false
}
