package diagnose

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// effort is what a step takes. A plan has the least first.
type effort int

const (
	repair effort = iota - 1
	jvmFlag
	riskyFlag
	hardware
	code
	newJDK
	measurement
	housekeeping
)

// lever is a change that can be made to a JVM.
type lever struct {
	id     string
	effort effort
	// knob is what it turns, if another lever does too. A plan turns each only one way.
	knob string
	// burdens are the lines that it moves the cost to. It is not pulled if one of them is larger than the line that it helps.
	burdens []line
	// lengthensPauses keeps it from a JVM whose pauses miss their goal already, unless that is only the default one and the lesser harm.
	lengthensPauses bool
	// step returns nil where the lever does not fit the run or its JDK.
	step func(*situation) *result.Step
}

// situation is a line to be helped, with the stretches in which it is material.
type situation struct {
	*subject
	t    *tally
	line line
}

// levers lists what may help each line, best first as measured: a cure comes before a trade.
var levers = [periods.Lines][]*lever{
	periods.Stopped:     {enableWorkers, freeZones, addWorkers, growYoung, tenureSooner, lowerBudget, moreCPU, storeLess},
	periods.Goal:        {enableWorkers, freeZones, addWorkers, tenureSooner, lowerBudget, moreCPU, storeLess},
	periods.Application: {enableWorkers, stopRefining, widenZones, addWorkers, growYoung, raiseBudget, moreCPU, storeLess, upgrade},
	periods.Workers:     {stopRefining, widenZones, tenureSooner, raiseBudget, shrinkCards, storeLess, measureCPU},
}

// planned is a step with the findings that it answers.
type planned struct {
	*result.Step
	lever   lever
	answers []*finding
}

// makePlan fills in the plan and the findings' remedies. The largest line has first call on a knob.
func (s *subject) makePlan(found []*finding) {
	var plan []*planned
	pull := func(l *lever, in *situation, answers ...*finding) {
		i := slices.IndexFunc(plan, func(p *planned) bool { return p.lever.id == l.id || l.knob != "" && p.lever.knob == l.knob })
		if i >= 0 && plan[i].lever.id != l.id || slices.ContainsFunc(l.burdens, func(other line) bool { return s.weights[other] > s.weights[in.line] }) {
			return
		}
		isTooLong := l.lengthensPauses && s.doPausesMissGoal()
		switch step := l.step(in); {
		case step == nil, isTooLong && (s.goalMs() != periods.DefaultGoalMs || s.weights[periods.Goal] > s.weights[in.line]):
		case i >= 0:
			plan[i].answers = append(plan[i].answers, answers...)
		default:
			p := &planned{step, *l, slices.Clone(answers)}
			if isTooLong {
				p.lever.effort, p.Price = riskyFlag, p.Price+", though many are over "+units.Millis(s.goalMs())+" already"
			}
			plan = append(plan, p)
		}
	}
	for _, l := range s.costly {
		in := &situation{s, periods.Sum(s.material[l]...), l}
		answers := slices.DeleteFunc(slices.Clone(found), func(f *finding) bool {
			return f.Severity == result.SeverityInfo || !slices.Contains(f.rule.lines, l)
		})
		for _, lever := range levers[l] {
			pull(lever, in, answers...)
		}
	}
	for _, f := range found {
		if f.repair != nil {
			plan = append(plan, f.repair)
		}
	}
	slices.SortStableFunc(plan, func(a, b *planned) int { return cmp.Compare(a.lever.effort, b.lever.effort) })
	s.run.Plan = make([]result.Step, len(plan))
	for i, p := range plan {
		p.ID, p.Flags = p.lever.id, append([]string{}, p.Flags...)
		for _, f := range found {
			if slices.Contains(p.answers, f) {
				p.FindingIDs = append(p.FindingIDs, f.ID)
				f.Remedies = append(f.Remedies, result.Remedy{Text: p.Text, Flags: p.Flags, Price: p.Price})
			}
		}
		s.run.Plan[i] = *p.Step
	}
}

// repairBy gives a finding about the set-up, which is on no line of the account, a step of its own.
func (f *finding) repairBy(id string, e effort, text string) {
	f.repair = &planned{&result.Step{Text: text, Price: "none"}, lever{id: id, effort: e}, []*finding{f}}
}

// doPausesMissGoal counts pauses that are long for any reason.
func (s *subject) doPausesMissGoal() bool {
	return s.weights[periods.Goal] > 0 || s.Steady.Cards.LengthMs > s.goalMs()*s.Steady.Cards.Pauses
}

func (s *situation) isAboutPauses() bool { return slices.Contains(pauseLines, s.line) }

// gain says what the user should see if the line falls.
func (s *situation) gain() string {
	return [...]string{
		periods.Stopped: "to shorten pauses", periods.Goal: "to shorten pauses",
		periods.Application: "to relieve application threads", periods.Workers: "to lighten the workers",
	}[s.line]
}
