package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// gcPace says how far Go's garbage collector may let the heap grow. By default it lets the heap double between
// collections. That is too seldom when thousands of runs are in memory, and too often when a small heap makes
// much garbage.
type gcPace struct {
	// growthPercent is the value for GOGC, which applies while the heap is small.
	growthPercent int
	// limitPercent is the soft limit on memory for a large heap, as a percentage of the heap's live size. The limit
	// covers all the runtime's memory, of which about a sixth is not the heap's objects.
	limitPercent int64
}

// manyRuns is the number of runs from which their memory is worth some extra collections.
const manyRuns = 1000

var (
	// manyRunsPace only trims the peak of an input with very many runs.
	manyRunsPace = gcPace{growthPercent: 100, limitPercent: 180}
	// baselinePace is looser, because check holds a baseline too, which each collection has to go through.
	baselinePace = gcPace{growthPercent: 100, limitPercent: 220}
	// batchPace is for the commands that make the most garbage, and keep the most of each run.
	batchPace = gcPace{growthPercent: 400, limitPercent: 150}
)

// apply sets the pace until the returned function is called. A lower limit in GOMEMLIMIT stays in force.
func (p gcPace) apply() (restore func()) {
	const (
		leastLimitBytes = 112 << 20
		interval        = 50 * time.Millisecond
	)
	oldPercent := debug.SetGCPercent(p.growthPercent)
	oldLimit := debug.SetMemoryLimit(-1) // A negative limit only reads the current one.
	ctx, stop := context.WithCancel(context.Background())
	var pacer sync.WaitGroup
	pacer.Go(func() {
		liveHeap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for ctx.Err() == nil {
			metrics.Read(liveHeap)
			limit := max(leastLimitBytes, int64(liveHeap[0].Value.Uint64())*p.limitPercent/100)
			debug.SetMemoryLimit(min(limit, oldLimit))
			select {
			case <-ctx.Done():
			case <-time.After(interval):
			}
		}
	})
	return func() {
		stop()
		pacer.Wait()
		debug.SetGCPercent(oldPercent)
		debug.SetMemoryLimit(oldLimit)
	}
}
