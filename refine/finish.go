package refine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/units"
)

// finish turns what was accumulated into a [Run], or nil if the options leave it out.
func (r *run) finish(warnings *warningList) *Run {
	if r.opts.Run != 0 && r.opts.Run != r.number {
		return nil
	}
	firstFile := place{path: r.sources[0]}
	if !r.inRange {
		warnings.add(warnOutOfRange, firstFile, r.whyOutOfRange())
		return nil
	}
	r.endCollection(logparse.PauseUnknown, 0)
	r.warnOfContinuity(warnings)
	if !r.hasStart {
		warnings.add(warnNoClock, firstFile, "the log has no time decorator, so nothing in it can be timed; add uptimenanos")
	}

	design := r.header.design()
	out := &Run{
		Number: r.number, Sources: slices.Clone(r.sources), Origin: textOrNil(r.origin()),
		JDK: textOrNil(r.header.version), Build: textOrNil(r.header.build),
		Design: design, Releases: r.header.releases(), Config: r.header.config(),
		Stats: r.stats.result(design), Pauses: r.pauses.result(), CardCost: r.pauses.cardCost(),
		Backlog: r.controller.backlog(&r.header), Controller: r.controller.result(),
		Interleaved: r.continuity.isInterleaved(r.workers.activations), Gaps: r.gaps, LostLines: r.lostLines.pointer(),
	}
	out.Config.HeapMB = r.pauses.heapMB.pointer()
	if r.hasStart {
		out.StartS, out.EndS = new(num.RoundSeconds(r.start.Seconds())), new(num.RoundSeconds(r.end.Seconds()))
		out.IsUptime, out.Timeline = r.clock.isUptime, r.timeline.result(r.end)
	}
	if !r.startTime.IsZero() {
		out.StartTime = new(r.startTime.Format("2006-01-02T15:04:05.000Z07:00"))
	}
	if out.Workers, out.Total = r.workers.results(r.opts); r.workers.seen == 0 {
		out.Total = r.totalWithoutWorkers()
	}
	if design == DesignSweeps {
		out.Sweeps = r.sweeps.result()
	}
	r.attachTest(out)
	r.judge(out)
	r.annotate(out)
	return out
}

func (r *run) whyOutOfRange() string {
	switch {
	case r.clock.kind == logparse.ClockNone:
		return "a run was left out: it has no time decorator to hold the range against"
	case r.lacksDates:
		return "a run was left out: it logs no dates, so give the range as uptimes, such as 90s"
	default:
		return "a run was left out: it has no refinement lines in the range, and ends at " + units.Duration(r.clock.now.Seconds())
	}
}

func (r *run) origin() string {
	if r.key.pid == 0 {
		return r.key.source
	}
	return strings.TrimSpace(r.key.source + " pid " + strconv.FormatUint(uint64(r.key.pid), 10))
}

func textOrNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
