package logparse

// Kind says what an event reports. Several wordings may share a kind.
type Kind uint8

// Kinds of event. A new one goes last, so that released values stay; their order means nothing.
const (
	// One refinement thread, JDK 9 to 25.
	KindActivated Kind = iota + 1
	KindResumed
	KindDeactivated
	KindPaused
	KindStopping

	// The JVM's own totals.
	KindMutatorStats
	KindConcurrentStats
	KindTotalStats
	KindRefinementRate
	KindDirtyingRate

	// The controller.
	KindWanted
	KindInitialZones
	KindZones
	KindCardCost
	KindHotCardsOverBudget
	KindTarget
	KindThreadFailed

	// Sweeps, from JDK 26.
	KindSweepStepStart
	KindSweepStep
	KindSweepWorkers
	KindSweep
	KindSweepStats
	KindSweepInterrupted
	KindSweepAborted
	KindSweepYield
	KindAdjustOnly
	KindControlState

	// The header that a JVM writes as it starts.
	KindCollector
	KindCardSize
	KindRegionSize
	KindVersion
	KindCPUs
	KindParallelWorkers
	KindRefinementWorkers

	// Pauses.
	KindPauseStart
	KindPause
	KindPhase

	// KindRecordedFact is a "name=value" note that g1refine record added to a log.
	KindRecordedFact
	// KindGap says that lines were lost at this point.
	KindGap
	// KindUnrecognized is a line tagged refine that fits no known wording.
	KindUnrecognized
	// KindTruncated is a last line that may have been cut, and was left out.
	KindTruncated
	// KindLineTooLong is a line over maxLineLength, which was skipped.
	KindLineTooLong
	// KindText is text that is not from the JVM's log, such as a test harness's.
	KindText

	// Details: what explains a pause, a thread's CPU time or the JVM's options.

	KindPauseCPU     // FieldUserS, FieldSystemS, fieldRealS
	KindPauseWorkers // FieldThreads of FieldMaxThreads; the text is their task
	KindPhaseTime    // [Event.Phase]; FieldDurationMs is its time, or its workers' mean, and absent if skipped
	KindPhaseCount   // [Event.Phase]; FieldSum, absent if skipped, belongs to the last timed phase
	KindToSpaceExhausted

	KindSummaryTitle        // of a remembered-set summary; the text is Cumulative, Before GC or After GC
	kindSummaryCards        // FieldRefined, by workers and mutators
	KindSummaryTotal        // FieldRefinedBuffers or FieldRefined, by workers and mutators
	KindSummaryMutatorShare // FieldSum is the mutators' part of the total, in its unit
	KindWorkerTimesHeading
	KindSamplingTimesHeading
	KindControlTime // FieldCPUSeconds
	KindThreadTimes // [Event.ThreadTimes] of the threads that the last heading named

	KindHeapCapacity // [Event.Capacity]; the text is Min, Initial or Max

	// The JVM's complaints about an option, whose name is the text.

	KindObsoleteOption
	kindDeprecatedOption
	kindUnknownOption

	// What g1refine record sampled, as totals since the thread or process began.

	KindThreadSample  // FieldThreadID, FieldCPUMs, FieldWaitMs; the text is the thread's name
	KindProcessSample // FieldCPUMs, FieldPauseCPUMs, fieldPauseWaitMs, FieldThrottledMs, FieldUsableCPUs; under a quota, its periods

	// KindMetaspaceUsage is printed as the JVM exits, and so gives a log of pauses its end.
	KindMetaspaceUsage

	// KindUnreadablePause is a line that looks like a pause's last, but fits no wording.
	KindUnreadablePause

	// KindPreTouch says whether the JVM touched every page of its heap as it committed it: its text is Enabled or
	// Disabled.
	KindPreTouch
	// KindHeapRegionSize has the size of a region in [Event.Capacity]. Before JDK 15 that is a [KindRegionSize].
	KindHeapRegionSize
	// KindCoarsenings has in FieldSum how often a remembered set gave up tracking a region's cards one by one.
	KindCoarsenings
)

var kindNames = [256]string{
	KindActivated: "activated", KindResumed: "resumed", KindDeactivated: "deactivated",
	KindPaused: "paused", KindStopping: "stopping",

	KindMutatorStats: "mutator_stats", KindConcurrentStats: "concurrent_stats", KindTotalStats: "total_stats",
	KindRefinementRate: "refinement_rate", KindDirtyingRate: "dirtying_rate",

	KindWanted: "wanted", KindInitialZones: "initial_zones", KindZones: "zones", KindCardCost: "card_cost",
	KindHotCardsOverBudget: "hot_cards_over_budget", KindTarget: "target", KindThreadFailed: "thread_failed",

	KindSweepStepStart: "sweep_step_start", KindSweepStep: "sweep_step", KindSweepWorkers: "sweep_workers",
	KindSweep: "sweep", KindSweepStats: "sweep_stats", KindSweepInterrupted: "sweep_interrupted",
	KindSweepAborted: "sweep_aborted", KindSweepYield: "sweep_yield", KindAdjustOnly: "adjust_only",
	KindControlState: "control_state",

	KindCollector: "collector", KindCardSize: "card_size", KindRegionSize: "region_size", KindVersion: "version",
	KindCPUs: "cpus", KindParallelWorkers: "parallel_workers", KindRefinementWorkers: "refinement_workers",

	KindPauseStart: "pause_start", KindPause: "pause", KindPhase: "phase",

	KindPauseCPU: "pause_cpu", KindPauseWorkers: "pause_workers", KindPhaseTime: "phase_time",
	KindPhaseCount: "phase_count", KindToSpaceExhausted: "to_space_exhausted",

	KindSummaryTitle: "summary_title", kindSummaryCards: "summary_cards", KindSummaryTotal: "summary_total",
	KindSummaryMutatorShare: "summary_mutator_share", KindWorkerTimesHeading: "worker_times_heading",
	KindSamplingTimesHeading: "sampling_times_heading", KindControlTime: "control_time", KindThreadTimes: "thread_times",

	KindHeapCapacity: "heap_capacity", KindObsoleteOption: "obsolete_option", kindDeprecatedOption: "deprecated_option",
	kindUnknownOption: "unknown_option", KindThreadSample: "thread_sample", KindProcessSample: "process_sample",
	KindMetaspaceUsage: "metaspace_usage", KindPreTouch: "pre_touch", KindHeapRegionSize: "heap_region_size",
	KindCoarsenings: "coarsenings",

	KindRecordedFact: "recorded_fact", KindGap: "gap", KindUnrecognized: "unrecognized",
	KindTruncated: "truncated", KindLineTooLong: "line_too_long", KindText: "text", KindUnreadablePause: "unreadable_pause",
}

// String returns the name that the events command prints.
func (k Kind) String() string { return kindNames[k] }

// OpensLog reports whether a JVM's first event can be of this kind. Each such
// kind is logged once, before any refinement.
func (k Kind) OpensLog() bool {
	return k == KindCollector || k == KindCardSize || k == KindRegionSize || k == KindInitialZones
}

// IsNotice reports whether the kind is about the input, not a message of the collector's.
func (k Kind) IsNotice() bool {
	switch k {
	case KindRecordedFact, KindGap, KindUnrecognized, KindTruncated, KindLineTooLong, KindText, KindUnreadablePause:
		return true
	default:
		return false
	}
}

// IsDetail reports whether the kind only adds detail to a run: it does not tell
// JVMs apart, and the events command leaves it out.
func (k Kind) IsDetail() bool { return detailKinds[k] }

var detailKinds = func() (set [256]bool) {
	for _, r := range detailWordings {
		set[r.kind] = true
	}
	return set
}()
