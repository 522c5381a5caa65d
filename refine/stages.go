package refine

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
)

// handle takes a batch of events through the stages: the JVMs' lines to the stream, and the rest to the harness or the warnings.
func (a *Analyzer) handle(events []logparse.Event) (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading.Lines = events[len(events)-1].Line
	for len(events) > 0 && err == nil {
		taken, e := 1, &events[0]
		if last := a.mayBeCut; last != nil {
			if a.mayBeCut = nil; !harness.IsCut(last, e) {
				_, err = a.addSome([]logparse.Event{*last})
			}
			continue
		}
		switch {
		case a.harness.MayBeCut(e):
			a.mayBeCut = e.Clone()
		case a.harness.MayCutLines():
			_, err = a.addSome(events[:1])
		default:
			taken, err = a.addSome(events)
		}
		events = events[taken:]
	}
	a.reading.RefinementLines = a.stream.RefinementLines
	return cmp.Or(err, a.flush())
}

func (a *Analyzer) addSome(events []logparse.Event) (taken int, err error) {
	switch e := &events[0]; {
	case e.Kind == logparse.KindText:
		for ; taken < len(events) && events[taken].Kind == logparse.KindText && err == nil; taken++ {
			err = a.readText(events[taken].Text())
		}
		return taken, err
	case stream.Takes(e.Kind):
		return a.stream.Add(events)
	default:
		a.warnOfLine(e)
		return 1, nil
	}
}

// release passes on the lines that wait for later ones.
func (a *Analyzer) release() (err error) {
	if last := a.mayBeCut; last != nil {
		a.mayBeCut = nil
		_, err = a.addSome([]logparse.Event{*last})
	}
	err = cmp.Or(err, a.stream.Flush())
	a.reading.RefinementLines = a.stream.RefinementLines
	return err
}

// endRuns is for a point that no JVM's lines go past.
func (a *Analyzer) endRuns() {
	a.stream.Forget()
	a.runs.endAll()
}

// sink is an Analyzer as its stream sees it.
type sink struct{ *Analyzer }

func (a sink) Begin(jvm *stream.JVM, e *logparse.Event) (stream.Run, error) {
	r, err := a.runs.begin(jvm, e)
	if err != nil {
		return nil, err
	}
	r.analyzer = a.Analyzer
	r.test, r.testBuild = a.harness.Current()
	return r, nil
}

func (a sink) Note(e *logparse.Event, writer stream.Run) error {
	switch e.Kind {
	case logparse.KindRecordedFact:
		a.runs.recordFact(string(e.Text()))
	case logparse.KindObsoleteOption:
		a.runs.recordIgnoredFlag(string(e.Text()))
	default:
		r, _ := writer.(*run)
		return a.gap(e, r)
	}
	return nil
}

func (a *Analyzer) observe(r *run, e *logparse.Event, hasTime bool) error {
	if a.opts.Observer == nil || !a.runs.isWanted(r) {
		return nil
	}
	if len(a.opts.Workers) > 0 {
		if id, ok := e.Count(logparse.FieldWorker); ok && (id >= record.MaxWorkers || !slices.Contains(a.opts.Workers, int(id))) {
			return nil
		}
	}
	rec := &a.record
	rec.Event, rec.Path, rec.Run, rec.At, rec.HasTime = e, a.reading.Path, r.number, r.jvm.At.Now, hasTime
	rec.OpenedAt, rec.IsTimedSpan = r.figures.LastSpan()
	rec.IsTimedSpan = rec.IsTimedSpan && (e.Kind == logparse.KindDeactivated || e.Kind == logparse.KindPaused)
	a.callbackErr = a.opts.Observer.Observe(rec)
	return a.callbackErr
}
