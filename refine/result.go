package refine

// Schema is the version of the JSON form of [Result].
const Schema = 1

// LogOption is the JVM option that logs all that the analysis can use, on every
// JDK from 9.
const LogOption = "-Xlog:" + LogSelectors + ":file=gc.log:" + LogDecorators

// The parts of [LogOption], for switching the logging on by other means.
const (
	LogSelectors  = "gc,gc+init,gc+task,gc+refine*=trace"
	LogDecorators = "uptimenanos,level,tags"
)

// Result is all that was learnt from some inputs.
type Result struct {
	Schema   int       `json:"schema"`
	Inputs   []Input   `json:"inputs"`
	Warnings []Warning `json:"warnings"`
	Runs     []*Run    `json:"runs"`
}

// Input is one file that was read, or could not be.
type Input struct {
	Path string `json:"path"`
	// Name is the path below the directory or archive that was given.
	Name              string  `json:"name"`
	Lines             int64   `json:"lines"`
	RefinementLines   int64   `json:"refinement_lines"`
	UnrecognizedLines int64   `json:"unrecognized_lines"`
	Error             *string `json:"error"`
	// Reason says why a readable input has no refinement lines.
	Reason *Reason `json:"reason"`
}

// Reason explains a log without refinement lines.
type Reason struct {
	// Code is "empty", "level-too-low", "other-collector", "jdk8", "unknown-wording" or "not-a-gc-log".
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Warning is a fault in an input. All faults of one code in one file share a warning.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
	// Line is where the fault first shows.
	Line int64 `json:"line,omitempty"`
	// Count is how many times it shows.
	Count int64 `json:"count"`
}

// Design is one of the three ways in which HotSpot has run refinement.
type Design string

// Designs, told from the wording of the lines.
const (
	DesignUnknown Design = "unknown"
	// DesignZones switches workers on at thresholds (JDK 9 to 19).
	DesignZones Design = "zones"
	// DesignTarget runs as many workers as a target backlog needs (JDK 20 to 25).
	DesignTarget Design = "target"
	// DesignSweeps has a pool sweep a second card table (from JDK 26).
	DesignSweeps Design = "sweeps"
)

// Run is what the input shows of one JVM's life.
type Run struct {
	// Number counts runs across all inputs, from 1.
	Number  int      `json:"run"`
	Sources []string `json:"sources"`
	// Origin is the carrier's label, the host and the pid, as far as they are logged.
	Origin *string `json:"origin"`
	JDK    *string `json:"jdk"`
	// Build is "release", "fastdebug" or "slowdebug".
	Build  *string `json:"build"`
	Design Design  `json:"design"`
	// Releases are those that the header, or else the wording, allows.
	Releases Releases `json:"releases"`
	Config   Config   `json:"config"`
	// StartS and EndS are uptimes if IsUptime, or else count from the run's first line.
	StartS   *float64 `json:"start_s"`
	EndS     *float64 `json:"end_s"`
	IsUptime bool     `json:"is_uptime"`
	// StartTime is the wall-clock time of StartS, in RFC 3339.
	StartTime *string `json:"start_time"`
	Test      *Test   `json:"test"`

	Workers []Worker `json:"workers"`
	// Total is the sum of Workers or, without worker lines, what stats or sweep lines give.
	Total      Work       `json:"total"`
	Stats      *Stats     `json:"stats"`
	Sweeps     *Sweeps    `json:"sweeps"`
	Pauses     *Pauses    `json:"pauses"`
	CardCost   *CardCost  `json:"card_cost"`
	Backlog    *Backlog   `json:"backlog"`
	Controller Controller `json:"controller"`
	// Gaps counts the places where lines are known to be missing, and LostLines the lines, where told.
	Gaps      uint64  `json:"gaps"`
	LostLines *uint64 `json:"lost_lines"`

	Verdict Verdict `json:"verdict"`
	// VerdictText is the verdict in plain words, with what cards cost in pauses.
	VerdictText string       `json:"verdict_text"`
	Findings    []Finding    `json:"findings"`
	NotAssessed []Unassessed `json:"not_assessed"`
	// Notes say what is estimated or missing, and why.
	Notes []string `json:"notes"`
	// SuggestedLogging is the option that would log what is missing.
	SuggestedLogging *string `json:"suggested_logging"`

	// Timeline is for charts. It is nil unless [Options.Timelines] asked for it and the log has a clock.
	Timeline *Timeline `json:"-"`
}

// Releases is a range of JDK releases.
type Releases struct {
	First int `json:"first"`
	// Last is nil for "and later".
	Last *int `json:"last"`
}

// Config is what the log says of the JVM's set-up.
type Config struct {
	CPUs              *uint64 `json:"cpus"`
	ParallelWorkers   *uint64 `json:"parallel_workers"`
	RefinementWorkers *uint64 `json:"refinement_workers"`
	CardBytes         *uint64 `json:"card_bytes"`
	HeapMB            *uint64 `json:"heap_mb"`
	// Flags are the values that g1refine record fetched from a running JVM.
	Flags map[string]string `json:"flags"`
}

// Worker is one refinement thread.
type Worker struct {
	ID int `json:"id"`
	Work
}

// Work is what a worker, or all of them, did.
type Work struct {
	Activations  *uint64 `json:"activations"`
	Spans        *uint64 `json:"spans"`
	IdleSpans    *uint64 `json:"idle_spans"`
	RefinedCards *uint64 `json:"refined_cards"`
	// RefinedBuffers is what JDK 9 to 13 log; RefinedCards is then an upper estimate.
	RefinedBuffers *uint64 `json:"refined_buffers"`
	CardsEstimated bool    `json:"cards_estimated"`
	// Share is the part of all workers' cards, from 0 to 1.
	Share *float64 `json:"share"`
	// BusyMs is cards over logged rate, summed over spans.
	BusyMs *float64 `json:"busy_ms"`
	// ActiveMs is the spans' length by the log's clock, less the pauses inside them.
	ActiveMs *float64 `json:"active_ms"`
	Rate     *Rate    `json:"rate"`
}

// Basis says where a rate's time comes from.
type Basis string

// Bases of a rate.
const (
	BasisLogged    Basis = "logged"
	BasisEstimated Basis = "estimated"
)

// Rate is in cards per millisecond of one thread. Mean is cards over time; the
// rest are over working spans, and nil where the clock is too coarse for those.
type Rate struct {
	Basis Basis    `json:"basis"`
	Mean  float64  `json:"mean"`
	Min   *float64 `json:"min"`
	P50   *float64 `json:"p50"`
	P90   *float64 `json:"p90"`
	P99   *float64 `json:"p99"`
	Max   *float64 `json:"max"`
}

// Stats are the JVM's own totals.
type Stats struct {
	Concurrent *Effort `json:"concurrent"`
	Mutator    *Effort `json:"mutator"`
	// DirtiedCards is what the application dirtied.
	DirtiedCards *uint64 `json:"dirtied_cards"`
	// DirtyingRate is in cards per millisecond between pauses.
	DirtyingRate *float64 `json:"dirtying_rate"`
	// GCMadeCards is what pauses dirtied: logged from JDK 26, and estimated before.
	GCMadeCards     *uint64 `json:"gc_made_cards"`
	GCMadeEstimated bool    `json:"gc_made_estimated"`
	// MutatorShare is the application threads' part of all refined cards, from 0 to 1.
	MutatorShare *float64 `json:"mutator_share"`
}

// Effort is cards refined, and the thread time that took.
type Effort struct {
	RefinedCards uint64   `json:"refined_cards"`
	Ms           float64  `json:"ms"`
	Rate         *float64 `json:"rate"`
}

// Sweeps are the pool's passes over the card table, from JDK 26.
type Sweeps struct {
	Count        uint64   `json:"count"`
	Interrupted  *uint64  `json:"interrupted"`
	ScannedCards *uint64  `json:"scanned_cards"`
	RefinedCards *uint64  `json:"refined_cards"`
	WallMs       *float64 `json:"wall_ms"`
	// CardRefineMs is the thread time spent on dirty cards, not on finding them.
	CardRefineMs *float64 `json:"card_refine_ms"`
	// PoolRate is refined cards over WallMs: that of all threads together.
	PoolRate *float64 `json:"pool_rate"`
	Threads  *Spread  `json:"threads"`
}

// Pauses covers every kind of pause.
type Pauses struct {
	PauseTotals
	ByKind []PausesOfKind `json:"by_kind"`
}

// PausesOfKind covers one kind: "young", "concurrent-start", "mixed", "full", "remark" or "cleanup".
type PausesOfKind struct {
	Kind string `json:"kind"`
	PauseTotals
}

// PauseTotals sums some pauses.
type PauseTotals struct {
	Count   uint64  `json:"count"`
	TotalMs float64 `json:"total_ms"`
	MeanMs  float64 `json:"mean_ms"`
	MaxMs   float64 `json:"max_ms"`
	// CardMs is the JVM's estimate of what cards cost in them, and CardShare that over TotalMs.
	CardMs    *float64 `json:"card_ms"`
	CardShare *float64 `json:"card_share"`
}

// CardCost sets what pending cards cost in a pause against the budget for them.
type CardCost struct {
	Count    uint64   `json:"count"`
	MeanMs   float64  `json:"mean_ms"`
	MaxMs    float64  `json:"max_ms"`
	BudgetMs *float64 `json:"budget_ms"`
	// Ratio is all cost over all budget; it is nil for a budget of 0.
	Ratio *float64 `json:"ratio"`
	// OverTwice counts the pauses that cost more than twice the budget.
	OverTwice *uint64 `json:"over_twice"`
}

// Backlog is the length of the queue of dirty cards.
type Backlog struct {
	// Unit is "cards" or "buffers", or nil if no line tells. Zones are in it too.
	Unit *string `json:"unit"`
	// Max is the most at any time; AtPause is what pauses found.
	Max     uint64  `json:"max"`
	Last    uint64  `json:"last"`
	AtPause *Spread `json:"at_pause"`
}

// Controller is what the JVM aimed for.
type Controller struct {
	// Zones are the last ones logged.
	Zones         *Zones  `json:"zones"`
	TargetCards   *Spread `json:"target_cards"`
	WantedThreads *Spread `json:"wanted_threads"`
}

// Zones are the backlogs at which workers start, all run, and application threads join in.
type Zones struct {
	Green  uint64 `json:"green"`
	Yellow uint64 `json:"yellow"`
	Red    uint64 `json:"red"`
}

// Spread sums up a count that is logged again and again.
type Spread struct {
	Min  uint64  `json:"min"`
	Mean float64 `json:"mean"`
	Max  uint64  `json:"max"`
	Last uint64  `json:"last"`
}

// Seconds returns the run's length, or nil for a log without a clock.
func (r *Run) Seconds() *float64 {
	if r.StartS == nil || r.EndS == nil {
		return nil
	}
	return new(*r.EndS - *r.StartS)
}
