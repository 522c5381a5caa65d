package diagnose

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/record"
)

func TestWorstKeepsWhatSortingAllWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		worst := worst{limit: 1 + random.IntN(8)}
		var all, kept []float64
		for range random.IntN(60) {
			ms := float64(random.IntN(30))
			all = append(all, ms)
			worst.add(&record.Interval{HasPause: true, Pause: record.Pause{Ms: ms}})
		}
		for _, pause := range worst.result() {
			kept = append(kept, pause.Ms)
		}
		slices.Sort(all)
		slices.Reverse(all)
		if want := all[:min(len(all), worst.limit)]; !slices.Equal(kept, want) {
			t.Fatalf("kept %v, want %v", kept, want)
		}
	}
}
