package rules

import "github.com/g1refine/g1refine/refine/result"

var refinementDisabled = &Rule{
	ID:        "refinement-disabled",
	Threshold: "the header, the flags or the controller's lines show that there are no workers",
	Why:       "Idle workers, or workers that are not logged, do not count.",
	lacks:     lacksSwitch, find: findDisabled,
}

func lacksSwitch(p *pass) string {
	if p.DisabledBy != "" || p.HasWorkers {
		return ""
	}
	return "nothing shows whether there are workers; log gc+init"
}

func findDisabled(p *pass) *result.Finding {
	if p.DisabledBy == "" {
		return nil
	}
	f := &result.Finding{
		Severity: result.SeverityWarning,
		Title:    "Concurrent refinement is switched off",
		Explanation: "A flag turns it off, so every card is left to pauses or to application threads. " +
			"If that is for throughput, and pauses are short enough, leave it.",
		Evidence: []string{p.DisabledBy},
		Remedies: remedies(p.enableWorkers()),
	}
	f.FromS, f.ToS, f.Path, f.Line = p.run.StartS, p.run.EndS, p.DisabledAt.Path, p.DisabledAt.Line
	return f
}
