package periods

import (
	"reflect"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/record"
)

// eachSum visits every field of Sums, and fails on one that is no float64.
func eachSum(t *testing.T, v reflect.Value, visit func(reflect.Value)) {
	t.Helper()
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachSum(t, v.Field(i), visit)
		}
	case reflect.Array:
		for i := range v.Len() {
			eachSum(t, v.Index(i), visit)
		}
	case reflect.Float64:
		visit(v)
	default:
		t.Fatalf("Sums has a %s, which Add would garble", v.Type())
	}
}

func TestEverySumIsAdded(t *testing.T) {
	one, set, seen := &Totals{Place: record.Place{Line: 1}}, 0.0, 0.0
	eachSum(t, reflect.ValueOf(&one.Sums).Elem(), func(v reflect.Value) {
		set++
		v.SetFloat(set)
	})
	eachSum(t, reflect.ValueOf(Sum(one, one, one).Sums), func(v reflect.Value) {
		if seen++; v.Float() != 3*seen {
			t.Errorf("sum %v is %v", seen, v)
		}
	})
}
