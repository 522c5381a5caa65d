package refine

import "github.com/g1refine/g1refine/refine/units"

// Each function here says what a rule lacks, and what logging would supply it.

// lacksLength asks for enough of a run after start-up. Long intervals make up for few.
func (c *casefile) lacksLength(collections float64) string {
	enough := collections >= 3 || collections >= 1 && c.pauses.count >= startupPauses
	if enough && (c.steady.seconds >= 1 || !c.hasStart) {
		return ""
	}
	return "too little after start-up (" + units.Plural(collections, "collection") + "); log at least a second and three collections"
}

const needsClock = "the log has no clock; add the uptimenanos decorator"

func lacksStats(c *casefile) string {
	switch last := c.out.Releases.Last; {
	case c.stats.mutator.lines > 0:
		return c.lacksLength(c.steady.withStats)
	case last != nil && *last < 15:
		return "before JDK 15 only the gc+remset=trace summary shows it, which is not read"
	default:
		return "no stats lines; log gc+refine+stats=debug"
	}
}

func lacksBudget(c *casefile) string {
	if c.pauses.budgets == 0 {
		return "no lines with card cost and budget; log gc+ergo+refine=trace"
	}
	return c.lacksLength(c.steady.withBudget)
}

func lacksAim(c *casefile) string {
	if _, isDisabled := c.disabledBy(); isDisabled {
		return "refinement is switched off, so there are no workers"
	}
	switch {
	case !c.header.refinementWorkers.known && c.out.Design != DesignZones:
		return "the number of workers is not logged; log gc+init"
	case !c.header.refinementWorkers.known && c.workers.seen == 0:
		return "no worker lines; log gc+refine=trace"
	case !c.controller.hasZones && c.controller.target.count == 0:
		return "no target or zones; log gc+ergo+refine=trace"
	}
	return c.lacksLength(c.steady.withAim)
}

func lacksCPUs(c *casefile) string {
	switch last := c.out.Releases.Last; {
	case c.header.cpus.value == 0 && last != nil && *last < 15:
		return "before JDK 15 the number of CPUs is not logged; g1refine record --pid fetches it"
	case c.header.cpus.value == 0:
		return "the number of CPUs is not logged; log gc+init"
	case !c.hasStart:
		return needsClock
	case c.stats.concurrent.lines > 0:
		return c.lacksLength(c.steady.withStats)
	}
	return lacksTimedSpans(c)
}

func lacksGCMade(c *casefile) string {
	if last := c.out.Releases.Last; last != nil && *last < 15 {
		return "before JDK 15 the application's dirtied cards are not logged"
	}
	if !c.stats.gcMade.known {
		return "no stats and controller lines; log gc+refine*=trace"
	}
	return c.lacksLength(c.steady.withGCMade)
}

func lacksTimedSpans(c *casefile) string {
	switch {
	case c.workers.seen == 0:
		return "no worker lines; if workers ran, log gc+refine=trace"
	case !c.hasStart:
		return needsClock
	case c.steady.seconds < 1:
		return "under a second after start-up; log a longer run"
	}
	return ""
}

func lacksCompany(c *casefile) string {
	if c.out.Design != DesignSweeps {
		if reason := lacksTimedSpans(c); reason != "" {
			return reason
		}
	}
	if _, _, ok := c.steady.companyExtremes(); !ok {
		return "too little work both with few and with more workers running; log gc+refine*=trace under load"
	}
	return ""
}

func lacksSweeps(c *casefile) string {
	if c.sweeps.count == 0 && c.controller.wanted.count == 0 {
		return "no sweep lines; log gc+refine=debug"
	}
	if c.collection.ended == 0 {
		return "no pauses; log gc"
	}
	return c.lacksLength(c.steady.collections)
}

func lacksSweepTimes(c *casefile) string {
	switch {
	case c.stats.concurrent.lines == 0 || c.sweeps.count == 0 && c.controller.wanted.count == 0:
		return "no sweep lines with their stats; log gc+refine*=debug"
	case !c.hasStart:
		return needsClock
	}
	return c.lacksLength(c.steady.withStats)
}

func lacksSwitch(c *casefile) string {
	if _, isDisabled := c.disabledBy(); isDisabled || c.isEnabled() {
		return ""
	}
	return "nothing shows whether there are workers; log gc+init"
}

func lacksGCTag(c *casefile) string {
	if c.failures.count == 0 && c.pauses.count == 0 && !c.header.opened {
		return "lines tagged gc are not logged; log gc"
	}
	return ""
}

func lacksTrend(c *casefile) string {
	if !c.hasStart {
		return needsClock
	}
	if len(c.diagnosis.trend.points()) < 2*minTrendPoints {
		return "too little timed work after start-up; log gc+refine*=trace for longer"
	}
	return ""
}
