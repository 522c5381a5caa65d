package refine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// A worker has ten spans a second for two hours, and is nine times as busy from 4,321 s on.
func TestALongRunHasEverySpanWhereAPeriodBegins(t *testing.T) {
	const step = 4321
	var log strings.Builder
	for tenth := range 72_000 {
		s, cards := float64(tenth)/10, 5000
		if s >= step {
			cards = 45_000
		}
		fmt.Fprintf(&log, "[%.3fs] Activated worker 0, current: 9\n", s)
		fmt.Fprintf(&log, "[%.3fs] Deactivated worker 0, cards: 1, refined %d, rate 500.00c/ms\n", s+float64(cards)/500_000, cards)
	}
	run := onlyRun(t, analyzeWith(t, log.String(), refine.Options{Timelines: 1}))
	i := slices.IndexFunc(run.Timeline.Details, func(d result.Detail) bool { return d.FromS <= step && step < d.ToS })
	if len(run.Periods) != 2 || i < 0 {
		t.Fatalf("%d periods and %d details, none at the step", len(run.Periods), len(run.Timeline.Details))
	}
	if d := run.Timeline.Details[i]; float64(len(d.Spans)) < 10*(d.ToS-d.FromS)-1 {
		t.Errorf("%d spans from %v s to %v s", len(d.Spans), d.FromS, d.ToS)
	}
}
