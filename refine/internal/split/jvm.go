package split

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/repeat"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

// JVM is what tells one JVM's lines from another's.
type JVM struct {
	At position.Cursor
	// Repeats must have let through each event before Route is given it.
	Repeats repeat.Filter

	key         key
	endsAtStart int // the count of JVMs begun at which this one, having stopped, is taken to be gone
	lastTurn    int // when its lines last came after another's
	isDecorated bool
	hasOpened   bool // its first line is the JVM's first
	hasStopped  bool
	header      []logparse.Kind // the header lines seen
	bodyEvents  int64

	collections collectionIDs
	activity    workerActivity
	clockFlips  int // returns to an earlier clock
	firstClash  position.Place

	start      start
	succession *succession
	ahead      *start         // the nearest start of a JVM aside that this one has yet to reach
	isPiece    bool           // its lines lead into those of a JVM that came before it on the stream
	wentBack   position.Place // where its lines first went back to an earlier part of its life
}

// Break says what was lost between a JVM's last event and this one.
type Break struct {
	// Time cannot be measured across it.
	Time bool
	// Collections is how many are missing before this one.
	Collections uint32
}

// TakeNext reports whether a line with this JVM's decorators plainly follows its last one, so that it need
// not be sifted or routed. If so, the filter of repeats has taken it.
func (j *JVM) TakeNext(e *logparse.Event) bool {
	reading, _ := e.Time()
	switch e.Kind {
	case logparse.KindActivated, logparse.KindDeactivated, logparse.KindPhaseTime, logparse.KindPhaseCount: // most lines
	case logparse.KindStopping, logparse.KindObsoleteOption:
		return false
	default:
		if e.Kind.IsNotice() || j.isRestartedByContent(e, reading) {
			return false
		}
	}
	return reading >= j.At.Reading && j.Repeats.TakeIfSurelyNew(e)
}

// Advance moves the cursor to one of this JVM's events, and returns what was lost just before it.
func (j *JVM) Advance(e *logparse.Event, warnings *warn.List) (lost Break) {
	j.At.Line = e.Line
	if j.At.Advance(e) {
		warnings.Add(warn.ClockStep, j.At.Place, "the wall clock was set back; times go on from before the step, "+
			"and no span is timed across it")
		lost.Time = true
		j.activity.forget()
	}
	if j.ahead != nil && j.At.Reading == j.ahead.reading && e.Fingerprint() == j.ahead.fingerprint {
		j.isPiece = true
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
	missing, clashed := j.collections.add(e, j.At.Reading)
	if !j.start.id.IsKnown {
		j.start.id = cmp.Or(j.collections.last, j.collections.open)
		j.findGapToFill()
	}
	if j.collections.wentBack {
		j.MarkDoubt(j.At.Place)
	}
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

// HasHeaderLine reports whether it has logged the header's line of this kind.
func (j *JVM) HasHeaderLine(kind logparse.Kind) bool { return slices.Contains(j.header, kind) }

// HasBody reports whether it has logged more than a header.
func (j *JVM) HasBody() bool { return j.bodyEvents > 0 }

// HasStopped reports whether it has logged its shutdown.
func (j *JVM) HasStopped() bool { return j.hasStopped }

// IsOutOfTurn reports whether e has a worker start while it runs, or stop while it does not.
func (j *JVM) IsOutOfTurn(e *logparse.Event) bool { return j.activity.isOutOfTurn(e) }

// Origin is the carrier's label, the host and the pid, as far as they are logged.
func (j *JVM) Origin() string {
	if j.key.pid == 0 {
		return j.key.source
	}
	return strings.TrimSpace(j.key.source + " pid " + strconv.FormatUint(uint64(j.key.pid), 10))
}

// IsJumbled reports whether the lines are not one JVM's in their order, so that nothing can be judged from them.
func (j *JVM) IsJumbled() bool { return j.isInterleaved() || j.isOutOfOrder() }

// isInterleaved reports whether the lines are those of several JVMs. Collection
// ids settle that where there are any; otherwise overlapping spans must.
func (j *JVM) isInterleaved() bool {
	return j.collections.closeClashes > 0 || j.clockFlips >= 2 || !j.collections.last.IsKnown && j.activity.isOverlapping()
}

// Warn adds the faults that only the whole of a JVM's lines shows.
func (j *JVM) Warn(warnings *warn.List) {
	switch {
	case j.isInterleaved() && !j.hasFewPieces():
		warnings.Add(warn.Interleaved, cmp.Or(j.firstClash, j.activity.firstRestart),
			"lines of several JVMs seem to be mixed, and nothing tells them apart, "+
				"so these figures blend them; add the pid decorator, or log each JVM to its own file (file=gc-%p.log); "+
				"if this is an export with the newest line first, reverse it, and if files were joined, give the files")
	case j.isOutOfOrder():
		warnings.Add(warn.OutOfOrder, cmp.Or(j.wentBack, j.start.Place),
			"pieces of one JVM's log are out of order here, as when rotated files are joined by name (cat gc.log*, grep -H), "+
				"so its figures are split or untimed, and nothing is judged; give the files themselves, or their directory")
	case j.activity.restarts > 0 && !j.Repeats.HasTwoOutputs():
		warnings.Add(warn.Gap, j.activity.firstRestart, "a worker starts again without having stopped, so a line is missing")
	}
}
