//go:build e2e

package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// storingTest is a jtreg test that makes G1 refine, by storing new objects into an old array. It does a fixed
// amount of work, so that it logs enough on a busy machine too.
const storingTest = `/* @test
 * @run main NAME
 */
public class NAME {
    public static void main(String[] args) {
        Object[] slots = new Object[1 << 20];
        System.gc();
        java.util.Random random = new java.util.Random(1);
        for (int i = 0; i < 1_000_000; i++) {
            slots[random.nextInt(slots.length)] = new byte[64];
        }
    }
}
`

func TestE2EJtregWithTheManualsCommand(t *testing.T) {
	javac, err := exec.LookPath("javac")
	must(t, err)
	javac, err = filepath.EvalSymlinks(javac)
	must(t, err)
	t.Setenv("JAVA_HOME", filepath.Dir(filepath.Dir(javac)))

	for _, mode := range []string{"-othervm", "-agentvm"} {
		t.Run(mode, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, "test/TEST.ROOT", "")
			for _, name := range []string{"First", "Second"} {
				write(t, "test/"+name+".java", strings.ReplaceAll(storingTest, "NAME", name))
			}
			// The manual says to ask for G1 on a small machine, and a CI server may be one.
			jtreg := strings.Replace(manualsCommand(t, "jtreg "), "-othervm", mode+" -vmoption:-XX:+UseG1GC", 1)
			sh(t, "sh", "-c", jtreg)

			g1refine(t, "batch", "-o", "out", "JTwork").want(t, exitDone, "2 runs", "helper JVMs")
			wantTwoWholeTests(t, load(t, read(t, "out/summary.json")))
			if pages := filesIn(t, "out/runs/*.html"); len(pages) != 2 {
				t.Errorf("pages: %v", pages)
			}
			o := g1refine(t, "check", "--baseline", "out/summary.json", "JTwork", "JTreport").want(t, exitDone)
			if strings.Contains(o.stderr, "no refinement lines") {
				t.Errorf("a warning about jtreg's files:\n%s", o.stderr)
			}
			g1refine(t, "check", "--max-backlog", "0", "JTwork").want(t, exitCheckFailed, "First.java", "Second.java")
		})
	}
}

func wantTwoWholeTests(t *testing.T, res *result.Result) {
	t.Helper()
	var names []string
	for _, run := range res.Runs {
		names = append(names, run.Title())
		// Only the tests call System.gc(), so javac has no such pause.
		hasFullGC := run.Pauses != nil &&
			slices.ContainsFunc(run.Pauses.ByKind, func(p result.PausesOfKind) bool { return p.Kind == "full" })
		if !hasFullGC || run.JDK == nil || run.Config.CPUs == nil || *run.Test.Status != result.StatusPassed {
			t.Errorf("%s lacks its own pause, its header or its status", run.Title())
		}
	}
	wasCut := slices.ContainsFunc(res.Warnings, func(w result.Warning) bool { return w.Code == result.WarningGap })
	if !slices.Equal(names, []string{"First.java", "Second.java"}) || wasCut {
		t.Errorf("runs: %q; warnings: %v", names, res.Warnings)
	}
}

// Debian has no JMH. So this test does what JMH does with the manual's -jvmArgsAppend: it gives the value to a JVM,
// and copies that JVM's standard output below a fork's heading. The files in testdata/harness are from JMH itself.
func TestE2EAForkLogsToJMHsOutputWithTheManualsOption(t *testing.T) {
	option := regexp.MustCompile(`-jvmArgsAppend '(.*?)'`).FindStringSubmatch(manualsCommand(t, "java -jar"))[1]
	onEachJVM(t, func(t *testing.T, j testJVM) {
		command := j.churn("0.5", option)
		output := sh(t, command[0], command[1:]...)
		if stray := filesIn(t, "*"); len(stray) > 0 {
			t.Errorf("the JVM logged to %v", stray)
		}
		write(t, "jmh.txt", "# JMH version: 1.37\n# Benchmark: demo.Churn.run\n# Fork: 1 of 1\n"+output)
		runs := load(t, g1refine(t, "--format", "json", "jmh.txt").want(t, exitDone).stdout).Runs
		if len(runs) != 1 || runs[0].Title() != "demo.Churn.run fork 1" {
			t.Errorf("%d runs", len(runs))
		}
	})
}
