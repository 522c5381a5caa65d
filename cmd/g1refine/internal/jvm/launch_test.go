//go:build unix

package jvm

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/refine/recorded"
)

func runScript(t *testing.T, l Launch, script string) (status int, stdout string) {
	t.Helper()
	var out strings.Builder
	l.Command = []string{"sh", "-c", script}
	l.Log = filepath.Join(t.TempDir(), "gc.log")
	l.Stdout = &out
	outcome, err := l.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Status, strings.TrimSpace(out.String())
}

func TestFlagsFollowTheUsersOwn(t *testing.T) {
	t.Setenv("_JAVA_OPTIONS", "-Dreplaced")
	l := Launch{Env: []string{"_JAVA_OPTIONS=-Dmine"}, Flags: []string{"-XX:NewSize=9m", "-Dname=it's"}}
	_, out := runScript(t, l, `echo "$_JAVA_OPTIONS"; echo "$JDK_JAVA_OPTIONS"`)
	last, first, _ := strings.Cut(out, "\n")
	if last != `-Dmine '-XX:NewSize=9m' '-Dname=it'"'"'s'` || !strings.HasSuffix(first, "'-XX:NewSize=9m'") {
		t.Error(out)
	}
}

func TestAnIsolatedCommandLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		limit  time.Duration
		script string
		status int
	}{
		"it ends":        {0, "sleep 600 & echo $!", 0},
		"it is asked to": {time.Second, "sleep 600 & echo $!; wait", 128 + 15},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			status, out := runScript(t, Launch{Isolate: true, Limit: c.limit}, c.script)
			pid, err := strconv.Atoi(out)
			if err != nil || status != c.status {
				t.Fatalf("status %d, output %q", status, out)
			}
			for tries := 0; proc.IsAlive(pid); tries++ { // a signal takes a moment
				time.Sleep(10 * time.Millisecond)
				if tries == 2000 {
					t.Fatal("the command's child is left")
				}
			}
		})
	}
}

// launched returns a JVM that ran javaCommand, and paused so often.
func launched(t *testing.T, set *recording.Set, javaCommand string, pauses int, uptime time.Duration) *launchedJVM {
	t.Helper()
	file := set.Add(1)
	if _, err := io.WriteString(file, strings.Repeat("[5ns] GC(0) Pause Young\n", pauses)); err != nil {
		t.Fatal(err)
	}
	return &launchedJVM{file: file, javaCommand: javaCommand, uptime: uptime}
}

func TestTheMainJVMIsTheFirstBusyApplication(t *testing.T) {
	type jvm struct {
		javaCommand     string
		pauses, seconds int
	}
	for _, c := range []struct {
		name string
		jvms []jvm
		want int
	}{
		{"a busy helper", []jvm{{"org.apache.spark.launcher.Main", 99, 9}, {"App", 1, 1}}, 1},
		{"JMH's own JVM", []jvm{{"mine.jar", 99, 9}, {"org.openjdk.jmh.runner.ForkedMain 1", 1, 1}}, 1},
		{"a tenth of the pauses", []jvm{{"A", 2, 1}, {"B", 20, 1}}, 0},
		{"under a tenth", []jvm{{"A", 2, 1}, {"B", 21, 1}, {"C", 22, 1}}, 1},
		{"no pauses at all", []jvm{{"", 0, 1}, {"B", 0, 3}, {"C", 0, 2}}, 1},
		{"nothing but a probe", []jvm{{"sun.tools.jps.Jps", 0, 1}}, 0},
	} {
		set, err := recording.New(filepath.Join(t.TempDir(), "gc.log"), false, 0)
		if err != nil {
			t.Fatal(err)
		}
		var r recorder
		for _, j := range c.jvms {
			r.jvms = append(r.jvms, launched(t, set, j.javaCommand, j.pauses, time.Duration(j.seconds)*time.Second))
		}
		main := r.mainJVM(r.roles())
		if got := slices.Index(r.jvms, main); got != c.want {
			t.Errorf("%s: got JVM %d, want %d", c.name, got, c.want)
		}
		if err := set.Finish(main.file, false); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhichCommandsMayRunJMH(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CLASSPATH", "")
	jarOf := func(entry string) string {
		var jar strings.Builder
		writer := zip.NewWriter(&jar)
		if _, err := writer.Create(entry); errors.Join(err, writer.Close()) != nil {
			t.Fatal(err)
		}
		return jar.String()
	}
	for name, content := range map[string]string{
		"perf.jar": jarOf(benchmarkList), "app.jar": jarOf("App.class"),
		"perf": "#!/bin/sh\njava -cp 'app.jar:perf.jar' Main\n", "serve": "#!/bin/sh\njava -jar app.jar\n",
		"options": "-jar perf.jar", "notes.txt": "about JMH",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]bool{
		"java -jar perf.jar": true, "java -jar app.jar": false,
		"./perf": true, "./serve": false,
		"java @options": true, "java App notes.txt": false,
		"sbt Jmh/run": true, "java -jar target/benchmarks.jar": true, "mvn test": false,
	} {
		if got := mayRunJMH(strings.Fields(command)); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func TestBesideFinishesBeforeTheCommandIsEnded(t *testing.T) {
	if !proc.CanSee() {
		t.Skip("without /proc, jcmd would be asked about the stand-in")
	}
	// The stand-in for a JVM only keeps its ring open.
	const standIn = `ring=${JDK_JAVA_OPTIONS#*file=\"}; exec 3>"${ring%%%p*}$$"
		echo "[5ns] Pause " >&3; exec sleep 600`
	ctx, timeIsUp := context.WithCancel(t.Context())
	wasAlive := false
	l := Launch{Command: []string{"sh", "-c", standIn}, Log: filepath.Join(t.TempDir(), "gc.log")}
	l.Beside = func(ctx context.Context, pid int) []recorded.Fact {
		timeIsUp()
		<-ctx.Done()
		time.Sleep(300 * time.Millisecond)
		wasAlive = proc.IsAlive(pid)
		return []recorded.Fact{recorded.CPUs(7)}
	}
	outcome, err := l.Run(ctx)
	log, _ := os.ReadFile(l.Log)
	if err != nil || !outcome.WasStopped || !wasAlive || !strings.HasSuffix(string(log), "cpus=7\n") {
		t.Errorf("%+v, %v; the JVM's being alive was %v, and the log is %q", outcome, err, wasAlive, log)
	}
}
