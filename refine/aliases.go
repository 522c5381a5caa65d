package refine

import (
	"io"

	"github.com/g1refine/g1refine/refine/result"
)

// These are the types of package [result], which documents their fields.
//
//nolint:revive // each is documented where it is declared
type (
	CPU            = result.CPU
	CPUBasis       = result.CPUBasis
	ThreadCPU      = result.ThreadCPU
	CardBasis      = result.CardBasis
	Pause          = result.Pause
	PausePhase     = result.PausePhase
	Interval       = result.Interval
	Prediction     = result.Prediction
	Cause          = result.Cause
	Period         = result.Period
	Step           = result.Step
	Detail         = result.Detail
	SpanDetail     = result.SpanDetail
	PauseDetail    = result.PauseDetail
	Counters       = result.Counters
	WorkerCounters = result.WorkerCounters
	Worker         = result.Worker
	Work           = result.Work
	Basis          = result.Basis
	Rate           = result.Rate
	Stats          = result.Stats
	Effort         = result.Effort
	Sweeps         = result.Sweeps
	Pauses         = result.Pauses
	PausesOfKind   = result.PausesOfKind
	PauseTotals    = result.PauseTotals
	CardCost       = result.CardCost
	Backlog        = result.Backlog
	Controller     = result.Controller
	Zones          = result.Zones
	Spread         = result.Spread
	Verdict        = result.Verdict
	Severity       = result.Severity
	Finding        = result.Finding
	Remedy         = result.Remedy
	Unassessed     = result.Unassessed
	Result         = result.Result
	Input          = result.Input
	Reason         = result.Reason
	Warning        = result.Warning
	Design         = result.Design
	Run            = result.Run
	Releases       = result.Releases
	Config         = result.Config
	Test           = result.Test
	Metric         = result.Metric
	Phase          = result.Phase
	Timeline       = result.Timeline
	WorkerTimeline = result.WorkerTimeline
	PauseTimeline  = result.PauseTimeline
	Series         = result.Series
	Bucket         = result.Bucket
)

// These are the constants of package [result].
const (
	CPUBasisSampled       = result.CPUBasisSampled
	CPUBasisRemsetSummary = result.CPUBasisRemsetSummary
	CardBasisLogged       = result.CardBasisLogged
	CardBasisPhases       = result.CardBasisPhases
	Schema                = result.Schema
	DesignUnknown         = result.DesignUnknown
	DesignZones           = result.DesignZones
	DesignTarget          = result.DesignTarget
	DesignSweeps          = result.DesignSweeps
	BasisLogged           = result.BasisLogged
	BasisEstimated        = result.BasisEstimated
	VerdictHealthy        = result.VerdictHealthy
	VerdictAttention      = result.VerdictAttention
	VerdictUnknown        = result.VerdictUnknown
	SeverityInfo          = result.SeverityInfo
	SeverityWarning       = result.SeverityWarning
	SeverityCritical      = result.SeverityCritical
)

// Load is [result.Load].
func Load(r io.Reader) (*Result, error) { return result.Load(r) }

// LooksLikeResult is [result.LooksLikeResult].
func LooksLikeResult(head []byte) bool { return result.LooksLikeResult(head) }
