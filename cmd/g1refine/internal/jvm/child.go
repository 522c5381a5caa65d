package jvm

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// child is a JVM that a launched command has started. It listens for commands from the start, so it is never signalled.
type child struct {
	Process
	log        *os.File
	extraFlags []string
	// handle is nil unless the pid is known to be the JVM's.
	handle *os.Process
	// factsErr is why there are no facts, or none yet.
	factsErr error
}

// newChild opens the log of the JVM that calls itself pid.
func newChild(pid int, path string, extraFlags []string) (*child, error) {
	log, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	c := &child{Process: Process{client: attach.Client{PID: pid}}, log: log, extraFlags: extraFlags, factsErr: attach.ErrNotListening}
	// In another pid namespace, the number is some other process's.
	if info, err := log.Stat(); err == nil && (runtime.GOOS != "linux" || proc.HasOpen(pid, info)) {
		c.handle, _ = os.FindProcess(pid) // nil if it has ended
	}
	return c, nil
}

var (
	errNeverListened = errors.New("it took no commands, as with -XX:+DisableAttachMechanism or a /tmp that cannot be written")
	errOutOfSight    = errors.New("/proc does not show the JVM, which may be in a container or another user's")
)

// startUp is how long the first round waits for the facts, which come with the exact time.
const startUp = time.Second

// annotate runs until ctx is done or the JVM has ended, and returns what the recording lacks.
func (c *child) annotate(ctx context.Context) (gaps []string) {
	defer func() { _ = c.log.Close() }() // each write has been checked
	if c.handle == nil {
		return c.explainAbsence(ctx)
	}
	found := time.Now()
	c.learn(ctx)
	for c.isAwaited() && time.Since(found) < startUp && ctx.Err() == nil && !c.HasEnded() {
		sleep(ctx, 10*time.Millisecond)
		c.learn(ctx)
	}
	if errors.Is(c.factsErr, errNotG1) {
		return nil
	}
	err := c.sample(ctx, c.log, func() { c.learn(ctx) })
	if err != nil && !c.HasEnded() {
		gaps = append(gaps, lacking("CPU time", err))
	}
	switch {
	case c.factsErr == nil || errors.Is(c.factsErr, errNotG1) || time.Since(found) <= startUp: // so short a log does not miss them
		return gaps
	case c.isAwaited():
		return append(gaps, lacking("the JVM's flags", errNeverListened))
	default:
		return append(gaps, lacking("the JVM's flags", c.factsErr))
	}
}

// explainAbsence tells a JVM that had ended when it was found from one that goes on logging out of our sight.
func (c *child) explainAbsence(ctx context.Context) (gaps []string) {
	before, beforeErr := c.log.Stat()
	sleep(ctx, 5*startUp)
	if after, err := c.log.Stat(); err != nil || beforeErr != nil || after.Size() == before.Size() {
		return nil
	}
	return []string{lacking("CPU time and the JVM's flags", errOutOfSight)}
}

func (c *child) isAwaited() bool { return errors.Is(c.factsErr, attach.ErrNotListening) }

// learn improves the clock, and writes the facts as soon as the JVM gives them.
func (c *child) learn(ctx context.Context) {
	c.clock.observeLog(c.log)
	if !c.isAwaited() || ctx.Err() != nil || c.HasEnded() {
		return
	}
	c.factsErr = c.fetchFacts(ctx, c.extraFlags)
	if c.factsErr == nil {
		_, c.factsErr = c.log.Write(c.facts.lines())
	}
}
