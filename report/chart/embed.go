package chart

import (
	"bytes"
	"math"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
)

// Mark is a stretch of time to point out.
type Mark struct {
	Label      string
	FromS, ToS float64
}

// Embedded is a chart for a web page.
type Embedded struct {
	// SVG is an svg element, in which all text is escaped.
	SVG string
	// Readout is nil unless the chart has data over time.
	Readout *Readout
}

// Readout has the values behind a time chart, for reading out under a pointer.
type Readout struct {
	// Left and Right bound the data, as parts of the picture's width; FromS and ToS are the times there.
	Left  float64 `json:"left"`
	Right float64 `json:"right"`
	FromS float64 `json:"from"`
	ToS   float64 `json:"to"`
	// StepS is the time between two values of a series, which start at FromS.
	StepS  float64         `json:"step"`
	Series []ReadoutSeries `json:"series"`
}

// ReadoutSeries is one series' values as text; an empty one is a gap.
type ReadoutSeries struct {
	Name   string   `json:"name"`
	Unit   string   `json:"unit"`
	Values []string `json:"values"`
}

// Embed draws one run without a title, with marks above its time axis.
func Embed(run *refine.Run, kind Kind, marks []Mark) Embedded {
	panels := kind.panelsOf(run)
	readout := readoutOf(panels)
	stretches := make([]panel.Mark, len(marks))
	for i, mark := range marks {
		stretches[i] = panel.Mark(mark)
	}
	if lanes := panel.Marks(run, nil, stretches); lanes != nil && readout != nil {
		panels = append([]*panel.Panel{lanes}, panels...)
	}
	return Embedded{inline(panels), readout}
}

// Across draws the mean rate and the card cost of many runs, as an svg element.
func Across(runs []refine.Ranked) string { return inline(panel.Across(runs)) }

func inline(panels []*panel.Panel) string {
	svg := (&figure{width: pictureWidth, sections: []section{{panels: panels}}}).svg()
	_, element, _ := bytes.Cut(svg, []byte("<svg"))
	return "<svg" + string(element)
}

func readoutOf(panels []*panel.Panel) *Readout {
	var readout *Readout
	for _, p := range panels {
		if p.Note != "" || p.X.Step == 0 {
			continue
		}
		if readout == nil {
			readout = &Readout{
				Left: float64(leftMargin / pictureWidth), Right: float64(1 - rightMargin/pictureWidth),
				FromS: p.X.From, ToS: p.X.To, StepS: p.X.Step,
			}
		}
		for _, series := range p.Series {
			if series.Shape != panel.Shade {
				readout.Series = append(readout.Series, ReadoutSeries{series.Name, series.Unit, readout.sample(series.Segments)})
			}
		}
	}
	return readout
}

// sample gives each step the largest value that it overlaps.
func (r *Readout) sample(segments []panel.Segment) []string {
	const rounding = 1e-6
	steps := int(math.Ceil((r.ToS-r.FromS)/r.StepS - rounding))
	texts, largest := make([]string, steps), make([]float64, steps)
	for _, s := range segments {
		first := int(max(0, (s.From-r.FromS)/r.StepS+rounding))
		for i := first; i < steps && (i == first || float64(i) < (s.To-r.FromS)/r.StepS-rounding); i++ {
			if s.Value >= largest[i] {
				texts[i], largest[i] = units.Number(s.Value), s.Value
			}
		}
	}
	return texts
}
