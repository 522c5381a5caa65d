package result

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
)

// Config is what the log says of the JVM's set-up. Package jvmflags interprets the flags.
type Config struct {
	CPUs              *uint64 `json:"cpus"`
	ParallelWorkers   *uint64 `json:"parallel_workers"`
	RefinementWorkers *uint64 `json:"refinement_workers"`
	CardBytes         *uint64 `json:"card_bytes"`
	HeapMB            *uint64 `json:"heap_mb"`
	// Flags has the values of the JVM's flags by name, as the JVM printed them. Only a recording has any.
	Flags map[string]string `json:"flags"`
	// FlagOrigins says where the user set each flag, in HotSpot's words: "command line", "environment" and so on.
	FlagOrigins map[string]string `json:"flag_origins"`
	// SetByUser names the flags that the user set and the JVM heeds. It is nil if the log is no recording.
	// In JSON it is the member "SetByUser" of "flags", with commas between the names.
	SetByUser []string `json:"-"`
}

// setByUserKey is the name under which recordings and JSON keep [Config.SetByUser] among the flags.
const setByUserKey = "SetByUser"

// SetStoredFlags sets Flags and SetByUser from the form in which recordings and JSON store them together.
// It does not keep or change the map.
func (c *Config) SetStoredFlags(stored map[string]string) {
	c.Flags = maps.Clone(stored)
	c.SetByUser = nil
	if names, ok := stored[setByUserKey]; ok {
		delete(c.Flags, setByUserKey)
		c.SetByUser = strings.FieldsFunc(names, func(r rune) bool { return r == ',' })
	}
}

// storedFlags is the inverse of [Config.SetStoredFlags].
func (c *Config) storedFlags() map[string]string {
	if c.SetByUser == nil {
		return c.Flags
	}
	stored := map[string]string{setByUserKey: strings.Join(c.SetByUser, ",")}
	maps.Copy(stored, c.Flags)
	return stored
}

// plainConfig has the fields of [Config] without its methods, so that those can call encoding/json without recursion.
type plainConfig Config

// MarshalJSON writes SetByUser among the flags.
func (c Config) MarshalJSON() ([]byte, error) {
	c.Flags = c.storedFlags()
	return json.Marshal(plainConfig(c))
}

// UnmarshalJSON takes SetByUser out of the flags.
func (c *Config) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*plainConfig)(c)); err != nil {
		return err
	}
	c.SetStoredFlags(c.Flags)
	return nil
}

// NumericFlag returns the value of a recorded flag that is a whole number, or 0 if there is none.
func (c *Config) NumericFlag(name string) float64 {
	value, err := strconv.ParseUint(c.Flags[name], 10, 64)
	if err != nil {
		return 0
	}
	return float64(value)
}

// IgnoredFlags lists the flags that the user set in a place where a JVM of this release does not heed them.
// Up to JDK 25, G1 takes the size of the young generation only from the command line.
func (c *Config) IgnoredFlags(release int) []string {
	const lastAffectedRelease = 25
	if release > lastAffectedRelease {
		return nil
	}
	var ignored []string
	for _, name := range []string{"NewSize", "MaxNewSize", "NewRatio"} {
		if origin, isSet := c.FlagOrigins[name]; isSet && origin != "command line" {
			ignored = append(ignored, name)
		}
	}
	return ignored
}

// DefaultCardsPerBuffer is the default of G1UpdateBufferSize. No log shows that flag, but a recording does.
const DefaultCardsPerBuffer = 256

// CardsPerBuffer returns the most cards that a buffer of dirty cards holds. There are such buffers up to JDK 25.
func (c *Config) CardsPerBuffer() uint64 {
	const largestPlausible = 1 << 20
	if size := c.NumericFlag("G1UpdateBufferSize"); size > 0 && size <= largestPlausible {
		return uint64(size)
	}
	return DefaultCardsPerBuffer
}
