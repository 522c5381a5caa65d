package jvm

import (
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
)

// Running is a JVM with G1 that somebody else has started.
type Running struct {
	Process
	temp *attach.TempDir
}

// Attach makes sure that pid is a JVM with G1 that attaching does not harm, and fetches its version, CPUs and flags.
func Attach(ctx context.Context, pid int) (*Running, error) {
	if !proc.IsAlive(pid) {
		return nil, fmt.Errorf("no such process: %d", pid)
	}
	r := &Running{Process: Process{client: attach.Client{PID: pid, MayWake: true}, rotated: 4}}
	if err := r.fetchFacts(ctx); err != nil {
		return nil, err
	}
	r.fetchHeader(ctx)
	return r, nil
}

// Uses reports whether the JVM logs to a file, or has it open for another reason.
func (r *Running) Uses(ctx context.Context, path string) bool {
	file, err := os.Stat(path)
	path, _ = filepath.Abs(path) // as the JVM may have been given it
	outputs, _ := r.outputs(ctx) // if it does not answer, starting fails
	return err == nil && proc.HasOpen(r.client.PID, file) || !proc.CanSee() && slices.Contains(outputs, path)
}

// Start clears what dead recorders have left, and switches logging on. If it succeeds, Record must be called to undo that.
// The ring is in the JVM's own temporary directory, which its socket shows to be usable, even in another container.
func (r *Running) Start(ctx context.Context) (err error) {
	ctx = context.WithoutCancel(ctx) // cut short, it could leave logging on
	if r.temp, err = r.client.OpenTempDir(); err != nil {
		return err
	}
	clearLeftovers(ctx, r.temp.Root, r.temp.Path)
	clearLeftoversIn(ctx, os.Getpid(), os.TempDir())
	outputs, _ := r.outputs(ctx) // if it does not answer, the next command fails
	for _, output := range outputs {
		if ring.IsRing(output) {
			clearLeftoversIn(ctx, r.client.PID, filepath.Dir(filepath.Dir(output)))
		}
	}

	var dir *ring.Dir
	if err := r.temp.AsUser(func() (err error) { dir, err = ring.Make(r.temp.Root, r.temp.Path); return err }); err != nil {
		return errors.Join(fmt.Errorf("cannot make a directory for the log of JVM %d: %w", r.client.PID, err), r.temp.Close())
	}
	r.ring = dir.Ring(proc.OwnPID(r.client.PID))
	// Five such files are 20 MB, which even a tiny young generation takes seconds to fill.
	if err := r.addOutput(ctx, dir, fmt.Sprintf("filecount=%d,filesize=4M", r.rotated)); err != nil {
		stopErr := r.stopLogging(ctx, dir) // it may be half on
		return errors.Join(err, stopErr, dir.Close(stopErr == nil), r.temp.Close())
	}
	return nil
}

// Record writes whole lines to out, until ctx is done, the JVM has ended or lines are being lost, which is copyErr.
// stopErr says that something of ours is left in the JVM.
func (r *Running) Record(ctx context.Context, out io.Writer) (copyErr, stopErr error) {
	copyErr, stopErr = r.record(ctx, out)
	return copyErr, errors.Join(stopErr, r.ring.Dir.Close(stopErr == nil), r.temp.Close())
}
