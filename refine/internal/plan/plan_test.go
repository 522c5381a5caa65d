package plan

import (
	"fmt"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// planFor returns the steps for findings named a, b and so on, as "id [flags] [findings]".
// The JVM has 2 workers on 8 CPUs.
func planFor(severity result.Severity, levers ...[]*Lever) (steps []string) {
	run := &result.Run{Config: result.Config{RefinementWorkers: new(uint64(2)), CPUs: new(uint64(8))}}
	var wishes []Wish
	for i := range levers {
		run.Findings = append(run.Findings, result.Finding{ID: string(rune('a' + i)), Severity: severity})
		wishes = append(wishes, Wish{levers[i], &periods.Tally{}})
	}
	Make(run, &record.Facts{}, false, wishes)
	for _, step := range run.Plan {
		steps = append(steps, fmt.Sprint(step.ID, " ", step.Flags, step.FindingIDs))
	}
	return steps
}

func TestOnePlanForAllFindings(t *testing.T) {
	const addWorkers = "add-workers [-XX:G1ConcRefinementThreads=4]"
	for _, c := range []struct {
		name      string
		got, want []string
	}{
		{
			"a step comes once, and a flag before hardware",
			planFor(result.SeverityWarning, []*Lever{MoreCPU, AddWorkers}, []*Lever{AddWorkers}), []string{addWorkers + " [a b]", "more-cpu [] [a]"},
		},
		{
			"the first finding has the knob",
			planFor(result.SeverityWarning, []*Lever{AddWorkers}, []*Lever{EnableWorkers}), []string{addWorkers + " [a]"},
		},
		{
			"a last resort is only for a finding with no other step",
			planFor(result.SeverityWarning, []*Lever{AddWorkers, WriteLess}, []*Lever{WriteLess}), []string{addWorkers + " [a]", "write-less [] [b]"},
		},
		{"a finding that raises no alarm changes nothing", planFor(result.SeverityInfo, []*Lever{AddWorkers}), nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
