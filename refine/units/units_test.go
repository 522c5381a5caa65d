package units

import "testing"

func TestNumbersForPeople(t *testing.T) {
	for _, c := range [][2]string{
		{Count(1234567), "1,234,567"}, {Count(int64(1<<53 + 1)), "9,007,199,254,740,993"},
		{Number(1234.5), "1,235"}, {Number(12.34), "12.3"}, {Number(12), "12"}, {Number(0.0123), "0.012"}, {Number(0.0000123), "0.000012"},
		{Whole(0.4), "0.4"}, {Whole(12.5), "13"}, {Tenths(1863.897), "1,863.9"}, {Tenths(0.01), "<0.1"}, {Tenths(9.99), "10.0"},
		{Percent(0), "0%"}, {Percent(0.0001), "<0.1%"}, {Percent(0.034), "3.4%"}, {Percent(0.9999), "99.9%"}, {Percent(1), "100%"},
		{Seconds(1234.5678), "1,234.568 s"}, {Duration(90), "90 s"}, {Duration(900), "15 min"}, {Duration(9000), "2.5 h"}, {Duration(30 * 86400), "30 days"},
		{Millis(17135), "17,135 ms"}, {Millis(59_950_000), "16.7 h"},
		{Plural(1, "card"), "1 card"}, {Plural(1000, "card"), "1,000 cards"}, {List([]string{"a", "b", "c"}), "a, b and c"},
		{Maybe(nil, Number), "-"}, {Maybe(new(uint64(7)), Count), "7"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
