package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/measure"
	"github.com/g1refine/g1refine/refine/result"
)

// These figures describe the work that the application got done, and what each piece of it cost. They have no Of
// function and no unit, because both depend on the whole [Side]: see [Side.workFigure].
var (
	score      = &measure.Measure{ID: "score", Name: "score", Worse: measure.LessIsWorse}
	runTime    = &measure.Measure{ID: "run_time", Name: "time to finish", Worse: measure.MoreIsWorse}
	cpuPerOp   = &measure.Measure{ID: "cpu_per_op", Name: "CPU time", Worse: measure.MoreIsWorse}
	pausePerOp = &measure.Measure{ID: "pause_per_op", Name: "pause time", Worse: measure.MoreIsWorse}
)

// perSecondOf maps each figure per operation to the same figure per second of the run.
var perSecondOf = map[*measure.Measure]*measure.Measure{
	cpuPerOp:   measure.ProcessCPU,
	pausePerOp: measure.PausedShare,
}

// rowFigures lists the rows of a comparison. New ones go last, since scripts may count them.
var rowFigures = []*measure.Measure{
	measure.PauseTotal, measure.PauseMean, measure.PauseMax, measure.PauseCount, measure.RunLength, score,
	measure.Rate, measure.RefinedPerSecond, measure.DirtiedPerSecond, measure.MutatorShare, measure.MeanBacklog,
	measure.PendingCardsTime, measure.OverBudget, measure.PendingCardsShare, runTime, measure.CostInApplication,
	measure.PausedShare, measure.PauseP50, measure.PauseP99, measure.PauseRate,
	measure.RefinementCPU, measure.PauseCPU, measure.GCCPU, measure.ProcessCPU, cpuPerOp, pausePerOp,
	measure.CostInPauses, measure.CostInWorkers, measure.YoungSize,
}

// sample is a figure's values on one side.
type sample struct {
	measure.Sample
	// byRound has the same values by their round. It is nil unless the side was run in rounds.
	byRound map[int]float64
	unit    string
	worse   measure.Direction
}

// sideFigures is a side together with the figures that have been read from its runs.
type sideFigures struct {
	Side
	samples map[*measure.Measure]sample
	// modes lists the JMH modes of the runs that belong to a test. It has "" for those without one.
	modes          []string
	hasInterleaved bool
}

func readFigures(side Side) *sideFigures {
	s := &sideFigures{Side: side, samples: map[*measure.Measure]sample{}}
	s.hasInterleaved = slices.ContainsFunc(side.Runs, isInterleaved)
	for _, run := range side.Runs {
		if run.Test != nil && !slices.Contains(s.modes, modeOf(run)) {
			s.modes = append(s.modes, modeOf(run))
		}
	}
	return s
}

// modeOf returns a run's JMH mode, or "" if it has none.
func modeOf(run *result.Run) string { return *calc.OrZero(calc.OrZero(run.Test).Mode) }

// sample returns a figure's values. It reads them from the runs only once.
func (s *sideFigures) sample(m *measure.Measure) sample {
	if known, ok := s.samples[m]; ok {
		return known
	}
	read := sample{unit: m.Unit, worse: m.Worse}
	if m == score && s.isLowerBetter() {
		read.worse = measure.MoreIsWorse
	}
	if s.Rounds != nil {
		read.byRound = map[int]float64{}
	}
	for i, run := range s.Runs {
		var value *float64
		var unit string
		if m.Of != nil {
			value = m.Of(run)
		} else {
			value, unit = s.workFigure(m, i)
		}
		if value == nil {
			continue
		}
		read.Values = append(read.Values, *value)
		if s.Rounds != nil {
			read.byRound[s.Rounds[i]] = *value
		}
		if m.Of == nil {
			read.unit = unit
			read.AddMethod("in " + cmp.Or(unit, "no unit"))
		} else if m.Method != nil {
			read.AddMethod(m.Method(run))
		}
	}
	slices.Sort(read.Values)
	s.samples[m] = read
	return read
}

// workFigure returns one of the figures about the application's work for the side's i'th run, or nil if it is unknown.
func (s *Side) workFigure(m *measure.Measure, i int) (value *float64, unit string) {
	switch m {
	case score:
		return s.score(i)
	case runTime:
		if s.RunSeconds == nil {
			return nil, ""
		}
		return &s.RunSeconds[i], "s"
	default:
		perSecond := perSecondOf[m].Of(s.Runs[i])
		length, unit := s.operationLength(i)
		if perSecond == nil || length == nil {
			return nil, ""
		}
		return new(*perSecond * *length), unit
	}
}

func (s *Side) score(i int) (value *float64, unit string) {
	if s.Score != nil {
		return &s.Score.Values[i], s.Score.Unit
	}
	test := calc.OrZero(s.Runs[i].Test)
	return test.Score, *calc.OrZero(test.Unit)
}

// secondsIn has JMH's units of time. Its scores are in units such as "ops/ms" for throughput and "ns/op" for time.
var secondsIn = map[string]float64{"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "hr": 3600, "day": 86_400}

// isLowerBetter reports whether the side's score is a time or a cost. All runs whose scores are compared share a unit.
func (s *Side) isLowerBetter() bool {
	if s.Score != nil {
		return s.Score.LowerIsBetter
	}
	return slices.ContainsFunc(s.Runs, func(run *result.Run) bool { return isTimePerOperation(run.Test) })
}

func isTimePerOperation(test *result.Test) bool {
	return test != nil && test.Unit != nil && strings.HasSuffix(*test.Unit, "/op")
}

// operationLength returns how long one operation took in the side's i'th run, or nil if the work done is unknown.
// A score without a unit, of which more is better, is taken for operations a second. Without any such rate, the whole
// of a command that ends by itself is one operation.
func (s *Side) operationLength(i int) (length *float64, unit string) {
	const microsPerSecond, millisPerSecond = 1e6, 1e3
	if value, scoreUnit := s.score(i); value != nil && *value > 0 {
		numerator, denominator, _ := strings.Cut(scoreUnit, "/")
		if denominator == "op" && secondsIn[numerator] > 0 {
			return new(microsPerSecond * *value * secondsIn[numerator]), "µs/op"
		}
		isRate := denominator != "op" && (s.Score == nil || !s.Score.LowerIsBetter)
		if isRate {
			return new(microsPerSecond * cmp.Or(secondsIn[denominator], 1) / *value), "µs/op"
		}
	}
	if seconds := s.Runs[i].Seconds(); s.RunSeconds != nil && seconds != nil {
		return new(millisPerSecond * *seconds), "ms/run"
	}
	return nil, ""
}

// pairUp returns a figure on the base and on another side. It reports false unless both have the figure and it means
// the same on both.
func pairUp(m *measure.Measure, base, side *sideFigures) (p pair, isComparable bool) {
	p = newPair(base.sample(m), side.sample(m))
	switch {
	case p.base.IsEmpty() || p.side.IsEmpty():
		return p, false
	case !p.hasOneMethod(), base.hasInterleaved, side.hasInterleaved:
		return p, false
	case m.Of == nil && differInMode(base, side):
		return p, false
	case m.IsTotal && differInLength(base, side):
		return p, false
	default:
		return p, true
	}
}

// differInMode reports whether the sides ran in different JMH modes. The units of their scores do not show that,
// since an average time and a single-shot time are both in ms/op.
func differInMode(a, b *sideFigures) bool {
	modes := slices.DeleteFunc(slices.Concat(a.modes, b.modes), func(mode string) bool { return mode == "" })
	return len(slices.Compact(modes)) > 1
}

// differInLength reports whether the sides' totals would say more about the length of their runs than about the JVMs.
func differInLength(base, side *sideFigures) bool {
	const tolerance = 0.1
	a, b := base.sample(measure.RunLength), side.sample(measure.RunLength)
	return !a.IsEmpty() && !b.IsEmpty() && math.Abs(a.Median()-b.Median()) > tolerance*a.Median()
}
