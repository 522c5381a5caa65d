package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/heap"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report"
)

type blameCommand struct {
	PID *int32 `name:"pid" placeholder:"N" help:"Watch the running JVM that has this process id."`

	For time.Duration `placeholder:"DURATION" help:"Watch for this long (default with --pid: 10s). A command is ended."`

	From time.Duration `placeholder:"DURATION" help:"Leave out this much of a command's start, such as 30s."`
	lookThroughFlag
	SearchFor time.Duration `placeholder:"DURATION" default:"10s" help:"Search for owners for at most this long."`

	Details bool `help:"Also show the whole path from each owner to the written field."`
	outputFlag
	Format string `enum:"text,json,csv,markdown" default:"text" help:"Write text, json, csv or markdown."`

	Command []string `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --."`
}

func (*blameCommand) Help() string {
	return "It reads the JVM's memory and changes nothing. Only the names of classes and fields come out. " +
		"Where the stores go into a collection or an array, it names the owner: your own field that holds it. " +
		"It needs Linux. A JVM's first 2 s are left out, and a command's own output goes to stderr.\n\n" +
		examples(
			"g1refine blame --pid 4711",
			"g1refine blame --pid 4711 --look-through com.google.common --details",
			"g1refine blame --from 30s --for 60s --format json -- java -jar app.jar",
		)
}

// defaultWatch is how long a running JVM is watched without --for.
const defaultWatch = 10 * time.Second

// lookThroughFlag is shared by blame and "record --blame".
type lookThroughFlag struct {
	LookThrough []string `placeholder:"PACKAGE" help:"Blame the fields that hold this library's objects, not its own."`
}

// checkLookThrough checks the names, and takes off an ending such as ".*".
func (f *lookThroughFlag) checkLookThrough() error {
	for i, name := range f.LookThrough {
		f.LookThrough[i] = strings.TrimRight(strings.TrimSpace(name), ".*")
		if !javaName.MatchString(f.LookThrough[i]) {
			return usageError(fmt.Sprintf("--look-through takes a package or a class, such as com.google.common, "+
				"and %q is neither", name))
		}
	}
	return nil
}

// javaName matches the name of a package or a class.
var javaName = regexp.MustCompile(`^[\pL\pN_$]+(\.[\pL\pN_$]+)*$`)

// check checks the flags, and puts them into their plainest form.
func (c *blameCommand) check() error {
	c.Command = afterDashes(c.Command)
	if err := checkTarget(c.PID, c.Command, c.For); err != nil {
		return err
	}
	switch {
	case c.From != 0 && c.PID != nil:
		return usageError("--from goes with a command; a running JVM is watched from now on")
	case c.From < 0 || c.For > 0 && c.From >= c.For:
		return usageError("--from takes a duration over 0, and shorter than that of --for")
	case c.SearchFor <= 0:
		return usageError("--search-for takes a duration over 0, such as 60s")
	}
	if c.PID != nil {
		c.For = cmp.Or(c.For, defaultWatch)
	}
	return c.checkLookThrough()
}

func (c *blameCommand) Run(ctx context.Context, a *app) error {
	if err := c.check(); err != nil {
		return err
	}
	// The output file is made first, so that a long watch is not lost to a wrong path.
	return a.write(c.Output, func(w io.Writer) error {
		watch := c.watchCommand
		if c.PID != nil {
			watch = c.watchRunning
		}
		res, err := watch(ctx, a)
		if err != nil {
			return err
		}
		for _, warning := range res.Warnings {
			a.log.Warn().Str("code", warning.Code).Msg(warning.Message)
		}
		style := a.style(c.Output, c.Format)
		style.Details = c.Details
		return report.Stores(w, res, style)
	})
}

// untilWatchEnds returns a context that ends after --for, or at a signal.
func (c *blameCommand) untilWatchEnds(ctx context.Context, a *app) (context.Context, context.CancelFunc) {
	ctx, stopListening := a.untilSignal(ctx)
	if c.For == 0 {
		return ctx, stopListening
	}
	limited, cancel := context.WithTimeout(ctx, c.For)
	context.AfterFunc(limited, stopListening) // A later signal is for the search.
	return limited, cancel
}

// sample watches one JVM until watching is done. It shows the progress of the search for owners that follows, and
// lets a signal cut that short.
func (c *blameCommand) sample(watching context.Context, a *app, pid int) (*result.Blame, error) {
	sampling, done := context.WithCancel(context.WithoutCancel(watching))
	defer done()
	defer a.progress.stop()
	return heap.Sample(watching, pid, heap.Options{
		LookThrough: c.LookThrough,
		SearchLimit: c.SearchFor,
		OnLastSearch: func(limit time.Duration, stop func()) {
			interrupted, stopListening := a.untilSignal(sampling)
			context.AfterFunc(interrupted, func() {
				stopListening()
				stop()
			})
			showOwnerSearch(interrupted, a, limit)
		},
	})
}

// showOwnerSearch shows a progress bar on a terminal. Elsewhere it logs one line, if the search proves to be long.
func showOwnerSearch(searching context.Context, a *app, limit time.Duration) {
	const quietTime = 2 * time.Second
	text := "searching for owners, for up to " + units.Duration(limit.Seconds())
	if !a.Quiet && a.LogFormat == "text" && isTerminal(a.stderr) {
		a.progress.startTimed(a.stderr, text, time.Now(), limit)
		return
	}
	timer := time.AfterFunc(quietTime, func() { a.log.Info().Msg(text) })
	context.AfterFunc(searching, func() { timer.Stop() })
}

func (c *blameCommand) watchRunning(ctx context.Context, a *app) (*result.Blame, error) {
	watching, cancel := c.untilWatchEnds(ctx, a)
	defer cancel()
	res, err := c.sample(watching, a, int(*c.PID))
	if err == nil && watching.Err() == nil {
		a.log.Info().Msgf("JVM %d has ended", *c.PID)
	}
	return res, err
}

// watchCommand runs the command, and watches its JVMs until it ends or the watch does. The command is ended only after
// the search for owners, which needs the JVM's heap.
func (c *blameCommand) watchCommand(ctx context.Context, a *app) (*result.Blame, error) {
	if !proc.CanSee() {
		return nil, heap.ErrNotLinux
	}
	commandRuns, endCommand := context.WithCancel(ctx)
	defer endCommand()
	command := proc.Command{Args: c.Command, Stdin: a.stdin, Stdout: a.stderr, Stderr: a.stderr, Tell: a.warn}
	running, err := command.Start(commandRuns)
	if err != nil {
		return nil, cannotRun(c.Command[0], err)
	}
	watching, endWatch := c.untilWatchEnds(ctx, a)
	defer endWatch()
	go func() {
		<-running.Done()
		endWatch()
	}()
	jvms := c.watchJVMs(watching, a, running)
	endCommand()
	if exit := running.Wait(); exit.Status != 0 && !exit.WasStopped {
		a.warn(fmt.Sprintf("%s ended with status %d", c.Command[0], exit.Status))
	}
	chosen, err := chooseApplication(jvms)
	if err != nil {
		return nil, err
	}
	if len(jvms) > 1 {
		a.log.Info().Msg(report.Plain(fmt.Sprintf("the command ran %s; this is the result of JVM %d, which ran %s",
			units.Plural(len(jvms), "JVM"), chosen.pid, chosen.program)))
	}
	return chosen.blame, nil
}

// watchedJVM is one of a command's JVMs, with what was seen in it, or why nothing was.
type watchedJVM struct {
	pid     int
	program string
	blame   *result.Blame
	err     error
}

// watchJVMs watches every JVM that a command starts, until watching is done. Helpers are watched too, since whether a
// launcher does the work itself is known only at the end.
func (c *blameCommand) watchJVMs(watching context.Context, a *app, running *proc.Running) []*watchedJVM {
	const pollInterval = 200 * time.Millisecond
	var jvms []*watchedJVM
	var watchers sync.WaitGroup
	proc.Sleep(watching, c.From)
	for ; watching.Err() == nil; proc.Sleep(watching, pollInterval) {
		for _, pid := range running.Processes() {
			isKnown := slices.ContainsFunc(jvms, func(j *watchedJVM) bool { return j.pid == pid })
			if isKnown || !proc.HasThread(pid, proc.VMThread) { // A script may yet replace itself with a JVM.
				continue
			}
			j := &watchedJVM{pid: pid, program: harness.ProgramOf(jvm.ProgramOf(pid))}
			jvms = append(jvms, j)
			watchers.Go(func() {
				j.blame, j.err = c.sample(watching, a, pid)
				isHelper := harness.RoleOfProgram(j.program) != result.NoHelper
				if j.err != nil && !errors.Is(j.err, heap.ErrNoProcess) && !isHelper {
					a.warn(j.err.Error()) // It is said at once, since the command may go on for hours.
				}
			})
		}
	}
	watchers.Wait()
	return jvms
}

// chooseApplication returns the JVM to report on. Launchers and build tools are left out, and of the others it is
// the one that dirtied the most cards.
func chooseApplication(jvms []*watchedJVM) (*watchedJVM, error) {
	var programs []string
	for _, j := range jvms {
		programs = append(programs, j.program)
	}
	var busiest *watchedJVM
	reason := errors.New("none lived past its first 2 s and --from; " +
		"for a JVM that runs in the background or in a container, use --pid")
	for i, role := range harness.Roles(programs) {
		switch j := jvms[i]; {
		case role != result.NoHelper || errors.Is(j.err, heap.ErrNoProcess):
		case j.err != nil:
			reason = j.err
		case busiest == nil || dirtiedCards(j.blame) > dirtiedCards(busiest.blame):
			busiest = j
		}
	}
	if busiest == nil {
		return nil, fmt.Errorf("the command ran no JVM of an application that could be read: %w", reason)
	}
	return busiest, nil
}

// dirtiedCards estimates the cards that a JVM dirtied while it was watched. Without a rate, it is those that were seen.
func dirtiedCards(blame *result.Blame) float64 {
	if blame.DirtyingRate == nil {
		return float64(blame.Cards)
	}
	return *blame.DirtyingRate * blame.Seconds * 1000
}
