package tune

import (
	"slices"
	"strings"
	"testing"
)

func programs(commands string) (all []program) {
	for command := range strings.SplitSeq(commands, ";") {
		all = append(all, parseProgram(command))
	}
	return all
}

func TestAJVMIsKnownByWhatItRuns(t *testing.T) {
	for _, c := range []struct {
		first string
		place int
		later string
		want  int
	}{
		{"Build;Work;Idle", 1, "Work;Idle", 0},
		{"App server;App client", 0, "App client;App server", 1},
		{"bench.jar;ForkedMain 4001;ForkedMain 4002", 2, "bench.jar;ForkedMain 5001;ForkedMain 5002", 2},
		{"/tmp/a b/app.jar x;Idle", 0, "Idle;/tmp/c d/app.jar y", 1},
		{";;", 1, ";", 0},
		{"Build;Work", 1, "Build", -1},
	} {
		if got := judgedAt(programs(c.first), c.place).placeIn(programs(c.later)); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}

func TestHeapFlagsAreKeptOffBuildTools(t *testing.T) {
	const gradle = "/opt/gradle/lib/gradle-gradle-cli-main-9.0.0.jar run;"
	const daemon = "org.gradle.launcher.daemon.bootstrap.GradleDaemon 9.0.0;"
	for _, c := range []struct{ commands, flags, want string }{
		{"Work", "", ""},
		{gradle + daemon + "Work", "", "-Xms1g -Xmn99m"},
		{gradle + "worker.org.gradle.process.internal.worker.GradleWorkerMain", "SetByUser=NewSize", "-Xms1g"},
	} {
		all := programs(c.commands)
		e := Experiment{base: []*trial{{receipt: receipt{Programs: all}, run: ranWith(21, c.flags)}}, judged: judgedAt(all, len(all)-1)}
		yielding := slices.DeleteFunc([]string{"-Xms1g", "-Xmn99m", "-XX:MaxTenuringThreshold=1"}, func(option string) bool { return !e.yields(option) })
		if got := strings.Join(yielding, " "); got != c.want {
			t.Errorf("%s: %q", c.commands, got)
		}
	}
	if !hasUnseenDaemon(programs(gradle+"Work")) || hasUnseenDaemon(programs(gradle+daemon+"Work")) {
		t.Error("wrong about the daemon")
	}
}
