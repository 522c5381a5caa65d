package refine

import "github.com/g1refine/g1refine/refine/compare"

// These are the types of package [compare], which documents their fields.
//
//nolint:revive // each is documented where it is declared
type (
	Limits           = compare.Limits
	Outcome          = compare.Outcome
	Side             = compare.Side
	Comparison       = compare.Comparison
	ComparedSide     = compare.ComparedSide
	ComparedRow      = compare.ComparedRow
	Significance     = compare.Significance
	ComparedValue    = compare.ComparedValue
	ConfigDifference = compare.ConfigDifference
	Conclusion       = compare.Conclusion
	Effect           = compare.Effect
	Score            = compare.Score
	Ranked           = compare.Ranked
)

// These are the constants of package [compare].
const (
	SignificanceChanged    = compare.SignificanceChanged
	SignificanceNoise      = compare.SignificanceNoise
	SignificanceTooFewRuns = compare.SignificanceTooFewRuns
	SignificanceUnlike     = compare.SignificanceUnlike
)

// Check is [compare.Check].
func Check(r *Result, limits Limits) []Outcome { return compare.Check(r, limits) }

// Compare is [compare.Compare].
func Compare(sides []Side) []Comparison { return compare.Compare(sides) }

// Rank is [compare.Rank].
func Rank(runs []*Run) []Ranked { return compare.Rank(runs) }
