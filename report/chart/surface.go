package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// surface is a panel's data area.
type surface struct {
	draw.Canvas
	axes *plot.Plot
}

// x and y clamp to the data area, and round to a tenth of a point, which keeps an SVG small.
func (s *surface) x(v float64) vg.Length { return snap(s.X(min(max(s.axes.X.Norm(v), 0), 1))) }
func (s *surface) y(v float64) vg.Length { return snap(s.Y(min(max(s.axes.Y.Norm(v), 0), 1))) }

func snap(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l)*10) / 10) }

func (s *surface) point(x, y float64) vg.Point { return vg.Point{X: s.x(x), Y: s.y(y)} }

// box returns a rectangle that is large enough to see.
func (s *surface) box(x0, x1, y0, y1 float64, least vg.Length) vg.Rectangle {
	r := vg.Rectangle{Min: s.point(x0, y0), Max: s.point(x1, y1)}
	if missing := least - (r.Max.X - r.Min.X); missing > 0 {
		r.Min.X, r.Max.X = snap(r.Min.X-missing/2), snap(r.Max.X+missing/2)
	}
	r.Max.Y = max(r.Max.Y, r.Min.Y+0.4)
	return r
}

type pen struct {
	colour color.NRGBA
	width  vg.Length
	dashed bool
}

// pathLength keeps paths short: the rasteriser takes seconds over one long, noisy line.
const pathLength = 48

func (s *surface) stroke(p pen, lines [][]vg.Point) {
	style := draw.LineStyle{Color: p.colour, Width: p.width}
	if p.dashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	s.SetLineStyle(style)
	var path vg.Path
	for _, line := range lines {
		for i, point := range line {
			if i == 0 {
				path.Move(point)
				continue
			}
			if path.Line(point); len(path) >= pathLength {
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

func (s *surface) fill(colour color.NRGBA, boxes []vg.Rectangle) {
	s.SetColor(colour)
	for some := range slices.Chunk(boxes, pathLength) {
		var path vg.Path
		for _, box := range some {
			path = append(path, box.Path()...)
		}
		s.Fill(path)
	}
}

// dots draws diamonds, which take far less to write than circles.
func (s *surface) dots(colour color.NRGBA, radius vg.Length, centres []vg.Point) {
	s.SetColor(colour)
	for some := range slices.Chunk(centres, pathLength) {
		var path vg.Path
		for _, c := range some {
			path.Move(vg.Point{X: c.X - radius, Y: c.Y})
			path.Line(vg.Point{X: c.X, Y: c.Y + radius})
			path.Line(vg.Point{X: c.X + radius, Y: c.Y})
			path.Line(vg.Point{X: c.X, Y: c.Y - radius})
			path.Close()
		}
		s.Fill(path)
	}
}

func (s *surface) grid() {
	var lines [][]vg.Point
	for _, tick := range s.axes.Y.Tick.Marker.Ticks(s.axes.Y.Min, s.axes.Y.Max) {
		lines = append(lines, []vg.Point{{X: s.Min.X, Y: s.y(tick.Value)}, {X: s.Max.X, Y: s.y(tick.Value)}})
	}
	s.stroke(pen{colour: gridGrey, width: 0.5}, lines)
}
