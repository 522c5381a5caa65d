package main

import (
	"context"
	"io"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type eventsCommand struct {
	inputFlags
	outputFlag
	Format string `enum:"ndjson,csv,trace" default:"ndjson" help:"Write ndjson, csv, or a trace for ui.perfetto.dev."`
}

func (*eventsCommand) Help() string {
	return "An event is one line of the log that g1refine understands, with its numbers as named fields.\n\n" +
		examples(
			"g1refine events gc.log | head",
			"g1refine events --format trace -o trace.json --to 60s gc.log",
		)
}

func (c *eventsCommand) Run(ctx context.Context, a *app) error {
	j := c.job(c.Output)
	j.opts.WorstPauses = 1 // none is shown, and explaining each takes time
	listing, err := a.list(ctx, j)
	if err != nil {
		return err
	}
	defer listing.Close()
	var res *result.Result
	err = a.write(c.Output, func(w io.Writer) error {
		events, err := report.NewEventWriter(w, report.Format(c.Format))
		if err != nil {
			return err
		}
		// No write may outlive an early return. That return's own error matters more than the write's.
		defer func() { _ = events.Wait() }()
		j.opts.Observer = events
		res, err = a.analyzeBriefly(ctx, listing, j.opts)
		if err != nil {
			return err
		}
		if len(res.Runs) == 0 && !isStdout(c.Output) {
			return a.conclude(res, j.opts) // this is an error, which leaves any earlier file as it was
		}
		return events.Close()
	})
	if err != nil {
		return err
	}
	a.tellMissingLogging(res)
	return a.conclude(res, j.opts)
}
