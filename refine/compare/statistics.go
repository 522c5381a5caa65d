package compare

import (
	"maps"
	"math"
	"slices"

	"github.com/aclements/go-moremath/mathx"
	"github.com/aclements/go-moremath/stats"

	"github.com/g1refine/g1refine/refine/internal/measure"
)

// significanceLevel is the two-sided level of a test for a change.
const significanceLevel = 0.05

// pair is one figure on the base and on another side.
//
// Runs that were made in rounds are paired, and get a paired t-test. Other runs are independent samples, and get the
// Mann-Whitney U test, which assumes nothing about their distribution.
type pair struct {
	base, side sample
	// rounds lists the rounds in which both have the figure. The samples' Values are then of those rounds alone.
	// It is nil for runs that were not made in rounds.
	rounds []int
}

func newPair(base, side sample) pair {
	p := pair{base: base, side: side}
	if len(base.byRound) == 0 || len(side.byRound) == 0 {
		return p
	}
	p.base.Values = nil
	p.side.Values = nil
	for _, round := range slices.Sorted(maps.Keys(side.byRound)) {
		if baseValue, ok := base.byRound[round]; ok {
			p.rounds = append(p.rounds, round)
			p.base.Values = append(p.base.Values, baseValue)
			p.side.Values = append(p.side.Values, side.byRound[round])
		}
	}
	slices.Sort(p.base.Values)
	slices.Sort(p.side.Values)
	return p
}

// hasOneMethod reports whether all values on both sides were measured in the same way.
func (p pair) hasOneMethod() bool {
	return len(p.base.Methods) <= 1 && slices.Equal(p.base.Methods, p.side.Methods)
}

// centers returns a central value for each of the two. For runs in rounds these are geometric means, because their
// ratio is the ratio in a typical round. For other runs, or if any value is 0, they are medians.
func (p pair) centers() (base, side float64) {
	if p.rounds == nil || min(p.base.Values[0], p.side.Values[0]) <= 0 {
		return p.base.Median(), p.side.Median()
	}
	return stats.GeoMean(p.base.Values), stats.GeoMean(p.side.Values)
}

// difference returns how much larger the figure is on the side than on the base.
func (p pair) difference() float64 {
	base, side := p.centers()
	return side - base
}

// typical returns the one value that stands for a whole sample: see [ComparedValue.Typical].
func (s sample) typical() float64 {
	if s.byRound == nil || s.Values[0] <= 0 {
		return s.Median()
	}
	return stats.GeoMean(s.Values)
}

// typicalOfSide returns the base's typical value, changed in the proportion in which the side changes it.
func (p pair) typicalOfSide(typicalOfBase float64) float64 {
	base, side := p.centers()
	if p.rounds == nil || base == 0 {
		return side
	}
	return typicalOfBase * side / base
}

// improvement returns how much better the figure is on the side, as a share of the larger of the two values.
// For runs in rounds it is the median over the rounds, which one disturbed run of the base or the side cannot move far.
func (p pair) improvement() float64 {
	between := func(base, side float64) float64 {
		if base == side {
			return 0
		}
		return p.base.worse.Sign() * (base - side) / max(math.Abs(base), math.Abs(side))
	}
	if p.rounds == nil {
		return between(p.centers())
	}
	improvements := make([]float64, len(p.rounds))
	for i, round := range p.rounds {
		improvements[i] = between(p.base.byRound[round], p.side.byRound[round])
	}
	slices.Sort(improvements)
	return measure.Median(improvements)
}

// relativeDifferences returns (s-b) / (s+b) for each round, where s is the side's value and b the base's plus offset.
// For small changes that is half of log(s/b). Unlike the logarithm it allows a 0, and it bounds the effect of one
// disturbed run.
func (p pair) relativeDifferences(offset float64) stats.Sample {
	differences := make([]float64, len(p.rounds))
	for i, round := range p.rounds {
		base := p.base.byRound[round] + offset
		side := p.side.byRound[round]
		if side != base {
			differences[i] = (side - base) / (math.Abs(side) + math.Abs(base))
		}
	}
	return stats.Sample{Xs: differences}
}

// pValue returns the two-sided p-value of the hypothesis "side = base + offset".
func (p pair) pValue(offset float64) float64 {
	if p.rounds == nil {
		return p.mannWhitney(offset)
	}
	differences := p.relativeDifferences(offset)
	test, err := stats.OneSampleTTest(differences, 0, stats.LocationDiffers)
	if err == nil {
		return test.P
	}
	// The test is undefined if every round has the same difference. Any difference but 0 is then certain.
	if differences.Mean() == 0 {
		return 1
	}
	return 0
}

// mannWhitney returns twice the smaller of the test's two one-sided p-values. The library's own two-sided test assumes
// that U is distributed symmetrically, which it is not if the samples differ in size and some values are equal.
func (p pair) mannWhitney(offset float64) float64 {
	shifted := make([]float64, len(p.base.Values))
	for i, value := range p.base.Values {
		shifted[i] = value + offset
	}
	return min(1, 2*pValueOfLess(shifted, p.side.Values), 2*pValueOfLess(p.side.Values, shifted))
}

// pValueOfLess returns the Mann-Whitney U test's one-sided p-value for "the values of a tend to be less than b's".
func pValueOfLess(a, b []float64) float64 {
	test, err := stats.MannWhitneyUTest(a, b, stats.LocationLess)
	if err != nil {
		return 1 // All the values are equal.
	}
	return test.P
}

// isClearlyBeyond reports whether the side lies beyond base + offset in the direction of a sign, by a test at a level.
func (p pair) isClearlyBeyond(offset, sign, level float64) bool {
	if (p.difference()-offset)*sign <= 0 {
		return false
	}
	if p.rounds != nil && p.relativeDifferences(offset).Mean()*sign <= 0 {
		return false
	}
	return p.pValue(offset) < level
}

// canBeTested reports whether there are enough runs for any outcome to be significant.
func (p pair) canBeTested() bool { return canBeSignificant(len(p.base.Values), len(p.side.Values)) }

// canBeSignificant reports whether two samples of these sizes would differ significantly if they did not overlap at
// all. That happens in 2 of the (n+m choose n) ways to order their values: for 4 and 4, in 2 of 70.
// A t-test of paired runs could pass with fewer, but it is held to the same minimum.
func canBeSignificant(n, m int) bool {
	return min(n, m) > 1 && 2/mathx.Choose(n+m, n) <= significanceLevel
}
