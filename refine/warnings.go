package refine

// Codes of warnings.
const (
	warnGap          = "gap"
	warnTruncated    = "truncated"
	warnUnrecognized = "unrecognized"
	warnLineTooLong  = "line-too-long"
	warnNoClock      = "no-clock"
	warnClockStep    = "clock-step"
	warnInterleaved  = "interleaved"
	warnWorkerLimit  = "worker-limit"
	warnSiblings     = "rotated-siblings"
	warnOutOfRange   = "out-of-range"
)

// place is a line in a file.
type place struct {
	path string
	line int64
}

// warningList keeps one warning for each code and file, however many lines are at fault.
type warningList struct{ list []Warning }

func (w *warningList) add(code string, at place, message string) {
	w.addOnce(code, at, func() string { return message })
}

// addOnce asks for the message only the first time.
func (w *warningList) addOnce(code string, at place, message func() string) {
	// Files come one after another, so an earlier warning for this one is near the end.
	const codes = 16
	for i := len(w.list) - 1; i >= max(0, len(w.list)-codes); i-- {
		if known := &w.list[i]; known.Code == code && known.Path == at.path {
			known.Count++
			return
		}
	}
	w.list = append(w.list, Warning{Code: code, Message: message(), Path: at.path, Line: at.line, Count: 1})
}
