package tune

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestEffect(t *testing.T) {
	run := &result.Run{JDK: new("21.0.10+7-LTS"), Config: result.Config{Flags: map[string]string{
		"NewSize": "432013312", "G1UseConcRefinement": "true", "G1ConcRefinementThreads": "2", "MaxRAMPercentage": "50.000000",
		"NewRatio": "1", "G1MaxNewSizePercent": "30", "SetByUser": "G1MaxNewSizePercent,NewRatio,NewSize",
	}}}
	for options, want := range map[string]string{
		"-Xmn410m -XX:NewSize=410M": "{2 [] []}", // 412 MB, a whole number of regions
		"-XX:NewSize=1g":            "{0 [the JVM ran with NewSize=432013312] []}",
		"-XX:+UnlockDiagnosticVMOptions -XX:-G1UseConcRefinement": "{0 [the JVM ran with G1UseConcRefinement=true] []}",
		"-XX:G1ConcRefinementThreads=2 -XX:MaxRAMPercentage=50":   "{2 [] []}",
		"-XX:G1ConcRefinementThreads=3 -Dx=1":                     "{0 [the JVM ran with G1ConcRefinementThreads=2] [-Dx=1]}",
		"-XX:NewRatio=1 -XX:G1MaxNewSizePercent=30":               "{1 [the JVM ignores NewRatio, since NewSize is set too] []}",
		"-XX:G1ConcRefinementGreenZone=9":                         "{0 [this JVM has no flag G1ConcRefinementGreenZone] []}",
	} {
		if got := fmt.Sprint(Candidate{flags: strings.Fields(options)}.effectOn(run)); got != want {
			t.Errorf("%s: %s, want %s", options, got, want)
		}
	}
	for version, want := range map[string]int{"21.0.10": 1, "21.0.1": 0} {
		if got := (Candidate{jdk: &jdk{version: version}}).effectOn(run); got.taken != want || len(got.missed) != 1-want {
			t.Errorf("%s: %v", version, got)
		}
	}
}
