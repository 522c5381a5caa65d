package panel

import (
	"fmt"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// maxBoxes is more workers than a picture has room for.
const maxBoxes = 512

func (s *scene) distribution(scale Scale) *Panel {
	var names []string
	var rates []*result.Rate
	for _, w := range s.Workers[:min(len(s.Workers), maxBoxes)] {
		names, rates = append(names, strconv.Itoa(w.ID)), append(rates, w.Rate)
	}
	p := boxPanel("worker", scale, append(names, "all"), append(rates, s.Total.Rate))
	if view.IsRateEstimated(s.Run) {
		p.Title, p.Unit = "Estimated rates of working spans", "cards/ms, estimated"
	}
	switch {
	case s.Total.Rate == nil && s.Design == result.DesignSweeps && s.Stats == nil:
		s.lacks(p, "the sweeps' thread time", "gc+refine+stats=debug", 0)
	case s.lacksWork(p):
	case s.Design == result.DesignSweeps:
		p.Title, p.X.Label, p.Remark = "Rates of sweeps", "", "per thread; JDK 26 logs no workers"
	case len(s.Workers) == 0:
		p.Remark = "only the mean: the log has no per-worker lines"
	case len(s.Workers) > maxBoxes:
		p.Remark = fmt.Sprintf("only the first %d workers are drawn; choose others with --worker", maxBoxes)
	case s.Total.Rate.P50 == nil:
		p.Remark = "only means where the clock is too coarse for single spans"
	}
	return p
}

// boxPanel shows each rate's spread; a nil one leaves its place empty.
func boxPanel(label string, scale Scale, names []string, rates []*result.Rate) *Panel {
	p := &Panel{
		ID: "distribution", Title: "Rates of working spans", Unit: "cards/ms", Height: 1, Scale: scale,
		X: Axis{To: float64(len(names)), Label: label, Marking: MarkNames, Names: names},
	}
	half := min(0.3, float64(len(names))/25)
	var boxes, whiskers, p99s, dots []Segment
	for i, r := range rates {
		if r == nil {
			continue
		}
		x := float64(i) + 0.5
		dots = append(dots, Segment{From: x, To: x, Value: r.Mean})
		if r.Max != nil {
			boxes = append(boxes, Segment{From: x - half, To: x + half, Low: *r.P50, High: *r.P90})
			whiskers = append(whiskers, Segment{From: x, To: x, Low: *r.Min, High: *r.Max})
			p99s = append(p99s, Segment{From: x - half/2, To: x + half/2, Value: *r.P99})
		}
	}
	p.add(Series{Name: "p50 to p90", Shape: Ranges, Pen: Pen{Colour: workersColour, Fade: 0.55, Width: 1}, Segments: boxes})
	p.addSteps("min to max, with p99", Pen{Colour: workersColour, Width: 1}, p99s)
	p.add(Series{Name: "min to max, with p99", Shape: Ranges, Pen: Pen{Colour: workersColour, Width: 1}, Segments: whiskers})
	p.add(Series{Name: "mean: cards over time", Shape: Dots, Pen: Pen{Colour: ink, Width: dotWidth(len(rates))}, Segments: dots})
	return p
}

func dotWidth(dots int) float64 { return min(7, max(3, 400/float64(dots))) }
