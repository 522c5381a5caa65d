package compare

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/measure"
)

// ComparedRow is one figure, with a value for each side. A value is nil where the side's logs do not give the figure.
type ComparedRow struct {
	ID     string           `json:"id"`
	Name   string           `json:"name"`
	Unit   string           `json:"unit"`
	Values []*ComparedValue `json:"values"`
	// Decides means that the conclusion of some side rests on this figure.
	Decides bool `json:"decides"`
}

// Number writes a value of the row as sentences do, but without its unit. A share keeps its percent sign.
func (r *ComparedRow) Number(value float64) string { return measure.Number(value, r.Unit) }

// UnitName returns the unit of [ComparedRow.Number] as people see it, or "" if it needs none.
func (r *ComparedRow) UnitName() string { return measure.UnitName(r.Unit) }

// Significance says whether a change can be told from noise.
type Significance string

// These are the significances.
const (
	SignificanceChanged Significance = "changed"
	SignificanceNoise   Significance = "noise"
	// SignificanceTooFewRuns means that no outcome could be significant with so few runs.
	SignificanceTooFewRuns Significance = "too-few-runs"
	// SignificanceUnlike means that the figures are not measured in the same way, so that no change is given.
	SignificanceUnlike Significance = "not-comparable"
)

// ComparedValue is a figure over a side's runs.
type ComparedValue struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Runs   int     `json:"runs"`
	// Typical is the value that tables and sentences show. Change is always the ratio of two of these, less 1.
	//
	// It is the median, unless the runs were made in rounds. Then the base's is the geometric mean of all its runs.
	// Another side's is the base's times the ratio between the two in a typical round, which is the side's own
	// geometric mean if it ran in every round.
	Typical float64 `json:"typical"`
	// Base is the base's figure over this side's rounds alone, where the base has run in other rounds too.
	Base *ComparedValue `json:"base,omitempty"`
	// Change is relative to the base: 0.1 is 10% more.
	Change *float64 `json:"change"`
	// P is the two-sided p-value of "no change": from a paired t-test for runs in rounds, else a Mann-Whitney U test.
	P            *float64      `json:"p"`
	Significance *Significance `json:"significance"`
	// Effect is set where a deciding figure has clearly changed.
	Effect *Effect `json:"effect"`
}

// figureDecimals is how many decimals of a figure the JSON has.
const figureDecimals = 6

func newValue(s sample) *ComparedValue {
	return &ComparedValue{
		Median:  calc.Round(s.Median(), figureDecimals),
		Min:     s.Values[0],
		Max:     s.Values[len(s.Values)-1],
		Runs:    len(s.Values),
		Typical: calc.Round(s.typical(), figureDecimals),
	}
}

// addRow adds a figure's row, unless no side has the figure. The sides must have been assessed.
func (c *Comparison) addRow(m *measure.Measure, sides []*sideFigures) {
	row := ComparedRow{ID: m.ID, Name: m.Name, Values: make([]*ComparedValue, len(sides))}
	base := sides[0]
	var unlike []*sideFigures
	for i, side := range sides {
		if side.sample(m).IsEmpty() {
			continue
		}
		value := newValue(side.sample(m))
		row.Values[i] = value
		row.Unit = cmp.Or(row.Unit, side.sample(m).unit)
		if side == base {
			continue
		}
		p, isComparable := pairUp(m, base, side)
		if isComparable {
			value.setChange(p, base.sample(m))
			row.markDeciding(value, c.Sides[i].Assessment)
		} else if !p.base.IsEmpty() {
			value.Significance = new(SignificanceUnlike)
			// In an experiment, a candidate such as a new card size is meant to change how some figures are counted.
			if !p.hasOneMethod() && side.Rounds == nil {
				unlike = append(unlike, side)
			}
		}
	}
	if unlike != nil {
		c.Caveats = append(c.Caveats, unlikeCaveat(m, base, unlike))
	}
	if slices.ContainsFunc(row.Values, func(v *ComparedValue) bool { return v != nil }) {
		c.Metrics = append(c.Metrics, row)
	}
}

// setChange fills in how the value differs from the base. allOfBase has the base's values from every round.
func (v *ComparedValue) setChange(p pair, allOfBase sample) {
	baseCenter, sideCenter := p.centers()
	v.Change = calc.Share(sideCenter-baseCenter, baseCenter)
	v.Typical = calc.Round(p.typicalOfSide(allOfBase.typical()), figureDecimals)
	if len(p.base.Values) < len(allOfBase.Values) {
		v.Base = newValue(p.base)
	}
	if !p.canBeTested() {
		v.Significance = new(SignificanceTooFewRuns)
		return
	}
	pValue := p.pValue(0)
	v.P = new(calc.Round(pValue, 4))
	v.Significance = new(SignificanceNoise)
	if pValue < significanceLevel {
		v.Significance = new(SignificanceChanged)
	}
}

// markDeciding notes, in the row and in one side's value, what that side's assessment made of the figure.
func (r *ComparedRow) markDeciding(value *ComparedValue, assessment Assessment) {
	for _, change := range assessment.Changes {
		if change.ID != r.ID {
			continue
		}
		r.Decides = true
		if change.Effect != EffectNone {
			value.Effect = &change.Effect
		}
	}
}
