package chart

import (
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
)

func ticksOr(fixed []plot.Tick, about float64) plot.Ticker {
	if fixed != nil {
		return plot.ConstantTicks(fixed)
	}
	return plot.TickerFunc(func(low, high float64) []plot.Tick { return roundTicks(low, high, about) })
}

// roundStep returns 1, 2 or 5 times a power of ten: the least that is at least size.
func roundStep(size float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}

// roundTicks labels round numbers with grouped digits, where the default would write 1e+07.
func roundTicks(low, high, about float64) []plot.Tick {
	step := roundStep((high - low) / about)
	var ticks []plot.Tick
	first := math.Ceil(low / step)
	for i := 0.0; i <= about && (first+i)*step <= high; i++ {
		value := (first + i) * step
		label := strconv.FormatFloat(value, 'g', 3, 64)
		if value < 1e9 {
			label = humanize.Commaf(math.Round(value*1e6) / 1e6)
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	return ticks
}

// wholeTicks is for counts of threads.
func wholeTicks(high float64) []plot.Tick {
	return roundTicks(0, high, min(5, max(1, math.Floor(high))))
}

// namedTicks labels as many of some evenly spaced names as there is room for.
func namedTicks(names []string, room int, position func(i int) float64) []plot.Tick {
	every := int(roundStep(math.Ceil(float64(len(names)) / float64(room))))
	var ticks []plot.Tick
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: position(i), Label: names[i]})
	}
	return ticks
}
