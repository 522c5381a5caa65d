package chart

import (
	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/report/internal/panel"
)

// legend fills rows from the left with each series' sample and name.
func (s *sheet) legend(p *panel.Panel) {
	const rowHeight, sampleWidth, maxName, spacing = 14, 14, 340, 13
	style, x := textStyle(9.5, ink), pictureWidth
	for _, series := range p.Legend() {
		if len(series.Segments) == 0 { // it is for a zoomed page
			continue
		}
		name := s.legible(series.Name, style, maxName)
		if series.Summary != "" {
			name += ": " + series.Summary
		}
		if x+sampleWidth+style.Width(name) > pictureWidth-rightMargin {
			x = s.take(rowHeight).Min.X
		}
		y, sample := s.Max.Y+5, surface{s.Canvas}
		sample.Rectangle = vg.Rectangle{Min: vg.Point{X: x, Y: y}, Max: vg.Point{X: x + sampleWidth, Y: y + 8}}
		sample.paintSample(series)
		x = s.text(style, x+sampleWidth+3, y-1, name) + spacing
	}
	s.take(3)
}

func (s surface) paintSample(series panel.Series) {
	switch shape, pen := series.Shape, series.Pen; {
	case shape.IsLine():
		pen.Width = max(pen.Width, 1.5)
		s.paint(shape, pen, [][]panel.Point{{{X: 0, Y: 0.5}, {X: 1, Y: 0.5}}})
	case shape == panel.Dots:
		pen.Width = 6
		s.paint(shape, pen, [][]panel.Point{{{X: 0.6, Y: 0.5}}})
	default:
		left := 0.3
		if pen.Width == 1 && series.Strip != nil { // a tick
			left = 0.85
		}
		s.paint(panel.Bars, pen, [][]panel.Point{{{X: left, Y: 0}, {X: 0.9, Y: 0}, {X: 0.9, Y: 1}, {X: left, Y: 1}}})
	}
}
