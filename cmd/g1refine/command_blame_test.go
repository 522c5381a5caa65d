package main

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/heap"
	"github.com/g1refine/g1refine/refine/result"
)

func TestBlameSaysWhatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		"":                                  "either --pid",
		"--pid 1 -- java":                   "either --pid",
		"--pid 0":                           "over 0",
		"--for=-1s -- java":                 "--for takes",
		"--from 2s --for 1s -- java":        "--from takes",
		"--from 2s --pid 1":                 "--from goes with a command",
		"--search-for 0s -- java":           "--search-for takes",
		"--look-through com/google -- java": `"com/google" is neither`,
	} {
		g1refine(t, strings.Fields("blame "+line)...).want(t, exitUsage, want)
	}
	own := strconv.Itoa(os.Getpid())
	if runtime.GOOS != "linux" {
		g1refine(t, "blame", "--pid", own).want(t, exitInputOutput, "only on Linux")
		return
	}
	t.Chdir(t.TempDir())
	g1refine(t, "blame", "--pid", own, "--for", "10ms").want(t, exitInputOutput, "not a JVM")
	g1refine(t, "blame", "--pid", "2147483647").want(t, exitInputOutput, "no such process")
	g1refine(t, "blame", "--", "no-such-command").want(t, exitNotFound, "no such command")
	o := g1refine(
		t,
		"blame",
		"-o",
		"out",
		"--",
		"sh",
		"-c",
		"echo hello; exit 5",
	).want(t, exitInputOutput, "hello", "status 5", "no JVM")
	if o.stdout != "" || filesIn(t, "*") != nil {
		t.Errorf("%+v left %v", o, filesIn(t, "*"))
	}
	const unreadable = `printf "VM Thread" >/proc/$$/comm; sleep 600`
	g1refine(
		t,
		"blame",
		"-q",
		"--for",
		"2s",
		"--",
		"sh",
		"-c",
		unreadable,
	).want(t, exitInputOutput, "no JVM", "not loaded libjvm.so")
	g1refine(t, "blame", "--for", "500ms", "--", "sh", "-c", "exec sleep 600").want(t, exitInputOutput, "no JVM")
}

func TestBlameReportsOnTheApplicationsJVM(t *testing.T) {
	jvm := func(pid int, program string, cardsPerMs float64) *watchedJVM {
		sampling := result.StoreSampling{Seconds: 10, Cards: 1000, DirtyingRate: &cardsPerMs}
		return &watchedJVM{pid: pid, program: program, blame: &result.Blame{StoreSampling: sampling}}
	}
	const launcher = "org.apache.spark.launcher.Main"
	ended := &watchedJVM{pid: 9, program: "a.SetUp", err: heap.ErrNoProcess}
	for want, jvms := range map[int][]*watchedJVM{
		1: {jvm(1, launcher, 900)}, // A launcher alone has done the work itself.
		2: {jvm(1, launcher, 900), jvm(2, "a.Job", 5)},
		3: {ended, jvm(2, "a.Client", 5), jvm(3, "a.Server", 50), jvm(4, "a.Client", 6)},
	} {
		if chosen, err := chooseApplication(jvms); err != nil || chosen.pid != want {
			t.Errorf("%+v, %v; want JVM %d", chosen, err, want)
		}
	}
	unreadable := &watchedJVM{pid: 2, program: "a.Job", err: errors.New("it does not use G1")}
	if _, err := chooseApplication([]*watchedJVM{jvm(1, launcher, 900), unreadable}); !errors.Is(err, unreadable.err) {
		t.Errorf("the launcher stands in for an application that cannot be read: %v", err)
	}
}

// The release saved result.json from the same recording, which it had made of Planted with "record --blame".
func TestAnOlderRecordingWithStoresOpensWhole(t *testing.T) {
	t.Chdir(testdata("results/0ade7ae"))
	o := g1refine(t, "--format", "json", "recording.log.gz").want(t, exitDone)
	then, now := load(t, read(t, "result.json")).Runs[0], load(t, o.stdout).Runs[0]
	if diff := cmp.Diff(then.Stores, now.Stores); diff != "" || len(now.Stores) != 3 || o.stderr != "" {
		t.Errorf("%d stores\n%s%s", len(now.Stores), diff, o.stderr)
	}
	if fields := now.FieldsToChange(); len(fields) != 3 || fields[0].Name != "Planted$Session.lastRequest" {
		t.Errorf("%+v", fields)
	}
	g1refine(t, "diagnose", "--details", "recording.log.gz").want(t, exitDone, "Planted$Session.lastRequest")
}

func TestARecordedOwnerLeadsTheDiagnosis(t *testing.T) {
	const owner = "Views$Customer.recentViews"
	path := testdata("blame/views-deque.log.gz")
	g1refine(t, "diagnose", path).want(t, exitDone, owner, "ArrayDeque.elements[]")
	run := load(t, g1refine(t, "--format", "json", path).stdout).Runs[0]
	want := []string{owner, "java.util.ArrayDeque.elements", "java.lang.Object[]"}
	if diff := cmp.Diff(want, run.Stores[0].Owners[0].Path); diff != "" {
		t.Error(diff)
	}
	// The JVM logged 29.1 cards a millisecond, and the sampling, which leaves out the first 2 s, estimated 16.5.
	if share := *run.SampledShareOfJVMCount(); share < 0.56 || share > 0.58 {
		t.Errorf("the sampling saw %v times the JVM's count", share)
	}
}
