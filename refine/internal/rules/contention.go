package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	contentionRatio    = 0.6
	minContentionSpans = 5
	minContentionMs    = 100
)

var contention = &Rule{
	ID:        "contention",
	Threshold: fmt.Sprintf("a worker's rate in company is at most %s of its rate with the fewest others, over at least %d spans and %d ms each way", units.Percent(contentionRatio), minContentionSpans, minContentionMs),
	Why:       "Well past the spread of identical runs. Small spans and nearly clean sweeps are left out. A warning if the crowd does no more than the few.",
	lacks:     lacksConcurrency, weigh: weighConcurrency, holds: isContended, explain: explainContention,
}

func lacksConcurrency(p *pass) string {
	if p.run.Design != result.DesignSweeps {
		if reason := lacksTimedSpans(p); reason != "" {
			return reason
		}
	}
	if _, _, ok := p.steady.concurrencyExtremes(); !ok {
		return "too little work both with few and with more workers running; log gc+refine*=trace under load"
	}
	return ""
}

// concurrencyExtremes returns the classes with the fewest and the most workers that have enough work to compare.
func (t *tally) concurrencyExtremes() (few, many record.ConcurrencyClass, ok bool) {
	classes := 0
	for _, class := range &t.ByConcurrency {
		if class.Spans >= minContentionSpans && class.Ms >= minContentionMs {
			if classes++; classes == 1 {
				few = class
			}
			many = class
		}
	}
	return few, many, classes >= 2
}

func weighConcurrency(t *tally) float64 {
	var ms float64
	for _, class := range t.ByConcurrency[1:] {
		ms += class.Ms
	}
	return ms
}

func isContended(t *tally, _ uint64) bool {
	few, many, ok := t.concurrencyExtremes()
	return ok && many.Rate() <= contentionRatio*few.Rate()
}

func explainContention(p *pass, t *tally) *result.Finding {
	few, many, _ := t.concurrencyExtremes()
	fewWorkers, manyWorkers := few.SumOfWorkers/few.Spans, many.SumOfWorkers/many.Spans
	f := &result.Finding{
		Severity: result.SeverityInfo,
		Title:    "A worker's rate falls to " + units.Percent(many.Rate()/few.Rate()) + " when more of them run",
		Explanation: "Workers wait for CPUs or for memory, and the rate is measured in elapsed time. " +
			"More threads would add little.",
		Evidence: []string{fmt.Sprintf("%s cards/ms each with about %s running, but %s with about %s",
			units.Count(few.Rate()), units.Number(fewWorkers), units.Count(many.Rate()), units.Number(manyWorkers))},
		Remedies: remedies(p.fewerThreads()),
	}
	// It harms only if the crowd does no more than the few, and runs for long.
	if many.Rate()*manyWorkers <= few.Rate()*fewWorkers && many.Ms >= materialTime*t.seconds*1000*manyWorkers {
		f.Severity = result.SeverityWarning
	}
	return f
}
