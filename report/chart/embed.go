package chart

import (
	"bytes"

	"github.com/g1refine/g1refine/refine"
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
	panels := panelsOf(run, kind)
	var readout *Readout
	for _, p := range panels {
		if len(p.readouts) == 0 || p.note != "" {
			continue
		}
		if readout == nil {
			p.marks = marks
			readout = &Readout{
				Left: float64(leftMargin / embeddedWidth), Right: float64(1 - legendWidth/embeddedWidth),
				FromS: p.xMin, ToS: p.xMax, StepS: p.step,
			}
		}
		for _, r := range p.readouts {
			readout.Series = append(readout.Series, r.series())
		}
	}
	return Embedded{inline(panels), readout}
}

func inline(panels []*panel) string {
	svg := (&figure{width: embeddedWidth, sections: []section{{panels: panels}}}).svg()
	_, element, _ := bytes.Cut(svg, []byte("<svg"))
	return "<svg" + string(element)
}
