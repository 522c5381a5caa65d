package html

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

// Noise in every bucket of every series makes the largest page there can be.
func TestAPageStaysUnderTwoMegabytes(t *testing.T) {
	for _, workers := range []int{8, 16, 32, 640, 4096} {
		random := rand.New(rand.NewPCG(11, uint64(workers)))
		var log strings.Builder
		for i := range 16_000 {
			ms := i * 42
			at := func(offset int) string { return fmt.Sprintf("[%d.%03ds] ", (ms+offset)/1000, (ms+offset)%1000) }
			id, n := random.IntN(workers), random.IntN(1e6)
			fmt.Fprintf(&log, "%sActivated worker %d, current: %d\n", at(0), id, n)
			fmt.Fprintf(&log, "%sDeactivated worker %d, cards: 1, refined %d, rate %d.00c/ms\n", at(9), id, n*random.IntN(2), 1+random.IntN(2000))
			if i%8 == 0 {
				gc := fmt.Sprintf("%sGC(%d) ", at(15), i/8)
				fmt.Fprintf(&log, "%sMutator refinement: 1.00ms, refined: %d, precleaned: 0, dirtied: %d\n", gc, n/3, n)
				fmt.Fprintf(&log, "%sConcurrent refinement: 9.00ms, refined: %d, precleaned: 0, dirtied: 0\n", gc, n/2)
				fmt.Fprintf(&log, "%sGC refinement: goal: 9 + 0 / 2.00ms, actual: %d / %d.00ms,\n%[1]sNew pending cards target: %[2]d\n", gc, n, n%5)
				fmt.Fprintf(&log, "%sPause %s 9M->1M(9M) %d.000ms\n", gc, []string{"Young", "Mixed", "Initial Mark"}[n%3], n%7)
			}
		}
		a := refine.NewAnalyzer(refine.Options{Timelines: 1})
		if err := a.Read(t.Context(), "gc.log", strings.NewReader(log.String())); err != nil {
			t.Fatal(err)
		}
		var page strings.Builder
		if err := Page(&page, a.Result(), ""); err != nil {
			t.Fatal(err)
		}
		t.Logf("%d workers: %d bytes", workers, page.Len())
		if page.Len() >= 2e6 || strings.Count(page.String(), "<svg") < 7 || strings.Contains(page.String(), "http:") {
			t.Errorf("%d workers: %d bytes, %d charts", workers, page.Len(), strings.Count(page.String(), "<svg"))
		}
	}
}
