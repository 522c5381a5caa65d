package html

import (
	"fmt"
	"html/template"
	"math"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
)

// figure is a panel as a page shows it before the script runs.
type figure struct {
	*panel.Panel
	Anchor string
	// Periods are drawn as bands. Data is nil for a figure that does not zoom.
	Periods []result.Period
	Data    *chartData
}

// Paths draws the data area, an SVG that is stretched to fit. Its text is HTML, which does not stretch.
func (f figure) Paths() template.HTML {
	const viewWidth, viewHeight = 10_000, 1000
	// These are the data area's size on a desktop, in points. The script redraws for the real one.
	const pointsWide, pointsHigh = 830, 140
	scaled := func(p panel.Point) (x, y int) { return int(p.X*viewWidth + 0.5), int((1-p.Y)*viewHeight + 0.5) }
	frame := f.Frame()
	var paths []byte // of numbers and our own words alone
	for _, layer := range f.Layers() {
		paths = fmt.Appendf(paths, `<path class="%s" style="%s" data-series="%d" data-shape="%s" data-width="%g" d="`,
			penClass(layer.Shape, layer.Pen), penStyle(layer.Pen), layer.Series, layer.Shape, layer.Pen.Width)
		for _, points := range frame.Trace(layer, panel.Point{X: layer.Pen.Width / pointsWide, Y: 1.0 / pointsHigh}) {
			x, y := scaled(points[0])
			paths = fmt.Appendf(paths, "M%d %dh1", x, y) // so that a single point shows
			for _, point := range points[1:] {
				nextX, nextY := scaled(point)
				paths, x, y = fmt.Appendf(paths, "l%d %d", nextX-x, nextY-y), nextX, nextY
			}
		}
		paths = append(paths, `"/>`...)
	}
	return template.HTML(paths)
}

func percent(part float64) float64 { return math.Round(part*1e4) / 100 }

func penClass(shape panel.Shape, pen panel.Pen) string {
	switch {
	case shape == panel.Dots:
		return "pen dots"
	case !shape.IsLine():
		return "pen area"
	case pen.IsDashed:
		return "pen line dashed"
	default:
		return "pen line"
	}
}

func penStyle(pen panel.Pen) template.CSS {
	return template.CSS(fmt.Sprintf("--light:#%06x;--dark:#%06x;--width:%.3gpt;opacity:%.2g", pen.Colour.Light, pen.Colour.Dark, pen.Width, 1-pen.Fade))
}
