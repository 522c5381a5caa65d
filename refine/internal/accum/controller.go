package accum

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

// controller follows the backlog of dirty cards, and what the JVM's controller aims for: zones up to JDK 19, and from
// JDK 20 a target backlog and a number of threads that it wants.
type controller struct {
	// backlog is the last one logged, and atPause has those that pauses found.
	backlog    calc.Optional[uint64]
	maxBacklog uint64
	atPause    spread

	zones                     result.Zones
	hasZones, hasUpdatedZones bool
	// hasEmptyYellowZone reports whether the JVM sized the yellow zone for no workers.
	hasEmptyYellowZone bool

	target, wanted spread
	// These show that refinement is off: then no pause has a target, and no line sets one or leaves one unchanged.
	targetLines, pausesWithoutTarget uint64

	// nextGCRatios has each collection's [record.Decisions.NextGCRatio], and cameEarly counts those over earlyRatio.
	nextGCRatios calc.Histogram
	cameEarly    uint64
}

// earlyRatio is the ratio of predicted to actual time over which a collection counts as having come early.
const earlyRatio = 2

// addBacklog takes the backlog from any line that has it.
func (r *Run) addBacklog(e *logparse.Event) {
	backlog, ok := e.Count(logparse.FieldPending)
	if !ok {
		return
	}
	r.controller.setBacklog(backlog)
	if chart := r.chart(); chart != nil {
		chart.AddBacklog(r.At.Now, backlog)
	}
}

func (c *controller) setBacklog(backlog uint64) {
	c.backlog = calc.Known(backlog)
	c.maxBacklog = max(c.maxBacklog, backlog)
}

func (r *Run) addWanted(e *logparse.Event) {
	c := &r.controller
	threads := calc.CountOf(e, logparse.FieldThreads).Value
	c.wanted.add(threads)
	r.addBacklog(e)
	if chart := r.chart(); chart != nil {
		chart.AddWanted(r.At.Now, threads)
	}
}

func (c *controller) setZones(e *logparse.Event) {
	c.hasZones = true
	c.hasUpdatedZones = c.hasUpdatedZones || e.Kind == logparse.KindZones
	c.zones.Green, _ = e.Count(logparse.FieldGreen)
	c.zones.Yellow, _ = e.Count(logparse.FieldYellow)
	c.zones.Red, _ = e.Count(logparse.FieldRed)
	if size, ok := e.Count(logparse.FieldMinYellowSize); ok {
		c.hasEmptyYellowZone = size == 0
	}
}

func (r *Run) addZones(e *logparse.Event) {
	c := &r.controller
	c.setZones(e)
	if chart := r.chart(); chart != nil {
		chart.AddZones(r.At.Now, c.zones)
	}
}

func (r *Run) addTarget(e *logparse.Event) {
	c := &r.controller
	c.targetLines++
	target, ok := e.Count(logparse.FieldTarget)
	if !ok { // The JVM logs the largest number while it has no target yet.
		return
	}
	c.target.add(target)
	if chart := r.chart(); chart != nil {
		chart.AddTarget(r.At.Now, target)
	}
}

// addCost takes a line on what pending cards cost in a pause. JDK 14 to 19 log two, each with some of the figures.
func (r *Run) addCost(e *logparse.Event) {
	c := &r.controller
	pause := r.enterCollection(e)
	pause.Place = r.At.Place
	pause.PendingCardsMs = calc.AmountOf(e, logparse.FieldCostMs).Or(pause.PendingCardsMs)
	pause.BudgetMs = calc.AmountOf(e, logparse.FieldBudgetMs).Or(pause.BudgetMs)
	pause.HotCardsMs = calc.AmountOf(e, logparse.FieldHotCardsMs).Or(pause.HotCardsMs)
	pause.Found = calc.CountOf(e, logparse.FieldPending).Or(pause.Found)
	r.addBacklog(e)

	const firstReleaseWithTarget = 20
	if target := calc.CountOf(e, logparse.FieldTarget); target.IsKnown {
		pause.Target = target
		pause.Buffered = calc.CountOf(e, logparse.FieldThreadBuffered).Value
	} else if first, _ := e.Releases(); first >= firstReleaseWithTarget {
		pause.LacksTarget = true
		c.pausesWithoutTarget++
	}
}

func (c *controller) addCollection(pause *record.Collection) {
	if pause.Found.IsKnown {
		c.atPause.add(pause.Found.Value)
	}
	ratio := pause.Decisions.NextGCRatio
	if !ratio.IsKnown {
		return
	}
	c.nextGCRatios.Add(ratio.Value)
	if ratio.Value > earlyRatio {
		c.cameEarly++
	}
}

func (c *controller) fill(out *result.Run, backlogUnit string) {
	out.Controller = result.Controller{TargetCards: c.target.result(), WantedThreads: c.wanted.result()}
	if c.hasZones {
		out.Controller.Zones = new(c.zones)
	}
	if count := c.nextGCRatios.Count(); count > 0 {
		out.Controller.NextGCRatio = new(calc.Round(c.nextGCRatios.Percentile(50), 3))
		out.Controller.Predicted = new(count)
		out.Controller.CameEarly = new(c.cameEarly)
	}
	if c.backlog.IsKnown {
		out.Backlog = &result.Backlog{
			Unit:    calc.TextOrNil(backlogUnit),
			Max:     c.maxBacklog,
			Last:    c.backlog.Value,
			AtPause: c.atPause.result(),
		}
	}
}

// spread adds up a [result.Spread].
type spread struct {
	count, min, max, last uint64
	sum                   float64
}

func (s *spread) add(v uint64) {
	if s.count == 0 || v < s.min {
		s.min = v
	}
	s.count++
	s.max = max(s.max, v)
	s.last = v
	s.sum += float64(v)
}

func (s *spread) result() *result.Spread {
	if s.count == 0 {
		return nil
	}
	return &result.Spread{Min: s.min, Mean: calc.Round(s.sum/float64(s.count), 3), Max: s.max, Last: s.last}
}

// maxKeptDecisions bounds the memory for a long time without a collection. When so many decisions are kept, every
// other one is dropped. The counts and times in [record.Decisions] still cover all of them.
const maxKeptDecisions = 128

// decisions keeps the decisions that the controller of JDK 20 and later has taken since the last collection. Each
// rests on a prediction of the next collection, so they are kept until that shows how good the predictions were.
type decisions struct {
	sums record.Decisions
	kept []timedDecision
	// unreportedHandovers counts the [record.Decisions.Handovers] before Full GCs, for which the JVM prints no totals.
	unreportedHandovers float64
	// ratios is reused by compareWithPause, so that a pause allocates nothing.
	ratios []float64
}

type timedDecision struct {
	record.Decision
	at time.Duration
}

// isFinal reports whether the decision expected a collection before the controller's next decision.
func (d *timedDecision) isFinal() bool { return d.PredictedMs <= record.ControlPeriodMs }

// addDecision takes a "wanted" line.
func (r *Run) addDecision(e *logparse.Event) {
	decision := timedDecision{at: r.At.Now}
	decision.Wanted = calc.CountOf(e, logparse.FieldThreads).Value
	decision.Backlog = calc.CountOf(e, logparse.FieldPending).Value
	decision.PredictedCards = calc.CountOf(e, logparse.FieldPredicted).Value
	decision.PredictedMs = calc.AmountOf(e, logparse.FieldUntilGCMs).Value
	r.decisions.add(decision, r.maxWorkers().Value, r.controller.target.last)
	// Only the line of JDK 26 and later has this field.
	r.decisions.sums.IsBacklogEstimated = calc.CountOf(e, logparse.FieldFromGC).IsKnown
}

// add counts a decision. The number of workers and the target are 0 if they are unknown.
func (d *decisions) add(decision timedDecision, maxWorkers, target uint64) {
	sums := &d.sums
	d.addFinalTime(sums, decision.at)
	sums.Count++
	sums.Last = decision.Decision
	sums.PeakWanted = max(sums.PeakWanted, decision.Wanted)
	if decision.PredictedMs == 0 {
		sums.Unpredicted++
	}

	// Application threads hold the backlog near the target, so nine tenths of it count as having reached it.
	hasReachedTarget := target > 0 && decision.Backlog >= target-target/10
	wantsAll := maxWorkers > 0 && decision.Wanted >= maxWorkers
	switch {
	case decision.isFinal():
		sums.Final++
	case wantsAll:
		sums.AllWanted++
	}
	if hasReachedTarget && (decision.isFinal() || wantsAll) {
		sums.Handovers++
	}

	if len(d.kept) == maxKeptDecisions {
		for i := range maxKeptDecisions / 2 {
			d.kept[i] = d.kept[2*i+1]
		}
		d.kept = d.kept[:maxKeptDecisions/2]
	}
	d.kept = append(d.kept, decision)
}

// addFinalTime counts the time from the last decision until the given time, if that decision was a final one.
func (d *decisions) addFinalTime(sums *record.Decisions, until time.Duration) {
	if len(d.kept) == 0 {
		return
	}
	if last := &d.kept[len(d.kept)-1]; last.isFinal() {
		sums.FinalMs += calc.Milliseconds(max(0, until-last.at))
	}
}

func (d *decisions) forget() {
	d.sums = record.Decisions{}
	d.kept = d.kept[:0]
}

// compareWithPause completes the sums, given the time at which the collection really began. It also puts each
// prediction on the chart, which may be nil.
//
// It picks out the two decisions by which package causes tells whether a wrong prediction kept the workers idle:
//
//   - The decisive one is the last that came a control period or more before the pause. A later one leaves the workers
//     no time to act.
//   - The lull is the last that put the workers to rest. Either it wanted none, or the next decision came so much later
//     that the controller must have slept through one. The second can be seen only if no decision was dropped.
func (d *decisions) compareWithPause(began time.Duration, chart *timeline.Builder) record.Decisions {
	sums := d.sums
	d.addFinalTime(&sums, began)
	hasKeptAll := len(d.kept) == int(sums.Count)
	d.ratios = d.ratios[:0]
	for i, kept := range d.kept {
		kept.ActualMs = calc.Milliseconds(max(0, began-kept.at))
		if i > 0 {
			previous := sums.Last
			hasSlept := hasKeptAll && previous.ActualMs-kept.ActualMs >= record.MissedLookMs
			if previous.Wanted == 0 || hasSlept {
				sums.Lull = previous
				sums.AfterLull = kept.Decision
			}
		}
		sums.Last = kept.Decision
		if i == 0 || kept.ActualMs >= record.ControlPeriodMs {
			sums.Decisive = kept.Decision
		}
		// Until it knows the allocation rate, the controller logs 0 for want of a prediction.
		if kept.PredictedMs > 0 && kept.ActualMs > 0 {
			d.ratios = append(d.ratios, kept.PredictedMs/kept.ActualMs)
			chart.AddPrediction(kept.at, kept.PredictedMs, kept.ActualMs)
		}
	}
	if n := len(d.ratios); n > 0 {
		slices.Sort(d.ratios)
		sums.NextGCRatio = calc.Known((d.ratios[(n-1)/2] + d.ratios[n/2]) / 2)
	}
	return sums
}
