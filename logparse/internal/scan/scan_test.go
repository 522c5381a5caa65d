package scan

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"0", "1234567", "12345678", "18446744073709551615", "687.02", "-0,125", "-nan",
		"1, 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		b := []byte(text)
		digits := text[:SkipDigits(b, 0)]
		want, err := strconv.ParseUint(digits, 10, 64)
		if got, end := Count(b, 0); (end >= 0) != (err == nil) || end >= 0 && (got != want || end != len(digits)) {
			t.Errorf("count %q: got %d up to %d", text, got, end)
		}
		if bits, end := Decimal(b, 0); end >= 0 && bits != Absent {
			want, err := strconv.ParseFloat(strings.Replace(text[:end], ",", ".", 1), 64)
			if got := math.Float64frombits(bits); err != nil || math.Abs(got-want) > 1e-15*math.Abs(want) {
				t.Errorf("decimal %q: got %v, want %v (%v)", text, got, want, err)
			}
		}
	})
}
