package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/g1refine/g1refine/refine"
)

// experiment is a workload that gives a finding on some releases.
type experiment struct {
	name, finding string
	first, last   int
	flags         string
	churn         string // Churn's arguments, or "" for H2
}

const (
	anyLater    = 1000
	noWorkers   = "-XX:G1ConcRefinementThreads=0"
	narrowZones = "-XX:-G1UseAdaptiveConcRefinement -XX:G1ConcRefinementGreenZone=1 -XX:G1ConcRefinementYellowZone=64 -XX:G1ConcRefinementRedZone=256"
	h2Small     = "-XX:MaxGCPauseMillis=20 -XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=1"
)

// Churn with two threads fills a machine of two CPUs; with one it leaves a CPU for the workers.
var experiments = []experiment{
	{"Churn, one worker", "mutator-refinement", 15, 19, "-XX:G1ConcRefinementThreads=1", "5 1 1"},
	{"Churn x2, narrow zones", "refinement-cost", 15, 19, narrowZones, "5 2 0.05"},
	{"Churn, no workers", "mutator-refinement", 15, 19, noWorkers, "5 1 0.3"},
	{"Churn x2", "mutator-refinement", 20, 25, "", "5 2 0.3"},
	{"Churn, small young", "mutator-refinement", 20, 25, "-Xmn24m -XX:G1ConcRefinementThreads=8 -XX:G1RSetUpdatingPauseTimePercent=2", "5 1 1"},
	{"Churn, 16 workers", "contention", 20, 25, "-XX:G1ConcRefinementThreads=16 -XX:MaxGCPauseMillis=50", "5 1 0.5"},
	{"Churn x2, budget 1%", "over-budget", 20, anyLater, "-XX:G1RSetUpdatingPauseTimePercent=1", "5 2 0.3"},
	{"Churn, no workers", "refinement-disabled", 26, anyLater, noWorkers, "5 1 0.3"},
	{"H2, small young", "over-budget", 20, anyLater, h2Small, ""},
}

type lab struct {
	dir, h2 string
	runs    int
}

// trial is one run of a JVM. Its throughput is in megabytes, or in scripts, a second.
type trial struct {
	run        *refine.Run
	throughput float64
}

var allocated = regexp.MustCompile(`allocated (\d+) MB`)

// try puts the remedy last, as a user would add it.
func (l *lab) try(ctx context.Context, java string, e experiment, remedy []string) (trial, error) {
	log := filepath.Join(l.dir, "gc.log")
	heap, workload := "1g", append([]string{"-cp", l.dir, "Churn"}, strings.Fields(e.churn)...)
	if e.churn == "" {
		heap, workload = "900m", []string{"-cp", l.h2, "org.h2.tools.RunScript", "-url", "jdbc:h2:mem:x", "-script", "testdata/workload/h2-load.sql"}
	}
	logging := fmt.Sprintf("-Xlog:%s:file=%s:%s:filecount=0", refine.LogSelectors, log, refine.LogDecorators)
	args := slices.Concat([]string{"-XX:+UseG1GC", "-Xms" + heap, "-Xmx" + heap, logging}, strings.Fields(e.flags), remedy, workload)
	began := time.Now()
	output, err := exec.CommandContext(ctx, java, args...).CombinedOutput()
	if err != nil {
		return trial{}, fmt.Errorf("%w: %s", err, output)
	}
	work, elapsed := 1.0, time.Since(began).Seconds()
	if found := allocated.FindSubmatch(output); found != nil {
		work, _ = strconv.ParseFloat(string(found[1]), 64) // the pattern allows only digits
	}
	result, err := refine.Analyze(ctx, log)
	if err != nil || len(result.Runs) != 1 || result.Runs[0].Pauses == nil {
		return trial{}, fmt.Errorf("%s is not one run with pauses (%w)", log, err)
	}
	return trial{result.Runs[0], work / elapsed}, nil
}

// ownFigure is what a finding is about.
func ownFigure(finding string) (format string, of func(trial) float64) {
	switch finding {
	case "mutator-refinement":
		return "%.0f ms by mutators", func(t trial) float64 { return t.run.Stats.Mutator.Ms }
	case "refinement-cost":
		return "%.0f ms by workers", func(t trial) float64 { return t.run.Stats.Concurrent.Ms }
	case "over-budget":
		return "%.0f pauses far over", func(t trial) float64 { return float64(*t.run.CardCost.OverTwice) }
	case "contention":
		return "%.0f cards/ms", func(t trial) float64 { return t.run.Total.Rate.Mean }
	default:
		return "%.1f ms of cards a pause", func(t trial) float64 { return t.run.CardCost.MeanMs }
	}
}

func sampleOf(trials []trial, of func(trial) float64) *benchmath.Sample {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = of(t)
	}
	return benchmath.NewSample(values, &benchmath.DefaultThresholds)
}

func median(s *benchmath.Sample) float64 { return s.Values[len(s.Values)/2] }

// judge sets medians side by side. A change in brackets may be noise.
func judge(e experiment, before, after []trial) []string {
	found := func(trials []trial) int {
		return len(slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return findingOf(t.run, e.finding) == nil }))
	}
	format, figure := ownFigure(e.finding)
	number, _, _ := strings.Cut(format, " ")
	cells := []string{
		fmt.Sprintf("%d to %d", found(before), found(after)),
		fmt.Sprintf(number+" to "+format, median(sampleOf(before, figure)), median(sampleOf(after, figure))),
	}
	for _, of := range []func(trial) float64{
		func(t trial) float64 { return t.throughput },
		func(t trial) float64 { return t.run.Pauses.TotalMs },
		func(t trial) float64 { return t.run.Pauses.MeanMs },
	} {
		a, b := sampleOf(before, of), sampleOf(after, of)
		change := fmt.Sprintf("%+.0f%%", 100*(median(b)/median(a)-1))
		if c := benchmath.AssumeNothing.Compare(a, b); c.P >= c.Alpha {
			change = "(" + change + ")"
		}
		cells = append(cells, change)
	}
	return cells
}
