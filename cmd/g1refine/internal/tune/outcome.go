package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Outcome is what an experiment found.
type Outcome struct {
	Comparison compare.Comparison
	// Finalists are the sides that were not dropped, after the base.
	Finalists []compare.Side
}

func (s *search) outcome() *Outcome {
	var sides []compare.Side
	for _, d := range s.sides {
		sides = append(sides, s.compared(d))
	}
	o := &Outcome{Comparison: compare.Advise(sides, s.goal)}
	o.Finalists = slices.DeleteFunc(sides, func(side compare.Side) bool { return side.Dropped != "" })
	return o
}

func (e *Experiment) outcome(s *search) *Outcome {
	o := s.outcome()
	c := &o.Comparison
	if run := e.base[0].run; len(s.sides) == 1 {
		c.Advice = "Keep what you have: no flag for cards can win much, since " + cardsCost(run) + ". --try takes your own."
		if run.Pauses == nil {
			c.Caveats = append(c.Caveats, "The JVM never collected while it was judged. If it was idle, put it under load.")
		}
	} else if s.isOutOfTime || s.err != nil {
		c.Caveats = append(c.Caveats, "The time was too short for all the runs that were wanted. With a longer --max-time, the same command goes on from here.")
		if !slices.ContainsFunc(s.sides, func(d *side) bool { return d.isFinalist && len(d.trials) >= min(s.leastRounds, decisiveRounds) }) {
			c.Advice = fmt.Sprintf("Keep what you have for now: nothing could be confirmed in the time. That alone takes %s for one candidate.",
				units.Duration(2*decisiveRounds*e.base[0].Seconds))
		}
	}
	if strings.Contains(c.Keep, "G1ConcRefinementGreenZone") {
		c.Caveats = append(c.Caveats, "Drop the zones' flags when you upgrade: JDK 20 ignores them, and JDK 24 refuses to start.")
	}
	c.Caveats = slices.Concat(c.Caveats, e.caveatsOnCommand(len(s.sides) > 1), e.caveatsOnMachine(), e.caveatsOnEffect(s.sides[1:]))
	return o
}

// cardsCost gives the known lines of a run's account as a clause.
func cardsCost(r *result.Run) string {
	c := &r.Cost
	lines := []string{"stop the application for " + units.Percent(valueOf(c.StoppedShare)) + " of the time"}
	if c.StoppedShareAtMost != nil {
		lines[0] = "stop the application for at most " + units.Percent(*c.StoppedShareAtMost) + " of the time"
	}
	if valueOf(c.ApplicationShare) > 0 {
		lines = append(lines, "take "+units.Percent(*c.ApplicationShare)+" of one of its threads")
	}
	if c.WorkersShare != nil {
		lines = append(lines, "keep workers on "+units.Percent(*c.WorkersShare)+" of the CPUs")
	}
	return "cards " + units.List(lines)
}

func (e *Experiment) caveatsOnCommand(hasCandidates bool) (caveats []string) {
	first := e.base[0]
	switch {
	case !hasCandidates:
	case first.score == nil:
		caveats = append(caveats, "There is no score. If the command works flat out for a fixed time, give --score: "+
			"when it gets faster, it pauses more and uses more CPU, which then looks like a cost alone.")
	case first.score.parts > 1:
		caveats = append(caveats, fmt.Sprintf("The score is the geometric mean of JMH's %d results.", first.score.parts))
	}
	if crashes := e.baseCrashes(); len(crashes) > 0 {
		caveats = append(caveats, fmt.Sprintf("With nothing changed, the command reports a crash (%s), so its runs may not do the whole job.", units.List(crashes)))
	}
	if len(first.Logs) > 1 {
		caveats = append(caveats, fmt.Sprintf("The command starts %d JVMs. Pauses and CPU are those of number %d, which runs %s; --jvm chooses another.",
			len(first.Logs), 1+e.judged.placeIn(first.Programs), cmp.Or(e.judged.Name, "a program that it did not name")))
	}
	if hasUnseenDaemon(first.Programs) {
		caveats = append(caveats, units.Sentence(unseenDaemon))
	}
	return caveats
}

const unseenDaemon = "a build daemon that is already running cannot get the flags; stop it, or pass --no-daemon"

// wasStarved reports whether others had the CPUs. A JVM's threads also wait for each other, but then it is using them.
func (t *trial) wasStarved() bool {
	const enoughMs = 50
	c := t.run.CPU
	return c != nil && c.RefinementMs > enoughMs && valueOf(c.WaitMs) > c.RefinementMs &&
		valueOf(c.ProcessMs) < 0.7*1000*valueOf(c.CPUs)*(valueOf(c.ToS)-valueOf(c.FromS))
}

func (e *Experiment) caveatsOnMachine() (caveats []string) {
	if n := len(e.base) - len(slices.DeleteFunc(slices.Clone(e.base), (*trial).wasStarved)); 3*n >= len(e.base) {
		caveats = append(caveats, fmt.Sprintf("The machine was busy: in %d of the base's %s, refinement waited for a CPU for longer than it ran. "+
			"That blurs scores and pauses, and favours flags that save CPU.", n, units.Plural(len(e.base), "run")))
	}
	if e.recalled > 0 {
		caveats = append(caveats, fmt.Sprintf("The directory held %s already, each judged against the base of its own sitting. "+
			"If what the command does has changed since, choose a new directory.", units.Plural(e.recalled, "run")))
	}
	return caveats
}

func (e *Experiment) caveatsOnEffect(sides []*side) (caveats []string) {
	var unchecked []string
	for _, d := range sides {
		if d.failure != "" || len(d.trials) == 0 {
			continue
		}
		effect := d.effectOn(d.trials[0].run, e.base[0].run)
		if unchecked = append(unchecked, effect.unchecked...); effect.missed != nil {
			caveats = append(caveats, fmt.Sprintf("Part of %s did not take effect: %s.", d.label(), units.List(effect.missed)))
		}
		for _, remark := range effect.remarks {
			if d.isFinalist {
				caveats = append(caveats, fmt.Sprintf("With %s, %s.", d.label(), remark))
			}
		}
	}
	if unchecked = slices.Compact(slices.Sorted(slices.Values(unchecked))); unchecked != nil {
		caveats = append(caveats, fmt.Sprintf("Whether %s took effect could not be checked with the JVM.", units.List(unchecked)))
	}
	return caveats
}
