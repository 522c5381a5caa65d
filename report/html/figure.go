package html

import (
	"fmt"
	"html/template"
	"math"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
)

// A figure's data area is an SVG of this size, stretched to fit. Its text is HTML, which does not stretch.
const (
	viewWidth, viewHeight = 10_000, 1000
	// These turn a pen's points into the SVG's units at a desktop's width. The script redraws for the real one.
	unitsPerPoint, leastBarHeight = 12, 7
)

// figure is a panel as a page shows it before the script runs.
type figure struct {
	*panel.Panel
	Anchor         string
	Legend         []legendEntry
	XTicks, YTicks []panel.Tick
	Paths          template.HTML
	// Periods are drawn as bands. Data is nil for a figure that does not zoom.
	Periods []result.Period
	Data    *chartData
}

type legendEntry struct {
	Name, Summary, Class string
	Style                template.CSS
}

func newFigure(anchor string, p *panel.Panel) figure {
	f := figure{Panel: p, Anchor: anchor}
	if p.Note != "" {
		return f
	}
	const tickRoom = 10
	frame := p.Frame()
	f.XTicks, f.YTicks = inPercent(p.X.Ticks(tickRoom)), inPercent(frame.Ticks())
	for _, series := range p.Legend() {
		f.Legend = append(f.Legend, legendEntry{series.Name, series.Summary, classOf(series.Shape, series.Pen), template.CSS(styleOf(series.Pen))})
	}
	var paths []byte // of numbers and our own words alone
	for _, layer := range p.Layers() {
		paths = fmt.Appendf(paths, `<path class="%s" style="%s" data-series="%d" data-shape="%s" data-width="%g" d="`,
			classOf(layer.Shape, layer.Pen), styleOf(layer.Pen), layer.Series, layer.Shape, layer.Pen.Width)
		paths = append(appendPath(paths, layer, frame.Trace(layer)), `"/>`...)
	}
	f.Paths = template.HTML(paths)
	return f
}

func inPercent(ticks []panel.Tick) []panel.Tick {
	for i := range ticks {
		ticks[i].At = math.Round(ticks[i].At*1e4) / 100
	}
	return ticks
}

func classOf(shape panel.Shape, pen panel.Pen) string {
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

func styleOf(pen panel.Pen) string {
	return fmt.Sprintf("--light:#%06x;--dark:#%06x;--width:%.3gpt;opacity:%.2g", pen.Colour.Light, pen.Colour.Dark, pen.Width, 1-pen.Fade)
}

// appendPath writes figures, as [panel.Frame.Trace] gives them, as SVG path data.
func appendPath(d []byte, layer panel.Layer, figures [][]panel.Point) []byte {
	type point struct{ x, y int }
	scaled := func(p panel.Point) point { return point{int(p.X*viewWidth + 0.5), int((1-p.Y)*viewHeight + 0.5)} }
	for _, points := range figures {
		at := scaled(points[0])
		if !layer.Shape.IsLine() && layer.Shape != panel.Dots && layer.Shape != panel.Band {
			corner := scaled(points[1])
			width, height := corner.x-at.x, at.y-corner.y
			if layer.Shape != panel.Shade {
				missing := max(0, int(layer.Pen.Width*unitsPerPoint)-width)
				at.x, width, height = at.x-missing/2, width+missing, max(height, leastBarHeight)
			}
			d = fmt.Appendf(d, "M%d %dh%dv%dh%d", at.x, at.y, width, -height, -width)
			continue
		}
		d = fmt.Appendf(d, "M%d %dh1", at.x, at.y) // so that a single point shows
		for _, p := range points[1:] {
			next := scaled(p)
			d, at = fmt.Appendf(d, "l%d %d", next.x-at.x, next.y-at.y), next
		}
	}
	return d
}
