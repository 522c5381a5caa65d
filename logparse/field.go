package logparse

// Field names a number that an event may carry.
type Field uint8

// The fields. The comment beside each says what it holds. A new one goes last, so that released
// values stay.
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
	FieldMaxThreads                        // the most threads that may be used
	FieldScanned                           // cards a sweep looked at
	FieldClean                             // scanned cards that were clean
	FieldNotParsable                       // cards a sweep had to leave
	FieldToCollectionSet                   // cards found to point into the collection set
	FieldStillToCollectionSet              // cards already known to point there
	FieldNoCrossRegion                     // cards with no reference to another region
	FieldCPUs                              // CPUs in the machine
	FieldAvailableCPUs                     // CPUs the JVM may use
	FieldSize                              // a card's size in bytes, or a region's in megabytes
	FieldLost                              // lines known to be missing
	FieldHeapBeforeMB                      // heap in use before a pause
	FieldHeapAfterMB                       // heap in use after a pause
	FieldHeapMB                            // the heap's capacity
	FieldExceeded                          // 1 if the JVM says the cost exceeded the budget
	FieldAdjustmentNeeded                  // 1 if the controller is due to adjust the threads
	FieldWaitForHeapLock                   // 1 if the controller waits for the heap's lock

	FieldRate                  // cards/ms
	FieldPredictedRate         // the controller's forecast of the refinement rate
	FieldPredictedDirtyingRate // the controller's forecast of the dirtying rate
	FieldDurationMs            // how long a pause, phase, sweep or interval took
	FieldUntilGCMs             // predicted time to the next pause
	FieldCostMs                // what pending cards cost in a pause
	FieldBudgetMs              // what pending cards may cost in a pause
	FieldHotCardsMs            // what the hot card cache cost
	FieldPreSweepMs            // time before the sweep proper
	FieldCardRefineMs          // thread time spent on dirty cards
	FieldYieldMs               // time given up to safepoints

	// The fields from here on are details, which the events command leaves out.

	FieldSum              // a count over all workers
	FieldThreadID         // the system's id of a thread
	FieldUserS            // a pause's CPU time in user mode
	FieldSystemS          // a pause's CPU time in the kernel
	fieldRealS            // a pause's elapsed time
	FieldCPUSeconds       // a thread's CPU time in seconds
	FieldCPUMs            // a thread's or process's CPU time
	FieldWaitMs           // a thread's time waiting for a CPU
	FieldPauseCPUMs       // CPU time of the threads that work in pauses
	fieldPauseWaitMs      // time that those threads waited for a CPU
	FieldThrottledMs      // time for which a cgroup's quota stopped the process, summed over CPUs
	FieldUsableCPUs       // CPUs that affinity and quota leave the process
	FieldPeriods          // periods of a CPU quota in which the process ran
	FieldThrottledPeriods // periods in which the process used its quota up

	FieldMaxMs // the slowest GC thread's time in a phase
	FieldSumMs // all GC threads' times in a phase, added up

	// fieldUnit is a size's unit, as a power of 1024.
	fieldUnit
	// fieldText is the slot of an event's text, which callers do not see as a field.
	fieldText
	fieldCount

	// notKept stands for the field of a value that is read and thrown away.
	notKept = fieldCount
)

type fieldInfo struct {
	name      string
	isDecimal bool
	isDetail  bool
}

var fieldTable = [256]fieldInfo{
	FieldWorker:                {name: "worker"},
	FieldThreshold:             {name: "threshold"},
	FieldPending:               {name: "pending"},
	FieldRefined:               {name: "refined_cards"},
	FieldRefinedBuffers:        {name: "refined_buffers"},
	FieldLifetimeRefined:       {name: "lifetime_refined_cards"},
	FieldPrecleaned:            {name: "precleaned_cards"},
	FieldDirtied:               {name: "dirtied_cards"},
	FieldFromGC:                {name: "gc_cards"},
	FieldPredicted:             {name: "predicted_cards"},
	FieldTarget:                {name: "target_cards"},
	FieldThreadBuffered:        {name: "thread_buffer_cards"},
	FieldMinimum:               {name: "minimum_cards"},
	FieldHotCards:              {name: "hot_cards"},
	FieldGreen:                 {name: "green"},
	FieldYellow:                {name: "yellow"},
	FieldRed:                   {name: "red"},
	FieldMinYellowSize:         {name: "min_yellow_size"},
	FieldThreads:               {name: "threads"},
	FieldMaxThreads:            {name: "max_threads"},
	FieldScanned:               {name: "scanned_cards"},
	FieldClean:                 {name: "clean_cards"},
	FieldNotParsable:           {name: "not_parsable_cards"},
	FieldToCollectionSet:       {name: "refers_to_cset_cards"},
	FieldStillToCollectionSet:  {name: "still_refers_to_cset_cards"},
	FieldNoCrossRegion:         {name: "no_cross_region_cards"},
	FieldCPUs:                  {name: "cpus"},
	FieldAvailableCPUs:         {name: "available_cpus"},
	FieldSize:                  {name: "size"},
	FieldLost:                  {name: "lost_lines"},
	FieldHeapBeforeMB:          {name: "heap_before_mb"},
	FieldHeapAfterMB:           {name: "heap_after_mb"},
	FieldHeapMB:                {name: "heap_mb"},
	FieldExceeded:              {name: "exceeded_goal"},
	FieldAdjustmentNeeded:      {name: "adjustment_needed"},
	FieldWaitForHeapLock:       {name: "wait_for_heap_lock"},
	FieldRate:                  {name: "rate", isDecimal: true},
	FieldPredictedRate:         {name: "predicted_rate", isDecimal: true},
	FieldPredictedDirtyingRate: {name: "predicted_dirtying_rate", isDecimal: true},
	FieldDurationMs:            {name: "duration_ms", isDecimal: true},
	FieldUntilGCMs:             {name: "until_gc_ms", isDecimal: true},
	FieldCostMs:                {name: "cost_ms", isDecimal: true},
	FieldBudgetMs:              {name: "budget_ms", isDecimal: true},
	FieldHotCardsMs:            {name: "hot_cards_ms", isDecimal: true},
	FieldPreSweepMs:            {name: "pre_sweep_ms", isDecimal: true},
	FieldCardRefineMs:          {name: "card_refine_ms", isDecimal: true},
	FieldYieldMs:               {name: "yield_ms", isDecimal: true},
	FieldSum:                   {name: "sum", isDetail: true},
	FieldThreadID:              {name: "thread_id", isDetail: true},
	FieldUserS:                 {name: "user_s", isDecimal: true, isDetail: true},
	FieldSystemS:               {name: "system_s", isDecimal: true, isDetail: true},
	fieldRealS:                 {name: "real_s", isDecimal: true, isDetail: true},
	FieldCPUSeconds:            {name: "cpu_s", isDecimal: true, isDetail: true},
	FieldCPUMs:                 {name: "cpu_ms", isDecimal: true, isDetail: true},
	FieldWaitMs:                {name: "wait_ms", isDecimal: true, isDetail: true},
	FieldPauseCPUMs:            {name: "pause_cpu_ms", isDecimal: true, isDetail: true},
	fieldPauseWaitMs:           {name: "pause_wait_ms", isDecimal: true, isDetail: true},
	FieldThrottledMs:           {name: "throttled_ms", isDecimal: true, isDetail: true},
	FieldUsableCPUs:            {name: "usable_cpus", isDecimal: true, isDetail: true},
	FieldPeriods:               {name: "periods", isDetail: true},
	FieldThrottledPeriods:      {name: "throttled_periods", isDetail: true},
	FieldMaxMs:                 {name: "max_ms", isDecimal: true, isDetail: true},
	FieldSumMs:                 {name: "sum_ms", isDecimal: true, isDetail: true},
	fieldUnit:                  {name: "unit", isDetail: true},
	fieldText:                  {name: "text", isDetail: true},
}

// String returns the name that the events command prints.
func (f Field) String() string { return fieldTable[f].name }

// IsDecimal reports whether the field can have a fraction.
func (f Field) IsDecimal() bool {
	// No field before FieldRate is decimal. Saying so lets the compiler skip the table for those.
	return f >= FieldRate && fieldTable[f].isDecimal
}

// IsDetail reports whether the field only adds detail to a run. The events command leaves it out.
func (f Field) IsDetail() bool { return fieldTable[f].isDetail }

// Fields returns all fields, in the order of their declaration.
func Fields() []Field {
	var fields []Field
	for f := range fieldUnit {
		fields = append(fields, f)
	}
	return fields
}
