package attach

import (
	"errors"
	"runtime"
	"testing"
)

func TestWithoutCountersOnlyOptionsInSightAllowASignal(t *testing.T) {
	for options, want := range map[string]error{
		"java -XX:+PerfDisableSharedMem App":                                              nil,
		"java -XX:-UsePerfData App":                                                       nil,
		"java -XX:+PerfDisableSharedMem -XX:+DisableAttachMechanism App":                  errDisabled,
		`java '-XX:+Disable'"AttachMechanism" -XX:-UsePerfData App`:                       errDisabled,
		"java -XX:+PerfDisableSharedMem -XX:Flags=.hotspotrc +DisableAttachMechanism App": errDisabled,
		"java App": errMayBeDisabled,
	} {
		if got := checkOptions(splitOptions(options), false); !errors.Is(got, want) {
			t.Errorf("%s: %v, want %v", options, got, want)
		}
	}
	if err := checkOptions([]string{"java", "App"}, true); err != nil {
		t.Error("counters that were cleaned away:", err)
	}
}

func TestJcmdIsAimedOnlyAtAJVMThatItCannotHarm(t *testing.T) {
	const takesAttach = "\nsun.rt.jvmCapabilities=\"1100\"\n"
	for counters, isSafe := range map[string]bool{
		`java.rt.vmArgs="-Xmx1g"` + takesAttach:                 true,
		`java.rt.vmArgs="-Xrs -Xmx1g"` + takesAttach:            runtime.GOOS == "windows",
		`java.rt.vmFlags="+ReduceSignalUsage"` + takesAttach:    runtime.GOOS == "windows",
		`sun.rt.jvmCapabilities="0100"`:                         false,
		"sun.jvmstat.monitor.MonitorException: 4711 not found.": false,
	} {
		if err := checkCounters(counters); (err == nil) != isSafe {
			t.Errorf("%s: %v", counters, err)
		}
	}
}
