package accum

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// Finish ends the run. It returns the run's figures, and the further facts that the rules need. The caller adds the
// cost, the verdict and the longest pauses, which come from the intervals.
func (r *Run) Finish() (*result.Run, record.Facts) {
	r.endCollection(nil)
	if r.intervals.isTiming {
		r.endInterval(r.extent.end, nil, nil)
	}
	r.handOnInterval()

	out := &result.Run{
		IsUptime:  r.extent.isTimed && r.At.IsUptime,
		Stats:     r.statsResult(),
		Pauses:    r.pausesResult(),
		CPU:       r.cpuResult(),
		Gaps:      r.gaps,
		LostLines: r.lostLines.Pointer(),
	}
	r.extent.fill(out)
	r.header.fill(out)
	out.Config.CPUs = r.cpus().Pointer()
	out.Config.RefinementWorkers = r.maxWorkers().Pointer()
	out.Config.HeapMB = r.pauses.committedMB.Pointer()
	r.controller.fill(out, r.header.backlogUnit())
	r.workers.fill(out, &r.Config)
	if r.workers.seen == 0 {
		out.Total = r.totalWithoutWorkers()
	}
	if out.Design == result.DesignSweeps {
		out.Sweeps = r.sweeps.result(calc.Milliseconds(r.intervals.observed))
	}
	return out, r.facts()
}

// FinishTimeline returns the data for charts, after [Run.Finish]. It is nil if none was asked for, or if the log has
// no clock.
func (r *Run) FinishTimeline() *result.Timeline {
	if r.Timeline == nil || !r.extent.isTimed {
		return nil
	}
	return r.Timeline.Result(r.extent.end)
}

func (r *Run) facts() record.Facts {
	summary := r.summaries.best()
	return record.Facts{
		HasStart:       r.header.hasStart,
		IsRecorded:     r.isRecorded(),
		FirstPlace:     r.extent.firstLine,
		Collections:    r.collection.endedCount,
		IsDiluted:      r.intervals.isDiluted,
		WorkersSeen:    r.workers.seen,
		HasWorkers:     r.hasWorkers(),
		DisabledBy:     r.disabledBy(),
		DisabledAt:     r.header.workersPlace,
		ThreadFailures: r.threadFailures,
		HasFixedZones:  r.hasFixedZones(),
		IgnoredFlags:   r.header.ignoredFlags,
		InitialHeap:    r.header.initialHeapBytes,
		RegionBytes:    r.header.regionBytes,
		Sweeps:         r.sweeps.outcomes,
		BusyMs:         max(r.workers.rated().Ms, r.stats.concurrent.ms),

		UnreportedHandovers:    r.decisions.unreportedHandovers + r.decisions.sums.Handovers,
		HasWholeSummary:        r.hasWholeSummary(),
		SummarisedCards:        summary.cards,
		SummarisedMutatorCards: summary.mutatorCards,
		Coarsenings:            summary.coarsenings,
	}
}

// statsResult returns the JVM's own totals. Before JDK 15 the only one is in the remembered-set summary.
func (r *Run) statsResult() *result.Stats {
	if stats := r.stats.result(r.header.design()); stats != nil {
		return stats
	}
	if share := r.summaries.best().mutatorShare(); share != nil {
		return &result.Stats{MutatorShare: share}
	}
	return nil
}

// totalWithoutWorkers returns the workers' total as the JVM's own totals and its sweeps give it.
func (r *Run) totalWithoutWorkers() result.Work {
	var total result.Work
	if concurrent := &r.stats.concurrent; concurrent.lines > 0 {
		total.RefinedCards = new(concurrent.cards)
		total.BusyMs = new(calc.RoundMs(concurrent.ms))
		total.Rate = r.stats.rates.rate(result.BasisLogged)
	}
	if r.sweeps.count > 0 {
		total.RefinedCards = new(r.sweeps.refined)
	}
	return total
}

// refinedCards returns what all workers have refined so far, whichever of them were asked for.
func (r *Run) refinedCards() uint64 {
	if r.workers.seen == 0 {
		return max(r.stats.concurrent.cards, r.sweeps.refined)
	}
	return r.workers.cards
}

// isRecorded reports whether "g1refine record" made the log.
func (r *Run) isRecorded() bool { return r.header.flags != nil || r.samples.exist() }

// hasWorkers reports whether anything shows that the JVM has refinement workers.
func (r *Run) hasWorkers() bool {
	haveWorked := r.workers.seen > 0 || r.stats.concurrent.cards > 0 || r.sweeps.count > 0 || r.sweeps.cycles > 0
	hasDecisions := r.controller.wanted.count > 0 // A refinement thread takes those.
	areAllowed := r.maxWorkers().Value > 0 && !r.header.isFlagOff("G1UseConcRefinement")
	return haveWorked || hasDecisions || areAllowed
}

// disabledBy returns a clause that says what shows refinement to be switched off, and not just idle or not logged.
// It returns "" if nothing does.
func (r *Run) disabledBy() string {
	const minPausesWithoutTarget = 3
	h := &r.header
	switch {
	case r.hasWorkers():
		return ""
	case h.isFlagOff("G1UseConcRefinement"):
		return disabledByFlag
	case h.refinementWorkers.IsKnown:
		return disabledByThreadCount
	case h.logsParallelWorkers && h.hasBody:
		return disabledByHeader
	case r.controller.hasEmptyYellowZone:
		return disabledByZones
	case r.controller.pausesWithoutTarget >= minPausesWithoutTarget && r.controller.targetLines == 0:
		return disabledByMissingTarget
	default:
		return ""
	}
}

// hasFixedZones reports whether the zones do not follow the load. A recording has the flag for that. In any other log,
// zones that do follow it are updated beside the cost of each pause.
func (r *Run) hasFixedZones() bool {
	if value, isRecorded := r.header.flags["G1UseAdaptiveConcRefinement"]; isRecorded {
		return value == "false"
	}
	return r.controller.hasZones && !r.controller.hasUpdatedZones && r.pauses.hasLoggedCost
}

// Progress is a reading of a run's totals. Two readings give the work in between, such as in a benchmark's warm-up.
type Progress struct {
	// Cards were refined by the workers that were asked for, and Rated is the part of them that has a time.
	Cards        uint64
	Rated        record.Effort
	MutatorCards uint64
	Pauses       uint64
	PauseMs      float64
}

// Progress returns the totals so far.
func (r *Run) Progress() Progress {
	pauses := r.pauses.all()
	p := Progress{MutatorCards: r.stats.mutator.cards, Pauses: pauses.count, PauseMs: pauses.totalMs}
	if r.workers.seen == 0 {
		p.Cards = r.refinedCards()
		p.Rated = r.stats.rates.rated
	}
	for id, w := range r.workers.byID {
		if w != nil && r.includesWorker(id) {
			p.Cards = calc.SaturatingAdd(p.Cards, w.cards)
			p.Rated.Add(w.rated)
		}
	}
	return p
}
