package compare

import (
	"maps"
	"math"
	"slices"

	"github.com/aclements/go-moremath/mathx"
	"github.com/aclements/go-moremath/stats"
)

// The two-sided levels of the tests.
const (
	significanceLevel = 0.05
	// safetyLevel rules out a loss of speed with 90% confidence.
	safetyLevel = 0.2
)

// sample is a measure's values in some runs, sorted.
type sample struct {
	values []float64
	// byRound is empty unless the runs were in rounds.
	byRound map[int]float64
	kinds   []string
	unit    string
	worse   int
}

func (s sample) median() float64 {
	return (s.values[(len(s.values)-1)/2] + s.values[len(s.values)/2]) / 2
}

// isLike reports whether all values of both are measured one way.
func (s sample) isLike(other sample) bool {
	return len(s.kinds) < 2 && slices.Equal(s.kinds, other.kinds)
}

// pair is one figure on the base and on another side.
type pair struct {
	base, other sample
	// rounds are those that both have run in. Their other runs are left out.
	rounds []int
}

func newPair(base, other sample) pair {
	p := pair{base: base, other: other}
	if len(base.byRound) == 0 || len(other.byRound) == 0 {
		return p
	}
	p.base.values, p.other.values = nil, nil
	for _, round := range slices.Sorted(maps.Keys(other.byRound)) {
		if v, ok := base.byRound[round]; ok {
			p.rounds, p.base.values, p.other.values = append(p.rounds, round), append(p.base.values, v), append(p.other.values, other.byRound[round])
		}
	}
	slices.Sort(p.base.values)
	slices.Sort(p.other.values)
	return p
}

// gaps has each round's difference over its sum, after an amount is added to the base. For small changes
// that is half the logarithm of their ratio, but it allows a 0, and bounds what one disturbed run can do.
func (p pair) gaps(amount float64) (gaps stats.Sample) {
	for _, round := range p.rounds {
		base, other := p.base.byRound[round]+amount, p.other.byRound[round]
		gaps.Xs = append(gaps.Xs, (other-base)/max(math.Abs(other)+math.Abs(base), math.SmallestNonzeroFloat64))
	}
	return gaps
}

// ends are the figure's typical values: for rounds geometric means, whose ratio is that of a typical round, and else medians.
func (p pair) ends() (from, to float64) {
	if p.rounds == nil || min(p.base.values[0], p.other.values[0]) <= 0 {
		return p.base.median(), p.other.median()
	}
	return stats.GeoMean(p.base.values), stats.GeoMean(p.other.values)
}

func (p pair) change() float64 {
	from, to := p.ends()
	return to - from
}

// chance is the two-sided p that the other side is the base with an amount added.
func (p pair) chance(amount float64) float64 {
	if p.rounds == nil {
		moved := slices.Clone(p.base.values)
		for i := range moved {
			moved[i] += amount
		}
		if u, err := stats.MannWhitneyUTest(moved, p.other.values, stats.LocationDiffers); err == nil {
			return min(u.P, 1)
		}
		return 1 // all values are equal
	}
	gaps := p.gaps(amount)
	if t, err := stats.OneSampleTTest(gaps, 0, stats.LocationDiffers); err == nil {
		return t.P
	}
	return 1 - math.Ceil(math.Abs(gaps.Mean())) // every round has the same gap
}

// passes reports whether the change is clearly past an amount, in the direction of a sign.
func (p pair) passes(amount, sign, level float64) bool {
	return (p.change()-amount)*sign > 0 && (p.rounds == nil || p.gaps(amount).Mean()*sign > 0) && p.chance(amount) < level
}

// gainLevel gets stricter with each round, since rounds go on while the answer is in doubt, and each is one more chance for luck.
func (p pair) gainLevel() float64 {
	if p.rounds == nil {
		return significanceLevel
	}
	return significanceLevel / float64(len(p.rounds)+1)
}

func (p pair) canBeTested() bool { return canBeSignificant(len(p.base.values), len(p.other.values)) }

// canBeSignificant reports whether even two samples that do not overlap would be:
// they are 2 of the (n+m choose n) ways to order the runs.
func canBeSignificant(n, m int) bool {
	return min(n, m) > 1 && 2/mathx.Choose(n+m, n) <= significanceLevel
}
