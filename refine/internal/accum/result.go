package accum

import (
	"math"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// Finish ends the run, and returns its figures.
func (r *Run) Finish() (*result.Run, record.Facts) {
	r.endCollection(nil)
	if r.intervals.hasFrom {
		r.endInterval(r.extent.end, nil, nil)
	}
	r.releaseInterval()
	out := &result.Run{Gaps: r.gaps, LostLines: r.lostLines.Pointer()}
	r.extent.fill(out)
	r.header.fill(out)
	r.stats.fill(out)
	out.Pauses, out.Config.HeapMB = r.pauses.result(), r.pauses.heapMB.Pointer()
	if out.Pauses != nil {
		out.Pauses.HeapPreTouched = r.header.isPreTouched.Pointer()
		if bytes := r.header.regionBytes.Value; bytes > 0 {
			out.Pauses.RegionMB = new(float64(bytes) / (1 << 20))
		}
	}
	r.controller.fill(out, &r.header)
	r.workers.fill(out, &r.Config)
	out.Config.RefinementWorkers = r.maxWorkers().Pointer()
	if r.workers.seen == 0 {
		out.Total = r.totalWithoutWorkers()
	}
	if out.Design == result.DesignSweeps {
		out.Sweeps = r.sweeps.result(calc.Milliseconds(r.intervals.observed))
	}
	if r.extent.isTimed {
		out.IsUptime = r.At.IsUptime
		if out.Pauses != nil {
			out.Pauses.PausedShare = r.pauses.share(r.intervals.observed, r.isFromStart())
		}
	}
	if share := r.summaries.best().mutatorShare(); share != nil && out.Stats == nil {
		out.Stats = &result.Stats{MutatorShare: share}
	}
	out.Config.CPUs = r.cpus().Pointer()
	out.CPU = r.cpu(out)
	facts := record.Facts{
		HasStart: r.header.hasStart, IsRecorded: r.isRecorded(), WorkersSeen: r.workers.seen, Collections: r.collection.endedCount,
		HasWorkers: r.hasWorkers(), DisabledAt: r.header.workersPlace, ThreadFailures: r.threadFailures,
		IgnoredFlags: r.header.ignoredFlags, InitialHeap: r.header.initialHeap,
		FirstPlace: r.extent.first, IsDiluted: r.extent.isDiluted, HasFixedZones: r.hasFixedZones(),
		Sweeps: r.sweeps.outcomes, BusyMs: r.busyMs(), HasWholeSummary: r.hasWholeSummary(), SummarisedMutatorCards: r.summaries.best().mutatorCards,
		Coarsenings: r.summaries.best().coarsenings, SummarisedCards: r.summaries.best().cards, RegionBytes: r.header.regionBytes,
		DisabledBy: r.disabledBy(), UnreportedHandovers: r.decisions.unreported + r.decisions.sums.Handovers,
	}
	return out, facts
}

func (r *Run) isRecorded() bool {
	return r.header.flags != nil || r.samples.hasLast || r.samples.isCounted
}

// busyMs is all workers' time by the JVM's totals or by their spans, whichever cover more.
func (r *Run) busyMs() float64 {
	var spansMs float64
	for _, w := range r.workers.byID {
		if w != nil {
			spansMs += w.rated.Ms
		}
	}
	return max(spansMs, r.stats.concurrent.ms)
}

// cpus prefers the JVM's own count to the sampler's, and both to the user's.
func (r *Run) cpus() calc.Optional[uint64] {
	sampled := calc.Optional[uint64]{Value: uint64(math.Ceil(min(r.samples.cpus.Value, math.MaxInt32))), IsKnown: r.samples.cpus.IsKnown}
	return r.header.cpus.Or(sampled).Or(calc.Optional[uint64]{Value: uint64(r.CPUs), IsKnown: r.CPUs > 0})
}

// FinishTimeline returns nil if none was asked for, or the log has no clock.
func (r *Run) FinishTimeline() *result.Timeline {
	if r.Timeline == nil || !r.extent.isTimed {
		return nil
	}
	return r.Timeline.Result(r.extent.end)
}

// totalWithoutWorkers is what the stats and sweep lines give.
func (r *Run) totalWithoutWorkers() result.Work {
	var total result.Work
	if c := &r.stats.concurrent; c.lines > 0 {
		total.RefinedCards, total.BusyMs = new(c.cards), new(calc.RoundMs(c.ms))
		total.Rate = r.stats.intervals.rate(result.BasisLogged)
	}
	if r.sweeps.count > 0 {
		total.RefinedCards = new(r.sweeps.refined)
	}
	return total
}

// hasWorkers reports whether anything shows that there are workers.
func (r *Run) hasWorkers() bool {
	return r.workers.seen > 0 || r.stats.concurrent.cards > 0 || r.sweeps.count+r.sweeps.cycles > 0 ||
		r.controller.wanted.count > 0 || r.maxWorkers().Value > 0 && r.header.flags["G1UseConcRefinement"] != "false"
}

// hasFixedZones goes by the flag or else by the log, in which zones that adapt are updated beside each pause's cost.
func (r *Run) hasFixedZones() bool {
	if flag, ok := r.header.flags["G1UseAdaptiveConcRefinement"]; ok {
		return flag == "false"
	}
	return r.controller.hasZones && !r.controller.hasUpdatedZones && r.pauses.hasLoggedCost
}

// disabledBy returns what shows that refinement is off, as opposed to idle or not logged.
func (r *Run) disabledBy() string {
	switch h := &r.header; {
	case r.hasWorkers():
		return ""
	case h.flags["G1UseConcRefinement"] == "false":
		return "the JVM runs with -XX:-G1UseConcRefinement"
	case h.refinementWorkers.IsKnown:
		return "G1ConcRefinementThreads is 0"
	case h.namesParallelWorkers && h.hasBody:
		return `the header names the parallel workers, but has no "Concurrent Refinement Workers" line`
	case r.controller.hasNoYellow:
		return "the initial zones have a minimum yellow size of 0, which means no workers"
	case r.controller.costsWithoutTarget >= 3 && r.controller.targetLines == 0:
		return "the controller never sets a target, nor says that it leaves one unchanged"
	default:
		return ""
	}
}

// Progress is how far a run's totals have come.
type Progress struct {
	Cards, MutatorCards, Pauses uint64
	Rated                       record.Effort
	PauseMs                     float64
}

// Progress returns the totals so far.
func (r *Run) Progress() Progress {
	pauses := r.pauses.all()
	p := Progress{MutatorCards: r.stats.mutator.cards, Pauses: pauses.count, PauseMs: pauses.totalMs}
	if r.workers.seen == 0 {
		p.Cards, p.Rated = max(r.stats.concurrent.cards, r.sweeps.refined), r.stats.intervals.rated
	}
	for id, w := range r.workers.byID {
		if w != nil && r.includesWorker(id) {
			p.Cards = calc.SaturatingAdd(p.Cards, w.cards)
			p.Rated.Add(w.rated)
		}
	}
	return p
}
