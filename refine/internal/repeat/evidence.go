package repeat

import "github.com/g1refine/g1refine/logparse"

// Points for a line that is like an earlier one. Two JVMs can log the same first lines at the
// same uptimes, and one JVM the same few lines within a millisecond, but neither reaches proof.
const (
	measuredPoints = 4 // a rate or a duration, to several digits
	distinctPoints = 1 // the first at its time; or, without a clock, one that was seen only once
	proof          = 12
)

func isMeasured(e *logparse.Event) bool {
	rate, _ := e.Decimal(logparse.FieldRate)
	ms, _ := e.Decimal(logparse.FieldDurationMs)
	return rate > 0 || ms >= 1
}

// isUnique reports whether a JVM logs such a line once at most, at any one time.
func isUnique(e *logparse.Event) bool {
	_, clock := e.Time()
	if clock == logparse.ClockNanos || clock == logparse.ClockUptimeNanos || isMeasured(e) {
		return true
	}
	switch e.Kind {
	case logparse.KindPause, logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindTotalStats,
		logparse.KindSweepStats, logparse.KindRefinementRate, logparse.KindDirtyingRate,
		logparse.KindCardCost, logparse.KindZones, logparse.KindTarget:
		return hasGCID(e)
	case logparse.KindPhaseTime:
		return hasGCID(e) && e.Phase().IsTopLevel()
	case logparse.KindWanted:
		untilGC, _ := e.Decimal(logparse.FieldUntilGCMs)
		return untilGC > 0 && clock != logparse.ClockNone
	default:
		return false
	}
}

// isSpecific reports whether a JVM could log the line twice in a millisecond, but hardly ever does.
// A worker often does so with a span of a few buffers.
func isSpecific(e *logparse.Event) bool {
	const tooManyToRefineTwice = 4096
	cards, _ := e.Count(logparse.FieldRefined)
	ms, _ := e.Decimal(logparse.FieldDurationMs)
	return cards >= tooManyToRefineTwice || e.Kind == logparse.KindSweepWorkers || e.Kind == logparse.KindSweepStep && ms > 0
}

func hasGCID(e *logparse.Event) bool {
	_, ok := e.GCID()
	return ok
}
