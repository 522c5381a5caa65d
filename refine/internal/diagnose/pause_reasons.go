package diagnose

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// materialShare is the part of a pause from which something is a reason for its length.
const materialShare = 0.25

// reason is a sentence on what took some of a pause's time, with the causes that it names.
type reason struct {
	ms     float64
	text   string
	causes []string
}

// otherWork is what a pause does besides pending cards, by the phases that time it.
var otherWork = []struct {
	id, name string
	phases   []logparse.Phase
}{
	{"object-copy", "Copying live objects", []logparse.Phase{logparse.PhaseObjectCopy, logparse.PhaseOptionalObjectCopy}},
	{"root-scanning", "Scanning threads and code for roots", []logparse.Phase{
		logparse.PhaseExtRootScanning, logparse.PhaseCodeRootScanning, logparse.PhaseCodeRootScan, logparse.PhaseOptionalCodeRootScan,
	}},
	{"reference-processing", "Processing references", []logparse.Phase{logparse.PhaseReferenceProcessing, logparse.PhaseWeakProcessing}},
	{"marking-wait", "Waiting for concurrent marking to scan the survivor regions", []logparse.Phase{logparse.PhaseRootRegionScanWaiting}},
	{"uneven-work", "Waiting for the last of its threads", []logparse.Phase{logparse.PhaseTermination, logparse.PhaseOptionalTermination}},
}

// explainPause returns a pause's causes and the sentences that give their evidence, the weightiest first.
func explainPause(iv *record.Interval) (ids, sentences []string) {
	p := &iv.Pause
	reasons := kindReasons(p)
	if iv.HasCollection {
		reasons = append(reasons, workReasons(p, &iv.Collection)...)
		reasons = append(reasons, cardReasons(iv)...)
	}
	if causes.CPUStarved.Holds(iv) {
		reasons = append(reasons, reason{p.Ms * causes.IdleShare(p), causeSentence(causes.CPUStarved, iv), []string{causes.CPUStarved.ID}})
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.ms, a.ms) })
	ids = []string{}
	for _, r := range reasons {
		ids, sentences = append(ids, r.causes...), append(sentences, r.text)
	}
	if sentences == nil {
		sentences = []string{"The log does not show why."}
	}
	return ids, sentences
}

func kindReasons(p *record.Pause) []reason {
	switch {
	case p.Kind == logparse.PauseFull:
		return []reason{{p.Ms, "A Full GC compacts the whole heap; refinement has no part in its length.", []string{"full-gc"}}}
	case p.Kind == logparse.PauseRemark || p.Kind == logparse.PauseCleanup:
		return []reason{{p.Ms, "It is a step of concurrent marking, and handles no pending cards.", nil}}
	case p.FailedEvacuation:
		return []reason{{0, "Its evacuation failed: some live objects could not be moved.", []string{"evacuation-failure"}}}
	default:
		return nil
	}
}

func took(ms float64, p *record.Pause) string {
	return units.Millis(ms) + " (" + units.Percent(min(1, num.Divide(ms, p.Ms))) + ")"
}

// workReasons names the work besides pending cards that took much of the pause. Where no
// step did, or the steps are not logged, the longest phase is all there is to name.
func workReasons(p *record.Pause, c *record.Collection) (reasons []reason) {
	add := func(id, lead string, ms float64) {
		if ms > 0 && ms >= materialShare*p.Ms {
			reasons = append(reasons, reason{ms, lead + took(ms, p) + ".", []string{id}})
		}
	}
	for _, work := range otherWork {
		add(work.id, work.name+" took ", p.Phases.Sum(work.phases...))
	}
	if c.AllCardsMs.IsKnown && c.PendingCardsMs.IsKnown {
		add(rememberedID, "Cards in the remembered sets took ", c.AllCardsMs.Value-c.PendingWallMs.Value)
	}
	if reasons != nil || c.PendingCardsMs.Value >= materialShare*p.Ms {
		return reasons
	}
	return phaseReasons(p)
}

func phaseReasons(p *record.Pause) []reason {
	var longest record.PhaseTime
	var sumMs float64
	for _, t := range p.Phases.All() {
		if !t.Phase.IsTopLevel() || t.Ms() > p.Ms+0.1 { // JDK 14 can give Other more than the whole pause
			continue
		}
		sumMs += t.Ms()
		if t.Ms() > longest.Ms() {
			longest = t
		}
	}
	switch {
	case longest.Ms() == 0:
		return nil
	case sumMs < p.Ms/2:
		return []reason{{p.Ms - sumMs, "Its phases account for only " + took(sumMs, p) + "; the log does not show the rest.", nil}}
	default:
		return []reason{{longest.Ms(), "Its longest phase, " + longest.Phase.String() + ", took " + took(longest.Ms(), p) + ".", nil}}
	}
}

func cardReasons(iv *record.Interval) []reason {
	p, c := &iv.Pause, &iv.Collection
	if !c.PendingCardsMs.IsKnown {
		return nil
	}
	ms := c.PendingCardsMs.Value
	text := "Pending cards took " + took(ms, p)
	if c.IncludesHotCards {
		text = "Pending and hot cards took " + took(ms, p)
	}
	if ms < materialShare*p.Ms {
		return []reason{{ms, text + ".", nil}}
	}
	if c.BudgetMs.IsKnown {
		text += ", against a budget of " + units.Millis(c.BudgetMs.Value)
	}
	if !causes.IsFarOverBudget(c) && !c.IsDisabled {
		return []reason{{ms, text + ".", nil}}
	}
	if backlog := backlogText(c); backlog != "" {
		text += "; it found " + backlog
	}
	return append([]reason{{ms, text + ".", nil}}, overBudgetReasons(iv)...)
}

func overBudgetReasons(iv *record.Interval) (reasons []reason) {
	ms := iv.Collection.PendingCardsMs.Value
	for _, cause := range causes.All {
		if cause != causes.CPUStarved && cause.Holds(iv) {
			reasons = append(reasons, reason{ms, causeSentence(cause, iv), []string{cause.ID}})
		}
	}
	if reasons == nil && !causes.CPUStarved.Holds(iv) {
		return []reason{{ms, "The log does not show why they were over it.", nil}}
	}
	return reasons
}
