package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	if len(c.Command) > 0 && c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	switch {
	case (c.PID == nil) == (len(c.Command) == 0):
		return usageError(`give either --pid N, or a command after --; "g1refine record" lists the running JVMs`)
	case c.PID != nil && *c.PID <= 0:
		return errBadPID
	case c.For < 0:
		return usageError("--for takes a duration over 0, such as 60s")
	case c.From != 0 && (c.PID != nil || c.From < 0 || c.For > 0 && c.From >= c.For):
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
	if err := heap.CheckSystem(); err != nil {
		return nil, err
	}
	mark := "G1REFINE_BLAME=" + rand.Text() // by which its descendants are known
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), mark), a.stdin, a.stderr, a.stderr
	family := func() []int { return append(proc.Inheritors(mark), cmd.Process.Pid) }
	cmd.Cancel = func() error {
		for _, pid := range family() {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Signal(proc.Terminate) // it may just have ended
			}
		}
		return nil
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, exitError{exitNotFound, fmt.Sprintf("cannot run %s: no such command", c.Command[0])}
	} else if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(ctx)
	busiest := make(chan *result.Blame)
	go func() {
		warming, cancel := context.WithTimeout(running, c.From)
		defer cancel()
		<-warming.Done()
		busiest <- a.watchBusiest(running, family)
	}()
	if err := cmd.Wait(); err != nil && ctx.Err() == nil {
		a.warn(fmt.Sprintf("%s failed: %v", c.Command[0], err))
	}
	stop()
	if res := <-busiest; res != nil {
		return res, nil
	}
	return nil, errors.New("the command ran no JVM that could be read in that time; if it starts one in the background or in a container, use --pid")
}

// watchBusiest watches every JVM among the processes until ctx is done. Of several, such as
// a build tool and its fork, it returns the one that changed the most cards.
func (a *app) watchBusiest(ctx context.Context, processes func() []int) (busiest *result.Blame) {
	var watchers sync.WaitGroup
	var mu sync.Mutex
	watch := func(pid int) {
		res, err := heap.Sample(ctx, pid)
		for errors.Is(err, heap.ErrNoJVM) && ctx.Err() == nil { // a script may yet become one
			res, err = heap.Sample(ctx, pid)
		}
		mu.Lock()
		defer mu.Unlock()
		if err == nil && (busiest == nil || res.Cards > busiest.Cards) {
			busiest = res
		} else if err != nil && !errors.Is(err, heap.ErrNoJVM) && !errors.Is(err, heap.ErrNoProcess) {
			a.warn(err.Error())
		}
	}
	for known := map[int]bool{}; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		for _, pid := range processes() {
			if !known[pid] {
				known[pid] = true
				watchers.Go(func() { watch(pid) })
			}
		}
	}
	watchers.Wait()
	return busiest
}
