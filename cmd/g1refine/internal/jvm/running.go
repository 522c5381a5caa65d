package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
	"github.com/g1refine/g1refine/refine"
)

// Attach makes sure that pid is a JVM with G1 that attaching does not harm, and fetches its version, CPUs and flags.
func Attach(ctx context.Context, pid int) (*Process, error) {
	if !proc.IsAlive(pid) {
		return nil, fmt.Errorf("no such process: %d", pid)
	}
	p := &Process{client: attach.Client{PID: pid, MayWake: true}, rotated: 4}
	if err := p.fetchFacts(ctx); err != nil {
		return nil, err
	}
	// This is the rest of what a log has at its start.
	info, _ := p.client.Ask(ctx, "VM.info") // without it, these are merely unknown
	p.facts.cpus = submatch(cpusLine, info)
	if build := buildWord.FindStringSubmatch(info); build != nil && p.facts.version != "" {
		p.facts.version += " (" + cmp.Or(build[2], "release") + ")"
	}
	return p, nil
}

// Uses reports whether the JVM logs to a file, or has it open for another reason.
func (p *Process) Uses(ctx context.Context, path string) bool {
	file, err := os.Stat(path)
	path, _ = filepath.Abs(path) // as the JVM may have been given it
	outputs, _ := p.outputs(ctx) // if it does not answer, starting fails
	return err == nil && proc.HasOpen(p.client.PID, file) || !proc.CanSee() && slices.Contains(outputs, path)
}

// Start clears what dead recorders have left, and switches logging on. If it succeeds, Record must be called to undo that.
// The ring is in the JVM's own temporary directory, which its socket shows to be usable, even in another container.
func (p *Process) Start(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx) // cut short, it could leave logging on
	temp, err := p.client.OpenTempDir()
	if err != nil {
		return err
	}
	defer func() { _ = temp.Close() }() // only a directory
	clearLeftovers(ctx, p.client.PID, temp.Path)
	clearLeftovers(ctx, os.Getpid(), os.TempDir())
	outputs, _ := p.outputs(ctx) // if it does not answer, the next command fails
	for _, output := range outputs {
		clearLeftovers(ctx, p.client.PID, filepath.Dir(filepath.Dir(output))) // a ring may be in another TMPDIR
	}

	var dir *ring.Dir
	if err := temp.AsUser(func() (err error) { dir, err = ring.Make(temp.Root, temp.Path, 0o700); return err }); err != nil {
		return fmt.Errorf("cannot make a directory for the log of JVM %d: %w", p.client.PID, err)
	}
	p.ring = dir.Ring(proc.OwnPID(p.client.PID))
	// Five such files are 20 MB, which even a tiny young generation takes seconds to fill.
	answer, err := p.client.Ask(ctx, fmt.Sprintf(`VM.log output="file=%s" output_options="filecount=%d,filesize=4M" what=%s decorators=%s`,
		dir.Pattern(), p.rotated, refine.LogSelectors, refine.LogDecorators))
	path, listErr := p.outputIn(ctx, dir)
	if err == nil && path != "" {
		return nil
	}
	err = cmp.Or(err, listErr, fmt.Errorf("JVM %d cannot write in %s: %s", p.client.PID, dir.Path, attach.Excerpt(answer)))
	stopErr := p.stopLogging(ctx, dir) // it may be half on
	if stopErr != nil {
		p.Warn(stopErr.Error())
	}
	return cmp.Or(err, dir.Close(stopErr == nil))
}

// Record writes whole lines to out, until ctx is done, the JVM has ended or lines are being lost, which is copyErr.
// stopErr says that something of ours is left in the JVM.
func (p *Process) Record(ctx context.Context, out io.Writer) (copyErr, stopErr error) {
	copyErr, stopErr = p.record(ctx, out)
	return copyErr, errors.Join(stopErr, p.ring.Dir.Close(stopErr == nil))
}
