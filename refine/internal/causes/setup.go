package causes

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// Disabled means that there are no workers.
var Disabled = &Cause{
	ID: "refinement-disabled", Brief: "refinement is switched off",
	Holds:    func(iv *record.Interval) bool { return iv.Collection.IsDisabled },
	Evidence: func(*record.Interval) string { return "no worker refined any of them" },
}

// NoTargetYet means that the controller, which refines nothing until a pause has shown what cards cost, had seen none.
var NoTargetYet = &Cause{
	ID: "no-target-yet", Brief: "the controller had no target yet",
	Holds: func(iv *record.Interval) bool { return iv.Collection.LacksTarget && !iv.Collection.IsDisabled },
	Evidence: func(iv *record.Interval) string {
		return "nothing is refined until it has one, and the pause found " + units.Plural(iv.Collection.Found.Value, "card")
	},
}

// BudgetZero means that no refining could have met the budget.
var BudgetZero = &Cause{
	ID: "budget-zero", Brief: "the budget is 0",
	Holds: func(iv *record.Interval) bool { return iv.Collection.BudgetMs == num.Known(0.0) },
	Evidence: func(iv *record.Interval) string {
		return "any card is over it, and these cost " + units.Millis(iv.Collection.CostMs.Value)
	},
}
