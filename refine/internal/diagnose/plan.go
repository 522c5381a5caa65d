package diagnose

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// This file puts the plan together. advice.go says when each tuning option is offered, package jvmflags
// supplies its flags, and words_plan.go has the sentences.

// The ids of the steps that are not tuning options.
const (
	raiseThreadLimitID = "raise-thread-limit"
	moveYoungSizeID    = "move-young-size"
	replaceFlagsID     = "replace-flags"
	writeLessID        = "write-less"
	moreCPUID          = "more-cpu"
	testFlagsID        = "test-flags"
	upgradeID          = "upgrade"
	measureCPUID       = "measure-cpu"
)

// rank is a step's place in the plan. Steps of the same rank keep the order in which they were added.
type rank int

const (
	rankRepair      rank = iota // the JVM's set-up is faulty
	rankKnownFields             // the application's fields that dirty the cards are known
	rankCure                    // the step removes a cause that was measured
	rankFindFields              // the fields are still to be found
	rankTrade                   // the option only moves the cost to another part
	rankRiskyTrade              // it also lengthens pauses that are too long already
	rankMoreCPU
	rankTestFlags

	// A short plan leaves the following ranks out.
	rankFurtherOption
	rankUpgrade
	rankMeasure
	rankTidy
)

// shortPlanOptions is how many tuning options a short plan has at most.
const shortPlanOptions = 2

// step is one step of a plan.
type step struct {
	id   string
	rank rank
	// answers are the findings that it is a remedy for.
	answers []*finding
	// in is the part of the cost that it is for. For a repair, only the analysis is set.
	in *situation

	// option is nil unless the step is a tuning option. It is then offered with this value, set by these flags.
	option *jvmflags.Option
	value  float64
	flags  []string
	// isUserSetting says that the option changes something that the user has set.
	isUserSetting bool
	// isTestOnly says that the plan does not advise the option, and only offers to test it. See advice.hasOpposite.
	isTestOnly bool
	// isRisky says that the option lengthens pauses that already miss the default goal.
	isRisky bool

	// tries has the flags of each option that a step with the id testFlagsID tests.
	tries [][]string
}

// situation is a part of the cost that is over its threshold.
type situation struct {
	*analysis
	part periods.Part
	// totals is the sum of the segments in which it is over.
	totals *periods.Totals
	// jvm describes the JVM as it was in that time.
	jvm jvmflags.JVM
	// warnings are the findings that explain the part, other than those that are only info.
	warnings []*finding
}

// makePlan returns the steps to try, best first.
//
//  1. A faulty set-up gets its repair.
//  2. Each part that is over its threshold gets the tuning options that fit it. The part that is furthest
//     over goes first, so it decides which way a knob is turned.
//  3. The same parts get the steps that are no flags: changing the code, more CPU, a newer JDK.
//  4. The steps are sorted by rank, and a command is added that tests the first options.
func (a *analysis) makePlan(findings []*finding) []*step {
	var p planner
	for _, f := range findings {
		if id := f.rule.repair; id != "" {
			repair := &step{id: id, rank: rankRepair, answers: []*finding{f}, in: &situation{analysis: a}}
			if id == replaceFlagsID { // an ignored flag does no harm yet
				repair.rank = rankTidy
			}
			p.steps = append(p.steps, repair)
		}
	}
	var situations []*situation
	for _, part := range a.costlyParts {
		s := a.situationOf(part, findings)
		situations = append(situations, s)
		for _, adv := range adviceFor[part] {
			p.addOption(s, adv)
		}
		p.addOtherSteps(s)
	}
	p.sort()
	p.addTest(situations)
	p.sort()
	return p.steps
}

func (a *analysis) situationOf(part periods.Part, findings []*finding) *situation {
	s := &situation{analysis: a, part: part, totals: periods.Sum(a.parts[part].over...)}
	s.warnings = filter(findings, func(f *finding) bool {
		return f.severity != result.SeverityInfo && slices.Contains(f.rule.parts, part)
	})
	s.jvm = s.describeJVM()
	return s
}

// planner collects the steps of a plan.
type planner struct{ steps []*step }

func (p *planner) sort() {
	slices.SortStableFunc(p.steps, func(s, t *step) int { return cmp.Compare(s.rank, t.rank) })
}

// add appends a step for a situation. If the plan has that step already, it answers these findings too.
func (p *planner) add(s *situation, next *step) {
	for _, existing := range p.steps {
		if existing.id == next.id {
			existing.answers = append(existing.answers, s.warnings...)
			return
		}
	}
	next.in, next.answers = s, slices.Clone(s.warnings)
	p.steps = append(p.steps, next)
}

// addOption adds a tuning option, if it fits the situation and agrees with the rest of the plan.
func (p *planner) addOption(s *situation, adv *advice) {
	option := adv.option
	contradicts := slices.ContainsFunc(p.steps, func(other *step) bool {
		return other.option != nil && other.option != option && other.option.Knob == option.Knob
	})
	burdensLargerPart := slices.ContainsFunc(adv.burdens, s.isLarger)
	if contradicts || burdensLargerPart || !option.AppliesTo(s.jvm) || !adv.fits(s) {
		return
	}
	next := &step{id: option.ID, rank: rankTrade, option: option, value: option.Values(s.jvm)[0]}
	if adv.value != nil {
		next.value = adv.value(s)
	}
	next.flags = option.Args(s.jvm, next.value)
	next.isUserSetting = adv.isUserSetting(s)
	next.isTestOnly = next.isUserSetting && adv.hasOpposite != nil && adv.hasOpposite(s)
	if adv.cures != nil && adv.cures(s) && !next.isTestOnly {
		next.rank = rankCure
	}
	if option.LengthensPauses && s.doPausesMissGoal() {
		// A goal that the user chose is respected. The default one yields to a larger cost.
		if s.goalMs() != jvmflags.DefaultPauseGoalMs || s.isLarger(periods.Goal) {
			return
		}
		next.rank, next.isRisky = rankRiskyTrade, true
	}
	p.add(s, next)
}

// isLarger reports whether another part is further over its threshold than the situation's own.
func (s *situation) isLarger(other periods.Part) bool {
	return s.parts[other].weight > s.parts[s.part].weight
}

// doPausesMissGoal reports whether pauses often miss their goal for cards, or on average for any reason.
func (a *analysis) doPausesMissGoal() bool {
	cards := &a.Steady.Cards
	return a.isEverOver(periods.Goal) || cards.PauseLengthMs > a.goalMs()*cards.Pauses
}

// addOtherSteps adds the steps for a situation that are not tuning options.
func (p *planner) addOtherSteps(s *situation) {
	writeLess := &step{id: writeLessID, rank: rankFindFields}
	if len(s.run.FieldsToChange()) > 0 {
		writeLess.rank = rankKnownFields
	}
	p.add(s, writeLess)

	if s.part != periods.Workers {
		switch {
		case s.isThrottled():
			p.add(s, &step{id: moreCPUID, rank: rankCure})
		case s.isShortOfCPU():
			p.add(s, &step{id: moreCPUID, rank: rankMoreCPU})
		}
	}
	if s.part == periods.Application && s.isBeforeJDK(26) && s.run.Design != result.DesignSweeps {
		p.add(s, &step{id: upgradeID, rank: rankUpgrade})
	}
	if s.part == periods.Workers && !s.scale.IsMeasured(s.totals) {
		p.add(s, &step{id: measureCPUID, rank: rankMeasure})
	}
}

// throttledShare returns the share of its control group's periods in which the JVM ran into its CPU quota.
func (a *analysis) throttledShare() float64 {
	return *calc.OrZero(calc.OrZero(a.run.CPU).ThrottledShare)
}

func (a *analysis) isThrottled() bool { return a.throttledShare() >= minCauseShare }

// isShortOfCPU reports whether pauses wait for a CPU, or whether the workers are saturated and have
// no CPUs for more of them to run on.
func (s *situation) isShortOfCPU() bool {
	if s.arePausesStarved() {
		return true
	}
	return s.scale.CPUs > 0 && s.maxWorkers() > 0 && s.needsMoreWorkers() && !s.wouldMoreWorkersRun()
}

// arePausesStarved reports whether waiting for a CPU is a leading cause of what cards cost in pauses.
func (s *situation) arePausesStarved() bool {
	cards := &s.totals.Cards
	return isAboutPauses(s.part) && cards.StarvedMs >= leadingShare*cards.CardsMsAtLeast
}

// addTest moves all but the first options out of the short plan, and adds the command that tests those first
// ones. The steps must be sorted. An option that is only offered as a test has its own command.
func (p *planner) addTest(situations []*situation) {
	test := &step{id: testFlagsID, rank: rankTestFlags}
	options := filter(p.steps, func(s *step) bool { return s.option != nil })
	for i, s := range options {
		switch {
		case i >= shortPlanOptions:
			s.rank = rankFurtherOption
		case !s.isTestOnly:
			test.tries = append(test.tries, s.flags)
		}
	}
	if options != nil && test.tries == nil {
		return
	}
	for _, s := range situations {
		p.add(s, test)
	}
}

// planResult turns a plan into results.
func planResult(plan []*step, findings []*finding) []result.Step {
	list := make([]result.Step, len(plan))
	for i, s := range plan {
		out := describeStep(s)
		out.ID, out.Flags = s.id, []string{}
		if !s.isTestOnly {
			out.Flags = append(out.Flags, s.flags...)
		}
		// A plan that has only such steps is short as it is.
		out.IsSecondary = s.rank >= rankFurtherOption && plan[0].rank < rankFurtherOption
		for _, f := range findings {
			if slices.Contains(s.answers, f) {
				out.FindingIDs = append(out.FindingIDs, f.rule.id)
			}
		}
		list[i] = out
	}
	return list
}
