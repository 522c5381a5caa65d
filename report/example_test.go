package report_test

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report"
)

func ExampleNewEventWriter() {
	events, err := report.NewEventWriter(os.Stdout, report.NDJSON)
	if err != nil {
		log.Fatal(err)
	}
	stream := strings.NewReader("[1.237s][trace][gc,refine] Activated worker 0, current: 88864\n")
	analyzer := refine.NewAnalyzer(refine.Options{Observer: events})
	if err := analyzer.Read(context.Background(), "gc.log", stream); err != nil {
		log.Fatal(err)
	}
	if err := events.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: {"source":"gc.log","run":1,"line":1,"time_s":1.237,"kind":"activated","worker":0,"pending":88864}
}
