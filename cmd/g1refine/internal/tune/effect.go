package tune

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/g1refine/g1refine/refine/result"
)

// setting is the value that an option asks of one of HotSpot's flags.
type setting struct{ name, value string }

var heapOptions = map[string]string{"-Xmn": "NewSize", "-Xms": "InitialHeapSize", "-Xmx": "MaxHeapSize"}

// settingOf fails for an option, such as a property, of which the JVM's flags show nothing.
func settingOf(option string) (setting, bool) {
	for prefix, name := range heapOptions {
		if size, ok := strings.CutPrefix(option, prefix); ok {
			return setting{name, size}, true
		}
	}
	flag, isFlag := strings.CutPrefix(option, "-XX:")
	if name, ok := strings.CutPrefix(flag, "+"); isFlag && ok {
		return setting{name, "true"}, true
	}
	if name, ok := strings.CutPrefix(flag, "-"); isFlag && ok {
		return setting{name, "false"}, true
	}
	name, value, hasValue := strings.Cut(flag, "=")
	return setting{name, value}, isFlag && hasValue
}

// flagNames returns the flags whose real values show whether some candidates took effect.
func flagNames(candidates ...Candidate) (names []string) {
	for _, c := range candidates {
		for _, option := range c.flags {
			if s, ok := settingOf(option); ok && !isUnlock(option) {
				names = append(names, s.name)
			}
		}
	}
	return names
}

func isUnlock(option string) bool { return strings.HasPrefix(option, "-XX:+Unlock") }

var sizePattern = regexp.MustCompile(`^\d+[kKmMgGtT]$`)

func parseAmount(text string) (float64, bool) {
	if sizePattern.MatchString(text) {
		bytes, err := humanize.ParseBytes(text + "iB")
		return float64(bytes), err == nil
	}
	amount, err := strconv.ParseFloat(text, 64)
	return amount, err == nil
}

func (s setting) isMetBy(actual string) bool {
	wanted, isAmount := parseAmount(s.value)
	got, gotAmount := parseAmount(actual)
	switch {
	case !isAmount || !gotAmount:
		return s.value == actual
	case strings.HasSuffix(s.name, "Size") && wanted >= 1<<20: // the JVM rounds these to whole regions
		return math.Abs(got-wanted) <= wanted/10
	default:
		return got == wanted
	}
}

// overriders has the flags that keep their value but are not used, if the user has set one of some others.
var overriders = map[string][]string{
	"NewRatio":             {"NewSize", "MaxNewSize"},
	"G1NewSizePercent":     {"NewSize", "NewRatio"},
	"G1MaxNewSizePercent":  {"MaxNewSize", "NewRatio"},
	"InitialRAMPercentage": {"InitialHeapSize"},
	"MaxRAMPercentage":     {"MaxHeapSize"},
}

// overriderOf returns the flag that a run heeds in place of this one, or "".
func overriderOf(name string, run *result.Run) string {
	for _, other := range overriders[name] {
		if slices.Contains(strings.Split(run.Config.Flags["SetByUser"], ","), other) && overriderOf(other, run) == "" {
			return other
		}
	}
	return ""
}

// effect is what a JVM made of a candidate. The lists hold clauses for people.
type effect struct {
	taken             int
	missed, unchecked []string
}

func (c Candidate) effectOn(run *result.Run) (e effect) {
	for _, option := range c.flags {
		s, isFlag := settingOf(option)
		actual, isKnown := run.Config.Flags[s.name]
		switch {
		case isUnlock(option):
		case !isFlag || len(run.Config.Flags) == 0:
			e.unchecked = append(e.unchecked, option)
		case !isKnown:
			e.missed = append(e.missed, "this JVM has no flag "+s.name)
		case !s.isMetBy(actual):
			e.missed = append(e.missed, fmt.Sprintf("the JVM ran with %s=%s", s.name, actual))
		case overriderOf(s.name, run) != "":
			e.missed = append(e.missed, fmt.Sprintf("the JVM ignores %s, since %s is set too", s.name, overriderOf(s.name, run)))
		default:
			e.taken++
		}
	}
	switch {
	case c.jdk == nil:
	case run.JDK == nil:
		e.unchecked = append(e.unchecked, "the JDK")
	case withoutBuild(*run.JDK) != c.jdk.version:
		e.missed = append(e.missed, fmt.Sprintf("the JVM was %s and not %s; a script must find java by JAVA_HOME or PATH", withoutBuild(*run.JDK), c.jdk.version))
	default:
		e.taken++
	}
	return e
}
