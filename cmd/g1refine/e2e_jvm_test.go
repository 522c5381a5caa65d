//go:build e2e

package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

func sh(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, output)
	}
	return string(output)
}

// testJVM is a java launcher that can run Churn.
type testJVM struct {
	java, classes string
	release       int
}

// churn returns a command that keeps the workers busy on every JDK. Its budget for pending cards is small, because
// with the default a fast machine leaves the workers nothing to refine.
func (j testJVM) churn(seconds string, flags ...string) []string {
	fixed := []string{
		j.java,
		"-XX:+UseG1GC",
		"-Xms600m",
		"-Xmx600m",
		"-XX:G1RSetUpdatingPauseTimePercent=1",
		"-cp",
		j.classes,
	}
	return slices.Concat(fixed, flags, []string{"Churn", seconds, "1", "0.3"})
}

// onEachJVM runs a test in an empty directory for each launcher in G1REFINE_JAVAS.
func onEachJVM(t *testing.T, test func(*testing.T, testJVM)) {
	classes := t.TempDir()
	sh(t, "javac", "--release", "9", "-d", classes, testdata("workload/Churn.java"))
	for java := range strings.FieldsSeq(cmp.Or(os.Getenv("G1REFINE_JAVAS"), "java")) {
		release := regexp.MustCompile(`version "(\d+)`).FindStringSubmatch(sh(t, java, "-version"))[1]
		j := testJVM{java: java, classes: classes}
		j.release, _ = strconv.Atoi(release)
		t.Run("JDK "+release, func(t *testing.T) {
			t.Chdir(t.TempDir())
			test(t, j)
		})
	}
}

func runIn(t *testing.T, paths ...string) *result.Run {
	t.Helper()
	res := load(t, g1refine(t, append([]string{"--format", "json"}, paths...)...).want(t, 0).stdout)
	if len(res.Runs) != 1 || len(res.Warnings) > 0 || *res.Runs[0].Total.RefinedCards == 0 {
		t.Fatalf("%v: %d runs, %v", paths, len(res.Runs), res.Warnings)
	}
	return res.Runs[0]
}

func TestE2ERecordACommand(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Setenv("JDK_JAVA_OPTIONS", "-Xlog:gc:file=mine.log")
		must(t, os.Mkdir("it's a dir", 0o700))
		churn := strings.Join(j.churn("1.5"), " ")
		o := g1refine(
			t,
			"record",
			"-o",
			"it's a dir/my gc.log",
			"--",
			"sh",
			"-c",
			churn+"; "+churn+"; exit 5",
		).want(t, 5)
		if strings.Count(o.stdout, "allocated") != 2 || strings.Count(o.stderr, "Cost of card processing") != 2 ||
			!strings.Contains(read(t, "mine.log"), "Pause") {
			t.Errorf("%+v", o)
		}
		logs := filesIn(t, "it's a dir/*")
		if len(logs) != 2 || logs[1] != "it's a dir/my gc.log" {
			t.Fatal(logs)
		}
		for _, log := range logs {
			runIn(t, log)
		}
	})
}

func TestE2ERecordPassesOnASignal(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		signals := make(chan os.Signal, 1)
		go func() {
			waitForText(t.Context(), "gc.log", "GC(12)")
			signals <- syscall.SIGTERM
		}()
		stderr, err := os.Create("stderr")
		must(t, err)
		status := run(
			t.Context(),
			append([]string{"record", "-o", "gc.log", "--"}, j.churn("120")...),
			environment{nil, stderr, stderr, signals},
		)
		if status != 143 || !strings.Contains(read(t, "stderr"), "Cost of card processing") {
			t.Error(status, read(t, "stderr"))
		}
	})
}

// waitForText gives up when ctx is done, or after a minute.
func waitForText(ctx context.Context, path, text string) bool {
	for tries := 0; tries < 1200 && ctx.Err() == nil; tries++ {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			return true
		}
		time.Sleep(50 * time.Millisecond)
	}
	return false
}

func awaitText(t *testing.T, path, text string) {
	t.Helper()
	if !waitForText(t.Context(), path, text) {
		t.Fatalf("no %q in %s", text, path)
	}
}

func TestE2EWatchEqualsSummaryThroughRotation(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		w := startWatching(t, "gc.log")
		// The second output has the same lines, unrotated. Clocks are read once for both.
		logging := "-Xlog:" + refine.LogSelectors + ":file=%s:uptimenanos,level,tags:%s"
		command := j.churn(
			"4",
			fmt.Sprintf(logging, "gc.log", "filesize=8k,filecount=40"),
			fmt.Sprintf(logging, "whole.txt", "filecount=0"),
		)
		sh(t, command[0], command[1:]...)
		w.await(t, "g1refine_refined_cards_total")
		res, recorded := w.stop(t)
		whole := runIn(t, "whole.txt")
		if rotated := filesIn(
			t,
			"gc.log.*",
		); len(rotated) < 3 || len(res.Runs) != 1 || len(res.Warnings) > 0 ||
			recorded != *whole.Total.RefinedCards {
			t.Fatalf(
				"%d rotations, %d runs, %d cards recorded, %v",
				len(rotated),
				len(res.Runs),
				recorded,
				res.Warnings,
			)
		}
		if got := res.Runs[0]; *got.Total.RefinedCards != *whole.Total.RefinedCards ||
			got.Pauses.TotalMs != whole.Pauses.TotalMs {
			t.Errorf("%d cards, want %d", *got.Total.RefinedCards, *whole.Total.RefinedCards)
		}
		if len(filesIn(t, "gc.log.*")) < 40 { // the ring did not go round, so the files hold just what was watched
			wantSameTotals(t, res.Runs[0], runIn(t, "gc.log*"))
		}
	})
}

// Every remedy that any log gives for a JVM's design is tried on that JVM.
func TestE2ESuggestedFlagsAreAccepted(t *testing.T) {
	var runs []*result.Run
	for _, name := range slices.Concat(filesIn(t, testdata("releases/*")), filesIn(t, testdata("scenarios/*"))) {
		var headless strings.Builder // without its version, advice is for every release that the wording allows
		for lines := bufio.NewScanner(strings.NewReader(read(t, name))); lines.Scan(); {
			if !strings.Contains(lines.Text(), "Version: ") {
				headless.WriteString(lines.Text() + "\n")
			}
		}
		runs = append(
			runs,
			load(
				t,
				g1refineWith(t, strings.NewReader(headless.String()), "--cpus", "2", "--format", "json").stdout,
			).Runs...)
	}
	onEachJVM(t, func(t *testing.T, j testJVM) {
		tried := map[string]bool{}
		for _, r := range runs {
			if j.release < r.Releases.First || r.Releases.Last != nil && j.release > *r.Releases.Last {
				continue
			}
			for _, f := range r.Findings {
				for _, remedy := range f.Remedies {
					if key := strings.Join(remedy.Flags, " "); key != "" && !tried[key] {
						tried[key] = true
						if output := sh(
							t,
							j.java,
							slices.Concat(
								[]string{"-XX:+UseG1GC", "-Xmx1g"},
								remedy.Flags,
								[]string{"-version"},
							)...); strings.Contains(
							output,
							"warning",
						) {
							t.Errorf("%s: %s", key, output)
						}
					}
				}
			}
		}
		if len(tried) == 0 {
			t.Error("no flag was tried")
		}
	})
}

// On a small machine most of 32 GC threads find no work. That must not hide what cards cost. The load dirties so many
// cards for so small a young generation that they take several times the threshold, however busy the machine is.
func TestE2ETheVerdictDoesNotDependOnTheGCThreads(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for _, threads := range []string{"2", "32"} {
			log := "threads-" + threads + ".log"
			sh(t, j.java, "-XX:+UseG1GC", "-Xms600m", "-Xmx600m", "-Xmn30m",
				"-XX:ParallelGCThreads="+threads, "-XX:-UseDynamicNumberOfGCThreads",
				"-Xlog:"+refine.LogSelectors+":file="+log+":"+refine.LogDecorators,
				"-cp", j.classes, "Churn", "3", "1", "1")
			run := load(t, g1refine(t, "--format", "json", log).want(t, 0).stdout).Runs[0]
			isOverInPauses := slices.ContainsFunc(run.Periods, func(p result.Period) bool {
				return slices.Contains(p.OverThreshold, result.ThresholdPauseTime)
			})
			t.Logf("%s threads: cards take %v of pause time, and %v of the run",
				threads, *run.Cost.PauseShare, *run.Cost.StoppedShare)
			if run.Verdict != result.VerdictAttention || !isOverInPauses {
				t.Errorf("with %s GC threads: %s", threads, run.VerdictText)
			}
		}
	})
}
