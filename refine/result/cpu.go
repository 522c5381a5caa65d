package result

// CPUBasis says where CPU time comes from.
type CPUBasis string

// Bases of CPU time.
const (
	// CPUBasisSampled is read from the system by g1refine record.
	CPUBasisSampled CPUBasis = "sampled"
	// CPUBasisRemsetSummary is the JVM's own, to 10 ms a thread.
	CPUBasisRemsetSummary CPUBasis = "remset-summary"
)

// CPU is real CPU time, where all other times are elapsed.
type CPU struct {
	Basis CPUBasis `json:"basis"`
	// FromS and ToS bound the stretch that it was measured over, on the clock of [Run.StartS].
	FromS *float64 `json:"from_s"`
	ToS   *float64 `json:"to_s"`
	// RefinementMs includes the control thread. WaitMs is the same threads' wait for a CPU.
	RefinementMs float64  `json:"refinement_ms"`
	WaitMs       *float64 `json:"wait_ms"`
	// PauseThreadsMs is that of the threads which do the pauses' work.
	PauseThreadsMs *float64 `json:"pause_threads_ms"`
	ProcessMs      *float64 `json:"process_ms"`
	// ThrottledMs is how long the process's control group was held to its quota, summed over CPUs, so it can exceed
	// the run's length. ThrottledShare is the part of the quota's periods in which it was, from 0 to 1.
	ThrottledMs    *float64 `json:"throttled_ms"`
	ThrottledShare *float64 `json:"throttled_share"`
	// CPUs is how many were really available, and Share is refinement's part of their time, from 0 to 1.
	CPUs  *float64 `json:"cpus"`
	Share *float64 `json:"share"`
	// Rate is the workers' cards per millisecond of CPU.
	Rate    *float64    `json:"rate"`
	Threads []ThreadCPU `json:"threads"`
}

// ThreadCPU is one refinement thread.
type ThreadCPU struct {
	Name string `json:"name"`
	// Worker is its id, or nil for the control thread.
	Worker *int     `json:"worker"`
	CPUMs  float64  `json:"cpu_ms"`
	WaitMs *float64 `json:"wait_ms"`
	// Rate is its cards per millisecond of CPU, where the log has worker lines.
	Rate *float64 `json:"rate"`
}
