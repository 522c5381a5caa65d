package result

import (
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/internal/calc"
)

// Counters holds a result's totals over all its runs. While a log is followed they only grow, even when the JVM
// restarts, so they can serve as the counters of a metrics system. A pointer is nil until some line gives its figure.
type Counters struct {
	// Workers has the workers in the order of their ids, and then "pool" for the work of logs that name no worker.
	Workers []WorkerCounters
	// MutatorCards were refined by application threads, in MutatorMs.
	MutatorCards, MutatorMs *float64
	// Pauses counts the pauses of every kind, and PauseMs sums their lengths.
	Pauses, PauseMs *float64
	// AllCardsMs sums [Cost.PauseMs], and PendingWallMs sums [Cost.PendingMs].
	AllCardsMs, PendingWallMs *float64
	// These describe the input.
	Lines, UnrecognizedLines, LostLines, Gaps, Runs float64
}

// WorkerCounters holds one worker's totals.
type WorkerCounters struct {
	Worker      string
	Activations *float64
	Cards       float64
	// Ms is [Work.BusyMs] or, if TimeEstimated, [Work.ActiveMs]. It is nil if the log gives neither.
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
		c.addRun(run)
		for _, w := range run.Workers {
			for len(byID) <= w.ID {
				byID = append(byID, WorkerCounters{})
			}
			byID[w.ID].add(strconv.Itoa(w.ID), &w.Work)
		}
		if work := run.poolWork(); work != nil {
			pool.add("pool", work)
		}
	}
	c.Workers = slices.DeleteFunc(append(byID, pool), func(w WorkerCounters) bool { return w.Worker == "" })
	return c
}

// poolWork returns the work of a run whose log names no worker, or nil if there is none.
func (r *Run) poolWork() *Work {
	cards := r.Total.RefinedCards
	if len(r.Workers) > 0 || cards == nil {
		return nil
	}
	if *cards == 0 && r.Design != DesignSweeps { // The workers' own lines may yet come.
		return nil
	}
	// The total can fall as lines are added, which a counter must not. It goes by the JVM's totals until the first
	// sweep is logged, and in a log that begins in mid-run those may tell of a sweep from before the log.
	byStats := calc.OrZero(calc.OrZero(r.Stats).Concurrent).RefinedCards
	work := r.Total
	work.RefinedCards = new(max(*cards, byStats))
	return &work
}

func (c *Counters) addRun(run *Run) {
	if run.Stats != nil && run.Stats.Mutator != nil {
		addKnown(&c.MutatorCards, &run.Stats.Mutator.RefinedCards)
		addKnown(&c.MutatorMs, &run.Stats.Mutator.Ms)
	}
	if run.Pauses != nil {
		addKnown(&c.Pauses, &run.Pauses.Count)
		addKnown(&c.PauseMs, &run.Pauses.TotalMs)
	}
	addKnown(&c.AllCardsMs, run.Cost.PauseMs)
	addKnown(&c.PendingWallMs, run.Cost.PendingMs)
	c.Gaps += float64(run.Gaps)
	c.LostLines += float64(*calc.OrZero(run.LostLines))
}

func (w *WorkerCounters) add(name string, work *Work) {
	w.Worker = name
	w.Cards += float64(*calc.OrZero(work.RefinedCards))
	w.CardsEstimated = w.CardsEstimated || work.CardsEstimated
	addKnown(&w.Activations, work.Activations)
	switch {
	case work.BusyMs != nil:
		addKnown(&w.Ms, work.BusyMs)
	case work.ActiveMs != nil:
		addKnown(&w.Ms, work.ActiveMs)
		w.TimeEstimated = true
	}
}

// Rate returns the cards per millisecond, or nil if there was no work with a known time.
func (w *WorkerCounters) Rate() *float64 {
	if w.Cards <= 0 {
		return nil
	}
	return calc.Rate(w.Cards, *calc.OrZero(w.Ms))
}

// addKnown adds a figure to a total, which stays nil until a figure that is not nil is added.
func addKnown[T uint64 | float64](total **float64, more *T) {
	if more != nil {
		*total = new(*calc.OrZero(*total) + float64(*more))
	}
}

// Since returns by how much each counter has grown since an earlier reading.
func (c Counters) Since(before Counters) Counters {
	grown := Counters{
		Workers:           slices.Clone(c.Workers),
		MutatorCards:      growth(c.MutatorCards, before.MutatorCards),
		MutatorMs:         growth(c.MutatorMs, before.MutatorMs),
		Pauses:            growth(c.Pauses, before.Pauses),
		PauseMs:           growth(c.PauseMs, before.PauseMs),
		AllCardsMs:        growth(c.AllCardsMs, before.AllCardsMs),
		PendingWallMs:     growth(c.PendingWallMs, before.PendingWallMs),
		Lines:             c.Lines - before.Lines,
		UnrecognizedLines: c.UnrecognizedLines - before.UnrecognizedLines,
		LostLines:         c.LostLines - before.LostLines,
		Gaps:              c.Gaps - before.Gaps,
		Runs:              c.Runs - before.Runs,
	}
	earlier := map[string]WorkerCounters{}
	for _, w := range before.Workers {
		earlier[w.Worker] = w
	}
	for i := range grown.Workers {
		w := &grown.Workers[i]
		was := earlier[w.Worker]
		w.Activations = growth(w.Activations, was.Activations)
		w.Cards -= was.Cards
		w.Ms = growth(w.Ms, was.Ms)
	}
	return grown
}

func growth(now, before *float64) *float64 {
	if now == nil {
		return nil
	}
	return new(calc.RoundMs(*now - *calc.OrZero(before)))
}
