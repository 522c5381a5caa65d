package main

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/heap"
	"github.com/g1refine/g1refine/report"
)

type blameCommand struct {
	PID *int32        `name:"pid" placeholder:"N" help:"Read this running JVM."`
	For time.Duration `placeholder:"DURATION" help:"Watch for this long (default 10s)."`
	outputFlag
	Format string `enum:"text,json,csv,markdown" default:"text" help:"One of ${enum}."`
}

func (*blameCommand) Help() string {
	return examples("g1refine blame --pid 4711")
}

func (c *blameCommand) Run(ctx context.Context, a *app) error {
	if c.PID == nil || *c.PID <= 0 {
		return errBadPID
	}
	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, cmp.Or(c.For, 10*time.Second))
	defer cancel()
	res, err := heap.Sample(ctx, int(*c.PID))
	if err != nil {
		return err
	}
	for _, w := range res.Warnings {
		a.log.Warn().Str("code", w.Code).Msg(w.Message)
	}
	return a.write(c.Output, func(w io.Writer) error { return report.Stores(w, res, a.style(c.Output, c.Format)) })
}
