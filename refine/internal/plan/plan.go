// Package plan turns what a run's findings call for into one list of steps, none repeated or contradicted.
package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Lever is a change that can be made to a JVM.
type Lever struct {
	id string
	// knob is what it turns. A plan turns each only one way.
	knob string
	// isHousekeeping puts it in the plan even for a finding that raises no alarm.
	isHousekeeping bool
	// isLastResort leaves it out if a lever before it in the finding's list has a step. Its text follows "For FINDING, ".
	isLastResort bool
	// step returns nil where the lever does not fit the run or its JDK.
	step func(*situation) *result.Step
}

// order is best first, as measured in docs/remedies.md: what a flag can do comes before what takes
// hardware, and what only trades one cost for another comes last.
var order = []*Lever{
	RaiseThreadLimit, EnableWorkers, FreeZones, WidenZones, AddWorkers, GrowYoung, LowerBudget, MoreCPU, LookElsewhere, WriteLess, RaiseBudget,
	MeasureCPU, Upgrade, ReplaceFlags,
}

// Wish is what one finding calls for, with the stretch that it holds in.
type Wish struct {
	Levers []*Lever
	Tally  *periods.Tally
}

// situation is what a step is fitted to.
type situation struct {
	*record.Facts
	*periods.Tally
	run          *result.Run
	isOverBudget bool
}

// Make fills in a run's plan and its findings' remedies. The wishes are those of its findings, in
// their order, so that the gravest has first call on a knob.
func Make(run *result.Run, facts *record.Facts, isOverBudget bool, wishes []Wish) {
	steps, turned := map[*Lever]*result.Step{}, map[string]bool{}
	for i, wish := range wishes {
		for _, lever := range wish.Levers {
			knob := cmp.Or(lever.knob, lever.id)
			if turned[knob] || !wish.wants(lever, steps) || run.Findings[i].Severity == result.SeverityInfo && !lever.isHousekeeping {
				continue
			}
			if step := lever.step(&situation{facts, wish.Tally, run, isOverBudget}); step != nil {
				step.ID, step.Flags = lever.id, append([]string{}, step.Flags...)
				steps[lever], turned[knob] = step, true
			}
		}
	}
	run.Plan = []result.Step{}
	for i := range run.Findings {
		run.Findings[i].Remedies = []result.Remedy{}
	}
	for _, lever := range order {
		step := steps[lever]
		if step == nil {
			continue
		}
		for i, wish := range wishes {
			if wish.wants(lever, steps) && (!lever.isLastResort || run.Findings[i].Severity != result.SeverityInfo) {
				step.FindingIDs = append(step.FindingIDs, run.Findings[i].ID)
			}
		}
		if step.FindingIDs == nil { // a later finding brought a better step
			continue
		}
		if lever.isLastResort {
			step.Text = "For " + units.List(step.FindingIDs) + ", " + step.Text
		}
		for i := range run.Findings {
			if f := &run.Findings[i]; slices.Contains(step.FindingIDs, f.ID) {
				f.Remedies = append(f.Remedies, result.Remedy{Text: step.Text, Flags: step.Flags, Price: step.Price})
			}
		}
		run.Plan = append(run.Plan, *step)
	}
}

// wants reports whether a lever is for this finding, given the steps that are in the plan.
func (w Wish) wants(lever *Lever, steps map[*Lever]*result.Step) bool {
	i := slices.Index(w.Levers, lever)
	isTaken := func(other *Lever) bool { return steps[other] != nil }
	return i >= 0 && (!lever.isLastResort || !slices.ContainsFunc(w.Levers[:i], isTaken))
}

// AreCardsMinor reports whether cards take so little of a run's pause time that tuning refinement cannot shorten pauses much.
func AreCardsMinor(run *result.Run) bool {
	const minorShare = 0.2
	return run.Pauses != nil && run.Pauses.CardShare != nil && *run.Pauses.CardShare < minorShare
}

// WriteLess is what is left where no flag is known to help.
var WriteLess = &Lever{id: "write-less", isLastResort: true, step: func(*situation) *result.Step {
	return &result.Step{
		Text:  "no flag is known to help. Accept the cost, or store fewer references into long-lived objects, so that there are fewer cards to pay for.",
		Price: "a change to the application",
	}
}}

// LookElsewhere is for pauses that are over their card budget, but long for other reasons.
var LookElsewhere = &Lever{id: "look-elsewhere", isLastResort: true, step: func(s *situation) *result.Step {
	if !AreCardsMinor(s.run) {
		return nil
	}
	next := "g1refine pauses says what else takes the time."
	if !s.HasPhases {
		next = "Log gc+phases=debug, and " + next
	}
	return &result.Step{
		Text:  "change nothing about refinement: even with no card left pending, pause time would fall by only " + units.Percent(*s.run.Pauses.CardShare) + ". " + next,
		Price: "none",
	}
}}

// hasFlags reports whether the JVM's real flags were recorded.
func (s *situation) hasFlags() bool {
	_, ok := s.run.Config.Flags["SetByUser"]
	return ok
}

func (s *situation) isSetByUser(flag string) bool {
	return slices.Contains(strings.Split(s.run.Config.Flags["SetByUser"], ","), flag)
}

// lookUp is for a flag whose present value the log does not give.
func lookUp(flag string) string { return "look " + flag + " up with jcmd PID VM.flags -all" }
