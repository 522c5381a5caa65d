package jvm

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/g1refine/g1refine/logparse/input"
)

// ringOptions make the JVM itself keep the log to five files of 4 MB, so that it stays small even if we are killed.
const ringOptions = "filecount=4,filesize=4M"

// Ring is a temporary log of a running JVM.
type Ring struct {
	process *Process
	// path is where we find the log, and theirPath where the JVM does.
	path, theirPath string
}

// StartRing switches logging on, to files that the JVM rotates. Follow must be called, to undo that.
func (p *Process) StartRing(ctx context.Context) (*Ring, error) {
	dir, theirDir, err := p.client.MakeTempDir()
	if err != nil {
		return nil, err
	}
	r := &Ring{p, filepath.Join(dir, "gc.log"), filepath.Join(theirDir, "gc.log")}
	if err := p.addOutput(ctx, r.theirPath, ringOptions); err != nil {
		return nil, errors.Join(err, r.removeUnless(p.StopLogging(ctx, r.theirPath)))
	}
	return r, nil
}

// removeUnless keeps the files if logging could not be stopped, as the JVM would complain of each rotation that fails.
func (r *Ring) removeUnless(stopErr error) error {
	if stopErr != nil {
		return stopErr
	}
	return os.RemoveAll(filepath.Dir(r.path))
}

// Follow is input.Follow for the log with the JVM's facts and CPU samples among its lines. When ctx is done
// or the JVM has ended, it switches logging off and removes the files.
//
// The samples are merged in memory. The JVM rotates by the bytes that it wrote itself, so in an idle JVM's file they would pile up.
func (r *Ring) Follow(ctx context.Context, read func(r io.Reader, afterGap bool) error, warn func(gap string)) error {
	ctx, stopSampling := context.WithCancel(ctx)
	defer stopSampling()
	lasting := context.WithoutCancel(ctx)
	following, stopFollowing := context.WithCancel(lasting)
	defer stopFollowing()

	merged := newMergedLog()
	var stopErr, followErr, readErr error
	var writers sync.WaitGroup
	writers.Go(func() {
		r.process.Annotate(ctx, merged, warn)
		stopErr = r.process.StopLogging(lasting, r.theirPath)
		stopFollowing()
	})
	writers.Go(func() {
		followErr = input.Follow(following, r.path, merged.copyLines)
		stopSampling()
	})
	go func() {
		writers.Wait()
		close(merged.pieces)
	}()
	for afterGap := false; !merged.hasEnded && readErr == nil; afterGap = true {
		readErr = read(merged, afterGap)
	}
	stopSampling()
	for range merged.pieces { // lets the writers finish after a fault
		continue
	}
	return errors.Join(r.removeUnless(stopErr), followErr, readErr)
}
