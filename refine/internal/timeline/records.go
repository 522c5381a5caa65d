package timeline

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// AddPrediction adds one of the controller's forecasts of the time to the next collection.
func (b *Builder) AddPrediction(at time.Duration, predictedMs, actualMs float64) {
	if b != nil {
		b.Sample(&b.PredictedMs, at, predictedMs)
		b.Sample(&b.ActualMs, at, actualMs)
	}
}

// AddCPU adds what was sampled between two times.
func (b *Builder) AddCPU(from, to time.Duration, cpu *record.CPU) {
	if b == nil {
		return
	}
	add := func(s *result.Series, ms float64) {
		cpus := ms / cpu.ElapsedMs
		b.spread(s, max(from, b.origin), to, result.Bucket{Sum: ms, Weight: cpu.ElapsedMs, Min: cpus, Max: cpus, Count: 1})
	}
	add(&b.RefinementCPU, cpu.RefinementMs)
	add(&b.PauseCPU, cpu.PauseThreadsMs)
	add(&b.ProcessCPU, cpu.ProcessMs)
	if cpu.WaitElapsedMs > 0 {
		add(&b.RefinementWait, cpu.WaitMs)
	}
}
