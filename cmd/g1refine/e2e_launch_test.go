//go:build e2e && linux

package main

// This file tests record with commands that are more than a plain "java": scripts, launchers and JMH.

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/result"
)

// summarised is in every summary of a recording.
const summarised = "Cost of card processing"

func writeScript(t *testing.T, path, body string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
}

// compile compiles the main class of this name, given the body of its main method, into the directory "classes".
func compile(t *testing.T, name, body string) {
	t.Helper()
	dot := strings.LastIndexByte(name, '.')
	class := name[dot+1:]
	write(t, class+".java", fmt.Sprintf(
		"package %s; public class %s { public static void main(String[] args) throws Exception { %s } }",
		name[:dot], class, body))
	must(t, os.MkdirAll("classes", 0o700))
	sh(t, "javac", "--release", "9", "-d", "classes", class+".java")
}

func TestE2ERecordKeepsTheCommandsOwnLog(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		ownLog := strings.Join(j.churn("0.5", "-Xlog:gc:file=gc.log"), " ")
		for _, c := range []struct {
			name, script string
			force        bool
		}{
			{name: "a new file", script: "exec " + ownLog},
			{name: "an old file, with --force", script: "exec " + ownLog, force: true},
			{name: "after a first JVM has had the name", script: strings.Join(j.churn("0.5"), " ") + "; " + ownLog},
		} {
			t.Run(c.name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				args := []string{"record", "-q", "-o", "gc.log"}
				if c.force {
					write(t, "gc.log", "an earlier log\n")
					args = append(args, "--force")
				}
				said := g1refine(t, append(args, "--", "sh", "-c", c.script)...).want(t, 0).stderr
				if own := read(t, "gc.log"); !strings.Contains(own, "Pause Full") || strings.Contains(own, "g1refine") {
					t.Errorf("the JVM's own log is now %.300q", own)
				}
				where := regexp.MustCompile(`the recording is in (gc-\d+\.log)`).FindStringSubmatch(said)
				if where == nil {
					t.Fatal("nothing says where the recording is:", said)
				}
				if recording := read(t, where[1]); !strings.Contains(recording, "GC(0) Pause") {
					t.Errorf("the recording lacks its start: %.300q", recording)
				}
				if rotated := filesIn(t, "gc.log.*"); (len(rotated) > 0) != c.force {
					t.Error("the JVM's rotated files are", rotated)
				}
			})
		}
	})
}

func TestE2ERecordEndsTheJVMBehindAScript(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		writeScript(t, "run.sh", strings.Join(j.churn("300"), " ")+" & echo $! >pid; wait; echo the next step >next")
		g1refine(t, "record", "-o", "gc.log", "--for", "3s", "--", "./run.sh").want(t, 128+15)
		pid, err := strconv.Atoi(strings.TrimSpace(read(t, "pid")))
		must(t, err)
		if proc.IsAlive(pid) || filesIn(t, "next") != nil {
			t.Error("the JVM or the script went on")
		}
	})
}

func TestE2ERecordKillsAJVMThatSurvivesSIGTERM(t *testing.T) {
	t.Chdir(t.TempDir())
	compile(t, "demo.Stubborn", `
		Runtime.getRuntime().addShutdownHook(new Thread(() -> {
			while (true) java.util.concurrent.locks.LockSupport.park();
		}));
		System.gc();
		System.out.println("ready");
		Thread.sleep(300_000);`)
	writeScript(t, "run.sh", "java -XX:+UseG1GC -cp classes demo.Stubborn; true")
	o := g1refine(t, "record", "-o", "gc.log", "--for", "4s", "--", "./run.sh")
	if !strings.Contains(o.stdout, "ready") {
		t.Skip("the machine is so busy that the JVM had not started after 4 s")
	}
	o.want(t, 128+15, "waiting for java (pid ", "killing java (pid ")
	if !strings.Contains(read(t, "gc.log"), "Pause Full") {
		t.Error("the recording is lost")
	}
}

func TestE2ETheNamedFileIsTheApplicationsBehindALauncher(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		// The first has the name of Spark's launcher. The second is unknown, and lives long enough to take the name.
		compile(t, "org.apache.spark.launcher.Main", "System.gc(); Thread.sleep(1000);")
		compile(t, "demo.Starter", "Thread.sleep(2500);")
		launch := j.java + " -XX:+UseG1GC -cp classes "
		writeScript(t, "submit", launch+"org.apache.spark.launcher.Main; "+launch+"demo.Starter; "+
			"exec "+strings.Join(j.churn("1"), " "))
		g1refine(t, "record", "-o", "gc.log", "--", "./submit").want(t, 0, summarised, "helper JVMs")

		if facts := recordedFacts(t, "gc.log"); facts["MaxHeapSize"] != strconv.Itoa(600<<20) {
			t.Errorf("gc.log is not the application's: %v", facts)
		}
		var roles []string
		for _, path := range filesIn(t, "gc-*.log") {
			roles = append(roles, recordedFacts(t, path)["helper"])
		}
		if slices.Sort(roles); !slices.Equal(roles, []string{"", "launcher"}) {
			t.Errorf("the other logs have the roles %q", roles)
		}
	})
}

// TestE2EJMHsForksKeepTheirNamesAndScores uses a stand-in that starts JVMs and prints as JMH 1.37 does.
func TestE2EJMHsForksKeepTheirNamesAndScores(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		compile(t, "org.openjdk.jmh.runner.ForkedMain", `
			Class.forName("Churn").getMethod("main", String[].class)
				.invoke(null, (Object) new String[] {"0.5", "1", "0.3"});`)
		compile(t, "demo.Runner", `
			System.gc();
			System.out.println("# JMH version: 1.37\n# Benchmark mode: Throughput, ops/time");
			System.out.println("# Benchmark: demo.Stores.store\n# Parameters: (size = 100)\n");
			for (int fork = 1; fork <= 2; fork++) {
				System.out.println("# Fork: " + fork + " of 2");
				new ProcessBuilder(args).start().waitFor();
				System.out.println("Iteration   1: " + 100 * fork + ".000 ops/s\n");
			}`)
		write(t, "classes/META-INF/BenchmarkList", "")
		// With FORK the JVM needs no spawn helper, which does not work in every repackaged JDK.
		writeScript(t, "run.sh",
			j.java+` -XX:+UseG1GC -Djdk.lang.Process.launchMechanism=FORK -cp classes demo.Runner "$@"`)
		// The fork's command is in a file of its own, so that only the classes show that this is JMH.
		fork := []string{j.java, "-XX:+UseG1GC", "-cp", "classes:" + j.classes, "org.openjdk.jmh.runner.ForkedMain"}
		write(t, "fork", strings.Join(fork, " "))
		args := []string{"record", "--force", "-o", "gc.log", "--", "sh", "-c", "./run.sh $(cat fork)"}

		file, err := os.Create("printed")
		must(t, err)
		pipeEnd, pipe, err := os.Pipe()
		must(t, err)
		defer func() { _, _, _ = file.Close(), pipe.Close(), pipeEnd.Close() }()
		for name, stdout := range map[string]io.Writer{"a file": file, "a pipe": pipe} {
			var said strings.Builder
			if status := run(t.Context(), args, environment{nil, stdout, &said, nil}); status != 0 {
				t.Fatalf("to %s: the status is %d\n%s", name, status, said.String())
			}
			res := load(t, g1refine(t, "--format", "json", "gc.log", "gc-*.log").want(t, 0).stdout)
			if len(res.Runs) != 2 {
				t.Fatalf("to %s: %d runs\n%s", name, len(res.Runs), said.String())
			}
			for i, run := range res.Runs {
				wantFork(t, run.Test, i+1)
			}
		}
	})
}

func wantFork(t *testing.T, test *result.Test, fork int) {
	t.Helper()
	if test == nil || test.Label() != "demo.Stores.store size=100" || *test.Fork != fork ||
		*test.Score != float64(100*fork) {
		t.Errorf("fork %d is %+v", fork, test)
	}
}

// nativeHost embeds the JVM of the library in its first argument, with the options in the others. It then handles
// SIGQUIT by exiting, as some servers do.
const nativeHost = `
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void quit(int signal) { _exit(3); }

int main(int argc, char **argv) {
	JavaVMOption options[8];
	for (int i = 2; i < argc; i++) options[i - 2].optionString = argv[i];
	JavaVMInitArgs args = {JNI_VERSION_9, argc - 2, options, JNI_FALSE};
	jint (*create)(JavaVM **, void **, void *) = dlsym(dlopen(argv[1], RTLD_NOW), "JNI_CreateJavaVM");
	JavaVM *vm;
	void *env;
	if (create(&vm, &env, &args) != JNI_OK) return 1;
	signal(SIGQUIT, quit);
	puts("ready");
	fflush(stdout);
	for (;;) pause();
}
`

func TestE2EANativeHostIsNeverSignalled(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no C compiler to build a native host with")
	}
	onEachJVM(t, func(t *testing.T, j testJVM) {
		settings := sh(t, j.java, "-XshowSettings:properties", "-version")
		home := regexp.MustCompile(`java\.home = (.*)`).FindStringSubmatch(settings)[1]
		if filesIn(t, home+"/include/jni.h") == nil {
			t.Skip("this JDK has no jni.h")
		}
		write(t, "host.c", nativeHost)
		sh(t, "cc", "-o", "host", "-I", home+"/include", "-I", home+"/include/linux", "host.c", "-ldl")
		start := func(t *testing.T, options ...string) string {
			must(t, os.RemoveAll("printed"))
			host := background(t, slices.Concat([]string{"./host", home + "/lib/server/libjvm.so"}, options)...)
			awaitText(t, "printed", "ready")
			t.Cleanup(func() {
				pid := strconv.Itoa(host.Process.Pid)
				_ = os.Remove("/tmp/.java_pid" + pid) // A JVM that is killed leaves its socket.
			})
			return strconv.Itoa(host.Process.Pid)
		}

		closed := start(t, "-XX:+UseG1GC")
		g1refine(t, "record", "-o", "gc.log", "--pid", closed, "--for", "1s").
			want(t, exitInputOutput, "native program", "-XX:+StartAttachListener")

		listening := start(t, "-XX:+UseG1GC", "-XX:+StartAttachListener")
		g1refine(t, "record", "-o", "gc.log", "--pid", listening, "--for", "1s")
		if recordedFacts(t, "gc.log")["MaxHeapSize"] == "" {
			t.Error("a host that listens was not recorded")
		}
		for _, pid := range []string{closed, listening} {
			if number, _ := strconv.Atoi(pid); !proc.IsAlive(number) {
				t.Error("the host has ended")
			}
		}
	})
}
