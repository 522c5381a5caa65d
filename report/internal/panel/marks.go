package panel

import (
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// Mark is a stretch of time to point out.
type Mark struct {
	Label      string
	FromS, ToS float64
}

var verdictColours = map[result.Verdict]Colour{result.VerdictHealthy: blue, result.VerdictAttention: orange, result.VerdictUnknown: grey}

// Marks has a lane for the periods, if there are several, and one for each mark. It is nil if it would be empty.
func Marks(run *result.Run, periods []result.Period, marks []Mark) *Panel {
	p := newScene(run).timePanel("Periods and findings", "")
	if len(periods) < 2 || periods[0].FromS == nil {
		periods = nil
	}
	if p.Note != "" || len(periods)+len(marks) == 0 {
		return nil
	}
	p.ID = "marks"
	p.setLanes(make([]string, min(len(periods), 1)+len(marks)))
	p.Height = 0.085 * float64(len(p.Lanes))
	addBar := func(lane int, name string, pen Pen, from, to float64) {
		p.add(Series{Name: name, Shape: Bars, Pen: pen, Strip: p.lane(lane), Segments: []Segment{{From: from, To: to, Value: allTheTime}}})
	}
	for i, period := range periods {
		p.Lanes[0] = "period"
		pen := Pen{Colour: verdictColours[period.Verdict], Fade: 0.4 * float64(i%2), Width: 1}
		addBar(0, "period "+strconv.Itoa(i+1)+": "+string(period.Verdict), pen, *period.FromS, *period.ToS)
	}
	for i, mark := range marks {
		lane := len(p.Lanes) - len(marks) + i
		p.Lanes[lane], _, _ = strings.Cut(mark.Label, ". ")
		if len(p.Lanes[lane]) > 2 { // it is no number, and the legend has it
			p.Lanes[lane] = ""
		}
		addBar(lane, mark.Label, Pen{Colour: palette[1+i%(len(palette)-1)], Width: 2}, mark.FromS, mark.ToS)
	}
	return p
}
