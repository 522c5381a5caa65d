package report_test

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

// candidateWith returns a side with a run of each score, in rounds from 1 on. It pauses for 10% of its time.
func candidateWith(label string, scores ...float64) compare.Side {
	side := compare.Side{Label: label, Score: &compare.Score{Values: scores}, Rounds: []int{}}
	if label != "base" {
		side.Flags = strings.Fields(label)
	}
	for i := range scores {
		side.Rounds = append(side.Rounds, i+1)
		side.Runs = append(
			side.Runs,
			&result.Run{Pauses: &result.Pauses{PausedShare: new(0.1), P50Ms: new(12.0), P99Ms: new(30.0)}},
		)
	}
	return side
}

// wordsOf returns a text with single spaces in place of the padding and the line breaks.
func wordsOf(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestAnExperimentsTableHasNamesFirstUnitsAndOneFigureForTheBase(t *testing.T) {
	dropped := candidateWith("-XX:Slow=1", 50, 50)
	dropped.Dropped = "It was dropped after 2 rounds."
	failed := candidateWith("-XX:Broken=1")
	failed.Failure = "The command ended with status 1."
	// The base's geometric mean is 200, and its median is 250.
	c := compare.Workload([]compare.Side{
		candidateWith("base", 100, 400, 100, 400), failed, dropped,
		candidateWith("-XX:+UnlockDiagnosticVMOptions -XX:-Fast", 125, 500, 125, 500),
	})
	advice.Give(&c, advice.NoGoal)
	var out strings.Builder
	if err := report.Experiment(&out, &c, report.Style{Format: report.Text}); err != nil {
		t.Fatal(err)
	}

	// 10% of the time at 200 operations a second is 500 µs for each. The slow side's ratios are 1/2 and 1/8.
	for _, want := range []string{
		"candidate outcome runs score paused median p99 " +
			"base 4 200 500 µs/op 12 ms 30 ms " +
			"-Fast better 4 +25% -20% (0%) (0%) " +
			"Slow=1 dropped 2 (-75%) (+300%) (0%) (0%) " +
			"Broken=1 failed 0 - - - -",
		"-XX:Broken=1. The command ended with status 1.",
		"the score rises from 200 to 250 (+25%) and the pause time falls from 500 to 400 µs/op (-20%).",
		"own JVM options: -XX:+UnlockDiagnosticVMOptions -XX:-Fast",
	} {
		if !strings.Contains(wordsOf(out.String()), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestAComparisonsTableShowsMediansAndTheirChange(t *testing.T) {
	sides := []compare.Side{candidateWith("old", 90, 100, 100, 105), candidateWith("new", 149, 150, 150, 180)}
	for i := range sides {
		sides[i].Rounds = nil
	}
	var out strings.Builder
	if err := report.Comparisons(&out, compare.Compare(sides), report.Style{Format: report.Text}); err != nil {
		t.Fatal(err)
	}
	want := "Figures that decide figure old new change " +
		"score 100 ±10% 150 ±20% +50% gain (p=0.029) pause time (µs/op)"
	if !strings.Contains(wordsOf(out.String()), want) {
		t.Errorf("no %q in\n%s", want, &out)
	}
}
