package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	gcMadeShare   = 0.5
	gcMadeRefined = 10_000
)

var gcMadeCards = &Rule{
	ID:        "gc-made-cards",
	Threshold: "the GC makes at least half of the cards, and at least " + units.Count(gcMadeRefined) + " are refined; a warning if that puts pauses over budget",
	Why:       "It says where the work comes from, and is no fault by itself.",
	lacks:     lacksGCMade, weigh: weighGCMade, holds: gcMakesMostCards, explain: explainGCMade,
}

func lacksGCMade(p *pass) string {
	if last := p.run.Releases.Last; last != nil && *last < 15 {
		return "before JDK 15 the application's dirtied cards are not logged"
	}
	if p.stats().GCMadeCards == nil {
		return "no stats and controller lines; log gc+refine*=trace"
	}
	return p.lacksLength(p.steady.withGCMade)
}

func weighGCMade(t *tally) float64 {
	if t.gcMade <= t.dirtied || t.concurrent.Cards+t.mutator.Cards == 0 {
		return 0
	}
	return t.gcMade
}

func gcMakesMostCards(t *tally, _ uint64) bool {
	return t.gcMade >= gcMadeShare*(t.gcMade+t.dirtied) && t.gcMade > 0 && t.concurrent.Cards+t.mutator.Cards >= gcMadeRefined
}

func explainGCMade(p *pass, t *tally) *result.Finding {
	about := "about "
	if p.run.Design == result.DesignSweeps {
		about = ""
	}
	f := &result.Finding{
		Severity: result.SeverityInfo,
		Title:    "The GC itself makes " + about + units.Percent(t.gcMade/(t.gcMade+t.dirtied)) + " of the cards",
		Explanation: "Evacuation, above all in mixed pauses, dirties cards as it moves objects. " +
			"Writing fewer references in the application would not lessen this work.",
		Evidence: []string{fmt.Sprintf("the application dirtied %s cards and pauses %s%s; %s were refined",
			units.Count(t.dirtied), about, units.Count(t.gcMade), units.Count(t.concurrent.Cards+t.mutator.Cards))},
	}
	if p.holds(overBudget) {
		f.Severity = result.SeverityWarning
		f.Evidence = append(f.Evidence, "pauses are over their card budget too")
		f.Remedies = remedies(p.growYoung(t))
	}
	return f
}
