package causes

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Disabled means that there are no workers.
var Disabled = &Cause{
	ID:    "refinement-disabled",
	Holds: func(iv *record.Interval) bool { return iv.Collection.IsDisabled },
}

// NoTargetYet means that the controller, which refines nothing until a pause has shown what cards cost, had seen none.
var NoTargetYet = &Cause{
	ID:    "no-target-yet",
	Holds: func(iv *record.Interval) bool { return iv.Collection.LacksTarget && !iv.Collection.IsDisabled },
}

// BudgetZero means that no refining could have met the budget.
var BudgetZero = &Cause{
	ID:    "budget-zero",
	Holds: func(iv *record.Interval) bool { return iv.Collection.BudgetMs == num.Known(0.0) },
}
