package tune

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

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
func TestEachArgumentIsCheckedAgainstTheFlagsThatTheJVMRanWith(t *testing.T) {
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
		{"-XX:InitiatingHeapOccupancyPercent=30", "G1IHOP=45", "{0 [the JVM ran with G1IHOP=45] [] []}"},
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
		{
			"-XX:A=1 -XX:B=1 -Da -Db", "A=2 B=3",
			"{0 [the JVM ran with A=2 the JVM ran with B=3] [-Da -Db] []}",
		},
		{
			"-XX:G1HeapRegionSize=3m -XX:NewSize=10m",
			"G1HeapRegionSize=4194304 NewSize=10485760 MaxNewSize=25165824 SetByUser=NewSize,MaxNewSize",
			"{2 [] [] [the JVM rounds regions to 4 MB " +
				"the young generation's size is not fixed, but between 10 MB and 24 MB]}",
		},
		{"-Xmn410m", "", "{0 [the JVM ran with NewSize=1.3 MB] [] []}"},
		{"-XX:NewSize=300m", "NewSize=314572800 InitialHeapSize=unknown", "{1 [] [] []}"},
		{"-XX:G1HeapRegionSize=4m", "G1HeapRegionSize=4194304", "{1 [] [] []}"},
		{"-XX:G1HeapRegionSize=4m", "", "{0 [the JVM ran with G1HeapRegionSize=1 MB] [] []}"},
		{"-XX:SomeSize=8", "SomeSize=1048575", "{0 [the JVM ran with SomeSize=1048575] [] []}"},
		{"-XX:SomeCount=8", "SomeCount=2097152", "{0 [the JVM ran with SomeCount=2097152] [] []}"},
		{"-XX:-G1UseConcRefinement", "G1UseConcRefinement=false", "{1 [] [] []}"},
		{"-XX:SomeMode=fast", "SomeMode=0", "{0 [the JVM ran with SomeMode=0] [] []}"},
		{"-XX:SomeMode=0", "SomeMode=fast", "{0 [the JVM ran with SomeMode=fast] [] []}"},
	} {
		if got := fmt.Sprint(given(c.options).effectOn(ranWith(21, c.flags), ranWith(21, ""))); got != c.want {
			t.Errorf("%s: %s, want %s", c.options, got, c.want)
		}
	}
}

func TestAYoungSizeFromTheEnvironmentMissesUpToJDK25(t *testing.T) {
	for release, want := range map[int]effect{
		25: {missed: []string{"this JVM heeds NewSize only on its command line"}},
		27: {taken: 1},
	} {
		run := ranWith(release, "NewSize=314572800")
		run.Config.FlagOrigins = map[string]string{"NewSize": "environment"}
		if got := given("-XX:NewSize=300m").effectOn(run, ranWith(release, "")); !reflect.DeepEqual(got, want) {
			t.Errorf("on JDK %d: %+v", release, got)
		}
	}
}

func TestAnotherJDKTookEffectIfTheJVMHadItsVersion(t *testing.T) {
	const miss = "the JVM was 21.0.1 and not 21.0.10; a script must find java by JAVA_HOME or PATH"
	for version, want := range map[*string]effect{
		new("21.0.10+7-LTS"): {taken: 1},
		new("21.0.1+12"):     {missed: []string{miss}},
		nil:                  {unchecked: []string{"the JDK"}},
	} {
		got := Candidate{jdk: &jdk{version: "21.0.10"}}.effectOn(&result.Run{JDK: version}, &result.Run{})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// Of the three arguments, one takes effect, one misses and one cannot be checked.
func TestAJDKsEffectIsAddedToThatOfTheFlags(t *testing.T) {
	const flagMiss = "the JVM ran with A=1"
	const jdkMiss = "the JVM was 17 and not 21; a script must find java by JAVA_HOME or PATH"
	c := given("-XX:ParallelGCThreads=2 -XX:A=2 -Da")
	c.jdk = &jdk{version: "21"}
	for version, want := range map[string]effect{
		"21": {taken: 2, missed: []string{flagMiss}, unchecked: []string{"-Da"}},
		"17": {taken: 1, missed: []string{flagMiss, jdkMiss}, unchecked: []string{"-Da"}},
	} {
		run := ranWith(21, "A=1")
		run.JDK = &version
		if got := c.effectOn(run, run); !reflect.DeepEqual(got, want) {
			t.Errorf("on JDK %s: got %+v, want %+v", version, got, want)
		}
	}
}

func TestAFlagAndAJDKAreUncheckedIfTheRunRecordsNeither(t *testing.T) {
	c := given("-Xmn1g")
	c.jdk = &jdk{version: "21.0.10"}
	got := c.effectOn(&result.Run{}, ranWith(21, ""))
	if !reflect.DeepEqual(got, effect{unchecked: []string{"-Xmn1g", "the JDK"}}) {
		t.Errorf("%+v", got)
	}
}

func TestEveryFlagThatACandidateSetsIsRecordedAlsoByItsNewName(t *testing.T) {
	got := flagsToRecord(
		given("-Xmn1g -Da -XX:+UnlockDiagnosticVMOptions -XX:-A"), given("-XX:InitiatingHeapOccupancyPercent=30"))
	if !slices.Equal(got, []string{"NewSize", "MaxNewSize", "A", "InitiatingHeapOccupancyPercent", "G1IHOP"}) {
		t.Errorf("%q", got)
	}
}

// The JVM ran with 2 refinement threads. Its flags cannot show whether a system property changed anything.
func TestACandidateChangedNothingOnlyIfEveryArgumentMissed(t *testing.T) {
	run := ranWith(21, "")
	for options, want := range map[string]bool{
		"-XX:G1ConcRefinementThreads=3":                         true,
		"-XX:G1ConcRefinementThreads=3 -Dx=1":                   false,
		"-XX:+UnlockDiagnosticVMOptions":                        false,
		"-XX:G1ConcRefinementThreads=3 -XX:ParallelGCThreads=2": false,
	} {
		if got := given(options).effectOn(run, run).isNone(); got != want {
			t.Errorf("%s: got %v, want %v", options, got, want)
		}
	}
}

// inBytes writes a flag for [ranWith] from its size in megabytes.
func inBytes(name string, megabytes float64) string {
	return fmt.Sprintf("%s=%.0f ", name, megabytes*(1<<20))
}

func TestASizeTookEffectIfTheJVMOnlyRoundedIt(t *testing.T) {
	for _, c := range []struct {
		flag                                 string
		wantedMB, actualMB, baseMB, regionMB float64
		want                                 bool
	}{
		// A size may be off by a tenth.
		{"NewSize", 100, 110, 1, 1, true},
		{"NewSize", 100, 111, 1, 1, false},
		{"NewSize", 100, 90, 1, 1, true},
		{"NewSize", 100, 89, 1, 1, false},
		{"NewSize", 1, 1.0625, 1.0625, 1, true},
		{"NewSize", 0.96875, 1, 1, 1, false},
		// It may be off by less than a region, if it has moved the right way.
		{"NewSize", 33, 64, 1, 32, true},
		{"NewSize", 32, 64, 1, 32, false},
		{"NewSize", 80, 32, 1, 32, false},
		{"NewSize", 50, 64, 64, 32, false},
		{"NewSize", 50, 64, 60, 32, false},
		{"NewSize", 50, 64, 50, 32, false},
		{"NewSize", 50, 32, 96, 32, true},
		{"NewSize", 0.75, 1, 0.5, 1, true},
		{"NewSize", 0.75, 0.96875, 0.5, 1, false},
		// The young generation may be as large as the initial heap of 1,024 MB. Only its upper bound may be larger.
		{"NewSize", 1024, 1024, 1, 1, true},
		{"NewSize", 1025, 1024, 1, 1, false},
		{"MaxNewSize", 1025, 1025, 1, 1, true},
		// A region may be off by less than a factor of two.
		{"G1HeapRegionSize", 7, 4, 4, 4, true},
		{"G1HeapRegionSize", 8, 4, 4, 4, false},
		{"G1HeapRegionSize", 5, 8, 8, 8, true},
		{"G1HeapRegionSize", 4, 8, 8, 8, false},
	} {
		region := inBytes("G1HeapRegionSize", c.regionMB)
		run, base := ranWith(21, region+inBytes(c.flag, c.actualMB)), ranWith(21, region+inBytes(c.flag, c.baseMB))
		got := given("-XX:"+inBytes(c.flag, c.wantedMB)).effectOn(run, base)
		if got.isNone() == c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestANumberThatIsNoSizeInBytesMustBeExact(t *testing.T) {
	for _, c := range []struct{ name, wanted, actual, base string }{
		{"G1UpdateBufferSize", "250", "256", "128"},
		{"SomeCount", "2000000", "2000001", "2000001"},
		{"SomeCount", "2000000", "2000001", "unknown"},
	} {
		run, base := ranWith(21, c.name+"="+c.actual), ranWith(21, c.name+"="+c.base)
		if got := given("-XX:"+c.name+"="+c.wanted).effectOn(run, base); !got.isNone() {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestAYoungSizeIsRemarkedOnIfTheUserSetBothBoundsOverATenthApart(t *testing.T) {
	for _, c := range []struct {
		mostMB    float64
		setByUser string
		remarks   int
	}{{11.1, "NewSize,MaxNewSize", 1}, {11, "NewSize,MaxNewSize", 0}, {11.1, "NewSize", 0}, {11.1, "MaxNewSize", 0}} {
		least, most := inBytes("NewSize", 10), inBytes("MaxNewSize", c.mostMB)
		run := ranWith(21, least+most+"SetByUser="+c.setByUser)
		for _, args := range []string{"-XX:" + least, "-XX:" + most, "-XX:" + least + "-XX:" + most} {
			if got := given(args).effectOn(run, run); len(got.remarks) != c.remarks {
				t.Errorf("%s with %+v: %v", args, c, got)
			}
		}
	}
}
