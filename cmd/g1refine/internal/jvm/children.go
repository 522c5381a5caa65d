package jvm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// children finds the JVMs that a command starts, by the logs that they open, and records each.
type children struct {
	*Launch
	// prefix is that of the names that JVMs open their logs under. The pid follows it.
	prefix string
	// unnamed has the pids of logs that are known, and still have those names.
	unnamed []int
	logs    []string
	handles []*os.Process
	all     []*child

	recorders sync.WaitGroup
	mu        sync.Mutex // guards gaps
	gaps      []string
}

func newChildren(l *Launch) (*children, error) {
	c := &children{Launch: l, prefix: temporaryName(l.Log) + "-"}
	// A JVM that cannot open its log refuses to start, so find that out first.
	err := errors.Join(os.WriteFile(c.prefix, nil, 0o666), os.Remove(c.prefix))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot write %s: %w", l.Log, pathErr.Err)
	}
	return c, err
}

// discover starts recording each new JVM, until ctx is done, and gives its log a lasting name. A JVM goes on
// writing to a renamed file, so it can be watched; where an open file cannot be renamed, that waits for finish.
func (c *children) discover(ctx context.Context) {
	for _, pid := range c.openedLogs() {
		if !slices.Contains(c.unnamed, pid) {
			c.unnamed = append(c.unnamed, pid)
			c.record(ctx, pid)
		}
	}
	c.nameLogs()
}

func (c *children) openedLogs() (pids []int) {
	dir, prefix := filepath.Split(c.prefix)
	entries, _ := os.ReadDir(dir) // it was writable a moment ago
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			if pid, err := strconv.Atoi(rest); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	slices.Sort(pids)
	return pids
}

func (c *children) openedName(pid int) string { return c.prefix + strconv.Itoa(pid) }

func (c *children) record(ctx context.Context, pid int) {
	jvm, err := newChild(pid, c.openedName(pid), c.ExtraFlags)
	if err != nil {
		c.noteGaps(lacking("CPU time and the JVM's flags", err))
		return
	}
	c.all = append(c.all, jvm)
	if jvm.handle != nil {
		// A test suite starts thousands of JVMs, and each handle is a descriptor until it is collected.
		c.handles = append(slices.DeleteFunc(c.handles, hasEnded), jvm.handle)
	}
	c.recorders.Go(func() { c.noteGaps(jvm.annotate(ctx)...) })
}

func (c *children) noteGaps(gaps ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, gap := range gaps {
		if !slices.Contains(c.gaps, gap) {
			c.gaps = append(c.gaps, gap)
		}
	}
}

func (c *children) nameLogs() {
	var left []int
	for _, pid := range c.unnamed {
		lasting := c.nameFor(pid)
		err := os.Rename(c.openedName(pid), lasting)
		if err != nil {
			left = append(left, pid)
			continue
		}
		c.logs = append(c.logs, lasting)
	}
	c.unnamed = left
}

func (c *children) nameFor(pid int) string {
	extension := filepath.Ext(c.Log)
	stem := strings.TrimSuffix(c.Log, extension) + "-" + strconv.Itoa(pid)
	name := c.Log
	for attempt := 0; ; attempt++ {
		_, err := os.Lstat(name)
		if !slices.Contains(c.logs, name) && (err != nil || c.Overwrite && name == c.Log) {
			return name
		}
		name = stem + extension
		if attempt > 0 {
			name = stem + "-" + strconv.Itoa(attempt+1) + extension
		}
	}
}

// finish waits for the last samples, so discover's context must be done.
func (c *children) finish() {
	c.recorders.Wait()
	c.nameLogs()
	for _, pid := range c.unnamed {
		c.logs = append(c.logs, c.openedName(pid))
	}
}

func (c *children) anyIsAlive() bool {
	c.handles = slices.DeleteFunc(c.handles, hasEnded)
	return len(c.handles) > 0
}

func hasEnded(jvm *os.Process) bool { return !proc.IsAlive(jvm.Pid) }
