// Package jvm records JVMs: one that is already running ([Attach]), or all those that a command starts ([Launch]).
//
// Either way a JVM is recorded in the same steps:
//
//  1. The JVM gets one more log output, to a ring of files that it rotates by itself (package ring). A running JVM is
//     told so by a diagnostic command (package attach), and a command's JVMs by JDK_JAVA_OPTIONS. The ring stays
//     small even if g1refine is killed.
//  2. The ring is copied as it grows, to a file (package recording) or to the watch command.
//  3. What the JVM does not log is merged in at the right times: its flags (facts.go), and its threads' CPU time
//     (package sampler).
//  4. At the end the output is switched off, and the ring is removed. What a killed recorder leaves behind is cleared
//     by the next one.
package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/sampler"
	"github.com/g1refine/g1refine/refine/recorded"
)

// BesideFunc studies a JVM while that is recorded, until ctx is done. The recording ends with the facts it returns.
type BesideFunc func(ctx context.Context, pid int) []recorded.Fact

// Process is a JVM that is being recorded.
type Process struct {
	// Warn is told what the recording lacks, and of flags that the JVM ignores.
	Warn func(sentence string)
	// Beside may be nil.
	Beside BesideFunc

	// client has the PID 0 for a JVM that had ended when it was found, or that /proc does not show us.
	client attach.Client
	ring   ring.Ring
	// rotatedFiles is how many files the JVM keeps in the ring, besides the one that it writes to.
	rotatedFiles int
	log          merger

	facts facts
	// factsErr is why there are no facts. It is [attach.ErrNotListening] while they may still come.
	factsErr error
	// extraFlags names flags to record besides the usual ones.
	extraFlags []string
	// onFacts, if not nil, is called when the facts have come.
	onFacts func(*facts)
}

// usualStartUp is how long a JVM may take to answer its first command. The first sample waits that long for the
// facts, since they come with the JVM's exact uptime.
const usualStartUp = time.Second

// These say why a recording lacks something.
var (
	errNeverListened = errors.New("the JVM never answered; it may run with -XX:+DisableAttachMechanism, " +
		"or be unable to write to /tmp")
	errOutOfSight = errors.New("/proc does not show the JVM, which may be in a container or belong to another user")
)

// hasEnded reports whether the JVM is known to be gone.
func (p *Process) hasEnded() bool { return p.client.PID != 0 && !proc.IsAlive(p.client.PID) }

// record carries out steps 2 to 4 of the package's list. It writes whole lines to out until ctx is done or the JVM has
// ended. It stops early if lines are being lost, and copyErr then says why. stopErr says that logging is still on.
func (p *Process) record(ctx context.Context, out io.Writer) (copyErr, stopErr error) {
	// The copying has to outlast ctx, to get the lines that are logged before logging is off.
	lasting := context.WithoutCancel(ctx)
	copying, stopCopying := context.WithCancel(lasting)
	ctx, stop := context.WithCancel(ctx)
	p.log.out = out
	if p.factsErr == nil {
		p.noteFacts(0)
		p.log.writeAllNotes()
	}

	var copier, annotator, beside sync.WaitGroup
	var besideFacts []recorded.Fact
	copier.Go(func() {
		copyErr = p.ring.Copy(copying, &p.log, p.rotatedFiles)
		stop()
	})
	if p.client.PID != 0 {
		annotator.Go(func() {
			began := time.Now()
			p.awaitFacts(ctx)
			if errors.Is(p.factsErr, errNotG1) {
				return
			}
			if p.Beside != nil && ctx.Err() == nil {
				beside.Go(func() { besideFacts = p.Beside(ctx, p.client.PID) })
			}
			p.sample(ctx, stop)
			if time.Since(began) > usualStartUp { // A shorter log does not miss its facts.
				p.warnIfNoFacts()
			}
		})
	}
	spaceErr := p.awaitEnd(ctx)

	stop()
	annotator.Wait()
	stopErr = p.stopLogging(lasting, p.ring.Dir)
	stopCopying()
	copier.Wait()
	if stopErr == nil {
		p.ring.Remove()
	}
	if p.client.PID == 0 && p.log.jvmUptime > 2*usualStartUp {
		p.warnOfLack("CPU time and the JVM's flags", errOutOfSight)
	}
	p.log.writeAllNotes()
	beside.Wait()
	_, writeErr := out.Write(recorded.Lines(besideFacts...))
	return cmp.Or(p.log.err, copyErr, spaceErr, writeErr), stopErr
}

// awaitEnd returns when ctx is done or the JVM has ended, or with an error when the ring's disk is full.
func (p *Process) awaitEnd(ctx context.Context) error {
	for ctx.Err() == nil && !p.hasEnded() {
		if err := p.ring.Dir.CheckSpace(); err != nil {
			return err
		}
		proc.Sleep(ctx, 200*time.Millisecond)
	}
	return nil
}

// sample adds CPU samples to the log until ctx is done or the JVM has ended. It calls stop if writing fails.
func (p *Process) sample(ctx context.Context, stop func()) {
	s, err := sampler.New(p.client.PID)
	if err != nil {
		if !p.hasEnded() {
			p.warnOfLack("CPU time", err)
		}
		<-ctx.Done()
		return
	}
	s.Run(ctx, func(measuredAt time.Time) {
		p.tryToFetchFacts(ctx)
		uptime, isKnown := p.log.uptimeAt(measuredAt)
		if !isKnown {
			return
		}
		if err := p.log.addNote(uptime, s.Sample().Lines(uptime)); err != nil {
			stop()
		}
	})
}

// factsMayCome reports whether the JVM has not answered yet, but still may.
func (p *Process) factsMayCome() bool { return errors.Is(p.factsErr, attach.ErrNotListening) }

// awaitFacts gives a JVM that is starting a moment to answer.
func (p *Process) awaitFacts(ctx context.Context) {
	deadline := time.Now().Add(usualStartUp)
	for {
		p.tryToFetchFacts(ctx)
		if !p.factsMayCome() || ctx.Err() != nil || time.Now().After(deadline) {
			return
		}
		proc.Sleep(ctx, 10*time.Millisecond)
	}
}

// tryToFetchFacts adds the JVM's facts to the log, if they are still missing and the JVM answers now.
func (p *Process) tryToFetchFacts(ctx context.Context) {
	if !p.factsMayCome() || ctx.Err() != nil || p.hasEnded() {
		return
	}
	p.factsErr = p.fetchFacts(ctx)
	if p.onFacts != nil {
		p.onFacts(&p.facts) // Even a JVM with another collector has said what it runs.
	}
	if p.factsErr == nil {
		uptime, _ := p.log.uptimeAt(time.Now())
		p.noteFacts(uptime)
	}
}

// noteFacts adds the facts to the log at this uptime.
func (p *Process) noteFacts(uptime time.Duration) {
	_ = p.log.addNote(uptime, p.facts.lines()) // After a failure the next write fails too.
	if ignored := p.facts.ignoredFlags(); len(ignored) > 0 {
		p.Warn(fmt.Sprintf("G1 ignores %s here: up to JDK 25 it takes the young generation's size only from the "+
			"command line or JDK_JAVA_OPTIONS, and not from JAVA_TOOL_OPTIONS or a flags file",
			strings.Join(ignored, " and ")))
	}
}

func (p *Process) warnIfNoFacts() {
	switch {
	case p.factsMayCome():
		p.warnOfLack("the JVM's flags", errNeverListened)
	case p.factsErr != nil && !errors.Is(p.factsErr, errNotG1):
		p.warnOfLack("the JVM's flags", p.factsErr)
	}
}

func (p *Process) warnOfLack(what string, cause error) {
	p.Warn(fmt.Sprintf("the recording lacks %s: %v", what, cause))
}

// listedOutput matches a line of the answer to "VM.log list", such as " #2: file=gc.log all=off,gc=info uptime".
var listedOutput = regexp.MustCompile(`(?m)^ *#\d+: file=(.*?) (all|[\w+*]+)=(off|error|warning|info|debug|trace)`)

// outputs returns the files that the JVM logs to, by the names that it was given for them.
func (p *Process) outputs(ctx context.Context) (paths []string, err error) {
	list, err := p.client.Ask(ctx, "VM.log list")
	for _, output := range listedOutput.FindAllStringSubmatch(list, -1) {
		paths = append(paths, output[1])
	}
	return paths, err
}

// outputIn returns the name of the JVM's log output in dir, or "" if it has none.
func (p *Process) outputIn(ctx context.Context, dir *ring.Dir) (string, error) {
	paths, err := p.outputs(ctx)
	for _, path := range paths {
		if strings.Contains(path, dir.Name+string(os.PathSeparator)) {
			return path, err
		}
	}
	return "", err
}

// stopLogging removes the JVM's log output in dir, and no other. It keeps trying for a while, because a JVM does not
// answer while it starts, nor while it shuts down, as after a Ctrl-C that reached it too.
func (p *Process) stopLogging(ctx context.Context, dir *ring.Dir) error {
	deadline := time.Now().Add(3 * time.Second)
	for p.client.PID != 0 && !p.hasEnded() {
		err := p.tryToStopLogging(ctx, dir)
		if err == nil {
			break
		}
		proc.Sleep(ctx, 50*time.Millisecond)
		if ctx.Err() != nil || time.Now().After(deadline) && !p.hasEnded() {
			return fmt.Errorf("JVM %d may still log to %s (%w); the files there do not grow without limit, "+
				"and the next record or watch tries again to switch that logging off", p.client.PID, dir.Path, err)
		}
	}
	return nil
}

func (p *Process) tryToStopLogging(ctx context.Context, dir *ring.Dir) error {
	path, err := p.outputIn(ctx, dir)
	if err != nil || path == "" {
		return err
	}
	_, _ = p.client.Ask(ctx, `VM.log output="file=`+path+`" what=all=off`) // Only the list shows whether it worked.
	path, err = p.outputIn(ctx, dir)
	if err == nil && path != "" {
		return errors.New("it kept that output when told to remove it")
	}
	return err
}

// clearLeftovers switches off and removes the rings of dead recorders. It looks in the directory that the process pid
// knows as path. Whatever it cannot clear stays as it is.
func clearLeftovers(ctx context.Context, pid int, path string) {
	parent, err := attach.OpenDir(pid, path)
	if err != nil {
		return
	}
	defer func() { _ = parent.Close() }() // Closing a directory loses nothing.
	for _, dir := range ring.Abandoned(parent, path) {
		for _, leftover := range dir.Rings() {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			writer := Process{client: attach.Client{PID: leftover.Writer()}}
			if err := writer.stopLogging(ctx, dir); err == nil {
				leftover.Remove()
			}
			cancel()
		}
		isUnused := len(dir.Users()) == 0
		_ = dir.Close(isUnused)
	}
}
