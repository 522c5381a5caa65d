package compare

import (
	"fmt"
	"math"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/measure"
	"github.com/g1refine/g1refine/refine/units"
)

// These caveats apply to a comparison as a whole.
const (
	tooFewRunsCaveat = "With so few runs, a change cannot be told from noise. Identical runs of one application can " +
		"differ by 25% in pause time. It takes at least 4 runs of each configuration."
	otherLengthCaveat = "The runs differ in length, so they are compared by shares and rates, not by totals."
	pooledModesCaveat = "The benchmark's JMH modes are taken together, because a saved result does not name them. " +
		"Save the result again from its log."
	lacksFlagsCaveat = "A JVM does not log its flags, so the sides may differ in more than is shown. " +
		"A recording has the flags: g1refine record -o gc.log -- java ..."
)

func allInterleavedCaveat(label string) string {
	return fmt.Sprintf("The log of %s mixes several JVMs or has its lines out of order, so no change is given. "+
		"The warning on that log says which, and what to do.", label)
}

func someInterleavedCaveat(label string, runs int) string {
	return fmt.Sprintf("The comparison leaves out %s of %s, whose log mixes several JVMs or is out of order.",
		units.Plural(runs, "run"), label)
}

// unlikeCaveat explains why a figure of some sides is not compared with the base's.
func unlikeCaveat(m *measure.Measure, base *sideFigures, sides []*sideFigures) string {
	clauses := []string{fmt.Sprintf("for %s it is %s", base.Label, base.sample(m).MethodsText())}
	for _, side := range sides {
		clauses = append(clauses, fmt.Sprintf("for %s it is %s", side.Label, side.sample(m).MethodsText()))
	}
	return fmt.Sprintf("No change is given for %q, because it is not measured in the same way: %s.",
		m.Name, strings.Join(clauses, "; "))
}

// summarize gives the reasons for a side's conclusion.
func summarize(side Side, a Assessment) string {
	switch {
	case side.Failure != "":
		return side.Failure
	case !a.IsTested() && side.Dropped != "":
		return side.Dropped
	case len(a.Changes) == 0:
		return "The sides have no pauses, CPU time or score that can be compared."
	case !a.IsTested():
		return "There are too few runs to tell a change from noise."
	}

	var sentences []string
	if gains := a.Gains(); len(gains) > 0 {
		sentences = append(sentences, "Gains: "+Describe(gains)+".")
	}
	if costs := a.Costs(); len(costs) > 0 {
		sentences = append(sentences, "Costs: "+Describe(costs)+".")
	}
	if sentences == nil {
		sentences = append(sentences, "None of the deciding figures has clearly changed.")
	}
	isLargeButUnclear := func(c Change) bool {
		return c.IsTested && c.Effect == EffectNone && math.Abs(c.GainInThresholds) >= 2
	}
	if unclear := a.where(isLargeButUnclear); len(unclear) > 0 {
		sentences = append(sentences, "It may be only chance that "+Describe(unclear)+".")
	}
	return strings.Join(sentences, " ")
}

// Describe writes changes as a list of clauses, such as "the median pause falls from 40 to 28 ms (-30%)".
func Describe(changes []Change) string {
	clauses := make([]string, len(changes))
	for i, c := range changes {
		verb := "falls"
		if c.To > c.From {
			verb = "rises"
		}
		clauses[i] = fmt.Sprintf("the %s %s from %s to %s",
			c.Name, verb, measure.Number(c.From, c.Unit), measure.Amount(c.To, c.Unit))
		if c.From > 0 {
			clauses[i] += " (" + PercentChange(c.To/c.From-1) + ")"
		}
	}
	return units.List(clauses)
}

// PercentChange writes a relative change as a whole percentage with its sign, as in "+12%".
func PercentChange(change float64) string {
	percent := math.Round(100 * change)
	if percent == 0 {
		return "0%"
	}
	return fmt.Sprintf("%+.0f%%", percent)
}
