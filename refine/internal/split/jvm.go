package split

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

// JVM is what tells one JVM's lines from another's.
type JVM struct {
	At position.Cursor

	key         key
	endsAtStart int // the count of JVMs begun at which this one, having stopped, is taken to be gone
	isDecorated bool
	hasOpened   bool // its first line is the JVM's first
	hasStopped  bool
	header      []logparse.Kind // the header lines seen
	bodyEvents  int64

	collections collectionIDs
	activity    workerActivity
	clockFlips  int // returns to an earlier clock
	firstClash  position.Place
}

// Break says what was lost between a JVM's last event and this one.
type Break struct {
	// Time cannot be measured across it.
	Time bool
	// Collections is how many are missing before this one.
	Collections uint32
}

func (j *JVM) advance(e *logparse.Event, path string, warnings *warn.List) (lost Break) {
	j.At.Path, j.At.Line = path, e.Line
	j.isDecorated = j.isDecorated || e.IsDecorated()
	if j.At.Advance(e) {
		warnings.Add(warn.ClockStep, j.At.Place, "the wall clock was set back; times go on from before the step, "+
			"and no span is timed across it")
		lost.Time = true
		j.activity.forget()
	}
	switch e.Kind {
	case logparse.KindActivated, logparse.KindResumed, logparse.KindDeactivated, logparse.KindPaused:
		j.activity.add(e, &j.At.Place)
	case logparse.KindStopping:
		j.hasStopped = true
	default:
		if record.IsHeader(e.Kind) {
			j.header, j.hasOpened = append(j.header, e.Kind), j.hasOpened || e.Kind.OpensLog()
			return lost
		}
		lost.Collections = j.checkCollection(e)
	}
	j.bodyEvents++
	return lost
}

func (j *JVM) checkCollection(e *logparse.Event) (missing uint32) {
	missing, clashed := j.collections.add(e)
	if clashed {
		j.noteClash()
	}
	if missing > 0 {
		j.activity.forget()
	}
	return missing
}

func (j *JVM) noteClash() {
	if j.firstClash.Line == 0 {
		j.firstClash = j.At.Place
	}
}

// MarkGap says that lines are known to be missing here, so what follows need not fit.
func (j *JVM) MarkGap() {
	j.collections.isUnbroken = false
	j.activity.forget()
}

// Origin is the carrier's label, the host and the pid, as far as they are logged.
func (j *JVM) Origin() string {
	if j.key.pid == 0 {
		return j.key.source
	}
	return strings.TrimSpace(j.key.source + " pid " + strconv.FormatUint(uint64(j.key.pid), 10))
}

// IsInterleaved reports whether the lines are those of several JVMs. Collection
// ids settle that where there are any; otherwise overlapping spans must.
func (j *JVM) IsInterleaved() bool {
	return j.collections.closeClashes > 0 || j.clockFlips >= 2 || !j.collections.last.IsKnown && j.activity.isOverlapping()
}

// Warn adds the faults that only the whole of a JVM's lines shows.
func (j *JVM) Warn(warnings *warn.List) {
	switch {
	case j.IsInterleaved():
		warnings.Add(warn.Interleaved, cmp.Or(j.firstClash, j.activity.firstRestart),
			"lines of several JVMs seem to be mixed, and nothing tells them apart, "+
				"so these figures blend them; add the pid decorator, or log each JVM to its own file (file=gc-%p.log); "+
				"if this is an export with the newest line first, reverse it")
	case j.activity.restarts > 0:
		warnings.Add(warn.Gap, j.activity.firstRestart, "a worker starts again without having stopped, so a line is missing")
	}
}
