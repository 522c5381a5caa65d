package diagnose

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// lack is evidence that a log does not have.
type lack int

const (
	none lack = iota
	lacksOrder
	lacksClock
	lacksSteadyClock
	lacksLength
	lacksPauses
	lacksPhases
	lacksStats
	lacksSummary
	lacksReport
	lacksWorkLines
	lacksCPUs
	lacksBudget
	lacksWorkerCount
	lacksGCMade
)

// lackWords say what is missing, and what would supply it.
var lackWords = [...]string{
	lacksOrder:       "the lines are of several JVMs, or out of order; see the warning",
	lacksClock:       "the log has no clock; add the uptimenanos decorator",
	lacksSteadyClock: "the clock jumps, or the process was suspended; give --from or --to, to leave that out",
	lacksLength:      "there is too little after start-up to judge by; log a longer stretch, or one under load",
	lacksPauses:      "the pauses are not in the log; log gc and gc+phases=debug",
	lacksPhases:      "the pauses are long enough to hide a cost in cards; log gc+phases=debug",
	lacksStats:       "the log does not show what application threads refine; log gc+refine*=trace",
	lacksSummary:     "before JDK 15, application threads' work shows only as the JVM exits; log gc+remset+exit=trace and gc+refine=debug",
	lacksReport:      "application threads may have been handed cards, and no pause followed to report it; log a longer stretch",
	lacksWorkLines:   "the log does not show all that the workers did; log gc+refine*=trace",
	lacksCPUs:        "the workers are busy, but the log does not say on how many CPUs; give --cpus N",
	lacksBudget:      "the controller's budget and target are not in the log; log gc+ergo+refine=trace",
	lacksWorkerCount: "the log does not say how many workers there are; log gc+init from the JVM's start, or use g1refine record",
	lacksGCMade:      "the log does not show who made the cards; from JDK 15, log gc+refine*=trace and gc+phases=debug",
}

func unless(isThere bool, l lack) lack {
	if isThere {
		return none
	}
	return l
}

// ifCollected is for lines that the JVM prints in each collection: one that had none lacks them whatever it logs.
func (s *subject) ifCollected(l lack) lack {
	if l != none && (s.HasStart || s.IsRecorded) && s.run.Pauses == nil && s.Collections == 0 && (s.IsRecorded || s.WorkersSeen == 0) {
		return lacksLength
	}
	return l
}

// lackOfLength says why a line cannot be judged at all. Long intervals make up for few.
func (s *subject) lackOfLength(l line) lack {
	const few, many = 3, 5
	pauses := s.Steady.Cards.Pauses
	switch {
	case s.run.Interleaved:
		return lacksOrder
	case s.IsDiluted:
		return lacksSteadyClock
	case !s.isTimed():
		return unless(l == periods.Goal && pauses >= few, lacksClock)
	case l == periods.Stopped || l == periods.Goal:
		return unless(s.Steady.Seconds >= 1 && (pauses >= few || pauses >= 1 && s.Collections >= many), lacksLength)
	default:
		return unless(s.Steady.Seconds >= 1, lacksLength)
	}
}

// lackOf says why a line that is not shown to be material is not shown to be small either.
func (s *subject) lackOf(l line, isUncertain bool) lack {
	length := s.lackOfLength(l)
	switch {
	case length == lacksOrder || length == lacksClock:
		return length
	case l == periods.Application:
		return cmp.Or(s.lackOfApplication(), length)
	case l == periods.Workers:
		return cmp.Or(s.lackOfWorkers(), length, unless(!isUncertain, lacksCPUs))
	default:
		return cmp.Or(s.ifCollected(unless(s.scale.LogsPauses, lacksPauses)), length, unless(!isUncertain || s.Steady.Cards.HasRows(), lacksPhases))
	}
}

func (s *subject) lackOfApplication() lack {
	switch {
	case s.scale.ApplicationThreads.IsKnown:
		return none
	case s.isBefore(15):
		return lacksSummary
	case !s.scale.LogsApplication:
		return s.ifCollected(lacksStats)
	default: // an application can go on writing but stop allocating, or have only Full GCs
		return unless(s.UnreportedHandovers*record.ControlPeriodMs < 1000*max(1, s.scale.MinSeconds), lacksReport)
	}
}

func (s *subject) lackOfWorkers() lack {
	switch {
	case s.Steady.IsSampled() || s.WorkersSeen > 0 || s.DisabledBy != "":
		return none
	case !s.scale.LogsWorkers:
		return s.ifCollected(lacksWorkLines)
	default: // the JVM's totals end at the last pause, or from JDK 26 at the last sweep
		isCovered := s.Steady.Seconds-s.Steady.Stats.ElapsedMs/1000 < max(1, s.scale.MinSeconds)
		return unless(isCovered || s.run.Sweeps != nil || num.OrZero(num.OrZero(s.run.Stats).Concurrent).RefinedCards == 0, lacksWorkLines)
	}
}
