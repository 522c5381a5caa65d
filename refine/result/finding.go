package result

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
func (s Severity) Compare(other Severity) int { return s.rank() - other.rank() }

func (s Severity) rank() int {
	switch s {
	case SeverityCritical:
		return 3
	case SeverityWarning:
		return 2
	case SeverityInfo:
		return 1
	default:
		return 0
	}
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
	// Remedies come best first.
	Remedies []Remedy `json:"remedies"`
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
