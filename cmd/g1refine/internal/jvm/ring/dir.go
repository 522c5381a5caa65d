// Package ring keeps the temporary logs that JVMs write for us.
//
// A ring is one JVM's log, which the JVM rotates by itself through a fixed number of files. So it stays small whatever
// becomes of g1refine. Each recorder keeps its rings in a directory of its own:
//
//	/tmp/g1refine-123456/owned-by-g1refine
//	/tmp/g1refine-123456/gc-9f3a-4711      the file that JVM 4711 writes to
//	/tmp/g1refine-123456/gc-9f3a-4711.0    and those that it has rotated
//
// The recorder locks that directory for as long as it lives. So an unlocked one was left by a recorder that was killed,
// and the next recorder may clear it.
//
// The JVM may belong to another user, while g1refine runs as root. So no link in such a directory is ever followed.
package ring

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/dirguard"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// Dir is a locked directory of rings, one for each JVM.
type Dir struct {
	// Name is the directory's base name, which is unique. Path is its path as the JVMs know it.
	Name, Path string

	parent, root *os.Root
	guard        *dirguard.Guard
	// prefix begins the name of each ring, and the JVM's pid ends it. It is "" in an abandoned directory.
	prefix string
}

// marker is the file that says that the directory is ours. It is made only once the directory is locked, so that a
// new directory is never taken for an abandoned one.
const marker = "owned-by-g1refine"

// ringName matches the name of the file that a JVM writes to. Its groups are the prefix and the pid.
var ringName = regexp.MustCompile(`^(gc-\w+-)(\d+)$`)

// These are the modes for [Make].
const (
	// Private is for a directory that belongs to the JVM's user.
	Private fs.FileMode = 0o700
	// Shared lets any user write a ring. No other user can list the directory, so they must have been told the
	// [Dir.Pattern].
	Shared = 0o733 | fs.ModeSticky
)

// Make makes and locks a new directory in parent, which the JVMs know as parentPath.
func Make(parent *os.Root, parentPath string, mode fs.FileMode) (*Dir, error) {
	name := fmt.Sprint("g1refine-", rand.Int64N(1e15))
	if err := parent.Mkdir(name, Private); err != nil {
		return nil, err
	}
	d, err := open(parent, parentPath, name)
	if err != nil {
		return nil, errors.Join(err, parent.Remove(name))
	}
	_ = d.root.Chmod(".", mode) // A file system without modes has no other users to share with.
	d.prefix = fmt.Sprintf("gc-%x-", rand.Uint64())
	if err := cmp.Or(d.root.WriteFile(marker, nil, 0o600), d.CheckSpace()); err != nil {
		return nil, errors.Join(err, d.Close(true))
	}
	return d, nil
}

// open opens and locks a directory in parent. It fails if that is locked already, or is a link.
func open(parent *os.Root, parentPath, name string) (*Dir, error) {
	root, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	d := &Dir{Name: name, Path: filepath.Join(parentPath, name), root: root}
	named, _ := parent.Lstat(name) // After an error it is nil, which is the same as no file.
	opened, _ := root.Stat(".")
	if !os.SameFile(named, opened) {
		return nil, errors.Join(fmt.Errorf("%s is a link", d.Path), root.Close())
	}
	d.guard, err = dirguard.Lock(root)
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	d.parent, err = parent.OpenRoot(".")
	if err != nil { // The caller closes its own.
		d.guard.Release()
		return nil, errors.Join(err, root.Close())
	}
	return d, nil
}

// Abandoned locks and returns the directories in parent whose recorders are gone.
func Abandoned(parent *os.Root, parentPath string) []*Dir {
	var dirs []*Dir
	names, _ := fs.Glob(parent.FS(), "g1refine-*[0-9]") // The pattern is well formed.
	for _, name := range names {
		if _, err := parent.Lstat(filepath.Join(name, marker)); err != nil {
			continue
		}
		if d, err := open(parent, parentPath, name); err == nil {
			dirs = append(dirs, d)
		}
	}
	return dirs
}

// Pattern returns the path to tell a JVM to log to. The JVM replaces its %p with its pid.
func (d *Dir) Pattern() string { return filepath.Join(d.Path, d.prefix) + "%p" }

// Ring returns the ring of the JVM that knows itself by ownPID, whether or not it exists yet.
func (d *Dir) Ring(ownPID int) Ring {
	return Ring{Dir: d, OwnPID: ownPID, name: d.prefix + strconv.Itoa(ownPID)}
}

// Rings returns the rings that exist, in the order of their pids.
func (d *Dir) Rings() []Ring {
	var rings []Ring
	entries, _ := fs.ReadDir(d.root.FS(), ".") // There are none if the directory has been removed.
	for _, entry := range entries {
		match := ringName.FindStringSubmatch(entry.Name())
		if match == nil || !strings.HasPrefix(match[1], d.prefix) {
			continue
		}
		ownPID, _ := strconv.Atoi(match[2])
		rings = append(rings, Ring{Dir: d, OwnPID: ownPID, name: entry.Name()})
	}
	slices.SortFunc(rings, func(a, b Ring) int { return cmp.Compare(a.OwnPID, b.OwnPID) })
	return rings
}

// minFreeBytes allows for a file system that refuses writes a little before its last block.
const minFreeBytes = 64 << 10

// CheckSpace returns an error if the directory's disk is full. A JVM then drops lines, and nothing in its log shows it.
func (d *Dir) CheckSpace() error {
	if isFull(d.root) {
		return fmt.Errorf("no space is left in %s, where the JVM logs", filepath.Dir(d.Path))
	}
	return nil
}

// Close unlocks the directory, and removes it if asked to. A directory that stays counts as abandoned.
func (d *Dir) Close(remove bool) error {
	d.guard.Release()
	err := d.root.Close()
	if remove {
		err = errors.Join(err, d.parent.RemoveAll(d.Name))
	}
	return errors.Join(err, d.parent.Close())
}

// Users returns the pids of the processes that need the directory: the JVMs that log to it, and the processes that
// would pass our logging option on to a new JVM. A JVM does not start if its log's directory is missing.
func (d *Dir) Users() []int {
	pids := proc.Inheritors(d.Name)
	for _, r := range d.Rings() {
		if pid := r.Writer(); pid != 0 && !r.IsEmpty() && !slices.Contains(pids, pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}
