package jvmflags

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/result"
)

// withFlags returns a run of one JDK release whose recorded flags are given as name=value.
// The flags that the user set are listed in the same way, as in SetByUser=A,B.
func withFlags(release int, flags string) *result.Run {
	stored := map[string]string{}
	for flag := range strings.FieldsSeq(flags) {
		name, value, _ := strings.Cut(flag, "=")
		stored[name] = value
	}
	run := &result.Run{Releases: result.Releases{First: release, Last: &release}}
	run.Config.SetStoredFlags(stored)
	return run
}

// The names are spelled out as HotSpot has them, so that a misspelled constant fails too.
func TestEachFlagHasItsReleasesItsDefaultAndItsKind(t *testing.T) {
	// The releases that are tried are JDK 9 to 30.
	type facts struct {
		First, Last int
		Default     float64
		SizesHeap   bool
		RenamedTo   Name
	}
	sizesHeap := facts{First: 9, Last: 30, SizesHeap: true}
	untilJDK19 := facts{First: 9, Last: 19}
	for name, want := range map[Name]facts{
		"InitialHeapSize": sizesHeap, "MinHeapSize": sizesHeap, "MaxHeapSize": sizesHeap,
		"InitialRAMPercentage": sizesHeap, "MaxRAMPercentage": sizesHeap, "G1HeapRegionSize": sizesHeap,
		"NewSize": sizesHeap, "MaxNewSize": sizesHeap, "NewRatio": sizesHeap,
		"G1NewSizePercent": sizesHeap, "G1MaxNewSizePercent": sizesHeap,

		"MaxGCPauseMillis":                      {First: 9, Last: 30, Default: 200},
		"MaxTenuringThreshold":                  {First: 9, Last: 30, Default: 15},
		"ParallelGCThreads":                     {First: 9, Last: 30},
		"GCCardSizeInBytes":                     {First: 18, Last: 30, Default: 512},
		"G1RSetRegionEntries":                   {First: 9, Last: 17},
		"InitiatingHeapOccupancyPercent":        {First: 9, Last: 30, RenamedTo: "G1IHOP"},
		"G1UseConcRefinement":                   {First: 20, Last: 30},
		"G1RSetUpdatingPauseTimePercent":        {First: 9, Last: 30, Default: 10},
		"G1UpdateBufferSize":                    {First: 9, Last: 25, Default: 256},
		"G1UseAdaptiveConcRefinement":           untilJDK19,
		"G1ConcRefinementGreenZone":             untilJDK19,
		"G1ConcRefinementYellowZone":            untilJDK19,
		"G1ConcRefinementRedZone":               untilJDK19,
		"G1ConcRefinementThresholdStep":         untilJDK19,
		"G1ConcRefinementServiceIntervalMillis": untilJDK19,
		"G1ConcRSLogCacheSize":                  {First: 9, Last: 20, Default: 10},
		"G1ConcRSHotCardLimit":                  {First: 9, Last: 20},
	} {
		got := facts{Default: Flags{}.NumberOrDefault(name), SizesHeap: name.SizesHeap(), RenamedTo: name.RenamedTo()}
		for release := 9; release <= 30; release++ {
			if !Of(withFlags(release, "")).Exists(name) {
				continue
			}
			if got.First == 0 {
				got.First = release
			}
			got.Last = release
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		lastRelease := 0
		if want.Last < 30 {
			lastRelease = want.Last
		}
		if name.LastRelease() != lastRelease || name.IsRetired() != (lastRelease > 0) {
			t.Errorf("%s has the last release %d, and IsRetired is %v", name, name.LastRelease(), name.IsRetired())
		}
	}
}

func TestAFlagExistsOnlyIfEveryPossibleReleaseHasIt(t *testing.T) {
	for _, c := range []struct {
		name     Name
		releases result.Releases
		want     bool
	}{
		{GCCardSizeInBytes, result.Releases{First: 17, Last: new(19)}, false},
		{GCCardSizeInBytes, result.Releases{First: 18}, true},
		{G1ConcRefinementRedZone, result.Releases{First: 17, Last: new(20)}, false},
		{G1ConcRefinementRedZone, result.Releases{First: 17}, false},
		{MaxHeapSize, result.Releases{}, true},
	} {
		if got := Of(&result.Run{Releases: c.releases}).Exists(c.name); got != c.want {
			t.Errorf("%s from JDK %d: got %v", c.name, c.releases.First, got)
		}
	}
}

func TestOnlyANameThatEndsInSizeIsASize(t *testing.T) {
	for name, want := range map[Name]bool{MaxNewSize: true, G1NewSizePercent: false, NewRatio: false} {
		if got := name.IsSize(); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestFlagsAreRecordedIfThereIsAValueOrAListOfTheUsersFlags(t *testing.T) {
	for flags, want := range map[string]bool{"": false, "A=1": true, "SetByUser=": true} {
		if got := Of(withFlags(21, flags)).AreRecorded(); got != want {
			t.Errorf("%q: got %v", flags, got)
		}
	}
}

func TestARecordedValueIsReadAsTextAsANumberOrAsASwitch(t *testing.T) {
	type reading struct {
		Text                        string
		Number, OrDefault           float64
		IsRecorded, IsNumber, IsOff bool
	}
	for recorded, want := range map[string]reading{
		"Other=1":                {OrDefault: 200},
		"MaxGCPauseMillis=0":     {Text: "0", IsRecorded: true, IsNumber: true},
		"MaxGCPauseMillis=0.1":   {Text: "0.1", Number: 0.1, OrDefault: 0.1, IsRecorded: true, IsNumber: true},
		"MaxGCPauseMillis=NaN":   {Text: "NaN", OrDefault: 200, IsRecorded: true},
		"MaxGCPauseMillis=Inf":   {Text: "Inf", OrDefault: 200, IsRecorded: true},
		"MaxGCPauseMillis=-Inf":  {Text: "-Inf", OrDefault: 200, IsRecorded: true},
		"MaxGCPauseMillis=true":  {Text: "true", OrDefault: 200, IsRecorded: true},
		"MaxGCPauseMillis=false": {Text: "false", OrDefault: 200, IsRecorded: true, IsOff: true},
	} {
		flags := Of(withFlags(21, recorded))
		got := reading{OrDefault: flags.NumberOrDefault(MaxGCPauseMillis), IsOff: flags.IsOff(MaxGCPauseMillis)}
		got.Text, got.IsRecorded = flags.Text(MaxGCPauseMillis)
		got.Number, got.IsNumber = flags.Number(MaxGCPauseMillis)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", recorded, diff)
		}
	}
}

func TestAFlagIsOverriddenByAnotherThatTheUserSetAndTheJVMHeeds(t *testing.T) {
	for _, c := range []struct {
		name      Name
		setByUser string
		want      Name
	}{
		{InitialRAMPercentage, "MaxHeapSize,InitialHeapSize", InitialHeapSize},
		{MaxRAMPercentage, "InitialHeapSize,MaxHeapSize", MaxHeapSize},
		{MaxRAMPercentage, "InitialHeapSize", ""},
		{NewRatio, "NewSize", NewSize},
		{NewRatio, "MaxNewSize", MaxNewSize},
		{G1NewSizePercent, "NewSize", NewSize},
		{G1NewSizePercent, "NewRatio", NewRatio},
		{G1NewSizePercent, "NewRatio,MaxNewSize", ""},
		{G1MaxNewSizePercent, "MaxNewSize", MaxNewSize},
		{G1MaxNewSizePercent, "NewRatio", NewRatio},
		{G1MaxNewSizePercent, "NewRatio,NewSize", ""},
	} {
		if got := Of(withFlags(21, "SetByUser="+c.setByUser)).OverriddenBy(c.name); got != c.want {
			t.Errorf("%s beside %s: got %q, want %q", c.name, c.setByUser, got, c.want)
		}
	}
}

func TestAYoungSizeFromTheEnvironmentIsIgnoredUpTo25(t *testing.T) {
	for release, ignored := range map[int][]Name{25: {NewSize}, 26: nil} {
		run := withFlags(release, "SetByUser=NewSize,NewRatio")
		run.Releases.Last = nil
		run.Config.FlagOrigins = map[string]string{"NewSize": "environment", "NewRatio": "command line"}
		flags := Of(run)
		if !slices.Equal(flags.Ignored(), ignored) || flags.Origin(NewSize) != "environment" {
			t.Errorf("JDK %d ignores %v, and NewSize is from %q", release, flags.Ignored(), flags.Origin(NewSize))
		}
		isHeeded := ignored == nil
		if flags.IsSetByUser(NewSize) != isHeeded || (flags.OverriddenBy(NewRatio) == NewSize) != isHeeded {
			t.Errorf("on JDK %d, NewSize should be heeded: %v", release, isHeeded)
		}
	}
}

func TestSetByUserIsNoFlagButKeepsItsJSONMember(t *testing.T) {
	for _, stored := range []string{`"flags":{"A":"1","SetByUser":"A,B"}`, `"flags":{"SetByUser":""}`, `"flags":null`} {
		var config result.Config
		if err := json.Unmarshal([]byte("{"+stored+"}"), &config); err != nil {
			t.Fatal(err)
		}
		again, err := json.Marshal(config)
		if _, isFlag := config.Flags["SetByUser"]; err != nil || isFlag || !strings.Contains(string(again), stored) {
			t.Errorf("%s became %s with the flags %v: %v", stored, again, config.Flags, err)
		}
	}
}
