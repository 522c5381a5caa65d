package html

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

func pageOf(t *testing.T, name, log string) string {
	t.Helper()
	a := refine.NewAnalyzer(refine.Options{Timelines: 1, WorstPauses: 10})
	if err := a.Read(t.Context(), name, strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := Write(&page, a.Result(), Options{}); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// Noise in every bucket of every series makes the largest page there can be.
func TestAPageStaysUnderTwoMegabytes(t *testing.T) {
	for _, workers := range []int{8, 16, 32, 4096} {
		random := rand.New(rand.NewPCG(11, uint64(workers)))
		var log strings.Builder
		for i := range 12_000 {
			ms := 2e9 + i*228_000 // a month, in 1,500 pauses and nearly 640 buckets
			at := func(offset int) string { return fmt.Sprintf("[%d.%03ds] ", (ms+offset)/1000, (ms+offset)%1000) }
			id, n := random.IntN(workers), random.IntN(1e6)
			fmt.Fprintf(&log, "%sActivated worker %d, current: %d\n", at(0), id, n)
			fmt.Fprintf(
				&log,
				"%sDeactivated worker %d, cards: 1, refined %d, rate %d.00c/ms\n",
				at(9000),
				id,
				n*random.IntN(2),
				1+random.IntN(2000),
			)
			if i%8 == 0 {
				fmt.Fprintf(
					&log,
					"%sConcurrent refinement: wanted %d, cards: %d, predicted: %[3]d, time: %[3]d.00ms\n",
					at(9000),
					id,
					n,
				)
				fmt.Fprintf(
					&log,
					"%sSampled by g1refine: thread 7 cpu %d.000ms wait %[2]d.000ms name G1 Refine#0\n",
					at(9000),
					i*1e5+n/2,
				)
				fmt.Fprintf(
					&log,
					"%sSampled by g1refine: process cpu %d.000ms, pause threads cpu %[2]d.000ms wait 0.000ms, throttled 0.000ms, cpus 2.00\n",
					at(9000),
					i*2e5+n,
				)
				gc := fmt.Sprintf("%sGC(%d) ", at(15_000), i/8)
				fmt.Fprintf(&log, "%sMutator refinement: 1.00ms, refined: %d, precleaned: 0, dirtied: %d\n", gc, n/3, n)
				fmt.Fprintf(&log, "%sConcurrent refinement: 9.00ms, refined: %d, precleaned: 0, dirtied: 0\n", gc, n/2)
				fmt.Fprintf(
					&log,
					"%sGC refinement: goal: 9 + 0 / 2.00ms, actual: %d / %d.00ms,\n%[1]sNew pending cards target: %[2]d\n",
					gc,
					n,
					n%5,
				)
				fmt.Fprintf(
					&log,
					"%sPause %s 9M->1M(9M) %d.000ms\n",
					gc,
					[]string{"Young", "Mixed", "Initial Mark"}[n%3],
					n%9000,
				)
			}
		}
		page := pageOf(t, "gc.log", log.String())
		t.Logf("%d workers: %d bytes", workers, len(page))
		if len(page) >= 2e6 || strings.Count(page, "<figure") != 14 || strings.Contains(page, "http:") {
			t.Errorf("%d workers: %d bytes, with %d charts", workers, len(page), strings.Count(page, "<figure"))
		}
	}
}

func TestAFilesNameStaysText(t *testing.T) {
	page := pageOf(
		t,
		"</script><script>x()",
		"[1.000s] Activated worker 0, current: 9\n[1.100s] Deactivated worker 0, cards: 1, refined 100, rate 1.00c/ms\n",
	)
	if strings.Contains(page, "<script>x") {
		t.Error("a file's name is markup")
	}
}

// The bundle is one scope, in which a second function of one name would replace the first.
func TestTheScriptsNamesDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^(?:export )?(?:function|class|const) (\w+)`).FindAllStringSubmatch(readEmbedded("script/*.js"), -1) {
		if seen[match[1]] {
			t.Error("declared twice:", match[1])
		}
		seen[match[1]] = true
	}
	if !seen["main"] || strings.Contains(bundledScript(), "import ") {
		t.Error("the bundle lacks main, or still imports")
	}
}

func FuzzPage(f *testing.F) {
	f.Add(
		"[1.000s] Deactivated worker 4095, cards: 18446744073709551614, refined 18446744073709551614, rate 0.000000001c/ms\n",
	)
	f.Add(
		"[0.000s] Updated Refinement Zones: green: 0, yellow: 0, red: 0\n[999999999.000s] GC(1) Pause Remark 0M->0M(0M) 99999999999999.000ms\n",
	)
	f.Add(
		"[9.000s] GC(7) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 0.000ms\n[8.999s] GC(8) Pause Full 9M->1M(9M) 9999.000ms\n",
	)
	f.Add(
		"[1.000s] Concurrent refinement: wanted 1, cards: 0, predicted: 0, time: -nanms\n[1.000s] GC(0) Pause Young 9M->1M(9M) 1.000ms\n" +
			"[1.000s] Sampled by g1refine: process cpu 9.000ms, pause threads cpu 0.000ms wait nanms, throttled nanms, cpus nan\n",
	)
	f.Fuzz(func(t *testing.T, log string) {
		notANumber := regexp.MustCompile(`(style|d|data-state|data-end)="[^"]*(NaN|Inf|ZgotmplZ)`)
		if found := notANumber.FindString(pageOf(t, "gc.log", log)); found != "" {
			t.Error(found)
		}
	})
}
