package html

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// timeAxis is what the script needs to zoom some figures together. It and chartData are described in script/data.js.
type timeAxis struct {
	From    float64       `json:"from"`
	To      float64       `json:"to"`
	Step    float64       `json:"step"`
	Marking panel.Marking `json:"marking"`
	Zero    *float64      `json:"zero"`
	Details [][2]float64  `json:"details"`
}

type chartData struct {
	Scale  panel.Scale  `json:"scale"`
	Bottom float64      `json:"bottom"`
	Top    float64      `json:"top"`
	Series []seriesData `json:"series"`
}

type seriesData struct {
	Name     string       `json:"name"`
	Unit     string       `json:"unit"`
	Shape    panel.Shape  `json:"shape"`
	Strip    *panel.Strip `json:"strip"`
	Segments rows         `json:"segments"`
	Exact    rows         `json:"exact"`
}

// rows are segments in little space: each is [gap, length, value], and then any of note, low and high.
// Times are in ticks, and a gap is since the end of the one before.
type rows []panel.Segment

func (r rows) MarshalJSON() ([]byte, error) {
	if r == nil {
		return []byte("null"), nil
	}
	const ticksPerSecond = 10_000
	out, end := []byte("["), 0.0
	for _, s := range r {
		from, to := math.Round(s.From*ticksPerSecond), math.Round(s.To*ticksPerSecond)
		out = fmt.Appendf(out, "[%.0f,%.0f,%g", from-end, to-from, threeDigits(s.Value))
		if s.Note != "" || s.High > s.Low {
			note, _ := json.Marshal(s.Note) // a string cannot fail
			out = fmt.Appendf(out, ",%s", note)
		}
		if s.High > s.Low {
			out = fmt.Appendf(out, ",%g,%g", threeDigits(s.Low), threeDigits(s.High))
		}
		out, end = append(out, "],"...), to
	}
	return append(bytes.TrimSuffix(out, []byte(",")), ']'), nil
}

// newTimeAxis takes the details of a timeline, which may be nil.
func newTimeAxis(axis panel.Axis, t *result.Timeline) *timeAxis {
	shared := &timeAxis{From: axis.From, To: axis.To, Marking: axis.Marking, Details: [][2]float64{}}
	if !axis.Zero.IsZero() {
		shared.Zero = new(axis.LocalZero())
	}
	if t != nil {
		shared.Step = t.StepS
		for _, detail := range t.Details {
			shared.Details = append(shared.Details, [2]float64{detail.FromS, detail.ToS})
		}
	}
	return shared
}

// dataOf returns what the script redraws a panel from.
func dataOf(p *panel.Panel) *chartData {
	frame := p.Frame()
	data := &chartData{Scale: p.Scale, Bottom: frame.Bottom, Top: frame.Top}
	for _, s := range p.Series {
		data.Series = append(data.Series, seriesData{view.Safe(s.Name), s.Unit, s.Shape, s.Strip, s.Segments, s.Exact})
	}
	return data
}

// threeDigits keeps three digits and all before the point, but at most four decimals.
func threeDigits(v float64) float64 {
	scale := 1.0
	for scale < 1e4 && v*scale < 100 {
		scale *= 10
	}
	return math.Round(v*scale) / scale
}
