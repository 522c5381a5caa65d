package chart

import (
	"image/color"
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
		s.stroke(colourOf(pen), pen, figures)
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
			switch shape {
			case panel.Dots:
				centre, radius := s.point(figure[0]), snap(vg.Length(pen.Width)/2)
				path.Move(vg.Point{X: centre.X + radius, Y: centre.Y})
				path.Arc(centre, radius, 0, 2*math.Pi)
				path.Close()
			case panel.Band:
				path.Move(s.point(figure[0]))
				for _, point := range figure[1:] {
					path.Line(s.point(point))
				}
				path.Close()
			default:
				path = append(path, s.visibleBox(figure[0], figure[1], vg.Length(max(pen.Width, 0.6))).Path()...)
			}
		}
		s.Fill(path)
	}
}

func (s surface) visibleBox(lowerLeft, upperRight panel.Point, leastWidth vg.Length) vg.Rectangle {
	box := vg.Rectangle{Min: s.point(lowerLeft), Max: s.point(upperRight)}
	widen(&box.Min.X, &box.Max.X, leastWidth)
	box.Max.Y = max(box.Max.Y, box.Min.Y+0.8)
	return box
}

func widen(left, right *vg.Length, least vg.Length) {
	if missing := least - (*right - *left); missing > 0 {
		*left, *right = snap(*left-missing/2), snap(*right+missing/2)
	}
}

func (s surface) stroke(colour color.Color, pen panel.Pen, lines [][]panel.Point) {
	style := draw.LineStyle{Color: colour, Width: vg.Length(pen.Width)}
	if pen.IsDashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	s.SetLineStyle(style)
	var path vg.Path
	for _, line := range lines {
		points := make([]vg.Point, max(len(line), 2))
		for i := range points {
			points[i] = s.point(line[min(i, len(line)-1)])
		}
		widen(&points[0].X, &points[len(points)-1].X, 2*style.Width)
		path.Move(points[0])
		for _, point := range points[1:] {
			path.Line(point)
			if len(path) >= pathLength {
				s.Stroke(path)
				path = path[:0]
				path.Move(point)
			}
		}
	}
	if len(path) > 1 {
		s.Stroke(path)
	}
}

func (s surface) grid(ticks []panel.Tick) {
	var lines [][]panel.Point
	for _, tick := range ticks {
		lines = append(lines, []panel.Point{{X: 0, Y: tick.At}, {X: 1, Y: tick.At}})
	}
	s.stroke(gridGrey, panel.Pen{Width: 0.5}, lines)
}
