package refine_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine"
)

func ExampleAnalyze() {
	result, err := refine.Analyze(context.Background(), "../testdata/releases/jdk21.log")
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range result.Runs {
		for _, w := range run.Workers {
			if w.Rate != nil {
				fmt.Printf("worker %d: %.0f cards/ms (%s)\n", w.ID, w.Rate.Mean, w.Rate.Basis)
			}
		}
	}
	// Output:
	// worker 0: 555 cards/ms (logged)
	// worker 1: 368 cards/ms (logged)
	// worker 2: 379 cards/ms (logged)
	// worker 3: 384 cards/ms (logged)
}

func ExampleAnalyzer() {
	stream := strings.NewReader("Deactivated worker 0, off threshold: 1322, cards: 28, refined 1308, rate 687.02c/ms\n")
	analyzer := refine.NewAnalyzer(refine.Options{})
	if err := analyzer.Read(context.Background(), "gc.log", stream); err != nil {
		log.Fatal(err)
	}
	run := analyzer.Result().Runs[0]
	fmt.Println(*run.Total.RefinedCards, "cards in", *run.Total.BusyMs, "ms; verdict", run.Verdict)
	// Output: 1308 cards in 1.904 ms; verdict unknown
}

func ExampleAnalyzeWith() {
	options := refine.Options{From: refine.AtUptime(time.Hour)}
	result, err := refine.AnalyzeWith(context.Background(), options, "../testdata/releases/jdk21.log")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Runs), "runs:", result.WhyNoRuns())
	// Output: 0 runs: out-of-range
}
