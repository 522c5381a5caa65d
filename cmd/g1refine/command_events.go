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
	Format string `enum:"ndjson,csv,trace" default:"ndjson" help:"One of ${enum}. Perfetto opens a trace."`
}

func (*eventsCommand) Help() string {
	return examples("g1refine events gc.log | head", "g1refine events --format trace -o trace.json --to 60s gc.log")
}

func (c *eventsCommand) Run(ctx context.Context, a *app) error {
	j := c.job(c.Output)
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
		defer func() { _ = events.Wait() }() // on an early return, whose own error matters more
		j.opts.Observer = events
		res, err = a.analyzeListing(ctx, listing, j.opts)
		if err != nil {
			return err
		}
		if len(res.Runs) == 0 && !isStdout(c.Output) {
			return a.conclude(res, j.opts) // an error, so the file stays as it was
		}
		return events.Close()
	})
	if err != nil {
		return err
	}
	a.tellMissingLogging(res)
	return a.conclude(res, j.opts)
}
