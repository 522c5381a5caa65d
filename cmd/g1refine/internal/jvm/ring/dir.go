// Package ring keeps the temporary logs that JVMs write for us. A JVM rotates its own, so it stays small whatever
// becomes of us. Each recorder locks its directory for as long as it lives, which tells what a dead one has left.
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

// Dir is a directory of rings, one for each JVM. Another user may be able to write there, so no link in it is followed.
type Dir struct {
	// Name is unique, and Path is the directory's for a JVM.
	Name, Path string

	parent, root *os.Root
	guard        *dirguard.Guard
	// prefix begins the name of each ring, and its JVM's pid ends it.
	prefix string
}

// marker is made once the directory is locked, so that a new one is never taken for abandoned.
const marker = "owned-by-g1refine"

var ringName = regexp.MustCompile(`^(gc-\w+-)(\d+)$`)

// Shared is the mode of a directory where any user can write a ring. None can list it, so they must have been told the Pattern.
const Shared = 0o733 | fs.ModeSticky

// Make makes a directory in parent, which JVMs know as parentPath.
func Make(parent *os.Root, parentPath string, mode fs.FileMode) (*Dir, error) {
	name := fmt.Sprint("g1refine-", rand.Int64N(1e15))
	if err := parent.Mkdir(name, 0o700); err != nil {
		return nil, err
	}
	d, err := open(parent, parentPath, name)
	if err != nil {
		return nil, errors.Join(err, parent.Remove(name))
	}
	_ = d.root.Chmod(".", mode) // where there are no modes, there is nobody to share with
	d.prefix = fmt.Sprintf("gc-%x-", rand.Uint64())
	if err := cmp.Or(d.root.WriteFile(marker, nil, 0o600), d.CheckSpace()); err != nil {
		return nil, errors.Join(err, d.Close(true))
	}
	return d, nil
}

// open fails for a directory that is locked.
func open(parent *os.Root, parentPath, name string) (*Dir, error) {
	root, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	d := &Dir{Name: name, Path: filepath.Join(parentPath, name), root: root}
	named, _ := parent.Lstat(name) // nil is the same as no file
	if opened, _ := root.Stat("."); !os.SameFile(named, opened) {
		err = fmt.Errorf("%s is a link", d.Path)
	} else if d.guard, err = dirguard.Lock(root); err == nil {
		d.parent, err = parent.OpenRoot(".") // ours to close
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return d, nil
}

// Abandoned locks and returns the directories in parent whose makers are gone.
func Abandoned(parent *os.Root, parentPath string) (dirs []*Dir) {
	names, _ := fs.Glob(parent.FS(), "g1refine-*[0-9]") // the pattern is well-formed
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

// Pattern is the path to give to a JVM, which puts its pid in.
func (d *Dir) Pattern() string { return filepath.Join(d.Path, d.prefix) + "%p" }

// Ring returns the ring of the JVM that knows itself by ownPID.
func (d *Dir) Ring(ownPID int) Ring { return Ring{d, d.prefix + strconv.Itoa(ownPID), ownPID} }

// Rings returns those that are there, by pid.
func (d *Dir) Rings() (rings []Ring) {
	entries, _ := fs.ReadDir(d.root.FS(), ".") // none, if it has been removed
	for _, entry := range entries {
		if name := ringName.FindStringSubmatch(entry.Name()); name != nil && strings.HasPrefix(name[1], d.prefix) {
			ownPID, _ := strconv.Atoi(name[2])
			rings = append(rings, Ring{d, entry.Name(), ownPID})
		}
	}
	slices.SortFunc(rings, func(a, b Ring) int { return a.OwnPID - b.OwnPID })
	return rings
}

// minFreeBytes allows for a file system that refuses writes a little before its last block.
const minFreeBytes = 64 << 10

// CheckSpace fails if the disk is full. A JVM then drops lines, and nothing in its log shows that.
func (d *Dir) CheckSpace() error {
	if isFull(d.root) {
		return fmt.Errorf("no space is left in %s, where the JVM logs", filepath.Dir(d.Path))
	}
	return nil
}

// Close unlocks the directory, and removes it if asked. If not, it counts as abandoned.
func (d *Dir) Close(remove bool) error {
	d.guard.Release()
	err := d.root.Close()
	if remove {
		err = errors.Join(err, d.parent.RemoveAll(d.Name))
	}
	return errors.Join(err, d.parent.Close())
}

// Users returns the JVMs that log here, and the processes that can pass our option on: a JVM does not start without its log's directory.
func (d *Dir) Users() []int {
	pids := proc.Inheritors(d.Name)
	for _, r := range d.Rings() {
		if pid := r.Writer(); pid != 0 && !r.IsEmpty() && !slices.Contains(pids, pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}
