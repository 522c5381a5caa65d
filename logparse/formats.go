package logparse

import "slices"

// This file and formats_details.go list every message that is read. [messageFormat] explains the syntax of a pattern.
// A test checks that each example fits its own pattern and no other, and writes docs/wordings.csv from the list.

// The tags that the JVM gives a message. They only document it: a line is recognised by its text, with or without tags.
const (
	tagsRefine = "gc,refine"
	tagsStats  = "gc,refine,stats"
	tagsErgo   = "gc,ergo,refine"
	tagsInit   = "gc,init"
	tagsPhases = "gc,phases"
)

// Pieces that several patterns share.
const (
	sweepSteps = "{text:Cycle|Global Card Table Swap|Java Thread CT swap|GC Thread CT swap|" +
		"Snapshot Heap|Table Step|Complete Work}"
	sweepCounts = " (scanned {scanned_cards} clean {clean_cards} ({_}%) not_clean {refined_cards} ({_}%) " +
		"not_parsable {not_parsable_cards} refers_to_cset {refers_to_cset_cards} ({_}%) " +
		"still_refers_to_cset {still_refers_to_cset_cards} ({_}%) " +
		"no_cross_region {no_cross_region_cards} pending {pending})"
	sweepCountsExample = " (scanned 356352 clean 350178 (98.27%) not_clean 6174 (1.73%) not_parsable 0 " +
		"refers_to_cset 0 (0.00%) still_refers_to_cset 25 (0.40%) no_cross_region 6149 pending 6149)"
	statsCounts = " refinement: {duration_ms}ms, refined: {refined_cards}, precleaned: {precleaned_cards}, " +
		"dirtied: {dirtied_cards}"
	hotCardsLead = "Adjust concurrent refinement thresholds (scanning the HCC expected to take longer than " +
		"Update RS time goal)."
	asyncDropped = " messages dropped due to async logging"
	exceeded     = "~{exceeded_goal:|(exceeded goal)}"
)

// declared has every message format. No message may fit two of them.
var declared = slices.Concat(runFormats, detailFormats)

// runFormats has the formats of the events that make up a run, which the events command prints.
var runFormats = []messageFormat{
	// Workers.
	{kind: KindActivated, tags: tagsRefine, first: 9, last: 9,
		pattern: "Activated {worker}, on threshold: {threshold}, current: {pending}",
		example: "Activated 0, on threshold: 3, current: 12"},
	{kind: KindActivated, tags: tagsRefine, first: 10, last: 19,
		pattern: "Activated worker {worker}, on threshold: {threshold}, current: {pending}",
		example: "Activated worker 2, on threshold: 3305, current: 3584"},
	{kind: KindActivated, tags: tagsRefine, first: 20, last: 25,
		pattern: "Activated worker {worker}, current: {pending}",
		example: "Activated worker 0, current: 88864"},
	{kind: KindResumed, tags: tagsRefine, first: 20, last: 25,
		pattern: "Resumed worker {worker}, current: {pending}",
		example: "Resumed worker 0, current: 1"},
	{kind: KindDeactivated, tags: tagsRefine, first: 9, last: 9,
		pattern: "Deactivated {worker}, off threshold: {threshold}, current: {pending}, processed: {refined_buffers}",
		example: "Deactivated 0, off threshold: 2, current: 2, processed: 10"},
	{kind: KindDeactivated, tags: tagsRefine, first: 10, last: 13,
		pattern: "Deactivated worker {worker}, off threshold: {threshold}, current: {pending}, " +
			"processed: {refined_buffers}",
		example: "Deactivated worker 1, off threshold: 4, current: 2, processed: 7"},
	{kind: KindDeactivated, tags: tagsRefine, first: 14, last: 14,
		pattern: "Deactivated worker {worker}, off threshold: {threshold}, current: {pending}, " +
			"refined cards: {refined_cards}, total refined cards: {lifetime_refined_cards}",
		example: "Deactivated worker 0, off threshold: 512, current: 256, refined cards: 768, " +
			"total refined cards: 9216"},
	{kind: KindDeactivated, tags: tagsRefine, first: 15, last: 17,
		pattern: "Deactivated worker {worker}, off threshold: {threshold}, current: {pending}, " +
			"refined cards: {refined_cards}",
		example: "Deactivated worker 2, off threshold: 2644, current: 2560, refined cards: 512"},
	{kind: KindDeactivated, tags: tagsRefine, first: 18, last: 19,
		pattern: "Deactivated worker {worker}, off threshold: {threshold}, cards: {pending}, " +
			"refined {refined_cards}, rate {rate}c/ms",
		example: "Deactivated worker 0, off threshold: 1322, cards: 28, refined 1308, rate 687.02c/ms"},
	{kind: KindDeactivated, tags: tagsRefine, first: 20, last: 25,
		pattern: "Deactivated worker {worker}, cards: {pending}, refined {refined_cards}, rate {rate}c/ms",
		example: "Deactivated worker 1, cards: 32, refined 14, rate 321.88c/ms"},
	{kind: KindPaused, tags: tagsRefine, first: 20, last: 25,
		pattern: "Paused worker {worker}, cards: {pending}, refined {refined_cards}, rate {rate}c/ms",
		example: "Paused worker 0, cards: 88941, refined 179, rate 674.15c/ms"},
	{kind: KindStopping, tags: tagsRefine, first: 9, last: 25, commonplace: true,
		pattern: "Stopping {worker}",
		example: "Stopping 3"},

	// The JVM's own totals.
	{kind: KindMutatorStats, tags: tagsStats, first: 15, last: 25,
		pattern: "Mutator" + statsCounts,
		example: "Mutator refinement: 2.70ms, refined: 512, precleaned: 0, dirtied: 21281"},
	{kind: KindConcurrentStats, tags: tagsStats, first: 15, last: 25,
		pattern: "Concurrent" + statsCounts,
		example: "Concurrent refinement: 35.92ms, refined: 18491, precleaned: 73, dirtied: 0"},
	{kind: KindTotalStats, tags: tagsStats, first: 15, last: 25,
		pattern: "Total" + statsCounts,
		example: "Total refinement: 38.62ms, refined: 19003, precleaned: 73, dirtied: 21281"},
	{kind: KindRefinementRate, tags: tagsStats, first: 15, last: 25,
		pattern: "Concurrent refinement rate: {rate} cards/ms",
		example: "Concurrent refinement rate: 492.04 cards/ms"},
	{kind: KindRefinementRate, tags: tagsStats, first: 26,
		pattern: "Concurrent refinement rate: {rate} cards/ms predicted: {predicted_rate} cards/ms",
		example: "Concurrent refinement rate: 894.64 cards/ms predicted: 948.55 cards/ms"},
	{kind: KindDirtyingRate, tags: tagsStats, first: 15, last: 25,
		pattern: "Generate dirty cards rate: {rate} cards/ms",
		example: "Generate dirty cards rate: 1023.63 cards/ms"},
	{kind: KindDirtyingRate, tags: tagsStats, first: 26,
		pattern: "Generate dirty cards rate: {rate} cards/ms dirtying time {duration_ms} (start {_} end {_} " +
			"yield {yield_ms}) dirtied {dirtied_cards} (pending {pending} during_gc {gc_cards})",
		example: "Generate dirty cards rate: 700.63 cards/ms dirtying time 81.07 (start 940.48 end 1021.56 " +
			"yield 0.00) dirtied 56801 (pending 56801 during_gc 0)"},
	{kind: KindSweepStats, tags: tagsStats, first: 26,
		pattern: "Refinement: sweep: {duration_ms}ms, yield: {yield_ms}ms refined: {refined_cards}, " +
			"dirtied: {dirtied_cards}",
		example: "Refinement: sweep: 33.52ms, yield: 0.00ms refined: 29986, dirtied: 29986"},

	// The controller.
	{kind: KindInitialZones, tags: tagsErgo, first: 9, last: 19,
		pattern: "Initial Refinement Zones: green: {green}, yellow: {yellow}, red: {red}, " +
			"min yellow size: {min_yellow_size}",
		example: "Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8"},
	{kind: KindZones, tags: tagsErgo, first: 9, last: 19,
		pattern: "Updated Refinement Zones: green: {green}, yellow: {yellow}, red: {red}",
		example: "Updated Refinement Zones: green: 5, yellow: 15, red: 25"},
	{kind: KindCardCost, tags: tagsErgo, first: 9, last: 13,
		pattern: "Updating Refinement Zones: update_rs time: {cost_ms}ms, update_rs buffers: {pending}, " +
			"update_rs goal time: {budget_ms}ms",
		example: "Updating Refinement Zones: update_rs time: 1.945ms, update_rs buffers: 12, " +
			"update_rs goal time: 4.995ms"},
	{kind: KindCardCost, tags: tagsErgo, first: 14, last: 19,
		pattern: "Updating Refinement Zones: logged cards scan time: {cost_ms}ms, processed cards: {pending}, " +
			"goal time: {budget_ms}ms",
		example: "Updating Refinement Zones: logged cards scan time: 1.485ms, processed cards: 2322, " +
			"goal time: 4.997ms"},
	{kind: KindCardCost, tags: tagsErgo, first: 14, last: 19,
		pattern: "Concurrent refinement times: Logged Cards Scan time goal: {budget_ms}ms " +
			"Logged Cards Scan time: {cost_ms}ms HCC time: {hot_cards_ms}ms",
		example: "Concurrent refinement times: Logged Cards Scan time goal: 5.00ms " +
			"Logged Cards Scan time: 1.49ms HCC time: 0.00ms"},
	{kind: KindHotCardsOverBudget, tags: tagsErgo, first: 9, last: 13,
		pattern: hotCardsLead + "Update RS time goal: {budget_ms}ms Scan HCC time: {hot_cards_ms}ms",
		example: hotCardsLead + "Update RS time goal: 0.00ms Scan HCC time: 0.02ms"},
	{kind: KindHotCardsOverBudget, tags: tagsErgo, first: 14, last: 20,
		pattern: hotCardsLead + "Logged Cards Scan time goal: {budget_ms}ms Scan HCC time: {hot_cards_ms}ms",
		example: hotCardsLead + "Logged Cards Scan time goal: 0.00ms Scan HCC time: 0.02ms"},
	{kind: KindCardCost, tags: tagsErgo, first: 20, last: 20,
		pattern: "GC refinement: goal: {target_cards} + {thread_buffer_cards} / {budget_ms}ms, " +
			"actual: {pending} / {cost_ms}ms, HCC: {hot_cards} / {hot_cards_ms}ms" + exceeded,
		example: "GC refinement: goal: 9120 + 98 / 5.00ms, actual: 14937 / 6.12ms, HCC: 0 / 0.00ms (exceeded goal)"},
	{kind: KindCardCost, tags: tagsErgo, first: 21, last: 25,
		pattern: "GC refinement: goal: {target_cards} + {thread_buffer_cards} / {budget_ms}ms, " +
			"actual: {pending} / {cost_ms}ms," + exceeded,
		example: "GC refinement: goal: 17893 + 120 / 5.00ms, actual: 89074 / 23.69ms,  (exceeded goal)"},
	{kind: KindCardCost, tags: tagsErgo, first: 26,
		pattern: "GC refinement: goal: {target_cards} / {budget_ms}ms, actual: {pending} / {cost_ms}ms," + exceeded,
		example: "GC refinement: goal: 64841 / 20.00ms, actual: 354 / 0.25ms,"},
	{kind: KindTarget, tags: tagsErgo, first: 20,
		pattern: "New pending cards target: {target_cards}",
		example: "New pending cards target: 12579"},
	{kind: KindTarget, tags: tagsErgo, first: 20, last: 25,
		pattern: "Unchanged pending cards target: {target_cards}",
		example: "Unchanged pending cards target: 51962"},
	{kind: KindTarget, tags: tagsErgo, first: 26,
		pattern: "Unchanged pending cards target: {target_cards} (processed {pending} minimum {minimum_cards} " +
			"time {cost_ms})",
		example: "Unchanged pending cards target: 64841 (processed 354 minimum 512 time 0.25)"},
	{kind: KindWanted, tags: tagsRefine, first: 20, last: 25,
		pattern: "Concurrent refinement: wanted {threads}, cards: {pending}, predicted: {predicted_cards}, " +
			"time: {until_gc_ms}ms",
		example: "Concurrent refinement: wanted 2, cards: 1, predicted: 213722, time: 128.94ms"},
	{kind: KindWanted, tags: tagsRefine, first: 26,
		pattern: "Concurrent refinement: wanted {threads}, pending cards: {pending} (pending-from-gc {gc_cards}), " +
			"predicted: {predicted_cards}, goal {target_cards}, time-until-next-gc: {until_gc_ms}ms " +
			"pred-refine-rate {predicted_rate}c/ms log-rate {predicted_dirtying_rate}c/ms",
		example: "Concurrent refinement: wanted 1, pending cards: 1021 (pending-from-gc 0), predicted: 174925, " +
			"goal 13476, time-until-next-gc: 208.40ms pred-refine-rate 948.55c/ms log-rate 834.50c/ms"},
	{kind: KindThreadFailed, tags: "gc", first: 10, last: 25,
		pattern: "Failed to create refinement thread {worker}, no more {text}",
		example: "Failed to create refinement thread 2, no more OS threads"},
	{kind: KindThreadFailed, tags: "gc", first: 26,
		pattern: "Failed to create refinement control thread{text}",
		example: "Failed to create refinement control thread, no more memory"},

	// Sweeps.
	{kind: KindSweepStepStart, tags: "gc,refine,start", first: 26,
		pattern: "Concurrent Refine " + sweepSteps,
		example: "Concurrent Refine Table Step"},
	{kind: KindSweepStep, tags: tagsRefine, first: 26,
		pattern: "Concurrent Refine " + sweepSteps + " {duration_ms}ms",
		example: "Concurrent Refine Cycle 43.014ms"},
	{kind: KindSweepWorkers, tags: "gc,task", first: 26,
		pattern: "Concurrent Refine Sweep Using {threads} of {max_threads} Workers",
		example: "Concurrent Refine Sweep Using 1 of 4 Workers"},
	{kind: KindAdjustOnly, tags: tagsRefine, first: 26,
		pattern: "Concurrent Refine Adjust Only (#threads wanted: {threads} adjustment_needed: " +
			"{adjustment_needed:false|true} " +
			"wait_for_heap_lock: {wait_for_heap_lock:false|true}) {duration_ms}ms",
		example: "Concurrent Refine Adjust Only (#threads wanted: 2 adjustment_needed: true wait_for_heap_lock: " +
			"true) 0.00ms"},
	{kind: KindSweep, tags: tagsRefine, first: 26, last: 26,
		pattern: "Refinement took {duration_ms}ms (pre-sweep {pre_sweep_ms}ms card refine " +
			"{card_refine_ms})" + sweepCounts,
		example: "Refinement took 11.12ms (pre-sweep 5.14ms card refine 5.36)" + sweepCountsExample},
	{kind: KindSweep, tags: tagsRefine, first: 27,
		pattern: "Refinement took {duration_ms}ms (pre-sweep {pre_sweep_ms}ms card refine " +
			"{card_refine_ms}ms)" + sweepCounts,
		example: "Refinement took 11.12ms (pre-sweep 5.14ms card refine 5.36ms)" + sweepCountsExample},
	{kind: KindSweepInterrupted, tags: tagsRefine, first: 26, commonplace: true,
		pattern: "{text:Continue existing work|Create work from scratch}",
		example: "Continue existing work"},
	{kind: KindSweepAborted, tags: tagsRefine, first: 26,
		pattern: "GC completed sweeping, aborting concurrent operation",
		example: "GC completed sweeping, aborting concurrent operation"},
	{kind: KindSweepAborted, tags: tagsRefine, first: 26,
		pattern: "GC pause after {text:Global Card Table Swap|Java Thread CT swap|GC Thread CT swap}",
		example: "GC pause after Java Thread CT swap"},
	{kind: KindSweepYield, tags: tagsRefine, first: 26,
		pattern: "Yielded from card table sweeping for {yield_ms}ms, no GC inbetween, continue",
		example: "Yielded from card table sweeping for 0.41ms, no GC inbetween, continue"},
	{kind: KindControlState, tags: tagsRefine, first: 26,
		pattern: "G1 Refine Control " +
			"{text:active (Activated)|active (Resumed)|inactive (Paused)|inactive (Deactivated)}",
		example: "G1 Refine Control inactive (Deactivated)"},
	{kind: KindStopping, tags: tagsRefine, first: 26,
		pattern: "Stopping G1 Refine Control",
		example: "Stopping G1 Refine Control"},

	// The header.
	{kind: KindCollector, tags: "gc", first: 9, commonplace: true,
		pattern: "Using " +
			"{text:G1|Parallel|Serial|Concurrent Mark Sweep|The Z Garbage Collector|Shenandoah|Epsilon|Epsilon GC}",
		example: "Using G1"},
	{kind: KindRegionSize, tags: "gc,heap", first: 9, last: 14, commonplace: true,
		pattern: "Heap region size: {size}M",
		example: "Heap region size: 1M"},
	{kind: KindCardSize, tags: tagsInit, first: 18,
		pattern: "CardTable entry size: {size}",
		example: "CardTable entry size: 512"},
	{kind: KindVersion, tags: tagsInit, first: 15, commonplace: true,
		pattern: "Version: {text}",
		example: "Version: 21.0.10+7 (release)"},
	{kind: KindCPUs, tags: tagsInit, first: 15, commonplace: true,
		pattern: "CPUs: {cpus} total, {available_cpus} available",
		example: "CPUs: 2 total, 2 available"},
	{kind: KindParallelWorkers, tags: tagsInit, first: 15, commonplace: true,
		pattern: "Parallel Workers: {max_threads}",
		example: "Parallel Workers: 2"},
	{kind: KindRefinementWorkers, tags: tagsInit, first: 15,
		pattern: "Concurrent Refinement Workers: {max_threads}",
		example: "Concurrent Refinement Workers: 4"},

	// Pauses.
	{kind: KindPauseStart, tags: "gc,start", first: 9, commonplace: true,
		pattern: "Pause {text}",
		example: "GC(19) Pause Young (Normal) (G1 Evacuation Pause)"},
	{kind: KindPause, tags: "gc", first: 9,
		pattern: "Pause {text} {heap_before_mb}M->{heap_after_mb}M({heap_mb}M) {duration_ms}ms",
		example: "GC(19) Pause Young (Normal) (G1 Evacuation Pause) 429M->173M(1024M) 26.835ms"},
	{kind: KindPhase, phase: PhaseUpdateRS, tags: tagsPhases, first: 9, last: 13,
		pattern: "Update RS (ms):~Min:~{_}, Avg:~{cost_ms}, Max:~{max_ms}, Diff:~{_}, Sum:~{sum_ms}, " +
			"Workers: {threads}",
		example: "GC(3)     Update RS (ms):           Min:  1.9, Avg:  2.0, Max:  2.1, Diff:  0.2, Sum:  4.0, " +
			"Workers: 2"},
	{kind: KindPhase, phase: PhaseLogBuffers, tags: tagsPhases, first: 14, last: 25,
		pattern: "{text:Log Buffers} (ms):" + threadTimes,
		example: "GC(3)     Log Buffers (ms):" + threadTimesExample},
	{kind: KindPhase, phase: PhaseScanHeapRoots, tags: tagsPhases, first: 14,
		pattern: "{text:Scan Heap Roots} (ms):" + threadTimes,
		example: "GC(3)     Scan Heap Roots (ms):" + threadTimesExample},
	{kind: KindPhase, phase: PhaseMergeRefinementTable, tags: tagsPhases, first: 26,
		pattern: "{text:Merge Refinement Table}: {duration_ms}ms",
		example: "GC(3)     Merge Refinement Table: 0.08ms"},

	// Lines that say that others were lost: from -Xlog:async, journald, jtreg and g1refine itself.
	{kind: KindGap, first: 17,
		pattern: "{lost_lines}" + asyncDropped,
		example: "3833 messages dropped due to async logging"},
	{kind: KindGap,
		pattern: "Suppressed {lost_lines} messages from {text}",
		example: "Suppressed 412 messages from app.service"},
	{kind: KindGap,
		pattern: "{_:JT Harness|JavaTest} has limited the test output to the text{_:| to that}",
		example: "JT Harness has limited the test output to the text"},
	{kind: KindGap,
		pattern: "Lost by g1refine: {text}",
		example: "Lost by g1refine: the JVM rotated lines away unread"},

	// The facts that "g1refine record" adds; see package recorded.
	{kind: KindRecordedFact,
		pattern: "Recorded by g1refine: {text}",
		example: "Recorded by g1refine: G1ConcRefinementThreads=4"},
}
