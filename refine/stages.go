package refine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/result"
)

// handle takes the next batch of events from the decoder.
func (a *Analyzer) handle(events []logparse.Event) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading.part.lines = events[len(events)-1].Line
	var err error
	for len(events) > 0 && err == nil {
		taken := 1
		if a.harness.MayCutLines() {
			err = a.routeUnlessCut(events[:1])
		} else {
			taken, err = a.route(events)
		}
		events = events[taken:]
	}
	a.reading.part.refinementLines = a.stream.RefinementLines
	return cmp.Or(err, a.flushObserver())
}

// routeUnlessCut routes one event of jtreg's output. A line that jtreg may have cut short first waits for
// the next event, and is dropped if that marks a cut, because its last number may have lost digits.
func (a *Analyzer) routeUnlessCut(event []logparse.Event) error {
	e := &event[0]
	if a.maybeCut != nil && harness.IsCut(a.maybeCut, e) {
		a.maybeCut = nil
	}
	if err := a.routeMaybeCut(); err != nil {
		return err
	}
	if a.harness.MayBeCut(e) {
		a.maybeCut = e.Clone()
		return nil
	}
	_, err := a.route(event)
	return err
}

// routeMaybeCut routes the line that is waiting, if there is one.
func (a *Analyzer) routeMaybeCut() error {
	if a.maybeCut == nil {
		return nil
	}
	waiting := []logparse.Event{*a.maybeCut}
	a.maybeCut = nil
	_, err := a.route(waiting)
	return err
}

// route gives the first event, and those of the same sort that follow it, to the stage that takes them.
func (a *Analyzer) route(events []logparse.Event) (taken int, err error) {
	switch e := &events[0]; {
	case e.Kind == logparse.KindText:
		for taken < len(events) && events[taken].Kind == logparse.KindText && err == nil {
			err = a.readText(&events[taken])
			taken++
		}
		return taken, err
	case stream.Takes(e.Kind):
		return a.stream.Add(events)
	default:
		a.warnOfLine(e)
		return 1, nil
	}
}

// releaseWaitingLines routes the lines that wait for later ones, because the input has ended.
func (a *Analyzer) releaseWaitingLines() error {
	err := cmp.Or(a.routeMaybeCut(), a.stream.Flush())
	a.reading.part.refinementLines = a.stream.RefinementLines
	return err
}

// readText takes a line that is not a JVM's: a harness's, or the application's own output.
func (a *Analyzer) readText(e *logparse.Event) error {
	a.reading.clues.read(e.Text())
	boundary := a.harness.Read(e.Text())
	if !a.harness.IsActive() && boundary == harness.None {
		return nil
	}
	a.reading.clues.isHarnessOutput = true
	for _, fault := range a.harness.TakeForkFaults() {
		a.warnOfFork(fault, e)
	}
	var err error
	if boundary != harness.None {
		err = a.stream.Flush()
	}
	// The lines that the stream held back were the last JVM's, so the context changes only after the flush.
	a.runs.context = a.harness.Context()
	switch boundary {
	case harness.NewHarness:
		a.runs.markHarnessJVM()
		a.endRuns()
	case harness.NewJVM:
		a.endRuns()
	case harness.NewPhase:
		for _, r := range a.runs.open {
			r.warmupEnd = r.figures.Progress()
		}
	case harness.None:
	}
	return err
}

// warnOfFork takes a fault that the line e has brought to light.
func (a *Analyzer) warnOfFork(fault harness.ForkFault, e *logparse.Event) {
	code := result.WarningForkFailed
	message := "a fork of " + fault.Test.Label()
	switch fault.Kind {
	case harness.NoProcess, harness.FailedToStart:
		a.reading.clues.hasUnstartedFork = true
		message += " could not be started"
	case harness.Failed:
		message += " failed"
	case harness.ScoreMissing:
		code = result.WarningScoreMissing
		message += " has no score of its own, because the score of an iteration is mixed with a log line; " +
			`"g1refine record" keeps the two apart`
	}
	if fault.Message != "" {
		message += fmt.Sprintf("; JMH says: %.300s", fault.Message)
	}
	a.warnings.Add(code, a.placeOf(e), message)
}

// endRuns ends all open runs, at a point that no JVM's lines go past.
func (a *Analyzer) endRuns() {
	a.stream.Forget()
	a.runs.endAll()
}

func (a *Analyzer) placeOf(e *logparse.Event) record.Place {
	return record.Place{Path: a.reading.path, Line: e.Line}
}

// isInLeftOutHelper reports whether the lines being read are those of a helper that is left out. Their
// faults spoil no figure, so they get no warning.
func (a *Analyzer) isInLeftOutHelper() bool {
	if a.runs.context.IsCopy {
		return true
	}
	return !a.opts.Helpers && cmp.Or(a.runs.context.Role, a.reading.role) != result.NoHelper
}

// warnOfLine takes a line that could not be read.
func (a *Analyzer) warnOfLine(e *logparse.Event) {
	if a.isInLeftOutHelper() {
		return
	}
	at := a.placeOf(e)
	switch e.Kind {
	case logparse.KindUnrecognized:
		a.reading.part.unrecognizedLines++
		a.warnings.AddLazily(result.WarningUnrecognized, at, func() string {
			return fmt.Sprintf("a line on refinement was left out, because it is mixed with other output or has "+
				"a format that this version does not know: %.120q", e.Text())
		})
	case logparse.KindUnreadablePause:
		a.warnings.AddLazily(result.WarningUnrecognized, at, func() string {
			return fmt.Sprintf("a GC pause was left out, because its line is mixed with other output or was "+
				"edited: %.120q", e.Text())
		})
	case logparse.KindTruncated:
		// Other files than logs often end without a newline, and are not cut short.
		if a.stream.RefinementLines > 0 || a.runs.last != nil {
			a.warnings.Add(result.WarningTruncated, at,
				"this line was left out, because it has no end and may be cut short")
		}
	case logparse.KindLineTooLong:
		a.warnings.Add(result.WarningLineTooLong, at, "a line longer than 1 MiB was skipped")
	default:
	}
}

// Gap takes a notice that lines are missing, and the runs that they may have belonged to.
func (a streamSink) Gap(e *logparse.Event, affected []stream.Run) error {
	lost := calc.CountOf(e, logparse.FieldLost)
	var message string
	switch firstRelease, _ := e.Releases(); {
	case firstRelease > 0:
		message = fmt.Sprintf("the JVM dropped %d log messages, because -Xlog:async fell behind; "+
			"raise -XX:AsyncLogBufferSize", lost.Value)
	case lost.IsKnown:
		message = fmt.Sprintf("journald suppressed %d messages; raise LogRateLimitBurst, or log to a file", lost.Value)
	case len(e.Text()) > 0:
		message = "some lines are missing, because they were overwritten before g1refine could save them"
	default:
		message = "jtreg cut the middle out of the test's output; to keep all of it, give jtreg the option " +
			"-J-Djavatest.maxOutputSize=100000000"
	}
	if !a.isInLeftOutHelper() {
		a.warnings.Add(result.WarningGap, a.placeOf(e), message)
	}
	for _, streamRun := range affected {
		r := streamRun.(*run) // Begin made it.
		r.markGap(lost)
		if !r.timeRange.isInside() {
			continue
		}
		if err := a.observe(r, e, false); err != nil {
			return err
		}
	}
	return nil
}

// observe gives an event of r to the observer, if there is one and the options do not filter the event out.
func (a *Analyzer) observe(r *run, e *logparse.Event, hasTime bool) error {
	if a.opts.Observer == nil || !a.runs.isWanted(r) {
		return nil
	}
	if len(a.opts.Workers) > 0 {
		id, isOfWorker := e.Count(logparse.FieldWorker)
		isChosen := id < record.MaxWorkers && slices.Contains(a.opts.Workers, int(id))
		if isOfWorker && !isChosen {
			return nil
		}
	}
	openedAt, isTimedSpan := r.figures.LastSpan()
	endsSpan := e.Kind == logparse.KindDeactivated || e.Kind == logparse.KindPaused
	// The record is filled in place, because copying a struct that was just written stalls the CPU.
	observed := &a.observed
	observed.Event = e
	observed.Path, observed.Run = a.reading.path, r.number
	observed.At, observed.HasTime = r.figures.At.Now, hasTime
	observed.OpenedAt, observed.IsTimedSpan = openedAt, isTimedSpan && endsSpan
	if err := a.opts.Observer.Observe(observed); a.callbackErr == nil {
		a.callbackErr = err
	}
	return a.callbackErr
}

// streamSink is an Analyzer as its stream sees it.
type streamSink struct{ *Analyzer }

func (a streamSink) Begin(jvm *stream.JVM, e *logparse.Event) (stream.Run, error) {
	r, err := a.runs.begin(jvm, e)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (a streamSink) Note(e *logparse.Event) error {
	switch e.Kind {
	case logparse.KindRecordedFact:
		a.runs.addFact(string(e.Text()))
	case logparse.KindObsoleteOption:
		a.runs.addIgnoredFlag(string(e.Text()))
	default:
	}
	return nil
}
