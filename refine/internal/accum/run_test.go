package accum

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

func accumulate(t *testing.T, next func(*record.Interval), lines ...string) *Run {
	r := &Run{Config: Config{Warnings: new(record.Warnings), Next: next}}
	_, err := logparse.Read(t.Context(), strings.NewReader(strings.Join(lines, "\n")+"\n"), logparse.Options{}, func(events []logparse.Event) error {
		r.At.Advance(&events[0])
		r.AddAll(events)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestASpanWithoutALoggedRateLeavesItsPauseOut(t *testing.T) {
	out, _ := accumulate(t, func(*record.Interval) {},
		"[1.000s][debug][gc,refine] Activated worker 0, on threshold: 9, current: 10",
		"[1.300s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 100.000ms",
		"[1.500s][debug][gc,refine] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 2000, total refined cards: 2000",
	).Finish()
	// 2,000 cards in 500 ms, less the pause's 100.
	if rate := out.Total.Rate; rate == nil || rate.Mean != 5 {
		t.Errorf("the rate is %+v", rate)
	}
}

func TestEachPauseGetsTheWorkDoneSinceTheLast(t *testing.T) {
	var work []record.Effort
	keep := func(iv *record.Interval) {
		if iv.HasPause {
			work = append(work, iv.Spans)
		}
	}
	accumulate(t, keep,
		"[1.100s][debug][gc,refine] Deactivated worker 0, off threshold: 9, cards: 8, refined 600, rate 300.00c/ms",
		"[1.200s][debug][gc,refine] Deactivated worker 1, off threshold: 9, cards: 8, refined 400, rate 100.00c/ms",
		"[1.300s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 10.000ms",
		"[1.400s][debug][gc,refine] Deactivated worker 0, off threshold: 9, cards: 8, refined 50, rate 50.00c/ms",
		"[1.500s][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 10.000ms",
	).Finish()
	if len(work) != 2 || work[0] != (record.Effort{Cards: 600 + 400, Ms: 2 + 4}) || work[1] != (record.Effort{Cards: 50, Ms: 1}) {
		t.Errorf("the work before each pause is %+v", work)
	}
}
