package refine

import (
	"maps"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/logparse"
)

// header is what a run says of its JVM.
type header struct {
	seen   uint64 // a bit for each kind of header line
	opened bool   // the run's first line is the JVM's first

	version, build    string
	cpus              optional[uint64]
	parallelWorkers   optional[uint64]
	refinementWorkers optional[uint64]
	cardBytes         optional[uint64]
	flags             map[string]string
	workersPlace      place // where the number of workers is told, or would be

	// The releases that every wording seen so far allows; a last of 0 is open.
	first, last int
}

func isHeader(kind logparse.Kind) bool {
	return kind >= logparse.KindCollector && kind <= logparse.KindRefinementWorkers || kind == logparse.KindInitialZones
}

func (h *header) has(kind logparse.Kind) bool { return h.seen&(1<<kind) != 0 }

func (h *header) add(e *logparse.Event) {
	h.seen |= 1 << e.Kind
	h.opened = h.opened || e.Kind.OpensLog()
	switch e.Kind {
	case logparse.KindVersion:
		h.setVersion(string(e.Text()))
	case logparse.KindCPUs:
		h.cpus = countOf(e, logparse.FieldAvailableCPUs)
	case logparse.KindParallelWorkers:
		h.parallelWorkers = countOf(e, logparse.FieldMaxThreads)
	case logparse.KindRefinementWorkers:
		h.refinementWorkers = countOf(e, logparse.FieldMaxThreads)
	case logparse.KindCardSize:
		h.cardBytes = countOf(e, logparse.FieldSize)
	default:
	}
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
	if first > h.first && (h.last == 0 || first <= h.last) {
		h.first = first
	}
	if last != 0 && (h.last == 0 || last < h.last) && last >= h.first {
		h.last = last
	}
}

func (h *header) design() Design {
	switch {
	case h.first >= 26:
		return DesignSweeps
	case h.last != 0 && h.last <= 19:
		return DesignZones
	case h.first >= 20 && h.last != 0:
		return DesignTarget
	default:
		return DesignUnknown
	}
}

// countsBuffers and countsCards are both false where no wording tells the unit.
func (h *header) countsBuffers() bool { return h.last != 0 && h.last <= 13 }
func (h *header) countsCards() bool   { return h.first >= 14 }

// releases trusts the header over the wording, since vendors backport.
func (h *header) releases() Releases {
	end := strings.IndexFunc(h.version+".", func(c rune) bool { return c < '0' || c > '9' })
	if release, err := strconv.Atoi(h.version[:end]); err == nil && release >= 9 {
		return Releases{First: release, Last: &release}
	}
	releases := Releases{First: max(h.first, 9)}
	if h.last != 0 {
		releases.Last = new(h.last)
	}
	return releases
}

const maxRecordedFlags = 32

// recordFact takes a "name=value" that g1refine record fetched from the JVM.
func (h *header) recordFact(fact string) {
	name, value, _ := strings.Cut(fact, "=")
	number, err := strconv.ParseUint(value, 10, 64)
	parsed := optional[uint64]{number, err == nil}
	switch name {
	case "version":
		h.setVersion(value)
		return
	case "cpus":
		h.cpus = parsed
		return
	case "ParallelGCThreads":
		h.parallelWorkers = parsed
	case "G1ConcRefinementThreads":
		h.refinementWorkers = parsed
	case "GCCardSizeInBytes":
		h.cardBytes = parsed
	}
	if h.flags == nil {
		h.flags = map[string]string{}
	}
	if len(h.flags) < maxRecordedFlags {
		h.flags[name] = value
	}
}

func (h *header) numericFlag(name string) optional[float64] {
	value, err := strconv.ParseUint(h.flags[name], 10, 32)
	return optional[float64]{float64(value), err == nil}
}

func (h *header) config() Config {
	return Config{
		CPUs: h.cpus.pointer(), ParallelWorkers: h.parallelWorkers.pointer(),
		RefinementWorkers: h.refinementWorkers.pointer(), CardBytes: h.cardBytes.pointer(), Flags: maps.Clone(h.flags),
	}
}
