package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// These levers change how many cards there are.

const (
	megabyte = 1 << 20
	// The young generation is made twice as large, and at least largerYoung of the heap; but not if
	// that is over maxYoung, or takes the heap in use over maxUse, which leaves the old generation too little.
	largerYoung, maxYoung, maxUse = 0.2, 0.4, 0.85
)

// wantsFewerPauses reports whether frequent pauses, or long ones with many pending cards, are behind the line.
// Where pauses were far apart and their cards remembered ones, a larger young generation only did harm.
func (s *situation) wantsFewerPauses() bool {
	const minorShare = 0.2
	isFrequent := meanGapMs(s.t) < frequentGapMs
	if s.line == periods.Application {
		return isFrequent && s.t.Stats.FinalMutatorMs >= leadingShare*s.t.Stats.Mutators.Ms && s.t.Stats.Mutators.Ms > 0
	}
	return isFrequent || s.t.Cards.PendingMs >= minorShare*s.t.Cards.LengthMs
}

// growYoung spaces collections out.
var growYoung = &lever{id: "grow-young", lengthensPauses: true, step: func(s *situation) *result.Step {
	heapMB, youngMB := float64(*num.OrZero(s.run.Config.HeapMB)), num.Divide(s.t.YoungMB, s.t.Collections)
	if s.isSetByUser("NewSize") {
		youngMB = max(youngMB, s.run.Config.NumericFlag("NewSize")/megabyte)
	}
	sizeMB := math.Ceil(max(largerYoung*heapMB, 2*youngMB))
	if heapMB == 0 || !s.wantsFewerPauses() || sizeMB > maxYoung*heapMB || *s.run.Pauses.LiveMB+sizeMB > maxUse*heapMB {
		return nil
	}
	step := &result.Step{
		Text:  "Enlarge the young generation, for fewer pauses and less time in them.",
		Flags: []string{fmt.Sprintf("-XX:NewSize=%.0fm", sizeMB)}, Price: "longer single pauses",
	}
	switch {
	case !s.hasFlags():
		step.Text += " Drop any smaller -Xmn or MaxNewSize."
	case s.isSetByUser("MaxNewSize") && s.run.Config.NumericFlag("MaxNewSize") <= sizeMB*megabyte:
		step.Flags = append(step.Flags, fmt.Sprintf("-XX:MaxNewSize=%.0fm", sizeMB))
		step.Text += " These replace -Xmn or MaxNewSize."
	}
	// The JVM cuts NewSize to the initial heap.
	if !s.InitialHeap.IsKnown {
		step.Text += " -Xms must be larger."
	} else if float64(s.InitialHeap.Value) <= sizeMB*megabyte {
		step.Flags = append(step.Flags, fmt.Sprintf("-Xms%.0fm", math.Floor(sizeMB/maxYoung)))
	}
	return step
}}

// hasFlags reports whether the JVM's real flags were recorded.
func (s *subject) hasFlags() bool {
	_, ok := s.run.Config.Flags["SetByUser"]
	return ok
}

// isSetByUser leaves out a flag that G1 does not heed.
func (s *subject) isSetByUser(flag string) bool {
	return slices.Contains(strings.Split(s.run.Config.Flags["SetByUser"], ","), flag) && !slices.Contains(s.ignoredSizes(), flag)
}

// tenureSooner is for cards that point to survivors, which each pause dirties again until those are promoted.
var tenureSooner = &lever{id: "tenure-sooner", step: func(s *situation) *result.Step {
	const name = "MaxTenuringThreshold"
	threshold, text := 1.0, "Lower the tenuring threshold, so that pauses make fewer cards"
	switch present := s.run.Config.Flags[name]; {
	case present == "0" || s.t.Stats.GCMadeShare() < leadingShare:
		return nil
	case present == "1":
		threshold = 0
	default:
		text += "; try 0 too"
	}
	return &result.Step{Text: text + ".", Flags: []string{setFlag(name, threshold)}, Price: "more promotion and mixed collections"}
}}

// shrinkCards is for cards that are refined again and again, which is cheaper if they are small.
var shrinkCards = &lever{id: "shrink-cards", step: func(s *situation) *result.Step {
	const smallest = 128
	if s.run.Releases.First < 18 || !s.t.IsRefiningWasted() || *num.OrZero(s.run.Config.CardBytes) <= smallest {
		return nil
	}
	return &result.Step{
		Text:  "Make cards smaller, so that each is cheaper to refine.",
		Flags: []string{setFlag("GCCardSizeInBytes", smallest)}, Price: "larger card tables",
	}
}}

// storeLess fits every run, so that each has a step.
var storeLess = &lever{id: "write-less", effort: code, step: func(s *situation) *result.Step {
	const named = 3
	step := &result.Step{Price: "a code change"}
	var fields []string
	for i, store := range s.run.Stores[:min(len(s.run.Stores), named)] {
		if i == 0 || store.Share >= minCauseShare {
			fields = append(fields, store.Name())
		}
	}
	if fields == nil {
		step.Text, step.Command = "Find the fields whose stores dirty the cards, and write them less.", "g1refine blame --pid PID --for 10s"
	} else {
		step.Text = "Store fewer references into " + units.List(fields) + "."
	}
	return step
}}
