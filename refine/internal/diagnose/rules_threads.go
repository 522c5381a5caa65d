package diagnose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// These rules explain what refining costs application threads and workers.

// The controller hands application threads a few cards before most pauses, and a large share of next to nothing is no news.
const mutatorShare, mutatorThreads, minMutatorMs = 0.10, 0.01, 10

var mutatorRefinement = &rule{
	id: "mutator-refinement", chart: "balance", lines: []line{periods.Application}, isLead: true,
	threshold: fmt.Sprintf("application threads' time is material; info if they refine %s of the cards, for %s of a thread",
		units.Percent(mutatorShare), units.Percent(mutatorThreads)),
	needs: func(s *subject) lack {
		return unless(!s.isTimed() && s.scale.LogsApplication, s.lacks[periods.Application])
	},
	holds: func(s *subject, t *tally) bool {
		return s.isCostly(t, periods.Application) || s.material[periods.Application] == nil &&
			t.Stats.MutatorShare() >= mutatorShare && t.Stats.Mutators.Ms >= max(mutatorThreads*t.Stats.ElapsedMs, minMutatorMs)
	},
	measure:  measures[periods.Application],
	describe: describeMutators,
}

func describeMutators(s *subject, t *tally, f *finding) {
	stats, c := &t.Stats, &t.Control
	f.Explanation = "The JVM makes the threads that dirty cards refine them too, which holds them up."
	if s.DisabledBy != "" {
		f.blame(causes.Disabled.ID, 1, "there are no workers")
	}
	const title = "Application threads spend %s of a thread on %s of the refining"
	spent := units.Maybe(s.scale.Cost(t).ApplicationShare, units.Percent)
	if !s.scale.LogsApplication {
		f.Title = fmt.Sprintf(title+", start-up included", "about "+spent, units.Maybe(s.run.MutatorShare(), units.Percent))
		f.note("the JVM's summary gives them up to %s, but not when or for how long", units.Plural(s.SummarisedMutatorCards.Value, "card"))
		return
	}
	f.Title = fmt.Sprintf(title, spent, units.Percent(stats.MutatorShare()))
	if !s.isTimed() {
		f.Title = "Application threads do " + units.Percent(stats.MutatorShare()) + " of the refining"
	}
	f.note("they refined %s of %s cards, in %s", units.Count(stats.Mutators.Cards), units.Count(stats.Mutators.Cards+stats.Workers.Cards), units.Millis(stats.Mutators.Ms))
	saturation := fmt.Sprintf("every worker was busy before %s of %s", units.Count(c.UsedAll), units.Plural(t.Collections, "pause"))
	if c.Decisions > 0 {
		saturation = fmt.Sprintf("the controller wanted every worker in %s of %s", units.Count(c.AllWanted), units.Plural(c.Decisions, "decision"))
		f.note("the controller wanted at most %s, and expected a pause at once in %s of %s",
			someWorkers(t.PeakWanted, uint64(s.workers())), units.Count(c.Final), units.Plural(c.Decisions, "decision"))
	}
	f.blame(causes.Saturated.ID, stats.SaturatedMutatorMs/stats.Mutators.Ms, "%s", saturation)
	f.blame("final-stretch", stats.FinalMutatorMs/stats.Mutators.Ms, "G1 hands them cards whenever it expects a pause within %d ms", record.ControlPeriodMs)
}

var refinementCost = &rule{
	id: "refinement-cost", chart: "cost", lines: []line{periods.Workers}, isLead: true,
	threshold: "the workers' time is material",
	needs:     func(s *subject) lack { return s.lacks[periods.Workers] },
	holds:     func(s *subject, t *tally) bool { return s.isCostly(t, periods.Workers) },
	measure:   measures[periods.Workers],
	describe:  describeWorkers,
}

func describeWorkers(s *subject, t *tally, f *finding) {
	cost, bound, cards := s.scale.Cost(t), "", "cards"
	if !cost.WorkersMeasured {
		bound = "up to "
	}
	if work := t.Work(); work.Ms > 0 && !s.run.Total.CardsEstimated {
		cards = units.Count(work.Rate()*t.BusyThreads()*1000) + " cards a second"
	}
	f.Title = fmt.Sprintf("Workers spend %s%s of the CPUs on %s", bound, units.Percent(*cost.WorkersShare), cards)
	f.Explanation = "Refining takes CPU from the application, to keep pauses short."
	f.note("%s", s.harm(periods.Workers, t, &cost))
	if t.Budget.BudgetMs > 0 {
		f.note("pauses use %s of their budget for pending cards", units.Percent(t.Budget.Ms/t.Budget.BudgetMs))
	}
	if stats := &t.Stats; num.OrZero(s.run.Stats).GCMadeCards != nil && stats.Dirtied+stats.GCMade > 0 {
		f.blame("application-stores", 1-stats.GCMadeShare(), "the application's stores make %s of them", s.about(1-stats.GCMadeShare()))
		f.blame(gcMadeID, stats.GCMadeShare(), "pauses make %s of them", s.about(stats.GCMadeShare()))
	}
	if clean := num.Divide(t.Sweeps.ThreadMs-t.Sweeps.DirtyMs, t.Sweeps.ThreadMs); clean >= 0.5 {
		f.blame("sweep-overhead", clean, "%s of the sweeps' time goes on clean cards", units.Percent(clean))
	}
}

// about writes a share of the cards made, which is an estimate before JDK 26.
func (s *subject) about(share float64) string {
	if s.run.Design == result.DesignSweeps {
		return units.Percent(share)
	}
	return "about " + units.Percent(share)
}

const gcMadeID, gcMadeShare, gcMadeRefined = "gc-made-cards", 0.5, 10_000

var gcMadeCards = &rule{
	id: gcMadeID, chart: "balance", lines: []line{periods.Stopped, periods.Goal, periods.Workers},
	threshold: fmt.Sprintf("pauses make %s of the cards, and %s are refined", units.Percent(gcMadeShare), units.Count(gcMadeRefined)),
	needs: func(s *subject) lack {
		return s.ifCollected(unless(num.OrZero(s.run.Stats).GCMadeCards != nil, lacksGCMade))
	},
	holds: func(_ *subject, t *tally) bool {
		return t.Stats.GCMadeShare() >= gcMadeShare && t.Stats.Workers.Cards+t.Stats.Mutators.Cards >= gcMadeRefined
	},
	measure: func(t *tally) float64 { return t.Stats.GCMade },
	describe: func(s *subject, t *tally, f *finding) {
		f.Title = "The GC itself makes " + s.about(t.Stats.GCMadeShare()) + " of the cards"
		f.Explanation = "Pauses dirty the cards of old objects that point to survivors, so these follow the application's stores, and tenuring."
		f.note("the application dirtied %s cards, and pauses %s", units.Count(t.Stats.Dirtied), units.Count(t.Stats.GCMade))
	},
}

const saturatedPauses = 0.25

var workersSaturated = &rule{
	id: causes.Saturated.ID, chart: "backlog", lines: []line{periods.Stopped, periods.Goal, periods.Application},
	threshold: "that cause holds for " + units.Percent(saturatedPauses) + " of the pauses",
	needs: func(s *subject) lack {
		hasCount := s.workers() > 0 || s.run.Design == result.DesignZones || s.Steady.Control.OverTarget == 0
		return unless(s.DisabledBy != "", cmp.Or(s.ifCollected(unless(s.run.Controller.Zones != nil || s.run.Controller.TargetCards != nil ||
			s.run.CardCost != nil && s.run.CardCost.BudgetMs != nil, lacksBudget)), unless(hasCount, lacksWorkerCount)))
	},
	holds:    func(_ *subject, t *tally) bool { return areSaturated(t) },
	measure:  func(t *tally) float64 { return t.Control.Saturated },
	describe: describeSaturation,
}

// areSaturated asks for two pauses, where there are that many.
func areSaturated(t *tally) bool {
	c := &t.Control
	return c.Saturated >= max(1, min(2, c.WithTarget), saturatedPauses*c.WithTarget)
}

// areWantedButIdle reports whether application threads get to the cards first. From JDK 20 to 25 the controller
// hands them the cards whenever it wants more workers than there are, however little those then have to do.
func (s *subject) areWantedButIdle(t *tally) bool {
	const idleShare = 0.25
	return t.Control.AllWanted > 0 && t.Stats.MutatorShare() >= mutatorShare && t.BusyThreads() < idleShare*s.workers()
}

func describeSaturation(s *subject, t *tally, f *finding) {
	c, perUnit := &t.Control, s.run.CardsPerUnit()
	f.Title = "The workers cannot hold the backlog to its target"
	f.Explanation = "What they leave goes to pauses or to application threads."
	if s.areWantedButIdle(t) {
		f.Title = "The controller wants more workers than there are"
		f.Explanation = "It then hands cards to application threads, so the workers refine for only " + units.Percent(t.BusyThreads()/s.workers()) + " of their time."
	}
	f.note("those pauses found %s cards on average, against a target or yellow zone of %s",
		units.Count(perUnit*c.SaturatedBacklog/c.Saturated), units.Count(perUnit*c.SaturatedTarget/c.Saturated))
	f.blame(causes.Saturated.ID, 1, "every worker was busy or wanted before %s of the %s that found too many cards", units.Count(c.Saturated), units.Plural(c.OverTarget, "pause"))
	s.blameStarvation(f, t, 1)
}

// starvedShare is the part of the workers' time spent waiting from which they count as short of CPU.
const starvedShare = 1.0 / 3

// waitShare is the part of the workers' time in a stretch that went on waiting for a CPU, or 0 unless that was measured.
func (s *subject) waitShare(t *tally) float64 {
	// A thread that only wakes up always waits longer than it runs. The JVM's summary is of the whole run, so the stretch must have most of the work.
	const minWaitThreads, most = 0.05, 2.0 / 3
	switch cpu := &t.CPU; {
	case t.IsSampled() && cpu.WaitMs >= minWaitThreads*cpu.WaitElapsedMs:
		return num.Divide(cpu.WaitMs, cpu.WaitMs+cpu.RefinementMs)
	case s.scale.CPUPerBusy.IsKnown && t.Work().Ms >= most*s.BusyMs && t.BusyThreads() >= minWaitThreads:
		return max(0, 1-s.scale.CPUPerBusy.Value)
	default:
		return 0
	}
}

func (s *subject) blameStarvation(f *finding, t *tally, atMost float64) {
	if share := s.waitShare(t); share >= starvedShare {
		f.blame(causes.CPUStarved.ID, min(share, atMost), "the workers spent %s of their time waiting for a CPU", units.Percent(share))
	}
}

// A rate must stay down for this long, or to the end and for this part of the run, since single spans vary far more.
const dropSeconds, dropShareOfRun = 60, 0.2

var rateDrop = &rule{
	id: "rate-drop", chart: "rate", lines: []line{periods.Workers},
	threshold: fmt.Sprintf("a worker's rate falls to %s, for %d s or for the last %s of the run", units.Percent(periods.RateDrop), dropSeconds, units.Percent(dropShareOfRun)),
	needs: func(s *subject) lack {
		return cmp.Or(unless(s.isTimed(), lacksClock), s.ifCollected(unless(s.scale.LogsWorkers, lacksWorkLines)))
	},
	holds: func(s *subject, t *tally) bool {
		isLasting := t.Seconds >= dropSeconds || t.To == s.Steady.To && t.Seconds >= dropShareOfRun*s.Steady.Seconds
		return isLasting && t != s.Stretches[0] && isSlower(t, s.before(t))
	},
	measure:  func(t *tally) float64 { return t.Seconds },
	describe: describeRateDrop,
}

// before sums the stretches up to t, but for those whose rate had dropped already.
func (s *subject) before(t *tally) *tally {
	sum := new(tally)
	for _, earlier := range s.Stretches {
		if earlier.From < t.From && earlier.HasRate() && !isSlower(earlier, sum) {
			sum.Add(earlier)
		}
	}
	return sum
}

func isSlower(t, before *tally) bool {
	return t.HasRate() && t.Work().Rate() <= periods.RateDrop*before.Work().Rate()
}

func describeRateDrop(s *subject, t *tally, f *finding) {
	before := s.before(t)
	was, is := before.Work().Rate(), t.Work().Rate()
	f.Title = fmt.Sprintf("A worker's rate falls from %s to %s cards/ms", units.Whole(was), units.Whole(is))
	f.Explanation = "Either the workers got less CPU, or each card took more of it."
	f.note("the lower rate held for %s", units.Duration(t.Seconds))
	// Rate = cards per CPU ms x the part of their time that the workers ran for. On a log scale the two share the fall.
	perCPU := func(t *tally) float64 { return num.Divide(t.Work().Rate()*t.BusyThreads(), t.RefinementCPUs()) }
	var harder float64
	if t.IsSampled() && before.IsSampled() && perCPU(before) > 0 && perCPU(t) > 0 && is < was {
		harder = min(1, max(0, math.Log(perCPU(before)/perCPU(t))/math.Log(was/is)))
		f.blame("harder-cards", harder, "a millisecond of CPU refined %s cards before, and then %s", units.Whole(perCPU(before)), units.Whole(perCPU(t)))
	}
	s.blameStarvation(f, t, 1-harder)
}
