package accum

import (
	"math"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// controller follows the backlog, and what the JVM aims for.
type controller struct {
	backlog    calc.Optional[uint64] // as last logged
	maxBacklog uint64
	atPause    spread

	zones                     result.Zones
	hasZones, hasUpdatedZones bool
	hasNoYellow               bool // the JVM sized the yellow zone for no workers
	target, wanted            spread
	// Refinement that is off never sets a target, nor says that it leaves one unchanged.
	targetLines, costsWithoutTarget uint64

	nextGCRatios calc.Histogram // one for each collection
	cameEarly    uint64
}

func (c *controller) addBacklog(e *logparse.Event, cfg *Config) {
	backlog, ok := e.Count(logparse.FieldPending)
	if !ok {
		return
	}
	c.backlog, c.maxBacklog = calc.Known(backlog), max(c.maxBacklog, backlog)
	if t := cfg.Timeline; t != nil && cfg.At.IsCurrent {
		t.Sample(&t.Pending, cfg.At.Now, float64(backlog))
	}
}

func (c *controller) addWanted(e *logparse.Event, cfg *Config) {
	threads := calc.CountOf(e, logparse.FieldThreads).Value
	c.wanted.add(threads)
	c.addBacklog(e, cfg)
	if t := cfg.Timeline; t != nil && cfg.At.IsCurrent {
		t.Sample(&t.Wanted, cfg.At.Now, float64(threads))
	}
}

func (c *controller) keepZones(e *logparse.Event) {
	if e.Kind != logparse.KindInitialZones && e.Kind != logparse.KindZones {
		return
	}
	c.hasZones, c.hasUpdatedZones = true, c.hasUpdatedZones || e.Kind == logparse.KindZones
	c.zones.Green, _ = e.Count(logparse.FieldGreen)
	c.zones.Yellow, _ = e.Count(logparse.FieldYellow)
	c.zones.Red, _ = e.Count(logparse.FieldRed)
	if size, ok := e.Count(logparse.FieldMinYellowSize); ok {
		c.hasNoYellow = size == 0
	}
}

func (c *controller) addZones(e *logparse.Event, cfg *Config) {
	c.keepZones(e)
	if cfg.Timeline != nil && cfg.At.IsCurrent {
		cfg.Timeline.AddZones(cfg.At.Now, c.zones)
	}
}

func (c *controller) addTarget(e *logparse.Event, cfg *Config) {
	c.targetLines++
	if target, ok := e.Count(logparse.FieldTarget); ok {
		c.target.add(target)
		if t := cfg.Timeline; t != nil && cfg.At.IsCurrent {
			t.Sample(&t.Target, cfg.At.Now, float64(target))
		}
	}
}

func (c *controller) addCost(e *logparse.Event, pause *openCollection, cfg *Config) {
	pause.PendingCardsMs = calc.AmountOf(e, logparse.FieldCostMs).Or(pause.PendingCardsMs)
	pause.BudgetMs = calc.AmountOf(e, logparse.FieldBudgetMs).Or(pause.BudgetMs)
	pause.HotCardsMs = calc.AmountOf(e, logparse.FieldHotCardsMs).Or(pause.HotCardsMs)
	pause.Found, pause.Place = calc.CountOf(e, logparse.FieldPending).Or(pause.Found), cfg.At.Place
	c.addBacklog(e, cfg)
	if target, ok := e.Count(logparse.FieldTarget); ok {
		pause.Target, pause.Buffered = calc.Known(target), calc.CountOf(e, logparse.FieldThreadBuffered).Value
	} else if first, _ := e.Releases(); first >= 20 {
		c.costsWithoutTarget++
		pause.LacksTarget = true
	}
}

func (c *controller) addCollection(pause *record.Collection) {
	if pause.Found.IsKnown {
		c.atPause.add(pause.Found.Value)
	}
	if ratio := pause.Decisions.NextGCRatio; ratio.IsKnown {
		c.nextGCRatios.Add(min(ratio.Value, math.MaxFloat32))
		if ratio.Value > 2 {
			c.cameEarly++
		}
	}
}

func (c *controller) fill(out *result.Run, h *header) {
	out.Controller = result.Controller{TargetCards: c.target.result(), WantedThreads: c.wanted.result()}
	if c.hasZones {
		out.Controller.Zones = new(c.zones)
	}
	if count := c.nextGCRatios.Count(); count > 0 {
		out.Controller.NextGCRatio = new(calc.Round(c.nextGCRatios.Percentile(50), 3))
		out.Controller.Predicted, out.Controller.CameEarly = &count, new(c.cameEarly)
	}
	if c.backlog.IsKnown {
		out.Backlog = &result.Backlog{Unit: calc.TextOrNil(h.backlogUnit()), Max: c.maxBacklog, Last: c.backlog.Value, AtPause: c.atPause.result()}
	}
}

// spread accumulates a [result.Spread].
type spread struct {
	count, min, max, last uint64
	sum                   float64
}

func (s *spread) add(v uint64) {
	if s.count == 0 || v < s.min {
		s.min = v
	}
	s.count++
	s.max, s.last = max(s.max, v), v
	s.sum += float64(v)
}

func (s *spread) result() *result.Spread {
	if s.count == 0 {
		return nil
	}
	return &result.Spread{Min: s.min, Mean: calc.Round(s.sum/float64(s.count), 3), Max: s.max, Last: s.last}
}
