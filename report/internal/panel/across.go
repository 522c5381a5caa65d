package panel

import (
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// Across shows the mean rate and the card cost of many runs, a dot for each.
func Across(runs []compare.Ranked) []*Panel {
	rate := acrossPanel(runs, "Mean rate", "cards/ms", func(r *result.Run) *float64 {
		if r.Total.Rate == nil {
			return nil
		}
		return &r.Total.Rate.Mean
	})
	for _, r := range runs {
		if r.Total.Rate != nil && r.RateKind() != "logged" {
			rate.Remark = "not all like for like: see the table for each rate's kind"
		}
	}
	cost := acrossPanel(runs, "Card cost over budget", "times the budget", func(r *result.Run) *float64 {
		if r.CardCost == nil {
			return nil
		}
		return r.CardCost.Ratio
	})
	return []*Panel{rate, cost}
}

func acrossPanel(runs []compare.Ranked, title, unit string, value func(*result.Run) *float64) *Panel {
	p := &Panel{Title: title, Unit: unit, Height: 0.5, X: Axis{From: 0.5, To: 1.5, Label: "run", Marking: MarkCounts}}
	var outliers []Segment
	byVerdict := map[result.Verdict][]Segment{}
	for _, r := range runs {
		x := float64(r.Number)
		p.X.To = max(p.X.To, x+0.5)
		if v := value(r.Run); v != nil {
			dot := Segment{From: x, To: x, Value: *v}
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
