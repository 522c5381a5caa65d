//go:build e2e && unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
)

// Without workers, the application's thread spends half of its time refining. The test gives no score,
// which a busy machine would blur: that time is in the log, and the cure takes nearly all of it away.
func TestE2ETuneFindsTheCureForAPlantedFault(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		if j.release < 15 || j.release > 19 {
			t.Skip(
				"the fault is planted on JDK 15 to 19, where the application takes over the workers' load and logs it",
			)
		}
		command := j.churn("1", "-Xmn100m", "-XX:G1ConcRefinementThreads=0")
		o := g1refine(
			t,
			slices.Concat(
				[]string{"tune", "-o", "out", "--max-time", "90s", "--"},
				command,
			)...).want(t, exitDone, "candidates for at most")
		c := tuned(t)
		isRefining := func(row compare.ComparedRow) bool { return row.ID == "mutator_time" }
		row := c.Metrics[slices.IndexFunc(c.Metrics, isRefining)]
		if !strings.Contains(c.Sides[1].Label, "G1ConcRefinementThreads=") || row.Values[1] == nil ||
			*row.Values[1].Change > -0.25 {
			t.Error(o.stdout)
		}
	})
}

// The first JVM runs only once, and pauses most. The last is an idle build tool,
// which would not start with the candidate's -Xms.
func TestE2ETuneJudgesTheWorkloadAmongOtherJVMs(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		const tool = "org.apache.tools.ant.Main"
		write(
			t,
			"Main.java",
			"package org.apache.tools.ant; public class Main { "+
				"public static void main(String[] a) throws Exception { Thread.sleep(1500); } }",
		)
		sh(t, "javac", "--release", "9", "-d", ".", "Main.java")
		script := fmt.Sprintf(
			"set -e; [ -e built ] || { %s; touch built; }; "+
				"%s -XX:+UseG1GC -Xmx1g -cp %s Churn 1 1 0.3; %[2]s -Xms64m -Xmx64m -cp . %[4]s",
			strings.Join(j.churn("2", "-Xmn8m"), " "),
			j.java,
			j.classes,
			tool,
		)
		g1refine(
			t,
			"tune",
			"-o",
			"out",
			"--runs",
			"1",
			"--try=-Xms800m -XX:NewSize=300m -XX:G1HeapRegionSize=3m -XX:InitiatingHeapOccupancyPercent=60",
			"--",
			"sh",
			"-c",
			script,
		).want(t, exitDone, "number 1, which runs Churn")
		if c := tuned(t); c.Sides[1].Failure != nil || strings.Contains(strings.Join(c.Caveats, " "), "effect") {
			t.Errorf("%+v %v", c.Sides, c.Caveats)
		}
	})
}

func TestE2ETuneWinsOverAScriptsFlags(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		script := strings.Join(j.churn("300", "-XX:G1ConcRefinementThreads=1", "-XX:NewSize=30m"), " ") + " & wait"
		g1refine(
			t,
			"tune",
			"-o",
			"out",
			"--runs",
			"1",
			"--for",
			"3s",
			"--try=-XX:NoSuchFlag=1",
			"--try=-XX:G1ConcRefinementThreads=3 -XX:NewSize=200m",
			"--",
			"sh",
			"-c",
			script,
		).want(t, exitDone, "Unrecognized VM option")
		c := tuned(t)
		if c.Sides[1].Failure == nil || c.Sides[2].Failure != nil ||
			strings.Contains(strings.Join(c.Caveats, " "), "effect") {
			t.Errorf("%+v %v", c.Sides, c.Caveats)
		}
		// From JDK 15 the JVM logs the number itself.
		log := read(t, filesIn(t, "out/try-*NewSize*/1/gc.log")[0])
		if j.release >= 15 && !strings.Contains(log, "Concurrent Refinement Workers: 3") {
			t.Error("the script's flag won")
		}
	})
}

// A launcher with a small heap prints the application's command line, as Spark's does. It would not start with the
// candidate's -Xms, and the application sets sizes of its own, which the candidate's must override.
func TestE2ETuneKeepsHeapFlagsOffALauncher(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		write(t, "Launcher.java", `public class Launcher {
			public static void main(String[] args) {
				System.err.println("the launcher got " +
					java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
				System.out.print(String.join(" ", args));
			}
		}`)
		sh(t, "javac", "--release", "9", "-d", ".", "Launcher.java")
		script := fmt.Sprintf("set -e; main=$(%[1]s -Xmx128m -cp . Launcher Churn 1 1 0.3); "+
			"exec %[1]s -XX:+UseG1GC -Xms64m -Xmx1g -Xmn24m -cp %[2]s $main", j.java, j.classes)
		g1refine(t, "tune", "-o", "out", "--runs", "1", "--try=-Xms680m -Xmn400m", "--", "sh", "-c", script).
			want(t, exitDone, "number 2, which runs Churn")
		if c := tuned(t); c.Sides[1].Failure != nil || strings.Contains(strings.Join(c.Caveats, " "), "effect") {
			t.Fatalf("%+v %v", c.Sides, c.Caveats)
		}
		got := linesWith(t, filesIn(t, "out/try-*/*/output.txt")[0], "the launcher got")
		if !strings.Contains(got, "-Xmx128m") || strings.Contains(got, "-Xms") || strings.Contains(got, "-Xmn") {
			t.Error(got)
		}
	})
}
