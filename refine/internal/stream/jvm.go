package stream

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// JVM is what tells one JVM's lines from the next one's.
type JVM struct {
	At record.Cursor

	*writer
	run                 Run // nil once it has ended
	endsAtStart         int // the count of JVMs begun at which this one is taken to be gone
	firstLine, lastLine int // by the window's numbers
	lines               int
	previous            time.Duration // the clock at its last line, a pause's details included

	isDecorated bool
	hasOpened   bool            // its first line is the JVM's first
	header      []logparse.Kind // the header lines seen
	otherLines  int             // that are not the header's
	stopped     []uint64        // the workers that have logged their shutdown
	collections collectionIDs
	doubts
}

// Origin is the carrier's label, the host and the pid, as far as they are logged.
func (j *JVM) Origin() string {
	if j.pid == 0 {
		return j.source
	}
	return strings.TrimSpace(j.source + " pid " + strconv.FormatUint(uint64(j.pid), 10))
}

// MarkGap says that lines are known to be missing here, so what follows need not fit.
func (j *JVM) MarkGap() { j.collections.isAfterGap = true }

func (j *JVM) hasBody() bool    { return j.otherLines > 0 }
func (j *JVM) hasStopped() bool { return len(j.stopped) > 0 }

// advance takes what the first event of a slice says of the JVM.
func (j *JVM) advance(e *logparse.Event, s *Stream) {
	j.At.Place, j.isDecorated = s.placeOf(e), j.isDecorated || e.IsDecorated()
	if e.Kind.IsDetail() && j.lines > 0 { // only the first line's starts the clock
		return
	}
	if j.At.Advance(e) {
		s.Warnings.Add(record.WarnClockStep, j.At.Place, "the wall clock was set back; times go on from before the step, "+
			"and no span is timed across it")
		j.run.Interrupt()
	}
	switch {
	case record.IsHeader(e.Kind):
		j.header = append(j.header, e.Kind)
		return
	case e.Kind == logparse.KindStopping:
		j.stopped = append(j.stopped, workerOf(e))
	case e.Kind == logparse.KindActivated || e.Kind == logparse.KindResumed:
		if j.run.IsOutOfTurn(e) {
			j.noteClash(j.At.Place, &j.workerRestarts)
		}
	case !e.Kind.IsDetail():
		j.checkCollection(e)
	}
	j.otherLines++
}

// workerOf takes a line that names no worker as the first's, which also runs the controller.
func workerOf(e *logparse.Event) uint64 {
	id, _ := e.Count(logparse.FieldWorker)
	return id % record.MaxWorkers
}

func hasGCID(e *logparse.Event) bool {
	_, ok := e.GCID()
	return ok
}

// gcID is the number of a collection, if there has been one.
type gcID struct {
	Value   int64
	IsKnown bool
}

// collectionOf returns a line's GC id, unless it is that of a concurrent cycle, which later collections pass.
func collectionOf(e *logparse.Event) (id int64, ok bool) {
	number, ok := e.GCID()
	if ok && (e.Kind == logparse.KindPause || e.Kind == logparse.KindPauseStart) {
		kind := logparse.PauseKindOf(e.Text())
		ok = kind != logparse.PauseRemark && kind != logparse.PauseCleanup
	}
	return int64(number), ok && !e.Kind.IsDetail()
}

// isRestartedBy reports whether e comes from a JVM that started after this one.
func (j *JVM) isRestartedBy(e *logparse.Event) bool {
	if record.IsHeader(e.Kind) {
		// A few lines may slip in among the header's, but not before its first.
		const slippedIn = 4
		return slices.Contains(j.header, e.Kind) || e.Kind.OpensLog() && j.hasBody() && (j.otherLines > slippedIn || !j.hasOpened)
	}
	back := j.uptimeLostAt(e)
	ids := &j.collections
	if id, hasID := e.GCID(); roles[e.Kind] == aside || back <= 0 && !j.hasStopped() && (!hasID || int64(id) >= ids.last.Value) {
		return false
	}
	id, hasID := collectionOf(e)
	later, knowsBoot := j.start.bootOf(edgeOf(e))
	switch {
	case knowsBoot && later >= j.At.Reading && back > jitter: // it started after this one's last line
		return true
	case j.hasStopped(): // other workers may have a last span, and other threads a last collection
		isWorkers := e.IsRefinement() && !hasGCID(e)
		return back > jitter || isWorkers && slices.Contains(j.stopped, workerOf(e)) || hasID && ids.last.IsKnown && id < ids.last.Value
	case j.isOnEarlierClock(e):
		return false
	case j.isFarBack(back) && !j.isInterleaved():
		return true
	case !hasID || !ids.last.IsKnown || ids.clashes > 0:
		return false
	case j.At.Kind > logparse.ClockWall: // in a run too short for its uptime to tell
		return id == 0 && ids.last.Value >= 2 && back > j.At.Reading/2
	default: // ids that leap both ways are two JVMs'
		return id == 0 && ids.last.Value >= 2 || id+maxIDStep < ids.last.Value && !ids.leapt.IsKnown
	}
}

// uptimeLostAt returns how far e lies in the JVM's past, by a clock that cannot be set.
func (j *JVM) uptimeLostAt(e *logparse.Event) time.Duration {
	if reading, clock := e.Time(); clock > logparse.ClockWall && j.At.Accepts(clock) {
		return j.At.Reading - reading
	}
	return 0
}

// isFarBack reports whether no late line explains so much.
func (j *JVM) isFarBack(back time.Duration) bool {
	return back >= 10*time.Second || back > disorder && back > j.At.Reading/2
}

// isOnEarlierClock reports whether e goes on from before the clock's last leap: two JVMs take turns.
func (j *JVM) isOnEarlierClock(e *logparse.Event) bool {
	back := j.uptimeLostAt(e)
	return j.isFarBack(back) && j.At.IsBackOnEarlierClock(j.At.Reading-back) && roles[e.Kind] != aside
}

// collectionIDs checks that a JVM's collections are numbered one after another.
type collectionIDs struct {
	first, last gcID
	isOpen      bool          // the last one's pause has not been logged
	reading     time.Duration // of the clock, at the last one
	missing     int64         // just before the last one
	leapt       gcID          // the last id after which some are missing
	isAfterGap  bool
	hasPauses   bool

	clashes, sinceClash int // of ids that did not rise
}

// isPlain reports whether a line can show no restart or gap. Of a collection's lines, only the first and the pause can.
func (j *JVM) isPlain(e *logparse.Event) bool {
	id, ok := e.GCID()
	isOfLast := ok && j.collections.last == gcID{int64(id), true}
	if roles[e.Kind] == plain {
		return isOfLast || !ok || e.Kind.IsDetail()
	}
	return roles[e.Kind] == telling && isOfLast && j.collections.isOpen && e.Kind != logparse.KindPause
}

func (j *JVM) checkCollection(e *logparse.Event) {
	c := &j.collections
	id, ok := collectionOf(e)
	isPause := e.Kind == logparse.KindPause
	if !ok || roles[e.Kind] != telling {
		return
	}
	if !c.isOpen || id != c.last.Value {
		j.beginCollection(id)
	}
	c.isOpen, c.hasPauses = !isPause, c.hasPauses || isPause
	if isPause && c.missing > 0 { // without pause lines, Full GCs take ids unseen
		j.run.MissCollections(e, uint32(c.missing))
	}
}

func (j *JVM) beginCollection(id int64) {
	const soon = 8
	c := &j.collections
	c.missing = 0
	switch {
	case !c.last.IsKnown:
		c.first = gcID{id, true}
	case id <= c.last.Value:
		if id < c.last.Value && j.At.Reading < c.reading {
			j.wentBack = cmp.Or(j.wentBack, j.At.Place)
		}
		if c.clashes++; c.clashes > 1 && c.sinceClash <= soon { // a single one may be a cut or a paste
			j.noteClash(j.At.Place, &j.closeClashes)
		}
		c.sinceClash = 0
	case id > c.last.Value+maxIDStep:
		c.leapt = gcID{c.last.Value, true}
		if !c.isAfterGap && c.clashes == 0 {
			c.missing = id - c.last.Value - 1
		}
	}
	c.sinceClash++
	c.last, c.reading, c.isAfterGap = gcID{id, true}, j.At.Reading, false
}
