package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/g1refine/g1refine/report/internal/panel"
)

// Lengths, in points. Every panel's data lies between the same margins, so that the panels line up.
const (
	pictureWidth vg.Length = 780
	leftMargin   vg.Length = 66
	rightMargin  vg.Length = 22
	// border is the empty space around the whole picture.
	border vg.Length = 10
	// panelHeight is the height of the data area of a panel whose Height is 1.
	panelHeight vg.Length = 180
	tickLength  vg.Length = 3
)

var (
	headingStyle   = textStyle{size: 14, colour: ink}
	paragraphStyle = textStyle{size: 9.5, colour: muted}
	titleStyle     = textStyle{size: 11, colour: ink}
	legendStyle    = textStyle{size: 9.5, colour: ink}
	// smallStyle is for captions and axes.
	smallStyle = textStyle{size: 9, colour: muted}

	axisLine = draw.LineStyle{Color: muted, Width: 0.5}
	gridLine = draw.LineStyle{Color: rgb(0xE6E6E6), Width: 0.5}
)

// picture is all that one file shows.
type picture struct {
	sections []section
	// isASCIIOnly is set for a PDF, whose writer cannot encode other text.
	isASCIIOnly bool
}

// section is some panels under one heading. They share an x axis.
type section struct {
	title string
	// paragraphs come between the title and the panels.
	paragraphs []string
	panels     []*panel.Panel
}

// height returns how tall the picture must be, which it finds by laying out all but the data.
func (p *picture) height() vg.Length {
	trial := &sheet{Canvas: draw.NewCanvas(&recorder.Canvas{}, pictureWidth, 0), picture: p, isTrial: true}
	trial.drawSections()
	return vg.Length(math.Ceil(float64(border - trial.Max.Y)))
}

// draw paints the picture on a canvas of its height.
func (p *picture) draw(c draw.Canvas) {
	s := &sheet{Canvas: c, picture: p}
	s.drawSections()
}

// sheet is a canvas that is filled from the top. Its rectangle is the part that is still empty.
type sheet struct {
	draw.Canvas
	picture *picture
	// isTrial is set while only the picture's height is wanted.
	isTrial bool
}

// take removes a band from the top of the empty part, and returns that band's area between the margins.
func (s *sheet) take(height vg.Length) area {
	band := draw.Crop(s.Canvas, leftMargin, -rightMargin, s.Size().Y-height, 0)
	s.Max.Y -= height
	return area{band}
}

func (s *sheet) drawSections() {
	const headingHeight = 27
	for _, section := range s.picture.sections {
		s.drawLine(headingStyle, border, headingHeight, section.title)
		for _, paragraph := range section.paragraphs {
			s.drawParagraph(paragraphStyle, border, paragraph)
		}
		for i, p := range section.panels {
			s.drawPanel(p)
			if i == len(section.panels)-1 {
				s.drawAxisCaption(p.X)
			}
		}
	}
}

// drawLine takes a band of some height, and writes one line of text at its bottom, starting at x.
func (s *sheet) drawLine(style textStyle, x, height vg.Length, text string) {
	baseline := s.take(height).Min.Y + style.size/3
	style.draw(s, vg.Point{X: x, Y: baseline}, s.legible(text, style, pictureWidth-border-x))
}

// drawParagraph writes text on as many lines as it needs, starting at x.
func (s *sheet) drawParagraph(style textStyle, x vg.Length, text string) {
	const lineHeight = 13
	for _, line := range style.wrap(text, pictureWidth-border-x) {
		s.drawLine(style, x, lineHeight, line)
	}
}

func (s *sheet) legible(text string, style textStyle, width vg.Length) string {
	return style.shorten(printable(text, s.picture.isASCIIOnly), width)
}

func (s *sheet) drawPanel(p *panel.Panel) {
	const titleHeight, axisHeight = 22, 16
	s.drawLine(titleStyle, leftMargin, titleHeight, p.Title)
	s.drawParagraph(smallStyle, leftMargin, p.Caption)
	s.drawLegend(p)
	data := s.take(panelHeight*vg.Length(p.Height) + 4)
	below := s.take(axisHeight)
	if s.isTrial {
		return
	}
	frame := p.Frame()
	s.drawYAxis(data, p, frame.Ticks())
	for _, layer := range p.Layers() {
		const leastWidth, leastHeight = 0.6, 0.8 // Any smaller, and a bar could not be seen.
		least := panel.Point{
			X: max(layer.Pen.Width, leastWidth) / data.Size().X.Points(),
			Y: leastHeight / data.Size().Y.Points(),
		}
		data.paint(layer.Shape, layer.Pen, frame.Outlines(layer, least))
	}
	s.drawXAxis(below, p.X.Ticks(10))
}

// drawYAxis draws the axis to the left of a data area, with its unit, and the grid lines across that area.
func (s *sheet) drawYAxis(data area, p *panel.Panel, ticks []panel.Tick) {
	s.StrokeLine2(axisLine, leftMargin, data.Min.Y, leftMargin, data.Max.Y)
	var widest vg.Length
	for _, tick := range ticks {
		y := data.Y(tick.At)
		if p.Scale != panel.ScaleLanes {
			s.StrokeLine2(gridLine, leftMargin, y, data.Max.X, y)
		}
		s.StrokeLine2(axisLine, leftMargin-tickLength, y, leftMargin, y)
		width := smallStyle.width(tick.Label)
		smallStyle.draw(s, vg.Point{X: leftMargin - 2*tickLength - width, Y: y - smallStyle.size/3}, tick.Label)
		widest = max(widest, width)
	}
	// A quarter turn to the left makes the x axis point up, and the y axis point left.
	s.Push()
	s.Rotate(math.Pi / 2)
	x := max(leftMargin-tickLength-widest-border, border)
	smallStyle.drawCentred(s, vg.Point{X: data.Y(0.5), Y: -x}, p.Unit)
	s.Pop()
}

// drawXAxis draws the axis along the top of a band, and its labels inside the band.
func (s *sheet) drawXAxis(band area, ticks []panel.Tick) {
	top := band.Max.Y
	s.StrokeLine2(axisLine, band.Min.X, top, band.Max.X, top)
	for _, tick := range ticks {
		x := band.X(tick.At)
		s.StrokeLine2(axisLine, x, top, x, top-tickLength)
		room := max(60, band.Size().X/vg.Length(len(ticks))-6)
		baseline := top - tickLength - smallStyle.size
		smallStyle.drawCentred(s, vg.Point{X: x, Y: baseline}, s.legible(tick.Label, smallStyle, room))
	}
}

func (s *sheet) drawAxisCaption(axis panel.Axis) {
	band := s.take(16)
	smallStyle.drawCentred(s, vg.Point{X: band.X(0.5), Y: band.Max.Y - smallStyle.size}, axis.Caption())
}

// drawLegend fills rows from the left with a sample and the name of each series.
func (s *sheet) drawLegend(p *panel.Panel) {
	const rowHeight, sampleWidth, sampleHeight, widestName, spacing = 14, 14, 8, 340, 13
	x := pictureWidth // The first entry starts a row.
	for _, series := range p.Legend() {
		if len(series.Segments) == 0 {
			continue // Only a zoomed page shows this series.
		}
		label := s.legible(series.Name, legendStyle, widestName)
		if series.Summary != "" {
			label += ": " + series.Summary
		}
		width := sampleWidth + 3 + legendStyle.width(label)
		if x+width > pictureWidth-rightMargin {
			x = s.take(rowHeight).Min.X
		}
		baseline := s.Max.Y + 3
		sample := area{s.Canvas}
		sample.Min = vg.Point{X: x, Y: baseline - 1}
		sample.Max = sample.Min.Add(vg.Point{X: sampleWidth, Y: sampleHeight})
		sample.paintSample(series)
		legendStyle.draw(s, vg.Point{X: x + sampleWidth + 3, Y: baseline}, label)
		x += width + spacing
	}
	s.take(4)
}
