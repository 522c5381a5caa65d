package measure

import (
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestAnAmountKeepsThreeDigitsAndNamesItsUnit(t *testing.T) {
	for _, c := range []struct {
		value      float64
		unit, want string
	}{
		{0.012345, "ms", "0.0123 ms"},
		{99.44, "ms", "99.4 ms"},
		{-99.44, "ms", "-99.4 ms"},
		{100.5, "ms", "101 ms"},
		{-100.5, "ms", "-101 ms"},
		{123.4, "ms", "123 ms"},
		{1234.4, "cards", "1,234 cards"},
		{-1234.4, "", "-1,234"},
		{0.12345, UnitShare, "12.3%"},
		{1.5, UnitRatio, "1.5"},
		{0.25, UnitThreads, "0.25 CPUs"},
	} {
		figure := &Measure{Unit: c.unit}
		if got := figure.Text(c.value); got != c.want {
			t.Errorf("%v %s: got %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}

func TestAChangeForTheWorseIsPositive(t *testing.T) {
	for direction, want := range map[Direction]float64{MoreIsWorse: 1, Neutral: 0, LessIsWorse: -1} {
		if got := direction.Sign(); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTheMedianIsTheMiddleValueOrTheMeanOfTheMiddleTwo(t *testing.T) {
	for want, values := range map[float64][]float64{7: {7}, (1 + 4) / 2.0: {1, 4}, 2: {1, 2, 9}, 4: {1, 2, 6, 20}} {
		if got := (Sample{Values: values}).Median(); got != want {
			t.Errorf("%v: got %v, want %v", values, got, want)
		}
	}
}

func TestASampleIsSortedAndHasOnlyTheRunsWithTheFigure(t *testing.T) {
	logged := func(share *float64) *result.Run { return &result.Run{Cost: result.Cost{ApplicationShare: share}} }
	estimated := logged(new(0.1))
	estimated.Cost.ApplicationEstimated = true

	s := CostInApplication.Sample([]*result.Run{logged(new(0.3)), logged(nil), estimated, logged(new(0.2))})
	if !slices.Equal(s.Values, []float64{0.1, 0.2, 0.3}) || s.MethodsText() != "estimated or logged" {
		t.Errorf("%+v", s)
	}
	one := CostInApplication.Sample([]*result.Run{logged(nil), estimated})
	if one.IsEmpty() || one.MethodsText() != "estimated" {
		t.Errorf("with one figure: %+v", one)
	}
	if s := RunLength.Sample([]*result.Run{fullRun()}); !slices.Equal(s.Values, []float64{20}) || s.Methods != nil {
		t.Errorf("with a figure that has no methods: %+v", s)
	}
	if none := RunLength.Sample([]*result.Run{estimated}); !none.IsEmpty() {
		t.Errorf("with no figure: %+v", none)
	}
}

func TestATestIsNamedWithItsModeOnlyIfItHasSeveralAndAllAreKnown(t *testing.T) {
	fork := func(name, mode string) *result.Run { return &result.Run{Test: &result.Test{Name: name, Mode: &mode}} }
	launcher := fork("a", "ss")
	launcher.Helper = new(result.HelperLauncher)
	for _, c := range []struct {
		run    *result.Run
		others []*result.Run
		want   string
	}{
		{&result.Run{}, []*result.Run{fork("a", "ss")}, ""},
		{fork("a", "ss"), []*result.Run{fork("a", "ss")}, "a"},
		{fork("a", "ss"), []*result.Run{fork("b", "avgt")}, "a"},
		{fork("a", "ss"), []*result.Run{fork("a", "avgt")}, "a (ss)"},
		{fork("a", "ss"), []*result.Run{fork("a", "avgt"), fork("a", "")}, "a"},
		{fork("a", "ss"), []*result.Run{fork("a", "avgt"), fork("b", "")}, "a (ss)"},
		{launcher, []*result.Run{fork("a", "avgt")}, "a (ss) (launcher)"},
	} {
		if got := NewTestNames([]*result.Run{c.run}, c.others).Of(c.run); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
