package html

import (
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// figure is a panel as a page shows it before the script runs.
//
// The data area is an SVG that is stretched to the width of the page. The labels are HTML, so they are not stretched.
type figure struct {
	*panel.Panel
	Anchor string
	// Periods are drawn as numbered bands, if there are several.
	Periods []result.Period
	// UsesAxisBelow is set for a figure that has no x axis of its own, because it is stacked on another.
	UsesAxisBelow bool
	frame         panel.Frame
	layers        []panel.Layer
}

func newFigure(p *panel.Panel, anchor string) *figure {
	return &figure{Panel: p, Anchor: anchor, frame: p.Frame(), layers: p.Layers()}
}

// stack lets some figures share the x axis of the last.
func stack(figures []*figure) {
	for i, f := range figures {
		f.UsesAxisBelow = i < len(figures)-1
	}
}

// The size of every data area in the SVG's own units. One unit is less than a pixel on a desktop.
const viewWidth, viewHeight = 1500, 300

// LegendList returns the legend, with a sample of each series' pen.
func (f *figure) LegendList() template.HTML {
	var html strings.Builder
	html.WriteString(`<ul class="legend">`)
	for _, s := range f.Legend() {
		fmt.Fprintf(&html, `<li><i %s></i><span>%s</span>`, penAttributes(s.Shape, s.Pen), escape(s.Name))
		if s.Summary != "" {
			html.WriteString(": " + escape(s.Summary))
		}
	}
	html.WriteString("</ul>")
	return template.HTML(html.String())
}

// PlotStyle returns the data area's height and its range of time, as assets/charts.css takes them.
func (f *figure) PlotStyle() template.CSS {
	return template.CSS(fmt.Sprintf("--height:%.3g;--from:%.3f;--to:%.3f", f.Height, f.X.From, f.X.To))
}

// Bands returns an element for each of the run's periods, or nothing if it has only one.
func (f *figure) Bands() template.HTML {
	if len(f.Periods) < 2 {
		return ""
	}
	var html strings.Builder
	html.WriteString(`<div class="bands">`)
	for _, period := range f.Periods {
		if period.FromS == nil || period.ToS == nil {
			continue
		}
		class := ""
		if period.Verdict == result.VerdictAttention {
			class = ` class="attention"`
		}
		fmt.Fprintf(&html, `<span%s style="--start:%.3f;--end:%.3f"></span>`, class, *period.FromS, *period.ToS)
	}
	html.WriteString("</div>")
	return template.HTML(html.String())
}

// XLabels returns the labels of the x axis.
func (f *figure) XLabels() template.HTML { return axisLabels("left", f.X.Ticks(10)) }

// YLabels returns the labels of the y axis.
func (f *figure) YLabels() template.HTML { return axisLabels("bottom", f.frame.Ticks()) }

// axisLabels places each tick's label by its distance from one side of the data area.
func axisLabels(side string, ticks []panel.Tick) template.HTML {
	var html strings.Builder
	for _, tick := range ticks {
		fmt.Fprintf(&html, `<b style="%s:%.3g%%">%s</b>`, side, 100*tick.At, escape(tick.Label))
	}
	return template.HTML(html.String())
}

// SVG draws the data area, with a path for each layer. It holds only numbers and this package's own words.
func (f *figure) SVG() template.HTML {
	// These are the data area's size on a desktop, in points. The script redraws the paths for the real size.
	const pointsWide, pointsHigh = 830, 140
	svg := fmt.Appendf(nil, `<svg viewBox="0 0 %d %d" preserveAspectRatio="none">`, viewWidth, viewHeight)
	for _, layer := range f.layers {
		svg = fmt.Appendf(svg, `<path %s d="`, penAttributes(layer.Shape, layer.Pen))
		least := panel.Point{X: layer.Pen.Width / pointsWide, Y: 1.0 / pointsHigh}
		svg = appendPathData(svg, f.frame.Outlines(layer, least))
		svg = append(svg, `"/>`...)
	}
	return template.HTML(append(svg, "</svg>"...))
}

// appendPathData appends outlines as the data of an SVG path. Every move is relative to the last, and in whole units,
// which takes a few bytes for each point.
func appendPathData(data []byte, outlines [][]panel.Point) []byte {
	var x, y int64
	for _, points := range outlines {
		for i, point := range points {
			dx := int64(math.Round(point.X*viewWidth)) - x
			dy := int64(math.Round((1-point.Y)*viewHeight)) - y
			x += dx
			y += dy
			switch {
			case i == 0:
				data = appendPair(append(data, 'm'), dx, dy)
			case dx == 0 && dy == 0:
			case dy == 0:
				data = strconv.AppendInt(append(data, 'h'), dx, 10)
			case dx == 0:
				data = strconv.AppendInt(append(data, 'v'), dy, 10)
			default:
				data = appendPair(append(data, 'l'), dx, dy)
			}
		}
		if len(points) <= 2 {
			data = append(data, "h0"...) // A line of no length is drawn as a dot.
		}
	}
	return data
}

func appendPair(data []byte, dx, dy int64) []byte {
	data = strconv.AppendInt(data, dx, 10)
	if dy >= 0 {
		data = append(data, ' ') // A minus sign separates two numbers by itself.
	}
	return strconv.AppendInt(data, dy, 10)
}

// penAttributes returns the class and the style with which assets/charts.css draws a pen.
func penAttributes(shape panel.Shape, pen panel.Pen) string {
	class := "line"
	switch {
	case shape == panel.Dots:
		class = "dots"
	case !shape.IsLine():
		class = "area"
	case pen.IsDashed:
		class = "line dashed"
	}
	attributes := fmt.Sprintf(`class="%s" style="--light:#%06x;--dark:#%06x`, class, pen.Colour.Light, pen.Colour.Dark)
	if shape == panel.Dots || shape.IsLine() {
		attributes += fmt.Sprintf(";--pt:%.2g", pen.Width)
	}
	if pen.Fade > 0 {
		attributes += fmt.Sprintf(";opacity:%.2g", 1-pen.Fade)
	}
	return attributes + `"`
}

// chartGroup is what the script needs to zoom some figures together. Its members, and those of the types in it, are
// described in script/data.js.
type chartGroup struct {
	From        float64       `json:"from"`
	To          float64       `json:"to"`
	Step        float64       `json:"step"`
	Marking     panel.Marking `json:"marking"`
	Label       string        `json:"label"`
	WallClockAt *float64      `json:"wallClockAtZero"`
	Details     [][2]float64  `json:"details"`
	Charts      []chartData   `json:"charts"`
}

type chartData struct {
	Anchor              string       `json:"anchor"`
	Scale               panel.Scale  `json:"scale"`
	Bottom              float64      `json:"bottom"`
	Top                 float64      `json:"top"`
	AreCardsUpperBounds bool         `json:"areCardsUpperBounds"`
	Series              []seriesData `json:"series"`
	Layers              []layerData  `json:"layers"`
}

type layerData struct {
	Series int         `json:"series"`
	Shape  panel.Shape `json:"shape"`
}

type seriesData struct {
	Name     string          `json:"name"`
	Owner    string          `json:"owner"`
	Unit     string          `json:"unit"`
	Shape    panel.Shape     `json:"shape"`
	Width    float64         `json:"width"`
	Strip    *panel.Strip    `json:"strip"`
	Segments *segmentColumns `json:"segments"`
	Exact    *segmentColumns `json:"exact"`
}

// segmentColumns holds segments member by member, which compresses well. A column that no segment needs is left out.
type segmentColumns struct {
	// Gap is the time since the end of the segment before, and Length is the segment's own, both in ticks.
	Gap       []int64   `json:"gap,omitempty"`
	Length    []int64   `json:"length,omitempty"`
	Value     []float64 `json:"value,omitempty"`
	Low       []float64 `json:"low,omitempty"`
	High      []float64 `json:"high,omitempty"`
	Cards     []float64 `json:"cards,omitempty"`
	LargestOf []int     `json:"largestOf,omitempty"`
	// GCID is -1 for a segment that has none.
	GCID []int64 `json:"gcID,omitempty"`
}

// packChartGroup returns the packed data of figures that share a time axis, or "" if there are none. The timeline,
// which may be nil, says what a zoomed view can show.
func packChartGroup(figures []*figure, timeline *result.Timeline) (template.HTML, error) {
	if len(figures) == 0 {
		return "", nil
	}
	axis := figures[0].X
	group := chartGroup{From: axis.From, To: axis.To, Marking: axis.Marking, Label: axis.Label, Details: [][2]float64{}}
	if !axis.Zero.IsZero() {
		group.WallClockAt = new(axis.LocalZero())
	}
	if timeline != nil {
		group.Step = timeline.StepS
		for _, detail := range timeline.Details {
			group.Details = append(group.Details, [2]float64{detail.FromS, detail.ToS})
		}
	}
	for _, f := range figures {
		group.Charts = append(group.Charts, f.data())
	}
	text, err := json.Marshal(group)
	if err != nil {
		return "", fmt.Errorf("cannot write the data of a chart: %w", err)
	}
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	return pack(text, compressor), nil
}

func (f *figure) data() chartData {
	chart := chartData{
		Anchor: f.Anchor, Scale: f.Scale, Bottom: f.frame.Bottom, Top: f.frame.Top,
		AreCardsUpperBounds: f.AreCardsUpperBounds,
	}
	for _, s := range f.Series {
		chart.Series = append(chart.Series, seriesData{
			Name: view.Safe(s.Name), Owner: view.Safe(s.Owner), Unit: s.Unit, Shape: s.Shape, Width: s.Pen.Width,
			Strip: s.Strip, Segments: columnsOf(s.Segments), Exact: columnsOf(s.Exact),
		})
	}
	for _, layer := range f.layers {
		chart.Layers = append(chart.Layers, layerData{Series: layer.Series, Shape: layer.Shape})
	}
	return chart
}

// columnsOf returns nil only for nil, which [panel.Series.Exact] gives a meaning of its own.
func columnsOf(segments []panel.Segment) *segmentColumns {
	if segments == nil {
		return nil
	}
	const ticksPerSecond = 10_000
	c := &segmentColumns{
		Gap:    make([]int64, len(segments)),
		Length: make([]int64, len(segments)),
		Value:  column(segments, func(s *panel.Segment) float64 { return threeDigits(s.Value) }),
	}
	var lastEnd int64
	for i := range segments {
		from := int64(math.Round(segments[i].From * ticksPerSecond))
		to := int64(math.Round(segments[i].To * ticksPerSecond))
		c.Gap[i] = from - lastEnd
		c.Length[i] = to - from
		lastEnd = to
	}
	if slices.ContainsFunc(segments, func(s panel.Segment) bool { return s.HasRange() }) {
		c.Low = column(segments, func(s *panel.Segment) float64 { return threeDigits(s.Low) })
		c.High = column(segments, func(s *panel.Segment) float64 { return threeDigits(s.High) })
	}
	if slices.ContainsFunc(segments, func(s panel.Segment) bool { return s.Cards > 0 }) {
		c.Cards = column(segments, func(s *panel.Segment) float64 { return math.Round(s.Cards) })
	}
	if slices.ContainsFunc(segments, func(s panel.Segment) bool { return s.LargestOf > 1 }) {
		c.LargestOf = column(segments, func(s *panel.Segment) int { return s.LargestOf })
	}
	if slices.ContainsFunc(segments, func(s panel.Segment) bool { return s.GCID.IsKnown }) {
		c.GCID = column(segments, func(s *panel.Segment) int64 {
			if !s.GCID.IsKnown {
				return -1
			}
			return int64(s.GCID.Value)
		})
	}
	return c
}

func column[T any](segments []panel.Segment, member func(*panel.Segment) T) []T {
	values := make([]T, len(segments))
	for i := range segments {
		values[i] = member(&segments[i])
	}
	return values
}

// threeDigits rounds a value to three digits, but keeps all those before the point, and at most four after it.
func threeDigits(value float64) float64 {
	scale := 1.0
	for scale < 1e4 && value*scale < 100 {
		scale *= 10
	}
	return math.Round(value*scale) / scale
}
