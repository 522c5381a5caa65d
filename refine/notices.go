package refine

import (
	"fmt"

	"github.com/g1refine/g1refine/logparse"
)

// notice deals with an event that is about the input, not about the collector.
func (a *Analyzer) notice(e *logparse.Event) error {
	at := place{a.reading.Path, e.Line}
	switch e.Kind {
	case logparse.KindText:
		a.reading.clues.read(e.Text())
		a.harness.read(e.Text(), &a.runs)
	case logparse.KindUnrecognized:
		a.reading.UnrecognizedLines++
		a.warnings.addOnce(warnUnrecognized, at, func() string {
			return fmt.Sprintf("a line tagged refine is torn or has an unknown wording, and was left out: %.120q", e.Text())
		})
	case logparse.KindTruncated:
		// Only a log can be cut; other files often end without a newline.
		if a.reading.RefinementLines > 0 || a.runs.last != nil {
			a.warnings.add(warnTruncated, at, "the line has no end, so it may be cut short, and was left out")
		}
	case logparse.KindLineTooLong:
		a.warnings.add(warnLineTooLong, at, "a line longer than 1 MiB was skipped")
	case logparse.KindRecordedFact:
		a.runs.recordFact(string(e.Text()))
	case logparse.KindGap:
		return a.gap(e, at)
	default:
	}
	return nil
}

func (a *Analyzer) gap(e *logparse.Event, at place) error {
	lost := countOf(e, logparse.FieldLost)
	// A carrier's notice does not say whose lines it dropped; the JVM's own does.
	affected := a.runs.live()
	var message string
	switch first, _ := e.Releases(); {
	case first > 0:
		message = fmt.Sprintf("the JVM dropped %d messages because -Xlog:async fell behind; "+
			"raise -XX:AsyncLogBufferSize", lost.value)
		if r := a.runs.streams[streamKey{e.Source(), a.ids.processOf(e)}]; r != nil {
			affected = []*run{r}
		}
	case lost.known:
		message = fmt.Sprintf("journald suppressed %d messages; raise LogRateLimitBurst, or log to a file", lost.value)
	default:
		message = "jtreg cut the middle out of the output; raise javatest.maxOutputSize (jtreg -J-Djavatest.maxOutputSize=N)"
	}
	a.warnings.add(warnGap, at, message)
	for _, r := range affected {
		r.markGap(lost)
		if a.opts.Observer != nil && !r.isOutsideRange {
			r.clock.isCurrent = false
			if err := a.observe(r, e); err != nil {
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
	a.warnings.add(warnGap, place{path, 1}, "a file of the rotated set is missing before this one")
	for _, r := range a.runs.live() {
		r.markGap(optional[uint64]{})
	}
}
