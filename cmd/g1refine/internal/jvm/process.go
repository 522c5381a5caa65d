// Package jvm records JVMs: one that is running, or those that a command starts. Each logs to a ring, which
// is copied to the recording with what a JVM does not write: its flags and its threads' CPU time.
package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/sampler"
	"github.com/g1refine/g1refine/refine/recorded"
)

// Process is a JVM that logs to a ring.
type Process struct {
	// Warn is told what the recording lacks, and of flags that the JVM ignores.
	Warn func(string)
	// Beside, if not nil, runs while the JVM is recorded. The recording ends with the name=value facts that it returns.
	Beside func(ctx context.Context, pid int) []recorded.Fact

	// client's PID is 0 for a JVM that had ended when it was found, or is out of our sight.
	client attach.Client
	ring   ring.Ring
	// rotated is how many files the JVM keeps beside the one that it writes.
	rotated int
	log     merger
	facts   facts
	// factsErr is why there are no facts, or none yet.
	factsErr error
}

// hasEnded reports whether the JVM is known to be gone.
func (p *Process) hasEnded() bool { return p.client.PID != 0 && !proc.IsAlive(p.client.PID) }

// record copies the ring to out until ctx is done, the JVM has ended or lines are being lost, which is copyErr.
// Then it switches logging off, and removes the ring.
func (p *Process) record(ctx context.Context, out io.Writer) (copyErr, stopErr error) {
	lasting := context.WithoutCancel(ctx) // cut short, a command could leave logging on
	copying, stopCopying := context.WithCancel(lasting)
	ctx, stop := context.WithCancel(ctx)
	p.log.out = out
	if p.factsErr == nil {
		p.noteFacts(0)
		p.log.writeNotesBefore(1)
	}
	var found []recorded.Fact
	var copier, annotators sync.WaitGroup
	copier.Go(func() {
		copyErr = p.ring.Copy(copying, &p.log, p.rotated)
		stop()
	})
	if p.client.PID != 0 {
		annotators.Go(func() { found = p.annotate(ctx, stop) })
	}
	var spaceErr error
	for ; ctx.Err() == nil && spaceErr == nil && !p.hasEnded(); proc.Sleep(ctx, 200*time.Millisecond) {
		spaceErr = p.ring.Dir.CheckSpace()
	}
	stop()
	annotators.Wait()
	stopErr = p.stopLogging(lasting, p.ring.Dir)
	stopCopying()
	copier.Wait()
	if stopErr == nil {
		p.ring.Remove()
	}

	if p.client.PID == 0 && p.log.reached > 2*startUp {
		p.lacks("CPU time and the JVM's flags", errOutOfSight)
	}
	p.log.writeNotesBefore(math.MaxInt64)
	_, err := out.Write(recorded.Lines(found...))
	return cmp.Or(p.log.err, copyErr, spaceErr, err), stopErr
}

var (
	errNeverListened = errors.New("it took no commands, as with -XX:+DisableAttachMechanism or a /tmp that cannot be written")
	errOutOfSight    = errors.New("/proc does not show the JVM, which may be in a container or another user's")
)

// startUp is how long the first sample waits for the facts, which come with the exact time.
const startUp = time.Second

// annotate notes the facts and samples until ctx is done, and returns what Beside found. It calls stop if writing fails.
func (p *Process) annotate(ctx context.Context, stop func()) (found []recorded.Fact) {
	began := time.Now()
	for p.learn(ctx); p.awaitsFacts() && time.Since(began) < startUp && ctx.Err() == nil; p.learn(ctx) {
		proc.Sleep(ctx, 10*time.Millisecond)
	}
	if errors.Is(p.factsErr, errNotG1) {
		return nil
	}
	var beside sync.WaitGroup
	if p.Beside != nil && ctx.Err() == nil {
		beside.Go(func() { found = p.Beside(ctx, p.client.PID) })
	}
	if s, err := sampler.New(p.client.PID); err == nil {
		s.Run(ctx, func(at time.Time) {
			p.learn(ctx)
			if uptime, ok := p.log.uptimeAt(at); ok && p.log.note(uptime, s.Sample().Lines(uptime)) != nil {
				stop()
			}
		})
	} else if !p.hasEnded() {
		p.lacks("CPU time", err)
	}
	if p.awaitsFacts() {
		p.factsErr = errNeverListened
	}
	if p.factsErr != nil && !errors.Is(p.factsErr, errNotG1) && time.Since(began) > startUp { // a shorter log does not miss them
		p.lacks("the JVM's flags", p.factsErr)
	}
	beside.Wait()
	return found
}

func (p *Process) awaitsFacts() bool { return errors.Is(p.factsErr, attach.ErrNotListening) }

// learn notes the facts of a JVM that is starting, as soon as it gives them.
func (p *Process) learn(ctx context.Context) {
	if !p.awaitsFacts() || ctx.Err() != nil || p.hasEnded() {
		return
	}
	if p.factsErr = p.fetchFacts(ctx); p.factsErr == nil {
		uptime, _ := p.log.uptimeAt(time.Now())
		p.noteFacts(uptime)
	}
}

func (p *Process) noteFacts(uptime time.Duration) {
	_ = p.log.note(uptime, p.facts.lines()) // the next write fails too
	if ignored := p.facts.IgnoredFlags(p.facts.release); ignored != nil {
		p.Warn(fmt.Sprintf("G1 ignores %s here: up to JDK 25 it takes the young generation's size only from the command line "+
			"or JDK_JAVA_OPTIONS, not from JAVA_TOOL_OPTIONS or a flags file", strings.Join(ignored, " and ")))
	}
}

func (p *Process) lacks(what string, cause error) {
	p.Warn(fmt.Sprintf("the recording lacks %s: %v", what, cause))
}
