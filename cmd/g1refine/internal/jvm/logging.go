package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
)

var listedOutput = regexp.MustCompile(`(?m)^ *#\d+: file=(.*?) (all|[\w+*]+)=(off|error|warning|info|debug|trace)`)

// outputs returns the files that the JVM logs to, as they were named to it.
func (p *Process) outputs(ctx context.Context) (paths []string, err error) {
	list, err := p.client.Ask(ctx, "VM.log list")
	for _, output := range listedOutput.FindAllStringSubmatch(list, -1) {
		paths = append(paths, output[1])
	}
	return paths, err
}

// outputIn returns the JVM's output in dir, or "".
func (p *Process) outputIn(ctx context.Context, dir *ring.Dir) (string, error) {
	paths, err := p.outputs(ctx)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !strings.Contains(path, dir.Name+string(os.PathSeparator)) })
	return append(paths, "")[0], err
}

// stopLogging removes the output in dir, and no other. It tries for a while, as a JVM that is starting does not
// answer yet, nor one on its way out, as after a Ctrl-C that reached it too.
func (p *Process) stopLogging(ctx context.Context, dir *ring.Dir) error {
	for end := time.Now().Add(3 * time.Second); p.client.PID != 0 && !p.hasEnded(); {
		path, err := p.outputIn(ctx, dir)
		if err == nil && path != "" {
			_, _ = p.client.Ask(ctx, `VM.log output="file=`+path+`" what=all=off`) // the list tells
			path, err = p.outputIn(ctx, dir)
		}
		if err == nil && path == "" {
			return nil
		}
		if proc.Sleep(ctx, 50*time.Millisecond); time.Now().After(end) && !p.hasEnded() || ctx.Err() != nil {
			return fmt.Errorf("JVM %d may still log to %s, where it rotates its files (%w); the next record or watch tries to stop that",
				p.client.PID, dir.Path, cmp.Or(err, errors.New("it kept that output")))
		}
	}
	return nil
}

// clearLeftovers switches off and removes the rings of dead recorders, in a directory as the process pid knows it.
// What it cannot clear stays, bounded.
func clearLeftovers(ctx context.Context, pid int, path string) {
	temp, err := attach.OpenDir(pid, path)
	if err != nil {
		return
	}
	defer func() { _ = temp.Close() }() // only a directory
	for _, dir := range ring.Abandoned(temp, path) {
		for _, r := range dir.Rings() {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			writer := Process{client: attach.Client{PID: r.Writer()}}
			if writer.stopLogging(ctx, dir) == nil {
				r.Remove()
			}
			cancel()
		}
		_ = dir.Close(dir.Users() == nil)
	}
}
