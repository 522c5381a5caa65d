package plan

import (
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Upgrade leaves the zones behind.
var Upgrade = &Lever{id: "upgrade", step: func(s *situation) *result.Step {
	if s.run.Design != result.DesignZones {
		return nil
	}
	return &result.Step{Text: "Move to JDK 21 or later, whose controller wakes workers less often, which saves their context switches.", Price: "an upgrade"}
}}

const (
	byTarget  = "from JDK 20 the controller aims at a budget instead, which " + budgetFlag + " sets"
	noCache   = "JDK 21 has no hot card cache, and nothing replaces it"
	noBuffers = "from JDK 26 there are no card buffers, and nothing replaces them"
)

// replacements has the refinement flags that a JDK ignores, with what took their place.
var replacements = map[string]string{
	"G1ConcRefinementGreenZone": byTarget, "G1ConcRefinementYellowZone": byTarget, "G1ConcRefinementRedZone": byTarget,
	"G1ConcRefinementThresholdStep": byTarget, "G1UseAdaptiveConcRefinement": byTarget, "G1ConcRefinementServiceIntervalMillis": byTarget,
	"G1ConcRSLogCacheSize": noCache, "G1ConcRSHotCardLimit": noCache, "G1UpdateBufferSize": noBuffers,
}

// ObsoleteFlags returns those of some ignored flags that tuned refinement.
func ObsoleteFlags(ignored []string) []string {
	return slices.DeleteFunc(slices.Clone(ignored), func(flag string) bool { return replacements[flag] == "" })
}

// ReplaceFlags removes the flags that the JVM ignores.
var ReplaceFlags = &Lever{id: "replace-flags", isHousekeeping: true, step: func(s *situation) *result.Step {
	flags := ObsoleteFlags(s.IgnoredFlags)
	var reasons []string
	for _, flag := range flags {
		if !slices.Contains(reasons, replacements[flag]) {
			reasons = append(reasons, replacements[flag])
		}
	}
	return &result.Step{
		Text:  "Remove " + units.List(flags) + ", which a later JDK refuses to start with: " + strings.Join(reasons, "; ") + ".",
		Price: "none",
	}
}}
