package plan

import (
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	megabyte = 1 << 20
	// The young generation is made twice as large, and at least this part of the heap,
	largerYoung = 0.2
	// but not if that is over this part, which leaves the old generation too little.
	maxYoung = 0.4

	// FrequentGapMs is the time between pauses under which the controller's last period is a large part of it.
	FrequentGapMs = 10 * record.ControlPeriodMs
)

// GrowYoung spaces collections out, where the young generation is small beside the heap.
// What a collection frees stands in for its size, which not every log has.
var GrowYoung = &Lever{id: "grow-young", step: func(s *situation) *result.Step {
	if AreCardsMinor(s.run) && s.Stats.MeanGapMs() >= FrequentGapMs {
		return nil // pauses are neither frequent nor long for their cards
	}
	const gain = "so that pauses come less often and take less time in all"
	step := &result.Step{Price: "longer single pauses, and less room for the old generation"}
	heapMB := float64(num.OptionalOf(s.run.Config.HeapMB).Value)
	if heapMB == 0 {
		step.Text = "If the young generation is a small part of the heap, raise its minimum (NewSize), " + gain + "."
		return step
	}
	youngMB := num.Divide(s.ReclaimedMB, s.Tally.Collections)
	if s.isSetByUser("NewSize") {
		youngMB = max(youngMB, s.run.Config.NumericFlag("NewSize")/megabyte)
	}
	sizeMB := math.Ceil(max(largerYoung*heapMB, 2*youngMB))
	if sizeMB > maxYoung*heapMB || s.LiveMB+sizeMB > 0.85*heapMB {
		return nil
	}
	step.Text = fmt.Sprintf("Give the young generation at least %s MB, %s.", units.Count(sizeMB), gain)
	step.Flags = []string{fmt.Sprintf("-XX:NewSize=%.0fm", sizeMB)}
	s.mindOtherSizes(step, sizeMB)
	return step
}}

// mindOtherSizes deals with the flags that change what NewSize does.
func (s *situation) mindOtherSizes(step *result.Step, sizeMB float64) {
	switch {
	case !s.hasFlags():
		step.Text += " If -Xmn or MaxNewSize is set lower, remove it: otherwise the size is pinned."
	case s.isSetByUser("MaxNewSize") && s.run.Config.NumericFlag("MaxNewSize") <= sizeMB*megabyte:
		step.Flags = append(step.Flags, fmt.Sprintf("-XX:MaxNewSize=%.0fm", sizeMB))
		step.Text += " These replace -Xmn or MaxNewSize, and pin the size; remove those instead to let G1 go higher."
	}
	// The JVM cuts NewSize to the initial heap.
	switch initialMB := float64(s.InitialHeap.Value) / megabyte; {
	case !s.InitialHeap.IsKnown:
		step.Text += " -Xms must be larger."
	case initialMB <= sizeMB:
		step.Flags = append(step.Flags, fmt.Sprintf("-Xms%.0fm", math.Floor(sizeMB/maxYoung)))
		step.Text += " The initial heap must be larger than that."
	}
}
