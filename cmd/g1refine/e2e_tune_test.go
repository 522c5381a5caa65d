//go:build e2e

package main

import (
	"slices"
	"strings"
	"testing"
)

// Without workers, the application's thread spends half of its time refining. The test gives no score,
// which a busy machine would blur: that time is in the log, and the cure takes nearly all of it away.
func TestE2ETuneCuresAPlantedFault(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		if j.release < 15 || j.release > 19 {
			t.Skip("the fault is planted on JDK 15 to 19, where the application takes over the workers' load and logs it")
		}
		command := j.churn("2", "-Xmn100m", "-XX:G1ConcRefinementThreads=0")
		o := g1refine(t, slices.Concat([]string{"tune", "-o", "out", "--from", "1s", "--"}, command)...).want(t, exitDone, "the diagnosis suggests")
		if keep := tuned(t).Keep; !strings.Contains(keep, "-XX:G1ConcRefinementThreads=") || strings.Contains(keep, "Threads=0") {
			t.Error(o.stdout)
		}
	})
}

func TestE2ETuneWinsOverAScriptsFlags(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		script := strings.Join(j.churn("300", "-XX:G1ConcRefinementThreads=1", "-XX:NewSize=30m"), " ") + " & wait"
		g1refine(t, "tune", "-o", "out", "--runs", "1", "--for", "3s", "--try=-XX:NoSuchFlag=1",
			"--try=-XX:G1ConcRefinementThreads=3 -XX:NewSize=200m", "--", "sh", "-c", script).want(t, exitDone, "Unrecognized VM option")
		c := tuned(t)
		if c.Sides[1].Failure == nil || c.Sides[2].Failure != nil || strings.Contains(strings.Join(c.Caveats, " "), "effect") {
			t.Errorf("%+v %v", c.Sides, c.Caveats)
		}
		// From JDK 15 the JVM logs the number itself.
		log := read(t, filesIn(t, "out/try-*NewSize*/1/gc.log")[0])
		if j.release >= 15 && !strings.Contains(log, "Concurrent Refinement Workers: 3") {
			t.Error("the script's flag won")
		}
	})
}
