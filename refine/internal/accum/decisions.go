package accum

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
)

// maxDecisions bounds those kept of one interval. Every other one is dropped when it is reached.
const maxDecisions = 128

// decisions keeps the controller's decisions until the collection shows how good they were.
type decisions struct {
	sums record.Decisions
	kept []timedDecision
	// unreported counts the hand-overs before a Full GC, for which the JVM prints no totals.
	unreported float64
	// inForce is the kind of the last decision. The time until the next one is added to its sum.
	inForce struct {
		isFinal, wantsAll bool
		since             time.Duration
	}
	// ratios is scratch space.
	ratios []float64
}

type timedDecision struct {
	record.Decision
	at time.Duration
}

func (d *decisions) add(e *logparse.Event, now time.Duration, maxWorkers, target uint64) {
	decision := record.Decision{
		Wanted: calc.CountOf(e, logparse.FieldThreads).Value, Backlog: calc.CountOf(e, logparse.FieldPending).Value,
		PredictedCards: calc.CountOf(e, logparse.FieldPredicted).Value, PredictedMs: calc.AmountOf(e, logparse.FieldUntilGCMs).Value,
	}
	d.sums.Count++
	d.sums.PeakWanted, d.sums.Last = max(d.sums.PeakWanted, decision.Wanted), decision
	_, d.sums.IsBacklogEstimated = e.Count(logparse.FieldFromGC)
	if decision.PredictedMs == 0 {
		d.sums.Unpredicted++
	}
	isFinal, wantsAll := decision.PredictedMs <= record.ControlPeriodMs, maxWorkers > 0 && decision.Wanted >= maxWorkers
	hasReachedTarget := target > 0 && decision.Backlog >= target-target/10
	if d.sums.Count > 1 {
		d.countTimeInForce(&d.sums, now)
	}
	d.inForce.isFinal, d.inForce.wantsAll, d.inForce.since = isFinal, wantsAll, now
	if isFinal {
		d.sums.Final++
	} else if wantsAll {
		d.sums.AllWanted++
		if hasReachedTarget && decision.Backlog <= target+target/10 {
			d.sums.AllWantedAtTarget++
		}
	}
	if hasReachedTarget && (isFinal || wantsAll) {
		d.sums.Handovers++
	}
	if len(d.kept) == maxDecisions {
		for i := range maxDecisions / 2 {
			d.kept[i] = d.kept[2*i+1]
		}
		d.kept = d.kept[:maxDecisions/2]
	}
	d.kept = append(d.kept, timedDecision{decision, now})
}

// countTimeInForce adds the time from the last decision until now to the sum for its kind.
func (d *decisions) countTimeInForce(sums *record.Decisions, now time.Duration) {
	ms := calc.Milliseconds(max(0, now-d.inForce.since))
	switch {
	case d.inForce.isFinal:
		sums.FinalMs += ms
	case d.inForce.wantsAll:
		sums.AllWantedMs += ms
	}
}

func (d *decisions) forget() { d.sums, d.kept = record.Decisions{}, d.kept[:0] }

// scoreAgainst holds the decisions to a collection that began at the given time, and charts their predictions.
func (d *decisions) scoreAgainst(began time.Duration, chart *timeline.Builder) record.Decisions {
	sums, keptAll := d.sums, len(d.kept) == int(d.sums.Count)
	d.ratios = d.ratios[:0]
	if sums.Count > 0 {
		d.countTimeInForce(&sums, began)
	}
	for i, kept := range d.kept {
		kept.ActualMs = calc.Milliseconds(max(0, began-kept.at))
		if last := sums.Last; i > 0 && (last.Wanted == 0 || last.ActualMs-kept.ActualMs >= record.MissedLookMs && keptAll) {
			sums.Lull, sums.AfterLull = last, kept.Decision
		}
		sums.Last = kept.Decision
		if i == 0 || kept.ActualMs >= record.ControlPeriodMs {
			sums.Decisive = kept.Decision
		}
		// Until it knows the allocation rate, the controller logs 0 for want of a prediction.
		if kept.PredictedMs > 0 && kept.ActualMs > 0 {
			d.ratios = append(d.ratios, kept.PredictedMs/kept.ActualMs)
			chart.AddPrediction(kept.at, kept.PredictedMs, kept.ActualMs)
		}
	}
	if n := len(d.ratios); n > 0 {
		slices.Sort(d.ratios)
		sums.NextGCRatio = calc.Known((d.ratios[(n-1)/2] + d.ratios[n/2]) / 2)
	}
	return sums
}
