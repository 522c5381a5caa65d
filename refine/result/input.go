package result

import "slices"

// Input is one file that was read, or could not be.
type Input struct {
	Path string `json:"path"`
	// Name is the path below the directory or archive that was given.
	Name  string `json:"name"`
	Lines int64  `json:"lines"`
	// RefinementLines leaves out the lines of the helper JVMs in Helpers.
	RefinementLines int64 `json:"refinement_lines"`
	// UnrecognizedLines counts the lines that are tagged refine but could not be read.
	UnrecognizedLines int64 `json:"unrecognized_lines"`
	// Error says why the file could not be read to its end. The lines before the fault still count.
	Error *string `json:"error"`
	// Reason says why a readable input has no refinement lines. It may still have a run, with only pauses.
	Reason *Reason `json:"reason"`
	// Helpers are the helper JVMs in the file that were left out. It is nil, rather than empty, only in a
	// result saved by a release that did not know of helpers and so counted them as runs.
	Helpers []LeftOutHelper `json:"helpers"`

	// Err is the error behind Error, for [errors.Is]. It is not saved.
	Err error `json:"-"`
	// NoRun says why the file gave no run. It is nil if some run has lines in it. It is not saved.
	NoRun *Reason `json:"-"`
	// IsHarnessOutput reports that jtreg or JMH wrote the file. It is not saved.
	IsHarnessOutput bool `json:"-"`
}

// LeftOutHelper is a helper JVM that is in an input, and not among the runs.
type LeftOutHelper struct {
	Role HelperRole `json:"role"`
	// RunsBefore is how many of the input's runs come before it.
	RunsBefore int `json:"runs_before"`
}

// Reason explains why an input has no refinement lines, or gave no run.
type Reason struct {
	Code ReasonCode `json:"code"`
	// Message is a clause about the input, for people. It may change between releases.
	Message string `json:"message"`
}

// ReasonCode is a [Reason] for programs.
type ReasonCode string

// Reasons that an input has no refinement lines. Each can also be why it gave no run.
const (
	// ReasonEmpty means that the file has no lines.
	ReasonEmpty ReasonCode = "empty"
	// ReasonLevelTooLow means that the JVM's -Xlog option does not select the lines on refinement.
	ReasonLevelTooLow ReasonCode = "level-too-low"
	// ReasonOtherCollector means that the JVM's collector is not HotSpot's G1.
	ReasonOtherCollector ReasonCode = "other-collector"
	// ReasonJDK8 means that the log is from JDK 8 or older.
	ReasonJDK8 ReasonCode = "jdk8"
	// ReasonUnknownFormat means that no line tagged refine is in a format that this release knows.
	ReasonUnknownFormat ReasonCode = "unknown-wording"
	// ReasonNotAGCLog means that the file is something else, such as a thread dump.
	ReasonNotAGCLog ReasonCode = "not-a-gc-log"
	// ReasonHelpersOnly means that every JVM in the file is a helper, and was left out.
	ReasonHelpersOnly ReasonCode = "helpers-only"
	// ReasonForksFailed means that the file is JMH's output, and that its forks could not be started.
	ReasonForksFailed ReasonCode = "forks-failed"
)

// Further reasons that there is no run.
const (
	// ReasonUnreadable means that the file could not be read as far as a run.
	ReasonUnreadable ReasonCode = "unreadable"
	// ReasonOutOfRange means that the file's runs have nothing in the time range that was asked for.
	ReasonOutOfRange ReasonCode = "out-of-range"
	// ReasonNotChosen means that the file has runs, but not the one whose number was asked for.
	ReasonNotChosen ReasonCode = "not-chosen"
	// ReasonNoNewLines means that the file only repeats lines of another, or that none has come yet.
	ReasonNoNewLines ReasonCode = "no-new-lines"
	// ReasonNoInput is only from [Result.WhyNoRuns], and means that no file was found.
	ReasonNoInput ReasonCode = "no-input"
)

// WhyNoRuns returns the reason that the analysis gave no run, or "" if it gave one. Runs that were taken
// through a callback count too. A result that was loaded from JSON does not know why it has no run.
//
// If the inputs have different reasons, it returns the one that the user should deal with first: an input
// that could not be read, then a time range or a run's number that matches nothing, then failed forks, and
// otherwise that of the first input which has more than helpers.
func (r *Result) WhyNoRuns() ReasonCode {
	if len(r.Runs) > 0 {
		return ""
	}
	if len(r.Inputs) == 0 {
		return ReasonNoInput
	}
	var codes []ReasonCode
	for _, in := range r.Inputs {
		if in.NoRun == nil {
			return ""
		}
		codes = append(codes, in.NoRun.Code)
	}
	for _, code := range []ReasonCode{ReasonUnreadable, ReasonOutOfRange, ReasonNotChosen, ReasonForksFailed} {
		if slices.Contains(codes, code) {
			return code
		}
	}
	for _, code := range codes {
		if code != ReasonHelpersOnly {
			return code
		}
	}
	return ReasonHelpersOnly
}

// Warning is a fault in an input. All faults of one code in one file share a warning.
type Warning struct {
	// Code is one of the constants whose names start with Warning. A later release may add more.
	Code    string `json:"code"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
	// Line is where the fault first shows.
	Line int64 `json:"line,omitempty"`
	// Count is how many times it shows.
	Count int64 `json:"count"`
}

// The values of [Warning.Code].
const (
	// WarningGap means that lines are known to be missing.
	WarningGap = "gap"
	// WarningTruncated means that a line or a compressed file was cut short.
	WarningTruncated = "truncated"
	// WarningUnrecognized means that a line on refinement, or a pause's line, could not be read.
	WarningUnrecognized = "unrecognized"
	// WarningLineTooLong means that a line of over 1 MiB was skipped.
	WarningLineTooLong = "line-too-long"
	// WarningNoClock means that the lines have no times.
	WarningNoClock = "no-clock"
	// WarningClockStep means that the wall clock jumped, in a log that has no other.
	WarningClockStep = "clock-step"
	// WarningInterleaved means that a run has lines of several JVMs, which could not be told apart.
	WarningInterleaved = "interleaved"
	// WarningOutOfOrder means that pieces of a log are not in the order in which they were written.
	WarningOutOfOrder = "out-of-order"
	// WarningDuplicate means that repeated lines were counted once.
	WarningDuplicate = "duplicate"
	// WarningMaybeDuplicate means that lines which may be repeats were counted each time.
	WarningMaybeDuplicate = "maybe-duplicate"
	// WarningMaybeRestart means that the log has a silence in which the JVM may have been restarted unseen.
	WarningMaybeRestart = "maybe-restart"
	// WarningUncertainOrder means that the runs in a set of rotated files may be in the wrong order.
	WarningUncertainOrder = "uncertain-order"
	// WarningJVMLimit means that more JVMs wrote to one log at once than can be told apart.
	WarningJVMLimit = "jvm-limit"
	// WarningWorkerLimit means that a worker's id is too high to be kept.
	WarningWorkerLimit = "worker-limit"
	// WarningRotatedSiblings means that only one file of a rotated log was given.
	WarningRotatedSiblings = "rotated-siblings"
	// WarningOutOfRange means that a run was left out, because it has nothing in the time range.
	WarningOutOfRange = "out-of-range"
	// WarningForkFailed means that JMH could not start a fork, or that a fork ended with an error.
	WarningForkFailed = "fork-failed"
	// WarningScoreMissing means that a JMH fork has no score, because an iteration's score could not be read.
	WarningScoreMissing = "score-missing"
)
