package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/g1refine/g1refine/report/internal/panel"
)

// Lengths, in points. Every panel's data lies between the same margins, so that panels line up.
const (
	pictureWidth  vg.Length = 780
	leftMargin    vg.Length = 66
	rightMargin   vg.Length = 22
	edge          vg.Length = 10
	panelHeight   vg.Length = 180
	noteHeight    vg.Length = 40
	headingHeight vg.Length = 27
	lineHeight    vg.Length = 13
	titleHeight   vg.Length = 24
	tickHeight    vg.Length = 20
	labelHeight   vg.Length = 16
)

// figure is a whole picture.
type figure struct {
	isASCIIOnly bool // the PDF writer knows no other text
	sections    []section
}

// section is panels under one heading, on one x axis.
type section struct {
	title, subtitle string
	panels          []*panel.Panel
}

func (s *section) isLastWithAxes(i int) bool {
	return !slices.ContainsFunc(s.panels[i+1:], func(p *panel.Panel) bool { return p.Note == "" })
}

func (f *figure) heightOf(s *section, i int) vg.Length {
	p := s.panels[i]
	if p.Note != "" {
		return titleHeight + noteHeight
	}
	_, legendHeight := f.legendOf(p)
	height := titleHeight + legendHeight + panelHeight*vg.Length(p.Height) + tickHeight
	if s.isLastWithAxes(i) {
		height += labelHeight
	}
	return height
}

func (f *figure) height() vg.Length {
	height := edge
	for _, s := range f.sections {
		height += headingHeight + lineHeight*vg.Length(len(wrap(s.subtitle)))
		for i := range s.panels {
			height += f.heightOf(&s, i)
		}
	}
	return vg.Length(math.Ceil(float64(height)))
}

func (f *figure) draw(c draw.Canvas) {
	top := c.Max.Y
	for _, s := range f.sections {
		f.text(c, textStyle(14, ink), edge, top-23, s.title)
		top -= headingHeight
		for _, line := range wrap(s.subtitle) {
			top -= lineHeight
			f.text(c, subtitleStyle, edge, top+2, line)
		}
		for i, p := range s.panels {
			area := c
			area.Max.Y, area.Min.Y = top, top-f.heightOf(&s, i)
			f.drawPanel(area, p, s.isLastWithAxes(i))
			top = area.Min.Y
		}
	}
}

// text writes a line from x, as far as the picture's edge, and returns where it ends.
func (f *figure) text(c draw.Canvas, style text.Style, x, y vg.Length, label string) vg.Length {
	label = f.legible(label, style, pictureWidth-edge-x)
	c.FillText(style, vg.Point{X: x, Y: y}, label)
	return x + style.Width(label)
}

func (f *figure) drawPanel(c draw.Canvas, p *panel.Panel, hasXLabel bool) {
	baseline := c.Max.Y - titleHeight + 4
	end := f.text(c, textStyle(11, ink), leftMargin, baseline, p.Title)
	c.Max.Y -= titleHeight
	if p.Note != "" {
		box := vg.Rectangle{Min: vg.Point{X: leftMargin, Y: c.Min.Y + 6}, Max: vg.Point{X: pictureWidth - rightMargin, Y: c.Max.Y}}
		c.SetColor(noteGrey)
		c.Fill(box.Path())
		f.text(c, textStyle(10.5, ink), leftMargin+edge, (box.Min.Y+box.Max.Y)/2-6, p.Note)
		return
	}
	f.text(c, textStyle(9, muted), end+edge, baseline+0.5, p.Remark)
	legend, legendHeight := f.legendOf(p)
	f.drawLegend(c, legend)
	c.Max.Y -= legendHeight

	frame := p.Frame()
	axes := f.axes(p, frame, hasXLabel)
	// The axes take what room their labels need; move them until the data lies between the margins.
	data := axes.DataCanvas(c)
	for range 2 {
		c.Min.X += leftMargin - data.Min.X
		c.Max.X += pictureWidth - rightMargin - data.Max.X
		data = axes.DataCanvas(c)
	}
	s := surface{data}
	if p.Scale != panel.ScaleLanes {
		for _, tick := range frame.Ticks() {
			c.StrokeLine2(draw.LineStyle{Color: gridGrey, Width: 0.5}, s.Min.X, s.Y(tick.At), s.Max.X, s.Y(tick.At))
		}
	}
	for _, layer := range p.Layers() {
		least := panel.Point{X: max(layer.Pen.Width, 0.6) / s.Size().X.Points(), Y: 0.8 / s.Size().Y.Points()}
		s.paint(layer.Shape, layer.Pen, frame.Trace(layer, least))
	}
	axes.Draw(c)
}

// axes run from 0 to 1 with given ticks, since the library's own search for ticks hangs on some ranges.
func (f *figure) axes(p *panel.Panel, frame panel.Frame, hasXLabel bool) *plot.Plot {
	axes := plot.New()
	axes.BackgroundColor = nil
	axes.X.Tick.Marker, axes.Y.Tick.Marker = f.ticker(p.X.Ticks(10)), f.ticker(frame.Ticks())
	axes.Y.Label.Text, axes.Y.Label.Padding = p.Unit, 4
	if hasXLabel {
		axes.X.Label.Text = p.X.Label
	}
	small := textStyle(9, muted)
	for _, axis := range []*plot.Axis{&axes.X, &axes.Y} {
		axis.Min, axis.Max = 0, 1
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = small.Font, muted
		axis.Tick.Label.Font, axis.Tick.Label.Color = small.Font, muted
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = muted, muted, 3, 0
	}
	return axes
}

func (f *figure) ticker(ticks []panel.Tick) plot.ConstantTicks {
	var marks plot.ConstantTicks
	for _, tick := range ticks {
		room := max(60, (pictureWidth-leftMargin-rightMargin)/vg.Length(len(ticks))-6)
		marks = append(marks, plot.Tick{Value: tick.At, Label: f.legible(tick.Label, textStyle(9, muted), room)})
	}
	return marks
}
