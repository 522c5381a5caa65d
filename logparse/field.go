package logparse

// Field names a number that an event may carry.
type Field uint8

// Whole-number fields, read with [Event.Count], then decimal ones, read with
// [Event.Decimal]. The numbers are not stable; the names from String are.
const (
	FieldWorker               Field = iota // the refinement thread's id
	FieldThreshold                         // the backlog at which this worker switches on or off
	FieldPending                           // the backlog: cards, or buffers up to JDK 13
	FieldRefined                           // cards refined in this span, interval or sweep
	FieldRefinedBuffers                    // buffers refined in this span
	FieldLifetimeRefined                   // the worker's running total, never to be summed
	FieldPrecleaned                        // the part of the refined cards that needed no scan
	FieldDirtied                           // cards dirtied
	FieldFromGC                            // pending cards that a pause made
	FieldPredicted                         // the backlog expected at the next pause
	FieldTarget                            // the backlog aimed for; absent before there is one
	FieldThreadBuffered                    // cards expected in threads' own buffers
	FieldMinimum                           // the fewest cards from which a target is computed
	FieldHotCards                          // cards in the hot card cache
	FieldGreen                             // the backlog under which nothing refines
	FieldYellow                            // the backlog at which every worker runs
	FieldRed                               // the backlog over which application threads refine
	FieldMinYellowSize                     // the least width of the yellow zone
	FieldThreads                           // threads wanted or used
	FieldMaxThreads                        // threads there may be
	FieldScanned                           // cards a sweep looked at
	FieldClean                             // scanned cards that were clean
	FieldNotParsable                       // cards a sweep had to leave
	FieldToCollectionSet                   // cards found to point into the collection set
	FieldStillToCollectionSet              // cards already known to
	FieldNoCrossRegion                     // cards with no reference to another region
	FieldCPUs                              // CPUs in the machine
	FieldAvailableCPUs                     // CPUs the JVM may use
	FieldSize                              // a card's size in bytes, or a region's in megabytes
	FieldLost                              // lines known to be missing
	FieldHeapBeforeMB                      // heap in use before a pause
	FieldHeapAfterMB                       // and after it
	FieldHeapMB                            // the heap's capacity
	FieldExceeded                          // 1 if the JVM says the cost exceeded the budget
	FieldAdjustmentNeeded                  // 1 or 0
	FieldWaitForHeapLock                   // 1 or 0

	FieldRate                  // cards/ms
	FieldPredictedRate         // the controller's forecast of the refinement rate
	FieldPredictedDirtyingRate // its forecast of the dirtying rate
	FieldDurationMs            // how long it took
	FieldUntilGCMs             // predicted time to the next pause
	FieldCostMs                // what cards cost in a pause
	FieldBudgetMs              // what they may cost
	FieldHotCardsMs            // what the hot card cache cost
	FieldPreSweepMs            // time before the sweep proper
	FieldCardRefineMs          // thread time spent on dirty cards
	FieldYieldMs               // time given up to safepoints

	// Fields that only details have. The first two are whole numbers.

	FieldSum         // a count over all workers
	FieldThreadID    // the system's id of a thread
	FieldUserS       // a pause's CPU time in user mode
	FieldSystemS     // and in the kernel
	FieldRealS       // its elapsed time
	FieldCPUSeconds  // a thread's CPU time in seconds
	FieldCPUMs       // a thread's or process's CPU time
	FieldWaitMs      // a thread's time waiting for a CPU
	FieldPauseCPUMs  // CPU time of the threads that work in pauses
	FieldPauseWaitMs // and their time waiting for a CPU
	FieldThrottledMs // time for which a cgroup's quota stopped the process
	FieldUsableCPUs  // CPUs that affinity and quota leave the process

	// fieldUnit is a size's unit, as a power of 1024.
	fieldUnit
	// fieldText locates an event's text; it is no number to callers.
	fieldText
	fieldCount
)

var fieldNames = [fieldCount]string{
	FieldWorker:                "worker",
	FieldThreshold:             "threshold",
	FieldPending:               "pending",
	FieldRefined:               "refined_cards",
	FieldRefinedBuffers:        "refined_buffers",
	FieldLifetimeRefined:       "lifetime_refined_cards",
	FieldPrecleaned:            "precleaned_cards",
	FieldDirtied:               "dirtied_cards",
	FieldFromGC:                "gc_cards",
	FieldPredicted:             "predicted_cards",
	FieldTarget:                "target_cards",
	FieldThreadBuffered:        "thread_buffer_cards",
	FieldMinimum:               "minimum_cards",
	FieldHotCards:              "hot_cards",
	FieldGreen:                 "green",
	FieldYellow:                "yellow",
	FieldRed:                   "red",
	FieldMinYellowSize:         "min_yellow_size",
	FieldThreads:               "threads",
	FieldMaxThreads:            "max_threads",
	FieldScanned:               "scanned_cards",
	FieldClean:                 "clean_cards",
	FieldNotParsable:           "not_parsable_cards",
	FieldToCollectionSet:       "refers_to_cset_cards",
	FieldStillToCollectionSet:  "still_refers_to_cset_cards",
	FieldNoCrossRegion:         "no_cross_region_cards",
	FieldCPUs:                  "cpus",
	FieldAvailableCPUs:         "available_cpus",
	FieldSize:                  "size",
	FieldLost:                  "lost_lines",
	FieldHeapBeforeMB:          "heap_before_mb",
	FieldHeapAfterMB:           "heap_after_mb",
	FieldHeapMB:                "heap_mb",
	FieldExceeded:              "exceeded_goal",
	FieldAdjustmentNeeded:      "adjustment_needed",
	FieldWaitForHeapLock:       "wait_for_heap_lock",
	FieldRate:                  "rate",
	FieldPredictedRate:         "predicted_rate",
	FieldPredictedDirtyingRate: "predicted_dirtying_rate",
	FieldDurationMs:            "duration_ms",
	FieldUntilGCMs:             "until_gc_ms",
	FieldCostMs:                "cost_ms",
	FieldBudgetMs:              "budget_ms",
	FieldHotCardsMs:            "hot_cards_ms",
	FieldPreSweepMs:            "pre_sweep_ms",
	FieldCardRefineMs:          "card_refine_ms",
	FieldYieldMs:               "yield_ms",
	FieldSum:                   "sum",
	FieldThreadID:              "thread_id",
	FieldUserS:                 "user_s",
	FieldSystemS:               "system_s",
	FieldRealS:                 "real_s",
	FieldCPUSeconds:            "cpu_s",
	FieldCPUMs:                 "cpu_ms",
	FieldWaitMs:                "wait_ms",
	FieldPauseCPUMs:            "pause_cpu_ms",
	FieldPauseWaitMs:           "pause_wait_ms",
	FieldThrottledMs:           "throttled_ms",
	FieldUsableCPUs:            "usable_cpus",
	fieldUnit:                  "unit",
	fieldText:                  "text",
}

// String returns the name that the events command prints.
func (f Field) String() string {
	if f >= fieldCount {
		return ""
	}
	return fieldNames[f]
}

// IsDecimal reports whether the field is read with [Event.Decimal].
func (f Field) IsDecimal() bool {
	return f >= FieldRate && f <= FieldYieldMs || f >= FieldUserS && f <= FieldUsableCPUs
}

// listedFields is how many fields [Fields] returns.
const listedFields = FieldSum

// Fields returns the fields that the events command prints, in the order of their
// declaration: all but those that only details have.
func Fields() []Field {
	fields := make([]Field, listedFields)
	for i := range fields {
		fields[i] = Field(i)
	}
	return fields
}
