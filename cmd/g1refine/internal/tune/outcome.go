package tune

// This file turns a finished search into its outcome, and has the sentences that tune adds to a comparison.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Outcome is what an experiment found.
type Outcome struct {
	Comparison compare.Comparison
	// Finalists are the base and the candidates that were not dropped, with their runs for charts.
	// A candidate that failed is among them, without runs.
	Finalists []compare.Side
}

// outcome compares all sides with the base, and gives the advice.
func (s *search) outcome() *Outcome {
	sides := []compare.Side{s.measured(s.base)}
	for _, d := range s.candidates {
		measured := s.measured(d)
		if d.hasFailed() {
			measured.Failure = fmt.Sprintf("The command %s.", d.failure)
		} else if !d.isFinalist {
			measured.Dropped = s.whyDropped(d)
		}
		sides = append(sides, measured)
	}
	o := &Outcome{Comparison: compare.Workload(sides)}
	advice.Give(&o.Comparison, s.goal)
	o.Finalists = filter(sides, func(side compare.Side) bool { return side.Dropped == "" })
	return o
}

func (s *search) whyDropped(d *side) string {
	rounds := units.Plural(len(d.trials), "round")
	switch {
	case !d.hasTrials():
		return "There was no time to try it."
	case d.droppedFor != nil && d.droppedFor.isPartOf(d.Candidate):
		return fmt.Sprintf("It did no better than %s alone.", d.droppedFor.label())
	case d.droppedFor != nil:
		return fmt.Sprintf("It was dropped after %s for %s, which gained at least as much.",
			rounds, d.droppedFor.label())
	case s.isWinner(d):
		return fmt.Sprintf("It did well in %s, but there was no time to confirm it.", rounds)
	case d.assessment.Conclusion() == compare.ConclusionBetter:
		return fmt.Sprintf("It was dropped after %s, since its gain is not the one that --goal asks for.", rounds)
	default:
		return fmt.Sprintf("It was dropped after %s.", rounds)
	}
}

// outcome adds to the search's outcome what only the experiment knows.
func (e *Experiment) outcome(s *search) *Outcome {
	o := s.outcome()
	c := &o.Comparison
	c.Command = e.Command
	first := e.baseTrials[0]
	switch {
	case len(s.candidates) == 0:
		c.Advice = "Keep what you have: cards cost this JVM so little that there are no flags to try. " +
			units.Sentence(costClause(first.run)) + " To test flags of your own, give --try."
		if first.run.Pauses == nil {
			c.Caveats = append(c.Caveats,
				"The JVM never collected while it was judged. If it was idle, put it under load.")
		}
	case s.wasCutShort || s.err != nil:
		c.Caveats = append(c.Caveats, "The time was too short for all the runs that were wanted. "+
			"With a longer --max-time, the same command goes on from here.")
		enoughRounds := min(s.leastRounds(), decisiveRounds)
		wasDecided := func(d *side) bool { return d.isFinalist && len(d.trials) >= enoughRounds }
		if !slices.ContainsFunc(s.candidates, wasDecided) {
			c.Advice = "Keep what you have for now: nothing could be confirmed in the time. " +
				"Confirming one candidate takes " + durationText(2*decisiveRounds*first.length()) + "."
		}
	}
	if i := slices.IndexFunc(s.candidates, func(d *side) bool { return d.label() == c.Keep }); i >= 0 {
		c.Caveats = append(c.Caveats, upgradeCaveats(s.candidates[i].args())...)
	}
	if len(s.candidates) > 0 {
		c.Caveats = append(c.Caveats, scoreCaveats(first.score)...)
	}
	c.Caveats = slices.Concat(c.Caveats, e.commandCaveats(), e.machineCaveats(), e.effectCaveats(s.candidates))
	return o
}

// costClause says what cards cost in a run, as far as that is known.
func costClause(run *result.Run) string {
	cost := &run.Cost
	share := units.Percent(firstKnown(cost.StoppedShare))
	if cost.StoppedShareAtMost != nil {
		share = "at most " + units.Percent(*cost.StoppedShareAtMost)
	}
	parts := []string{share + " of the run's time in GC pauses"}
	if firstKnown(cost.ApplicationShare) > 0 {
		parts = append(parts, units.CPUs(*cost.ApplicationShare)+" in application threads")
	}
	if cost.WorkersThreads != nil {
		parts = append(parts, units.CPUs(*cost.WorkersThreads)+" in refinement workers")
	}
	return "card processing takes " + units.List(parts)
}

// upgradeCaveats warns if a later JDK has dropped any of the flags that the user is advised to keep.
func upgradeCaveats(args []string) []string {
	var retired []string
	lastRelease := 0
	for _, arg := range args {
		for _, setting := range jvmflags.ParseArg(arg) {
			if name := setting.Name; name.IsRetired() {
				retired = append(retired, string(name))
				lastRelease = min(cmp.Or(lastRelease, name.LastRelease()), name.LastRelease())
			}
		}
	}
	if retired == nil {
		return nil
	}
	return []string{fmt.Sprintf("Remove %s when you upgrade beyond JDK %d. "+
		"Later releases first ignore such a flag, and then refuse to start with it.", units.List(retired), lastRelease)}
}

func scoreCaveats(s *score) []string {
	switch {
	case s == nil:
		return []string{"Throughput was not measured. If the command works as fast as it can for a fixed time, use " +
			"--score to read its throughput from its output. Otherwise getting more done only looks like more " +
			"pauses and more CPU time."}
	case s.jmhResults > 1:
		return []string{fmt.Sprintf("The score is the geometric mean of JMH's %d results.", s.jmhResults)}
	default:
		return nil
	}
}

const daemonAdvice = "a build daemon that is already running cannot get the flags, so stop it or pass --no-daemon"

func (e *Experiment) commandCaveats() []string {
	var caveats []string
	first := e.baseTrials[0]
	if crashes := e.baseCrashes(); len(crashes) > 0 {
		caveats = append(caveats, fmt.Sprintf(
			"With nothing changed, the command reports a crash (%s), so its runs may not do the whole job.",
			units.List(crashes)))
	}
	if len(first.Logs) > 1 {
		name := cmp.Or(e.judged.Name, "a program that it did not name")
		caveats = append(caveats, fmt.Sprintf(
			"The command starts %d JVMs. Pauses and CPU time are those of number %d, which runs %s. "+
				"--jvm chooses another.", len(first.Logs), 1+e.judged.indexIn(first.Programs), name))
	}
	if harness.HasUnseenDaemon(namesOf(first.Programs)) {
		caveats = append(caveats, units.Sentence(daemonAdvice))
	}
	return caveats
}

// lackedCPU reports whether other processes took the CPUs during a trial: refinement waited for a CPU for longer than
// it ran. A JVM's threads also wait for each other, but then the JVM itself uses most of the CPUs.
func (t *trial) lackedCPU() bool {
	const (
		leastRefinementMs = 50
		busyShare         = 0.7
	)
	cpu := t.run.CPU
	if cpu == nil || cpu.RefinementMs <= leastRefinementMs {
		return false
	}
	elapsedMs := 1000 * (firstKnown(cpu.ToS) - firstKnown(cpu.FromS))
	availableMs := elapsedMs * firstKnown(cpu.CPUs)
	return firstKnown(cpu.WaitMs) > cpu.RefinementMs && firstKnown(cpu.ProcessMs) < busyShare*availableMs
}

func (e *Experiment) machineCaveats() []string {
	var caveats []string
	if starved := len(filter(e.baseTrials, (*trial).lackedCPU)); 3*starved >= len(e.baseTrials) {
		caveats = append(caveats, fmt.Sprintf(
			"The machine was busy: in %d of %s of the base, refinement waited for a CPU for longer than it ran. "+
				"That makes scores and pauses noisy, and favours flags that save CPU.",
			starved, units.Plural(len(e.baseTrials), "run")))
	}
	if e.storedTrials > 0 {
		caveats = append(caveats, fmt.Sprintf(
			"The directory held %s already. Each is compared only with a run of the base from the same round. "+
				"If the application has changed since, choose a new directory.", units.Plural(e.storedTrials, "run")))
	}
	return caveats
}

// effectCaveats says where a candidate took effect only in part, in a surprising way, or could not be checked.
func (e *Experiment) effectCaveats(candidates []*side) []string {
	var caveats, unchecked []string
	for _, d := range candidates {
		if d.hasFailed() || !d.hasTrials() {
			continue
		}
		effect := d.effectOn(d.trials[0].run, e.baseTrials[0].run)
		unchecked = append(unchecked, effect.unchecked...)
		if effect.missed != nil {
			caveats = append(caveats,
				fmt.Sprintf("Part of %s did not take effect: %s.", d.label(), units.List(effect.missed)))
		}
		if d.isFinalist && effect.remarks != nil {
			caveats = append(caveats, fmt.Sprintf("With %s, %s.", d.label(), units.List(effect.remarks)))
		}
	}
	if unchecked != nil {
		slices.Sort(unchecked)
		caveats = append(caveats, fmt.Sprintf("The JVM's flags cannot show whether %s took effect.",
			units.List(slices.Compact(unchecked))))
	}
	return caveats
}
