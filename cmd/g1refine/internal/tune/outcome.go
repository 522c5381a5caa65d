package tune

import (
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
)

// Outcome is what an experiment found.
type Outcome struct {
	Comparison compare.Comparison
	// Sides are what was compared, the base first.
	Sides []compare.Side
}

func (e *Experiment) outcome() *Outcome {
	o := &Outcome{}
	for _, s := range e.sides {
		o.Sides = append(o.Sides, s.compared())
	}
	o.Comparison = compare.Advise(o.Sides)
	o.Comparison.Caveats = append(o.Comparison.Caveats, e.caveats()...)
	if len(e.sides) == 1 {
		first := e.sides[0].trials[0].run
		o.Comparison.Advice = "Keep what you have: the diagnosis has no flag to try. --try takes your own."
		o.Comparison.Caveats = []string{fmt.Sprintf("The verdict on the first run is %s. %s", first.Verdict, first.VerdictText)}
		for _, step := range first.Plan {
			o.Comparison.Caveats = append(o.Comparison.Caveats, step.Text)
		}
	}
	return o
}

func (s *side) compared() compare.Side {
	compared := compare.Side{Label: s.label(), Flags: s.flags}
	if s.failure != "" {
		compared.Failure = fmt.Sprintf("In run %d, the command %s.", len(s.trials)+1, s.failure)
		return compared
	}
	for _, t := range s.trials {
		compared.Runs, compared.RunTimes = append(compared.Runs, t.run), append(compared.RunTimes, t.Seconds)
		if t.score == nil {
			continue
		}
		if compared.Score == nil {
			compared.Score = &compare.Score{Unit: t.score.unit, LowerIsBetter: t.score.lowerIsBetter}
		}
		compared.Score.Values = append(compared.Score.Values, t.score.value)
	}
	if !slices.ContainsFunc(s.trials, func(t trial) bool { return !t.WasStopped }) {
		compared.RunTimes = nil
	}
	return compared
}

func (e *Experiment) caveats() (caveats []string) {
	first := e.sides[0].trials[0]
	switch {
	case first.score == nil:
		caveats = append(caveats, "There is no score. If the command works flat out for a fixed time, give --score: "+
			"when it gets faster, it pauses more and uses more CPU, which then looks like a cost alone.")
	case first.score.parts > 1:
		caveats = append(caveats, fmt.Sprintf("The score is the geometric mean of JMH's %d results.", first.score.parts))
	}
	if crashes := e.sides[0].crashes(); len(crashes) > 0 {
		caveats = append(caveats, fmt.Sprintf("With nothing changed, the command reports a crash (%s), so its runs may not do the whole job.", units.List(crashes)))
	}
	if len(first.Logs) > 1 {
		caveats = append(caveats, fmt.Sprintf("The command starts %d JVMs, and all get the flags. Pauses and CPU are those of number %d; --jvm chooses another.",
			len(first.Logs), e.JVM))
	}
	for _, s := range e.sides[1:] {
		if s.failure != "" {
			continue
		}
		effect := s.effectOn(s.trials[0].run)
		if effect.missed != nil {
			caveats = append(caveats, fmt.Sprintf("Part of %s did not take effect: %s.", s.label(), strings.Join(effect.missed, "; ")))
		}
		if effect.unchecked != nil {
			caveats = append(caveats, fmt.Sprintf("Whether %s took effect could not be checked with the JVM.", units.List(effect.unchecked)))
		}
	}
	return caveats
}
