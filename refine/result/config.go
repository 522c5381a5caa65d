package result

import "strconv"

// Config is what the log says of the JVM's set-up.
type Config struct {
	CPUs              *uint64 `json:"cpus"`
	ParallelWorkers   *uint64 `json:"parallel_workers"`
	RefinementWorkers *uint64 `json:"refinement_workers"`
	CardBytes         *uint64 `json:"card_bytes"`
	HeapMB            *uint64 `json:"heap_mb"`
	// Flags are the values that g1refine record fetched from a running JVM.
	Flags map[string]string `json:"flags"`
	// FlagOrigins says of each flag that the user set how the JVM got it: "command line", "environment" and so on, in HotSpot's words.
	FlagOrigins map[string]string `json:"flag_origins"`
}

// NumericFlag returns a recorded flag's value, or 0 if there is none.
func (c *Config) NumericFlag(name string) float64 {
	value, err := strconv.ParseUint(c.Flags[name], 10, 64)
	if err != nil {
		return 0
	}
	return float64(value)
}

// IgnoredFlags lists the flags that the user set and a JVM of this release does not heed.
// Up to JDK 25, G1 takes the young generation's size only from the command line.
func (c *Config) IgnoredFlags(release int) (names []string) {
	for _, name := range []string{"NewSize", "MaxNewSize", "NewRatio"} {
		if origin, isSet := c.FlagOrigins[name]; isSet && origin != "command line" && release <= 25 {
			names = append(names, name)
		}
	}
	return names
}

// DefaultCardsPerBuffer is G1UpdateBufferSize's default. No log shows that flag, but a recording does.
const DefaultCardsPerBuffer = 256

// CardsPerBuffer is the most cards that a buffer holds, up to JDK 25.
func (c *Config) CardsPerBuffer() uint64 {
	const largest = 1 << 20 // far past any real setting
	if size := c.NumericFlag("G1UpdateBufferSize"); size > 0 && size <= largest {
		return uint64(size)
	}
	return DefaultCardsPerBuffer
}
