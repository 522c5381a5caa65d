package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// Options choose what is analysed. The zero value analyses every run in full.
type Options struct {
	// From and To limit the analysis to the lines between them, both included.
	From, To Bound
	// Workers, if not empty, limits the workers' figures, their total and their events to these ids.
	Workers []int
	// Run, if not 0, keeps only the run of this number.
	Run int
	// Helpers makes runs of helper JVMs too, such as the javac that jtreg starts. Each has its role in
	// [result.Run.Helper]. Without it they are left out, and listed in [result.Input.Helpers].
	Helpers bool
	// CPUs, if not 0, is how many CPUs the JVMs had, for logs that do not say.
	CPUs int
	// WorstPauses is how many pauses [result.Pauses.Worst] keeps. 0 means 5.
	WorstPauses int
	// Timelines is how many runs get a [result.Run.Timeline], which charts need. It counts the runs of all
	// inputs together or, with TakeRun, those of each input.
	Timelines int
	// Jobs is how many goroutines may work at once. 0 means one for each CPU. It never changes the result.
	Jobs int

	// TakeRun, if set, is given each finished run in order, instead of [result.Result.Runs], so that memory
	// need not grow with the number of runs. Calls never overlap, and must not call the [Analyzer].
	//
	// A run is held back until all earlier runs have ended. A JMH fork is also held until JMH has printed
	// its table, and a run in one of several files of an archive until the end of its file.
	TakeRun func(*result.Run)
	// OnPause, if set, is given each pause between From and To, in order, with the number of its run.
	// A pause is held back until its gc+cpu line, the next pause or the end of its run. An error from
	// OnPause stops the analysis.
	OnPause func(run int, pause *result.Pause) error
	// Observer, if set, is given the events as they are read.
	Observer Observer
}

// Observer follows the events that pass the filters of [Options]. An error from it stops the analysis.
type Observer interface {
	Observe(*Record) error
	// Flush is called whenever all the input that has arrived so far has been observed.
	Flush() error
}

// Record is an event with its place in a run. It is valid only during the call of [Observer.Observe].
type Record struct {
	*logparse.Event
	// Path is the event's file, and Run is the number of its run.
	Path string
	Run  int
	// At is the event's time, on the clock of [result.Run.StartS]. It means nothing unless HasTime is set.
	At      time.Duration
	HasTime bool
	// OpenedAt is when the worker's span that this event ends began. It means nothing unless IsTimedSpan is set.
	OpenedAt    time.Duration
	IsTimedSpan bool
}
