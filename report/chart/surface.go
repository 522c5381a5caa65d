package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/g1refine/g1refine/report/internal/panel"
)

// surface is a panel's data area, or that of a sample in its legend.
type surface struct{ draw.Canvas }

// snap rounds to a tenth of a point, which keeps an SVG small.
func snap(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l)*10) / 10) }

func (s surface) point(p panel.Point) vg.Point { return vg.Point{X: snap(s.X(p.X)), Y: snap(s.Y(p.Y))} }

// pathLength keeps lines short: the rasteriser's time grows with the square of the edges that cross a row.
const pathLength = 48

// paint draws figures as [panel.Frame.Trace] gives them.
func (s surface) paint(shape panel.Shape, pen panel.Pen, figures [][]panel.Point) {
	if shape.IsLine() {
		s.stroke(pen, figures)
		return
	}
	s.SetColor(colourOf(pen))
	atOnce := len(figures) // or a seam shows between neighbours
	if shape == panel.Dots {
		atOnce = 1 // so that a crowd of them is darker
	}
	for some := range slices.Chunk(figures, max(atOnce, 1)) {
		var path vg.Path
		for _, figure := range some {
			if at, radius := s.point(figure[0]), snap(vg.Length(pen.Width)/2); shape == panel.Dots {
				path.Move(vg.Point{X: at.X + radius, Y: at.Y})
				path.Arc(at, radius, 0, 2*math.Pi)
			} else {
				path.Move(at)
			}
			for _, point := range figure[1:] {
				path.Line(s.point(point))
			}
			path.Close()
		}
		s.Fill(path)
	}
}

func (s surface) stroke(pen panel.Pen, lines [][]panel.Point) {
	style := draw.LineStyle{Color: colourOf(pen), Width: vg.Length(pen.Width)}
	if pen.IsDashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	s.SetLineStyle(style)
	var path vg.Path
	for _, line := range lines {
		first := s.point(line[0])
		path.Move(vg.Point{X: first.X - style.Width/2, Y: first.Y}) // so that a single point shows
		for _, point := range line {
			path.Line(s.point(point))
			if len(path) >= pathLength {
				s.Stroke(path)
				path = path[:0]
				path.Move(s.point(point))
			}
		}
	}
	if len(path) > 1 {
		s.Stroke(path)
	}
}
