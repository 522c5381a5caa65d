package result

import (
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/internal/calc"
)

// Counters are a result's totals over all its runs. While a log is followed they
// only grow, even as the JVM restarts.
type Counters struct {
	// Workers has the workers by id, and then "pool" for the work of logs that name none.
	Workers []WorkerCounters
	// These are nil until a line gives them.
	MutatorCards, MutatorMs, Pauses, PauseMs *float64
	// AllCardsMs and PendingCardsMs are [Cost.PauseMs] and [Cost.PendingMs].
	AllCardsMs, PendingCardsMs *float64
	// Of the input.
	Lines, UnrecognizedLines, LostLines, Gaps, Runs float64
}

// WorkerCounters are one worker's totals.
type WorkerCounters struct {
	Worker      string
	Activations *float64
	Cards       float64
	// Ms is busy time or, if TimeEstimated, active time. It is nil if the log gives neither.
	Ms                            *float64
	CardsEstimated, TimeEstimated bool
}

// Counters sums up the result.
func (r *Result) Counters() Counters {
	c := Counters{Runs: float64(len(r.Runs))}
	for _, in := range r.Inputs {
		c.Lines += float64(in.Lines)
		c.UnrecognizedLines += float64(in.UnrecognizedLines)
	}
	var byID []WorkerCounters
	var pool WorkerCounters
	for _, run := range r.Runs {
		for _, w := range run.Workers {
			for len(byID) <= w.ID {
				byID = append(byID, WorkerCounters{})
			}
			byID[w.ID].add(strconv.Itoa(w.ID), &w.Work)
		}
		if cards := run.Total.RefinedCards; len(run.Workers) == 0 && cards != nil && (*cards > 0 || run.Design == DesignSweeps) {
			pool.add("pool", run.poolWork())
		}
		c.addRun(run)
	}
	c.Workers = slices.DeleteFunc(append(byID, pool), func(w WorkerCounters) bool { return w.Worker == "" })
	return c
}

// poolWork never falls as lines are added. The total can: it goes by the stats lines only until a sweep is
// logged, and in a log that begins mid-run those may tell of a sweep from before it.
func (r *Run) poolWork() *Work {
	work := r.Total
	work.RefinedCards = new(max(*work.RefinedCards, calc.OrZero(calc.OrZero(r.Stats).Concurrent).RefinedCards))
	return &work
}

func (c *Counters) addRun(run *Run) {
	if run.Stats != nil && run.Stats.Mutator != nil {
		accumulate(&c.MutatorCards, &run.Stats.Mutator.RefinedCards)
		accumulate(&c.MutatorMs, &run.Stats.Mutator.Ms)
	}
	if run.Pauses != nil {
		accumulate(&c.Pauses, &run.Pauses.Count)
		accumulate(&c.PauseMs, &run.Pauses.TotalMs)
	}
	accumulate(&c.AllCardsMs, run.Cost.PauseMs)
	accumulate(&c.PendingCardsMs, run.Cost.PendingMs)
	c.Gaps += float64(run.Gaps)
	c.LostLines += float64(*calc.OrZero(run.LostLines))
}

func (w *WorkerCounters) add(name string, work *Work) {
	w.Worker, w.CardsEstimated = name, w.CardsEstimated || work.CardsEstimated
	accumulate(&w.Activations, work.Activations)
	w.Cards += float64(*calc.OrZero(work.RefinedCards))
	if work.BusyMs == nil && work.ActiveMs != nil {
		accumulate(&w.Ms, work.ActiveMs)
		w.TimeEstimated = true
	}
	accumulate(&w.Ms, work.BusyMs)
}

func accumulate[T uint64 | float64](total **float64, more *T) {
	if more != nil {
		*total = new(*calc.OrZero(*total) + float64(*more))
	}
}

func difference(now, before *float64) *float64 {
	if now == nil {
		return nil
	}
	return new(calc.RoundMs(*now - *calc.OrZero(before)))
}

// Since returns what was added after an earlier reading.
func (c Counters) Since(before Counters) Counters {
	d := Counters{
		Workers:      slices.Clone(c.Workers),
		MutatorCards: difference(c.MutatorCards, before.MutatorCards), MutatorMs: difference(c.MutatorMs, before.MutatorMs),
		Pauses: difference(c.Pauses, before.Pauses), PauseMs: difference(c.PauseMs, before.PauseMs),
		AllCardsMs: difference(c.AllCardsMs, before.AllCardsMs), PendingCardsMs: difference(c.PendingCardsMs, before.PendingCardsMs),
		Lines: c.Lines - before.Lines, UnrecognizedLines: c.UnrecognizedLines - before.UnrecognizedLines,
		LostLines: c.LostLines - before.LostLines, Gaps: c.Gaps - before.Gaps, Runs: c.Runs - before.Runs,
	}
	earlier := map[string]WorkerCounters{}
	for _, w := range before.Workers {
		earlier[w.Worker] = w
	}
	for i := range d.Workers {
		w := &d.Workers[i]
		was := earlier[w.Worker]
		w.Activations, w.Cards, w.Ms = difference(w.Activations, was.Activations), w.Cards-was.Cards, difference(w.Ms, was.Ms)
	}
	return d
}

// Rate is cards over time, or nil if there was no timed work.
func (w *WorkerCounters) Rate() *float64 {
	if w.Cards <= 0 {
		return nil
	}
	return calc.Rate(w.Cards, *calc.OrZero(w.Ms))
}
