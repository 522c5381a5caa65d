package accum

import (
	"strconv"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// summaries reads the JVM's remembered-set summaries. They give each refinement thread's CPU time, the number of
// coarsenings up to JDK 17, and the application threads' share of the refining up to JDK 14.
//
// The summary at exit covers the JVM's whole life. A periodic summary covers the time since the one before, so those
// are added up. They serve where the log has none from the exit.
type summaries struct {
	atExit, periodic summary

	// These describe the summary that is being read. It isCounted if all of its time is inside the range analysed.
	isAtExit, isCounted bool
	// cardsPerUnit is 1 if it counts cards, and the size of a buffer if it counts buffers.
	cardsPerUnit uint64
	// expectsWorkerTimes reports whether the next line of bare numbers has the workers' times.
	expectsWorkerTimes bool

	isLastPeriodicInRange bool
}

type summary struct {
	// from and to bound the time that it covers.
	from, to   time.Duration
	hasCounted bool
	// workerMs is by worker id.
	workerMs  []float64
	controlMs calc.Optional[float64]
	// cards were refined in all, and mutatorCards by application threads. Up to JDK 13 both are upper estimates,
	// because the JVM counts buffers.
	cards, mutatorCards calc.Optional[uint64]
	coarsenings         calc.Optional[uint64]
}

// addSummaryTitle takes the first line of a summary.
func (r *Run) addSummaryTitle(e *logparse.Event, at time.Duration, inRange bool) {
	s := &r.summaries
	s.expectsWorkerTimes = false
	s.isAtExit = string(e.Text()) == "Cumulative"
	if s.isAtExit {
		s.atExit = summary{to: at}
		s.isCounted = inRange && !r.hasSkipped
		return
	}
	// The first periodic summary covers the time from the JVM's start.
	s.isCounted = inRange && (s.isLastPeriodicInRange || r.isFromStart())
	s.isLastPeriodicInRange = inRange
	if s.isCounted {
		s.periodic.to = at
		s.periodic.hasCounted = true
	} else if !s.periodic.hasCounted {
		s.periodic.from = at
	}
}

// add takes any later line of a summary.
func (s *summaries) add(e *logparse.Event, cardsPerBuffer uint64) {
	if !s.isCounted {
		return
	}
	current := &s.periodic
	if s.isAtExit {
		current = &s.atExit
	}
	switch e.Kind {
	case logparse.KindSummaryTotal:
		total := calc.CountOf(e, logparse.FieldRefined)
		s.cardsPerUnit = 1
		if !total.IsKnown {
			total = calc.CountOf(e, logparse.FieldRefinedBuffers)
			s.cardsPerUnit = cardsPerBuffer
		}
		calc.AddCount(&current.cards, s.inCards(total))
	case logparse.KindSummaryMutatorShare:
		calc.AddCount(&current.mutatorCards, s.inCards(calc.CountOf(e, logparse.FieldSum)))
	case logparse.KindCoarsenings:
		calc.AddCount(&current.coarsenings, calc.CountOf(e, logparse.FieldSum))
	case logparse.KindControlTime:
		calc.AddAmount(&current.controlMs, calc.Known(1000*calc.AmountOf(e, logparse.FieldCPUSeconds).Value))
	case logparse.KindWorkerTimesHeading:
		s.expectsWorkerTimes = true
	case logparse.KindSamplingTimesHeading:
		s.expectsWorkerTimes = false
	case logparse.KindThreadTimes:
		if s.expectsWorkerTimes {
			current.addWorkerTimes(e.ThreadTimes())
		}
		s.expectsWorkerTimes = false
	default:
	}
}

func (s *summaries) inCards(count calc.Optional[uint64]) calc.Optional[uint64] {
	count.Value = min(count.Value, record.MaxBuffers) * s.cardsPerUnit
	return count
}

func (s *summary) addWorkerTimes(seconds []float64) {
	for worker, spent := range seconds[:min(len(seconds), record.MaxWorkers)] {
		if worker == len(s.workerMs) {
			s.workerMs = append(s.workerMs, 0)
		}
		s.workerMs[worker] += 1000 * spent
	}
}

// best returns the summary at exit if there is one, and otherwise the sum of the periodic ones, which may be empty.
func (s *summaries) best() *summary {
	if s.atExit.workerMs != nil || s.atExit.cards.IsKnown {
		return &s.atExit
	}
	return &s.periodic
}

// hasWholeSummary reports whether both the summary and the other lines cover the JVM's whole life.
func (r *Run) hasWholeSummary() bool {
	return r.isFromStart() && r.gaps == 0 && r.summaries.best() == &r.summaries.atExit
}

// mutatorShare returns the application threads' share of the refined cards, or nil if the summary does not give it.
func (s *summary) mutatorShare() *float64 {
	if !s.mutatorCards.IsKnown {
		return nil
	}
	return calc.Share(float64(min(s.mutatorCards.Value, s.cards.Value)), float64(s.cards.Value))
}

// result returns each thread's CPU time, or nil if the summary has none. Its bounds are known only if the log's clock
// is an uptime, since the summary counts from the JVM's start.
func (s *summary) result(isUptime bool, workers *workerSet) *result.CPU {
	if s.workerMs == nil {
		return nil
	}
	out := &result.CPU{Basis: result.CPUBasisRemsetSummary}
	if isUptime {
		out.FromS = new(calc.RoundSeconds(s.from.Seconds()))
		out.ToS = new(calc.RoundSeconds(s.to.Seconds()))
	}
	// The summary names no thread. These are the names in a thread dump, which changed with the control thread.
	prefix := "G1 Refine#"
	if s.controlMs.IsKnown {
		prefix = "G1 Refinement Workers#"
	}
	for worker, ms := range s.workerMs {
		usage := threadUsage{cpuMs: ms, cards: workers.cardsOf(worker)}
		out.Threads = append(out.Threads, usage.result(prefix+strconv.Itoa(worker), worker))
	}
	if s.controlMs.IsKnown {
		usage := threadUsage{cpuMs: s.controlMs.Value}
		out.Threads = append(out.Threads, usage.result("G1 Refine Control", controlThread))
	}
	return out
}
