package refine_test

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

func TestAFileThatIsNoGCLogIsToldWhatItIs(t *testing.T) {
	const jvmWarning = "[0.002s][warning][cds] The shared archive file has a bad magic number.\n"
	application, dump := testLog(t, "faults/application.log"), testLog(t, "faults/thread-dump.txt")
	for text, want := range map[string]string{
		application:              "an application's own log",
		jvmWarning + application: "an application's own log",
		`{"level":"info","msg":"started"}` + "\n": "an application's own log",
		dump:               "a thread dump",
		application + dump: "a thread dump",
		"FLR\x00\x00\x02\x00\x01\x00\x00\x00\x00\x00\x03\x14\x42": "Flight Recorder",
		"JAVA PROFILE 1.0.2\x00\x00\x00\x00\x08":                  "a heap dump",
	} {
		reason := analyzeListing(t, strings.NewReader(text), refine.Options{}, "-").Inputs[0].Reason
		if reason.Code != "not-a-gc-log" || !strings.Contains(reason.Message, want) || !strings.Contains(reason.Message, "g1refine record --pid") {
			t.Errorf("%.40q: %+v", text, reason)
		}
	}
	withPauses := application + testLog(t, "awkward/selector-gc-star-jdk21.log") + dump
	if reason := analyzeText(t, withPauses).Inputs[0].Reason; reason.Code != "level-too-low" {
		t.Errorf("a GC log among other text: %+v", reason)
	}
}
