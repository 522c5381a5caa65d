package accum

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// openPause gathers what is logged of a pause before its own line.
type openPause struct {
	record.Pause
	parent logparse.Phase // the last timed phase, to which a count belongs
	cards  cardPhases
}

// about makes the pause the one that e belongs to, forgetting another whose line never came.
func (p *openPause) about(e *logparse.Event) {
	id, ok := e.GCID()
	if ok && p.ID != num.Known(uint64(id)) {
		*p = openPause{Pause: record.Pause{ID: num.Known(uint64(id))}}
	}
}

func (p *openPause) add(e *logparse.Event) {
	p.about(e)
	switch e.Kind {
	case logparse.KindPauseWorkers:
		p.Threads = num.CountOf(e, logparse.FieldThreads)
	case logparse.KindToSpaceExhausted:
		p.FailedEvacuation = true
	case logparse.KindPhaseCount:
		p.cards.addCount(p.parent, e.Phase(), num.CountOf(e, logparse.FieldSum).Value)
	default:
		p.parent = e.Phase()
		ms := num.AmountOf(e, logparse.FieldDurationMs).Or(num.AmountOf(e, logparse.FieldCostMs)).Value // 0 if skipped
		p.cards.addTime(p.parent, ms)
		if ms > 0 || p.parent.IsTopLevel() {
			p.Phases.Add(p.parent, ms)
		}
		if p.parent == logparse.PhaseObjectCopy {
			p.Threads = p.Threads.Or(num.CountOf(e, logparse.FieldThreads))
		}
	}
}

// cardPhases works the cost of pending cards out from the phases, as G1Policy does:
//
//	to JDK 13   Update RS
//	14 to 25    Log Buffers + Distribute Log Buffers + scan x min(1, dirty cards / scanned cards)
//	from 26     Merge Refinement Table + scan x min(1, pending cards / scanned cards)
//
// where scan is Scan Heap Roots with its optional rounds, which also scans the remembered sets' cards.
// All cards cost that scan and the merging before it or, to JDK 13, Update RS and Scan RS.
type cardPhases struct {
	directMs, mergeMs, scanMs                 float64
	hasDirect, hasUpdateRS, hasMerge, hasScan bool
	found, scanned                            num.Optional[uint64]
}

func (c *cardPhases) addTime(phase logparse.Phase, ms float64) {
	switch phase {
	case logparse.PhaseUpdateRS, logparse.PhaseLogBuffers, logparse.PhaseMergeRefinementTable:
		c.directMs += ms
		c.hasDirect, c.hasUpdateRS = true, phase == logparse.PhaseUpdateRS
	case logparse.PhaseDistributeLogBuffers:
		c.directMs += ms
	case logparse.PhaseMergeHeapRoots, logparse.PhaseMergeOptionalHeapRoots:
		c.mergeMs, c.hasMerge = c.mergeMs+ms, true
	case logparse.PhaseScanHeapRoots, logparse.PhaseOptionalScanHeapRoots, logparse.PhaseScanRS, logparse.PhaseOptionalScanRS:
		c.scanMs, c.hasScan = c.scanMs+ms, true
	default:
	}
}

func (c *cardPhases) addCount(parent, phase logparse.Phase, sum uint64) {
	inScan := parent == logparse.PhaseScanHeapRoots || parent == logparse.PhaseOptionalScanHeapRoots
	switch {
	case inScan && phase == logparse.PhaseScannedCards:
		num.AddCount(&c.scanned, num.Known(sum))
	case inScan && phase == logparse.PhasePendingCards,
		parent == logparse.PhaseLogBuffers && phase == logparse.PhaseDirtyCards,
		parent == logparse.PhaseUpdateRS && phase == logparse.PhaseProcessedBuffers:
		num.AddCount(&c.found, num.Known(sum))
	}
}

func (c *cardPhases) allMs() num.Optional[float64] {
	switch {
	case c.hasScan && c.hasUpdateRS:
		return num.Known(c.directMs + c.scanMs)
	case c.hasScan && c.hasMerge:
		return num.Known(c.mergeMs + c.scanMs)
	default:
		return num.Optional[float64]{}
	}
}

func (c *cardPhases) costMs() num.Optional[float64] {
	switch {
	case c.hasUpdateRS:
		return num.Known(c.directMs)
	case !c.hasDirect || !c.found.IsKnown || !c.scanned.IsKnown:
		return num.Optional[float64]{}
	case c.found.Value >= c.scanned.Value:
		return num.Known(c.directMs + c.scanMs)
	default:
		return num.Known(c.directMs + c.scanMs*float64(c.found.Value)/float64(c.scanned.Value))
	}
}
