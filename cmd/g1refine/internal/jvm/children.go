package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
)

// children finds the JVMs that a command starts, by the rings that they open, and records each.
type children struct {
	*Launch
	files *recording.Set
	temp  *os.Root
	dir   *ring.Dir
	// current has the JVMs whose rings are there, by their own pids. recorded has all that have logged, in order.
	current   map[int]*child
	recorded  []*child
	handles   []*os.Process
	recorders sync.WaitGroup

	warned    sync.Map
	toldOfCut sync.Once
	fault     atomic.Pointer[error]
}

// child listens for commands from its start, so it is never signalled.
type child struct {
	Process
	file   *recording.File
	isGone atomic.Bool
}

// defaultRotated is HotSpot's, for files of 20 MB. No other is asked for: a JVM that gets our option twice,
// as a JMH fork does, would warn of that on stdout.
const defaultRotated = 5

func newChildren(ctx context.Context, l *Launch) (c *children, err error) {
	c = &children{Launch: l, current: map[int]*child{}}
	if c.files, err = recording.New(l.Log, l.Overwrite, l.MaxBytes); err != nil {
		return nil, err
	}
	if tempErr := c.makeDir(ctx, os.TempDir()); tempErr != nil && c.makeDir(ctx, filepath.Dir(l.Log)) != nil {
		return nil, fmt.Errorf("cannot make a directory for the JVMs' logs in %s: %w; set TMPDIR to another place", os.TempDir(), tempErr)
	}
	if others := c.files.Strangers; others != nil {
		c.warn("older files that are not part of this recording stay beside it, such as " + others[0])
	}
	return c, nil
}

// unloggable is what would end a log's name for the JVM, or what it would replace.
var unloggable = regexp.MustCompile(`["\n]|%(p|t|hn)`)

func (c *children) makeDir(ctx context.Context, parent string) (err error) {
	parent, err = filepath.Abs(parent) // a JVM has a working directory of its own
	if err != nil || unloggable.MatchString(parent) {
		return cmp.Or(err, errors.New("a JVM cannot log to a path with a quote, a newline, %p, %t or %hn in it"))
	}
	if c.temp, err = os.OpenRoot(parent); err != nil {
		return err
	}
	clearLeftovers(ctx, c.temp, parent)
	if c.dir, err = ring.Make(c.temp, parent); err != nil {
		return errors.Join(err, c.temp.Close())
	}
	if os.Geteuid() == 0 {
		_ = c.dir.Share() // only a command that changes its user needs it
	}
	return nil
}

// discover starts recording each JVM that has begun to log, until ctx is done.
func (c *children) discover(ctx context.Context) {
	maps.DeleteFunc(c.current, func(_ int, jvm *child) bool { return jvm.isGone.Load() })
	rings := c.dir.Rings()
	slices.SortFunc(rings, func(a, b ring.Ring) int { return a.OwnPID - b.OwnPID })
	for _, r := range rings {
		if c.current[r.OwnPID] == nil {
			c.current[r.OwnPID] = c.newChild(r)
		}
		if jvm := c.current[r.OwnPID]; jvm.file == nil && !r.IsEmpty() {
			jvm.file, c.recorded = c.files.Add(r.OwnPID), append(c.recorded, jvm)
			c.recorders.Go(func() { c.record(ctx, jvm) })
		}
	}
}

func (c *children) newChild(r ring.Ring) *child {
	jvm := &child{Process: Process{
		Warn: c.warn, Beside: c.Beside, client: attach.Client{PID: r.Writer()}, ring: r, rotated: defaultRotated,
		facts: facts{extraFlags: c.ExtraFlags}, factsErr: attach.ErrNotListening,
	}}
	if pid := jvm.client.PID; pid != 0 {
		if handle, err := os.FindProcess(pid); err == nil {
			// A test suite starts thousands of JVMs, and each handle is a descriptor until it is collected.
			c.handles = append(slices.DeleteFunc(c.handles, hasEnded), handle)
		}
	}
	return jvm
}

func (c *children) record(ctx context.Context, jvm *child) {
	copyErr, stopErr := jvm.record(ctx, jvm.file)
	jvm.isGone.Store(stopErr == nil)
	copyErr = jvm.file.Explain(cmp.Or(copyErr, jvm.file.Close()))
	if stopErr != nil {
		c.warn(stopErr.Error())
	}
	if copyErr == nil {
		return
	}
	c.toldOfCut.Do(func() { c.warn(copyErr.Error()) }) // at once, as the command may go on for hours
	if !errors.Is(copyErr, recording.ErrLimit) {
		c.fault.CompareAndSwap(nil, &copyErr)
	}
}

func (c *children) warn(text string) {
	if _, isOld := c.warned.LoadOrStore(text, true); !isOld && c.Warn != nil {
		c.Warn(text)
	}
}

// awaitLate gives a JVM that the command has left starting in the background the time to show itself, so that it is switched off too.
func (c *children) awaitLate(ctx context.Context) {
	isUnknown := func(pid int) bool {
		jvm := c.current[proc.OwnPID(pid)]
		return jvm == nil || jvm.file == nil
	}
	for end := time.Now().Add(2 * startUp); time.Now().Before(end) && slices.ContainsFunc(proc.Inheritors(c.dir.Name), isUnknown); {
		time.Sleep(25 * time.Millisecond)
		c.discover(ctx)
	}
}

// finish waits for the recorders, so discover's context must be done.
func (c *children) finish(hasFailed bool) (logs []string, err error) {
	c.recorders.Wait()
	// A JVM does not start without its log's directory, so that stays for the next recorder while a process may pass our option on.
	isUnused := proc.CanSee() && proc.Inheritors(c.dir.Name) == nil && !slices.ContainsFunc(c.recorded, func(jvm *child) bool { return !jvm.isGone.Load() })
	_ = errors.Join(c.dir.Close(isUnused), c.temp.Close()) // the next recorder clears what is left
	logs, err = c.files.Finish(hasFailed)
	if fault := c.fault.Load(); fault != nil {
		err = *fault
	}
	return logs, err
}

func (c *children) anyIsAlive() bool {
	c.handles = slices.DeleteFunc(c.handles, hasEnded)
	return len(c.handles) > 0
}

func hasEnded(jvm *os.Process) bool { return !proc.IsAlive(jvm.Pid) }
