package proc

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Command describes a user's command. The record, blame and tune commands all start and end theirs through it.
//
// A command is often a shell script or a launcher, and the JVM is only one of its descendants. So a command is ended
// as a whole tree of processes:
//
//  1. Every process of the tree gets SIGTERM, parents first, so that a script does not go on to its next step.
//  2. If any is left after a second, Tell is told which processes are being waited for.
//  3. Those that are left after the grace period get SIGKILL.
//
// For example, "./run.sh" is a shell that has started a JVM with a shutdown hook that never returns. The shell ends
// at step 1. The JVM is named at step 2 and killed at step 3, and only then does [Running.Wait] return.
type Command struct {
	// Args is the program and its arguments.
	Args []string
	// Env has NAME=value settings that are added to our own environment, and override it.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Isolate gives the command a process group of its own, which Ctrl-C in the terminal does not reach. It also ends
	// whatever the command leaves running when it ends by itself. Otherwise such daemons are left alone.
	Isolate bool
	// Signals, if not nil, delivers signals to pass on to the command. SIGTERM goes to the whole tree, which then has
	// as long as it needs. Ctrl-C while the tree is being ended kills it at once.
	Signals <-chan os.Signal
	// Related, if not nil, returns processes that belong to the command although they do not descend from it,
	// such as a JVM in a container that it started.
	Related func() []int
	// Grace is how long the processes have between SIGTERM and SIGKILL. Zero means [DefaultGrace].
	Grace time.Duration
	// Tell, if not nil, receives sentences for the user about processes that are slow to end.
	Tell func(sentence string)
}

// DefaultGrace is how long a command has to end before it is killed. It is the same as for "docker stop".
const DefaultGrace = 10 * time.Second

const (
	// quietWait is how long a command may take to end before the user is told what we are waiting for.
	quietWait = time.Second
	// killWait is how long killed processes have to disappear. Freeing a large heap takes a while.
	killWait     = 5 * time.Second
	pollInterval = 50 * time.Millisecond
)

// Exit says how a command ended.
type Exit struct {
	// Status is the command's exit status. As in a shell, it is 128 plus the signal's number if a signal ended it.
	Status int
	// WasStopped reports whether the command was still running when its context ended or SIGTERM was passed on.
	WasStopped bool
	// WasKilled reports whether any of its processes had to be killed.
	WasKilled bool
}

// Running is a command that has been started.
type Running struct {
	command Command
	cmd     *exec.Cmd
	// mark is a setting in the command's environment. Its descendants inherit it, even those that lose their parent.
	mark      string
	startedAt uint64 // the command's own [entry.startedAt]

	exited chan struct{} // closed when the command's own process has ended
	done   chan struct{} // closed when exit is set
	exit   Exit

	mu sync.Mutex
	// seen has the start time of each process that has been found in the tree, by pid.
	seen map[int]uint64
}

// Start starts the command, and ends it with all its processes when ctx is done.
func (c Command) Start(ctx context.Context) (*Running, error) {
	r := &Running{
		command: c,
		// The name is unique, and not the value, so that one g1refine can run another.
		mark:   "G1REFINE_COMMAND_" + rand.Text()[:12] + "=1",
		exited: make(chan struct{}),
		done:   make(chan struct{}),
		seen:   map[int]uint64{},
	}
	r.cmd = exec.CommandContext(context.WithoutCancel(ctx), c.Args[0], c.Args[1:]...)
	r.cmd.Env = slices.Concat(os.Environ(), c.Env, []string{r.mark})
	r.cmd.Stdin = c.Stdin
	r.cmd.Stdout = c.Stdout
	r.cmd.Stderr = c.Stderr
	r.cmd.WaitDelay = time.Second // A daemon that the command leaves behind holds its streams open.
	if c.Isolate {
		r.cmd.SysProcAttr = OwnGroup()
	}
	if err := r.cmd.Start(); err != nil {
		return nil, err
	}
	r.startedAt = startTimeOf(r.cmd.Process.Pid)
	go func() {
		_ = r.cmd.Wait() // The status is in ProcessState.
		close(r.exited)
	}()
	go func() {
		r.supervise(ctx)
		r.exit.Status = r.status()
		close(r.done)
	}()
	return r, nil
}

// Done returns a channel that is closed when [Running.Wait] would return.
func (r *Running) Done() <-chan struct{} { return r.done }

// Wait waits until the command has ended by itself, or has been ended with all its processes. Once the context is
// done, it returns within the grace period and a few seconds, even if a process cannot be killed.
func (r *Running) Wait() Exit {
	<-r.done
	return r.exit
}

// Processes returns the pids of the command and of the living processes that it has started, the oldest first.
func (r *Running) Processes() []int {
	var pids []int
	for _, process := range r.tree() {
		pids = append(pids, process.pid)
	}
	return pids
}

// supervise passes signals on until the command ends, or has to be ended.
func (r *Running) supervise(ctx context.Context) {
	for {
		select {
		case <-r.exited:
			if r.command.Isolate {
				r.end(ctx, true)
			}
			return
		case <-ctx.Done():
			r.exit.WasStopped = !r.hasExited()
			r.end(ctx, true)
			return
		case sig := <-r.command.Signals:
			if sig == syscall.SIGTERM {
				r.exit.WasStopped = true
				r.end(ctx, false)
				return
			}
			_ = r.cmd.Process.Signal(sig) // An error means that it has just ended.
		}
	}
}

// end carries out the steps that [Command] lists. Without hasDeadline, the grace period begins only when ctx is done.
// That is for a SIGTERM which we merely pass on: its sender decides how long a shutdown may take.
func (r *Running) end(ctx context.Context, hasDeadline bool) {
	grace := cmp.Or(r.command.Grace, DefaultGrace)
	began := time.Now()
	var deadline time.Time
	if hasDeadline {
		deadline = began.Add(grace)
	}
	asked := map[int]bool{}
	hasTold := false
	for left := r.tree(); len(left) > 0 || !r.hasExited(); left = r.tree() {
		askToEnd(left, asked)
		if deadline.IsZero() && ctx.Err() != nil {
			deadline = time.Now().Add(grace)
		}
		if !deadline.IsZero() && time.Now().After(deadline) {
			r.kill(left)
			return
		}
		if !hasTold && len(left) > 0 && time.Since(began) > quietWait {
			hasTold = true
			r.tellOfWait(left, deadline)
		}
		select {
		case <-time.After(pollInterval):
		case sig := <-r.command.Signals:
			if sig == os.Interrupt {
				deadline = time.Now()
			}
		}
	}
}

// askToEnd sends SIGTERM to the processes that are not yet in asked. It spares a process that one of those has
// started since, because that is how a shutdown hook or a script's trap cleans up.
func askToEnd(processes []entry, asked map[int]bool) {
	isCleaningUp := map[int]bool{} // by pid, for those that were asked earlier and for their descendants
	for _, process := range processes {
		if asked[process.pid] || isCleaningUp[process.parent] {
			isCleaningUp[process.pid] = true
			continue
		}
		asked[process.pid] = true
		terminate(process.pid)
	}
}

func (r *Running) tellOfWait(left []entry, deadline time.Time) {
	if deadline.IsZero() {
		r.tell("waiting for %s to end after SIGTERM", describe(left))
		return
	}
	r.tell("waiting for %s to end after SIGTERM; SIGKILL follows in %.0f s",
		describe(left), time.Until(deadline).Seconds())
}

// kill sends SIGKILL until no process is left, since one may start another just before it dies.
func (r *Running) kill(left []entry) {
	if len(left) > 0 {
		r.exit.WasKilled = true
		r.tell("killing %s, which did not end after SIGTERM", describe(left))
	}
	Await(killWait, func() bool {
		left = r.tree()
		for _, process := range left {
			kill(process.pid)
		}
		return len(left) == 0 && r.hasExited()
	})
	if len(left) > 0 {
		r.tell("could not kill %s, which may belong to another user; going on without it", describe(left))
	}
}

func (r *Running) tell(format string, args ...any) {
	if r.command.Tell != nil {
		r.command.Tell(fmt.Sprintf(format, args...))
	}
}

// describe names the first few processes, as in "java (pid 4711), sh (pid 4712) and 3 more".
func describe(processes []entry) string {
	const maxNamed = 3
	var names []string
	for _, process := range processes[:min(len(processes), maxNamed)] {
		names = append(names, fmt.Sprintf("%s (pid %d)", process.name, process.pid))
	}
	text := strings.Join(names, ", ")
	if len(processes) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(processes)-maxNamed)
	}
	return text
}

func (r *Running) hasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// status returns the command's exit status as a shell would give it.
func (r *Running) status() int {
	const signalled = 128
	if !r.hasExited() {
		return signalled + int(syscall.SIGKILL)
	}
	state := r.cmd.ProcessState
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return signalled + int(wait.Signal())
	}
	return state.ExitCode()
}

// entry is one living process in the system's table of processes.
type entry struct {
	pid, parent, group int
	name               string
	// startedAt is in the kernel's clock ticks since boot, or 0 where the system does not say. It tells a process
	// from a later one with the same pid.
	startedAt uint64
}

// tree returns the living processes of the command, each after its parent. A process belongs to the command if
// [Running.isRoot] says so, or if its parent does.
func (r *Running) tree() []entry {
	all := listProcesses()
	if all == nil && !r.hasExited() {
		return []entry{{pid: r.cmd.Process.Pid, name: r.command.Args[0]}}
	}
	slices.SortFunc(all, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.startedAt, b.startedAt), cmp.Compare(a.pid, b.pid))
	})
	var related []int
	if r.command.Related != nil {
		related = r.command.Related()
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	var tree []entry
	isInTree := map[int]bool{}
	// One pass finds all, unless pids have wrapped around and a child is sorted before its parent.
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, process := range all {
			if isInTree[process.pid] || process.pid == os.Getpid() {
				continue
			}
			if isInTree[process.parent] || slices.Contains(related, process.pid) || r.isRoot(process) {
				tree = append(tree, process)
				isInTree[process.pid] = true
				r.seen[process.pid] = process.startedAt
				hasGrown = true
			}
		}
	}
	return tree
}

// isRoot reports whether a process belongs to the command whatever its parent is. A process gets another parent
// when its own ends, as when a script starts a JVM in the background.
func (r *Running) isRoot(process entry) bool {
	if process.startedAt < r.startedAt {
		return false
	}
	if startedAt, wasSeen := r.seen[process.pid]; wasSeen && startedAt == process.startedAt {
		return true
	}
	pid := r.cmd.Process.Pid
	isCommand := process.pid == pid && process.parent == os.Getpid()
	isInGroup := r.command.Isolate && process.group == pid
	return isCommand || isInGroup || hasInEnvironment(process.pid, r.mark)
}
