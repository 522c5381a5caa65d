package timeline

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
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

// addAccount spreads what a collection says that cards cost over the time since the one before.
func (b *Builder) addAccount(c *record.Collection) {
	from, isFirst := b.origin, !b.hasCollection
	b.hasCollection = true
	if c.IsTimed {
		from = max(from, c.Since)
	} else if !isFirst { // lines are missing
		return
	}
	add := func(s *result.Series, ms float64, isKnown bool) {
		if elapsed := num.Milliseconds(c.Ended - from); isKnown && elapsed > 0 {
			b.spread(s, from, c.Ended, result.Bucket{Sum: 100 * ms, Weight: elapsed})
		}
	}
	if from <= c.Began { // or the log begins inside the pause
		add(&b.Stopped, num.Milliseconds(c.Ended-c.Began), c.Kind != logparse.PauseUnknown)
		add(&b.StoppedForCards, c.AllCardsMs.Value, c.AllCardsMs.IsKnown)
		add(&b.StoppedForPending, c.CostMs.Value, c.CostMs.IsKnown)
	}
	add(&b.ApplicationRefining, c.Mutators.Ms, c.HasMutators && c.IsTimed && !c.IsPartial)
}
