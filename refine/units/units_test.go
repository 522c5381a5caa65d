package units

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestNumbersAreWrittenForPeople(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(1234567), "1,234,567"},
		{Count(int64(1<<53 + 1)), "9,007,199,254,740,993"},
		{Number(1234.5), "1,235"},
		{Number(12.34), "12.3"},
		{Number(12), "12"},
		{Number(0.0123), "0.012"},
		{Number(0.0000123), "0.000012"},
		{Whole(0.4), "0.4"},
		{Whole(12.5), "13"},
		{Tenths(1863.897), "1,863.9"},
		{Tenths(0.01), "<0.1"},
		{Tenths(9.99), "10.0"},
		{Tenths(-1.26), "-1.3"},
		{Percent(0), "0%"},
		{Percent(0.0001), "<0.1%"},
		{Percent(0.034), "3.4%"},
		{Percent(0.34), "34%"},
		{Percent(0.9999), "99.9%"},
		{Percent(1), "100%"},
		{CPUs(0), "0 CPUs"},
		{CPUs(0.004), "<0.01 CPUs"},
		{CPUs(0.2), "0.20 CPUs"},
		{CPUs(12.34), "12.3 CPUs"},
		{CPUsOf(0.376, new(2.0)), "0.38 CPUs (of 2)"},
		{CPUsOf(0.376, nil), "0.38 CPUs"},
		{Megabytes(1024), "1,024 MB"},
		{Uptime(0), "0s"},
		{Uptime(0.008), "0s"},
		{ExactUptime(1234.5), "1234.500s"},
		{Uptime(13.84), "13.8s"},
		{Uptime(122.2), "122s"},
		{Uptime(920), "15m20s"},
		{Uptime(15*86400 + 3900), "361h5m"},
		{Duration(90), "90 s"},
		{Duration(900), "15 min"},
		{Duration(9000), "2.5 h"},
		{Duration(30 * 86400), "30 days"},
		{Millis(17135), "17,135 ms"},
		{Millis(59_950_000), "16.7 h"},
		{Plural(1, "card"), "1 card"},
		{Plural(1000, "card"), "1,000 cards"},
		{Amount(1.02, "thread"), "1 thread"},
		{Amount(1.7, "thread"), "1.7 threads"},
		{List([]string{"a", "b", "c"}), "a, b and c"},
		{Sentence("it is"), "It is."},
		{Maybe(nil, Number), "-"},
		{Maybe(new(uint64(7)), Count), "7"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

// The flags --from and --to read a Go duration.
func TestAnUptimeReadsBackWithinHalfASecond(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		seconds := math.Pow(10, random.Float64()*11-3)
		parsed, err := time.ParseDuration(Uptime(seconds))
		if err != nil || math.Abs(parsed.Seconds()-seconds) > 0.5 {
			t.Fatalf("%v s was written as %s: %v", seconds, Uptime(seconds), err)
		}
	}
}
