package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type pausesCommand struct {
	inputFlags
	outputFlag
	Top     uint32  `default:"5" placeholder:"N" help:"Explain the N longest pauses of each run (default: ${default})."`
	GC      *uint64 `name:"gc" placeholder:"ID" help:"Show all that is known of the pause that the log calls GC(ID)."`
	Details bool    `help:"Show all that is known of each of the longest pauses, and the totals by kind of pause."`
	Format  string  `enum:"text,json,csv,markdown" default:"text" help:"Write text, json, csv or markdown."`
}

func (*pausesCommand) Help() string {
	return "It reads any G1 log of JDK 9 or later, even one made with just -Xlog:gc. " +
		"The more the log has, the more it can explain. As CSV, it writes a row for every pause.\n\n" +
		examples(
			"g1refine pauses gc.log",
			"g1refine pauses --gc 21 gc.log",
			"g1refine pauses --format csv -o pauses.csv logs/",
		)
}

// maxTop bounds memory, since each of the longest pauses is kept whole.
const maxTop = 10_000

func (c *pausesCommand) Run(ctx context.Context, a *app) error {
	if c.Top < 1 || c.Top > maxTop {
		return usageError(fmt.Sprintf("--top must be from 1 to %d; for every pause, use --format csv", maxTop))
	}
	j := c.job(c.Output)
	j.opts.WorstPauses = int(c.Top)
	if report.Format(c.Format) == report.CSV {
		return c.stream(ctx, a, j)
	}
	return c.show(ctx, a, j)
}

// wants reports whether a pause is one that --gc names. Without that flag, all are wanted.
func (c *pausesCommand) wants(pause *result.Pause) bool {
	if c.GC == nil {
		return true
	}
	return pause.GCID != nil && *pause.GCID == *c.GC
}

// stream writes a row of CSV for each pause, as the pause is read.
func (c *pausesCommand) stream(ctx context.Context, a *app, j job) error {
	j.opts.WorstPauses = 1 // every pause has its row, so the longest need not be explained again
	listing, err := a.list(ctx, j)
	if err != nil {
		return err
	}
	defer listing.Close()
	var res *result.Result
	hasRows := false
	err = a.write(c.Output, func(w io.Writer) error {
		rows := report.NewPauseWriter(w)
		j.opts.OnPause = func(run int, pause *result.Pause) error {
			if !c.wants(pause) {
				return nil
			}
			hasRows = true
			return rows.Write(run, pause)
		}
		res, err = a.analyzeBriefly(ctx, listing, j.opts)
		if err := cmp.Or(err, rows.Flush()); err != nil {
			return err
		}
		if !hasRows {
			return c.conclude(a, res, false) // this is an error, which leaves any earlier file as it was
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.conclude(a, res, true)
}

// show writes the longest pauses of each run, or the one that --gc names, as text, Markdown or JSON.
func (c *pausesCommand) show(ctx context.Context, a *app, j job) error {
	style := a.pageStyle(&c.inputFlags, c.Output, c.Format, c.Details)
	out := report.NewPauses(style)
	var named namedPauses
	if c.GC != nil {
		out = report.NewPauseStories(style)
		j.opts.OnPause = func(run int, pause *result.Pause) error {
			if c.wants(pause) {
				named.add(run, pause)
			}
			return nil
		}
	}

	var isAnyRunShown, isAnyPauseShown bool
	res, err := a.analyzeRuns(ctx, j, func(run *result.Run) {
		isShown := hasPauses(run) || run.CPU != nil
		if c.GC != nil {
			isShown = named.moveTo(run)
		}
		if isShown {
			out.Add(run)
			isAnyRunShown = true
			isAnyPauseShown = isAnyPauseShown || hasPauses(run)
		}
	})
	if err != nil {
		return err
	}
	// JSON is written even without a run, since it says why there is none.
	if isAnyRunShown || style.Format == report.JSON {
		if err := a.write(c.Output, func(w io.Writer) error { return out.Write(w, res) }); err != nil {
			return err
		}
	}
	return c.conclude(a, res, isAnyPauseShown)
}

// namedPauses keeps the pauses that --gc names until their run is finished. A run can have several,
// since a concurrent cycle's Remark and Cleanup share an id. Its methods may be called from different goroutines.
type namedPauses struct {
	mu    sync.Mutex
	byRun map[int][]result.Pause
}

func (n *namedPauses) add(run int, pause *result.Pause) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byRun == nil {
		n.byRun = map[int][]result.Pause{}
	}
	if len(n.byRun[run]) < maxTop {
		n.byRun[run] = append(n.byRun[run], *pause)
	}
}

// moveTo puts a run's named pauses in place of its longest ones, and reports whether it has any.
func (n *namedPauses) moveTo(run *result.Run) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	pauses := n.byRun[run.Number]
	delete(n.byRun, run.Number)
	if len(pauses) == 0 || !hasPauses(run) {
		return false
	}
	run.Pauses.Worst = pauses
	return true
}

func hasPauses(run *result.Run) bool { return run.Pauses != nil }

// conclude explains inputs that gave no pause, and returns the command's exit status.
// If there were pauses but isAnswered is false, then none of them was the one that --gc names.
func (c *pausesCommand) conclude(a *app, res *result.Result, isAnswered bool) error {
	if err := a.concludeWithoutPauses(res, c.opts); err != nil || isAnswered {
		return err
	}
	return usageError(fmt.Sprintf("the input has no pause called GC(%d); --format csv lists every pause", *c.GC))
}
