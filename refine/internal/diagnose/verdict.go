package diagnose

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// This file decides the verdict of a run and of each of its periods. The sentences are in words_verdict.go.

// verdict is a run's verdict with the grounds for it.
type verdict struct {
	result.Verdict

	// worst is the part that is furthest over its threshold. It is nil if no part is over.
	worst *costlyPart
	// wider is another part that is over its threshold before worst is or, failing that, after. It may be nil.
	wider *costlyPart
	// outlier is the run's longest pause, if cards slowed it at a time that needs no attention.
	outlier *record.Interval
	// fault is the finding that needs attention although no part is over its threshold. It may be nil.
	fault *finding

	// lack says why the verdict is unknown.
	lack lack

	// These qualify a healthy verdict. isOverOnlyBriefly says that the whole run's cost is over a threshold
	// only because of start-up. fillsPauses says that cards are a large share of pauses that are short enough.
	isOverOnlyBriefly, fillsPauses, restsOnAssumedGoal bool

	// fullGCShare is the Full GCs' share of the time, if they matter more than cards do. Otherwise it is 0.
	fullGCShare float64
	// hasOtherLongPauses says that pauses take much of the time for work that has nothing to do with cards.
	hasOtherLongPauses bool
}

// costlyPart is a part of the cost, with the time in which it is over its threshold.
type costlyPart struct {
	part periods.Part
	scope
}

// judgeRun returns the verdict. A run is healthy only if even the upper bound of every part is under its threshold.
func (a *analysis) judgeRun(findings []*finding) verdict {
	v := verdict{fullGCShare: a.dominantFullGCShare()}
	if a.costlyParts != nil {
		v.Verdict = result.VerdictAttention
		a.locateTrouble(&v)
		return v
	}
	v.hasOtherLongPauses = a.hasOtherLongPauses()
	if len(findings) > 0 && findings[0].severity != result.SeverityInfo {
		v.Verdict, v.fault = result.VerdictAttention, findings[0]
		return v
	}
	v.lack = a.blockingLack()
	if v.lack != lacksNothing {
		v.Verdict = result.VerdictUnknown
		return v
	}
	cost := &a.run.Cost
	v.Verdict = result.VerdictHealthy
	v.isOverOnlyBriefly = looksOverThreshold(cost)
	v.fillsPauses = cost.PauseShare != nil && *cost.PauseShare >= periods.LargePart
	// Under a shorter goal, pauses that are or may be full of cards would miss it.
	v.restsOnAssumedGoal = a.isGoalAssumed() && (v.fillsPauses || cost.StoppedShareAtMost != nil)
	return v
}

// blockingLack returns the missing evidence to ask for first.
func (a *analysis) blockingLack() lack {
	// The number of CPUs comes first, since the user can give it without running the JVM again.
	if a.parts[periods.Workers].lack == lacksCPUs {
		return lacksCPUs
	}
	var first lack
	for _, outcome := range a.parts {
		first = cmp.Or(first, outcome.lack)
	}
	return first
}

// locateTrouble fills in the worst part, and what else a reader needs in order to see when the trouble was.
func (a *analysis) locateTrouble(v *verdict) {
	all := make([]*costlyPart, len(a.costlyParts))
	for i, part := range a.costlyParts {
		all[i] = &costlyPart{part, a.scopeOf(a.parts[part].over, part)}
	}
	v.worst = all[0]
	// Segments are compared, and not spans of time, so that start-up makes no difference.
	begins := func(c *costlyPart) int { return slices.Index(a.Segments, c.covered[0]) }
	ends := func(c *costlyPart) int { return slices.Index(a.Segments, c.covered[len(c.covered)-1]) }
	earliest := slices.MinFunc(all, func(c, d *costlyPart) int { return begins(c) - begins(d) })
	latest := slices.MaxFunc(all, func(c, d *costlyPart) int { return ends(c) - ends(d) })
	switch {
	case earliest != v.worst:
		v.wider = earliest
	case latest != v.worst:
		v.wider = latest
	}

	if a.isLongestPauseAnOutlier(v.worst) {
		v.outlier = a.longestPause
	}
}

// isLongestPauseAnOutlier reports whether a reader would take the run's longest pause for a contradiction of
// the verdict: cards slowed it, it is far longer than the troubled pauses, and yet its time needs no attention.
func (a *analysis) isLongestPauseAnOutlier(worst *costlyPart) bool {
	const farLonger = 1.5
	iv := a.longestPause
	if iv == nil || !iv.IsTimed || iv.IsStartup || !isAboutPauses(worst.part) {
		return false
	}
	isInTrouble := slices.ContainsFunc(a.Segments, func(segment *periods.Totals) bool {
		return segment.From < iv.To && iv.To <= segment.To && a.isOver(segment, a.costlyParts...)
	})
	cardsMs, _ := iv.AllCardsBounds()
	troubled := &worst.totals.Cards
	return !isInTrouble && cardsMs.Value >= periods.LargePart*iv.Pause.Ms &&
		iv.Pause.Ms >= farLonger*calc.Divide(troubled.PauseLengthMs, troubled.Pauses)
}

// looksOverThreshold reports whether a reader who holds a cost's figures against the thresholds finds one over.
func looksOverThreshold(c *result.Cost) bool {
	isOver := func(share *float64, part periods.Part) bool {
		return share != nil && *share >= periods.Thresholds[part]
	}
	return isOver(cmp.Or(c.StoppedShareAtMost, c.StoppedShare), periods.PauseTime) ||
		isOver(c.ApplicationShare, periods.Application) || isOver(c.WorkersShare, periods.Workers)
}

// notablePauseShare is the share of the time from which pauses are mentioned although cards are not their
// cause. It is about what G1 aims to spend on all of its pauses.
const notablePauseShare = 0.1

// dominantFullGCShare returns the Full GCs' share of the time, if they recur, take a notable share and take
// longer than cards do. Otherwise it returns 0.
func (a *analysis) dominantFullGCShare() float64 {
	pauses := a.run.Pauses
	if pauses == nil || pauses.PausedShare == nil {
		return 0
	}
	for _, kind := range pauses.ByKind {
		if kind.Kind != logparse.PauseFull.String() || kind.Count < 2 {
			continue
		}
		share := *pauses.PausedShare * calc.Divide(kind.TotalMs, pauses.TotalMs)
		if share >= notablePauseShare && kind.TotalMs > *calc.OrZero(a.run.Cost.PauseMs) {
			return share
		}
	}
	return 0
}

// hasOtherLongPauses reports whether work other than cards stops the application for a notable share of the time.
func (a *analysis) hasOtherLongPauses() bool {
	t := a.Steady
	if a.run.Pauses == nil || a.run.Pauses.PausedShare == nil || !t.Cards.HasRows() {
		return false
	}
	return t.PausedMs-t.Cards.CardsMsAtLeast >= notablePauseShare*1000*max(1, t.Seconds)
}

// groupPeriods joins the segments into periods, and decides whether start-up is one of its own.
func (a *analysis) groupPeriods() {
	a.grouped = a.scale.Group(a.Segments)
	a.isStartupApart = len(a.grouped) == 0 || a.hasClock() && a.wouldStartupMislead(a.grouped[0])
}

// periodsResult returns the periods. They cover the whole run, so their costs add up to the run's.
func (a *analysis) periodsResult(findings []*finding) []result.Period {
	all := slices.Clone(a.grouped)
	if a.isStartupApart {
		all = slices.Insert(all, 0, a.Startup)
	} else {
		all[0] = periods.Sum(a.Startup, all[0])
	}
	list := make([]result.Period, len(all))
	for i, t := range all {
		p := &list[i]
		p.IsStartup = a.isStartupApart && i == 0
		p.FromS, p.ToS, p.When = a.run.StartS, a.run.EndS, throughout
		if a.hasClock() {
			if i > 0 {
				p.FromS = list[i-1].ToS
			}
			if i < len(all)-1 {
				p.ToS = new(a.spanOf(t.From, t.To).toS)
			}
			p.When = a.spanPhrase(timeSpan{*p.FromS, *p.ToS})
		}
		p.Cost = a.run.Cost
		if len(all) > 1 {
			p.Cost = a.scale.Cost(t)
		}
		a.measurePeriod(p, t)
		a.judgePeriod(p, t, findings)
	}
	return list
}

// measurePeriod fills in a period's figures, other than its cost.
func (a *analysis) measurePeriod(p *result.Period, t *periods.Totals) {
	if a.run.Pauses != nil {
		elapsedMs := 1000 * t.Seconds
		p.PausedShare = calc.Share(min(t.PausedMs, elapsedMs), elapsedMs)
	}
	if t.Seconds > 0 && (t.Stats.Count > 0 || a.WorkersSeen > 0) {
		p.BusyThreads = new(calc.Round(t.BusyThreads(), 3))
	}
	if t.HasRate() {
		p.Rate = new(calc.RoundMs(t.Work().Rate()))
	}
	if t.IsSampled() {
		p.CPUShare = p.Cost.WorkersShare
	}
	if t.Cards.WithPending > 0 {
		p.CardShare = calc.Share(min(t.Cards.PendingCardsMs, t.PausedMs), t.PausedMs)
	}
	p.DirtyingRate = calc.Rate(t.Stats.Dirtied, t.Stats.BetweenMs)
}

// thresholdNames gives each part the name that its threshold has in results.
var thresholdNames = [periods.Parts]result.Threshold{
	periods.PauseTime:   result.ThresholdPauseTime,
	periods.Goal:        result.ThresholdPauseGoal,
	periods.Application: result.ThresholdApplication,
	periods.Workers:     result.ThresholdWorkers,
}

// judgePeriod gives a period the verdict of its worst segment, and lists the findings that hold in it.
func (a *analysis) judgePeriod(p *result.Period, t *periods.Totals, findings []*finding) {
	isInside := func(segment *periods.Totals) bool { return !p.IsStartup && contains(t, segment) }
	p.FindingIDs = []string{}
	for _, f := range findings {
		if f.rule.holdsIn == nil || slices.ContainsFunc(f.segments, isInside) {
			p.FindingIDs = append(p.FindingIDs, f.rule.id)
		}
	}
	over := filter(a.costlyParts, func(part periods.Part) bool {
		return slices.ContainsFunc(a.parts[part].over, isInside)
	})
	slices.SortStableFunc(over, func(x, y periods.Part) int {
		return cmp.Compare(a.scale.Weight(t, y), a.scale.Weight(t, x))
	})
	p.OverThreshold = make([]result.Threshold, len(over))
	for i, part := range over {
		p.OverThreshold[i] = thresholdNames[part]
	}
	switch {
	case over != nil:
		p.Verdict = result.VerdictAttention
	case p.IsStartup || !a.isShownHealthy(t, filter(a.Segments, isInside)):
		p.Verdict = result.VerdictUnknown
	default:
		p.Verdict = result.VerdictHealthy
	}
	p.Text = a.periodSentence(p, t, over)
}

// isShownHealthy reports whether the log shows every part to be under its threshold in a period's segments.
func (a *analysis) isShownHealthy(period *periods.Totals, segments []*periods.Totals) bool {
	for _, outcome := range a.parts {
		// These two lacks only widen the bounds of a part, which may still be low enough in this period.
		if outcome.lack != lacksNothing && outcome.lack != lacksPhases && outcome.lack != lacksCPUs {
			return false
		}
	}
	mayBeOver := func(segment *periods.Totals) bool { return a.scale.Level(segment) != periods.UnderThreshold }
	return period.Cards.Pauses > 0 && !slices.ContainsFunc(segments, mayBeOver)
}
