package panel

import (
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Across shows the time stopped for cards and the mean rate of many runs, a dot for each.
func Across(runs []compare.Ranked) []*Panel {
	stopped := acrossPanel(runs, "The application is stopped for cards", "% of the time", 100, func(r *result.Run) *float64 { return r.Cost.StoppedShare })
	rate := acrossPanel(runs, "Mean rate", "cards/ms", 1, func(r *result.Run) *float64 { return view.RateFigures(r.Total.Rate)[0] })
	for _, r := range runs {
		if r.Total.Rate != nil && r.RateKind() != "logged" {
			rate.Remark = "not all like for like: see the table"
		}
		if r.Cost.Basis != nil && *r.Cost.Basis == result.CostPendingOnly {
			stopped.Remark = "at least"
		}
	}
	return []*Panel{stopped, rate}
}

var verdictColours = map[result.Verdict]Colour{result.VerdictHealthy: blue, result.VerdictAttention: vermillion, result.VerdictUnknown: grey}

func acrossPanel(runs []compare.Ranked, title, unit string, factor float64, value func(*result.Run) *float64) *Panel {
	p := &Panel{Title: title, Unit: unit, Height: 0.5, X: Axis{From: 0.5, To: 1.5, Label: "run", Marking: MarkCounts}}
	var outliers []Segment
	byVerdict := map[result.Verdict][]Segment{}
	for _, r := range runs {
		x := float64(r.Number)
		p.X.To = max(p.X.To, x+0.5)
		if v := value(r.Run); v != nil {
			dot := Segment{From: x, To: x, Value: factor * *v}
			byVerdict[r.Verdict] = append(byVerdict[r.Verdict], dot)
			if len(r.Outliers) > 0 {
				outliers = append(outliers, dot)
			}
		}
	}
	width := dotWidth(len(runs) / 2)
	p.add(Series{Name: "outlier (rim)", Shape: Dots, Pen: Pen{Colour: ink, Width: width + 4}, Segments: outliers})
	for _, verdict := range []result.Verdict{result.VerdictUnknown, result.VerdictHealthy, result.VerdictAttention} {
		p.add(Series{Name: string(verdict), Shape: Dots, Pen: Pen{Colour: verdictColours[verdict], Width: width}, Segments: byVerdict[verdict]})
	}
	if len(p.Series) == 0 {
		p.Note = "No run logs this."
	}
	return p
}
