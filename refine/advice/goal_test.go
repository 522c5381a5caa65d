package advice_test

import (
	"math"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
)

const (
	speed      = compare.AspectSpeed
	cpu        = compare.AspectCPU
	pauseTime  = compare.AspectPauseTime
	usualPause = compare.AspectUsualPause
	longPause  = compare.AspectLongPause
	refining   = compare.AspectApplicationRefining
)

// unclear returns a change that a test could not tell from noise. Its figure was 100, and its threshold is 10%.
// The improvement is negative for a change for the worse.
func unclear(aspect compare.Aspect, improvement float64) compare.Change {
	names := map[compare.Aspect]string{
		speed: "run time", cpu: "CPU time", pauseTime: "pause time",
		usualPause: "median pause", longPause: "p99 pause", refining: "refining time",
	}
	return compare.Change{
		Aspect: aspect, Name: names[aspect], From: 100, To: 100 - 100*improvement,
		Improvement: improvement, GainInThresholds: 10 * improvement, IsTested: true,
	}
}

// clearly returns the same change as unclear, but as a clear gain or a clear cost.
func clearly(aspect compare.Aspect, improvement float64) compare.Change {
	change := unclear(aspect, improvement)
	change.Effect = compare.EffectGain
	if improvement < 0 {
		change.Effect = compare.EffectCost
	}
	return change
}

func assessed(changes ...compare.Change) compare.Assessment {
	return compare.Assessment{Changes: changes}
}

// freeing returns an assessment in which application threads got back a share of all CPUs' time.
func freeing(share float64, changes ...compare.Change) compare.Assessment {
	return compare.Assessment{Changes: changes, FreedShare: share}
}

func mayBeSlower(changes ...compare.Change) compare.Assessment {
	return compare.Assessment{Changes: changes, MayBeSlower: true}
}

func TestHavingNoGoalCoversAllThree(t *testing.T) {
	for goal, want := range map[advice.Goal][]advice.Goal{"": {"throughput", "cpu", "pauses"}, "cpu": {"cpu"}} {
		if got := goal.Parts(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", goal, got, want)
		}
	}
}

// A gain is worth having from 5% in speed or CPU time, and from 15% in pauses.
func TestEachGoalsGainComesFromItsOwnFigures(t *testing.T) {
	for name, c := range map[string]struct {
		side compare.Assessment
		// want has the gains for throughput, CPU and pauses, and then the gain without a goal.
		want [4]float64
	}{
		"nothing is known": {assessed(), [4]float64{0, 0, 0, 0}},
		"speed gains most": {assessed(unclear(speed, 0.2), unclear(cpu, 0.1)), [4]float64{4, 2, 0, 4}},
		"CPU gains most":   {assessed(unclear(speed, -0.2), unclear(cpu, 0.1)), [4]float64{-4, 2, 0, 2}},
		"pauses gain the best of three less the worst": {
			assessed(unclear(pauseTime, 0.6), unclear(usualPause, 0.45), unclear(longPause, -0.15)),
			[4]float64{0, 0, (0.6 - 0.15) / 0.15, 3},
		},
		"all pauses gain": {
			assessed(unclear(pauseTime, 0.15), unclear(usualPause, 0.3), unclear(longPause, 0.15)),
			[4]float64{0, 0, 2, 2},
		},
		"everything loses": {
			assessed(unclear(speed, -0.2), unclear(cpu, -0.15),
				unclear(pauseTime, -0.3), unclear(usualPause, -0.15), unclear(longPause, -0.15)),
			[4]float64{-4, -3, -2, -2},
		},
	} {
		for i, goal := range []advice.Goal{advice.Throughput, advice.CPU, advice.Pauses, advice.NoGoal} {
			if got := goal.Gain(c.side); math.Abs(got-c.want[i]) > 1e-9 {
				t.Errorf("%s, for the goal %q: got %v, want %v", name, goal, got, c.want[i])
			}
		}
	}
}

func TestTimeFreedFromRefiningStandsInForASpeedThatHasNotChanged(t *testing.T) {
	for name, c := range map[string]struct {
		side     compare.Assessment
		gain     float64
		isGained bool
	}{
		"speed is a little better":    {freeing(0.3, unclear(speed, 0.09), clearly(refining, 0.1)), 0.3, true},
		"speed is a little worse":     {freeing(0.3, unclear(speed, -0.09), clearly(refining, 0.1)), 0.3, true},
		"speed is a threshold better": {freeing(0.3, unclear(speed, 0.1), clearly(refining, 0.1)), 0.1, false},
		"speed is a threshold worse":  {freeing(0.3, unclear(speed, -0.1), clearly(refining, 0.1)), -0.1, false},
		"refining is a little better": {freeing(0.3, unclear(speed, 0.02), unclear(refining, 0.09)), 0.02, false},
		"refining may be by chance":   {freeing(0.3, unclear(refining, 0.5)), 0.3, false},
		"pauses took what was freed":  {freeing(0, clearly(refining, 0.5)), 0, false},
	} {
		gain := 0.05 * advice.Throughput.Gain(c.side)
		isGained := advice.Throughput.IsGained(c.side)
		if math.Abs(gain-c.gain) > 1e-9 || isGained != c.isGained {
			t.Errorf("%s: got %v and %v, want %v and %v", name, gain, isGained, c.gain, c.isGained)
		}
	}
}

func TestASideIsProvedForTheGoalsInWhichItClearlyGains(t *testing.T) {
	const none = advice.NoGoal
	type goals = []advice.Goal
	withP99 := func(improvement float64) compare.Assessment {
		return assessed(clearly(pauseTime, 0.5), unclear(longPause, improvement))
	}
	for name, c := range map[string]struct {
		side compare.Assessment
		want goals
	}{
		"no clear change":       {assessed(unclear(speed, 0.5), unclear(cpu, 0.5), unclear(longPause, 0.5)), nil},
		"faster at a cost":      {assessed(clearly(speed, 0.1), clearly(cpu, -0.5)), goals{advice.Throughput, none}},
		"cheaper":               {assessed(clearly(cpu, 0.1)), goals{advice.CPU, none}},
		"cheaper at a cost":     {assessed(clearly(cpu, 0.5), clearly(pauseTime, -0.1)), goals{advice.CPU}},
		"cheaper, maybe slower": {mayBeSlower(clearly(cpu, 0.5)), nil},
		"a shorter median":      {assessed(clearly(usualPause, 0.1)), goals{advice.Pauses, none}},
		"a shorter p99":         {assessed(clearly(longPause, 0.1)), goals{advice.Pauses, none}},

		"a p99 that is 0.9 thresholds longer": {withP99(-0.09), goals{advice.Pauses, none}},
		"a p99 that is 1 threshold longer":    {withP99(-0.1), goals{none}},
		"a p99 that is 1.9 thresholds longer": {withP99(-0.19), goals{none}},
		"a p99 that is 2 thresholds longer":   {withP99(-0.2), nil},
	} {
		var got goals
		for _, goal := range (goals{advice.Throughput, advice.CPU, advice.Pauses, none}) {
			if goal.IsProved(c.side) {
				got = append(got, goal)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSidesAreOrderedByTheirClearChangesAndThenByWhatTheySeemToGain(t *testing.T) {
	for goal, bestFirst := range map[advice.Goal][]compare.Assessment{
		advice.Throughput: {
			assessed(clearly(speed, 0.21)),
			freeing(0.2, clearly(refining, 0.9)),
			assessed(clearly(speed, 0.19)),
			freeing(0.5, unclear(refining, 0.9)),
			assessed(unclear(speed, -0.5)),
			assessed(clearly(speed, -0.1)),
		},
		advice.CPU: {
			assessed(clearly(cpu, 0.2), clearly(speed, -0.5)),
			assessed(clearly(cpu, 0.1), clearly(pauseTime, 0.9)),
			assessed(unclear(cpu, 0.9), clearly(speed, 0.5)),
			assessed(unclear(cpu, -0.9)),
			assessed(clearly(cpu, -0.1)),
		},
		advice.Pauses: {
			assessed(clearly(pauseTime, 0.2), clearly(usualPause, 0.2), clearly(longPause, 0.2)),
			assessed(clearly(usualPause, 0.59), clearly(cpu, 0.9)),
			assessed(clearly(pauseTime, 0.9), clearly(longPause, -0.4)),
			assessed(unclear(longPause, 0.9)),
		},
		// Speed comes first. After that, 30% in one of the three figures of pauses counts as 10% in CPU time.
		advice.NoGoal: {
			assessed(clearly(speed, 0.1), clearly(cpu, -0.5)),
			assessed(clearly(cpu, 0.11), clearly(longPause, 0.3)),
			assessed(clearly(cpu, 0.2)),
			assessed(clearly(pauseTime, 0.57)),
			assessed(unclear(speed, 0.9)),
			assessed(),
		},
	} {
		for i, a := range bestFirst {
			for j, b := range bestFirst {
				got := goal.Compare(a, b)
				if (got > 0) != (i < j) || (got < 0) != (i > j) {
					t.Errorf("for the goal %q, side %d against side %d gives %d", goal, i, j, got)
				}
			}
		}
	}
}
