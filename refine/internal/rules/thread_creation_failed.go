package rules

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

var threadCreationFailed = &Rule{
	ID:        "thread-creation-failed",
	Threshold: "the JVM logged the failure at least once",
	Why:       "It is always critical.",
	needs: func(p *pass) string {
		if p.ThreadFailures.Count == 0 && p.pauses() == 0 && !p.HasStart && !p.IsRecorded {
			return "lines tagged gc are not logged; log gc"
		}
		return ""
	},
	explain: explainThreadFailure,
}

func explainThreadFailure(p *pass, _ *periods.Tally) *finding {
	failures := &p.ThreadFailures
	if failures.Count == 0 {
		return nil
	}
	f := &finding{harm: "the JVM could not start a refinement thread", place: failures.First, levers: []*plan.Lever{plan.RaiseThreadLimit}}
	f.Severity, f.Title = result.SeverityCritical, "The JVM could not start a refinement thread"
	f.Explanation = "The process ran out of threads or of native memory. Application threads may fail to start as well."
	f.note("the JVM logged %s", units.Plural(failures.Count, "failure"))
	if p.isTimed() {
		f.FromS, f.ToS = new(num.RoundSeconds(failures.From.Seconds())), new(num.RoundSeconds(failures.To.Seconds()))
		f.When = "first at " + units.Duration(*f.FromS)
	}
	return f
}
