// Package jvmflags is the one model of HotSpot's flags, and the one catalogue of the tuning options that change what
// cards cost. The plan of a diagnosis and the search of "g1refine tune" both take their flags from here, so that they
// cannot disagree about a value, a limit or a JDK release.
//
// It has three parts:
//
//   - [Name] and [Flags] say which flags exist in which releases, and what values a run's JVM had.
//   - [ParseArg] turns a command-line argument, such as -Xmn200m, into the flags that it sets.
//   - [Option] is a change that can be tried. It knows which values suit a [JVM], and the arguments that set them.
//
// The package does not decide whether an option would help. That is for the plan, which has the evidence of a log, and
// for tune, which measures it.
package jvmflags

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// Name is the name of a HotSpot flag, as in -XX:Name=value.
type Name string

// These flags size the heap and its parts.
const (
	InitialHeapSize      Name = "InitialHeapSize"
	MinHeapSize          Name = "MinHeapSize"
	MaxHeapSize          Name = "MaxHeapSize"
	InitialRAMPercentage Name = "InitialRAMPercentage"
	MaxRAMPercentage     Name = "MaxRAMPercentage"
	NewSize              Name = "NewSize"
	MaxNewSize           Name = "MaxNewSize"
	NewRatio             Name = "NewRatio"
	G1NewSizePercent     Name = "G1NewSizePercent"
	G1MaxNewSizePercent  Name = "G1MaxNewSizePercent"
	G1HeapRegionSize     Name = "G1HeapRegionSize"
)

// These flags govern pauses, cards and remembered sets.
const (
	MaxGCPauseMillis               Name = "MaxGCPauseMillis"
	MaxTenuringThreshold           Name = "MaxTenuringThreshold"
	ParallelGCThreads              Name = "ParallelGCThreads"
	GCCardSizeInBytes              Name = "GCCardSizeInBytes"
	G1RSetRegionEntries            Name = "G1RSetRegionEntries"
	InitiatingHeapOccupancyPercent Name = "InitiatingHeapOccupancyPercent"
	G1IHOP                         Name = "G1IHOP"
)

// These flags govern concurrent refinement.
const (
	G1UseConcRefinement                   Name = "G1UseConcRefinement"
	G1ConcRefinementThreads               Name = "G1ConcRefinementThreads"
	G1RSetUpdatingPauseTimePercent        Name = "G1RSetUpdatingPauseTimePercent"
	G1UpdateBufferSize                    Name = "G1UpdateBufferSize"
	G1UseAdaptiveConcRefinement           Name = "G1UseAdaptiveConcRefinement"
	G1ConcRefinementGreenZone             Name = "G1ConcRefinementGreenZone"
	G1ConcRefinementYellowZone            Name = "G1ConcRefinementYellowZone"
	G1ConcRefinementRedZone               Name = "G1ConcRefinementRedZone"
	G1ConcRefinementThresholdStep         Name = "G1ConcRefinementThresholdStep"
	G1ConcRefinementServiceIntervalMillis Name = "G1ConcRefinementServiceIntervalMillis"
	G1ConcRSLogCacheSize                  Name = "G1ConcRSLogCacheSize"
	G1ConcRSHotCardLimit                  Name = "G1ConcRSHotCardLimit"
)

// These are HotSpot's defaults.
const (
	DefaultPauseGoalMs   = 200
	DefaultBudgetPercent = 10
	DefaultCardBytes     = 512
)

// definition is what HotSpot's source says about a flag.
type definition struct {
	// first and last are the JDK releases that heed the flag. A zero leaves that end open.
	first, last int
	// byDefault is the default, where that is a constant. It is 0 where the JVM works it out at start-up.
	byDefault float64
	// isDiagnostic means that the JVM accepts the flag only after -XX:+UnlockDiagnosticVMOptions.
	isDiagnostic bool
	// sizesHeap means that the flag sets the size of the heap or of a part of it.
	sizesHeap bool
	// overriddenBy lists the flags that make the JVM disregard this one, if the user sets any of them.
	overriddenBy []Name
	// renamedTo is the flag that this one sets in the releases that have both. The old name then keeps its default.
	renamedTo Name
}

// definitions has every flag of which there is something to know. Any other flag has the zero definition.
var definitions = map[Name]definition{
	InitialHeapSize:      {sizesHeap: true},
	MinHeapSize:          {sizesHeap: true},
	MaxHeapSize:          {sizesHeap: true},
	InitialRAMPercentage: {sizesHeap: true, overriddenBy: []Name{InitialHeapSize}},
	MaxRAMPercentage:     {sizesHeap: true, overriddenBy: []Name{MaxHeapSize}},
	NewSize:              {sizesHeap: true},
	MaxNewSize:           {sizesHeap: true},
	NewRatio:             {sizesHeap: true, overriddenBy: []Name{NewSize, MaxNewSize}},
	G1NewSizePercent:     {sizesHeap: true, overriddenBy: []Name{NewSize, NewRatio}},
	G1MaxNewSizePercent:  {sizesHeap: true, overriddenBy: []Name{MaxNewSize, NewRatio}},
	G1HeapRegionSize:     {sizesHeap: true},

	MaxGCPauseMillis:               {byDefault: DefaultPauseGoalMs},
	MaxTenuringThreshold:           {byDefault: 15},
	GCCardSizeInBytes:              {first: 18, byDefault: DefaultCardBytes},
	G1RSetRegionEntries:            {last: 17},
	InitiatingHeapOccupancyPercent: {renamedTo: G1IHOP},

	G1UseConcRefinement:                   {first: 20, isDiagnostic: true},
	G1RSetUpdatingPauseTimePercent:        {byDefault: DefaultBudgetPercent},
	G1UpdateBufferSize:                    {last: 25, byDefault: result.DefaultCardsPerBuffer},
	G1UseAdaptiveConcRefinement:           {last: 19},
	G1ConcRefinementGreenZone:             {last: 19},
	G1ConcRefinementYellowZone:            {last: 19},
	G1ConcRefinementRedZone:               {last: 19},
	G1ConcRefinementThresholdStep:         {last: 19},
	G1ConcRefinementServiceIntervalMillis: {last: 19},
	G1ConcRSLogCacheSize:                  {last: 20, byDefault: 10},
	G1ConcRSHotCardLimit:                  {last: 20},
}

// IsRetired reports whether this is a flag for cards that a later JDK has dropped.
// HotSpot ignores such a flag for a few releases, and then refuses to start with it.
func (n Name) IsRetired() bool { return definitions[n].last != 0 }

// LastRelease returns the last JDK release that heeds a retired flag, and 0 for any other flag.
func (n Name) LastRelease() int { return definitions[n].last }

// SizesHeap reports whether the flag sets the size of the heap or of a part of it.
// A value that suits one JVM can keep a JVM with a smaller heap from starting.
func (n Name) SizesHeap() bool { return definitions[n].sizesHeap }

// IsSize reports whether the flag's name marks it as a size. Of those, the ones that reach a megabyte are in bytes.
func (n Name) IsSize() bool { return strings.HasSuffix(string(n), "Size") }

// RenamedTo returns the flag that this one sets in newer releases, or "" if it has not been renamed.
func (n Name) RenamedTo() Name { return definitions[n].renamedTo }

// Flags are the flags of one run's JVM. Only a recording has their values, since a JVM does not log them.
type Flags struct {
	config   result.Config
	releases result.Releases
}

// Of returns the flags of a run.
func Of(run *result.Run) Flags { return Flags{config: run.Config, releases: run.Releases} }

// AreRecorded reports whether the run has the JVM's real flags.
func (f Flags) AreRecorded() bool { return len(f.config.Flags) > 0 || f.config.SetByUser != nil }

// Text returns a flag's value as the JVM printed it, and whether it was recorded.
func (f Flags) Text(name Name) (value string, isRecorded bool) {
	value, isRecorded = f.config.Flags[string(name)]
	return value, isRecorded
}

// Number returns the value of a numeric flag, and whether it was recorded. A size is in bytes.
func (f Flags) Number(name Name) (value float64, isRecorded bool) {
	value, err := strconv.ParseFloat(f.config.Flags[string(name)], 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

// NumberOrDefault returns the value of a numeric flag, or HotSpot's default if it was not recorded.
// It returns 0 where the default depends on the machine.
func (f Flags) NumberOrDefault(name Name) float64 {
	if value, isRecorded := f.Number(name); isRecorded {
		return value
	}
	return definitions[name].byDefault
}

// Megabytes returns the value of a flag that is a size, or 0 if it was not recorded.
func (f Flags) Megabytes(name Name) float64 { return f.NumberOrDefault(name) / Megabyte }

// IsOff reports whether a boolean flag was recorded as false.
func (f Flags) IsOff(name Name) bool { return f.config.Flags[string(name)] == "false" }

// Exists reports whether the flag is heeded by every JDK release that the run may be from.
func (f Flags) Exists(name Name) bool {
	d := definitions[name]
	if f.releases.First < d.first {
		return false
	}
	return d.last == 0 || f.releases.Last != nil && *f.releases.Last <= d.last
}

// IsSetByUser reports whether the user set the flag in a place where the JVM heeds it.
func (f Flags) IsSetByUser(name Name) bool {
	return slices.Contains(f.config.SetByUser, string(name)) && !slices.Contains(f.Ignored(), name)
}

// Origin returns where the user set a flag, in HotSpot's words, such as "command line" or "environment".
// It returns "" if the user did not set it, or if the recording does not say.
func (f Flags) Origin(name Name) string { return f.config.FlagOrigins[string(name)] }

// Ignored returns the flags that the user set in a place where this JVM does not heed them.
// Up to JDK 25, G1 takes the size of the young generation only from the command line.
func (f Flags) Ignored() []Name {
	var ignored []Name
	for _, name := range f.config.IgnoredFlags(f.releases.First) {
		ignored = append(ignored, Name(name))
	}
	return ignored
}

// OverriddenBy returns the flag that the JVM heeds instead of this one, or "" if there is none.
// For example, NewRatio keeps its value beside -Xmn, but has no effect.
func (f Flags) OverriddenBy(name Name) Name {
	for _, other := range definitions[name].overriddenBy {
		if f.IsSetByUser(other) && f.OverriddenBy(other) == "" {
			return other
		}
	}
	return ""
}
