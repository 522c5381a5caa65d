package logparse

import "slices"

// Phase names a line of gc+phases, which breaks down a young or mixed pause.
type Phase uint8

// The phases that code refers to. String gives HotSpot's name for these, and for the others that are read.
const (
	phaseNone Phase = iota

	// Parts of a young or mixed pause, which gc* logs.

	PhaseMergeHeapRoots
	PhaseMergeOptionalHeapRoots
	PhaseEvacuateCollectionSet

	// Steps that one thread times.

	PhaseRootRegionScanWaiting
	PhaseDistributeLogBuffers
	PhaseMergeRefinementTable
	PhaseReferenceProcessing
	PhaseWeakProcessing

	// Steps that each worker times.

	PhaseExtRootScanning
	PhaseUpdateRS
	PhaseScanRS
	PhaseOptionalScanRS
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

	// Counts, each under the timed step that it belongs to.

	PhaseProcessedBuffers
	PhaseDirtyCards
	PhaseScannedCards
	PhasePendingCards
)

// phaseStyle is how HotSpot prints a phase's numbers.
type phaseStyle uint8

const (
	topLevel phaseStyle = iota + 1
	serial
	parallel
	counted
)

var phases = [...]struct {
	name        string
	style       phaseStyle
	first, last uint8
}{
	PhaseMergeHeapRoots:         {"Merge Heap Roots", topLevel, 14, 0},
	PhaseMergeOptionalHeapRoots: {"Merge Optional Heap Roots", topLevel, 14, 0},
	PhaseEvacuateCollectionSet:  {"Evacuate Collection Set", topLevel, 9, 0},

	PhaseRootRegionScanWaiting: {"Root Region Scan Waiting", serial, 9, 0},
	PhaseDistributeLogBuffers:  {"Distribute Log Buffers", serial, 23, 25},
	PhaseMergeRefinementTable:  {"Merge Refinement Table", serial, 26, 0},
	PhaseReferenceProcessing:   {"Reference Processing", serial, 9, 0},
	PhaseWeakProcessing:        {"Weak Processing", serial, 11, 0},

	PhaseExtRootScanning:       {"Ext Root Scanning", parallel, 9, 0},
	PhaseUpdateRS:              {"Update RS", parallel, 9, 13},
	PhaseScanRS:                {"Scan RS", parallel, 9, 13},
	PhaseOptionalScanRS:        {"Optional Scan RS", parallel, 12, 13},
	PhaseLogBuffers:            {"Log Buffers", parallel, 14, 25},
	PhaseScanHeapRoots:         {"Scan Heap Roots", parallel, 14, 0},
	PhaseOptionalScanHeapRoots: {"Optional Scan Heap Roots", parallel, 14, 0},
	PhaseCodeRootScanning:      {"Code Root Scanning", parallel, 9, 13},
	PhaseCodeRootScan:          {"Code Root Scan", parallel, 14, 0},
	PhaseOptionalCodeRootScan:  {"Optional Code Root Scan", parallel, 14, 0},
	PhaseObjectCopy:            {"Object Copy", parallel, 9, 0},
	PhaseOptionalObjectCopy:    {"Optional Object Copy", parallel, 12, 0},
	PhaseTermination:           {"Termination", parallel, 9, 0},
	PhaseOptionalTermination:   {"Optional Termination", parallel, 13, 0},

	PhaseProcessedBuffers: {"Processed Buffers", counted, 9, 13},
	PhaseDirtyCards:       {"Dirty Cards", counted, 14, 25},
	PhaseScannedCards:     {"Scanned Cards", counted, 10, 0},
	PhasePendingCards:     {"Pending Cards", counted, 26, 0},

	{"Pre Evacuate Collection Set", topLevel, 9, 0},
	{"Evacuate Optional Collection Set", topLevel, 12, 0},
	{"Post Evacuate Collection Set", topLevel, 9, 0},
	{"Other", topLevel, 9, 0},
	{"Evacuation Failure", serial, 9, 16},
	{"Scan HCC", parallel, 9, 13},
	{"Remembered Sets", parallel, 14, 0},
	{"Optional Remembered Sets", parallel, 14, 0},
	{"Hot Card Cache", parallel, 14, 20},
	{"Sweep", parallel, 26, 0},
	{"Remove Self Forwards", parallel, 17, 0},
	{"Restore Retained Regions", parallel, 20, 21},
	{"Restore Evacuation Failed Regions", parallel, 22, 0},
	{"Parallel Redirty", parallel, 9, 16},
	{"Redirty Logged Cards", parallel, 17, 25},
	{"Merge Per-Thread State", parallel, 17, 26},
	{"Flush Per-Thread State", parallel, 27, 0},
}

// phaseLimit is over every phase.
const phaseLimit = Phase(len(phases))

// String returns the phase's name in the log.
func (p Phase) String() string {
	if p >= phaseLimit {
		return ""
	}
	return phases[p].name
}

// IsTopLevel reports whether the phase is part of no other.
func (p Phase) IsTopLevel() bool { return p < phaseLimit && phases[p].style == topLevel }

const (
	workerTimes         = "~Min:~{_}, Avg:~{duration_ms}, Max:~{_}, Diff:~{_}, Sum:~{_}, Workers: {threads}"
	workerTimesExample  = "   Min: 0.11, Avg: 0.12, Max: 0.13, Diff: 0.02, Sum: 0.24, Workers: 2"
	workerCounts        = "~Min:~{_}, Avg:~{_}, Max:~{_}, Diff:~{_}, Sum:~{sum}, Workers: {threads}"
	workerCountsExample = "   Min: 1, Avg:  2.0, Max: 3, Diff: 2, Sum: 4, Workers: 2"
)

// phaseWordings returns each phase's wordings, but for those that are a [KindPhase].
func phaseWordings() []wording {
	var made []wording
	for p := phaseNone + 1; p < phaseLimit; p++ {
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
