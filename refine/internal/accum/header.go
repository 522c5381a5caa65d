package accum

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

// header is what a run says of its JVM.
type header struct {
	hasStart                                     bool // the run's first line is the JVM's first
	hasBody, hasRefinement, namesParallelWorkers bool

	isG1, namesOtherCollector bool

	ignoredFlags      []string
	initialHeap       calc.Optional[uint64] // in bytes
	regionBytes       calc.Optional[uint64]
	isPreTouched      calc.Optional[bool]
	version, build    string
	cpus              calc.Optional[uint64]
	parallelWorkers   calc.Optional[uint64]
	refinementWorkers calc.Optional[uint64]
	cardBytes         calc.Optional[uint64]
	flags, origins    map[string]string
	bufferCards       uint64 // 0 unless recorded
	stores            []result.Store
	storeSampling     *result.StoreSampling
	workersPlace      record.Place // where the number of workers is told, or would be

	// The releases that every wording seen so far allows; a maximum of 0 is open.
	minRelease, maxRelease int
}

func (h *header) add(e *logparse.Event, at *record.Place) {
	if e.IsRefinement() {
		if h.workersPlace.Line == 0 {
			h.workersPlace = *at
		}
		h.hasRefinement = true
		h.narrowReleases(e.Releases())
	}
	if record.IsHeader(e.Kind) {
		h.addHeaderLine(e, at)
	} else {
		h.hasBody = true
	}
}

func (h *header) addHeaderLine(e *logparse.Event, at *record.Place) {
	h.hasStart = h.hasStart || e.Kind.OpensLog()
	switch e.Kind {
	case logparse.KindCollector:
		h.isG1 = string(e.Text()) == "G1"
		h.namesOtherCollector = !h.isG1
	case logparse.KindVersion:
		h.setVersion(string(e.Text()))
	case logparse.KindCPUs:
		// -XX:ActiveProcessorCount can claim more than the machine has.
		h.cpus = calc.Known(min(calc.CountOf(e, logparse.FieldAvailableCPUs).Value, calc.CountOf(e, logparse.FieldCPUs).Value))
	case logparse.KindParallelWorkers:
		h.parallelWorkers, h.namesParallelWorkers, h.workersPlace = calc.CountOf(e, logparse.FieldMaxThreads), true, *at
	case logparse.KindRefinementWorkers:
		h.refinementWorkers = calc.CountOf(e, logparse.FieldMaxThreads)
	case logparse.KindRegionSize:
		h.regionBytes = calc.Known(min(calc.CountOf(e, logparse.FieldSize).Value, math.MaxUint32) << 20)
	case logparse.KindCardSize:
		h.cardBytes = calc.CountOf(e, logparse.FieldSize)
	default:
	}
}

// addHeapDetail takes a line about how the heap is set up.
func (h *header) addHeapDetail(e *logparse.Event) {
	bytes, hasSize := e.Capacity()
	switch {
	case e.Kind == logparse.KindPreTouch:
		h.isPreTouched = calc.Known(string(e.Text()) == "Enabled")
	case e.Kind == logparse.KindHeapRegionSize && hasSize:
		h.regionBytes = calc.Known(bytes)
	case e.Kind == logparse.KindHeapCapacity && hasSize && string(e.Text()) == "Initial":
		h.initialHeap = calc.Known(bytes)
	}
}

// cardsPerRegion assumes the smallest region that G1 has, and the default card, where the log gives no sizes.
func (h *header) cardsPerRegion() uint64 {
	const smallestRegionBytes, defaultCardBytes = 1 << 20, 512
	return cmp.Or(h.regionBytes.Value, smallestRegionBytes) / cmp.Or(h.cardBytes.Value, defaultCardBytes)
}

// setVersion splits "21.0.10+7 (release)".
func (h *header) setVersion(text string) {
	h.version = text
	if open := strings.LastIndex(text, " ("); open >= 0 {
		h.version, h.build = text[:open], strings.TrimSuffix(text[open+2:], ")")
	}
}

// narrowReleases ignores a wording that contradicts those before it, such as a torn line's.
func (h *header) narrowReleases(first, last int) {
	if first > h.minRelease && (h.maxRelease == 0 || first <= h.maxRelease) {
		h.minRelease = first
	}
	if last != 0 && (h.maxRelease == 0 || last < h.maxRelease) && last >= h.minRelease {
		h.maxRelease = last
	}
}

func (h *header) design() result.Design {
	switch {
	case h.minRelease >= 26:
		return result.DesignSweeps
	case h.maxRelease != 0 && h.maxRelease <= 19:
		return result.DesignZones
	case h.minRelease >= 20 && h.maxRelease != 0:
		return result.DesignTarget
	default:
		return result.DesignUnknown
	}
}

// backlogUnit is "" where no wording tells.
func (h *header) backlogUnit() string {
	switch {
	case h.maxRelease != 0 && h.maxRelease <= 13:
		return "buffers"
	case h.minRelease >= 14:
		return "cards"
	default:
		return ""
	}
}

// releases trusts the header over the wording, since vendors backport.
func (h *header) releases() result.Releases {
	end := strings.IndexFunc(h.version+".", func(c rune) bool { return c < '0' || c > '9' })
	if release, err := strconv.Atoi(h.version[:end]); err == nil && release >= 9 {
		return result.Releases{First: release, Last: &release}
	}
	releases := result.Releases{First: max(h.minRelease, 9)}
	if h.maxRelease != 0 {
		releases.Last = new(h.maxRelease)
	}
	return releases
}

// MaxRecordedFlags is how many of a recording's flags are kept.
const MaxRecordedFlags = 256

const maxStores = 100

func (h *header) cardsPerBuffer() uint64 { return cmp.Or(h.bufferCards, result.DefaultCardsPerBuffer) }

// recordFact takes one of the facts that "g1refine record" adds to a log.
func (h *header) recordFact(text string) {
	switch fact := recorded.Parse(text).(type) {
	case recorded.Version:
		h.setVersion(string(fact))
	case recorded.CPUs:
		h.cpus = h.cpus.Or(calc.Known(uint64(fact)))
	case recorded.Flag:
		h.recordFlag(fact.Name, fact.Value)
	case recorded.FlagOrigin:
		h.origins = withEntry(h.origins, fact.Flag, fact.Origin)
	case recorded.Store:
		if len(h.stores) < maxStores {
			h.stores = append(h.stores, result.Store(fact))
		}
	case recorded.StoreSampling:
		h.storeSampling = new(result.StoreSampling(fact))
	}
}

func (h *header) recordFlag(name, value string) {
	h.flags = withEntry(h.flags, name, value)
	number, err := strconv.ParseUint(value, 10, 64)
	parsed := calc.KnownIf(err == nil, number)
	switch name {
	case "G1UpdateBufferSize":
		h.bufferCards = (&result.Config{Flags: h.flags}).CardsPerBuffer()
	case "G1HeapRegionSize":
		h.regionBytes = parsed.Or(h.regionBytes)
	case "AlwaysPreTouch":
		h.isPreTouched = calc.Known(value == "true")
	case "InitialHeapSize":
		h.initialHeap = parsed
	case "ParallelGCThreads":
		h.parallelWorkers = parsed
	case "G1ConcRefinementThreads":
		h.refinementWorkers = parsed
	case "GCCardSizeInBytes":
		h.cardBytes = parsed
	}
}

// withEntry sets an entry of a map that may be nil, unless the map is full, and returns the map.
func withEntry(entries map[string]string, key, value string) map[string]string {
	if entries == nil {
		entries = map[string]string{}
	}
	if len(entries) < MaxRecordedFlags {
		entries[key] = value
	}
	return entries
}

func (h *header) fill(out *result.Run) {
	out.JDK, out.Build, out.Design, out.Releases = calc.TextOrNil(h.version), calc.TextOrNil(h.build), h.design(), h.releases()
	out.Config = result.Config{
		ParallelWorkers: h.parallelWorkers.Pointer(), CardBytes: h.cardBytes.Pointer(),
		FlagOrigins: maps.Clone(h.origins),
	}
	out.Config.SetStoredFlags(h.flags)
	out.Stores = slices.Clone(h.stores)
	out.StoreSampling = h.storeSampling
}

// budgetOfFixedZones goes by the recorded flags, since older JDKs log the budget only as they update the zones.
func (h *header) budgetOfFixedZones() calc.Optional[float64] {
	if h.flags["G1UseAdaptiveConcRefinement"] != "false" {
		return calc.Optional[float64]{}
	}
	config := result.Config{Flags: h.flags}
	ms := config.NumericFlag("MaxGCPauseMillis") * config.NumericFlag("G1RSetUpdatingPauseTimePercent") / 100
	return calc.Optional[float64]{Value: ms, IsKnown: ms > 0}
}
