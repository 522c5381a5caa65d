package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/g1refine/g1refine/report/internal/panel"
)

const (
	legendRow   vg.Length = 14
	sampleWidth vg.Length = 14
)

// legendEntry is a series' sample and name, at its place in the rows above the data.
type legendEntry struct {
	series panel.Series
	x      vg.Length
	row    int
}

// legendOf fills rows from the left, and returns their height.
func (f *figure) legendOf(p *panel.Panel) ([]legendEntry, vg.Length) {
	const maxName, spacing = 340, 16
	style := textStyle(9.5, ink)
	var entries []legendEntry
	x, row := leftMargin, 0
	for _, series := range p.Legend() {
		if len(series.Segments) == 0 { // it is for a zoomed page
			continue
		}
		series.Name = f.legible(series.Name, style, maxName)
		if series.Summary != "" {
			series.Name += ": " + series.Summary
		}
		width := sampleWidth + style.Width(series.Name)
		if x+width > pictureWidth-rightMargin {
			x, row = leftMargin, row+1
		}
		entries = append(entries, legendEntry{series, x, row})
		x += width + spacing
	}
	return entries, legendRow*vg.Length(row+min(len(entries), 1)) + 3
}

func (f *figure) drawLegend(c draw.Canvas, entries []legendEntry) {
	for _, entry := range entries {
		y := c.Max.Y - legendRow*vg.Length(entry.row) - 9
		sample := surface{c}
		sample.Rectangle = vg.Rectangle{Min: vg.Point{X: entry.x, Y: y}, Max: vg.Point{X: entry.x + sampleWidth, Y: y + 8}}
		switch shape, pen := entry.series.Shape, entry.series.Pen; {
		case shape.IsLine():
			pen.Width = max(pen.Width, 1.5)
			sample.paint(shape, pen, [][]panel.Point{{{X: 0, Y: 0.5}, {X: 1, Y: 0.5}}})
		case shape == panel.Dots:
			pen.Width = 6
			sample.paint(shape, pen, [][]panel.Point{{{X: 0.6, Y: 0.5}}})
		default:
			left := 0.3
			if pen.Width == 1 && entry.series.Strip != nil { // a tick
				left = 0.85
			}
			sample.paint(panel.Bars, pen, [][]panel.Point{{{X: left, Y: 0}, {X: 0.9, Y: 0}, {X: 0.9, Y: 1}, {X: left, Y: 1}}})
		}
		f.text(c, textStyle(9.5, ink), entry.x+sampleWidth+3, y-1, entry.series.Name)
	}
}
