package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/g1refine/g1refine/report/internal/panel"
)

// Lengths, in points. Every panel's data lies between the same margins, so that panels line up.
const (
	pictureWidth vg.Length = 780
	leftMargin   vg.Length = 66
	rightMargin  vg.Length = 22
	edge         vg.Length = 10
	panelHeight  vg.Length = 180
	tickLength   vg.Length = 3
)

// figure is a whole picture.
type picture struct {
	isASCIIOnly bool // the PDF writer knows no other text
	sections    []section
}

// section is panels under one heading, on one x axis.
type section struct {
	title, subtitle string
	panels          []*panel.Panel
}

// sheet is a canvas that is filled from the top.
type sheet struct {
	*picture
	draw.Canvas
}

// take returns so much of what is left, between the margins.
func (s *sheet) take(height vg.Length) surface {
	band := draw.Crop(s.Canvas, leftMargin, -rightMargin, s.Size().Y-height, 0)
	s.Max.Y -= height
	return surface{band}
}

// height is found by a trial drawing.
func (f *picture) height() vg.Length {
	return vg.Length(math.Ceil(float64(edge - f.draw(draw.NewCanvas(&recorder.Canvas{}, pictureWidth, 0)))))
}

// draw returns the y at which it ended.
func (f *picture) draw(c draw.Canvas) vg.Length {
	const headingHeight, lineHeight = 27, 13
	s := &sheet{f, c}
	for _, section := range f.sections {
		s.text(textStyle(14, ink), edge, s.take(headingHeight).Min.Y+4, section.title)
		for _, line := range wrap(section.subtitle) {
			s.text(subtitleStyle, edge, s.take(lineHeight).Min.Y+2, line)
		}
		for i, p := range section.panels {
			s.panel(p, !slices.ContainsFunc(section.panels[i+1:], func(later *panel.Panel) bool { return later.Note == "" }))
		}
	}
	return s.Max.Y
}

// text writes a line from x, as far as the picture's edge, and returns where it ends.
func (s *sheet) text(style text.Style, x, y vg.Length, label string) vg.Length {
	label = s.legible(label, style, pictureWidth-edge-x)
	s.FillText(style, vg.Point{X: x, Y: y}, label)
	return x + style.Width(label)
}

func (s *sheet) panel(p *panel.Panel, hasXLabel bool) {
	const titleHeight, noteHeight, labelHeight = 24, 34, 16
	baseline := s.take(titleHeight).Min.Y + 4
	end := s.text(textStyle(11, ink), leftMargin, baseline, p.Title)
	if p.Note != "" {
		box := s.take(noteHeight)
		s.SetColor(noteGrey)
		s.Fill(box.Path())
		s.text(textStyle(10.5, ink), leftMargin+edge, box.Y(0.5)-6, p.Note)
		return
	}
	s.text(textStyle(9, muted), end+edge, baseline+0.5, p.Remark)
	s.legend(p)
	data, frame := s.take(panelHeight*vg.Length(p.Height)+4), p.Frame()
	s.yAxis(data, p, frame.Ticks())
	for _, layer := range p.Layers() {
		least := panel.Point{X: max(layer.Pen.Width, 0.6) / data.Size().X.Points(), Y: 0.8 / data.Size().Y.Points()}
		data.paint(layer.Shape, layer.Pen, frame.Trace(layer, least))
	}
	s.xAxis(p.X.Ticks(10))
	if hasXLabel {
		s.FillText(axisStyle(draw.XCenter, draw.YTop), vg.Point{X: data.X(0.5), Y: s.take(labelHeight).Max.Y}, p.X.Label)
	}
}

func (s *sheet) yAxis(data surface, p *panel.Panel, ticks []panel.Tick) {
	style, widest := axisStyle(draw.XRight, draw.YCenter), vg.Length(0)
	s.StrokeLine2(axisLine, leftMargin, data.Min.Y, leftMargin, data.Max.Y)
	for _, tick := range ticks {
		y := data.Y(tick.At)
		if p.Scale != panel.ScaleLanes {
			s.StrokeLine2(gridLine, leftMargin, y, data.Max.X, y)
		}
		s.StrokeLine2(axisLine, leftMargin-tickLength, y, leftMargin, y)
		s.FillText(style, vg.Point{X: leftMargin - 2*tickLength, Y: y}, tick.Label)
		widest = max(widest, style.Width(tick.Label))
	}
	style = axisStyle(draw.XCenter, draw.YBottom)
	style.Rotation = math.Pi / 2
	s.FillText(style, vg.Point{X: leftMargin - tickLength - widest - edge, Y: data.Y(0.5)}, p.Unit)
}

func (s *sheet) xAxis(ticks []panel.Tick) {
	const height = 16
	band, style := s.take(height), axisStyle(draw.XCenter, draw.YTop)
	top := band.Max.Y
	s.StrokeLine2(axisLine, band.Min.X, top, band.Max.X, top)
	for _, tick := range ticks {
		x, room := band.X(tick.At), max(60, band.Size().X/vg.Length(len(ticks))-6)
		s.StrokeLine2(axisLine, x, top, x, top-tickLength)
		s.FillText(style, vg.Point{X: x, Y: top - tickLength}, s.legible(tick.Label, style, room))
	}
}
