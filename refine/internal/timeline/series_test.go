package timeline

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// pauseInterval returns an interval that ends in a pause. A young pause spends half of its time on cards.
func pauseInterval(kind logparse.PauseKind, fromS, toS, ms float64) *record.Interval {
	iv := &record.Interval{From: calc.Duration(1000 * fromS), To: calc.Duration(1000 * toS), IsTimed: true}
	iv.HasPause = true
	iv.Pause = record.Pause{Kind: kind, End: iv.To, IsTimed: true, Ms: ms}
	iv.HasCollection = kind.Evacuates()
	iv.Collection.AllCardsMs = calc.Known(ms / 2)
	iv.Collection.PendingWallMs = calc.Known(ms / 4)
	iv.Collection.PendingCardsMs = calc.Known(ms / 100)
	return iv
}

// wantAt checks the mean of a series at a moment. NaN stands for no value.
func wantAt(t *testing.T, timeline *result.Timeline, name string, s result.Series, atS, want float64) {
	t.Helper()
	got := math.NaN()
	if i := int((atS - timeline.StartS) / timeline.StepS); i < len(s) {
		if mean, ok := s[i].Mean(); ok {
			got = mean
		}
	}
	if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-6 {
		t.Errorf("%s at %v s is %v, want %v", name, atS, got, want)
	}
}

func TestTheTimeStoppedHasEveryKindOfPause(t *testing.T) {
	b := New()
	b.AddInterval(&record.Interval{To: time.Second, IsTimed: true})
	b.AddInterval(pauseInterval(logparse.PauseYoung, 1, 2, 200))
	b.AddInterval(pauseInterval(logparse.PauseRemark, 2, 3, 50))
	b.AddInterval(pauseInterval(logparse.PauseFull, 3, 7, 3000))
	b.AddInterval(pauseInterval(logparse.PauseYoung, 9, 10, 400)) // Lines are missing from 7 s to 9 s.
	out := b.Result(10 * time.Second)
	for atS, want := range map[float64]float64{0.5: 10, 1.5: 10, 2.5: 5, 3.5: 0, 5: 100, 8: math.NaN(), 9.5: 40} {
		wantAt(t, out, "the time stopped", out.Stopped, atS, want)
	}
	for atS, want := range map[float64]float64{0.5: 5, 2.5: 0, 5: 0, 9.5: 20} {
		wantAt(t, out, "the time stopped for cards", out.StoppedForCards, atS, want)
		wantAt(t, out, "that for pending cards", out.StoppedForPending, atS, want/2)
	}
}

func TestTheHeapAndTheAllocationRate(t *testing.T) {
	iv := pauseInterval(logparse.PauseYoung, 1, 3, 10)
	p := &iv.Pause
	p.HeapBeforeMB = calc.Known[uint64](700)
	p.HeapAfterMB = calc.Known[uint64](200)
	p.HeapCommittedMB = calc.Known[uint64](1024)
	p.AllocatedMB = calc.Known[uint64](600)
	p.PreviousEnd = time.Second
	b := New()
	b.AddInterval(iv)
	out := b.Result(4 * time.Second)
	wantAt(t, out, "the heap before", out.HeapBeforeMB, 3, 700)
	wantAt(t, out, "the heap after", out.HeapAfterMB, 3, 200)
	wantAt(t, out, "the heap's size", out.HeapCommittedMB, 3, 1024)
	wantAt(t, out, "the allocation rate", out.AllocationRate, 2, 600/2)
	wantAt(t, out, "the allocation rate", out.AllocationRate, 0.5, math.NaN())
}

func TestACollectionsCardsAreSpreadOverTheTimeBeforeIt(t *testing.T) {
	b := New()
	b.AddCollection(&record.Collection{
		Since: time.Second, Began: 2900 * time.Millisecond, Ended: 3 * time.Second, IsTimed: true,
		HasStats: true, HasMutators: true, Dirtied: 8000, GCMade: calc.Known(1000.0),
		ToYoungCards: calc.Known[uint64](3000),
		Workers:      record.Effort{Cards: 6000, Ms: 12}, Mutators: record.Effort{Cards: 1000, Ms: 100},
	})
	out := b.Result(3 * time.Second)
	wantAt(t, out, "the dirtied cards", out.Dirtied, 2, 8000/2000)
	wantAt(t, out, "the GC's cards", out.GCMade, 2, (1000+3000)/2000)
	wantAt(t, out, "the workers' cards", out.ByWorkers, 2, 6000/2000)
	wantAt(t, out, "the application threads' cards", out.ByMutators, 2, 1000.0/2000)
	wantAt(t, out, "their time", out.ApplicationRefining, 2, 100*100/2000)
	wantAt(t, out, "a worker's rate", out.ThreadRate, 2, 6000/12)
}

func TestEverySeriesIsMergedAsTheRunGrows(t *testing.T) {
	var g grid
	visited := map[*result.Series]bool{}
	g.eachSeries(func(s *result.Series) { visited[s] = true })
	timeline := reflect.ValueOf(&g.out).Elem()
	for i := range timeline.NumField() {
		if s, isSeries := timeline.Field(i).Addr().Interface().(*result.Series); isSeries && !visited[s] {
			t.Errorf("eachSeries leaves out %s", timeline.Type().Field(i).Name)
		}
	}
}
