package diagnose

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// causeWords say each cause briefly, of any number of pauses, and give the evidence of an interval for which it holds.
var causeWords = map[*causes.Cause]struct {
	brief    string
	evidence func(*record.Interval) string
}{
	causes.Disabled:    {"refinement is switched off", func(*record.Interval) string { return "no worker refined any of them" }},
	causes.NoTargetYet: {"the controller had no target yet", func(*record.Interval) string { return "nothing is refined until it has one" }},
	causes.BudgetZero:  {"the budget is 0", func(*record.Interval) string { return "any card is over it" }},
	causes.Saturated: {"the workers were saturated", func(iv *record.Interval) string {
		c := &iv.Collection
		switch share := causes.UseShare(c); {
		case share >= causes.BusyShare:
			return fmt.Sprintf("the %s refined for %s of the %s before it", units.Plural(c.MaxWorkers, "worker"), units.Percent(min(1, share)), units.Millis(c.BetweenMs()))
		case c.Decisions.AllWanted > 0:
			return fmt.Sprintf("the controller wanted every worker in %s of %s", units.Count(c.Decisions.AllWanted), units.Plural(c.Decisions.Count, "decision"))
		default:
			return someWorkers(c.RunningWorkers, c.MaxWorkers) + " were refining as it began"
		}
	}},
	causes.NoTimeBetweenPauses: {"there was no time between pauses", func(iv *record.Interval) string {
		c := &iv.Collection
		return fmt.Sprintf("the last pause left about %s, and this one came %s later", units.Plural(c.GCMade.Value, "card"), units.Millis(c.BetweenMs()))
	}},
	causes.CameEarly: {"the pause came earlier than G1 predicted", func(iv *record.Interval) string {
		c, so := &iv.Collection, "did not look again in time"
		d := causes.Misled(c)
		if c.MaxWorkers == 0 || d.Wanted < c.MaxWorkers {
			so = "wanted " + someWorkers(d.Wanted, c.MaxWorkers)
		}
		return fmt.Sprintf("%s before the pause, the controller expected it in %s and %s", units.Millis(d.ActualMs), units.Millis(d.PredictedMs), so)
	}},
	causes.TargetTooHigh: {"the controller's target was too high", func(iv *record.Interval) string {
		return "the backlog was not far over that, yet cost " + units.Number(iv.Collection.PendingCardsMs.Value/iv.Collection.BudgetMs.Value) + " times the budget"
	}},
	causes.SweepUnfinished: {"an unfinished sweep held the cards up", func(iv *record.Interval) string {
		last := &iv.Collection.Decisions.Last
		return fmt.Sprintf("the sweep began %s before the pause with %s, and had not ended", units.Millis(last.ActualMs), someWorkers(last.Wanted, iv.Collection.MaxWorkers))
	}},
	causes.BacklogUnderestimated: {"the controller underestimated the backlog", func(iv *record.Interval) string {
		last := &iv.Collection.Decisions.Last
		before, _, _ := causes.SplitAtLastLook(&iv.Collection)
		return fmt.Sprintf("%s before the pause it assumed %s; at the measured rate there were about %s or more",
			units.Millis(last.ActualMs), units.Plural(last.Backlog, "card"), units.Count(before))
	}},
	causes.DirtiedTooLate: {"many cards came after the controller's last look", func(iv *record.Interval) string {
		_, after, _ := causes.SplitAtLastLook(&iv.Collection)
		return fmt.Sprintf("about %s were added in the last %s", units.Plural(after, "card"), units.Millis(iv.Collection.Decisions.Last.ActualMs))
	}},
	causes.CPUStarved: {"the pause was short of CPU", func(iv *record.Interval) string {
		return fmt.Sprintf("it got %s of CPU, of about %s possible", units.Millis(iv.Pause.CPUMs.Value), units.Millis(causes.UsableCPUMs(&iv.Pause)))
	}},
}

func causeSentence(cause *causes.Cause, iv *record.Interval) string {
	return units.Sentence(causeWords[cause].brief + ": " + causeWords[cause].evidence(iv))
}

// someWorkers leaves out how many there are if that is 0, for unknown.
func someWorkers(workers, of uint64) string {
	if of == 0 {
		return units.Plural(workers, "worker")
	}
	return units.Count(workers) + " of " + units.Plural(of, "worker")
}

// backlogText says what a collection found against what was meant, or "" if either is unknown.
func backlogText(c *record.Collection) string {
	backlog, unit, target := c.Found.Or(c.LastBacklog), "card", "a target"
	if !backlog.IsKnown || !c.Target.IsKnown {
		return ""
	}
	if c.CountsBuffers {
		unit = "buffer"
	}
	if c.HasZones {
		target = "a yellow zone"
	}
	return fmt.Sprintf("%s against %s of %s", units.Plural(backlog.Value, unit), target, units.Count(c.Target.Value))
}
