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
		h := &halves[0]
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

func histogramOf(samples ...float64) *Histogram {
	var h Histogram
	for _, v := range samples {
		h.Add(v)
	}
	return &h
}

func rangeOf(h *Histogram) [2]float64 {
	smallest, largest := h.Range()
	return [2]float64{smallest, largest}
}

// Of 101 samples, p percent are 1.01 × p samples, so the nearest rank is p + 1.
func TestTheRankIsRoundedUp(t *testing.T) {
	var h Histogram
	for v := 1.0; v <= 100; v++ {
		h.Add(v)
	}
	for percent := uint64(1); percent <= 100; percent++ {
		checkEqual(t, "of 100 samples", h.Percentile(percent), float64(percent))
		checkEqual(t, "of 100 samples that weigh 1", h.WeightedPercentile(percent), float64(percent))
	}
	h.Add(101)
	checkEqual(t, "count", h.Count(), 101)
	for percent := uint64(0); percent <= 100; percent++ {
		checkEqual(t, "of 101 samples", h.Percentile(percent), float64(percent+1))
	}
}

// The median of a tiny sample and these two is the smaller of them, unless they share a bucket.
func TestTheLargestSampleOfABucketStandsForIt(t *testing.T) {
	for name, c := range map[string]struct{ smaller, larger, want float64 }{
		"within a 128th":          {128, 128.9, 128.9},
		"a 128th apart":           {128, 129, 128},
		"the first bucket":        {0x1p-20, 0x1.01p-10, 0x1.01p-10},
		"the first two buckets":   {0x1p-10, 0x1.02p-10, 0x1p-10},
		"the last two buckets":    {0x1.fcp33, 0x1.fep33, 0x1.fcp33},
		"the last bucket":         {0x1.fep33, 1e300, 1e300},
		"either side of the ends": {0, 1e300, 0},
	} {
		checkEqual(t, name, histogramOf(0, c.smaller, c.larger).Percentile(50), c.want)
		checkEqual(t, name+", larger first", histogramOf(c.larger, c.smaller, 0).Percentile(50), c.want)
		merged := histogramOf(c.larger, 0)
		merged.Merge(histogramOf(c.smaller))
		checkEqual(t, name+", merged", merged.Percentile(50), c.want)
	}
}

func TestASampleWithoutAWeightWeighs1(t *testing.T) {
	h := histogramOf(10)
	h.AddWeighted(20, 1)
	checkEqual(t, "p50", h.WeightedPercentile(50), 10)
	checkEqual(t, "p51", h.WeightedPercentile(51), 20)
	h.AddWeighted(30, 1e-6)
	checkEqual(t, "p50 of a little more", h.WeightedPercentile(50), 20)
}

func TestTheFirstRankIsExact(t *testing.T) {
	checkEqual(t, "median", histogramOf(128.5, 128).Percentile(50), 128)
}

func TestAWeightedPercentileIsAlwaysASample(t *testing.T) {
	checkEqual(t, "p0", histogramOf(129, 140).WeightedPercentile(0), 129)

	// In this order the weights add up to a little more than they do from the smallest sample up.
	var h Histogram
	h.AddWeighted(30, 0.1)
	h.AddWeighted(20, 0.2)
	h.AddWeighted(10, 0.3)
	checkEqual(t, "p100", h.WeightedPercentile(100), 30)
}

func TestMergingWithAnEmptyHistogramKeepsTheRange(t *testing.T) {
	for _, samples := range [][]float64{{5}, {5, 7}} {
		want := [2]float64{5, slices.Max(samples)}
		full := histogramOf(samples...)
		full.Merge(new(Histogram))
		checkEqual(t, "into a full one", rangeOf(full), want)
		empty := new(Histogram)
		empty.Merge(full)
		checkEqual(t, "into an empty one", rangeOf(empty), want)
	}
}

// A page of 16 buckets is an eighth of a power of two.
func TestOnlyThePagesFromTheSmallestSampleToTheLargestAreListed(t *testing.T) {
	checkEqual(t, "pages", len(histogramOf(1024, 512, 2048).pages), 2*8+1)
}

func TestAPlainPercentileIgnoresTheWeights(t *testing.T) {
	h := histogramOf(10, 20, 30)
	h.AddWeighted(5, 1000)
	checkEqual(t, "the second of four", h.Percentile(50), 10)
	checkEqual(t, "the median by weight", h.WeightedPercentile(50), 5)
}
