package logparse

const (
	tagsRemSet = "gc,remset"
	tagsOwn    = "g1refine"

	processSample = "Sampled by g1refine: process cpu {cpu_ms}{_:|ms}, pause threads cpu {pause_cpu_ms}{_:|ms} " +
		"wait {pause_wait_ms}{_:|ms}, throttled {throttled_ms}{_:|ms}"
)

// detailFormats has the formats of the kinds for which [Kind.IsDetail] is true. Those of the phase rows are made from
// the table in phase.go.
var detailFormats = append([]messageFormat{
	// Pauses.
	{kind: KindPauseCPU, tags: "gc,cpu", first: 9,
		pattern: "User={user_s}s Sys={system_s}s Real={real_s}s",
		example: "GC(21) User=0.20s Sys=0.01s Real=0.33s"},
	{kind: KindPauseWorkers, tags: "gc,task", first: 9,
		pattern: "Using {threads} workers of {max_threads} for {text:evacuation|full compaction|marking}",
		example: "GC(21) Using 2 workers of 4 for evacuation"},
	{kind: KindToSpaceExhausted, tags: "gc", first: 9, last: 20,
		pattern: "To-space exhausted",
		example: "GC(21) To-space exhausted"},

	// The remembered-set summary.
	{kind: KindSummaryTitle, tags: tagsRemSet, first: 9,
		pattern: "{text:Cumulative|Before GC|After GC} RS summary",
		example: " Cumulative RS summary"},
	{kind: kindSummaryCards, tags: tagsRemSet, first: 9, last: 13, commonplace: true,
		pattern: "Processed {refined_cards} cards{_:| concurrently}",
		example: "  Processed 510270 cards concurrently"},
	{kind: KindSummaryTotal, tags: tagsRemSet, first: 9, last: 13,
		pattern: "Of {refined_buffers} completed buffers:",
		example: "  Of 2278 completed buffers:"},
	{kind: KindSummaryTotal, tags: tagsRemSet, first: 14, last: 14,
		pattern: "Of {refined_cards} refined cards:",
		example: "  Of 510270 refined cards:"},
	{kind: KindSummaryMutatorShare, tags: tagsRemSet, first: 9, last: 14,
		pattern: "{sum} (~{_}%) by mutator threads.",
		example: "          752 ( 33.0%) by mutator threads."},
	{kind: KindCoarsenings, tags: tagsRemSet, first: 9, last: 17,
		pattern: "Did {sum} coarsenings.",
		example: "  Did 609365 coarsenings."},
	{kind: KindWorkerTimesHeading, tags: tagsRemSet, first: 9,
		pattern: "Concurrent {_:RS|refinement} threads times (s)",
		example: " Concurrent refinement threads times (s)"},
	{kind: KindSamplingTimesHeading, tags: tagsRemSet, first: 9, last: 20,
		pattern: "{_:Concurrent sampling threads times (s)|Sampling task time (ms)}",
		example: "  Sampling task time (ms)"},
	{kind: KindControlTime, tags: tagsRemSet, first: 26,
		pattern: "Control ~{cpu_s} Workers",
		example: " Control  0.01 Workers"},
	{kind: KindThreadTimes, tags: tagsRemSet, first: 9, commonplace: true,
		pattern: "{numbers}",
		example: "          0.46     0.02     0.00"},

	// The JVM's set-up.
	{kind: KindHeapCapacity, tags: tagsInit, first: 15,
		pattern: "Heap {text:Min|Initial|Max} Capacity: {size}{unit:B|K|M|G}",
		example: "Heap Max Capacity: 1G"},
	{kind: KindHeapRegionSize, tags: tagsInit, first: 15,
		pattern: "Heap Region Size: {size}{unit:B|K|M|G}",
		example: "Heap Region Size: 4M"},
	{kind: KindPreTouch, tags: tagsInit, first: 15,
		pattern: "Pre-touch: {text:Disabled|Enabled}",
		example: "Pre-touch: Disabled"},
	{kind: KindObsoleteOption, first: 9,
		pattern: "Ignoring option {word}; support was removed in {*}",
		example: "Ignoring option G1ConcRefinementGreenZone; support was removed in 20.0"},
	{kind: kindDeprecatedOption, first: 9,
		pattern: "Option {word} was deprecated in version {*}",
		example: "Option G1RSetRegionEntries was deprecated in version 18.0 and will likely be removed in a " +
			"future release."},
	{kind: kindUnknownOption, first: 9,
		pattern: "Unrecognized VM option '{_:|+|-}{word}{*}",
		example: "Unrecognized VM option 'G1ConcRefinementGreenZone=3'"},

	// The JVM's exit.
	{kind: KindMetaspaceUsage, tags: "gc,heap,exit", first: 9, commonplace: true,
		pattern: "Metaspace ~used {_}K, {*}",
		example: " Metaspace       used 1725K, committed 1920K, reserved 1114112K"},

	// Samples that g1refine record adds.
	{kind: KindThreadSample, tags: tagsOwn,
		pattern: "Sampled by g1refine: thread {thread_id} cpu {cpu_ms}{_:|ms} wait {wait_ms}{_:|ms} name {text}",
		example: "Sampled by g1refine: thread 4711 cpu 12.345ms wait 3.210ms name G1 Refine#0"},
	{kind: KindProcessSample, tags: tagsOwn,
		pattern: processSample + ", cpus {usable_cpus}",
		example: "Sampled by g1refine: process cpu 950.000ms, pause threads cpu 80.100ms wait 2.000ms, " +
			"throttled nanms, cpus 2.00"},
	{kind: KindProcessSample, tags: tagsOwn,
		pattern: processSample + " in {throttled_periods} of {periods} periods, cpus {usable_cpus}",
		example: "Sampled by g1refine: process cpu 950.000ms, pause threads cpu 80.100ms wait 2.000ms, " +
			"throttled 9.000ms in 3 of 10 periods, cpus 0.50"},
}, phaseFormats()...)
