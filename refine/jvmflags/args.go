package jvmflags

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Megabyte is the number of bytes that the suffix m stands for in a JVM argument.
const Megabyte = 1 << 20

// Setting is the value that an argument asks for one flag.
type Setting struct {
	Name Name
	// Value is as the argument has it, such as "200m". It is "true" or "false" for a boolean flag.
	Value string
}

// shorthands has the -X arguments that stand for flags.
var shorthands = map[string][]Name{
	"-Xmn": {NewSize, MaxNewSize},
	"-Xms": {InitialHeapSize},
	"-Xmx": {MaxHeapSize},
}

// ParseArg returns the flags that one argument of the java command sets.
// It returns nil for an argument that sets no flag, such as a system property.
func ParseArg(arg string) []Setting {
	if flag, ok := strings.CutPrefix(arg, "-XX:"); ok {
		return parseFlag(flag)
	}
	for prefix, names := range shorthands {
		size, ok := strings.CutPrefix(arg, prefix)
		if !ok {
			continue
		}
		settings := make([]Setting, len(names))
		for i, name := range names {
			settings[i] = Setting{Name: name, Value: size}
		}
		return settings
	}
	return nil
}

// parseFlag parses what follows "-XX:" in an argument.
func parseFlag(flag string) []Setting {
	if name, value, ok := strings.Cut(flag, "="); ok {
		return []Setting{{Name: Name(name), Value: value}}
	}
	if name, ok := strings.CutPrefix(flag, "+"); ok {
		return []Setting{{Name: Name(name), Value: "true"}}
	}
	if name, ok := strings.CutPrefix(flag, "-"); ok {
		return []Setting{{Name: Name(name), Value: "false"}}
	}
	return nil
}

// sizeSuffixes are the multipliers that HotSpot accepts after a whole number, in either case.
var sizeSuffixes = map[string]float64{"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}

// Number returns the setting's value if it is a number, with any suffix multiplied out: 2k is 2048.
func (s Setting) Number() (value float64, isNumber bool) {
	for suffix, multiplier := range sizeSuffixes {
		if digits, ok := strings.CutSuffix(strings.ToLower(s.Value), suffix); ok {
			count, err := strconv.ParseUint(digits, 10, 64)
			return float64(count) * multiplier, err == nil
		}
	}
	value, err := strconv.ParseFloat(s.Value, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

// IsUnlock reports whether an argument only makes the JVM accept diagnostic or experimental flags.
func IsUnlock(arg string) bool { return strings.HasPrefix(arg, "-XX:+Unlock") }

// Arg returns the argument that sets a numeric flag to the nearest whole number.
func (n Name) Arg(value float64) string { return fmt.Sprintf("-XX:%s=%.0f", n, value) }

// sizeArg returns the argument that sets a size to the nearest megabyte.
func (n Name) sizeArg(megabytes float64) string { return n.Arg(megabytes) + "m" }

// switchArgs returns the arguments that switch a boolean flag on or off, after the one that unlocks it if it is locked.
func (n Name) switchArgs(on bool) []string {
	var args []string
	if definitions[n].isDiagnostic {
		args = append(args, "-XX:+UnlockDiagnosticVMOptions")
	}
	if on {
		return append(args, "-XX:+"+string(n))
	}
	return append(args, "-XX:-"+string(n))
}

// initialHeapArg returns the argument that sets the initial heap to the nearest megabyte.
func initialHeapArg(megabytes float64) string { return fmt.Sprintf("-Xms%.0fm", megabytes) }
