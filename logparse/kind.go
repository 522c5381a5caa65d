package logparse

// Kind says what an event reports. JDK releases word the same report in different ways, so several message formats
// can share a kind. docs/wordings.csv lists each format with its kind and its fields.
type Kind uint8

// The kinds of event. Their order means nothing, but a new one goes last, so that the released values stay the same.
const (
	// One refinement worker, JDK 9 to 25.

	KindActivated   Kind = iota + 1 // It was woken.
	KindResumed                     // It went on after a safepoint (from JDK 20).
	KindDeactivated                 // It went back to sleep. The line has its work since it was woken or resumed.
	KindPaused                      // It stopped for a safepoint (from JDK 20). The line has its work too.
	KindStopping                    // It ended, because the JVM is exiting.

	// The JVM's own totals since the last young or mixed pause, from JDK 15.

	KindMutatorStats    // What application threads refined and dirtied.
	KindConcurrentStats // What the workers refined.
	KindTotalStats      // Those two added up.
	KindRefinementRate  // The rate of that total.
	KindDirtyingRate    // How fast the application dirtied cards.

	// The controller, which decides how many workers run.

	KindWanted             // How many workers it wants now (from JDK 20).
	KindInitialZones       // The backlogs at which workers start, as the JVM first sets them (up to JDK 19).
	KindZones              // Those backlogs as a pause has updated them.
	KindCardCost           // What pending cards cost in a pause, and G1's budget for them.
	KindHotCardsOverBudget // The hot card cache alone took longer than that budget (up to JDK 20).
	KindTarget             // The backlog that it wants the next pause to find (from JDK 20).
	KindThreadFailed       // The JVM could not start a refinement thread.

	// Sweeps of the card table, from JDK 26.

	KindSweepStepStart   // A cycle of refinement, or one of its steps, began. The text is its name.
	KindSweepStep        // It ended.
	KindSweepWorkers     // How many workers a sweep uses.
	KindSweep            // What a sweep found, and how long it took.
	KindSweepStats       // The workers' time in a sweep.
	KindSweepInterrupted // A pause cut a sweep short.
	KindSweepAborted     // The control thread gave up a cycle, because of a pause.
	KindSweepYield       // A sweep stopped for a safepoint, and went on.
	KindAdjustOnly       // The control thread woke only to take a decision.
	KindControlState     // The control thread woke, or went to sleep.

	// The header that a JVM writes as it starts.

	KindCollector         // The text is the collector's name, such as G1.
	KindCardSize          // A card's size in bytes.
	KindRegionSize        // A region's size in megabytes (up to JDK 14).
	KindVersion           // The text is the JVM's version.
	KindCPUs              // The machine's CPUs, and how many of them the JVM may use.
	KindParallelWorkers   // How many GC threads a pause may use.
	KindRefinementWorkers // How many refinement workers there may be.

	// Pauses.

	KindPauseStart // A pause began. The text is its title; see [PauseKindOf].
	KindPause      // A pause ended. The line has its title, its length and the heap's size.
	KindPhase      // One of the few phase rows on cards that the events command prints; see [Event.Phase].

	// Notices about the input; see [Kind.IsNotice].

	KindRecordedFact // A "name=value" that "g1refine record" added to the log.
	KindGap          // Lines were lost at this point.
	KindUnrecognized // A line that is tagged refine, but fits no known format.
	KindTruncated    // A last line that may have been cut short, and was left out.
	KindLineTooLong  // A line that is too long to read, and was skipped.
	KindText         // Text that is not from the JVM's log, such as a test harness's.

	// Details of a pause; see [Kind.IsDetail].

	KindPauseCPU         // The process's CPU time during the pause, in FieldUserS and FieldSystemS.
	KindPauseWorkers     // A task uses FieldThreads of FieldMaxThreads GC threads. The text names the task.
	KindPhaseTime        // The time of [Event.Phase], in FieldDurationMs. A phase that was skipped has none.
	KindPhaseCount       // A count of the last timed phase, in FieldSum. [Event.Phase] says what is counted.
	KindToSpaceExhausted // The heap had no room for the objects to be copied (up to JDK 20).

	// Details from a remembered-set summary.

	KindSummaryTitle         // Its first line. The text is Cumulative, Before GC or After GC.
	kindSummaryCards         // The cards that workers and application threads refined.
	KindSummaryTotal         // Their work in FieldRefinedBuffers or FieldRefined.
	KindSummaryMutatorShare  // The application threads' part of that work, in FieldSum and in the same unit.
	KindWorkerTimesHeading   // The next KindThreadTimes is that of the workers.
	KindSamplingTimesHeading // The next KindThreadTimes is that of another thread.
	KindControlTime          // The control thread's CPU time, in FieldCPUSeconds.
	KindThreadTimes          // The CPU time of each thread, in [Event.ThreadTimes].

	// Details of the JVM's set-up. In those about an option, the text is the option's name.

	KindHeapCapacity     // A size of the heap, in [Event.Capacity]. The text is Min, Initial or Max.
	KindObsoleteOption   // The JVM ignores an option.
	kindDeprecatedOption // It will do so in a later release.
	kindUnknownOption    // It refuses to start with an option.

	// Details that "g1refine record" sampled, as totals since the thread or the process began.

	KindThreadSample  // A refinement thread's FieldCPUMs and FieldWaitMs. The text is its name.
	KindProcessSample // The process's CPU time, its CPUs, and how long a quota held it back.

	// Later additions.

	KindMetaspaceUsage  // A detail that the JVM logs as it exits, which shows where a log of pauses alone ends.
	KindUnreadablePause // A notice of a line that looks like the end of a pause, but fits no format.
	KindPreTouch        // A detail whose text, Enabled or Disabled, is the state of -XX:+AlwaysPreTouch.
	KindHeapRegionSize  // A detail with a region's size in [Event.Capacity] (from JDK 15).
	KindCoarsenings     // A detail with the remembered-set summary's count of coarsenings, in FieldSum.
)

// kindNames has an entry for every byte, so that a lookup needs no bounds check.
var kindNames = [256]string{
	KindActivated:            "activated",
	KindResumed:              "resumed",
	KindDeactivated:          "deactivated",
	KindPaused:               "paused",
	KindStopping:             "stopping",
	KindMutatorStats:         "mutator_stats",
	KindConcurrentStats:      "concurrent_stats",
	KindTotalStats:           "total_stats",
	KindRefinementRate:       "refinement_rate",
	KindDirtyingRate:         "dirtying_rate",
	KindWanted:               "wanted",
	KindInitialZones:         "initial_zones",
	KindZones:                "zones",
	KindCardCost:             "card_cost",
	KindHotCardsOverBudget:   "hot_cards_over_budget",
	KindTarget:               "target",
	KindThreadFailed:         "thread_failed",
	KindSweepStepStart:       "sweep_step_start",
	KindSweepStep:            "sweep_step",
	KindSweepWorkers:         "sweep_workers",
	KindSweep:                "sweep",
	KindSweepStats:           "sweep_stats",
	KindSweepInterrupted:     "sweep_interrupted",
	KindSweepAborted:         "sweep_aborted",
	KindSweepYield:           "sweep_yield",
	KindAdjustOnly:           "adjust_only",
	KindControlState:         "control_state",
	KindCollector:            "collector",
	KindCardSize:             "card_size",
	KindRegionSize:           "region_size",
	KindVersion:              "version",
	KindCPUs:                 "cpus",
	KindParallelWorkers:      "parallel_workers",
	KindRefinementWorkers:    "refinement_workers",
	KindPauseStart:           "pause_start",
	KindPause:                "pause",
	KindPhase:                "phase",
	KindRecordedFact:         "recorded_fact",
	KindGap:                  "gap",
	KindUnrecognized:         "unrecognized",
	KindTruncated:            "truncated",
	KindLineTooLong:          "line_too_long",
	KindText:                 "text",
	KindPauseCPU:             "pause_cpu",
	KindPauseWorkers:         "pause_workers",
	KindPhaseTime:            "phase_time",
	KindPhaseCount:           "phase_count",
	KindToSpaceExhausted:     "to_space_exhausted",
	KindSummaryTitle:         "summary_title",
	kindSummaryCards:         "summary_cards",
	KindSummaryTotal:         "summary_total",
	KindSummaryMutatorShare:  "summary_mutator_share",
	KindWorkerTimesHeading:   "worker_times_heading",
	KindSamplingTimesHeading: "sampling_times_heading",
	KindControlTime:          "control_time",
	KindThreadTimes:          "thread_times",
	KindHeapCapacity:         "heap_capacity",
	KindObsoleteOption:       "obsolete_option",
	kindDeprecatedOption:     "deprecated_option",
	kindUnknownOption:        "unknown_option",
	KindThreadSample:         "thread_sample",
	KindProcessSample:        "process_sample",
	KindMetaspaceUsage:       "metaspace_usage",
	KindUnreadablePause:      "unreadable_pause",
	KindPreTouch:             "pre_touch",
	KindHeapRegionSize:       "heap_region_size",
	KindCoarsenings:          "coarsenings",
}

// String returns the name that the events command prints.
func (k Kind) String() string { return kindNames[k] }

// OpensLog reports whether an event of this kind can be the first that a JVM logs. Each such kind is logged once,
// before any refinement.
func (k Kind) OpensLog() bool {
	return k == KindCollector || k == KindCardSize || k == KindRegionSize || k == KindInitialZones
}

// IsNotice reports whether the kind says something about the input, and is not a message of the collector.
func (k Kind) IsNotice() bool {
	switch k {
	case KindRecordedFact, KindGap, KindUnrecognized, KindTruncated, KindLineTooLong, KindText, KindUnreadablePause:
		return true
	default:
		return false
	}
}

// IsDetail reports whether the kind only adds detail to a run. Such a line is not used to tell one JVM from another,
// and the events command leaves it out.
func (k Kind) IsDetail() bool { return isDetailKind[k] }

var isDetailKind = func() [256]bool {
	var isDetail [256]bool
	for _, w := range detailFormats {
		isDetail[w.kind] = true
	}
	return isDetail
}()
