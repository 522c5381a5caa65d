package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// negligible is the share under which a line of the account of cost is not worth a lever.
const negligible = 0.01

// costsNextToNothing takes the time stopped at its upper bound. A recording lacks that figure only if the JVM never paused.
func costsNextToNothing(r *result.Run) bool {
	c := &r.Cost
	return valueOf(c.StoppedShareAtMost, c.StoppedShare) < negligible &&
		valueOf(c.ApplicationShare) < negligible && valueOf(c.WorkersShare, c.WorkersThreads) < negligible
}

// valueOf returns the first figure that is known, or 0.
func valueOf(figures ...*float64) float64 { return *cmp.Or(append(figures, new(0.0))...) }

// setUp is what a JVM ran with.
type setUp struct{ *result.Run }

// flag returns a flag's real value, or its default if the JVM could not be asked.
func (s setUp) flag(name string, usual float64) float64 {
	if _, ok := s.Config.Flags[name]; !ok {
		return usual
	}
	return s.Config.NumericFlag(name)
}

func (s setUp) isSet(name string) bool {
	return slices.Contains(s.Config.SetByUser, name)
}

// has reports whether every release that the run may be from is in a range.
func (s setUp) has(first, last int) bool {
	return s.Releases.First >= first && *cmp.Or(s.Releases.Last, new(math.MaxInt)) <= last
}

const (
	megabyte  = 1 << 20
	latest    = math.MaxInt
	youngKnob = "young"
)

func (s setUp) heapMB() float64 {
	return s.flag("MaxHeapSize", float64(*cmp.Or(s.Config.HeapMB, new(uint64(0))))*megabyte) / megabyte
}

// levers returns what may move a line of a run's cost on its JDK, the likeliest first, since time may run out.
func levers(r *result.Run) (candidates []Candidate) {
	s := setUp{r}
	var moves []*move
	// add takes the values of one direction, the boldest last.
	add := func(knob string, applies bool, options func(float64) string, values ...float64) {
		var m *move
		for _, v := range slices.Backward(slices.Compact(values)) {
			m = &move{knob, strings.Fields(options(v)), m}
		}
		if applies {
			moves = append(moves, m)
		}
	}
	set := func(name string) func(float64) string {
		return func(v float64) string { return fmt.Sprintf("-XX:%s=%.0f", name, v) }
	}
	fixed := func(options string) func(float64) string { return func(float64) string { return options } }

	stops := valueOf(r.Cost.StoppedShareAtMost, r.Cost.StoppedShare) >= negligible
	appRefines := valueOf(r.Cost.ApplicationShare) >= negligible
	refines := appRefines || valueOf(r.Cost.WorkersShare, r.Cost.WorkersThreads) >= negligible
	cpus := s.flag("ParallelGCThreads", float64(*cmp.Or(r.Config.ParallelWorkers, new(uint64(1)))))
	workers := s.flag("G1ConcRefinementThreads", float64(*cmp.Or(r.Config.RefinementWorkers, new(uint64(cpus)))))
	isOff, hasFixedZones := r.Config.Flags["G1UseConcRefinement"] == "false", r.Config.Flags["G1UseAdaptiveConcRefinement"] == "false"
	budget, tenuring, card := s.flag("G1RSetUpdatingPauseTimePercent", 10), s.flag("MaxTenuringThreshold", 15), s.flag("GCCardSizeInBytes", 512)
	heap, region := s.heapMB(), s.flag("G1HeapRegionSize", 0)/megabyte
	young, largestYoung := s.youngMB()
	larger := max(2*young, heap/5)
	const unlock = "-XX:+UnlockDiagnosticVMOptions "

	add("refining", isOff, fixed(unlock+"-XX:+G1UseConcRefinement"), 0)
	add("workers", !isOff && workers < cpus, set("G1ConcRefinementThreads"), cpus)
	add(youngKnob, young > 0 && 1.3*young <= largestYoung, s.youngOfAtLeast, min(larger, largestYoung), min(2*larger, largestYoung), min(4*larger, largestYoung))
	add("refining", refines && !isOff && s.has(20, latest), fixed(unlock+"-XX:-G1UseConcRefinement"), 0)
	add("refining", hasFixedZones && s.has(9, 19), fixed("-XX:+G1UseAdaptiveConcRefinement"), 0)
	// A card is queued only once, so zones that hold the heap's cards are never reached. That is how to stop refining up to JDK 19.
	for _, part := range []float64{1, 1.0 / 16} {
		add("refining", refines && heap > 0 && s.has(9, 19), fixedZones, math.Ceil(part*heap*megabyte/card/float64(r.Config.CardsPerBuffer())))
	}
	add("tenuring", tenuring > 0, set("MaxTenuringThreshold"), 0)
	add("refining", refines && !isOff && !hasFixedZones && budget < 60, set("G1RSetUpdatingPauseTimePercent"), min(max(4*budget, 10), 80), 80)
	add("cards", card > 128 && s.has(18, latest), set("GCCardSizeInBytes"), 128)
	add("tenuring", tenuring > 1, set("MaxTenuringThreshold"), 1)
	add("tenuring", tenuring < 15, set("MaxTenuringThreshold"), 15)
	add("refining", stops && !isOff && !hasFixedZones && budget > 1, set("G1RSetUpdatingPauseTimePercent"), math.Round(budget/3), 1)
	add(youngKnob, stops && young >= 8*max(region, 1), s.youngOfAtMost, young/2, young/4)
	add("workers", refines && !isOff && workers > 1, set("G1ConcRefinementThreads"), math.Floor(workers/2), max(1, math.Floor(workers/4)))
	add("workers", appRefines && !isOff && workers >= cpus, set("G1ConcRefinementThreads"), 2*workers)
	add("cards", card < 1024 && s.has(18, latest), set("GCCardSizeInBytes"), 1024)
	// A heap needs some dozens of regions to be managed well.
	regionOf := func(mb float64) string { return fmt.Sprintf("-XX:G1HeapRegionSize=%.0fm", mb) }
	wider := min(8*region, 32, math.Exp2(math.Floor(math.Log2(heap/64))))
	add("regions", wider > region, regionOf, wider)
	add("regions", s.isSet("G1HeapRegionSize") && region >= 4, regionOf, region/4)
	add("hot cards", refines && s.has(9, 20) && s.flag("G1ConcRSLogCacheSize", 10) < 16, set("G1ConcRSLogCacheSize"), 16, 19)
	for _, m := range moves {
		candidates = append(candidates, Candidate{moves: []*move{m}})
	}
	return candidates
}

func fixedZones(buffers float64) string {
	return fmt.Sprintf("-XX:-G1UseAdaptiveConcRefinement -XX:G1ConcRefinementGreenZone=%.0f -XX:G1ConcRefinementYellowZone=%.0f -XX:G1ConcRefinementRedZone=%.0f",
		buffers, 2*buffers, 4*buffers)
}

// youngMB returns the young generation's size, or 0, and the most that leaves the old one room.
func (s setUp) youngMB() (size, largest float64) {
	if s.Pauses == nil {
		return 0, 0
	}
	size = valueOf(s.Pauses.YoungMB)
	if s.isSet("NewSize") {
		size = max(size, min(s.flag("NewSize", 0), s.flag("InitialHeapSize", math.Inf(1)))/megabyte)
	}
	return size, min(0.6*s.heapMB(), 0.85*s.heapMB()-valueOf(s.Pauses.LiveMB))
}

// youngOfAtLeast leaves G1 free to go higher, unless the user has set a limit, which must then give way.
func (s setUp) youngOfAtLeast(mb float64) string {
	options := fmt.Sprintf("-XX:NewSize=%.0fm", mb)
	if s.isSet("MaxNewSize") && s.flag("MaxNewSize", 0) < mb*megabyte {
		options = fmt.Sprintf("-Xmn%.0fm", mb)
	}
	// G1 keeps the young generation within the heap that it has so far.
	if needed := min(s.heapMB(), mb/0.6); s.flag("InitialHeapSize", 0) < needed*megabyte {
		options += fmt.Sprintf(" -Xms%.0fm", math.Floor(needed))
	}
	return options
}

// youngOfAtMost must lower a minimum that the user has set, or the JVM would raise the maximum to it.
func (s setUp) youngOfAtMost(mb float64) string {
	if s.isSet("NewSize") && s.flag("NewSize", 0) > mb*megabyte {
		return fmt.Sprintf("-Xmn%.0fm", mb)
	}
	return fmt.Sprintf("-XX:MaxNewSize=%.0fm", mb)
}
