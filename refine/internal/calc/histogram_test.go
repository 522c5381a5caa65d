package calc

import (
	"cmp"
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

func TestWeightedPercentilesAreWithinOnePercent(t *testing.T) {
	type sample struct{ value, weight float64 }
	random := rand.New(rand.NewPCG(9, 10))
	for range 200 {
		var halves [2]Histogram
		var total float64
		samples := make([]sample, 1+random.IntN(200))
		for i := range samples {
			samples[i] = sample{math.Exp(random.Float64()*18 - 4), float64(1 + random.IntN(10_000))}
			halves[random.IntN(2)].AddWeighted(samples[i].value, samples[i].weight)
			total += samples[i].weight
		}
		h := halves[0].Clone()
		h.Merge(&halves[1])
		slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.value, b.value) })
		for _, percent := range []uint64{10, 50, 90} {
			var sum, want float64
			for _, s := range samples {
				want = s.value
				sum += s.weight
				if 100*sum >= float64(percent)*total {
					break
				}
			}
			if got := h.WeightedPercentile(percent); math.Abs(got/want-1) > 0.01 {
				t.Fatalf("p%d of %d samples is %v, want %v", percent, len(samples), got, want)
			}
		}
	}
}

func TestSamplesOutsideTheBucketsStillCount(t *testing.T) {
	var h Histogram
	for _, v := range []float64{1e300, 0, 5} {
		h.Add(v)
	}
	if low, middle, high := h.Percentile(
		1,
	), h.Percentile(
		50,
	), h.Percentile(
		99,
	); low != 0 || middle != 5 ||
		high != 1e300 {
		t.Errorf("the percentiles are %v, %v and %v", low, middle, high)
	}
}
