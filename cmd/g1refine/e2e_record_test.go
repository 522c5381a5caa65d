//go:build e2e && linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine"
)

// builtCommand is for tests that signal g1refine, or run it in a namespace.
func builtCommand(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "g1refine")
	sh(t, "go", "build", "-C", root, "-o", path, "./cmd/g1refine")
	return path
}

// background appends what a command prints to the file "printed", and kills it at the test's end.
func background(t *testing.T, command ...string) *exec.Cmd {
	t.Helper()
	printed, err := os.OpenFile("printed", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = printed, printed
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Wait(), printed.Close() }) // it may have been waited for
	return cmd
}

func needsRoot(t *testing.T) {
	t.Helper()
	output,
		err := exec.CommandContext(t.Context(), "unshare", "-mpf", "setpriv", "--reuid=65534", "true").CombinedOutput()
	if err != nil {
		t.Skipf("making namespaces and changing users takes root, unshare and setpriv: %v %s", err, output)
	}
}

var ourOutput = regexp.MustCompile(`file=(\S*/g1refine-\d+)/\S+ .*filecount=(\d+),filesize=(\w+)`)

func (r runningJVM) wantNothingOfOurs(t *testing.T) {
	t.Helper()
	if list := r.outputs(t); strings.Contains(list, "g1refine-") {
		t.Error("logging is still on:", list)
	}
}

// wantBoundedRing returns the ring's directory.
func (r runningJVM) wantBoundedRing(t *testing.T, size string) string {
	t.Helper()
	ring := ourOutput.FindStringSubmatch(r.outputs(t))
	if ring == nil || ring[2]+" of "+ring[3] != size {
		t.Fatalf("no ring of %s in%s", size, r.outputs(t))
	}
	return ring[1]
}

func TestE2EEveryEndSwitchesLoggingOff(t *testing.T) {
	command := builtCommand(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		churn := j.startChurn(t)
		start := func(name string) *exec.Cmd {
			cmd := background(t, command, "record", "-o", name, "--pid", churn.pid)
			awaitText(t, name, "Sampled by")
			return cmd
		}
		for _, sig := range []syscall.Signal{
			syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGUSR1, syscall.SIGSEGV,
		} {
			cmd := start(fmt.Sprintf("%d.log", sig))
			dir := churn.wantBoundedRing(t, "4 of 4096K")
			must(t, cmd.Process.Signal(sig))
			_ = cmd.Wait() // 4 if the JVM did not collect meanwhile
			churn.wantNothingOfOurs(t)
			if !cmd.ProcessState.Exited() || filesIn(t, dir) != nil {
				t.Errorf("%v: %v, leaving %v", sig, cmd.ProcessState, filesIn(t, dir))
			}
		}

		killed := start("killed.log")
		deadDir := churn.wantBoundedRing(t, "4 of 4096K")
		live := start("live.log")
		must(t, killed.Process.Kill())
		_ = killed.Wait() // it was killed
		churn.record(t).want(t, 0)
		rings := ourOutput.FindAllStringSubmatch(churn.outputs(t), -1)
		if len(rings) != 1 || rings[0][1] == deadDir || filesIn(t, deadDir) != nil || filesIn(t, rings[0][1]) == nil {
			t.Errorf("the dead recorder had %s, and now there are %v", deadDir, rings)
		}
		awaitText(t, "live.log", fmt.Sprintf("GC(%d) Pause", strings.Count(read(t, "own.log"), "Pause")+1))
		must(t, live.Process.Signal(syscall.SIGTERM))
		must(t, live.Wait())
		churn.wantNothingOfOurs(t)
		churn.wantUnharmed(t)
	})
}

// daemon returns a script that leaves Churn running and then does the rest, and a function that finds that JVM.
func (j testJVM) daemon(t *testing.T, rest string) (script string, find func() runningJVM) {
	script = "setsid " + strings.Join(j.churn("300", "-Xlog:gc:file=own.log"), " ") + " >out 2>&1 & echo $! >pid; " +
		rest
	return script, func() runningJVM {
		awaitText(t, "own.log", "Pause Full")
		pid, err := strconv.Atoi(strings.TrimSpace(read(t, "pid")))
		must(t, err)
		process, err := os.FindProcess(pid)
		must(t, err)
		t.Cleanup(func() { _ = process.Kill() }) // it may have ended
		return runningJVM{pid: strconv.Itoa(pid)}
	}
}

func TestE2EAJVMThatOutlivesTheCommand(t *testing.T) {
	command := builtCommand(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for _, sig := range []syscall.Signal{0, syscall.SIGQUIT, syscall.SIGKILL} {
			t.Run(sig.String(), func(t *testing.T) {
				t.Chdir(t.TempDir())
				t.Setenv("TMPDIR", t.TempDir())
				script, find := j.daemon(t, `echo "$JDK_JAVA_OPTIONS" >options; while [ ! -e end ]; do sleep 0.1; done`)
				cmd := background(t, command, "record", "-o", "gc.log", "--", "sh", "-c", script)
				daemon := find()
				awaitText(t, "gc.log", "Pause")
				must(t, cmd.Process.Signal(sig))
				write(t, "end", "")
				_ = cmd.Wait() // the status is the script's
				if sig == syscall.SIGKILL {
					daemon.wantBoundedRing(t, "5 of 20480K")
					g1refine(t, "record", "-o", "next.log", "--", "true")
				}
				daemon.wantNothingOfOurs(t)
				if said := read(t, "printed"); sig == 0 && !strings.Contains(said, "left JVM "+daemon.pid+" running") {
					t.Error("nothing says that the JVM runs on:", said)
				}
				if left := filesIn(t, os.TempDir()+"/g1refine-*/gc*"); left != nil {
					t.Error("left behind:", left)
				}
				// The daemon has our option, and may start another JVM with it.
				sh(t, "env", "JDK_JAVA_OPTIONS="+read(t, "options"), j.java, "-version")
			})
		}
	})
}

func TestE2EAnySignalEndsTunesJVMs(t *testing.T) {
	command := builtCommand(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		script, find := j.daemon(t, "sleep 300")
		cmd := background(t, command, "tune", "-o", "results", "--", "sh", "-c", script)
		pid, _ := strconv.Atoi(find().pid)
		must(t, cmd.Process.Signal(syscall.SIGQUIT))
		_ = cmd.Wait() // its status is the signal's
		if proc.IsAlive(pid) {
			t.Error("the JVM is left:", read(t, "printed"))
		}
	})
}

// jvmLines has what the JVM logged, without the spaces that each output pads its decorators with.
func jvmLines(text string) (lines []string) {
	padding := regexp.MustCompile(` +\]`)
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "by g1refine") {
			lines = append(lines, padding.ReplaceAllString(line, "]"))
		}
	}
	return lines
}

// wantAllLinesOf compares them sorted, as two threads' lines can reach two outputs in different orders.
func wantAllLinesOf(t *testing.T, whole, recorded []string) {
	t.Helper()
	whole, recorded = slices.Sorted(slices.Values(whole)), slices.Sorted(slices.Values(recorded))
	if len(whole) < 100 || !slices.Equal(whole, recorded) {
		t.Errorf("%d lines are recorded, and the JVM's own output has %d", len(recorded), len(whole))
	}
}

func wantOneWholeRun(t *testing.T, path string) {
	t.Helper()
	if res := load(t, g1refine(t, "--format", "json", path).stdout); len(res.Runs) != 1 || len(res.Warnings) > 0 {
		t.Error(path, len(res.Runs), res.Warnings)
	}
}

const secondOutput = "-Xlog:" + refine.LogSelectors + ":file=whole.txt:" + refine.LogDecorators + ":filecount=0"

func TestE2EARecordingHasEveryLine(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Setenv("TMPDIR", t.TempDir())
		// As JMH does, the script gives our option a second time.
		script := `eval "exec ` + j.java + ` $JDK_JAVA_OPTIONS ` +
			strings.Join(j.churn("3", "-Xmn16m", "'"+secondOutput+"'")[1:], " ") + `"`
		o := g1refine(t, "record", "-q", "-o", "gc.log.gz", "--", "sh", "-c", script).want(t, 0)
		if left := filesIn(t, os.TempDir()+"/g1refine*"); !strings.HasPrefix(o.stdout, "allocated") || left != nil {
			t.Error(o.stdout, left)
		}
		wantAllLinesOf(t, jvmLines(read(t, "whole.txt")), jvmLines(sh(t, "gzip", "-dc", "gc.log.gz")))
		wantOneWholeRun(t, "gc.log.gz")
	})
}

func TestE2EARunningJVMsRecordingHasEveryLineOrAGap(t *testing.T) {
	command := builtCommand(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		churn := j.startChurn(t, "-Xmn4m", secondOutput)
		cmd := background(t, command, "record", "-o", "gc.log", "--pid", churn.pid)
		awaitText(t, "gc.log", "Pause")
		awaitGrowth := func(path string, bytes int64) {
			before, err := os.Stat(path)
			must(t, err)
			end := time.Now().Add(5 * time.Minute)
			for now := before; now.Size() < before.Size()+bytes; time.Sleep(100 * time.Millisecond) {
				now, err = os.Stat(path)
				if err != nil || time.Now().After(end) {
					t.Fatal(path, "does not grow", err)
				}
			}
		}
		awaitGrowth("gc.log", 5<<20) // past a rotation
		recorded, whole := jvmLines(read(t, "gc.log")), jvmLines(read(t, "whole.txt"))
		between := func(lines []string) []string {
			from, to := uptimeOf(t, recorded[50]), uptimeOf(t, recorded[len(recorded)-5000])
			isOutside := func(line string) bool { return uptimeOf(t, line) < from || uptimeOf(t, line) > to }
			return slices.DeleteFunc(slices.Clone(lines[:len(lines)-1]), isOutside)
		}
		wantAllLinesOf(t, between(whole), between(recorded))

		must(t, cmd.Process.Signal(syscall.SIGSTOP))
		awaitGrowth("whole.txt", 26<<20) // the ring goes round
		must(t, cmd.Process.Signal(syscall.SIGCONT))
		must(t, cmd.Process.Signal(syscall.SIGTERM))
		must(t, cmd.Wait())
		res := load(t, g1refine(t, "--format", "json", "gc.log").stdout)
		if len(res.Runs) != 1 || len(res.Warnings) != 1 || res.Warnings[0].Code != "gap" {
			t.Error(len(res.Runs), res.Warnings)
		}
	})
}

func uptimeOf(t *testing.T, line string) time.Duration {
	t.Helper()
	uptime, err := time.ParseDuration(line[1:strings.Index(line, "]")])
	must(t, err)
	return uptime
}

func TestE2ERecordAJVMThatIsNotOurs(t *testing.T) {
	needsRoot(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		launcher, err := exec.LookPath(j.java)
		must(t, err)
		// The container has a /tmp and pids of its own. The JDK keeps its path, which is opened to every user.
		must(t, os.Mkdir("tmp", 0o700))
		container := fmt.Sprintf(`set -e; jdk=%s; umask 022
			mount -t tmpfs none tmp; mkdir tmp/jdk; mount --rbind $jdk tmp/jdk
			cp %s/* tmp; chmod a+r tmp/*.class; echo -cp /tmp >tmp/options; mount --rbind tmp /tmp; cd /tmp
			dir=$jdk
			while [ $dir != / ]; do
				dir=$(dirname $dir)
				if [ -d $dir ] && [ -n "$(find $dir -maxdepth 0 ! -perm -001)" ]; then
					mount -t tmpfs -o mode=755 none $dir
				fi
			done
			mkdir -p $jdk; mount --rbind /tmp/jdk $jdk; exec "$@"`, filepath.Dir(filepath.Dir(launcher)), j.classes)
		for name, user := range map[string][]string{
			"root":           nil,
			"another user":   {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"},
			"a nameless uid": {"setpriv", "--reuid=1000660000", "--regid=0", "--clear-groups"},
			"a user namespace": {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "unshare",
				"--map-user=4711", "--map-group=4711"},
		} {
			t.Run(name, func(t *testing.T) {
				if exec.CommandContext(t.Context(), "env", append(user, "true")...).Run() != nil {
					t.Skip("the system does not allow", user)
				}
				box := background(t, slices.Concat([]string{"unshare", "-mpf", "--kill-child", "--mount-proc", "sh",
					"-c", container, "sh"}, user,
					[]string{launcher, "-XX:+UseG1GC", "-Xmx600m", "-Xlog:gc:file=own.log", "@options", "Churn", "300",
						"1", "0.3"})...)
				churn := runningJVM{pid: childJVM(t, box)}
				theirTmp := "/proc/" + churn.pid + "/root/tmp/"
				awaitText(t, theirTmp+"own.log", "Pause Full")
				listed := g1refine(t, "record").want(t, 0).stdout
				if !regexp.MustCompile(`(?m)^` + churn.pid + ` +\d+ +Churn$`).MatchString(listed) {
					t.Error("it is not listed")
				}
				churn.record(t).want(t, 0, summarised)
				wantSamplesInOrder(t, "gc.log")
				must(t, os.Remove("gc.log"))
				// One may close meanwhile.
				open, _ := exec.CommandContext(t.Context(), "ls", "-l", "/proc/"+churn.pid+"/fd").Output()
				left := append(filesIn(t, theirTmp+"g1refine*"), filesIn(t, theirTmp+".attach*")...)
				if left != nil || strings.Contains(string(open), "g1refine-") {
					t.Errorf("left behind: %v\n%s", left, open)
				}
				if strings.Contains(read(t, "printed"), "thread dump") {
					t.Error("the JVM printed a thread dump")
				}
			})
		}
	})
}

// As under sudo -u, we are not root and the JVM is a third user's, so /proc hides its files.
func TestE2ERecordACommandThatChangesItsUser(t *testing.T) {
	needsRoot(t)
	command := builtCommand(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		become := func(id string) []string {
			return []string{"setpriv", "--reuid=" + id, "--regid=" + id, "--clear-groups"}
		}
		if exec.CommandContext(t.Context(), "env", append(become("65534"), "env", j.java, "-version")...).Run() != nil {
			t.Skip("another user cannot run", j.java)
		}
		dir, err := os.MkdirTemp("/tmp", "") // the test's own are private
		must(t, err)
		t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
		sh(t, "cp", "-r", command, j.classes+"/.", dir)
		sh(t, "chmod", "-R", "a+rwX", dir)
		t.Chdir(dir)
		t.Setenv("TMPDIR", dir)
		j.classes = dir
		said := sh(t, "env",
			slices.Concat(become("54321"), []string{"--inh-caps=+setuid,+setgid", "--ambient-caps=+setuid,+setgid"},
				[]string{"./g1refine", "record", "-o", "gc.log", "--"}, become("65534"), j.churn("2"))...)
		left := filesIn(t, "g1refine-*")
		if left != nil || !strings.Contains(said, summarised) || !strings.Contains(read(t, "gc.log"), "Sampled by") {
			t.Error(said, left)
		}
	})
}

func TestE2EARingThatCannotBeSwitchedOffGoesWithItsJVM(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Setenv("TMPDIR", t.TempDir())
		printed, err := os.Create("printed")
		must(t, err)
		signals := make(chan os.Signal, 1)
		go func() {
			waitForText(t.Context(), "printed", "may still log")
			signals <- syscall.SIGTERM
		}()
		args := append([]string{"record", "-o", "gc.log", "--max-size", "50kB", "--"},
			j.churn("120", "-Xmn8m", "-XX:+DisableAttachMechanism")...)
		run(t.Context(), args, environment{nil, printed, printed, signals})
		left := filesIn(t, os.TempDir()+"/g1refine-*")
		if left != nil || !strings.Contains(read(t, "printed"), "may still log") {
			t.Error(read(t, "printed"), left)
		}
	})
}

// childJVM waits for the JVM that a command starts, and returns our pid for it.
func childJVM(t *testing.T, parent *exec.Cmd) string {
	t.Helper()
	for tries := 0; tries < 1200 && proc.IsAlive(parent.Process.Pid); tries++ {
		jvms, err := jvm.List()
		must(t, err)
		for _, j := range jvms {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", j.PID))
			if strings.Contains(string(status), fmt.Sprintf("PPid:\t%d\n", parent.Process.Pid)) {
				return strconv.Itoa(j.PID)
			}
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("no JVM started:", read(t, "printed"))
	return ""
}

func TestE2EAFullDiskEndsTheRecording(t *testing.T) {
	needsRoot(t)
	command := builtCommand(t)
	onEachJVM(t, func(t *testing.T, j testJVM) {
		must(t, os.Mkdir("small", 0o700))
		for _, c := range []struct{ temp, output string }{
			{".", "small/gc.log"}, {".", "small/gc.log.zst"}, {"small", "gc.log"},
		} {
			// The JVM runs until record has said that the log stopped.
			const script = `mount -t tmpfs -o size=256k none small
				"$@" 2>said; echo "status $?" >>said; cat "$0" >kept`
			const untilSaid = `"$@" & while kill -0 $! && ! grep -q stops said; do sleep 0.1; done; kill $!; wait`
			sh(t, "unshare", slices.Concat([]string{"-m", "sh", "-c", script, c.output, "env", "TMPDIR=" + c.temp,
				command, "record", "-o", c.output, "--", "sh", "-c", untilSaid, "sh"}, j.churn("120", "-Xmn8m"))...)
			said := read(t, "said")
			if !regexp.MustCompile(`(?s)error: \S+ stops at [\d.]+ s .*no space.*status 3`).MatchString(said) {
				t.Error(said)
			}
			wantOneWholeRun(t, "kept")
		}
	})
}

func TestE2EARecordingStopsAtItsLimit(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		churn := j.startChurn(t, "-Xmn8m")
		g1refine(t, "record", "-o", "gc.log", "--max-size", "300kB", "--pid", churn.pid).want(t, 0,
			"size limit of 300 kB", summarised)
		if size := len(read(t, "gc.log")); size > 300e3 || size < 290e3 {
			t.Error(size, "bytes")
		}
		churn.wantNothingOfOurs(t)
	})
}

func TestE2EAFailedStartReplacesNothing(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		write(t, "gc.log", "old")
		for _, wrong := range []string{"-XX:+NoSuchFlag", "NoSuchClass"} {
			g1refine(t, "record", "--force", "-o", "gc.log", "--", j.java, "-XX:+UseG1GC", wrong).want(t, 1,
				"no file was changed")
		}
		if read(t, "gc.log") != "old" || len(filesIn(t, "*")) != 1 {
			t.Error(filesIn(t, "*"))
		}
	})
}

func TestE2EAnotherTemporaryDirectory(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		if j.release < 28 {
			t.Skip("-XX:AltTempDir came with JDK 28")
		}
		for _, counters := range []string{"-XX:+UsePerfData", "-XX:-UsePerfData"} {
			t.Run(counters, func(t *testing.T) {
				t.Chdir(t.TempDir())
				temp, err := os.MkdirTemp("", "") // a socket's path is short
				must(t, err)
				t.Cleanup(func() { must(t, os.RemoveAll(temp)) })
				churn := j.startChurn(t, counters, "-XX:AltTempDir="+temp)
				churn.record(t).want(t, 0, summarised)
				churn.wantUnharmed(t)
				if left := append(filesIn(t, temp+"/.attach*"), filesIn(t, temp+"/g1refine*")...); left != nil {
					t.Error("left behind:", left)
				}
			})
		}
	})
}

func TestE2ERecordTellsOfAnIgnoredYoungSize(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Setenv("JAVA_TOOL_OPTIONS", "-XX:NewSize=301m")
		o := g1refine(t, append([]string{"record", "-o", "gc.log", "--"}, j.churn("1")...)...).want(t, 0)
		firstMB,
			_ := strconv.Atoi(regexp.MustCompile(`GC\(0\) Pause.* (\d+)M->`).FindStringSubmatch(read(t, "gc.log"))[1])
		if isHeeded := firstMB > 150; isHeeded == strings.Contains(o.stderr, "G1 ignores NewSize here") {
			t.Errorf("the first collection came at %d MB, and we said %s", firstMB, o.stderr)
		}
	})
}

func TestE2ERecordWithBlame(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		g1refine(t, append([]string{"record", "--blame", "-o", "gc.log", "--"}, j.churn("6")...)...).want(t, 0)
		if stores := runIn(t, "gc.log").Stores; len(stores) == 0 || stores[0].Name() != "Churn$Node.next" {
			t.Error(stores)
		}
	})
}
