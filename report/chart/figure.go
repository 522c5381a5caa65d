package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths, in points. Every panel's data lies between the same margins, so that panels line up.
const (
	pictureWidth  vg.Length = 860
	embeddedWidth vg.Length = 780
	leftMargin    vg.Length = 72
	legendWidth   vg.Length = 160
	edge          vg.Length = 10
	panelHeight   vg.Length = 190
	noteHeight    vg.Length = 50
	headingHeight vg.Length = 40
	titleHeight   vg.Length = 24
	markHeight    vg.Length = 14
	tickHeight    vg.Length = 20
	labelHeight   vg.Length = 16
	legendRow     vg.Length = 14
)

// figure is a whole picture.
type figure struct {
	width     vg.Length
	asciiOnly bool // the PDF writer knows no other text
	sections  []section
}

// section is panels under one heading, on one x axis.
type section struct {
	title, subtitle string
	panels          []*panel
}

// panel is one pair of axes, or a note in their place.
type panel struct {
	title, remark string
	note          string
	height        vg.Length

	xLabel, yLabel   string
	xMin, xMax, yMax float64
	step             float64
	xTicks, yTicks   []plot.Tick // nil for round numbers
	isLanes          bool        // y has no quantity, so no grid and no headroom

	layers   []func(*surface)
	legend   []legendEntry
	marks    []Mark
	readouts []readout
}

func (s *section) isLastWithAxes(i int) bool {
	for _, p := range s.panels[i+1:] {
		if p.note == "" {
			return false
		}
	}
	return true
}

func (s *section) heightOf(i int) vg.Length {
	p := s.panels[i]
	if p.note != "" {
		return titleHeight + noteHeight
	}
	height := titleHeight + markHeight*vg.Length(len(p.marks)) + max(p.height, legendRow*vg.Length(len(p.legend))) + tickHeight
	if s.isLastWithAxes(i) {
		height += labelHeight
	}
	return height
}

func (f *figure) height() vg.Length {
	height := edge
	for _, s := range f.sections {
		if s.title != "" {
			height += headingHeight
		}
		for i := range s.panels {
			height += s.heightOf(i)
		}
	}
	return vg.Length(math.Ceil(float64(height)))
}

func (f *figure) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	top := c.Max.Y
	for _, s := range f.sections {
		if s.title != "" {
			f.text(c, textStyle(13, ink), edge, top-22, s.title)
			f.text(c, textStyle(9.5, muted), edge, top-36, s.subtitle)
			top -= headingHeight
		}
		for i, p := range s.panels {
			area := c
			area.Max.Y, area.Min.Y = top, top-s.heightOf(i)
			f.drawPanel(area, p, s.isLastWithAxes(i))
			top = area.Min.Y
		}
	}
}

// text writes a line from x, as far as the picture's edge, and returns where it ends.
func (f *figure) text(c draw.Canvas, style text.Style, x, y vg.Length, label string) vg.Length {
	label = f.legible(label, style, f.width-edge-x)
	c.FillText(style, vg.Point{X: x, Y: y}, label)
	return x + style.Width(label)
}

func (f *figure) drawPanel(c draw.Canvas, p *panel, withXLabel bool) {
	baseline := c.Max.Y - titleHeight + 6
	end := f.text(c, textStyle(11, ink), leftMargin, baseline, p.title)
	if p.note != "" {
		box := vg.Rectangle{Min: vg.Point{X: leftMargin, Y: c.Min.Y + 6}, Max: vg.Point{X: f.width - edge, Y: c.Max.Y - titleHeight}}
		c.SetColor(tint(gridGrey, 0.5))
		c.Fill(box.Path())
		f.text(c, textStyle(10.5, ink), leftMargin+edge, (box.Min.Y+box.Max.Y)/2-6, p.note)
		return
	}
	f.text(c, textStyle(9, muted), end+edge, baseline+0.5, p.remark)
	c.Max.Y -= titleHeight + markHeight*vg.Length(len(p.marks))
	axes := p.axes(withXLabel)
	// The axes take what room their labels need; move them until the data lies between the margins.
	data := axes.DataCanvas(c)
	for range 2 {
		c.Min.X += leftMargin - data.Min.X
		c.Max.X += f.width - legendWidth - data.Max.X
		data = axes.DataCanvas(c)
	}
	s := &surface{data, axes}
	if !p.isLanes {
		s.grid()
	}
	for _, layer := range p.layers {
		layer(s)
	}
	f.drawMarks(s, p.marks)
	axes.Draw(c)
	f.drawLegend(data, p.legend)
}

func (p *panel) axes(withXLabel bool) *plot.Plot {
	axes := plot.New()
	axes.BackgroundColor = nil
	axes.X.Min, axes.X.Max, axes.Y.Min, axes.Y.Max = p.xMin, max(p.xMax, p.xMin+1e-3), 0, p.yMax
	if !p.isLanes {
		axes.Y.Max = max(p.yMax*1.05, 1e-3)
	}
	axes.X.Tick.Marker, axes.Y.Tick.Marker = ticksOr(p.xTicks, 10), ticksOr(p.yTicks, 5)
	if axes.Y.Label.Text = p.yLabel; withXLabel {
		axes.X.Label.Text = p.xLabel
	}
	for _, axis := range []*plot.Axis{&axes.X, &axes.Y} {
		small := textStyle(9, muted)
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = small.Font, muted
		axis.Tick.Label.Font, axis.Tick.Label.Color = small.Font, muted
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = muted, muted, 3, 0
	}
	axes.Y.Label.Padding = 4
	return axes
}

// drawMarks puts a bracket for each mark in a row of its own above the data.
func (f *figure) drawMarks(s *surface, marks []Mark) {
	style := textStyle(8.5, vermillion)
	for i, m := range marks {
		y := s.Max.Y + markHeight*vg.Length(len(marks)-1-i) + 5
		from := s.x(m.FromS)
		to := max(s.x(m.ToS), from+1)
		s.stroke(pen{vermillion, 1.2, false}, [][]vg.Point{{{X: from, Y: y - 4}, {X: from, Y: y}, {X: to, Y: y}, {X: to, Y: y - 4}}})
		s.stroke(pen{tint(vermillion, 0.6), 0.5, true}, [][]vg.Point{
			{{X: from, Y: y}, {X: from, Y: s.Min.Y}}, {{X: to, Y: y}, {X: to, Y: s.Min.Y}},
		})
		f.text(s.Canvas, style, from+3, y+1, m.Label)
	}
}

// legendEntry is a label with a sample: a line, or a block of the pen's colour.
type legendEntry struct {
	label   string
	pen     pen
	isBlock bool
}

func (f *figure) drawLegend(data draw.Canvas, entries []legendEntry) {
	s := &surface{Canvas: data}
	x := f.width - legendWidth + 14
	for i, entry := range entries {
		y := data.Max.Y - legendRow*vg.Length(i) - 6
		if entry.isBlock {
			s.fill(entry.pen.colour, []vg.Rectangle{{Min: vg.Point{X: x + 4, Y: y - 4}, Max: vg.Point{X: x + 12, Y: y + 4}}})
		} else {
			s.stroke(pen{entry.pen.colour, max(entry.pen.width, 1.5), entry.pen.dashed}, [][]vg.Point{{{X: x, Y: y}, {X: x + 16, Y: y}}})
		}
		f.text(data, textStyle(9, ink), x+21, y-5, entry.label)
	}
}
