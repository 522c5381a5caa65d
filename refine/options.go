package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// Options choose what is analysed. The zero value analyses everything.
type Options struct {
	// From and To limit the analysis to the lines between them, both included.
	From, To Bound
	// Workers, if not empty, limits worker rows, their total and worker events to these ids.
	Workers []int
	// Run, if not 0, keeps only the run of this number.
	Run int
	// Jobs is how many goroutines may work at once; 0 means one per CPU.
	// It never changes the result.
	Jobs int
	// Timelines is how many runs get a [result.Run.Timeline]: of all inputs or, with TakeRun, of each.
	Timelines int
	// TakeRun, if set, is given each finished run in order, and [result.Result.Runs] stays
	// empty, so that memory need not grow with the runs. Calls never overlap. A run
	// waits for all earlier ones; and for the end of its file if it has a test, or
	// if the file is in an archive and read beside others.
	TakeRun func(*result.Run)
	// Observer, if set, is given the events as they are read.
	Observer Observer

	// CPUs, if not 0, is how many CPUs the JVMs had, for logs that do not say.
	CPUs int
	// WorstPauses is how many pauses [result.Pauses.Worst] keeps; 0 means 5.
	WorstPauses int
	// OnPause, if set, is given each pause in the range, in order, with the number of its run.
	// A pause waits for its gc+cpu line, the next pause or its run's end, which an [Analyzer]'s last
	// run does not reach. An error from it stops the analysis.
	OnPause func(run int, pause *result.Pause) error
}

// Observer follows the events that pass the filters of [Options]. An error from
// it stops the analysis.
type Observer interface {
	Observe(*Record) error
	// Flush is called whenever the input at hand is used up.
	Flush() error
}

// Record is an event in its run. It is valid only during [Observer.Observe].
type Record struct {
	*logparse.Event
	Path string
	Run  int
	// At is on the clock of [result.Run.StartS]; it means nothing unless HasTime.
	At      time.Duration
	HasTime bool
	// OpenedAt is when the span that this event closes began, if IsTimedSpan.
	OpenedAt    time.Duration
	IsTimedSpan bool
}
