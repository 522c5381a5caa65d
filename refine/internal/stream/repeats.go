package stream

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Pieces of a log may overlap, and a JVM may log to two outputs that end in one stream. Yet a line that
// equals an earlier one, clock and all, can be real: a millisecond is long, there may be no clock, and a
// restarted JVM begins as the last one did. So a line at a seam that equals a recent one is held, with those
// after it, for as long as they equal the lines after that one. They are dropped only with proof.

const (
	// openingLines is how far a JVM may be expected to log just what the last one did.
	openingLines = 64
	// Two JVMs do not log so many measured figures alike, or so many lines at the same ticks of the clock.
	sureFigures, sureTicks = 3, 48
	// leastMeasuredCards take long enough for their rate to differ each time.
	leastMeasuredCards = 100
	// doubtfulLines is how many must equal earlier ones for a warning, where there is no proof.
	doubtfulLines = 16
)

// stretch is consecutive lines that may be a repeat.
type stretch struct {
	events []logparse.Event
	jvm    *JVM
	// from has the number of the first line of each recent stretch that this one equals.
	from         []int
	mayBeRestart bool
}

// hold begins a stretch, if e lies at a seam and equals a recent line.
func (s *Stream) hold(e *logparse.Event, jvm *JVM) bool {
	at, clock := e.Time()
	wentBack := at < jvm.previous && jvm.At.Accepts(clock)
	id, hasID := e.GCID()
	isOutOfTurn := jvm.run.IsOutOfTurn(e) || hasID && int64(id) < jvm.collections.last.Value || s.recent.mayHave(e, jvm)
	isSeam := s.isNewFile || wentBack || isOutOfTurn || !jvm.At.Accepts(clock) || jvm.isRestartedBy(e)
	if !isSeam || roles[e.Kind] == note && !s.isNewFile || jvm.isInterleaved() {
		return false
	}
	from, isTooOld := s.recent.find(lineOf(e, jvm), jvm.firstLine, s.isNewFile)
	if isTooOld && wentBack && clock > logparse.ClockWall && roles[e.Kind] != aside && !jvm.isRestartedBy(e) {
		jvm.wentBack = cmp.Or(jvm.wentBack, s.placeOf(e))
	}
	if len(from) == 0 {
		return false
	}
	s.held = &stretch{jvm: jvm, from: from, mayBeRestart: jvm.isRestartedBy(e) || from[0] < jvm.firstLine}
	return s.extend(e)
}

// extend adds e to the held lines if it goes on as a recent stretch does. It drops them once they
// have repeated the very last line, and that is no chance.
func (s *Stream) extend(e *logparse.Event) bool {
	h, jvm := s.held, s.writerOf(e)
	if jvm == nil {
		return false
	}
	l, length := lineOf(e, jvm), len(h.events)
	differs := func(from int) bool { return from+length == s.recent.count || !s.recent.at(from+length).equals(l) }
	if !slices.ContainsFunc(h.from, func(from int) bool { return !differs(from) }) {
		return false
	}
	h.from, h.events = slices.DeleteFunc(h.from, differs), append(h.events, *e.Clone())
	if from := h.from[0]; from+length+1 == s.recent.count && s.isProved(true) {
		s.dropHeld()
	}
	return true
}

// settle decides on the held lines, which next does not continue; it is nil at the end of an input.
func (s *Stream) settle(next *logparse.Event) (err error) {
	h := s.held
	if h == nil {
		return nil
	}
	// A piece ends where the log goes on, or where another piece begins. A likeness ends anywhere.
	isPiece := next == nil || s.writerOf(next) != h.jvm
	if !isPiece {
		at, clock := next.Time()
		last, _ := h.events[len(h.events)-1].Time()
		isPiece = at >= h.jvm.previous && !h.jvm.isRestartedBy(next) || at < last-jitter || !h.jvm.At.Accepts(clock)
	}
	reachesEnd := h.from[0]+len(h.events) == s.recent.count
	if !reachesEnd && h.from[0] >= h.jvm.firstLine && isPiece && s.isProved(false) {
		s.dropHeld()
		return nil
	}
	// Without a clock, a file's first idle spans equal many an earlier stretch. An overlap would go on to the end of either file.
	isAlike := s.isNewFile && h.jvm.At.Kind == logparse.ClockNone && !reachesEnd && next != nil
	isOdd := len(h.events) >= doubtfulLines && !isAlike || !h.mayBeRestart && h.jvm.run.IsOutOfTurn(&h.events[0])
	if isOdd && (reachesEnd || isPiece || !h.mayBeRestart) && slices.ContainsFunc(h.events, hasWork) {
		s.doubt(h, len(h.events))
	}
	s.held = nil
	for i := 0; i < len(h.events) && err == nil; i++ {
		_, err = s.pass(h.events[i:i+1], s.writerOf(&h.events[i]))
	}
	return err
}

// doubt warns of so many lines that may be repeats. Those of a restart change no other run's figures.
func (s *Stream) doubt(h *stretch, lines int) {
	s.Warnings.Add(record.WarnMaybeDuplicate, s.placeOf(&h.events[0]), "lines equal those just before them, but a JVM could have "+
		"logged them twice, so they were counted; with the uptimenanos decorator there is no such doubt")
	if !h.mayBeRestart {
		h.jvm.unproved += lines
	}
}

func hasWork(e logparse.Event) bool { return e.Kind == logparse.KindPause || roles[e.Kind] == ofWorker }

func (h *stretch) isLikeAStart() bool {
	return h.mayBeRestart && h.from[0] < h.jvm.firstLine+openingLines || h.from[0] == h.jvm.firstLine && len(h.events) > 2*nearLines
}

// isProved reports whether neither this JVM nor a new one can have logged the held lines anew.
func (s *Stream) isProved(reachesEnd bool) bool {
	h := s.held
	var figures, workers []uint64
	ticks, isOutOfTurn, isUnique, onlyOpens, onlyStops := 0, false, false, true, true
	latest, clock := h.events[0].Time()
	for i := range h.events {
		e := &h.events[i]
		at, itsClock := e.Time()
		isTimed := itsClock != logparse.ClockNone && itsClock == s.recent.at(h.from[0]+i).clock
		if isTimed && itsClock == clock && at > latest {
			latest, ticks = at, ticks+1
		}
		if isMeasured(e) && len(figures) < sureFigures && !slices.Contains(figures, e.Fingerprint()) {
			figures = append(figures, e.Fingerprint())
		}
		if roles[e.Kind] == ofWorker && !slices.Contains(workers, workerOf(e)) && s.writerOf(e) == h.jvm {
			workers, isOutOfTurn = append(workers, workerOf(e)), isOutOfTurn || h.jvm.run.IsOutOfTurn(e)
		}
		isUnique = isUnique || comesOnce(e) || isTimed && (itsClock == logparse.ClockNanos || itsClock == logparse.ClockUptimeNanos)
		onlyOpens = onlyOpens && !hasGCID(e) && (record.IsHeader(e.Kind) || !e.IsRefinement())
		onlyStops = onlyStops && e.Kind == logparse.KindStopping
	}
	switch {
	case len(figures) >= sureFigures || ticks >= sureTicks:
		return true
	case onlyOpens && !h.jvm.hasBody(), onlyStops && h.jvm.otherLines > len(h.jvm.stopped): // no figure depends on them
		return true
	case h.isLikeAStart() || h.mayBeRestart && h.jvm.At.Kind == logparse.ClockNone && len(figures) == 0:
		return false
	case h.jvm.At.Kind == logparse.ClockNone: // where a lost or misplaced file also puts a common line out of turn
		if len(figures) > 0 {
			return isUnique || isOutOfTurn || reachesEnd
		}
		return isUnique && (reachesEnd || s.recent.count-h.from[0] <= nearLines) || isOutOfTurn && reachesEnd && !s.isNewFile
	default:
		return isUnique || isOutOfTurn || ticks > 0 || len(figures) > 0
	}
}

// isMeasured reports whether a line has a rate or a length to several digits.
func isMeasured(e *logparse.Event) bool {
	rate, _ := e.Decimal(logparse.FieldRate)
	ms, _ := e.Decimal(logparse.FieldDurationMs)
	cards, hasCards := e.Count(logparse.FieldRefined)
	isPhase := e.Kind == logparse.KindPhaseTime || e.Kind == logparse.KindPhase // which has one decimal
	return rate > 0 && (cards >= leastMeasuredCards || !hasCards) || ms >= 1 && !isPhase || e.Kind == logparse.KindPause
}

// comesOnce reports whether a JVM logs such a line once at most, at any one time.
func comesOnce(e *logparse.Event) bool {
	switch e.Kind {
	case logparse.KindPause, logparse.KindPauseCPU, logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindTotalStats,
		logparse.KindRefinementRate, logparse.KindDirtyingRate, logparse.KindCardCost, logparse.KindZones,
		logparse.KindTarget, logparse.KindPauseStart:
		return hasGCID(e)
	case logparse.KindPhaseTime:
		return e.Phase().IsTopLevel()
	case logparse.KindWanted, logparse.KindSweep, logparse.KindSweepStep, logparse.KindSweepWorkers, logparse.KindSweepStats,
		logparse.KindThreadSample, logparse.KindProcessSample:
		_, clock := e.Time()
		return clock != logparse.ClockNone || hasGCID(e)
	default:
		return false
	}
}

func (s *Stream) dropHeld() {
	h := s.held
	// Without a clock, a repeat shows only once a line is out of turn. It may have begun any time before.
	w, before := &s.recent, h.from[0]-1
	if h.jvm.At.Kind == logparse.ClockNone && !s.isNewFile && before >= 0 && !s.echo.isOn(w.count) && w.at(before).equals(*w.at(w.count - 1)) {
		s.doubt(h, h.jvm.lines)
	}
	s.held, s.isNewFile = nil, false
	s.echo.note(h.from[0], h.events)
	h.jvm.hasRepeats = true
	for i := range h.events {
		s.recent.at(h.from[0] + i).isCopied = true
		s.drop(&h.events[i])
	}
}

func (s *Stream) drop(e *logparse.Event) {
	if e.IsRefinement() {
		s.RefinementLines++
	}
	// JVMs that log nothing but a header are not told apart, and no figure suffers.
	if !record.IsHeader(e.Kind) && e.Kind != logparse.KindHeapCapacity {
		s.Warnings.Add(record.WarnDuplicate, s.placeOf(e),
			"lines come twice, and were counted once; pieces of the log overlap, or the JVM logs to two outputs that end in this one")
	}
}
