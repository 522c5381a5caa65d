// Package jvm records JVMs: one that is running, or those that a command starts. It switches
// refinement logging on, and adds to the log what a JVM does not write: its flags and its threads' CPU time.
package jvm

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/sampler"
)

// Process is a running JVM that uses G1.
type Process struct {
	client attach.Client
	facts  facts
	clock  clock
}

// Attach makes sure that pid is a JVM with G1 that attaching does not harm, and fetches its version, CPUs and flags.
func Attach(ctx context.Context, pid int) (*Process, error) {
	if !proc.IsAlive(pid) {
		return nil, fmt.Errorf("no such process: %d", pid)
	}
	p := &Process{client: attach.Client{PID: pid, MayWake: true}}
	if err := p.fetchFacts(ctx, nil); err != nil {
		return nil, err
	}
	p.fetchHeader(ctx)
	return p, nil
}

// HasEnded reports whether the JVM is gone.
func (p *Process) HasEnded() bool { return !proc.IsAlive(p.client.PID) }

// Annotate writes the JVM's facts to log, and then its CPU samples, until ctx is done or the JVM has ended.
// Each write is whole lines. It goes on waiting after a fault, which it tells to warn at once.
func (p *Process) Annotate(ctx context.Context, log io.Writer, warn func(gap string)) {
	if _, err := log.Write(p.facts.lines()); err != nil {
		warn(lacking("the JVM's flags", err))
	}
	if err := p.sample(ctx, log, func() {}); err != nil {
		warn(lacking("CPU time", err))
	}
	p.awaitEnd(ctx)
}

func (p *Process) awaitEnd(ctx context.Context) {
	for !p.HasEnded() && ctx.Err() == nil {
		sleep(ctx, 100*time.Millisecond)
	}
}

func (p *Process) sample(ctx context.Context, log io.Writer, beforeRound func()) error {
	s, err := sampler.New(p.client.PID)
	if err != nil {
		return err
	}
	return s.Run(ctx, func(round sampler.Round) error {
		beforeRound()
		uptime, ok := p.clock.uptimeAt(round.At)
		if !ok {
			return nil
		}
		_, err := log.Write(round.Lines(uptime))
		return err
	})
}

func lacking(what string, cause error) string {
	return fmt.Sprintf("the recording lacks %s: %v", what, cause)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
