package jvm

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// These are answers of JDK 17, with fewer spaces. It was run with
// _JAVA_OPTIONS=-XX:MaxNewSize=99m and -Xms600m.
const (
	someFlags = `[Global flags]
    ccstr ErrorFile                                =                             {product} {default}
     uint G1ConcRefinementThreads                  = 2                           {product} {ergonomic}
    uintx G1RSetUpdatingPauseTimePercent           = 5                           {product} {config file}
   size_t InitialHeapSize                          = 629145600                   {product} {command line, ergonomic}
   size_t MaxNewSize                               = 104857600                   {product} {ergonomic}
   size_t NewSize                                  = 1363144                     {product} {default}
ccstrlist OnError                                  = echo {a} b                  {product} {environment}
     bool UseG1GC                                  = true                     {ARCH product} {ergonomic}
`
	commandLine = "VM Arguments:\njvm_args: -Xms600m -Dx=-XX:NewSize -XX:MaxNewSize=99m \njava_command: App -Xmn1g\n"
)

func TestFlagsAndWhoSetThem(t *testing.T) {
	f := facts{version: "17.0.18+8 (release)", release: 17, config: parseFlags(someFlags, commandLine)}
	addLockedFlags(f.config.Flags, 17)
	want := `Recorded by g1refine: version=17.0.18+8 (release)
Recorded by g1refine: SetByUser=G1RSetUpdatingPauseTimePercent,InitialHeapSize,OnError
Recorded by g1refine: ErrorFile=
Recorded by g1refine: G1ConcRefinementThreads=2
Recorded by g1refine: G1MaxNewSizePercent=60
Recorded by g1refine: G1NewSizePercent=5
Recorded by g1refine: G1RSetUpdatingPauseTimePercent=5
Recorded by g1refine: origin=G1RSetUpdatingPauseTimePercent:config file
Recorded by g1refine: InitialHeapSize=629145600
Recorded by g1refine: origin=InitialHeapSize:command line
Recorded by g1refine: MaxNewSize=104857600
Recorded by g1refine: origin=MaxNewSize:environment
Recorded by g1refine: NewSize=1363144
Recorded by g1refine: OnError=echo {a} b
Recorded by g1refine: origin=OnError:environment
Recorded by g1refine: UseG1GC=true
`
	if diff := cmp.Diff(want, string(f.lines())); diff != "" {
		t.Error(diff)
	}
}

func TestAFlagGivenBothWaysIsHeeded(t *testing.T) {
	const all = "size_t NewSize = 9437184 {product} {environment}\n"
	for arguments, ignored := range map[string]int{"-XX:NewSize=9m": 1, "-XX:NewSize=8m -XX:NewSize=9m": 0} {
		f := facts{release: 21, config: parseFlags(all, "jvm_args: "+arguments)}
		if len(f.ignoredFlags()) != ignored {
			t.Error(arguments, f.config.FlagOrigins)
		}
	}
}

func TestLockedFlagsAreNeverGuessed(t *testing.T) {
	unlocked := map[string]string{"G1UseConcRefinement": "false"}
	addLockedFlags(unlocked, 21)
	unknown := map[string]string{}
	addLockedFlags(unknown, 99)
	addLockedFlags(unknown, 0)
	if unlocked["G1UseConcRefinement"] != "false" || len(unknown) > 0 {
		t.Error(unlocked, unknown)
	}
}

func TestTheClockTakesTheLatestUptimeSeen(t *testing.T) {
	var c merger
	c.observeAnswer("Unknown diagnostic command")
	if _, ok := c.uptimeAt(time.Now()); ok {
		t.Error("a clock that has seen nothing tells the time")
	}
	for _, step := range []struct {
		observe func()
		hours   time.Duration
	}{
		{func() { c.observeAnswer("3600,001 s") }, 1},
		{func() { c.observe(2 * time.Hour) }, 2},
		{func() { c.observeAnswer("1.000 s") }, 2},
	} {
		step.observe()
		if uptime, _ := c.uptimeAt(time.Now()); uptime.Truncate(time.Hour) != step.hours*time.Hour {
			t.Errorf("the uptime is %s, want %d h", uptime, step.hours)
		}
	}
}

func FuzzParseFlags(f *testing.F) {
	f.Add(someFlags, commandLine)
	f.Fuzz(func(t *testing.T, all, commandLine string) {
		known := facts{config: parseFlags(all, commandLine)}
		origins := bytes.Count(known.lines(), []byte("\nRecorded by g1refine: origin="))
		if lines := bytes.Count(known.lines(), []byte("\n")) - origins; lines > len(known.config.Flags)+1 {
			t.Errorf("%d lines for %d flags", lines, len(known.config.Flags))
		}
	})
}
