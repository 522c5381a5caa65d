package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

// The work that the application got done, and what each piece of it cost.
var (
	measureScore   = measure{id: "score", name: "score", worse: -1, ofSide: Side.score}
	measureRunTime = measure{id: "run_time", name: "time to finish", worse: 1, ofSide: func(s Side, run int) (*float64, string) {
		if s.RunTimes == nil {
			return nil, ""
		}
		return &s.RunTimes[run], "s"
	}}
	// measureAllocation is unknown from few collections, since the last young generation is never counted.
	measureAllocation = measure{of: func(r *result.Run) *float64 {
		const enough = 20
		if r.Pauses == nil || r.Pauses.YoungMB == nil {
			return nil
		}
		var collections uint64
		for _, kind := range r.Pauses.ByKind {
			if slices.Contains([]string{"young", "concurrent-start", "mixed"}, kind.Kind) {
				collections += kind.Count
			}
		}
		if rate := perSecond(r, &collections); rate != nil && collections >= enough {
			return new(*rate * *r.Pauses.YoungMB)
		}
		return nil
	}}
	measureCPUPerOp   = perOperation("cpu_per_op", "CPU time", &measureProcessCPU)
	measurePausePerOp = perOperation("pause_per_op", "pause time", &measurePausedShare)
)

func (s Side) score(run int) (value *float64, unit string) {
	if s.Score != nil {
		return &s.Score.Values[run], s.Score.Unit
	}
	test := num.OrZero(s.Runs[run].Test)
	return test.Score, *num.OrZero(test.Unit)
}

// JMH's units are "ops/s" and the like for throughput, and "ns/op" and the like for time.
var secondsIn = map[string]float64{"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60}

func (s Side) isLowerBetter() bool {
	if s.Score != nil {
		return s.Score.LowerIsBetter
	}
	return slices.ContainsFunc(s.Runs, func(r *result.Run) bool {
		return r.Test != nil && r.Test.Unit != nil && strings.HasSuffix(*r.Test.Unit, "/op")
	})
}

// operation returns the time that one operation took, or nil if the work done is unknown. A score in no unit, of which
// more is better, is taken for operations a second. Without such a rate, a command that ends by itself is one operation.
func (s Side) operation(run int) (length *float64, unit string) {
	score, scoreUnit := s.score(run)
	per, of, _ := strings.Cut(scoreUnit, "/")
	switch seconds := s.Runs[run].Seconds(); {
	case score != nil && *score > 0 && of == "op" && secondsIn[per] > 0:
		return new(1e6 * *score * secondsIn[per]), "µs/op"
	case score != nil && *score > 0 && !s.isLowerBetter():
		return new(1e6 * cmp.Or(secondsIn[of], 1) / *score), "µs/op"
	case s.RunTimes != nil && seconds != nil:
		return new(1e3 * *seconds), "ms/run"
	default:
		return nil, ""
	}
}

func perOperation(id, name string, perSecond *measure) measure {
	return measure{id: id, name: name, worse: 1, perSecond: perSecond, ofSide: func(s Side, run int) (*float64, string) {
		share := perSecond.of(s.Runs[run])
		length, unit := s.operation(run)
		if share == nil || length == nil {
			return nil, ""
		}
		return new(*share * *length), unit
	}}
}
