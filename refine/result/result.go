// Package result is the data that an analysis gives, and its JSON form.
//
// A [Result] has an [Input] for each file, a [Warning] for each kind of fault in a file, and a [Run] for each
// JVM. A figure that the log does not support is a nil pointer, never a zero. A field whose name ends in S or
// Ms is in seconds or milliseconds, and a rate is in cards per millisecond.
//
// [Load] reads a saved result, and [Cases] groups runs by their test or benchmark.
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

// Designs. A run's design is known from the formats of its log messages.
const (
	// DesignUnknown means that the log has no message that belongs to one design only.
	DesignUnknown Design = "unknown"
	// DesignZones starts each worker when the dirty cards pass a threshold of its own (JDK 9 to 19).
	DesignZones Design = "zones"
	// DesignTarget runs as many workers as it takes to reach a target by the next pause (JDK 20 to 25).
	DesignTarget Design = "target"
	// DesignSweeps has a pool of workers sweep a second card table (from JDK 26).
	DesignSweeps Design = "sweeps"
)

// Run is what the input shows of one JVM's life.
type Run struct {
	// Number counts runs across all inputs, from 1.
	Number int `json:"run"`
	// Sources are the paths of the files that have the run's lines, in the order in which they were read.
	Sources []string `json:"sources"`
	// Origin tells JVMs in one file apart. It has the container's or service's name, the host and the pid,
	// as far as they are logged.
	Origin *string `json:"origin"`
	// JDK is the version in the log's header, such as "21.0.10+7".
	JDK *string `json:"jdk"`
	// Build is "release", "fastdebug" or "slowdebug".
	Build  *string `json:"build"`
	Design Design  `json:"design"`
	// Releases are the JDKs that the log may be from, by its header or else by its messages' formats.
	Releases Releases `json:"releases"`
	Config   Config   `json:"config"`
	// StartS and EndS are the times of the first line and the last. They are uptimes if IsUptime is set, and
	// otherwise count from the first line. They are nil if the lines have no times.
	StartS   *float64 `json:"start_s"`
	EndS     *float64 `json:"end_s"`
	IsUptime bool     `json:"is_uptime"`
	// StartTime is the wall-clock time of StartS, in RFC 3339.
	StartTime *string `json:"start_time"`
	// Test is nil unless the JVM ran a jtreg test or a JMH benchmark.
	Test *Test `json:"test"`
	// Helper is nil for the application's or the test's own JVM. Other JVMs are runs only on request.
	Helper *HelperRole `json:"helper"`

	// Workers is in the order of their ids. It is empty if the log has no lines about single workers.
	Workers []Worker `json:"workers"`
	// Total is the sum of Workers. Without those, it comes from the JVM's own totals or from its sweeps.
	Total      Work       `json:"total"`
	Stats      *Stats     `json:"stats"`
	Sweeps     *Sweeps    `json:"sweeps"`
	Pauses     *Pauses    `json:"pauses"`
	CardCost   *CardCost  `json:"card_cost"`
	Backlog    *Backlog   `json:"backlog"`
	Controller Controller `json:"controller"`
	CPU        *CPU       `json:"cpu"`
	// Cost is what cards cost the application. Its fields are all nil in a result that was saved without it.
	Cost Cost `json:"cost"`
	// Stores are the fields that dirtied cards, the largest share first. Only a recording made with --blame
	// has them.
	Stores []Store `json:"stores"`
	// StoreSampling says what Stores are based on. It is nil without them, and in recordings of older releases.
	StoreSampling *StoreSampling `json:"store_sampling"`
	// Interleaved reports that the figures cannot be trusted: they mix JVMs whose lines could not be told
	// apart, or come from pieces of one JVM's log that were out of order.
	Interleaved bool `json:"interleaved"`
	// Gaps counts the places where lines are known to be missing. LostLines counts those lines, if the log
	// says how many there were.
	Gaps      uint64  `json:"gaps"`
	LostLines *uint64 `json:"lost_lines"`

	Verdict Verdict `json:"verdict"`
	// VerdictText is the verdict in plain words, with what cards cost in pauses.
	VerdictText string    `json:"verdict_text"`
	Findings    []Finding `json:"findings"`
	// NotAssessed lists the rules that could not be applied, because the log lacks their evidence.
	NotAssessed []Unassessed `json:"not_assessed"`
	// Periods divides the run into times of similar behaviour, in order. Plan is what to try, best first.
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
	// Last is nil if the range includes all later releases.
	Last *int `json:"last"`
}

// Seconds returns the run's length, or nil for a log without a clock.
func (r *Run) Seconds() *float64 {
	if r.StartS == nil || r.EndS == nil {
		return nil
	}
	return new(*r.EndS - *r.StartS)
}

// MutatorShare returns the application threads' share of all refined cards, from 0 to 1, or nil if the log
// does not say. It is 0 if they refined nothing, and from JDK 26, where they never refine.
func (r *Run) MutatorShare() *float64 {
	switch {
	case r.Design == DesignSweeps:
		return new(0.0)
	case r.Stats == nil:
		return nil
	case r.Stats.Mutator != nil && r.Stats.Mutator.RefinedCards == 0:
		return new(0.0)
	default:
		return r.Stats.MutatorShare
	}
}

// CardsPerUnit returns the factor that turns the figures in Backlog and in the controller's zones into cards.
// It is over 1 for a JDK that logs them in buffers. A buffer may be partly full, so the product is then an
// upper estimate.
func (r *Run) CardsPerUnit() float64 {
	if b := r.Backlog; b != nil && b.Unit != nil && *b.Unit == "buffers" {
		return float64(r.Config.CardsPerBuffer())
	}
	return 1
}

// RateMethod is how a run's refinement rate was measured. Only rates that were measured alike can be compared.
// The zero value stands for the rate that a release build of the JVM logs for each worker.
type RateMethod struct {
	IsPerSweep, IsFromBuffers, IsFromClock bool
	// DebugBuild is "fastdebug" or "slowdebug", or empty for a release build.
	DebugBuild string
}

// RateMethod returns how the run's rate was measured.
func (r *Run) RateMethod() RateMethod {
	method := RateMethod{
		IsPerSweep:    r.Design == DesignSweeps,
		IsFromBuffers: r.Total.CardsEstimated,
		IsFromClock:   r.Total.Rate != nil && r.Total.Rate.Basis == BasisEstimated,
	}
	if r.Build != nil && *r.Build != "release" {
		method.DebugBuild = *r.Build
	}
	return method
}

// RateKind puts the run's [RateMethod] into a few words.
func (r *Run) RateKind() string {
	method := r.RateMethod()
	kind := "logged"
	switch {
	case method.IsPerSweep:
		kind = "per sweep, with the time on clean cards"
	case method.IsFromBuffers:
		kind = "estimated from buffers and the clock"
	case method.IsFromClock:
		kind = "estimated from the clock"
	}
	if method.DebugBuild != "" {
		kind += ", in a " + method.DebugBuild + " build"
	}
	return kind
}
