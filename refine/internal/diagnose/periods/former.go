package periods

// These are former names, which go away once their last callers have moved.
type (
	Tally = Totals
	Line  = Part
)

// Former names.
const (
	Lines     = Parts
	Small     = UnderThreshold
	Uncertain = MaybeOverThreshold
	Material  = OverThreshold
)

// Limits is the former name of Thresholds.
var Limits = Thresholds

// Account is the former name of Shares.
func (s *Scale) Account(t *Totals) Shares { return s.Shares(t) }
