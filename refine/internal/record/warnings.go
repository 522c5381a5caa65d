package record

import (
	"github.com/g1refine/g1refine/refine/result"
)

// Codes of warnings.
const (
	WarnGap            = "gap"
	WarnTruncated      = "truncated"
	WarnUnrecognized   = "unrecognized"
	WarnLineTooLong    = "line-too-long"
	WarnNoClock        = "no-clock"
	WarnClockStep      = "clock-step"
	WarnInterleaved    = "interleaved"
	WarnOutOfOrder     = "out-of-order"
	WarnDuplicate      = "duplicate"
	WarnMaybeDuplicate = "maybe-duplicate"
	WarnJVMLimit       = "jvm-limit"
	WarnWorkerLimit    = "worker-limit"
	WarnSiblings       = "rotated-siblings"
	WarnOutOfRange     = "out-of-range"
)

// Warnings keeps one warning for each code and file, however many lines are at fault.
type Warnings []result.Warning

// Add counts a fault.
func (l *Warnings) Add(code string, at Place, message string) {
	l.AddLazily(code, at, func() string { return message })
}

// AddLazily asks for the message only the first time.
func (l *Warnings) AddLazily(code string, at Place, message func() string) {
	// Files come one after another, so an earlier warning for this one is near the end.
	const codes = 16
	for i := len(*l) - 1; i >= max(0, len(*l)-codes); i-- {
		if known := &(*l)[i]; known.Code == code && known.Path == at.Path {
			known.Count++
			return
		}
	}
	*l = append(*l, result.Warning{Code: code, Message: message(), Path: at.Path, Line: at.Line, Count: 1})
}
