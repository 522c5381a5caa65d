package result

import "slices"

// Verdict says whether refinement needs attention.
type Verdict string

// Verdicts.
const (
	VerdictHealthy Verdict = "healthy"
	// VerdictAttention means that there is a warning or a critical finding.
	VerdictAttention Verdict = "attention"
	// VerdictUnknown means that too little is logged to say.
	VerdictUnknown Verdict = "unknown"
)

// Severity ranks findings.
type Severity string

// Severities.
const (
	SeverityInfo     Severity = "info"
	SeverityWarning  Severity = "warning"
	SeverityCritical Severity = "critical"
)

// Compare returns a negative number if s is less severe than other, and 0 if as severe.
func (s Severity) Compare(other Severity) int {
	order := []Severity{SeverityInfo, SeverityWarning, SeverityCritical}
	return slices.Index(order, s) - slices.Index(order, other)
}

// Finding is something that a rule found in a run.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	// Explanation says why it happens, and Threshold what the rule asks.
	Explanation string   `json:"explanation"`
	Evidence    []string `json:"evidence"`
	Threshold   string   `json:"threshold"`
	// FromS and ToS bound the worst stretch, on the clock of [Run.StartS].
	FromS *float64 `json:"from_s"`
	ToS   *float64 `json:"to_s"`
	// Path and Line are the place in the log to look at.
	Path string `json:"path"`
	Line int64  `json:"line"`
	// Remedies are the steps of the run's plan that answer this finding, best first.
	Remedies []Remedy `json:"remedies"`
	// When is the stretch that the figures cover, in words.
	When string `json:"when"`
	// Causes come weightiest first. There are none if the log shows none.
	Causes []Cause `json:"causes"`
	// Chart is the kind of chart that shows it best, such as "pauses", or "" if none does.
	Chart string `json:"chart"`
}

// Remedy is a change to try. Its flags are accepted by every release that the run may be from.
type Remedy struct {
	Text  string   `json:"text"`
	Flags []string `json:"flags"`
	Price string   `json:"price"`
}

// Unassessed is a rule that lacked its evidence.
type Unassessed struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Cause is something measured that accounts for a finding.
type Cause struct {
	ID string `json:"id"`
	// Share is the part of the finding's harm in whose pauses or intervals it held, from 0 to 1.
	// Several causes can hold at once, so shares may add up to more than 1.
	Share float64 `json:"share"`
	// Text says it with its evidence.
	Text string `json:"text"`
}

// Period is a stretch of like behaviour.
type Period struct {
	// FromS and ToS are on the clock of [Run.StartS], and nil without one.
	FromS      *float64 `json:"from_s"`
	ToS        *float64 `json:"to_s"`
	Verdict    Verdict  `json:"verdict"`
	FindingIDs []string `json:"finding_ids"`
	// When is the stretch in words, such as "from 120 s on", and Text is its verdict's.
	When string `json:"when"`
	Text string `json:"text"`

	// IsStartup marks start-up, which is not judged. It is a period of its own only where it would make the next look costly.
	IsStartup bool `json:"startup"`
	Cost      Cost `json:"cost"`

	PausedShare *float64 `json:"paused_share"`
	CardShare   *float64 `json:"card_share"`
	// BusyThreads is how many workers were refining on average, at Rate cards per millisecond each.
	BusyThreads *float64 `json:"busy_threads"`
	Rate        *float64 `json:"rate"`
	// DirtyingRate is the application's cards per millisecond between pauses.
	DirtyingRate *float64 `json:"dirtying_rate"`
	// CPUShare is refinement's part of all CPUs' time, where that was sampled.
	CPUShare *float64 `json:"cpu_share"`
}

// Step is one change in a plan.
type Step struct {
	// ID names the kind of step, such as "grow-young".
	ID string `json:"id"`
	// Text says what to do, and what the user should feel.
	Text  string   `json:"text"`
	Flags []string `json:"flags"`
	// Command is one to run, for a step that is no flag.
	Command    string   `json:"command"`
	Price      string   `json:"price"`
	FindingIDs []string `json:"finding_ids"`
}
