package result_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/refine/result"
)

func storesWithOwners() []result.Store {
	return []result.Store{
		{Class: "java.lang.Object[]", Share: 0.5, Margin: 0.05, Owners: []result.Owner{
			{Class: "a.Shop", Field: "carts", Share: 0.6, Margin: 0.08},
			{Class: "a.Shop", Field: "rare", Share: 0.02, Margin: 0.03},
		}},
		{Class: "a.Order", Field: new("next"), Share: 0.35, Margin: 0.04, IsInferred: true},
		{Class: "java.util.HashMap$Node", Field: new("value"), Share: 0.1, Owners: []result.Owner{
			{Class: "a.Shop", Field: "carts", Share: 0.999},
		}},
		{Class: "a.Noise", Field: new("x"), Share: 0.01, Margin: 0.011},
	}
}

func TestRowsAreSplitByOwnerAndNoiseIsFolded(t *testing.T) {
	type row struct {
		Name          string
		Share, Margin float64
	}
	table := result.TabulateStores(storesWithOwners())
	var got []row
	for _, r := range table.Rows {
		got = append(got, row{r.Name(), r.Share, r.Margin})
	}
	want := []row{
		{"a.Order.next", 0.35, 0.04},
		{"a.Shop.carts", 0.5 * 0.6, 0.05},         // √(0.03² + 0.04²)
		{"java.lang.Object[]", 0.5 * 0.38, 0.044}, // √(0.019² + 0.04²)
		{"a.Shop.carts", 0.1, 0},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.001)); diff != "" {
		t.Error(diff)
	}
	if table.FoldedRows != 2 || table.FoldedShare != 0.5*0.02+0.01 {
		t.Errorf("%d rows with %v are folded", table.FoldedRows, table.FoldedShare)
	}
	if head := table.Head(3); len(head.Rows) != 3 || head.FoldedRows != 3 || head.FoldedShare < 0.119 {
		t.Errorf("%+v", head)
	}
}

func TestAnOwnersRowsAreAddedUpForAdvice(t *testing.T) {
	run := result.Run{Stores: storesWithOwners()}
	want := []result.FieldToChange{
		{Name: "a.Shop.carts", IsOwner: true, Share: 0.4},
		{Name: "a.Order.next", IsInferred: true, Share: 0.35},
		{Name: "java.lang.Object[]", Share: 0.19},
	}
	if diff := cmp.Diff(want, run.FieldsToChange(), cmpopts.EquateApprox(0, 0.001)); diff != "" {
		t.Error(diff)
	}
}

func TestNoAdviceComesFromStoresThatExplainUnderHalf(t *testing.T) {
	for _, test := range []struct{ share, sampledRate, jvmRate, want float64 }{
		{share: 0.8, sampledRate: 100, jvmRate: 160, want: 0.5},
		{share: 0.8, sampledRate: 100, jvmRate: 200, want: 0.4},
		{share: 0.4, sampledRate: 200, jvmRate: 100, want: 0.4}, // Seeing more than the JVM explains no more.
		{share: 0.8, sampledRate: 100, jvmRate: 0, want: 0.8},
	} {
		run := result.Run{
			Stores:        []result.Store{{Class: "a.B[]", Share: test.share}},
			StoreSampling: &result.StoreSampling{DirtyingRate: &test.sampledRate},
			Stats:         &result.Stats{DirtyingRate: &test.jvmRate},
		}
		hasAdvice := run.FieldsToChange() != nil
		if got := run.ExplainedShare(); got != test.want || hasAdvice != (test.want >= 0.5) {
			t.Errorf("%+v: %v is explained, and advice is %v", test, got, hasAdvice)
		}
	}
}
