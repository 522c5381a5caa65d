package rules

import (
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

var obsoleteFlag = &Rule{
	ID:        "obsolete-flag",
	Threshold: "the JVM warned that it ignores a refinement flag",
	Why:       "The warning is on the JVM's console, so only a log kept from there has it. The flag does nothing, and stops a later JDK from starting.",
	needs:     func(*pass) string { return "" },
	explain:   explainObsoleteFlags,
}

func explainObsoleteFlags(p *pass, _ *periods.Tally) *finding {
	flags := plan.ObsoleteFlags(p.IgnoredFlags)
	if len(flags) == 0 {
		return nil
	}
	f := &finding{levers: []*plan.Lever{plan.ReplaceFlags}}
	f.Severity, f.Title = result.SeverityInfo, "The JVM ignores "+units.List(flags)
	f.Explanation = "Refinement no longer works the way that these flags tuned it."
	f.note("the JVM warned of %s as it started", units.Plural(len(flags), "flag"))
	return f
}
