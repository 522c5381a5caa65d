package refine

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/internal/pauses"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/rules"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

const defaultWorstPauses = 5

// diagnosis is the stages that judge a run from its records.
type diagnosis struct {
	periods periods.Cutter
	worst   pauses.Worst
	// onPause, if set, is given each pause as soon as its record is whole.
	onPause func(*result.Pause)
}

func (r *run) startDiagnosis(opts *Options, onPause func(*result.Pause)) {
	r.diagnosis = diagnosis{worst: pauses.Worst{Limit: cmp.Or(max(0, opts.WorstPauses), defaultWorstPauses)}, onPause: onPause}
	r.figures.Next = r.addInterval
}

func (r *run) startTimeline() { r.figures.Timeline = timeline.New() }

func (r *run) addInterval(iv *record.Interval) {
	d := &r.diagnosis
	d.periods.Add(iv)
	if !iv.HasPause {
		return
	}
	d.worst.Add(iv)
	r.figures.Timeline.AddPause(iv)
	if d.onPause != nil {
		d.onPause(new(pauses.Describe(iv)))
	}
}

// detachDiagnosis is for a copy of a run, so that finishing it leaves the original as it was.
func (r *run) detachDiagnosis() {
	r.diagnosis = diagnosis{periods: r.diagnosis.periods.Clone(), worst: r.diagnosis.worst.Clone()}
	r.figures.Next = r.addInterval
}

// diagnose adds the judgement to a run's figures.
func (r *run) diagnose(out *result.Run, facts *record.Facts) {
	if out.Pauses != nil {
		out.Pauses.Worst = r.diagnosis.worst.Result()
	}
	rules.Judge(out, facts, &r.diagnosis.periods)
	needsMoreLogging := r.figures.Annotate(out)
	if needsMoreLogging {
		out.SuggestedLogging = new(LogOption)
	}
	if out.StartS != nil {
		out.Timeline = r.figures.Timeline.Result(r.figures.End(), out)
	}
}
