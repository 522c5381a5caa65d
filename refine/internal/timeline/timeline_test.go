package timeline

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// feed is a builder, with all that it was given.
type feed struct {
	*Builder
	spans  []result.SpanDetail
	pauses []result.PauseDetail
}

func (f *feed) span(worker int, from, to time.Duration) {
	f.AddSpan(
		worker,
		&record.Span{
			From:    from,
			To:      to,
			IsTimed: true,
			HasWork: true,
			Work:    record.Effort{Cards: 100, Ms: 1},
			Rate:    100,
		},
	)
	f.spans = append(
		f.spans,
		result.SpanDetail{Worker: worker, FromS: from.Seconds(), ToS: to.Seconds(), Cards: 100, Rate: 100},
	)
}

func (f *feed) pause(end time.Duration, ms float64) {
	f.AddInterval(
		&record.Interval{
			HasPause: true,
			Pause:    record.Pause{Kind: logparse.PauseYoung, End: end, IsTimed: true, Ms: ms},
		},
	)
	f.pauses = append(f.pauses, result.PauseDetail{Kind: logparse.PauseYoung, ToS: end.Seconds(), Ms: ms})
}

// Spans end every 10 ms, and a few last for hundreds of others. Pauses come every second, each half a second late.
func TestDetailsHaveEverythingAroundTheWorstPauses(t *testing.T) {
	for seed, seconds := range []int{20, 60, 200, 3000} {
		random := rand.New(rand.NewPCG(17, uint64(seed)))
		f := &feed{Builder: New()}
		for i := 1; i <= 100*seconds; i++ {
			now, length := time.Duration(i)*10*time.Millisecond, 7*time.Millisecond
			if random.IntN(200) == 0 {
				length = 9 * time.Second
			}
			f.span(random.IntN(4), max(0, now-length), now)
			if i%100 == 0 {
				f.pause(now-495*time.Millisecond, 1+20*random.Float64())
			}
			if held := len(f.details.kept) + len(f.details.recent); held > 20_000 {
				t.Fatalf("%d events are held", held)
			}
		}
		longestFirst := func(a, b result.PauseDetail) int { return cmp.Compare(b.Ms, a.Ms) }
		worst := slices.SortedFunc(slices.Values(f.pauses), longestFirst)[:10]
		timeline := f.Result(time.Duration(seconds) * time.Second)

		covers := func(from, to float64) bool {
			return slices.ContainsFunc(
				timeline.Details,
				func(d result.Detail) bool { return d.FromS <= max(from, 0) && to <= d.ToS },
			)
		}
		for _, p := range worst {
			if !covers(p.ToS-2, p.ToS) {
				t.Errorf("%d s: no detail leads up to the pause at %v s", seconds, p.ToS)
			}
		}
		if covers(0, float64(seconds)) != (seconds == 20) ||
			(len(timeline.EveryPause) == seconds) != (seconds <= maxSinglePauses) {
			t.Errorf("%d s: %d details, and %d single pauses", seconds, len(timeline.Details), len(timeline.EveryPause))
		}
		f.checkWhole(t, timeline.Details)
	}
}

// All of 2,000 workers are at work in every pause, so only two pauses' spans fit.
func TestTheLongestPauseKeepsItsDetailsWhenRoomIsShort(t *testing.T) {
	f := &feed{Builder: New()}
	for second := range 40 {
		start := time.Duration(second) * time.Second
		f.pause(start+500*time.Millisecond, float64(1+second*7%40))
		for worker := range 2000 {
			f.span(worker, start+time.Duration(worker), start+900*time.Millisecond+time.Duration(worker))
		}
	}
	details, spans := f.Result(40*time.Second).Details, 0
	for _, d := range details {
		spans += len(d.Spans)
	}
	// 17 * 7 % 40 is 39.
	if spans > maxDetails ||
		!slices.ContainsFunc(details, func(d result.Detail) bool { return d.FromS < 17.46 && d.ToS > 17.5 }) {
		t.Errorf("%d spans in %d details", spans, len(details))
	}
	f.checkWhole(t, details)
}

func (f *feed) checkWhole(t *testing.T, details []result.Detail) {
	t.Helper()
	for _, d := range details {
		isOutside := func(s result.SpanDetail) bool { return s.ToS <= d.FromS || s.FromS >= d.ToS }
		if want := slices.DeleteFunc(slices.Clone(f.spans), isOutside); !slices.Equal(d.Spans, want) {
			t.Errorf("from %v s to %v s: %d spans, want %d", d.FromS, d.ToS, len(d.Spans), len(want))
		}
		isElsewhere := func(p result.PauseDetail) bool { return p.ToS <= d.FromS || p.ToS-p.Ms/1000 >= d.ToS }
		if want := slices.DeleteFunc(slices.Clone(f.pauses), isElsewhere); !slices.Equal(d.Pauses, want) {
			t.Errorf("from %v s to %v s: the pauses are %v, want %v", d.FromS, d.ToS, d.Pauses, want)
		}
	}
}

func TestManyWorkersAreGroupedInNarrowBuckets(t *testing.T) {
	const spans, length = 20_000, 200 * time.Second
	for _, ids := range [][2]int{{0, 32}, {600, 4}, {0, 33}, {0, 640}, {3000, 1096}} {
		first, count := ids[0], ids[1]
		f := &feed{Builder: New()}
		for i := range spans {
			now := time.Duration(i+1) * length / spans
			f.span(first+i%count, now-5*time.Millisecond, now)
		}
		timeline := f.Result(length)
		if groups := len(timeline.Workers); timeline.Len < 320 || groups > 32 || (groups == count) != (count <= 32) {
			t.Fatalf("%d workers: %d groups in %d buckets", count, groups, timeline.Len)
		}
		next, seconds := first, 0.0
		for _, w := range timeline.Workers {
			if w.ID != next || len(w.Rate) > timeline.Len {
				t.Errorf(
					"%d workers: %d to %d come after %d, in %d of %d buckets",
					count,
					w.ID,
					w.LastID,
					next-1,
					len(w.Rate),
					timeline.Len,
				)
			}
			next = w.LastID + 1
			for _, b := range w.Rate {
				seconds += b.Weight / 1000
			}
		}
		if next != first+count || math.Abs(seconds-spans*0.001) > 1e-6 {
			t.Errorf("%d workers: those up to %d worked for %v s", count, next-1, seconds)
		}
	}
}
