// Package result is the data that an analysis gives, and its JSON form. A figure
// that the log does not support is a nil pointer, never a zero.
package result

// Schema is the version of the JSON form of [Result].
const Schema = 1

// Result is all that was learnt from some inputs.
type Result struct {
	Schema   int       `json:"schema"`
	Inputs   []Input   `json:"inputs"`
	Warnings []Warning `json:"warnings"`
	Runs     []*Run    `json:"runs"`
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
	// Helper is nil for the application's or the test's own JVM. Other JVMs are runs only on request.
	Helper *HelperRole `json:"helper"`

	Workers []Worker `json:"workers"`
	// Total is the sum of Workers or, without worker lines, what stats or sweep lines give.
	Total      Work       `json:"total"`
	Stats      *Stats     `json:"stats"`
	Sweeps     *Sweeps    `json:"sweeps"`
	Pauses     *Pauses    `json:"pauses"`
	CardCost   *CardCost  `json:"card_cost"`
	Backlog    *Backlog   `json:"backlog"`
	Controller Controller `json:"controller"`
	CPU        *CPU       `json:"cpu"`
	// Cost is all nil in a result that was saved without it.
	Cost Cost `json:"cost"`
	// Stores are from a recording made with --blame, the weightiest first.
	Stores []Store `json:"stores"`
	// StoreSampling says what Stores are based on. It is nil without them, and in recordings of older releases.
	StoreSampling *StoreSampling `json:"store_sampling"`
	// Interleaved says that these figures blend JVMs whose lines could not be told apart,
	// or are from pieces of one JVM's log that came out of order.
	Interleaved bool `json:"interleaved"`
	// Gaps counts the places where lines are known to be missing, and LostLines the lines, where told.
	Gaps      uint64  `json:"gaps"`
	LostLines *uint64 `json:"lost_lines"`

	Verdict Verdict `json:"verdict"`
	// VerdictText is the verdict in plain words, with what cards cost in pauses.
	VerdictText string       `json:"verdict_text"`
	Findings    []Finding    `json:"findings"`
	NotAssessed []Unassessed `json:"not_assessed"`
	// Periods are in order. Plan is what to try, best first.
	Periods []Period `json:"periods"`
	Plan    []Step   `json:"plan"`
	// Notes say what is estimated or missing, and why.
	Notes []string `json:"notes"`
	// SuggestedLogging is the option that would log what is missing.
	SuggestedLogging *string `json:"suggested_logging"`

	// NotLogged names what SuggestedLogging would add on this JDK, the most useful first.
	NotLogged []string `json:"not_logged"`
	// WorkersNote is a sentence on why Workers is empty, or that it has only the chosen workers. It is in Notes too.
	WorkersNote string `json:"-"`

	// Warnings are those of [Result.Warnings] that are on the run's files, and were known when it ended.
	Warnings []Warning `json:"-"`
	// Timeline is for charts. It is nil unless the options asked for it and the log has a clock.
	Timeline *Timeline `json:"-"`
}

// Brief returns a copy of the run without its lists and sentences, at a fraction of the memory. It serves
// callers that hold thousands of runs in order to group, rank or tabulate them. It keeps every figure for
// the run as a whole, the id of each worker, and the id, severity and title of each finding.
func (r *Run) Brief() *Run {
	brief := *r
	brief.Workers = make([]Worker, len(r.Workers))
	for i, worker := range r.Workers {
		brief.Workers[i].ID = worker.ID
	}
	brief.Findings = make([]Finding, len(r.Findings))
	for i, f := range r.Findings {
		brief.Findings[i] = Finding{ID: f.ID, Severity: f.Severity, Title: f.Title}
	}
	if r.Pauses != nil {
		brief.Pauses = new(*r.Pauses)
		brief.Pauses.ByKind = nil
		brief.Pauses.Worst = nil
		brief.Pauses.Notes = nil
	}
	if r.CPU != nil {
		brief.CPU = new(*r.CPU)
		brief.CPU.Threads = nil
	}
	brief.Config.Flags = nil
	brief.Config.FlagOrigins = nil
	brief.Stores = nil
	brief.VerdictText = ""
	brief.NotAssessed = nil
	brief.Periods = nil
	brief.Plan = nil
	brief.Notes = nil
	brief.Warnings = nil
	brief.Timeline = nil
	return &brief
}

// Releases is a range of JDK releases.
type Releases struct {
	First int `json:"first"`
	// Last is nil for "and later".
	Last *int `json:"last"`
}

// Seconds returns the run's length, or nil for a log without a clock.
func (r *Run) Seconds() *float64 {
	if r.StartS == nil || r.EndS == nil {
		return nil
	}
	return new(*r.EndS - *r.StartS)
}

// MutatorShare is the application threads' part of all refined cards. It is 0
// where the log shows that application threads refined nothing, or that they cannot.
func (r *Run) MutatorShare() *float64 {
	switch {
	case r.Design == DesignSweeps, r.Stats != nil && r.Stats.Mutator != nil && r.Stats.Mutator.RefinedCards == 0:
		return new(0.0)
	case r.Stats == nil:
		return nil
	default:
		return r.Stats.MutatorShare
	}
}

// CardsPerUnit turns the backlog and the zones into cards. It is over 1 where they are in buffers, which makes cards an upper estimate.
func (r *Run) CardsPerUnit() float64 {
	if b := r.Backlog; b != nil && b.Unit != nil && *b.Unit == "buffers" {
		return float64(r.Config.CardsPerBuffer())
	}
	return 1
}

// RateKind says what a run's rate is. Rates of different kinds are not like for like.
func (r *Run) RateKind() string {
	kind := "logged"
	switch {
	case r.Design == DesignSweeps:
		kind = "per sweep, with the time on clean cards"
	case r.Total.CardsEstimated:
		kind = "estimated from buffers and the clock"
	case r.Total.Rate != nil && r.Total.Rate.Basis == BasisEstimated:
		kind = "estimated from the clock"
	}
	if r.Build != nil && *r.Build != "release" {
		kind += ", in a " + *r.Build + " build"
	}
	return kind
}
