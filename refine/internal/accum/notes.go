package accum

import (
	"fmt"
	"math"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

type clauses []string

func (c *clauses) add(applies bool, text string) {
	if applies {
		*c = append(*c, text)
	}
}

// Annotate says what in a finished run is estimated or missing, and reports whether more logging would help.
func (r *Run) Annotate(out *result.Run) (lacksLines bool) {
	var missing clauses
	out.Notes = []string{}
	note, lacks := (*clauses)(&out.Notes).add, missing.add
	noRows := "No worker rows: "
	if out.CPU != nil {
		noRows = "No cards or rate by worker: "
	}
	isDisabled := !r.hasWorkers() && r.disabledBy() != ""
	workersIdle := out.Stats != nil && out.Stats.Concurrent != nil && out.Stats.Concurrent.RefinedCards == 0

	switch {
	case !r.header.hasRefinement && !r.isRecorded():
		return true
	case out.Design == result.DesignSweeps:
		note(true, noRows+"from JDK 26 a pool sweeps the card table, and no line names a worker.")
		lacks(r.sweeps.count == 0 && r.sweeps.cycles+r.sweeps.reports > 0, "what each sweep did")
	case r.workers.seen > 0:
		note(len(out.Workers) == 0, "No worker rows: none of the workers asked for is in the log.")
	case isDisabled:
		note(true, noRows+"concurrent refinement is switched off.")
	case r.isRecorded() && !r.stats.hasLines():
		note(true, noRows+"no worker ran while the JVM was recorded.")
	case workersIdle:
		note(true, noRows+"the JVM's totals show that no worker refined a card.")
	case out.Design == result.DesignZones && !r.stats.hasLines():
		note(true, noRows+"no worker started, or gc+refine was not logged at debug level.")
	default:
		note(true, noRows+"the log has no per-worker lines (gc+refine at trace level on JDK 20 to 25, debug before).")
		lacks(true, "per-worker lines")
	}
	note(len(r.Workers) > 0 && r.workers.seen > 0,
		"The total covers the chosen workers; the JVM's own totals and the verdict cover all.")
	if len(out.Notes) > 0 {
		out.WorkersNote = out.Notes[0]
	}
	note(out.Total.CardsEstimated, "JDK 9 to 13 log buffers; cards are buffers x "+units.Count(r.header.cardsPerBuffer())+", an upper estimate.")

	if rate := out.Total.Rate; rate != nil && rate.Basis == result.BasisEstimated {
		note(out.Pauses != nil, "Rates are estimated, as this JDK logs none: cards over active time, less the pauses inside.")
		note(out.Pauses == nil, "Rates are estimated, as this JDK logs none, and may be far too low: "+
			"without pause lines, pauses count as active time.")
		note(rate.P50 == nil, "No percentiles: most spans are too short for a millisecond clock.")
		lacks(rate.P50 == nil, "times finer than a millisecond")
	}
	difference := r.explainTotals()
	note(difference != "", difference)
	note(out.Cost.StoppedShareAtMost != nil && out.Verdict == result.VerdictAttention, "What remembered cards cost pauses shows only with gc+phases=debug.")
	note(out.Gaps > 0, "Lines are missing in "+units.Plural(float64(out.Gaps), "place")+", so totals are lower bounds.")
	note(out.Build != nil && *out.Build != "release", "This is a debug build: its rates are not comparable with a release build's.")

	// A run that ended before its first collection lacks these lines whatever its logging.
	collected := out.Pauses != nil || r.collection.endedCount > 0 || !r.header.hasStart && !r.isRecorded()
	from15 := out.Releases.Last == nil || *out.Releases.Last >= 15
	lacks(out.StartS == nil, "times")
	lacks(collected && !r.stats.hasLines() && out.Releases.First >= 15, "the JVM's totals")
	lacks(collected && !r.stats.hasLines() && from15 && out.Releases.First < 15, "the JVM's totals (from JDK 15)")
	lacks(collected && (out.CardCost == nil || out.CardCost.BudgetMs == nil) && r.controller.costsWithoutTarget == 0,
		"the budget for pending cards")
	lacks(collected && out.Pauses == nil, "pauses")
	lacks(out.Cost.StoppedShareAtMost != nil && out.Verdict == result.VerdictUnknown, "the pauses' phases")
	lacks(r.header.hasStart && out.JDK == nil && from15 && out.Releases.First >= 15, "the JVM's version and CPUs")
	note(len(missing) > 0, "Not logged: "+units.List(missing)+".")
	out.NotLogged = missing
	return len(missing) > 0
}

// explainTotals says why the workers' cards and the JVM's own total for them are far apart, if they are.
func (r *Run) explainTotals() string {
	const material, minCards = 0.1, 1000
	spans, totals := float64(r.workers.cards), float64(r.stats.concurrent.cards)
	apart := math.Abs(spans - totals)
	if r.workers.seen == 0 || r.stats.concurrent.lines == 0 || apart < max(minCards, material*max(spans, totals)) {
		return ""
	}
	lead := fmt.Sprintf("The workers' lines have %s cards and the JVM's totals %s", units.Count(spans), units.Count(totals))
	var reasons clauses
	late := float64(r.workers.cards - r.workers.cardsAtCollection)
	lateCards := units.Count(late)
	if late > (1+material)*apart {
		lateCards += ", some refined before it"
	}
	reasons.add(spans > totals && late >= material*apart, "it prints those only in young and mixed pauses, and spans that ended after the last one have "+lateCards)
	reasons.add(spans > totals+late+material*apart && r.pauses.byKind[logparse.PauseFull].count > 0, "a Full GC resets them without printing them")
	reasons.add(spans < totals && r.workers.running > 0, "a span's cards are logged as it ends, and some never did")
	reasons.add(spans < totals && !r.isFromStart(), "the first totals cover time before the first line read")
	reasons.add(r.gaps > 0, "lines are missing")
	if reasons == nil {
		return lead + "; the log does not show why."
	}
	return lead + ": " + strings.Join(reasons, "; ") + "."
}
