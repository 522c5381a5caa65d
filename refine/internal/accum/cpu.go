package accum

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// samples turns the running totals that "g1refine record" samples into the CPU time between its rounds. A round is a
// line for each refinement thread, and then one for the process. The time from one round to the next is counted if
// both are inside the range analysed.
type samples struct {
	// threads are in the order first seen. Rounds list them in that order, so next is where the next line's will be.
	threads []sampledThread
	next    int

	// lastAt is the time of the last round, and lastCards is what the workers had refined by then.
	lastAt        time.Duration
	lastCards     uint64
	isLastInRange bool

	// The rest sums up the time that is counted, which runs from from to to if hasCounted.
	hasCounted                             bool
	from, to                               time.Duration
	processMs, pauseThreadsMs, throttledMs runningTotal
	periods, throttledPeriods              runningTotal
	cpus                                   calc.Optional[float64]
	cards                                  uint64
}

// runningTotal follows a total that only grows, and sums up its growth over the time that is counted.
type runningTotal struct {
	last    float64
	counted calc.Optional[float64]
}

// update takes the next reading, and returns the growth since the last one.
func (t *runningTotal) update(reading calc.Optional[float64], isCounted bool) float64 {
	if !reading.IsKnown {
		return 0
	}
	growth := max(0, reading.Value-t.last)
	t.last = max(t.last, reading.Value)
	if isCounted {
		calc.AddAmount(&t.counted, calc.Known(growth))
	}
	return growth
}

// controlThread stands in for a worker's id in the control thread of JDK 26 and later.
const controlThread = -1

type sampledThread struct {
	// id is the operating system's, and worker is the JVM's.
	id     uint64
	worker int
	name   string
	// latest is from this round and previous from the one before. counted sums up the time that is counted.
	latest, previous, counted threadUsage
}

// threadUsage is a thread's time on a CPU, its time waiting for one, and the cards that it refined.
type threadUsage struct {
	cpuMs  float64
	waitMs calc.Optional[float64]
	cards  uint64
}

// exist reports whether the range analysed has a round.
func (s *samples) exist() bool { return s.isLastInRange || s.hasCounted }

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
	s.threads[s.next].latest = threadUsage{
		cpuMs:  calc.AmountOf(e, logparse.FieldCPUMs).Value,
		waitMs: calc.AmountOf(e, logparse.FieldWaitMs),
	}
	s.next++
}

// fullThreadNames restores the names of JDK 26 and later, which are shortened in the middle to fit Linux's limit.
var fullThreadNames = strings.NewReplacer("Refi..kers", "Refinement Workers", "Refi..ontrol", "Refine Control")

func newSampledThread(id uint64, name string) sampledThread {
	t := sampledThread{id: id, worker: controlThread, name: fullThreadNames.Replace(name)}
	_, number, _ := strings.Cut(name, "#")
	if worker, err := strconv.ParseUint(number, 10, 16); err == nil {
		t.worker = int(worker)
	}
	return t
}

// addProcessSample takes the line that ends a round of samples.
func (r *Run) addProcessSample(e *logparse.Event, at time.Duration, inRange bool) {
	s := &r.samples
	// All of a JVM's totals are 0 as it starts, so its start serves as the round before the first.
	hasRoundBefore := s.isLastInRange || r.isFromStart() && !s.hasCounted
	isCounted := inRange && hasRoundBefore && at >= s.lastAt
	cpu := s.endRound(e, at, isCounted, &r.workers, r.refinedCards())
	s.isLastInRange = inRange

	if middle := at - calc.Duration(cpu.ElapsedMs/2); middle >= r.intervals.startupEnd {
		r.intervals.cpu.Add(&cpu)
	}
	if !r.noteAlive(e, at, inRange) {
		return
	}
	if !r.extent.isTimed {
		r.startTiming(e, at)
	}
	r.extent.include(at)
	if cpu.ElapsedMs > 0 {
		r.Timeline.AddCPU(at-calc.Duration(cpu.ElapsedMs), at, &cpu)
	}
}

// endRound returns the CPU time since the last round, which is zero unless isCounted. All workers have refined the
// given cards so far.
func (s *samples) endRound(
	e *logparse.Event, at time.Duration, isCounted bool, workers *workerSet, cards uint64,
) record.CPU {
	count := func(f logparse.Field) calc.Optional[float64] {
		n, ok := e.Count(f)
		return calc.KnownIf(ok, float64(n))
	}
	cpu := record.CPU{
		ElapsedMs:      calc.Milliseconds(at - s.lastAt),
		ProcessMs:      s.processMs.update(calc.AmountOf(e, logparse.FieldCPUMs), isCounted),
		PauseThreadsMs: s.pauseThreadsMs.update(calc.AmountOf(e, logparse.FieldPauseCPUMs), isCounted),
	}
	s.throttledMs.update(calc.AmountOf(e, logparse.FieldThrottledMs), isCounted)
	s.periods.update(count(logparse.FieldPeriods), isCounted)
	s.throttledPeriods.update(count(logparse.FieldThrottledPeriods), isCounted)
	for i := range s.threads {
		t := &s.threads[i]
		t.latest.cards = workers.cardsOf(t.worker)
		if isCounted {
			t.countGrowth(&cpu)
		}
		t.previous = t.latest
	}

	if isCounted {
		if !s.hasCounted {
			s.from = s.lastAt
		}
		s.hasCounted = true
		s.to = at
		s.cpus = calc.AmountOf(e, logparse.FieldUsableCPUs).Or(s.cpus)
		s.cards += cards - min(cards, s.lastCards)
	} else {
		cpu = record.CPU{}
	}
	s.lastAt = at
	s.lastCards = cards
	s.next = 0
	return cpu
}

// countGrowth adds what the thread used since the last round to its own sum, and to that of all threads.
func (t *sampledThread) countGrowth(all *record.CPU) {
	cpuMs := max(0, t.latest.cpuMs-t.previous.cpuMs)
	t.counted.cpuMs += cpuMs
	t.counted.cards += t.latest.cards - t.previous.cards
	all.RefinementMs += cpuMs
	if t.latest.waitMs.IsKnown {
		waitMs := max(0, t.latest.waitMs.Value-t.previous.waitMs.Value)
		calc.AddAmount(&t.counted.waitMs, calc.Known(waitMs))
		all.WaitMs += waitMs
		all.WaitElapsedMs = all.ElapsedMs
	}
}

// result returns the figures that the samples give directly, or nil if no time was counted.
func (s *samples) result() *result.CPU {
	if !s.hasCounted {
		return nil
	}
	periods := s.periods.counted.Value
	out := &result.CPU{
		Basis:          result.CPUBasisSampled,
		FromS:          new(calc.RoundSeconds(s.from.Seconds())),
		ToS:            new(calc.RoundSeconds(s.to.Seconds())),
		PauseThreadsMs: calc.RoundedMs(s.pauseThreadsMs.counted),
		ProcessMs:      calc.RoundedMs(s.processMs.counted),
		ThrottledMs:    calc.RoundedMs(s.throttledMs.counted),
		ThrottledShare: calc.Share(min(s.throttledPeriods.counted.Value, periods), periods),
		CPUs:           s.cpus.Pointer(),
		Threads:        []result.ThreadCPU{},
	}
	// The workers come first, by id, and then the control thread.
	rank := func(t sampledThread) int {
		if t.worker == controlThread {
			return math.MaxInt
		}
		return t.worker
	}
	threads := slices.Clone(s.threads)
	slices.SortStableFunc(threads, func(a, b sampledThread) int { return cmp.Compare(rank(a), rank(b)) })
	var waitMs calc.Optional[float64]
	for _, t := range threads {
		out.Threads = append(out.Threads, t.counted.result(t.name, t.worker))
		calc.AddAmount(&waitMs, t.counted.waitMs)
	}
	out.WaitMs = calc.RoundedMs(waitMs)
	return out
}

func (u threadUsage) result(name string, worker int) result.ThreadCPU {
	out := result.ThreadCPU{
		Name:   name,
		CPUMs:  calc.RoundMs(u.cpuMs),
		WaitMs: calc.RoundedMs(u.waitMs),
		Rate:   cardsPerCPUMs(u.cards, u.cpuMs),
	}
	if worker != controlThread {
		out.Worker = new(worker)
	}
	return out
}

// cardsPerCPUMs returns nil for too little CPU time. The JVM's summary counts it in steps of 10 ms, so 50 ms is the
// least that gives a rate to 10%.
func cardsPerCPUMs(cards uint64, cpuMs float64) *float64 {
	const minCPUMs = 50
	if cards == 0 || cpuMs < minCPUMs {
		return nil
	}
	return calc.Rate(float64(cards), cpuMs)
}

// cpuResult returns the refinement threads' CPU time, or nil if the log does not have it. It prefers a recording's
// samples, which also have the time spent waiting for a CPU, to the JVM's remembered-set summary.
func (r *Run) cpuResult() *result.CPU {
	// A rate needs all the cards that the CPU time was spent on.
	hasAllCards := r.gaps == 0 && !r.workers.countsBuffers
	out := r.samples.result()
	cards := r.samples.cards
	if out == nil {
		out = r.summaries.best().result(r.At.IsUptime, &r.workers)
		cards = r.refinedCards()
		hasAllCards = hasAllCards && r.hasWholeSummary()
	}
	if out == nil {
		return nil
	}

	var workersMs float64
	for i := range out.Threads {
		t := &out.Threads[i]
		out.RefinementMs = calc.RoundMs(out.RefinementMs + t.CPUMs)
		if t.Worker != nil {
			workersMs += t.CPUMs
		}
		if !hasAllCards {
			t.Rate = nil
		}
	}
	if hasAllCards {
		out.Rate = cardsPerCPUMs(cards, workersMs)
	}
	if cpus := r.cpus(); out.CPUs == nil && cpus.IsKnown {
		out.CPUs = new(float64(cpus.Value))
	}
	if out.CPUs != nil && out.FromS != nil {
		out.Share = calc.Share(out.RefinementMs, *out.CPUs*1000*(*out.ToS-*out.FromS))
	}
	return out
}

// cpus returns how many CPUs the JVM may use. It prefers the JVM's own count to the sampler's, and both to the user's.
func (r *Run) cpus() calc.Optional[uint64] {
	switch sampled := r.samples.cpus; {
	case r.header.cpus.IsKnown:
		return r.header.cpus
	case sampled.IsKnown:
		return calc.Known(uint64(math.Ceil(min(sampled.Value, math.MaxInt32))))
	default:
		return calc.KnownIf(r.CPUs > 0, uint64(r.CPUs))
	}
}
