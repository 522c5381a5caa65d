package tune

// This file checks a candidate against the flags that its JVM really ran with. A JVM accepts many arguments that then
// have no effect, and such a candidate would pass for one that makes no difference.

import (
	"fmt"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// flagsToRecord returns the names of the flags whose real values show whether some candidates took effect.
func flagsToRecord(candidates ...Candidate) []string {
	var names []string
	for _, c := range candidates {
		for _, arg := range slices.DeleteFunc(c.args(), jvmflags.IsUnlock) {
			for _, setting := range jvmflags.ParseArg(arg) {
				names = append(names, string(setting.Name))
				if renamed := setting.Name.RenamedTo(); renamed != "" {
					names = append(names, string(renamed))
				}
			}
		}
	}
	return names
}

// effect is what a JVM made of a candidate.
type effect struct {
	// taken counts the arguments that took effect. Another JDK counts as one.
	taken int
	// missed has a clause for each argument that did not, which says why.
	missed []string
	// unchecked has the arguments of which the JVM's flags show nothing, such as system properties.
	unchecked []string
	// remarks are clauses about arguments that took effect, but perhaps not as the user expects.
	remarks []string
}

// isNone reports whether the candidate is known to have changed nothing.
func (e effect) isNone() bool { return e.missed != nil && e.taken == 0 && e.unchecked == nil }

// effectOn checks a candidate against its own run. baseRun shows what the flags are without it.
func (c Candidate) effectOn(run, baseRun *result.Run) effect {
	var e effect
	flags, baseFlags := jvmflags.Of(run), jvmflags.Of(baseRun)
	for _, arg := range slices.DeleteFunc(c.args(), jvmflags.IsUnlock) {
		settings := jvmflags.ParseArg(arg)
		if settings == nil || !flags.AreRecorded() {
			e.unchecked = append(e.unchecked, arg)
		} else {
			e.checkArg(settings, flags, baseFlags)
		}
	}
	if c.jdk != nil {
		e.checkJDK(c.jdk, run)
	}
	return e
}

// checkArg checks the settings of one argument. -Xmn has two, and has missed if either of them has.
func (e *effect) checkArg(settings []jvmflags.Setting, flags, baseFlags jvmflags.Flags) {
	for _, setting := range settings {
		if reason := whyMissed(setting, flags, baseFlags); reason != "" {
			e.missed = append(e.missed, reason)
			return
		}
	}
	e.taken++
	if remark := remarkOn(settings[0], flags); remark != "" && !slices.Contains(e.remarks, remark) {
		e.remarks = append(e.remarks, remark)
	}
}

func (e *effect) checkJDK(wanted *jdk, run *result.Run) {
	switch {
	case run.JDK == nil:
		e.unchecked = append(e.unchecked, "the JDK")
	case withoutBuild(*run.JDK) != wanted.version:
		e.missed = append(e.missed, fmt.Sprintf(
			"the JVM was %s and not %s; a script must find java by JAVA_HOME or PATH",
			withoutBuild(*run.JDK), wanted.version))
	default:
		e.taken++
	}
}

// whyMissed returns a clause that says why a setting took no effect, or "" if it did.
func whyMissed(setting jvmflags.Setting, flags, baseFlags jvmflags.Flags) string {
	if _, isRenamed := flags.Text(setting.Name.RenamedTo()); isRenamed {
		setting.Name = setting.Name.RenamedTo()
	}
	name := setting.Name
	_, exists := flags.Text(name)
	wanted, _ := setting.Number()
	initialHeap, hasInitialHeap := flags.Number(jvmflags.InitialHeapSize)
	switch {
	case !exists:
		return fmt.Sprintf("this JVM has no flag %s", name)
	case name == jvmflags.NewSize && hasInitialHeap && wanted > initialHeap:
		return "the young generation cannot outgrow the heap, which starts at " + sizeText(initialHeap) + " (-Xms)"
	case !hasValue(flags, setting) && !wasRoundedToRegions(setting, flags, baseFlags):
		return fmt.Sprintf("the JVM ran with %s=%s", name, valueText(flags, name))
	case slices.Contains(flags.Ignored(), name):
		return fmt.Sprintf("this JVM heeds %s only on its command line", name)
	case flags.OverriddenBy(name) != "":
		return fmt.Sprintf("the JVM ignores %s, since %s is set too", name, flags.OverriddenBy(name))
	default:
		return ""
	}
}

// hasValue reports whether a flag has the value that a setting asks for. The JVM rounds a region to a power of two, and
// other sizes a little.
func hasValue(flags jvmflags.Flags, setting jvmflags.Setting) bool {
	wanted, isNumber := setting.Number()
	actual, isActualNumber := flags.Number(setting.Name)
	switch {
	case !isNumber || !isActualNumber:
		text, _ := flags.Text(setting.Name)
		return text == setting.Value
	case setting.Name == jvmflags.G1HeapRegionSize:
		return actual > wanted/2 && actual < 2*wanted
	case setting.Name.IsSize() && wanted >= jvmflags.Megabyte:
		return math.Abs(actual-wanted) <= wanted/10
	default:
		return actual == wanted
	}
}

// wasRoundedToRegions reports whether a size has moved from the base's in the right direction, and to within one region
// of what was asked for. With regions of 32 MB, for example, 50 MB becomes 64 MB.
func wasRoundedToRegions(setting jvmflags.Setting, flags, baseFlags jvmflags.Flags) bool {
	wanted, _ := setting.Number()
	actual, _ := flags.Number(setting.Name)
	before, isInBase := baseFlags.Number(setting.Name)
	hasMovedRight := isInBase && (actual-before)*(wanted-before) > 0
	isWithinRegion := math.Abs(actual-wanted) < flags.NumberOrDefault(jvmflags.G1HeapRegionSize)
	return actual >= jvmflags.Megabyte && hasMovedRight && isWithinRegion
}

// remarkOn returns a clause about a setting that took effect in a way that may surprise, or "".
func remarkOn(setting jvmflags.Setting, flags jvmflags.Flags) string {
	switch setting.Name {
	case jvmflags.G1HeapRegionSize:
		if wanted, _ := setting.Number(); wanted != flags.NumberOrDefault(setting.Name) {
			return "the JVM rounds regions to " + valueText(flags, setting.Name)
		}
	case jvmflags.NewSize, jvmflags.MaxNewSize:
		least, most := flags.NumberOrDefault(jvmflags.NewSize), flags.NumberOrDefault(jvmflags.MaxNewSize)
		if flags.IsSetByUser(jvmflags.NewSize) && flags.IsSetByUser(jvmflags.MaxNewSize) && most > 1.1*least {
			return "the young generation's size is not fixed, but between " + sizeText(least) + " and " + sizeText(most)
		}
	default:
	}
	return ""
}

// valueText returns a recorded flag's value for a sentence.
func valueText(flags jvmflags.Flags, name jvmflags.Name) string {
	if name.IsSize() && flags.Megabytes(name) >= 1 {
		return sizeText(flags.NumberOrDefault(name))
	}
	text, _ := flags.Text(name)
	return text
}

func sizeText(bytes float64) string { return units.Number(bytes/jvmflags.Megabyte) + " MB" }
