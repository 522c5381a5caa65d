package tune

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// given returns the candidate for the value of a --try.
func given(args string) Candidate {
	return Candidate{changes: []*change{{args: strings.Fields(args)}}}
}

// ranWith returns a run with the usual flags of a 1 GB heap, except for those given as name=value.
func ranWith(release int, flags string) *result.Run {
	r := &result.Run{Releases: result.Releases{First: release, Last: &release}}
	r.Config.Flags = map[string]string{
		"NewSize": "1363144", "MaxNewSize": "643825664", "InitialHeapSize": "1073741824", "MaxHeapSize": "1073741824",
		"G1HeapRegionSize": "1048576", "G1ConcRefinementThreads": "2", "ParallelGCThreads": "2",
	}
	for flag := range strings.FieldsSeq(flags) {
		name, value, _ := strings.Cut(flag, "=")
		r.Config.Flags[name] = value
	}
	r.Config.SetStoredFlags(r.Config.Flags)
	return r
}

// The flags are as real JVMs report them. Each result lists what was taken, missed, unchecked and remarked on.
func TestEffect(t *testing.T) {
	for _, c := range []struct{ options, flags, want string }{
		{"-Xmn410m", "NewSize=432013312 MaxNewSize=432013312", "{1 [] [] []}"},
		{"-XX:NewSize=50m", "NewSize=67108864 G1HeapRegionSize=33554432", "{1 [] [] []}"},
		{"-Xmn410m", "NewSize=432013312 MaxNewSize=900000000", "{0 [the JVM ran with MaxNewSize=858 MB] [] []}"},
		{
			"-XX:NewSize=300m", "NewSize=314572800 InitialHeapSize=67108864",
			"{0 [the young generation cannot outgrow the heap, which starts at 64 MB (-Xms)] [] []}",
		},
		{
			"-XX:NewSize=10m", "NewSize=10485760 MaxNewSize=25165824 SetByUser=NewSize,MaxNewSize",
			"{1 [] [] [the young generation's size is not fixed, but between 10 MB and 24 MB]}",
		},
		{"-XX:G1HeapRegionSize=3m", "G1HeapRegionSize=4194304", "{1 [] [] [the JVM rounds regions to 4 MB]}"},
		{"-XX:InitiatingHeapOccupancyPercent=30", "InitiatingHeapOccupancyPercent=45 G1IHOP=30", "{1 [] [] []}"},
		{"-XX:InitiatingHeapOccupancyPercent=30", "InitiatingHeapOccupancyPercent=30", "{1 [] [] []}"},
		{
			"-XX:+UnlockDiagnosticVMOptions -XX:-G1UseConcRefinement", "G1UseConcRefinement=true",
			"{0 [the JVM ran with G1UseConcRefinement=true] [] []}",
		},
		{"-XX:G1ConcRefinementThreads=2 -XX:MaxRAMPercentage=50", "MaxRAMPercentage=50.000000", "{2 [] [] []}"},
		{"-XX:G1ConcRefinementThreads=3 -Dx=1", "", "{0 [the JVM ran with G1ConcRefinementThreads=2] [-Dx=1] []}"},
		{
			"-XX:NewRatio=1 -XX:G1MaxNewSizePercent=30",
			"NewRatio=1 G1MaxNewSizePercent=30 SetByUser=G1MaxNewSizePercent,NewRatio,NewSize",
			"{1 [the JVM ignores NewRatio, since NewSize is set too] [] []}",
		},
		{"-XX:G1ConcRefinementGreenZone=9", "", "{0 [this JVM has no flag G1ConcRefinementGreenZone] [] []}"},
	} {
		if got := fmt.Sprint(given(c.options).effectOn(ranWith(21, c.flags), ranWith(21, ""))); got != c.want {
			t.Errorf("%s: %s, want %s", c.options, got, c.want)
		}
	}
	for release, want := range map[int]int{25: 0, 27: 1} {
		run := ranWith(release, "NewSize=314572800")
		run.Config.FlagOrigins = map[string]string{"NewSize": "environment"}
		if got := given("-XX:NewSize=300m").effectOn(run, run); got.taken != want {
			t.Errorf("from the environment, on JDK %d: %v", release, got)
		}
	}
	run := &result.Run{JDK: new("21.0.10+7-LTS")}
	for version, want := range map[string]int{"21.0.10": 1, "21.0.1": 0} {
		if got := (Candidate{jdk: &jdk{version: version}}).effectOn(
			run,
			run,
		); got.taken != want ||
			len(got.missed) != 1-want {
			t.Errorf("%s: %v", version, got)
		}
	}
}

// The JVM ran with 2 refinement threads. Its flags cannot show whether a system property changed anything.
func TestACandidateChangedNothingOnlyIfEveryArgumentMissed(t *testing.T) {
	run := ranWith(21, "")
	for options, want := range map[string]bool{
		"-XX:G1ConcRefinementThreads=3":                         true,
		"-XX:G1ConcRefinementThreads=3 -Dx=1":                   false,
		"-XX:G1ConcRefinementThreads=3 -XX:ParallelGCThreads=2": false,
	} {
		if got := given(options).effectOn(run, run).isNone(); got != want {
			t.Errorf("%s: got %v, want %v", options, got, want)
		}
	}
}
