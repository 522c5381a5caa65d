package refine_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// decorators matches a line's level and tags.
var decorators = regexp.MustCompile(`^\[[^\]]*\]\[(\w+) *\]\[([\w,]+) *\]`)

// Any selector comes down to a choice of levels for each set of tags. A log may also have lost its start.
func TestLessLoggingNeverMakesATroubledRunHealthy(t *testing.T) {
	files, _ := filepath.Glob(logs + "scenarios/*.log")
	files = append(files, logs+"releases/jdk17.log", logs+"faults/budget-40-jdk21.log",
		logs+"faults/rare-pauses-jdk25.log", logs+"apps/zookeeper-jdk17.log.gz", logs+"apps/jgrapht-jdk21.log.gz",
		logs+"causes/load-step-jdk27.log.gz")
	levels := map[string]int{"trace": 1, "debug": 2, "info": 3, "warning": 4}
	for i, path := range files {
		text := testLog(t, strings.TrimPrefix(filepath.ToSlash(path), logs))
		if onlyRun(t, analyzeText(t, text)).Verdict != result.VerdictAttention {
			continue
		}
		lines := slices.Collect(strings.Lines(without(text, "gc,heap", "gc,metaspace")))
		parsed := make([][]string, len(lines))
		for j, line := range lines {
			parsed[j] = decorators.FindStringSubmatch(line)
		}
		for seed := range uint64(25) {
			random := rand.New(rand.NewPCG(uint64(i), seed))
			least, dropsHeader := map[string]int{}, random.IntN(3) == 0
			var kept strings.Builder
			for j, parts := range parsed {
				if parts == nil && strings.HasPrefix(lines[j], "Recorded by") {
					kept.WriteString(lines[j])
				}
				if parts == nil || dropsHeader && (parts[2] == "gc,init" || strings.Contains(lines[j], "Using G1")) {
					continue
				}
				if least[parts[2]] == 0 {
					least[parts[2]] = max(1, random.IntN(8)-3) // most tags stay whole
				}
				if levels[parts[1]] >= least[parts[2]] {
					kept.WriteString(lines[j])
				}
			}
			for _, run := range analyzeText(t, kept.String()).Runs {
				if run.Verdict == result.VerdictHealthy {
					t.Errorf(
						"%s is healthy with the least levels %v, and without its header: %v",
						path,
						least,
						dropsHeader,
					)
				}
			}
		}
	}
}

func TestARuleWithoutItsLinesIsNotAssessed(t *testing.T) {
	for name, rule := range map[string]string{
		"controller-only-jdk17": "mutator-refinement", "no-header-jdk17": "refinement-cost",
	} {
		run := runOf(t, "faults/"+name+".log")
		if run.Verdict == result.VerdictHealthy || skippedRule(run, rule) == nil {
			t.Errorf("%s: %s, %v", name, run.Verdict, run.NotAssessed)
		}
	}
}

func TestRarePausesExplainTheTotals(t *testing.T) {
	run := runOf(t, "faults/rare-pauses-jdk25.log")
	notes := strings.Join(run.Notes, " ")
	if !strings.Contains(notes, "736,677 cards, but the JVM's totals add up to 16,700") ||
		!strings.Contains(notes, "719,977 cards after the last") ||
		strings.Contains(fmt.Sprint(run.NotAssessed), "log gc+refine") {
		t.Errorf("%s\n%v", notes, run.NotAssessed)
	}
}

func TestARecordingOfAnIdleJVMAsksForNoLogging(t *testing.T) {
	log := new(synthetic)
	log.WriteString("Recorded by g1refine: G1ConcRefinementThreads=2\n")
	for log.ms = 50_000; log.ms <= 53_000; log.ms += 1000 {
		log.line("g1refine", "Sampled by g1refine: thread 7 cpu 1.000ms wait 1.000ms name G1 Refine#0")
		log.line("g1refine", "Sampled by g1refine: process cpu 9.000ms, pause threads cpu 1.000ms wait 1.000ms, "+
			"throttled nanms, cpus 2.00")
	}
	run := onlyRun(t, analyzeWith(t, log.String(), refine.Options{}))
	needsLogging := slices.ContainsFunc(run.NotAssessed, func(u result.Unassessed) bool {
		return u.Need == result.NeedLogging
	})
	if needsLogging || run.SuggestedLogging != nil {
		t.Error(run.VerdictText, run.Notes, run.NotAssessed)
	}
}

// overwhelm goes on without a pause: the only worker cannot get the backlog under its target of 12,000 cards.
func (s *synthetic) overwhelm(seconds int) *synthetic {
	s.line("gc,refine", "Activated worker 0, current: 12000")
	for end := s.ms + seconds*1000; s.ms < end; s.ms += 50 {
		s.line("gc,refine", "Concurrent refinement: wanted 1, cards: 12100, predicted: 900000, time: 3600000.00ms")
	}
	return s
}

// Only a young or mixed pause reports what application threads refined. The limit is a quarter of the run.
func TestHandoversThatNoPauseReportsAreNotHealthy(t *testing.T) {
	for seconds, want := range map[int]result.Verdict{8: result.VerdictHealthy, 16: result.VerdictUnknown} {
		log := new(synthetic).header("21", 16, 1).repeat(40, calm).overwhelm(seconds)
		atTheEnd := log.String()
		log.line("gc", fmt.Sprintf("GC(%d) Pause Full (System.gc()) 700M->100M(1024M) 30.000ms", log.gc))
		for _, text := range []string{atTheEnd, log.String()} {
			run := onlyRun(t, analyzeText(t, text))
			if run.Verdict != want ||
				want == result.VerdictUnknown && !strings.Contains(run.VerdictText, "no pause followed") {
				t.Errorf("%d s: %s: %s", seconds, run.Verdict, run.VerdictText)
			}
		}
	}
}

// skippedRule returns a rule that was not assessed in a run, or nil if it was.
func skippedRule(run *result.Run, id string) *result.Unassessed {
	if i := slices.IndexFunc(run.NotAssessed, func(u result.Unassessed) bool { return u.ID == id }); i >= 0 {
		return &run.NotAssessed[i]
	}
	return nil
}

func TestTooLittleIsUnknown(t *testing.T) {
	for _, run := range analyzePaths(t, logs+"awkward/selector-*").Runs {
		if run.Verdict != result.VerdictUnknown || run.VerdictNeed() != result.NeedLogging {
			t.Errorf("%s: %s, %v", run.Title(), run.Verdict, run.NotAssessed)
		}
	}
	// Start-up takes the first two pauses, and three more are needed.
	for seconds, want := range map[int]result.Need{4: result.NeedLongerLog, 5: ""} {
		if run := steadily(seconds, second{}).run(t); run.VerdictNeed() != want {
			t.Errorf("%d s: %s", seconds, run.VerdictText)
		}
	}
}

func TestLoggingIsAskedForOnlyWhereTheJDKHasIt(t *testing.T) {
	withoutHeader := func(name string) *result.Run {
		return onlyRun(t, analyzeText(t, without(testLog(t, name), "gc,init", "Initial Refinement", " worker ")))
	}
	for _, c := range []struct {
		run  *result.Run
		rule string
		want result.Need
	}{
		{runOf(t, "releases/jdk11.log"), "gc-made-cards", ""},
		{runOf(t, "apps/caffeine-jdk21.gc-star.log.gz"), "gc-made-cards", result.NeedLogging},
		{withoutHeader("sources/phases-jdk11.log"), "refinement-disabled", result.NeedRecording},
	} {
		skipped := skippedRule(c.run, c.rule)
		asksForLogging := skipped != nil && strings.Contains(skipped.Reason, "gc+")
		if skipped == nil || skipped.Need != c.want || asksForLogging != (c.want == result.NeedLogging) {
			t.Errorf("%s, %s: %+v", c.run.Title(), c.rule, skipped)
		}
	}
}

func TestWithoutAClockWorkersAreNotSaidToBeIdle(t *testing.T) {
	times := regexp.MustCompile(`(?m)^\[[^\]]*\]`)
	untimed := times.ReplaceAllString(testLog(t, "scenarios/jdk21-pause-percent-1.log"), "")
	wantText(t, findingOf(onlyRun(t, analyzeText(t, untimed)), "workers-saturated").Title, "cannot keep up")
}
