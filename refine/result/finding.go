package result

import "slices"

// Verdict says whether card processing costs the application enough to need attention.
type Verdict string

// The verdicts.
const (
	// VerdictHealthy means that the log shows every part of the cost to be under its threshold.
	VerdictHealthy Verdict = "healthy"
	// VerdictAttention means that there is a warning or a critical finding.
	VerdictAttention Verdict = "attention"
	// VerdictUnknown means that the log shows too little to say. [Run.VerdictNeed] says what would help.
	VerdictUnknown Verdict = "unknown"
)

// Severity ranks findings.
type Severity string

// The severities, from the least severe to the most.
const (
	SeverityInfo     Severity = "info"
	SeverityWarning  Severity = "warning"
	SeverityCritical Severity = "critical"
)

// Compare returns a negative number if s is less severe than other, 0 if it is as severe,
// and a positive number if it is more severe.
func (s Severity) Compare(other Severity) int {
	order := []Severity{SeverityInfo, SeverityWarning, SeverityCritical}
	return slices.Index(order, s) - slices.Index(order, other)
}

// Finding is something that a rule found in a run. All of its figures cover the time that When names.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	// Title states the finding with its main figure. It names its period unless it covers the whole run.
	Title string `json:"title"`
	// Explanation says how this comes about in G1.
	Explanation string `json:"explanation"`
	// Evidence has the figures behind the finding, in a sentence each.
	Evidence []string `json:"evidence"`
	// Threshold states the rule in words.
	Threshold string `json:"threshold"`
	// FromS and ToS bound the time to look at, on the clock of [Run.StartS]. That is the longest
	// episode of the finding or, if most of it came in a short burst, that burst.
	FromS *float64 `json:"from_s"`
	ToS   *float64 `json:"to_s"`
	// Path and Line are the place in the log to look at.
	Path string `json:"path"`
	Line int64  `json:"line"`
	// Remedies are the steps of the run's plan that answer this finding, best first.
	Remedies []Remedy `json:"remedies"`
	// When names the time that the figures cover, such as "throughout" or "from 122s on".
	When string `json:"when"`
	// Causes are sorted by their share, the largest first. There are none if the log shows none.
	Causes []Cause `json:"causes"`
	// Chart is the kind of chart that shows the finding best, such as "pauses", or "" if none does.
	Chart string `json:"chart"`
}

// Cause is something that was measured and that accounts for a finding.
type Cause struct {
	ID string `json:"id"`
	// Share is the part of the finding's cost that this cause accounts for, from 0 to 1.
	// Several causes can hold at once, so the shares may add up to more than 1.
	Share float64 `json:"share"`
	// Text states the cause with its evidence.
	Text string `json:"text"`
}

// Remedy repeats a [Step] of the plan beside a finding that it answers.
type Remedy struct {
	Text  string   `json:"text"`
	Flags []string `json:"flags"`
	Price string   `json:"price"`
}

// Unassessed is a rule that could not be applied, because the log lacks its evidence.
type Unassessed struct {
	ID string `json:"id"`
	// Reason says what is missing and how to get it. It is a clause, without a full stop.
	Reason string `json:"reason"`
	// Need is what would supply the evidence. It is empty if nothing would, as on a JDK that never logs it.
	Need Need `json:"need"`
	// BlocksVerdict reports whether this is why the verdict is [VerdictUnknown].
	BlocksVerdict bool `json:"blocks_verdict"`
}

// Need is what a user can do to supply evidence that a log lacks.
type Need string

// The needs.
const (
	// NeedLogging means that the JVM must log more tags or decorators. refine.LogOption has them all.
	NeedLogging Need = "logging"
	// NeedRecording means that only a recording made by g1refine record has the evidence.
	NeedRecording Need = "recording"
	// NeedCPUs means that the number of the JVM's CPUs must be given.
	NeedCPUs Need = "cpus"
	// NeedLongerLog means that the log must cover more time, or time under load.
	NeedLongerLog Need = "longer-log"
	// NeedWholeLog means that the log must be taken again without losing lines.
	NeedWholeLog Need = "whole-log"
	// NeedOneJVM means that the log must hold one JVM's lines, in order.
	NeedOneJVM Need = "one-jvm"
	// NeedTimeRange means that a jump of the clock must be left out, by analysing a range of time.
	NeedTimeRange Need = "time-range"
)

// VerdictNeed returns what would turn an unknown verdict into a known one. It returns "" for any other verdict.
func (r *Run) VerdictNeed() Need {
	for _, rule := range r.NotAssessed {
		if rule.BlocksVerdict {
			return rule.Need
		}
	}
	return ""
}

// Threshold names one of the four limits that the cost of card processing is held against.
type Threshold string

// The thresholds.
const (
	// ThresholdPauseTime limits the share of the time that GC pauses spend on cards.
	ThresholdPauseTime Threshold = "pause-time"
	// ThresholdPauseGoal limits the share of the pauses that miss the pause goal largely because of cards.
	ThresholdPauseGoal Threshold = "pause-goal"
	// ThresholdApplication limits the time that application threads spend refining.
	ThresholdApplication Threshold = "application-threads"
	// ThresholdWorkers limits the refinement workers' share of the CPUs.
	ThresholdWorkers Threshold = "refinement-workers"
)

// Period is a part of a run in which card processing behaved alike. The periods of a run cover all of it.
type Period struct {
	// FromS and ToS are on the clock of [Run.StartS]. They are nil if the log has no clock.
	FromS      *float64 `json:"from_s"`
	ToS        *float64 `json:"to_s"`
	Verdict    Verdict  `json:"verdict"`
	FindingIDs []string `json:"finding_ids"`
	// When names the period, such as "from 120s on", with times that --from and --to take.
	When string `json:"when"`
	// Text gives the reason for the period's verdict.
	Text string `json:"text"`
	// OverThreshold lists the thresholds for which the period needs attention, the furthest exceeded first.
	OverThreshold []Threshold `json:"over_threshold"`

	// IsStartup reports whether this is the JVM's start-up, which is not judged. Start-up is a period
	// of its own only where it would change the verdict on the next period, and is otherwise part of that one.
	IsStartup bool `json:"startup"`
	Cost      Cost `json:"cost"`

	// PausedShare is the share of the period's time that pauses of any kind took.
	PausedShare *float64 `json:"paused_share"`
	// CardShare is the share of the pause time that went on dirty cards which were not yet refined.
	CardShare *float64 `json:"card_share"`
	// BusyThreads is how many workers were refining on average.
	BusyThreads *float64 `json:"busy_threads"`
	// Rate is how many cards a worker refined in a millisecond of its busy time.
	Rate *float64 `json:"rate"`
	// DirtyingRate is how many cards the application dirtied in a millisecond between pauses.
	DirtyingRate *float64 `json:"dirtying_rate"`
	// CPUShare is refinement's share of all the CPUs' time. It is nil unless CPU time was sampled.
	CPUShare *float64 `json:"cpu_share"`
}

// Step is one thing to try in a run's plan. It has flags, a command, or neither.
type Step struct {
	// ID names the kind of step, such as "grow-young".
	ID string `json:"id"`
	// Text says what to do and why, in whole sentences.
	Text string `json:"text"`
	// Flags are JVM options to add. Every JDK release that the run may be from accepts them.
	Flags []string `json:"flags"`
	// Command is a command line to run, in which PID and COMMAND stand for the user's own.
	Command string `json:"command"`
	// Price is the trade-off: what the step costs, as a phrase. It is [NoPrice] if the step costs nothing.
	Price      string   `json:"price"`
	FindingIDs []string `json:"finding_ids"`
	// IsSecondary reports whether a short plan leaves this step out. Such steps come after all the others.
	IsSecondary bool `json:"secondary"`
}

// NoPrice is the [Step.Price] of a step that has no trade-off.
const NoPrice = "none"

// ShortPlan returns the first steps of the plan: those that are not secondary. Whenever cards need
// attention, these include the step about the application's fields and a command that tests flags.
func (r *Run) ShortPlan() []Step {
	if i := slices.IndexFunc(r.Plan, func(s Step) bool { return s.IsSecondary }); i >= 0 {
		return r.Plan[:i]
	}
	return r.Plan
}
