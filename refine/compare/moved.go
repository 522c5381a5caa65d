package compare

import (
	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
)

// Ranked has moved to package rank.
type Ranked = rank.Run

// Rank has moved to package rank.
func Rank(runs []*result.Run) []Ranked { return rank.Runs(runs) }
