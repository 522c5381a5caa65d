package attach

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// MakeTempDir makes a directory that the JVM can write to, and returns its path for us and for the JVM.
// On Linux it is in the JVM's own /tmp, which its socket shows to be usable, even in another container.
func (c *Client) MakeTempDir() (ours, theirs string, err error) {
	const pattern = "g1refine-"
	if runtime.GOOS != "linux" {
		dir, err := os.MkdirTemp("", pattern)
		return dir, dir, err
	}
	t, err := inspect(c.PID)
	if err != nil {
		return "", "", err
	}
	root := rootOf(c.PID)
	if SeesAsWeDo(c.PID, "/tmp") {
		root = "" // the way through /proc closes when the JVM ends
	}
	dir, err := os.MkdirTemp(root+"/tmp", pattern)
	if err != nil {
		return "", "", fmt.Errorf("cannot make a directory for the log of JVM %d: %w", c.PID, err)
	}
	if err := os.Lchown(dir, t.uid, -1); err != nil {
		return "", "", errors.Join(err, os.Remove(dir))
	}
	return dir, strings.TrimPrefix(dir, root), nil
}

// SeesAsWeDo reports whether an absolute path without links is the same directory for a process as for us.
func SeesAsWeDo(pid int, dir string) bool {
	ours, ourErr := os.Stat(dir)
	theirs, theirErr := os.Stat(rootOf(pid) + dir)
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}
