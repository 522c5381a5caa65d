package record

import (
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

// Pause is a pause of any kind.
type Pause struct {
	ID    num.Optional[uint64]
	Kind  logparse.PauseKind
	Title string
	Place Place
	// End means nothing unless IsTimed.
	End     time.Duration
	IsTimed bool
	Ms      float64

	// CPUMs is the process's User + Sys, which is logged in steps of 10 ms.
	CPUMs   num.Optional[float64]
	Threads num.Optional[uint64]
	// FailedEvacuation says that the heap had no room for the objects to be copied.
	FailedEvacuation bool
	Phases           PhaseTimes
}

// PhaseTimes are a pause's timed phases, in the order logged.
type PhaseTimes struct {
	list  [24]PhaseTime
	count int
}

// PhaseTime is a phase's length or, for one that threads share, their mean time in it.
type PhaseTime struct {
	Phase logparse.Phase
	ms    float32 // which halves the record, and still has a logged time's digits
}

// Ms is the time in milliseconds.
func (t PhaseTime) Ms() float64 { return num.Round(float64(t.ms), 2) }

// Add leaves out what no release logs so many phases as to need.
func (p *PhaseTimes) Add(phase logparse.Phase, ms float64) {
	if p.count < len(p.list) {
		p.list[p.count] = PhaseTime{phase, float32(min(ms, math.MaxFloat32))}
		p.count++
	}
}

// All returns the phases, which the caller must not change.
func (p *PhaseTimes) All() []PhaseTime { return p.list[:p.count] }

// Sum is the time in some phases, of which none need be logged.
func (p *PhaseTimes) Sum(phases ...logparse.Phase) (ms float64) {
	for _, t := range p.All() {
		if slices.Contains(phases, t.Phase) {
			ms += float64(t.ms)
		}
	}
	return ms
}

// CPU is what was sampled over a stretch of time.
type CPU struct {
	// ElapsedMs is 0 where nothing was sampled. WaitMs is known for WaitElapsedMs of it.
	ElapsedMs, WaitElapsedMs float64
	RefinementMs, WaitMs     float64
	PauseThreadsMs           float64
	ProcessMs                float64
}

// Add sums stretches.
func (c *CPU) Add(other *CPU) {
	c.ElapsedMs += other.ElapsedMs
	c.WaitElapsedMs += other.WaitElapsedMs
	c.RefinementMs += other.RefinementMs
	c.WaitMs += other.WaitMs
	c.PauseThreadsMs += other.PauseThreadsMs
	c.ProcessMs += other.ProcessMs
}
