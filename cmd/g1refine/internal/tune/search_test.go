package tune

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// figures are those of one run. CPU is in cores.
type figures struct{ seconds, score, cpu, paused, p50, p99 float64 }

// realRuns has, by workload, runs that differ in nothing.
func realRuns(t *testing.T) map[string][]figures {
	t.Helper()
	text, err := os.ReadFile("../../../../testdata/results/identical-runs.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	runs := map[string][]figures{}
	for _, row := range rows[1:] {
		var f figures
		if _, err := fmt.Sscan(strings.Join(row[1:], " "), &f.seconds, &f.score, &f.cpu, &f.paused, &f.p50, &f.p99); err != nil {
			t.Fatal(err)
		}
		runs[row[0]] = append(runs[row[0]], f)
	}
	return runs
}

// world is a command without a JVM: each run is a real one drawn at random, and changed by what its flags do.
type world struct {
	runs    []figures
	random  *rand.Rand
	effects map[string]func(*figures)
	maxTime time.Duration

	spent  time.Duration
	rounds int
}

func (w *world) trial(c Candidate, round int, _ string) (*trial, error) {
	f := w.runs[w.random.IntN(len(w.runs))]
	for _, option := range c.options() {
		if effect := w.effects[option]; effect != nil {
			effect(&f)
		}
	}
	w.spent += time.Duration(f.seconds * float64(time.Second))
	return &trial{
		receipt: receipt{Seconds: f.seconds}, round: round, score: &score{text: strconv.FormatFloat(f.score, 'f', 1, 64)},
		run: &result.Run{
			StartS: new(0.0), EndS: &f.seconds, CPU: &result.CPU{ProcessMs: new(1000 * f.cpu * f.seconds)},
			Pauses: &result.Pauses{PausedShare: &f.paused, P50Ms: &f.p50, P99Ms: &f.p99},
		},
	}, nil
}

func (w *world) search(goal compare.Goal, run func(*search)) compare.Comparison {
	w.spent, w.rounds = 0, 1
	s := newSearch(bench{
		trial: w.trial, storedRounds: func(Candidate) []int { return nil },
		newRound: func() int { w.rounds++; return w.rounds }, timeLeft: func() time.Duration { return w.maxTime - w.spent },
	}, goal, 0)
	s.openRound = 1
	s.take(s.sides[0], 1, "")
	run(s)
	return s.outcome().Comparison
}

func explore(s *search) {
	s.explore(func(*result.Run) []Candidate { return levers(costly(21, "", 50, 200)) })
}

func TestFlagsThatDoNothingAreKeptInUnderTwoPercentOfSearches(t *testing.T) {
	const searches = 50
	var six []Candidate
	for i := range 6 {
		six = append(six, given(fmt.Sprint("-Dx=", i)))
	}
	for name, run := range map[string]func(*search){"a search": explore, "six given": func(s *search) { s.try(six) }, "one given": func(s *search) { s.try(six[:1]) }} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kept, all := 0, 0
			for workload, runs := range realRuns(t) {
				w, before := world{runs: runs, random: rand.New(rand.NewPCG(1, 2)), maxTime: defaultTime}, kept
				for range searches {
					if all++; w.search("", run).Keep != "" {
						kept++
					}
				}
				t.Logf("%s: %d of %d", workload, kept-before, searches)
			}
			if 50*kept >= all {
				t.Errorf("kept in %d of %d", kept, all)
			}
		})
	}
}

func TestASearchFindsWhatWasPlanted(t *testing.T) {
	const off, young, larger, tenuring = "-XX:-G1UseConcRefinement", "-XX:NewSize=205m", "-XX:NewSize=410m", "-XX:MaxTenuringThreshold=0"
	faster := func(by float64) func(*figures) { return func(f *figures) { f.score *= by } }
	for name, c := range map[string]struct {
		goal    compare.Goal
		effects map[string]func(*figures)
		want    []string
	}{
		"less CPU": {"", map[string]func(*figures){off: func(f *figures) { f.cpu *= 0.73 }}, []string{off}},
		"further":  {"", map[string]func(*figures){young: faster(1.6), larger: faster(2.4)}, []string{larger}},
		"together": {compare.GoalThroughput, map[string]func(*figures){young: faster(1.5), tenuring: faster(1.5)}, []string{young, tenuring}},
		"pauses":   {compare.GoalPauses, map[string]func(*figures){young: faster(1.2), tenuring: func(f *figures) { f.p99 *= 0.4 }}, []string{tenuring}},
	} {
		const searches = 40
		w, found := world{runs: realRuns(t)["jgrapht-quiet"], random: rand.New(rand.NewPCG(3, 4)), effects: c.effects, maxTime: defaultTime}, 0
		for range searches {
			keep := strings.Fields(w.search(c.goal, explore).Keep)
			if !slices.ContainsFunc(c.want, func(option string) bool { return !slices.Contains(keep, option) }) {
				found++
			}
		}
		if t.Logf("%s: found in %d of %d", name, found, searches); 4*found < 3*searches {
			t.Fail()
		}
	}
}

func TestASearchNeverKeepsASlowerSide(t *testing.T) {
	for workload, runs := range realRuns(t) {
		w := world{runs: runs, random: rand.New(rand.NewPCG(5, 6)), maxTime: defaultTime}
		w.effects = map[string]func(*figures){"-Dslow": func(f *figures) { f.score, f.cpu, f.paused = f.score*0.61, f.cpu*0.3, f.paused*0.3 }}
		for range 100 {
			if c := w.search("", func(s *search) { s.try([]Candidate{given("-Dslow")}) }); c.Keep != "" {
				t.Fatal(workload, c.Advice)
			}
		}
	}
}

func TestASearchKeepsToItsTimeAndDecidesOnFreshRuns(t *testing.T) {
	for _, runs := range []time.Duration{1, 5, 11, 14, 30, 60, 500} {
		w := world{runs: []figures{{10, 100, 1, 0.1, 10, 20}}, random: rand.New(rand.NewPCG(7, 8)), maxTime: runs * 10 * time.Second}
		w.effects = map[string]func(*figures){"-XX:NewSize=205m": func(f *figures) { f.score *= 2 }}
		c := w.search("", explore)
		if w.spent > w.maxTime || (c.Keep == "-XX:NewSize=205m") != (runs >= 11) {
			t.Errorf("in the time of %d runs, it took %s: %s", runs, w.spent, c.Advice)
		}
		lastDropped := 0
		for _, side := range c.Sides {
			if side.Dropped != "" {
				lastDropped = slices.Max(append(side.Rounds, lastDropped))
			}
		}
		for _, side := range c.Sides {
			if side.Label == c.Keep && (side.Runs < 4 || slices.Min(side.Rounds) <= lastDropped) {
				t.Errorf("%d runs: decided in rounds %v, and screened up to %d", runs, side.Rounds, lastDropped)
			}
		}
	}
}

// The machine gets busy just after the first run, against which the whole first round is judged.
func TestALuckyRunOfTheBaseDropsNoWinner(t *testing.T) {
	const searches, young = 40, "-XX:NewSize=205m"
	w, found := world{runs: realRuns(t)["jgrapht-quiet"], random: rand.New(rand.NewPCG(9, 10)), maxTime: defaultTime}, 0
	w.effects = map[string]func(*figures){young: func(f *figures) { f.score *= 1.3 }}
	for range searches {
		c := w.search("", func(s *search) {
			first := s.sides[0].trials[0]
			first.score.text = fmt.Sprint(2.5 * first.score.read(false))
			explore(s)
		})
		if strings.Contains(c.Keep, young) {
			found++
		}
	}
	if t.Logf("found in %d of %d", found, searches); 4*found < 3*searches {
		t.Fail()
	}
}
