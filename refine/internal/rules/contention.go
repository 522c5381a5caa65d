package rules

import (
	"cmp"
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	contentionRatio    = 0.6
	minContentionSpans = 5
	minContentionMs    = 100
)

var contention = &Rule{
	ID: "contention",
	Threshold: fmt.Sprintf("a worker's rate beside the most others is at most %s of its rate beside the fewest, over at least %d spans and "+
		"%d ms each way; a warning if together they refine no faster than the fewer did, for %s of the time",
		units.Percent(contentionRatio), minContentionSpans, minContentionMs, units.Percent(periods.MaterialThreads)),
	Why:     "That is well past the spread of identical runs. Small spans and nearly clean sweeps are left out.",
	needs:   needsConcurrency,
	mayHide: func(p *pass) bool { return needsSpansOrSweeps(p) != "" && p.areWorkersBusy() },
	holds: func(_ *pass, t *periods.Tally) bool {
		few, many, ok := concurrencyExtremes(t)
		return ok && many.Rate() <= contentionRatio*few.Rate()
	},
	chart:   "rate",
	explain: explainContention,
}

func needsSpansOrSweeps(p *pass) string {
	if p.run.Design == result.DesignSweeps {
		return needsSweeps(p)
	}
	return needsTimedSpans(p)
}

func needsConcurrency(p *pass) string {
	if _, _, ok := concurrencyExtremes(p.steady); !ok {
		return cmp.Or(needsSpansOrSweeps(p), "it compares rates when few workers run and when many do, and the log has too little of one of the two")
	}
	return ""
}

// concurrencyExtremes returns the classes with the fewest and the most workers that have enough work to compare.
func concurrencyExtremes(t *periods.Tally) (few, many record.ConcurrencyClass, ok bool) {
	for _, class := range &t.Spans.ByConcurrency {
		switch {
		case class.Spans < minContentionSpans || class.Ms < minContentionMs:
		case few.Spans == 0:
			few = class
		default:
			many = class
		}
	}
	return few, many, many.Spans > 0
}

func explainContention(p *pass, t *periods.Tally) *finding {
	few, many, _ := concurrencyExtremes(t)
	fewWorkers, manyWorkers := few.SumOfWorkers/few.Spans, many.SumOfWorkers/many.Spans
	f := &finding{harm: "workers slow each other down"}
	f.Severity = severity(many.Rate()*manyWorkers <= few.Rate()*fewWorkers && many.Ms >= periods.MaterialThreads*t.Seconds*1000*manyWorkers)
	f.Title = "A worker's rate falls to " + units.Percent(num.Divide(many.Rate(), few.Rate())) + " when more of them run"
	f.Explanation = "The rate is in elapsed time, which a worker also accrues while it waits for a CPU."
	f.note("%s cards/ms each with about %s running, but %s with about %s",
		units.Whole(few.Rate()), units.Number(fewWorkers), units.Whole(many.Rate()), units.Number(manyWorkers))
	p.blameStarvation(f, t)
	switch {
	case f.Causes != nil:
	case t.IsSampled() && t.CPU.WaitElapsedMs > 0:
		f.Explanation += " In all, " + waitEvidence(&t.CPU) + "; the log does not show how much of the wait fell while many ran."
	default:
		f.Explanation += " The log does not show whether they waited for CPUs or for memory."
	}
	return f
}
