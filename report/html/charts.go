package html

import (
	"encoding/json"
	"html/template"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// timeCharts are figures on one time axis, with the data that the script zooms in.
type timeCharts struct {
	// Key names their view in the address.
	Key string
	// Figures are drawn, and Missing have a note in place of data.
	Figures, Missing []figure
	HasPauses        bool
	Data             template.JS
}

// chartData is described for the script in script/data.js.
type chartData struct {
	From    float64       `json:"from"`
	To      float64       `json:"to"`
	Step    float64       `json:"step"`
	Marking panel.Marking `json:"marking"`
	Zero    *float64      `json:"zero"`
	Details [][2]float64  `json:"details"`
	Inputs  string        `json:"inputs"`
	Run     int           `json:"run"`
	Series  []seriesData  `json:"series"`
	Panels  []panelData   `json:"panels"`
}

type panelData struct {
	Scale  panel.Scale `json:"scale"`
	Series []int       `json:"series"`
}

type seriesData struct {
	Name     string       `json:"name"`
	Unit     string       `json:"unit"`
	Shape    panel.Shape  `json:"shape"`
	Strip    *panel.Strip `json:"strip"`
	Segments *columns     `json:"segments"`
	Exact    *columns     `json:"exact"`
}

// columns are segments in little space. Times are in ticks since the one before, and the last three may be left out.
type columns struct {
	Gaps    []int64   `json:"gaps"`
	Lengths []int64   `json:"lengths"`
	Values  []float64 `json:"values"`
	Lows    []float64 `json:"lows,omitempty"`
	Highs   []float64 `json:"highs,omitempty"`
	Notes   []string  `json:"notes,omitempty"`
}

const ticksPerSecond = 10_000

func newTimeCharts(key string, panels []*panel.Panel, details []result.Detail, source Source) (timeCharts, error) {
	charts := timeCharts{Key: key}
	for _, f := range figuresOf(key, panels) {
		if f.Note == "" {
			charts.Figures, charts.HasPauses = append(charts.Figures, f), charts.HasPauses || f.ID == "pauses"
		} else {
			charts.Missing = append(charts.Missing, f)
		}
	}
	if charts.Figures == nil {
		return charts, nil
	}
	axis := charts.Figures[0].X
	data := chartData{
		From: axis.From, To: axis.To, Step: axis.Step, Marking: axis.Marking,
		Details: [][2]float64{}, Inputs: shellWords(source.Arguments), Run: source.Run,
	}
	if !axis.Zero.IsZero() {
		data.Zero = new(axis.LocalZero())
	}
	for _, detail := range details {
		data.Details = append(data.Details, [2]float64{detail.FromS, detail.ToS})
	}
	data.addPanels(charts.Figures)
	text, err := json.Marshal(data) // it escapes whatever could end the script element
	charts.Data = template.JS(text)
	return charts, err
}

// addPanels writes a series once, though several panels may share it.
func (d *chartData) addPanels(figures []figure) {
	indexOf := map[*panel.Segment]int{}
	for _, f := range figures {
		p := panelData{Scale: f.Scale}
		for _, s := range f.Series {
			index, isKnown := indexOf[&s.Segments[0]]
			if !isKnown {
				index = len(d.Series)
				indexOf[&s.Segments[0]] = index
				d.Series = append(d.Series, seriesData{view.Safe(s.Name), s.Unit, s.Shape, s.Strip, columnsOf(s.Segments), columnsOf(s.Exact)})
			}
			p.Series = append(p.Series, index)
		}
		d.Panels = append(d.Panels, p)
	}
}

func columnsOf(segments []panel.Segment) *columns {
	if segments == nil {
		return nil
	}
	n := len(segments)
	c := &columns{Gaps: make([]int64, n), Lengths: make([]int64, n), Values: make([]float64, n)}
	hasRanges := slices.ContainsFunc(segments, func(s panel.Segment) bool { return s.High > s.Low })
	hasNotes := slices.ContainsFunc(segments, func(s panel.Segment) bool { return s.Note != "" })
	var end int64
	for i, s := range segments {
		from, to := int64(math.Round(s.From*ticksPerSecond)), int64(math.Round(s.To*ticksPerSecond))
		c.Gaps[i], c.Lengths[i], c.Values[i], end = from-end, to-from, threeDigits(s.Value), to
		if hasRanges {
			c.Lows, c.Highs = append(c.Lows, threeDigits(s.Low)), append(c.Highs, threeDigits(s.High))
		}
		if hasNotes {
			c.Notes = append(c.Notes, s.Note)
		}
	}
	return c
}

// threeDigits keeps three digits and all before the point, but at most four decimals.
func threeDigits(v float64) float64 {
	scale := 1.0
	for scale < 1e4 && v*scale < 100 {
		scale *= 10
	}
	return math.Round(v*scale) / scale
}
