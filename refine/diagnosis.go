package refine

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/internal/diagnose"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

const defaultWorstPauses = 5

// diagnosis is the stage that judges a run from its records.
type diagnosis struct {
	diagnose.Run
	// onPause, if set, is given each pause as soon as its record is whole.
	onPause func(*result.Pause)
}

func (r *run) startDiagnosis(opts *Options, onPause func(*result.Pause)) {
	r.diagnosis = diagnosis{diagnose.NewRun(cmp.Or(max(0, opts.WorstPauses), defaultWorstPauses)), onPause}
	r.figures.Next = r.addInterval
}

func (r *run) startTimeline() { r.figures.Timeline = timeline.New() }

func (r *run) addInterval(iv *record.Interval) {
	r.diagnosis.Add(iv)
	if !iv.HasPause {
		return
	}
	r.figures.Timeline.AddPause(iv)
	if r.diagnosis.onPause != nil {
		r.diagnosis.onPause(new(diagnose.DescribePause(iv)))
	}
}

// detachDiagnosis is for a copy of a run, so that finishing it leaves the original as it was.
func (r *run) detachDiagnosis() {
	r.diagnosis = diagnosis{Run: r.diagnosis.Clone()}
	r.figures.Next = r.addInterval
}

// diagnose adds the judgement to a run's figures.
func (r *run) diagnose(out *result.Run, facts *record.Facts) {
	r.diagnosis.Finish(out, facts)
	if needsMoreLogging := r.figures.Annotate(out); needsMoreLogging {
		out.SuggestedLogging = new(LogOption)
	}
	if out.StartS != nil {
		out.Timeline = r.figures.Timeline.Result(r.figures.End())
	}
}
