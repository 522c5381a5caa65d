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

// compileWorkload compiles a program of testdata/workload. It returns a function that gives the command to run it with
// G1, on a JVM and with some further arguments.
func compileWorkload(t *testing.T, name string) func(testJVM, ...string) []string {
	classes := t.TempDir()
	sh(t, "javac", "--release", "11", "-d", classes, testdata("workload/"+name+".java"))
	return func(j testJVM, rest ...string) []string {
		return append([]string{j.java, "-XX:+UseG1GC", "-cp", classes}, rest...)
	}
}

// startUntilReady returns the pid of a workload that has said that it is ready, and ends it with the test.
func startUntilReady(t *testing.T, command []string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // It has been killed.
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if lines.Text() == "ready" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return strconv.Itoa(cmd.Process.Pid)
		}
	}
	t.Fatalf("%v ended early", command)
	return ""
}

// blameJSON runs blame, and returns its result and what it wrote to stderr.
func blameJSON(t *testing.T, args ...string) (res result.Blame, stderr string) {
	t.Helper()
	o := g1refine(t, append([]string{"blame", "--format", "json"}, args...)...).want(t, 0)
	must(t, json.Unmarshal([]byte(o.stdout), &res))
	return res, o.stderr
}

// isWithinMargin reports whether a result has rows, and none with a wider margin.
func isWithinMargin(res result.Blame, margin float64) bool {
	rows := result.TabulateStores(res.Stores).Rows
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row result.StoreRow) bool { return row.Margin > margin })
}

// blameWithin watches for longer until the margins are small enough, as a user on a busy machine would.
func blameWithin(t *testing.T, pid string, margin float64) (res result.Blame) {
	t.Helper()
	for _, length := range []string{"5s", "15s", "45s"} {
		res, _ = blameJSON(t, "--pid", pid, "--for", length, "--search-for", "60s")
		if isWithinMargin(res, margin) {
			break
		}
	}
	if res.UnexplainedShare == nil || *res.UnexplainedShare > 0.03 {
		t.Fatalf("too little is explained: %+v", res)
	}
	return res
}

// storeNamed returns a store that has at least one value. Its share is 0 if there is no such store.
func storeNamed(stores []result.Store, name string) (store result.Store) {
	if i := slices.IndexFunc(stores, func(s result.Store) bool { return s.Name() == name }); i >= 0 {
		store = stores[i]
	}
	store.Values = append(store.Values, result.StoredValue{})
	return store
}

func wantStore(t *testing.T, res result.Blame, name, value string, share, within, young float64) {
	t.Helper()
	s := storeNamed(res.Stores, name)
	if math.Abs(s.Share-share) > within || s.Values[0].Class != value || math.Abs(s.YoungShare-young) > 0.02 {
		t.Errorf("%s is %+v, want a share of %v, storing %s", name, s, share, value)
	}
}

// wantFields checks the shares of the fields that the table leads with, each to within 10 points.
func wantFields(t *testing.T, res result.Blame, want map[string]float64) {
	t.Helper()
	got := map[string]float64{}
	for _, row := range result.TabulateStores(res.Stores).Rows {
		got[row.Name()] += row.Share
	}
	t.Log(got)
	for name, share := range want {
		if got[name] == 0 || math.Abs(got[name]-share) > 0.1 {
			t.Errorf("%s has %.3f, want %.3f", name, got[name], share)
		}
	}
}

func TestE2EBlameFindsPlantedSites(t *testing.T) {
	java := compileWorkload(t, "Planted")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for _, oops := range []string{"-XX:+UseCompressedOops", "-XX:-UseCompressedOops"} {
			t.Run(oops, func(t *testing.T) {
				t.Parallel()
				res := blameWithin(t, startUntilReady(t, java(j, "-Xms1g", "-Xmx1g", oops, "Planted", "600")), 0.05)
				wantStore(t, res, "Planted$Session.lastRequest", "Planted$Request", 0.6, 0.1, 1)
				wantStore(t, res, "Planted$Order.next", "Planted$Order", 0.3, 0.1, 0)
				wantStore(t, res, "java.lang.Object[]", "int[]", 0.1, 0.05, 1)
				for _, store := range res.Stores {
					if strings.Contains(store.Class, "Counter") {
						t.Errorf("it names %s", store.Name())
					}
				}
			})
		}
	})
}

// The shares of Locks and Bulk are from the JVM's own count, with and without the locks or the copies.
func TestE2EBlameSeesStoresThatLeaveNoChange(t *testing.T) {
	locks, bulk := compileWorkload(t, "Locks"), compileWorkload(t, "Bulk")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Run("Locks", func(t *testing.T) {
			t.Parallel()
			res := blameWithin(t, startUntilReady(t, locks(j, "-Xms1g", "-Xmx1g", "Locks", "600")), 0.04)
			wantFields(t, res, map[string]float64{"Locks$Account.lock": 0.95})
			if first := res.Stores[0]; !first.IsInferred || !strings.HasSuffix(first.Name(), ".exclusiveOwnerThread") {
				t.Errorf("%+v", first)
			}
		})
		t.Run("Bulk", func(t *testing.T) {
			t.Parallel()
			res := blameWithin(t, startUntilReady(t, bulk(j, "-Xms1g", "-Xmx1g", "Bulk", "600")), 0.04)
			wantStore(t, res, "Bulk$Item.ref", "java.lang.Object", 0.11, 0.1, 1)
			if copies := storeNamed(res.Stores, "java.lang.Object[]"); copies.Share < 0.79 || !copies.IsInferred {
				t.Errorf("%+v", copies)
			}
		})
	})
}

func TestE2EBlameFollowsAChangingProgram(t *testing.T) {
	phases, unload := compileWorkload(t, "Phases"), compileWorkload(t, "Unload")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Run("Phases", func(t *testing.T) {
			t.Parallel()
			var res result.Blame
			var stderr string
			for _, seconds := range []string{"10", "24", "60"} {
				res, stderr = blameJSON(t, phases(j, "-Xmx1g", "-Xmn16m", "Phases", seconds)...)
				if isWithinMargin(res, 0.07) {
					break
				}
			}
			_, printed, _ := strings.Cut(stderr, "busy share ")
			busy, err := strconv.ParseFloat(strings.TrimSpace(printed), 64)
			must(t, err)
			wantFields(t, res, map[string]float64{"Phases$Busy.hot": busy, "Phases$Calm.link": 1 - busy})
		})
		t.Run("Unload", func(t *testing.T) {
			t.Parallel()
			res, _ := blameJSON(t, unload(j, "-Xmx1g", "Unload", "6")...)
			want := map[string]float64{}
			for i := range 6 {
				want["Unload$Gen"+strconv.Itoa(i)+".field"] = 1. / 6
			}
			wantFields(t, res, want)
			for _, store := range res.Stores {
				class, isArray := strings.CutSuffix(store.Class, "[]")
				if isArray && strings.HasPrefix(class, "Unload") && len(store.Values) > 0 &&
					store.Values[0].Class != class {
					t.Errorf("%s stores %s", store.Class, store.Values[0].Class)
				}
			}
		})
	})
}

func TestE2EBlameFindsOwners(t *testing.T) {
	java := compileWorkload(t, "Owners")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for _, oops := range []string{"-XX:+UseCompressedOops", "-XX:-UseCompressedOops"} {
			t.Run(oops, func(t *testing.T) {
				t.Parallel()
				res := blameWithin(t, startUntilReady(t, java(j, "-Xms512m", "-Xmx512m", oops, "Owners", "600")), 0.05)
				wantFields(t, res, map[string]float64{
					"Owners$Shop.prices":     0.35,
					"Owners$Shop.stock":      0.15,
					"Owners$Customer.orders": 0.25,
					"Owners.VISITS":          0.15,
					"Owners.SCRATCH":         0.1,
				})
				if res.OwnerSearch.FoundShare < 0.9 {
					t.Errorf("%+v", res.OwnerSearch)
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
	java := compileWorkload(t, "HotCards")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		if j.release < 15 {
			t.Skip("it logs no count")
		}
		run := func(sites string) string {
			return startUntilReady(
				t,
				java(
					j,
					"-Xms512m",
					"-Xmx512m",
					"-Xmn16m",
					"-Xlog:gc,gc+refine+stats=debug:file="+sites,
					"HotCards",
					sites,
					"600",
				),
			)
		}
		run("hot")
		run("spread")
		res := blameWithin(t, run("both"), 0.1)
		hot, spread := dirtyingRate(t, "hot"), dirtyingRate(t, "spread")
		if hot > spread/3 {
			t.Fatalf("the JVM counts %v hot cards to %v spread ones, so the workload shows nothing", hot, spread)
		}
		wantStore(t, res, "HotCards$Spread.value", "java.lang.Object", spread/(hot+spread), 0.3, 1)
		if len(res.Stores) == 0 || res.Stores[0].Name() != "HotCards$Spread.value" {
			t.Errorf("%+v", res.Stores)
		}
	})
}

func TestE2EBlameReadsOtherLayouts(t *testing.T) {
	java := compileWorkload(t, "Shapes")
	onEachJVM(t, func(t *testing.T, j testJVM) {
		flags := []string{"-Xms256m", "-Xmx256m", "-Xmn16m", "-XX:ObjectAlignmentInBytes=32", "-XX:G1HeapRegionSize=4m"}
		if j.release >= 18 {
			flags = append(flags, "-XX:GCCardSizeInBytes=128")
		}
		if j.release >= 27 {
			flags = append(flags, "-XX:-UseCompactObjectHeaders")
		}
		res := blameWithin(t, startUntilReady(t, java(j, append(flags, "Shapes", "600")...)), 0.07)
		wantStore(t, res, "Shapes$Derived.inherited", "java.lang.StringBuilder", 0.5, 0.15, 1)
		wantStore(t, res, "int[][]", "int[]", 0.5, 0.15, 1)
		for _, s := range res.Stores {
			if s.Class == "Shapes$Derived" && *s.Field != "inherited" || s.Class == "Shapes" && !s.IsStatic {
				t.Errorf("it names %+v", s)
			}
		}
	})
}

// The script and its JVM ignore SIGTERM, and would run for ten minutes.
func TestE2EBlameEndsAStubbornCommand(t *testing.T) {
	java := compileWorkload(t, "Owners")
	script := "trap '' TERM; java -version; " + strings.Join(
		java(testJVM{java: "java"}, "Owners", "600"),
		" ",
	) + "; true"
	res, stderr := blameJSON(t, "--for", "8s", "--", "sh", "-c", script)
	if res.OwnerSearch == nil || res.OwnerSearch.FoundShare == 0 || !strings.Contains(stderr, "wait") {
		t.Errorf("%+v\n%s", res, stderr)
	}
}

func TestE2EBlameSaysWhyItCannotWatch(t *testing.T) {
	java := compileWorkload(t, "HotCards")
	j := testJVM{java: "java"}
	pid := startUntilReady(t, java(j, "-XX:-UseG1GC", "-XX:+UseSerialGC", "-Xmx512m", "HotCards", "spread", "600"))
	g1refine(t, "blame", "--pid", pid).want(t, exitInputOutput, "does not use G1")

	pid = startUntilReady(t, java(j, "-Xmx512m", "HotCards", "spread", "600"))
	sh(t, "sh", "-c", "kill -STOP "+pid+"; until grep -q stopped /proc/"+pid+"/status; do sleep 0.1; done")
	g1refine(t, "blame", "--pid", pid).want(t, exitInputOutput, "the JVM is stopped")
}

// The JVM ends by itself, so the owners must have been found while it was watched.
func TestE2EBlameReachesTheDiagnosis(t *testing.T) {
	java := compileWorkload(t, "Owners")
	t.Chdir(t.TempDir())
	const owner = "Owners$Shop.prices"
	command := java(testJVM{java: "java"}, "-Xms512m", "-Xmx512m", "Owners", "8")
	g1refine(t, append([]string{"record", "--blame", "-o", "gc.log", "--"}, command...)...).want(t, 0)
	g1refine(t, "diagnose", "--details", "gc.log").want(t, 0, owner)
	g1refine(t, "report", "-o", "page.html", "gc.log").want(t, 0)
	if !strings.Contains(read(t, "page.html"), owner) {
		t.Errorf("the page lacks %s", owner)
	}
	run := load(t, g1refine(t, "--format", "json", "gc.log").stdout).Runs[0]
	if share := run.SampledShareOfJVMCount(); share == nil || *share < 0.5 || *share > 2 {
		t.Errorf("it saw %+v, and the JVM counted %+v", run.StoreSampling, run.Stats)
	} else {
		t.Logf("it saw %.2f times the JVM's count", *share)
	}
}
