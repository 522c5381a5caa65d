package calc

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPercentilesAreWithinOnePercentOfNearestRank(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		var halves [2]Histogram
		samples := make([]float64, 1+random.IntN(500))
		for i := range samples {
			samples[i] = math.Exp(random.Float64()*18 - 4) // 0.02 to a million
			halves[random.IntN(2)].Add(samples[i])
		}
		h := &halves[0]
		h.Merge(&halves[1])
		slices.Sort(samples)
		if low, high := h.Range(); low != samples[0] || high != samples[len(samples)-1] {
			t.Fatalf("the range is %v to %v", low, high)
		}
		for _, percent := range []int{50, 90, 99} {
			want := samples[int(math.Ceil(float64(percent*len(samples))/100))-1]
			if got := h.Percentile(uint64(percent)); math.Abs(got/want-1) > 0.01 || !slices.Contains(samples, got) {
				t.Fatalf("p%d of %d samples is %v, want %v", percent, len(samples), got, want)
			}
		}
	}
}
