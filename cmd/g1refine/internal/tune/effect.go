package tune

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// setting is the value that an option asks of one of HotSpot's flags.
type setting struct{ name, value string }

var shorthands = map[string][]string{"-Xmn": {"NewSize", "MaxNewSize"}, "-Xms": {"InitialHeapSize"}, "-Xmx": {"MaxHeapSize"}}

// aliases has the old names that set another flag where the JVM has it, and keep their own value.
var aliases = map[string]string{"InitiatingHeapOccupancyPercent": "G1IHOP"}

// settingsOf is nil for an option, such as a property, of which the JVM's flags show nothing.
func settingsOf(option string) (settings []setting) {
	for _, name := range shorthands[option[:min(4, len(option))]] {
		settings = append(settings, setting{name, option[4:]})
	}
	flag, isFlag := strings.CutPrefix(option, "-XX:")
	name, value, hasValue := strings.Cut(flag, "=")
	switch {
	case isFlag && hasValue:
		return []setting{{name, value}}
	case isFlag && strings.IndexAny(flag, "+-") == 0:
		return []setting{{flag[1:], strconv.FormatBool(flag[0] == '+')}}
	default:
		return settings
	}
}

// flagNames returns the flags whose real values show whether some candidates took effect.
func flagNames(candidates ...Candidate) (names []string) {
	for _, c := range candidates {
		for _, option := range slices.DeleteFunc(c.options(), isUnlock) {
			for _, s := range settingsOf(option) {
				names = append(names, s.name, cmp.Or(aliases[s.name], s.name))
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

// isMetBy allows for the JVM's rounding: of sizes to whole regions, and of a region to a power of two.
func (s setting) isMetBy(actual string) bool {
	wanted, isAmount := parseAmount(s.value)
	got, gotAmount := parseAmount(actual)
	switch {
	case !isAmount || !gotAmount:
		return s.value == actual
	case s.name == "G1HeapRegionSize":
		return got > wanted/2 && got < 2*wanted
	case strings.HasSuffix(s.name, "Size") && wanted >= megabyte:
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
		if (setUp{run}).isSet(other) && overriderOf(other, run) == "" {
			return other
		}
	}
	return ""
}

// effect is what a JVM made of a candidate. The lists hold clauses for people.
type effect struct {
	taken                      int
	missed, unchecked, remarks []string
}

// add checks one setting against what a JVM ran with, and what the base's did.
func (e *effect) add(s setting, run, base setUp) {
	if _, isAliased := run.Config.Flags[aliases[s.name]]; isAliased {
		s.name = aliases[s.name]
	}
	actual, isKnown := run.Config.Flags[s.name]
	wanted, _ := parseAmount(s.value)
	got, before, initialHeap := run.flag(s.name, 0), base.flag(s.name, wanted), run.flag("InitialHeapSize", math.Inf(1))
	if strings.HasSuffix(s.name, "Size") && got >= megabyte {
		actual = inMB(got)
	}
	isRounded := (got-before)*(wanted-before) > 0 && math.Abs(got-wanted) < run.flag("G1HeapRegionSize", 0)
	switch {
	case !isKnown:
		e.missed = append(e.missed, "this JVM has no flag "+s.name)
	case s.name == "NewSize" && wanted > initialHeap:
		e.missed = append(e.missed, "the young generation cannot outgrow the heap, which starts at "+inMB(initialHeap)+" (-Xms)")
	case !s.isMetBy(run.Config.Flags[s.name]) && (!isRounded || got < megabyte):
		e.missed = append(e.missed, fmt.Sprintf("the JVM ran with %s=%s", s.name, actual))
	case slices.Contains(run.Config.IgnoredFlags(run.Releases.First), s.name):
		e.missed = append(e.missed, "this JVM heeds "+s.name+" only on its command line")
	case overriderOf(s.name, run.Run) != "":
		e.missed = append(e.missed, fmt.Sprintf("the JVM ignores %s, since %s is set too", s.name, overriderOf(s.name, run.Run)))
	default:
		e.taken++
		least, most := run.flag("NewSize", 0), run.flag("MaxNewSize", 0)
		if s.name == "G1HeapRegionSize" && got != wanted {
			e.remarks = append(e.remarks, "the JVM rounds regions to "+actual)
		} else if strings.HasSuffix(s.name, "NewSize") && run.isSet("NewSize") && run.isSet("MaxNewSize") && most > 1.1*least {
			e.remarks = []string{"the young generation's size is not fixed, but between " + inMB(least) + " and " + inMB(most)}
		}
	}
}

func inMB(bytes float64) string { return units.Number(bytes/megabyte) + " MB" }

func (c Candidate) effectOn(run, base *result.Run) (e effect) {
	for _, option := range slices.DeleteFunc(c.options(), isUnlock) {
		settings := settingsOf(option)
		if settings == nil || len(run.Config.Flags) == 0 {
			e.unchecked = append(e.unchecked, option)
			continue
		}
		// -Xmn is missed if either of its halves is.
		before := e
		for _, s := range settings {
			if e.add(s, setUp{run}, setUp{base}); len(e.missed) > len(before.missed) {
				e.taken = before.taken
				break
			}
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
