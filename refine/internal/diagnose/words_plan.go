package diagnose

import (
	"fmt"
	"strings"

	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// This file has every sentence of the plan. The trade-offs of the tuning options are in package jvmflags.

// describeStep returns a step's text, command and trade-off.
func describeStep(s *step) result.Step {
	if s.option != nil {
		return describeOption(s)
	}
	out := result.Step{Price: result.NoPrice}
	switch a := s.in; s.id {
	case raiseThreadLimitID:
		out.Text = "Raise the limit on threads (ulimit -u, or the container's pids.max), " +
			"or leave more memory outside the heap."
	case moveYoungSizeID:
		out.Text = "Move " + a.ignoredSizeFlags() + " to the java command line, since G1 ignores it anywhere else."
	case replaceFlagsID:
		out.Text = "Remove " + units.List(a.obsoleteFlags()) + ", which a later JDK refuses to start with."
	case writeLessID:
		out = a.describeWriteLess()
	case moreCPUID:
		out.Text, out.Price = a.moreCPUSentences(), "more hardware"
	case testFlagsID:
		out.Text = "Test the flags above before you keep them, since a log cannot show whether they will help. " +
			"COMMAND is whatever runs your application under load. Without --try, tune searches other flags too."
		if s.tries == nil {
			out.Text = "Let tune search for flags that help, since this log points to none. " +
				"COMMAND is whatever runs your application under load."
		}
		out.Command = tuneCommand(s.tries...)
	case upgradeID:
		out.Text = "Move to JDK 26 or later, where application threads never refine cards."
		out.Price = "an upgrade of the JDK"
	case measureCPUID:
		out.Text = "Measure the workers' real CPU time. This log has only their elapsed time, " +
			"which includes any waiting for a CPU."
		out.Command = "g1refine record -o recording.log --pid PID --for 60s"
	}
	return out
}

func (s *situation) moreCPUSentences() string {
	const advice = "Give the JVM more CPUs, or run less beside it. "
	switch {
	case s.isThrottled():
		return fmt.Sprintf("Raise the container's CPU quota. The JVM was throttled in %s of the quota's periods.",
			units.Percent(s.throttledShare()))
	case s.arePausesStarved():
		return advice + "Its GC threads have to wait for a CPU during pauses."
	default:
		return advice + "The refinement workers cannot keep up, and there is no spare CPU for more of them."
	}
}

// tuneCommand returns the command that tests each of the given sets of flags. Flags have no quotes in them.
func tuneCommand(tries ...[]string) string {
	command := "g1refine tune -o tune-results"
	for _, flags := range tries {
		command += " --try='" + strings.Join(flags, " ") + "'"
	}
	return command + " -- COMMAND"
}

// describeWriteLess names the fields to change or, if they are not known, says how to find them.
func (a *analysis) describeWriteLess() result.Step {
	const (
		maxFields = 3
		how       = "For example, store a number in place of an object, or skip a write that changes nothing."
	)
	out := result.Step{Price: "a change to the application's code"}
	var names []string
	for i, field := range a.run.FieldsToChange() {
		if i == 0 || i < maxFields && field.Share >= minCauseShare {
			names = append(names, fmt.Sprintf("%s (%s of the cards)", fieldPhrase(field), units.Percent(field.Share)))
		}
	}
	switch {
	case names != nil:
		out.Text = "Write fewer references to " + units.List(names) + ". " + how
	case len(a.run.Stores) > 0 && a.run.ExplainedShare() < result.MinExplainedShare:
		out.Text = fmt.Sprintf("Look again, for longer and under steady load, for the fields that dirty the cards. "+
			"Those in this recording explain only %s of the cards, which is too few to act on.",
			units.Percent(a.run.ExplainedShare()))
		out.Command = "g1refine blame --pid PID --for 60s"
	default:
		out.Text = "Find the fields of your application that dirty the cards, and write to them less. " +
			"That removes the cost, where most flags only move it."
		out.Command = "g1refine blame --pid PID --for 10s"
	}
	return out
}

// describeOption returns the words for a step that is a tuning option.
func describeOption(s *step) result.Step {
	words := optionWords[s.option](s)
	out := result.Step{Price: s.option.TradeOff}
	if s.isRisky {
		out.Price += ", and many are over " + units.Millis(s.in.goalMs()) + " already"
	}
	var sentences []string
	switch {
	case s.isTestOnly:
		sentences = []string{words.setting, "Only a test can show whether " + words.alternative + " is better."}
		out.Command = tuneCommand(s.flags)
	case s.isUserSetting:
		sentences = []string{words.advice, words.setting}
	default:
		sentences = []string{words.advice}
	}
	if words.caveat != "" {
		sentences = append(sentences, words.caveat)
	}
	out.Text = strings.Join(sentences, " ")
	return out
}

// optionWording is what can be said of a tuning option.
type optionWording struct {
	// advice says what to do, and why.
	advice string
	// setting describes the trade that the user's own setting makes.
	setting string
	// alternative names the option as a noun phrase. Only advice with an opposite needs it.
	alternative string
	// caveat, if any, is said in every case.
	caveat string
}

var optionWords = map[*jvmflags.Option]func(*step) optionWording{
	jvmflags.GrowYoung: func(s *step) optionWording {
		jvm := s.in.jvm
		w := optionWording{
			advice: fmt.Sprintf("Enlarge the young generation from about %s to %s. Pauses then come less often, "+
				"and a card that is written many times between them is scanned only once.",
				units.Megabytes(jvm.YoungMB()), units.Megabytes(s.value)),
			setting: "Your flags set its present size, which keeps each pause short at the cost of more pauses.",
		}
		switch {
		case !jvm.AreRecorded() && jvm.InitialHeapMB == 0:
			w.caveat = "Remove any smaller -Xmn or -XX:MaxNewSize, and make sure that -Xms is larger than this."
		case !jvm.AreRecorded():
			w.caveat = "Remove any smaller -Xmn or -XX:MaxNewSize."
		case jvm.IsSetByUser(jvmflags.MaxNewSize):
			w.caveat = "These flags replace -Xmn, if you use that."
		}
		return w
	},
	jvmflags.TenureSooner: func(s *step) optionWording {
		w := optionWording{
			advice: "Promote surviving objects sooner. " +
				"Each pause rescans the old objects that point to survivors, until those are promoted.",
			setting: "Your present threshold lets more objects die young, at the cost of that rescanning.",
		}
		if s.value > 0 {
			w.caveat = "The flag is the number of pauses that an object must survive first, and 0 is worth trying too."
		}
		return w
	},
	jvmflags.ShrinkCards: func(*step) optionWording {
		return optionWording{
			advice:  "Make cards smaller. The same cards are scanned again and again, and a small one takes less time.",
			setting: "Your present card size keeps the card table small, at the cost of longer scans.",
		}
	},
	jvmflags.GrowRememberedSets: func(*step) optionWording {
		return optionWording{
			advice: "Give remembered sets room for every region of the heap. " +
				"They then no longer overflow, and pauses scan only the cards that matter.",
			setting: "Your present limit saves memory, at the cost of longer pauses.",
		}
	},
	jvmflags.GrowRegions: func(s *step) optionWording {
		w := optionWording{
			advice: "Use larger heap regions. With fewer regions to keep track of, remembered sets overflow less.",
			setting: "Your present region size lets G1 collect in smaller steps, " +
				"at the cost of larger remembered sets.",
		}
		if !s.in.isRegionSizeKnown() {
			w.caveat = "This assumes that you have not set a larger region size, which the log does not show."
		}
		return w
	},
	jvmflags.LowerBudget: func(s *step) optionWording {
		return optionWording{
			advice: "Make G1 refine more cards between pauses, so that pauses get shorter. " +
				"It now leaves each pause " + s.in.budgetPhrase() + ".",
			setting: "Your flags make G1 leave each pause " + s.in.budgetPhrase() + ". " +
				"That saves refinement work, at the cost of longer pauses.",
			alternative: "leaving less",
			caveat:      s.in.budgetCaveat(),
		}
	},
	jvmflags.RaiseBudget: func(s *step) optionWording {
		return optionWording{
			advice: "Let G1 leave more dirty cards to the pauses, so that there are fewer to refine. " +
				"It now leaves each pause " + s.in.budgetPhrase() + ".",
			setting: "Your flags make G1 leave each pause " + s.in.budgetPhrase() + ". " +
				"That keeps pauses short, at the cost of more refinement work.",
			alternative: "leaving more",
			caveat:      s.in.budgetCaveat(),
		}
	},
	jvmflags.StopRefining: func(*step) optionWording {
		return optionWording{
			advice: "Switch concurrent refinement off. It saves little pause time here, " +
				"since pauses have to scan many of the refined cards again.",
			setting:     "Your flags switch concurrent refinement on. That uses CPU time in order to shorten pauses.",
			alternative: "switching it off",
		}
	},
	jvmflags.EnableWorkers: func(s *step) optionWording {
		w := optionWording{
			advice:      "Let refinement workers run, so that they refine the cards in the background.",
			setting:     "Your flags allow none, which saves their CPU time but holds up the application.",
			alternative: "switching it on",
		}
		if s.isTestOnly {
			w.setting = "Your flags switch concurrent refinement off. " +
				"That saves CPU time between pauses, and leaves every dirty card for a pause to scan."
		}
		return w
	},
	jvmflags.FreeZones: func(*step) optionWording {
		return optionWording{
			setting: "Your flags fix the refinement zones, which let many dirty cards queue up before refinement " +
				"starts. That saves CPU time, at the cost of longer pauses.",
			alternative: "letting G1 adapt the zones",
			caveat:      "To keep that, remove the flags that set the zones.",
		}
	},
	jvmflags.WidenZones: func(*step) optionWording {
		return optionWording{
			advice: "Let more dirty cards queue up before refinement starts. Pauses have time to spare for them.",
			setting: "Your flags for the refinement zones make refinement start early. " +
				"That keeps pauses short, at the cost of CPU time.",
			alternative: "letting more dirty cards queue up",
			caveat:      "These flags must be removed again from JDK 20.",
		}
	},
	jvmflags.AddWorkers: func(s *step) optionWording {
		return optionWording{
			advice: fmt.Sprintf("Allow %s refinement workers in place of %s. G1 needs more than it has, "+
				"and there is CPU time for them.", units.Count(s.value), units.Count(s.in.maxWorkers())),
			setting: "Your present limit saves their CPU time, but leaves the work to pauses or application threads.",
		}
	},
}

// budgetPhrase names the present budget, as in "20 ms of dirty cards to scan".
func (s *situation) budgetPhrase() string {
	if s.budget().BudgetMs == 0 {
		return "no dirty cards at all"
	}
	return units.Millis(s.budget().MeanBudgetMs()) + " of dirty cards to scan"
}

// budgetCaveat says what a new budget assumes, or returns "" if it assumes nothing.
func (s *situation) budgetCaveat() string {
	if s.isBudgetRecorded() || !s.isGoalAssumed() {
		return ""
	}
	return "The flag is a percentage of the pause goal, and this value assumes the default goal of " +
		units.Millis(s.goalMs()) + "."
}
