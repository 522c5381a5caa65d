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

const megabyte = 1 << 20

// header is what a run shows of its JVM's release and set-up. It has three sources: the lines that a JVM logs as it
// starts, the facts in a recording, and the formats of all other lines, which differ between releases.
type header struct {
	// hasStart reports whether the run has the JVM's first line, and hasBody whether it has any line past the header.
	hasStart, hasBody bool
	// hasRefinement reports whether it has a refinement line, and hasCardRows a phase row on cards. Only G1 logs those.
	hasRefinement, hasCardRows bool
	// isG1 reports whether the header or a pause's title points to G1.
	isG1, namesOtherCollector bool

	version, build string
	// byRefinement has the releases that the formats of the refinement lines allow, and byAnyLine those that phase rows
	// and the header allow as well.
	byRefinement, byAnyLine releaseRange

	cpus, parallelWorkers, refinementWorkers calc.Optional[uint64]
	// logsParallelWorkers reports whether the header has the line that "Concurrent Refinement Workers" would follow.
	logsParallelWorkers bool
	// workersPlace is that line, or else the first refinement line. A finding about missing workers points to it.
	workersPlace record.Place

	cardBytes, regionBytes, initialHeapBytes calc.Optional[uint64]
	isPreTouched                             calc.Optional[bool]
	// ignoredFlags are those that the JVM warned of on its console.
	ignoredFlags []string

	// The rest is known only for a recording. goalMs and bufferCards are parsed from the flags, or else are 0.
	flags, origins map[string]string
	goalMs         float64
	bufferCards    uint64
	stores         []result.Store
	storeSampling  *result.StoreSampling
}

func (h *header) add(e *logparse.Event, at record.Place) {
	if e.IsRefinement() {
		if h.workersPlace.Line == 0 {
			h.workersPlace = at
		}
		h.hasRefinement = true
		h.byRefinement.narrow(e.Releases())
	}
	if e.IsRefinement() || e.Kind == logparse.KindPhase || e.Kind == logparse.KindRegionSize {
		h.byAnyLine.narrow(e.Releases())
	}
	h.hasCardRows = h.hasCardRows || e.Kind == logparse.KindPhase
	h.hasStart = h.hasStart || e.Kind.OpensLog()
	h.hasBody = h.hasBody || !record.IsHeader(e.Kind)

	switch e.Kind {
	case logparse.KindCollector:
		h.isG1 = string(e.Text()) == "G1"
		h.namesOtherCollector = !h.isG1
	case logparse.KindVersion:
		h.setVersion(string(e.Text()))
	case logparse.KindCPUs:
		// -XX:ActiveProcessorCount can claim more CPUs than the machine has.
		available := calc.CountOf(e, logparse.FieldAvailableCPUs).Value
		h.cpus = calc.Known(min(available, calc.CountOf(e, logparse.FieldCPUs).Value))
	case logparse.KindParallelWorkers:
		h.parallelWorkers = calc.CountOf(e, logparse.FieldMaxThreads)
		h.logsParallelWorkers = true
		h.workersPlace = at
	case logparse.KindRefinementWorkers:
		h.refinementWorkers = calc.CountOf(e, logparse.FieldMaxThreads)
	case logparse.KindRegionSize:
		h.regionBytes = calc.Known(min(calc.CountOf(e, logparse.FieldSize).Value, math.MaxUint32) * megabyte)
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
		h.initialHeapBytes = calc.Known(bytes)
	}
}

// setVersion splits a text such as "21.0.10+7 (release)" into the version and the build.
func (h *header) setVersion(text string) {
	h.version = text
	if open := strings.LastIndex(text, " ("); open >= 0 {
		h.version = text[:open]
		h.build = strings.TrimSuffix(text[open+len(" ("):], ")")
	}
}

// releaseRange is a range of JDK releases. A last of 0 means "and later", so the zero value allows every release.
type releaseRange struct{ first, last int }

// narrow takes the releases that use a line's format. It ignores a bound that contradicts the lines before, as that of
// a torn line may.
func (r *releaseRange) narrow(first, last int) {
	isOpenEnded := r.last == 0
	if first > r.first && (isOpenEnded || first <= r.last) {
		r.first = first
	}
	if last != 0 && last >= r.first && (isOpenEnded || last < r.last) {
		r.last = last
	}
}

func (r *releaseRange) isAtLeast(release int) bool { return r.first >= release }

func (r *releaseRange) isAtMost(release int) bool { return r.last != 0 && r.last <= release }

// design goes by the message formats and not by the version, because vendors backport a design with its messages.
func (h *header) design() result.Design {
	switch {
	case h.byRefinement.isAtLeast(26):
		return result.DesignSweeps
	case h.byRefinement.isAtMost(19):
		return result.DesignZones
	case h.byRefinement.isAtLeast(20) && h.byRefinement.isAtMost(25):
		return result.DesignTarget
	default:
		return result.DesignUnknown
	}
}

// The units in which a JVM logs its backlog.
const (
	unitBuffers = "buffers"
	unitCards   = "cards"
)

// backlogUnit returns the unit of the backlog and the zones, or "" if no message format tells.
func (h *header) backlogUnit() string {
	switch {
	case h.byRefinement.isAtMost(13):
		return unitBuffers
	case h.byRefinement.isAtLeast(14):
		return unitCards
	default:
		return ""
	}
}

// releases returns the release in the JVM's version or, without one, those that the message formats allow.
func (h *header) releases() result.Releases {
	const firstWithUnifiedLogging = 9
	digits := len(h.version) - len(strings.TrimLeft(h.version, "0123456789"))
	if release, err := strconv.Atoi(h.version[:digits]); err == nil && release >= firstWithUnifiedLogging {
		return result.Releases{First: release, Last: new(release)}
	}
	releases := result.Releases{First: max(h.byAnyLine.first, firstWithUnifiedLogging)}
	if h.byAnyLine.last != 0 {
		releases.Last = new(h.byAnyLine.last)
	}
	return releases
}

func (h *header) cardsPerBuffer() uint64 { return cmp.Or(h.bufferCards, result.DefaultCardsPerBuffer) }

// cardsPerRegion assumes G1's smallest region and the default card where the log does not give their sizes.
func (h *header) cardsPerRegion() uint64 {
	const defaultCardBytes = 512
	return cmp.Or(h.regionBytes.Value, megabyte) / cmp.Or(h.cardBytes.Value, defaultCardBytes)
}

// These limits keep a damaged recording from using unbounded memory. Real ones have far fewer.
const (
	// MaxRecordedFlags is how many of a recording's flags are kept.
	MaxRecordedFlags  = 256
	maxRecordedStores = 100
)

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
		if len(h.stores) < maxRecordedStores {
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
	case "MaxGCPauseMillis":
		h.goalMs = float64(parsed.Value)
	case "G1UpdateBufferSize":
		h.bufferCards = (&result.Config{Flags: h.flags}).CardsPerBuffer()
	case "G1HeapRegionSize":
		h.regionBytes = parsed.Or(h.regionBytes)
	case "AlwaysPreTouch":
		h.isPreTouched = calc.Known(value == "true")
	case "InitialHeapSize":
		h.initialHeapBytes = parsed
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

// isFlagOff reports whether a recording shows that a boolean flag is off.
func (h *header) isFlagOff(name string) bool { return h.flags[name] == "false" }

// budgetOfFixedZones works the budget for pending cards out from the recorded flags, if the zones are fixed.
// Older JDKs log the budget only as they update the zones.
func (h *header) budgetOfFixedZones() calc.Optional[float64] {
	if !h.isFlagOff("G1UseAdaptiveConcRefinement") {
		return calc.Optional[float64]{}
	}
	percent := (&result.Config{Flags: h.flags}).NumericFlag("G1RSetUpdatingPauseTimePercent")
	ms := h.goalMs * percent / 100
	return calc.KnownIf(ms > 0, ms)
}

func (h *header) fill(out *result.Run) {
	out.JDK = calc.TextOrNil(h.version)
	out.Build = calc.TextOrNil(h.build)
	out.Design = h.design()
	out.Releases = h.releases()
	out.Config.ParallelWorkers = h.parallelWorkers.Pointer()
	out.Config.CardBytes = h.cardBytes.Pointer()
	out.Config.FlagOrigins = maps.Clone(h.origins)
	out.Config.SetStoredFlags(h.flags)
	out.Stores = slices.Clone(h.stores)
	out.StoreSampling = h.storeSampling
}
