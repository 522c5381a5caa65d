package rules

import (
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

var threadCreationFailed = &Rule{
	ID:        "thread-creation-failed",
	Threshold: "the JVM logged the failure at least once",
	Why:       "Always critical.",
	lacks:     lacksGCTag, find: findThreadFailure,
}

func lacksGCTag(p *pass) string {
	if p.ThreadFailures.Count == 0 && p.pauses() == 0 && !p.HasStart {
		return "lines tagged gc are not logged; log gc"
	}
	return ""
}

func findThreadFailure(p *pass) *result.Finding {
	if p.ThreadFailures.Count == 0 {
		return nil
	}
	f := &result.Finding{
		Severity:    result.SeverityCritical,
		Title:       "The JVM could not start a refinement thread",
		Explanation: "The process ran out of threads or of native memory. Application threads may fail to start as well.",
		Evidence:    []string{"the JVM logged " + units.Plural(float64(p.ThreadFailures.Count), "failure")},
		Remedies: remedies(&result.Remedy{
			Text:  "Raise the limit on threads (ulimit -u, or the container's pids.max), or leave more memory outside the heap.",
			Price: "none to the application",
		}),
	}
	p.locate(f, mark{from: p.ThreadFailures.From, to: p.ThreadFailures.To, place: p.ThreadFailures.First})
	return f
}
