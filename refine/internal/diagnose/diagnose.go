// Package diagnose judges a run by what card processing costs the application, explains that cost,
// and says what to try. It also explains single pauses; see [DescribePause].
//
// The cost has three parts: time in GC pauses, the application threads' time and the refinement workers'
// time. Pauses are also judged by how many of them miss their goal, which makes four values of
// [periods.Part], each with a threshold. [Run.Finish] goes through these steps:
//
//  1. Package periods cuts the time after start-up into segments of like behaviour. Each part of the cost
//     is held against its threshold in each segment (this file). Where the log cannot show whether a
//     part is over it, the missing evidence is noted (evidence.go).
//  2. Each rule says in which segments it holds (rules.go). That makes a finding, which is a warning if
//     a part that the rule explains is over its threshold in one of those segments (finding.go).
//  3. Tuning options are fitted to the parts that are over their thresholds, the furthest first
//     (advice.go), and are put in order with the other steps of the plan (plan.go).
//  4. The run and each of its periods get a verdict (verdict.go).
//
// For example, take a run of 240 s with two segments. In the first, every part is under its threshold.
// In the second, from 120 s on, application threads spend 0.11 CPUs refining, against a threshold of 0.05.
// The rule mutator-refinement holds in the second segment and explains that part, so it is a warning
// "from 120s on". The plan takes the options that are listed for application threads, and the verdict
// is "attention".
//
// All decisions are made on values. The sentences are made last, in the files words_*.go, and no code
// reads them back.
package diagnose

import (
	"cmp"
	"slices"
	"sort"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// defaultWorstPauses is how many of a run's longest pauses are kept, unless the caller asks for another number.
const defaultWorstPauses = 5

// Run gathers the intervals of one run, in memory that does not grow with their number.
type Run struct {
	cutter periods.Cutter
	// worst holds the longest pauses, the longest first. Of two equal ones, the earlier comes first.
	worst    []*record.Interval
	maxWorst int
	// fullBudgetMs is the largest budget for dirty cards so far. Up to JDK 20, G1 takes the hot card cache's
	// time off each pause's budget, so the largest is the nearest to what the JVM's flags say.
	fullBudgetMs float64
}

// NewRun returns a Run that keeps the given number of the longest pauses, or five if that is not positive.
func NewRun(worstPauses int) Run {
	if worstPauses <= 0 {
		worstPauses = defaultWorstPauses
	}
	return Run{maxWorst: worstPauses}
}

// Add takes the run's next interval. It does not keep iv, so the caller may use it again.
func (r *Run) Add(iv *record.Interval) {
	r.cutter.Add(iv)
	if c := &iv.Collection; iv.HasCollection {
		r.fullBudgetMs = max(r.fullBudgetMs, c.BudgetMs.Value, c.FullBudgetMs.Value)
	}
	if !iv.HasPause {
		return
	}
	rank := sort.Search(len(r.worst), func(i int) bool { return r.worst[i].Pause.Ms < iv.Pause.Ms })
	if rank >= r.maxWorst {
		return
	}
	if len(r.worst) == r.maxWorst {
		r.worst = r.worst[:r.maxWorst-1]
	}
	r.worst = slices.Insert(r.worst, rank, new(*iv))
}

// Clone returns a copy that can be added to, or finished, without changing r.
func (r *Run) Clone() Run {
	clone := *r
	clone.cutter, clone.worst = r.cutter.Clone(), slices.Clone(r.worst)
	return clone
}

// Finish fills in the longest pauses, cost, findings, plan, verdict and periods of out,
// which must already have the run's other figures.
func (r *Run) Finish(out *result.Run, facts *record.Facts) {
	a := &analysis{Facts: facts, run: out, flags: jvmflags.Of(out), scale: periods.NewScale(out, facts)}
	a.Cut = r.cutter.Finish(&a.scale)
	a.fullBudgetMs = r.fullBudgetMs
	if len(r.worst) > 0 {
		a.longestPause = r.worst[0]
	}
	whole := periods.Sum(a.Startup, a.Steady)
	out.Cost = a.scale.RunCost(whole, out, facts)
	out.CardCost = whole.PendingCost()

	for _, iv := range r.worst {
		out.Pauses.Worst = append(out.Pauses.Worst, a.describeWorstPause(iv))
	}

	a.judgeParts()
	a.groupPeriods()
	findings, skipped := a.applyRules()
	plan := a.makePlan(findings)
	verdict := a.judgeRun(findings)

	out.Plan = planResult(plan, findings)
	out.Findings = a.findingsResult(findings, plan, out.Plan)
	out.NotAssessed = skippedResult(skipped, verdict.lack)
	out.Verdict, out.VerdictText = verdict.Verdict, a.verdictSentences(&verdict)
	out.Periods = a.periodsResult(findings)
}

// analysis is a finished run with all that has been worked out about it. Rules and advice consult nothing else.
type analysis struct {
	*record.Facts
	periods.Cut
	run   *result.Run
	flags jvmflags.Flags
	scale periods.Scale
	// longestPause is nil if the log has no pauses.
	longestPause *record.Interval
	// fullBudgetMs is the budget for dirty cards that the JVM's flags set, as nearly as the log shows it.
	fullBudgetMs float64

	// parts has the outcome for each part of the cost.
	parts [periods.Parts]partOutcome
	// costlyParts are those that are over their threshold at some time, the furthest over first.
	costlyParts []periods.Part

	// grouped joins the segments into the few periods that are shown. Start-up is in none of them.
	grouped []*periods.Totals
	// isStartupApart says that start-up is shown as a period of its own, and not as part of the first.
	isStartupApart bool
}

// partOutcome is how one part of the cost compares with its threshold.
type partOutcome struct {
	// over lists the segments in which the part is over its threshold, in order.
	over []*periods.Totals
	// weight is the part's figure in those segments, as a multiple of its threshold. It is 0 if there are none.
	weight float64
	// lack says why a part that is not shown to be over its threshold is not shown to be under it either.
	lack lack
}

// judgeParts holds each part of the cost against its threshold, in every segment.
func (a *analysis) judgeParts() {
	for part := range periods.Parts {
		outcome := &a.parts[part]
		hasEnoughTime := a.lackOfTime(part) == lacksNothing
		mayBeOver := false
		for _, segment := range a.Segments {
			level := a.scale.Levels(segment)[part]
			mayBeOver = mayBeOver || level == periods.MaybeOverThreshold
			if level == periods.OverThreshold && hasEnoughTime {
				outcome.over = append(outcome.over, segment)
			}
		}
		if outcome.over == nil {
			outcome.lack = a.lackOfPart(part, mayBeOver)
			continue
		}
		outcome.weight = a.scale.Weight(periods.Sum(outcome.over...), part)
		a.costlyParts = append(a.costlyParts, part)
	}
	slices.SortStableFunc(a.costlyParts, func(p, q periods.Part) int {
		return cmp.Compare(a.parts[q].weight, a.parts[p].weight)
	})
}

// isOver reports whether any of the parts is over its threshold in a segment.
func (a *analysis) isOver(segment *periods.Totals, parts ...periods.Part) bool {
	return slices.ContainsFunc(parts, func(part periods.Part) bool {
		return slices.Contains(a.parts[part].over, segment)
	})
}

// isEverOver reports whether any of the parts is over its threshold at some time.
func (a *analysis) isEverOver(parts ...periods.Part) bool {
	return slices.ContainsFunc(parts, func(part periods.Part) bool { return a.parts[part].over != nil })
}

// hasClock reports whether the log's lines have times.
func (a *analysis) hasClock() bool { return a.run.StartS != nil }

// isBeforeJDK reports whether the run is known to be from a release before the given one.
func (a *analysis) isBeforeJDK(release int) bool {
	return a.run.Releases.Last != nil && *a.run.Releases.Last < release
}

// isRefinementOff reports whether the log shows that the JVM has no refinement workers.
func (a *analysis) isRefinementOff() bool { return a.DisabledBy != "" }

// maxWorkers returns how many refinement workers the JVM may run, or 0 if that is not known.
func (a *analysis) maxWorkers() float64 {
	if workers := a.run.Config.RefinementWorkers; workers != nil {
		return float64(*workers)
	}
	return 0
}

// goalMs returns the pause goal: the recorded one, or else G1's default.
func (a *analysis) goalMs() float64 {
	return cmp.Or(a.flags.NumberOrDefault(jvmflags.MaxGCPauseMillis), jvmflags.DefaultPauseGoalMs)
}

// defaultBudgetMs is G1's budget for dirty cards when neither of the flags that set it is given.
const defaultBudgetMs = jvmflags.DefaultPauseGoalMs * jvmflags.DefaultBudgetPercent / 100

// hasDefaultBudget reports whether the log shows the default budget, or a little less if every pause
// had hot cards to scan.
func (a *analysis) hasDefaultBudget() bool {
	const leastShare, roundingMs = 0.75, 0.01
	return a.fullBudgetMs >= leastShare*defaultBudgetMs && a.fullBudgetMs <= defaultBudgetMs+roundingMs
}

// isGoalAssumed reports whether the pause goal is a guess: it was not recorded, and the log's budget
// is not the one that the default goal gives.
func (a *analysis) isGoalAssumed() bool {
	_, isRecorded := a.flags.Number(jvmflags.MaxGCPauseMillis)
	return !isRecorded && !a.hasDefaultBudget()
}
