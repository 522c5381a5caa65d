package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/heap"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type blameCommand struct {
	PID  *int32        `name:"pid" placeholder:"N" help:"Read this running JVM."`
	For  time.Duration `placeholder:"DURATION" help:"Stop after this long: reading for --pid (default: 10s), or the command, by SIGTERM."`
	From time.Duration `placeholder:"DURATION" help:"With a command, leave out this much of its start. A JVM's first 2 s are always left out."`
	outputFlag
	Format  string   `enum:"text,json,csv,markdown" default:"text" help:"One of ${enum}."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --. What it prints goes to stderr."`
}

func (*blameCommand) Help() string {
	return "It only reads the JVM's memory, on Linux, and shows no value from it.\n\n" +
		examples("g1refine blame --pid 4711", "g1refine blame --from 30s --for 60s --format json -- java -jar app.jar")
}

func (c *blameCommand) Run(ctx context.Context, a *app) error {
	c.Command = afterDashes(c.Command)
	if err := checkTarget(c.PID, c.Command, c.For); err != nil {
		return err
	}
	if c.From != 0 && (c.PID != nil || c.From < 0 || c.For > 0 && c.From >= c.For) {
		return usageError("--from goes with a command, and takes a duration over 0 and under that of --for")
	}
	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	watch := c.watchCommand
	if c.PID != nil {
		watch, c.For = c.watchRunning, cmp.Or(c.For, 10*time.Second)
	}
	if c.For > 0 {
		ctx, cancel = context.WithTimeout(ctx, c.For)
		defer cancel()
	}
	// The file is made first, so that a long watch is not lost to a wrong path.
	return a.write(c.Output, func(w io.Writer) error {
		res, err := watch(ctx, a)
		if err != nil {
			return err
		}
		for _, warning := range res.Warnings {
			a.log.Warn().Str("code", warning.Code).Msg(warning.Message)
		}
		return report.Stores(w, res, a.style(c.Output, c.Format))
	})
}

func (c *blameCommand) watchRunning(ctx context.Context, a *app) (*result.Blame, error) {
	res, err := heap.Sample(ctx, int(*c.PID))
	if err == nil && ctx.Err() == nil {
		a.log.Info().Msgf("JVM %d has ended", *c.PID)
	}
	return res, err
}

// watchCommand runs the command to its end.
func (c *blameCommand) watchCommand(ctx context.Context, a *app) (*result.Blame, error) {
	if !proc.CanSee() {
		return nil, heap.ErrNotLinux
	}
	mark := "G1REFINE_BLAME=" + rand.Text() // by which its descendants are known
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), mark), a.stdin, a.stderr, a.stderr
	family := func() []int { return append(proc.Inheritors(mark), cmd.Process.Pid) }
	cmd.Cancel = func() error {
		for _, pid := range family() {
			_ = proc.Signal(pid, proc.Terminate) // it may just have ended
		}
		return nil
	}
	if err := cmd.Start(); err != nil {
		return nil, cannotRun(c.Command[0], err)
	}
	running, stop := context.WithCancel(ctx)
	var command sync.WaitGroup
	defer command.Wait()
	command.Go(func() {
		defer stop()
		if err := cmd.Wait(); err != nil && ctx.Err() == nil {
			a.warn(fmt.Sprintf("%s failed: %v", c.Command[0], err))
		}
	})
	proc.Sleep(running, c.From)
	return a.watchBusiest(running, family)
}

// watchBusiest watches every JVM among the processes until ctx is done. Of several, such as
// a build tool and its fork, it returns the one that changed the most cards.
func (a *app) watchBusiest(ctx context.Context, processes func() []int) (busiest *result.Blame, fault error) {
	var watchers sync.WaitGroup
	var mu sync.Mutex
	fault = errors.New("none lived past its first 2 s and --from; for one in the background or in a container, use --pid")
	watch := func(pid int) {
		res, err := heap.Sample(ctx, pid)
		mu.Lock()
		defer mu.Unlock()
		if err == nil && (busiest == nil || res.Cards > busiest.Cards) {
			busiest = res
		} else if err != nil && !errors.Is(err, heap.ErrNoProcess) {
			fault = err
			a.warn(err.Error()) // at once, as the command may go on for hours
		}
	}
	for known := map[int]bool{}; ctx.Err() == nil; proc.Sleep(ctx, 200*time.Millisecond) {
		for _, pid := range processes() {
			if !known[pid] && proc.HasThread(pid, proc.VMThread) { // a script may yet become a JVM
				known[pid] = true
				watchers.Go(func() { watch(pid) })
			}
		}
	}
	watchers.Wait()
	if busiest == nil {
		return nil, fmt.Errorf("the command ran no JVM that could be read: %w", fault)
	}
	return busiest, nil
}
