package attach

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// TempDir is where a JVM has its socket. It is not ours, so no path leads out of it.
type TempDir struct {
	*os.Root
	// Path is the JVM's for it.
	Path string
	user
}

// OpenTempDir opens the JVM's temporary directory, even in another container. Without /proc it is taken to be our own.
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

// openTempDir heeds -XX:AltTempDir, of JDK 28 and later. The counters show where it leads, wherever the option came from.
func (t *target) openTempDir() (*TempDir, error) {
	path := "/tmp"
	maps, _ := t.read("maps") // unreadable shows no counters
	if counters := mappedCounters.FindSubmatch(maps); counters != nil {
		root, _ := t.RootDir() // outside a chroot, paths begin with it
		path = filepath.Dir(filepath.Dir(strings.TrimPrefix(string(counters[1]), strings.TrimSuffix(root, "/"))))
	} else {
		options, _ := t.visibleOptions() // with some out of sight, no signal is sent
		for _, option := range options {
			if dir, ok := strings.CutPrefix(option, "-XX:AltTempDir="); ok && filepath.IsAbs(dir) {
				path = dir
			}
		}
	}
	root, err := OpenDir(t.PID, path)
	if err != nil {
		return nil, fmt.Errorf("%w: its temporary directory cannot be opened: %w", ErrNotListening, err)
	}
	return &TempDir{root, path, t.user}, nil
}

// OpenDir opens a directory as a process knows it.
func OpenDir(pid int, path string) (*os.Root, error) { return openIn(pid, path, (*os.Root).OpenRoot) }

// openIn follows links as they lead for a process, and never out of its container.
func openIn[T any](pid int, path string, open func(*os.Root, string) (T, error)) (opened T, err error) {
	top := "/proc/" + strconv.Itoa(pid) + "/root/"
	if _, err := os.Stat(top); err != nil {
		top = filepath.VolumeName(path) + string(filepath.Separator) // there is no way in, so it can only be shared with us
	}
	resolved, err := securejoin.SecureJoin(top, path)
	if err != nil {
		return opened, err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return opened, err
	}
	defer func() { _ = root.Close() }()      // only a directory
	within, _ := filepath.Rel(top, resolved) // it is within
	return open(root, within)
}

var anyTime = time.Unix(1<<40, 0)

// readFile reads a regular file as the process knows it, unless it has been changed after notAfter.
func (t *target) readFile(path string, notAfter time.Time) ([]byte, error) {
	if !filepath.IsAbs(path) {
		dir, _ := t.Cwd() // without it, the file is not found
		path = filepath.Join(dir, path)
	}
	file, err := openIn(t.PID, path, func(root *os.Root, path string) (*os.File, error) {
		return root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read from
	const largest = 1 << 30             // a debug build's library
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > largest || info.ModTime().After(notAfter) {
		return nil, cmp.Or(err, errors.New("it is not the file that the JVM read"))
	}
	return io.ReadAll(io.LimitReader(file, largest))
}
