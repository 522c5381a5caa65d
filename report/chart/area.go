package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/g1refine/g1refine/report/internal/panel"
)

var (
	ink   = rgb(0x222222)
	muted = rgb(0x666666)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xFF}
}

// colourOf returns a pen's colour on a light background. A faded pen is translucent.
func colourOf(pen panel.Pen) color.NRGBA {
	colour := rgb(pen.Colour.Light)
	colour.A = uint8(0xFF * (1 - pen.Fade))
	return colour
}

// area is a rectangle that series are painted in: a panel's data area, or a sample in its legend.
type area struct{ draw.Canvas }

// snap rounds a length to a tenth of a point, which keeps an SVG small.
func snap(length vg.Length) vg.Length { return vg.Length(math.Round(float64(length)*10) / 10) }

func (a area) point(p panel.Point) vg.Point { return vg.Point{X: snap(a.X(p.X)), Y: snap(a.Y(p.Y))} }

// paint draws the outlines that [panel.Frame.Outlines] gives for a shape.
func (a area) paint(shape panel.Shape, pen panel.Pen, outlines [][]panel.Point) {
	switch {
	case shape.IsLine():
		a.strokeLines(pen, outlines)
	case shape == panel.Dots:
		a.fillDots(pen, outlines)
	default:
		a.fillAreas(pen, outlines)
	}
}

// dotFiller is a canvas that has a quicker way to draw a dot than to fill its path.
type dotFiller interface {
	fillDot(centre vg.Point, radius vg.Length)
}

// fillDots fills each dot by itself, so that a crowd of translucent dots is darker.
func (a area) fillDots(pen panel.Pen, centres [][]panel.Point) {
	a.SetColor(colourOf(pen))
	radius := snap(vg.Length(pen.Width) / 2)
	filler, isFiller := a.Canvas.Canvas.(dotFiller)
	for _, outline := range centres {
		centre := a.point(outline[0])
		if isFiller {
			filler.fillDot(centre, radius)
			continue
		}
		var circle vg.Path
		circle.Move(vg.Point{X: centre.X + radius, Y: centre.Y})
		circle.Arc(centre, radius, 0, 2*math.Pi)
		circle.Close()
		a.Fill(circle)
	}
}

// longestPath is how many points are drawn in one call, where there is a choice. The time to rasterise a path grows
// with the square of the number of its edges that cross a row of pixels.
const longestPath = 48

func (a area) fillAreas(pen panel.Pen, outlines [][]panel.Point) {
	a.SetColor(colourOf(pen))
	var path vg.Path
	for i, corners := range outlines {
		path.Move(a.point(corners[0]))
		for _, corner := range corners[1:] {
			path.Line(a.point(corner))
		}
		path.Close()
		if len(path) >= longestPath || i == len(outlines)-1 {
			a.Fill(path)
			path = nil
		}
	}
}

func (a area) strokeLines(pen panel.Pen, lines [][]panel.Point) {
	style := draw.LineStyle{Color: colourOf(pen), Width: vg.Length(pen.Width)}
	if pen.IsDashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	a.SetLineStyle(style)
	var path vg.Path
	for _, line := range lines {
		// Starting a little to the left gives a line of a single point some length.
		first := a.point(line[0])
		path.Move(vg.Point{X: first.X - style.Width/2, Y: first.Y})
		for _, point := range line {
			path.Line(a.point(point))
			if len(path) >= longestPath {
				a.Stroke(path)
				path = path[:0]
				path.Move(a.point(point))
			}
		}
	}
	if len(path) > 1 {
		a.Stroke(path)
	}
}

// paintSample fills the area with a sample of a series, for the legend.
func (a area) paintSample(series panel.Series) {
	pen := series.Pen
	switch {
	case series.Shape.IsLine():
		pen.Width = max(pen.Width, 1.5)
		a.strokeLines(pen, [][]panel.Point{{{X: 0, Y: 0.5}, {X: 1, Y: 0.5}}})
	case series.Shape == panel.Dots:
		pen.Width = 6
		a.fillDots(pen, [][]panel.Point{{{X: 0.6, Y: 0.5}}})
	default:
		left := 0.3
		if series.Owner != "" {
			left = 0.85 // It is a thin tick, for the values of its owner that lie above the scale.
		}
		a.fillAreas(pen, [][]panel.Point{{{X: left, Y: 0}, {X: 0.9, Y: 0}, {X: 0.9, Y: 1}, {X: left, Y: 1}}})
	}
}
