package attach

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	securejoin "github.com/cyphar/filepath-securejoin"
	"github.com/prometheus/procfs"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// This file looks at a process through /proc, and opens files as that process knows them.

// target is a process that we may attach to.
type target struct {
	procfs.Proc
	user
	// socket and trigger are the names of those files in its temporary directory.
	socket, trigger string
}

// user has a process's effective ids, as we know them.
type user struct{ uid, gid int }

// inspect returns the process pid, unless it is one that we cannot attach to whatever it runs.
func inspect(pid int) (*target, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return nil, fmt.Errorf("/proc does not show it, so nothing says that it is a JVM: %w", err)
	}
	status, statusErr := process.NewStatus()
	stat, statErr := process.Stat()
	if err := cmp.Or(statusErr, statErr); err != nil {
		return nil, err
	}
	owner := user{uid: int(status.UIDs[1]), gid: int(status.GIDs[1])}
	switch {
	case status.TGID != pid:
		return nil, fmt.Errorf("it is a thread of process %d", status.TGID)
	case os.Geteuid() != 0 && os.Geteuid() != owner.uid:
		return nil, fmt.Errorf("it belongs to user %d; run g1refine as that user, or as root", owner.uid)
	case stat.State == "T" || stat.State == "t": // It would obey later, when nobody is there to undo that.
		return nil, errors.New("it is stopped")
	}
	ownPID := strconv.Itoa(proc.OwnPID(pid))
	return &target{Proc: process, user: owner, socket: ".java_pid" + ownPID, trigger: ".attach_pid" + ownPID}, nil
}

// startTime returns when the process started, rounded down to a second. If that is unknown, it is long ago.
func (t *target) startTime() time.Time {
	stat, _ := t.Stat()
	started, _ := stat.StartTime()
	return time.Unix(int64(started), 0)
}

// read returns one of the process's files in /proc.
func (t *target) read(name string) ([]byte, error) {
	return os.ReadFile(fmt.Sprintf("/proc/%d/%s", t.PID, name))
}

// readMapped returns the content of the file that name finds in the process's memory map, or nil.
func (t *target) readMapped(maps []byte, name *regexp.Regexp) []byte {
	match := name.FindSubmatch(maps)
	if match == nil {
		return nil
	}
	data, _ := t.readFile(string(match[1]), anyTime) // A file that cannot be read counts as absent.
	return data
}

// anyTime is later than any file's modification time.
var anyTime = time.Unix(1<<40, 0)

// readFile returns a regular file by the path that the process knows, unless it was modified after notAfter.
func (t *target) readFile(path string, notAfter time.Time) ([]byte, error) {
	if !filepath.IsAbs(path) {
		dir, _ := t.Cwd() // Without it, the file is not found.
		path = filepath.Join(dir, path)
	}
	root, within, err := resolve(t.PID, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // Closing a directory loses nothing.
	file, err := root.OpenFile(within, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	const maxBytes = 1 << 30 // A debug build's libjvm.so is several hundred megabytes.
	if !info.Mode().IsRegular() || info.Size() > maxBytes || info.ModTime().After(notAfter) {
		return nil, errors.New("it is not the file that the JVM read")
	}
	return io.ReadAll(io.LimitReader(file, maxBytes))
}

// OpenDir opens a directory by the path that the process pid knows.
func OpenDir(pid int, path string) (*os.Root, error) {
	root, within, err := resolve(pid, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // Closing a directory loses nothing.
	return root.OpenRoot(within)
}

// resolve opens a process's root directory, and returns what path is within it. It follows links as they lead for
// that process, and so never out of its container. The caller closes root.
func resolve(pid int, path string) (root *os.Root, within string, err error) {
	top := "/proc/" + strconv.Itoa(pid) + "/root/"
	if _, err := os.Stat(top); err != nil { // Without a way in, only files that it shares with us can be reached.
		top = filepath.VolumeName(path) + string(filepath.Separator)
	}
	resolved, err := securejoin.SecureJoin(top, path)
	if err != nil {
		return nil, "", err
	}
	within, err = filepath.Rel(top, resolved)
	if err != nil {
		return nil, "", err
	}
	root, err = os.OpenRoot(top)
	return root, within, err
}

// TempDir is the directory where a JVM has its socket. Others can write there, so no path may lead out of it.
type TempDir struct {
	*os.Root
	// Path is the directory's path as the JVM knows it.
	Path string
	user
}

// OpenTempDir opens the JVM's temporary directory, even in another container. Without /proc, it opens our own.
func (c *Client) OpenTempDir() (*TempDir, error) {
	if !proc.CanSee() {
		root, err := os.OpenRoot(os.TempDir())
		return &TempDir{Root: root, Path: os.TempDir()}, err
	}
	t, err := inspect(c.PID)
	if err != nil {
		return nil, err
	}
	return t.openTempDir()
}

func (t *target) openTempDir() (*TempDir, error) {
	path := t.tempDirPath()
	root, err := OpenDir(t.PID, path)
	if err != nil {
		return nil, fmt.Errorf("%w: its temporary directory cannot be opened: %w", ErrNotListening, err)
	}
	return &TempDir{Root: root, Path: path, user: t.user}, nil
}

// tempDirPath returns /tmp, unless the JVM has -XX:AltTempDir, which came with JDK 28.
func (t *target) tempDirPath() string {
	// The performance counters are in TEMP/hsperfdata_USER/PID, wherever the option came from.
	maps, _ := t.read("maps")
	if counters := mappedCounters.FindSubmatch(maps); counters != nil {
		chroot, _ := t.RootDir() // From outside a chroot, the map's paths begin with it.
		file := strings.TrimPrefix(string(counters[1]), strings.TrimSuffix(chroot, "/"))
		return filepath.Dir(filepath.Dir(file))
	}
	path := "/tmp"
	options, _ := t.visibleOptions() // If some cannot be seen, no signal is sent anyway.
	for _, option := range options {
		if dir, ok := strings.CutPrefix(option, "-XX:AltTempDir="); ok && filepath.IsAbs(dir) {
			path = dir
		}
	}
	return path
}
