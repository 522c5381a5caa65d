package accum

import (
	"strconv"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// summaries reads the remembered-set summaries, for each thread's CPU time and, up to JDK 14, the
// application threads' share of the work. The one at exit covers the JVM's whole life. A periodic
// one covers the time since the one before, so those are added up, and serve where there is no other.
type summaries struct {
	atExit, periodic summary
	isAtExit         bool // the one being read is
	isCounted        bool // all of its time is in the range
	hasLast          bool // the one before was in the range
	cardsPerUnit     uint64
	wantsTimes       bool // the next bare values are the workers'
}

type summary struct {
	from, to  time.Duration
	isBegun   bool
	workerMs  []float64
	controlMs calc.Optional[float64]
	// The work is counted in buffers up to JDK 13, which make cards an upper estimate.
	cards, mutatorCards calc.Optional[uint64]
	coarsenings         calc.Optional[uint64]
}

// begin takes a summary's title. The first periodic one covers the time from the JVM's start.
func (s *summaries) begin(e *logparse.Event, at time.Duration, inRange, fromStart, isWhole bool) {
	s.isAtExit, s.wantsTimes = string(e.Text()) == "Cumulative", false
	if s.isAtExit {
		s.atExit, s.isCounted = summary{to: at}, inRange && isWhole
		return
	}
	s.isCounted, s.hasLast = inRange && (s.hasLast || fromStart), inRange
	if s.isCounted {
		s.periodic.to, s.periodic.isBegun = at, true
	} else if !s.periodic.isBegun {
		s.periodic.from = at
	}
}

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
			total, s.cardsPerUnit = calc.CountOf(e, logparse.FieldRefinedBuffers), cardsPerBuffer
		}
		calc.AddCount(&current.cards, s.inCards(total))
	case logparse.KindSummaryMutatorShare:
		calc.AddCount(&current.mutatorCards, s.inCards(calc.CountOf(e, logparse.FieldSum)))
	case logparse.KindWorkerTimesHeading, logparse.KindSamplingTimesHeading:
		s.wantsTimes = e.Kind == logparse.KindWorkerTimesHeading
	case logparse.KindCoarsenings:
		calc.AddCount(&current.coarsenings, calc.CountOf(e, logparse.FieldSum))
	case logparse.KindControlTime:
		calc.AddAmount(&current.controlMs, calc.Known(1000*calc.AmountOf(e, logparse.FieldCPUSeconds).Value))
	case logparse.KindThreadTimes:
		if s.wantsTimes {
			current.addTimes(e.ThreadTimes())
		}
		s.wantsTimes = false
	default:
	}
}

func (s *summaries) inCards(n calc.Optional[uint64]) calc.Optional[uint64] {
	n.Value = min(n.Value, 1<<55) * s.cardsPerUnit
	return n
}

func (s *summary) addTimes(seconds []float64) {
	for worker, spent := range seconds[:min(len(seconds), record.MaxWorkers)] {
		if worker == len(s.workerMs) {
			s.workerMs = append(s.workerMs, 0)
		}
		s.workerMs[worker] += 1000 * spent
	}
}

func (s *summaries) best() *summary {
	if s.atExit.workerMs != nil || s.atExit.cards.IsKnown {
		return &s.atExit
	}
	return &s.periodic
}

func (s *summary) mutatorShare() *float64 {
	if !s.mutatorCards.IsKnown {
		return nil
	}
	return calc.Share(float64(min(s.mutatorCards.Value, s.cards.Value)), float64(s.cards.Value))
}

// result gives each worker's rate too, if cardsOf does.
func (s *summary) result(isTimed bool, cardsOf func(worker int) uint64) *result.CPU {
	if s.workerMs == nil {
		return nil
	}
	cpu, prefix := &result.CPU{Basis: result.CPUBasisRemsetSummary}, "G1 Refine#"
	if isTimed {
		cpu.FromS, cpu.ToS = new(calc.RoundSeconds(s.from.Seconds())), new(calc.RoundSeconds(s.to.Seconds()))
	}
	if s.controlMs.IsKnown {
		prefix = "G1 Refinement Workers#"
	}
	for worker, ms := range s.workerMs {
		cpu.Threads = append(cpu.Threads, threadCPU(prefix+strconv.Itoa(worker), worker, threadSample{cpuMs: ms, cards: cardsOf(worker)}))
	}
	if s.controlMs.IsKnown {
		cpu.Threads = append(cpu.Threads, threadCPU("G1 Refine Control", -1, threadSample{cpuMs: s.controlMs.Value}))
	}
	return cpu
}
