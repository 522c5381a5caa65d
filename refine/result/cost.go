package result

// Cost is the account of what cards cost the application over a run or a period. It has three lines: time stopped
// in pauses, application threads' time and the workers' time. No log shows the write barrier's own time.
type Cost struct {
	// PauseMs is all that pauses spent on cards. It is only a lower bound where Basis is [CostPendingOnly].
	PauseMs *float64   `json:"pause_ms"`
	Basis   *CostBasis `json:"basis"`
	// PendingMs is its part on cards that refinement had not reached. The rest went on remembered ones.
	PendingMs *float64 `json:"pending_ms"`
	// StoppedShare is PauseMs over the elapsed time. Without phase rows, StoppedShareAtMost bounds it by the pauses' length.
	StoppedShare       *float64 `json:"stopped_share"`
	StoppedShareAtMost *float64 `json:"stopped_share_at_most"`
	// PauseShare is PauseMs over the time of all pauses, and the sum of the other two.
	PauseShare      *float64 `json:"pause_share"`
	PendingShare    *float64 `json:"pending_share"`
	RememberedShare *float64 `json:"remembered_share"`
	// MissedGoal counts the pauses that were over the pause goal, and of which cards were known to be a third or more.
	MissedGoal *uint64 `json:"missed_goal"`
	// OverGoal counts all the young and mixed pauses that were over the pause goal, for whatever reason.
	OverGoal *uint64 `json:"over_goal"`
	// GoalMs is that goal. Unless IsGoalRecorded, the log does not show it, and G1's default is assumed.
	GoalMs         *float64 `json:"goal_ms"`
	IsGoalRecorded bool     `json:"goal_recorded"`

	// ApplicationMs is the time that application threads refined for, and ApplicationShare its part of one thread's time.
	// Both are 0 from JDK 26. Before JDK 15 they are estimated, from their cards at the workers' rate.
	ApplicationMs        *float64 `json:"application_ms"`
	ApplicationShare     *float64 `json:"application_share"`
	ApplicationEstimated bool     `json:"application_estimated"`

	// WorkersMs is CPU time if WorkersMeasured. Otherwise it is elapsed time, which includes any wait for a CPU.
	WorkersMs       *float64 `json:"workers_ms"`
	WorkersMeasured bool     `json:"workers_cpu_measured"`
	// WorkersThreads is that over the elapsed time, and WorkersShare its part of what the CPUs offer.
	WorkersThreads *float64 `json:"workers_threads"`
	WorkersShare   *float64 `json:"workers_share"`
	CPUs           *float64 `json:"cpus"`

	// RescannedShare is the part of the refined cards that the next pause scanned anyway: refining those bought nothing.
	// From JDK 26 it leaves out the cards of NoScanShare.
	RescannedShare *float64 `json:"rescanned_share"`
	// IsRefiningWasted says that it is a third or more, from which refining was seen to shorten no pause.
	IsRefiningWasted bool `json:"refining_buys_little"`
	// NoScanShare is the part of the refined cards that were already known to point into the collection set, from JDK 26.
	NoScanShare *float64 `json:"no_scan_share"`

	// Coarsenings counts the times that a remembered set gave up tracking a region's cards one by one, after which
	// pauses scan that whole region. It comes from the remembered-set summary of JDK 9 to 17, so periods lack it.
	Coarsenings *uint64 `json:"coarsenings"`
	// CoarseShare estimates the share of the cards scanned in pauses that were scanned only for that reason.
	CoarseShare *float64 `json:"coarse_share"`
}

// CostBasis says what [Cost.PauseMs] covers.
type CostBasis string

// Bases of a cost.
const (
	// CostPhases is all the cards, by the phase rows.
	CostPhases CostBasis = "phases"
	// CostPendingOnly is the pending cards alone, by the controller's figure.
	CostPendingOnly CostBasis = "pending-only"
)
