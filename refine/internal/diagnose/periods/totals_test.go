package periods

import (
	"reflect"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/record"
)

// eachSum visits every number in v, at any depth, with its path.
func eachSum(v reflect.Value, path string, visit func(path string, sum reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachSum(v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
	case reflect.Array:
		for i := range v.Len() {
			eachSum(v.Index(i), path, visit)
		}
	default:
		visit(path, v)
	}
}

func TestEverySumIsAdded(t *testing.T) {
	one := &Totals{Place: record.Place{Line: 1}}
	var value float64
	eachSum(reflect.ValueOf(&one.Sums).Elem(), "Sums", func(_ string, sum reflect.Value) {
		value++
		sum.SetFloat(value)
	})
	value = 0
	eachSum(reflect.ValueOf(Sum(one, one, one).Sums), "Sums", func(path string, sum reflect.Value) {
		value++
		if sum.Float() != 3*value {
			t.Errorf("%s is %v, want three times %v; is it missing from an add method?", path, sum, value)
		}
	})
}

func TestJoiningKeepsTheEndsAndThePeaks(t *testing.T) {
	earlier := &Totals{From: 1, To: 2, Place: record.Place{Line: 10}, Peak: Peak{Ms: 9}, PeakWanted: 1}
	later := &Totals{From: 2, To: 3, Place: record.Place{Line: 20}, Peak: Peak{Ms: 5}, PeakWanted: 4}
	sum := Sum(new(Totals), earlier, later, new(Totals))
	if sum.From != 1 || sum.To != 3 || sum.Place.Line != 10 || sum.Peak.Ms != 9 || sum.PeakWanted != 4 {
		t.Errorf("%+v", sum)
	}
}
