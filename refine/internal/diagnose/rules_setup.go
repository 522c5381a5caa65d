package diagnose

import (
	"slices"

	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// These rules are about the JVM's set-up, which start-up does not excuse.

var refinementDisabled = &rule{
	id: causes.Disabled.ID, chart: "balance", lines: []line{periods.Stopped, periods.Goal, periods.Application},
	threshold: "the header, the flags or the controller's lines show that there are no workers",
	needs:     func(s *subject) lack { return unless(s.DisabledBy != "" || s.HasWorkers, lacksWorkerCount) },
	holds:     func(s *subject, _ *tally) bool { return s.DisabledBy != "" },
	describe: func(s *subject, _ *tally, f *finding) {
		f.Title, f.place, f.Evidence = "Concurrent refinement is switched off", s.DisabledAt, []string{s.DisabledBy}
		f.Explanation = "A flag switches it off: G1ConcRefinementThreads=0 or, from JDK 20, -XX:-G1UseConcRefinement."
		f.blame(causes.Disabled.ID, 1, "there are no workers, so every card is left to pauses or to application threads")
	},
}

var threadCreationFailed = &rule{
	id: "thread-creation-failed", threshold: "the JVM could not start a refinement thread; always critical",
	needs: func(s *subject) lack {
		return unless(s.ThreadFailures.Count > 0 || s.run.Pauses != nil || s.HasStart || s.IsRecorded, lacksPauses)
	},
	holds: func(s *subject, _ *tally) bool { return s.ThreadFailures.Count > 0 },
	describe: func(s *subject, _ *tally, f *finding) {
		failures := &s.ThreadFailures
		f.Severity, f.Title, f.place = result.SeverityCritical, "The JVM could not start a refinement thread", failures.First
		f.Explanation = "The process ran out of threads or of native memory. Application threads may fail to start as well."
		f.note("the JVM logged %s", units.Plural(failures.Count, "failure"))
		f.repairBy("raise-thread-limit", repair, "Raise the limit on threads (ulimit -u, or the container's pids.max), or leave more memory outside the heap.")
		if s.isTimed() {
			f.FromS, f.ToS = new(num.RoundSeconds(failures.From.Seconds())), new(num.RoundSeconds(failures.To.Seconds()))
			f.When = "first at " + units.Duration(*f.FromS)
		}
	},
}

var obsoleteFlag = &rule{
	id: "obsolete-flag", threshold: "the JVM warned on its console that it ignores a refinement flag",
	holds: func(s *subject, _ *tally) bool { return len(s.obsoleteFlags()) > 0 },
	describe: func(s *subject, _ *tally, f *finding) {
		f.Title = "The JVM ignores " + units.List(s.obsoleteFlags())
		f.Explanation = "JDK 20 replaced the zones by " + budgetFlag + ", 21 dropped the hot card cache, and 26 the card buffers."
		f.note("the JVM warned of it as it started")
		f.repairBy("replace-flags", housekeeping, "Remove "+units.List(s.obsoleteFlags())+", which a later JDK refuses to start with.")
	},
}

var refinementFlags = []string{
	"G1ConcRefinementGreenZone", "G1ConcRefinementYellowZone", "G1ConcRefinementRedZone", "G1ConcRefinementThresholdStep",
	"G1UseAdaptiveConcRefinement", "G1ConcRefinementServiceIntervalMillis", "G1ConcRSLogCacheSize", "G1ConcRSHotCardLimit", "G1UpdateBufferSize",
}

func (s *subject) obsoleteFlags() []string {
	return slices.DeleteFunc(slices.Clone(s.IgnoredFlags), func(flag string) bool { return !slices.Contains(refinementFlags, flag) })
}

var ignoredYoungSize = &rule{
	id: "ignored-young-size", threshold: "up to JDK 25, a recording shows that NewSize, MaxNewSize or NewRatio is not from the command line",
	holds: func(s *subject, _ *tally) bool { return len(s.ignoredSizes()) > 0 },
	describe: func(s *subject, _ *tally, f *finding) {
		f.Title = "G1 ignores " + units.List(s.ignoredSizes())
		f.Explanation = "Up to JDK 25 it takes the young generation's size only from the command line."
		f.repairBy("move-young-size", repair, f.Title+" from anywhere but the command line: set it there, or drop it.")
		for _, name := range s.ignoredSizes() {
			f.note("the origin of %s is %q", name, s.run.Config.FlagOrigins[name])
		}
	},
}

func (s *subject) ignoredSizes() []string { return s.run.Config.IgnoredFlags(s.run.Releases.First) }
