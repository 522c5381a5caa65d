package accum

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// samples turns the totals that g1refine record samples into the CPU time between its rounds.
// A round is a line for each refinement thread, and then one for the process.
type samples struct {
	threads []sampledThread // in the order first seen
	next    int             // where the next line's thread probably is

	last      processSample
	hasLast   bool // the last round is in the range too
	isCounted bool // some stretch between rounds is
	from, to  time.Duration

	pauseThreadsMs, processMs, throttledMs calc.Optional[float64]
	periods, throttledPeriods, cpus        calc.Optional[float64]
	cards                                  uint64 // refined in the stretches counted
}

type sampledThread struct {
	id     uint64
	name   string
	worker int // -1 for the control thread
	// latest is from this round, last from the one before, and counted sums the stretches in the range.
	latest, last, counted threadSample
}

type threadSample struct {
	cpuMs  float64
	waitMs calc.Optional[float64]
	cards  uint64
}

type processSample struct {
	at                                 time.Duration
	cpuMs, pauseThreadsMs, throttledMs float64
	periods, throttledPeriods          float64
	cards                              uint64
}

func (s *samples) addThread(e *logparse.Event) {
	id := calc.CountOf(e, logparse.FieldThreadID).Value
	if s.next >= len(s.threads) || s.threads[s.next].id != id {
		s.next = slices.IndexFunc(s.threads, func(t sampledThread) bool { return t.id == id })
	}
	if s.next < 0 {
		s.next = len(s.threads)
		if s.next > record.MaxWorkers {
			return
		}
		s.threads = append(s.threads, newSampledThread(id, string(e.Text())))
	}
	s.threads[s.next].latest = threadSample{cpuMs: calc.AmountOf(e, logparse.FieldCPUMs).Value, waitMs: calc.AmountOf(e, logparse.FieldWaitMs)}
	s.next++
}

// newSampledThread mends the names of JDK 26 and later, which Linux cuts in the middle.
func newSampledThread(id uint64, name string) sampledThread {
	t := sampledThread{id: id, name: strings.NewReplacer("Refi..kers", "Refinement Workers", "Refi..ontrol", "Refine Control").Replace(name), worker: -1}
	if _, number, ok := strings.Cut(name, "#"); ok {
		if worker, err := strconv.ParseUint(number, 10, 16); err == nil {
			t.worker = int(worker)
		}
	}
	return t
}

// endRound returns the stretch since the last round, which is empty unless it counts.
// Before a JVM's first round all its totals were 0, so that stretch counts if fromStart.
func (s *samples) endRound(e *logparse.Event, at time.Duration, inRange, fromStart bool, workers *workerSet, cards uint64) (stretch record.CPU) {
	counts := inRange && (s.hasLast || fromStart) && at >= s.last.at
	before := s.last
	grown := func(total *calc.Optional[float64], f logparse.Field, last *float64) float64 {
		now := calc.AmountOf(e, f)
		if count, isCount := e.Count(f); isCount {
			now = calc.Known(float64(count))
		}
		if !now.IsKnown {
			return 0
		}
		more := max(0, now.Value-*last)
		*last = max(*last, now.Value)
		if counts {
			calc.AddAmount(total, calc.Known(more))
		}
		return more
	}
	stretch.ProcessMs = grown(&s.processMs, logparse.FieldCPUMs, &s.last.cpuMs)
	stretch.PauseThreadsMs = grown(&s.pauseThreadsMs, logparse.FieldPauseCPUMs, &s.last.pauseThreadsMs)
	grown(&s.throttledMs, logparse.FieldThrottledMs, &s.last.throttledMs)
	grown(&s.periods, logparse.FieldPeriods, &s.last.periods)
	grown(&s.throttledPeriods, logparse.FieldThrottledPeriods, &s.last.throttledPeriods)
	stretch.ElapsedMs = calc.Milliseconds(at - before.at)
	for i := range s.threads {
		t := &s.threads[i]
		t.latest.cards = workers.cardsOf(t.worker)
		if counts {
			t.count(&stretch)
		}
		t.last = t.latest
	}
	s.last.at, s.last.cards, s.hasLast, s.next = at, cards, inRange, 0
	if !counts {
		return record.CPU{}
	}
	if !s.isCounted {
		s.from, s.isCounted = before.at, true
	}
	s.to, s.cpus = at, calc.AmountOf(e, logparse.FieldUsableCPUs).Or(s.cpus)
	s.cards += cards - min(cards, before.cards)
	return stretch
}

func (t *sampledThread) count(stretch *record.CPU) {
	cpuMs := max(0, t.latest.cpuMs-t.last.cpuMs)
	t.counted.cpuMs += cpuMs
	t.counted.cards += t.latest.cards - t.last.cards
	stretch.RefinementMs += cpuMs
	if t.latest.waitMs.IsKnown {
		waitMs := max(0, t.latest.waitMs.Value-t.last.waitMs.Value)
		calc.AddAmount(&t.counted.waitMs, calc.Known(waitMs))
		stretch.WaitMs += waitMs
		stretch.WaitElapsedMs = stretch.ElapsedMs
	}
}

func (s *samples) result() *result.CPU {
	if !s.isCounted {
		return nil
	}
	cpu := &result.CPU{
		Basis: result.CPUBasisSampled, FromS: new(calc.RoundSeconds(s.from.Seconds())), ToS: new(calc.RoundSeconds(s.to.Seconds())),
		PauseThreadsMs: calc.RoundedMs(s.pauseThreadsMs), ProcessMs: calc.RoundedMs(s.processMs), ThrottledMs: calc.RoundedMs(s.throttledMs),
		ThrottledShare: calc.Share(min(s.throttledPeriods.Value, s.periods.Value), s.periods.Value), CPUs: s.cpus.Pointer(),
	}
	var waitMs calc.Optional[float64]
	threads := slices.SortedStableFunc(slices.Values(s.threads), func(a, b sampledThread) int { return cmp.Compare(uint(a.worker), uint(b.worker)) })
	for _, t := range threads {
		cpu.Threads = append(cpu.Threads, threadCPU(t.name, t.worker, t.counted))
		calc.AddAmount(&waitMs, t.counted.waitMs)
	}
	cpu.WaitMs = calc.RoundedMs(waitMs)
	return cpu
}
