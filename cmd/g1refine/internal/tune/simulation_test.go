package tune

// These tests run whole searches on a simulated command. Its noise is real: each trial is one of a workload's identical
// runs, drawn at random, and then changed by what the test says that its flags do.

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// figures are those of one simulated trial.
type figures struct{ seconds, score, cpus, pausedShare, p50Ms, p99Ms float64 }

// realRuns returns, for each workload, runs that differ in nothing but chance.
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
		_, err := fmt.Sscan(
			strings.Join(row[1:], " "),
			&f.seconds,
			&f.score,
			&f.cpus,
			&f.pausedShare,
			&f.p50Ms,
			&f.p99Ms,
		)
		if err != nil {
			t.Fatal(err)
		}
		runs[row[0]] = append(runs[row[0]], f)
	}
	return runs
}

// effects says what each JVM argument does to a trial.
type effects map[string]func(*figures)

func faster(factor float64) func(*figures) { return func(f *figures) { f.score *= factor } }

// simulation is a [bench] without a JVM.
type simulation struct {
	runs    []figures
	effects effects
	random  *rand.Rand
	goal    advice.Goal
	// exactRounds is as for --runs.
	exactRounds int
	maxTime     time.Duration

	spent  time.Duration
	rounds int
}

func simulate(runs []figures, effects effects) *simulation {
	return &simulation{runs: runs, effects: effects, random: rand.New(rand.NewPCG(1, 2)), maxTime: defaultTime}
}

func (w *simulation) trial(c Candidate, round int, _ string) (*trial, error) {
	f := w.runs[w.random.IntN(len(w.runs))]
	for _, arg := range c.args() {
		if effect := w.effects[arg]; effect != nil {
			effect(&f)
		}
	}
	t := &trial{
		receipt: receipt{Seconds: f.seconds},
		round:   round,
		score:   &score{text: strconv.FormatFloat(f.score, 'f', 1, 64)},
		run: &result.Run{
			StartS: new(0.0),
			EndS:   &f.seconds,
			CPU:    &result.CPU{ProcessMs: new(1000 * f.cpus * f.seconds)},
			Pauses: &result.Pauses{PausedShare: &f.pausedShare, P50Ms: &f.p50Ms, P99Ms: &f.p99Ms},
		},
	}
	w.spent += t.length()
	return t, nil
}

// search does the base's first trial, lets run do the rest, and returns the outcome.
func (w *simulation) search(run func(*search)) compare.Comparison {
	w.spent = 0
	w.rounds = 1
	s := newSearch(bench{
		trial:        w.trial,
		storedRounds: func(Candidate) []int { return nil },
		newRound: func() int {
			w.rounds++
			return w.rounds
		},
		timeLeft: func() time.Duration { return w.maxTime - w.spent },
	}, w.goal, w.exactRounds)
	s.openRound = 1
	s.take(s.base, 1, "")
	run(s)
	return s.outcome().Comparison
}

// count returns in how many of some searches the outcome passes a test.
func (w *simulation) count(searches int, run func(*search), passes func(compare.Comparison) bool) int {
	passed := 0
	for range searches {
		if passes(w.search(run)) {
			passed++
		}
	}
	return passed
}

// exploring returns a search among the options for a JDK release.
func exploring(release int) func(*search) {
	return func(s *search) {
		s.explore(func(*result.Run) []Candidate { return candidatesFor(costly(release, "")) })
	}
}

// trying returns a test of the given arguments, each as a candidate of its own.
func trying(args ...string) func(*search) {
	var candidates []Candidate
	for _, arg := range args {
		candidates = append(candidates, given(arg))
	}
	return func(s *search) { s.try(candidates) }
}

// keeps returns a test for an outcome that keeps all of the arguments, or anything at all if there are none.
func keeps(args ...string) func(compare.Comparison) bool {
	return func(c compare.Comparison) bool {
		isMissing := func(arg string) bool { return !slices.Contains(strings.Fields(c.Keep), arg) }
		return c.Keep != "" && !slices.ContainsFunc(args, isMissing)
	}
}

const (
	refinementOff = "-XX:-G1UseConcRefinement"
	largerYoung   = "-XX:NewSize=205m"
	largestYoung  = "-XX:NewSize=409m"
	tenureAtOnce  = "-XX:MaxTenuringThreshold=0"
)

func TestFlagsThatDoNothingAreKeptInUnderTwoPercentOfSearches(t *testing.T) {
	const searches = 50
	six := trying("-Da", "-Db", "-Dc", "-Dd", "-De", "-Df")
	for name, c := range map[string]struct {
		run         func(*search)
		exactRounds int
	}{
		"a search": {exploring(21), 0}, "six given": {six, 0}, "one given": {trying("-Da"), 0},
		"a search in four rounds": {exploring(21), 4}, "six given in four rounds": {six, 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			workloads := realRuns(t)
			kept := 0
			for _, workload := range slices.Sorted(maps.Keys(workloads)) {
				w := simulate(workloads[workload], nil)
				w.exactRounds = c.exactRounds
				kept += w.count(searches, c.run, keeps())
			}
			all := searches * len(workloads)
			t.Logf("kept in %d of %d", kept, all)
			if 50*kept >= all {
				t.Fail()
			}
		})
	}
}

func TestASearchFindsWhatWasPlanted(t *testing.T) {
	const searches = 40
	for name, c := range map[string]struct {
		goal    advice.Goal
		effects effects
		want    []string
	}{
		"less CPU": {
			advice.NoGoal, effects{refinementOff: func(f *figures) { f.cpus *= 0.73 }}, []string{refinementOff},
		},
		"bolder": {
			advice.NoGoal, effects{largerYoung: faster(1.6), largestYoung: faster(2.4)}, []string{largestYoung},
		},
		"together": {
			advice.Throughput, effects{largerYoung: faster(1.5), tenureAtOnce: faster(1.5)},
			[]string{largerYoung, tenureAtOnce},
		},
		"pauses": {
			advice.Pauses, effects{largerYoung: faster(1.2), tenureAtOnce: func(f *figures) { f.p99Ms *= 0.4 }},
			[]string{tenureAtOnce},
		},
	} {
		w := simulate(realRuns(t)["jgrapht-quiet"], c.effects)
		w.goal = c.goal
		found := w.count(searches, exploring(21), keeps(c.want...))
		t.Logf("%s: found in %d of %d", name, found, searches)
		if 4*found < 3*searches {
			t.Fail()
		}
	}
}

// zooKeeper returns a simulation of ZooKeeper on JDK 17, with the effects that its flags were measured to have.
// A run takes 15 s. Its score varies by scoreNoise, as a standard deviation, and its pauses vary by more than that.
func zooKeeper(scoreNoise float64) *simulation {
	random := rand.New(rand.NewPCG(3, 4))
	vary := func(value, deviation float64) float64 { return value * math.Exp(deviation*random.NormFloat64()) }
	var runs []figures
	for range 200 {
		speed := vary(1, scoreNoise)
		runs = append(runs, figures{
			seconds: 15, score: 20_000 * speed, cpus: vary(1.7, 0.01),
			pausedShare: vary(0.05*speed, 0.06), p50Ms: vary(12, 0.05), p99Ms: vary(30, 0.15),
		})
	}
	scale := func(score, pauseTime, p50, p99 float64) func(*figures) {
		return func(f *figures) {
			f.score *= score
			f.pausedShare *= pauseTime * score
			f.p50Ms *= p50
			f.p99Ms *= p99
		}
	}
	return simulate(runs, effects{
		tenureAtOnce:                 scale(1.01, 0.43, 0.69, 0.71),
		"-XX:MaxTenuringThreshold=1": scale(1, 0.85, 0.95, 0.95),
		largerYoung:                  scale(1.03, 0.61, 1.28, 1.15),
		largestYoung:                 scale(1.03, 0.5, 1.6, 1.4),
		"-XX:G1HeapRegionSize=8m":    scale(1, 1.09, 1.13, 1.15),
	})
}

// The best flag for ZooKeeper leaves its score alone, so noise in the other candidates' scores must not push it out.
func TestAClearGainInPausesIsNotLostToNoiseInTheScore(t *testing.T) {
	const searches = 40
	isFinalist := func(c compare.Comparison) bool {
		return slices.ContainsFunc(c.Sides, func(side compare.ComparedSide) bool {
			return side.Dropped == "" && slices.Contains(side.Flags, tenureAtOnce)
		})
	}
	isAdvised := func(c compare.Comparison) bool {
		return strings.Contains(fmt.Sprint(c.Advice, c.Offers), tenureAtOnce)
	}
	for _, c := range []struct {
		scoreNoise float64
		// leastKept is lower with more noise, since 15 minutes then cannot always show that the score is no worse.
		leastKept int
	}{{0.02, 38}, {0.05, 32}, {0.10, 16}} {
		w := zooKeeper(c.scoreNoise)
		var outcomes []compare.Comparison
		for range searches {
			outcomes = append(outcomes, w.search(exploring(17)))
		}
		confirmed, advised := len(filter(outcomes, isFinalist)), len(filter(outcomes, isAdvised))
		kept := len(filter(outcomes, keeps(tenureAtOnce)))
		t.Logf("noise %v: a finalist in %d, advised in %d and kept in %d", c.scoreNoise, confirmed, advised, kept)
		if min(confirmed, advised) < searches*95/100 || kept < c.leastKept {
			t.Fail()
		}
	}
}

func TestASearchNeverKeepsASlowerSide(t *testing.T) {
	slower := effects{"-Dslow": func(f *figures) {
		f.score *= 0.61
		f.cpus *= 0.3
		f.pausedShare *= 0.3
	}}
	for workload, runs := range realRuns(t) {
		if kept := simulate(runs, slower).count(100, trying("-Dslow"), keeps()); kept > 0 {
			t.Errorf("%s: kept %d times", workload, kept)
		}
	}
}

// steady is a workload without any noise.
var steady = []figures{{seconds: 10, score: 100, cpus: 1, pausedShare: 0.1, p50Ms: 10, p99Ms: 20}}

func TestASearchKeepsToItsTimeAndDecidesOnNewRounds(t *testing.T) {
	for _, trials := range []time.Duration{1, 5, 11, 14, 30, 60, 500} {
		w := simulate(steady, effects{largerYoung: faster(2)})
		w.maxTime = trials * 10 * time.Second
		c := w.search(exploring(21))
		if w.spent > w.maxTime || (c.Keep == largerYoung) != (trials >= 11) {
			t.Errorf("in the time of %d trials, it took %s: %s", trials, w.spent, c.Advice)
		}
		lastScreened := 0
		for _, side := range c.Sides {
			if side.Dropped != "" {
				lastScreened = slices.Max(append(side.Rounds, lastScreened))
			}
		}
		for _, side := range c.Sides {
			if side.Label == c.Keep && (side.Runs != 4 || slices.Min(side.Rounds) <= lastScreened) {
				t.Errorf("%d trials: decided in rounds %v, and screened up to %d", trials, side.Rounds, lastScreened)
			}
		}
	}
}

func TestExactRoundsAreAllThatIsRun(t *testing.T) {
	for name, run := range map[string]func(*search){
		"a search": exploring(21), "given": trying("-Da", largerYoung, "-Db"),
	} {
		for _, rounds := range []int{1, 4, 5} {
			w := simulate(steady, effects{largerYoung: faster(2)})
			w.exactRounds = rounds
			c := w.search(run)
			if w.rounds != rounds || c.Sides[0].Runs != rounds || (c.Keep == largerYoung) != (rounds >= 4) {
				t.Errorf("%s with --runs %d took %d rounds: %s", name, rounds, w.rounds, c.Advice)
			}
		}
	}
}

func TestAFlagThatAddsNothingIsLeftOutOfTheAdvice(t *testing.T) {
	// Either flag alone gives the whole gain.
	doubled := func(f *figures) { f.score = 200 }
	c := simulate(steady, effects{largerYoung: doubled, tenureAtOnce: doubled}).search(exploring(21))
	if len(strings.Fields(c.Keep)) != 1 {
		t.Error(c.Advice)
	}
}

// The machine gets busy just after the first trial, which the whole first round is compared with.
func TestALuckyTrialOfTheBaseDropsNoWinner(t *testing.T) {
	const searches = 40
	w := simulate(realRuns(t)["jgrapht-quiet"], effects{largerYoung: faster(1.3)})
	afterLuck := func(s *search) {
		first := s.base.trials[0].score
		first.text = fmt.Sprint(2.5 * first.number(false))
		exploring(21)(s)
	}
	found := w.count(searches, afterLuck, keeps(largerYoung))
	t.Logf("found in %d of %d", found, searches)
	if 4*found < 3*searches {
		t.Fail()
	}
}

func TestTheOutcomeSaysWhyAWinnerWasDropped(t *testing.T) {
	pausing := func(factor float64) func(*figures) { return func(f *figures) { f.pausedShare *= factor } }
	cheap := func(f *figures) { f.cpus *= 0.9 }
	w := simulate(steady, effects{"-Dgood": pausing(0.7), "-Dbest": pausing(0.4), "-Dcheap": cheap})
	c := w.search(trying("-Dgood", "-Dbest", "-Dcheap"))
	if c.Keep != "-Dbest" || !strings.Contains(c.Sides[1].Dropped, "for -Dbest") || c.Sides[3].Dropped != "" {
		t.Errorf("kept %s; the others: %q, %q", c.Keep, c.Sides[1].Dropped, c.Sides[3].Dropped)
	}

	// There is time for the 16 trials of the screening, and then to confirm only one candidate.
	w.maxTime = 26 * 10 * time.Second
	if c := w.search(trying("-Dgood", "-Dbest", "-Dcheap")); c.Keep != "-Dbest" {
		t.Error(c.Advice)
	}
}

func TestSidesTakeTurnsAndExactRoundsCountTheirRivals(t *testing.T) {
	w := simulate(steady, nil)
	w.exactRounds = 3
	var order []string
	w.search(func(s *search) {
		s.trial = func(c Candidate, round int, step string) (*trial, error) {
			order = append(order, c.label())
			return w.trial(c, round, step)
		}
		trying("a", "b")(s)
		if rivals := s.measured(s.candidates[0]).Rivals; rivals != 1 {
			t.Errorf("%d rivals", rivals)
		}
	})
	// The base has had its trial of round 1 already.
	if got := strings.Join(order, " "); got != "a b b a base base a b" {
		t.Error(got)
	}
}

// There are 11 candidates. In the shorter time, 28 trials leave the 14 that are a third of the 42 which fit.
func TestScreeningKeepsToItsScheduleAndSavesAThirdOfTheTime(t *testing.T) {
	for trials, want := range map[time.Duration]string{500: "[11 10 6 4]", 44: "[11 10 4]"} {
		w := simulate(steady, nil)
		w.maxTime = trials * 10 * time.Second
		var candidatesInRound []int
		for _, side := range w.search(exploring(21)).Sides[1:] {
			for _, round := range side.Rounds {
				if round > len(candidatesInRound) {
					candidatesInRound = append(candidatesInRound, 0)
				}
				candidatesInRound[round-1]++
			}
		}
		if got := fmt.Sprint(candidatesInRound); got != want {
			t.Errorf("in the time of %d trials: got %s, want %s", trials, got, want)
		}
	}
}

func TestAFailedCandidateIsNotRunAgain(t *testing.T) {
	for _, exactRounds := range []int{0, 4} {
		w := simulate(steady, nil)
		w.exactRounds = exactRounds
		attempts := 0
		w.search(func(s *search) {
			s.trial = func(c Candidate, round int, step string) (*trial, error) {
				if c.isBase() {
					return w.trial(c, round, step)
				}
				attempts++
				return nil, failure("did not start")
			}
			trying("a", "b")(s)
		})
		if attempts != 2 || w.rounds != 1 {
			t.Errorf("with --runs %d: %d attempts in %d rounds", exactRounds, attempts, w.rounds)
		}
	}
}
