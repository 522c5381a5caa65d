package panel

import (
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// allTheTime is a share of time, in percent.
const allTheTime = 100

func (p *Panel) setLanes(names []string) {
	p.Scale, p.Lanes, p.Height = ScaleLanes, names, min(0.2+0.11*float64(len(names)), 1.5)
}

// lane returns the strip of lane i, but for a margin.
func (p *Panel) lane(i int) *Strip {
	height := 1 / float64(len(p.Lanes))
	bottom := 1 - float64(i+1)*height
	return &Strip{bottom + 0.2*height, bottom + 0.9*height, allTheTime}
}

func lanesPanel(s *scene) *Panel {
	p := s.timePanel("When workers ran", "worker")
	if p.Note != "" {
		return p
	}
	t := s.workerTime()
	p.X.Step, p.Remark = t.StepS, "taller is busier"
	workers := t.Workers
	if len(t.Sweeping) > 0 {
		workers = []result.WorkerTimeline{{ID: pool, LastID: pool, Active: t.Sweeping}}
		p.Unit, p.Remark = "", "the pool's sweeps, since JDK 26 logs no workers; taller is busier"
	} else if s.Timeline.Grouped != nil {
		p.Remark = "taller is busier; " + units.Count(len(s.Workers)) + " workers are drawn in groups, so pick single ones with --worker"
	}
	if len(workers) == 0 {
		return s.noWork(p)
	}
	p.addLanes(workers, func(w result.WorkerTimeline, series *Series) {
		series.Segments = s.occupancy(t, w.Active, allTheTime/float64(max(1, w.LastID-w.ID+1)))
		series.Exact = s.exactSpans(w, func(result.SpanDetail) float64 { return allTheTime })
	})
	if len(workers) <= len(palette) {
		p.addIdleSpans(t, workers)
	}
	p.add(s.paused)
	return p
}

// addLanes gives each worker a lane, and a series there that fill puts segments in.
func (p *Panel) addLanes(workers []result.WorkerTimeline, fill func(result.WorkerTimeline, *Series)) {
	p.setLanes(make([]string, len(workers)))
	for i, w := range workers {
		series := Series{Name: "pool", Unit: "% of the time", Shape: Bars, Pen: Pen{Colour: blue, Width: 0.5}, Strip: p.lane(i)}
		p.Lanes[i] = series.Name
		if w.ID != pool {
			p.Lanes[i], series.Name, series.Pen.Colour = idsOf(w), nameOf(w), workerColour(workers, i)
		}
		fill(w, &series)
		p.add(series)
	}
}

// addIdleSpans marks them in the margin under each lane.
func (p *Panel) addIdleSpans(t *result.Timeline, workers []result.WorkerTimeline) {
	for i, w := range workers {
		lane := p.lane(i)
		height := lane.Top - lane.Bottom
		p.add(Series{
			Name: "idle or untimed spans", Unit: "by " + nameOf(w), Shape: Bars, Pen: Pen{Colour: grey, Fade: 0.2, Width: 0.5},
			Strip: &Strip{lane.Bottom - 0.2*height, lane.Bottom - 0.08*height, 1},
			Exact: []Segment{}, // the details have none
			Segments: segmentsOf(t, w.Idle, func(b result.Bucket) (Segment, bool) {
				return Segment{Value: float64(b.Count), Note: "in all"}, b.Count > 0
			}),
		})
	}
}
