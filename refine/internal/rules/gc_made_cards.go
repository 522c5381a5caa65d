package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	gcMadeShare   = 0.5
	gcMadeRefined = 10_000
)

var gcMadeCards = &Rule{
	ID: "gc-made-cards",
	Threshold: fmt.Sprintf("the GC makes at least %s of the cards, and at least %s are refined; a warning if they put pauses over budget",
		units.Percent(gcMadeShare), units.Count(gcMadeRefined)),
	Why:     "It says where the work comes from, and is no fault by itself.",
	needs:   needsGCMade,
	mayHide: never,
	holds: func(_ *pass, t *periods.Tally) bool {
		s := &t.Stats
		return s.GCMade > 0 && s.GCMade >= gcMadeShare*(s.GCMade+s.Dirtied) && s.Workers.Cards+s.Mutators.Cards >= gcMadeRefined
	},
	chart:   "balance",
	explain: explainGCMade,
}

func needsGCMade(p *pass) string {
	switch {
	case p.isBefore(15):
		return "before JDK 15 the application's dirtied cards are not logged"
	case p.stats().GCMadeCards == nil && p.stats().Mutator != nil && p.run.CardCost != nil:
		return "the cards that pauses found are not logged; log gc+phases=debug"
	case p.stats().GCMadeCards == nil:
		return p.needsLines("no stats and controller lines; log gc+refine*=trace")
	default:
		return p.needsCollections(p.steady.Stats.WithGCMade)
	}
}

func explainGCMade(p *pass, t *periods.Tally) *finding {
	s, about := &t.Stats, "about "
	if p.run.Design == result.DesignSweeps {
		about = ""
	}
	share := about + units.Percent(s.GCMade/(s.GCMade+s.Dirtied))
	f := &finding{harm: "the GC itself makes " + share + " of the cards", levers: []*plan.Lever{plan.GrowYoung}}
	f.Severity, f.Title = severity(p.putsOverBudget(t, causes.NoTimeBetweenPauses)), "The GC itself makes "+share+" of the cards"
	f.Explanation = "A pause dirties cards as it moves objects into the old generation. Fewer writes in the application would not lessen that part."
	f.note("the application dirtied %s cards and pauses %s%s; %s were refined",
		units.Count(s.Dirtied), about, units.Count(s.GCMade), units.Count(s.Workers.Cards+s.Mutators.Cards))
	return f
}
