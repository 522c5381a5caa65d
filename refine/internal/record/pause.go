package record

import (
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

// Pause is one pause of any kind, as its own line and the lines around it describe it.
type Pause struct {
	ID   calc.Optional[uint64]
	Kind logparse.PauseKind
	// Title is the JVM's own, such as "Young (Normal) (G1 Evacuation Pause)".
	Title string
	// Place is the pause's own line, which the JVM logs as the pause ends. End is that line's time, if IsTimed.
	Place   Place
	End     time.Duration
	IsTimed bool
	// Ms is the pause's length.
	Ms float64

	// CPUMs is the process's User + Sys, and SysMs is the kernel's part of it. Both are logged in steps of 10 ms.
	CPUMs, SysMs calc.Optional[float64]
	// Threads is how many GC threads the pause used, and CPUs is how many CPUs the JVM may use.
	Threads, CPUs calc.Optional[uint64]

	// HeapBeforeMB and HeapAfterMB are the heap in use.
	HeapBeforeMB, HeapAfterMB calc.Optional[uint64]
	// HeapCommittedMB is the heap's size after this pause, and PreviousCommittedMB is its size after the one before.
	HeapCommittedMB, PreviousCommittedMB calc.Optional[uint64]
	// HeapPreTouched reports whether the JVM touches every page of the heap as it commits it.
	HeapPreTouched calc.Optional[bool]
	// AllocatedMB is how much the heap in use grew since the pause before, which ended at PreviousEnd. It is unknown
	// unless both pauses are timed and no lines are missing between them.
	AllocatedMB calc.Optional[uint64]
	PreviousEnd time.Duration

	// LogDelayMs is the time from the first phase row to the pause's own line. A young or mixed pause logs its rows
	// only once its work is done, so nearly all of this time goes on writing the log.
	LogDelayMs calc.Optional[float64]
	// FailedEvacuation reports whether the heap had no room for the objects to be copied.
	FailedEvacuation bool
	Phases           PhaseTimes
}

// Began returns when the pause began, if it [Pause.IsTimed].
func (p *Pause) Began() time.Duration { return p.End - calc.Duration(p.Ms) }

// HeapGrewMB returns how much the heap's size grew since the pause before, or 0 if it did not or that is unknown.
func (p *Pause) HeapGrewMB() uint64 {
	if !p.PreviousCommittedMB.IsKnown || p.HeapCommittedMB.Value < p.PreviousCommittedMB.Value {
		return 0
	}
	return p.HeapCommittedMB.Value - p.PreviousCommittedMB.Value
}

// PhaseTime is the row of one timed phase. It keeps times as float32, which has all the digits that the JVM prints
// and halves the size of a pause's record.
type PhaseTime struct {
	Phase            logparse.Phase
	ms, maxMs, sumMs float32
}

// SerialPhase returns the row of a phase that has one time.
func SerialPhase(phase logparse.Phase, ms float64) PhaseTime {
	return ParallelPhase(phase, ms, ms, ms)
}

// ParallelPhase returns the row of a phase that each GC thread times for itself.
func ParallelPhase(phase logparse.Phase, meanMs, maxMs, sumMs float64) PhaseTime {
	narrow := func(ms float64) float32 {
		if ms > math.MaxFloat32 {
			return math.MaxFloat32
		}
		return float32(ms)
	}
	return PhaseTime{Phase: phase, ms: narrow(meanMs), maxMs: narrow(maxMs), sumMs: narrow(sumMs)}
}

// Ms returns the phase's length or, for a parallel phase, the threads' mean time in it.
func (t PhaseTime) Ms() float64 { return calc.Round(float64(t.ms), 2) }

// MaxMs returns the slowest thread's time in a parallel phase. It is unknown for any other phase.
func (t PhaseTime) MaxMs() calc.Optional[float64] {
	return calc.KnownIf(t.Phase.IsParallel(), calc.Round(float64(t.maxMs), 2))
}

// PhaseTimes lists a pause's timed phases. Each top-level phase comes before the steps within it.
// It is an array and not a slice, so that a pause's record can be copied and needs no allocation.
type PhaseTimes struct {
	list  [26]PhaseTime
	count int
}

// Add appends a row. The list has room for all the rows that any release logs for one pause; if a damaged log has
// more, they are dropped.
func (p *PhaseTimes) Add(row PhaseTime) {
	if p.count == len(p.list) {
		return
	}
	at := p.count
	isTopLevel := func(t PhaseTime) bool { return t.Phase.IsTopLevel() }
	if isTopLevel(row) && !row.Phase.IsOfEvacuation() && !slices.ContainsFunc(p.All(), isTopLevel) {
		// A Full GC logs each phase as it ends, so the steps of its first phase have come before that phase.
		at = 0
		copy(p.list[1:], p.All())
	}
	p.list[at] = row
	p.count++
}

// Remove drops the rows of the phases for which isUnwanted is true.
func (p *PhaseTimes) Remove(isUnwanted func(logparse.Phase) bool) {
	p.count = len(slices.DeleteFunc(p.All(), func(t PhaseTime) bool { return isUnwanted(t.Phase) }))
}

// All returns the rows, which the caller must not change.
func (p *PhaseTimes) All() []PhaseTime { return p.list[:p.count] }

// Sum adds up the [PhaseTime.Ms] of the given phases. A phase that is not logged counts as 0.
func (p *PhaseTimes) Sum(phases ...logparse.Phase) float64 {
	return p.total(phases, func(t PhaseTime) float32 { return t.ms })
}

// ThreadMs adds up the time of all threads in the given phases.
func (p *PhaseTimes) ThreadMs(phases ...logparse.Phase) float64 {
	return p.total(phases, func(t PhaseTime) float32 { return t.sumMs })
}

func (p *PhaseTimes) total(phases []logparse.Phase, figure func(PhaseTime) float32) float64 {
	var ms float64
	for _, t := range p.All() {
		if slices.Contains(phases, t.Phase) {
			ms += float64(figure(t))
		}
	}
	return ms
}
