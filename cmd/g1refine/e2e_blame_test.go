//go:build e2e && linux

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// compiled returns the start of a command that runs a workload.
func compiled(t *testing.T, workload string) func(testJVM, ...string) []string {
	classes := t.TempDir()
	sh(t, "javac", "--release", "11", "-d", classes, testdata("workload/"+workload+".java"))
	return func(j testJVM, rest ...string) []string {
		return append([]string{j.java, "-XX:+UseG1GC", "-cp", classes}, rest...)
	}
}

// startPlanted returns the pid of a workload that has said that it is ready, and ends it with the test.
func startPlanted(t *testing.T, command []string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it was killed
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if lines.Text() == "ready" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return strconv.Itoa(cmd.Process.Pid)
		}
	}
	t.Fatalf("%v ended early", command)
	return ""
}

func blameJSON(t *testing.T, args ...string) (res result.Blame) {
	t.Helper()
	must(t, json.Unmarshal([]byte(g1refine(t, append([]string{"blame", "--format", "json"}, args...)...).want(t, 0).stdout), &res))
	return res
}

// blameWithin watches for longer until the first field's margin is small enough, as a user on a busy machine would.
func blameWithin(t *testing.T, pid string, margin float64) (res result.Blame) {
	t.Helper()
	for _, length := range []string{"5s", "15s", "45s"} {
		if res = blameJSON(t, "--pid", pid, "--for", length); len(res.Stores) > 0 && res.Stores[0].Margin <= margin {
			break
		}
	}
	if res.UnparsedShare == nil || *res.UnparsedShare > 0.01 {
		t.Fatalf("too little parsed: %+v", res)
	}
	return res
}

func storeNamed(stores []result.Store, name string) result.Store {
	if i := slices.IndexFunc(stores, func(s result.Store) bool { return s.Name() == name }); i >= 0 {
		return stores[i]
	}
	return result.Store{Values: make([]result.StoredValue, 1)}
}

func wantStore(t *testing.T, res result.Blame, name, value string, share, within, young float64) {
	t.Helper()
	if s := storeNamed(res.Stores, name); math.Abs(s.Share-share) > within || s.Values[0].Class != value || math.Abs(s.YoungShare-young) > 0.02 {
		t.Errorf("%s is %+v, want a share of %v, storing %s", name, s, share, value)
	}
}

func TestE2EBlameFindsPlantedSites(t *testing.T) {
	java := compiled(t, "Planted")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for _, oops := range []string{"-XX:+UseCompressedOops", "-XX:-UseCompressedOops"} {
			t.Run(oops, func(t *testing.T) {
				t.Parallel()
				res := blameWithin(t, startPlanted(t, java(j, "-Xms1g", "-Xmx1g", oops, "Planted", "600")), 0.03)
				wantStore(t, res, "Planted$Session.lastRequest", "Planted$Request", 0.6, 0.05, 1)
				wantStore(t, res, "Planted$Order.next", "Planted$Order", 0.3, 0.05, 0)
				wantStore(t, res, "java.lang.Object[]", "int[]", 0.1, 0.05, 1)
				if i := slices.IndexFunc(res.Stores, func(s result.Store) bool { return strings.Contains(s.Class, "Counter") }); i >= 0 {
					t.Errorf("it names %s", res.Stores[i].Name())
				}
			})
		}
	})
}

// dirtyingRate is the median of the cards a millisecond that the JVM has logged since its Full GC.
func dirtyingRate(t *testing.T, log string) float64 {
	t.Helper()
	_, steady, _ := strings.Cut(read(t, log), "Pause Full")
	var rates []float64
	for _, match := range regexp.MustCompile(`Generate dirty cards rate: ([\d.]+)`).FindAllStringSubmatch(steady, -1) {
		rate, _ := strconv.ParseFloat(match[1], 64)
		rates = append(rates, rate)
	}
	if len(rates) == 0 {
		t.Fatalf("%s has no rate", log)
	}
	slices.Sort(rates)
	return rates[len(rates)/2]
}

func TestE2EBlameRanksAsTheJVMCounts(t *testing.T) {
	java := compiled(t, "HotCards")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		if j.release < 15 {
			t.Skip("it logs no count")
		}
		run := func(sites string) string {
			return startPlanted(t, java(j, "-Xms512m", "-Xmx512m", "-Xmn16m", "-Xlog:gc,gc+refine+stats=debug:file="+sites, "HotCards", sites, "600"))
		}
		run("hot")
		run("spread")
		res := blameWithin(t, run("both"), 0.1)
		hot, spread := dirtyingRate(t, "hot"), dirtyingRate(t, "spread")
		if hot > spread/3 {
			t.Fatalf("the JVM counts %v hot cards to %v spread ones, so the workload shows nothing", hot, spread)
		}
		wantStore(t, res, "HotCards$Spread.value", "java.lang.Object", spread/(hot+spread), 0.3, 1)
		if len(res.Stores) < 2 || res.Stores[0].Name() != "HotCards$Spread.value" || storeNamed(res.Stores, "HotCards$Hot.value").Share == 0 {
			t.Errorf("%+v", res.Stores)
		}
	})
}

func TestE2EBlameReadsOtherLayouts(t *testing.T) {
	java := compiled(t, "Shapes")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		flags := []string{"-Xms256m", "-Xmx256m", "-Xmn16m", "-XX:ObjectAlignmentInBytes=32", "-XX:G1HeapRegionSize=4m"}
		if j.release >= 18 {
			flags = append(flags, "-XX:GCCardSizeInBytes=128")
		}
		if j.release >= 27 {
			flags = append(flags, "-XX:-UseCompactObjectHeaders")
		}
		res := blameWithin(t, startPlanted(t, java(j, append(flags, "Shapes", "600")...)), 0.07)
		wantStore(t, res, "Shapes$Derived.inherited", "java.lang.StringBuilder", 0.5, 0.15, 1)
		wantStore(t, res, "int[][]", "int[]", 0.5, 0.15, 1)
		for _, s := range res.Stores {
			if s.Class == "Shapes$Derived" && *s.Field != "inherited" || s.Class == "Shapes" && !s.IsStatic {
				t.Errorf("it names %+v", s)
			}
		}
	})
}

func TestE2EBlameRunsACommand(t *testing.T) {
	java := compiled(t, "Planted")
	j := testJVM{java: "java"}
	script := "java -version; " + strings.Join(java(j, "-Xmx1g", "Planted", "6"), " ") + "; true"
	if res := blameJSON(t, "--", "sh", "-c", script); storeNamed(res.Stores, "Planted$Session.lastRequest").Share == 0 {
		t.Errorf("%+v", res)
	}
	pid := startPlanted(t, java(j, "-XX:-UseG1GC", "-XX:+UseSerialGC", "-Xmx1g", "Planted", "600"))
	g1refine(t, "blame", "--pid", pid).want(t, exitInputOutput, "does not use G1")
}

func TestE2EBlameReachesTheDiagnosis(t *testing.T) {
	java := compiled(t, "Planted")
	t.Chdir(t.TempDir())
	const field = "Planted$Session.lastRequest"
	g1refine(t, append([]string{"record", "--blame", "-o", "gc.log", "--"}, java(testJVM{java: "java"}, "-Xmx1g", "Planted", "6")...)...).want(t, 0)
	g1refine(t, "diagnose", "--details", "gc.log").want(t, 0, field)
	g1refine(t, "report", "-o", "page.html", "gc.log").want(t, 0)
	if !strings.Contains(read(t, "page.html"), field) {
		t.Errorf("the page lacks %s", field)
	}
}
