package jvmflags

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// JVM is what the tuning options need to know about a JVM. A figure that is not known is 0.
//
// [Describe] fills it in from a run. A caller that knows better may then change a field: the plan, for example, has the
// size of the young generation in the troubled periods alone.
type JVM struct {
	Flags

	// HeapMB is the maximum heap, and InitialHeapMB the heap that the JVM starts with.
	HeapMB, InitialHeapMB float64
	// MeasuredYoungMB is the typical size of the young generation when a collection began.
	MeasuredYoungMB float64
	// LiveMB is how much of the heap stays in use after a collection.
	LiveMB    float64
	RegionMB  float64
	CardBytes float64
	// CPUs is how many threads can usefully run at once, and Workers the most refinement workers that the JVM may run.
	CPUs, Workers float64
	// BudgetPercent is the share of the pause goal that G1 allows for cards that are not yet refined.
	BudgetPercent float64
	// IsRefinementOff means that no refinement worker can run, whichever flag is the reason.
	IsRefinementOff bool
	// HasFixedZones means that, up to JDK 19, the thresholds at which workers start do not follow the load.
	HasFixedZones bool
}

// Describe returns what a run shows of its JVM. It prefers recorded flags to the log's header, and that to defaults.
func Describe(run *result.Run) JVM {
	flags := Of(run)
	number := func(name Name, logged *uint64, otherwise float64) float64 {
		if value, isRecorded := flags.Number(name); isRecorded {
			return value
		}
		if logged != nil {
			return float64(*logged)
		}
		return otherwise
	}
	jvm := JVM{
		Flags:         flags,
		HeapMB:        flags.Megabytes(MaxHeapSize),
		InitialHeapMB: flags.Megabytes(InitialHeapSize),
		RegionMB:      flags.Megabytes(G1HeapRegionSize),
		CardBytes:     number(GCCardSizeInBytes, run.Config.CardBytes, DefaultCardBytes),
		CPUs:          number(ParallelGCThreads, run.Config.ParallelWorkers, 1),
		BudgetPercent: flags.NumberOrDefault(G1RSetUpdatingPauseTimePercent),
		HasFixedZones: flags.IsOff(G1UseAdaptiveConcRefinement),
	}
	jvm.Workers = number(G1ConcRefinementThreads, run.Config.RefinementWorkers, jvm.CPUs)
	jvm.IsRefinementOff = jvm.Workers == 0 || flags.IsOff(G1UseConcRefinement)
	if jvm.HeapMB == 0 && run.Config.HeapMB != nil {
		jvm.HeapMB = float64(*run.Config.HeapMB)
	}
	if jvm.RegionMB == 0 && run.Pauses != nil && run.Pauses.RegionMB != nil {
		jvm.RegionMB = *run.Pauses.RegionMB
	}
	if run.Pauses != nil && run.Pauses.YoungMB != nil {
		jvm.MeasuredYoungMB = *run.Pauses.YoungMB
	}
	if run.Pauses != nil && run.Pauses.LiveMB != nil {
		jvm.LiveMB = *run.Pauses.LiveMB
	}
	return jvm
}

// Knob is the property of a JVM that an option changes.
// Options with the same knob contradict or replace each other, so a plan or a candidate has at most one of them.
type Knob string

// These are the knobs.
const (
	KnobYoungSize Knob = "young"
	KnobTenuring  Knob = "tenuring"
	// KnobRefinement is how many of the dirty cards are refined before a pause.
	KnobRefinement     Knob = "refining"
	KnobWorkers        Knob = "workers"
	KnobCardSize       Knob = "cards"
	KnobRegionSize     Knob = "regions"
	KnobRememberedSets Knob = "remembered sets"
	KnobHotCardCache   Knob = "hot cards"
)

// Option is one way to tune a JVM: one knob, turned in one direction.
type Option struct {
	// ID names the option. A plan's step has it as its id.
	ID   string
	Knob Knob
	// TradeOff is what the option may cost, as a phrase that can follow "Trade-off:".
	TradeOff string
	// LengthensPauses means that single pauses are likely to get longer.
	LengthensPauses bool

	values func(JVM) []float64
	args   func(jvm JVM, value float64) []string
}

// Values returns the values worth trying on a JVM, the smallest change first. Each option says what its value is;
// one that only throws a switch has a single value, which means nothing.
//
// There are none if the JDK lacks the flag, or if the JVM is already at the limit in this direction.
func (o *Option) Values(jvm JVM) []float64 { return slices.Compact(o.values(jvm)) }

// AppliesTo reports whether the option has any value to try on a JVM.
func (o *Option) AppliesTo(jvm JVM) bool { return len(o.values(jvm)) > 0 }

// Args returns the arguments of the java command that give a JVM a value.
// The value need not be one of [Option.Values], for a caller that can work out a better one.
func (o *Option) Args(jvm JVM, value float64) []string { return o.args(jvm, value) }

// FirstArgs returns the arguments for the first of [Option.Values], or nil if the option does not apply.
func (o *Option) FirstArgs(jvm JVM) []string {
	values := o.values(jvm)
	if len(values) == 0 {
		return nil
	}
	return o.args(jvm, values[0])
}

// onlyIf returns the values if an option applies, and none otherwise.
func onlyIf(applies bool, values ...float64) []float64 {
	if !applies {
		return nil
	}
	return values
}

// switchValue is the only value of an option that throws a switch.
const switchValue = 1

// sets returns the args function of an option whose value is that of one numeric flag.
func sets(name Name) func(JVM, float64) []string {
	return func(_ JVM, value float64) []string { return []string{name.Arg(value)} }
}

// These bound the young generation that is suggested, as shares of the maximum heap.
const (
	// MinYoungShare is the least that a larger young generation gets, since a smaller step is rarely felt.
	MinYoungShare = 0.2
	// MaxYoungShare is the most that it gets. Beyond that, pauses grow long and the old generation short.
	MaxYoungShare = 0.4
	// MaxUsedShare is the most that the young generation and the live data may take together.
	MaxUsedShare = 0.85
)

// YoungMB returns the present size of the young generation: the measured one, or the user's minimum if that is larger.
func (jvm JVM) YoungMB() float64 {
	if jvm.MeasuredYoungMB == 0 || !jvm.IsSetByUser(NewSize) {
		return jvm.MeasuredYoungMB
	}
	minimumMB := jvm.Megabytes(NewSize)
	if jvm.InitialHeapMB > 0 {
		// G1 keeps the young generation within the heap that it has so far.
		minimumMB = min(minimumMB, jvm.InitialHeapMB)
	}
	return max(jvm.MeasuredYoungMB, minimumMB)
}

// DoubledYoungMB returns twice the present young generation, or [MinYoungShare] of the heap if that is more.
func (jvm JVM) DoubledYoungMB() float64 {
	return math.Ceil(max(2*jvm.YoungMB(), MinYoungShare*jvm.HeapMB))
}

// MaxYoungMB returns the largest young generation that is ever suggested for this JVM.
func (jvm JVM) MaxYoungMB() float64 {
	return math.Floor(min(MaxYoungShare*jvm.HeapMB, MaxUsedShare*jvm.HeapMB-jvm.LiveMB))
}

// GrowYoung makes collections rarer. Its value is the least size of the young generation, in MB.
var GrowYoung = &Option{
	ID: "grow-young", Knob: KnobYoungSize, TradeOff: "single pauses get longer", LengthensPauses: true,
	values: func(jvm JVM) []float64 {
		const leastGrowth = 1.3
		mostMB := jvm.MaxYoungMB()
		hasRoom := jvm.YoungMB() > 0 && leastGrowth*jvm.YoungMB() <= mostMB
		return onlyIf(hasRoom, min(jvm.DoubledYoungMB(), mostMB), mostMB)
	},
	args: func(jvm JVM, youngMB float64) []string {
		args := []string{NewSize.sizeArg(youngMB)}
		if jvm.IsSetByUser(MaxNewSize) && jvm.Megabytes(MaxNewSize) <= youngMB {
			args = append(args, MaxNewSize.sizeArg(youngMB))
		}
		if neededMB := jvm.initialHeapFor(youngMB); jvm.InitialHeapMB > 0 && jvm.InitialHeapMB < neededMB {
			args = append(args, initialHeapArg(neededMB))
		}
		return args
	},
}

// initialHeapFor returns the initial heap, in whole MB, in which a young generation of the given size fits.
// G1 keeps the young generation within the heap that it has so far, and by default within 60% of it.
//
// The result never exceeds -Xmx, or the JVM would not start. HeapMB itself may: it is -Xmx rounded up to a whole
// region, or to the 2 MB that one page of the card table covers.
func (jvm JVM) initialHeapFor(youngMB float64) float64 {
	const defaultMaxYoungShare = 0.6
	roundingMB := max(jvm.RegionMB, 2)
	return math.Floor(min(youngMB/defaultMaxYoungShare, jvm.HeapMB-roundingMB))
}

// ShrinkYoung makes pauses shorter and more frequent. Its value is the largest size of the young generation, in MB.
var ShrinkYoung = &Option{
	ID: "shrink-young", Knob: KnobYoungSize, TradeOff: "pauses come more often",
	values: func(jvm JVM) []float64 {
		const leastRegions = 8
		youngMB := jvm.YoungMB()
		return onlyIf(youngMB >= leastRegions*max(jvm.RegionMB, 1), math.Round(youngMB/2), math.Round(youngMB/4))
	},
	args: func(jvm JVM, youngMB float64) []string {
		// The JVM raises the maximum to the minimum, so a minimum that the user has set must come down too.
		if jvm.IsSetByUser(NewSize) && jvm.Megabytes(NewSize) > youngMB {
			return []string{NewSize.sizeArg(youngMB), MaxNewSize.sizeArg(youngMB)}
		}
		return []string{MaxNewSize.sizeArg(youngMB)}
	},
}

// TenureSooner promotes surviving objects earlier, so that pauses stop dirtying the cards that point to them.
// Its value is the number of collections that an object survives first.
var TenureSooner = &Option{
	ID: "tenure-sooner", Knob: KnobTenuring,
	TradeOff: "more objects reach the old generation, which then has to be collected more often",
	values: func(jvm JVM) []float64 {
		threshold := jvm.NumberOrDefault(MaxTenuringThreshold)
		if threshold > 1 {
			return []float64{1, 0}
		}
		return onlyIf(threshold > 0, 0)
	},
	args: sets(MaxTenuringThreshold),
}

// TenureLater restores the default tenuring threshold, where the user has lowered it.
var TenureLater = &Option{
	ID: "tenure-later", Knob: KnobTenuring, TradeOff: "pauses copy surviving objects more often",
	values: func(jvm JVM) []float64 {
		byDefault := definitions[MaxTenuringThreshold].byDefault
		return onlyIf(jvm.NumberOrDefault(MaxTenuringThreshold) < byDefault, byDefault)
	},
	args: sets(MaxTenuringThreshold),
}

// One step multiplies or divides the budget by BudgetFactor, up to MaxBudgetPercent of the pause goal.
const (
	BudgetFactor     = 3
	MaxBudgetPercent = 60
)

// followsBudget reports whether the budget decides how much is refined.
func (jvm JVM) followsBudget() bool { return !jvm.IsRefinementOff && !jvm.HasFixedZones }

// RaiseBudget refines less, and leaves more cards to the pauses. Its value is a percentage of the pause goal.
var RaiseBudget = &Option{
	ID: "raise-budget", Knob: KnobRefinement, TradeOff: "pauses get longer", LengthensPauses: true,
	values: func(jvm JVM) []float64 {
		raised := math.Round(min(max(BudgetFactor*jvm.BudgetPercent, DefaultBudgetPercent), MaxBudgetPercent))
		return onlyIf(jvm.followsBudget() && jvm.BudgetPercent < MaxBudgetPercent, raised, MaxBudgetPercent)
	},
	args: sets(G1RSetUpdatingPauseTimePercent),
}

// LowerBudget refines more, and leaves fewer cards to the pauses. Its value is a percentage of the pause goal.
var LowerBudget = &Option{
	ID: "lower-budget", Knob: KnobRefinement, TradeOff: "refinement uses more CPU",
	values: func(jvm JVM) []float64 {
		lowered := max(1, math.Round(jvm.BudgetPercent/BudgetFactor))
		return onlyIf(jvm.followsBudget() && jvm.BudgetPercent > 1, lowered, 1)
	},
	args: sets(G1RSetUpdatingPauseTimePercent),
}

// StopRefining leaves every card to the pauses.
// Before JDK 20 there is no such switch: without workers, application threads would do the refining.
var StopRefining = &Option{
	ID: "stop-refining", Knob: KnobRefinement, TradeOff: "pauses may get longer",
	values: func(jvm JVM) []float64 {
		return onlyIf(jvm.Exists(G1UseConcRefinement) && !jvm.IsRefinementOff, switchValue)
	},
	args: func(JVM, float64) []string { return G1UseConcRefinement.switchArgs(false) },
}

// EnableWorkers switches refinement on. Its value is the number of workers.
// It undoes both flags that can switch refinement off, since a plain log does not show which one did.
var EnableWorkers = &Option{
	ID: "enable-workers", Knob: KnobWorkers, TradeOff: "the refinement workers use CPU",
	values: func(jvm JVM) []float64 { return onlyIf(jvm.IsRefinementOff, max(1, jvm.CPUs)) },
	args: func(jvm JVM, workers float64) []string {
		var args []string
		if jvm.Exists(G1UseConcRefinement) {
			args = G1UseConcRefinement.switchArgs(true)
		}
		return append(args, G1ConcRefinementThreads.Arg(workers))
	},
}

// AddWorkers allows more refinement workers. Its value is their number.
// It doubles them, but stops at one for each CPU if there are fewer than that.
var AddWorkers = &Option{
	ID: "add-workers", Knob: KnobWorkers, TradeOff: "the refinement workers use more CPU",
	values: func(jvm JVM) []float64 {
		switch {
		case jvm.IsRefinementOff:
			return nil
		case jvm.Workers < jvm.CPUs:
			return []float64{min(2*jvm.Workers, jvm.CPUs), jvm.CPUs}
		default:
			return []float64{2 * jvm.Workers}
		}
	},
	args: sets(G1ConcRefinementThreads),
}

// RemoveWorkers allows fewer refinement workers. Its value is their number.
var RemoveWorkers = &Option{
	ID: "remove-workers", Knob: KnobWorkers, TradeOff: "more cards are left to pauses or to application threads",
	values: func(jvm JVM) []float64 {
		half, quarter := math.Floor(jvm.Workers/2), max(1, math.Floor(jvm.Workers/4))
		return onlyIf(!jvm.IsRefinementOff && jvm.Workers > 1, half, quarter)
	},
	args: sets(G1ConcRefinementThreads),
}

// WidenZones fixes, up to JDK 19, how many dirty cards may queue up before refinement starts. Its value is the yellow
// zone, in buffers of cards: with fixed zones, no worker wakes before the queue is that long.
//
// A card is queued only once, so the queue never reaches a zone that holds all of the heap's cards.
// That is how to stop refining in these releases, and it is the last of the values.
var WidenZones = &Option{
	ID: "widen-zones", Knob: KnobRefinement, TradeOff: "pauses get longer", LengthensPauses: true,
	values: func(jvm JVM) []float64 {
		heapCards := jvm.HeapMB * Megabyte / max(1, jvm.CardBytes)
		heapBuffers := math.Ceil(heapCards / float64(jvm.config.CardsPerBuffer()))
		neverReached := yellowPerGreen * heapBuffers
		applies := jvm.Exists(G1UseAdaptiveConcRefinement) && jvm.HeapMB > 0
		return onlyIf(applies, math.Ceil(neverReached/16), neverReached)
	},
	args: func(_ JVM, yellow float64) []string {
		return append(G1UseAdaptiveConcRefinement.switchArgs(false),
			G1ConcRefinementGreenZone.Arg(yellow/yellowPerGreen),
			G1ConcRefinementYellowZone.Arg(yellow),
			G1ConcRefinementRedZone.Arg(redPerYellow*yellow))
	},
}

// These are the proportions that G1 itself keeps between the three zones.
const (
	yellowPerGreen = 3
	redPerYellow   = 2
)

// FreeZones lets fixed zones follow the load again.
var FreeZones = &Option{
	ID: "free-zones", Knob: KnobRefinement, TradeOff: "refinement uses more CPU",
	values: func(jvm JVM) []float64 { return onlyIf(jvm.HasFixedZones, switchValue) },
	args:   func(JVM, float64) []string { return G1UseAdaptiveConcRefinement.switchArgs(true) },
}

// These are the limits of GCCardSizeInBytes.
const (
	minCardBytes = 128
	maxCardBytes = 1024
)

// ShrinkCards makes each card cheaper to scan. Its value is the size of a card in bytes.
var ShrinkCards = &Option{
	ID: "shrink-cards", Knob: KnobCardSize, TradeOff: "the card table takes more memory",
	values: func(jvm JVM) []float64 {
		return onlyIf(jvm.Exists(GCCardSizeInBytes) && jvm.CardBytes > minCardBytes, minCardBytes)
	},
	args: sets(GCCardSizeInBytes),
}

// GrowCards makes fewer cards. Its value is the size of a card in bytes.
var GrowCards = &Option{
	ID: "grow-cards", Knob: KnobCardSize, TradeOff: "each card takes longer to scan",
	values: func(jvm JVM) []float64 {
		return onlyIf(jvm.Exists(GCCardSizeInBytes) && jvm.CardBytes < maxCardBytes, maxCardBytes)
	},
	args: sets(GCCardSizeInBytes),
}

// GrowRegions makes fewer references cross from one region to another, and lets a remembered set track more regions
// card by card before it is coarsened. Its value is the size of a region in MB, which is a power of two.
var GrowRegions = &Option{
	ID: "grow-regions", Knob: KnobRegionSize, TradeOff: "G1 manages the heap in larger pieces",
	values: func(jvm JVM) []float64 {
		const (
			growth       = 8
			largestMB    = 32 // the limit up to JDK 17
			leastRegions = 64 // G1 needs some dozens of regions to size its generations
		)
		fitsHeapMB := math.Exp2(math.Floor(math.Log2(jvm.HeapMB / leastRegions)))
		regionMB := min(growth*jvm.RegionMB, largestMB, fitsHeapMB)
		return onlyIf(regionMB > jvm.RegionMB, regionMB)
	},
	args: regionArgs,
}

// ShrinkRegions goes back towards the default, where the user has chosen large regions. Its value is in MB.
var ShrinkRegions = &Option{
	ID: "shrink-regions", Knob: KnobRegionSize, TradeOff: "remembered sets grow",
	values: func(jvm JVM) []float64 {
		return onlyIf(jvm.IsSetByUser(G1HeapRegionSize) && jvm.RegionMB >= 4, jvm.RegionMB/4)
	},
	args: regionArgs,
}

func regionArgs(_ JVM, regionMB float64) []string {
	return []string{G1HeapRegionSize.sizeArg(regionMB)}
}

// GrowRememberedSets prevents coarsening, up to JDK 17. Its value is how many regions a remembered set can track card
// by card. With an entry for every region of the heap, no set is ever coarsened.
var GrowRememberedSets = &Option{
	ID: "grow-remembered-sets", Knob: KnobRememberedSets, TradeOff: "remembered sets take more native memory",
	values: func(jvm JVM) []float64 {
		if !jvm.Exists(G1RSetRegionEntries) || jvm.RegionMB < 1 {
			return nil
		}
		entries, isRecorded := jvm.Number(G1RSetRegionEntries)
		if !isRecorded {
			// HotSpot's default is 256 for regions of 1 MB, and 256 more for each doubling.
			entries = 256 * (1 + math.Log2(jvm.RegionMB))
		}
		regions := math.Ceil(jvm.HeapMB / jvm.RegionMB)
		return onlyIf(entries < regions, regions)
	},
	args: sets(G1RSetRegionEntries),
}

// GrowHotCardCache lets more of the cards that are dirtied again and again wait for the pause, up to JDK 20.
// Its value is the base 2 logarithm of the cache's size in cards.
var GrowHotCardCache = &Option{
	ID: "grow-hot-card-cache", Knob: KnobHotCardCache, TradeOff: "pauses get longer", LengthensPauses: true,
	values: func(jvm JVM) []float64 {
		return onlyIf(jvm.Exists(G1ConcRSLogCacheSize) && jvm.NumberOrDefault(G1ConcRSLogCacheSize) < 16, 16, 19)
	},
	args: sets(G1ConcRSLogCacheSize),
}
