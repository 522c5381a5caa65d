package refine

import (
	"fmt"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// warnOfLine takes a line that could not be read.
func (a *Analyzer) warnOfLine(e *logparse.Event) {
	at := record.Place{Path: a.reading.Path, Line: e.Line}
	switch e.Kind {
	case logparse.KindUnrecognized:
		a.reading.UnrecognizedLines++
		a.warnings.AddLazily(record.WarnUnrecognized, at, func() string {
			return fmt.Sprintf("a line tagged refine is torn or has an unknown wording, and was left out: %.120q", e.Text())
		})
	case logparse.KindUnreadablePause:
		a.warnings.AddLazily(record.WarnUnrecognized, at, func() string {
			return fmt.Sprintf("a pause's line is torn or has been changed, and was left out: %.120q", e.Text())
		})
	case logparse.KindTruncated:
		// Only a log can be cut; other files often end without a newline.
		if a.stream.RefinementLines > 0 || a.runs.last != nil {
			a.warnings.Add(record.WarnTruncated, at, "the line has no end, so it may be cut short, and was left out")
		}
	case logparse.KindLineTooLong:
		a.warnings.Add(record.WarnLineTooLong, at, "a line longer than 1 MiB was skipped")
	default:
	}
}

// readText takes a line that is not the JVM's.
func (a *Analyzer) readText(text []byte) error {
	a.reading.clues.read(text)
	boundary := a.harness.Read(text)
	if boundary == harness.None {
		return nil
	}
	err := a.stream.Flush()
	switch boundary {
	case harness.NewJVM:
		a.endRuns()
	case harness.NewPhase:
		for _, r := range a.runs.open {
			r.warmup = r.figures.Progress()
		}
	case harness.None:
	}
	return err
}

func (a *Analyzer) gap(e *logparse.Event, writer *run) error {
	lost := num.CountOf(e, logparse.FieldLost)
	// A carrier's notice does not say whose lines it dropped; the JVM's own does.
	affected := a.runs.open
	var message string
	switch first, _ := e.Releases(); {
	case first > 0:
		message = fmt.Sprintf("the JVM dropped %d messages because -Xlog:async fell behind; "+
			"raise -XX:AsyncLogBufferSize", lost.Value)
		if writer != nil {
			affected = []*run{writer}
		}
	case lost.IsKnown:
		message = fmt.Sprintf("journald suppressed %d messages; raise LogRateLimitBurst, or log to a file", lost.Value)
	case len(e.Text()) > 0:
		message = "the JVM logged faster than g1refine could read, and lines were rotated away"
	default:
		message = "jtreg cut the middle out of the output; raise javatest.maxOutputSize (jtreg -J-Djavatest.maxOutputSize=N)"
	}
	a.warnings.Add(record.WarnGap, record.Place{Path: a.reading.Path, Line: e.Line}, message)
	for _, r := range affected {
		r.markGap(lost)
		if !r.timeRange.isOutside {
			if err := a.observe(r, e, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// MarkGap says that a file is missing before the next stream, which goes by path.
func (a *Analyzer) MarkGap(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.warnings.Add(record.WarnGap, record.Place{Path: path, Line: 1}, "a file of the rotated set is missing before this one")
	for _, r := range a.runs.open {
		r.markGap(num.Optional[uint64]{})
	}
}
