package diagnose

import (
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// DescribePause gives all that is known of the pause that ends an interval.
func DescribePause(iv *record.Interval) result.Pause {
	out := iv.PauseFigures()
	out.Causes, out.Reasons = explainPause(iv)
	return out
}
