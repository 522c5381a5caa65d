package stream

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// This file has step 2, which drops duplicate lines.
//
// A line that equals an earlier one, even in its time, can be real: a millisecond is long, the log may have no clock,
// and a restarted JVM begins much as the last one did. So equality alone drops nothing. It goes like this:
//
//  1. holdIfSeenBefore makes a line a candidate, if it is at a discontinuity and equals one of the recent lines.
//  2. extendCandidate adds the next lines, for as long as they equal the lines that followed that original.
//  3. If the candidate catches up with the last line that was handed on and canDropCandidate agrees, it is dropped.
//     That is the usual overlap: A B C, then B C D.
//  4. If a line differs first, resolveCandidate decides. The candidate is dropped if it is a whole piece from the
//     middle of the log, as in A B C D, then B C, then E, and canDropCandidate agrees. Otherwise it is handed on.

const (
	// similarStartLines is how many of its first lines a JVM may be expected to log just as the last one did.
	similarStartLines = 64
	// Two JVMs never log this many measured figures alike, or this many lines at the same ticks of the clock.
	conclusiveFigures = 3
	conclusiveTicks   = 48
	// minMeasuredCards is how many cards take long enough to refine that the logged rate differs each time.
	minMeasuredCards = 100
	// minDoubtfulLines is how many lines must equal earlier ones for a warning, where nothing is proved.
	minDoubtfulLines = 16
)

// duplicateCandidate is consecutive lines that equal earlier ones, and are held until it is known why.
type duplicateCandidate struct {
	events []logparse.Event
	jvm    *JVM
	// originals has the number of the first line of each recent sequence that events equals, the latest first.
	originals []int
	// mayBeRestart reports whether the lines could also be those of a new JVM.
	mayBeRestart bool
}

// original returns the number of the first line of the latest sequence that the candidate equals.
func (c *duplicateCandidate) original() int { return c.originals[0] }

// hasCaughtUp reports whether the candidate's last line equals the last line that was handed on.
func (s *Stream) hasCaughtUp() bool {
	return s.candidate.original()+len(s.candidate.events) == s.recent.count
}

// isAtDiscontinuity reports whether e is anything but the natural next line of the JVM. Only there can a sequence of
// duplicates begin.
func (s *Stream) isAtDiscontinuity(e *logparse.Event, jvm *JVM) bool {
	id, hasID := e.GCID()
	idWentBack := hasID && int64(id) < jvm.collections.last.value
	wasSeen := isLoggedOnce(e) && s.recent.markAsSeen(e, jvm) // The line is marked whatever else holds.
	if jvm.workers.isOutOfTurn(e) || idWentBack || wasSeen {
		return true
	}
	at, clock := e.Time()
	return s.isAtFileStart || !jvm.clock.Accepts(clock) || at < jvm.lastTime || jvm.isRestartedBy(e)
}

// holdIfSeenBefore begins a candidate with e, if that is at a discontinuity and equals a recent line. It reports
// whether it did.
func (s *Stream) holdIfSeenBefore(e *logparse.Event, jvm *JVM) bool {
	if !s.isAtDiscontinuity(e, jvm) || jvm.isInterleaved() {
		return false
	}
	if roles[e.Kind] == roleNote && !s.isAtFileStart { // A note has no clock, so it always seems out of place.
		return false
	}
	originals, isBeforeWindow := s.recent.find(lineOf(e, jvm), jvm.firstLine, s.isAtFileStart)
	if len(originals) == 0 {
		at, clock := e.Time()
		wentBack := isUptime(clock) && jvm.clock.Accepts(clock) && at < jvm.lastTime
		if isBeforeWindow && wentBack && roles[e.Kind] != roleLagging && !jvm.isRestartedBy(e) {
			// The line may be a duplicate of one that has left the window, but that cannot be proved.
			jvm.wentBackAt = cmp.Or(jvm.wentBackAt, s.placeOf(e))
		}
		return false
	}
	s.candidate = &duplicateCandidate{
		jvm:          jvm,
		originals:    originals,
		mayBeRestart: jvm.isRestartedBy(e) || originals[0] < jvm.firstLine,
	}
	return s.extendCandidate(e)
}

// extendCandidate adds e to the candidate if it equals the next line of one of the originals, and reports whether it
// did. It drops the candidate once that has caught up and is proved.
func (s *Stream) extendCandidate(e *logparse.Event) bool {
	c := s.candidate
	jvm := s.jvmOf(e)
	if jvm == nil {
		return false
	}
	next := lineOf(e, jvm)
	continues := func(original int) bool {
		number := original + len(c.events)
		return number < s.recent.count && s.recent.at(number).equals(next)
	}
	if !slices.ContainsFunc(c.originals, continues) {
		return false
	}
	c.originals = slices.DeleteFunc(c.originals, func(original int) bool { return !continues(original) })
	c.events = append(c.events, *e.Clone())
	if s.hasCaughtUp() && s.canDropCandidate() {
		s.dropCandidate()
	}
	return true
}

// resolveCandidate drops the candidate or hands it on, if there is one. next is the line that did not continue it,
// or nil at the end of a file.
func (s *Stream) resolveCandidate(next *logparse.Event) error {
	c := s.candidate
	if c == nil {
		return nil
	}
	isWholePiece := s.endsLikeAPiece(next)
	isOfSameJVM := c.original() >= c.jvm.firstLine
	if !s.hasCaughtUp() && isOfSameJVM && isWholePiece && s.canDropCandidate() {
		s.dropCandidate()
		return nil
	}
	if s.deservesWarning(next, isWholePiece) {
		s.warnOfMaybeDuplicate(len(c.events))
	}
	s.candidate = nil
	for i := range c.events {
		if _, err := s.handOn(c.events[i:i+1], s.jvmOf(&c.events[i])); err != nil {
			return err
		}
	}
	return nil
}

// endsLikeAPiece reports whether the candidate ends as a copied piece of the log would. After such a piece the log
// goes on from where it was, or another piece begins. Lines that only happen to be equal end at any point: the next
// line is still in the JVM's past, and follows on from the candidate.
func (s *Stream) endsLikeAPiece(next *logparse.Event) bool {
	c := s.candidate
	if next == nil || s.jvmOf(next) != c.jvm {
		return true
	}
	at, clock := next.Time()
	candidateEnd, _ := c.events[len(c.events)-1].Time()
	logGoesOn := at >= c.jvm.lastTime && !c.jvm.isRestartedBy(next)
	anotherPieceBegins := at < candidateEnd-usualDisorder || !c.jvm.clock.Accepts(clock)
	return logGoesOn || anotherPieceBegins
}

// deservesWarning reports whether a candidate that is about to be handed on may well be a duplicate that would
// change the figures.
func (s *Stream) deservesWarning(next *logparse.Event, isWholePiece bool) bool {
	c := s.candidate
	hasCaughtUp := s.hasCaughtUp()
	if !slices.ContainsFunc(c.events, hasFigures) {
		return false
	}
	if c.mayBeRestart && !hasCaughtUp && !isWholePiece { // A new JVM began like the last, and then went its own way.
		return false
	}
	if !c.mayBeRestart && c.jvm.workers.isOutOfTurn(&c.events[0]) {
		return true
	}
	// Without a clock, the idle spans at a file's start equal many earlier ones. A real overlap would go on to the
	// end of one of the two files.
	isChance := s.isAtFileStart && c.jvm.clock.Kind == logparse.ClockNone && !hasCaughtUp && next != nil
	return len(c.events) >= minDoubtfulLines && !isChance
}

func hasFigures(e logparse.Event) bool {
	return e.Kind == logparse.KindPause || roles[e.Kind] == roleWorker
}

// warnOfMaybeDuplicate warns at the candidate that this many lines may have been counted twice.
func (s *Stream) warnOfMaybeDuplicate(lines int) {
	c := s.candidate
	s.Warnings.Add(result.WarningMaybeDuplicate, s.placeOf(&c.events[0]), maybeDuplicateMessage)
	if !c.mayBeRestart { // Lines that become a run of their own do not change this JVM's figures.
		c.jvm.doubtfulLines += lines
	}
}

// evidence is what a candidate's lines show about whether a JVM could have logged them a second time.
type evidence struct {
	// figures counts the different lines for which [hasMeasuredFigure] holds, up to conclusiveFigures.
	figures int
	// ticks counts how often the clock moves forwards among the lines, just as among the originals.
	ticks int
	// hasUniqueLine reports whether any line is one that a JVM logs only once, or has a time in nanoseconds.
	hasUniqueLine bool
	// isOutOfTurn reports whether some worker's first line among them does not fit what the worker was doing.
	isOutOfTurn bool
	// isOnlyStart reports whether they are all from before any work, and isOnlyShutdown whether they all say
	// that a worker is stopping.
	isOnlyStart, isOnlyShutdown bool
}

func (s *Stream) gatherEvidence() evidence {
	c := s.candidate
	found := evidence{isOnlyStart: true, isOnlyShutdown: true}
	var figures, workers []uint64
	latest, firstClock := c.events[0].Time()
	for i := range c.events {
		e := &c.events[i]
		at, clock := e.Time()
		if firstClock == logparse.ClockNone { // The lines may begin with a note, which has no time.
			latest, firstClock = at, clock
		}
		// A copy from an output with other decorators has equal words, but its time was not compared.
		hasEqualTime := clock != logparse.ClockNone && clock == s.recent.at(c.original()+i).clock
		if hasEqualTime && clock == firstClock && at > latest {
			latest = at
			found.ticks++
		}
		hash := logparse.MessageHash(e)
		if hasMeasuredFigure(e) && len(figures) < conclusiveFigures && !slices.Contains(figures, hash) {
			figures = append(figures, hash)
		}
		if roles[e.Kind] == roleWorker && !slices.Contains(workers, workerOf(e)) && s.jvmOf(e) == c.jvm {
			workers = append(workers, workerOf(e))
			found.isOutOfTurn = found.isOutOfTurn || c.jvm.workers.isOutOfTurn(e)
		}
		isInNanos := clock == logparse.ClockNanos || clock == logparse.ClockUptimeNanos
		if isLoggedOnce(e) || hasEqualTime && isInNanos {
			found.hasUniqueLine = true
		}
		if hasGCID(e) || e.IsRefinement() && !record.IsHeader(e.Kind) {
			found.isOnlyStart = false
		}
		if e.Kind != logparse.KindStopping {
			found.isOnlyShutdown = false
		}
	}
	found.figures = len(figures)
	return found
}

// canDropCandidate reports whether the candidate can be dropped. It can if neither this JVM nor a new one can have
// logged its lines a second time, or if no figure depends on them.
func (s *Stream) canDropCandidate() bool {
	c := s.candidate
	found := s.gatherEvidence()
	hasClock := c.jvm.clock.Kind != logparse.ClockNone
	switch {
	case found.figures >= conclusiveFigures || found.ticks >= conclusiveTicks:
		return true
	case found.isOnlyStart && !c.jvm.hasBody():
		return true // No figure depends on such lines.
	case found.isOnlyShutdown && c.jvm.bodyLines > len(c.jvm.stoppedWorkers):
		return true // Nor on these.
	case c.resemblesStartOfJVM():
		return false
	case hasClock:
		return found.hasUniqueLine || found.isOutOfTurn || found.ticks > 0 || found.figures > 0
	default:
		return s.isProvedWithoutClock(found)
	}
}

// isProvedWithoutClock is the part of [Stream.canDropCandidate] for a log without times. It needs more evidence,
// because equal lines are common there, and a lost or misplaced file also puts one of them out of turn.
func (s *Stream) isProvedWithoutClock(found evidence) bool {
	c := s.candidate
	hasCaughtUp := s.hasCaughtUp()
	if found.figures > 0 {
		return found.hasUniqueLine || found.isOutOfTurn || hasCaughtUp
	}
	if c.mayBeRestart {
		return false
	}
	isNearOriginal := hasCaughtUp || s.recent.count-c.original() <= nearLines
	return found.hasUniqueLine && isNearOriginal || found.isOutOfTurn && hasCaughtUp && !s.isAtFileStart
}

// resemblesStartOfJVM reports whether the candidate equals the JVM's first lines, as a restarted JVM's lines might.
func (c *duplicateCandidate) resemblesStartOfJVM() bool {
	if c.mayBeRestart && c.original() < c.jvm.firstLine+similarStartLines {
		return true
	}
	return c.original() == c.jvm.firstLine && len(c.events) > 2*nearLines
}

// hasMeasuredFigure reports whether a line has a rate or a duration to so many digits that it hardly ever recurs.
func hasMeasuredFigure(e *logparse.Event) bool {
	switch e.Kind {
	case logparse.KindPause:
		return true
	case logparse.KindPhaseTime, logparse.KindPhase: // These have only one decimal.
		return false
	default:
	}
	rate, _ := e.Decimal(logparse.FieldRate)
	ms, _ := e.Decimal(logparse.FieldDurationMs)
	cards, hasCards := e.Count(logparse.FieldRefined)
	return ms >= 1 || rate > 0 && (!hasCards || cards >= minMeasuredCards)
}

// isLoggedOnce reports whether a JVM logs such a line at most once for each collection, or at any one time.
func isLoggedOnce(e *logparse.Event) bool {
	switch e.Kind {
	case logparse.KindPauseStart, logparse.KindPause, logparse.KindPauseCPU,
		logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindTotalStats,
		logparse.KindRefinementRate, logparse.KindDirtyingRate,
		logparse.KindCardCost, logparse.KindZones, logparse.KindTarget:
		return hasGCID(e)
	case logparse.KindPhaseTime:
		return e.Phase().IsTopLevel()
	case logparse.KindWanted, logparse.KindSweep, logparse.KindSweepStep, logparse.KindSweepWorkers,
		logparse.KindSweepStats, logparse.KindThreadSample, logparse.KindProcessSample:
		_, clock := e.Time()
		return clock != logparse.ClockNone || hasGCID(e)
	default:
		return false
	}
}

// dropCandidate drops the candidate's lines as duplicates.
func (s *Stream) dropCandidate() {
	c := s.candidate
	if s.mayHaveBegunEarlier() {
		s.warnOfMaybeDuplicate(c.jvm.lines)
	}
	s.candidate = nil
	s.isAtFileStart = false
	s.secondOutput.noteDuplicates(c.original(), c.events)
	c.jvm.hasDuplicates = true
	for i := range c.events {
		s.recent.at(c.original() + i).hasCopy = true
		s.drop(&c.events[i])
	}
}

// mayHaveBegunEarlier reports whether lines before the candidate may have been duplicates too. Without a clock,
// duplicates are noticed only once a line is out of turn, which may be long after they began. The sign of that is that
// the line before the candidate also equals the line before its original.
func (s *Stream) mayHaveBegunEarlier() bool {
	c := s.candidate
	if c.jvm.clock.Kind != logparse.ClockNone || s.isAtFileStart || s.secondOutput.isActive(s.recent.count) {
		return false
	}
	return c.original() > 0 && s.recent.at(c.original()-1).equals(*s.recent.at(s.recent.count - 1))
}

// drop counts one line as a duplicate.
func (s *Stream) drop(e *logparse.Event) {
	if e.IsRefinement() {
		s.RefinementLines++
	}
	// Equal headers get no warning. They may be from JVMs that logged nothing else, and no figure depends on them.
	if !record.IsHeader(e.Kind) && e.Kind != logparse.KindHeapCapacity {
		s.Warnings.Add(result.WarningDuplicate, s.placeOf(e), duplicateMessage)
	}
}
