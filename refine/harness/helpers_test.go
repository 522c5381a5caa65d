package harness

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestAProgramIsNamedWithoutItsPlaceOrArguments(t *testing.T) {
	for command, want := range map[string]string{
		"":                                       "",
		"com.example.Main --password x /a/b.jar": "com.example.Main",
		"target/benchmarks.jar -f 1":             "benchmarks.jar",
		"/opt/My App/app.jar a.jar":              "app.jar",
		`C:\Program Files\App\app.jar -v`:        "app.jar",
		"jdk.compiler/com.sun.tools.javac.Main":  "com.sun.tools.javac.Main",
	} {
		wantEqual(t, command, ProgramOf(command), want)
	}
}

func TestRolesDependOnTheCommandsOtherJVMs(t *testing.T) {
	const (
		application = result.NoHelper
		launcher    = result.HelperLauncher
		buildTool   = result.HelperBuildTool
		probe       = result.HelperProbe

		maven    = "org.codehaus.plexus.classworlds.launcher.Launcher"
		jmhProbe = "org.openjdk.jmh.runner.PrintPropertiesMain"
		jmhFork  = "org.openjdk.jmh.runner.ForkedMain"
	)
	for name, c := range map[string]struct {
		programs []string
		want     []result.HelperRole
	}{
		"spark-submit": {
			[]string{"org.apache.spark.launcher.Main", "org.apache.spark.deploy.SparkSubmit"},
			[]result.HelperRole{launcher, application},
		},
		"JMH from a jar": {
			[]string{"benchmarks.jar", jmhProbe, "", jmhFork, jmhFork},
			[]result.HelperRole{launcher, probe, launcher, application, application},
		},
		"JMH without forks": {[]string{"org.openjdk.jmh.Main", jmhProbe}, []result.HelperRole{application, probe}},
		"mvn test":          {[]string{maven, "surefirebooter1.jar"}, []result.HelperRole{buildTool, application}},
		"mvn exec:java":     {[]string{maven, ""}, []result.HelperRole{application, application}},
		"gradle run": {
			[]string{"gradle-wrapper.jar", "org.gradle.launcher.daemon.bootstrap.GradleDaemon", "com.example.Main"},
			[]result.HelperRole{buildTool, buildTool, application},
		},
		"javac, then java Main.java": {
			[]string{"com.sun.tools.javac.Main", "com.sun.tools.javac.launcher.SourceLauncher"},
			[]result.HelperRole{buildTool, application},
		},
	} {
		wantEqual(t, name, Roles(c.programs), c.want)
	}
}

func TestADaemonIsUnseenIfOnlyItsClientRan(t *testing.T) {
	const client, daemon = "gradle-wrapper.jar", "org.gradle.launcher.daemon.bootstrap.GradleDaemon"
	if !HasUnseenDaemon([]string{client}) || HasUnseenDaemon([]string{client, daemon}) || HasUnseenDaemon(nil) {
		t.Error("only a client without its daemon leaves the daemon unseen")
	}
}

// jtregResult makes the result of one test. In layout, "h" is a helper that was left out and "t" is a run.
func jtregResult(layout string) *result.Result {
	in := result.Input{Path: "A.jtr", Name: "A.jtr", RefinementLines: 1, Helpers: []result.LeftOutHelper{}}
	res := &result.Result{}
	for _, kind := range layout {
		if kind == 'h' {
			in.Helpers = append(in.Helpers, result.LeftOutHelper{Role: result.HelperProbe, RunsBefore: len(res.Runs)})
			continue
		}
		test := &result.Test{Harness: result.HarnessJtreg, Name: "A.java"}
		res.Runs = append(res.Runs, &result.Run{Number: len(res.Runs) + 1, Sources: []string{in.Path}, Test: test})
	}
	if len(res.Runs) == 0 {
		in.RefinementLines = 0
		in.NoRun = &result.Reason{Code: result.ReasonOtherCollector}
	}
	res.Inputs = []result.Input{in}
	return res
}

func TestAnOldResultLosesItsHelpers(t *testing.T) {
	for name, c := range map[string]struct {
		savedRuns int
		now       string
		want      []int
	}{
		"the same actions":         {5, "hhtht", []int{3, 5}},
		"compiled only then":       {3, "ht", []int{3}},
		"compiled only now":        {2, "hht", []int{2}},
		"no G1 JVM of its own":     {2, "hh", nil},
		"no logging now, so stays": {2, "", []int{1, 2}},
	} {
		saved := jtregResult(strings.Repeat("t", c.savedRuns))
		saved.Inputs[0].Helpers = nil
		DropUnmarkedHelpers(saved, jtregResult(c.now))
		var kept []int
		for _, run := range saved.Runs {
			kept = append(kept, run.Number)
		}
		wantEqual(t, name, kept, c.want)
	}
}

func TestAResultThatKnowsOfHelpersIsLeftAlone(t *testing.T) {
	saved := jtregResult("htt")
	DropUnmarkedHelpers(saved, jtregResult("hht"))
	wantEqual(t, "runs", len(saved.Runs), 2)
}
