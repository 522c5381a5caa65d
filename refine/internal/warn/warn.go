// Package warn collects the faults found in an input.
package warn

import (
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/result"
)

// Codes of warnings.
const (
	Gap            = "gap"
	Truncated      = "truncated"
	Unrecognized   = "unrecognized"
	LineTooLong    = "line-too-long"
	NoClock        = "no-clock"
	ClockStep      = "clock-step"
	Interleaved    = "interleaved"
	OutOfOrder     = "out-of-order"
	Duplicate      = "duplicate"
	MaybeDuplicate = "maybe-duplicate"
	JVMLimit       = "jvm-limit"
	WorkerLimit    = "worker-limit"
	Siblings       = "rotated-siblings"
	OutOfRange     = "out-of-range"
)

// List keeps one warning for each code and file, however many lines are at fault.
type List []result.Warning

// Add counts a fault.
func (l *List) Add(code string, at position.Place, message string) {
	l.AddLazily(code, at, func() string { return message })
}

// AddLazily asks for the message only the first time.
func (l *List) AddLazily(code string, at position.Place, message func() string) {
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
