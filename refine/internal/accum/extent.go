package accum

import (
	"cmp"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// extent is the files and the time that a run covers.
type extent struct {
	sources    []string
	first      record.Place
	lastSource string
	isTimed    bool
	start, end time.Duration
	startTime  time.Time
	// lost is the time between start and end in which the JVM cannot have been running.
	lost time.Duration
	// isDiluted says that some of it was found only after its interval had been handed on.
	isDiluted bool
}

func (x *extent) addSource(at *record.Place) {
	if x.lastSource != at.Path || x.sources == nil {
		x.sources, x.lastSource, x.first = append(x.sources, at.Path), at.Path, cmp.Or(x.first, *at)
	}
}

func (x *extent) begin(e *logparse.Event, now time.Duration) {
	x.isTimed, x.start, x.end = true, now, now
	if wall, ok := e.Wall(); ok {
		x.startTime = wall.In(time.FixedZone("", int(e.ZoneOffset()/time.Second)))
	}
}

func (x *extent) include(now time.Duration) { x.start, x.end = min(x.start, now), max(x.end, now) }

func (x *extent) fill(out *result.Run) {
	out.Sources = slices.Clone(x.sources)
	if x.isTimed {
		out.StartS, out.EndS = new(calc.RoundSeconds(x.start.Seconds())), new(calc.RoundSeconds(x.end.Seconds()))
	}
	if !x.startTime.IsZero() {
		out.StartTime = new(x.startTime.Format("2006-01-02T15:04:05.000Z07:00"))
	}
}
