package refine

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// These put numbers into the sentences of findings and notes.

func count[T int | uint64 | float64](n T) string { return humanize.Commaf(math.Round(float64(n))) }

func plural(n float64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// decimal keeps about three digits.
func decimal(v float64) string {
	switch {
	case v >= 100:
		return count(v)
	case v >= 1:
		return strconv.FormatFloat(round(v, 1), 'f', -1, 64)
	default:
		return strconv.FormatFloat(round(v, 2), 'f', -1, 64)
	}
}

func percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "under 0.1%"
	}
	if share < 0.1 {
		return strconv.FormatFloat(round(share*100, 1), 'f', -1, 64) + "%"
	}
	return count(share*100) + "%"
}

func millis(ms float64) string { return decimal(ms) + " ms" }
func seconds(s float64) string { return decimal(s) + " s" }

func joinWithAnd(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
