package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/attach"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/ring"
)

// children finds the JVMs that a command starts, by the rings that they open, and records each.
type children struct {
	*Launch
	files *recording.Set
	dir   *ring.Dir
	// current has the own pids of the JVMs whose rings are being read, or could not be switched off.
	current   sync.Map
	recorders errgroup.Group
	warned    sync.Map
	mu        sync.Mutex // guards programs
	toldOfCut sync.Once
}

// defaultRotated is HotSpot's, for files of 20 MB. No other is asked for: a JVM that gets our option twice,
// as a JMH fork does, would warn of that on stdout.
const defaultRotated = 5

func newChildren(ctx context.Context, l *Launch) (c *children, err error) {
	c, l.programs = &children{Launch: l}, map[string]string{}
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
	clearLeftovers(ctx, os.Getpid(), parent)
	temp, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer func() { _ = temp.Close() }()               // only a directory
	c.dir, err = ring.Make(temp, parent, ring.Shared) // the command may change its user
	return err
}

// discover records each JVM that begins to log, until ctx is done. It looks most often at first, when most commands start theirs.
func (c *children) discover(ctx context.Context) {
	for started, isLast := time.Now(), false; !isLast; {
		isLast = ctx.Err() != nil
		for _, r := range c.dir.Rings() {
			if _, isKnown := c.current.Load(r.OwnPID); !isKnown && !r.IsEmpty() {
				c.current.Store(r.OwnPID, true)
				file := c.files.Add(r.OwnPID)
				c.recorders.Go(func() error { return c.record(ctx, r, file) })
			}
		}
		proc.Sleep(ctx, min(10*time.Millisecond+time.Since(started)/10, 150*time.Millisecond))
	}
}

// record never signals the JVM, which listens for commands from its start.
func (c *children) record(ctx context.Context, r ring.Ring, file *recording.File) error {
	jvm := Process{
		Warn: c.warn, Beside: c.Beside, client: attach.Client{PID: r.Writer()}, ring: r, rotated: defaultRotated,
		facts: facts{extraFlags: c.ExtraFlags}, factsErr: attach.ErrNotListening,
	}
	copyErr, stopErr := jvm.record(ctx, file)
	c.mu.Lock()
	c.programs[file.Path] = jvm.facts.program
	c.mu.Unlock()
	if stopErr != nil {
		c.warn(stopErr.Error())
	} else {
		c.current.Delete(r.OwnPID)
	}
	if copyErr = file.Explain(cmp.Or(copyErr, file.Close())); copyErr != nil {
		c.toldOfCut.Do(func() { c.warn(copyErr.Error()) }) // at once, as the command may go on for hours
	}
	if errors.Is(copyErr, recording.ErrLimit) {
		return nil
	}
	return copyErr
}

func (c *children) warn(text string) {
	if _, isOld := c.warned.LoadOrStore(text, true); !isOld && c.Warn != nil {
		c.Warn(text)
	}
}

// awaitLate gives a JVM that the command has left starting in the background the time to show itself, so that it is switched off too.
func (c *children) awaitLate() {
	isUnseen := func(pid int) bool { return c.dir.Ring(proc.OwnPID(pid)).IsEmpty() }
	proc.Await(2*startUp, func() bool { return !slices.ContainsFunc(proc.Inheritors(c.dir.Name), isUnseen) })
}

// finish waits for the recorders, so discover must have returned.
func (c *children) finish(hasFailed bool) (logs []string, err error) {
	fault := c.recorders.Wait()
	_ = c.dir.Close(proc.CanSee() && c.dir.Users() == nil) // the next recorder clears what is left
	logs, err = c.files.Finish(hasFailed)
	return logs, cmp.Or(fault, err)
}
