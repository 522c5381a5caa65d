package logparse

import (
	"slices"
	"strings"
)

// Phase names a row that is tagged gc+phases. Such rows break a pause down into timed steps, and count what the steps
// did.
type Phase uint8

// The phases that code refers to by name. Other phases are read too; [Phase.String] gives HotSpot's name for each.
const (
	phaseNone Phase = iota

	// The top-level parts of a young or mixed pause, which -Xlog:gc* logs.

	PhasePreEvacuate
	PhaseMergeHeapRoots
	PhaseMergeOptionalHeapRoots
	PhaseEvacuateCollectionSet
	PhaseEvacuateOptionalCollectionSet

	// Steps of a young or mixed pause that have one time.

	PhaseRootRegionScanWaiting
	PhaseDistributeLogBuffers
	PhaseMergeRefinementTable
	PhaseReferenceProcessing
	PhaseWeakProcessing

	// Steps of a young or mixed pause that each GC thread times for itself.

	PhaseExtRootScanning
	PhaseUpdateRS
	PhaseScanHCC
	PhaseScanRS
	PhaseOptionalScanRS
	PhaseRememberedSets
	PhaseOptionalRememberedSets
	PhaseHotCardCache
	PhaseLogBuffers
	PhaseScanHeapRoots
	PhaseOptionalScanHeapRoots
	PhaseCodeRootScanning
	PhaseCodeRootScan
	PhaseOptionalCodeRootScan
	PhaseObjectCopy
	PhaseOptionalObjectCopy
	PhaseTermination
	PhaseOptionalTermination

	// Counts. Each is logged under the timed step that it belongs to, and the same name can appear under several.

	PhaseProcessedBuffers
	PhaseDirtyCards
	PhaseScannedCards
	PhasePendingCards
	PhaseMergedCoarse
	PhaseToYoungGenCards

	// The parts of a Remark pause.

	PhaseFinalizeMarking
	PhaseMarkingReferenceProcessing
	PhaseMarkingWeakProcessing
	PhaseClassUnloading
)

// phaseStyle says where a row stands in its pause, and how HotSpot prints its numbers.
type phaseStyle uint8

const (
	// topLevel is a part of a young or mixed pause: "Merge Heap Roots: 0.4ms".
	topLevel phaseStyle = iota + 1
	// serial is a step within such a part, printed in the same way.
	serial
	// parallel is a step that each GC thread times: "Object Copy (ms): Min: 0.1, Avg: 0.2, ...", or "skipped".
	parallel
	// counted is a count that each GC thread keeps: "Dirty Cards: Min: 1, Avg: 2.0, ...", or "skipped".
	counted
	// timedPart is a part of a Remark, Cleanup or Full GC pause, logged as it ends: "Class Unloading 0.412ms".
	timedPart
	// timedStep is a step within such a part. It ends first, so it is logged before the part.
	timedStep
)

// phases describes each phase. The first and last releases are those known to log it; a last of 0 means "and later".
var phases = [...]struct {
	name        string
	style       phaseStyle
	first, last uint8
}{
	PhasePreEvacuate:                   {"Pre Evacuate Collection Set", topLevel, 9, 0},
	PhaseMergeHeapRoots:                {"Merge Heap Roots", topLevel, 14, 0},
	PhaseMergeOptionalHeapRoots:        {"Merge Optional Heap Roots", topLevel, 14, 0},
	PhaseEvacuateCollectionSet:         {"Evacuate Collection Set", topLevel, 9, 0},
	PhaseEvacuateOptionalCollectionSet: {"Evacuate Optional Collection Set", topLevel, 12, 0},

	PhaseRootRegionScanWaiting: {"Root Region Scan Waiting", serial, 9, 0},
	PhaseDistributeLogBuffers:  {"Distribute Log Buffers", serial, 23, 25},
	PhaseMergeRefinementTable:  {"Merge Refinement Table", serial, 26, 0},
	PhaseReferenceProcessing:   {"Reference Processing", serial, 9, 0},
	PhaseWeakProcessing:        {"Weak Processing", serial, 11, 0},

	PhaseExtRootScanning:        {"Ext Root Scanning", parallel, 9, 0},
	PhaseUpdateRS:               {"Update RS", parallel, 9, 13},
	PhaseScanHCC:                {"Scan HCC", parallel, 9, 13},
	PhaseScanRS:                 {"Scan RS", parallel, 9, 13},
	PhaseOptionalScanRS:         {"Optional Scan RS", parallel, 12, 13},
	PhaseRememberedSets:         {"Remembered Sets", parallel, 14, 0},
	PhaseOptionalRememberedSets: {"Optional Remembered Sets", parallel, 14, 0},
	PhaseHotCardCache:           {"Hot Card Cache", parallel, 14, 20},
	PhaseLogBuffers:             {"Log Buffers", parallel, 14, 25},
	PhaseScanHeapRoots:          {"Scan Heap Roots", parallel, 14, 0},
	PhaseOptionalScanHeapRoots:  {"Optional Scan Heap Roots", parallel, 14, 0},
	PhaseCodeRootScanning:       {"Code Root Scanning", parallel, 9, 13},
	PhaseCodeRootScan:           {"Code Root Scan", parallel, 14, 0},
	PhaseOptionalCodeRootScan:   {"Optional Code Root Scan", parallel, 14, 0},
	PhaseObjectCopy:             {"Object Copy", parallel, 9, 0},
	PhaseOptionalObjectCopy:     {"Optional Object Copy", parallel, 12, 0},
	PhaseTermination:            {"Termination", parallel, 9, 0},
	PhaseOptionalTermination:    {"Optional Termination", parallel, 13, 0},

	PhaseProcessedBuffers: {"Processed Buffers", counted, 9, 13},
	PhaseDirtyCards:       {"Dirty Cards", counted, 14, 25},
	PhaseScannedCards:     {"Scanned Cards", counted, 10, 0},
	PhasePendingCards:     {"Pending Cards", counted, 26, 0},
	PhaseMergedCoarse:     {"Merged Coarse", counted, 14, 17},
	PhaseToYoungGenCards:  {"To-Young-Gen Cards", counted, 26, 0},

	PhaseFinalizeMarking:            {"Finalize Marking", timedPart, 9, 0},
	PhaseMarkingReferenceProcessing: {"Reference Processing", timedPart, 9, 0},
	PhaseMarkingWeakProcessing:      {"Weak Processing", timedPart, 10, 0},
	PhaseClassUnloading:             {"Class Unloading", timedPart, 9, 0},

	// The phases from here on have no constant. They are only shown.

	// Young and mixed pauses.
	{"Post Evacuate Collection Set", topLevel, 9, 0},
	{"Other", topLevel, 9, 0},
	{"Evacuation Failure", serial, 9, 16},
	{"Sweep", parallel, 26, 0},
	{"Remove Self Forwards", parallel, 17, 0},
	{"Restore Retained Regions", parallel, 20, 21},
	{"Restore Evacuation Failed Regions", parallel, 22, 0},
	{"Parallel Redirty", parallel, 9, 16},
	{"Redirty Logged Cards", parallel, 17, 25},
	{"Merge Per-Thread State", parallel, 17, 26},
	{"Flush Per-Thread State", parallel, 27, 0},

	// Remark.
	{"Flush Task Caches", timedPart, 11, 0},
	{"Update Remembered Set Tracking Before Rebuild", timedPart, 11, 22},
	{"Reclaim Empty Regions", timedPart, 11, 22},
	{"Select For Rebuild and Reclaim Empty Regions", timedPart, 23, 0},
	{"Purge Metaspace", timedPart, 11, 17},
	{"Report Object Count", timedPart, 11, 0},

	// Cleanup.
	{"Update Remembered Set Tracking After Rebuild", timedPart, 11, 0},
	{"Finalize Concurrent Mark Cleanup", timedPart, 11, 0},

	// Full GC.
	{"Phase 1: Mark live objects", timedPart, 9, 0},
	{"Phase 1: Reference Processing", timedStep, 10, 0},
	{"Phase 1: Weak Processing", timedStep, 10, 0},
	{"Phase 1: Class Unloading and Cleanup", timedStep, 10, 0},
	{"Phase 2: Compute new object addresses", timedPart, 9, 9},
	{"Phase 2: Prepare for compaction", timedPart, 10, 17},
	{"Phase 2: Prepare compaction", timedPart, 20, 0},
	{"Phase 3: Adjust pointers", timedPart, 9, 0},
	{"Phase 3: Adjust pointers and remembered sets", timedPart, 10, 10},
	{"Phase 4: Move objects", timedPart, 9, 9},
	{"Phase 4: Compact heap", timedPart, 10, 0},
	{"Phase 5: Reset Metadata", timedPart, 21, 0},
}

// phaseLimit is one more than the last phase.
const phaseLimit = Phase(len(phases))

// String returns the phase's name in the log.
func (p Phase) String() string {
	if p >= phaseLimit {
		return ""
	}
	return phases[p].name
}

func (p Phase) style() phaseStyle {
	if p >= phaseLimit {
		return 0
	}
	return phases[p].style
}

// IsTopLevel reports whether the phase is a part of the pause itself, and not a step within another phase.
func (p Phase) IsTopLevel() bool { return p.style() == topLevel || p.style() == timedPart }

// IsParallel reports whether each GC thread times the phase for itself. Its row then has the threads' mean in
// [FieldDurationMs], the slowest thread's time in [FieldMaxMs], and the sum over all threads in [FieldSumMs].
func (p Phase) IsParallel() bool { return p.style() == parallel }

// IsOfEvacuation reports whether the phase belongs to a young or mixed pause. Only G1 logs those, while other
// collectors share the names of some phases of Remark and of a Full GC.
func (p Phase) IsOfEvacuation() bool { return p.style() >= topLevel && p.style() <= counted }

// The patterns of a row's numbers, each with an example.
const (
	threadTimes         = "~Min:~{_}, Avg:~{duration_ms}, Max:~{max_ms}, Diff:~{_}, Sum:~{sum_ms}, Workers: {threads}"
	threadTimesExample  = "   Min: 0.11, Avg: 0.12, Max: 0.13, Diff: 0.02, Sum: 0.24, Workers: 2"
	threadCounts        = "~Min:~{_}, Avg:~{_}, Max:~{_}, Diff:~{_}, Sum:~{sum}, Workers: {threads}"
	threadCountsExample = "   Min: 1, Avg:  2.0, Max: 3, Diff: 2, Sum: 4, Workers: 2"
)

// phaseFormats returns the message formats of all phases. The few rows that the events command prints are a
// [KindPhase], and are declared in runFormats instead.
func phaseFormats() []messageFormat {
	// A pattern must not have a fixed digit, such as the one in "Phase 1", so a placeholder stands for it.
	withoutDigits := strings.NewReplacer("1", "{_}", "2", "{_}", "3", "{_}", "4", "{_}", "5", "{_}")
	var all []messageFormat
	for p := phaseNone + 1; p < phaseLimit; p++ {
		add := func(kind Kind, numbers, example string) {
			all = append(all, messageFormat{
				kind: kind, phase: p, tags: tagsPhases, first: phases[p].first, last: phases[p].last, commonplace: true,
				pattern: withoutDigits.Replace(p.String()) + numbers,
				example: "GC(3)   " + p.String() + example,
			})
		}
		isDeclared := slices.ContainsFunc(runFormats, func(w messageFormat) bool { return w.phase == p })
		switch p.style() {
		case counted: // Up to JDK 22, some of these rows have no colon.
			add(KindPhaseCount, "{_:|:}"+threadCounts, ":"+threadCountsExample)
			add(KindPhaseCount, "{_:|:}~skipped", ":   skipped")
		case parallel:
			if !isDeclared {
				add(KindPhaseTime, " (ms):"+threadTimes, " (ms):"+threadTimesExample)
			}
			add(KindPhaseTime, " (ms):~skipped", " (ms):   skipped")
		case topLevel, serial:
			if !isDeclared {
				add(KindPhaseTime, ": {duration_ms}ms", ": 0.4ms")
			}
		case timedPart, timedStep:
			add(KindPhaseTime, " {duration_ms}ms", " 0.412ms")
		}
	}
	return all
}
