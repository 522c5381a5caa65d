package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/units"
)

// The rules here are about the JVM's set-up, so start-up does not excuse them.

// isEnabled reports whether anything shows that there are workers.
func (r *run) isEnabled() bool {
	return r.workers.seen > 0 || r.stats.concurrent.cards > 0 || r.sweeps.count+r.sweeps.cycles > 0 ||
		r.controller.wanted.count > 0 || r.header.refinementWorkers.value > 0 && r.header.flags["G1UseConcRefinement"] != "false"
}

// disabledBy returns what shows that refinement is off, as opposed to idle or not logged.
func (r *run) disabledBy() (evidence string, isDisabled bool) {
	h := &r.header
	switch {
	case r.isEnabled():
		return "", false
	case h.flags["G1UseConcRefinement"] == "false":
		return "the JVM runs with -XX:-G1UseConcRefinement", true
	case h.refinementWorkers.known:
		return "G1ConcRefinementThreads is 0", true
	case h.has(logparse.KindParallelWorkers) && r.continuity.bodyEvents > 0:
		return `the header names the parallel workers, but has no "Concurrent Refinement Workers" line`, true
	case r.controller.hasNoYellow:
		return "the initial zones have a minimum yellow size of 0, which means no workers", true
	case r.controller.costsWithoutTarget >= 3 && r.controller.targetLines == 0:
		return "the controller never sets a target, nor says that it leaves one unchanged", true
	}
	return "", false
}

func findDisabled(c *casefile) *Finding {
	evidence, isDisabled := c.disabledBy()
	if !isDisabled {
		return nil
	}
	f := &Finding{
		Severity: SeverityWarning,
		Title:    "Concurrent refinement is switched off",
		Explanation: "A flag turns it off, so every card is left to pauses or to application threads. " +
			"If that is for throughput, and pauses are short enough, leave it.",
		Evidence: []string{evidence},
		Remedies: c.remedies(c.enableWorkers()),
	}
	c.locate(f, mark{from: c.start, to: c.end, place: c.header.workersPlace})
	return f
}

type threadFailures struct {
	count int
	mark
}

func (t *threadFailures) add(at place, now time.Duration) {
	t.count++
	t.mark.add(mark{now, now, 1, at})
}

func findThreadFailure(c *casefile) *Finding {
	if c.failures.count == 0 {
		return nil
	}
	f := &Finding{
		Severity:    SeverityCritical,
		Title:       "The JVM could not start a refinement thread",
		Explanation: "The process ran out of threads or of native memory. Application threads may fail to start as well.",
		Evidence:    []string{"the JVM logged " + units.Plural(float64(c.failures.count), "failure")},
		Remedies: c.remedies(&Remedy{
			Text:  "Raise the limit on threads (ulimit -u, or the container's pids.max), or leave more memory outside the heap.",
			Price: "none to the application",
		}),
	}
	c.locate(f, c.failures.mark)
	return f
}
