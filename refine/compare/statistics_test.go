package compare

import (
	"math"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/measure"
)

// separate returns a sample of a figure of which more is worse.
func separate(values ...float64) sample {
	return sample{Sample: measure.Sample{Values: slices.Sorted(slices.Values(values))}, worse: measure.MoreIsWorse}
}

// byRounds returns such a sample with its values in the rounds 1, 2 and so on.
func byRounds(values ...float64) sample {
	s := separate(values...)
	s.byRound = map[int]float64{}
	for i, value := range values {
		s.byRound[i+1] = value
	}
	return s
}

func areClose(got, want []float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })
}

func TestCentersAreGeometricMeansOnlyForPositiveValuesInRounds(t *testing.T) {
	// The geometric mean of 2 and 8 is 4, and that of 3 and 27 is 9. Their medians are 5 and 15.
	for name, c := range map[string]struct {
		base, side sample
		// want has the two centers, and then the two typical values.
		want []float64
	}{
		"separate runs":          {separate(2, 8), separate(3, 27), []float64{5, 15, 5, 15}},
		"rounds":                 {byRounds(2, 8), byRounds(3, 27), []float64{4, 9, 4, 9}},
		"only the base's round":  {byRounds(2, 8), separate(3, 27), []float64{5, 15, 4, 15}},
		"only the side's round":  {separate(2, 8), byRounds(3, 27), []float64{5, 15, 5, 15}},
		"a 0 in the base":        {byRounds(8, 0), byRounds(3, 27), []float64{4, 15, 4, 15}},
		"a 0 in the side":        {byRounds(2, 8), byRounds(6, 0), []float64{5, 3, 4, 4 * 3.0 / 5}},
		"a base of 0":            {byRounds(0, 0), byRounds(3, 27), []float64{0, 15, 0, 15}},
		"0 in the shared rounds": {byRounds(0, 0, 7, 7, 7), byRounds(3, 27), []float64{0, 15, 7, 15}},
		"a longer base":          {byRounds(2, 8, 32), byRounds(3, 27), []float64{4, 9, 8, 8 * 9.0 / 4}},
		"a longer side":          {byRounds(2, 8), byRounds(3, 27, 1000), []float64{4, 9, 4, 9}},
	} {
		p := newPair(c.base, c.side)
		base, side := p.centers()
		got := []float64{base, side, c.base.typical(), p.typicalOfSide(c.base.typical())}
		if !areClose(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAnImprovementIsAShareOfTheLargerValue(t *testing.T) {
	for name, c := range map[string]struct {
		base, side sample
		want       float64
	}{
		"a fall":          {separate(50), separate(40), 10.0 / 50},
		"a rise":          {separate(40), separate(50), -10.0 / 50},
		"nothing in both": {separate(0), separate(0), 0},
		"negative values": {separate(-40), separate(-50), 10.0 / 50},
		// The rounds improve by 20%, 90% and 10%.
		"the median round": {byRounds(10, 100, 50), byRounds(8, 10, 45), 0.2},
	} {
		if got := newPair(c.base, c.side).improvement(); !areClose([]float64{got}, []float64{c.want}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestARelativeDifferenceIsAgainstTheShiftedBase(t *testing.T) {
	// With the offset, the base is 8, 0, -1 and 20.
	got := newPair(byRounds(10, 2, 1, 22), byRounds(12, 0, 3, 5)).relativeDifferences(-2).Xs
	want := []float64{(12.0 - 8) / (12 + 8), 0, (3.0 + 1) / (3 + 1), (5.0 - 20) / (5 + 20)}
	if !areClose(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPValuesAreTwoSided(t *testing.T) {
	for name, c := range map[string]struct {
		base, side   sample
		offset, want float64
	}{
		"no overlap":     {separate(1, 2, 3, 4), separate(5, 6, 7, 8), 0, 2.0 / 70},
		"one pair swaps": {separate(1, 2, 3, 4), separate(5, 6, 7, 8), 1.5, 4.0 / 70},
		"all runs equal": {separate(5, 5, 5, 5), separate(5, 5, 5, 5), 0, 1},
		"equal samples":  {separate(1, 2, 3, 4), separate(1, 2, 3, 4), 0, 1},
		// The one high run is in the smaller sample in 3 of 8 cases, whichever of the two is the base.
		"ties in a small base": {separate(0, 0, 1), separate(0, 0, 0, 0, 0), 0, 2 * 3.0 / 8},
		"ties in a small side": {separate(0, 0, 0, 0, 0), separate(0, 0, 1), 0, 2 * 3.0 / 8},
		"no round moves":       {byRounds(1, 2, 3, 4), byRounds(1, 2, 3, 4), 0, 1},
		"all rounds move":      {byRounds(1, 2, 3, 4), byRounds(3, 6, 9, 12), 0, 0},
		// The differences are 0 and 0.5, so t is 1. With one degree of freedom, half of all t lie beyond ±1.
		"two rounds": {byRounds(1, 1), byRounds(1, 3), 0, 0.5},
	} {
		if got := newPair(c.base, c.side).pValue(c.offset); !areClose([]float64{got}, []float64{c.want}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestASideIsClearlyBeyondAnOffsetOnlyInItsOwnDirection(t *testing.T) {
	higher := newPair(separate(1, 2, 3, 4), separate(11, 12, 13, 14))
	// One round makes the geometric mean rise, but the mean relative difference is about (1 - 3 × 0.5) / 4.
	disturbed := newPair(byRounds(3, 3, 3, 3), byRounds(1, 1, 1, 1e6))
	// Both medians are 5, although the side's other runs are all higher.
	sameMedian := newPair(separate(1, 2, 5, 5, 5), separate(5, 5, 5, 8, 9))
	for name, c := range map[string]struct {
		p                   pair
		offset, sign, level float64
		want                bool
	}{
		"above 5":                 {higher, 5, 1, 0.03, true},
		"a level of 2 in 70":      {higher, 5, 1, 2.0 / 70, false},
		"not below 5":             {higher, 5, -1, 0.03, false},
		"below 15":                {higher, 15, -1, 0.03, true},
		"not above 15":            {higher, 15, 1, 0.03, false},
		"the rounds say it falls": {disturbed, 0, 1, 1, false},
		"the mean says it rises":  {disturbed, 0, -1, 1, false},
		"the medians are equal":   {sameMedian, 0, 1, 1, false},
	} {
		if got := c.p.isClearlyBeyond(c.offset, c.sign, c.level); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// The level of 5% needs at least 40 orderings. Sizes of 3 and 4 have 35, 3 and 5 have 56, 2 and 7 have 36,
// and 2 and 8 have 45. A single run never does.
func TestSamplesMustBeLargeEnoughToBeTested(t *testing.T) {
	for sizes, want := range map[[2]int]bool{
		{4, 4}: true, {3, 4}: false, {3, 5}: true, {2, 7}: false, {8, 2}: true, {1, 99}: false, {99, 1}: false,
	} {
		p := newPair(separate(make([]float64, sizes[0])...), separate(make([]float64, sizes[1])...))
		if got := p.canBeTested(); got != want {
			t.Errorf("%v: got %v", sizes, got)
		}
	}
}

func TestTheLevelOfAGainFallsWithEachRoundAndRival(t *testing.T) {
	inRounds := newPair(byRounds(1, 2, 3, 4, 5, 6), byRounds(1, 2, 3, 4, 5, 6))
	got := []float64{gainLevel(newPair(separate(1), separate(1)), 3), gainLevel(inRounds, 0), gainLevel(inRounds, 3)}
	if want := []float64{0.05, 0.05 / (6 + 1), 0.05 / (6 + 4)}; !areClose(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValuesOfSeveralMethodsAreNotComparedEvenIfBothSidesHaveThem(t *testing.T) {
	mixed := separate(1, 2)
	mixed.Methods = []string{"estimated", "logged"}
	if newPair(mixed, mixed).hasOneMethod() {
		t.Error("two methods pass for one")
	}
}
