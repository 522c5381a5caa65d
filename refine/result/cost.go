package result

// Cost is what card processing costs the application over a run or a period. It has three parts: time in GC pauses,
// the application threads' time, and the refinement workers' time. The write barrier takes time too, but no log shows
// how much. docs/figures.md has the formulas.
//
// Every share is from 0 to 1. Shares of time leave out any time for which lines are missing.
type Cost struct {
	// PauseMs is the wall-clock time that cards added to pauses. It is a lower bound if Basis is [CostPendingOnly].
	PauseMs *float64   `json:"pause_ms"`
	Basis   *CostBasis `json:"basis"`
	// PendingMs is the part of PauseMs that went on pending cards, which are the dirty cards that refinement had not
	// reached. The rest went on cards from remembered sets.
	PendingMs *float64 `json:"pending_ms"`
	// StoppedShare is PauseMs as a share of the time. Where the log has no phase rows, StoppedShareAtMost is the upper
	// bound, which is the share of the time taken by young and mixed pauses.
	StoppedShare       *float64 `json:"stopped_share"`
	StoppedShareAtMost *float64 `json:"stopped_share_at_most"`
	// PauseShare is PauseMs as a share of the time of all pauses. It is the sum of PendingShare and RememberedShare.
	PauseShare      *float64 `json:"pause_share"`
	PendingShare    *float64 `json:"pending_share"`
	RememberedShare *float64 `json:"remembered_share"`
	// MissedGoal counts the pauses that were over the pause goal, and of which cards were at least a third.
	MissedGoal *uint64 `json:"missed_goal"`
	// OverGoal counts all the young and mixed pauses that were over the pause goal, for whatever reason.
	OverGoal *uint64 `json:"over_goal"`
	// GoalMs is that goal. Unless IsGoalRecorded, the log does not show it, and G1's default is assumed.
	GoalMs         *float64 `json:"goal_ms"`
	IsGoalRecorded bool     `json:"goal_recorded"`

	// ApplicationMs is the time that application threads spent refining. ApplicationShare is that divided by the
	// elapsed time, so it is a number of CPUs and can exceed 1. Both are 0 from JDK 26.
	ApplicationMs    *float64 `json:"application_ms"`
	ApplicationShare *float64 `json:"application_share"`
	// ApplicationEstimated reports whether those two assume that the threads' cards went at the workers' rate, which
	// is all that can be done before JDK 15.
	ApplicationEstimated bool `json:"application_estimated"`

	// WorkersMs is the refinement workers' CPU time if WorkersMeasured. Otherwise it is their elapsed time, which
	// includes any wait for a CPU.
	WorkersMs       *float64 `json:"workers_ms"`
	WorkersMeasured bool     `json:"workers_cpu_measured"`
	// WorkersThreads is WorkersMs divided by the elapsed time, so it is a number of CPUs. WorkersShare is that number
	// as a share of the CPUs that the JVM may use.
	WorkersThreads *float64 `json:"workers_threads"`
	WorkersShare   *float64 `json:"workers_share"`
	CPUs           *float64 `json:"cpus"`

	// RescannedShare is the share of the refined cards that the next pause had to scan again. From JDK 26 it leaves out
	// the cards of NoScanShare.
	RescannedShare *float64 `json:"rescanned_share"`
	// IsRefiningWasted reports whether RescannedShare is at least a third. Refinement then saves little pause time.
	IsRefiningWasted bool `json:"refining_buys_little"`
	// NoScanShare is the share of the refined cards that needed no scan, because they were already known to point into
	// the collection set. It is logged from JDK 26.
	NoScanShare *float64 `json:"no_scan_share"`

	// Coarsenings counts the times that a remembered set gave up tracking a region's cards one by one, after which
	// pauses scan that whole region. It comes from the remembered-set summary of JDK 9 to 17, so periods lack it.
	Coarsenings *uint64 `json:"coarsenings"`
	// CoarseShare estimates the share of the cards scanned in pauses that were scanned only for that reason.
	CoarseShare *float64 `json:"coarse_share"`
}

// CostBasis says which cards [Cost.PauseMs] covers.
type CostBasis string

// The bases of a cost.
const (
	// CostPhases covers all cards, and comes from the phase rows of gc+phases=debug.
	CostPhases CostBasis = "phases"
	// CostPendingOnly covers only the pending cards, and is G1's own figure for them.
	CostPendingOnly CostBasis = "pending-only"
)

// CPU is the time that the refinement threads really spent on a CPU. The JVM's other figures for them are elapsed
// time, which also runs while a thread waits for a CPU.
type CPU struct {
	Basis CPUBasis `json:"basis"`
	// FromS and ToS bound the time that it was measured over, on the clock of [Run.StartS].
	FromS *float64 `json:"from_s"`
	ToS   *float64 `json:"to_s"`
	// RefinementMs is the CPU time of the workers and of their control thread. WaitMs is the time for which the same
	// threads were ready to run, but had no CPU.
	RefinementMs float64  `json:"refinement_ms"`
	WaitMs       *float64 `json:"wait_ms"`
	// PauseThreadsMs is the CPU time of the threads that work in pauses, and ProcessMs is that of the whole JVM.
	PauseThreadsMs *float64 `json:"pause_threads_ms"`
	ProcessMs      *float64 `json:"process_ms"`
	// ThrottledMs is how long a cgroup's CPU quota held the JVM back. It is summed over CPUs, so it can exceed the
	// run's length. ThrottledShare is the share of the quota's periods in which that happened, from 0 to 1.
	ThrottledMs    *float64 `json:"throttled_ms"`
	ThrottledShare *float64 `json:"throttled_share"`
	// CPUs is how many were really available, and Share is RefinementMs as a share of their time, from 0 to 1.
	CPUs  *float64 `json:"cpus"`
	Share *float64 `json:"share"`
	// Rate is the cards that the workers refined per millisecond of CPU time.
	Rate    *float64    `json:"rate"`
	Threads []ThreadCPU `json:"threads"`
}

// CPUBasis says where CPU time comes from.
type CPUBasis string

// The bases of CPU time.
const (
	// CPUBasisSampled is read from the operating system by "g1refine record".
	CPUBasisSampled CPUBasis = "sampled"
	// CPUBasisRemsetSummary is from the JVM's remembered-set summary, which gives each thread's time to 10 ms.
	CPUBasisRemsetSummary CPUBasis = "remset-summary"
)

// ThreadCPU is the CPU time of one refinement thread.
type ThreadCPU struct {
	Name string `json:"name"`
	// Worker is the worker's id, or nil for the control thread.
	Worker *int     `json:"worker"`
	CPUMs  float64  `json:"cpu_ms"`
	WaitMs *float64 `json:"wait_ms"`
	// Rate is the cards that it refined per millisecond of CPU time. It needs the worker's own lines.
	Rate *float64 `json:"rate"`
}
