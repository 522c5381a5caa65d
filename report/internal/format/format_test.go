package format

import "testing"

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Count(1234567), "1,234,567"}, {Number(1234.5), "1,235"}, {Number(12.34), "12.3"}, {Number(0.0123), "0.012"},
		{Whole(0.4), "0.4"}, {Tenths(1863.897), "1,863.9"}, {Tenths(0.01), "<0.1"}, {Tenths(9.99), "10.0"},
		{Percent(0), "0%"}, {Percent(0.0001), "<0.1%"}, {Percent(0.034), "3.4%"}, {Percent(0.9999), "99.9%"}, {Percent(1), "100%"},
		{Maybe(nil, Count), "-"}, {Safe("a\x1b[0m\u202e\xff日"), `a\x1b[0m\u202e\xff日`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
