package logparse

import "slices"

// Phase names a line of gc+phases, which breaks down a young or mixed pause.
type Phase uint8

// Phases. The names from String are HotSpot's.
const (
	PhaseNone Phase = iota

	// The parts of a young or mixed pause, which gc* logs. They add up to about its length.

	PhasePreEvacuateCollectionSet
	PhaseMergeHeapRoots
	PhaseMergeOptionalHeapRoots
	PhaseEvacuateCollectionSet
	PhaseEvacuateOptionalCollectionSet
	PhasePostEvacuateCollectionSet
	PhaseOther

	// Steps that one thread times.

	PhaseRootRegionScanWaiting
	PhaseDistributeLogBuffers
	PhaseMergeRefinementTable
	PhaseReferenceProcessing
	PhaseWeakProcessing
	PhaseEvacuationFailure

	// Steps that each worker times.

	PhaseExtRootScanning
	PhaseUpdateRS
	PhaseScanHCC
	PhaseScanRS
	PhaseOptionalScanRS
	PhaseRememberedSets
	PhaseOptionalRememberedSets
	PhaseHotCardCache
	PhaseLogBuffers
	PhaseSweep
	PhaseScanHeapRoots
	PhaseOptionalScanHeapRoots
	PhaseCodeRootScanning
	PhaseCodeRootScan
	PhaseOptionalCodeRootScan
	PhaseObjectCopy
	PhaseOptionalObjectCopy
	PhaseTermination
	PhaseOptionalTermination
	PhaseRemoveSelfForwards
	PhaseRestoreRetainedRegions
	PhaseRestoreEvacuationFailedRegions
	PhaseParallelRedirty
	PhaseRedirtyLoggedCards
	PhaseMergePerThreadState
	PhaseFlushPerThreadState

	// Counts, each under the timed step that it belongs to.

	PhaseProcessedBuffers
	PhaseDirtyCards
	PhaseScannedCards
	PhasePendingCards

	// PhaseLimit is over every phase, to size an array by.
	PhaseLimit
)

// phaseStyle is how HotSpot prints a phase's numbers.
type phaseStyle uint8

const (
	topLevel phaseStyle = iota + 1
	serial
	parallel
	counted
)

var phases = [PhaseLimit]struct {
	name        string
	style       phaseStyle
	first, last uint8
}{
	PhasePreEvacuateCollectionSet:      {"Pre Evacuate Collection Set", topLevel, 9, 0},
	PhaseMergeHeapRoots:                {"Merge Heap Roots", topLevel, 14, 0},
	PhaseMergeOptionalHeapRoots:        {"Merge Optional Heap Roots", topLevel, 14, 0},
	PhaseEvacuateCollectionSet:         {"Evacuate Collection Set", topLevel, 9, 0},
	PhaseEvacuateOptionalCollectionSet: {"Evacuate Optional Collection Set", topLevel, 12, 0},
	PhasePostEvacuateCollectionSet:     {"Post Evacuate Collection Set", topLevel, 9, 0},
	PhaseOther:                         {"Other", topLevel, 9, 0},

	PhaseRootRegionScanWaiting: {"Root Region Scan Waiting", serial, 9, 0},
	PhaseDistributeLogBuffers:  {"Distribute Log Buffers", serial, 23, 25},
	PhaseMergeRefinementTable:  {"Merge Refinement Table", serial, 26, 0},
	PhaseReferenceProcessing:   {"Reference Processing", serial, 9, 0},
	PhaseWeakProcessing:        {"Weak Processing", serial, 11, 0},
	PhaseEvacuationFailure:     {"Evacuation Failure", serial, 9, 16},

	PhaseExtRootScanning:                {"Ext Root Scanning", parallel, 9, 0},
	PhaseUpdateRS:                       {"Update RS", parallel, 9, 13},
	PhaseScanHCC:                        {"Scan HCC", parallel, 9, 13},
	PhaseScanRS:                         {"Scan RS", parallel, 9, 13},
	PhaseOptionalScanRS:                 {"Optional Scan RS", parallel, 12, 13},
	PhaseRememberedSets:                 {"Remembered Sets", parallel, 14, 0},
	PhaseOptionalRememberedSets:         {"Optional Remembered Sets", parallel, 14, 0},
	PhaseHotCardCache:                   {"Hot Card Cache", parallel, 14, 20},
	PhaseLogBuffers:                     {"Log Buffers", parallel, 14, 25},
	PhaseSweep:                          {"Sweep", parallel, 26, 0},
	PhaseScanHeapRoots:                  {"Scan Heap Roots", parallel, 14, 0},
	PhaseOptionalScanHeapRoots:          {"Optional Scan Heap Roots", parallel, 14, 0},
	PhaseCodeRootScanning:               {"Code Root Scanning", parallel, 9, 13},
	PhaseCodeRootScan:                   {"Code Root Scan", parallel, 14, 0},
	PhaseOptionalCodeRootScan:           {"Optional Code Root Scan", parallel, 14, 0},
	PhaseObjectCopy:                     {"Object Copy", parallel, 9, 0},
	PhaseOptionalObjectCopy:             {"Optional Object Copy", parallel, 12, 0},
	PhaseTermination:                    {"Termination", parallel, 9, 0},
	PhaseOptionalTermination:            {"Optional Termination", parallel, 13, 0},
	PhaseRemoveSelfForwards:             {"Remove Self Forwards", parallel, 17, 0},
	PhaseRestoreRetainedRegions:         {"Restore Retained Regions", parallel, 20, 21},
	PhaseRestoreEvacuationFailedRegions: {"Restore Evacuation Failed Regions", parallel, 22, 0},
	PhaseParallelRedirty:                {"Parallel Redirty", parallel, 9, 16},
	PhaseRedirtyLoggedCards:             {"Redirty Logged Cards", parallel, 17, 25},
	PhaseMergePerThreadState:            {"Merge Per-Thread State", parallel, 17, 26},
	PhaseFlushPerThreadState:            {"Flush Per-Thread State", parallel, 27, 0},

	PhaseProcessedBuffers: {"Processed Buffers", counted, 9, 13},
	PhaseDirtyCards:       {"Dirty Cards", counted, 14, 25},
	PhaseScannedCards:     {"Scanned Cards", counted, 10, 0},
	PhasePendingCards:     {"Pending Cards", counted, 26, 0},
}

// String returns the phase's name in the log.
func (p Phase) String() string {
	if p >= PhaseLimit {
		return ""
	}
	return phases[p].name
}

// IsTopLevel reports whether the phase is part of no other.
func (p Phase) IsTopLevel() bool { return p < PhaseLimit && phases[p].style == topLevel }

const (
	workerTimes         = "~Min:~{_}, Avg:~{duration_ms}, Max:~{_}, Diff:~{_}, Sum:~{_}, Workers: {threads}"
	workerTimesExample  = "   Min: 0.11, Avg: 0.12, Max: 0.13, Diff: 0.02, Sum: 0.24, Workers: 2"
	workerCounts        = "~Min:~{_}, Avg:~{_}, Max:~{_}, Diff:~{_}, Sum:~{sum}, Workers: {threads}"
	workerCountsExample = "   Min: 1, Avg:  2.0, Max: 3, Diff: 2, Sum: 4, Workers: 2"
)

// phaseWordings returns each phase's wordings, but for those that are a [KindPhase].
func phaseWordings() []wording {
	var made []wording
	for p := PhaseNone + 1; p < PhaseLimit; p++ {
		add := func(kind Kind, template, example string) {
			made = append(made, wording{
				kind: kind, phase: p, tags: tagsPhases, first: phases[p].first, last: phases[p].last, commonplace: true,
				template: p.String() + template, example: "GC(3)   " + p.String() + example,
			})
		}
		isDeclared := slices.ContainsFunc(runWordings, func(r wording) bool { return r.phase == p })
		switch style := phases[p].style; {
		case style == counted:
			add(KindPhaseCount, "{_:|:}"+workerCounts, ":"+workerCountsExample)
			add(KindPhaseCount, "{_:|:}~skipped", ":   skipped")
		case style == parallel:
			if !isDeclared {
				add(KindPhaseTime, " (ms):"+workerTimes, " (ms):"+workerTimesExample)
			}
			add(KindPhaseTime, " (ms):~skipped", " (ms):   skipped")
		case !isDeclared:
			add(KindPhaseTime, ": {duration_ms}ms", ": 0.4ms")
		}
	}
	return made
}
