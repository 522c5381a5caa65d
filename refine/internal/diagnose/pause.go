package diagnose

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// This file decides why one pause took as long as it did. Its sentences are in words_pause.go.

// The ids of the causes that only a pause has.
const (
	fullGCID            = "full-gc"
	evacuationFailureID = "evacuation-failure"
	unevenWorkID        = "uneven-work"
	kernelTimeID        = "kernel-time"
	slowLoggingID       = "slow-logging"

	objectCopyID      = "object-copy"
	rootScanningID    = "root-scanning"
	referencesID      = "reference-processing"
	markingWaitID     = "marking-wait"
	classUnloadingID  = "class-unloading"
	finalizeMarkingID = "finalize-marking"
)

// work is a kind of work, other than cards, that a pause does.
type work struct {
	id string
	// phases are those that time it. They differ between JDK releases and between kinds of pause.
	phases []logparse.Phase
}

var kindsOfWork = []work{
	{objectCopyID, []logparse.Phase{logparse.PhaseObjectCopy, logparse.PhaseOptionalObjectCopy}},
	{rootScanningID, []logparse.Phase{
		logparse.PhaseExtRootScanning, logparse.PhaseCodeRootScanning, logparse.PhaseCodeRootScan,
		logparse.PhaseOptionalCodeRootScan,
	}},
	{referencesID, []logparse.Phase{
		logparse.PhaseReferenceProcessing, logparse.PhaseWeakProcessing,
		logparse.PhaseMarkingReferenceProcessing, logparse.PhaseMarkingWeakProcessing,
	}},
	{markingWaitID, []logparse.Phase{logparse.PhaseRootRegionScanWaiting}},
	{classUnloadingID, []logparse.Phase{logparse.PhaseClassUnloading}},
	{finalizeMarkingID, []logparse.Phase{logparse.PhaseFinalizeMarking}},
}

// reasonKind says what a [reason] is about, and so which sentence states it.
type reasonKind int

const (
	reasonFullGC            reasonKind = iota // the pause is a Full GC
	reasonMarking                             // it is a Remark or Cleanup pause whose phases are not logged
	reasonEvacuationFailure                   // objects could not be moved
	reasonWork                                // one of kindsOfWork took a large share of it
	reasonLateThread                          // one thread was late in a phase
	reasonTermination                         // threads waited for each other, and no one phase shows why
	reasonLongestPhase                        // nothing more specific is known than its longest phase
	reasonUnaccounted                         // its phases add up to less than half of it
	reasonCards                               // what cards took, whether much or little
	reasonCoarse                              // many of those cards came from coarse remembered sets
	reasonOverBudget                          // its dirty cards cost far more than their budget
	reasonCause                               // a cause from package causes holds
	reasonNoCause                             // the log shows no cause for their being over budget
	reasonKernelTime                          // most of its CPU time was the kernel's
	reasonSlowLogging                         // it waited for its own log lines
	reasonIdleThreads                         // its threads used little CPU, and the log cannot tell why
)

// reason is one thing that explains some of a pause's length.
type reason struct {
	kind reasonKind
	// ms is the time that it explains, which ranks it among the pause's other reasons.
	ms float64
	// ids are the causes that it names. There are none if it only describes the pause.
	ids []string
	// phase is set for reasonLateThread and reasonLongestPhase, and cause for reasonCause.
	phase record.PhaseTime
	cause *causes.Cause
}

// DescribePause returns all that is known of the pause that ends an interval, with the reasons for its length.
func DescribePause(iv *record.Interval) result.Pause {
	pause := iv.PauseFigures()
	pause.Causes = []string{}
	for _, r := range explainPause(iv) {
		pause.Causes = append(pause.Causes, r.ids...)
		pause.Reasons = append(pause.Reasons, reasonSentence(iv, &r))
	}
	if pause.Reasons == nil {
		pause.Reasons = []string{noReasonSentence}
	}
	return pause
}

// describeWorstPause is like [DescribePause], and adds what only the end of the run shows. Before JDK 14,
// coarsening is in the JVM's last summary alone. That is no evidence about this very pause, so it names no cause.
func (a *analysis) describeWorstPause(iv *record.Interval) result.Pause {
	pause := DescribePause(iv)
	coarsenings := calc.OrZero(a.run.Cost.Coarsenings)
	isOnlyInSummary := a.isBeforeJDK(14) && *coarsenings > 0 && a.areSetsCoarse(a.Steady)
	if isOnlyInSummary && slices.Contains(pause.Causes, rememberedSetsID) {
		pause.Reasons = append(pause.Reasons, coarseningsSentence(*coarsenings))
	}
	return pause
}

// explainPause returns the reasons for a pause's length, starting with the one that explains the most time.
func explainPause(iv *record.Interval) []reason {
	p := &iv.Pause
	work := slices.Concat(workReasons(p), cardReasons(iv))
	if !slices.ContainsFunc(work, func(r reason) bool { return isLarge(r.ms, p) }) {
		work = append(work, phaseReasons(p)...)
	}
	reasons := slices.Concat(kindReasons(p), systemReasons(iv), work)
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.ms, a.ms) })
	return reasons
}

// isLarge reports whether some time is a large enough share of a pause to be a reason for its length.
func isLarge(ms float64, p *record.Pause) bool { return ms > 0 && ms >= causes.LargeShare*p.Ms }

// kindReasons returns what follows from the kind of pause alone.
func kindReasons(p *record.Pause) []reason {
	isMarking := p.Kind == logparse.PauseRemark || p.Kind == logparse.PauseCleanup
	switch {
	case p.Kind == logparse.PauseFull:
		return []reason{{kind: reasonFullGC, ms: p.Ms, ids: []string{fullGCID}}}
	case isMarking && len(p.Phases.All()) == 0:
		return []reason{{kind: reasonMarking}}
	case p.FailedEvacuation:
		return []reason{{kind: reasonEvacuationFailure, ms: p.Ms, ids: []string{evacuationFailureID}}}
	default:
		return nil
	}
}

// workReasons returns the work, other than cards, that took a large share of a pause. A kind of work counts
// by the mean of the pause's threads or, if one thread held the others up in it, by that thread's time.
func workReasons(p *record.Pause) []reason {
	var reasons []reason
	late, hasLate := causes.LatePhase(p)
	lateIDs := []string{unevenWorkID}
	for _, w := range kindsOfWork {
		ms := p.Phases.Sum(w.phases...)
		switch {
		case hasLate && slices.Contains(w.phases, late.Phase):
			lateIDs = append(lateIDs, w.id)
		case isLarge(ms, p):
			reasons = append(reasons, reason{kind: reasonWork, ms: ms, ids: []string{w.id}})
		}
	}
	waitMs := causes.TerminationMs(p)
	switch {
	case hasLate:
		reasons = append(reasons, reason{kind: reasonLateThread, ms: late.MaxMs().Value, ids: lateIDs, phase: late})
	case isLarge(waitMs, p):
		reasons = append(reasons, reason{kind: reasonTermination, ms: waitMs, ids: []string{unevenWorkID}})
	}
	return reasons
}

// phaseReasons falls back on a pause's top-level phases, for a pause in which no known work took much time.
func phaseReasons(p *record.Pause) []reason {
	// JDK 14 can log a phase Other that is longer than the whole pause. Such a phase is ignored.
	const roundingMs = 0.1
	var longest record.PhaseTime
	var totalMs float64
	for _, t := range p.Phases.All() {
		if !t.Phase.IsTopLevel() || t.Ms() > p.Ms+roundingMs {
			continue
		}
		totalMs += t.Ms()
		if t.Ms() > longest.Ms() {
			longest = t
		}
	}
	unaccountedMs := p.Ms - totalMs
	if causes.IsLoggingSlow(p) {
		unaccountedMs -= p.LogDelayMs.Value
	}
	switch {
	case totalMs == 0:
		return nil
	case unaccountedMs > p.Ms/2:
		return []reason{{kind: reasonUnaccounted, ms: unaccountedMs}}
	case causes.IsLoggingSlow(p) && !isLarge(longest.Ms(), p):
		return nil
	default:
		return []reason{{kind: reasonLongestPhase, ms: longest.Ms(), phase: longest}}
	}
}

// cardTimes is the time that cards added to one pause.
type cardTimes struct {
	// allMs is unknown without phase rows.
	allMs calc.Optional[float64]
	// pendingMs is the time on dirty cards that were not yet refined.
	pendingMs calc.Optional[float64]
}

func cardTimesOf(c *record.Collection) cardTimes {
	return cardTimes{allMs: c.AllCardsMs, pendingMs: c.PendingWallMs.Or(c.PendingCardsMs)}
}

// rememberedMs returns the time on cards from remembered sets, or 0 if that is not known.
func (t cardTimes) rememberedMs() float64 {
	if !t.allMs.IsKnown || !t.pendingMs.IsKnown {
		return 0
	}
	return max(0, t.allMs.Value-t.pendingMs.Value)
}

// cardReasons says what cards took of a young or mixed pause and, if that is a large share, why.
// All of these reasons explain the same time, so that they stay together when reasons are sorted.
func cardReasons(iv *record.Interval) []reason {
	p, c := &iv.Pause, &iv.Collection
	times := cardTimesOf(c)
	known := times.allMs.Or(times.pendingMs)
	if !iv.HasCollection || !known.IsKnown {
		return nil
	}
	ms := known.Value
	reasons := []reason{{kind: reasonCards, ms: ms}}
	if isLarge(times.rememberedMs(), p) {
		reasons[0].ids = []string{rememberedSetsID}
		if c.CoarseShare() >= periods.LargeCoarseShare {
			reasons = append(reasons, reason{kind: reasonCoarse, ms: ms, ids: []string{coarseSetsID}})
		}
	}
	if !isLarge(times.pendingMs.Value, p) || !causes.IsFarOverBudget(c) && !c.IsDisabled {
		return reasons
	}

	if causes.IsFarOverBudget(c) {
		reasons = append(reasons, reason{kind: reasonOverBudget, ms: ms})
	}
	hasCause := false
	for _, cause := range causes.All {
		if !cause.Holds(iv) {
			continue
		}
		hasCause = true
		if cause != causes.CPUStarved { // systemReasons names that one, for a pause of any kind
			reasons = append(reasons, reason{kind: reasonCause, ms: ms, ids: []string{cause.ID}, cause: cause})
		}
	}
	if !hasCause {
		reasons = append(reasons, reason{kind: reasonNoCause, ms: ms})
	}
	return reasons
}

// systemReasons returns what the machine or the operating system did to slow a pause down.
func systemReasons(iv *record.Interval) []reason {
	p := &iv.Pause
	var reasons []reason
	if causes.IsMostlyKernelTime(p) {
		// The kernel's time is inside the phases, so it explains why they were long and comes before them.
		reasons = append(reasons, reason{kind: reasonKernelTime, ms: p.Ms, ids: []string{kernelTimeID}})
	}
	if causes.IsLoggingSlow(p) {
		reasons = append(reasons, reason{kind: reasonSlowLogging, ms: p.LogDelayMs.Value, ids: []string{slowLoggingID}})
	}
	if starved := causes.CPUStarved; starved.Holds(iv) {
		lostMs := p.Ms * causes.IdleShare(p)
		reasons = append(reasons, reason{kind: reasonCause, ms: lostMs, ids: []string{starved.ID}, cause: starved})
	}
	if causes.IsIdleForUnknownReason(p) {
		reasons = append(reasons, reason{kind: reasonIdleThreads})
	}
	return reasons
}
